"""Events as clauses, about one element of the domain."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from exact.logic.formulas import Event, Role, at_least, negation, restriction_of
from exact.logic.grid import Grid
from exact.solve.sat import ALWAYS, Solver


class Restriction(NamedTuple):
    """If `literal` is true, there are `number` or more such neighbours; or, unless `wanted`, fewer."""

    literal: int
    wanted: bool
    number: int
    role: Role
    filler: Event


class Element:
    """Variables for one thing, and clauses that make the facts true of it.

    A literal only implies its event (Plaisted and Greenbaum, 1986). So a restriction asks nothing
    of the neighbours unless some clause relies on it.
    """

    def __init__(self, solver: Solver, grid: Grid) -> None:
        self.solver, self.grid = solver, grid
        # A variable takes its last value unless one of these says otherwise.
        self.inputs = [[solver.new() for _ in variable.values[1:]] for variable in grid.variables]
        self.restrictions: dict[int, list[Restriction]] = {}
        self._literals: dict[tuple[Event, bool], int] = {}
        for values in self.inputs:
            self._at_most_one(values)
        for fact in grid.facts:
            self.require(fact.event)

    def _at_most_one(self, literals: list[int]) -> None:
        if len(literals) > 6:
            self.solver.add([self.solver.at_most(tuple(literals), 1)])
            return
        for first, second in combinations(literals, 2):
            self.solver.add([-first, -second])

    def require(self, event: Event) -> None:
        for clause in self._clauses(event, True):
            self.solver.add(clause)

    def literal(self, event: Event, sign: bool = True) -> int:
        """Return a literal that implies `event`; or, with a false `sign`, its negation."""
        if (event, sign) not in self._literals:
            self._literals[event, sign] = self._define(event, sign)
        return self._literals[event, sign]

    def _define(self, event: Event, sign: bool) -> int:
        if event.connective == "min":
            return self._restrict(event, sign)
        clauses = list(self._clauses(event, sign))
        if not clauses or (len(clauses) == 1 and len(clauses[0]) <= 1):
            return next(iter(clauses[0]), -ALWAYS) if clauses else ALWAYS
        literal = self.solver.new()
        for clause in clauses:
            self.solver.add([-literal, *clause])
        return literal

    def _restrict(self, event: Event, sign: bool) -> int:
        literal, (count, role, filler) = self.solver.new(), restriction_of(event)
        self.restrictions[literal] = [Restriction(literal, sign, count, role, filler)]
        if (event, not sign) in self._literals:
            self.solver.add([-literal, -self._literals[event, not sign]])
        ontology = self.grid.ontology
        # What is barred along a role is barred all the way along a transitive role within it.
        for inner in (Role(name, inverted) for name in ontology.transitive for inverted in (False, True)):
            if not sign and role in ontology.above(inner):
                self.restrictions[literal].append(
                    Restriction(literal, False, 1, inner, at_least(1, inner, filler))
                )
        return literal

    def _clauses(self, event: Event, sign: bool) -> Iterator[list[int]]:
        connective, parts = event.connective, event.parts
        if connective == "min":
            yield [self.literal(event, sign)]
        elif connective == "not":
            yield from self._clauses(parts[0], not sign)
        elif connective == "->":
            yield from self._clauses(Event("or", (negation(parts[0]), parts[1])), sign)
        elif connective == "in":
            yield from self._value_clauses(event, sign)
        elif connective in ("xor", "<->"):
            half = len(parts) // 2
            left, right = (
                side[0] if len(side) == 1 else Event("xor", side) for side in (parts[:half], parts[half:])
            )
            alike = (connective == "<->") == sign
            for value in (True, False):
                yield [self.literal(left, not value), self.literal(right, value == alike)]
        elif (connective == "and") == sign:
            for part in parts:
                yield from self._clauses(part, sign)
        else:
            yield [literal for part in parts for literal in self._disjuncts(part, sign)]

    def _disjuncts(self, event: Event, sign: bool) -> Iterator[int]:
        if event.connective == "not":
            yield from self._disjuncts(event.parts[0], not sign)
        elif event.connective == ("or" if sign else "and"):
            for part in event.parts:
                yield from self._disjuncts(part, sign)
        else:
            yield self.literal(event, sign)

    def _value_clauses(self, event: Event, sign: bool) -> Iterator[list[int]]:
        *allowed, last = ((value in event.values) == sign for value in event.variable.values)
        pairs = zip(self.inputs[self.grid.axes[event.variable.name]], allowed, strict=True)
        if last:
            yield from ([-literal] for literal, fine in pairs if not fine)
        else:
            yield [literal for literal, fine in pairs if fine]
