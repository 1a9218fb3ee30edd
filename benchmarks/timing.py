"""What the benchmarks share: the row format, the command line, and the timing of whole processes.

A benchmark is a file in this folder that ends in `main(rows)`. `rows(options)` yields a `Row` for each
measurement, and a `Missing` in place of those that lack their data or peer. `report.py` finds it by that ending.
"""

import argparse
import compileall
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

EXACT = [sys.executable, "-m", "exact"]
# A process that is quicker than this many seconds is run three times.
BRIEF = 5


class Row(NamedTuple):
    """`task` identifies the row between runs, so it holds no result. `ratio` is the peer's time over ours."""

    task: str
    seconds: float | None
    megabytes: int | None = None
    peer: str = ""
    ratio: float | None = None
    note: str = ""

    def __str__(self):
        if self.seconds is None:
            time = "did not finish"
        else:
            time = f"{figure(self.seconds)} s" if self.seconds >= 0.1 else f"{figure(1000 * self.seconds)} ms"
        memory = "" if self.megabytes is None else f"{self.megabytes:,} MB"
        cells = self.task, time, memory, self.peer, f"{figure(self.ratio)}x" if self.ratio else "", self.note
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


class Missing(NamedTuple):
    what: str

    def __str__(self):
        return f"missing: {self.what}"


class Run(NamedTuple):
    seconds: float
    megabytes: int
    output: str

    @property
    def answers(self):
        return json.loads(self.output)["answers"]

    def row(self, task, peer="", ratio=None, note=""):
        """Return the row of an `exact run`, with the evidence for its answers."""
        if any(answer.get("reason") == "unknown" for answer in self.answers):
            return Row(task, None, self.megabytes, note=f"`unknown` after {figure(self.seconds)} s")
        evidence = sorted({answer["evidence"] or answer["reason"] for answer in self.answers})
        return Row(
            task, self.seconds, self.megabytes, peer, ratio, "; ".join(filter(None, [*evidence, note]))
        )


def figure(value):
    return f"{value:,.{0 if value >= 10 else 1 if value >= 1 else 2}f}"


def timed(function, *arguments, clock=perf_counter):
    start = clock()
    return function(*arguments), clock() - start


def measured(command, statuses=(0,)):
    # GNU time, because a child forked from this process would inherit its peak.
    start = perf_counter()
    done = subprocess.run(["time", "-f", "%M", *command], capture_output=True, text=True)
    if done.returncode not in statuses or (done.returncode and not done.stdout):
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return Run(perf_counter() - start, int(done.stderr.split()[-1]) // 1024, done.stdout)


def answered(source, *options, suffix=".exact", repeat=True):
    """Time `exact run` on a path or a text. Only with a `--timeout` may an answer be unknown."""
    with tempfile.TemporaryDirectory() as folder:
        if isinstance(source, str):
            text, source = source, Path(folder) / f"problem{suffix}"
            source.write_text(text, encoding="utf-8")
        command = [*EXACT, "run", source, "--json", *options]
        statuses = (0, 1) if any(option.startswith("--timeout") for option in options) else (0,)
        runs = [measured(command, statuses)]
        if repeat and runs[0].seconds < BRIEF:
            runs += [measured(command, statuses) for _ in range(2)]
    return sorted(runs)[len(runs) // 2]


def parser(description):
    options = argparse.ArgumentParser(description=description)
    options.add_argument(
        "--data", type=Path, help="the folder of other people's files: see docs/performance.md"
    )
    options.add_argument("--seed", type=int, default=11)
    options.add_argument("--tiny", action="store_true", help="only try the benchmarks out, at tiny sizes")
    return options


def data(options, name):
    """Return the path of a data file or folder, if it is there."""
    return options.data / name if options.data and (options.data / name).exists() else None


def main(rows):
    # pip compiles what it installs, but a checkout may have no bytecode.
    compileall.compile_dir(Path(__file__).resolve().parents[1] / "exact", quiet=1)
    for row in rows(parser(sys.modules["__main__"].__doc__).parse_args()):
        print(row, flush=True)
