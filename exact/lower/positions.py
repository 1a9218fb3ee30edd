"""Numbers the events of a small space, so that a set function can be a list."""

from collections.abc import Iterator
from itertools import combinations

from exact.core.errors import InputError, Location
from exact.logic.formulas import Event, joined, takes
from exact.logic.grid import Grid, members
from exact.logic.simplify import formula_for

# A set function has a value for each event. Listing them all has a lower limit than working with them.
MAX_WORLDS, MAX_LISTED = 20, 16


def require_few_worlds(
    grid: Grid, what: str, location: Location | None = None, most: int = MAX_WORLDS
) -> None:
    grid.require_listed(what, location)
    if (count := grid.possible.bit_count()) > most:
        raise InputError(
            location,
            f"{what} needs every event, and {count:,} worlds have 2^{count} of them",
            f"use at most {most} worlds, by fewer atoms or more facts; or ask for the events you need with P(...)",
        )


class Positions:
    """An event's index has bit i set if it holds in the i-th possible world."""

    def __init__(self, grid: Grid) -> None:
        require_few_worlds(grid, "a lower probability")
        self.grid, self.count, self._dense = grid, 1 << len(grid.worlds), grid.possible == grid.everything

    def packed(self, mask: int) -> int:
        return (
            mask if self._dense else sum((mask >> world & 1) << i for i, world in enumerate(self.grid.worlds))
        )

    def spread(self, index: int) -> int:
        return index if self._dense else sum(1 << self.grid.worlds[i] for i in members(index))

    def names(self, index: int) -> tuple[str, ...]:
        return tuple(self.grid.names[i] for i in members(index))

    def event(self, index: int) -> Event:
        grid = self.grid
        if len(grid.variables) == 1 and 0 < index < self.count - 1:
            return takes(grid.variables[0], self.names(index))
        if self.count > 256:
            # Simplifying thousands of formulas would cost more than using them.
            return joined("or", (grid.event(grid.worlds[i]) for i in members(index)))
        return grid.remember(("formula", index), lambda: formula_for(grid, self.spread(index)))

    def by_size(self) -> Iterator[int]:
        bits = [1 << i for i in range(len(self.grid.worlds))]
        return (sum(chosen) for size in range(len(bits) + 1) for chosen in combinations(bits, size))
