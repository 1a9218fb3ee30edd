"""One step of the bound: a gamble meets all the rival tables of one attribute, in one product of matrices."""

from collections.abc import Iterable, Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from exact.contexts.pool import Option, Pool
from exact.solve.elimination import Factor
from exact.solve.tables import Array

# The most cells of a gamble, after a table that is certain and after rivals. Further parents are maximized over.
MAX_CELLS, MAX_RIVAL_CELLS = 2**14, 2**9
# The most cells in one product, unless the tables alone are larger, and in all the plans that are kept.
MAX_PRODUCT, MAX_KEPT = 2**19, 2**22


class Gamble(NamedTuple):
    """A table with a first axis for several levels, and then one for each variable of its scope."""

    scope: tuple[int, ...]
    table: Array

    def maximum(self, variables: int) -> Gamble:
        axes = tuple(axis for axis, v in enumerate(self.scope, 1) if variables >> v & 1)
        if not axes:
            return self
        return Gamble(tuple(v for v in self.scope if not variables >> v & 1), self.table.max(axes))


class _Plan(NamedTuple):
    dropped: int
    axes: tuple[int, ...]
    # Indexed by the shared variables; by rival, row and new variables; and by the attribute's value.
    tables: Array
    rows: int
    scope: tuple[int, ...]
    shape: tuple[int, ...]


class Steps:
    """Takes steps in floats, or in integers up to a positive factor."""

    def __init__(self, pool: Pool, *, exact: bool) -> None:
        self.pool, self.exact, self._kept = pool, exact, 0
        self._plans: dict[tuple[tuple[int, ...], tuple[Option, ...]], _Plan] = {}

    def take(self, gamble: Gamble, rivals: tuple[Option, ...]) -> tuple[Gamble, float]:
        """Multiply by the best rival for each cell, and sum over the attribute unless it is observed.

        Also return, in floats, how much less a single rival gives, on average.
        """
        plan = self._plans.get((gamble.scope, rivals)) or self._plan(gamble.scope, rivals)
        shared, _, values = plan.tables.shape
        table = (gamble.maximum(plan.dropped) if plan.dropped else gamble).table
        levels = len(table)
        each = plan.tables @ table.transpose(plan.axes).reshape(levels, shared, values, -1)
        if plan.rows > 1:
            each = each.reshape(levels, shared, len(rivals), plan.rows, -1).max(3)
        if len(rivals) == 1:
            return Gamble(plan.scope, each.reshape(plan.shape)), 0
        each = each.reshape(levels, shared, len(rivals), -1)
        best = np.maximum.reduce(each, 2)
        slack = 0 if self.exact else mean(best) - mean(each)
        return Gamble(plan.scope, best.reshape(plan.shape)), slack

    def _cells(self, variables: Iterable[int]) -> int:
        return prod(self.pool.sizes[v] for v in variables)

    def _plan(self, scope: tuple[int, ...], rivals: tuple[Option, ...]) -> _Plan:
        attribute, sizes = rivals[0].attribute, self.pool.sizes
        summed = [] if self.pool.observed >> attribute & 1 else [attribute]
        factors = [option.integers if self.exact else option.floats for option in rivals]
        used = dict.fromkeys(v for factor in factors for v in factor.scope if v not in summed)
        kept = [v for v in scope if v not in summed]
        most = MAX_RIVAL_CELLS if summed and len(rivals) > 1 else MAX_CELLS
        new: list[int] = []
        for v in used:
            if v not in scope and self._cells([*kept, *new, v]) <= most:
                new.append(v)
        while True:
            lost = [[v for v in factor.scope if v not in (*kept, *new, *summed)] for factor in factors]
            rows = max(map(self._cells, lost))
            if len(rivals) * rows * self._cells(kept + new + summed) <= MAX_PRODUCT or not kept + new:
                break
            (new or kept).pop()
        shared, rest = [v for v in kept if v in used], [v for v in kept if v not in used]
        stack = []
        for factor, own in zip(factors, lost, strict=True):
            table = _arranged(factor, [*shared, *own, *new, *summed], sizes)
            table = table.reshape(self._cells(shared), self._cells(own), -1)
            # Repeating rows changes no maximum.
            stack.append(table[:, np.arange(rows) % table.shape[1]])
        tables = np.stack(stack, 1).reshape(self._cells(shared), -1, self._cells(summed))
        left = [v for v in scope if v in kept + summed]
        plan = _Plan(
            sum(1 << v for v in scope if v not in left),
            (0, *(left.index(v) + 1 for v in shared + summed + rest)),
            tables,
            rows,
            (*shared, *new, *rest),
            (-1, *(sizes[v] for v in shared + new + rest)),
        )
        # A plan's own parts take about as much room as 128 cells.
        self._kept += tables.size + 128
        if self._kept > MAX_KEPT:
            self._plans, self._kept = {}, 0
        self._plans[scope, rivals] = plan
        return plan


def mean(table: Array) -> float:
    """Return the mean cell at the first level."""
    return float(np.add.reduce(table[0], None)) * len(table) / table.size


def _arranged(factor: Factor, scope: Sequence[int], sizes: Sequence[int]) -> Array:
    table = np.empty([sizes[v] for v in scope], factor.table.dtype)
    moved = Factor.of([scope.index(v) for v in factor.scope], factor.table)
    table[...] = moved.spread(range(len(scope)))
    return table
