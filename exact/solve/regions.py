"""Conditions on several parameters: quantifier elimination, by covering their ranges with regions.

Z3 finds values that no region yet holds. The question is decided there, and the grounds of that decision
are the next region. Z3's word is taken that nothing is left over, and that the shortened condition is the same.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from math import prod
from typing import Any

import z3

from exact.core.errors import Unknown
from exact.core.numbers import written
from exact.logic.parameters import Parameter
from exact.logic.polynomials import COMPARISONS
from exact.solve.quotients import Number, Quotient, Sign, quotient
from exact.solve.roots import sign_of
from exact.solve.symbolic import real_solver

MAX_REGIONS = 1000

# A polynomial, and how it lies to zero.
Atom = tuple[Number, str]
Decide = Callable[[Sign], tuple[bool, Iterable[tuple[Number, str]]]]

_STRICT = {1: ">", 0: "=", -1: "<"}
_WEAKER = {">": [">=", "!="], "<": ["<=", "!="], "=": [">=", "<="]}


class _Ranges:
    def __init__(self, parameters: Sequence[Parameter]) -> None:
        self.variables = {p.name: z3.Real(f"x{k}") for k, p in enumerate(parameters)}
        self.limits = [
            COMPARISONS[relation + "=" * (not is_open)](self.variables[p.name], z3.RealVal(written(end)))
            for p in parameters
            for end, relation, is_open in ((p.low, ">", p.low_open), (p.high, "<", p.high_open))
        ]
        self._terms: dict[Quotient, Any] = {}

    def term(self, number: Quotient) -> Any:
        """Return a polynomial with the number's sign."""
        if number not in self._terms:
            self._terms[number] = prod(number.parts(self.variables))
        return self._terms[number]

    def all(self, atoms: Iterable[Atom]) -> Any:
        return z3.And([COMPARISONS[relation](self.term(number), 0) for number, relation in atoms])

    def any(self, cases: Iterable[Iterable[Atom]]) -> Any:
        return z3.Or(list(map(self.all, cases)))

    def model(self, *formulas: Any) -> Any:
        solver = real_solver([*self.limits, *formulas])
        if (verdict := solver.check()) == z3.unknown:
            raise Unknown("Z3 could not decide a condition on the parameters in time")
        return solver.model() if verdict == z3.sat else None

    def sign(self, model: Any, number: Number) -> int:
        if not isinstance(number, Quotient):
            return sign_of(number)
        value = model.eval(self.term(number), model_completion=True)
        return int(z3.is_true(z3.simplify(value > 0))) - int(z3.is_true(z3.simplify(value < 0)))


def example(number: Quotient, relation: str) -> str | None:
    """Name values at which `number relation 0`, if there are any."""
    ranges = _Ranges(number.parameters)
    if (model := ranges.model(ranges.all([(number, relation)]))) is None:
        return None
    values = (f"{name} = {model.eval(x, model_completion=True)}" for name, x in ranges.variables.items())
    return ", ".join(values).replace("?", "...")


def _atoms(number: Number, relation: str, sign: Sign) -> list[Atom]:
    """Return signs of irreducible factors, true at this point, that keep its sign, or with `>=` let it become zero."""
    if not isinstance(number, Quotient):
        return []

    def signs(poly: Any) -> list[Atom]:
        factors = (quotient(number.parameters, f, f**0) for f, _ in poly.factor()[1])
        return [(factor, _STRICT[sign(factor)]) for factor in factors]

    top = [] if relation == "any" else signs(number.top)
    top = [atom for atom in top if atom[1] == "="][:1] or [(f, r + "=" * (relation == ">=")) for f, r in top]
    return top + signs(number.bottom)


def eliminated(parameters: Sequence[Parameter], decide: Decide) -> list[list[Atom]]:
    """Return cases of which one holds exactly where the decision is true.

    `decide` sees some values through their signs, and gives its grounds as `tableau.Result` does.
    """
    ranges = _Ranges(parameters)
    regions: dict[bool, list[list[Atom]]] = {True: [], False: []}
    outside: list[Any] = []
    while (model := ranges.model(*outside)) is not None:
        if len(outside) >= MAX_REGIONS:
            raise Unknown(f"the parameters' ranges split into over {MAX_REGIONS:,} regions")
        sign = partial(ranges.sign, model)
        holds, grounds = decide(sign)
        region = [atom for each in dict.fromkeys(grounds) for atom in _atoms(*each, sign)]
        regions[holds].append(region)
        outside.append(z3.Not(ranges.all(region)))
    factors = {factor: None for region in regions[True] + regions[False] for factor, _ in region}
    return _shortened(ranges, ranges.any(regions[True]), sorted(factors, key=lambda f: -len(str(f))))


def always(parameters: Sequence[Parameter], holds: Callable[[Sign], bool]) -> bool:
    """Tell whether code whose only decisions are signs returns true at every value."""

    def decide(sign: Sign) -> tuple[bool, list[Atom]]:
        grounds = []

        def noted(number: Number) -> int:
            grounds.append((number, ">"))
            return sign(number)

        return not holds(noted), grounds

    return not eliminated(parameters, decide)


def _shortened(ranges: _Ranges, truth: Any, factors: Sequence[Quotient]) -> list[list[Atom]]:
    """Restate a condition that the signs of these factors settle. The earlier ones are dropped first."""

    def suffices(atoms: Iterable[Atom]) -> bool:
        return ranges.model(ranges.all(atoms), z3.Not(truth)) is None

    def widened(atoms: list[Atom]) -> list[Atom]:
        for atom in list(atoms):
            if suffices(rest := [each for each in atoms if each != atom]):
                atoms = rest
        for k, (factor, relation) in enumerate(atoms):
            trials = ((factor, weaker) for weaker in _WEAKER.get(relation, ()))
            atoms[k] = next((x for x in trials if suffices([*atoms[:k], x, *atoms[k + 1 :]])), atoms[k])
        return atoms

    if ranges.model(truth) is None:
        return []
    # Most conditions are a conjunction, and then it is that of their consequences.
    necessary = []
    for factor in factors:
        met = "".join(r for r in "<>=" if ranges.model(truth, ranges.all([(factor, r)])) is not None)
        necessary += [(factor, met.replace("<>", "!="))] * (len(met) < 3)
    if suffices(necessary):
        return [widened(necessary)[::-1]]
    cases: list[list[Atom]] = []
    while (model := ranges.model(truth, z3.Not(ranges.any(cases)))) is not None:
        cases.append(widened([(factor, _STRICT[ranges.sign(model, factor)]) for factor in factors])[::-1])
    for case in list(cases):
        if ranges.model(ranges.all(case), z3.Not(ranges.any(x for x in cases if x is not case))) is None:
            cases.remove(case)
    return cases
