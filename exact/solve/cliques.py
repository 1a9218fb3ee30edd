"""A junction tree, and the marginals on some of its cliques as the columns of a program."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from itertools import islice, product
from math import prod
from operator import or_

from exact.core.numbers import integers
from exact.logic.formulas import Event, Variable
from exact.logic.grid import Grid, evaluate, members
from exact.solve.elimination import elimination
from exact.solve.forms import Measure
from exact.solve.marginals import Marginal
from exact.solve.program import Row
from exact.solve.sparse import SparseProgram

MAX_CLIQUE = 2**10

Axes = tuple[int, ...]


@lru_cache(maxsize=1024)
def _cells_of(shape: Axes) -> Grid:
    return Grid([Variable(str(k), tuple(map(str, range(size)))) for k, size in enumerate(shape)])


@lru_cache(maxsize=4096)
def _projection(shape: Axes, kept: Axes) -> list[int]:
    """Return, for each cell, the cell of just some of the variables."""
    cells = product(*map(range, shape))
    return [reduce(lambda index, k: index * shape[k] + cell[k], kept, 0) for cell in cells]


class Tree:
    """Cliques of variables, so joined that those which hold any one variable are connected."""

    def __init__(
        self, grid: Grid, cliques: list[Axes], edges: Iterable[tuple[int, int]], facts: Sequence[Event]
    ) -> None:
        self.grid, self.cliques = grid, cliques
        self.near: list[list[int]] = [[] for _ in cliques]
        for first, second in edges:
            self.near[first].append(second)
            self.near[second].append(first)
        self._holding: dict[int, list[int]] = {}
        for position, clique in enumerate(cliques):
            for axis in clique:
                self._holding.setdefault(axis, []).append(position)
        self._homes: dict[Event, int | None] = {}
        self._masks: dict[tuple[Event, Axes], int] = {}
        self._facts: dict[int | None, list[Event]] = {}
        for fact in facts:
            self._facts.setdefault(self.home(fact), []).append(fact)

    @classmethod
    def of(cls, grid: Grid, scopes: Iterable[Axes], facts: Sequence[Event]) -> Tree | None:
        """Return a tree with a clique for each scope and fact, or None if its cliques would be too large."""
        steps = []
        for variable, others in elimination({*scopes, *map(grid.scope, facts)}, grid.shape):
            if prod(grid.shape[axis] for axis in (variable, *others)) > MAX_CLIQUE:
                return None
            steps.append((variable, others))
        turns = {variable: turn for turn, (variable, _) in enumerate(steps)}
        cliques: list[set[int]] = []
        edges, owners = [], dict[int, int]()
        for variable, others in reversed(steps):
            parent = owners[min(others, key=turns.__getitem__)] if others else len(cliques) - 1
            if others and others == cliques[parent]:
                cliques[parent].add(variable)
                owners[variable] = parent
                continue
            owners[variable] = len(cliques)
            edges += [(parent, len(cliques))] * bool(cliques)
            cliques.append({variable, *others})
        return cls(grid, [tuple(sorted(clique)) for clique in cliques], edges, facts)

    def home(self, event: Event) -> int | None:
        """Return a clique that has all the event's variables, if it has any and there is one."""
        if event not in self._homes:
            scope = self.grid.scope(event)
            holders = self._holding.get(scope[0], ()) if scope else ()
            self._homes[event] = next((k for k in holders if set(scope).issubset(self.cliques[k])), None)
        return self._homes[event]

    def homeless(self, events: Iterable[Event]) -> set[Event]:
        return {event for event in events if self.home(event) is None and self.grid.scope(event)}

    def around(self, seeds: Iterable[int]) -> Iterator[tuple[int, int]]:
        """Yield the cliques from the seeds outwards, each with the one that led to it."""
        queue = [(seed, seed) for seed in dict.fromkeys(seeds)]
        seen = {seed for seed, _ in queue}
        for clique, origin in queue:
            yield clique, origin
            queue += [(other, clique) for other in self.near[clique] if other not in seen]
            seen.update(self.near[clique])

    def path(self, start: int, ends: Collection[int]) -> list[int]:
        """Return the cliques from the nearest of some back to `start`."""
        origins: dict[int, int] = {}
        for clique, origin in self.around([start]):
            origins[clique] = origin
            if clique in ends:
                break
        path = [clique]
        while path[-1] != start:
            path.append(origins[path[-1]])
        return path

    def covering(self, events: Iterable[Event]) -> Tree | None:
        """Return the tree with some cliques widened so that each event has a home, unless one grows too large."""
        tree = self
        for event in events:
            if (scope := self.grid.scope(event)) and tree.home(event) is None:
                if tree is self:
                    tree = copy(self)
                    tree.cliques, tree._holding = list(self.cliques), dict(self._holding)
                    tree._homes = {each: home for each, home in self._homes.items() if home is not None}
                if not tree._widen(scope):
                    return None
                tree._homes.pop(event, None)
        return tree

    def _widen(self, scope: Axes) -> bool:
        holders = {k for axis in scope for k in self._holding[axis]}
        centre = max(sorted(holders), key=lambda k: len(set(scope).intersection(self.cliques[k])))
        for axis in scope:
            for k in self.path(centre, set(self._holding[axis]))[1:]:
                self.cliques[k] = tuple(sorted((*self.cliques[k], axis)))
                self._holding[axis] = [*self._holding[axis], k]
                if prod(self.shape(k)) > MAX_CLIQUE:
                    return False
        return True

    @cached_property
    def order(self) -> list[tuple[int, int | None]]:
        """The cliques depth first, each with its parent."""
        order: list[tuple[int, int | None]] = []
        stack: list[tuple[int, int | None]] = [(0, None)]
        while stack:
            order.append(stack.pop())
            clique, parent = order[-1]
            stack += [(other, clique) for other in self.near[clique] if other != parent]
        return order

    def shape(self, clique: int) -> Axes:
        return tuple(self.grid.shape[axis] for axis in self.cliques[clique])

    def mask(self, event: Event, clique: int) -> int:
        """Return the cells in which an event holds."""
        axes, grid = self.cliques[clique], self.grid
        if (event, axes) not in self._masks:
            cells = _cells_of(self.shape(clique))

            def leaf(test: Event) -> int:
                axis = grid.axes[test.variable.name]
                return reduce(
                    or_, (cells.slab(axes.index(axis), grid.positions[axis][x]) for x in test.values), 0
                )

            self._masks[event, axes] = evaluate(event, leaf, cells.everything)
        return self._masks[event, axes]

    def possible(self, clique: int) -> int:
        mask = (1 << prod(self.shape(clique))) - 1
        for fact in self._facts.get(clique, ()):
            mask &= self.mask(fact, clique)
        return mask

    def separator(self, clique: int, other: int) -> list[int]:
        """Return, for each cell of a clique, the cell of the variables that it shares with another."""
        theirs = self.cliques[other]
        return _projection(
            self.shape(clique), tuple(k for k, axis in enumerate(self.cliques[clique]) if axis in theirs)
        )

    def probability(self, event: Event, marginals: Sequence[Measure | None]) -> Fraction:
        if (home := self.home(event)) is None:
            return Fraction(evaluate(event, lambda leaf: 0, 1))
        mask = self.mask(event, home)
        return sum((p for cell, p in (marginals[home] or {}).items() if mask >> cell & 1), Fraction(0))

    def tables(self, marginals: Sequence[Measure | None]) -> list[Marginal]:
        places = {clique: place for place, (clique, _) in enumerate(self.order)}
        return [
            Marginal(
                self.cliques[clique], marginals[clique] or {}, None if parent is None else places[parent]
            )
            for clique, parent in self.order
        ]

    def ball(self, seeds: Collection[int], more: int) -> list[int]:
        return [clique for clique, _ in islice(self.around(seeds), len(seeds) + more)]


