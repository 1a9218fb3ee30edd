"""Variables whose values are numbers, or the ranges between some cuts."""

from collections.abc import Sequence
from decimal import Context, Decimal
from fractions import Fraction
from itertools import pairwise

from exact.core.errors import Location
from exact.core.numbers import MAX_DIGITS, decimal, written
from exact.logic.formulas import Variable
from exact.logic.syntax import is_numeral


class Numeric(Variable):
    """A table's numeric column. Its values are all from `numeral`, or all from `ranges`."""


def numeral(number: Fraction) -> str:
    """Return a number's one spelling as a value.

    >>> numeral(Fraction("1.0")), numeral(Fraction("-.70")), numeral(Fraction(1, 3))
    ('1', '-0.7', '1/3')
    """
    if not _terminates(number):
        return written(number)
    return format(Context(3 * MAX_DIGITS).divide(number.numerator, number.denominator), "f")


def respelt(value: str, location: Location | None) -> str:
    """Return a value as a numeric column spells it, if it is a number."""
    return numeral(decimal(value, location)) if is_numeral(value.removeprefix("-")) else value


def _number(text: str) -> Fraction:
    # Through Decimal, since int() refuses over 4,300 digits.
    numerator, _, denominator = text.partition("/")
    return Fraction(Decimal(numerator)) / Fraction(Decimal(denominator or 1))


def _terminates(number: Fraction) -> bool:
    return pow(10, number.denominator.bit_length(), number.denominator) == 0


def ranges(cuts: Sequence[Fraction]) -> tuple[str, ...]:
    """Name the ranges between some rising cuts. Each cut belongs to the range above it.

    >>> ranges([Fraction(40), Fraction(60)])
    ('<40', '40..60', '>=60')
    """
    names = list(map(numeral, cuts))
    return (f"<{names[0]}", *(f"{low}..{high}" for low, high in pairwise(names)), f">={names[-1]}")


def side(value: str, number: Fraction) -> set[str]:
    """Return those of `<`, `=` and `>` that can hold between what a value stands for and a number."""
    if value.startswith("<"):
        low, high = None, _number(value[1:])
    elif value.startswith(">="):
        low, high = _number(value[2:]), None
    elif ".." in value:
        low, high = map(_number, value.split(".."))
    else:
        point = _number(value)
        return {"<" if point < number else ">" if point > number else "="}
    signs = set()
    if low is None or low < number:
        signs.add("<")
    if high is None or high > number:
        signs.add(">")
        if low is None or low <= number:
            signs.add("=")
    return signs
