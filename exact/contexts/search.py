"""The best contexts, by branch and bound."""

import heapq
from bisect import insort
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import count, product
from typing import NamedTuple

from exact.contexts.bound import Bound
from exact.contexts.climbing import climbs
from exact.contexts.partial import Partial
from exact.contexts.pool import Context, Goal, Option, Pool, members
from exact.core.deadline import check_time
from exact.logic.sources import Dependency

# With this many branches put aside, the search goes on depth first, which needs no more room.
MAX_QUEUE = 20_000
# Local search takes a step with each of these splits, and with every eighth later one.
CLIMBING = range(50, 2000)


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
    partial: Partial
    loosest: int = 0
    # The score of every completion, once the choices left cannot change it.
    score: Fraction | None = None


class _Search:
    def __init__(self, pool: Pool, top: int) -> None:
        self.pool, self.top, self.bound, self.tickets = pool, top, Bound(pool), count()
        self.best: list[tuple[Fraction, tuple[Dependency, ...]]] = []
        self.recorded: set[frozenset[Option]] = set()

    @property
    def to_beat(self) -> Fraction | None:
        return self.best[-1][0] if len(self.best) == self.top else None

    def run(self) -> None:
        """Dive from the most promising branch, again and again, so that good contexts are found early."""
        queue: list[_Branch] = []
        stack = list(self.bounded([Partial(self.pool, dict(enumerate(self.pool.options)))], 0.5))
        attempts, splits = climbs(self.pool), 0
        while (stack or queue) and self.to_beat != 1:
            check_time()
            splits += 1
            if splits in CLIMBING or (splits >= CLIMBING.stop and splits % 8 == 0):
                self.record(*next(attempts))
            branches = sorted(self.split(stack.pop() if stack else heapq.heappop(queue)), reverse=True)
            while len(branches) > 1 and len(queue) < MAX_QUEUE and self.to_beat is not None:
                heapq.heappush(queue, branches.pop(0))
            stack += branches

    def bounded(self, partials: Iterable[Partial], guess: float) -> Iterator[_Branch]:
        to_beat = self.to_beat
        level = Fraction(min(max(guess, 0), 1)) if to_beat is None else to_beat
        for partial in partials:
            if partial.viable and (
                promise := self.bound.promise(partial, level, cutting=to_beat is not None)
            ):
                yield _Branch(-promise.bound, next(self.tickets), partial, promise.loosest)

    def split(self, branch: _Branch) -> Iterable[_Branch]:
        rank, _, partial, loosest, score = branch
        to_beat = self.to_beat
        if score is None:
            # The score to beat may have risen since this branch was put aside.
            if to_beat is not None and -rank < to_beat + 1e-6 and not any(self.bounded([partial], 0)):
                return []
            if partial.undecided & partial.relevant:
                if to_beat is None and not self.bound.allows_evidence(partial):
                    return []
                return self.bounded(partial.choices(loosest), -rank)
            score = self.pool.score(partial.chosen(partial.relevant))
        if score is None or not self.would_keep(score) or not self.bound.allows_evidence(partial):
            return []
        if not partial.undecided:
            self.record(self.pool.score(partial.chosen()), partial.chosen())
            return []
        choices = partial.choices(next(members(partial.undecided & partial.needed)))
        return [_Branch(rank, next(self.tickets), each, score=score) for each in choices if each.viable]

    def record(self, score: Fraction | None, chosen: Sequence[Option]) -> None:
        if score is None or not self.would_keep(score) or frozenset(chosen) in self.recorded:
            return
        self.recorded.add(frozenset(chosen))
        for dependencies in product(*(option.dependencies for option in chosen)):
            check_time()
            if not self.would_keep(score):
                break
            insort(self.best, (score, dependencies), key=lambda found: -found[0])
            del self.best[self.top :]

    def would_keep(self, score: Fraction) -> bool:
        return self.to_beat is None or score > self.to_beat
