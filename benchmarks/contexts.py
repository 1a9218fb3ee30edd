"""The best 5 contexts from 20 attributes and 4 random sources, against an estimate of exhaustive search.

    python benchmarks/contexts.py [--seeds 1 2 3] [--parents 2 3] [--families ...] [--evidence ...]

Exhaustive search is estimated by Knuth's method. Each random descent gives the attributes their tables one at a
time, and the product of its numbers of choices is an unbiased count of the contexts. Those that it reaches are
timed, in the exact elimination that the search itself uses, on tables made beforehand. Listing them is not
charged. A problem whose number of contexts is outside `--contexts` is drawn again, before any search.
"""

import argparse
import random
import resource
from fractions import Fraction
from itertools import product
from statistics import median
from time import process_time

from exact import Unknown, time_limit
from exact.contexts.climbing import descent
from exact.contexts.pool import Pool, reached
from exact.contexts.search import Goal, best_contexts
from exact.logic.formulas import Variable
from exact.logic.sources import Dependency

ATTRIBUTES, SOURCES, TOP, OBSERVED = 20, 4, 5, 3
FAMILIES = ("same-graph", "same-order", "near-orders", "any-orders")
EVIDENCE = ("above", "below", "beside", "anywhere")


def graph(rng, order, most):
    return {v: rng.sample(order[:i], min(i, rng.randint(1, most))) for i, v in enumerate(order)}


def problem(rng, family, evidence, most):
    """Where the evidence lies is said of the first source's graph. Returns None if it has no room there."""
    order = list(range(ATTRIBUTES))
    graphs = [graph(rng, order, most)]
    while len(graphs) < SOURCES:
        spread = {"near-orders": 3, "any-orders": 1000}.get(family, 0)
        own = sorted(order, key=lambda v: v + rng.gauss(0, spread))
        graphs.append(graphs[0] if family == "same-graph" else graph(rng, own, most))
    variables = [Variable(f"v{v}") for v in order]
    dependencies = []
    for source, arrows in enumerate(graphs):
        for v, parents in arrows.items():
            entries = [Fraction(rng.randint(1, 99), 100) for _ in range(2 ** len(parents))]
            given, rows = tuple(variables[u] for u in parents), tuple((p, 1 - p) for p in entries)
            dependencies.append(Dependency(variables[v], given, rows, f"s{source}"))
    masks = [sum(1 << u for u in graphs[0][v]) for v in order]
    d, places = rng.choice(order), {place: [] for place in EVIDENCE}
    for v in set(order) - {d}:
        above, below = reached(1 << d, masks) >> v & 1, reached(1 << v, masks) >> d & 1
        places["above" if above else "below" if below else "beside"].append(v)
        places["anywhere"].append(v)
    if len(places[evidence]) < OBSERVED:
        return None
    seen = {f"v{v}": frozenset(rng.choice("10")) for v in rng.sample(places[evidence], OBSERVED)}
    return dependencies, Goal(f"v{d}", frozenset("1"), seen, maximizing=rng.random() < 0.5)


def exhaustive(rng, pool, least, most):
    """Estimate the number of contexts, and the seconds that scoring them all would take."""
    for size in (100, 3000):
        sample, weights = zip(*(descent(pool, rng, {}) for _ in range(size)), strict=True)
        if not least <= (contexts := sum(weights) / size) <= most:
            return None
    timed, start = rng.choices(sample, weights, k=200), process_time()
    for chosen in timed:
        pool.score(chosen)
    return contexts, contexts * (process_time() - start) / len(timed)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102])
    parser.add_argument("--parents", type=int, nargs="+", default=[2, 3], help="the most that a table has")
    parser.add_argument("--families", nargs="+", choices=FAMILIES, default=FAMILIES)
    parser.add_argument("--evidence", nargs="+", choices=EVIDENCE, default=EVIDENCE)
    parser.add_argument("--contexts", type=float, nargs=2, default=[1e6, 2e7], metavar=("LEAST", "MOST"))
    parser.add_argument("--timeout", type=float, default=120)
    options = parser.parse_args()
    print("family       evidence  parents  seed  contexts  exhaustive s  search s      ratio")
    for family in options.families:
        ratios = []
        for evidence, most, seed in product(options.evidence, options.parents, options.seeds):
            rng, estimate = random.Random(f"{family} {evidence} {most} {seed}"), None
            while estimate is None:
                drawn = problem(rng, family, evidence, most)
                estimate = drawn and exhaustive(rng, Pool(*drawn), *options.contexts)
            row = f"{family:12} {evidence:9} {most:7} {seed:5} {estimate[0]:9.1e} {estimate[1]:13,.0f}"
            start = process_time()
            try:
                with time_limit(options.timeout):
                    best_contexts(*drawn, TOP)
            except Unknown:
                ratios.append(0)
                print(f"{row}   out of time", flush=True)
                continue
            seconds = process_time() - start
            ratios.append(estimate[1] / seconds)
            print(f"{row} {seconds:9.2f} {ratios[-1]:10,.0f}", flush=True)
        print(f"{family}: the least ratio is {min(ratios):,.0f}, and the median {median(ratios):,.0f}")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main()
