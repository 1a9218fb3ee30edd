"""Partial contexts: the options that each attribute has left, and how to split them.

Where sources disagree on the causal order, a split may also be on which unobserved attribute comes last. That
one is `closed`: no later choice may give it an unobserved child. Those passed over are `waiting` for such a
child, so that each context is reached once.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from exact.contexts.pool import Option, Pool, members, reached
from exact.core.deadline import check_time

Options = dict[int, tuple[Option, ...]]


class Partial:
    """Some contexts, its completions. All have the `needed` attributes; the `undecided` have several options."""

    def __init__(
        self,
        pool: Pool,
        options: Options,
        closed: tuple[int, ...] = (),
        waiting: int = 0,
    ) -> None:
        self.pool, self.closed, self.waiting = pool, closed, waiting
        self._closed = sum(1 << v for v in closed)
        options = self._narrow(options)
        ends = pool.observed | 1
        self.needed = 0
        for v in members(ends):
            self.needed |= self.lineage[v]
        self._above: dict[int, int] = {}
        possible = reached(ends, self.parents)
        self.options = {v: rivals for v, rivals in options.items() if possible >> v & 1}
        self.undecided = sum(1 << v for v, rivals in self.options.items() if len(rivals) > 1)
        self.viable = self.needed >= 0 and pool.has_paths(self.parents) and self._can_wake()

    def _narrow(self, options: Options) -> Options:
        """Find each attribute's `lineage`: itself and the ancestors that it has in every acyclic completion.

        It is -1 if there is none. An option goes if its attribute is in its parents' lineage.
        """
        free = self.pool.observed | self._closed
        self.lineage = lineage = [-1] * len(self.pool.options)
        self.parents = [0] * len(lineage)
        left: Options = {}
        stale = alive = sum(1 << v for v in options)
        while stale:
            check_time()
            for v, rivals in options.items():
                if not stale >> v & 1:
                    continue
                stale ^= 1 << v
                barred = 0 if free >> v & 1 else self._closed
                kept, common, parents = [], -1, 0
                for option in rivals:
                    ancestors = 0
                    for parent in option.given:
                        ancestors |= lineage[parent]
                    if not (ancestors >> v & 1 or option.parents & barred):
                        kept.append(option)
                        common &= ancestors
                        parents |= option.parents
                if kept:
                    left[v], self.parents[v] = tuple(kept), parents
                    if lineage[v] != common | 1 << v:
                        lineage[v] = common | 1 << v
                        stale |= self.pool.children[v] & alive
        return left

    def _can_wake(self) -> bool:
        if not self.waiting:
            return True
        return not self.waiting & ~self.above(self._frontier(-1) & ~self.waiting)

    def _frontier(self, among: int) -> int:
        """Return the unobserved attributes that may be next to close."""
        parents = 1
        for v in (*members(self.pool.observed & among), *self.closed):
            parents |= self.parents[v]
        return parents & ~self._closed & ~self.pool.observed

    @cached_property
    def relevant(self) -> int:
        """The attributes whose tables may bear on the merit: those that can share variables with the goal's."""
        families = [1 << v | self.parents[v] & ~self.pool.fixed for v in reversed(self.options)]
        found, before = 1, 0
        while found != before:
            before = found
            for family in families:
                if family & found:
                    found |= family
        return found

    @cached_property
    def _hidden_parents(self) -> list[int]:
        return [parents & ~self.pool.observed for parents in self.parents]

    def above(self, attributes: int) -> int:
        """Return what may lead to another attribute, among these, through unobserved ones."""
        found = 0
        for v in members(attributes):
            if v not in self._above:
                self._above[v] = reached(1 << v, self._hidden_parents) ^ 1 << v
            found |= self._above[v]
        return found

    def below(self, attribute: int, among: int) -> int:
        """Return those that an attribute may lead to, through unobserved ones."""
        return sum(1 << v for v in members(among) if self.above(1 << v) >> attribute & 1)

    def choices(self, attribute: int) -> Iterator[Partial]:
        """Split on the table of an attribute that every completion has."""
        for option in self.options[attribute]:
            yield Partial(self.pool, self.options | {attribute: (option,)}, self.closed, self.waiting)

    def orders(self) -> Iterator[Partial]:
        """Split on which attribute comes last, and on its table. The observed ones need their tables first."""
        if observed := self.undecided & self.relevant & self.pool.observed:
            yield from self.choices(next(members(observed)))
            return
        closed, waiting, frontier = self.closed, self.waiting, self._frontier(self.relevant)
        while certain := frontier & ~(self.above(frontier) | waiting | self.undecided):
            v = next(members(certain))
            closed, waiting = (*closed, v), waiting & ~self.parents[v]
            frontier = frontier ^ 1 << v | self._hidden_parents[v]
        # Some attribute comes last among one and all that may descend from it.
        groups = ((1 << v | self.below(v, frontier)) & ~waiting for v in members(frontier))
        for v in members(min(groups, key=int.bit_count)):
            for option in self.options[v]:
                yield Partial(
                    self.pool, self.options | {v: (option,)}, (*closed, v), waiting & ~option.parents
                )
            waiting |= 1 << v

    def chosen(self, among: int = -1) -> Sequence[Option]:
        return [rivals[0] for v, rivals in self.options.items() if among >> v & 1]
