"""Events, gambles and sentences, once their names are resolved."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from exact.core.errors import Location
from exact.logic.polynomials import Term

TRUTH_VALUES = ("1", "0")
ONE = Fraction(1)
MIRROR = {"<=": ">=", "<": ">", "=": "=", ">": "<", ">=": "<="}


class Variable(NamedTuple):
    """A finite variable. An atom has the values 1 and 0; the variable of `outcomes` has no name."""

    name: str
    values: tuple[str, ...] = TRUTH_VALUES

    @property
    def is_atom(self) -> bool:
        return bool(self.name) and self.values == TRUTH_VALUES


class Event:
    """A formula: `in` (a variable takes one of some values), or a connective over `parts`.

    `and` and `or` over no parts are the two constants. `min` is a restriction on a role: see `at_least`.
    """

    __slots__ = ("_key", "connective", "depth", "digest", "has_roles", "parts", "size", "values", "variable")

    def __init__(
        self,
        connective: str,
        parts: tuple[Event, ...] = (),
        variable: Variable = Variable(""),  # noqa: B008
        values: tuple[str, ...] = (),
    ) -> None:
        self.connective, self.parts, self.variable, self.values = connective, parts, variable, values
        self.size: int = 1 + sum(part.size for part in parts)
        self.depth: int = 1 + max((part.depth for part in parts), default=0)
        self.has_roles: bool = connective == "min" or any(part.has_roles for part in parts)
        self._key = (connective, parts, variable.name, values)
        # Events key every cache, and hashing a whole tree each time would dominate.
        self.digest = hash(self._key)

    def __hash__(self) -> int:
        return self.digest

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Event) and self.digest == other.digest and self._key == other._key

    def __reduce__(self) -> tuple[object, ...]:
        return Event, (self.connective, self.parts, self.variable, self.values)


TRUE, FALSE = Event("and"), Event("or")


def takes(variable: Variable, values: Iterable[str]) -> Event:
    """Return the event that `variable` takes one of `values`."""
    chosen = tuple(dict.fromkeys(values))
    if variable.is_atom and chosen == ("0",):
        return negation(takes(variable, "1"))
    return Event("in", (), variable, chosen)


def alternatives(variable: Variable) -> list[Event]:
    """Return, for each of a variable's values, the event that it takes that one."""
    return [takes(variable, [value]) for value in variable.values]


def negation(event: Event) -> Event:
    return event.parts[0] if event.connective == "not" else Event("not", (event,))


def joined(connective: str, events: Iterable[Event]) -> Event:
    """Join events by `and`, `or` or `xor`, without nesting a connective inside itself."""
    parts = tuple(p for e in events for p in (e.parts if e.connective == connective else (e,)))
    return parts[0] if len(parts) == 1 else Event(connective, parts)


def conjuncts(event: Event) -> tuple[Event, ...]:
    return event.parts if event.connective == "and" else (event,)


class Role(NamedTuple):
    """A relation between individuals, or its inverse. OWL calls it an object property."""

    name: str
    inverted: bool = False

    @property
    def inverse(self) -> Role:
        return Role(self.name, not self.inverted)


def at_least(count: int, role: Role, filler: Event) -> Event:
    """Return the concept of having `count` or more neighbours along `role` that are in `filler`."""
    if not count:
        return TRUE
    return Event("min", (filler,), Variable(role.name, ()), (str(count), *["inverse"] * role.inverted))


def restricted(word: str, role: Role, filler: Event, count: int = 1) -> Event:
    """Return the restriction that Manchester syntax calls `some`, `only`, `min`, `max` or `exactly`."""
    if word == "only":
        return negation(at_least(1, role, negation(filler)))
    enough, too_many = at_least(count, role, filler), at_least(count + 1, role, filler)
    if word == "exactly":
        return joined("and", (enough, negation(too_many)))
    return negation(too_many) if word == "max" else enough


def counts_neighbours(word: str, count: int) -> bool:
    """Tell whether a restriction depends on more than whether there is a neighbour."""
    return count >= (1 if word in ("max", "exactly") else 2)


def restriction_of(event: Event) -> tuple[int, Role, Event]:
    """Return the arguments of `at_least`."""
    return int(event.values[0]), Role(event.variable.name, len(event.values) > 1), event.parts[0]


# A sum of coefficients times indicators. The constant term is that of TRUE.
Gamble = tuple[tuple[Fraction, Event], ...]


def indicator(event: Event) -> Gamble:
    return ((ONE, event),)


