"""Exact queries on a Bayesian network against pgmpy's in floats, and reading a large table."""

import random
import sys
from importlib.util import find_spec
from time import perf_counter

from timing import Missing, Row, answered, data, main, measured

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
        seconds, count = [0.0, 0.0], 0
        for _ in range(200):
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
            count += 1
            if abs(estimate - answer) > 1e-6:
                sys.exit(f"the answers differ: {float(answer)} and {estimate}")
        task = f"1 query on `alarm`, {observed} observed, from Python"
        yield Row(task, seconds[0] / count, None, "pgmpy", seconds[1] / seconds[0])
    first, last = variables[0], variables[-1]
    query = f'-qP({first.name} = "{first.values[0]}" | {last.name} = "{last.values[0]}")'
    run = answered(path, query)
    peer = measured([sys.executable, "-c", PGMPY, path, first.name, last.name, last.values[0]])
    task = "1 query on `alarm`, whole process"
    yield run.row(task, "pgmpy", peer.seconds / run.seconds, f"pgmpy takes {peer.megabytes} MB")


def table(count, seed):
    rng, lines = random.Random(seed), ["age,weight," + ",".join(f"c{i}" for i in range(8))]
    for _ in range(count):
        cells = rng.choices(["yes", "no", "maybe", ""], [40, 40, 19, 1], k=8)
        lines.append(f"{rng.randrange(18, 90)},{rng.gauss(75, 12):.1f},{','.join(cells)}")
    query = "-qP(c0 = yes or c1 = no | age >= 60 and weight < 80 and c2 = maybe)"
    return answered("\n".join(lines), query, suffix=".csv").row(
        f"1 query, a table of {count:,} rows, 10 columns"
    )


def rows(options):
    if (path := data(options, "networks/alarm.bif")) and find_spec("pgmpy"):
        yield from queries(path, options.seed)
    else:
        yield Missing("pgmpy" if path else "networks/alarm.bif")
    for count in (1000,) if options.tiny else (100_000, 1_000_000):
        yield table(count, options.seed)


if __name__ == "__main__":
    main(rows)
