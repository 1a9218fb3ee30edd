"""Chooses the picture that fits a thing, or a reply."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from exact.contexts.pool import Context
from exact.contexts.ranking import Contexts
from exact.core.deadline import time_limit
from exact.core.errors import InputError, NoAnswer
from exact.core.numbers import Enclosure, ends, rational, written
from exact.credal.answers import Bounds
from exact.credal.sets import CredalSet
from exact.decision.rules import Best
from exact.logic.sources import Dependency
from exact.lower.probability import LowerProbability, braces
from exact.parameters.answers import Piecewise
from exact.render.charts import curve, graph, intervals, label
from exact.render.simplex import simplex
from exact.render.svg import Picture
from exact.worksheet.plan import Item
from exact.worksheet.worksheet import Reply

_MOST_CONTEXTS = 5
# Listing vertices can take far longer than the query did.
SECONDS = 5


def picture(thing: Any, title: str = "") -> Picture:
    """Draw credal sets or bounds, given by name; piecewise bounds; a choice; a context; or dependencies.

    >>> from exact import revise
    >>> prior = CredalSet("P(q) >= 0.6", atoms="q r")
    >>> picture({"before": prior, "after": revise(prior, "q or r")})
    <Picture: before and after, in the simplex>
    """
    if isinstance(thing, CredalSet):
        return simplex({title or "the set": thing})
    if isinstance(thing, Bounds):
        return intervals({title or "the bounds": thing})
    if isinstance(thing, LowerProbability):
        return picture(thing.table())
    if isinstance(thing, Mapping) and thing:
        named = {braces(key) if isinstance(key, tuple) else str(key): each for key, each in thing.items()}
        if all(isinstance(each, CredalSet) for each in named.values()):
            return simplex(named)
        if all(isinstance(each, Bounds | tuple) for each in named.values()):
            return intervals({name: _bounds(each) for name, each in named.items()})
    if isinstance(thing, Best):
        return intervals({option.name: option.bounds for option in thing.options}, thing.names)
    if isinstance(thing, Piecewise):
        return curve(thing, title or "the bounds")
    if isinstance(thing, Contexts) and thing:
        return picture(thing[0], title)
    if isinstance(thing, Context):
        return graph(thing.dependencies, title or f"merit {label(thing.merit)}")
    if isinstance(thing, Sequence) and thing and all(isinstance(each, Dependency) for each in thing):
        return graph(thing, title)
    fix = "pass credal sets or bounds in a dict, piecewise bounds, a choice, a context, or dependencies"
    raise InputError(None, f"there is no picture of this {type(thing).__name__}", fix)


def _bounds(given: Bounds | tuple[Any, ...]) -> Bounds:
    if isinstance(given, Bounds):
        return given
    pair = [end if isinstance(end, Enclosure) else rational(end) for end in given]
    if len(pair) != 2 or ends(pair[0])[0] > ends(pair[1])[1]:
        raise InputError(None, f"({', '.join(map(written, pair))}) is no interval", "give (lower, upper)")
    return Bounds(pair[0], pair[1])


def interval_of(number: int, reply: Reply) -> tuple[str, Bounds] | None:
    """Return a label and the bare bounds, for the picture of several queries side by side."""
    value = reply.value
    if not isinstance(value, Bounds):
        return None
    name = f"{number}. {reply.query.id or reply.query.text}"
    return name, Bounds(value.lower, value.upper, value.lower_open, value.upper_open)


def pictures_of(item: Item, reply: Reply) -> Iterator[Picture]:
    """Yield what can be drawn of one query: its answer, or the sets that it compares or that a step has changed."""
    value = reply.value
    # One interval alone is no picture.
    if not isinstance(value, Bounds):
        for thing in value.ranked[:_MOST_CONTEXTS] if isinstance(value, Contexts) else [value]:
            with suppress(InputError):
                yield picture(thing, reply.query.text if isinstance(thing, Piecewise) else "")
    drawn = []
    with suppress(InputError, NoAnswer, MemoryError), time_limit(SECONDS):
        if reply.known and (sets := item.sets()):
            drawn.append(simplex(sets))
    yield from drawn
