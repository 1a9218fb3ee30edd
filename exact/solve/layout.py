"""Splits a program on too many worlds into independent parts, and picks each one's source of columns."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from math import prod
from typing import NamedTuple, cast

from exact.core.groups import linked
from exact.logic.formulas import TRUE, Event, conjuncts
from exact.logic.grid import Grid
from exact.solve import cliques
from exact.solve.cliques import Tree
from exact.solve.forms import Constraint, Form
from exact.solve.junction import Junction
from exact.solve.lp import NotFrugal, Optimum, spread
from exact.solve.marginals import Marginal, Marginals
from exact.solve.parts import Found, Least, Worlds
from exact.solve.simplex import Outcome

# So few worlds are listed whatever their structure, and so many if their treewidth is high.
FEW_WORLDS, MANY_WORLDS = 2**12, 2**20

# Search was measured to beat a tree on up to so many variables, once it has so many cells for each.
_FEW_VARIABLES, _MANY_CELLS = 200, 30

Axes = tuple[int, ...]


def layout_of(grid: Grid) -> Layout:
    return grid.remember("layout", lambda: Layout(grid))


class _Part:
    """Some variables that nothing ties to the others. It keeps its solver, and so its work, from call to call."""

    def __init__(self, grid: Grid, axes: Axes) -> None:
        self.grid, self.axes = grid, axes
        self.facts: list[Event] = []
        self._solver: Worlds | Junction | None = None
        self._widened: Junction | None = None
        # Events that no tree was found to hold together.
        self._too_wide: set[Event] = set()
        # Frugal search is given up where it keeps failing.
        self._credit = 1

    def _size(self, axes: Axes) -> int:
        return prod(self.grid.shape[axis] for axis in axes)

    @cached_property
    def _extent(self) -> int:
        return self._size(self.axes)

    @cached_property
    def _worlds(self) -> Worlds:
        return Worlds(self.grid, self.axes, self.facts, self._extent <= MANY_WORLDS)

    def _junction(self, scopes: Iterable[Axes]) -> Junction | None:
        tree = Tree.of(self.grid, (*((axis,) for axis in self.axes), *scopes), self.facts)
        return None if tree is None else Junction(tree)

    def _choose(self, events: Iterable[Event]) -> Worlds | Junction:
        if self._extent <= FEW_WORLDS or self._worlds.few is not None:
            return self._worlds
        # An event that no clique can hold may be part of a question, and later ones should not pay for it.
        narrow = (scope for scope in map(self.grid.scope, events) if self._size(scope) <= cliques.MAX_CLIQUE)
        junction, count = self._junction(narrow), len(self.axes)
        if junction is None:
            return self._worlds
        cells = sum(map(self._size, junction.tree.cliques))
        wide = count <= _FEW_VARIABLES and cells > count * max(_MANY_CELLS, 2 * count // 3)
        return self._worlds if wide else junction

    def _frugally[T](
        self, constraints: Sequence[Constraint], solve: Callable[[], T], otherwise: Callable[[], T]
    ) -> T:
        """Search can leave out the conditional sentences that hold vacuously, and a tree cannot."""
        if (
            self._credit > 0
            and self._extent > MANY_WORLDS
            and not isinstance(self._solver, Worlds)
            and sum(TRUE in constraint.form for constraint in constraints) <= 2 + len(constraints) // 4
        ):
            try:
                result = solve()
            except NotFrugal:
                self._credit -= 4
            else:
                self._credit += 1
                return result
        return otherwise()

    def find(self, constraints: Sequence[Constraint]) -> Found:
        return self._frugally(
            constraints,
            lambda: self._worlds.find(constraints, frugal=True),
            lambda: self.solver(constraints).find(constraints),
        )

    def minimise(self, objective: Form, unit: Form, constraints: Sequence[Constraint]) -> Least | None:
        return self._frugally(
            constraints,
            lambda: self._worlds.minimise(objective, unit, constraints, frugal=True),
            lambda: self.solver(constraints, objective, unit).minimise(objective, unit, constraints),
        )

    def solver(self, constraints: Sequence[Constraint], *asked: Form) -> Worlds | Junction:
        if isinstance(self._solver, Worlds):
            return self._solver
        stated = [event for constraint in constraints for event in constraint.form]
        events = [*stated, *(event for form in asked for event in form)]
        if self._solver is None:
            self._solver = self._choose(stated)
            return self.solver(constraints, *asked)
        if not (homeless := self._solver.tree.homeless(events)):
            return self._solver
        if self._widened and not self._widened.tree.homeless(events):
            return self._widened
        if self._too_wide and self._too_wide <= homeless:
            return self._worlds
        only_asked = homeless.isdisjoint(stated)
        if (tree := self._solver.tree.covering(events)) is not None:
            # Its marginals serve every query, so they are found before any query widens it.
            if only_asked:
                self._solver.find(constraints)
            self._widened = self._solver.widened(tree)
            return self._widened
        if (fresh := self._junction(map(self.grid.scope, events))) is None:
            self._too_wide = homeless
            return self._worlds
        self._solver, self._widened = (self._solver, fresh) if only_asked else (fresh, None)
        self._too_wide = set()
        return fresh


class _Partition(NamedTuple):
    parts: dict[Axes, _Part]
    owners: dict[int, _Part]

    def owner(self, scope: Axes) -> _Part | None:
        if not scope:
            return self.parts.get(())
        owner = self.owners.get(scope[0])
        return owner if all(self.owners.get(axis) is owner for axis in scope) else None

    def owners_of(self, scopes: Iterable[Axes]) -> list[_Part] | None:
        """Return None unless each scope lies within a part."""
        owners = list(map(self.owner, scopes))
        return None if None in owners else cast(list[_Part], owners)


class Layout:
    """Answers `find` and `minimise`, as `lp` does, for forms over events."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self._facts = [part for fact in grid.facts for part in conjuncts(fact.event)]
        # The sentences' own parts, and those that the latest question to span some of them joined.
        self._apart = self._joined = _Partition({}, {})
        self._scopes: dict[Constraint, Axes] = {}
        self._weak: dict[Constraint, Constraint] = {}

    def _scope(self, *forms: Form) -> Axes:
        return tuple({axis for form in forms for event in form for axis in self.grid.scope(event)})

    def _partition(self, scopes: Iterable[Axes]) -> _Partition:
        grid, earlier = self.grid, self._joined.parts | self._apart.parts
        tied = [*scopes, *map(grid.scope, self._facts)]
        pairs = ((scope[0], axis) for scope in tied for axis in scope[1:])
        groups = linked(sorted({axis for scope in tied for axis in scope}), pairs)
        keys = [(), *(tuple(sorted(group)) for axis, group in groups.items() if axis == group[0])]
        parts = {axes: earlier.get(axes) or _Part(grid, axes) for axes in keys}
        partition = _Partition(parts, {axis: part for axes, part in parts.items() for axis in axes})
        new = {part for axes, part in parts.items() if axes not in earlier}
        for fact in self._facts:
            if (owner := cast(_Part, partition.owner(grid.scope(fact)))) in new:
                owner.facts.append(fact)
        return partition

    def _split(self, constraints: Sequence[Constraint], asked: Axes) -> tuple[dict[_Part, list[int]], _Part]:
        """Return the positions of each part's constraints, and the part that is asked about."""
        if len(self._scopes) > 10 * len(constraints) + 100_000:
            self._scopes.clear()
        for constraint in constraints:
            if constraint not in self._scopes:
                self._scopes[constraint] = self._scope(constraint.form)
        stated = list(map(self._scopes.__getitem__, constraints))
        # In `find`, a question is one of the constraints, so they need not show the sentences' own parts.
        if (asked or not self._apart.parts) and not self._apart.owners_of([*stated, ()]):
            self._apart = self._partition(stated)
        scopes, partition = [*stated, asked], self._apart
        if not (owners := partition.owners_of(scopes)):
            if not self._joined.owners_of(scopes):
                self._joined = self._partition(scopes)
            partition = self._joined
            owners = cast(list[_Part], partition.owners_of(scopes))
        shares: dict[_Part, list[int]] = {part: [] for part in partition.parts.values()}
        for position, owner in enumerate(owners[:-1]):
            shares[owner].append(position)
        return shares, owners[-1]

    def find(self, constraints: Sequence[Constraint]) -> Outcome:
        strict = next((i for i, constraint in enumerate(constraints) if constraint.relation == ">"), None)
        if strict is None:
            return Outcome({}, [Fraction(0)] * len(constraints))
        tables: list[Marginal] = []
        for part, positions in self._split(constraints, ())[0].items():
            own = [constraints[i] for i in positions]
            found, refutation = part.find(own)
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
                if (found := part.find(own).tables) is None:
                    return None
                _extend(tables, found)
        own = [weak[i] for i in shares[asked]]
        if (least := asked.minimise(objective, unit, own)) is None:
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
