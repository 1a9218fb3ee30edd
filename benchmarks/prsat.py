"""PrSAT's example problems, against plain Z3 with one variable a world.

Each problem has a process of its own for each solver. Times are of the processor, children included, from the
text to the verdict, and leave out imports. The peer has a reader of its own.
"""

import ast
import json
import operator
import re
import resource
import signal
import subprocess
import sys
from itertools import product
from pathlib import Path

import z3
from timing import Missing, Row, data, main

from exact import Unknown, Worksheet, time_limit

PROBLEMS, SECONDS = "prsat/probability_table_generator_inputs.txt", 3
OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.GtE: operator.ge,
    ast.Gt: operator.gt,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
}
SPELLINGS = {"\\/": "|", "<->": "==", "<>": "==", "->": "<=", ">": "<=", "≠": "!=", "≤": "<=", "≥": ">="}


def problems(text):
    """Yield the blocks of constraints. One that only fixes probabilities of atoms continues the one before."""
    previous = []
    lines = (" ".join(line.split()) for line in text.splitlines() if line.strip())
    kept = "\n".join(line if re.match(r"\(*Pr\b|\d", line) else "%" for line in lines)
    for block in filter(None, (part.strip().splitlines() for part in kept.split("%"))):
        continues = all(re.fullmatch(r"Pr\(\w+\) *= *[\d/]+", line) for line in block)
        previous = previous + block if continues else block
        yield previous


def plain(lines, seconds):
    atoms = sorted(set(re.findall(r"[A-Z]\w*", " ".join(lines))) - {"Pr"})
    worlds = [dict(zip(atoms, values, strict=True)) for values in product([True, False], repeat=len(atoms))]
    masses = [z3.Real(f"s{i}") for i in range(len(worlds) - 1)]
    masses.append(1 - z3.Sum(masses))
    solver = z3.SolverFor("QF_NRA")
    # Its limit is on processor time, so that a busy machine does not count against it.
    signal.setitimer(signal.ITIMER_PROF, seconds)
    solver.add([mass >= 0 for mass in masses])

    def value(node, names):
        match node:
            case ast.Name(name):
                return names[name]
            case ast.Constant(number):
                return z3.RealVal(number)
            case ast.UnaryOp(sign, part):
                return not value(part, names) if isinstance(sign, ast.Invert) else -value(part, names)
            case ast.BinOp(left, ast.Div(), right):
                if not isinstance(right, ast.Constant):
                    solver.add(value(right, names) != 0)
                return value(left, names) / value(right, names)
            case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]):
                return OPERATORS[type(sign)](value(left, names), value(right, names))

    def mass(events):
        respelt = (re.sub(r"\\/|<->|<>|->|>", lambda m: SPELLINGS[m[0]], event) for event in events)
        trees = [ast.parse(event.strip(), mode="eval").body for event in respelt]
        inside = (m for m, w in zip(masses, worlds, strict=True) if all(value(tree, w) for tree in trees))
        return z3.Sum([z3.RealVal(0), *inside])

    def probability(found):
        events, name = found[1].split("|"), f"q{len(quantities)}"
        quantities[name] = mass(events) / mass(events[1:]) if events[1:] else mass(events)
        solver.add([mass(events[1:]) != 0] if events[1:] else [])
        return name

    quantities = {}
    for line in lines:
        line = re.sub(r"Pr\(((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\)", probability, line)
        line = re.sub("[≠≤≥]", lambda m: SPELLINGS[m[0]], re.sub("(?<![<>])=", "==", line))
        solver.add(value(ast.parse(line, mode="eval").body, quantities))
    verdict = solver.check()
    signal.setitimer(signal.ITIMER_PROF, 0)
    return str(verdict)


def ours(lines, seconds):
    try:
        with time_limit(seconds):
            # Not `consistent`, which goes on to find a minimal conflict.
            member = Worksheet("\n".join(lines), name="problem.prsat").beliefs._engine.member
    except Unknown:
        return "unknown"
    return "unsat" if member is None else "sat"


def usage():
    both = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    return sum(each.ru_utime + each.ru_stime for each in both), sum(each.ru_maxrss for each in both) // 1024


def measure(solver, lines, seconds):
    import exact.solve.portfolio  # noqa: F401

    start = usage()[0]
    verdict = {"exact": ours, "z3": plain}[solver](lines, seconds)
    print(json.dumps([verdict, usage()[0] - start, usage()[1]]))


def apart(solver, lines, seconds):
    command = [sys.executable, "-c", f"import prsat; prsat.measure({solver!r}, {lines!a}, {seconds})"]
    done = subprocess.run(command, cwd=Path(__file__).parent, stdout=subprocess.PIPE)
    if done.returncode == -signal.SIGPROF:
        return ["unknown", seconds, 0]
    done.check_returncode()
    return json.loads(done.stdout)


def rows(options):
    if not (path := data(options, PROBLEMS)):
        yield Missing(PROBLEMS)
        return
    blocks = list(problems(path.read_text(encoding="utf-8")))[: 2 if options.tiny else None]
    pairs = [(apart("exact", lines, SECONDS), apart("z3", lines, SECONDS)) for lines in blocks]
    if any({a[0], b[0]} == {"sat", "unsat"} for a, b in pairs):
        sys.exit("the verdicts differ")
    easy = [(a, b) for a, b in pairs if b[0] != "unknown"]
    for name, some in (("all", pairs), ("those that Z3 decides", easy)):
        sides = list(zip(*some, strict=True))
        mine, theirs = (sum(seconds for _, seconds, _ in side) for side in sides)
        decided = [sum(verdict != "unknown" for verdict, _, _ in side) for side in sides]
        peaks = [max(peak for _, _, peak in side) for side in sides]
        note = f"of {len(some)}, we decide {decided[0]} and Z3 {decided[1]}, in {peaks[1]} MB"
        yield Row(f"PrSAT's problems, {name}", mine, peaks[0], "Z3", theirs / mine, note)


if __name__ == "__main__":
    main(rows)
