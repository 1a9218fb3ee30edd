"""Named individuals and what is asserted of them: an ABox, as one SAT problem.

Two names may be of one thing, unless they are stated to differ.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations

from exact.core.groups import linked
from exact.logic.formulas import Event, Role
from exact.logic.ontology import Ontology
from exact.solve.description import Place, Reasoner, active
from exact.solve.encoding import Element
from exact.solve.sat import Clause, Model, Solver

Pair = tuple[str, str]


def related(ontology: Ontology) -> dict[str, list[str]]:
    """Return, for each individual, those that can bear on it."""
    return linked(ontology.individuals, [*ontology.same, *((a, b) for a, _, b in ontology.links)])


class Individuals:
    """Some individuals that are related to no others. The solver's models are those of the ontology."""

    def __init__(self, reasoner: Reasoner, names: Sequence[str]) -> None:
        self.reasoner, self.solver, ontology = reasoner, Solver(self._lemmas), reasoner.grid.ontology
        self.elements = {name: Element(self.solver, reasoner.grid) for name in names}
        self._edges: dict[tuple[str, Role, str], int] = {}
        self._same: dict[Pair, int] = {}
        self._next_to: dict[str, dict[str, None]] = {name: {} for name in names}
        self._different = [
            group for group in ontology.different if not self.elements.keys().isdisjoint(group)
        ]
        for name, fact in ontology.types:
            if name in self.elements:
                self.elements[name].require(fact.event)
        for first, role, second in ontology.links:
            if first in self.elements:
                self._next_to[first][second] = self._next_to[second][first] = None
                self.solver.add([self.edge(first, role, second)])
        for first, second in ontology.same:
            if first in self.elements:
                self.solver.add([self.same(first, second)])

    def edge(self, first: str, role: Role, second: str) -> int:
        key = (second, role.inverse, first) if role.inverted else (first, role, second)
        if key not in self._edges:
            self._edges[key] = self.solver.new()
            for outer in sorted(self.reasoner.above[role] - {role}):
                self.solver.add([-self._edges[key], self.edge(first, outer, second)])
        return self._edges[key]

    def same(self, first: str, second: str) -> int:
        key = min(first, second), max(first, second)
        if key not in self._same:
            literal = self._same[key] = self.solver.new()
            for mine, theirs in zip(self.elements[first].inputs, self.elements[second].inputs, strict=True):
                for a, b in zip(mine, theirs, strict=True):
                    self.solver.add([-literal, -a, b])
                    self.solver.add([-literal, a, -b])
        return self._same[key]

    def _lemmas(self, model: Model) -> list[Clause]:
        merged = {pair: literal for pair, literal in self._same.items() if literal in model}
        groups = linked(self.elements, merged)

        def unless_split(name: str) -> list[int]:
            return [-literal for pair, literal in merged.items() if groups[pair[0]] is groups[name]]

        def apart(name: str, neighbours: Sequence[_Named]) -> Iterator[int]:
            others = [each.pairs[0][1] for each in neighbours]
            yield from (literal for each in (name, *others) for literal in unless_split(each))
            yield from (self.same(*pair) for pair in combinations(others, 2))

        for different in self._different:
            things: set[str] = set()
            for name in filter(groups.__contains__, different):
                if groups[name][0] in things:
                    return [unless_split(name)]
                things.add(groups[name][0])
        lemmas: list[Clause] = []
        for name, group in groups.items():
            restrictions = [each for member in group for each in active(self.elements[member], model)]
            if name == group[0] and restrictions:
                pairs: dict[str, list[Pair]] = {}
                for pair in ((member, other) for member in group for other in self._next_to[member]):
                    pairs.setdefault(groups[pair[1]][0], []).append(pair)
                neighbours = [_Named(self, model, each) for each in pairs.values()]
                place = Place(self.elements[name], model, restrictions, neighbours, partial(apart, name))
                if (lemma := self.reasoner.run(self.reasoner.check(place))) is not None:
                    lemmas.append(lemma)
        return lemmas


class _Named:
    """A named neighbour. If either end has several names, there may be several pairs that link them."""

    def __init__(self, owner: Individuals, model: Model, pairs: Sequence[Pair]) -> None:
        self.owner, self.model, self.pairs = owner, model, pairs

    def edge(self, role: Role) -> int:
        literals = [self.owner.edge(first, role, second) for first, second in self.pairs]
        return next((literal for literal in literals if literal in self.model), literals[0])

    def literal(self, event: Event, sign: bool) -> int:
        return self.owner.elements[self.pairs[0][1]].literal(event, sign)


def satisfiable(reasoner: Reasoner) -> bool:
    """Tell whether all the assertions can hold."""
    ontology = reasoner.grid.ontology
    types: dict[str, list[Event]] = {}
    for name, fact in ontology.types:
        types.setdefault(name, []).append(fact.event)
    connected = {name for first, _, second in ontology.links for name in (first, second)}
    return all(len(set(group)) == len(group) for group in ontology.different) and all(
        Individuals(reasoner, group).solver.solve() is not None
        if group[1:] or name in connected
        else reasoner.satisfiable(types.get(name, ()))
        for name, group in related(ontology).items()
        if name == group[0]
    )
