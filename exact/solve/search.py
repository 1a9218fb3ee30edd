"""Columns found by search, where the worlds are too many to list or an ontology says which exist."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, reduce
from itertools import islice
from operator import and_
from typing import TYPE_CHECKING

from exact.core.deadline import check_time, time_limit
from exact.core.errors import Unknown
from exact.core.numbers import dot
from exact.logic.formulas import TRUE, Event, negation, restriction_of, restrictions_of
from exact.logic.grid import Grid, Region
from exact.logic.ontology import Fact
from exact.solve.description import Reasoner
from exact.solve.individuals import Individuals, related, satisfiable
from exact.solve.sat import Model, descend

if TYPE_CHECKING:
    from exact.solve.local_search import Landscape
    from exact.solve.tables import Array

# With more rows than this, most are usually met by any small world.
_MANY_ROWS = 10
# Pricing leaves variables behind, and each call of the solver pays for them. After so many, it starts afresh.
_LITTER = 3000
_FLOAT_UNIT = 2**40
# How many of the latest worlds are tried before any is searched for, and how many start a local search.
_RECENT, _WALKERS = 512, 48
_KNOWN = 50_000
# A minimal conflict among hundreds of clauses can take far longer than finding that there is one.
_MANY_FACTS, _COURTESY = 300, 1.0


def search_of(grid: Grid) -> Search:
    return grid.remember("search", lambda: Search(grid))


def _counted(events: Iterable[Event]) -> set[str]:
    found = (restriction_of(each) for event in events for each in restrictions_of(event, nested=True))
    return {role.name for count, role, _ in found if count > 1}


class Search:
    """The worlds of a grid, as the models of a SAT problem."""

    everything: Region = TRUE
    few: list[int] | None = None

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        facts = (*grid.facts, *(fact for _, fact in grid.ontology.types))
        self._counted = _counted([*(fact.event for fact in facts), *grid.restrictions])
        # The worlds found so far, the latest last.
        self.known: dict[int, None] = {}
        # Local search is given up where it keeps failing, as when facts leave no variable free to change alone.
        self.credit = 4

    @cached_property
    def reasoner(self) -> Reasoner:
        return Reasoner(self.grid, self._counted)

    @cached_property
    def assertions_hold(self) -> bool:
        return not self.grid.ontology.has_assertions or satisfiable(self.reasoner)

    @cached_property
    def _root(self) -> _Root:
        return _Root(self.reasoner, self.assertions_hold)

    def prepare(self, regions: Iterable[Event], hint: Iterable[int]) -> list[int]:
        asked = self.grid.restrictions
        new = [
            each
            for region in regions
            if region.has_roles
            for each in restrictions_of(region)
            if each not in asked
        ]
        for restriction in new:
            asked.setdefault(restriction, len(asked))
        if not (counted := _counted(new)) <= self._counted:
            self._counted |= counted
            vars(self).pop("reasoner", None)
        if new:
            # The worlds found so far leave these restrictions undecided.
            self.known.clear()
        if new or ("_root" in vars(self) and self._root.littered):
            vars(self).pop("_root", None)
        while len(self.known) > _KNOWN:
            self.known = dict.fromkeys(list(self.known)[_KNOWN // 2 :])
        return [world for world in hint if world in self.known]

    def crowded(self, rows: int) -> bool:
        return rows > _MANY_ROWS

    def earlier(self) -> list[int] | None:
        return None if self.grid.ontology.roles else list(islice(reversed(self.known), _RECENT))

    def sparse(self, region: Event) -> tuple[Event, bool]:
        return (negation(region), True) if region.connective in ("or", "->", "not") else (region, False)

    def truth(self, columns: Sequence[int]) -> Callable[[Event], int]:
        return self.grid.truth(columns)

    def tables(self, regions: Sequence[Event]) -> _Tables:
        return _Tables(self, regions)

    def cheap(self, events: Sequence[Event], weights: Sequence[int]) -> Iterator[int | None]:
        """Yield worlds whose price is negative, if there are any, and None for each other world met."""
        root, terms = (
            self._root,
            [(event, weight) for event, weight in zip(events, weights, strict=True) if weight],
        )
        wishes: dict[int, int] = {}
        for event, weight in terms:
            literal = root.element.literal(event, weight < 0)
            wishes[literal] = wishes.get(literal, 0) + abs(weight)

        @lru_cache(maxsize=1)
        def negative(model: Model) -> bool:
            truth = self.grid.truth([root.world(model)])
            return sum(weight for event, weight in terms if truth(event)) < 0

        for model in descend(
            root.solver, wishes, -sum(weight for _, weight in terms if weight < 0), negative
        ):
            if negative(model):
                self.known[root.world(model)] = None
            yield root.world(model) if negative(model) else None

    def has_world(self) -> bool:
        return self._root.solver.solve() is not None


def few_worlds(grid: Grid, most: int) -> list[int] | None:
    """Return all the worlds, if the facts leave no more than so many."""
    root, worlds = Search(grid)._root, list[int]()
    inputs = [literal for literals in root.element.inputs for literal in literals]
    while (model := root.solver.solve()) is not None:
        worlds.append(root.world(model))
        if len(worlds) > most or (len(worlds) == 1 and 2 ** _free_variables(grid, worlds[0]) > most):
            return None
        root.solver.add([-literal if literal in model else literal for literal in inputs])
    return worlds


def _free_variables(grid: Grid, world: int) -> int:
    """Count some variables that can each change alone. If many can, listing would be a waste."""
    steps = islice(zip(grid.coordinates(world), grid.strides, grid.shape, strict=True), 500)
    near = [world - stride if value else world + stride for value, stride, size in steps if size > 1]
    truth = grid.truth(near)
    return reduce(and_, (truth(fact.event) for fact in grid.facts), (1 << len(near)) - 1).bit_count()


class _Root:
    """The element whose kinds are the worlds: the grid's individual, or one without a name."""

    def __init__(self, reasoner: Reasoner, possible: bool) -> None:
        grid = reasoner.grid
        name = grid.individual or ""
        individuals = Individuals(reasoner, related(grid.ontology)[name] if name else [name])
        self.solver, self.element = individuals.solver, individuals.elements[name]
        if not possible:
            self.solver.add([])
        self._last = grid.size - 1
        self._offsets: dict[int, int] = {}
        for literals, stride in zip(self.element.inputs, grid.strides, strict=True):
            self._offsets |= {literal: (i - len(literals)) * stride for i, literal in enumerate(literals)}
        for restriction, bit in grid.restrictions.items():
            self.solver.add([self.element.literal(restriction, sign) for sign in (True, False)])
            self._offsets[self.element.literal(restriction)] = grid.size << bit
        self._limit = 2 * self.solver.count + _LITTER

    @property
    def littered(self) -> bool:
        return self.solver.count > self._limit

    def world(self, model: Model) -> int:
        return self._last + sum(map(self._offsets.__getitem__, model.intersection(self._offsets)))


