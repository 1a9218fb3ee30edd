"""Variable elimination on tables of integers of any length."""

import heapq
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from math import prod
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from exact.core.deadline import check_time
from exact.core.errors import Unknown
from exact.solve.tables import Array

MAX_CELLS = 2**23


class Factor(NamedTuple):
    """A table with an axis for each variable of its scope, which is sorted."""

    scope: tuple[int, ...]
    table: Array

    @classmethod
    def of(cls, scope: Sequence[int], table: Array) -> Factor:
        order = sorted(range(len(scope)), key=scope.__getitem__)
        return cls(tuple(scope[i] for i in order), table.transpose(order))

    def spread(self, scope: Sequence[int]) -> Array:
        """Return the table in a shape that broadcasts over a wider scope."""
        if self.scope == scope[len(scope) - len(self.scope) :]:
            # Broadcasting adds the leading axes.
            return self.table
        return self.table[tuple([slice(None) if v in self.scope else None for v in scope])]


def elimination[K: (int, str)](
    scopes: Iterable[Collection[K]], sizes: Mapping[K, int] | Sequence[int], kept: Collection[K] = ()
) -> Iterator[tuple[K, set[K]]]:
    """Yield each variable with its neighbours when its turn comes. The smallest table goes first."""
    near: dict[K, set[K]] = {}
    for scope in scopes:
        for variable in scope:
            near.setdefault(variable, set()).update(scope)
    size: Any = sizes.__getitem__
    costs = {v: prod(map(size, others)) for v, others in near.items() if v not in kept}
    queue = sorted((cost, variable) for variable, cost in costs.items())
    while queue:
        cost, variable = heapq.heappop(queue)
        if costs.get(variable) != cost:
            continue
        del costs[variable]
        others = near.pop(variable) - {variable}
        yield variable, others
        for other in others:
            near[other] |= others
            near[other].remove(variable)
            if other in costs:
                costs[other] = prod(map(size, near[other]))
                heapq.heappush(queue, (costs[other], other))


_size = attrgetter("table.size")


def multiplied(factors: Sequence[Factor]) -> Factor:
    if len(factors) == 1:
        return factors[0]
    scope = tuple(sorted({variable for factor in factors for variable in factor.scope}))
    # Small tables go first, so that few products have the full size.
    first, *rest = sorted(factors, key=_size) or [Factor((), np.ones((), object))]
    table = first.spread(scope)
    for factor in rest:
        table = table * factor.spread(scope)
    return Factor(scope, table if scope else np.asarray(table, first.table.dtype))


def eliminate(
    factors: Sequence[Factor], kept: Collection[int] = (), trail: list[tuple[int, Factor]] | None = None
) -> Factor:
    """Sum the product of some factors over all their variables but those `kept`.

    With a `trail`, maximise instead, and record each variable with the table from which it was removed.
    """
    sizes = {v: size for factor in factors for v, size in zip(factor.scope, factor.table.shape, strict=True)}
    turns: dict[int, int] = {}
    for variable, others in elimination((factor.scope for factor in factors), sizes, kept):
        turns[variable] = len(turns)
        if sizes[variable] * prod(map(sizes.__getitem__, others)) > MAX_CELLS:
            raise Unknown(f"variable elimination needs a table of over {MAX_CELLS:,} numbers")
    buckets: list[list[Factor]] = [[] for _ in range(len(turns) + 1)]

    turn_of = (dict.fromkeys(kept, len(turns)) | turns).__getitem__

    def place(factor: Factor) -> None:
        buckets[min(map(turn_of, factor.scope), default=-1)].append(factor)

    for factor in factors:
        place(factor)
    for variable, bucket in zip(turns, buckets, strict=False):
        check_time()
        scope, table = joint = multiplied(bucket)
        bucket.clear()
        axis = scope.index(variable)
        if trail is not None:
            trail.append((variable, joint))
        reduced = (np.add if trail is None else np.maximum).reduce(table, axis)
        place(Factor(scope[:axis] + scope[axis + 1 :], np.asarray(reduced, table.dtype)))
    return multiplied(buckets[-1])
