"""A decision procedure for the description logic SHIQ, on SAT.

A model of an element's clauses is accepted once the neighbours that its restrictions ask for have been
found, each as a model of the same clauses. Otherwise a lemma rules out what made that impossible. A
successor that is still being checked may be used again, which closes a cycle; if it then fails, all that
was found since is forgotten.

It is enough to look for trees in which each edge has the roles of one family, and those that include
them. Two roles are of one family if a number restriction could force their successors to merge.
"""

from collections.abc import Callable, Collection, Generator, Iterable, Sequence
from typing import Any, NamedTuple, Protocol

from exact.core.deadline import check_time
from exact.logic.formulas import Event, Role
from exact.logic.grid import Grid
from exact.solve.encoding import Element, Restriction
from exact.solve.sat import Clause, Model, Solver, holds

# A computation that yields those that it calls, so that a long chain of successors needs no deep stack.
type Task[T] = Generator[Any, Any, T]
Concept = tuple[Event, bool]


class Neighbour(Protocol):
    """A neighbour that is given: the parent in a tree, or a named individual."""

    def edge(self, role: Role) -> int:
        """Return a literal which says that it is a neighbour along `role`; a true one if any is."""

    def literal(self, event: Event, sign: bool) -> int: ...


class Place(NamedTuple):
    """An element in a model. `apart` gives the literals, all false, without which some neighbours are distinct."""

    element: Element
    model: Model
    restrictions: Sequence[Restriction]
    neighbours: Sequence[Neighbour]
    apart: Callable[[Sequence[Any]], Iterable[int]] = lambda neighbours: ()


def active(element: Element, model: Model) -> list[Restriction]:
    return [
        each
        for literal in sorted(model.intersection(element.restrictions))
        for each in element.restrictions[literal]
    ]


