"""Splits a program on too many worlds into independent parts, and picks each one's source of columns."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import prod
from typing import Any, cast

from exact.core.groups import linked
from exact.logic.formulas import Event, conjuncts
from exact.logic.grid import Grid
from exact.solve.cliques import Tree
from exact.solve.forms import Constraint, Form
from exact.solve.junction import Junction
from exact.solve.lp import Optimum
from exact.solve.marginals import Marginal, Marginals
from exact.solve.parts import Worlds, spread
from exact.solve.simplex import Outcome

# So few worlds are listed whatever their structure, and so many if their treewidth is high.
FEW_WORLDS, MANY_WORLDS = 2**12, 2**20

Axes = tuple[int, ...]


def layout_of(grid: Grid) -> Layout:
    return grid.remember("layout", lambda: Layout(grid))


class _Part:
    """Some variables that nothing ties to the others. It keeps its solver, and so its work, from call to call."""

    def __init__(
        self,
        grid: Grid,
        axes: Axes,
    ) -> None:
        self.grid, self.axes = grid, axes
        self.facts: list[Event] = []
        self._solver: Worlds | Junction | None = None
        self._widened: Junction | None = None
        self._worlds: Worlds | None = None

    def _choose(self, events: Iterable[Event]) -> Worlds | Junction:
        size = prod(self.grid.shape[axis] for axis in self.axes)
        self._worlds = self._worlds or Worlds(self.grid, self.axes, self.facts, size <= MANY_WORLDS)
        if size <= FEW_WORLDS or self._worlds.few is not None:
            return self._worlds
        tree = Tree.of(
            self.grid, (*((axis,) for axis in self.axes), *map(self.grid.scope, events)), self.facts
        )
        return self._worlds if tree is None else Junction(tree)

    def solver(self, constraints: Sequence[Constraint], *asked: Form) -> Worlds | Junction:
        if isinstance(self._solver, Worlds):
            return self._solver
        stated = [event for constraint in constraints for event in constraint.form]
        events = [*stated, *(event for form in asked for event in form)]
        if self._solver is None:
            self._solver = self._choose(stated)
            return self.solver(constraints, *asked)
        for junction in filter(None, (self._solver, self._widened)):
            if not any(junction.tree.home(event) is None and self.grid.scope(event) for event in events):
                return junction
        if (tree := self._solver.tree.covering(events)) is None:
            self._solver, self._widened = self._choose(events), None
            return self._solver
        # Its marginals serve every query, so they are found before any query widens it.
        if all(self._solver.tree.home(event) is not None or not self.grid.scope(event) for event in stated):
            self._solver.find(constraints)
        self._widened = self._solver.widened(tree)
        return self._widened


class Layout:
    """Answers `find` and `minimise`, as `lp` does, for forms over events."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self._facts = [part for fact in grid.facts for part in conjuncts(fact.event)]
        self._parts: dict[Axes, _Part] = {}
        self._owners: dict[int, _Part] = {}
        self._scopes: dict[Constraint, Axes] = {}
        self._weak: dict[Constraint, Constraint] = {}

    def _scope(self, *forms: Form) -> Axes:
        return tuple({axis for form in forms for event in form for axis in self.grid.scope(event)})

    def _owner(self, scope: Axes) -> _Part | None:
        if not scope:
            return self._parts.get(())
        owner = self._owners.get(scope[0])
        return owner if all(self._owners.get(axis) is owner for axis in scope) else None

    def _rebuild(self, scopes: Iterable[Axes]) -> None:
        grid, earlier = self.grid, self._parts
        tied = [*scopes, *map(grid.scope, self._facts)]
        pairs = ((scope[0], axis) for scope in tied for axis in scope[1:])
        groups = linked(sorted({axis for scope in tied for axis in scope}), pairs)
        keys = [(), *(tuple(sorted(group)) for axis, group in groups.items() if axis == group[0])]
        self._parts = {axes: earlier.get(axes) or _Part(grid, axes) for axes in keys}
        self._owners = {axis: part for axes, part in self._parts.items() for axis in axes}
        new = {part for axes, part in self._parts.items() if axes not in earlier}
        for fact in self._facts:
            if (owner := cast(_Part, self._owner(grid.scope(fact)))) in new:
                owner.facts.append(fact)

    def _split(self, constraints: Sequence[Constraint], asked: Axes) -> tuple[dict[_Part, list[int]], _Part]:
        """Return the positions of each part's constraints, and the part that is asked about."""
        if len(self._scopes) > 10 * len(constraints) + 100_000:
            self._scopes.clear()
        for constraint in constraints:
            if constraint not in self._scopes:
                self._scopes[constraint] = self._scope(constraint.form)
        scopes = [*map(self._scopes.__getitem__, constraints), asked]
        if None in (owners := list(map(self._owner, scopes))):
            self._rebuild(scopes)
            owners = list(map(self._owner, scopes))
        shares: dict[Any, list[int]] = {part: [] for part in self._parts.values()}
        for position, owner in enumerate(owners[:-1]):
            shares[owner].append(position)
        return shares, cast(_Part, owners[-1])

    def find(self, constraints: Sequence[Constraint]) -> Outcome:
        strict = next((i for i, constraint in enumerate(constraints) if constraint.relation == ">"), None)
        if strict is None:
            return Outcome({}, [Fraction(0)] * len(constraints))
        tables: list[Marginal] = []
        for part, positions in self._split(constraints, ())[0].items():
            own = [constraints[i] for i in positions]
            found, refutation = part.solver(own).find(own)
            if found is None:
                multipliers = spread(positions, refutation[:-1], len(constraints))
                # What refutes that there is any mass refutes every strict constraint.
                multipliers[strict] += refutation[-1] / (
                    sum(map(abs, constraints[strict].form.values())) or 1
                )
                return Outcome(None, multipliers)
            _extend(tables, found)
        return Outcome(Marginals(self.grid, tables), [])

    def minimise(self, objective: Form, unit: Form, constraints: Sequence[Constraint]) -> Optimum | None:
        """The measure is a distribution, and not scaled to make `unit` 1."""
        for constraint in (c for c in constraints if c.relation == ">" and c not in self._weak):
            self._weak[constraint] = Constraint(constraint.form, ">=")
        weak = [self._weak.get(constraint, constraint) for constraint in constraints]
        (shares, asked), tables = self._split(weak, self._scope(objective, unit)), list[Marginal]()
        for part, positions in shares.items():
            own = [weak[i] for i in positions]
            if part is not asked:
                if (found := part.solver(own).find(own).tables) is None:
                    return None
                _extend(tables, found)
        own = [weak[i] for i in shares[asked]]
        if (least := asked.solver(own, objective, unit).minimise(objective, unit, own)) is None:
            return None
        _extend(tables, least.tables)
        return Optimum(
            least.value, Marginals(self.grid, tables), spread(shares[asked], least.multipliers, len(weak))
        )


def _extend(tables: list[Marginal], more: Iterable[Marginal]) -> None:
    first = len(tables)
    tables += (
        table if table.parent is None else table._replace(parent=table.parent + first) for table in more
    )
