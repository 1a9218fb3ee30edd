"""Whether one credal set lies within another, and a witness when it does not."""

from collections.abc import Iterator, Mapping
from math import gcd

from exact.credal.chain import Chain, Stage, Step, Taken
from exact.credal.distribution import Distribution
from exact.credal.engine import Engine
from exact.credal.linear import LinearEngine
from exact.credal.point import PointEngine
from exact.credal.projection import FEW_WORLDS, project
from exact.logic.formulas import ONE, Sentence, probability
from exact.solve.forms import Constraint, combined


def outsider(inner: Engine, outer: Engine) -> Distribution | None:
    """Return a member of `inner` that `outer` lacks, or None if there is none."""
    inner.require_convex("'compare'")
    outer.require_convex("'compare'")
    inner.chain.grid.require_listed("'compare'")
    if isinstance(outer, PointEngine):
        return outer.outsider(inner)
    if not isinstance(inner, LinearEngine):
        return _by_programs(inner, outer)
    if inner.chain.grid.size <= FEW_WORLDS and inner.chain.closed:
        if isinstance(outer, LinearEngine) and _plainly_within(inner.chain, outer.chain):
            return None
        admits = project(outer.chain).admits
        ray = next((ray for ray in project(inner.chain).rays() if not admits(ray)), None)
        return None if ray is None else Distribution.normalised(inner.space, ray)
    if _only_adds_sentences(inner.chain, outer.chain):
        return None
    return _by_programs(inner, outer)


def _spanning(chain: Chain) -> list[Mapping[int, int]] | None:
    """Return measures that span a closed set, if it is some sentences and then some linear steps."""
    count, steps = len(chain.sentences), chain.stage.steps
    if (
        count + len(steps) != len(chain.lines)
        or not chain.closed
        or max(chain.sentences, default=-1) >= count
    ):
        return None
    rays: list[Mapping[int, int]] = list(project(chain, count).rays())
    for step in steps:
        if not isinstance(step, Step):
            return None
        rays = [moved for ray in rays if (moved := step.push(ray)[0])]
    return rays


def _direction(ray: Mapping[int, int]) -> frozenset[tuple[int, int]]:
    divisor = gcd(*ray.values())
    return frozenset([(world, mass // divisor) for world, mass in ray.items()])


def _plainly_within(inner: Chain, outer: Chain) -> bool:
    """Try to show an inclusion from the images of vertices, which spares eliminating what a step moves."""
    if (rays := _spanning(inner)) is None:
        return False
    if outer.plain:
        return all(map(project(outer).admits, rays))
    theirs = _spanning(outer)
    return theirs is not None and set(map(_direction, theirs)).issuperset(map(_direction, rays))


def inhabited(engine: Engine) -> bool:
    """Tell whether a set has a member."""
    if isinstance(engine, LinearEngine) and engine.chain.grid.size <= FEW_WORLDS and engine.chain.closed:
        return bool(project(engine.chain).rays())
    return engine.member is not None


def contains(engine: Engine, distribution: Distribution) -> bool:
    engine.require_convex("membership")
    engine.chain.grid.require_listed("membership")
    stage, total = engine.stage, engine.stage.positive()
    # These probabilities sum to 1, so the other worlds need no rows.
    pinned = [
        Constraint(combined([(1, stage.mass(1 << world)), (-mass, total.form)]), "=")
        for world, mass in distribution.measure.items()
    ]
    return engine.find([*engine.chain.constraints, total, *pinned]).measure is not None


def _only_adds_sentences(longer: Chain, shorter: Chain) -> bool:
    def content(chain: Chain) -> list[object]:
        return [line.step if isinstance(line, Taken) else line for line in chain.lines]

    same_start = content(longer)[: len(shorter.lines)] == content(shorter)
    return same_start and longer.stage.steps == shorter.stage.steps


def _by_programs(inner: Engine, outer: Engine) -> Distribution | None:
    if inner.member is None:
        return None
    if not outer.chain.plain and isinstance(inner, LinearEngine):
        # One LP may spare the projection.
        member = inner.distribution(inner.member)
        if not contains(outer, member):
            return member
    premises = [*inner.chain.constraints, inner.stage.positive()]
    for constraint in _demands(outer.chain):
        for negation in Constraint(inner.stage.pull(constraint.form), constraint.relation).negations():
            measure = inner.find([*premises, negation]).measure
            if measure is not None:
                return inner.distribution(measure)
    return None


def _demands(chain: Chain) -> Iterator[Constraint]:
    """Yield constraints on the last distribution that together describe the set, the cheap ones first."""
    here = Stage(chain.grid)
    for line in reversed(chain.lines):
        if not isinstance(line, Sentence):
            if isinstance(line, Taken) and isinstance(line.step, Step):
                yield here.constraint(probability(line.step.event, ">=", 1))
            polyhedron = project(chain)
            yield Constraint(combined([(-1, {chain.grid.possible ^ polyhedron.mask: ONE})]), ">=")
            yield from polyhedron.constraints()
            return
        yield from map(here.constraint, line.assessments)
