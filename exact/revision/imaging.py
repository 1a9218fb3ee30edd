"""Generalised imaging as a linear map: each world's mass is shared by its nearest observed worlds."""

from collections.abc import Sequence
from functools import cached_property
from math import lcm
from typing import Any

import numpy as np

from exact.core.deadline import check_time
from exact.core.numbers import integers, written
from exact.credal.certificates import event_json
from exact.credal.chain import Step
from exact.logic.formulas import Event, variables_of
from exact.logic.grid import Grid
from exact.logic.writing import event_text
from exact.revision.distance import Distance
from exact.solve.forms import Form, combined
from exact.solve.tables import Array, distinct, form_from, integer_type, tabulated, unpacked


class Imaging(Step):
    def __init__(self, grid: Grid, event: Event, distance: Distance) -> None:
        super().__init__(grid, event)
        self.distance, self.is_local = distance, not distance.pairs
        self.weights = distance.weights_on(grid)
        self.pairs = {(grid.world(a), grid.world(b)): length for (a, b), length in distance.pairs.items()}
        lengths, _ = integers([*self.weights, *self.pairs.values()])
        self.costs, self.far = lengths[: len(self.weights)], sum(lengths) + 1
        self.listed: dict[int, dict[int, int]] = {}
        for (a, b), length in zip(self.pairs, lengths[len(self.weights) :], strict=True):
            self.listed.setdefault(a, {})[b] = self.listed.setdefault(b, {})[a] = length
        self.moving = range(len(grid.shape)) if self.pairs else linked(grid, event)
        self._nearest: dict[int, list[int]] = {}

    def __str__(self) -> str:
        return f"revise by {event_text(self.event)}"

    def on(self, grid: Grid) -> Step:
        from exact.revision.local_imaging import imaging_on

        return imaging_on(grid, self.event, self.distance.within(grid))

    def stated(self) -> dict[str, Any]:
        values = self.grid.values
        return {
            "revise": event_json(self.event),
            "weights": list(map(written, self.weights)),
            "pairs": [[values(a), values(b), written(length)] for (a, b), length in self.pairs.items()],
        }

    @cached_property
    def _observed(self) -> Array:
        return unpacked(self.mask, self.grid.size).view(bool)

    def _over_moving(self, terms: Sequence[Sequence[int]], kind: type) -> Array:
        """Tabulate a sum with one term for each variable that may change."""
        total: Array = np.zeros(1, kind)
        for term in reversed(terms):
            total = np.add.outer(np.array(term, kind), total).ravel()
        return total

    @cached_property
    def _offsets(self) -> Array:
        shape, strides = self.grid.shape, self.grid.strides
        return self._over_moving([range(0, shape[a] * strides[a], strides[a]) for a in self.moving], np.int64)

    def _distances(self, world: int) -> Array:
        here, shape = self.grid.coordinates(world), self.grid.shape
        terms = [[self.costs[a] * (value != here[a]) for value in range(shape[a])] for a in self.moving]
        distances = self._over_moving(terms, integer_type(2 * self.far))
        for other, length in self.listed.get(world, {}).items():
            distances[other] = length
        return distances

    def targets(self, world: int) -> Sequence[int]:
        if not self.mask or self._observed[world]:
            return (world,) if self.mask else ()
        strides, shape = self.grid.strides, self.grid.shape
        local = sum(world // strides[a] % shape[a] * strides[a] for a in self.moving)
        fixed = world - local
        if local not in self._nearest:
            check_time()
            distances = np.where(self._observed[fixed + self._offsets], self._distances(world), self.far)
            self._nearest[local] = self._offsets[distances == distances.min()].tolist()
        return [fixed + offset for offset in self._nearest[local]]

    def pull(self, form: Form) -> Form:
        if not self.mask:
            return {}
        still = {mask: coefficient for mask, coefficient in form.items() if self._ignores_movement(mask)}
        rest = {mask: coefficient for mask, coefficient in form.items() if mask not in still}
        return combined([(1, still), (1, self._mean_over_nearest(rest))]) if rest else form

    def _ignores_movement(self, mask: int) -> bool:
        grid = self.grid
        return mask == grid.possible or all(
            (mask ^ mask >> value * grid.strides[axis]) & grid.slab(axis, 0) == 0
            for axis in self.moving
            for value in range(1, grid.shape[axis])
        )

    def _mean_over_nearest(self, form: Form) -> Form:
        """Distance is a sum over the variables, so they can be let change one after another.

        Each world keeps the least distance so far, how many observed worlds lie at it, and their sum.
        """
        grid = self.grid
        values, denominator = tabulated(form, grid.size, headroom=grid.size)
        distance: Array = np.full(grid.size, self.far, integer_type(2 * self.far))
        distance[self._observed] = 0
        count = self._observed.astype(np.int64)
        total = values * count
        for axis in self.moving:
            check_time()
            shape = (-1, grid.shape[axis], grid.strides[axis])
            distance, count, total = (table.reshape(shape) for table in (distance, count, total))
            least = distance.min(axis=1, keepdims=True)
            best, moved = distance == least, least + self.costs[axis]
            stay, go = distance <= moved, distance >= moved
            count, total = (t * stay + (t * best).sum(axis=1, keepdims=True) * go for t in (count, total))
            distance = np.minimum(distance, moved)
        count, total = count.ravel(), total.ravel()
        for world in self.listed:
            nearest = self.targets(world)
            count[world], total[world] = len(nearest), values[list(nearest)].sum()
        count = np.maximum(count, 1)
        common = lcm(*distinct(count))
        kind = integer_type(2 * common * (int(abs(values).max()) + 1))
        return form_from(
            total.astype(kind) * (common // count.astype(kind)), denominator * common, grid.possible
        )

    @cached_property
    def shortcut(self) -> str | None:
        """Describe a breach of the triangle inequality, if the listed pairs make one."""
        name = self.grid.name
        for a, b in self.pairs:
            from_a, from_b = self._distances(a), self._distances(b)
            possible = unpacked(self.grid.possible, self.grid.size).view(bool)
            for c in np.flatnonzero(possible & (from_a + from_b < from_a[b]))[:1].tolist():
                return f"{name(a)} to {name(b)} is shorter by way of {name(c)}"
            for c in np.flatnonzero(possible & (abs(from_a - from_b) > from_a[b]))[:1].tolist():
                start, middle = (a, b) if from_a[c] > from_b[c] else (b, a)
                return f"{name(start)} to {name(c)} is shorter by way of {name(middle)}"
        return None


def linked(grid: Grid, event: Event) -> Sequence[int]:
    """Return the variables that imaging may change: the observation's, and those that facts tie to them."""
    names, scopes = variables_of(event), [variables_of(fact.event) for fact in grid.facts]
    while joining := [scope for scope in scopes if scope & names and not scope <= names]:
        names.update(*joining)
    return sorted(grid.axes[name] for name in names)
