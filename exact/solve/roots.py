"""Real algebraic numbers, the ranges between them, and the signs of polynomials there. All of it is exact."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cached_property, total_ordering
from itertools import pairwise
from typing import Any, NamedTuple, cast

from flint import fmpq, fmpq_poly

from exact.core.deadline import check_time
from exact.core.numbers import Enclosure, written
from exact.solve.algebraic import root, simplest

# FLINT's polynomial in one variable, over the integers or the rationals.
Poly = Any


def sign_of(number: Any) -> int:
    return int(number > 0) - int(number < 0)


def _sign(poly: Poly, x: Fraction) -> int:
    return sign_of(poly(fmpq(x.numerator, x.denominator)))


def _variations(poly: Poly, low: Fraction, high: Fraction) -> int:
    """Descartes's bound on the number of roots in an open interval. It is exact if it is 0 or 1."""
    stretched = fmpq_poly(poly)(fmpq_poly([fmpq(*x.as_integer_ratio()) for x in (low, high - low)]))
    turned = fmpq_poly(stretched.numer().coeffs()[::-1])(fmpq_poly([1, 1]))
    return sum(a != b for a, b in pairwise(c > 0 for c in turned.numer().coeffs() if c))


@total_ordering
class Root:
    """The only root of an irreducible polynomial between two fractions, which close in on it when needed."""

    def __init__(self, minimal: Poly, low: Fraction, high: Fraction) -> None:
        self.minimal, self.low, self.high = minimal, low, high
        self.below = _sign(minimal, low)

    def narrow(self) -> None:
        middle = (self.low + self.high) / 2
        if _sign(self.minimal, middle) == self.below:
            self.low = middle
        else:
            self.high = middle

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Root) or self.minimal != other.minimal:
            return False
        low, high = max(self.low, other.low), min(self.high, other.high)
        return low < high and _sign(self.minimal, low) != _sign(self.minimal, high)

    def __hash__(self) -> int:
        return hash(str(self.minimal))

    def __lt__(self, other: Point) -> bool:
        if self == other:
            return False
        while self.high > bracket(other)[0] and bracket(other)[1] > self.low:
            _narrow(self, other)
        return self.high <= bracket(other)[0]

    @cached_property
    def enclosure(self) -> Enclosure:
        return cast(Enclosure, root(self.minimal.coeffs(), self.low, self.high))

    def __str__(self) -> str:
        return str(self.enclosure.exact)


Point = Fraction | Root


def bracket(point: Point) -> tuple[Fraction, Fraction]:
    return (point.low, point.high) if isinstance(point, Root) else (point, point)


def _narrow(*points: Point) -> None:
    for point in points:
        if isinstance(point, Root):
            point.narrow()


def sign_at(poly: Poly, point: Point) -> int:
    if not isinstance(point, Root):
        return _sign(poly, point)
    if vanishes(poly, point):
        return 0
    while _variations(poly, point.low, point.high):
        point.narrow()
    return _sign(poly, (point.low + point.high) / 2)


def vanishes(poly: Poly, point: Point) -> bool:
    if isinstance(point, Root):
        return bool((fmpq_poly(poly) % fmpq_poly(point.minimal)).is_zero())
    return not _sign(poly, point)


def roots(poly: Poly, low: Fraction, high: Fraction) -> Iterator[Point]:
    """Yield the roots in an open interval, in no order.

    >>> [str(x) for x in roots(fmpq_poly([-1, 0, 2]), Fraction(0), Fraction(1))]
    ['sqrt(2)/2']
    """
    if not _variations(poly, low, high):
        return
    for factor, _ in fmpq_poly(poly).numer().factor()[1]:
        if factor.degree() == 1:
            yield from (x for x in [Fraction(-int(factor[0]), int(factor[1]))] if low < x < high)
            continue
        waiting = [(low, high)]
        while waiting:
            a, b = waiting.pop()
            if (count := _variations(factor, a, b)) == 1:
                yield Root(factor, a, b)
            elif count:
                waiting += [(a, (a + b) / 2), ((a + b) / 2, b)]


