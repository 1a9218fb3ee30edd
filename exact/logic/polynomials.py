"""Sentences that are not linear: arithmetic on probabilities, under any connectives."""

import operator
from collections.abc import Callable, Iterator
from fractions import Fraction
from math import prod
from typing import Any, NamedTuple

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
_FOLDS: dict[str, Callable[[Any], Any]] = {"+": sum, "*": prod, "and": all, "or": any}
_OPERATIONS: dict[str, Callable[..., Any]] = {
    **COMPARISONS,
    "/": operator.truediv,
    "not": operator.not_,
    "->": operator.le,
    "<->": operator.eq,
    "xor": operator.ne,
}


class Term(NamedTuple):
    """A quantity, or a formula about quantities.

    `+` and `*` have any number of parts, and `/` and each of `COMPARISONS` two. `and` and `or` have any
    number, `not` one, and `->`, `<->` and `xor` two. The leaves have a `value`: for `number` a fraction;
    for `E` a gamble and its condition; and for `mass` the position of one of a problem's linear forms.
    """

    operator: str
    parts: tuple[Term, ...] = ()
    value: Any = None

    def walk(self) -> Iterator[Term]:
        """Yield each part before the term that holds it."""
        for part in self.parts:
            yield from part.walk()
        yield self


def constant(value: Fraction | int) -> Term:
    return Term("number", (), Fraction(value))


ZERO = constant(0)


def value_of(term: Term, leaf: Callable[[Term], Fraction]) -> Any:
    """Return a quantity's value or a formula's truth. Dividing by zero raises, under any connective."""
    if term.value is not None:
        return term.value if term.operator == "number" else leaf(term)
    parts = [value_of(part, leaf) for part in term.parts]
    return _FOLDS[term.operator](parts) if term.operator in _FOLDS else _OPERATIONS[term.operator](*parts)
