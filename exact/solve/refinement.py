"""Solves a sparse program: HiGHS proposes a basis, and where floats are too coarse, looks again through a lens.

Along a chain, a sentence far away may change a bound in its thousandth digit. Exact pivots would mend one link
at a time. Instead, what is wrong with a basis is scaled up and given back to HiGHS, which gains some digits a
round (Gleixner, Steffy and Wolter, 2016).
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from exact.solve.program import Basis
from exact.solve.proposal import INFINITY, TOLERANCE, basic_variables, new_highs, solved
from exact.solve.simplex import Outcome, SparseSimplex
from exact.solve.sparse import SparseProgram

_FEW_PIVOTS, _ROUNDS = 3, 1000
# Magnified numbers are cut off here.
_LARGEST = 10**6


def solve_sparse(program: SparseProgram) -> Outcome:
    if (outcome := _optimum(program)) is not None:
        return outcome
    elastic = program.elastic()
    measure, duals = _optimum(elastic) or SparseSimplex(elastic, Basis([], [])).run()
    if not elastic.cost.keys().isdisjoint(measure or ()):
        return Outcome(None, duals)
    return SparseSimplex(program, Basis(list(measure or ()), list(range(len(program.rows))))).run()


def _optimum(program: SparseProgram) -> Outcome | None:
    """Return None if HiGHS finds the rows infeasible."""
    if (basis := _Model(program).basis(trim=not program.has_cost)) is None:
        return None
    if (outcome := SparseSimplex(program, basis).attempt(_FEW_PIVOTS)) is not None:
        return outcome
    standard = program.standard()
    model, seen = _Model(standard), set[frozenset[int]]()
    while (basis := model.basis()) is not None:
        simplex, key = SparseSimplex(standard, basis), frozenset(basis.columns)
        if key in seen or len(seen) > _ROUNDS or not model.magnify(*simplex.faults()):
            measure, duals = simplex.run()
            return Outcome(measure and {j: x for j, x in measure.items() if j in program.few}, duals)
        seen.add(key)
    return None


class _Model:
    def __init__(self, program: SparseProgram) -> None:
        self.program, self.highs = program, new_highs(simplex_strategy=1)
        rows, width = program.rows, len(program.columns)
        costs = np.zeros(width)
        costs[list(program.cost)] = [value / program.sizes[-1] for value in program.cost.values()]
        self.highs.addCols(width, costs, np.zeros(width), np.full(width, INFINITY), 0, [], [], [])
        pairs = list(zip(rows, program.sizes, strict=False))
        lower = np.array([min(row.bound, size * _LARGEST) / size for row, size in pairs])
        upper = np.where([row.equality for row in rows], lower, INFINITY)
        starts = np.cumsum([0, *(len(row.terms) for row in rows)])
        columns = np.fromiter(chain.from_iterable(row.terms for row in rows), np.int32)
        values = np.array([value / size for row, size in pairs for value in row.terms.values()])
        self.highs.addRows(len(rows), lower, upper, len(values), starts[:-1], columns, values)

    def basis(self, trim: bool = False) -> Basis | None:
        """Where no multipliers are needed, `trim` drops the many basic columns that have no mass."""
        if not solved(self.highs):
            return None
        basic, masses = basic_variables(self.highs), self.highs.getSolution().col_value if trim else ()
        loose = {-1 - j for j in basic if j < 0}
        chosen = [j for j in basic if j >= 0 and not (trim and masses[j] < TOLERANCE**1.5)]
        return Basis(chosen, [i for i in range(len(self.program.rows)) if i not in loose])

    def magnify(self, masses: list[int], excesses: list[int], unit: int, prices: list[int]) -> bool:
        """Move the origin to a basis's solution, and scale its faults up to 1. Tell whether it has any."""
        pairs = list(zip(excesses, self.program.sizes, strict=False))
        primal = max(0, -min(masses), *(-(-abs(excess) // size) for excess, size in pairs))
        dual = -min(0, *prices)
        if not (primal or dual):
            return False
        width, height = len(masses), len(pairs)
        self.highs.changeColsBounds(
            width, np.arange(width), -_scaled(masses, primal or unit), np.full(width, INFINITY)
        )
        if dual:
            self.highs.changeColsCost(width, np.arange(width), _scaled(prices, dual))
        for i, (excess, size) in zip(range(height), pairs, strict=True):
            self.highs.changeRowBounds(i, *[-excess / (size * (primal or unit))] * 2)
        return True


def _scaled(values: Sequence[int], unit: int) -> np.ndarray:
    return np.array([min(value, unit * _LARGEST) / unit for value in values])
