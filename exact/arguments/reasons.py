"""Why an answer is what it is."""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from exact.arguments.combination import Deriver
from exact.arguments.derivation import Derivation
from exact.core.errors import NoAnswer
from exact.credal.answers import Culprit
from exact.credal.engine import culprits_of
from exact.credal.linear import End, LinearEngine
from exact.credal.sets import CredalSet
from exact.decision.rules import Option
from exact.defaults.individuals import about
from exact.defaults.lexicographic import preference_of
from exact.logic.formulas import (
    TRUE,
    Assessment,
    Event,
    Gamble,
    Polynomial,
    Sentence,
    indicator,
    negated,
    probability,
)
from exact.logic.parameters import parameters_in
from exact.logic.writing import event_text

_NONE = "there is no derivation to show"
_NOT_LINEAR = f"{_NONE}: one adds up linear sentences, and this answer rests on more than those"
_PARAMETRIC = f"{_NONE}: one needs fixed numbers, so put 'define' and a value in place of 'parameter'"
_NO_SUM = f"{_NONE} for this answer: ask why of a bound, or of 'entails'"


class Reasons(NamedTuple):
    """The derivations of an answer, or else a note of why there are none."""

    derivations: tuple[Derivation, ...] = ()
    notes: tuple[str, ...] = ()


def reasons(beliefs: CredalSet, kind: str, answer: Any, asked: Mapping[str, Any]) -> Reasons:
    """Explain the answer to a query, given that query's own arguments."""
    engine, sentence, quantity = beliefs._held, asked.get("sentence"), asked.get("quantity")
    subjects = [Polynomial(quantity)] if quantity else [sentence] if sentence else []
    if kind == "when" or hasattr(engine, "parameters") or parameters_in(*subjects):
        return Reasons(notes=(_PARAMETRIC,))
    polynomial = isinstance(sentence, Polynomial) or (quantity and quantity.operator != "E")
    if not isinstance(engine, LinearEngine) or engine.chain.links or polynomial:
        return Reasons(notes=(_NOT_LINEAR,))
    if kind.startswith(("lex", "zpartition")) or asked.get("utility") is not None:
        found: Iterable[Derivation | None] = _by_defaults(beliefs, kind, answer, asked)
    else:
        found = _by_sentences(Deriver(engine), kind, answer, asked)
    derivations = tuple(dict.fromkeys(filter(None, found)))
    return Reasons(derivations, () if derivations else (_NO_SUM,))


def _by_sentences(
    deriver: Deriver, kind: str, answer: Any, asked: Mapping[str, Any]
) -> Iterator[Derivation | None]:
    if kind in ("consistent", "entails", "possible") and getattr(answer, "witness", None) is not None:
        title = "counterexample" if kind == "entails" else "witness"
        yield Derivation(title, "this distribution meets every line", witness=answer.witness)
    elif kind == "bounds" and not isinstance(answer, NoAnswer):
        yield from _ends(deriver, *asked["quantity"].value)
    elif kind in ("repair", "conflicts"):
        # These have an answer of their own for an empty set, which one Dutch book would not explain.
        return
    elif deriver.engine.member is None:
        yield deriver.dutch_book()
    elif kind == "bounds":
        yield _impossible(deriver, asked["quantity"].value[1])
    elif kind == "possible":
        yield deriver.dutch_book(asked["sentence"])
    elif kind == "entails":
        # An equation is derived as two inequalities.
        for denial in (denial for stated in asked["sentence"].stated for denial in stated.negations()):
            (side,) = denial.negations()
            yield deriver.implication("it follows", side) or _impossible(deriver, side.given)
    elif kind == "best":
        for option in answer.options:
            yield from _of(option, _ends(deriver, asked["acts"][option.name], TRUE))
    elif kind == "coherent":
        read = deriver.engine.space.sentence
        for stated, corrected, *_ in answer.corrections:
            tighter = (bound for bound in read(corrected).stated if bound not in read(stated).stated)
            yield from (deriver.implication("corrected bound", bound) for bound in tighter)


def _by_defaults(
    beliefs: CredalSet, kind: str, answer: Any, asked: Mapping[str, Any]
) -> Iterator[Derivation]:
    if isinstance(answer, NoAnswer):
        yield Derivation("conflict", str(answer), rivals=getattr(answer.grounds, "conflict", ()))
    elif kind == "lex consistent" and not answer:
        yield Derivation("conflict", answer.notes[0], rivals=answer.conflict)
    elif kind == "lex":
        yield from _lexicographic(beliefs, asked["gamble"], asked["given"])
    elif kind == "best":
        for option in answer.options:
            yield from _of(option, _lexicographic(about(beliefs, option.name), asked["utility"], TRUE))


def _of(option: Option, derivations: Iterable[Derivation | None]) -> Iterator[Derivation]:
    """Name the choice in the derivations of its bounds, and end with what the rule makes of it."""
    yield from (each._replace(title=f"{each.title} for {option.name}") for each in derivations if each)
    yield Derivation(f"choice {option.name} is {'in' if option.chosen else 'out'}", option.reason)


def _impossible(deriver: Deriver, event: Event) -> Derivation | None:
    return deriver.implication(
        "the condition is impossible", Assessment(indicator(event), TRUE, "<=", Fraction(0))
    )


def _end(deriver: Deriver, end: End, gamble: Gamble, given: Event, upper: bool) -> Derivation | None:
    relation = ("<" if upper else ">") + ("=" if end.member is None else "")
    goal = Assessment(gamble, given, relation, -end.value if upper else end.value)
    found = deriver.implication(f"{'upper' if upper else 'lower'} bound", goal, end.multipliers)
    return found and found._replace(witness=deriver.engine.distribution(end.witness))


def _ends(deriver: Deriver, gamble: Gamble, given: Event) -> Iterator[Derivation | None]:
    for upper, end in zip((False, True), deriver.engine.ends(gamble, given), strict=True):
        yield _end(deriver, end, gamble, given, upper)


def _lexicographic(beliefs: CredalSet, gamble: Gamble, given: Event) -> Iterator[Derivation]:
    preference = preference_of(beliefs, given)
    certain = [] if given == TRUE else [Culprit(f"{event_text(given)} is taken as certain", None)]
    for default, rivals in preference.overriding():
        (own,), lines = culprits_of(default), (culprit for line in rivals for culprit in culprits_of(line))
        remark = "it cannot hold with these, and giving up any default among them instead would cost at least as much"
        yield Derivation("overridden", own.text, rivals=(*certain, *lines), remark=remark)
    for upper, each in ((False, gamble), (True, negated(gamble))):
        side = preference.side(each)
        engine = preference.without(side.overridden, Sentence((probability(given, "=", 1),)))
        if found := _end(Deriver(engine), side.end, gamble, given, upper):
            yield found
