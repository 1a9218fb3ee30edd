"""The rival rules of conditioning, on credal sets and on lower probabilities; and dilation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from exact.core.errors import InputError, Location, Undefined
from exact.core.numbers import exactly, mentioned
from exact.credal import transcript
from exact.credal.answers import Bounds, Decision
from exact.credal.chain import Chain, Taken
from exact.credal.distribution import Distribution
from exact.credal.linear import LinearEngine
from exact.credal.point import PointEngine
from exact.credal.sets import CredalSet, require_beliefs
from exact.credal.steps import Conditioning, regular_extension, require_choice
from exact.logic.formulas import (
    FALSE,
    TRUE,
    Assessment,
    Event,
    Sentence,
    indicator,
    negation,
    probability,
    takes,
)
from exact.logic.grid import Grid
from exact.logic.space import Space
from exact.logic.writing import event_text
from exact.lower.models import lower_envelope
from exact.lower.neighbourhoods import majorize, restart_at_core
from exact.lower.probability import ONE, ZERO, LowerProbability
from exact.lower.products import hull_of

Rule = Literal["regular", "natural", "dempster", "geometric"]

RULES: dict[Rule, str] = {
    "regular": "regular extension: Bayes's rule on every distribution that allows it",
    "natural": "natural extension: Bayes's rule, but vacuous if the lower probability is 0",
    "dempster": "Dempster's rule: ratios of upper probabilities",
    "geometric": "the geometric rule: ratios of lower probabilities",
}


def require_rule(name: str, location: Location | None = None) -> Rule:
    return require_choice(name, RULES, "rule of conditioning", location)


def condition[M: (CredalSet, LowerProbability)](
    model: M, event: str | Event, *, using: Rule = "regular", location: Location | None = None
) -> M:
    """Condition as `exact.condition` does, which adds the rules that start a new set from one with parameters."""
    rule = require_rule(str(using), location)
    if isinstance(model, LowerProbability):
        return _conditioned(model, model.space.event(event), rule)
    require_beliefs(model)
    typed = model.space.event(event)
    if rule == "regular":
        return regular_extension(model, typed, location)
    # What these rules ask of the old set is their own business, and no query of the caller's.
    with transcript.recording():
        return _by_rule(model, typed, rule, location)


def ratios(rule: Rule, values: Sequence[Fraction], within: int) -> tuple[list[Fraction], Fraction]:
    """Return the conditional lower probabilities by Dempster's rule or the geometric one, and their divisor."""
    events = range(len(values))
    if rule == "geometric":
        return [values[index & within] for index in events], values[within]
    outside = (len(values) - 1) ^ within
    return [values[index | outside] - values[outside] for index in events], 1 - values[outside]


def _conditioned(lower: LowerProbability, event: Event, rule: Rule) -> LowerProbability:
    within, values = lower.index(event), lower.values
    events = range(len(values))
    if rule in ("dempster", "geometric"):
        tops, divisor = ratios(rule, values, within)
        if divisor <= 0:
            side = "upper" if rule == "dempster" else "lower"
            raise Undefined(f"the {side} probability of {event_text(event)} is {mentioned(divisor)}")
        return LowerProbability.of(lower.space, [top / divisor for top in tops])
    if not lower.has_closed_forms:
        return lower_envelope(condition(lower.core(), event, using=rule))
    if rule == "natural" and within and values[within] == 0:
        return LowerProbability.of(lower.space, [ZERO if within & ~index else ONE for index in events])
    return LowerProbability.of(lower.space, [lower.regular(index, within) for index in events])


class _Undefined(Conditioning):
    """Leaves nothing, and says why."""

    def __init__(self, grid: Grid, reason: str) -> None:
        super().__init__(grid, FALSE)
        self.reason = reason

    @property
    def failure(self) -> str:
        return self.reason


