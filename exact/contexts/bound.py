"""A bound on the scores of all the completions of a partial context, wherever the evidence lies.

A score exceeds t just when the gamble `[goal] - t`, times the tables of the observed attributes, has a positive
expectation in the network where those attributes are roots, uniform on their observed values. Each of these
steps can only raise that expectation, whichever completion is the true one:

- Take the maximum over a variable.
- Take the maximum over an attribute's rival tables, cell by cell.
- Average over an attribute by its table, if no other variable of the gamble descends from it.

They end in a number. If that is not positive, no completion scores more than t.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from math import inf, prod

import numpy as np

from exact.contexts.partial import Partial
from exact.contexts.pool import Option, Pool, members, reached
from exact.solve.elimination import Factor, multiplied
from exact.solve.tables import Array

# A gamble that would have more cells than this loses variables to the maximum.
MAX_CELLS = 2**13

# Rounding is monotone, so floats give at least what they would along the exact bound's own maximizers: a sum of
# terms, each with a relative error of 2**-53 for each operation on it. Lowering t by MARGIN outweighs 2**23
# such operations, and UNDERFLOW outweighs all the absolute errors, since no table has an entry above 1.
MARGIN, UNDERFLOW = 2.0**-30, 2.0**-900

# The gamble's first axis holds several values of t at once.
_LEVELS = -1

Step = tuple[Option, ...]


class Bound:
    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        # Neighbours in the search share all but their last steps.
        self._after = lru_cache(maxsize=256)(self._apply)

    def promise(self, partial: Partial, level: Fraction, *, cutting: bool) -> float | None:
        """Estimate the bound, by a Newton step from `level`. With `cutting`, return None if it is no more."""
        below, above = self._expectation(partial, partial.relevant, float(level))
        if cutting and below < -UNDERFLOW:
            return None
        if cutting and above <= UNDERFLOW and self._expectation(partial, partial.relevant, level)[0] <= 0:
            return None
        return float(level) + (MARGIN * (below + above) / (below - above) if below > above else -inf)

    def allows_evidence(self, partial: Partial) -> bool:
        """Return False only if the evidence is impossible in every completion."""
        if not self.pool.has_zeros:
            return True
        return any(self._expectation(partial, -1, level)[0] > 0 for level in (-1.0, Fraction(-1)))

    def _expectation(self, partial: Partial, among: int, level: Fraction | float) -> Array:
        """Work in integers for a fraction. For a float, return the values for levels just below and above it."""
        observed, exact = self.pool.observed, isinstance(level, Fraction)
        steps = [tuple(partial.options[v]) for v in members(observed & among)]
        steps += [(option,) for option in partial.chosen if (among & ~observed) >> option.attribute & 1]
        gamble = self._start(level)
        for step in steps:
            gamble = (
                self._after(_Same(gamble), step, exact)
                if len(steps) > 1
                else self._apply(_Same(gamble), step, exact)
            )
        averaged = 0
        while left := sum(1 << v for v in gamble.scope[1:]) & ~observed:
            if gamble.table[0].max() < 0:
                gamble = _maximum(gamble, left)
                break
            last = left & ~partial.above(left) & ~averaged
            if last:
                v = last.bit_length() - 1
                gamble = self._step(gamble, [(option, 0) for option in partial.options[v]], exact)
            elif left & ~averaged:
                v = next(members(left & ~averaged))
                rivals = [(option, _below(partial, option, left)) for option in partial.options[v]]
                gamble = self._step(gamble, rivals, exact)
            else:
                gamble = _maximum(gamble, left)
                break
            averaged |= 1 << v
        return np.asarray(gamble.table.reshape(len(gamble.table), -1).sum(axis=1))

    @lru_cache(maxsize=8, typed=True)
    def _start(self, level: Fraction | float) -> Factor:
        if isinstance(level, Fraction):
            row = [level.denominator * int(wanted) - level.numerator for wanted in self.pool.wanted]
            return Factor((_LEVELS, 0), np.array([row], object))
        return Factor((_LEVELS, 0), self.pool.wanted - np.array([[level - MARGIN], [level + MARGIN]]))

    def _apply(self, gamble: _Same, step: Step, exact: bool) -> Factor:
        return self._step(gamble.factor, [(option, 0) for option in step], exact)

    def _step(self, gamble: Factor, rivals: Sequence[tuple[Option, int]], exact: bool) -> Factor:
        """Bring in an attribute's tables. With each come the variables that may then descend from it."""
        attribute = rivals[0][0].attribute
        hidden = not self.pool.observed >> attribute & 1
        if hidden and attribute not in gamble.scope:
            return gamble
        scope = {*gamble.scope[1:], *(v for option, _ in rivals for v in option.floats.scope)}
        dropped = 0
        while prod(self.pool.sizes[v] for v in scope) > MAX_CELLS and len(scope) > 1:
            scope.remove(v := max(scope - {attribute}))
            dropped |= 1 << v
        results = []
        for option, below in rivals:
            table = option.integers if exact else option.floats
            result = multiplied([_maximum(gamble, below | dropped & ~option.parents), table])
            if hidden:
                result = _reduced(np.add, result, [attribute])
            results.append(_maximum(result, dropped))
        if len(results) == 1:
            return results[0]
        joint = tuple(sorted({v for result in results for v in result.scope}))
        return Factor(joint, reduce(np.maximum, (result.spread(joint) for result in results)))


class _Same:
    def __init__(self, factor: Factor) -> None:
        self.factor = factor

    def __hash__(self) -> int:
        return id(self.factor)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.factor is self.factor


def _below(partial: Partial, option: Option, among: int) -> int:
    """Return which of some open attributes may descend from an option's, if it is chosen."""
    arrows = list(partial.hidden_parents)
    for parent in members(option.parents):
        arrows[parent] = 0
    others = among & ~(1 << option.attribute)
    return sum(1 << v for v in members(others) if reached(1 << v, arrows) >> option.attribute & 1)


def _maximum(gamble: Factor, variables: int) -> Factor:
    return _reduced(np.maximum, gamble, members(variables)) if variables else gamble


def _reduced(operation: np.ufunc, gamble: Factor, variables: Iterable[int]) -> Factor:
    gone = set(variables)
    axes = tuple(axis for axis, v in enumerate(gamble.scope) if v in gone)
    return Factor(tuple(v for v in gamble.scope if v not in gone), operation.reduce(gamble.table, axes))
