"""What questions return. Each answer prints as the value that `expect` would take."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from exact.core.errors import Location
from exact.core.numbers import Real, rational, written
from exact.credal.certificates import COMPUTED, Backing, Json
from exact.credal.distribution import Distribution


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Answer:
    notes: tuple[str, ...] = ()
    backing: Backing = COMPUTED

    @property
    def evidence(self) -> str:
        """`certified` once the checker has accepted the certificate; else `solver` or `computed`."""
        return self.backing.evidence

    @property
    def certificate(self) -> Json | None:
        """The accepted certificate, ready for `json.dump`."""
        return self.backing.certificate

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self}>"


@dataclass(frozen=True, eq=False, repr=False)
class Bounds(Answer):
    """Tight bounds. An end is open when no distribution attains it. It unpacks as `lower, upper`."""

    lower: Real
    upper: Real
    # None if the solver could not tell.
    lower_open: bool | None = False
    upper_open: bool | None = False

    def _key(self) -> tuple[object, ...]:
        closed = not (self.lower_open or self.upper_open)
        return (
            (self.lower, self.upper) if closed else (self.lower, self.upper, self.lower_open, self.upper_open)
        )

    def __iter__(self) -> Iterator[Real]:
        return iter((self.lower, self.upper))

    def __eq__(self, other: object) -> bool:
        if isinstance(other, tuple):
            return self._key() == tuple(
                rational(end) if isinstance(end, float | str) else end for end in other
            )
        return isinstance(other, Bounds) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __str__(self) -> str:
        if self.lower == self.upper:
            return written(self.lower)
        return f"{'[('[bool(self.lower_open)]}{written(self.lower)}, {written(self.upper)}{'])'[bool(self.upper_open)]}"


class Culprit(NamedTuple):
    """A line that takes part in a conflict."""

    text: str
    location: Location | None


@dataclass(frozen=True, eq=False, repr=False)
class Decision(Answer):
    """A yes or no, with the distribution that shows it, or the minimal conflict that leaves none."""

    holds: bool
    witness: Distribution | None = None
    conflict: tuple[Culprit, ...] = ()

    def __bool__(self) -> bool:
        return self.holds

    def __eq__(self, other: object) -> bool:
        return self.holds == (other.holds if isinstance(other, Decision) else other)

    def __hash__(self) -> int:
        return hash(self.holds)

    def __str__(self) -> str:
        return "true" if self.holds else "false"


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Answer):
    """How one credal set lies to another, with a member of each that the other lacks."""

    only_here: Distribution | None
    only_there: Distribution | None

    @property
    def relation(self) -> Literal["equal", "subset", "superset", "incomparable"]:
        if self.only_here is None:
            return "equal" if self.only_there is None else "subset"
        return "superset" if self.only_there is None else "incomparable"

    def __bool__(self) -> bool:
        raise TypeError("a comparison is not true or false: use .relation, or == and <= on the sets")

    def __str__(self) -> str:
        return self.relation