class Reasoner:
    """Decides which unnamed successors exist. `counted` names each role on which a number may be limited."""

    def __init__(self, grid: Grid, counted: Collection[str]) -> None:
        self.grid, self.counted, self.solver = grid, counted, Solver()
        self.element = Element(self.solver, grid)
        roles = [Role(name, inverted) for name in grid.ontology.roles for inverted in (False, True)]
        self.above = {role: grid.ontology.above(role) for role in roles}
        # The roles that lead from the parent to the element.
        self.edges = {role: self.solver.new() for role in roles}
        self.families = {role: frozenset([role]) for role in roles}
        for role in roles:
            for outer in sorted(self.above[role] - {role}):
                self.solver.add([-self.edges[role], self.edges[outer]])
                if outer.name in counted:
                    family = self.families[role] | self.families[outer]
                    self.families.update(dict.fromkeys(family, family))
        self.of_parent: dict[Concept, int] = {}
        self._within: dict[frozenset[Role], tuple[int, frozenset[Role]]] = {}
        self._exempt: dict[tuple[Role, Event], int] = {}
        self._exemptions: dict[int, tuple[int, int]] = {}
        self._found: list[Model] = []

    # The reasoner is itself the neighbour that is the element's parent.
    def edge(self, role: Role) -> int:
        return self.edges[role.inverse]

    def literal(self, event: Event, sign: bool) -> int:
        if (event, sign) not in self.of_parent:
            self.of_parent[event, sign] = self.solver.new()
        return self.of_parent[event, sign]

    def within(self, family: frozenset[Role]) -> tuple[int, frozenset[Role]]:
        """Return a literal that keeps the edge from the parent to one family, and the roles that it may have."""
        if family not in self._within:
            literal, roles = self.solver.new(), frozenset().union(*(self.above[role] for role in family))
            for role in sorted(self.edges.keys() - roles):
                self.solver.add([-literal, -self.edges[role]])
            self._within[family] = literal, roles
        return self._within[family]

    def exempt(self, limit: Restriction) -> int:
        """Return a literal which says that the element does not count towards a limit of its parent's."""
        key = limit.role, limit.filler
        if key not in self._exempt:
            literal = self._exempt[key] = self.solver.new()
            edge, outside = self._exemptions[literal] = (
                self.edges[limit.role],
                self.element.literal(limit.filler, False),
            )
            self.solver.add([-literal, -edge, outside])
        return self._exempt[key]

    def satisfiable(self, events: Iterable[Event]) -> bool:
        """Tell whether something can be in all these classes."""
        request = [self.within(frozenset())[0], *map(self.element.literal, events)]
        return self.run(self.successor(request, lambda *concept: False)) is None

    def run[T](self, task: Task[T]) -> T:
        stack: list[Task[Any]] = [task]
        result: Any = None
        mark = len(self._found)
        try:
            while stack:
                try:
                    stack.append(stack[-1].send(result))
                    result = None
                except StopIteration as finished:
                    stack.pop()
                    result = finished.value
        except BaseException:
            # What is half checked when time runs out must not pass for found.
            del self._found[mark:]
            raise
        returned: T = result
        return returned

    def successor(self, request: Clause, parent_is: Callable[[Event, bool], bool]) -> Task[list[int] | None]:
        """Return None if an element can make these literals true, and otherwise some that it cannot."""
        while True:
            lacking = [
                -literal for concept, literal in list(self.of_parent.items()) if not parent_is(*concept)
            ]
            assumed = [*request, *lacking]
            true, false = {x for x in assumed if x > 0}, {-x for x in assumed if x < 0}
            if any(map(false.isdisjoint, filter(true.issubset, reversed(self._found)))):
                return None
            if (model := self.solver.solve(assumed)) is None:
                return self.solver.core()
            mark = len(self._found)
            # With every exemption that it happens to have, it can serve more parents.
            spare = (
                x
                for x, (edge, outside) in self._exemptions.items()
                if edge not in model or holds(outside, model)
            )
            self._found.append(model.union(spare))
            lemma = yield self.check(Place(self.element, model, active(self.element, model), [self]))
            if lemma is None:
                return None
            del self._found[mark:]
            self.solver.add(lemma)

    def check(self, place: Place) -> Task[list[int] | None]:
        """Return None if an element can have the neighbours that it needs, and otherwise a lemma that it breaks."""
        limits = [each for each in place.restrictions if not each.wanted]
        for limit in limits:
            if len(charged := _charged(place, limit)) >= limit.number:
                return _lemma(place, [], [limit], charged[: limit.number])
        capped = {self.families[limit.role] for limit in limits if limit.number > 1}
        groups: dict[object, list[Restriction]] = {}
        for demand in place.restrictions:
            if demand.wanted and _unmet(place, demand) > 0:
                family = self.families[demand.role]
                groups.setdefault(family if family in capped else demand, []).append(demand)
        allowances: dict[frozenset[Role], _Allowance] = {}
        for demands in groups.values():
            family = self.families[demands[0].role]
            if family not in allowances:
                within, roles = self.within(family)
                allowances[family] = _Allowance(
                    within,
                    [limit for limit in limits if limit.role in roles and limit.number > 1],
                    {self.exempt(x): x.literal for x in limits if x.role in roles and x.number == 1},
                )
            if (lemma := (yield _Successors(self, place, demands, allowances[family]).find())) is not None:
                return list(lemma)
        return None


def _charged(place: Place, limit: Restriction) -> list[Neighbour]:
    """Return the given neighbours that count towards a limit: those not known to be outside its filler."""
    reached = (each for each in place.neighbours if holds(each.edge(limit.role), place.model))
    return [each for each in reached if not holds(each.literal(limit.filler, False), place.model)]


def _obstacle(place: Place, neighbour: Neighbour, demand: Restriction) -> int | None:
    """Return a false literal that keeps a neighbour from meeting a demand, if there is one."""
    edge = neighbour.edge(demand.role)
    literal = neighbour.literal(demand.filler, True) if holds(edge, place.model) else edge
    return None if holds(literal, place.model) else literal


def _unmet(place: Place, demand: Restriction) -> int:
    return demand.number - sum(_obstacle(place, each, demand) is None for each in place.neighbours)


def _lemma(
    place: Place, demands: Sequence[Restriction], limits: Sequence[Restriction], charged: Sequence[Neighbour]
) -> list[int]:
    """Deny the restrictions, as long as the `charged` neighbours use up as much room and meet no more demands.

    The other neighbours need no mention: whatever they could do, an unnamed successor could.
    """
    lemma = [-each.literal for each in (*demands, *limits)] + list(place.apart(charged))
    for limit in limits:
        for neighbour in _charged(place, limit):
            if neighbour in charged:
                lemma += [-neighbour.edge(limit.role), neighbour.literal(limit.filler, False)]
    obstacles = (_obstacle(place, neighbour, demand) for neighbour in charged for demand in demands)
    return lemma + [literal for literal in obstacles if literal is not None]


