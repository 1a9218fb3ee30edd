"""Shortens formulas, and finds a short one for a set of worlds."""

from collections.abc import Iterator, Mapping
from functools import reduce
from itertools import combinations
from operator import and_, or_

from exact.core.deadline import check_time
from exact.logic.formulas import FALSE, TRUE, Event, joined, negation, takes
from exact.logic.grid import Grid


def formula_for(grid: Grid, inside: int, outside: int | None = None) -> Event:
    """Return a formula that holds in the worlds `inside`, and fails in those `outside`.

    By default `outside` is every other possible world. Worlds in neither set may go either way.
    """
    excluded = grid.possible & ~inside if outside is None else outside
    if not inside or not excluded:
        return TRUE if inside else FALSE
    candidates = [
        _cover(grid, inside, excluded),
        _opposite(_cover(grid, excluded, inside)),
        *(e for e in _parities(grid) if grid.mask(e) & (inside | excluded) == inside),
    ]
    return min(candidates, key=_length)


def assuming(event: Event, values: Mapping[str, str]) -> Event:
    """Return what is left of an event once some variables have these values."""
    if event.connective == "in":
        value = values.get(event.variable.name)
        return event if value is None else TRUE if value in event.values else FALSE
    connective, parts = event.connective, [assuming(part, values) for part in event.parts]
    if connective == "->":
        connective, parts = "or", [_denial(parts[0]), parts[1]]
    if connective in ("and", "or"):
        decisive = FALSE if connective == "and" else TRUE
        return decisive if decisive in parts else joined(connective, parts)
    open_ = [part for part in parts if part not in (TRUE, FALSE)]
    parity = joined("xor", open_) if open_ else FALSE
    return _denial(parity) if (parts.count(TRUE) + (connective != "xor")) % 2 else parity


def _denial(event: Event) -> Event:
    return FALSE if event == TRUE else TRUE if event == FALSE else negation(event)


def _length(event: Event) -> int:
    return 2 * len(event.values) + (event.connective == "not") + sum(map(_length, event.parts))


def _parities(grid: Grid) -> Iterator[Event]:
    atoms = [takes(variable, "1") for variable in grid.variables if variable.is_atom]
    for pair in combinations(atoms, 2):
        yield Event("xor", pair)
        yield Event("<->", pair)


def _opposite(event: Event) -> Event:
    if event.connective in ("and", "or"):
        return joined("or" if event.connective == "and" else "and", map(_opposite, event.parts))
    return negation(event)


def _cover(grid: Grid, inside: int, outside: int) -> Event:
    """Cover `inside` with boxes, each grown from one world for as long as it avoids `outside`."""
    boxes: list[tuple[int, Event]] = []
    uncovered = inside
    while uncovered:
        check_time()
        boxes.append(_box(grid, (uncovered & -uncovered).bit_length() - 1, outside))
        uncovered &= ~boxes[-1][0]
    for box in list(boxes):
        if not inside & ~reduce(or_, (other[0] for other in boxes if other is not box), 0):
            boxes.remove(box)
    return joined("or", (event for _, event in boxes))


def _box(grid: Grid, world: int, outside: int) -> tuple[int, Event]:
    sides = [grid.slab(axis, value) for axis, value in enumerate(grid.coordinates(world))]
    literals = []
    for axis in reversed(range(len(sides))):
        variable = grid.variables[axis]
        threatened = reduce(and_, sides[:axis] + sides[axis + 1 :], outside)
        safe = [i for i in range(len(variable.values)) if not threatened & grid.slab(axis, i)]
        sides[axis] = reduce(or_, (grid.slab(axis, i) for i in safe))
        if len(safe) < len(variable.values):
            literals.append(takes(variable, (variable.values[i] for i in safe)))
    return reduce(and_, sides), joined("and", reversed(literals))
