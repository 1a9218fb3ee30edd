"""Why an answer is what it is."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from exact.arguments.combination import Deriver
from exact.arguments.derivation import Derivation
from exact.core.errors import Inconsistent, NoAnswer
from exact.credal.answers import Culprit
from exact.credal.engine import culprits_of
from exact.credal.linear import End, LinearEngine
from exact.credal.sets import CredalSet
from exact.defaults.lexicographic import preference_of
from exact.logic.formulas import TRUE, Assessment, Event, Gamble, Sentence, indicator, negated, probability
from exact.logic.writing import event_text

KINDS = ("bounds", "consistent", "entails", "possible", "lex")
NO_DERIVATION = (
    "there is no derivation to show: one adds up linear sentences, and this answer rests on more than those"
)


def reasons(beliefs: CredalSet, kind: str, answer: Any, **asked: Any) -> tuple[Derivation, ...] | None:
    """Explain the answer to a query, given that query's own arguments. None if no sum of sentences can."""
    engine, sentence, quantity = beliefs._held, asked.get("sentence"), asked.get("quantity")
    polynomial = (sentence and not isinstance(sentence, Sentence)) or (quantity and quantity.operator != "E")
    if not isinstance(engine, LinearEngine) or engine.chain.links or polynomial:
        return None
    if kind == "lex":
        return tuple(_lexicographic(beliefs, answer, asked["gamble"], asked["given"]))
    deriver = Deriver(engine)
    if getattr(answer, "witness", None) is not None:
        title = "counterexample" if kind == "entails" else "witness"
        return (Derivation(title, "this distribution meets every line", witness=answer.witness),)
    if isinstance(answer, Inconsistent) or (
        not (quantity and not isinstance(answer, NoAnswer)) and engine.member is None
    ):
        found = [deriver.dutch_book()]
    elif quantity and isinstance(answer, NoAnswer):
        found = [_impossible(deriver, quantity.value[1])]
    elif quantity:
        found = list(_ends(deriver, engine.ends(*quantity.value), *quantity.value))
    elif kind == "possible":
        found = [deriver.dutch_book(sentence)]
    else:
        sides = (
            denial.negations()[0] for stated in asked["sentence"].stated for denial in stated.negations()
        )
        found = [
            deriver.implication("it follows", side) or _impossible(deriver, side.given) for side in sides
        ]
    return tuple(dict.fromkeys(filter(None, found)))


def _impossible(deriver: Deriver, event: Event) -> Derivation | None:
    return deriver.implication(
        "the condition is impossible", Assessment(indicator(event), TRUE, "<=", Fraction(0))
    )


def _end(deriver: Deriver, end: End, gamble: Gamble, given: Event, upper: bool) -> Derivation | None:
    relation = "><"[upper] + "=" * (end.member is None)
    goal = Assessment(gamble, given, relation, -end.value if upper else end.value)
    found = deriver.implication(f"{'upper' if upper else 'lower'} bound", goal, end.multipliers)
    return found and found._replace(witness=deriver.engine.distribution(end.witness))


def _ends(deriver: Deriver, ends: list[End], gamble: Gamble, given: Event) -> Iterator[Derivation | None]:
    return (_end(deriver, end, gamble, given, bool(upper)) for upper, end in enumerate(ends))


def _lexicographic(beliefs: CredalSet, answer: Any, gamble: Gamble, given: Event) -> Iterator[Derivation]:
    if isinstance(answer, NoAnswer):
        yield Derivation("conflict", str(answer), rivals=answer.grounds.conflict)
        return
    preference = preference_of(beliefs, given)
    certain = [Culprit(f"{event_text(given)} is taken as certain", None)] * (given != TRUE)
    for default, rivals in preference.overriding():
        (own,), lines = culprits_of(default), (culprit for line in rivals for culprit in culprits_of(line))
        remark = "it cannot hold with these, and giving up any default among them instead would cost at least as much"
        yield Derivation("overridden", own.text, rivals=(*certain, *lines), remark=remark)
    for upper, each in enumerate((gamble, negated(gamble))):
        side = preference.side(each)
        engine = preference.without(side.overridden, Sentence((probability(given, "=", 1),)))
        if found := _end(Deriver(engine), side.end, gamble, given, bool(upper)):
            yield found
