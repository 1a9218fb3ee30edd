"""Neighbourhoods of a set, as a step that brings columns of its own."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import NamedTuple

from exact.core.numbers import written
from exact.credal.constraints import constraint
from exact.logic.formulas import ONE
from exact.logic.grid import Grid
from exact.solve.forms import Constraint, Form, combined

# For each model, the measures of total `radius` that it adds and takes away.
SIGNS = {"linear-vacuous": (1,), "pari-mutuel": (-1,), "total-variation": (1, -1)}


class Distortion(NamedTuple):
    """Maps a measure m to `keep * m`, plus or minus new measures that each have `radius` times its total."""

    grid: Grid
    model: str
    radius: Fraction
    # The number of its first column.
    first: int

    def __str__(self) -> str:
        return f"distort by {written(self.radius)} using {self.model}"

    @property
    def signs(self) -> tuple[int, ...]:
        return SIGNS[self.model]

    @property
    def keep(self) -> Fraction:
        return 1 - self.radius * sum(self.signs)

    @property
    def starts(self) -> range:
        return range(self.first, self.first + len(self.signs) * self.grid.size, self.grid.size)

    def pull(self, form: Form) -> Form:
        # The total is unchanged, and saying so keeps the forms short.
        still = {mask: c for mask, c in form.items() if mask == self.grid.possible}
        rest = {mask: c for mask, c in form.items() if mask not in still}
        shifted = ({mask << start: c for mask, c in rest.items()} for start in self.starts)
        return combined([(1, still), (self.keep, rest), *zip(self.signs, shifted, strict=True)])

    def push(self, masses: Mapping[int, int]) -> tuple[dict[int, int], int]:
        (keep, denominator), size = self.keep.as_integer_ratio(), self.grid.size
        moved = {j: mass * (keep if j < size else denominator) for j, mass in masses.items()}
        for sign, start in zip(self.signs, self.starts, strict=True):
            for j in (j for j in masses if start <= j < start + size):
                moved[j - start] = moved.get(j - start, 0) + sign * moved.pop(j)
        return moved, denominator

    def constraints(self, before: Callable[[int], Form], after: Callable[[int], Form]) -> list[Constraint]:
        possible = self.grid.possible
        totals = (
            combined([(1, {possible << start: ONE}), (-self.radius, before(possible))])
            for start in self.starts
        )
        worlds = self.grid.worlds if -1 in self.signs else ()
        return [
            *(constraint(form, "=") for form in totals),
            *(constraint(after(1 << w), ">=") for w in worlds),
        ]
