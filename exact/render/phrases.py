"""Wording that every printer shares."""

from exact.core.errors import Location
from exact.core.numbers import written
from exact.logic.sources import Dependency

# A witness with more values than this is not shown.
MOST_VALUES = 1000
NEEDED = {True: "needed", False: "not needed", None: "unsettled"}


def counted(number: int, noun: str) -> str:
    plural = noun.removesuffix("y") + "ies" if noun.endswith("y") else noun + "s"
    return f"{number:,} {noun if number == 1 else plural}"


def cited(place: Location, main_file: str) -> str:
    return f"line {place.line}" if place.file == main_file and place.line else str(place._replace(column=0))


def credited(dependency: Dependency) -> str:
    return dependency.source + ("" if dependency.cases is None else f" ({written(dependency.cases)} cases)")


def witness_lines(witness: str | None, only_case: bool = False) -> list[str]:
    """The case is in the comments."""
    return [line for line in (witness or "").splitlines() if line.startswith("#") or not only_case]
