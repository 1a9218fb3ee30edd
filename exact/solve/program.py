"""A linear program in integers, whose columns are listed only on demand."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Protocol

from exact.logic.grid import Region, members

if TYPE_CHECKING:
    from exact.solve.sparse import SparseProgram
    from exact.solve.tables import Array

# Up to this many columns are simply listed.
LISTED = 64


class Tables(Protocol):
    """Some regions' truth values, column by column. A price is the sum of the weights of those that hold."""

    def entries(self, columns: Sequence[int]) -> Array:
        """Return a row of zeros and ones for each of these columns."""

    def proposals(self, weights: Array, below: float, turn: int) -> Iterator[list[int]]:
        """Yield batches of columns that floats price under `below`, the easiest to find first."""

    def negative(self, weights: Sequence[int]) -> int | None:
        """Return a column whose exact price is negative, or None if there is none."""


class Columns(Protocol):
    """A source of columns."""

    everything: Region
    # All the columns, if they are few.
    few: list[int] | None

    def sparse(self, region: Region) -> tuple[Region, bool]:
        """Return the region, or its complement if that is the smaller, and whether it is the complement."""

    def tables(self, regions: Sequence[Region]) -> Tables: ...

    def truth(self, columns: Sequence[int]) -> Callable[[Region], int]:
        """Return a function that gives a region as a bit mask over just these columns, in this order."""

    def prepare(self, regions: Iterable[Region], hint: Iterable[int]) -> list[int]:
        """Get ready for a program about these regions, and return the hinted columns that it may use."""

    def crowded(self, rows: int) -> bool:
        """Tell whether so many rows are better added only when a solution breaks them."""

    def earlier(self) -> list[int] | None:
        """Return other programs' columns, from which to start on all the rows at once; None if that never pays."""


class Cells(Protocol):
    """A source of columns that are no worlds, and so come with rows of their own."""

    def program(self, cost: Mapping[Region, int], rows: Sequence[Row]) -> SparseProgram: ...


class Listed:
    """The columns of a bit mask."""

    def __init__(self, allowed: int) -> None:
        self.everything, self.width = allowed, allowed.bit_count()
        self.few = list(members(allowed)) if self.width <= LISTED else None

    def sparse(self, region: int) -> tuple[int, bool]:
        return (self.everything ^ region, True) if 2 * region.bit_count() > self.width else (region, False)

    def tables(self, regions: Sequence[int]) -> Tables:
        from exact.solve.tables import TruthTables

        return TruthTables(self.everything, regions)

    def truth(self, columns: Sequence[int]) -> Callable[[int], int]:
        return lambda mask: sum(1 << k for k, column in enumerate(columns) if mask >> column & 1)

    def prepare(self, regions: Iterable[int], hint: Iterable[int]) -> list[int]:
        return list(hint)

    def earlier(self) -> list[int] | None:
        return None

    def crowded(self, rows: int) -> bool:
        return self.width <= LISTED and rows > 4 * self.width + 64


class Row(NamedTuple):
    """`terms >= bound`, or `terms = bound`. A term is a set of columns, and its coefficient."""

    terms: Mapping[Region, int]
    bound: int
    equality: bool


class Basis(NamedTuple):
    """As many columns, which may have mass, as rows, which are tight."""

    columns: list[int]
    rows: list[int]


class Program:
    """Minimise `cost` over non-negative masses on the columns of `source`, subject to `rows`."""

    def __init__(self, cost: Mapping[Region, int], rows: Sequence[Row], source: Columns) -> None:
        self.rows, self.source, self.few = rows, source, source.few
        self.has_cost = bool(cost)
        # The first table is that of all columns. A table that is mostly ones is replaced by its
        # complement, which makes the matrix sparse, and HiGHS twice as fast.
        position = {source.everything: 0}
        self.lines: list[dict[int, int]] = []
        for terms in (*(row.terms for row in rows), cost):
            line = {0: 0}
            for region, coefficient in terms.items():
                mask, complemented = source.sparse(region)
                if complemented:
                    line[0] += coefficient
                    coefficient = -coefficient
                if mask:
                    table = position.setdefault(mask, len(position))
                    line[table] = line.get(table, 0) + coefficient
            self.lines.append(line)
        self.masks = list(position)
        # The size of each row's coefficients, and last of the cost's.
        self.sizes = [max(map(abs, line.values())) or 1 for line in self.lines]
        self._uses: list[list[tuple[int, int]]] = [[] for _ in self.masks]
        for i, line in enumerate(self.lines):
            for table, coefficient in line.items():
                self._uses[table].append((i, coefficient))

    @cached_property
    def tables(self) -> Tables:
        return self.source.tables(self.masks)

    def entries(self, columns: Sequence[int]) -> list[list[int]]:
        """Return each column's coefficient in every row, and last its cost."""
        if not columns or (isinstance(self.source, Listed) and self.source.everything.bit_length() <= 256):
            patterns = [[mask >> column & 1 for mask in self.masks] for column in columns]
        else:
            patterns = self.tables.entries(columns).tolist()
        result = []
        for pattern in patterns:
            entries = [0] * len(self.lines)
            for present, uses in zip(pattern, self._uses, strict=True):
                if present:
                    for i, coefficient in uses:
                        entries[i] += coefficient
            result.append(entries)
        return result

    def negative(self, weights: Sequence[int]) -> int | None:
        """Return a column whose entries have a negative sum under these weights, if any has."""
        return self.tables.negative([sum(weights[i] * c for i, c in uses) for uses in self._uses])
