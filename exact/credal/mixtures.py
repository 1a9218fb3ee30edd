"""`mass` and `hull` as blocks of columns: the current measure is a mixture of what they allow."""

from collections.abc import Callable

from exact.credal.constraints import constraint
from exact.logic.formulas import ONE, Hull, Masses
from exact.logic.grid import Grid
from exact.solve.forms import Constraint, Form, combined


def mixture_constraints(
    line: Masses | Hull, grid: Grid, mass: Callable[[int], Form], first: int
) -> tuple[list[Constraint], int]:
    """Return constraints that use new columns from `first` on, and how many they use."""
    if isinstance(line, Hull):
        # A column for each row: its weight in the mixture.
        columns = zip(line.worlds, zip(*line.rows, strict=True), strict=True)
        shares = {
            1 << w: {1 << first + j: p for j, p in enumerate(column) if p}
            for w, column in columns
            if any(column)
        }
        shares[grid.possible & ~sum(shares)] = {}
        return [
            constraint(combined([(1, mass(cell)), (-1, form)]), "=") for cell, form in shares.items()
        ], len(line.rows)
    # A column for each focal set and cell within it: how much of that set's mass goes there.
    focal = line.by_mask(grid.mask)
    cells = [grid.possible]
    for mask in focal:
        cells = [part for cell in cells for part in (cell & mask, cell & ~mask) if part]
    received, constraints, column = dict.fromkeys(cells, 0), [], first
    for mask, share in focal.items():
        start = column
        for cell in cells:
            if cell & mask:
                received[cell] |= 1 << column
                column += 1
        sent = {(1 << column) - (1 << start): ONE}
        constraints.append(constraint(combined([(1, sent), (-share, mass(grid.possible))]), "="))
    constraints += [
        constraint(combined([(1, mass(cell)), (-1, {got: ONE})]), "=") for cell, got in received.items()
    ]
    return constraints, column - first
