"""One line on a terminal that says what is taking time."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from exact.core.errors import printable

_WIDTH = 70


@contextmanager
def progress(label: str) -> Iterator[None]:
    """Show `label` and the time taken, from half a second on. It needs no tidying after Ctrl-C."""
    if not sys.stderr.isatty():
        yield
        return
    start, finished = monotonic(), threading.Event()

    def tick() -> None:
        while not finished.wait(0.5):
            line = f"[{monotonic() - start:.0f} s] {printable(label)}"[:_WIDTH]
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
        print("\r" + " " * _WIDTH + "\r", end="", file=sys.stderr, flush=True)

    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield
    finally:
        finished.set()
        ticker.join()
