"""Ways to describe a distribution by real variables. Each reaches the whole simplex, boundary included."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mat, fmpq_mpoly_ctx

from exact.solve.cells import Cells

type Polynomial = Any
Row = Sequence[Fraction | int]


class Coordinates(NamedTuple):
    """A cell's mass is its entry in `masses` over `total`, where `total` is positive and no bound is negative.

    Each variable is the ratio of its two `readings`, which are forms over the cells. Each of `masses` is linear,
    or else the bounds are a box, and it is linear in each variable.
    """

    name: str
    ring: Any
    masses: list[Polynomial]
    total: Polynomial
    bounds: list[Polynomial]
    readings: list[tuple[Row, Row]]

    def at(self, point: Sequence[Any]) -> list[Any]:
        """Return the variables' values at a distribution."""
        sums = [
            [sum(c * x for c, x in zip(row, point, strict=True) if c and x) for row in r]
            for r in self.readings
        ]
        return [top / bottom if bottom else top for top, bottom in sums]


def flint_number(number: Fraction | int) -> Any:
    return fmpq(number.numerator, number.denominator)


def fraction(number: Any) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def _ring(size: int) -> Any:
    return fmpq_mpoly_ctx.get(("x", max(size, 1)), "lex")


def _indicator(cells: Cells, chosen: Sequence[int]) -> list[int]:
    return [int(cell in chosen) for cell in range(len(cells.columns))]


def homogeneous(cells: Cells) -> Coordinates:
    """Return one variable a cell, with any positive sum."""
    ring, total = _ring(len(cells.columns)), _indicator(cells, range(cells.worlds))
    masses = list(ring.gens())
    readings: list[tuple[Row, Row]] = [(_indicator(cells, [cell]), total) for cell in range(len(masses))]
    return Coordinates("weights of any total", ring, masses, sum(masses[: cells.worlds]), masses, readings)


def linear(cells: Cells, name: str, preferred: Sequence[Row]) -> Coordinates:
    """Return a variable for each independent form of `preferred`, and for as many cells as are still needed."""
    size, total = len(cells.columns), _indicator(cells, range(cells.worlds))
    rows = [total, *preferred, *(_indicator(cells, [cell]) for cell in range(size))]
    entries = [[flint_number(entry) for entry in row] for row in rows]
    echelon = fmpq_mat(entries).transpose().rref()[0].tolist()
    basis = [next(place for place, entry in enumerate(row) if entry) for row in echelon]
    ring = _ring(size - 1)
    values = [ring.constant(1), *ring.gens()]
    masses = [
        sum((entry * value for entry, value in zip(row, values, strict=False) if entry), ring.constant(0))
        for row in fmpq_mat([entries[place] for place in basis]).inv().tolist()
    ]
    return Coordinates(name, ring, masses, values[0], masses, [(rows[place], total) for place in basis[1:]])


def mentioned(cells: Cells) -> Coordinates:
    """Return a variable for each form, widest first. Independence then defines each conjunction by its parts."""
    widest = sorted(cells.rows.values(), key=lambda row: row.count(Fraction(0)))
    return linear(cells, "the probabilities that are mentioned", widest)


def chain(cells: Cells, axes: Sequence[int]) -> Coordinates:
    """Return the chain rule's conditional probabilities, taking the grid's variables in this order."""
    size, ring = len(cells.columns), _ring(len(cells.columns) - 1)
    places = [cells.grid.coordinates(column) for column in cells.columns[: cells.worlds]]
    masses, variables = [ring.constant(1)] * size, iter(ring.gens())
    bounds: list[Polynomial] = []
    readings: list[tuple[Row, Row]] = []
    groups = [list(range(cells.worlds))]
    for group in groups:
        if len(group) > 1:
            axis = next(a for a in axes if len({places[cell][a] for cell in group}) > 1)
            first = [cell for cell in group if places[cell][axis] == places[group[0]][axis]]
            share = next(variables)
            for cell in group:
                masses[cell] = masses[cell] * (share if cell in first else 1 - share)
            bounds += [share, 1 - share]
            readings.append((_indicator(cells, first), _indicator(cells, group)))
            groups += [first, [cell for cell in group if cell not in first]]
    for cell in range(cells.worlds, size):
        masses[cell] = next(variables)
        bounds.append(masses[cell])
        readings.append((_indicator(cells, [cell]), _indicator(cells, range(cells.worlds))))
    return Coordinates("conditional probabilities", ring, masses, ring.constant(1), bounds, readings)
