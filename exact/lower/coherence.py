"""Williams's coherence and natural extension, in which a condition of probability 0 excuses nothing.

Source: Walley, Pelessoni and Vicig (2004), Direct algorithms for checking consistency and making
inferences from conditional probability assessments.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from exact.core.errors import Inconsistent, Location, Undefined
from exact.core.numbers import Exact, Real, ends, rational, written
from exact.credal.answers import Bounds, Culprit, Decision
from exact.credal.chain import Chain
from exact.credal.engine import Engine
from exact.credal.linear import LinearEngine
from exact.credal.sets import CredalSet, require_beliefs
from exact.logic.formulas import TRUE, Assessment, Event, Gamble, Sentence, joined, probability
from exact.logic.space import Space
from exact.logic.writing import event_text, expectation_text, sentence_text
from exact.solve.lp import never_positive


class Correction(NamedTuple):
    """A sentence with a bound that is not tight, and that sentence with the bounds that the others imply."""

    stated: str
    corrected: str
    bounds: Bounds
    location: Location | None


@dataclass(frozen=True, eq=False, repr=False)
class Coherence(Decision):
    """Whether sentences are coherent. If not, there is a `conflict`, or there are `corrections`."""

    corrections: tuple[Correction, ...] = ()


def _sentences(engine: Engine) -> list[Sentence]:
    return [line for line in engine.chain.latest if isinstance(line, Sentence)]


def _silent(engine: Engine, sentences: Sequence[Sentence], among: Assessment) -> list[Sentence] | None:
    """Return the sentences whose conditions have probability 0 in all members that meet `among`; None if none do."""
    stage = engine.stage
    premises = [*engine.chain.constraints, stage.constraint(among), stage.positive()]
    if engine.find(premises).measure is None:
        return None
    conditional = [(sentence, given) for sentence in sentences for given in sentence.conditions]
    forms = [stage.positive(given).form for _, given in conditional]
    return [conditional[i][0] for i in never_positive(forms, premises, engine.find)]


def _layer(space: Space, sentences: Sequence[Sentence]) -> Engine:
    return LinearEngine(space, Chain(space.grid, sentences), certifiable=False)


def _loses(engine: Engine, sentences: Sequence[Sentence]) -> Sequence[Sentence]:
    """Return sentences that cannot hold once any of their conditions occurs: they incur partial loss."""
    among = probability(TRUE, ">", 0)
    while (silent := _silent(engine, sentences, among)) is not None:
        if not silent:
            return []
        sentences, engine = silent, _layer(engine.space, silent)
        among = probability(joined("or", (given for each in silent for given in each.conditions)), ">", 0)
    return sentences


def _extension(engine: Engine, gamble: Gamble, given: Event) -> Bounds:
    """Drop the sentences that can be met away from `given`, since they say nothing about what happens within it."""
    sentences, first = _sentences(engine), engine
    while given != TRUE and (silent := _silent(engine, sentences, probability(given, "<=", 0))) is not None:
        if engine is not first and len(silent) == len(sentences):
            break
        sentences, engine = silent, _layer(engine.space, silent)
    return engine.bounds(gamble, given)


def _parts(engine: Engine) -> list[Engine]:
    """Independent groups are coherent just when each is."""
    factors = getattr(engine, "factors", None)
    return [engine] if factors is None else [factor.engine for factor in factors if not engine.stage.steps]


def _partial_loss(engine: Engine) -> tuple[Culprit, ...]:
    losing = list(_loses(engine, _sentences(engine)))
    for sentence in losing[::-1]:
        rest = [other for other in losing if other is not sentence]
        losing = rest if rest and _loses(_layer(engine.space, rest), rest) else losing
    return tuple(Culprit(sentence_text(sentence), sentence.location) for sentence in losing)


def _corrections(engine: Engine, sentence: Sentence) -> list[Correction]:
    quantities: dict[tuple[Gamble, Event], list[Assessment]] = {}
    for assessment in sentence.stated:
        quantities.setdefault((assessment.gamble, assessment.given), []).append(assessment)
    corrections = []
    for (gamble, given), stated in quantities.items():
        bounds = _extension(engine, gamble, given)
        tight = [_tightened(assessment, bounds) for assessment in stated]
        if tight != stated:
            before, after = (sentence_text(Sentence(tuple(each))) for each in (stated, tight))
            corrections.append(Correction(before, after, bounds, sentence.location))
    return corrections


def _tightened(assessment: Assessment, bounds: Bounds) -> Assessment:
    if assessment.relation == "=":
        return assessment
    side = assessment.relation[0]
    bound, is_open = (
        (ends(bounds.lower)[0], bounds.lower_open)
        if side == ">"
        else (ends(bounds.upper)[1], bounds.upper_open)
    )
    return (
        assessment
        if bound == assessment.bound
        else assessment._replace(relation=side + "=" * (not is_open), bound=bound)
    )


def coherent(beliefs: CredalSet) -> Coherence:
    """Tell whether the sentences since the last step are consistent, and each bound that they state is tight.

    >>> answer = coherent(CredalSet("P(a) >= 1/2", "P(a or b) >= 1/4"))
    >>> bool(answer), answer.corrections[0].corrected
    (False, 'P(a or b) >= 1/2')
    """
    require_beliefs(beliefs)

    def decide() -> Coherence:
        if beliefs._engine.member is None:
            return Coherence(False, conflict=beliefs._engine.consistent.conflict)
        parts = _parts(beliefs._engine)
        for part in parts:
            part.require_convex("'coherent'")
        if conflict := next(filter(None, map(_partial_loss, parts)), ()):
            return Coherence(
                False, conflict=conflict, notes=("these lose for sure if any of their conditions occurs",)
            )
        # A step that starts a new set induces sentences, which the user never stated.
        stated = set(map(id, beliefs._history))
        own = ((part, each) for part in parts for each in _sentences(part) if id(each) in stated)
        corrections = [correction for part, sentence in own for correction in _corrections(part, sentence)]
        return Coherence(not corrections, corrections=tuple(corrections))

    return beliefs._ask(lambda: "coherent", decide)


def natural_extension(beliefs: CredalSet, gamble: str, *, given: str = "true") -> Bounds:
    """Return the bounds that the sentences imply by Williams's coherence, even if `given` has probability 0.

    >>> print(natural_extension(CredalSet("P(b) = 0", "P(a | b) >= 3/4"), "[a]", given="b"))
    [3/4, 1]
    """
    require_beliefs(beliefs)
    engine, terms, condition = beliefs._engine, beliefs.space.gamble(gamble), beliefs.space.event(given)
    engine.require_convex("natural extension")
    engine.require_member()
    if conflict := _partial_loss(engine):
        raise Inconsistent(
            "the sentences lose for sure if any of their conditions occurs",
            Decision(False, conflict=conflict),
        )
    if not CredalSet(space=beliefs.space).possible(Sentence((probability(condition, ">", 0),))):
        raise Undefined(
            f"{event_text(condition)} is impossible, so {expectation_text(terms, condition)} has no value"
        )
    return replace(_extension(engine, terms, condition), backing=engine.unchecked)


class LowerPrevision:
    """Buying prices for some gambles, and selling prices for some. A gamble may end in `| condition`.

    >>> prices = LowerPrevision({"4*[a] + [b]": 2, "[a]": 0}, Space(outcomes="a b c"), upper={"[c]": "1/2"})
    >>> bool(prices.avoids_sure_loss()), bool(prices.coherent()), prices("[a]")
    (True, False, Fraction(1, 3))

    Source: Walley (1991), Statistical Reasoning with Imprecise Probabilities, chapters 2 and 3.
    """

    def __init__(
        self, lower: Mapping[str, Exact], space: Space, *, upper: Mapping[str, Exact] | None = None
    ) -> None:
        prices = [
            (g, relation, x)
            for relation, side in ((">=", lower), ("<=", upper or {}))
            for g, x in side.items()
        ]
        self.space = space
        self._core = CredalSet(
            *(f"E({g}) {relation} {written(rational(x))}" for g, relation, x in prices), space=space
        )

    def core(self) -> CredalSet:
        """Return the distributions that respect every price."""
        return self._core

    def avoids_sure_loss(self) -> Decision:
        return self._core.consistent()

    def coherent(self) -> Coherence:
        return coherent(self._core)

    def __call__(self, gamble: str, *, given: str = "true") -> Real:
        """Return the natural extension: the highest buying price that the stated ones imply."""
        return natural_extension(self._core, gamble, given=given).lower

    def upper(self, gamble: str, *, given: str = "true") -> Real:
        return natural_extension(self._core, gamble, given=given).upper

    def __repr__(self) -> str:
        return f"<LowerPrevision {self._core}>"
