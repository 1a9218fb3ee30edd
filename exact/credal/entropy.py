"""The most entropic member of a linear credal set."""

from collections.abc import Sequence

import numpy as np

from exact.credal.chain import Chain
from exact.credal.point import Point
from exact.credal.projection import project
from exact.logic.formulas import ONE
from exact.solve.entropy import EntropyProblem, maximise_entropy
from exact.solve.forms import Constraint, combined, primitive
from exact.solve.lp import find, irredundant
from exact.solve.polytope import require_listable
from exact.solve.tables import TruthTables, packed, tabulated


def most_entropic_point(chain: Chain) -> tuple[Point, bool]:
    """Return the most entropic point of the set's closure, and whether it may lie outside the set."""
    grid, constraints, allowed = chain.grid, chain.constraints, chain.grid.possible
    if not chain.plain:
        polyhedron = project(chain).tidied()
        constraints, allowed = polyhedron.constraints(), polyhedron.mask
    interior, allowed = _relative_interior(constraints, allowed, grid.size)
    # Redundant rows would make the multipliers ambiguous, and exact values harder to recognise.
    kept = irredundant([[c] for c in interior], [], allowed)
    interior = [interior[i] for i in kept]
    masks = list({allowed: None} | {mask & allowed: None for c in interior for mask in c.terms})
    tables = TruthTables(allowed, masks)
    representatives, labels = tables.classes()
    require_listable(len(representatives), 10 * len(interior))
    sizes = np.bincount(labels)
    classes = np.split(tables.columns[np.argsort(labels, kind="stable")], np.cumsum(sizes)[:-1])
    rows = [primitive(tabulated(c.form, grid.size)[0][representatives].tolist()) for c in interior]
    best = maximise_entropy(EntropyProblem(sizes.tolist(), rows, [c.relation == "=" for c in interior]))
    point = Point(classes, grid.size, best.masses, best.radius, [rows[i] for i in best.tight])
    return point, not all(point.meets(c) for c in constraints if c.relation == ">")


def _relative_interior(
    constraints: Sequence[Constraint], allowed: int, size: int
) -> tuple[list[Constraint], int]:
    """Drop the worlds that never have mass, and make equations of the inequalities that are never slack.

    One more column stands for a unit of mass on every world, so one LP asks whether all can be positive.
    """
    equal, everywhere = [c.relation == "=" for c in constraints], 1 << size
    while True:
        rows = []
        for constraint, is_equal in zip(constraints, equal, strict=True):
            within = combined((c, {mask & allowed: ONE}) for mask, c in constraint.form.items())
            total = sum(mass * mask.bit_count() for mask, mass in within.items())
            rows.append(
                Constraint(combined([(1, within), (total, {everywhere: ONE})]), "=" if is_equal else ">")
            )
        measure, multipliers = find([*rows, Constraint({everywhere: ONE}, ">")], allowed | everywhere)
        if measure is not None:
            return [
                Constraint({m: c for m, c in row.form.items() if m != everywhere}, "=" if is_equal else ">=")
                for row, is_equal in zip(rows, equal, strict=True)
            ], allowed
        equal = [is_equal or y > 0 for is_equal, y in zip(equal, multipliers, strict=False)]
        total_form = combined(zip(multipliers, (c.form for c in constraints), strict=False))
        allowed &= packed(tabulated(total_form, size)[0] == 0)
