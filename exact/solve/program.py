"""A linear program in integers, whose columns are listed only on demand."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from exact.solve.tables import TruthTables


class Row(NamedTuple):
    """`terms >= bound`, or `terms = bound`. A term is a set of columns, and its coefficient."""

    terms: Mapping[int, int]
    bound: int
    equality: bool


class Basis(NamedTuple):
    """As many columns, which may have mass, as rows, which are tight."""

    columns: list[int]
    rows: list[int]


class Program:
    """Minimise `cost` over non-negative masses on the `allowed` columns, subject to `rows`."""

    def __init__(self, cost: Mapping[int, int], rows: Sequence[Row], allowed: int) -> None:
        self.rows, self.allowed, self.width = rows, allowed, allowed.bit_count()
        self.has_cost = bool(cost)
        # The first table is that of all columns. A table that is mostly ones is replaced by its
        # complement, which makes the matrix sparse, and HiGHS twice as fast.
        position = {allowed: 0}
        self.lines: list[dict[int, int]] = []
        for terms in (*(row.terms for row in rows), cost):
            line = {0: 0}
            for mask, coefficient in terms.items():
                if 2 * mask.bit_count() > self.width:
                    line[0] += coefficient
                    mask, coefficient = allowed ^ mask, -coefficient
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
    def tables(self) -> TruthTables:
        from exact.solve.tables import TruthTables

        return TruthTables(self.allowed, self.masks)

    def entries(self, columns: Sequence[int]) -> list[list[int]]:
        """Return each column's coefficient in every row, and last its cost."""
        if self.allowed.bit_length() <= 256 or not columns:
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
