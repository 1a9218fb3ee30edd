"""The linear program whose coefficients depend on one parameter, solved for every value of it.

The ordinary simplex method gives a basis at one value. That basis is solved again in polynomials, and it
settles the values around, as far as its masses, multipliers and prices keep their signs.

Source: Gal (1995), Postoptimal Analyses, Parametric Programming, and Related Topics, chapter 8.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, reduce
from math import lcm, prod
from typing import Any, cast

from flint import fmpz_mat, fmpz_poly

from exact.core.deadline import check_time
from exact.core.errors import Unknown
from exact.logic.parameters import Parameter
from exact.solve import tableau
from exact.solve.program import Basis, Listed, Program, Row
from exact.solve.quotients import Number, from_polys, polys_of, reduced_at, signs_at
from exact.solve.roots import Point, Poly, Root, Span, cover, joined, roots, sign_at, vanishes
from exact.solve.simplex import _Simplex

# From a neighbour's basis, this many exact pivots cost about as much as starting HiGHS.
_PIVOTS = 60
_ZERO, _ONE = fmpz_poly([]), fmpz_poly([1])


def minima(
    cost: Mapping[int, Number], rows: Sequence[Row], columns: int, parameter: Parameter, span: Span
) -> list[tuple[Span, Number]]:
    """Return the least cost on each part of a range, or None where the rows cannot be met.

    The cost must be bounded, and no coefficient may have a pole in the range.
    """
    if isinstance(point := span.sample(), Root):
        return [(span, _at_root(cost, rows, columns, point))]
    least = _Polynomials(cost, rows, columns, point)
    # With one more column, which makes up what is missing at a price, there is always a solution.
    spare = 1 << columns.bit_length()
    relaxed = [row._replace(terms={**row.terms, spare: row.bound}) if row.bound else row for row in rows]
    shortfall = _Polynomials({spare: 1}, relaxed, columns | spare, point)

    def solve(point: Point, gap: Span) -> tuple[Span, Number | None]:
        if isinstance(point, Root):
            return gap, _at_root(cost, rows, columns, point)
        if (basis := least.basis(point)) is not None:
            solved = _Solved(least, basis, point)
            part = solved.where_dual_feasible(solved.where_feasible(gap))
            return part, from_polys(parameter, solved.worth, solved.determinant * least.scale)
        solved = _Solved(shortfall, cast(Basis, shortfall.basis(point)), point)
        # The multipliers alone refute the rows, for as long as they are worth something.
        return solved.where_dual_feasible(gap.around(point, [solved.worth])), None

    return joined(cover(span, solve))


def _at_root(cost: Mapping[int, Number], rows: Sequence[Row], columns: int, root: Root) -> Number | None:
    return tableau.minimise(cost, rows, columns, signs_at(root), lambda x: reduced_at(x, root)).value


def _cleared(terms: Mapping[Any, Number], point: Fraction) -> tuple[dict[int, Poly], Poly]:
    """Multiply by a common denominator that is positive at the point, and so throughout the range."""
    pairs = {mask: polys_of(c) for mask, c in terms.items()}
    common = reduce(lambda a, b: a * b // a.gcd(b), (bottom for _, bottom in pairs.values()), _ONE)
    common *= sign_at(common, point)
    return {mask: top * (common // bottom) for mask, (top, bottom) in pairs.items()}, common


class _Polynomials:
    """A program whose coefficients are polynomials. Its last line is the cost, times `scale`."""

    def __init__(
        self, cost: Mapping[int, Number], rows: Sequence[Row], columns: int, point: Fraction
    ) -> None:
        self.rows, self.source = rows, Listed(columns)
        cleared = [_cleared(terms, point) for terms in (*(row.terms for row in rows), cost)]
        self.lines, self.scale = [line for line, _ in cleared], cleared[-1][1]
        self.bounds = [row.bound * common for row, (_, common) in zip(rows, cleared, strict=False)]
        self.masks = list({mask: None for line in self.lines for mask in line})
        self._found: dict[Fraction, Basis] = {}
        self._columns: dict[int, list[Poly]] = {}

    @cached_property
    def patterns(self) -> Any:
        return fmpz_mat(tableau.patterns(self.masks, self.source.everything))

    def column(self, j: int) -> list[Poly]:
        if j not in self._columns:
            self._columns[j] = [
                sum((c for mask, c in line.items() if mask >> j & 1), _ZERO) for line in self.lines
            ]
        return self._columns[j]

    def basis(self, point: Fraction) -> Basis | None:
        """Return an optimal basis at one value, if there is a solution."""
        top, bottom = point.as_integer_ratio()

        def whole(line: Mapping[int, Poly], bound: Poly) -> tuple[dict[int, int], int]:
            degree = max(poly.degree() for poly in (bound, *line.values()))
            powers = [top**n * bottom ** (degree - n) for n in range(degree + 1)]
            *values, last = (
                sum(int(c) * power for c, power in zip(poly.coeffs(), powers, strict=False))
                for poly in (*line.values(), bound)
            )
            return {mask: value for mask, value in zip(line, values, strict=True) if value}, last

        rows = [
            Row(*whole(line, bound), row.equality)
            for line, bound, row in zip(self.lines, self.bounds, self.rows, strict=False)
        ]
        program = Program(whole(self.lines[-1], _ZERO)[0], rows, self.source)
        nearest = min(self._found, key=lambda other: abs(other - point), default=None)
        simplex = _Simplex(program, Basis([], []) if nearest is None else self._found[nearest])
        if (outcome := simplex.attempt(_PIVOTS)) is None:
            from exact.solve.proposal import propose

            simplex = _Simplex(program, propose(program, [simplex.pool[k] for k in simplex.basic]))
            outcome = simplex.run()
        self._found[point] = Basis([simplex.pool[k] for k in simplex.basic], simplex.tight)
        return None if outcome.measure is None else self._found[point]


class _Solved:
    """A basis's masses and multipliers, as polynomials over a determinant that is positive at the point."""

    def __init__(self, program: _Polynomials, basis: Basis, point: Fraction) -> None:
        self.program, self.tight, self.point = program, basis.rows, point
        self.columns = [program.column(j) for j in basis.columns]
        matrix = [[column[i] for column in self.columns] for i in self.tight]
        bounds = [program.bounds[i] for i in self.tight]
        determinant, masses, duals = _cramer(matrix, bounds, [column[-1] for column in self.columns])
        common = reduce(fmpz_poly.gcd, (*masses, *duals), determinant)
        common *= sign_at(determinant // common, point)
        self.determinant = determinant // common
        self.masses, self.duals = ([poly // common for poly in each] for each in (masses, duals))
        self.worth = _dot(self.duals, bounds)

    def where_feasible(self, span: Span) -> Span:
        polys, program = list(self.masses), self.program
        for i in sorted(set(range(len(program.rows))) - set(self.tight)):
            excess = _dot(self.masses, (column[i] for column in self.columns))
            excess -= program.bounds[i] * self.determinant
            polys += [excess, -excess] if program.rows[i].equality else [excess]
        return _where_not_negative(_coefficients(polys), self.point, span)

    def where_dual_feasible(self, span: Span) -> Span:
        program, duals = self.program, list(zip(self.tight, self.duals, strict=True))
        span = span.around(self.point, [self.determinant])
        signed = [y for i, y in duals if not program.rows[i].equality]
        span = _where_not_negative(_coefficients(signed), self.point, span)
        weights = dict.fromkeys(program.masks, _ZERO)
        for i, y in (*duals, (-1, -self.determinant)):
            for mask, coefficient in program.lines[i].items():
                weights[mask] -= y * coefficient
        if span.single or not any(weights.values()):
            return span
        return _where_not_negative(program.patterns * _coefficients(weights.values()), self.point, span)


def _dot(first: Iterable[Poly], second: Iterable[Poly]) -> Poly:
    return sum((a * b for a, b in zip(first, second, strict=True)), _ZERO)


def _cramer(
    matrix: list[list[Poly]], bounds: list[Poly], costs: list[Poly]
) -> tuple[Poly, list[Poly], list[Poly]]:
    """Return the determinant, and that times the solution of the system and of its transpose.

    By Kronecker's substitution: at a power of 2 above every minor's coefficients, these are a value's digits.
    """
    if not matrix:
        return _ONE, [], []
    lines = [*([*row, bound] for row, bound in zip(matrix, bounds, strict=True)), costs]
    bits = (
        int(prod(1 + sum(abs(c) for poly in line for c in poly.coeffs()) for line in lines)).bit_length() + 1
    )
    base = 1 << bits

    def digits(value: int) -> Poly:
        found = []
        while value:
            found.append((value + base // 2) % base - base // 2)
            value = value - found[-1] >> bits
        return fmpz_poly(found)

    square = fmpz_mat([[poly(base) for poly in row] for row in matrix])
    determinant = square.det()
    masses, duals = (
        [
            digits(int(x.p))
            for x in (a.solve(fmpz_mat([[poly(base)] for poly in right])) * determinant).entries()
        ]
        for a, right in ((square, bounds), (square.transpose(), costs))
    )
    return digits(int(determinant)), masses, duals


def _coefficients(polys: Iterable[Poly]) -> Any:
    listed = [poly.coeffs() for poly in polys] or [[]]
    width = max(1, *map(len, listed))
    return fmpz_mat([row + [0] * (width - len(row)) for row in listed])


def _where_not_negative(polys: Any, point: Fraction, span: Span) -> Span:
    """Return a part of the span around the point on which no row of coefficients is a negative polynomial."""
    degree = polys.ncols() - 1
    while not span.single:
        check_time()
        low, high = span.outer()
        # Bernstein's test: a polynomial is not negative on an interval if none of these coefficients is.
        unit = lcm(low.denominator, high.denominator)
        top, bottom = fmpz_poly([int(low * unit), int(high * unit)]), fmpz_poly([unit, unit])
        change = [(top**n * bottom ** (degree - n)).coeffs() for n in range(degree + 1)]
        tested = (polys * fmpz_mat([row + [0] * (degree + 1 - len(row)) for row in change])).tolist()
        doubtful = [k for k, row in enumerate(tested) if min(row) < 0]
        if not doubtful:
            break
        # The one that falls most steeply is likely to cut off the roots of the others.
        doubtful.sort(key=lambda k: (min(tested[k]) << 20) // (abs(tested[k][0]) + abs(tested[k][-1]) + 1))
        first, *rest = dict.fromkeys(tuple(polys[k, n] for n in range(degree + 1)) for k in doubtful)
        poly = fmpz_poly(list(first))
        if vanishes(poly, point):
            return Span(point, point)
        if sign_at(poly, point) < 0:
            raise Unknown("a fault in exact, to be reported: a basis is not optimal where it was found")
        for x in roots(poly, low, high):
            span = span.meet(Span(x, span.high) if x < point else Span(span.low, x))
        if not rest:
            break
        polys = fmpz_mat(list(map(list, rest)))
    return span
