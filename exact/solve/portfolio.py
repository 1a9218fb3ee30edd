"""Shares the time between several encodings of a polynomial formula and a numeric search."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import count, cycle, islice, permutations, product
from time import monotonic
from typing import Any, NamedTuple

import numpy as np

from exact.core.deadline import check_time, time_left, time_limit
from exact.core.errors import Unknown
from exact.core.numbers import Real, rational
from exact.logic.polynomials import Term
from exact.solve import nlsat
from exact.solve.algebraic import root, simplest
from exact.solve.cells import Cells, Point, conjuncts
from exact.solve.clearing import Clearing, Encoding, TooLarge, verbatim
from exact.solve.coordinates import Coordinates, chain, homogeneous, linear, mentioned
from exact.solve.numeric import Search
from exact.solve.smt import numeral

# The most cells for which polynomials are expanded in all coordinates, and in those that keep them shortest.
_MAX_EXPANDED, _MAX_LINEAR = 64, 256
_FIRST_SLICE = 0.03
# A model with a denominator above `_SIMPLE` gets at most `_POLISH` seconds to become a simpler one.
_SIMPLE, _POLISH = 100, 2.0


class Answer(NamedTuple):
    """A mass for each cell, or None if there is no model; and the script, unless a rational model is the proof."""

    masses: Sequence[Real] | None
    smtlib: str = ""

    @property
    def point(self) -> list[Fraction] | None:
        """The model, if it is rational."""
        exact = [mass for mass in self.masses or () if isinstance(mass, Fraction)]
        return exact if self.masses and len(exact) == len(self.masses) else None


class Portfolio:
    """Decides formulas in normal form about some cells. What answered last is tried first."""

    def __init__(self, cells: Cells) -> None:
        self.cells, size = cells, len(cells.columns)
        self._random = np.random.default_rng(0)
        self._clearings: dict[Any, Clearing] = {}
        self._systems: list[Any] = (
            ["verbatim", "forms"] if cells.worlds > 0 and size <= _MAX_LINEAR else ["verbatim"]
        )
        if cells.worlds and size <= _MAX_EXPANDED:
            places = [cells.grid.coordinates(column) for column in cells.columns[: cells.worlds]]
            axes = [axis for axis, values in enumerate(zip(*places, strict=True)) if len(set(values)) > 1]
            rotations = [tuple(axes[start:] + axes[:start]) for start in range(len(axes))]
            orders = list(dict.fromkeys([*rotations[:4], *islice(permutations(axes[::-1]), 6)]))[:6]
            self._systems = ["forms", orders[0], "weights", *orders[1:], "cells", "verbatim"]

    def _coordinates(self, system: Any) -> Coordinates:
        if system == "weights":
            return homogeneous(self.cells)
        if system == "cells":
            return linear(self.cells, "all the masses but one", [])
        if system == "forms":
            return mentioned(self.cells)
        return chain(self.cells, system)

    def _clearing(self, system: Any) -> Clearing:
        if system not in self._clearings:
            self._clearings[system] = Clearing(self.cells, self._coordinates(system))
        return self._clearings[system]

    def _encoding(self, system: Any, formula: Term) -> Encoding | None:
        if system == "verbatim":
            return verbatim(self.cells, formula)
        try:
            return self._clearing(system).encoding(formula)
        except TooLarge:
            self._systems.remove(system)
            return None

    def empty_cells(self, formula: Term) -> set[int]:
        """Return cells that a conjunct leaves no mass, as `P(b | a) = 1` does."""
        empty: set[int] = set()
        equations = [part for part in conjuncts(formula) if part.operator in ("=", "<=", ">=")]
        if equations and "weights" in self._systems and len(self.cells.columns) <= 32:
            with suppress(TooLarge):
                clearing = self._clearing("weights")
                positive = {factor for factor in clearing.nonzero(formula) if clearing.signed(factor)}
                for part in equations:
                    scale, powers = clearing.product(part)
                    rest = [factor for factor in powers if factor not in positive]
                    forced = part.operator == "=" or (part.operator == "<=") == (scale > 0)
                    if forced and len(rest) == 1 and powers[rest[0]] > 0 and clearing.signed(rest[0]):
                        factor = clearing.factors[rest[0]]
                        if factor.total_degree() == 1:
                            empty.update(cell for cell, degree in enumerate(factor.degrees()) if degree)
        return empty

    def _rounding(self) -> Iterator[Clearing]:
        return (self._clearing(system) for system in self._systems[:3] if system != "verbatim")

    def _attempts(self, formula: Term, search: Search) -> Iterator[Answer | None]:
        """Yield the outcome of one attempt after another, without end, in growing slices of time."""
        if self.cells.worlds and (point := search.urn()):
            yield Answer(point)
        scripts: dict[Any, str | None] = {}
        for turn in count():
            seconds = _FIRST_SLICE * 1.6**turn
            for place, system in enumerate(list(self._systems)):
                # Z3 mostly answers at once on few cells, and seldom on many.
                if (
                    place == min(2 * (len(self.cells.columns) <= 32), len(self._systems) - 1)
                    and self.cells.worlds
                ):
                    yield from self._descents(search, turn, monotonic() + seconds)
                if system not in scripts:
                    encoding = self._encoding(system, formula)
                    scripts[system] = encoding and encoding.script()
                if script := scripts[system]:
                    answer = self._ask(script, formula, seconds, turn)
                    if answer:
                        self._systems.sort(key=lambda other: other != system)
                    yield answer

    def _descents(self, search: Search, turn: int, end: float) -> Iterator[Answer | None]:
        while True:
            point = search.descent(30 + 10 * min(turn, 10), self._rounding)
            yield Answer(point) if point else None
            if monotonic() > end:
                return

    def _ask(self, script: str, formula: Term, seconds: float, turn: int) -> Answer | None:
        check_time()
        options = {"seed": turn, "shuffle_vars": turn % 3 > 0, "reorder": turn % 3 == 0}
        reply = nlsat.run(script, len(self.cells.columns), min(seconds, time_left()), options)
        if reply.status != "sat":
            return Answer(None, script) if reply.status == "unsat" else None
        error, masses = Fraction(1, 10**nlsat.DIGITS), []
        for text, polynomial in reply.masses:
            near = rational(text)
            mass = root([int(c) for c in polynomial], near - error, near + error) if polynomial else near
            if mass is None:
                return None
            masses.append(mass)
        if point := Answer(masses).point:
            return Answer(point) if self.cells.satisfies(formula, point) else None
        return Answer(masses, script)

    def solve(self, formula: Term, polish: bool = False) -> Answer:
        """Return the first answer. With `polish`, go on briefly for a rational model, or for a simpler one."""
        search = Search(self.cells, formula, self._random)
        attempts = self._attempts(formula, search)
        best = next(filter(None, attempts))
        if polish and best.masses and _height(best) > _SIMPLE:
            with suppress(Unknown), time_limit(min(_POLISH, time_left() / 2)):
                near = np.array([float(mass) for mass in best.masses])
                if point := search.rounded(near, self._rounding):
                    best = min(best, Answer(point), key=_height)
                if not best.point:
                    others = islice(attempts, len(self._systems) + 2)
                    best = next((answer for answer in others if answer and answer.point), best)
        return best

    def approached(self, formula: Term, quantity: Term, bounds: str, near: Point | None) -> str | None:
        """Return a proof that a quantity goes below each `bound` that meets `bounds`, or None if it does not.

        `near` is a model close to the limit. A path through it often serves, and needs just one quantifier.
        """
        scripts, partial = [], []
        for system in [system for system in self._systems if system != "verbatim"]:
            with suppress(TooLarge):
                clearing = self._clearing(system)
                encoding, below = clearing.encoding(formula), clearing.below_bound(quantity)
                for path in _paths(clearing.coordinates.at(near)) if near else ():
                    script = encoding.bound_script(bounds, below, path)
                    if _status(script, 2 * _FIRST_SLICE) == "unsat":
                        return script
                    partial += [encoding.bound_script(bounds, below, path[:length]) for length in (3, 2)]
                scripts.append(encoding.bound_script(bounds, below))
        # With the first variables on a path, the formula is often linear in the rest.
        for script in dict.fromkeys(partial):
            if _status(script, 2 * _FIRST_SLICE) == "unsat":
                return script
        for turn, script in enumerate(cycle(scripts)):
            if (status := _status(script, _FIRST_SLICE * 3 ** (turn // len(scripts)))) != "unknown":
                return script if status == "unsat" else None
        raise Unknown("the polynomials are too long")


def _status(script: str, seconds: float) -> str:
    check_time()
    return nlsat.run(script, 0, min(seconds, time_left()), {}).status


def _paths(values: Sequence[Fraction]) -> Iterator[tuple[str, ...]]:
    """Return curves that go from simple fractions nearby, at `t` = 0, to these values, at `t` = 1."""
    paths = []
    for tolerance, curved in product((Fraction(1, 10**5), Fraction(1, 10**3)), (False, True)):
        starts = [simplest(value - tolerance, value + tolerance) for value in values]
        steps = [value - start for value, start in zip(values, starts, strict=True)]
        # On a curve, what is far closer to its limit than the rest gets there faster.
        widest = max((abs(step) for step in steps), default=0)
        speeds = ["(* t t)" if curved and abs(step) < widest / 100 else "t" for step in steps]
        terms = zip(starts, steps, speeds, strict=True)
        paths.append(tuple(f"(+ {numeral(a)} (* {numeral(b)} {speed}))" for a, b, speed in terms))
    return filter(None, dict.fromkeys(paths))


def _height(answer: Answer) -> float:
    return max(min(mass.denominator, 10**100) for mass in answer.point) if answer.point else float("inf")
