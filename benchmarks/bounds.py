"""Certified bounds against QSopt_ex and floating-point HiGHS, each with one column a world."""

import re
import shutil
import sys
import tempfile
from fractions import Fraction
from pathlib import Path

import highspy
import numpy as np
from clauses import problem, worksheet
from timing import Missing, answered, figure, main, measured, timed


def truth_table(literals, atoms):
    worlds = np.arange(2**atoms)
    return np.any([(worlds >> atom & 1) == positive for atom, positive in literals], axis=0)


def matrix(atoms, stated, complemented):
    """One column a world. A clause's complement is true in few worlds, which makes the rows sparse."""
    tables = [(truth_table(literals, atoms), low, high) for literals, low, high in stated]
    if complemented:
        tables = [(~table, 1 - high, 1 - low) for table, low, high in tables]
    return [*tables, (np.ones(2**atoms, bool), 1, 1)]


def qsopt(tables, objective, sign):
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
    with tempfile.TemporaryDirectory() as folder:
        program, solution = Path(folder) / "bound.mps", Path(folder) / "bound.sol"
        program.write_text("\n".join([*lines, "ENDATA", ""]))
        run = measured(["esolver", "-O", solution, program])
        return sign * Fraction(re.search(r"Value = (\S+)", solution.read_text())[1]), run.seconds


def highs(objective, lines):
    """Minimise in floats, under rows of columns, values and two bounds. Time only the solve."""
    solver, size = highspy.Highs(), len(objective)
    solver.setOptionValue("output_flag", False)
    solver.addCols(size, objective.astype(float), np.zeros(size), np.full(size, np.inf), 0, [], [], [])
    columns, values, lower, upper = zip(*lines, strict=True)
    starts, columns = np.cumsum([0, *map(len, columns)])[:-1], np.concatenate(columns)
    lower, upper = np.array(lower, float), np.array(upper, float)
    solver.addRows(len(lines), lower, upper, len(columns), starts, columns, np.concatenate(values))
    seconds = timed(solver.run)[1]
    return solver.getObjectiveValue(), seconds


def highs_on_worlds(tables, objective, sign):
    lines = [(np.flatnonzero(table), np.ones(table.sum()), low, high) for table, low, high in tables]
    value, seconds = highs(sign * objective, lines)
    return sign * value, seconds


def lead(ours, peer, sample, tolerance=1e-6):
    """Return a peer's time for a bound over ours. `peer(k, sign)` solves an end of query k, and must agree."""
    answers, seconds = ours.answers, 0
    for k in range(sample):
        for sign, end in ((1, "lower"), (-1, "upper")):
            value, spent = peer(k, sign)
            if abs(value - Fraction(answers[k]["value"][end])) > tolerance:
                sys.exit(f"the solvers disagree: {answers[k]['value'][end]} and {value}")
            seconds += spent
    return seconds / sample / (ours.seconds / len(answers))


def against_worlds(task, atoms, stated, queries, with_qsopt):
    ours, leads = answered(worksheet(atoms, stated, queries), "--require=certified"), {}
    solvers = [("HiGHS", highs_on_worlds, 1e-6), *[("QSopt_ex", qsopt, 0)] * with_qsopt]
    for encoding in ("", " (sparse)"):
        tables = matrix(atoms, stated, complemented=bool(encoding))
        for name, solve, tolerance in solvers:

            def peer(k, sign, solve=solve, tables=tables):
                return solve(tables, truth_table(queries[k], atoms), sign)

            leads[name + encoding] = lead(ours, peer, 2 if with_qsopt else 1, tolerance)
    fastest = min(leads, key=leads.get)
    others = ", ".join(f"{name} {figure(ratio)}x" for name, ratio in leads.items() if name != fastest)
    return ours.row(task, fastest, leads[fastest], others)


def rows(options):
    if not shutil.which("esolver"):
        yield Missing("QSopt_ex's esolver")
        return
    atoms, sentences = (6, 8) if options.tiny else (14, 50)
    for kind in ("intervals", "equalities"):
        drawn = problem(options.seed, atoms, sentences, 10, equalities=kind == "equalities")
        yield against_worlds(f"10 queries, {atoms} atoms, {sentences} {kind}", atoms, *drawn, with_qsopt=True)


if __name__ == "__main__":
    main(rows)
