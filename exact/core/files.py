"""Reading users' text files, and writing files whole or not at all."""

import os
import re
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from exact.core.errors import InputError, Location

MAX_BYTES = 20_000_000
STDIN = "<stdin>"


def read_text(path: Path | None, named_at: Location | None = None, max_bytes: int = MAX_BYTES) -> str:
    """Read a file in UTF-8, UTF-16 or Windows-1252. `None` is standard input."""
    from charset_normalizer import from_bytes

    name = str(path or STDIN)
    location = named_at or Location(name, 1, 1)
    try:
        with path.open("rb") if path else sys.stdin.buffer as file:
            data = file.read(max_bytes + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(location, f"cannot read {name}: {cause}", "check the file's name and path") from None
    if len(data) > max_bytes:
        raise InputError(location, f"{name} is larger than {max_bytes // 10**6} MB", "use a smaller file")
    # Formulas look like noise to the library, so no text is to be rejected as such.
    readings = from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100, preemptive_behaviour=False
    )
    # Its ranking can prefer mojibake, and other encodings are hardly ever valid UTF-8 by chance.
    text = min(readings, key=lambda reading: "utf_8" not in reading.could_be_from_charset, default=None)
    if text is None or "\0" in str(text):
        raise InputError(location, f"{name} is not a text file", "save it as plain text, in UTF-8")
    return str(text)


def file_name(text: str) -> str:
    """Make any text safe as part of a file's name."""
    return re.sub(r"[^\w.-]+", "-", text).strip(".-")[-100:] or "answer"


@contextmanager
def _ctrl_c_deferred() -> Iterator[None]:
    """On the command line, Ctrl-C ends the process at once, which would leave a draft behind."""
    if (
        threading.current_thread() != threading.main_thread()
        or signal.getsignal(signal.SIGINT) != signal.SIG_DFL
    ):
        yield
        return
    caught = []
    signal.signal(signal.SIGINT, lambda number, _: caught.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        if caught:
            signal.raise_signal(signal.SIGINT)


@_ctrl_c_deferred()
def write_whole(path: Path, text: str) -> None:
    """Write `text` to `path`, making its folder if need be. A failure leaves the old file as it was."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_text(text, encoding="utf-8")
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            Location(str(path)), f"cannot write it: {error.strerror}", "choose a writable folder with room"
        ) from None