class Span(NamedTuple):
    """An interval of a parameter's values, or one value."""

    low: Point
    high: Point
    low_open: bool = False
    high_open: bool = False

    @property
    def single(self) -> bool:
        return self.low == self.high

    @property
    def empty(self) -> bool:
        return self.low_open or self.high_open if self.single else self.high < self.low

    @property
    def start(self) -> tuple[Point, bool]:
        """What puts spans that do not overlap in order."""
        return self.low, self.low_open

    def gaps(self, parts: Iterable[Span]) -> list[Span]:
        """Return what is left of this span without some parts of it, which are in order."""
        gaps, rest = [], self
        for part in parts:
            gaps.append(Span(rest.low, part.low, rest.low_open, not part.low_open))
            rest = Span(part.high, rest.high, not part.high_open, rest.high_open)
        return [gap for gap in (*gaps, rest) if not gap.empty]

    def has(self, point: Point) -> bool:
        return not self.meet(Span(point, point)).empty

    def meet(self, other: Span) -> Span:
        low, low_open = max((self.low, self.low_open), (other.low, other.low_open))
        high, closed = min((self.high, not self.high_open), (other.high, not other.high_open))
        return Span(low, high, low_open, not closed)

    def outer(self) -> tuple[Fraction, Fraction]:
        """Return short fractions that enclose a proper interval closely."""
        while (width := bracket(self.high)[0] - bracket(self.low)[1]) <= 64 * max(
            b - a for a, b in map(bracket, self[:2])
        ):
            _narrow(self.low, self.high)
        low, high = bracket(self.low)[0], bracket(self.high)[1]
        return (
            simplest(low - width / 64, low) if isinstance(self.low, Root) else low,
            simplest(high, high + width / 64) if isinstance(self.high, Root) else high,
        )

    def sample(self) -> Point:
        """Return a simple fraction well inside, or else the only value."""
        if self.single:
            return self.low
        low, high = self.outer()
        return simplest((2 * low + high) / 3, (low + 2 * high) / 3)

    def around(self, point: Point, polys: Iterable[Poly]) -> Span:
        """Return the part, next to a point inside, in which none of these polynomials changes its sign."""
        span = self
        for poly in polys:
            if poly.degree() < 1:
                continue
            if span.single or vanishes(poly, point):
                return Span(point, point)
            for x in (*roots(poly, *span.outer()), *(end for end in span[:2] if vanishes(poly, end))):
                above = Span(x, span.high, True, False)
                span = span.meet(above if x < point else Span(span.low, x, False, True))
        return span

    def text(self, name: str) -> str:
        low, high = map(point_text, self[:2])
        if self.single:
            return f"{name} = {low}"
        return f"{low} {'<' if self.low_open else '<='} {name} {'<' if self.high_open else '<='} {high}"


def point_text(point: Point) -> str:
    return str(point) if isinstance(point, Root) else written(point)


def cover[T](span: Span, solve: Callable[[Point, Span], tuple[Span, T]]) -> list[tuple[Span, T]]:
    """Return a result for each part of a range, in order.

    `solve` is given a value in a gap, and proves its result on a part of that gap which holds the value.
    """
    found, gaps = [], span.gaps([])
    while gaps:
        check_time()
        gap = gaps.pop()
        part, result = solve(gap.sample(), gap)
        found.append((part, result))
        gaps += reversed(gap.gaps([part]))
    return in_order(found)


def in_order[T](parts: Iterable[tuple[Span, T]]) -> list[tuple[Span, T]]:
    return sorted(parts, key=lambda pair: pair[0].start)


def joined[T](parts: Iterable[tuple[Span, T]]) -> list[tuple[Span, T]]:
    """Join neighbours that have equal results."""
    merged: list[tuple[Span, T]] = []
    for span, result in parts:
        last = merged[-1][0] if merged and merged[-1][1] == result else None
        if last and last.high == span.low and not (last.high_open and span.low_open):
            merged[-1] = Span(last.low, span.high, last.low_open, span.high_open), result
        else:
            merged.append((span, result))
    return merged


def overlaid[T](
    first: Iterable[tuple[Span, T]], second: list[tuple[Span, Any]]
) -> Iterator[tuple[Span, T, Any]]:
    """Yield the parts that two divisions of a range have in common, each with both results."""
    start = 0
    for span, result in first:
        while start < len(second) and second[start][0].high < span.low:
            start += 1
        for other, theirs in second[start:]:
            if span.high < other.low:
                break
            if not (both := span.meet(other)).empty:
                yield both, result, theirs
