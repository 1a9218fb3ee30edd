"""The worlds of some variables, numbered, and truth tables over them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property, reduce
from math import prod
from operator import and_, or_, xor
from typing import Any, TypeVar

from exact.core.errors import InputError, Location, some_of, suggestion
from exact.logic.formulas import Event, Variable, joined, takes
from exact.logic.ontology import Fact

T = TypeVar("T")

MAX_WORLDS = 2**22


def members(mask: int) -> Iterator[int]:
    """Yield the positions of the set bits, lowest first."""
    digits = bin(mask)[:1:-1]
    position = digits.find("1")
    while position >= 0:
        yield position
        position = digits.find("1", position + 1)


class Grid:
    """Every assignment of values to variables, the last variable changing fastest.

    A world is its number, and a truth table is an integer with one bit a world. Worlds that break
    a fact keep their numbers, and are left out of `possible`.
    """

    def __init__(self, variables: Sequence[Variable], facts: Sequence[Fact] = ()) -> None:
        self.variables, self.facts = tuple(variables), tuple(facts)
        self.shape = tuple(len(variable.values) for variable in variables)
        self.size = prod(self.shape)
        if self.size > MAX_WORLDS:
            raise InputError(
                None,
                f"these {len(variables)} variables have more than {MAX_WORLDS:,} worlds",
                f"use at most {MAX_WORLDS.bit_length() - 1} atoms, or variables with as many combinations",
            )
        self.strides = tuple(prod(self.shape[axis + 1 :]) for axis in range(len(variables)))
        self.axes = {variable.name: axis for axis, variable in enumerate(variables)}
        self.everything = (1 << self.size) - 1
        self._memory: dict[Hashable, Any] = {}
        self._capacity = min(100_000, 2**31 // self.size)
        self.possible = reduce(and_, (self._table(fact.event) for fact in facts), self.everything)

    def __reduce__(self) -> tuple[object, ...]:
        return Grid, (self.variables, self.facts)

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Cache what depends only on these worlds. The cache is bounded, and dies with them."""
        if key not in self._memory:
            value = compute()
            if len(self._memory) >= self._capacity:
                self._memory.clear()
            self._memory[key] = value
        remembered: T = self._memory[key]
        return remembered

    def mask(self, event: Event) -> int:
        """Return the possible worlds in which `event` holds."""
        return self.remember(event, lambda: self._table(event) & self.possible)

    def slab(self, axis: int, value: int) -> int:
        """Return all the worlds in which one variable has one value."""
        return self.remember(("slab", axis), lambda: self._first_slab(axis)) << value * self.strides[axis]

    def _first_slab(self, axis: int) -> int:
        mask, period = (1 << self.strides[axis]) - 1, self.strides[axis] * self.shape[axis]
        while period < self.size:
            mask |= mask << period
            period *= 2
        return mask & self.everything

    def _table(self, event: Event) -> int:
        if event.connective == "in":
            axis = self.axes[event.variable.name]
            return reduce(or_, (self.slab(axis, self.positions[axis][value]) for value in event.values), 0)
        tables = map(self._table, event.parts)
        match event.connective:
            case "and":
                return reduce(and_, tables, self.everything)
            case "or":
                return reduce(or_, tables, 0)
            case "xor":
                return reduce(xor, tables)
            case "->":
                return (self.everything ^ next(tables)) | next(tables)
            case _:  # `not` has one part and `<->` two; both deny their parity
                return reduce(xor, tables, self.everything)

    @cached_property
    def positions(self) -> list[dict[str, int]]:
        return [{value: i for i, value in enumerate(variable.values)} for variable in self.variables]

    @cached_property
    def worlds(self) -> tuple[int, ...]:
        """The possible worlds, in order."""
        return tuple(members(self.possible))

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(map(self.name, self.worlds))

    @cached_property
    def separator(self) -> str:
        return "" if all(variable.is_atom for variable in self.variables) else ","

    def coordinates(self, world: int) -> list[int]:
        return [world // stride % size for stride, size in zip(self.strides, self.shape, strict=True)]

    def values(self, world: int) -> list[str]:
        return [v.values[i] for v, i in zip(self.variables, self.coordinates(world), strict=True)]

    def name(self, world: int) -> str:
        if self.shape and not self.separator:
            return format(self.size - 1 - world, f"0{len(self.shape)}b")
        return self.separator.join(self.values(world))

    def find(self, name: str) -> int | None:
        """Return the world with this name, even if it breaks a fact."""
        values = [name] if len(self.shape) == 1 else name.split(",") if self.separator else list(name)
        if len(values) != len(self.shape):
            return None
        try:
            return sum(self.positions[axis][value] * self.strides[axis] for axis, value in enumerate(values))
        except KeyError:
            return None

    def world(self, name: str, location: Location | None = None) -> int:
        """Return the possible world with this name."""
        world = self.find(name)
        if world is None:
            some = [self.name(world) for world in range(min(self.size, 256))]
            fix = suggestion(name, some, f"the worlds are {some_of(some)}")
            raise InputError(location, f"there is no world '{name}'", fix)
        if not self.possible >> world & 1:
            raise InputError(location, f"the world '{name}' breaks a fact", "name a possible world")
        return world

    def event(self, world: int) -> Event:
        """Return the formula that holds in `world` alone."""
        values = zip(self.variables, self.values(world), strict=True)
        return self.remember(("event", world), lambda: joined("and", (takes(v, [x]) for v, x in values)))

    def contradictory_facts(self) -> list[Fact]:
        """Return a minimal set of facts that leave no world, given that all of them leave none."""
        needed = list(self.facts)
        for fact in reversed(self.facts):
            rest = [other for other in needed if other is not fact]
            if not self._table(joined("and", (other.event for other in rest))):
                needed = rest
        return needed

    def same_worlds(self, other: Grid) -> bool:
        return self is other or (self.variables, self.possible) == (other.variables, other.possible)
