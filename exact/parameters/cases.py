"""Splits a sentence with connectives into cases that are linear."""

from collections.abc import Iterable

from exact.core.errors import InputError, Location, Unknown
from exact.credal.cases import Case, NotLinear, TooManyCases, linear_cases
from exact.logic.formulas import TRUE, Event, Polynomial, Sentence, probability

MAX_CASES = 256


def not_linear(what: str, location: Location | None = None) -> InputError:
    return InputError(
        location,
        f"{what} is not linear in the probabilities, and with a parameter it must be",
        "compare sums of probabilities that share one condition, or fix the parameter with 'define'",
    )


def too_many_cases() -> Unknown:
    return Unknown(f"with a parameter, the sentences may split into at most {MAX_CASES} cases")


def cases_of(sentence: Sentence | Polynomial, holds: bool) -> list[Case]:
    """Return the ways for a sentence to hold, or to fail, while its conditions are possible."""
    if isinstance(sentence, Sentence):
        conditions: Iterable[Event] = sentence.conditions
        stated = sentence.assessments
        cases = [stated] if holds else [(denial,) for each in stated for denial in each.negations()]
    else:
        conditions = {term.value[1]: None for term in sentence.formula.walk() if term.operator == "E"}
        try:
            cases = linear_cases(sentence.formula, holds, MAX_CASES)
        except NotLinear as what:
            raise not_linear(str(what), sentence.location) from None
        except TooManyCases:
            raise too_many_cases() from None
    possible = [probability(given, ">", 0) for given in conditions if given != TRUE]
    return [(*case, *possible) for case in cases]
