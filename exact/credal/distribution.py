"""One probability distribution."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property

from exact.core.errors import InputError
from exact.core.numbers import Enclosure, Exact, Real, Symbolic, ends, rational, written
from exact.logic.space import Space
from exact.solve.forms import Measure, whole


class Distribution:
    """Probabilities of the worlds of a space: a row in world order, or a mapping from worlds' names.

    >>> belief = Distribution("0.3 0.3 0.2 0.2", Space(atoms="q r"))
    >>> belief["01"], belief.probability("q")
    (Fraction(1, 5), Fraction(3, 5))
    >>> print(belief)
    (3/10, 3/10, 1/5, 1/5)
    """

    def __init__(self, probabilities: str | Iterable[Exact] | Mapping[str, Exact], space: Space) -> None:
        grid = space.grid
        if isinstance(probabilities, Mapping):
            masses = {grid.world(name): rational(p) for name, p in probabilities.items()}
        else:
            if isinstance(probabilities, str):
                probabilities = probabilities.strip("() ").replace(",", " ").split()
            row = [rational(p) for p in probabilities]
            if len(row) != len(grid.worlds):
                raise InputError(
                    None, f"this row has {len(row)} numbers for {len(grid.worlds)} worlds", "give one a world"
                )
            masses = dict(zip(grid.worlds, row, strict=True))
        if any(mass < 0 for mass in masses.values()):
            raise InputError(None, "a probability is negative", "give numbers from 0 to 1")
        if (total := sum(masses.values())) != 1:
            raise InputError(None, f"these probabilities sum to {written(total)}", "make them sum to 1")
        self.space = space
        self.masses: Mapping[int, Real] = {
            world: masses[world] for world in sorted(masses) if _may_be_positive(masses[world])
        }

    @classmethod
    def of(cls, space: Space, masses: Mapping[int, Real]) -> Distribution:
        """Wrap non-zero probabilities, by world number, that are known to sum to 1."""
        distribution = cls.__new__(cls)
        distribution.space, distribution.masses = space, dict(sorted(masses.items()))
        return distribution

    @classmethod
    def of_row(cls, space: Space, row: Iterable[Fraction]) -> Distribution:
        """Wrap a row that is known to be a distribution."""
        return cls.of(
            space, {w: p for w, p in zip(space.grid.worlds, row, strict=True) if _may_be_positive(p)}
        )

    @classmethod
    def normalised(cls, space: Space, measure: Mapping[int, int]) -> Distribution:
        total = sum(measure.values())
        return cls.of(space, {world: Fraction(mass, total) for world, mass in measure.items() if mass})

    @cached_property
    def weights(self) -> dict[int, int]:
        """A multiple of the probabilities in integers, by world number."""
        return whole(self.measure)

    @property
    def measure(self) -> Measure:
        """The probabilities by world number. They must be rational."""
        rationals = {world: mass for world, mass in self.masses.items() if not isinstance(mass, Enclosure)}
        if len(rationals) < len(self.masses):
            raise InputError(
                None,
                "this distribution is known only by enclosures",
                "work with most_entropic(...), a credal set",
            )
        return rationals

    @cached_property
    def extent(self) -> int:
        """At most how many values it takes to write out the worlds that have probability."""
        return len(self.masses) * len(self.space.grid.shape)

    @cached_property
    def row(self) -> tuple[Real, ...]:
        """The probability of each possible world, in order."""
        zero = Fraction(0)
        return tuple(self.masses.get(world, zero) for world in self.space.grid.worlds)

    @property
    def support(self) -> dict[str, Real]:
        """The worlds that have probability, by name."""
        return {self.space.grid.name(world): mass for world, mass in self.masses.items() if mass != 0}

    def probability(self, event: str) -> Real:
        typed = self.space.event(event)
        if typed.has_roles:
            raise InputError(
                None, "a distribution is over the named classes alone", "define a class for this event"
            )
        mask = self.space.grid.truth(list(self.masses))(typed)
        inside = [ends(mass) for k, mass in enumerate(self.masses.values()) if mask >> k & 1]
        low, high = (sum((pair[side] for pair in inside), Fraction(0)) for side in (0, 1))
        return low if low == high else Enclosure(low, high)

    def __getitem__(self, world: str) -> Real:
        return self.masses.get(self.space.grid.world(world), Fraction(0))

    def __iter__(self) -> Iterator[Real]:
        return iter(self.row)

    def __len__(self) -> int:
        return len(self.space.grid.worlds)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Distribution)
            and self.space == other.space
            and all(
                self.masses.get(w, 0) == other.masses.get(w, 0) for w in sorted({*self.masses, *other.masses})
            )
        )

    def __hash__(self) -> int:
        return hash(tuple((world, *ends(mass)[0].as_integer_ratio()) for world, mass in self.masses.items()))

    def __str__(self) -> str:
        if self.space.grid.size > 16 or not self.space.grid.listed:
            return "{" + ", ".join(f"{name}: {written(p)}" for name, p in self.support.items()) + "}"
        return row_text(self)

    def __repr__(self) -> str:
        return f"<Distribution {self}>"


class Unlisted(Distribution):
    """A witness whose worlds are found only if they are asked for."""

    def __init__(self, space: Space, listed: Callable[[], Distribution], extent: int) -> None:
        self.space, self._listed, self.extent = space, listed, extent

    @cached_property
    def masses(self) -> Mapping[int, Real]:  # type: ignore[override]
        return self._listed().masses

    def __reduce__(self) -> tuple[object, ...]:
        return Distribution.of, (self.space, self.masses)


def _may_be_positive(mass: Fraction) -> bool:
    """Asking whether a symbol is zero would double the cases of a proof, for nothing."""
    return isinstance(mass, Symbolic) or mass != 0


def row_text(row: Iterable[Real]) -> str:
    return f"({', '.join(map(written, row))})"
