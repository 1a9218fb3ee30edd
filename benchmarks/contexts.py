"""The best 5 contexts from 20 attributes and 4 random sources, against an estimate of exhaustive search.

Exhaustive search is estimated by Knuth's method. Each random descent gives the attributes their tables one at a
time, and the product of its numbers of choices is an unbiased count of the contexts. Those that it reaches are
timed, in the exact elimination that the search itself uses, on tables made beforehand. Listing them is not
charged. A problem whose number of contexts is outside `CONTEXTS` is drawn again, before any search.
"""

import random
import resource
from fractions import Fraction
from statistics import median
from time import process_time

from timing import Row, figure, main, timed

from exact import Unknown, time_limit
from exact.contexts.climbing import descent
from exact.contexts.pool import Goal, Pool, reached
from exact.contexts.search import best_contexts
from exact.logic.formulas import Variable
from exact.logic.sources import Dependency

ATTRIBUTES, SOURCES, TOP, OBSERVED, PARENTS = 20, 4, 5, 3, 2
CONTEXTS, SECONDS = (1e6, 2e7), 30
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
    scored = rng.choices(sample, weights, k=200)
    return contexts, contexts * timed(list, map(pool.score, scored), clock=process_time)[1] / len(scored)


def searched(rng, family, evidence, contexts, limit):
    """Return the seconds that search takes, or None if it does not finish, and those of exhaustive search."""
    estimate = None
    while estimate is None:
        drawn = problem(rng, family, evidence, PARENTS)
        estimate = drawn and exhaustive(rng, Pool(*drawn), *contexts)
    try:
        with time_limit(limit):
            return timed(best_contexts, *drawn, TOP, clock=process_time)[1], estimate[1]
    except Unknown:
        return None, estimate[1]


def rows(options):
    places, contexts, limit = (
        (EVIDENCE[-1:], (1, 1e30), 0.5) if options.tiny else (EVIDENCE, CONTEXTS, SECONDS)
    )
    for family in FAMILIES:
        cases = [
            searched(random.Random(f"{family} {place} {options.seed}"), family, place, contexts, limit)
            for place in places
        ]
        task = f"best {TOP} contexts, {family.replace('-', ' ')}, the slowest of {len(cases)}"
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        ratios = [theirs / ours for ours, theirs in cases if ours is not None]
        if len(ratios) < len(cases):
            hours = median(theirs for _, theirs in cases) / 3600
            note = f"{len(cases) - len(ratios)} not finished in {limit} s; exhaustive search needs about {figure(hours)} h"
            yield Row(task, None, peak, note=note)
        else:
            note = f"the least ratio; the median is {figure(median(ratios))}x"
            yield Row(task, max(cases)[0], peak, "exhaustive search (estimated)", min(ratios), note)


if __name__ == "__main__":
    main(rows)
