"""Exact numbers: how they are read, written and enclosed."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from math import lcm, sumprod
from typing import Any, cast

from exact.core.errors import InputError, Location, Unknown

MAX_DIGITS = 10_000
# For what arithmetic makes. A number that is typed has room for its digits and its exponent.
MAX_BITS = 7 * MAX_DIGITS
DECIMAL = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
SIGNED_DECIMAL = re.compile(rf"[-+]?(?>{DECIMAL})")
_NUMBER = re.compile(rf"\s*([-+]?{DECIMAL})\s*(?:(%)|/\s*({DECIMAL}))?\s*")

Exact = Fraction | int | str | float | Decimal


class Symbolic(ABC):
    """Stands for any real number while a claim is being proved. Closed forms take it as they take a Fraction."""

    @staticmethod
    @abstractmethod
    def least(values: Sequence[Any]) -> Any:
        """Return the minimum as one term, where `min` would split the proof into cases."""


def least(values: Iterable[Fraction]) -> Fraction:
    listed: list[Any] = list(values)
    smallest: Fraction = next((value.least for value in listed if isinstance(value, Symbolic)), min)(listed)
    return smallest


# It is exact on integers, though its declared type is float.
dot = cast(Callable[[Iterable[int], Iterable[int]], int], sumprod)


@dataclass(frozen=True)
class Enclosure:
    """A real number, proven to lie between two rationals."""

    low: Fraction
    high: Fraction
    # A closed form that SymPy reads, where one is known.
    exact: str | None = field(default=None, compare=False)

    @classmethod
    def around(cls, low: Fraction, high: Fraction, digits: int = 30) -> Enclosure:
        """Round outwards, so that the ends are short and still enclose the number."""
        return cls(
            Fraction(_decimal(low, digits, ROUND_FLOOR)), Fraction(_decimal(high, digits, ROUND_CEILING))
        )

    def __neg__(self) -> Enclosure:
        return Enclosure(-self.high, -self.low, self.exact and f"-({self.exact})")

    def __float__(self) -> float:
        return float((self.low + self.high) / 2)

    def __str__(self) -> str:
        if (self.high - self.low) * 10**12 > max(abs(self.low), abs(self.high), Fraction(1, 10**12)):
            return f"{_decimal(self.low, 12, ROUND_FLOOR):g}..{_decimal(self.high, 12, ROUND_CEILING):g}"
        return f"≈{approximately((self.low + self.high) / 2, 12)}"


Real = Fraction | Enclosure


def ends(number: Real) -> tuple[Fraction, Fraction]:
    """Return the least and the greatest value that `number` may have."""
    return (number.low, number.high) if isinstance(number, Enclosure) else (number, number)


def exactly(number: Real) -> Fraction:
    if isinstance(number, Enclosure):
        raise Unknown(f"this needs exact bounds, and one is known only as {number}")
    return number


def decimal(text: str, location: Location | None = None) -> Fraction:
    """Read a decimal such as `0.1` or `1e-30` exactly."""
    digits, _, exponent = text.lower().partition("e")
    if len(digits) > MAX_DIGITS or len(exponent) > 8 or abs(int(exponent or 0)) > MAX_DIGITS:
        raise too_long(location)
    return Fraction(Decimal(text))


def too_long(location: Location | None) -> InputError:
    return InputError(location, f"this number has more than {MAX_DIGITS:,} digits", "write a shorter one")


def require_summable(numbers: Iterable[Fraction], location: Location | None) -> None:
    """Refuse, before they are added, numbers whose common denominator is too long."""
    common = 1
    for denominator in {number.denominator for number in numbers if type(number) is Fraction}:
        if (common := lcm(common, denominator)).bit_length() > MAX_BITS:
            raise too_long(location)


def rational(number: Exact) -> Fraction:
    """Return the rational that the user meant.

    >>> rational("10%") == rational("1/10") == rational(0.1) == Fraction(1, 10)
    True
    """
    if isinstance(number, Fraction | Symbolic):
        return number
    if isinstance(number, int):
        return Fraction(number)
    match = _NUMBER.fullmatch(str(number))
    if not match:
        raise InputError(None, f"{number!r} is not a number", "write it like 0.1, 1/10 or 10%")
    # A short float was typed as it prints. A long one is the rounded result of arithmetic.
    if isinstance(number, float) and len(Decimal(match[1]).normalize().as_tuple().digits) > 12:
        meant = Fraction(number).limit_denominator(10**6)
        raise InputError(None, f"the float {number} has been rounded", f'pass a string, such as "{meant}"')
    divisor = 100 if match[2] else decimal(match[3] or "1")
    if not divisor:
        raise InputError(None, f"{number!r} divides by zero", "give a denominator other than 0")
    return decimal(match[1]) / divisor


def written(number: Real | int) -> str:
    """Write a number as answers and certificates do.

    >>> written(Fraction(6, 20))
    '3/10'
    """
    if isinstance(number, Enclosure | Symbolic):
        return str(number)
    # Through Decimal, since str() refuses an integer of more than 4,300 digits.
    numerator = str(Decimal(number.numerator))
    return numerator if number.denominator == 1 else f"{numerator}/{Decimal(number.denominator)}"


def mentioned(number: Fraction | int) -> str:
    """Write a number in a remark. A symbol has no text, since a proof must not depend on any."""
    return "some number" if isinstance(number, Symbolic) else written(number)


def approximately(number: Fraction, digits: int = 4) -> str:
    """Write a few significant digits, as a help to the reader."""
    return format(_decimal(number, digits, None), "g")


def _decimal(number: Fraction, digits: int, rounding: str | None) -> Decimal:
    return Context(digits, rounding).divide(number.numerator, number.denominator)


def integers(numbers: Iterable[Fraction | int]) -> tuple[list[int], int]:
    """Return the numerators over the least common denominator, and that denominator."""
    listed = list(numbers)
    denominator = lcm(*(number.denominator for number in listed))
    return [number.numerator * (denominator // number.denominator) for number in listed], denominator
