"""The lower probability of every event over a credal set, by the quickest exact route."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import lcm

import numpy as np

from exact.core.deadline import check_time
from exact.core.numbers import exactly, integers
from exact.credal.chain import Taken
from exact.credal.distortion import Distortion
from exact.credal.engine import Engine
from exact.credal.linear import LinearEngine
from exact.logic.formulas import ONE, TRUE, Masses, indicator
from exact.logic.grid import members
from exact.lower.positions import Positions
from exact.lower.transforms import as_numbers, event_sums, subset_sums
from exact.solve.batch import Tableau
from exact.solve.forms import Constraint, combined
from exact.solve.lp import minimise
from exact.solve.tables import Array, integer_type

# How many entries the tableaus of one batch may have between them.
_BATCH = 4_000_000


def lower_values(engine: Engine) -> list[Fraction]:
    """Return the infimum of each event's probability. The set must have a member."""
    grid, lines = engine.chain.grid, engine.chain.lines
    positions = Positions(grid)
    if isinstance(engine, LinearEngine) and lines:
        last = lines[-1]
        if len(lines) == 1 and isinstance(last, Masses):
            masses = [Fraction(0)] * positions.count
            for mask, mass in last.by_mask(grid.mask).items():
                masses[positions.packed(mask)] = mass
            return subset_sums(masses)
        if isinstance(last, Taken) and isinstance(last.step, Distortion):
            keep, loss = last.step.keep, last.step.radius * (-1 in last.step.signs)
            *proper, _ = lower_values(engine.keeping(lines[:-1]))
            return [*(max(keep * value - loss, Fraction(0)) for value in proper), ONE]
    if (generators := engine.generators()) is not None:
        return _over_points(generators, grid.worlds)
    if isinstance(engine, LinearEngine):
        return _by_batches(engine, positions)
    events = map(positions.event, range(positions.count))
    return [exactly(engine.bounds(indicator(event), TRUE).lower) for event in events]


def _over_points(points: Sequence[Mapping[int, int]], worlds: Sequence[int]) -> list[Fraction]:
    total = lcm(*(sum(point.values()) for point in points))
    rows = [[point.get(world, 0) * (total // sum(point.values())) for world in worlds] for point in points]
    least: Array = np.full(1 << len(worlds), total, integer_type(total))
    for row in rows:
        check_time()
        least = np.minimum(least, event_sums(np.array([row], least.dtype))[0])
    return as_numbers(least, total)


def _by_batches(engine: LinearEngine, positions: Positions) -> list[Fraction]:
    chain, stage, unit = engine.chain, engine.stage, engine.stage.positive()

    def alone(index: int) -> Fraction:
        objective = combined((1, stage.mass(1 << world)) for world in members(positions.spread(index)))
        optimum = minimise(objective, unit.form, chain.constraints, chain.columns)
        return optimum.value if optimum else ONE

    columns, start = list(members(chain.columns)), minimise({}, unit.form, chain.constraints, chain.columns)
    entries = (len(chain.constraints) + 1) * (len(columns) + 2)
    if start is None or entries > _BATCH // 40:
        return list(map(alone, range(positions.count)))
    tableau = Tableau(chain.constraints, unit, columns, start.measure)
    pulled = [Constraint(stage.mass(1 << world), "=") for world in chain.grid.worlds]
    flat, scale = integers(Fraction(entry, c.scale) for c in pulled for entry in c.vector(columns))
    costs: Array = np.array(flat, integer_type(sum(map(abs, flat)))).reshape(len(pulled), -1)
    values: list[Fraction] = []
    for first in range(0, positions.count, _BATCH // entries):
        events = np.arange(first, min(first + _BATCH // entries, positions.count))
        indicators = (events[:, None] >> np.arange(len(pulled)) & 1).astype(costs.dtype)
        found = enumerate(tableau.minimise(indicators @ costs), first)
        values += [
            alone(index) if value is None else value if scale == 1 else value / scale
            for index, value in found
        ]
    return values