def _by_rule(beliefs: CredalSet, event: Event, rule: Rule, location: Location | None) -> CredalSet:
    space, engine, text = beliefs.space, beliefs._engine, f"condition on {event_text(event)} using {rule}"

    def through(step: Conditioning) -> CredalSet:
        after = engine.then(Taken(step, location, text))
        after.certifiable = False
        return beliefs._successor(after, text)

    bayes = Conditioning(space.grid, event)
    if engine.member is None or LinearEngine(space, Chain(space.grid, [Taken(bayes)])).member is None:
        return through(bayes)
    if rule == "natural":
        if isinstance(engine, PointEngine):
            positive = engine.find([engine.stage.positive(event)]).measure is not None
        else:
            positive = engine.bounds(indicator(event), TRUE).lower != 0
        if positive:
            return through(bayes)
        vacuous = LinearEngine(
            space, Chain(space.grid, [Sentence((probability(event, "=", 1),))]), certifiable=False
        )
        note = f"{event_text(event)} has lower probability 0, so natural extension is vacuous on it"
        return beliefs._restart(vacuous, text, location=location, notes=[note])
    if isinstance(engine, PointEngine):
        return through(bayes)
    try:
        after = _conditioned(lower_envelope(beliefs), event, rule)
    except Undefined as reason:
        return through(_Undefined(space.grid, f"{RULES[rule].partition(':')[0]} has no value: {reason}"))
    if not after.has_closed_forms and not after.avoids_sure_loss():
        return through(_Undefined(space.grid, "no distribution respects the conditioned bounds"))
    notes = ["the conditioned bounds are not coherent, so some of this set's are tighter"] * (
        not after.coherent()
    )
    if _loses_something(beliefs):
        notes.append(f"'{rule}' sees only the lower envelope, which says less than the set before it did")
    return restart_at_core(beliefs, after, text, location, notes)


def _loses_something(beliefs: CredalSet) -> bool:
    engine = beliefs._engine
    if engine.chain.bounds_events_only:
        return False
    if isinstance(engine, LinearEngine):
        return not majorize(beliefs) <= beliefs
    # A set of products is convex only in edge cases, so compare the envelope's core with its hull.
    generators = engine.generators()
    if generators is None:
        return True
    return not majorize(beliefs) <= hull_of(
        Distribution.normalised(beliefs.space, each) for each in generators
    )


@dataclass(frozen=True, eq=False, repr=False)
class Dilation(Decision):
    """Whether the bounds widen at both ends, whichever cell of a partition is observed.

    If they do, `witnesses` has for each cell a member that falls below the prior bounds, and one above.
    """

    prior: Bounds = field(kw_only=True)
    posterior: Mapping[str, Bounds] = field(kw_only=True)
    witnesses: Mapping[str, tuple[Distribution, ...]] = field(kw_only=True)


def cells_of(space: Space, partition: str | Sequence[str]) -> list[Event]:
    """Read a partition: a variable's values, an event and its negation, or a list of events."""
    if isinstance(partition, str):
        variable = space.meaning.variables.get(partition.strip())
        if variable is not None:
            return [takes(variable, [value]) for value in variable.values]
        return [space.event(partition), negation(space.event(partition))]
    cells = [space.event(cell) for cell in partition]
    masks = [space.grid.mask(cell) for cell in cells]
    if sum(masks) != space.grid.possible or sum(map(int.bit_count, masks)) != space.grid.possible.bit_count():
        raise InputError(None, "these events are no partition", "put each possible world in exactly one")
    return cells


def dilation(model: CredalSet | LowerProbability, event: str, *, by: str | Sequence[str]) -> Dilation:
    """Tell whether every observation that is possible makes the probability of `event` strictly less precise.

    >>> coins = CredalSet("P(first) = 1/2", "P(second) = 1/2", atoms="first second")
    >>> answer = dilation(coins, "second", by="first")
    >>> bool(answer), answer.prior, answer.posterior["not first"]
    (True, <Bounds 1/2>, <Bounds [0, 1]>)

    Source: Seidenfeld and Wasserman (1993), Dilation for sets of probabilities.
    """
    beliefs = model.core() if isinstance(model, LowerProbability) else model
    prior, typed = beliefs.probability(event), beliefs.space.event(event)
    limits = ("<", exactly(prior.lower)), (">", exactly(prior.upper))
    posterior, witnesses = {}, {}
    for cell in cells_of(beliefs.space, by):
        if beliefs.probability(cell).upper != 0:
            posterior[event_text(cell)] = beliefs.probability(typed, given=cell)
            beyond = (
                beliefs.possible(Sentence((Assessment(indicator(typed), cell, *limit),))) for limit in limits
            )
            witnesses[event_text(cell)] = tuple(
                answer.witness for answer in beyond if answer.witness is not None
            )
    holds = all(len(pair) == 2 for pair in witnesses.values())
    return Dilation(holds, prior=prior, posterior=posterior, witnesses=witnesses if holds else {})
