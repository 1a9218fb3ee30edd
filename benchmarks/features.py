"""Each feature through the command line, small and large, with peak memory.

python benchmarks/features.py [WORD]
"""

import sys
import tempfile
from pathlib import Path

from bounds import problem, worksheet
from timing import EXACT, measured


def clauses(atoms, sentences, *lines, queries=0):
    rows, asked = problem(7, atoms, sentences, equalities=False)
    stated, _, questions = worksheet(atoms, rows, asked[:queries]).partition("?")
    return stated + "".join(f"{line}\n" for line in lines) + (f"?{questions}" if questions else "")


def marginals(atoms, stated, *lines):
    names = [f"x{i}" for i in range(atoms)]
    return "\n".join(["atoms " + " ".join(names), *(f"P({x}) in [0.3, 0.6]" for x in names[:stated]), *lines])


STEPS = "revise by x0 xor x1", "condition on x2 or x3", "revise by x4 -> x0", "P(x5) >= 1/2"
SHEETS = {
    "the paper's example": (Path(__file__).parents[1] / "examples" / "revision.exact").read_text(),
    **{f"10 queries, {n} atoms, 50 sentences": clauses(n, 50, queries=10) for n in (14, 16, 18, 20, 22)},
    "10 queries, 14 atoms, 500 sentences": clauses(14, 500, queries=10),
    **{f"10 queries after 3 steps, {n} atoms": clauses(n, 50, *STEPS, queries=10) for n in (14, 18)},
    "minimal conflict, 14 atoms": clauses(14, 50, "P(x0 and x1) > 0.9", "? consistent"),
    "base, 14 atoms, 50 sentences": clauses(14, 50, "? base"),
    "base after revision, 5 atoms": clauses(5, 4, STEPS[0], "? base"),
    "vertices, 5 atoms": marginals(5, 3, "? vertices"),
    "boundary, 5 atoms": marginals(5, 3, "? boundary"),
    "maxent, 8 atoms, 10 sentences": clauses(8, 10, "? maxent"),
    "maxent, 12 atoms, 30 sentences": clauses(12, 30, "? maxent"),
}


def show(name, command):
    run = sorted(measured([*EXACT, *command]) for _ in range(3))[1]
    print(f"| {name} | {run.seconds:.2f} s | {run.megabytes} MB |", flush=True)


def main(word=""):
    print("| task | time | peak memory |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "problem.exact"
        for name, text in SHEETS.items():
            if word in name:
                path.write_text(text)
                show(name, ["run", path])
    for paper in sorted((Path(__file__).parents[1] / "proofs").iterdir()):
        if word in f"check {paper.name}":
            show(f"`exact check` of {paper.name}", ["check", paper])


if __name__ == "__main__":
    main(*sys.argv[1:])
