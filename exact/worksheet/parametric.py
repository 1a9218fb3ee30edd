"""Queries below a `parameter` line."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from exact.credal.answers import Bounds
from exact.credal.sets import CredalSet
from exact.logic.formulas import Polynomial
from exact.logic.parameters import Parameter, parameters_in
from exact.logic.polynomials import Term
from exact.parameters.answers import Piece, Piecewise
from exact.parameters.sets import parameters_of_set, with_parameters
from exact.solve.quotients import span_of

KINDS = ("bounds", "consistent", "entails", "possible", "when")


def for_every_value(
    call: Callable[..., Any], kind: str, parameters: Sequence[Parameter], beliefs: CredalSet, **arguments: Any
) -> Any:
    """Answer a query of a set that may not yet have been given these parameters."""
    asked = parameters_in(*(Polynomial(x) if isinstance(x, Term) else x for x in arguments.values()))
    if kind == "when" or asked or parameters_of_set(beliefs):
        return call(with_parameters(beliefs, parameters), **arguments)
    value = call(beliefs, **arguments)
    # Bounds that are the same for every value are one piece, and keep their certificate.
    piece = only_piece(value, parameters[0]) if type(value) is Bounds else None
    return Piecewise(parameters[0], (piece,), notes=value.notes, backing=value.backing) if piece else value


def only_piece(bounds: Bounds, parameter: Parameter) -> Piece | None:
    """Return fixed bounds as a piece over the whole range; None if an end is not known exactly."""
    if not all(isinstance(end, Fraction) for end in bounds):
        return None
    if bounds.lower_open is None or bounds.upper_open is None:
        return None
    return Piece(parameter, span_of(parameter), tuple(bounds), bounds.lower_open, bounds.upper_open)