class _Tables:
    def __init__(self, search: Search, events: Sequence[Event]) -> None:
        self.search, self.events = search, events
        # The program's columns so far, with their entries.
        self._used: dict[int, Array] = {}

    def entries(self, columns: Sequence[int]) -> Array:
        table = self._entries(columns)
        self._used.update(zip(columns, table, strict=True))
        return table

    def _entries(self, columns: Sequence[int]) -> Array:
        import numpy as np

        truth, width = self.search.truth(columns), (len(columns) + 7) // 8
        data = b"".join(truth(event).to_bytes(width, "little") for event in self.events)
        table = np.frombuffer(data, np.uint8).reshape(len(self.events), width)
        return np.unpackbits(table, axis=1, count=len(columns), bitorder="little").T.copy()

    @cached_property
    def _recent(self) -> tuple[list[int], Array]:
        # Other programs' worlds bring in rows that this one may not need, which pays only where new ones are dear.
        worlds = list(islice(reversed(self.search.known), _RECENT if self.search.grid.ontology.roles else 0))
        return worlds, self._entries(worlds)

    @cached_property
    def _landscape(self) -> Landscape | None:
        from exact.solve.local_search import landscape

        grid = self.search.grid
        # Only the reasoner can tell whether a changed world still exists.
        return None if grid.ontology.roles or grid.individual else landscape(grid, self.events)

    def proposals(self, weights: Array, below: float, turn: int) -> Iterator[list[int]]:
        import numpy as np

        worlds, table = self._recent
        prices = table @ weights
        yield [worlds[k] for k in np.argsort(prices)[:_WALKERS] if prices[k] < below]
        if self._used and self.search.credit > 0 and self._landscape:
            self.search.credit -= 1
            order = np.argsort(np.array(list(self._used.values())) @ weights)
            used = list(self._used)
            for batch in self._landscape.descend([used[k] for k in order[:_WALKERS]], weights, below):
                self.search.known |= dict.fromkeys(batch)
                self.search.credit += 4 * bool(batch)
                yield batch
        whole = [round(weight * _FLOAT_UNIT) if abs(weight) > -below else 0 for weight in weights.tolist()]
        whole[0] -= round(100 * below * _FLOAT_UNIT)
        found: list[int] = []
        for effort, world in enumerate(self.search.cheap(self.events, whole)):
            found += [] if world is None else [world]
            if found and effort > 4:
                break
        yield found

    def negative(self, weights: Sequence[int]) -> int | None:
        worlds, table = self._recent
        top = max(map(abs, weights)) or 1
        if worlds:
            k = (table @ [weight / top for weight in weights]).argmin()
            if dot(weights, table[k].tolist()) < 0:
                return worlds[int(k)]
        return next((world for world in self.search.cheap(self.events, weights) if world is not None), None)


def contradictory_facts(grid: Grid) -> tuple[list[Fact], bool] | None:
    """Return facts that leave no world, and whether there was time to make them minimal. None if they leave one."""
    failing = list(grid.facts)

    def fail(facts: list[Fact]) -> bool:
        nonlocal failing
        rest = Grid(grid.variables, facts, grid.ontology)
        fails = not (rest.possible if rest.listed else Search(rest).has_world())
        failing = facts if fails and len(facts) < len(failing) else failing
        return fails

    def needed(kept: list[Fact], candidates: list[Fact]) -> list[Fact]:
        # Junker's QuickXplain, where `kept` alone leaves a world.
        if len(candidates) == 1:
            return candidates
        first, second = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
        if fail(kept + first):
            return needed(kept, first)
        late = needed(kept + first, second)
        return late if fail(kept + late) else needed(kept + late, first) + late

    if grid.possible if grid.listed else search_of(grid).has_world():
        return None
    try:
        with time_limit(_COURTESY if len(grid.facts) > _MANY_FACTS else None):
            return [] if fail([]) else needed([], list(grid.facts)), True
    except Unknown:
        check_time()
        kept = set(failing)
        return [fact for fact in grid.facts if fact in kept], False
