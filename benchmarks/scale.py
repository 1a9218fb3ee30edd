"""Many atoms: banded sentences against HiGHS on the clique LP, unstructured ones, revisions, and PSAT.

    python benchmarks/scale.py [--psat FOLDER] [--seed 1] [--only band]

Each time is of the whole process, with checking.
"""

import argparse
import json
import random
import sys
import tempfile
from fractions import Fraction
from pathlib import Path
from time import perf_counter

import highspy
import numpy as np
from bounds import clause_text
from timing import EXACT, measured

QUERIES = 5


def clause(rng, atoms, band):
    start = rng.randrange(atoms - band + 1)
    return [(start + offset, rng.random() < 0.5) for offset in rng.sample(range(band), 3)]


def problem(seed, atoms, sentences, band):
    """Plant a distribution on 100 worlds, so that the sentences are consistent."""
    rng = random.Random(seed)
    planted = np.random.default_rng(seed).random((100, atoms)) < [rng.uniform(0.1, 0.9) for _ in range(atoms)]
    rows = []
    for _ in range(sentences):
        literals = clause(rng, atoms, band)
        count = int(np.any([planted[:, atom] == sign for atom, sign in literals], axis=0).sum())
        low, high = max(count - rng.randint(1, 5), 0), min(count + rng.randint(1, 5), 100)
        rows.append((literals, low / 100, high / 100))
    return rows, [clause(rng, atoms, band) for _ in range(QUERIES)]


def worksheet(atoms, rows, queries, steps=()):
    lines = ["atoms " + " ".join(f"x{atom}" for atom in range(atoms))]
    lines += [f"P({clause_text(literals)}) in [{low}, {high}]" for literals, low, high in rows]
    return "\n".join([*lines, *steps, *(f"? P({clause_text(q)})" for q in queries)]) + "\n"


def clique_lp(atoms, band, rows, query, sign):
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
    lines += [(failing(literals), [1] * (size // 8), 1 - high, 1 - low) for literals, low, high in rows]
    highs, costs = highspy.Highs(), np.zeros(cliques * size)
    highs.setOptionValue("output_flag", False)
    costs[failing(query)] = -sign
    highs.addCols(len(costs), costs, np.zeros(len(costs)), np.full(len(costs), np.inf), 0, [], [], [])
    columns, values, lower, upper = zip(*lines, strict=True)
    starts, columns = np.cumsum([0, *map(len, columns)])[:-1], np.concatenate(columns)
    highs.addRows(
        len(lines), np.array(lower), np.array(upper), len(columns), starts, columns, np.concatenate(values)
    )
    start = perf_counter()
    highs.run()
    return 1 + sign * highs.getObjectiveValue(), perf_counter() - start


def psat(seed, variables=200, clauses=800, probabilities=100):
    rng = random.Random(seed)
    lines = [f"p pcnf {variables} {clauses} {probabilities} 2"]
    lines += [f"a {i + 1} {rng.randrange(101) / 100}" for i in range(probabilities)]
    for _ in range(clauses):
        lines.append(
            " ".join(f"{rng.choice(['', '-'])}{atom + 1}" for atom in rng.sample(range(variables), 3)) + " 0"
        )
    return "\n".join(lines) + "\n"


class Runner:
    def __init__(self, folder):
        self.folder = Path(folder)

    def __call__(self, text, *options, name="a.exact"):
        (self.folder / name).write_text(text)
        run = measured([*EXACT, "run", self.folder / name, "--json", *options])
        return run, json.loads(run.output)["answers"]


def report(task, run, answers, remark=""):
    evidence = ", ".join(sorted({str(answer["evidence"]) for answer in answers}))
    print(f"| {task} | {run.seconds:.1f} s | {run.megabytes} MB | {evidence} | {remark} |", flush=True)


def banded(run, seed, atoms, sentences, band, peer=False):
    rows, queries = problem(seed, atoms, sentences, band)
    ours, answers = run(worksheet(atoms, rows, queries))
    remark = ""
    if peer:
        values, times = zip(
            *(clique_lp(atoms, band, rows, queries[0], sign) for sign in (1, -1)), strict=True
        )
        found = [float(Fraction(answers[0]["value"][end])) for end in ("lower", "upper")]
        if not np.allclose(values, found, atol=1e-6):
            sys.exit(f"the bounds differ: {found} and {values}")
        remark = f"{np.mean(times) / (ours.seconds / (2 * QUERIES)):.1f}x HiGHS"
    report(f"{atoms:,} atoms, {sentences:,} sentences, band {band}", ours, answers, remark)


def revisions(run, seed):
    rows, queries = problem(seed, 400, 800, 5)
    # Each revision is of atoms that a query is about, or it would cost nothing.
    steps = [f"revise by x{query[0][0]} xor x{query[1][0]}" for query in queries[:3]]
    plain, (revised, answers) = (
        run(worksheet(400, rows, queries))[0],
        run(worksheet(400, rows, queries, steps)),
    )
    report(
        "400 atoms, after three revisions",
        revised,
        answers,
        f"{revised.seconds / plain.seconds:.1f} times that without",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--psat", type=Path, help="a folder of .pcnf files")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", default=["band", "growth", "unstructured", "revisions", "psat"])
    arguments = parser.parse_args()
    seed, only = arguments.seed, arguments.only
    print("| problem | time | peak memory | evidence | |\n" + "| --- " * 5 + "|")
    with tempfile.TemporaryDirectory() as folder:
        run = Runner(folder)
        if "band" in only:
            banded(run, seed, 1000, 2000, 5, peer=True)
        for sizes in [(100, 200, 5), (10_000, 20_000, 5), (1000, 4000, 5), (1000, 2000, 4), (1000, 2000, 7)]:
            if "growth" in only:
                banded(run, seed, *sizes)
        if "revisions" in only:
            revisions(run, seed)
        if "unstructured" in only:
            rows, queries = problem(seed, 100, 200, 100)
            report(
                "100 atoms, 200 sentences, no structure: `consistent`",
                *run(worksheet(100, rows, []), "-qconsistent"),
            )
            report("the same: one query", *run(worksheet(100, rows, queries[:1]), "--timeout=60"))
        if "psat" in only:
            runs = [run(psat(seed + k), "-qconsistent", name="a.pcnf") for k in range(5)]
            slowest, unsatisfiable = max(each for each, _ in runs), sum(not x[0]["value"] for _, x in runs)
            report(
                "random PSAT, 200 variables: slowest of 5",
                slowest,
                [x[0] for _, x in runs],
                f"{unsatisfiable} unsatisfiable",
            )
        if "psat" in only and arguments.psat:
            runs = [
                run(path.read_text(), "-qconsistent", name="a.pcnf")
                for path in sorted(arguments.psat.glob("*.pcnf"))
            ]
            report(
                f"Finger and De Bona's {len(runs)} files: slowest",
                max(x for x, _ in runs),
                [x[0] for _, x in runs],
            )


if __name__ == "__main__":
    main()
