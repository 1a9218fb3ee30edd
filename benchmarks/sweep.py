"""The Theorem 1 sweep: against a plain loop over pycddlib, on two workers against one, and its memory.

Each case asks whether revising a base by the envelope method gives exactly its image.
"""

import argparse
import sys
from fractions import Fraction
from itertools import permutations
from statistics import median
from time import process_time

from timing import measured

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

    def polyhedron(rows, kind, equations=()):
        return cdd.gmp.polyhedron_from_matrix(
            cdd.gmp.matrix_from_array(rows, lin_set=equations, rep_type=kind)
        )

    def vertices(rows):
        simplex = [[-1, 1, 1, 1, 1], *([0, *(int(v == w) for v in WORLDS)] for w in WORLDS)]
        generators = cdd.gmp.copy_generators(polyhedron(simplex + rows, cdd.RepType.INEQUALITY, {0}))
        return [tuple(row[1:]) for row in generators.array]

    def image(state, observed):
        moved = [Fraction(0)] * 4
        for world, mass in enumerate(state):
            least = min((world ^ v).bit_count() for v in observed)
            nearest = [v for v in observed if (world ^ v).bit_count() == least]
            for v in nearest:
                moved[v] += mass / len(nearest)
        return tuple(moved)

    for rows, observed in cases:
        corners = vertices(rows)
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
    rows = []
    for sentence in case["base"].sentences:
        event, bound = sentence.split(" >= ")
        rows.append([-Fraction(bound), *(int(w in space.worlds_of(event[2:-1])) for w in space.worlds)])
    return rows, [space.worlds.index(w) for w in space.worlds_of(case["observation"])]


def timed(work):
    start = process_time()
    return work(), process_time() - start


def against_cddlib(scope):
    def swept(renames):
        return sweep(Sweeper(theorem_1(*scope), Plan(renames=renames, counting=True)), Workers(jobs=1))

    # Ours goes first, with nothing cached. The peer is given its cases ready made.
    skipping, quick = timed(lambda: swept(True))
    full, slow = timed(lambda: swept(False))
    sweeper = Sweeper(theorem_1(*scope), Plan(renames=True, counting=True))
    cases, ours, tried = [], [], []
    for position in range(full.position):
        case = sweeper.case(position)
        tried.append(sweeper.stretch(position, position + 1).met)
        cases.append(as_numbers(case))
        ours.append(sweeper.claim(**case))
    theirs, peer = timed(lambda: list(plain_loop(cases)))
    failures = [was_tried for was_tried, holds in zip(tried, theirs, strict=True) if not holds]
    if ours != theirs or (full.failed, skipping.failed) != (len(failures), sum(failures)):
        sys.exit("the two disagree")
    print(f"{len(cases):,} cases, of which both find the same {full.failed:,} to fail. CPU time:")
    print(f"  pycddlib: {peer:.2f} s")
    print(f"  exact, every case: {slow:.2f} s, {peer / slow:.1f}x")
    print(f"  exact, skipping renamings ({skipping.met:,} tried): {quick:.2f} s, {peer / quick:.1f}x")


def in_a_process(scope, jobs):
    return measured([sys.executable, __file__, "--alone", *map(str, (*scope, jobs))])


def two_against_one(scope, runs):
    pairs = [(in_a_process(scope, 1), in_a_process(scope, 2)) for _ in range(runs)]
    if len({run.output for pair in pairs for run in pair}) != 1:
        sys.exit("the counts differ")
    one, two = (median(run.seconds for run in each) for each in zip(*pairs, strict=True))
    print(f"{pairs[0][0].output.strip()}: one worker {one:.1f} s, two {two:.1f} s, {one / two:.2f}x")
    return pairs[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=["peer", "workers"], help="run only this part")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--denominator", type=int, default=5, help="of the sweep that workers share")
    parser.add_argument("--alone", type=int, nargs=3, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.alone:
        *scope, jobs = given.alone
        tally = sweep(Sweeper(theorem_1(*scope), Plan(counting=True)), Workers(jobs))
        print(f"{tally.ending} {tally.position:,} cases, {tally.failed:,} failing")
        return
    if given.part != "workers":
        against_cddlib((2, 3))
    if given.part != "peer":
        large = two_against_one((2, given.denominator), given.runs)
        for alone, shared in ([in_a_process((2, 3), jobs) for jobs in (1, 2)], large):
            print(f"{alone.output.strip()}: peak {alone.megabytes} MB alone, {shared.megabytes} MB shared")


if __name__ == "__main__":
    main()