class _Allowance(NamedTuple):
    """What limits the successors along one family. `bans` gives the limit behind each exemption that all need."""

    within: int
    limits: list[Restriction]
    bans: dict[int, int]


class _Successors:
    """Chooses the successors along one family of roles.

    A successor's kind is the set of demands that it meets, and of limits from which it is exempt. Any
    part of a possible kind is possible, so only the largest are tried.
    """

    def __init__(
        self, reasoner: Reasoner, place: Place, demands: Sequence[Restriction], allowance: _Allowance
    ) -> None:
        self.reasoner, self.place, self.demands = reasoner, place, demands
        self.within, self.limits, self.bans = allowance
        self.literals = [[reasoner.edges[d.role], reasoner.element.literal(d.filler)] for d in demands]
        self.literals += [[reasoner.exempt(limit)] for limit in self.limits]
        self.impossible: list[frozenset[int]] = []
        self.possible: set[frozenset[int]] = set()
        self.settled: dict[tuple[int, ...], bool] = {}
        # What else of the element the impossible kinds depend on.
        self.blamed: list[int] = []

    def find(self) -> Task[list[int] | None]:
        place, count = self.place, len(self.demands)
        needs = [_unmet(place, demand) if self.limits else 1 for demand in self.demands]
        rooms = [limit.number - 1 - len(_charged(place, limit)) for limit in self.limits]
        if (yield self._fill((*needs, *rooms))):
            return None
        involved = sorted(frozenset().union(*self.impossible))
        demands = [self.demands[i] for i in involved if i < count]
        limits = [self.limits[i - count] for i in involved if i >= count]
        charged = list(dict.fromkeys(each for limit in limits for each in _charged(place, limit)))
        return _lemma(place, demands, limits, charged) + self.blamed

    def _fill(self, state: tuple[int, ...]) -> Task[bool]:
        """Tell whether what each demand still needs fits in the room that each limit has left."""
        check_time()
        count = len(self.demands)
        first = next((i for i in range(count) if state[i]), None)
        if first is None or state in self.settled:
            return self.settled.get(state, True)
        kinds = [frozenset(i for i, left in enumerate(state) if left or i >= count)]
        seen, self.settled[state] = set(kinds), False
        while kinds and not self.settled[state]:
            kind = kinds.pop()
            rest = tuple(left - ((i in kind) == (i < count)) for i, left in enumerate(state))
            # With no room left the rest is quickly judged, and no smaller kind would do better.
            if min(rest) < 0 or (0 in rest[count:] and not (yield self._fill(rest))):
                continue
            if (clash := (yield self._clash(kind, first))) is None:
                self.settled[state] = yield self._fill(rest)
                continue
            smaller = [kind - {i} for i in sorted(clash) if i != first and kind - {i} not in seen]
            seen.update(smaller)
            kinds += smaller
        return self.settled[state]

    def _clash(self, kind: frozenset[int], first: int) -> Task[frozenset[int] | None]:
        """Return a part of `kind` that no successor can have, or None if one can have it all."""
        known = next((clash for clash in self.impossible if clash <= kind), None)
        if known is not None or kind in self.possible:
            return known
        element, model = self.place.element, self.place.model
        request = [self.within, *self.bans, *(literal for i in sorted(kind) for literal in self.literals[i])]
        core = yield self.reasoner.successor(
            request, lambda *concept: holds(element.literal(*concept), model)
        )
        if core is None:
            self.possible.add(kind)
            return None
        self.blamed += [-self.bans[literal] for literal in core if literal in self.bans]
        self.blamed += [
            element.literal(*each) for each, x in list(self.reasoner.of_parent.items()) if -x in core
        ]
        # Many demands share an edge, so blame each literal on just one.
        order = sorted(kind, key=lambda i: (-sum(x in core for x in self.literals[i]), i != first, i))
        owners = {literal: i for i in reversed(order) for literal in self.literals[i]}
        clash = frozenset(owners[literal] for literal in core if literal in owners)
        self.impossible.append(
            clash if min(clash, default=len(self.demands)) < len(self.demands) else clash | {first}
        )
        return self.impossible[-1]
