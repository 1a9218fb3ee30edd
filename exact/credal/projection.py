"""Describes what a chain leaves in terms of the last distribution alone, by eliminating the first."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import lcm
from operator import mul
from typing import NamedTuple

from exact.core.deadline import check_time
from exact.core.numbers import dot, integers
from exact.credal.chain import Chain, Stage, Step, Taken
from exact.credal.distortion import Distortion
from exact.logic.formulas import ONE, Hull, Masses, Sentence
from exact.logic.grid import Grid
from exact.solve.forms import Constraint, form_of, holds, primitive
from exact.solve.lp import irredundant
from exact.solve.polytope import Vector, extreme_rays, require_listable

# Elimination multiplies rows, so beyond this many the redundant ones are removed first.
_TIDY = 16
# With at most this many worlds, vertices are quicker than LPs.
FEW_WORLDS = 8


class Polyhedron(NamedTuple):
    """The distributions on `worlds` that meet each row: `vector . p relation 0`."""

    worlds: tuple[int, ...]
    rows: list[tuple[Vector, str]]

    @property
    def mask(self) -> int:
        return sum(1 << world for world in self.worlds)

    def constraints(self) -> list[Constraint]:
        return [Constraint(form_of(vector, self.worlds), relation) for vector, relation in self.rows]

    def rays(self) -> list[dict[int, int]]:
        """Return a multiple of each vertex of the closure."""
        check_time()
        small = len(self.worlds) <= FEW_WORLDS and len(self.rows) <= _TIDY
        return list((_remembered_rays if small else _rays)(self.worlds, tuple(self.rows)))

    def admits(self, ray: Mapping[int, int]) -> bool:
        point = [ray.get(world, 0) for world in self.worlds]
        return sum(point) == sum(ray.values()) and all(
            holds(dot(vector, point), relation) for vector, relation in self.rows
        )

    def tidied(self) -> Polyhedron:
        groups, mask = [[constraint] for constraint in self.constraints()], self.mask
        kept = irredundant(groups, [Constraint({mask: ONE} if mask else {}, ">")], mask)
        return Polyhedron(self.worlds, [self.rows[i] for i in kept])


def _rays(worlds: tuple[int, ...], rows: tuple[tuple[Vector, str], ...]) -> list[dict[int, int]]:
    rays = extreme_rays(len(worlds), ((vector, relation == "=") for vector, relation in rows))
    return [{world: mass for world, mass in zip(worlds, ray, strict=True) if mass} for ray in rays]


# A sweep meets the same small polytopes again and again.
_remembered_rays = lru_cache(maxsize=1024)(_rays)


def _sentence_rows(grid: Grid, sentence: Sentence, worlds: tuple[int, ...]) -> list[tuple[Vector, str]]:
    def rows() -> list[tuple[Vector, str]]:
        return [(c.vector(worlds), c.relation) for c in map(Stage(grid).constraint, sentence.assessments)]

    if len(worlds) > FEW_WORLDS:
        return rows()
    # Hashing a sentence costs as much as its rows. The entry holds the sentence, so its id stays its own.
    return grid.remember(("rows", id(sentence), worlds), lambda: (sentence, rows()))[1]


def project(chain: Chain, until: int | None = None) -> Polyhedron:
    """Return the set that `chain` leaves, or its lines before `until`. The rows may be redundant."""
    grid = chain.grid
    require_listable(grid.possible.bit_count(), grid.possible.bit_count())
    polyhedron = Polyhedron(grid.worlds, [])
    for line in chain.lines[:until]:
        if isinstance(line, Sentence):
            polyhedron.rows.extend(_sentence_rows(grid, line, polyhedron.worlds))
        elif isinstance(line, Masses | Hull):
            rows = _core_rows(line, grid) if isinstance(line, Masses) else _hull_rows(line)
            places = [grid.worlds.index(world) for world in polyhedron.worlds]
            polyhedron.rows.extend((tuple(vector[i] for i in places), ">=") for vector in rows)
        elif isinstance(line, Taken):
            before, step = polyhedron.tidied() if len(polyhedron.rows) > _TIDY else polyhedron, line.step
            polyhedron = _widened(before, step) if isinstance(step, Distortion) else _through(before, step)
    return polyhedron


def _core_rows(line: Masses, grid: Grid) -> list[Vector]:
    """Each union of focal sets has at least the mass of the focal sets within it."""
    focal, unions = line.by_mask(grid.mask), set[int]()
    for mask in focal:
        unions |= {mask, *(union | mask for union in unions)}
        require_listable(len(unions), len(grid.worlds) + len(focal))
    beliefs = {union: sum(m for mask, m in focal.items() if not mask & ~union) for union in sorted(unions)}
    return [
        tuple((union >> w & 1) * belief.denominator - belief.numerator for w in grid.worlds)
        for union, belief in beliefs.items()
    ]


def _hull_rows(line: Hull) -> list[Vector]:
    points, size = [integers(row)[0] for row in line.rows], len(line.worlds)
    rows = [(_unit(i, size), tuple(point[i] for point in points), "=") for i in range(size)]
    return [vector for vector, _ in _eliminate(rows)]


def _unit(position: int, size: int, value: int = 1) -> Vector:
    return tuple(value * (i == position) for i in range(size))


def _widened(before: Polyhedron, step: Distortion) -> Polyhedron:
    """Eliminate the old measure. The first measure that the step adds is what is left over, so it is not negative."""
    worlds, sign = step.grid.worlds, step.signs[0]
    size, old, spare = len(worlds), len(before.worlds), len(worlds) * (len(step.signs) - 1)
    keep, scale = step.keep.as_integer_ratio()
    rows = [((0,) * size, _negated(vector) + (0,) * spare, relation) for vector, relation in before.rows]
    for i, world in enumerate(worlds):
        kept = tuple(sign * keep * (w == world) for w in before.worlds)
        rows.append((_unit(i, size, sign * scale), kept + _unit(i, spare, -scale), ">="))
    rows.append(((1,) * size, (1,) * old + (0,) * spare, "="))
    if spare:
        rows.append(((0,) * size, (-step.radius.numerator,) * old + (step.radius.denominator,) * spare, ">="))
    return Polyhedron(worlds, _eliminate(rows))


def _through(before: Polyhedron, step: Step) -> Polyhedron:
    """Eliminate the masses that the step moves. A target's old mass is its new one less what it receives."""
    old = {world: i for i, world in enumerate(before.worlds)}
    moved = {world: step.targets(world) for world in before.worlds if not step.mask >> world & 1}
    receivers = {target for targets in moved.values() for target in targets}
    worlds = tuple(sorted(receivers | (old.keys() - moved.keys())))
    place = {world: i for i, world in enumerate(worlds)}
    share = lcm(*(len(targets) or 1 for targets in moved.values()))

    def row(kept: Sequence[int], gone: Sequence[int], relation: str) -> tuple[Vector, Vector, str]:
        received = (
            sum(kept[place[v]] for v in targets) * share // (len(targets) or 1) for targets in moved.values()
        )
        return tuple(kept), tuple(r - g * share for g, r in zip(gone, received, strict=True)), relation

    rows = [
        row([vector[old[w]] if w in old else 0 for w in worlds], [vector[old[w]] for w in moved], relation)
        for vector, relation in before.rows
    ]
    rows += [
        row([int(w == v) for w in worlds], [0] * len(moved), ">=" if v in old else "=")
        for v in sorted(receivers)
    ]
    return Polyhedron(worlds, _eliminate(rows))


def _eliminate(rows: list[tuple[Vector, Vector, str]]) -> list[tuple[Vector, str]]:
    """Say of p alone that some non-negative x has `kept . p relation gone . x` in each row.

    A non-negative combination of the rows holds of p if it gives no x a negative weight, and the
    extreme such combinations say everything (Farkas's lemma).
    """
    rows += [(_negated(kept), _negated(gone), relation) for kept, gone, relation in rows if relation == "="]
    columns = list(zip(*(kept for kept, _, _ in rows), strict=True))
    strict = [relation == ">" for _, _, relation in rows]
    conditions = ((weights, False) for weights in zip(*(gone for _, gone, _ in rows), strict=True))
    found: dict[Vector, bool] = {}
    for multipliers in extreme_rays(len(rows), conditions):
        vector = primitive([dot(multipliers, column) for column in columns])
        is_strict = any(map(mul, multipliers, strict, strict=True))
        if is_strict or min(vector, default=0) < 0:
            found[vector] = found.get(vector, False) or is_strict
    return [(vector, ">" if is_strict else ">=") for vector, is_strict in found.items()]


def _negated(vector: Vector) -> Vector:
    return tuple(-entry for entry in vector)
