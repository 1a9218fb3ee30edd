"""A lower probability as a set function in its own right: it may be incoherent, or have an empty core."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING, Literal

from exact.core.errors import InputError, Undefined, require_type
from exact.core.numbers import Exact, Symbolic, mentioned, rational, written
from exact.credal import transcript
from exact.credal.answers import Bounds, Decision
from exact.credal.distribution import Distribution
from exact.credal.sets import CredalSet
from exact.logic.formulas import Event, Focal, Masses, Sentence, indicator, probability
from exact.logic.grid import members
from exact.logic.space import Space
from exact.logic.writing import event_text, expectation_text, value_text
from exact.lower.positions import MAX_LISTED, Positions, require_few_worlds

if TYPE_CHECKING:
    from exact.solve.tables import Array


# An event, as the names of its worlds.
Worlds = tuple[str, ...]
Order = int | Literal["all"]

ZERO, ONE = Fraction(0), Fraction(1)


@dataclass(frozen=True, eq=False, repr=False)
class Monotonicity(Decision):
    """Whether a set function is k-monotone. If not, `events` break the inequality, as a note spells out."""

    events: tuple[Worlds, ...] = ()


def braces(worlds: Worlds) -> str:
    return "{" + ", ".join(map(value_text, worlds)) + "}"


class LowerProbability:
    """A number for every event. One that is not listed gets the greatest of those within it; the sure event, 1.

    >>> lower = LowerProbability({"a": "1/4", "b": "1/4", "{a, b}": "1/3"}, Space(outcomes="a b c"))
    >>> lower("{a, c}"), lower.upper("c"), bool(lower.coherent())
    (Fraction(1, 4), Fraction(2, 3), False)
    >>> lower.corrected()("{a, b}")
    Fraction(1, 2)

    Source: Walley (1991), Statistical Reasoning with Imprecise Probabilities, section 2.7.
    """

    def __init__(self, bounds: Mapping[str, Exact], space: Space) -> None:
        require_type(space, Space, 'Space(outcomes="a b c")')
        require_type(bounds, Mapping, '{"a": "1/4", "{a, b}": "1/2"}')
        self.space, self.positions = space, Positions(space.grid)
        listed: dict[int, Fraction] = {}
        for event, bound in bounds.items():
            if listed.setdefault(self.index(event), rational(bound)) != rational(bound):
                raise InputError(
                    None, f"the event '{event}' already has another value", "list each event once"
                )
        listed = {0: ZERO, self.positions.count - 1: ONE} | listed
        greatest: list[Fraction] = []
        for index in range(self.positions.count):
            own = [listed[index]] if index in listed else []
            greatest.append(max(own + [greatest[index ^ 1 << i] for i in members(index)]))
        self.values = [listed.get(index, value) for index, value in enumerate(greatest)]

    @classmethod
    def of(cls, space: Space, values: Sequence[Fraction]) -> LowerProbability:
        """Wrap every event's value. Bit i of an event's position says whether it has the i-th world."""
        lower = cls.__new__(cls)
        lower.space, lower.positions, lower.values = space, Positions(space.grid), list(values)
        return lower

    def index(self, event: str | Worlds | Event) -> int:
        return event_index(self.space, self.positions, event)

    @cached_property
    def _array(self) -> tuple[Array, int]:
        from exact.lower.transforms import as_array

        return as_array(self.values)

    @cached_property
    def masses(self) -> list[Fraction]:
        """The Möbius transform, laid out as `values` is."""
        from exact.lower.transforms import as_numbers, transformed

        return as_numbers(transformed(self._array[0], -1), self._array[1])

    @cached_property
    def _envelope_of(self) -> CredalSet | None:
        """A credal set of which this is the lower envelope, for a witness's worksheet to replay."""
        symbolic = any(isinstance(value, Symbolic) for value in self.values)
        with transcript.recording():
            return None if symbolic or not self.coherent() else self.core()

    def _told[T](self, query: Callable[[], str], answer: T) -> T:
        if transcript.current() is not None and self._envelope_of is not None:
            self._envelope_of._ask(query, lambda: answer)
        return answer

    def _interval(self, index: int) -> tuple[Fraction, Fraction]:
        return self.values[index], 1 - self.values[-1 - index]

    def _read(self, event: str | Worlds) -> tuple[Fraction, Fraction]:
        interval = self._interval(self.index(event))
        if transcript.current() is not None and self._envelope_of is not None:
            self.core().probability(
                self.positions.event(self.index(event)) if isinstance(event, tuple) else event
            )
        return interval

    def __call__(self, event: str | Worlds) -> Fraction:
        """Return the value of an event, as it stands."""
        return self._read(event)[0]

    def upper(self, event: str | Worlds) -> Fraction:
        """Return the conjugate upper probability: 1 less the value of the complement."""
        return self._read(event)[1]

    def table(self) -> dict[Worlds, tuple[Fraction, Fraction]]:
        """Return every event's lower and upper probability, smallest events first."""
        require_few_worlds(self.space.grid, "a table", most=MAX_LISTED)
        rows = {self.positions.names(index): self._interval(index) for index in self.positions.by_size()}
        return self._told(lambda: "table", rows)

    def moebius(self) -> dict[Worlds, Fraction]:
        """Return the Möbius masses, without the zeros. A belief function has none that is negative.

        >>> LowerProbability({"a": "1/4"}, Space(outcomes="a b")).moebius()
        {('a',): Fraction(1, 4), ('a', 'b'): Fraction(3, 4)}

        Source: Shafer (1976), A Mathematical Theory of Evidence, chapter 2.
        """
        masses = self.masses
        focal = {
            self.positions.names(index): masses[index] for index in self.positions.by_size() if masses[index]
        }
        return self._told(lambda: "moebius", focal)

    def monotone(self, order: Order = 2) -> Monotonicity:
        """Tell whether this is monotone of that order. Of order `"all"` are just the belief functions.

        >>> lower = LowerProbability({"{a, b}": "2/3", "{b, c}": "2/3"}, Space(outcomes="a b c"))
        >>> lower.monotone(2).events
        (('b', 'c'), ('a', 'b'))
        """
        require_order(order)
        return self._told(
            lambda: f"monotone {order}", self._monotone(len(self.space.worlds) if order == "all" else order)
        )

    def _monotone(self, order: int) -> Monotonicity:
        from exact.lower.transforms import monotonicity_breach

        breach = monotonicity_breach(self._array[0], order)
        if breach is None:
            return Monotonicity(True)
        common, extra = breach
        union = common | sum(1 << bit for bit in extra)
        events = [union ^ 1 << bit for bit in extra]
        # By inclusion and exclusion; every intersection is the union less some of the extra worlds.
        needed = sum(
            (self.values[union ^ sum(1 << bit for bit in gone)] * (1 if size % 2 else -1))
            for size in range(1, len(extra) + 1)
            for gone in combinations(extra, size)
        )
        names = tuple(map(self.positions.names, events if len(events) > 1 else [common, union]))
        rule = (
            f"inclusion and exclusion over {', '.join(map(braces, names))}" if extra[1:] else braces(names[0])
        )
        note = f"{braces(self.positions.names(union))} has {mentioned(self.values[union])}, but {rule} gives {mentioned(needed)}"
        return Monotonicity(False, events=names, notes=(note,))

    @cached_property
    def has_closed_forms(self) -> bool:
        """Whether this is normalised and 2-monotone, so that no question about it needs an LP."""
        return self.values[0] == 0 and self.values[-1] == 1 and bool(self._monotone(2))

    def satisfies_axioms(self) -> bool:
        """Tell whether it is normalised and, on disjoint events, superadditive with a subadditive conjugate.

        That is less than coherence, and even less than having a core.

        Source: Chrisman (1996), section 1.
        """
        from exact.lower.transforms import additive_enough

        return self.values[0] == 0 and self.values[-1] == 1 and additive_enough(*self._array)

    def is_precise(self) -> bool:
        """Tell whether this is one probability distribution."""
        return self.has_closed_forms and sum(self.values[1 << i] for i in range(len(self.space.worlds))) == 1

    @cached_property
    def _core(self) -> CredalSet:
        from exact.lower.transforms import essential_events

        event, vacuous = self.positions.event, CredalSet(space=self.space)
        essential = essential_events(*self._array)
        if len(essential) > 100 and not self.values[0] and self.values[-1] == 1 and min(self.masses) >= 0:
            focal = [index for index, mass in enumerate(self.masses) if mass]
            if sum(map(int.bit_count, focal)) < len(essential):
                return vacuous.constrain(
                    Masses(tuple(Focal(event(index), self.masses[index]) for index in focal))
                )
        return vacuous.constrain(
            *(Sentence((probability(event(i), ">=", self.values[i]),)) for i in essential)
        )

    def core(self) -> CredalSet:
        """Return the distributions that give every event at least its value."""
        return self._core

    def avoids_sure_loss(self) -> Decision:
        """Tell whether the core has a member: with a witness, or with events that conflict."""
        return self.core().consistent()

    def corrected(self) -> LowerProbability:
        """Return the natural extension: the lower envelope of the core. It raises `Inconsistent` if that is empty."""
        if self.has_closed_forms:
            return self
        from exact.lower.envelopes import lower_values

        self.core()._engine.require_member()
        return LowerProbability.of(self.space, lower_values(self.core()._engine))

    def coherent(self) -> bool:
        """Tell whether this is the lower envelope of its core. `corrected` gives the bounds that are."""
        return self.has_closed_forms or (self.core()._engine.member is not None and self.corrected() == self)

    def probability(self, event: str, *, given: str = "true") -> Bounds:
        """Return the bounds over the core, by regular extension. A 2-monotone function needs no LP.

        >>> lower = LowerProbability({"a": "1/4", "b": "1/4", "{a, b}": "1/2"}, Space(outcomes="a b c"))
        >>> print(lower.probability("a", given="{a, b}"))
        [1/4, 3/4]

        Source: Walley (1981), Coherent lower (and upper) probabilities, Theorem 7.2.
        """
        if not self.has_closed_forms:
            return self.core().probability(event, given=given)
        index, within = self.index(event), self.index(given)
        bounds = Bounds(self.regular(index, within), 1 - self.regular(~index, within))
        typed = indicator(self.space.event(event)), self.space.event(given)
        return self._told(lambda: expectation_text(*typed), bounds)

    def regular(self, index: int, within: int) -> Fraction:
        """The closed form of a conditional lower probability, on events' positions."""
        least, most = self.values[index & within], self._interval(within & ~index)[1]
        if least + most > 0:
            return least / (least + most)
        if self._interval(within)[1] > 0:
            return ONE
        raise Undefined(f"every distribution gives {event_text(self.positions.event(within))} probability 0")

    def expectation(self, gamble: str, *, given: str = "true") -> Bounds:
        """Return the bounds over the core. For a 2-monotone function they are Choquet integrals."""
        if given != "true" or not self.has_closed_forms:
            return self.core().expectation(gamble, given=given)
        payoffs = self._payoffs(gamble)
        bounds = Bounds(self._integral(payoffs), -self._integral([-payoff for payoff in payoffs]))
        return self._told(
            lambda: expectation_text(self.space.gamble(gamble), self.space.event(given)), bounds
        )

    def choquet(self, gamble: str) -> Fraction:
        """Return the Choquet integral. It is the lower expectation of every gamble only if this is 2-monotone.

        >>> LowerProbability({"a": "1/4", "b": "1/2"}, Space(outcomes="a b")).choquet("4*[a] - 2*[b]")
        Fraction(-1, 2)

        Source: Choquet (1954), Theory of capacities.
        """
        return self._integral(self._payoffs(gamble))

    def _payoffs(self, gamble: str) -> list[Fraction]:
        terms = [(c, self.index(event)) for c, event in self.space.gamble(gamble)]
        return [sum((c for c, index in terms if index >> i & 1), ZERO) for i in range(len(self.space.worlds))]

    def _integral(self, payoffs: Sequence[Fraction]) -> Fraction:
        levels = sorted(set(payoffs))
        above = (sum(1 << i for i, payoff in enumerate(payoffs) if payoff >= level) for level in levels[1:])
        return levels[0] + sum(
            (high - low) * self.values[index]
            for low, high, index in zip(levels, levels[1:], above, strict=False)
        )

    def dominates(self, other: LowerProbability) -> bool:
        """Tell whether every event has at least as much here as in `other`."""
        require_lower(other)
        self.space.require_same(other.space)
        return all(mine >= theirs for mine, theirs in zip(self.values, other.values, strict=True))

    def __contains__(self, state: Distribution) -> bool:
        """Tell whether a distribution is in the core."""
        require_type(state, Distribution, "Distribution([1, 0], lower.space)")
        self.space.require_same(state.space)
        return all(p >= value for p, value in zip(event_probabilities(state), self.values, strict=True))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, LowerProbability) and self.space == other.space and self.values == other.values
        )

    def __hash__(self) -> int:
        return hash(tuple(self.values))

    def __str__(self) -> str:
        listed = ((self.positions.names(index), self.values[index]) for index in self.positions.by_size())
        return ", ".join(f"{braces(names)}: {written(value)}" for names, value in listed if value)

    def __repr__(self) -> str:
        return f"<LowerProbability {self}>"


def require_lower(*models: LowerProbability) -> None:
    for model in models:
        require_type(model, LowerProbability, "lower_envelope(beliefs)")


def require_order(order: Order) -> None:
    if order != "all" and not (isinstance(order, int) and order >= 1):
        raise InputError(None, f"there is no monotonicity of order {order!r}", 'give 1, 2, 3, ... or "all"')


def event_index(space: Space, positions: Positions, event: str | Worlds | Event) -> int:
    grid = space.grid
    if isinstance(event, tuple):
        return positions.packed(sum({1 << grid.world(str(name)) for name in event}))
    return positions.packed(grid.mask(space.event(event)))


def event_probabilities(state: Distribution) -> list[Fraction]:
    """Return each event's probability, laid out as a lower probability's `values` are."""
    sums, measure = [ZERO], state.measure
    for world in state.space.grid.worlds:
        sums += [total + measure.get(world, 0) for total in sums]
    return sums
