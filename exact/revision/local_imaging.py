"""Imaging where the worlds are not listed. Only the observation's own variables move, and those are."""

from collections.abc import Sequence
from itertools import product
from math import prod
from typing import Any

from exact.core.errors import InputError
from exact.core.numbers import written
from exact.credal.certificates import event_json
from exact.credal.chain import Step
from exact.logic.formulas import FALSE, ONE, Event, joined, negation, takes, variables_of
from exact.logic.grid import Grid
from exact.logic.simplify import assuming, formula_for
from exact.logic.writing import event_text
from exact.revision.distance import Distance
from exact.revision.imaging import Imaging, linked
from exact.solve.forms import Form, combined

MAX_MOVING = 2**14


def imaging_on(grid: Grid, event: Event, distance: Distance) -> Imaging | LocalImaging:
    kind = Imaging if grid.listed else LocalImaging
    return grid.remember(("imaging", event, distance), lambda: kind(grid, event, distance))


class LocalImaging(Step):
    shortcut = None

    def __init__(self, grid: Grid, event: Event, distance: Distance) -> None:
        super().__init__(grid, event)
        if distance.pairs or grid.ontology.roles or grid.ontology.has_assertions:
            grid.require_listed("imaging with distances between pairs" if distance.pairs else "imaging")
        self.distance, self.axes = distance, linked(grid, event)
        if prod(grid.shape[axis] for axis in self.axes) > MAX_MOVING:
            raise InputError(
                None,
                f"imaging would move {len(self.axes):,} variables: the observation's, and those that facts tie to them",
                f"among so many worlds, observe something that involves at most {MAX_MOVING.bit_length() - 1} atoms",
            )
        weights, self.part = distance.weights_on(grid), grid.part(self.axes)
        own = {grid.variables[axis].name: weights[axis] for axis in self.axes if weights[axis] != 1}
        self.inner = Imaging(self.part, event, Distance(weights=own))

    def __str__(self) -> str:
        return f"revise by {event_text(self.event)}"

    def on(self, grid: Grid) -> Step:
        return imaging_on(grid, self.event, self.distance.within(grid))

    def stated(self) -> dict[str, Any]:
        weights = list(map(written, self.distance.weights_on(self.grid)))
        return {"revise": event_json(self.event), "weights": weights, "pairs": []}

    def targets(self, world: int) -> Sequence[int]:
        strides = [self.grid.strides[axis] for axis in self.axes]
        here = [world // stride % size for stride, size in zip(strides, self.part.shape, strict=True)]
        return [
            world
            + sum((b - a) * s for a, b, s in zip(here, self.part.coordinates(target), strides, strict=True))
            for target in self.inner.targets(self.part.at(here))
        ]

    def pull(self, form: Form) -> Form:
        return combined((c, self._pulled(event)) for event, c in form.items()) if self.inner.mask else {}

    def _pulled(self, event: Event) -> Form:
        """Split the event by what it asks of the variables that stay, and image the rest of each case."""
        part, mentioned = self.part, variables_of(event)
        moved = [variable for variable in part.variables if variable.name in mentioned]
        if not moved:
            return {event: ONE}
        cases: dict[Event, int] = {}
        for values in product(*(variable.values for variable in moved)):
            rest = assuming(event, {v.name: value for v, value in zip(moved, values, strict=True)})
            where = joined("and", (takes(v, [value]) for v, value in zip(moved, values, strict=True)))
            cases[rest] = cases.get(rest, 0) | part.mask(where)
        # These always hold. They keep all the variables in one clique, where the checker will look for them.
        spanned = [
            takes(v, v.values)
            for v in map(self.grid.variables.__getitem__, sorted({*self.axes, *self.grid.scope(event)}))
        ]
        pulled = combined(
            (share, {joined("and", (formula_for(part, origin), rest, *spanned)): ONE})
            for rest, mask in cases.items()
            if mask and rest != FALSE
            for origin, share in self.inner.pull({mask: ONE}).items()
        )
        # An event that the image makes impossible needs its clique too.
        return pulled or {negation(joined("and", spanned)): ONE}
