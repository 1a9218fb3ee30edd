"""Cooperative time limits: long loops call `check_time`."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from time import monotonic

from exact.core.errors import Unknown

_deadline: ContextVar[float] = ContextVar("deadline", default=inf)


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Make the work inside raise `Unknown` once `seconds` have passed.

    >>> from exact import CredalSet
    >>> with time_limit(60):
    ...     print(CredalSet("P(a) >= 1/2").probability("not a"))
    [0, 1/2]
    """
    token = _deadline.set(min(_deadline.get(), inf if seconds is None else monotonic() + seconds))
    try:
        yield
    finally:
        _deadline.reset(token)


def time_left() -> float:
    return max(0.0, _deadline.get() - monotonic())


def check_time() -> None:
    if monotonic() >= _deadline.get():
        raise Unknown("out of time")
