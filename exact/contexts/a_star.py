"""Bhatnagar's own search for contexts. Its estimate is no bound, so the best need not come first."""

import heapq
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import compress, count, islice, product

from exact.contexts.pool import Context, Goal, Option, Pool, members, reached
from exact.core.deadline import check_time
from exact.core.errors import Unknown
from exact.logic.sources import Dependency

MAX_STATES = 500_000


def a_star(dependencies: Sequence[Dependency], goal: Goal, top: int) -> list[Context]:
    """Return the first contexts that A* yields, in that order.

    A complete context ranks by its merit, and a partial one by the largest entry for the goal in the table
    that it has for the goal's attribute. With no such table yet, it ranks first. No cycle is ever closed.

    Source: Bhatnagar (1994), Exploratory Model Building, section 6.
    """
    return list(islice(_contexts(Pool(dependencies, goal)), top))


def _contexts(pool: Pool) -> Iterator[Context]:
    estimates = {
        option: max(sum(compress(row, pool.wanted), Fraction(0)) for row in option.dependencies[0].rows)
        for option in pool.options[0]
    }
    ticket = count()
    # Among equals, complete contexts go first, and then the fullest states.
    queue: list[tuple[Fraction, bool, int, int, tuple[Option, ...]]] = [(Fraction(-1), True, 0, 0, ())]
    while queue:
        check_time()
        if len(queue) > MAX_STATES:
            raise Unknown(f"A* needs to hold over {MAX_STATES:,} states")
        rank, partial, _, _, state = heapq.heappop(queue)
        if not partial:
            for chosen in product(*(option.dependencies for option in state)):
                yield pool.context(-rank, chosen)
            continue
        # One order of additions stands for all. Putting off the goal's attribute keeps the estimate highest,
        # so that no context comes later than it would by any other order.
        attribute, parents = next(members(_lacking(pool, state) & ~1), 0), pool.parents(state)
        for option in pool.options[attribute]:
            if reached(option.parents, parents) >> attribute & 1:
                continue
            successor = (*state, option)
            partial = bool(_lacking(pool, successor))
            if partial:
                score: Fraction | None = estimates.get(option, -rank)
            else:
                score = pool.score(successor) if pool.has_paths(pool.parents(successor)) else None
            if score is not None:
                heapq.heappush(queue, (-score, partial, -len(successor), next(ticket), successor))


def _lacking(pool: Pool, state: Sequence[Option]) -> int:
    needed = pool.observed | 1
    for option in state:
        needed |= option.parents
    return needed & ~sum(1 << option.attribute for option in state)
