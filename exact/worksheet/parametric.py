"""Queries below a `parameter` line, and the values that may be expected of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from exact.core.errors import InputError
from exact.credal.answers import Bounds
from exact.credal.sets import CredalSet
from exact.logic.formulas import Polynomial
from exact.logic.meaning import Meaning
from exact.logic.nonlinear import read_sentence
from exact.logic.parameters import Parameter, parameters_in
from exact.logic.polynomials import Term
from exact.logic.syntax import Parser
from exact.parameters.answers import Piece, Piecewise
from exact.parameters.sets import parameters_of_set, when, when_consistent, when_possible, with_parameters
from exact.solve.quotients import span_of

Ask = Callable[[CredalSet], Any]

KINDS = ("bounds", "consistent", "entails", "possible", "when")


def read_when(parser: Parser, meaning: Meaning) -> tuple[Ask, str]:
    """Return the call, and what it means."""
    if not meaning.parameters:
        raise parser.next.error("'when' needs a parameter", "declare one above, as in: parameter e in [0, 1]")
    if parser.accept("consistent"):
        return when_consistent, "the values at which the set is not empty"
    if parser.accept("possible"):
        sentence = read_sentence(meaning, parser.expression())
        return partial(when_possible, sentence=sentence), "the values at which some distribution satisfies it"
    parser.accept("entails")
    return partial(
        when, sentence=read_sentence(meaning, parser.expression())
    ), "the values at which it is entailed"


def for_every_value(ask: Ask, kind: str, why: bool, parameters: Sequence[Parameter]) -> Ask:
    """Return the same query, of a set that may not yet have been given these parameters."""
    keywords = getattr(ask, "keywords", {})
    asked = parameters_in(*(Polynomial(x) if isinstance(x, Term) else x for x in keywords.values()))

    def answer(beliefs: CredalSet, **_: object) -> Any:
        if kind == "when" or asked or parameters_of_set(beliefs):
            if why:
                problem = "'why' needs fixed numbers, and this depends on a parameter"
                raise InputError(None, problem, f"fix a value: define {parameters[0].name} = ...")
            return ask(with_parameters(beliefs, parameters))
        value = ask(beliefs)
        if why or type(value) is not Bounds or not all(isinstance(end, Fraction) for end in value):
            return value
        if value.lower_open is None or value.upper_open is None:
            return value
        piece = Piece(parameters[0], span_of(parameters[0]), tuple(value), value.lower_open, value.upper_open)
        return Piecewise(parameters[0], (piece,), notes=value.notes, backing=value.backing)

    return partial(answer, **keywords)
