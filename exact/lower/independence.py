"""Tests for the rival notions of independence, between events or between variables."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, product

from exact.core.errors import InputError, Undefined, Unknown
from exact.core.numbers import Enclosure, written
from exact.credal.answers import Decision
from exact.logic.formulas import Event, joined, negation
from exact.logic.grid import Grid
from exact.logic.space import Space
from exact.logic.writing import event_text
from exact.lower.conditioning import condition
from exact.lower.probability import LowerProbability
from exact.lower.products import Model, as_set, marginal

MAX_CELLS = 8


def _group(space: Space, text: str) -> Grid | None:
    """Return the worlds of the variables that `text` lists, unless it is an event. One atom is either."""
    names, known = text.replace(",", " ").split(), space.meaning.variables
    if not names or not all(name in known for name in names) or (len(names) == 1 and known[names[0]].is_atom):
        return None
    return Grid([known[name] for name in dict.fromkeys(names)])


def _cells(space: Space, text: str) -> list[Event]:
    if (group := _group(space, text)) is None:
        return [space.event(text), negation(space.event(text))]
    return [group.event(world) for world in group.worlds]


def _unions(cells: list[Event]) -> Iterator[Event]:
    if len(cells) > MAX_CELLS:
        raise InputError(
            None, f"these variables have over {MAX_CELLS} combinations", "ask about single events"
        )
    return (joined("or", chosen) for size in range(1, len(cells)) for chosen in combinations(cells, size))


def _interval(model: Model, event: Event, given: Event | None = None) -> tuple[Fraction, Fraction]:
    text = event_text(event)
    if given is None and isinstance(model, LowerProbability):
        return model(text), model.upper(text)
    lower, upper = model.probability(text, given="true" if given is None else event_text(given))
    if isinstance(lower, Enclosure) or isinstance(upper, Enclosure):
        raise Unknown("enclosures cannot show that irrational numbers are equal")
    return lower, upper


def _failure(what: str, found: tuple[Fraction, ...], wanted: tuple[Fraction, ...]) -> Decision:
    is_, should_be = (f"[{', '.join(map(written, pair))}]" for pair in (found, wanted))
    return Decision(False, notes=(f"{what} is {is_}, not {should_be}",))


def factorises(model: Model, first: str, second: str) -> Decision:
    """Tell whether both bounds of each conjunction are the products of its two parts' bounds.

    Each argument is an event, which stands with its negation, or the names of some variables.

    >>> from exact import CredalSet
    >>> bool(factorises(CredalSet("P(a) >= 1/2", "P(b) >= 1/2", "independent a, b"), "a", "b"))
    True

    Source: Chrisman (1996), section 4.
    """
    for a, b in product(_unions(_cells(model.space, first)), _unions(_cells(model.space, second))):
        both = joined("and", (a, b))
        wanted = tuple(x * y for x, y in zip(_interval(model, a), _interval(model, b), strict=True))
        if (found := _interval(model, both)) != wanted:
            return _failure(f"P({event_text(both)})", found, wanted)
    return Decision(True)


def irrelevant(model: Model, evidence: str, *, to: str) -> Decision:
    """Tell whether learning `evidence`, whichever way it can turn out, leaves the beliefs about `to` as they are.

    This is epistemic irrelevance, by regular extension. For variables, the bounds of every gamble must stay.

    >>> from exact import CredalSet
    >>> beliefs = CredalSet("P(b | a) in [1/4, 3/4]", "P(b | not a) in [1/4, 3/4]", "P(a) = 1/2")
    >>> bool(irrelevant(beliefs, "a", to="b")), irrelevant(beliefs, "b", to="a").notes
    (True, ('P(a | b) is [1/4, 3/4], not [1/2, 1/2]',))

    Source: Walley (1991), Statistical Reasoning with Imprecise Probabilities, section 9.2.
    """
    if not (isinstance(model, LowerProbability) and model.has_closed_forms):
        model = as_set(model)
        model._engine.require_member()
    space = model.space
    for cell in _cells(space, evidence):
        # What cannot happen cannot be learnt.
        with suppress(Undefined):
            if _group(space, to) is not None:
                if marginal(condition(as_set(model), cell), to) != marginal(model, to):
                    return Decision(False, notes=(f"given {event_text(cell)}, the set for {to} is another",))
            elif (after := _interval(model, space.event(to), cell)) != (
                before := _interval(model, space.event(to))
            ):
                return _failure(f"P({to} | {event_text(cell)})", after, before)
    return Decision(True)


def epistemically_independent(model: Model, first: str, second: str) -> Decision:
    """Tell whether each is irrelevant to the other.

    >>> from exact import CredalSet
    >>> bool(epistemically_independent(CredalSet("P(a) = 1/2", "P(b) = 1/2"), "a", "b"))
    False
    """
    return irrelevant(model, first, to=second) and irrelevant(model, second, to=first)
