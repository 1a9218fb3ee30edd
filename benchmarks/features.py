"""Each feature through the command line, small and large, with peak memory."""

from pathlib import Path

import tables
from clauses import problem, worksheet
from timing import EXACT, Row, answered, main, measured


def clauses(atoms, sentences, *lines, queries=0):
    return worksheet(atoms, *problem(7, atoms, sentences, queries), lines)


def marginals(atoms, stated, *lines):
    names = [f"x{i}" for i in range(atoms)]
    return "\n".join(["atoms " + " ".join(names), *(f"P({x}) in [0.3, 0.6]" for x in names[:stated]), *lines])


def coins(count):
    names = [f"x{i}" for i in range(count)]
    return marginals(
        count, count, "independent " + ", ".join(names), f"? P({' xor '.join(names)} | x0 or x1)"
    )


INTERVALS = tables.worksheet(16, tables.problem(7, 16, 8, gambles=False))
BELIEF = tables.worksheet(16, []) + "".join(
    f"mass {{{', '.join(f'w{i}' for i, inside in enumerate(row) if inside)}}} = 1/20\n"
    for row, _, _ in tables.problem(7, 16, 20, gambles=False)
)
DISTORTED = BELIEF + "distort by 0.1 using total-variation\n"
STEPS = "revise by x0 xor x1", "condition on x2 or x3", "revise by x4 -> x0", "P(x5) >= 1/2"
SHEETS = {
    "the paper's example": (Path(__file__).parents[1] / "examples" / "revision.exact").read_text(),
    **{f"10 queries, {n} atoms, 50 sentences": clauses(n, 50, queries=10) for n in (14, 18, 20, 22)},
    "10 queries, 14 atoms, 500 sentences": clauses(14, 500, queries=10),
    **{f"10 queries after 3 steps, {n} atoms": clauses(n, 50, *STEPS, queries=10) for n in (14, 18)},
    "minimal conflict, 14 atoms": clauses(14, 50, "P(x0 and x1) > 0.9", "? consistent"),
    "base, 14 atoms, 50 sentences": clauses(14, 50, "? base"),
    "base after revision, 5 atoms": clauses(5, 4, STEPS[0], "? base"),
    "vertices, 5 atoms": marginals(5, 3, "? vertices"),
    "boundary, 5 atoms": marginals(5, 3, "? boundary"),
    **{
        f"{query}, 16 outcomes, {name}": f"{text}? {query}\n"
        for name, text in (("8 intervals", INTERVALS), ("20 focal sets", BELIEF), ("distorted", DISTORTED))
        for query in ("moebius", "monotone 2")
    },
    "bounds after majorize, 12 outcomes": tables.worksheet(12, tables.problem(7, 12, 8, True))
    + "majorize\n? E([w0] - [w1])",
    "coherent, 14 atoms, 50 sentences": clauses(14, 50, "? coherent"),
    "10 queries, 14 atoms, linear-vacuous": clauses(
        14, 50, "distort by 0.1 using linear-vacuous", queries=10
    ),
    **{f"bounds, {n} independent coins": coins(n) for n in (10, 18)},
    "maxent, 8 atoms, 10 sentences": clauses(8, 10, "? maxent"),
    "maxent, 12 atoms, 30 sentences": clauses(12, 30, "? maxent"),
}


def rows(options):
    for name, text in list(SHEETS.items())[: 2 if options.tiny else None]:
        yield answered(text).row(name)
    for paper in [] if options.tiny else sorted((Path(__file__).parents[1] / "proofs").glob("[a-z]*/")):
        run = measured([*EXACT, "check", paper])
        yield Row(f"`exact check` of {paper.name}", run.seconds, run.megabytes)


if __name__ == "__main__":
    main(rows)
