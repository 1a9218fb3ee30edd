"""The best contexts, by branch and bound."""

from __future__ import annotations

import heapq
from bisect import insort
from collections.abc import Sequence
from fractions import Fraction
from itertools import count, islice, product
from typing import NamedTuple

from exact.contexts.bound import Bound
from exact.contexts.partial import Partial
from exact.contexts.pool import Context, Goal, Option, Pool
from exact.core.deadline import check_time
from exact.logic.sources import Dependency

__all__ = ["Context", "Goal", "best_contexts"]

# With this many branches put aside, the search goes on depth first, which needs no more room.
MAX_QUEUE = 50_000


def best_contexts(dependencies: Sequence[Dependency], goal: Goal, top: int) -> list[Context]:
    """Return the best `top` sufficient contexts, best first. Of those that tie, the first found come first.

    Source: Bhatnagar (1994), Exploratory Model Building, section 5, for contexts and their merit.
    """
    search = _Search(Pool(dependencies, goal), top)
    if top > 0:
        search.run()
    return [search.pool.context(score, chosen) for score, chosen in search.best]


class _Branch(NamedTuple):
    # Minus an estimate of the bound. It orders the search, and cuts nothing.
    rank: float
    ticket: int
    chosen: tuple[Option, ...]
    waiting: int
    # The score of every completion, once the choices left cannot change it.
    score: Fraction | None


class _Search:
    def __init__(self, pool: Pool, top: int) -> None:
        self.pool, self.top, self.bound, self.tickets = pool, top, Bound(pool), count(1)
        self.best: list[tuple[Fraction, tuple[Dependency, ...]]] = []

    @property
    def to_beat(self) -> Fraction | None:
        return self.best[-1][0] if len(self.best) == self.top else None

    def run(self) -> None:
        """Dive from the most promising branch, again and again, so that good contexts are found early."""
        queue, stack = [_Branch(-0.5, 0, (), 0, None)], list[_Branch]()
        while (stack or queue) and self.to_beat != 1:
            check_time()
            branches = sorted(self.split(stack.pop() if stack else heapq.heappop(queue)), reverse=True)
            while len(branches) > 1 and len(queue) < MAX_QUEUE and self.to_beat is not None:
                heapq.heappush(queue, branches.pop(0))
            stack += branches

    def split(self, branch: _Branch) -> list[_Branch]:
        rank, _, chosen, waiting, score = branch
        to_beat = self.to_beat
        if score is not None and to_beat is not None and score <= to_beat:
            return []
        partial = Partial(self.pool, chosen, waiting)
        if not partial.viable:
            return []
        if score is None and to_beat is not None and -rank < to_beat + 1e-6:
            if self.bound.promise(partial, to_beat, cutting=True) is None:
                return []
        if score is None and not partial.open & partial.relevant:
            score = self.pool.score(option for option in chosen if partial.relevant >> option.attribute & 1)
            return [] if score is None else [branch._replace(score=score)]
        if (score is not None or to_beat is None) and not self.bound.allows_evidence(partial):
            return []
        if not partial.open:
            self.record(chosen)
            return []
        splits = list(partial.branches())
        if score is not None or len(splits) == 1:
            return [_Branch(rank, next(self.tickets), *split, score) for split in splits]
        level = Fraction(min(max(-rank, 0), 1)) if to_beat is None else to_beat
        branches = []
        for split in splits:
            check_time()
            if (child := Partial(self.pool, *split)).viable:
                promise = self.bound.promise(child, level, cutting=to_beat is not None)
                if promise is not None:
                    branches.append(_Branch(-promise, next(self.tickets), *split, None))
        return branches

    def record(self, chosen: Sequence[Option]) -> None:
        score = self.pool.score(chosen)
        if score is not None:
            for dependencies in islice(product(*(option.dependencies for option in chosen)), self.top):
                check_time()
                insort(self.best, (score, dependencies), key=lambda found: -found[0])
            del self.best[self.top :]