def gathered(terms: Iterable[tuple[Fraction, Event]]) -> Gamble:
    """Add up the coefficients of each event, and drop those that cancel."""
    total: dict[Event, Fraction] = {}
    for coefficient, event in terms:
        total[event] = total[event] + coefficient if event in total else coefficient
    return tuple((coefficient, event) for event, coefficient in total.items() if coefficient)


def negated(gamble: Gamble) -> Gamble:
    return tuple((-coefficient, event) for coefficient, event in gamble)


def called_off(gamble: Gamble, given: Event) -> Gamble:
    """Return the gamble that pays as `gamble` where `given` holds, and nothing elsewhere."""
    return tuple((coefficient, joined("and", (event, given))) for coefficient, event in gamble)


class Assessment(NamedTuple):
    """`E(gamble | given) relation bound`, read multiplied out by the probability of `given`."""

    gamble: Gamble
    given: Event
    relation: str
    bound: Fraction

    def negations(self) -> tuple[Assessment, ...]:
        """Return the assessments of which one holds exactly when this one fails."""
        opposites = {"<=": (">",), "<": (">=",), "=": ("<", ">"), ">": ("<=",), ">=": ("<",)}
        return tuple(self._replace(relation=relation) for relation in opposites[self.relation])


def probability(event: Event, relation: str, bound: Fraction | int) -> Assessment:
    return Assessment(indicator(event), TRUE, relation, Fraction(bound))


@dataclass(frozen=True)
class Sentence:
    """Assessments that all hold."""

    assessments: tuple[Assessment, ...]
    location: Location | None = field(default=None, compare=False)
    # How many of the last assessments only say that a condition is possible, and were not typed.
    presupposed: int = field(default=0, compare=False)

    @property
    def stated(self) -> tuple[Assessment, ...]:
        return self.assessments[: len(self.assessments) - self.presupposed]

    @property
    def events(self) -> list[Event]:
        return [event for a in self.assessments for event in (a.given, *(event for _, event in a.gamble))]

    @property
    def conditions(self) -> tuple[Event, ...]:
        return tuple(dict.fromkeys(each.given for each in self.assessments if each.given != TRUE))


@dataclass(frozen=True)
class Default(Sentence):
    """Generic knowledge, which lexicographic entailment may override. Its assessments share one condition."""

    @property
    def given(self) -> Event:
        return self.assessments[0].given


@dataclass(frozen=True)
class About:
    """A sentence about one individual."""

    individual: str
    sentence: Sentence

    @property
    def location(self) -> Location | None:
        return self.sentence.location


class Focal(NamedTuple):
    event: Event
    mass: Fraction
    location: Location | None = None


@dataclass(frozen=True)
class Masses:
    """A belief function: each event's mass is spread, in any way, over that event's worlds."""

    focal: tuple[Focal, ...]

    @property
    def location(self) -> Location | None:
        return self.focal[0].location

    def by_mask(self, mask: Callable[[Event], int]) -> dict[int, Fraction]:
        masses: dict[int, Fraction] = {}
        for event, mass, _ in self.focal:
            if mass:
                masses[mask(event)] = masses.get(mask(event), 0) + mass
        return masses


@dataclass(frozen=True)
class Hull:
    """The distribution is a mixture of `rows`, whose columns are these `worlds`."""

    worlds: tuple[int, ...]
    rows: tuple[tuple[Fraction, ...], ...]
    location: Location | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Independence:
    """The joint distribution of these groups of variables is the product of their own."""

    groups: tuple[tuple[str, ...], ...]
    location: Location | None = field(default=None, compare=False)
    # That holds only `within` an event, and there for each value of the variables `given`.
    given: tuple[str, ...] = ()
    within: Event = TRUE


@dataclass(frozen=True)
class Polynomial:
    """A sentence that is not linear. It presupposes that none of its conditions and divisors is zero."""

    formula: Term
    location: Location | None = field(default=None, compare=False)


Assertion = Sentence | Polynomial | Masses | Hull | Independence | About


def restrictions_of(event: Event, nested: bool = False) -> Iterator[Event]:
    """Yield the restrictions in `event`; those inside others only if `nested`."""
    if event.connective == "min":
        yield event
    if event.has_roles and (nested or event.connective != "min"):
        for part in event.parts:
            yield from restrictions_of(part, nested)


def leaves_of(event: Event) -> Iterator[Event]:
    if event.connective == "in":
        yield event
    for part in event.parts:
        yield from leaves_of(part)


def variables_of(event: Event) -> set[str]:
    return {event.variable.name} if event.connective == "in" else set().union(*map(variables_of, event.parts))
