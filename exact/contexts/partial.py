"""Partial contexts: the options that each attribute has left."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from exact.contexts.pool import Option, Pool, members, reached
from exact.core.deadline import check_time

Options = dict[int, tuple[Option, ...]]


class Partial:
    """Some contexts, its completions. All have the `needed` attributes; the `undecided` have several options."""

    def __init__(self, pool: Pool, options: Options) -> None:
        self.pool = pool
        options = self._narrow(options)
        ends = pool.observed | 1
        self.needed = 0
        for v in members(ends):
            self.needed |= self.lineage[v]
        self._above: dict[int, int] = {}
        possible = reached(ends, self.parents)
        self.options = {v: rivals for v, rivals in options.items() if possible >> v & 1}
        self.undecided = sum(1 << v for v, rivals in self.options.items() if len(rivals) > 1)
        self.viable = self.needed >= 0 and pool.has_paths(self.parents)

    def _narrow(self, options: Options) -> Options:
        """Find each attribute's `lineage`: itself and the ancestors that it has in every acyclic completion.

        It is -1 if there is none. An option goes if its attribute is in its parents' lineage.
        """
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
                kept, common, parents = [], -1, 0
                for option in rivals:
                    ancestors = 0
                    for parent in option.given:
                        ancestors |= lineage[parent]
                    if not ancestors >> v & 1:
                        kept.append(option)
                        common &= ancestors
                        parents |= option.parents
                if kept:
                    left[v], self.parents[v] = tuple(kept), parents
                    if lineage[v] != common | 1 << v:
                        lineage[v] = common | 1 << v
                        stale |= self.pool.children[v] & alive
        return left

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
            yield Partial(self.pool, self.options | {attribute: (option,)})

    def chosen(self, among: int = -1) -> Sequence[Option]:
        return [rivals[0] for v, rivals in self.options.items() if among >> v & 1]
