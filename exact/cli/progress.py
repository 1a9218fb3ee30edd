"""One line on a terminal that says what is taking time."""

import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from exact.claims.workers import on_progress
from exact.core.errors import printable

_WIDTH = 70


@contextmanager
def progress(label: str) -> Iterator[None]:
    """Show `label`, the time taken and a sweep's cases, from half a second on. It needs no tidying after Ctrl-C."""
    if not sys.stderr.isatty():
        yield
        return
    start, finished = monotonic(), threading.Event()
    covered: deque[int] = deque(maxlen=1)
    token = on_progress.set(covered.append)

    def tick() -> None:
        while not finished.wait(0.5):
            cases = f", {covered[0]:,} cases" if covered else ""
            line = f"[{monotonic() - start:.0f} s{cases}] {printable(label)}"[:_WIDTH].ljust(_WIDTH)
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
        print("\r" + " " * _WIDTH + "\r", end="", file=sys.stderr, flush=True)

    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield
    finally:
        on_progress.reset(token)
        finished.set()
        ticker.join()
