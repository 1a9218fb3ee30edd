"""Starts the command line."""

import atexit
import gc


def main() -> None:
    # Exact arithmetic makes many short-lived objects, and hardly any cycles. Nor do the imports.
    gc.set_threshold(100_000)
    # A last collection would only delay the exit.
    atexit.register(gc.freeze)
    from exact.cli import commands

    commands.main()


if __name__ == "__main__":
    main()
