"""Times a whole process, and takes its peak memory."""

import subprocess
import sys
from time import perf_counter
from typing import NamedTuple

EXACT = [sys.executable, "-m", "exact"]


class Run(NamedTuple):
    seconds: float
    megabytes: int
    output: str


def measured(command):
    # GNU time, because a child forked from this process would inherit its peak.
    start = perf_counter()
    done = subprocess.run(["time", "-f", "%M", *command], capture_output=True, text=True, check=True)
    return Run(perf_counter() - start, int(done.stderr.split()[-1]) // 1024, done.stdout)
