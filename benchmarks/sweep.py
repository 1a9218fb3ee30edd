"""The Theorem 1 sweep: against a plain loop over pycddlib, on two workers against one, and its memory.

Each case asks whether revising a base by the envelope method gives exactly its image.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from importlib.util import find_spec
from itertools import permutations
from pathlib import Path
from time import process_time

from timing import Missing, Row, figure, main, measured, timed

from exact import Space, belief_bases, claim, formulas, revise
from exact.claims.sweep import Plan, Sweeper
from exact.claims.workers import Workers, sweep

WORLDS = range(4)


def theorem_1(sentences, denominator):
    bases, observations = belief_bases(sentences=sentences, denominator=denominator), formulas()

    @claim("theorem-1", renaming="literals")
    def envelope_is_the_image(base=bases, observation=observations):
        return revise(base, observation, using="envelope") == revise(base, observation)

    return envelope_is_the_image


def plain_loop(cases):
    """For each case: the vertices, the boundary states, their images' envelope, and the two inclusions."""
    import cdd
    import cdd.gmp

    def polyhedron(lines, kind, equations=()):
        return cdd.gmp.polyhedron_from_matrix(
            cdd.gmp.matrix_from_array(lines, lin_set=equations, rep_type=kind)
        )

    def vertices(lines):
        simplex = [[-1, 1, 1, 1, 1], *([0, *(int(v == w) for v in WORLDS)] for w in WORLDS)]
        generators = cdd.gmp.copy_generators(polyhedron(simplex + lines, cdd.RepType.INEQUALITY, {0}))
        return [tuple(row[1:]) for row in generators.array]

    def image(state, observed):
        moved = [Fraction(0)] * 4
        for world, mass in enumerate(state):
            least = min((world ^ v).bit_count() for v in observed)
            nearest = [v for v in observed if (world ^ v).bit_count() == least]
            for v in nearest:
                moved[v] += mass / len(nearest)
        return tuple(moved)

    for lines, observed in cases:
        corners = vertices(lines)
        boundary = {max(corners, key=lambda p: [p[w] for w in order]) for order in permutations(WORLDS)}
        states, bounds = [image(state, observed) for state in boundary], []
        for w in WORLDS:
            unit, masses = [int(v == w) for v in WORLDS], [state[w] for state in states]
            bounds += [[-min(masses), *unit], [max(masses), *(-x for x in unit)]]
        images = {image(corner, observed) for corner in corners}
        # The envelope is the images' hull if it holds them all, and has no other vertex.
        yield set(vertices(bounds)) <= images and all(
            row[0] + sum(a * x for a, x in zip(row[1:], p, strict=True)) >= 0
            for row in bounds
            for p in images
        )


def as_numbers(case, space=Space(atoms="q r")):  # noqa: B008
    lines = []
    for sentence in case["base"].sentences:
        event, bound = sentence.split(" >= ")
        lines.append([-Fraction(bound), *(int(w in space.worlds_of(event[2:-1])) for w in space.worlds)])
    return lines, [space.worlds.index(w) for w in space.worlds_of(case["observation"])]


def against_cddlib(scope):
    def swept(renames):
        return sweep(Sweeper(theorem_1(*scope), Plan(renames=renames, counting=True)), Workers(jobs=1))

    # Ours goes first, with nothing cached. The peer is given its cases ready made.
    skipping, quick = timed(swept, True, clock=process_time)
    full, slow = timed(swept, False, clock=process_time)
    sweeper = Sweeper(theorem_1(*scope), Plan(renames=True, counting=True))
    cases, ours, tried = [], [], []
    for position in range(full.position):
        case = sweeper.case(position)
        tried.append(sweeper.stretch(position, position + 1).met)
        cases.append(as_numbers(case))
        ours.append(sweeper.claim(**case))
    theirs, peer = timed(list, plain_loop(cases), clock=process_time)
    failures = [was_tried for was_tried, holds in zip(tried, theirs, strict=True) if not holds]
    if ours != theirs or (full.failed, skipping.failed) != (len(failures), sum(failures)):
        sys.exit("the two disagree")
    task = f"Theorem 1, {len(cases):,} cases"
    yield Row(f"{task}, trying all", slow, None, "pycddlib", peer / slow)
    yield Row(f"{task}, skipping renamings", quick, None, "pycddlib", peer / quick, f"{skipping.met:,} tried")


def alone(scope, jobs):
    tally = sweep(Sweeper(theorem_1(*scope), Plan(counting=True)), Workers(jobs))
    print(f"{tally.position:,}", tally.ending, tally.failed)


def two_against_one(scope):
    start = f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r}); import sweep"

    def run(jobs):
        return measured([sys.executable, "-c", f"{start}; sweep.alone({scope}, {jobs})"])

    one, two = run(1), run(2)
    with ThreadPoolExecutor(2) as threads:
        apart = list(threads.map(run, (1, 1)))
    if one.output != two.output:
        sys.exit("the counts differ")
    task = f"Theorem 1, {one.output.split()[0]} cases, whole process"
    yield Row(f"{task}, 1 worker", one.seconds, one.megabytes)
    note = f"{figure(one.seconds / two.seconds)} times as fast as 1"
    note += f"; two separate sweeps at once get {figure(sum(one.seconds / each.seconds for each in apart))}"
    yield Row(f"{task}, 2 workers", two.seconds, two.megabytes, note=note)


def rows(options):
    if find_spec("cdd"):
        yield from against_cddlib((1, 2) if options.tiny else (2, 3))
    else:
        yield Missing("pycddlib")
    yield from two_against_one((1, 2) if options.tiny else (2, 5))


if __name__ == "__main__":
    main(rows)
