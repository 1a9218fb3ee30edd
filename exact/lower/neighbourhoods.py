"""Steps that widen a set: to the core of its lower envelope, or to a neighbourhood."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Literal

from exact.core.errors import InputError, Location
from exact.core.numbers import Exact, rational, written
from exact.credal.chain import Taken
from exact.credal.distortion import SIGNS, Distortion
from exact.credal.linear import LinearEngine
from exact.credal.point import PointEngine
from exact.credal.sets import CredalSet, require_beliefs
from exact.credal.steps import require_choice
from exact.logic.grid import Grid
from exact.logic.parameters import where_negative
from exact.logic.syntax import parse
from exact.lower.models import lower_envelope
from exact.lower.probability import LowerProbability

Model = Literal["linear-vacuous", "pari-mutuel", "total-variation"]

MODELS = {
    "linear-vacuous": "that share of the probability may go anywhere",
    "pari-mutuel": "each probability may grow by that share of itself",
    "total-variation": "each event's probability may move by that much",
}
# Taking mass away needs a row for each world, to keep it from going below zero.
MAX_WORLDS = 1024


def restart_at_core(
    beliefs: CredalSet,
    lower: LowerProbability,
    text: str,
    location: Location | None,
    notes: Iterable[str] = (),
) -> CredalSet:
    engine = LinearEngine(beliefs.space, lower.core()._engine.chain, certifiable=False)
    closure = [f"a sentence is strict, so '{text}' starts from the set's closure"]
    notes = [*notes, *closure * (not beliefs._engine.chain.closed)]
    return beliefs._restart(engine, text, location=location, notes=notes)


def majorize(beliefs: CredalSet, *, location: Location | None = None) -> CredalSet:
    """Do the work of `exact.majorize` for a set without parameters."""
    require_beliefs(beliefs)
    if beliefs._engine.member is None or isinstance(beliefs._engine, PointEngine):
        return beliefs._successor(beliefs._engine, "majorize")
    lower = lower_envelope(beliefs)
    widened = restart_at_core(beliefs, lower, "majorize", location)
    same = LowerProbability.of(beliefs.space, lower.values)
    same._envelope_of = widened
    widened._remember("envelope", lambda: same)
    return widened


def require_distortion(
    grid: Grid, model: str, radius: Fraction, named: Location | None, given: Location | None
) -> None:
    require_choice(model, MODELS, "distortion", named)
    where, limits = where_negative(radius), "0 or more"
    if model != "pari-mutuel":
        where, limits = where_negative(1 - radius) if where is None else where, "from 0 to 1"
    if where is not None:
        raise InputError(
            given, f"a set cannot be distorted by {written(radius)}{where}", f"give a number {limits}"
        )
    grid.require_listed("'distort'", named)
    if -1 in SIGNS[model] and grid.size > MAX_WORLDS:
        raise InputError(
            named, f"{model} takes at most {MAX_WORLDS:,} worlds", "use fewer atoms, or linear-vacuous"
        )


def distort(
    beliefs: CredalSet, by: Exact, *, using: Model = "linear-vacuous", location: Location | None = None
) -> CredalSet:
    """Return the distributions that lie near some member.

    >>> coin = CredalSet("P(heads) = 1/2", atoms="heads")
    >>> print(distort(coin, "1/10").probability("heads"), distort(coin, 0.1, using="total-variation").probability("heads"))
    [9/20, 11/20] [2/5, 3/5]

    Source: Montes, Miranda and Destercke (2020), Unifying neighbourhood and distortion models.
    """
    require_beliefs(beliefs)
    varies = hasattr(beliefs._held, "parameters")
    engine = beliefs._held if varies else beliefs._engine
    radius = beliefs.space.meaning.amount(parse(by)) if varies and isinstance(by, str) else rational(by)
    require_distortion(beliefs.space.grid, using, radius, location, location)
    step = Distortion(beliefs.space.grid, using, radius, engine.chain.width)
    if isinstance(engine, PointEngine):
        return beliefs._restart(engine.then(Taken(step, location)), str(step), location=location)
    return beliefs._after(Taken(step, location), str(step))
