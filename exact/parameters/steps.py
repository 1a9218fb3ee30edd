"""The steps that may start a new set, for sets with or without parameters.

The other steps are linear maps, which take a parameter as they stand.
"""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from exact.core.errors import Location
from exact.credal.sets import CredalSet
from exact.credal.steps import Conditioning
from exact.logic.formulas import Event
from exact.logic.writing import event_text
from exact.lower import conditioning, neighbourhoods
from exact.lower.conditioning import Rule, require_rule
from exact.lower.probability import LowerProbability
from exact.parameters.sets import parameters_of_set, parametric_engine
from exact.revision import methods
from exact.revision.distance import HAMMING, Distance
from exact.revision.methods import Method

if TYPE_CHECKING:
    from exact.parameters.restarts import Restart


def _restart(
    beliefs: CredalSet, line: str, restart: Restart, entries: Sequence[str] = (), notes: Sequence[str] = ()
) -> CredalSet:
    from exact.parameters.restarts import restarted

    engine = parametric_engine(beliefs)
    if not engine.chain.closed:
        notes = [*notes, f"a sentence is strict, so '{line}' sees the set's closure"]
    return beliefs._successor(restarted(engine, line, restart), *(entries or [line]), notes=notes)


def revise(
    beliefs: CredalSet,
    observation: str | Event,
    *,
    using: Method = "imaging",
    distance: Distance = HAMMING,
    location: Location | None = None,
) -> CredalSet:
    """Return the beliefs after a certain observation, which may contradict them.

    `imaging` takes the generalised image of every member, and loses nothing. `envelope`,
    `cross-entropy` and `maxent` are the methods of Rens, Meyer and Casini (2016). `maxent` takes no parameter.

    >>> print(revise(CredalSet("P(q) >= 0.6", atoms="q r"), "q xor r").probability("q and not r"))
    [3/10, 1]
    >>> from exact import parameter
    >>> beliefs = parameter(CredalSet(atoms="q r"), "e", "(0, 2/5]").constrain("P(q) >= 3/5 + e")
    >>> print(revise(beliefs, "q xor r", using="envelope").probability("q and not r"))
    [3/10 + e/2, 1]
    """
    if not (parameters_of_set(beliefs) and using in ("envelope", "cross-entropy")):
        return methods.revise(beliefs, observation, using=using, distance=distance, location=location)
    from exact.parameters.restarts import envelope

    beliefs.space.require_declared(f"revision using {using}")
    step, line, entries, notes = methods.revision_of(beliefs.space, observation, using, distance)
    return _restart(beliefs, line, partial(envelope, step), entries, notes)


def condition[M: (CredalSet, LowerProbability)](
    model: M, event: str | Event, *, using: Rule = "regular", location: Location | None = None
) -> M:
    """Condition a credal set, or a lower probability, on an event.

    Where the rule has no value, a credal set becomes empty, and a lower probability raises `Undefined`.

    >>> beliefs = CredalSet("mass a = 1/4", "mass {a, c} = 1/4", "mass {b, c} = 1/4", "mass b = 1/4", outcomes="a b c")
    >>> for rule in ("regular", "dempster", "geometric"):
    ...     print(condition(beliefs, "{a, b}", using=rule).probability("a"))
    [1/3, 2/3]
    1/2
    1/2
    >>> from exact import parameter
    >>> beliefs = parameter(CredalSet(outcomes="a b c"), "e", "[0, 1/2]").constrain("P(a) = P(b)", "P(a) >= e")
    >>> print(condition(beliefs, "{a, b}", using="natural").probability("a"))
    [0, 1] if e = 0, 1/2 if 0 < e <= 1/2

    Source: Walley (1991), Statistical Reasoning with Imprecise Probabilities, chapter 6 and appendix J.
    """
    rule = require_rule(str(using), location)
    if rule == "regular" or not (isinstance(model, CredalSet) and parameters_of_set(model)):
        return conditioning.condition(model, event, using=using, location=location)
    from exact.parameters.restarts import by_ratios, natural

    typed = model.space.event(event)
    bayes = Conditioning(model.space.grid, typed)
    restart = partial(natural, bayes) if rule == "natural" else partial(by_ratios, rule, typed)
    return _restart(model, f"condition on {event_text(typed)} using {rule}", restart)


def majorize(beliefs: CredalSet, *, location: Location | None = None) -> CredalSet:
    """Return all the distributions that respect the lower probability of every event.

    >>> majorize(CredalSet("P(a) >= 2*P(b)", outcomes="a b c")).base()
    ['P({a, c}) >= 2/3']

    Source: Chrisman (1996), section 3.
    """
    if not parameters_of_set(beliefs):
        return neighbourhoods.majorize(beliefs, location=location)
    from exact.parameters.restarts import core

    return _restart(beliefs, "majorize", core)
