"""The simple numbers in an interval: fractions, and roots of integer polynomials with their closed forms."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import ceil, floor, isqrt
from typing import Any

from flint import ctx, fmpz_mat, fmpz_poly

from exact.core.deadline import check_time
from exact.core.numbers import Enclosure, Real


def simplest(low: Fraction, high: Fraction) -> Fraction:
    """Return the fraction with the least denominator in a closed interval.

    >>> simplest(Fraction(3, 10), Fraction(2, 5))
    Fraction(1, 3)
    """
    if ceil(low) <= high:
        return Fraction(min(max(0, ceil(low)), floor(high)))
    whole = floor(low)
    return whole + 1 / simplest(1 / (high - whole), 1 / (low - whole))


def root(coefficients: Sequence[int], low: Fraction, high: Fraction) -> Real | None:
    """Return a polynomial's root in an interval, if it has just one there. The constant coefficient is first.

    >>> root([-1, 0, 2], Fraction(0), Fraction(1)).exact
    'sqrt(2)/2'
    """
    found: list[Real] = []
    for factor, _ in fmpz_poly(list(coefficients)).factor()[1]:
        minimal = [int(c) for c in factor.coeffs()]
        if len(minimal) == 2:
            found += [value for value in [Fraction(-minimal[0], minimal[1])] if low <= value <= high]
            continue
        for index, (a, b) in enumerate(_real_roots(factor, (low, high))):
            if low < a and b < high:
                rounded = Enclosure.around(a, b)
                found.append(Enclosure(rounded.low, rounded.high, _closed_form(minimal, index)))
    return found[0] if len(found) == 1 else None


def _real_roots(poly: Any, avoided: Sequence[Fraction], bits: int = 400) -> list[list[Fraction]]:
    """Enclose an irreducible polynomial's irrational roots, in order, so closely as to leave out some fractions."""
    check_time()
    with ctx.workprec(bits):
        balls = [z.real for z, _ in poly.complex_roots() if z.imag.is_zero()]
        ends = [[end.man_exp() for end in (ball.lower(), ball.upper())] for ball in balls]
    intervals = sorted([int(m) * Fraction(2) ** int(e) for m, e in pair] for pair in ends)
    if any(a <= x <= b for a, b in intervals for x in avoided):
        return _real_roots(poly, avoided, 2 * bits)
    return intervals


def _closed_form(minimal: Sequence[int], index: int) -> str:
    """Write the real root of an irreducible polynomial that has `index` others below it."""
    if len(minimal) > 3:
        terms = [f"{c}{'*x' * (n > 0)}{f'**{n}' * (n > 1)}" for n, c in enumerate(minimal) if c]
        return f"CRootOf({' + '.join(reversed(terms)).replace('+ -', '- ')}, {index})"
    c, b, a = minimal
    radicand, outside = b * b - 4 * a * c, 1
    for divisor in range(2, min(isqrt(radicand), 10_000) + 1):
        while radicand % divisor**2 == 0:
            radicand, outside = radicand // divisor**2, outside * divisor
    centre, size = Fraction(-b, 2 * a), abs(Fraction(outside, 2 * a))
    radical = f"{size.numerator}*" * (size.numerator > 1) + f"sqrt({radicand})"
    radical += f"/{size.denominator}" * (size.denominator > 1)
    return f"{centre} {'-+'[index]} {radical}" if centre else "-" * (1 - index) + radical


def likely_polynomials(low: Fraction, high: Fraction) -> Iterator[list[int]]:
    """Yield polynomials with a root near a narrow interval, and coefficients too small for that to be chance."""
    middle, scale = (low + high) / 2, int(1 / (high - low))
    for degree in range(2, 7):
        powers = range(degree + 1)
        lattice = [[*(int(m == n) for m in powers), round(scale * middle**n)] for n in powers]
        shortest = [int(entry) for entry in fmpz_mat(lattice).lll().tolist()[0][:-1]]
        if shortest[-1] and 1000 * max(map(abs, shortest)) ** (degree + 1) < scale:
            yield shortest
