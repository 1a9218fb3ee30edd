"""Exact queries on a Bayesian network against pgmpy's in floats, and reading a large table.

python benchmarks/networks.py PATH/alarm.bif [--rows 1000000]
"""

import argparse
import random
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from timing import EXACT, measured

import exact

PGMPY = """
import sys
from pgmpy.inference import VariableElimination
from pgmpy.readwrite import BIFReader
print(VariableElimination(BIFReader(sys.argv[1]).get_model()).query([sys.argv[2]], {sys.argv[3]: sys.argv[4]}))
"""


def queries(path, seed):
    from pgmpy.inference import VariableElimination
    from pgmpy.readwrite import BIFReader

    rng, ours, theirs = (
        random.Random(seed),
        exact.network(path),
        VariableElimination(BIFReader(path).get_model()),
    )
    variables = ours.space.grid.variables
    for observed in (0, 3, 10):
        seconds = [0.0, 0.0]
        for _ in range(50):
            (name, value), *evidence = (
                (v.name, rng.choice(v.values)) for v in rng.sample(variables, observed + 1)
            )
            given = " and ".join(f'{x} = "{v}"' for x, v in evidence) or "true"
            # A new set each time, so that no answer comes from a cache.
            fresh = exact.sources(ours)
            fresh.probability(f'{variables[0].name} != "{variables[0].values[0]}"')
            start = perf_counter()
            try:
                answer = fresh.probability(f'{name} = "{value}"', given=given).lower
            except exact.Undefined:
                continue
            middle = perf_counter()
            estimate = theirs.query([name], dict(evidence), show_progress=False).get_value(**{name: value})
            seconds = [seconds[0] + middle - start, seconds[1] + perf_counter() - middle]
            if abs(estimate - answer) > 1e-6:
                sys.exit(f"the answers differ: {float(answer)} and {estimate}")
        print(
            f"| one query, {observed} observed, from Python | {seconds[0] * 20:.2f} ms | {seconds[1] / seconds[0]:.1f}x |"
        )
    first, last = variables[0], variables[-1]
    query = f'-qP({first.name} = "{first.values[0]}" | {last.name} = "{last.values[0]}")'
    run = measured([*EXACT, "run", path, query])
    peer = measured([sys.executable, "-c", PGMPY, path, first.name, last.name, last.values[0]])
    ratio = f"{peer.seconds / run.seconds:.0f}x, {peer.megabytes} MB"
    print(f"| one query, whole process | {run.seconds:.2f} s, {run.megabytes} MB | {ratio} |")


def table(rows, seed):
    rng = random.Random(seed)
    with tempfile.TemporaryDirectory() as folder, (path := Path(folder) / "cases.csv").open("w") as file:
        print("age,weight," + ",".join(f"c{i}" for i in range(8)), file=file)
        for _ in range(rows):
            cells = rng.choices(["yes", "no", "maybe", ""], [40, 40, 19, 1], k=8)
            print(rng.randrange(18, 90), round(rng.gauss(75, 12), 1), *cells, sep=",", file=file)
        file.flush()
        run = measured(
            [*EXACT, "run", path, "-qP(c0 = yes or c1 = no | age >= 60 and weight < 80 and c2 = maybe)"]
        )
    print(f"| a table of {rows:,} rows and 10 columns | {run.seconds:.1f} s, {run.megabytes} MB | |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network")
    parser.add_argument("--rows", type=int, nargs="*", default=[100_000, 1_000_000])
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    print("| task | exact | pgmpy |\n| --- | --- | --- |")
    for count in arguments.rows:
        table(count, arguments.seed)
    queries(arguments.network, arguments.seed)
