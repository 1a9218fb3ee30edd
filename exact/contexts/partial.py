"""Partial contexts, built from the children up, so that each context is reached once.

The unobserved attributes get their tables children first. Where sources disagree on the order, there is a
branch for each attribute that may be next. Those passed over `wait`: they must get another child first.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from exact.contexts.pool import Option, Pool, members, reached


class Partial:
    """The options `chosen` so far, and the `options` that each attribute may still take."""

    def __init__(self, pool: Pool, chosen: tuple[Option, ...] = (), waiting: int = 0) -> None:
        self.pool, self.chosen, self.waiting = pool, chosen, waiting
        self.options = list(pool.options)
        needed, done = pool.observed | 1, 0
        children = [0] * len(self.options)
        for option in chosen:
            self.options[option.attribute] = [option]
            needed |= option.parents
            done |= 1 << option.attribute
            for parent in members(option.parents):
                children[parent] |= 1 << option.attribute
        self.open = needed & ~done
        # An option goes if it would close a cycle, break the order, or need an attribute that has none left.
        barred = {
            v: reached(1 << v, children) | (0 if pool.observed >> v & 1 else done & ~pool.observed)
            for v in range(len(children))
            if not done >> v & 1
        }
        lost, before = 0, -1
        while lost != before:
            before = lost
            for v, mask in barred.items():
                self.options[v] = [option for option in self.options[v] if not option.parents & (mask | lost)]
                lost |= (not self.options[v]) << v
        self.parents = pool.parents(chain.from_iterable(self.options))
        self.viable = not lost & needed and pool.has_paths(self.parents)

    @cached_property
    def relevant(self) -> int:
        """The attributes whose tables may bear on the merit: those that can share variables with the goal's."""
        links = [0] * len(self.parents)
        for v in members(reached(self.pool.observed | 1, self.parents)):
            parents = self.parents[v] & ~self.pool.fixed
            links[v] |= parents
            for parent in members(parents):
                links[parent] |= 1 << v
        return reached(1, links)

    @cached_property
    def hidden_parents(self) -> list[int]:
        """The unobserved parents that each attribute may have."""
        return [parents & ~self.pool.observed for parents in self.parents]

    def above(self, attributes: int) -> int:
        """Return what may lead to any of these attributes, through unobserved ones."""
        parents = 0
        for v in members(attributes):
            parents |= self.hidden_parents[v]
        return reached(parents, self.hidden_parents)

    def branches(self) -> Iterator[tuple[tuple[Option, ...], int]]:
        """Split the completions. What cannot bear on the merit is left to the end, where all choices tie."""
        group = self.open & self.relevant or self.open
        if observed := group & self.pool.observed:
            for option in self.options[min(members(observed), key=lambda v: len(self.options[v]))]:
                yield (*self.chosen, option), self.waiting
            return
        awake, waiting = group & ~self.waiting, self.waiting
        # The earlier an attribute was needed, the nearer it is to the goal or to the evidence.
        ordered = dict.fromkeys(
            v for mask in (1, *(option.parents for option in self.chosen)) for v in members(mask & awake)
        )
        childless = (v for v in ordered if not self.above(group & ~(1 << v)) >> v & 1)
        first = next(childless, None)
        for v in ordered if first is None else [first]:
            for option in self.options[v]:
                yield (*self.chosen, option), waiting & ~option.parents
            waiting |= 1 << v