class Window:
    """Some cliques' cells as columns, after a first column for the total mass.

    With `fixed` marginals, the window must fit those of the cliques outside it. Without, it is a relaxation.
    """

    def __init__(
        self, tree: Tree, cliques: Sequence[int], fixed: Sequence[Measure | None] | None = None
    ) -> None:
        self.tree, self.fixed, self.width = tree, fixed, 1
        self.columns: dict[int, dict[int, int]] = {}
        for clique in cliques:
            cells = members(tree.possible(clique))
            self.columns[clique] = {cell: column for column, cell in enumerate(cells, self.width)}
            self.width += len(self.columns[clique])

    def program(self, cost: Mapping[Event, int], rows: Sequence[Row]) -> SparseProgram:
        """The given rows come first, and then those that make the marginals agree."""
        stated = [Row(self._line(row.terms), row.bound, row.equality) for row in rows]
        return SparseProgram(
            self._line(cost), [*stated, *(Row(each, 0, True) for each in self._agreements())], self.width
        )

    def _line(self, terms: Mapping[Event, int]) -> dict[int, int]:
        tree, line, constant = self.tree, dict[int, int](), 0
        outside: Fraction | int = 0
        for event, coefficient in terms.items():
            if (home := tree.home(event)) is None:
                constant += coefficient * evaluate(event, lambda leaf: 0, 1)
            elif home not in self.columns:
                outside += coefficient * tree.probability(event, self.fixed or ())
            else:
                mask, columns = tree.mask(event, home), self.columns[home]
                inside = [column for cell, column in columns.items() if mask >> cell & 1]
                if 2 * len(inside) > len(columns):
                    inside = [column for cell, column in columns.items() if not mask >> cell & 1]
                    constant, coefficient = constant + coefficient, -coefficient
                for column in inside:
                    line[column] = line.get(column, 0) + coefficient
        scale = outside.denominator
        line = {column: value * scale for column, value in line.items()} | {
            0: constant * scale + outside.numerator
        }
        return {column: value for column, value in line.items() if value}

    def _agreements(self) -> Iterator[dict[int, int]]:
        tree, inside = self.tree, self.columns
        for clique, columns in inside.items():
            if not any(other < clique and other in inside for other in tree.near[clique]):
                yield dict.fromkeys(columns.values(), 1) | {0: -1}
            for other in tree.near[clique]:
                theirs = self.fixed[other] if self.fixed and other not in inside else None
                if not (theirs or (other in inside and other < clique)):
                    continue
                lines: dict[int, dict[int, int]] = {}
                here, there = tree.separator(clique, other), tree.separator(other, clique)
                shares: dict[int, Fraction] = {}
                for cell, p in (theirs or {}).items():
                    shares[there[cell]] = shares.get(there[cell], 0) + p
                numerators, scale = integers(shares.values())
                for key, numerator in zip(shares, numerators, strict=True):
                    lines[key] = {0: -numerator}
                for cell, column in columns.items():
                    lines.setdefault(here[cell], {})[column] = scale if here[cell] in shares else 1
                for cell, column in inside.get(other, {}).items():
                    lines.setdefault(there[cell], {})[column] = -1
                yield from lines.values()

    def marginals(self, measure: Measure) -> dict[int, Measure]:
        total = measure[0]
        return {
            clique: {cell: measure[column] / total for cell, column in columns.items() if column in measure}
            for clique, columns in self.columns.items()
        }
