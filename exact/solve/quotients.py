"""Rational functions of the parameters, in lowest terms. One that is constant is a Fraction instead."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cached_property
from math import prod
from typing import Any

from flint import fmpq_poly, fmpz_mpoly_ctx, fmpz_poly

from exact.core.errors import InputError
from exact.core.numbers import written
from exact.logic.parameters import Parameter, Varying
from exact.solve.roots import Point, Poly, Root, Span, cover, joined, point_text, sign_at, sign_of

# A Fraction or a Quotient.
Number = Any
# Gives the sign of a number at some values of the parameters.
Sign = Callable[[Number], int]

MAX_DEGREE = 200


def _ring(parameters: tuple[Parameter, ...]) -> Any:
    return fmpz_mpoly_ctx.get(tuple(f"x{p.name.encode().hex()}" for p in parameters), "deglex")


def span_of(parameter: Parameter) -> Span:
    return Span(*parameter[1:])


def symbol(parameter: Parameter) -> Number:
    """Return the number that a parameter stands for.

    >>> e = symbol(Parameter("e", Fraction(0), Fraction(1)))
    >>> print((1 - e * e) / (2 - 2 * e), e / e)
    1/2 + e/2 1
    """
    ring = _ring((parameter,))
    return Quotient((parameter,), ring.gen(0), ring.constant(1))


def quotient(parameters: tuple[Parameter, ...], top: Any, bottom: Any) -> Number:
    if bottom.is_zero():
        raise ZeroDivisionError("division by zero")
    common = top.gcd(bottom)
    top, bottom = top / common, bottom / common
    if bottom.coeffs()[-1] < 0:
        top, bottom = -top, -bottom
    used = tuple(
        p for p, a, b in zip(parameters, top.degrees(), bottom.degrees(), strict=True) if max(a, b) > 0
    )
    if not used:
        return Fraction(int(sum(top.coeffs())), int(bottom.coeffs()[0]))
    if used != parameters:
        top, bottom = (poly.project_to_context(_ring(used)) for poly in (top, bottom))
    return Quotient(used, top, bottom)


def from_polys(parameter: Parameter, top: Poly, bottom: Poly) -> Number:
    ring = _ring((parameter,))
    polys = (ring.from_dict({(n,): c for n, c in enumerate(poly.coeffs()) if c}) for poly in (top, bottom))
    return quotient((parameter,), *polys)


def polys_of(number: Number) -> tuple[Poly, Poly]:
    """Return the numerator and denominator of a number that has one parameter at most."""
    if isinstance(number, Quotient):
        return number.polys
    return fmpz_poly([number.numerator]), fmpz_poly([number.denominator])


class Quotient(Varying):
    def __init__(self, parameters: tuple[Parameter, ...], top: Any, bottom: Any) -> None:
        self.parameters, self.top, self.bottom = parameters, top, bottom

    def _with(self, other: Number, operation: Callable[..., tuple[Any, Any]]) -> Number:
        if isinstance(other, Fraction | int):
            parts = self.top, self.bottom, other.numerator, other.denominator
            return quotient(self.parameters, *operation(*parts))
        if not isinstance(other, Quotient):
            return NotImplemented
        both = tuple(sorted({*self.parameters, *other.parameters}))
        if len({parameter.name for parameter in both}) < len(both):
            raise InputError(None, "two parameters have one name and different ranges", "rename one")
        polys = (self.top, self.bottom, other.top, other.bottom)
        return quotient(both, *operation(*(poly.project_to_context(_ring(both)) for poly in polys)))

    def __add__(self, other: Number) -> Number:
        return self._with(other, lambda a, b, c, d: (a * d + b * c, b * d))

    def __mul__(self, other: Number) -> Number:
        return self._with(other, lambda a, b, c, d: (a * c, b * d))

    def __truediv__(self, other: Number) -> Number:
        return self._with(other, lambda a, b, c, d: (a * d, b * c))

    def __rtruediv__(self, other: Number) -> Number:
        return self._with(other, lambda a, b, c, d: (b * c, a * d))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Number:
        return Quotient(self.parameters, -self.top, self.bottom)

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Quotient) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    @cached_property
    def _key(self) -> tuple[object, ...]:
        return self.parameters, *map(terms_of, (self.top, self.bottom))

    @property
    def too_long(self) -> bool:
        return any(
            poly.total_degree() > MAX_DEGREE
            or len(poly) > 10 * MAX_DEGREE
            or max(map(abs, poly.coeffs())).bit_length() > 50 * MAX_DEGREE
            for poly in (self.top, self.bottom)
        )

    @cached_property
    def polys(self) -> tuple[Poly, Poly]:
        top, bottom = (dict(terms_of(poly)) for poly in (self.top, self.bottom))
        top, bottom = (fmpz_poly([c.get((n,), 0) for n in range(max(c)[0] + 1)]) for c in (top, bottom))
        return top, bottom

    def parts(self, values: Mapping[str, Any]) -> tuple[Any, Any]:
        """Return the numerator and the denominator at these values, which may be of any arithmetic."""
        given = [values[parameter.name] for parameter in self.parameters]
        top, bottom = (
            sum(
                c * prod(x for x, n in zip(given, powers, strict=True) for _ in range(n))
                for powers, c in terms_of(poly)
            )
            for poly in (self.top, self.bottom)
        )
        return top, bottom

    def where(self, relation: str) -> str | None:
        if len(self.parameters) > 1:
            from exact.solve.regions import example

            return example(self, relation)
        (parameter,) = self.parameters
        signs = traced(span_of(parameter), lambda sign: sign(self))
        span = next((span for span, sign in signs if sign == (0 if relation == "=" else -1)), None)
        return span and f"{parameter.name} = {point_text(span.sample())}"

    def text(self, name: Callable[[str], str] = str, power: str = "^") -> str:
        def polynomial(poly: Any, divisor: int = 1) -> str:
            text = ""
            for powers, c in sorted(terms_of(poly), key=lambda term: (sum(term[0]), term[0][::-1])):
                size, used = abs(Fraction(c, divisor)), zip(self.parameters, powers, strict=True)
                factors = [name(p.name) + f"{power}{n}" * (n > 1) for p, n in used if n]
                term = "*".join([written(size.numerator)] * (size.numerator > 1 or not factors) + factors)
                text += f" {'+-'[c < 0]} {term}" + f"/{written(size.denominator)}" * (size.denominator > 1)
            return "-" * (text[1] == "-") + text[3:]

        if self.bottom.is_constant():
            return polynomial(self.top, int(self.bottom.coeffs()[0]))
        top, bottom = polynomial(self.top), polynomial(self.bottom)
        top = f"({top})" if len(self.top) > 1 else top
        return f"{top}/{bottom}" if bottom.isidentifier() else f"{top}/({bottom})"

    def __repr__(self) -> str:
        return self.text()


def terms_of(poly: Any) -> tuple[tuple[tuple[int, ...], int], ...]:
    return tuple((tuple(map(int, powers)), int(c)) for powers, c in poly.terms())


def value_at(number: Number, values: Mapping[str, Number]) -> Number:
    """Put in values for some of the parameters."""
    if not isinstance(number, Quotient):
        return number
    top, bottom = number.parts(
        {p.name: values[p.name] if p.name in values else symbol(p) for p in number.parameters}
    )
    return Fraction(1) * top / bottom


def signs_at(point: Point) -> Sign:
    return lambda number: prod(sign_at(poly, point) for poly in polys_of(number))


def reduced_at(number: Number, point: Point) -> Number:
    """Return the simplest number that has the same value at this point: equal values give equal results."""
    if not isinstance(number, Quotient):
        return number
    if not isinstance(point, Root):
        return value_at(number, {number.parameters[0].name: point})
    top, bottom, minimal = map(fmpq_poly, (*number.polys, point.minimal))
    reduced = top * bottom.xgcd(minimal)[1] % minimal
    return from_polys(number.parameters[0], reduced.numer(), fmpz_poly([reduced.denom()]))


def traced[T](span: Span, compute: Callable[[Sign], T]) -> list[tuple[Span, T]]:
    """Run code whose only decisions are signs, for every value in a range.

    A run at one value stands for all those at which each sign that it asked for is the same.
    """

    def solve(point: Point, gap: Span) -> tuple[Span, T]:
        asked: dict[Quotient, int] = {}

        def sign(number: Number) -> int:
            if not isinstance(number, Quotient):
                return sign_of(number)
            if number not in asked:
                asked[number] = signs_at(point)(number)
            return asked[number]

        result = compute(sign)
        return gap.around(point, (poly for number in asked for poly in number.polys)), result

    return joined(cover(span, solve))
