"""Programs whose columns are all listed and nearly empty, and exact elimination on their bases."""

import heapq
from collections.abc import Mapping, Sequence
from math import lcm
from typing import Any

from flint import fmpq

from exact.core.deadline import check_time
from exact.solve.program import Row


class Column(dict[int, int]):
    """A column's coefficients by row, with its cost at -1."""

    def __missing__(self, row: int) -> int:
        return 0


class SparseProgram:
    """Minimise `cost` over `width` non-negative variables. Each term here is one variable."""

    def __init__(self, cost: Mapping[int, int], rows: Sequence[Row], width: int) -> None:
        self.cost, self.rows, self.has_cost = cost, rows, bool(cost)
        self.sizes = [
            max(map(abs, terms.values()), default=1) or 1 for terms in (*(row.terms for row in rows), cost)
        ]
        self.few = range(width)
        self.columns = [Column() for _ in range(width)]
        for i, terms in enumerate((cost, *(row.terms for row in rows)), -1):
            for j, coefficient in terms.items():
                self.columns[j][i] = coefficient

    def elastic(self) -> SparseProgram:
        """Return the program that minimises the violation of these rows, which it takes up in further columns."""
        rows, width = [], len(self.columns)
        for row, size in zip(self.rows, self.sizes, strict=False):
            rows.append(
                row._replace(terms={**row.terms, width: size} | ({width + 1: -size} if row.equality else {}))
            )
            width += 1 + row.equality
        return SparseProgram(dict.fromkeys(range(len(self.columns), width), 1), rows, width)

    def standard(self) -> SparseProgram:
        """Return the same program in equations, with a further column for each slack."""
        rows, width = [], len(self.columns)
        for row, size in zip(self.rows, self.sizes, strict=False):
            rows.append(row if row.equality else Row({**row.terms, width: -size}, row.bound, True))
            width += not row.equality
        return SparseProgram(self.cost, rows, width)

    def entries(self, columns: Sequence[int]) -> list[Column]:
        return [self.columns[j] for j in columns]


class Factorisation:
    """Gaussian elimination on some columns and rows, sparsest first. It keeps as many of each as are independent."""

    def __init__(self, columns: Mapping[int, Column], rows: Sequence[int]) -> None:
        lines: dict[int, dict[int, Any]] = {i: {} for i in rows}
        users = {j: column.keys() & lines.keys() for j, column in columns.items()}
        for j, used in users.items():
            for i in used:
                lines[i][j] = columns[j][i]
        # Each pivot's row and column, its value, the rest of its row, and how much of that row others lost.
        self._pivots: list[tuple[int, int, Any, dict[int, Any], list[tuple[int, Any]]]] = []
        queue, single = (
            sorted((len(used), j) for j, used in users.items()),
            [i for i in rows if len(lines[i]) == 1],
        )
        while queue:
            if single:
                if len(lines.get(i := single.pop(), ())) != 1:
                    continue
                (j,) = lines[i]
            else:
                count, j = heapq.heappop(queue)
                if not users.get(j):
                    continue
                if count < len(users[j]):
                    heapq.heappush(queue, (len(users[j]), j))
                    continue
                check_time()
                i = min(users[j], key=lambda i: len(lines[i]))
            line, losses = lines.pop(i), []
            pivot = line.pop(j)
            for other in users.pop(j) - {i}:
                target = lines[other]
                factor = _quotient(target.pop(j), pivot)
                losses.append((other, factor))
                for k, value in line.items():
                    if rest := target.get(k, 0) - factor * value:
                        target[k] = rest
                        users[k].add(other)
                    else:
                        del target[k]
                        users[k].remove(other)
                if len(target) == 1:
                    single.append(other)
            for k in line:
                users[k].remove(i)
                heapq.heappush(queue, (len(users[k]), k))
            self._pivots.append((i, j, pivot, line, losses))
        self.rows, self.columns = [each[0] for each in self._pivots], [each[1] for each in self._pivots]

    def solve(self, right: Sequence[int], transposed: bool = False) -> tuple[list[int], int]:
        """Return the solution's numerators, and their positive denominator."""
        known: dict[int, Any] = {}
        rest: dict[int, Any] = {
            k: x for k, x in zip(self.columns if transposed else self.rows, right, strict=True) if x
        }
        if transposed:
            for i, j, pivot, line, _ in self._pivots:
                if rest.get(j):
                    value = known[i] = _quotient(rest[j], pivot)
                    for k, entry in line.items():
                        rest[k] = rest.get(k, 0) - entry * value
            for i, _, _, _, losses in reversed(self._pivots) if known else ():
                if value := sum(factor * known[other] for other, factor in losses if other in known):
                    known[i] = known.get(i, 0) - value
        else:
            for i, _, _, _, losses in self._pivots:
                for other, factor in losses if rest.get(i) else ():
                    rest[other] = rest.get(other, 0) - factor * rest[i]
            for i, j, pivot, line, _ in reversed(self._pivots):
                if value := rest.get(i, 0) - sum(entry * known[k] for k, entry in line.items() if k in known):
                    known[j] = _quotient(value, pivot)
        denominator = lcm(*{int(value.denominator) for value in known.values()})
        whole = {k: int((value * denominator).numerator) for k, value in known.items()}
        return [whole.get(k, 0) for k in (self.rows if transposed else self.columns)], denominator


def _quotient(value: Any, pivot: Any) -> Any:
    # Most pivots are 1 or -1, and Python's own integers are then the quickest.
    return value if pivot == 1 else -value if pivot == -1 else fmpq(value) / pivot
