"""An independent part of a program, solved on its own worlds: listed, or found by search."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from math import isinf, prod
from typing import NamedTuple

from exact.core.deadline import time_left
from exact.core.errors import Unknown
from exact.logic.formulas import ONE, TRUE, Event
from exact.logic.grid import Grid
from exact.logic.ontology import Fact
from exact.solve import lp
from exact.solve.forms import Constraint, Form, Measure, combined
from exact.solve.marginals import Marginal
from exact.solve.program import Columns

POSITIVE = Constraint({TRUE: ONE}, ">")
FEW_MODELS = 256
_SMALL_FACT = 4
_NEARBY = 2**14


class Found(NamedTuple):
    """A distribution; or without one, a refutation of the constraints followed by `POSITIVE`."""

    tables: list[Marginal] | None
    multipliers: list[Fraction]


class Least(NamedTuple):
    value: Fraction
    tables: list[Marginal]
    multipliers: list[Fraction]


class Worlds:
    """The worlds of some variables, under the facts about them."""

    def __init__(self, grid: Grid, axes: Sequence[int], facts: Sequence[Event], listed: bool) -> None:
        self.whole, self.axes = grid, tuple(axes)
        self.grid = Grid([grid.variables[axis] for axis in axes], list(map(Fact, facts)), listed=listed)
        self._latest: Measure = {}
        self._met: set[Constraint] = set()

    @cached_property
    def few(self) -> list[int] | None:
        """The worlds, if they are not listed but the facts leave only a few."""
        from exact.solve.search import few_worlds

        return few_worlds(self.grid, FEW_MODELS) if self.grid.facts and not self.grid.listed else None

    @cached_property
    def _mask(self) -> Callable[[Event], int] | None:
        return self.grid.mask if self.grid.listed else None if self.few is None else self.grid.truth(self.few)

    @cached_property
    def _columns(self) -> int | Columns:
        from exact.solve.search import Search

        return Search(self.grid) if self._mask is None else self._mask(TRUE)

    def _form(self, form: Form) -> Form:
        return combined((c, {self._mask(event): ONE}) for event, c in form.items()) if self._mask else form

    def _own(self, constraint: Constraint) -> Constraint:
        if self._mask is None:
            return constraint
        return self.grid.remember(
            constraint, lambda: Constraint(self._form(constraint.form), constraint.relation)
        )

    def _tables(self, measure: Measure) -> list[Marginal]:
        total = sum(measure.values())
        return [
            Marginal(self.axes, {self.few[j] if self.few else j: mass / total for j, mass in measure.items()})
        ]

    def find(self, constraints: Sequence[Constraint], frugal: bool = False) -> Found:
        if not (self._latest and self._met.issuperset(constraints)):
            if not (self._latest or self._mask) and (refuted := self._screen(constraints)):
                return refuted
            measure, multipliers = lp.find(
                list(map(self._own, (*constraints, POSITIVE))), self._columns, self._latest, frugal
            )
            if measure is None:
                return Found(None, multipliers)
            self._latest, self._met = measure, set(constraints)
        return Found(self._tables(self._latest), [])

    def _screen(self, constraints: Sequence[Constraint]) -> Found | None:
        """Try each small fact against the constraints on its own variables. Under many facts, search is slow."""
        by_scope: dict[tuple[int, ...], list[int]] = {}
        for position, constraint in enumerate(constraints):
            by_scope.setdefault(tuple(sorted(self._scope(constraint.form))), []).append(position)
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
                            None, lp.spread([*chosen, len(constraints)], multipliers, len(constraints) + 1)
                        )
        return None

    def _scope(self, *forms: Form) -> set[int]:
        return {axis for form in forms for event in form for axis in self.whole.scope(event)}

    def _nearby_bound(
        self, objective: Form, unit: Form, constraints: Sequence[Constraint]
    ) -> Fraction | None:
        """Return what the constraints on a few variables around the objective prove, in case time runs out."""
        axes, scopes = (
            self._scope(objective, unit),
            [self._scope(constraint.form) for constraint in constraints],
        )

        def fits(chosen: set[int]) -> bool:
            return prod(self.whole.shape[axis] for axis in chosen) <= _NEARBY

        while (
            more := min((s - axes for s in scopes if s & axes and s - axes), key=len, default=None)
        ) and fits(axes | more):
            axes |= more
        if not fits(axes):
            return None
        facts = [fact for fact, _ in self.grid.facts if axes.issuperset(self.whole.scope(fact))]
        within = [constraint for constraint, scope in zip(constraints, scopes, strict=True) if scope <= axes]
        least = Worlds(self.whole, sorted(axes), facts, True).minimise(objective, unit, within)
        return None if least is None else least.value

    def minimise(
        self, objective: Form, unit: Form, constraints: Sequence[Constraint], frugal: bool = False
    ) -> Least | None:
        rows = list(map(self._own, constraints))
        proven = (
            None if self._mask or isinf(time_left()) else self._nearby_bound(objective, unit, constraints)
        )
        try:
            least = lp.minimise(
                self._form(objective), self._form(unit), rows, self._columns, self._latest, frugal
            )
        except Unknown as reason:
            reason.proven = proven
            raise
        if least is None:
            return None
        self._latest, self._met = least.measure, set(constraints)
        return Least(least.value, self._tables(least.measure), least.multipliers)
