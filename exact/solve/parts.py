"""An independent part of a program, solved on its own worlds: listed, or found by search."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from exact.logic.formulas import ONE, TRUE, Event
from exact.logic.grid import Grid
from exact.logic.ontology import Fact
from exact.solve import lp
from exact.solve.forms import Constraint, Form, Measure, combined
from exact.solve.marginals import Marginal
from exact.solve.program import Columns

POSITIVE = Constraint({TRUE: ONE}, ">")
_SMALL_FACT = 4


class Found(NamedTuple):
    """A distribution; or without one, a refutation of the constraints followed by `POSITIVE`."""

    tables: list[Marginal] | None
    multipliers: list[Fraction]


class Least(NamedTuple):
    value: Fraction
    tables: list[Marginal]
    multipliers: list[Fraction]


def spread(positions: Iterable[int], values: Iterable[Fraction], length: int) -> list[Fraction]:
    full = [Fraction(0)] * length
    for position, value in zip(positions, values, strict=True):
        full[position] = value
    return full


class Worlds:
    """The worlds of some variables, under the facts about them."""

    def __init__(self, grid: Grid, axes: Sequence[int], facts: Sequence[Event], listed: bool) -> None:
        self.whole, self.axes = grid, tuple(axes)
        self.grid = Grid([grid.variables[axis] for axis in axes], list(map(Fact, facts)), listed=listed)
        self._latest: Measure = {}
        self._met: set[Constraint] = set()

    @cached_property
    def _columns(self) -> int | Columns:
        if self.grid.listed:
            return self.grid.possible
        from exact.solve.search import Search

        return Search(self.grid)

    def _form(self, form: Form) -> Form:
        return (
            combined((c, {self.grid.mask(event): ONE}) for event, c in form.items())
            if self.grid.listed
            else form
        )

    def _own(self, constraint: Constraint) -> Constraint:
        if not self.grid.listed:
            return constraint
        return self.grid.remember(
            constraint, lambda: Constraint(self._form(constraint.form), constraint.relation)
        )

    def _tables(self, measure: Measure) -> list[Marginal]:
        total = sum(measure.values())
        return [Marginal(self.axes, {world: mass / total for world, mass in measure.items()})]

    def find(self, constraints: Sequence[Constraint]) -> Found:
        if not (self._latest and self._met.issuperset(constraints)):
            if not (self._latest or self.grid.listed) and (refuted := self._screen(constraints)):
                return refuted
            measure, multipliers = lp.find(
                list(map(self._own, (*constraints, POSITIVE))), self._columns, self._latest
            )
            if measure is None:
                return Found(None, multipliers)
            self._latest, self._met = measure, set(constraints)
        return Found(self._tables(self._latest), [])

    def _screen(self, constraints: Sequence[Constraint]) -> Found | None:
        """Try each small fact against the constraints on its own variables. Under many facts, search is slow."""
        by_scope: dict[tuple[int, ...], list[int]] = {}
        for position, constraint in enumerate(constraints):
            scope = sorted({axis for event in constraint.form for axis in self.whole.scope(event)})
            by_scope.setdefault(tuple(scope), []).append(position)
        for fact, _ in self.grid.facts:
            axes = self.whole.scope(fact)
            if len(axes) <= _SMALL_FACT:
                scopes = [
                    part
                    for size in range(len(axes))
                    for part in combinations(axes, size + 1)
                    if part in by_scope
                ]
                chosen = [position for scope in scopes for position in by_scope[scope]]
                if len({axis for scope in scopes for axis in scope}) == len(axes):
                    tables, multipliers = Worlds(self.whole, axes, [fact], True).find(
                        [constraints[i] for i in chosen]
                    )
                    if tables is None:
                        return Found(
                            None, spread([*chosen, len(constraints)], multipliers, len(constraints) + 1)
                        )
        return None

    def minimise(self, objective: Form, unit: Form, constraints: Sequence[Constraint]) -> Least | None:
        rows = list(map(self._own, constraints))
        least = lp.minimise(self._form(objective), self._form(unit), rows, self._columns, self._latest)
        if least is None:
            return None
        self._latest, self._met = least.measure, set(constraints)
        return Least(least.value, self._tables(least.measure), least.multipliers)
