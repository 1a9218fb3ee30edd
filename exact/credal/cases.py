"""Splits a formula whose comparisons are linear into cases, each a conjunction of assessments."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from math import prod

from exact.logic.formulas import TRUE, Assessment, Event, Gamble, gathered, negated
from exact.logic.polynomials import COMPARISONS, Term
from exact.solve.cells import normal_form

Case = tuple[Assessment, ...]


class NotLinear(Exception):
    """The message names what is not."""


class TooManyCases(Exception):
    """There are more cases than the caller allows."""


def linear_cases(formula: Term, holds: bool, most: int) -> list[Case]:
    """Return cases of which one is met exactly when the formula holds, or fails. Its conditions must be possible."""

    def cases(term: Term) -> list[Case]:
        if term.operator == "!=":
            return [(denial,) for denial in assessment_of(term._replace(operator="=")).negations()]
        if term.operator in COMPARISONS:
            return [(assessment_of(term),)]
        options = list(map(cases, term.parts))
        if term.operator == "and":
            return together(options, most)
        if sum(map(len, options)) > most:
            raise TooManyCases
        return [case for option in options for case in option]

    return cases(normal_form(formula, holds))


def together[T](options: Sequence[Sequence[Sequence[T]]], most: int) -> list[tuple[T, ...]]:
    """Return each way to join one case from each option."""
    if prod(map(len, options)) > most:
        raise TooManyCases
    return [tuple(item for case in chosen for item in case) for chosen in product(*options)]


def assessment_of(comparison: Term) -> Assessment:
    (left, first), (right, second) = map(_side, comparison.parts)
    if first and second and first != second:
        raise NotLinear("a comparison that mixes different conditions")
    difference = gathered((*left, *negated(right)))
    return Assessment(difference, first or second or TRUE, comparison.operator, Fraction(0))


def _side(term: Term) -> tuple[Gamble, Event | None]:
    """Return a gamble and its condition. A constant has none, since it goes with any."""
    if term.operator == "number":
        return ((term.value, TRUE),), None
    if term.operator != "E":
        raise NotLinear("this sentence")
    gamble, given = term.value
    return gamble, None if all(event == TRUE for _, event in gamble) else given
