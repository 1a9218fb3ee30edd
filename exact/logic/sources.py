"""Sources of knowledge: dependencies, as in a Bayesian network, and tables of cases."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from itertools import product
from typing import Any

from exact.core.errors import InputError, Location
from exact.logic.formulas import Variable


@dataclass(frozen=True)
class Dependency:
    """One attribute's conditional table, from one source.

    There is a row for each combination of the values of those `given`, the last changing fastest.
    """

    attribute: Variable
    given: tuple[Variable, ...]
    rows: tuple[tuple[Fraction, ...], ...]
    source: str
    location: Location | None = field(default=None, compare=False)
    # If it was learnt: from how many cases, and how many of its rows had none.
    cases: Fraction | None = None
    unseen: int = 0

    def over(self, variables: Mapping[str, Variable]) -> Dependency:
        """Return the same table, for variables that list the same values in their own order."""
        attribute, *given = (variables[each.name] for each in (self.attribute, *self.given))
        if (attribute, *given) == (self.attribute, *self.given):
            return self
        rows = dict(zip(product(*(each.values for each in self.given)), self.rows, strict=True))
        order = [self.attribute.values.index(value) for value in attribute.values]
        moved = (tuple(rows[key][i] for i in order) for key in product(*(each.values for each in given)))
        return replace(self, attribute=attribute, given=tuple(given), rows=tuple(moved))

    def __str__(self) -> str:
        given = ", ".join(each.name for each in self.given)
        return f"{self.attribute.name}{' given ' * bool(given)}{given}, from {self.source}"


@dataclass(frozen=True, eq=False)
class Network:
    """The dependencies of one source. `notes` say what reading them had to adjust."""

    name: str
    dependencies: tuple[Dependency, ...]
    notes: tuple[str, ...] = ()
    location: Location | None = None

    @property
    def variables(self) -> tuple[Variable, ...]:
        attributes = [each.attribute for each in self.dependencies]
        return tuple(dict.fromkeys([*attributes, *(v for each in self.dependencies for v in each.given)]))


@dataclass(frozen=True, eq=False)
class Cases:
    """A table. Each of `codes` is a column: an array of positions among its variable's values, with -1 where empty."""

    name: str
    variables: tuple[Variable, ...]
    codes: tuple[Any, ...]
    # An array of whole numbers, of which none is 0. A row stands for its number times `unit` cases.
    counts: Any
    unit: Fraction = Fraction(1)
    notes: tuple[str, ...] = ()
    location: Location | None = None


Source = Network | Cases


def require_acyclic(dependencies: Iterable[Dependency]) -> None:
    by_name = {each.attribute.name: each for each in dependencies}
    try:
        TopologicalSorter({name: [v.name for v in each.given] for name, each in by_name.items()}).prepare()
    except CycleError as error:
        cycle = error.args[1]
        raise InputError(
            by_name[cycle[0]].location,
            f"'{cycle[0]}' depends on itself, through the cycle {' -> '.join(cycle)}",
            "remove one of these arrows",
        ) from None
