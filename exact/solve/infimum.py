"""Closes in on the least value of a quantity, by asking whether it can be below one number after another."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from math import ceil, floor

from exact.core.deadline import time_left, time_limit
from exact.core.errors import Unknown
from exact.core.numbers import Enclosure, Real, ends
from exact.logic.polynomials import ZERO, Term, constant
from exact.solve.algebraic import likely_polynomials, root
from exact.solve.portfolio import Answer, Portfolio

_NARROW = Fraction(1, 10**24)
# The value, whether it is attained, and the scripts that show it.
Found = tuple[Real, bool | None, list[str]]


def simplest(low: Fraction, high: Fraction) -> Fraction:
    """Return the fraction with the least denominator in a closed interval.

    >>> simplest(Fraction(3, 10), Fraction(2, 5))
    Fraction(1, 3)
    """
    if ceil(low) <= high:
        return Fraction(min(max(0, ceil(low)), floor(high)))
    whole = floor(low)
    return whole + 1 / simplest(1 / (high - whole), 1 / (low - whole))


class Bracket:
    """No model has the quantity below `low`, as `proof` shows, and some model has it at most `high`."""

    def __init__(self, portfolio: Portfolio, formula: Term, quantity: Term, model: Answer) -> None:
        self.portfolio, self.formula, self.quantity = portfolio, formula, quantity
        assert model.masses is not None
        near = model.point or [ends(mass)[0] for mass in model.masses]
        try:
            start = floor(portfolio.cells.evaluate(quantity, near))
        except ZeroDivisionError:
            start = 0
        # The least value met so far at a rational model.
        self.reached = portfolio.cells.evaluate(quantity, near) if model.point else None
        self.high = Fraction(start + 1) if self.reached is None else self.reached
        while self.reached is None and self._ask("<=", self.high).masses is None:
            self.high += abs(self.high) + 1
        self.low = Fraction(min(start, 0))
        try:
            while (answer := self._ask("<", self.low)).masses is not None:
                if self.low < -(10**100):
                    raise Unknown("it goes beyond 10^100 in size")
                self.low = -(Fraction(floor(min(self.low, self.high))) ** 2) - 1
        except Unknown as reason:
            raise Unknown(
                f"no bound on this quantity could be proved, and it may have none: {reason}"
            ) from None
        self.proof = answer.smtlib

    def _with(self, *conditions: Term) -> Answer:
        answer = self.portfolio.solve(Term("and", (self.formula, *conditions)))
        if answer.point:
            value = self.portfolio.cells.evaluate(self.quantity, answer.point)
            if value <= self.high:
                self.high = self.reached = value
        return answer

    def _compared(self, relation: str, bound: Fraction) -> Term:
        return Term(relation, (self.quantity, constant(bound)))

    def _ask(self, relation: str, bound: Fraction) -> Answer:
        return self._with(self._compared(relation, bound))

    def _goes_below(self, bound: Fraction) -> bool:
        if bound <= self.low:
            return False
        answer = self._ask("<", bound)
        if answer.masses is None:
            self.low, self.proof = bound, answer.smtlib
        else:
            self.high = min(self.high, bound)
        return answer.masses is not None

    def _try_fraction(self, guess: Fraction) -> Found | None:
        if self._goes_below(guess):
            return None
        if self.reached == guess:
            return guess, True, [self.proof]
        at = self._ask("<=", guess)
        if at.masses is not None:
            return guess, True, [self.proof, at.smtlib]
        if not self._goes_below(guess + min(Fraction(1, 10**6 * guess.denominator**2), self.high - guess)):
            return None
        limit = self.portfolio.approached(self.formula, self._compared(">", guess))
        return (guess, False, [at.smtlib, limit]) if limit else None

    def _try_root(self, coefficients: list[int]) -> Found | None:
        value = root(coefficients, self.low, self.high)
        ends_ = [sum(c * end**n for n, c in enumerate(coefficients)) for end in (self.low, self.high)]
        if not isinstance(value, Enclosure) or ends_[0] * ends_[1] >= 0:
            return None
        # The polynomial changes sign just once in the bracket, so its sign tells the side of the root.
        terms = (Term("*", (constant(c), *[self.quantity] * n)) for n, c in enumerate(coefficients))
        sides = Term("+", tuple(terms)), ZERO
        inside = self._compared("<=", self.high), self._compared(">=", self.low)
        below = self._with(*inside, Term("<" if ends_[0] < 0 else ">", sides))
        if below.masses is not None:
            return None
        at = self._with(*inside, Term("=", sides))
        return None if at.masses is None else (value, True, [self.proof, below.smtlib, at.smtlib])

    def _guess(self, tried: set[object]) -> Found | None:
        """Try values that are too simple to lie in the bracket by chance. A hard one leaves time for the rest."""
        width, guess = self.high - self.low, simplest(self.low, self.high)
        with suppress(Unknown), time_limit(time_left() / 4):
            if guess not in tried and (guess.denominator <= 2 or 8 * width * guess.denominator**2 < 1):
                tried.add(guess)
                return self._try_fraction(guess)
            for polynomial in likely_polynomials(self.low, self.high) if 0 < width < 1e-5 else ():
                if (key := frozenset([tuple(polynomial), tuple(-c for c in polynomial)])) not in tried:
                    tried.add(key)
                    return self._try_root(polynomial)
        return None

    def close(self) -> Found:
        tried: set[object] = set()
        with suppress(Unknown):
            while not (found := self._guess(tried)) and (width := self.high - self.low) > _NARROW:
                self._goes_below(simplest(self.low + width * 2 / 5, self.high - width * 2 / 5))
            if found:
                return found
        if self.low == self.high:
            return self.low, True if self.reached == self.low else None, [self.proof]
        return Enclosure.around(self.low, self.high), None, [self.proof]
