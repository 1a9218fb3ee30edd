"""Closes in on the least value of a quantity, by asking whether it can be below one number after another."""

from contextlib import suppress
from fractions import Fraction
from math import floor

from exact.core.deadline import check_time, time_left, time_limit
from exact.core.errors import Unknown
from exact.core.numbers import Enclosure, Real, ends
from exact.logic.polynomials import ZERO, Term, constant
from exact.solve.algebraic import likely_polynomials, root, simplest
from exact.solve.portfolio import Answer, Portfolio
from exact.solve.smt import applied, numeral

_NARROW = Fraction(1, 10**24)
# The value, whether it is attained, and the scripts that show it.
Found = tuple[Real, bool | None, list[str]]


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
        # The best rational model so far, and its value.
        self.best = model.point
        self.reached = portfolio.cells.evaluate(quantity, near) if model.point else None
        self.high = Fraction(start + 1) if self.reached is None else self.reached
        while self.reached is None and self._ask("<=", self.high).masses is None:
            self.high += abs(self.high) + 1
        self.low = Fraction(min(start, 0))
        try:
            while (answer := self._ask("<", self.low)).masses is not None:
                if self.low < -(10**100):
                    raise Unknown("it goes beyond 10^100 in size, and may have none")
                self.low = -(Fraction(floor(min(self.low, self.high))) ** 2) - 1
        except Unknown as reason:
            raise Unknown(f"no bound on this quantity could be proved: {reason}") from None
        self.proof = answer.smtlib

    def _with(self, *conditions: Term) -> Answer:
        answer = self.portfolio.solve(Term("and", (self.formula, *conditions)))
        if answer.point:
            value = self.portfolio.cells.evaluate(self.quantity, answer.point)
            if value <= self.high:
                self.high, self.reached, self.best = value, value, answer.point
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
        if not self._goes_below(guess + min(Fraction(1, 10**9 * guess.denominator**2), self.high - guess)):
            return None
        limit = self.portfolio.approached(
            self.formula, self.quantity, f"(> bound {numeral(guess)})", self.best
        )
        return (guess, False, [at.smtlib, limit]) if limit else None

    def _try_root(self, coefficients: list[int]) -> Found | None:
        low, high, proof = self.low, self.high, self.proof
        value = root(coefficients, low, high)
        first, last = (sum(c * end**n for n, c in enumerate(coefficients)) for end in (low, high))
        if not isinstance(value, Enclosure) or first * last >= 0:
            return None
        # The polynomial changes sign just once in the bracket, so its sign tells the side of the root.
        rising = list(enumerate(Fraction(c if last > 0 else -c) for c in coefficients))
        sides = Term("+", tuple(Term("*", (constant(c), *[self.quantity] * n)) for n, c in rising)), ZERO
        inside = self._compared("<=", high), self._compared(">=", low)
        below = self._with(*inside, Term("<", sides))
        if below.masses is not None:
            return None
        at = self._with(*inside, Term("=", sides))
        if at.masses is not None:
            return value, True, [proof, below.smtlib, at.smtlib]
        side = applied("+", (applied("*", [numeral(c), *["bound"] * n], "") for n, c in rising), "")
        above = f"(and (<= {numeral(low)} bound {numeral(high)}) (> {side} 0.0))"
        limit = self.portfolio.approached(self.formula, self.quantity, above, None)
        return (value, False, [proof, below.smtlib, at.smtlib, limit]) if limit else None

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

    def _narrow(self, seconds: float, tried: set[object]) -> Found | None:
        """Bisect. Around questions that take longer than `seconds`, close in from each side for a few steps."""
        hard: list[Fraction] = []
        while not (found := self._guess(tried)) and self.high - self.low > _NARROW:
            check_time()
            stops = [self.low, *sorted(bound for bound in hard if self.low < bound < self.high), self.high]
            left, right = max(stops[-2:], stops[:2], key=lambda gap: gap[1] - gap[0])
            if 50 * (right - left) < self.high - self.low:
                break
            bound = simplest((3 * left + 2 * right) / 5, (2 * left + 3 * right) / 5)
            try:
                with time_limit(seconds):
                    self._goes_below(bound)
            except Unknown:
                hard.append(bound)
        return found

    def close(self) -> Found:
        tried: set[object] = set()
        seconds = min(1.0, time_left() / 16)
        with suppress(Unknown):
            while not (found := self._narrow(seconds, tried)) and self.high - self.low > _NARROW:
                seconds *= 3
            if not found and self.reached == self.high and self.high not in tried:
                with time_limit(seconds):
                    found = self._try_fraction(self.high)
            if found:
                return found
        if self.low == self.high:
            return self.low, True if self.reached == self.low else None, [self.proof]
        return Enclosure.around(self.low, self.high), None, [self.proof]
