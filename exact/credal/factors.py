"""Splits what is stated under `independent` into one linear set for each group of variables."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import product
from math import lcm

from exact.core.numbers import dot
from exact.credal.chain import Chain, Line, Step, Taken
from exact.credal.linear import LinearEngine
from exact.credal.projection import project
from exact.logic.formulas import Event, Independence, Masses, Sentence, variables_of
from exact.logic.grid import Grid
from exact.logic.ontology import Fact
from exact.logic.space import Space
from exact.solve.forms import primitive
from exact.solve.polytope import Vector, require_listable


class Factor:
    """One group's variables, and the set of their distributions. A vector has an entry for each world."""

    def __init__(self, grid: Grid, lines: Sequence[Line]) -> None:
        self.grid, self.engine = grid, LinearEngine(Space.of(grid), Chain(grid, lines), certifiable=False)

    @cached_property
    def vertices(self) -> list[Vector]:
        """The closure's vertices, all with the same total."""
        rays = project(self.engine.chain).rays()
        return _same_total([tuple(ray.get(world, 0) for world in range(self.grid.size)) for ray in rays])

    @cached_property
    def corners(self) -> list[Vector]:
        """For each vertex, a member from each smallest face that holds both it and a member."""
        strict = (c.vector(range(self.grid.size)) for c in self.engine.chain.constraints if c.relation == ">")
        meeting = [[vertex for vertex in self.vertices if dot(row, vertex)] for row in strict]
        faces = {frozenset([vertex]) for vertex in self.vertices}
        for options in meeting:
            require_listable(len(faces) * len(options), 10 * self.grid.size)
            faces = {
                face if face.intersection(options) else face | {extra}
                for face, extra in product(faces, options)
            }
        return _same_total(sorted({primitive(list(map(sum, zip(*face, strict=True)))) for face in faces}))


def _same_total(vectors: list[Vector]) -> list[Vector]:
    total = lcm(*map(sum, vectors))
    return [tuple(entry * (total // sum(vector)) for entry in vector) for vector in vectors]


def split(grid: Grid, lines: Sequence[Line]) -> tuple[list[Factor], Grid] | None:
    """Return the factors, and the worlds of the variables in no group; or None if the set is no such product."""
    stated_independence = {line for line in lines if isinstance(line, Independence)}
    if len(stated_independence) != 1 or (independence := stated_independence.pop()) != Independence(
        independence.groups
    ):
        return None
    grouped = {name for group in independence.groups for name in group}
    groups = [*map(set, independence.groups), set(grid.axes) - grouped]

    def owner(events: Iterable[Event], candidates: int) -> int | None:
        names = set().union(*map(variables_of, events))
        return next((i for i, group in enumerate(groups[:candidates]) if names <= group), None)

    facts: list[list[Fact]] = [[] for _ in groups]
    for fact in grid.facts:
        if (position := owner([fact.event], len(groups))) is None:
            return None
        facts[position].append(fact)
    stated: list[list[Line]] = [[] for _ in groups]
    stepped = False
    for line in lines:
        if isinstance(line, Taken) and isinstance(line.step, Step):
            stepped = True
        elif stepped or not isinstance(line, Sentence | Masses | Independence):
            return None
        elif not isinstance(line, Independence):
            events = line.events if isinstance(line, Sentence) else (focal.event for focal in line.focal)
            if (position := owner(events, len(groups) - 1)) is None:
                return None
            stated[position].append(line)
    *grids, free = (
        Grid([v for v in grid.variables if v.name in group], own)
        for group, own in zip(groups, facts, strict=True)
    )
    return list(map(Factor, grids, stated, strict=False)), free
