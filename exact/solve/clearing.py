"""Writes a formula in some coordinates, as signs of products of irreducible polynomials."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

from exact.core.deadline import check_time
from exact.logic.formulas import MIRROR
from exact.logic.polynomials import COMPARISONS, Term
from exact.solve.cells import OPPOSITE, Cells, conjuncts
from exact.solve.coordinates import Coordinates, Polynomial, flint_number, fraction
from exact.solve.smt import applied, numeral

# FLINT cannot be interrupted, so it is never asked to factor more terms than this.
MAX_TERMS = 3000


class TooLarge(Exception):
    """The polynomials are too long in these coordinates."""


class Product(NamedTuple):
    """A rational function: a number, times powers of numbered irreducible factors."""

    scale: Any
    powers: dict[int, int]

    def times(self, other: Product, power: int = 1) -> Product:
        # A formula that divides by zero is false anyway, by the conjunct that says it does not.
        if not self.scale or not other.scale:
            return Product(flint_number(0), {})
        powers = self.powers | {f: self.powers.get(f, 0) + power * n for f, n in other.powers.items()}
        return Product(self.scale * other.scale**power, {f: n for f, n in powers.items() if n})


class Encoding(NamedTuple):
    """SMT-LIB declarations, which define a mass `p0`, `p1`, ... for each cell, and a formula about them."""

    name: str
    variables: list[str]
    masses: list[str]
    assertions: list[str]

    def script(self) -> str:
        return self._script(
            "QF_NRA",
            *(f"(declare-const {variable} Real)" for variable in self.variables),
            *(f"(define-fun p{cell} () Real {mass})" for cell, mass in enumerate(self.masses)),
            *(f"(assert {assertion})" for assertion in self.assertions),
        )

    def bound_script(self, bounds: str, below: str, path: Sequence[str] = ()) -> str:
        """Return a script that is satisfiable if, for some `bound` that meets `bounds`, no model is `below` it.

        A `path` gives the first variables, each as a term in `t`, and only the models along it count.
        """
        body = applied("and", [*self.assertions, below], "")
        if path:
            bindings = (f"({variable} {term})" for variable, term in zip(self.variables, path, strict=False))
            body = f"(let ({' '.join(bindings)}) {body})"
        variables = " ".join(
            f"({variable} Real)" for variable in ["t"] * bool(path) + self.variables[len(path) :]
        )
        claim = f"(assert (forall ({variables}) (not {body})))"
        return self._script("NRA", "(declare-const bound Real)", f"(assert {bounds})", claim)

    def _script(self, logic: str, *lines: str) -> str:
        return "\n".join(
            [f"; The variables are {self.name}.", f"(set-logic {logic})", *lines, "(check-sat)\n"]
        )


def _compared(relation: str, left: str, right: str = "0.0") -> str:
    return f"({'distinct' if relation == '!=' else relation} {left} {right})"


def _text(polynomial: Polynomial) -> str:
    terms = []
    for powers, coefficient in polynomial.terms():
        factors = [f"x{variable}" for variable, power in enumerate(powers) if power for _ in range(power)]
        terms.append(applied("*", [numeral(fraction(coefficient))] * (coefficient != 1) + factors, "1.0"))
    return applied("+", terms, "0.0")


def verbatim(cells: Cells, formula: Term) -> Encoding:
    """Return a formula in normal form as it stands, with its divisions, and one variable a cell."""

    def text(term: Term) -> str:
        if term.operator == "number":
            return numeral(term.value)
        if term.operator == "mass":
            check_time()
            row = zip(cells.rows[term.value], names, strict=True)
            return applied("+", (x if c == 1 else f"(* {numeral(c)} {x})" for c, x in row if c), "0.0")
        if term.operator in OPPOSITE:
            return _compared(term.operator, *map(text, term.parts))
        empty = {"+": "0.0", "*": "1.0", "and": "true"}.get(term.operator, "false")
        return applied(term.operator, map(text, term.parts), empty)

    names = [f"x{cell}" for cell in range(len(cells.columns))]
    simplex = [*(_compared(">=", x) for x in names), f"(= {applied('+', names[: cells.worlds], '0.0')} 1.0)"]
    return Encoding("the masses", names, names, simplex + [text(part) for part in conjuncts(formula)])


class Clearing:
    """Clears the divisions of formulas in normal form, whose conjuncts say that no divisor is zero."""

    def __init__(self, cells: Cells, coordinates: Coordinates) -> None:
        self.cells, self.coordinates = cells, coordinates
        self.factors: list[Polynomial] = []
        self._numbers: dict[str, int] = {}
        self._texts: dict[int, str] = {}
        self._products: dict[Term, Product] = {}
        # Factors are signed so as not to be negative where all cells have the same mass.
        sums = ([sum(filter(None, row)) for row in reading] for reading in coordinates.readings)
        self._centre = [flint_number(top) / flint_number(bottom) for top, bottom in sums] or [flint_number(0)]
        self._total = self._factored(coordinates.total)
        # A sum of masses is linear, or has factors with no variable in common on a box. So none changes sign.
        self._nonnegative = set(self._total.powers)
        self._bounds = [self._factored(bound) for bound in coordinates.bounds]
        self._nonnegative.update(factor for bound in self._bounds for factor in bound.powers)
        self._orthant = all(variable in coordinates.bounds for variable in coordinates.ring.gens())
        total = _text(coordinates.total)
        self._masses = [_text(m) if total == "1.0" else f"(/ {_text(m)} {total})" for m in coordinates.masses]

    def _factored(self, polynomial: Polynomial) -> Product:
        check_time()
        scale, factors = polynomial.factor()
        powers = {}
        for factor, power in factors:
            if factor(*self._centre) < 0:
                factor, scale = -factor, scale * (-1) ** power
            number = self._numbers.setdefault(str(factor), len(self.factors))
            if number == len(self.factors):
                self.factors.append(factor)
            powers[number] = int(power)
        return Product(scale, powers)

    def expanded(self, product: Product) -> Polynomial:
        """Return the numerator."""
        result = self.coordinates.ring.constant(product.scale)
        for factor, power in product.powers.items():
            for _ in range(power):
                result = result * self.factors[factor]
                if len(result) > MAX_TERMS:
                    raise TooLarge
        return result

    def _sum(self, products: Iterable[Product]) -> Product:
        parts = [part for part in products if part.scale]
        least = {f: min(part.powers.get(f, 0) for part in parts) for some in parts for f in some.powers}
        common = Product(flint_number(1), least)
        rest = sum(
            (self.expanded(part.times(common, -1)) for part in parts), self.coordinates.ring.constant(0)
        )
        if len(rest) > MAX_TERMS:
            raise TooLarge
        return self._factored(rest).times(common)

    def product(self, term: Term) -> Product:
        """Return a quantity, or the difference between the sides of a comparison."""
        if term not in self._products:
            self._products[term] = self._translated(term)
        return self._products[term]

    def _translated(self, term: Term) -> Product:
        if term.operator == "number":
            return Product(flint_number(term.value), {})
        if term.operator == "mass":
            row, zero = self.cells.rows[term.value], self.coordinates.ring.constant(0)
            terms = (
                flint_number(c) * mass for c, mass in zip(row, self.coordinates.masses, strict=True) if c
            )
            form = self._factored(sum(terms, zero))
            if min(row) >= 0:
                self._nonnegative.update(form.powers)
            return form.times(self._total, -1)
        parts = [self.product(part) for part in term.parts]
        if term.operator == "+":
            return self._sum(parts)
        if term.operator == "*":
            return reduce(Product.times, parts, Product(flint_number(1), {}))
        if term.operator == "/":
            return parts[0].times(parts[1], -1)
        return self._sum([parts[0], Product(-parts[1].scale, parts[1].powers)])

    def signed(self, factor: int) -> bool:
        """Tell whether a factor is known never to be negative."""
        return factor in self._nonnegative or (self._orthant and min(self.factors[factor].coeffs()) > 0)

    def nonzero(self, formula: Term) -> set[int]:
        """Return factors that vanish in no model: those of divisors, and signed ones of strict conjuncts."""
        factors = set(self._total.powers)
        for part in conjuncts(formula):
            if part.operator in ("!=", "<", ">"):
                found = self.product(part).powers
                factors.update(f for f in found if part.operator == "!=" or self.signed(f))
        return factors

    def _factor_text(self, factor: int) -> str:
        if factor not in self._texts:
            check_time()
            self._texts[factor] = _text(self.factors[factor])
        return self._texts[factor]

    def _sign(self, relation: str, product: Product, nonzero: set[int]) -> str:
        factors, signs = [], {1} if product.scale else {0}
        for factor, power in product.powers.items():
            indefinite = relation not in ("=", "!=") and not self.signed(factor)
            changes_sign = indefinite and power % 2
            if changes_sign or factor not in nonzero:
                factors += [self._factor_text(factor)] * (2 if indefinite and not changes_sign else 1)
                signs |= {-1, 0} if changes_sign else {0}
        relation = relation if product.scale >= 0 else MIRROR.get(relation, relation)
        outcomes = {COMPARISONS[relation](sign, 0) for sign in signs}
        return _compared(relation, applied("*", factors, "")) if len(outcomes) > 1 else str(*outcomes).lower()

    def encoding(self, formula: Term) -> Encoding:
        def text(part: Term) -> str:
            if part.operator in OPPOSITE:
                return self._sign(part.operator, self.product(part), nonzero)
            return applied(
                part.operator, map(text, part.parts), "true" if part.operator == "and" else "false"
            )

        nonzero = self.nonzero(formula)
        assertions = [
            *(_compared(">=", self._product_text(bound)) for bound in self._bounds),
            *(_compared(">" if self.signed(f) else "!=", self._factor_text(f)) for f in sorted(nonzero)),
            *map(text, conjuncts(formula)),
        ]
        variables = [f"x{variable}" for variable in range(self.coordinates.ring.nvars())]
        kept = [assertion for assertion in dict.fromkeys(assertions) if assertion != "true"]
        return Encoding(self.coordinates.name, variables, self._masses, kept)

    def below_bound(self, quantity: Term) -> str:
        """Return the condition that a quantity is less than `bound`."""
        scale, powers = self.product(quantity)
        # Multiplied by a denominator that is positive.
        bottom = {f: -n + (n % 2 and not self.signed(f)) for f, n in powers.items() if n < 0}
        top = Product(scale, powers).times(Product(flint_number(1), bottom))
        return (
            f"(< {self._product_text(top)} (* bound {self._product_text(Product(flint_number(1), bottom))}))"
        )

    def _product_text(self, product: Product) -> str:
        factors = [self._factor_text(f) for f, power in product.powers.items() for _ in range(power)]
        return applied("*", [numeral(fraction(product.scale)), *factors], "")

    def point(self, values: Sequence[Any]) -> list[Fraction] | None:
        total = self.coordinates.total(*values)
        return [fraction(mass(*values) / total) for mass in self.coordinates.masses] if total else None
