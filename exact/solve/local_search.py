"""Tabu search for worlds of low price, from many worlds at once. It may miss some, but never breaks a fact."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import prod
from operator import mul
from typing import NamedTuple

import numpy as np

from exact.core.deadline import check_time
from exact.logic.formulas import Event, conjuncts
from exact.logic.grid import Grid
from exact.solve.tables import Array, unpacked

_WIDEST = 2**12


class Local(NamedTuple):
    """An event's truth table over just the variables that it mentions, the last changing fastest."""

    axes: tuple[int, ...]
    table: Array


def local(grid: Grid, event: Event) -> Local:
    def build() -> Local:
        axes = grid.scope(event)
        part = Grid([grid.variables[axis] for axis in axes])
        return Local(axes, unpacked(part.mask(event), part.size))

    return grid.remember(("local", event), build)


def landscape(grid: Grid, events: Sequence[Event]) -> Landscape | None:
    """Return None if no variable can change, or if a table would be too large."""
    moving = {axis for event in events for axis in grid.scope(event)}
    about = grid.remember("facts by variable", lambda: _facts_by_variable(grid))
    facts = list(dict.fromkeys(fact for axis in sorted(moving) for fact in about.get(axis, ())))
    if not moving or any(prod(grid.shape[a] for a in grid.scope(e)) > _WIDEST for e in (*events, *facts)):
        return None
    return Landscape(grid, [local(grid, event) for event in (*events, *facts)], len(events), sorted(moving))


def _facts_by_variable(grid: Grid) -> dict[int, list[Event]]:
    about: dict[int, list[Event]] = {}
    for event, _ in grid.facts:
        for part in conjuncts(event):
            for axis in grid.scope(part):
                about.setdefault(axis, []).append(part)
    return about


class Landscape:
    """The first `count` tables are priced, and the others are facts. A move turns one variable's value."""

    def __init__(self, grid: Grid, tables: Sequence[Local], count: int, moving: Sequence[int]) -> None:
        self.grid, self.count = grid, count
        self.cells = np.concatenate([each.table for each in tables]).astype(np.int8)
        self.starts = np.cumsum([0, *(len(each.table) for each in tables[:-1])])
        slots: dict[int, list[tuple[int, int]]] = {}
        for t, (axes, _) in enumerate(tables):
            strides = accumulate((grid.shape[axis] for axis in reversed(axes)), mul, initial=1)
            for axis, stride in zip(reversed(axes), strides, strict=False):
                slots.setdefault(axis, []).append((t, stride))
        self.slots = np.array([(axis, *slot) for axis, each in slots.items() for slot in each]).T
        moves = [(axis, turn) for axis in moving for turn in range(1, grid.shape[axis])] or [(moving[0], 0)]
        self.axes, self.turns = np.array(moves).T
        self.sizes = np.array(grid.shape)[self.axes]
        # Each move's effect on each table that it touches, move by move.
        effects = [(m, *slot) for m, (axis, _) in enumerate(moves) for slot in slots[axis]]
        self.move, self.table, self.stride = np.array(effects).T
        self.first = np.searchsorted(self.move, np.arange(len(moves)))

    def descend(self, worlds: Sequence[int], weights: Array, below: float) -> Iterator[list[int]]:
        """Yield batches of worlds priced under `below`: from going downhill, and then from wandering on."""
        values = np.array([self.grid.coordinates(world) for world in worlds])
        walkers = np.arange(len(values))
        places = np.tile(self.starts, (len(values), 1))
        axis, table, stride = self.slots
        np.add.at(places.T, table, (values[:, axis] * stride).T)
        # Breaking a fact costs more than anything can gain.
        lift = 2 * np.abs(weights).sum() + 1
        worth = np.append(weights, np.full(len(self.starts) - self.count, -lift))
        prices = self.cells[places[:, : self.count]] @ weights
        best, least = values.copy(), np.full(len(values), below)
        barred, random = np.zeros((len(values), len(self.axes)), int), np.random.default_rng(len(worlds))
        downhill, scale = True, worth[self.table]
        for step in range(1, 2 * len(self.axes) + 2):
            check_time()
            current = values[:, self.axes]
            shifts = (current + self.turns) % self.sizes - current
            here, jumps = places[:, self.table], shifts[:, self.move] * self.stride
            gains = np.add.reduceat((self.cells[here + jumps] - self.cells[here]) * scale, self.first, axis=1)
            allowed = np.where(barred < step, gains, np.inf)
            chosen = allowed.argmin(axis=1)
            if downhill and gains[walkers, chosen].min() >= below:
                downhill = False
                yield self._worlds(best[least < below])
            going = walkers[allowed[walkers, chosen] < lift / 2]
            chosen = chosen[going]
            prices[going] += gains[going, chosen]
            values[going, self.axes[chosen]] += shifts[going, chosen]
            who, effect = np.nonzero(self.move == chosen[:, None])
            places[going[who], self.table[effect]] += jumps[going[who], effect]
            barred[going, chosen] = step + random.integers(1, 3 + len(self.axes) // 8, len(going))
            improved = prices < least
            best[improved], least[improved] = values[improved], prices[improved]
        yield self._worlds(best[least < below])

    def _worlds(self, values: Array) -> list[int]:
        return list(dict.fromkeys(map(self.grid.at, values.tolist())))
