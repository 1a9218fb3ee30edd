"""Certified bounds against QSopt_ex and floating-point HiGHS, on the same random problems.

    python benchmarks/bounds.py [--atoms 14] [--sentences 50] [--seeds 1 2 3]

It needs QSopt_ex's `esolver` on the path (Debian's qsopt-ex), and GNU time.
"""

import argparse
import json
import random
import re
import sys
import tempfile
from fractions import Fraction
from pathlib import Path
from time import perf_counter

import highspy
import numpy as np
from timing import EXACT, measured

QUERIES = 10


def clause(rng, atoms):
    return [(atom, rng.random() < 0.5) for atom in rng.sample(range(atoms), 3)]


def clause_text(literals):
    return " or ".join(f"{'' if positive else 'not '}x{atom}" for atom, positive in literals)


def truth_table(literals, atoms):
    worlds = np.arange(2**atoms)
    return np.any([(worlds >> atom & 1) == positive for atom, positive in literals], axis=0)


def problem(seed, atoms, sentences, equalities):
    """Plant a distribution, so that the sentences are consistent."""
    rng = random.Random(seed)
    planted = [rng.randrange(2**atoms) for _ in range(100)]
    rows = []
    for _ in range(sentences):
        literals = clause(rng, atoms)
        count = int(truth_table(literals, atoms)[planted].sum())
        below, above = (0, 0) if equalities else (rng.randint(1, 5), rng.randint(1, 5))
        rows.append((literals, Fraction(max(count - below, 0), 100), Fraction(min(count + above, 100), 100)))
    return rows, [clause(rng, atoms) for _ in range(QUERIES)]


def worksheet(atoms, rows, queries):
    lines = ["atoms " + " ".join(f"x{atom}" for atom in range(atoms))]
    lines += [
        f"P({clause_text(c)}) " + (f"= {low}" if low == high else f"in [{low}, {high}]")
        for c, low, high in rows
    ]
    return "\n".join([*lines, *(f"? P({clause_text(query)})" for query in queries)]) + "\n"


def matrix(atoms, rows, complemented):
    """One column a world. A clause's complement is true in few worlds, which makes the rows sparse."""
    tables = [(truth_table(literals, atoms), low, high) for literals, low, high in rows]
    if complemented:
        tables = [(~table, 1 - high, 1 - low) for table, low, high in tables]
    return [*tables, (np.ones(2**atoms, bool), 1, 1)]


def qsopt(folder, tables, objective, sign):
    lines = ["NAME bound", "ROWS", " N cost"]
    lines += [f" {'E' if low == high else 'G'} r{i}" for i, (_, low, high) in enumerate(tables)]
    lines.append("COLUMNS")
    for j, column in enumerate(np.array([table for table, _, _ in tables]).T):
        lines += [f" w{j} cost {sign}"] * int(objective[j]) + [
            f" w{j} r{i} 1" for i in np.flatnonzero(column)
        ]
    lines += ["RHS", *(f" rhs r{i} {low}" for i, (_, low, _) in enumerate(tables))]
    lines += [
        "RANGES",
        *(f" range r{i} {high - low}" for i, (_, low, high) in enumerate(tables) if low < high),
    ]
    (folder / "bound.mps").write_text("\n".join([*lines, "ENDATA", ""]))
    run = measured(["esolver", "-O", folder / "bound.sol", folder / "bound.mps"])
    return sign * Fraction(re.search(r"Value = (\S+)", (folder / "bound.sol").read_text())[1]), run


def highs(tables, objective, sign):
    """Time only the solve, with the model already in memory."""
    solver, size = highspy.Highs(), len(objective)
    solver.setOptionValue("output_flag", False)
    solver.addCols(size, sign * objective.astype(float), np.zeros(size), np.full(size, np.inf), 0, [], [], [])
    for table, low, high in tables:
        solver.addRow(float(low), float(high), int(table.sum()), np.flatnonzero(table), np.ones(table.sum()))
    start = perf_counter()
    solver.run()
    return sign * solver.getObjectiveValue(), perf_counter() - start


def compare(folder, seed, arguments, equalities):
    atoms = arguments.atoms
    rows, queries = problem(seed, atoms, arguments.sentences, equalities)
    (folder / "problem.exact").write_text(worksheet(atoms, rows, queries))
    command = [*EXACT, "run", folder / "problem.exact", "--json", "--require", "certified"]
    ours = sorted(measured(command) for _ in range(3))[1]
    answers = [answer["value"] for answer in json.loads(ours.output)["answers"]]
    bounds = [
        (query, sign, Fraction(answer[end]))
        for query, answer in zip(queries, answers, strict=True)
        for sign, end in ((1, "lower"), (-1, "upper"))
    ]
    each, cells = ours.seconds / len(bounds), []
    sample = bounds[: arguments.peer_bounds]
    for complemented in (False, True) if sample else ():
        tables, exact_runs, float_seconds = matrix(atoms, rows, complemented), [], 0
        for query, sign, value in sample:
            theirs, run = qsopt(folder, tables, truth_table(query, atoms), sign)
            rough, seconds = highs(tables, truth_table(query, atoms), sign)
            if theirs != value or abs(rough - value) > 1e-6:
                sys.exit(f"the solvers disagree: {value}, {theirs}, {rough}")
            exact_runs.append(run)
            float_seconds += seconds
        ratio = sum(run.seconds for run in exact_runs) / len(sample) / each
        peak = max(run.megabytes for run in exact_runs)
        cells += [f"{ratio:.0f}x, {peak} MB", f"{float_seconds / len(sample) / each:.1f}x"]
    kind = "equalities" if equalities else "intervals"
    print(
        "|",
        " | ".join(
            [f"{atoms} atoms, {kind}, seed {seed}", f"{ours.seconds:.2f} s, {ours.megabytes} MB", *cells]
        ),
        "|",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--atoms", type=int, default=14)
    parser.add_argument("--sentences", type=int, default=50)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument(
        "--peer-bounds", type=int, default=6, help="how many of the 20 bounds each peer solves"
    )
    arguments = parser.parse_args()
    print("| problem | exact, 20 bounds | QSopt_ex | HiGHS | QSopt_ex, sparse | HiGHS, sparse |")
    print("| --- " * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for equalities in (False, True):
            for seed in arguments.seeds:
                compare(Path(folder), seed, arguments, equalities)


if __name__ == "__main__":
    main()
