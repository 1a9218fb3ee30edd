"""PrSAT's example problems, against plain Z3 with one variable a world.

    python benchmarks/prsat.py probability_table_generator_inputs.txt [--seconds 10] [--only exact]

The file comes with PrSAT 3. Each problem has a process of its own for each solver. Times are of the processor,
children included, from the text to the verdict, and leave out imports. The peer has a reader of its own.
"""

import argparse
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

from exact import Unknown, Worksheet, time_limit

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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--only", choices=["exact", "z3"])
    options = parser.parse_args()
    runs = {solver: [] for solver in ([options.only] if options.only else ["exact", "z3"])}
    for number, lines in enumerate(problems(options.file.read_text(encoding="utf-8")), 1):
        for solver, results in runs.items():
            results.append(apart(solver, lines, options.seconds))
        print(number, *(f"{s}: {r[-1][0]} {r[-1][1]:.2f} s" for s, r in runs.items()), sep="\t", flush=True)
    for solver, results in runs.items():
        verdicts, times, peaks = zip(*results, strict=True)
        decided = len(verdicts) - verdicts.count("unknown")
        print(
            f"{solver}: {decided} of {len(verdicts)} decided, {sum(times):.1f} s, peak when deciding {max(peaks)} MB"
        )
    if not options.only:
        pairs = list(zip(runs["exact"], runs["z3"], strict=True))
        easy = [(a, b) for a, b in pairs if b[0] != "unknown"]
        for name, some in [("all", pairs), ("those that Z3 decides", easy)]:
            mine, theirs = (sum(pair[side][1] for pair in some) for side in (0, 1))
            print(f"time on {name}: {mine:.1f} s against {theirs:.1f} s, a ratio of {mine / theirs:.2f}")
        missed, wrong = (
            sum(a[0] != b[0] and (a[0] != "unknown") == kind for a, b in easy) for kind in (0, 1)
        )
        print(f"decided only by Z3: {missed}; disagreements: {wrong}")
        sys.exit(bool(missed or wrong))


if __name__ == "__main__":
    main()
