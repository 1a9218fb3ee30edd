"""The worlds of some variables, numbered, and truth tables over them."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import accumulate, compress
from math import prod
from operator import and_, mul, or_, xor
from typing import Any

from exact.core.errors import InputError, Location, some_of, suggestion
from exact.logic.formulas import Event, Variable, joined, takes, variables_of
from exact.logic.ontology import EMPTY, Fact, Ontology

# A set of worlds: a bit mask where the worlds are listed, and otherwise an event.
type Region = Any

MAX_WORLDS = 2**22
MAX_VARIABLES = 50_000
_DIGITS = bytes.maketrans(b"\0\1", b"01")


def evaluate(event: Event, leaf: Callable[[Event], int], everything: int) -> int:
    """Return the truth table of `event`, given those of its atoms and restrictions."""
    if event.connective in ("in", "min"):
        return leaf(event)
    if event.connective == "and":
        table = everything
        for part in event.parts:
            if not (table := table & evaluate(part, leaf, everything)):
                break
        return table
    tables = (evaluate(part, leaf, everything) for part in event.parts)
    match event.connective:
        case "or":
            return reduce(or_, tables, 0)
        case "xor":
            return reduce(xor, tables)
        case "->":
            return (everything ^ next(tables)) | next(tables)
        case _:  # `not` has one part and `<->` two; both deny their parity
            return reduce(xor, tables, everything)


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
    a fact keep their numbers, and are left out of `possible`. Where the worlds are too many, or an
    ontology says which exist, they are not `listed`, and are searched for instead.
    """

    def __init__(
        self,
        variables: Sequence[Variable],
        facts: Sequence[Fact] = (),
        ontology: Ontology = EMPTY,
        individual: str | None = None,
        listed: bool = True,
    ) -> None:
        self.variables, self.facts = tuple(variables), tuple(facts)
        # The worlds are the kinds of thing that `individual` may be; or with None, that anything may be.
        self.ontology, self.individual = ontology, individual
        self.shape = tuple(len(variable.values) for variable in variables)
        self.size = prod(self.shape)
        self.listed = listed and self.size <= MAX_WORLDS and not (ontology.roles or ontology.has_assertions)
        self.axes = {variable.name: axis for axis, variable in enumerate(variables)}
        # A world's quotient by `size` has a bit for each restriction that has been asked about.
        self.restrictions: dict[Event, int] = {}
        self._scopes: dict[Event, tuple[int, ...]] = {}
        self._memory: dict[Hashable, Any] = {}
        self._capacity = min(100_000, 2**31 // self.size) if self.listed else 2_000_000

    def __reduce__(self) -> tuple[object, ...]:
        return Grid, (self.variables, self.facts, self.ontology, self.individual, self.listed)

    @cached_property
    def strides(self) -> tuple[int, ...]:
        return tuple(accumulate(reversed(self.shape), mul, initial=1))[-2::-1]

    def scope(self, event: Event) -> tuple[int, ...]:
        """Return the variables that an event mentions."""
        if event not in self._scopes:
            self._scopes[event] = tuple(sorted(self.axes[name] for name in variables_of(event)))
        return self._scopes[event]

    def part(self, axes: Sequence[int]) -> Grid:
        """Return the worlds of just some variables, under the facts that mention no others."""
        variables = [self.variables[axis] for axis in axes]
        names = {variable.name for variable in variables}
        return Grid(variables, [fact for fact in self.facts if variables_of(fact.event) <= names])

    def require_listed(self, what: str = "this", location: Location | None = None) -> None:
        if self.listed:
            return
        fix = "ask for bounds, consistency or entailment instead"
        if self.size <= MAX_WORLDS:
            problem = f"{what} needs a list of the worlds, which roles and assertions leave to a reasoner"
            raise InputError(location, problem, fix)
        raise InputError(
            location,
            f"{what} needs a list of the worlds, and {len(self.shape):,} variables have over {MAX_WORLDS:,}",
            f"use at most {MAX_WORLDS.bit_length() - 1} atoms, or {fix}",
        )

    @cached_property
    def everything(self) -> int:
        self.require_listed()
        return (1 << self.size) - 1

    @cached_property
    def possible(self) -> int:
        return reduce(and_, (self._table(fact.event) for fact in self.facts), self.everything)

    def remember[T](self, key: Hashable, compute: Callable[[], T]) -> T:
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
        return evaluate(event, self._leaf, self.everything)

    def _leaf(self, event: Event) -> int:
        axis = self.axes[event.variable.name]
        return reduce(or_, (self.slab(axis, self.positions[axis][value]) for value in event.values), 0)

    def region(self, event: Event) -> Region:
        return self.mask(event) if self.listed else event

    def meet(self, first: Region, second: Region) -> Region:
        return first & second if self.listed else joined("and", (first, second))

    def truth(self, worlds: Sequence[int]) -> Callable[[Event], int]:
        """Return a function that gives an event's truth table over just these worlds, in this order."""
        known: dict[Event, int] = {}
        everything, backwards, width = (1 << len(worlds)) - 1, worlds[::-1], len(self.shape)
        # With only atoms, a world's binary digits are its values, and a table is a slice of them all.
        digits = "" if self.separator else "".join(format(w % self.size, f"0{width}b") for w in backwards)

        def leaf(event: Event) -> int:
            if digits and event.values == ("1",) and event.connective == "in":
                return everything ^ int(digits[self.axes[event.variable.name] :: width], 2)
            if event not in known:
                table = 0
                for holds in self._holds(event, backwards):
                    table += table + holds
                known[event] = table
            return known[event]

        return lambda event: evaluate(event, leaf, everything)

    def _holds(self, leaf: Event, worlds: Sequence[int]) -> list[int]:
        if leaf.connective == "min":
            return [world // self.size >> self.restrictions[leaf] & 1 for world in worlds]
        axis = self.axes[leaf.variable.name]
        chosen = [value in leaf.values for value in leaf.variable.values]
        return [chosen[world // self.strides[axis] % len(chosen)] for world in worlds]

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
        if self.shape and not self.separator:
            return list(map(int, format(world % self.size, f"0{len(self.shape)}b")))
        return [world // stride % size for stride, size in zip(self.strides, self.shape, strict=True)]

    def at(self, coordinates: Sequence[int]) -> int:
        if self.shape and not self.separator:
            return int(bytes(coordinates).translate(_DIGITS), 2)
        return sum(compress(map(mul, coordinates, self.strides, strict=False), coordinates))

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
        if not all(map(self.truth([world]), (fact.event for fact in self.facts if not fact.event.has_roles))):
            raise InputError(location, f"the world '{name}' breaks a fact", "name a possible world")
        return world

    def event(self, world: int) -> Event:
        """Return the formula that holds in `world` alone."""
        values = zip(self.variables, self.values(world), strict=True)
        return self.remember(("event", world), lambda: joined("and", (takes(v, [x]) for v, x in values)))

    def same_worlds(self, other: Grid) -> bool:
        if self is other or self.variables != other.variables:
            return self is other
        if self.listed and other.listed:
            return self.possible == other.possible
        mine, theirs = (({f.event for f in g.facts}, g.ontology, g.individual) for g in (self, other))
        return mine == theirs
