"""Good contexts, by local search. They give the bound something to beat long before the branches would."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import chain
from random import Random

from exact.contexts.pool import Option, Pool, members, reached


def descent(pool: Pool, random: Random, preferred: Mapping[int, Option]) -> tuple[list[Option], int]:
    """Build a context, by the `preferred` options where they fit, earlier ones first, and otherwise at random.

    Also return the product of the numbers of choices, or 0 if this made no context that has its paths.
    """
    chosen, parents, ways = list[Option](), [0] * len(pool.options), 1
    lacking, done = pool.observed | 1, 0
    while lacking:
        v = next(v for v in chain(preferred, members(lacking)) if lacking >> v & 1)
        fitting = (option for option in pool.options[v] if not reached(option.parents, parents) >> v & 1)
        if not (options := list(fitting)):
            return chosen, 0
        chosen.append(preferred[v] if preferred.get(v) in options else random.choice(options))
        parents[v], ways, done = chosen[-1].parents, ways * len(options), done | 1 << v
        lacking = (lacking | parents[v]) & ~done
    return chosen, ways * pool.has_paths(parents)


def climbs(pool: Pool) -> Iterator[tuple[Fraction | None, list[Option]]]:
    """Yield attempts for ever, each with its score if it is a context. A climb changes one table at a time."""
    random = Random(0)
    while True:
        best, current, moves = Fraction(-1), dict[int, Option](), [dict[int, Option]()]
        while moves:
            move = moves.pop()
            # The move comes first in the order, and also overrides the current table.
            chosen, ways = descent(pool, random, move | current | move)
            score = pool.score(chosen) if ways else None
            yield score, chosen
            if score is not None and score > best:
                best, current = score, {option.attribute: option for option in chosen}
                moves = [{v: other} for v in current for other in pool.options[v] if other is not current[v]]
                random.shuffle(moves)
