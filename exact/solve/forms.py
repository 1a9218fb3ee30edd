"""Linear forms over columns, written as sums of truth tables."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from math import gcd

from exact.core.numbers import integers
from exact.logic.grid import Region

# Maps a set of columns to the coefficient of its total mass.
Form = Mapping[Region, Fraction]
# Maps a column to its mass, and leaves out the zeros.
Measure = Mapping[int, Fraction]


def combined(terms: Iterable[tuple[Fraction | int, Form]]) -> Form:
    """Return the linear combination of some forms."""
    total: dict[Region, Fraction] = {}
    for weight, form in terms:
        for mask, coefficient in form.items():
            total[mask] = total[mask] + weight * coefficient if mask in total else weight * coefficient
    return {mask: coefficient for mask, coefficient in total.items() if mask and coefficient}


def whole(measure: Measure) -> dict[int, int]:
    """Return a multiple of `measure` in integers."""
    return dict(zip(measure, integers(measure.values())[0], strict=True))


def form_of(vector: Sequence[int], columns: Sequence[int]) -> Form:
    """Return the form with these coefficients on these columns."""
    levels: dict[int, int] = {}
    for value, column in zip(vector, columns, strict=True):
        if value:
            levels[value] = levels.get(value, 0) | 1 << column
    return {mask: Fraction(value) for value, mask in levels.items()}


def primitive(vector: Sequence[int]) -> tuple[int, ...]:
    """Divide out the common factor."""
    divisor = gcd(*vector)
    return tuple(vector) if divisor <= 1 else tuple(entry // divisor for entry in vector)


def holds(value: Fraction | int, relation: str) -> bool:
    return value > 0 if relation == ">" else value >= 0 if relation == ">=" else value == 0


class Constraint:
    """`form relation 0`, where the relation is `>=`, `>` or `=`."""

    __slots__ = ("form", "relation", "scale", "size", "terms")

    def __init__(self, form: Form, relation: str) -> None:
        self.form, self.relation = form, relation
        numerators, self.scale = integers(form.values())
        # The form times `scale`, in integers.
        self.terms = dict(zip(form, numerators, strict=True))
        self.size = max(map(abs, numerators), default=1)

    def vector(self, columns: Iterable[int]) -> tuple[int, ...]:
        """Return the coefficient of each column, times `scale`."""
        terms = self.terms.items()
        return tuple(sum(c for mask, c in terms if mask >> j & 1) for j in columns)

    def negations(self) -> list[Constraint]:
        """Return the constraints of which one holds exactly when this one fails."""
        opposite = Constraint(combined([(-1, self.form)]), ">=" if self.relation == ">" else ">")
        return [opposite, Constraint(self.form, ">")] if self.relation == "=" else [opposite]
