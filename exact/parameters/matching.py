"""Whether an answer is the expected one at every value of the parameters."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import NamedTuple

from exact.logic.formulas import TRUE
from exact.logic.meaning import Meaning
from exact.logic.nonlinear import _formula
from exact.logic.parameters import Parameter
from exact.logic.polynomials import COMPARISONS, Term, value_of
from exact.logic.syntax import Node
from exact.parameters.answers import Condition, Piece
from exact.solve.quotients import Number, Quotient, Sign, from_polys, quotient, span_of, symbol, traced
from exact.solve.roots import Point, Root, Span

# Sees some values of the parameters through their signs.
Predicate = Callable[[Sign], bool]


class Expected(NamedTuple):
    """Bounds with their brackets, or a reason, at the values that meet `applies`."""

    ends: tuple[Number, ...]
    brackets: str
    reason: str | None
    applies: Predicate


def _defined(number: Number, sign: Sign) -> bool:
    return not isinstance(number, Quotient) or bool(
        sign(quotient(number.parameters, number.bottom, number.bottom**0))
    )


def read_condition(meaning: Meaning, node: Node) -> Predicate:
    """Read comparisons of numbers, under any connectives. One that divides by zero is false."""

    def number(term: Term) -> Number:
        if term.operator == "number":
            return term.value
        if term.operator != "E" or any(x != TRUE for x in (term.value[1], *(e for _, e in term.value[0]))):
            raise node.error(
                "this condition is not about the parameters alone", "write one such as 1/5 <= e <= 2/5"
            )
        return sum(c for c, _ in term.value[0])

    def compiled(term: Term) -> Term:
        if term.operator in COMPARISONS:
            return Term("test", (), (term.operator, number(term.parts[0]) - number(term.parts[1])))
        return term._replace(parts=tuple(map(compiled, term.parts)))

    formula = compiled(_formula(meaning, node))

    def holds(sign: Sign) -> bool:
        def leaf(term: Term) -> Fraction:
            relation, difference = term.value
            return Fraction(_defined(difference, sign) and COMPARISONS[relation](sign(difference), 0))

        return bool(value_of(formula, leaf))

    return holds


def _side(parameter: Parameter, point: Point, sign: Sign) -> int:
    """Return the sign of the parameter minus the point."""
    if not isinstance(point, Root):
        return sign(symbol(parameter) - point)
    if (side := _side(parameter, point.low, sign)) <= 0 or _side(parameter, point.high, sign) >= 0:
        return 1 if side > 0 else -1
    return -point.below * sign(from_polys(parameter, point.minimal, point.minimal**0))


def _inside(parameter: Parameter, span: Span, sign: Sign) -> bool:
    return (
        _side(parameter, span.low, sign) >= span.low_open
        and -_side(parameter, span.high, sign) >= span.high_open
    )


def _always(parameters: tuple[Parameter, ...], holds: Predicate) -> bool:
    if len(parameters) == 1:
        return all(result for _, result in traced(span_of(parameters[0]), holds))
    from exact.solve.regions import always

    return always(parameters, holds)


def same_condition(answer: Condition, expected: Predicate, parameters: tuple[Parameter, ...]) -> bool:
    def holds(sign: Sign) -> bool:
        return any(_inside(answer.parameters[0], span, sign) for span in answer.spans) or any(
            all(COMPARISONS[relation](sign(number), 0) for number, relation in case) for case in answer.cases
        )

    return _always(parameters, lambda sign: holds(sign) == expected(sign))


def same_pieces(
    pieces: Iterable[Piece], expected: Iterable[Expected], parameters: tuple[Parameter, ...]
) -> bool:
    """At each value, the first expectation that applies is the one that counts."""

    def agree(sign: Sign) -> bool:
        piece = next(piece for piece in pieces if _inside(piece.parameter, piece.span, sign))
        wanted = next((each for each in expected if each.applies(sign)), None)
        if wanted is None or wanted.reason or piece.reason:
            return wanted is not None and wanted.reason == piece.reason
        return wanted.brackets == "[("[piece.lower_open] + "])"[piece.upper_open] and all(
            _defined(x, sign) and not sign(x - y) for x, y in zip(wanted.ends, piece.ends, strict=True)
        )

    return _always(parameters, agree)
