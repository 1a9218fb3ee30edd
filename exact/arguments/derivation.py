"""A derivation: some inequalities, each times a number, that add up to a conclusion."""

from fractions import Fraction
from typing import NamedTuple

from exact.core.errors import Location
from exact.credal.answers import Culprit
from exact.credal.distribution import Distribution
from exact.logic.formulas import MIRROR, TRUE, Assessment, Gamble, Sentence, gathered, negated
from exact.logic.writing import sentence_text


def inequality(gamble: Gamble, relation: str, flipped: bool = False) -> Assessment:
    """Write `E(gamble) relation 0` with its constant on the right; if `flipped`, with both sides negated."""
    terms = gathered(negated(gamble) if flipped else gamble)
    constant = sum((c for c, event in terms if event == TRUE), Fraction(0))
    rest = tuple(sorted((term for term in terms if term[1] != TRUE), key=lambda term: term[0] < 0))
    return Assessment(rest, TRUE, MIRROR[relation] if flipped else relation, -constant)


def assessment_text(assessment: Assessment) -> str:
    if not assessment.gamble and assessment.given == TRUE:
        return sentence_text(Sentence((assessment,))).replace("E(0)", "0")
    return sentence_text(Sentence((assessment,)))


class Premise(NamedTuple):
    """`inequality` is `stated`, multiplied out and taken back before any step. Without that, it always holds."""

    multiplier: Fraction
    inequality: Assessment
    stated: str = ""
    location: Location | None = None
    # In a Dutch book, what the sentence commits one to.
    bet: str = ""


class Derivation(NamedTuple):
    """The premises add up to `total`, which says what `conclusion` does. A `witness` shows that no more follows.

    For an overridden default there are no premises, and `rivals` are the lines that leave no room for it.
    """

    title: str
    conclusion: str
    premises: tuple[Premise, ...] = ()
    total: Assessment | None = None
    witness: Distribution | None = None
    rivals: tuple[Culprit, ...] = ()
    remark: str = ""
