"""Many objectives over one small cone, by the simplex method on all of them at once, in integers.

All start from one vertex. Objectives that take the same pivots share a tableau, so each basis is
worked out once and settles every objective for which it is optimal. Pivots are fraction-free
(Edmonds, 1967): each entry is a determinant, and each division is exact.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import gcd

import numpy as np

from exact.core.deadline import check_time
from exact.core.numbers import integers
from exact.solve.forms import Constraint, Measure
from exact.solve.matrices import determinant, echelon
from exact.solve.tables import Array, integer_type


class Tableau:
    """A vertex of the cone where `unit` is 1. A row says: `divisor * basic = row[0] + row[1:] . nonbasic`."""

    def __init__(
        self, constraints: Sequence[Constraint], unit: Constraint, columns: Sequence[int], vertex: Measure
    ) -> None:
        vectors, bounds = _shortened(
            [c.vector(columns) for c in constraints], unit.vector(columns), unit.scale
        )
        sides, self.scale = integers(bounds)
        inequalities = [i for i, c in enumerate(constraints) if c.relation != "="]
        matrix = [[*vector, *(-(i == k) for k in inequalities)] for i, vector in enumerate(vectors)]
        point = [vertex.get(column, Fraction(0)) for column in columns]
        point += [
            sum(a * x for a, x in zip(vectors[i], point, strict=False) if x) - bounds[i] for i in inequalities
        ]
        # The variables that are positive at a vertex are independent, so they all become basic.
        order = sorted(range(len(point)), key=lambda j: not point[j])
        ordered = [[*(row[j] for j in order), side] for row, side in zip(matrix, sides, strict=True)]
        reduced, pivots = echelon(ordered)
        self.divisor = abs(determinant([[row[k] for k in pivots] for row in ordered]))
        free = [k for k in range(len(order)) if k not in pivots]
        self.rows = np.array([[row[-1], *(-row[k] for k in free)] for row in reduced], object)
        self.rows = self.rows * self.divisor // reduced[0][pivots[0]]
        # Each column in the same terms.
        variables = np.zeros((len(order), 1 + len(free)), object)
        variables[[order[k] for k in pivots]] = self.rows
        variables[[order[k] for k in free], range(1, 1 + len(free))] = self.divisor
        self.columns = variables[: len(columns)]

    def minimise(self, costs: Array) -> list[Fraction | None]:
        """Return the least value of each row of `costs`; or None where rounding or cycling got in the way."""
        kind = integer_type((int(abs(costs).max()) + 1) * int(abs(self.columns).sum() + abs(self.rows).max()))
        objectives: Array = costs.astype(kind) @ self.columns.astype(kind)
        tableaus: Array = self.rows.astype(kind)[None]
        divisors: Array = np.array([self.divisor], object)
        values: list[Fraction | None] = [None] * len(costs)
        waiting, owner, width = np.arange(len(costs)), np.zeros(len(costs), np.intp), objectives.shape[1]
        for _ in range(4 * sum(self.rows.shape)):
            check_time()
            feasible = np.min(tableaus[:, :, 0], axis=1)[owner] >= 0
            optimal = (objectives[:, 1:] >= 0).all(axis=1)
            done, going = feasible & optimal, feasible & ~optimal
            for i, top, bottom in zip(
                *(a.tolist() for a in (waiting[done], objectives[done, 0], divisors[owner[done]])),
                strict=True,
            ):
                values[i] = Fraction(top, bottom * self.scale)
            waiting, owner, objectives = waiting[going], owner[going], objectives[going]
            if not len(waiting):
                break
            entering = objectives[:, 1:].argmin(axis=1) + 1
            moves, owner = np.unique(owner * width + entering, return_inverse=True)
            (parents, column), each = np.divmod(moves, width), np.arange(len(moves))
            tableaus, divisors = tableaus[parents], divisors[parents]
            leaving = _ratio_test(tableaus[:, :, 0], -tableaus[each, :, column])
            solved = tableaus[each, leaving]
            objectives = _pivoted(objectives[:, None, :], solved[owner], entering, divisors[owner])[:, 0, :]
            tableaus = _pivoted(tableaus, solved, column, divisors)
            solved = solved.astype(tableaus.dtype)
            divisors, solved[each, column] = -solved[each, column], -divisors
            tableaus[each, leaving] = solved
        return values


def _shortened(
    rows: list[tuple[int, ...]], unit: tuple[int, ...], total: int
) -> tuple[list[list[int]], list[Fraction]]:
    """Move each row's constant to the right-hand side. Left in, its denominator would enter every determinant."""
    anchor = next(j for j, entry in enumerate(unit) if entry)
    shifted = [
        ([a * unit[anchor] - row[anchor] * u for a, u in zip(row, unit, strict=True)], -row[anchor] * total)
        for row in rows
    ]
    scaled = [(vector, bound, gcd(*vector) or 1) for vector, bound in (*shifted, (list(unit), total))]
    return [[entry // d for entry in vector] for vector, _, d in scaled], [
        Fraction(bound, d) for _, bound, d in scaled
    ]


def _ratio_test(values: Array, rates: Array) -> Array:
    """Propose, in floats, the row whose basic variable is the first to fall to zero."""
    falling = rates > 0
    if values.dtype == object:
        # A quotient of long integers may be too large for a float, but a share of their sum is not.
        rates = rates + values
    steps = np.where(falling, values / np.where(falling, rates, 1), np.inf)
    leaving: Array = steps.argmin(axis=1)
    return leaving


def _pivoted(rows: Array, solved: Array, column: Array, divisors: Array) -> Array:
    """Put the entering variable, as the row `solved` gives it, into each of `rows`."""
    each = np.arange(len(rows))
    pivots, entries = -solved[each, column][:, None, None], rows[each, :, column][:, :, None]
    parts = rows, pivots, entries, solved[:, None, :], divisors[:, None, None]
    result = _in_words(*parts)
    if result is None:
        a, b, c, d, divisor = (part.astype(object) for part in parts)
        result = (a * b + c * d) // divisor
    result[each, :, column] = -entries[:, :, 0]
    return result


def _in_words(*parts: Array) -> Array | None:
    """Return the whole number `(a * b + c * d) / divisor` in machine words, unless it may not fit them."""
    sizes = [max(int(part.max()), -int(part.min())) for part in parts]
    largest = sizes[0] * sizes[1] + sizes[2] * sizes[3]
    if largest >= 2**110 or max(sizes) >= 2**62:
        return None
    a, b, c, d, divisor = (part.astype(np.int64, copy=False) for part in parts)
    estimate = (a * b.astype(float) + c * d.astype(float)) / divisor
    if largest >= 2**61 and max(estimate.max(), -estimate.min()) >= 2**61:
        return None
    result: Array = estimate.astype(np.int64)
    if largest >= 2**53:
        # The products overflow, but the estimate's error does not, so arithmetic modulo 2^64 finds it.
        result += (a * b + c * d - result * divisor) // divisor
    return result
