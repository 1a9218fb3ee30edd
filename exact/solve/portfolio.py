"""Shares the time between several encodings of a polynomial formula and a numeric search."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import count, islice, permutations
from time import monotonic
from typing import Any, NamedTuple

import numpy as np

from exact.core.deadline import check_time, time_left, time_limit
from exact.core.errors import Unknown
from exact.core.numbers import Real, rational
from exact.logic.polynomials import Term
from exact.solve import nlsat
from exact.solve.algebraic import root
from exact.solve.cells import Cells, conjuncts
from exact.solve.clearing import Clearing, Encoding, TooLarge, verbatim
from exact.solve.coordinates import Coordinates, chain, homogeneous, linear
from exact.solve.numeric import Search

# With more cells than this, polynomials are not expanded.
_MAX_EXPANDED = 256
_FIRST_SLICE = 0.02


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
        self.cells = cells
        self._random = np.random.default_rng(0)
        self._clearings: dict[Any, Clearing] = {}
        self._systems: list[Any] = []
        if cells.worlds and len(cells.columns) <= _MAX_EXPANDED:
            places = [cells.grid.coordinates(column) for column in cells.columns[: cells.worlds]]
            axes = [axis for axis, values in enumerate(zip(*places, strict=True)) if len(set(values)) > 1]
            rotations = [tuple(axes[start:] + axes[:start]) for start in range(len(axes))]
            orders = list(dict.fromkeys([*rotations[:4], *islice(permutations(axes[::-1]), 6)]))[:6]
            self._systems = ["forms", orders[0], "weights", *orders[1:], "cells"]
        self._systems.append("verbatim")

    def _coordinates(self, system: Any) -> Coordinates:
        if system == "weights":
            return homogeneous(self.cells)
        if system == "cells":
            return linear(self.cells, "all the masses but one", [])
        if system == "forms":
            widest = sorted(self.cells.rows.values(), key=lambda row: row.count(Fraction(0)))
            return linear(self.cells, "the probabilities that are mentioned", widest)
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

    def _rounding(self) -> list[Clearing]:
        return [self._clearing(system) for system in self._systems[:3] if system != "verbatim"]

    def _attempts(self, formula: Term, search: Search) -> Iterator[Answer | None]:
        """Yield the outcome of one attempt after another, without end, in growing slices of time."""
        if self.cells.worlds and (point := search.urn()):
            yield Answer(point)
        scripts: dict[Any, str | None] = {}
        for turn in count():
            seconds = _FIRST_SLICE * _GROWTH(turn)
            for place, system in enumerate(list(self._systems)):
                if system not in scripts:
                    encoding = self._encoding(system, formula)
                    scripts[system] = encoding and encoding.script()
                if script := scripts[system]:
                    answer = self._ask(script, formula, seconds, turn)
                    if answer:
                        self._systems.sort(key=lambda other: other != system)
                    yield answer
                if place == 1 % len(self._systems) and self.cells.worlds:
                    end = monotonic() + seconds
                    while monotonic() < end:
                        point = search.descent(30 + 10 * min(turn, 10), self._rounding())
                        yield Answer(point) if point else None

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
        if polish and best.masses and _height(best) > 100:
            with suppress(Unknown), time_limit(min(0.1 if best.point else 0.5, time_left() / 2)):
                if point := search.rounded(np.array([float(mass) for mass in best.masses]), self._rounding()):
                    best = min(best, Answer(point), key=_height)
                if not best.point:
                    best = next(answer for answer in attempts if answer and answer.point)
        return best

    def approached(self, formula: Term, comparison: Term) -> str | None:
        """Return a proof that the left side comes within any distance of the right, or None if it does not."""
        for turn in count():
            check_time()
            systems = [system for system in self._systems if system != "verbatim"]
            if not systems:
                break
            for system in systems:
                check_time()
                with suppress(TooLarge):
                    clearing = self._clearing(system)
                    script = clearing.encoding(formula).gap_script(clearing.within_gap(comparison))
                    seconds = min(_FIRST_SLICE * 2 * 3**turn, time_left())
                    status = nlsat.run(script, 0, seconds, {}).status
                    if status != "unknown":
                        return script if status == "unsat" else None
        raise Unknown("the polynomials are too long")


def _GROWTH(turn: int) -> float:
    return 1.6**turn


def _height(answer: Answer) -> float:
    return max(min(mass.denominator, 10**100) for mass in answer.point) if answer.point else float("inf")
