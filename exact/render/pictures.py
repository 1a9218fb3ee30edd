"""Chooses the picture that fits a thing, or a reply."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from exact.contexts.ranking import Contexts
from exact.core.errors import InputError, Unknown
from exact.core.numbers import approximately
from exact.credal.answers import Bounds
from exact.credal.sets import CredalSet
from exact.decision.rules import Best
from exact.logic.sources import Dependency
from exact.lower.probability import LowerProbability, braces
from exact.parameters.answers import Piecewise
from exact.render.charts import curve, graph, intervals
from exact.render.simplex import simplex
from exact.render.svg import Picture
from exact.worksheet.plan import Item
from exact.worksheet.worksheet import Reply


def picture(thing: Any, title: str = "") -> Picture:
    """Draw credal sets or bounds, given by name; piecewise bounds; a choice; a context; or dependencies.

    >>> from exact import revise
    >>> prior = CredalSet("P(q) >= 0.6", atoms="q r")
    >>> picture({"before": prior, "after": revise(prior, "q or r")})
    <Picture of before and after, in the simplex>
    """
    if isinstance(thing, CredalSet | Bounds):
        thing = {title or ("the set" if isinstance(thing, CredalSet) else "the bounds"): thing}
    elif isinstance(thing, LowerProbability):
        thing = thing.table()
    elif isinstance(thing, Contexts) and thing:
        thing = thing[0]
    if isinstance(thing, Mapping) and thing:
        if all(isinstance(each, CredalSet) for each in thing.values()):
            return simplex({str(name): each for name, each in thing.items()})
        if all(isinstance(each, Bounds | tuple) for each in thing.values()):
            names = (braces(name) if isinstance(name, tuple) else str(name) for name in thing)
            return intervals(
                {
                    n: x if isinstance(x, Bounds) else Bounds(*x)
                    for n, x in zip(names, thing.values(), strict=True)
                }
            )
    if isinstance(thing, Best):
        return intervals({option.name: option.bounds for option in thing.options}, thing.names)
    if isinstance(thing, Piecewise):
        return curve(thing, title or "the bounds")
    if hasattr(thing, "merit"):
        return graph(thing.dependencies, title or f"merit {approximately(thing.merit)}")
    if isinstance(thing, Sequence) and all(isinstance(each, Dependency) for each in thing):
        return graph(thing, title)
    fix = "pass credal sets or bounds in a dict, piecewise bounds, a choice, a context, or dependencies"
    raise InputError(None, f"there is no picture of this {type(thing).__name__}", fix)


def pictures_of(item: Item, reply: Reply) -> Iterator[Picture]:
    """Yield what can be drawn of one query: its answer, or the sets that it compares or that a step has changed."""
    value, query = reply.value, reply.query
    things: list[Any] = (
        list(value.ranked[:5])
        if isinstance(value, Contexts)
        else []
        if isinstance(value, Bounds)
        else [value]
    )
    for thing in things:
        with suppress(InputError):
            yield picture(thing, query.text * isinstance(thing, Piecewise))
    with suppress(InputError, Unknown):
        if reply.known and (sets := item.sets()):
            yield simplex(sets)
