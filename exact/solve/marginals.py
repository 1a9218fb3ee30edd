"""A distribution on very many worlds, held as marginals that agree along a junction tree."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from math import lcm
from typing import NamedTuple

from exact.core.deadline import check_time
from exact.logic.grid import Grid


class Marginal(NamedTuple):
    """Probabilities of the cells of some variables, the last changing fastest.

    All that it shares with earlier marginals it shares with its `parent`.
    """

    axes: tuple[int, ...]
    cells: Mapping[int, Fraction]
    parent: int | None = None

    def coordinates(self, shape: Sequence[int]) -> list[list[int]]:
        rows = []
        for cell in self.cells:
            row = []
            for axis in reversed(self.axes):
                cell, value = divmod(cell, shape[axis])
                row.append(value)
            rows.append(row[::-1])
        return rows


class Marginals(Mapping[int, Fraction]):
    """As a mapping from worlds, it is one distribution that has these marginals, found when first needed."""

    def __init__(self, grid: Grid, tables: Sequence[Marginal]) -> None:
        self.grid, self.tables = grid, tables

    @cached_property
    def extent(self) -> int:
        """How many values it may take to write out the worlds."""
        return (1 + sum(len(table.cells) - 1 for table in self.tables)) * len(self.grid.shape)

    @cached_property
    def _worlds(self) -> dict[int, Fraction]:
        """Lay the worlds so far and the next marginal's cells side by side, both sorted by what they share."""
        import numpy as np

        from exact.solve.tables import Array, integer_type

        shape = self.grid.shape
        total = lcm(*{p.denominator for table in self.tables for p in table.cells.values()})
        kind, seen = integer_type(total), set[int]()
        values = np.zeros(
            (len(shape), self.extent // max(len(shape), 1) + 1), np.min_scalar_type(max(shape, default=1))
        )
        masses: Array = np.array([total], kind)
        for table in self.tables:
            check_time()
            cells = np.array(table.coordinates(shape), int).T
            shared = [k for k, axis in enumerate(table.axes) if axis in seen]
            shares: Array = np.array(
                [p.numerator * (total // p.denominator) for p in table.cells.values()], kind
            )
            old = np.lexsort([np.zeros(len(masses)), *(values[table.axes[k], : len(masses)] for k in shared)])
            new = np.lexsort([np.zeros(len(shares)), *cells[shared]])
            old_ends, new_ends = np.cumsum(masses[old]), np.cumsum(shares[new])
            places = np.searchsorted(old_ends, new_ends)
            cuts = old_ends[places] != new_ends
            # A world that straddles the end of a cell is split, and the first part goes to a copy.
            copies = np.arange(len(masses), len(masses) + cuts.sum())
            values[:, copies] = values[:, old[places[cuts]]]
            order, ends = (
                np.insert(old, places[cuts], copies),
                np.insert(old_ends, places[cuts], new_ends[cuts]),
            )
            masses = np.empty(len(order), kind)
            masses[order] = np.diff(ends, prepend=0)
            runs = np.diff(np.searchsorted(ends, new_ends), prepend=-1)
            values[np.ix_(np.array(table.axes, int), order)] = np.repeat(cells[:, new], runs, axis=1)
            seen.update(table.axes)
        return {
            self.grid.at(values[:, k].tolist()): Fraction(int(mass), total) for k, mass in enumerate(masses)
        }

    def __getitem__(self, world: int) -> Fraction:
        return self._worlds[world]

    def __iter__(self) -> Iterator[int]:
        return iter(self._worlds)

    def __len__(self) -> int:
        return len(self._worlds)

    def __bool__(self) -> bool:
        return True
