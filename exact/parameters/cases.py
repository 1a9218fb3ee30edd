"""Splits a sentence with connectives into cases that are linear."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import islice, product
from typing import TypeVar

from exact.core.errors import InputError, Location, Unknown
from exact.logic.formulas import TRUE, Assessment, Event, Gamble, Polynomial, Sentence, negated, probability
from exact.logic.polynomials import COMPARISONS, Term

T = TypeVar("T")

MAX_CASES = 256


def not_linear(what: str, location: Location | None = None) -> InputError:
    return InputError(
        location,
        f"{what} is not linear in the probabilities, and with a parameter it must be",
        "compare sums of probabilities that share one condition, or fix the parameter with 'define'",
    )


def together(alternatives: Iterable[Sequence[Sequence[T]]]) -> list[list[T]]:
    """Return each way to take one case from each."""
    cases = [[x for case in chosen for x in case] for chosen in islice(product(*alternatives), MAX_CASES + 1)]
    if len(cases) > MAX_CASES:
        raise Unknown(f"with a parameter, the sentences may split into at most {MAX_CASES} cases")
    return cases


def cases_of(sentence: Sentence | Polynomial, holds: bool) -> list[list[Assessment]]:
    """Return the ways for a sentence to hold, or to fail, while its conditions are possible."""
    if isinstance(sentence, Sentence):
        conditions: Iterable[Event] = sentence.conditions
        stated = sentence.assessments
        cases = [list(stated)] if holds else [[denial] for each in stated for denial in each.negations()]
    else:
        conditions = {term.value[1]: None for term in sentence.formula.walk() if term.operator == "E"}
        try:
            cases = _cases(sentence.formula, holds)
        except InputError as error:
            raise error.at(sentence.location) from None
    return [[*case, *(probability(given, ">", 0) for given in conditions if given != TRUE)] for case in cases]


def _cases(term: Term, holds: bool) -> list[list[Assessment]]:
    kind, parts = term.operator, term.parts
    if kind in COMPARISONS:
        (left, first), (right, second) = map(_linear, parts)
        if first and second and first != second:
            raise not_linear("a comparison that mixes different conditions")
        stated = Assessment((*left, *negated(right)), first or second or TRUE, kind.lstrip("!"), Fraction(0))
        return [[stated]] if holds != (kind == "!=") else [[denial] for denial in stated.negations()]
    if kind == "not":
        return _cases(parts[0], not holds)
    if kind in ("<->", "xor"):
        agree = holds == (kind == "<->")
        ways = (together([_cases(parts[0], side), _cases(parts[1], side == agree)]) for side in (True, False))
        return together([[case for way in ways for case in way]])
    each = [_cases(part, holds != (kind == "->" and not k)) for k, part in enumerate(parts)]
    return together(each if holds == (kind == "and") else [[case for cases in each for case in cases]])


def _linear(term: Term) -> tuple[Gamble, Event | None]:
    """Return a gamble and its condition. A number goes with any condition."""
    if term.operator == "number":
        return ((term.value, TRUE),), None
    if term.operator != "E":
        raise not_linear("this sentence")
    gamble, given = term.value
    return gamble, None if all(event == TRUE for _, event in gamble) else given
