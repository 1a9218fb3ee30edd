"""The revised simplex method in integers, from any basis.

A good basis is confirmed in one pass. From a bad one, pivots first reduce the total violation,
and then the cost.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import count, islice
from typing import Any, NamedTuple, cast

from exact.core.deadline import check_time
from exact.core.numbers import dot
from exact.solve.forms import Measure
from exact.solve.matrices import Square, independent
from exact.solve.program import Basis, Program
from exact.solve.sparse import Column, Factorisation

# After this many pivots without progress, Bland's rule takes over, which cannot cycle.
_PATIENCE = 40


class Outcome(NamedTuple):
    """An optimum with its multipliers; or, without a measure, multipliers that refute the rows."""

    measure: Measure | None
    multipliers: list[Fraction]


def simplex(program: Program, start: Basis, hint: Sequence[int] = ()) -> Outcome:
    return Simplex(program, start, hint).run()


class Simplex:
    """Variables are numbered: first each row's slack, then the columns in the order they were met."""

    def __init__(self, program: Any, start: Basis, hint: Sequence[int] = ()) -> None:
        self.program, self.height = program, len(program.rows)
        self.complete = program.few is not None
        self.pool = program.few if self.complete else [*start.columns, *hint]
        self.entries: list[Any] = program.entries(self.pool)
        self.basic = [self.pool.index(column) for column in start.columns]
        self.tight = list(start.rows)
        # Violations are weighed as HiGHS weighs them, so that its basis is optimal here too.
        top = max(program.sizes) << 40
        self.weights = [top // size for size in program.sizes]

    def run(self) -> Outcome:
        return cast(Outcome, self.attempt(None))

    def attempt(self, most: int | None) -> Outcome | None:
        """Give up after so many pivots."""
        stalled = 0
        for _ in islice(count(), most):
            check_time()
            square, masses, denominator = self._factorise()
            rows = self.program.rows
            slacks = self._slacks(masses, [-row.bound * denominator for row in rows])
            violations = [
                weight if slack < 0 else -weight if slack and row.equality else 0
                for row, slack, weight in zip(rows, slacks, self.weights, strict=False)
            ]
            feasible = not any(violations) and all(mass >= 0 for mass in masses)
            duals, scale = self._duals(square, masses, violations, feasible)
            bland = stalled > _PATIENCE
            entering = self._entering(duals, scale * feasible, bland)
            if entering is None:
                support = zip(self.basic, masses, strict=True)
                measure = {self.pool[k]: Fraction(mass, denominator) for k, mass in support if mass}
                return Outcome(measure if feasible else None, [Fraction(dual, scale) for dual in duals])
            moved = self._pivot(square, entering, masses, slacks, bland)
            stalled = 0 if moved else stalled + 1
        return None

    @staticmethod
    def _dot(weights: Sequence[int], column: Any) -> int:
        return dot(weights, column)

    def _block(self) -> list[list[int]]:
        return [[self.entries[k][i] for i in self.tight] for k in self.basic]

    def _factorise(self) -> tuple[Square | Factorisation, list[int], int]:
        if len(self.basic) == len(self.tight):
            square = Square(self._block())
            try:
                return square, *square.solve([self.program.rows[i].bound for i in self.tight])
            except ZeroDivisionError:
                pass
        # Floats took a singular matrix for a basis. Keep as much of it as is regular.
        self.basic = [self.basic[k] for k in independent(self._block())]
        self.tight = [self.tight[i] for i in independent(list(zip(*self._block(), strict=True)))]
        return self._factorise()

    def _slacks(self, masses: list[int], offsets: list[int]) -> list[int]:
        if not masses:
            return offsets
        rows = zip(*(self.entries[k] for k in self.basic), strict=True)
        tight = set(self.tight)
        return [
            0 if i in tight else offset + dot(row, masses)
            for i, (offset, row) in enumerate(zip(offsets, rows, strict=False))
        ]

    def _duals(
        self, square: Square | Factorisation, masses: list[int], violations: list[int], feasible: bool
    ) -> tuple[list[int], int]:
        if feasible:
            costs = [self.entries[k][-1] for k in self.basic]
        else:
            penalty = max(self.program.sizes) << 40
            weights = [*violations, 0]
            costs = [
                -penalty * (mass < 0) - self._dot(weights, self.entries[k])
                for k, mass in zip(self.basic, masses, strict=True)
            ]
        solution, scale = square.solve(costs, transposed=True)
        duals = [violation * scale for violation in violations]
        for i, dual in zip(self.tight, solution, strict=True):
            duals[i] = dual
        return duals, scale

    def _entering(self, duals: list[int], cost_weight: int, bland: bool) -> int | None:
        """Choose a variable whose reduced cost is negative."""
        if not cost_weight and not any(duals):
            return None
        rows, sizes = self.program.rows, self.program.sizes
        weights = [*(-dual for dual in duals), cost_weight]
        basic = set(self.basic)
        prices = [(duals[i] * sizes[i], i) for i in sorted(self.tight) if not rows[i].equality]
        prices += [
            (self._dot(weights, entries), self.height + k)
            for k, entries in enumerate(self.entries)
            if k not in basic
        ]
        improving = [pair for pair in prices if pair[0] < 0]
        if improving:
            return (improving[0] if bland else min(improving))[1]
        column = None if self.complete else self.program.negative(weights)
        if column is None:
            return None
        self.pool.append(column)
        self.entries += self.program.entries([column])
        return self.height + len(self.pool) - 1

    def _pivot(
        self, square: Square | Factorisation, entering: int, masses: list[int], slacks: list[int], bland: bool
    ) -> bool:
        """Raise `entering` until another variable reaches zero, and swap the two. Tell whether it rose."""
        if entering < self.height:
            rates, _ = square.solve([int(i == entering) for i in self.tight])
            slack_rates = self._slacks(rates, [0] * self.height)
        else:
            column = self.entries[entering - self.height]
            rates, scale = square.solve([-column[i] for i in self.tight])
            slack_rates = self._slacks(rates, [column[i] * scale for i in range(self.height)])
        moving = [
            (self.height + k, x, rate, False) for k, x, rate in zip(self.basic, masses, rates, strict=True)
        ]
        moving += [
            (i, slack, rate, row.equality)
            for i, (row, slack, rate) in enumerate(zip(self.program.rows, slacks, slack_rates, strict=True))
        ]
        step, _, leaving = min(
            (Fraction(-value, rate), 0 if bland else -abs(rate), variable)
            for variable, value, rate, fixed in moving
            if (rate < 0 <= value) or (rate > 0 and (value < 0 or (fixed and not value)))
        )
        if entering < self.height:
            self.tight.remove(entering)
        else:
            self.basic.append(entering - self.height)
        if leaving < self.height:
            self.tight.append(leaving)
        else:
            self.basic.remove(leaving - self.height)
        return step > 0


class SparseSimplex(Simplex):
    def faults(self) -> tuple[list[int], list[int], int, list[int]]:
        """Return the basis's masses and its rows' excesses, their denominator, and a multiple of the reduced costs."""
        square, masses, denominator = self._factorise()
        duals, scale = self._duals(square, masses, [0] * self.height, True)
        weights, basic = [*(-dual for dual in duals), scale], dict(zip(self.basic, masses, strict=True))
        excesses = self._slacks(masses, [-row.bound * denominator for row in self.program.rows])
        prices = [self._dot(weights, column) for column in self.entries]
        return [basic.get(k, 0) for k in self.pool], excesses, denominator, prices

    @staticmethod
    def _dot(weights: Sequence[int], column: Column) -> int:
        return dot(map(weights.__getitem__, column), column.values())

    def _factorise(self) -> tuple[Factorisation, list[int], int]:
        square = Factorisation({k: self.entries[k] for k in self.basic}, self.tight)
        self.basic, self.tight = list(square.columns), list(square.rows)
        return square, *square.solve([self.program.rows[i].bound for i in self.tight])

    def _slacks(self, masses: list[int], offsets: list[int]) -> list[int]:
        slacks = [*offsets, 0]
        for k, mass in zip(self.basic, masses, strict=True):
            for i, coefficient in self.entries[k].items() if mass else ():
                slacks[i] += coefficient * mass
        for i in self.tight:
            slacks[i] = 0
        return slacks[:-1]
