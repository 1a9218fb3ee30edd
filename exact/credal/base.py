"""States a set as sentences, none of them redundant."""

from collections import Counter
from fractions import Fraction
from functools import partial
from math import gcd

from exact.credal.chain import Chain
from exact.credal.engine import Engine
from exact.credal.projection import Polyhedron, project
from exact.logic.formulas import MIRROR, ONE, TRUE, Assessment, Sentence, probability
from exact.logic.grid import Grid
from exact.logic.simplify import formula_for
from exact.solve.lp import find, irredundant, never_positive
from exact.solve.polytope import Vector


def minimal_base(engine: Engine) -> list[Sentence]:
    engine.require_convex("'base'")
    engine.require_member()
    chain = engine.linear()
    possible, total = chain.grid.possible, Chain(chain.grid).stage.positive()
    if chain.plain:
        kept = irredundant(list(chain.groups.values()), [total], possible)
        return [chain.sentences[position][0] for position in kept]
    sentences = _sentences(chain.grid, project(chain))
    # Given the first sentence, which names the support, the others are already known to be needed.
    support, *others = Chain(chain.grid, sentences).groups.values()
    needed = irredundant([support], [total, *(c for group in others for c in group)], possible)
    return sentences if needed else sentences[1:]


def _sentences(grid: Grid, polyhedron: Polyhedron) -> list[Sentence]:
    # Find the worlds and rows that are zero throughout, since equations read best.
    polyhedron = polyhedron.tidied()
    constraints, mask = polyhedron.constraints(), polyhedron.mask
    forms = [*(c.form for c in constraints), *({1 << world: ONE} for world in polyhedron.worlds)]
    zero = set(never_positive(forms, constraints, partial(find, allowed=mask)))
    live = [i for i in range(len(polyhedron.worlds)) if i + len(constraints) not in zero]
    rows = [
        (tuple(vector[j] for j in live), "=" if i in zero else relation)
        for i, (vector, relation) in enumerate(polyhedron.rows)
    ]
    reduced = Polyhedron(tuple(polyhedron.worlds[j] for j in live), rows)
    reduced = reduced.tidied() if zero else reduced
    stated: dict[object, list[Assessment]] = {}
    for vector, relation in reduced.rows:
        assessment = _assessment(grid, reduced, vector, relation)
        stated.setdefault(assessment.gamble, []).append(assessment)
    certain = probability(formula_for(grid, reduced.mask), "=", 1)
    return [Sentence((certain,)), *(Sentence(tuple(assessments)) for assessments in stated.values())]


def _assessment(grid: Grid, polyhedron: Polyhedron, vector: Vector, relation: str) -> Assessment:
    """Write a row with few terms. The probabilities sum to 1, so any constant may be taken out."""
    counts = Counter(vector)
    # The same constant for a row and its opposite, so that the two can form an interval.
    common = max(reversed(dict.fromkeys(vector)), key=counts.__getitem__)
    levels: dict[int, int] = {}
    for value, world in zip(vector, polyhedron.worlds, strict=True):
        if value != common:
            levels[value - common] = levels.get(value - common, 0) | 1 << world
    divisor = gcd(*levels) or 1
    if next(iter(levels), 0) < 0:
        divisor, relation = -divisor, MIRROR[relation]
    gamble = tuple(
        (Fraction(level, divisor), formula_for(grid, mask, polyhedron.mask ^ mask))
        for level, mask in levels.items()
    )
    return Assessment(gamble, TRUE, relation, Fraction(-common, divisor))
