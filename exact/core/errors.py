"""Bad input, and the reasons for which a question has no answer."""

from collections.abc import Iterable
from typing import Any, NamedTuple


class Location(NamedTuple):
    """A place in a file. Zero stands for a line or column that does not apply."""

    file: str
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        return ":".join([self.file, *(str(n) for n in (self.line, self.column) if n)])


class InputError(ValueError):
    """What the user wrote cannot be used. It says where, what, and what to try."""

    def __init__(self, location: Location | None, problem: str, fix: str) -> None:
        super().__init__(location, problem, fix)
        self.location, self.problem, self.fix = location, problem, fix

    def at(self, location: Location | None) -> InputError:
        """Return this error, placed at `location` unless it already has a place."""
        return InputError(self.location or location, self.problem, self.fix)

    def __str__(self) -> str:
        where = f"{self.location}: " if self.location else ""
        return f"{where}error: {printable(self.problem)}\n  fix: {printable(self.fix)}"


class NoAnswer(Exception):
    """A well-formed question has no value. `reason` is the word that JSON output gives."""

    reason: str

    def __init__(self, explanation: str, grounds: Any = None) -> None:
        super().__init__(explanation)
        # The decision that shows it, with its certificate and conflict.
        self.grounds = grounds


class Inconsistent(NoAnswer):
    """No distribution satisfies the sentences."""

    reason = "inconsistent"


class Undefined(NoAnswer):
    """The condition, or the observation, is impossible."""

    reason = "undefined"


class Unknown(NoAnswer):
    """Time ran out, or the question is beyond a stated limit."""

    reason = "unknown"
    # What was proven before then: a lower bound on a minimum, or an interval that holds some bounds.
    proven: Any = None


def printable(text: str) -> str:
    """Spell out control characters, so that a user's text cannot drive the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def suggestion(name: str, known: Iterable[str], otherwise: str) -> str:
    """Return a remedy for an unknown name: the nearest known one, if any is near."""
    from difflib import get_close_matches

    by_case = {candidate.casefold(): candidate for candidate in known}
    close = get_close_matches(name.casefold()[:100], by_case, n=1, cutoff=0.5)
    return f"did you mean '{by_case[close[0]]}'?" if close else otherwise


def some_of(names: Iterable[str], most: int = 12) -> str:
    """List names for a message, cut short if there are many."""
    listed = list(names)
    return ", ".join(listed[:most]) + (", ..." if len(listed) > most else "")


def require_type(value: object, kind: type, example: str) -> None:
    if not isinstance(value, kind):
        raise InputError(
            None, f"expected a {kind.__name__}, not a {type(value).__name__}", f"pass, say, {example}"
        )
