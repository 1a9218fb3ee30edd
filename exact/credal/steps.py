"""Steps that need no distance: conditioning, and passing to the most entropic distribution."""

from collections.abc import Collection, Sequence
from typing import Any

from exact.core.errors import InputError, Location, suggestion
from exact.credal.certificates import event_json
from exact.credal.chain import Chain, Step, Taken
from exact.credal.distribution import Distribution
from exact.credal.point import PointEngine
from exact.credal.sets import CredalSet, require_beliefs
from exact.logic.formulas import ONE, Event
from exact.logic.grid import Grid
from exact.logic.writing import event_text
from exact.solve.forms import Form, combined


def require_choice[Choice: str](
    name: str, choices: Collection[Choice], what: str, location: Location | None
) -> Choice:
    """Check the word that follows `using`."""
    for choice in choices:
        if choice == name:
            return choice
    fix = suggestion(name, choices, f"use one of: {', '.join(choices)}")
    raise InputError(location, f"there is no {what} called '{name}'", fix)


class Conditioning(Step):
    discards = True

    def on(self, grid: Grid) -> Step:
        return conditioning(grid, self.event)

    def targets(self, world: int) -> Sequence[int]:
        kept = self.mask >> world & 1 if self.grid.listed else self.grid.truth([world])(self.event)
        return (world,) if kept else ()

    def pull(self, form: Form) -> Form:
        return combined(
            (coefficient, {self.grid.meet(mask, self.mask): ONE}) for mask, coefficient in form.items()
        )

    def stated(self) -> dict[str, Any]:
        return {"condition": event_json(self.event)}

    def __str__(self) -> str:
        return f"condition on {event_text(self.event)}"


def conditioning(grid: Grid, event: Event) -> Conditioning:
    return grid.remember(("condition", event), lambda: Conditioning(grid, event))


def regular_extension(beliefs: CredalSet, event: Event, location: Location | None = None) -> CredalSet:
    step = conditioning(beliefs.space.grid, event)
    return beliefs._after(Taken(step, location), str(step))


def most_entropic(beliefs: CredalSet, *, location: Location | None = None) -> CredalSet:
    """Return the set whose one member is the most entropic of `beliefs`, even if that is irrational.

    >>> print(most_entropic(CredalSet("P(b | a) = 0.9", atoms="a b")).probability("a"))
    ≈0.409008860045
    """
    from exact.credal.entropy import most_entropic_point

    require_beliefs(beliefs)
    space, engine, entry = beliefs.space, beliefs._engine, "revise by true using maxent"
    space.require_declared("maximum entropy")
    space.grid.require_listed("maximum entropy", location)
    engine.require_convex("maximum entropy")
    if isinstance(engine, PointEngine) or engine.member is None:
        return beliefs._successor(engine, entry)
    point, outside = beliefs._remember("maxent", lambda: most_entropic_point(engine.linear()))
    notes = ["the most entropic point is the closure's: a strict sentence excludes it"] * outside
    return beliefs._restart(
        PointEngine(space, Chain(space.grid), point), entry, location=location, notes=notes
    )


def maxent(beliefs: CredalSet) -> Distribution:
    """Return the most entropic distribution. An irrational probability is a proven `Enclosure`.

    >>> print(maxent(CredalSet("P(q) >= 0.6", atoms="q r")))
    (3/10, 3/10, 1/5, 1/5)

    Source: Rens, Meyer and Casini (2016), Definition 6.
    """
    return beliefs._ask(lambda: "maxent", lambda: most_entropic(beliefs)._vertices[0])
