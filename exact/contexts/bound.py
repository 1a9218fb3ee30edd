"""A bound on the scores of all the completions of a partial context, wherever the evidence lies.

A score exceeds t just when the gamble `[goal] - t`, times the tables of the observed attributes, has a positive
expectation in the network where those attributes are roots, uniform on their observed values. Each of these
steps can only raise that expectation, whichever completion is the true one:

- Take the maximum over a variable.
- Take the maximum over an attribute's rival tables, cell by cell.
- Average over an attribute by its table, if no other variable of the gamble descends from it.

They end in a number. If that is not positive, no completion scores more than t. An attribute that the true
completion lacks does no harm: the true gamble does not depend on it, so any average of it is an upper bound too.
"""

from collections import defaultdict
from fractions import Fraction
from math import inf
from typing import NamedTuple

import numpy as np

from exact.contexts.partial import Partial
from exact.contexts.pool import Pool, members
from exact.contexts.steps import Gamble, Steps, mean

# Rounding is monotone, so floats give at least what they would along the exact bound's own maximizers: a sum of
# terms, each with a relative error of 2**-53 for each operation on it. Lowering t by MARGIN outweighs 2**23
# such operations, and UNDERFLOW outweighs all the absolute errors, since no table has an entry above 1.
MARGIN, UNDERFLOW = 2.0**-30, 2.0**-900

Slack = defaultdict[int, float]


class Promise(NamedTuple):
    """Guesses, which guide the search and cut nothing."""

    bound: float
    # The attribute to split on: the one whose rivals loosen the bound most.
    loosest: int


class Bound:
    def __init__(self, pool: Pool) -> None:
        self._floats, self._integers = _Relaxation(pool, exact=False), _Relaxation(pool, exact=True)

    def promise(self, partial: Partial, level: Fraction, *, cutting: bool) -> Promise | None:
        """Estimate the bound, by a Newton step from `level`. With `cutting`, return None if it is no more."""
        (below, above), slack = self._floats.expectation(partial, partial.relevant, level)
        if cutting and below < -UNDERFLOW:
            return None
        if (
            cutting
            and above <= UNDERFLOW
            and not self._integers.is_positive(partial, partial.relevant, level)
        ):
            return None
        step = MARGIN * (below + above) / (below - above) if below > above else -inf
        splittable = members(partial.undecided & partial.needed & partial.relevant)
        return Promise(float(level) + step, max(splittable, key=slack.__getitem__, default=0))

    def allows_evidence(self, partial: Partial) -> bool:
        """Return False only if the evidence is impossible in every completion."""
        ways = (self._floats, self._integers)
        return not partial.pool.has_zeros or any(way.is_positive(partial, -1, Fraction(-1)) for way in ways)


class _Relaxation:
    """In integers, a gamble has one level. In floats, it has one just below that and one just above."""

    def __init__(self, pool: Pool, *, exact: bool) -> None:
        self.pool, self.exact, self._steps = pool, exact, Steps(pool, exact=exact)
        # The last gamble's history. Neighbours in the search share most of it.
        self._path: list[tuple[object, Gamble, float, float]] = []

    def is_positive(self, partial: Partial, among: int, level: Fraction) -> bool:
        bounds, _ = self.expectation(partial, among, level)
        return bounds[0] > 0

    def expectation(self, partial: Partial, among: int, level: Fraction) -> tuple[list[float], Slack]:
        """Return the bound at each level, up to a positive factor, and what is to blame for its slack."""
        path, observed = self._path, self.pool.observed
        if not path or path[0][0] != level:
            path[:] = [(level, self._start(level), 0, 0)]
        gamble, slack = path[0][1], Slack(float)
        done, number = ~among & observed, 0
        # An attribute that a completion may lack passes its blame to the one that brought it in.
        culprits: list[tuple[int, int]] = []
        while move := _next_move(partial, gamble, done):
            v, below = move
            number, done = number + 1, done | 1 << v
            if number == len(path) or path[number][0] != (partial.options[v], below):
                relaxed = gamble.maximum(below)
                loss = mean(relaxed.table) - mean(gamble.table) if below and not self.exact else 0
                path[number:] = [
                    ((partial.options[v], below), *self._steps.take(relaxed, partial.options[v]), loss)
                ]
            _, gamble, amount, loss = path[number]
            if below:
                # Choosing a table for any of these may settle the order.
                for u in members(below | 1 << v):
                    slack[u] += loss
            brought = (u for parents, u in culprits if parents >> v & 1)
            culprit = v if partial.needed >> v & 1 else next(brought, v)
            if partial.undecided >> culprit & 1:
                slack[culprit] += amount
                culprits.append((partial.parents[v], culprit))
            if not (observed & ~done) and gamble.table[:1].max() < 0:
                break
        table = gamble.maximum(~observed).table
        return table.reshape(len(table), -1).sum(axis=1).tolist(), slack

    def _start(self, level: Fraction) -> Gamble:
        if self.exact:
            row = [level.denominator * int(wanted) - level.numerator for wanted in self.pool.wanted]
            return Gamble((0,), np.array([row], object))
        return Gamble((0,), self.pool.wanted - np.array([[level - MARGIN], [level + MARGIN]]))


def _next_move(partial: Partial, gamble: Gamble, done: int) -> tuple[int, int] | None:
    """Return the attribute whose tables come next, and the variables that may descend from it.

    An observed attribute is put off while it can be, since the choice among its rivals then sees less.
    """
    pending = partial.pool.observed & ~done
    left = sum(1 << v for v in gamble.scope) & ~partial.pool.observed
    blocked = partial.above(left | pending)
    if last := left & ~done & ~blocked:
        return (last & ~partial.undecided or last).bit_length() - 1, 0
    if pending:
        free = left & ~partial.above(left) or left
        freeing = (v for v in members(pending) if partial.above(1 << v) & free)
        return next(freeing, pending.bit_length() - 1), 0
    moves = [(v, partial.below(v, left & ~partial.lineage[v])) for v in members(left & ~done)]
    return min(moves, key=lambda move: move[1].bit_count(), default=None)
