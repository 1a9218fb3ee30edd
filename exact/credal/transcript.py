"""Records the questions that some code asks, so that they can be replayed as a worksheet."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from exact.logic.formulas import Assertion, Masses
from exact.logic.space import Space
from exact.logic.writing import assertion_lines, declarations

# The sentences and steps that made a set.
History = tuple[Assertion | str, ...]


class Asked(NamedTuple):
    """A query with its answer. Each `{}` in the query stands for one of the `others`."""

    space: Space
    history: History
    query: str
    answer: object
    others: tuple[History, ...] = ()


_transcript: ContextVar[list[Asked] | None] = ContextVar("transcript", default=None)
current = _transcript.get


@contextmanager
def recording() -> Iterator[list[Asked]]:
    transcript: list[Asked] = []
    token = _transcript.set(transcript)
    try:
        yield transcript
    finally:
        _transcript.reset(token)


def history_lines(history: History) -> list[str]:
    lines: list[str] = []
    for previous, entry in zip((None, *history), history, strict=False):
        # Without a gap, two belief functions would read back as one.
        lines += [""] * (isinstance(previous, Masses) and isinstance(entry, Masses))
        lines += [entry] if isinstance(entry, str) else assertion_lines(entry)
    return lines


def as_worksheet(transcript: Sequence[Asked], expectations: Sequence[str]) -> list[str]:
    """Return lines that ask the same of the same sets. All must share one space."""
    lines: list[str] = []
    names: dict[History, str] = {}
    here: History = ()
    restarts = False

    def go_to(history: History) -> None:
        nonlocal here, restarts
        if history[: len(here)] != here:
            here = history if history in names else ()
            restarts |= not here
            lines.append(f"restore {names[here] if here else 'start'}")
        lines.extend(history_lines(history[len(here) :]))
        here = history

    for asked, expectation in zip(transcript, expectations, strict=True):
        for other in asked.others:
            if other not in names:
                go_to(other)
                names[other] = f"set{len(names) + 1}"
                lines.append(f"save {names[other]}")
        go_to(asked.history)
        query = asked.query.format(*(names[other] for other in asked.others)) if asked.others else asked.query
        lines.append(f"? {query}   {expectation}".rstrip())
    return [*declarations(transcript[0].space.grid), *["save start"] * restarts, *lines]
