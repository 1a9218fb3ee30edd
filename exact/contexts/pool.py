"""The dependencies that contexts are built from, numbered, and cut down to the evidence.

Attributes are numbers, with 0 for the goal's, and a set of them is a bit mask.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from graphlib import TopologicalSorter
from itertools import chain
from math import lcm
from typing import NamedTuple

import numpy as np

from exact.logic.sources import Dependency
from exact.solve.elimination import Factor, eliminate


class Context(NamedTuple):
    """Some dependencies, parents before children, and the probability that they give to the goal."""

    merit: Fraction
    dependencies: tuple[Dependency, ...]


class Goal(NamedTuple):
    """The probability that `attribute` has one of `values`, given that each observed one has one of its own."""

    attribute: str
    values: frozenset[str]
    evidence: Mapping[str, frozenset[str]]
    maximizing: bool


@dataclass(frozen=True, eq=False)
class Option:
    """A table for an attribute, with all the dependencies that have it."""

    attribute: int
    parents: int
    given: tuple[int, ...]
    dependencies: list[Dependency]
    # The rivals for one attribute share a denominator, which is left out.
    integers: Factor
    floats: Factor


def members(mask: int) -> Iterator[int]:
    """As `grid.members`, which is made for masks of millions of bits, and is slower on these short ones."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def reached(start: int, arrows: Sequence[int]) -> int:
    """Return `start`, with all that the arrows lead to from there."""
    found = waiting = start
    while waiting:
        last = waiting.bit_length() - 1
        new = arrows[last] & ~found
        found |= new
        waiting ^= new | 1 << last
    return found


class Pool:
    """A context's score is its merit, or 1 less that when minimizing, so a search always maximizes."""

    def __init__(self, dependencies: Sequence[Dependency], goal: Goal) -> None:
        variables = {v.name: v for each in dependencies for v in (each.attribute, *each.given)}
        names = list(dict.fromkeys([goal.attribute, *sorted(goal.evidence), *variables]))
        self.numbers = {name: number for number, name in enumerate(names)}
        self.maximizing = goal.maximizing
        values = [variables[name].values if name in variables else () for name in names]
        self.wanted = np.array([(value in goal.values) == goal.maximizing for value in values[0]], bool)
        self._kept = [
            [i for i, value in enumerate(listed) if value in goal.evidence.get(name, listed)]
            for name, listed in zip(names, values, strict=True)
        ]
        self.sizes = [len(kept) for kept in self._kept]
        self.observed = self.mask(goal.evidence)
        # An attribute observed to have a single value has no axis in any table.
        self.fixed = sum(1 << v for v in members(self.observed) if self.sizes[v] == 1)
        self.has_zeros = not all(p for each in dependencies for row in each.rows for p in row)
        rivals: list[dict[object, list[Dependency]]] = [{} for _ in names]
        for each in dependencies:
            rivals[self.numbers[each.attribute.name]].setdefault((each.given, each.rows), []).append(each)
        self.options = [tuple(self._options(list(tables.values()))) for tables in rivals]
        self.children = [0] * len(names)
        for option in chain.from_iterable(self.options):
            for parent in option.given:
                self.children[parent] |= 1 << option.attribute

    def mask(self, names: Iterable[str]) -> int:
        return sum(1 << self.numbers[name] for name in names)

    def _options(self, rivals: Sequence[list[Dependency]]) -> Iterator[Option]:
        unit = lcm(*(p.denominator for equal in rivals for row in equal[0].rows for p in row))
        for equal in rivals:
            family = (*equal[0].given, equal[0].attribute)
            scope = [self.numbers[v.name] for v in family]
            table = np.array([int(p * unit) for row in equal[0].rows for p in row], object)
            table = table.reshape([len(v.values) for v in family])[np.ix_(*(self._kept[v] for v in scope))]
            if np.count_nonzero(table):
                axes = [v for v in scope if not self.fixed >> v & 1]
                shape = [self.sizes[v] for v in axes]
                tables = (Factor.of(axes, t.reshape(shape)) for t in (table, (table / unit).astype(float)))
                yield Option(scope[-1], sum(1 << v for v in scope[:-1]), tuple(scope[:-1]), equal, *tables)

    def parents(self, options: Iterable[Option]) -> list[int]:
        """Return, for each attribute, the parents that any of these options gives it."""
        parents = [0] * len(self.options)
        for option in options:
            parents[option.attribute] |= option.parents
        return parents

    def has_paths(self, parents: Sequence[int]) -> bool:
        """Tell whether the goal's attribute, and each observed one, shares an ancestor with another of them."""
        ancestors = [reached(1 << v, parents) for v in members(self.observed | 1)]
        once = twice = 0
        for each in ancestors:
            twice |= once & each
            once |= each
        return all(each & twice for each in ancestors)

    def score(self, options: Iterable[Option]) -> Fraction | None:
        """Return None if the evidence is impossible."""
        weights = eliminate([option.integers for option in options], {0}).table
        return Fraction(sum(weights[self.wanted]), total) if (total := sum(weights)) else None

    def context(self, score: Fraction, dependencies: Iterable[Dependency]) -> Context:
        named = {each.attribute.name: each for each in dependencies}
        graph = {
            name: [v.name for v in named[name].given] for name in sorted(named, key=self.numbers.__getitem__)
        }
        ordered = tuple(named[name] for name in TopologicalSorter(graph).static_order())
        return Context(score if self.maximizing else 1 - score, ordered)
