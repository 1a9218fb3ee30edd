"""Many atoms: banded sentences against HiGHS on the clique LP, unstructured ones, revisions, and PSAT."""

import csv
import random
import sys

import numpy as np
from bounds import against_worlds, highs, lead
from clauses import problem, worksheet
from timing import Missing, answered, data, figure, main

QUERIES = 5


def clique_lp(atoms, band, stated, query, sign):
    """Return a bound in floats, and the time of the solve alone. Each clause is stated by its complement."""
    size, cells, cliques = 2**band, np.arange(2**band), atoms - band + 1

    def failing(literals):
        first = min(min(atom for atom, _ in literals), cliques - 1)
        return (
            first * size + cells[np.all([(cells >> atom - first & 1) != x for atom, x in literals], axis=0)]
        )

    lines = [(cells, [1] * size, 1, 1)]
    for k in range(cliques - 1):
        for shared in range(size // 2):
            columns = [k * size + 2 * shared, k * size + 2 * shared + 1, (k + 1) * size + shared]
            lines.append(([*columns, columns[-1] + size // 2], [1, 1, -1, -1], 0, 0))
    lines += [(failing(literals), [1] * (size // 8), 1 - high, 1 - low) for literals, low, high in stated]
    costs = np.zeros(cliques * size)
    costs[failing(query)] = -sign
    value, seconds = highs(costs, lines)
    return 1 + sign * value, seconds


def psat(seed, variables, clauses, probabilities):
    rng = random.Random(seed)
    lines = [f"p pcnf {variables} {clauses} {probabilities} 2"]
    lines += [f"a {i + 1} {rng.randrange(101) / 100}" for i in range(probabilities)]
    for _ in range(clauses):
        lines.append(
            " ".join(f"{rng.choice(['', '-'])}{atom + 1}" for atom in rng.sample(range(variables), 3)) + " 0"
        )
    return "\n".join(lines) + "\n"


def banded(seed, atoms, sentences, band, with_peer=False):
    stated, queries = problem(seed, atoms, sentences, QUERIES, band)
    ours = answered(worksheet(atoms, stated, queries), "--timeout=120")
    task = f"5 queries, {atoms:,} atoms, {sentences:,} sentences, band {band}"
    if not with_peer or ours.row(task).seconds is None:
        return ours.row(task)
    ratio = lead(ours, lambda k, sign: clique_lp(atoms, band, stated, queries[k], sign), 1)
    return ours.row(task, "HiGHS (clique LP)", ratio)


def revisions(seed, atoms):
    stated, queries = problem(seed, atoms, 2 * atoms, QUERIES, 5)
    # Each revision is of atoms that a query is about, or it would cost nothing.
    steps = [f"revise by x{query[0][0]} xor x{query[1][0]}" for query in queries[:3]]
    plain, revised = (answered(worksheet(atoms, stated, queries, lines)) for lines in ([], steps))
    note = f"{figure(revised.seconds / plain.seconds)} times the time without them"
    return revised.row(f"5 queries after 3 revisions, {atoms} atoms, band 5", note=note)


def slowest(task, sources):
    """Return the row of the slowest of some PSAT instances, and the verdicts."""
    runs = [answered(each, "-qconsistent", suffix=".pcnf", repeat=False) for each in sources]
    answers = [run.answers[0] for run in runs]
    verdicts = [answer["value"] for answer in answers]
    certified = sum(answer["evidence"] == "certified" for answer in answers)
    note = f"of {len(runs)}: {verdicts.count(False)} unsatisfiable, {certified} certified"
    return max(runs).row(task)._replace(note=note, megabytes=max(run.megabytes for run in runs)), verdicts


def published(folder, most):
    with (folder / "expected.tsv").open() as file:
        expected = list(csv.DictReader(file, delimiter="\t"))[:most]
    paths = [folder / line["file"] for line in expected]
    row, verdicts = slowest("Finger and De Bona's PSAT files, the slowest", paths)
    for line, ours in zip(expected, verdicts, strict=True):
        if ours != (line["exact"] == "sat"):
            sys.exit(f"the verdict on {line['file']} is wrong")
    return row


def rows(options):
    seed, shrink = options.seed, 10 if options.tiny else 1
    atoms = 8 if options.tiny else 16
    drawn = problem(seed, atoms, 60, QUERIES)
    yield against_worlds(f"5 queries, {atoms} atoms, 60 sentences", atoms, *drawn, with_qsopt=False)
    sizes = [
        (100, 2, 5),
        (1000, 2, 5),
        (10_000, 2, 5),
        (1000, 1, 5),
        (1000, 4, 5),
        (1000, 2, 4),
        (1000, 2, 7),
    ]
    for size, density, band in sizes[: 2 if options.tiny else None]:
        atoms = size // shrink
        yield banded(seed, atoms, density * atoms, band, with_peer=(size, density, band) == (1000, 2, 5))
    yield revisions(seed, 400 // shrink)
    atoms = 100 // shrink
    stated, queries = problem(seed, atoms, 2 * atoms, 1)
    for name, asked, lines in (("`consistent`", [], ["? consistent"]), ("1 query", queries, [])):
        run = answered(worksheet(atoms, stated, asked, lines), "--timeout=20")
        yield run.row(f"{name}, {atoms} atoms, {2 * atoms} sentences, no structure")
    variables = 200 // shrink
    instances = [psat(seed + k, variables, 4 * variables, variables // 2) for k in range(5)]
    yield slowest(f"random PSAT, {variables} variables, the slowest", instances)[0]
    folder = data(options, "psat")
    yield published(folder, 2 if options.tiny else None) if folder else Missing("psat/")


if __name__ == "__main__":
    main(rows)
