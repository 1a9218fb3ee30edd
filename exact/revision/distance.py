"""Pseudo-distances between worlds."""

from collections.abc import Mapping
from fractions import Fraction

from exact.core.errors import InputError, Location, some_of, suggestion
from exact.core.numbers import Exact, rational, written
from exact.logic.grid import Grid
from exact.logic.writing import value_text


class Distance:
    """The sum of the weights of the variables in which two worlds differ, unless their pair is listed.

    Each weight is 1 unless it is given, so `Distance()` is Hamming distance.

    >>> Distance(weights={"q": 2}, pairs={("11", "10"): 3})
    <Distance q: 2; 11 to 10 = 3>

    Source: Rens, Meyer and Casini (2016), Definition 1.
    """

    def __init__(
        self,
        *,
        weights: Mapping[str, Exact] | None = None,
        pairs: Mapping[tuple[str, str], Exact] | None = None,
    ) -> None:
        self.weights = {name: positive(rational(weight)) for name, weight in (weights or {}).items()}
        self.pairs: dict[tuple[str, str], Fraction] = {}
        for (first, second), length in (pairs or {}).items():
            self.pairs = with_pair(self.pairs, first, second, rational(length))
        self._key = frozenset(self.weights.items()), frozenset(self.pairs.items())

    def weights_on(self, grid: Grid) -> list[Fraction]:
        for name in self.weights:
            require_variable(grid, name)
        return [self.weights.get(variable.name, Fraction(1)) for variable in grid.variables]

    def within(self, grid: Grid) -> Distance:
        """Drop the weights of the variables that a grid lacks."""
        return Distance(weights={x: w for x, w in self.weights.items() if x in grid.axes}, pairs=self.pairs)

    def lines(self) -> list[str]:
        """Return the worksheet lines that state this distance."""
        weights = ", ".join(f"{name}: {written(weight)}" for name, weight in self.weights.items())
        pairs = (
            f"{value_text(a)} to {value_text(b)} = {written(length)}" for (a, b), length in self.pairs.items()
        )
        return [f"distance {text}" for text in (weights, *pairs) if text]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Distance) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __str__(self) -> str:
        return "; ".join(line.removeprefix("distance ") for line in self.lines()) or "Hamming"

    def __repr__(self) -> str:
        return f"<Distance {self}>"


def positive(length: Fraction, location: Location | None = None) -> Fraction:
    if length <= 0:
        raise InputError(
            location, f"different worlds cannot be at distance {written(length)}", "give a number above 0"
        )
    return length


def with_pair(
    pairs: dict[tuple[str, str], Fraction],
    first: str,
    second: str,
    length: Fraction,
    location: Location | None = None,
) -> dict[tuple[str, str], Fraction]:
    """Add the distance between two worlds to `pairs`, and return that."""
    if first == second:
        if length:
            raise InputError(location, "a world is at distance 0 from itself", "name two different worlds")
        return pairs
    key = (second, first) if (second, first) in pairs else (first, second)
    if pairs.setdefault(key, positive(length, location)) != length:
        raise InputError(
            location,
            f"the distance between {first} and {second} is already {written(pairs[key])}",
            "a distance is the same both ways, so give it once",
        )
    return pairs


def require_variable(grid: Grid, name: str, location: Location | None = None) -> None:
    known = [name for name in grid.axes if name]
    if name not in known:
        otherwise = f"weigh one of: {some_of(known)}" if known else "give pairs, as in: distance a to b = 2"
        raise InputError(location, f"there is no variable '{name}'", suggestion(name, known, otherwise))


HAMMING = Distance()
