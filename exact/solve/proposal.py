"""HiGHS proposes a basis by column generation, in floats. Nothing here is trusted."""

from collections.abc import Callable, Iterable
from typing import Any

import highspy
import numpy as np

from exact.core.deadline import check_time, time_left
from exact.solve.program import Basis, Program

TOLERANCE = 1e-9
_PENALTY = 100.0
INFINITY = highspy.kHighsInf
_OPTIONS: dict[str, object] = {
    "output_flag": False,
    "presolve": "off",
    "threads": 1,
    # New columns keep the basis primal feasible, and the rows are already scaled.
    "simplex_strategy": 4,
    "simplex_scale_strategy": 0,
    "primal_feasibility_tolerance": TOLERANCE,
    "dual_feasibility_tolerance": TOLERANCE,
}


def propose(program: Program, hint: Iterable[int], on_pricing: Callable[[], None] = lambda: None) -> Basis:
    """Return a basis that is probably optimal, or that probably shows the rows to be infeasible."""
    master = _Master(program, on_pricing)
    master.add(list(hint))
    if program.has_cost and master.optimise(1.0, _PENALTY) and master.feasible():
        return master.basis()
    if master.optimise(0.0, 1.0) and program.has_cost and master.feasible():
        master.forbid_violation()
        master.optimise(1.0, 0.0)
    return master.basis()


def new_highs(**options: object) -> Any:
    highs = highspy.Highs()
    for option, value in (_OPTIONS | options).items():
        highs.setOptionValue(option, value)
    return highs


def solved(highs: Any) -> bool:
    check_time()
    highs.setOptionValue("time_limit", highs.getRunTime() + time_left())
    highs.run()
    return bool(highs.getModelStatus() == highspy.HighsModelStatus.kOptimal)


def basic_variables(highs: Any) -> list[int]:
    """HiGHS writes the slack of row i as -1 - i."""
    status, basic = highs.getBasicVariables()
    return list(basic.tolist()) if status == highspy.HighsStatus.kOk else []


class _Master:
    """The program on some of its columns. Each row may be violated, at a price.

    One more row and column stand for the total mass, which would otherwise fill the matrix.
    """

    def __init__(self, program: Program, on_pricing: Callable[[], None]) -> None:
        self.program, self.height, self.on_pricing = program, len(program.rows), on_pricing
        self.matrix = np.zeros((self.height + 1, len(program.masks)))
        for i, (line, size) in enumerate(zip(program.lines, program.sizes, strict=True)):
            for table, coefficient in line.items():
                self.matrix[i, table] = coefficient / size
        self.highs = new_highs()
        bounds = [min(row.bound, size) / size for row, size in zip(program.rows, program.sizes, strict=False)]
        upper = [bound if row.equality else INFINITY for row, bound in zip(program.rows, bounds, strict=True)]
        self.highs.addRows(self.height + 1, np.array([*bounds, 0]), np.array([*upper, 0]), 0, [], [], [])
        self.elastic = [*range(self.height), *(i for i, row in enumerate(program.rows) if row.equality)]
        count = len(self.elastic)
        signs, zeros = np.where(np.arange(count) < self.height, 1.0, -1.0), np.zeros(count)
        self.highs.addCols(
            count, zeros, zeros, zeros + INFINITY, count, np.arange(count), self.elastic, signs
        )
        self.costs = [self.matrix[-1, 0]]
        self.weight = 0.0
        self._append(np.append(self.matrix[:-1, 0], -1.0)[None, :], np.zeros(1))
        self.columns: list[int] = []
        self.seen: set[bytes] = set()

    def _append(self, entries: np.ndarray, costs: np.ndarray) -> None:
        count = len(entries)
        columns, rows = np.nonzero(entries)
        starts, zeros = np.searchsorted(columns, np.arange(count)), np.zeros(count)
        self.highs.addCols(
            count, costs, zeros, zeros + INFINITY, len(rows), starts, rows, entries[columns, rows]
        )

    def add(self, columns: list[int]) -> bool:
        """Add those of these columns that are new. Tell whether any was."""
        if not columns:
            return False
        patterns = []
        for column, pattern in zip(columns, self.program.tables.entries(columns), strict=True):
            if pattern.tobytes() not in self.seen:
                self.seen.add(pattern.tobytes())
                self.columns.append(column)
                patterns.append(pattern[1:])
        if patterns:
            entries = np.array(patterns, float) @ self.matrix[:, 1:].T
            costs = entries[:, -1].copy()
            entries[:, -1] = 1.0
            self.costs += costs.tolist()
            self._append(entries, costs * self.weight)
        return bool(patterns)

    def optimise(self, weight: float, penalty: float) -> bool:
        """Minimise `weight` times the cost plus `penalty` times the violation. Tell whether HiGHS did."""
        self.weight = weight
        costs = np.append(np.full(len(self.elastic), penalty), np.array(self.costs) * weight)
        self.highs.changeColsCost(len(costs), np.arange(len(costs)), costs)
        while True:
            if not solved(self.highs):
                return False
            if not weight and self.feasible():
                return True
            self.on_pricing()
            duals = np.array(self.highs.getSolution().row_dual)
            prices = np.append(-duals[:-1], weight) @ self.matrix
            prices[0] = -duals[-1]
            if not any(map(self.add, self.program.tables.proposals(prices, -TOLERANCE, len(self.columns)))):
                return True

    def feasible(self) -> bool:
        return bool(sum(self.highs.getSolution().col_value[: len(self.elastic)]) <= TOLERANCE)

    def forbid_violation(self) -> None:
        count = len(self.elastic)
        self.highs.changeColsBounds(count, np.arange(count), np.zeros(count), np.zeros(count))

    def basis(self) -> Basis:
        basic, first = basic_variables(self.highs), len(self.elastic) + 1
        # A violated row is as loose as a slack one.
        loose = {-1 - j if j < 0 else self.elastic[j] for j in basic if j < first - 1}
        columns = [self.columns[j - first] for j in basic if j >= first]
        return Basis(columns, [i for i in range(self.height) if i not in loose])
