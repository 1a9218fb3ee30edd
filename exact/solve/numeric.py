"""Looks for a rational model in floats. Whatever is proposed here is then checked exactly."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import islice
from typing import Any

import numpy as np

from exact.core.deadline import check_time
from exact.logic.polynomials import Term
from exact.solve.cells import Cells, Point
from exact.solve.clearing import Clearing, TooLarge
from exact.solve.coordinates import Polynomial, flint_number, mentioned

type Array = Any
_NOISE = 1e-11
_STARTS = 12
_MAX_JACOBIAN = 300_000
_DENOMINATORS = (2, 3, 4, 6, 8, 12, 20, 60, 100, 1000, 10**4, 10**6, 10**8)


def _float(number: Fraction) -> float:
    return float(number) if abs(number) < 10**150 else 1e150 if number > 0 else -1e150


class Search:
    """Draws small urns, and descends from random points by Levenberg and Marquardt's method."""

    def __init__(self, cells: Cells, formula: Term, random: np.random.Generator) -> None:
        self.cells, self.formula, self.random = cells, formula, random
        self.size = len(cells.columns)
        self.places = {form: place for place, form in enumerate(cells.rows)}
        rows = [[_float(c) if c else 0.0 for c in row] for row in cells.rows.values()]
        self.matrix = np.array(rows).reshape(len(rows), self.size)

    def _value(self, term: Term, forms: Array) -> Array:
        if term.operator == "number":
            return np.float64(_float(term.value))
        if term.operator == "mass":
            return forms[self.places[term.value]]
        parts = [self._value(part, forms) for part in term.parts]
        if not parts:
            return np.float64(term.operator == "*")
        return reduce({"+": np.add, "*": np.multiply, "/": np.divide}.get(term.operator, np.subtract), parts)

    def _misses(self, formula: Term, forms: Array, strict: Array, weak: Array) -> Array:
        """Return by how much each comparison misses its margin. Of a disjunction, only the nearest part counts.

        `forms` has an axis for the forms, one for nearby points that take the same branches, and one for the starts.
        """
        if formula.operator in ("and", "or"):
            parts = [self._misses(part, forms, strict, weak) for part in formula.parts]
            if not parts:
                return np.full((1, *forms.shape[1:]), float(formula.operator == "or"))
            if formula.operator == "or":
                nearest = np.argmin([(part[:, 0] ** 2).sum(0) for part in parts], axis=0)
                parts = [part * (nearest == place) for place, part in enumerate(parts)]
            return np.concatenate(parts)
        value = self._value(formula, forms) + np.zeros(forms.shape[1:])
        if formula.operator == "=":
            return value[None]
        value = abs(value) if formula.operator == "!=" else -value if "<" in formula.operator else value
        value = value - (weak if formula.operator in ("<=", ">=") else strict)
        return (value * (value[0] < 0))[None]

    def _masses(self, weights: Array) -> Array:
        return weights / weights[:, : self.cells.worlds].sum(1, keepdims=True)

    def _first_urn(self, counts: Array) -> Point | None:
        """Return the model with the fewest balls among these urns."""
        check_time()
        with np.errstate(all="ignore"):
            forms = (self.matrix @ self._masses(counts).T)[:, None]
            passed = counts[abs(self._misses(self.formula, forms, 2 * _NOISE, 0)).max((0, 1)) < _NOISE]
        for urn in passed[np.argsort(passed.sum(1), kind="stable")[:4]].astype(int).tolist():
            total = sum(urn[: self.cells.worlds])
            if total and self.cells.satisfies(self.formula, point := [Fraction(n, total) for n in urn]):
                return point
        return None

    def urn(self) -> Point | None:
        """Try urns with few balls, for a model that can be checked by hand."""
        draws = max(8, min(1500, 40_000 // self.size))
        shape = self.random.choice([0.3, 1.0, 5.0], (draws, 1))
        weights = self.random.gamma(shape, size=(draws, self.size))
        balls = np.geomspace(1, 8 * self.size, draws).round().astype(int)
        counts = self.random.multinomial(balls, weights / weights.sum(1, keepdims=True))
        return self._first_urn(np.vstack([counts, np.ones(self.size)]))

    def _descend(self, steps: int) -> Iterator[Array]:
        """Yield points at which nothing is missed. Masses are squares, so that the boundary can be reached."""
        roots = self.random.gamma(
            self.random.choice([0.5, 2.0, 8.0], (_STARTS, 1)), size=(_STARTS, self.size)
        )
        roots = np.sqrt(self._masses(roots))
        strict = 10 ** -np.linspace(1.5, 5, _STARTS)
        weak = strict * (np.arange(_STARTS) % 3 > 0)
        damping, waiting = np.full(_STARTS, 1e-2), np.ones(_STARTS, bool)
        nudges = 1e-8 * np.eye(len(self.matrix), len(self.matrix) + 1, 1)[:, :, None]
        is_world = np.arange(self.size) < self.cells.worlds
        for _ in range(steps):
            check_time()
            with np.errstate(all="ignore"):
                forms = self.matrix @ (roots**2).T
                misses = self._misses(self.formula, forms[:, None] + nudges, strict, weak)
                misses = misses[np.any(misses, axis=(1, 2))]
                miss, cost = misses[:, 0].T, (misses[:, 0] ** 2).sum(0)
                slopes = ((misses[:, 1:] - misses[:, :1]) / 1e-8).transpose(2, 0, 1)
                jacobian = (
                    2 * roots[:, None] * (slopes @ self.matrix - slopes @ forms.T[:, :, None] * is_world)
                )
                jacobian = np.nan_to_num(jacobian).clip(-1e5, 1e5)
                gram = jacobian @ jacobian.transpose(0, 2, 1)
                ridge = damping + 1e-13 * np.trace(gram, axis1=1, axis2=2)
                pull = np.linalg.solve(gram + ridge[:, None, None] * np.eye(len(misses)), miss[:, :, None])
                trial = self._masses((roots - (jacobian * pull).sum(1)) ** 2)
                after = self._misses(self.formula, (self.matrix @ trial.T)[:, None], strict, weak)
                better = (after**2).sum((0, 1)) < cost
            for start in np.flatnonzero(waiting & (cost < 1e-20)):
                waiting[start] = False
                yield roots[start] ** 2
            roots[better] = np.sqrt(trial[better])
            damping = np.where(better, damping / 6, damping * 5).clip(1e-14, 1e6)

    def descent(self, steps: int, clearings: Callable[[], Iterator[Clearing]]) -> Point | None:
        if len(self.matrix) * max(self.matrix.shape) > _MAX_JACOBIAN:
            return None
        sparse = self.size > max(64, len(self.matrix) + 1)
        for near in islice(self._descend(steps), 3):
            if point := self._rounded_sparsely(near) if sparse else self.rounded(near, clearings):
                return point
        return None

    def _rounded_sparsely(self, near: Array) -> Point | None:
        """Round on few cells. By Carathéodory's theorem, one more than there are forms gives each the same value."""
        matrix, near = np.vstack([self.matrix, np.arange(self.size) < self.cells.worlds]), near.copy()
        support: list[int] = []
        for cell in range(self.size):
            check_time()
            support.append(cell)
            _, sizes, directions = np.linalg.svd(matrix[:, support])
            if len(sizes) < len(support) or sizes[-1] < _NOISE:
                idle = directions[-1] * np.sign(directions[-1][np.argmax(abs(directions[-1]))])
                room = np.where(idle > _NOISE, near[support] / np.maximum(idle, _NOISE), np.inf)
                near[support] = np.maximum(near[support] - room.min() * idle, 0)
                support.pop(np.argmin(room))
        few = self.cells.without(set(range(self.size)) - set(support))
        clearings = (Clearing(few, mentioned(few)) for _ in range(few.worlds > 0))
        point = Search(few, self.formula, self.random).rounded(near[support], lambda: clearings)
        masses = dict(zip(support, point or (), strict=False))
        return point and [masses.get(cell, Fraction(0)) for cell in range(self.size)]

    def _tight(self, formula: Term, forms: Array) -> Iterator[Term]:
        """Yield the comparisons that seem to hold as equations."""
        if formula.operator == "or" and formula.parts:
            costs = [(self._misses(part, forms, 1e-6, 0) ** 2).sum() for part in formula.parts]
            yield from self._tight(formula.parts[np.argmin(costs)], forms)
        elif formula.operator == "and":
            for part in formula.parts:
                yield from self._tight(part, forms)
        elif formula.operator in ("=", "<=", ">=") and np.all(abs(self._value(formula, forms)) < 1e-8):
            yield formula

    def rounded(self, near: Array, clearings: Callable[[], Iterator[Clearing]]) -> Point | None:
        """Return a rational model close to a point, if one is found."""
        balls = np.concatenate([np.arange(1, 100), np.outer(10 ** np.arange(2, 9), [1, 2, 5]).ravel()])
        if point := self._first_urn(np.outer(balls, near).round()):
            return point
        with np.errstate(all="ignore"):
            tight = list(self._tight(self.formula, (self.matrix @ near)[:, None, None]))
        for clearing in clearings():
            values = [Fraction(value) for value in clearing.coordinates.at(near.tolist())] or [Fraction(0)]
            at = [flint_number(value) for value in values]
            try:
                products = [clearing.product(comparison) for comparison in tight]
            except TooLarge:
                continue
            vanishing = [[clearing.factors[f] for f, n in p.powers.items() if n > 0] for p in products]
            vanishing += [
                [bound]
                for bound in clearing.coordinates.bounds
                if bound(*at) < flint_number(Fraction(1, 10**8))
            ]
            equations = [
                min(factors, key=lambda factor: abs(factor(*at))) for factors in vanishing if factors
            ]
            for denominator in _DENOMINATORS:
                solution = _solved(clearing.coordinates.ring, equations, values, denominator)
                point = None if solution is None else clearing.point(solution)
                if point and self.cells.satisfies(self.formula, point):
                    return point
        return None


def _rounded(value: Fraction, denominator: int) -> Fraction:
    """Round to a common denominator, which keeps sums short, unless the value seems to be some other fraction."""
    simple = value.limit_denominator(min(denominator, 1000))
    return simple if abs(simple - value) < 1e-9 else Fraction(round(value * denominator), denominator)


def _solved(
    ring: Any, equations: list[Polynomial], near: Sequence[Fraction], denominator: int
) -> list[Any] | None:
    """Round variables one by one until some equation is linear, and solve that exactly."""
    variables = list(ring.gens())
    values = [flint_number(_rounded(value, denominator)) for value in near]
    eliminated = []
    while equations := [equation for equation in equations if equation]:
        check_time()
        simplest = min(equations, key=lambda equation: (equation.total_degree(), len(equation)))
        if simplest.is_constant():
            return None
        if simplest.total_degree() > 1:
            counts: Counter[int] = Counter()
            for powers in (
                powers for equation in equations for powers in equation.monoms() if sum(powers) > 1
            ):
                counts.update({place: int(power) ** 3 for place, power in enumerate(powers) if power})
            place = counts.most_common(1)[0][0]
            equations = [equation.subs({place: values[place]}) for equation in equations]
            continue
        # The largest variable has the most room to absorb the others' rounding.
        place = max((p for p, degree in enumerate(simplest.degrees()) if degree), key=lambda p: near[p])
        value = variables[place] - simplest / simplest.derivative(place).leading_coefficient()
        eliminated.append((place, value))
        images = [*variables[:place], value, *variables[place + 1 :]]
        equations = [e.compose(*images) if e.degrees()[place] else e for e in equations]
    for place, value in reversed(eliminated):
        values[place] = value(*values)
    return values
