"""The lower table of a credal set, against one exact cddlib LP an event.

    python benchmarks/tables.py [--outcomes 12] [--seeds 1 2 3]

It needs pycddlib, which builds against Debian's libcdd-dev and libgmp-dev.
"""

import argparse
import json
import random
import sys
import tempfile
from fractions import Fraction
from pathlib import Path
from time import perf_counter

from timing import EXACT, measured

from exact import Worksheet, lower_envelope


def problem(seed, outcomes, sentences, gambles):
    """Intervals around a planted distribution, on random events or on random gambles."""
    rng = random.Random(seed)
    planted = [rng.randrange(outcomes) for _ in range(100)]
    rows = []
    for _ in range(sentences):
        payoffs = [rng.randint(-5, 5) if gambles else rng.randint(0, 1) for _ in range(outcomes)]
        mean, reach = sum(payoffs[outcome] for outcome in planted), 50 if gambles else 10
        rows.append(
            (
                payoffs,
                Fraction(mean - rng.randint(1, reach), 100),
                Fraction(mean + rng.randint(1, reach), 100),
            )
        )
    return rows


def worksheet(outcomes, rows):
    lines = ["outcomes " + " ".join(f"w{i}" for i in range(outcomes))]
    for payoffs, low, high in rows:
        lines.append(f"E({' + '.join(f'{c}*[w{i}]' for i, c in enumerate(payoffs))}) in [{low}, {high}]")
    return "\n".join(lines) + "\n"


def by_cddlib(outcomes, rows):
    import cdd.gmp

    inequalities = [[0, *(int(i == j) for j in range(outcomes))] for i in range(outcomes)]
    inequalities += [
        row for payoffs, low, high in rows for row in ([-low, *payoffs], [high, *(-c for c in payoffs)])
    ]
    matrix = cdd.gmp.matrix_from_array(
        [[-1, *[1] * outcomes], *inequalities], lin_set={0}, rep_type=cdd.RepType.INEQUALITY
    )
    matrix.obj_type, values = cdd.LPObjType.MIN, []
    for event in range(2**outcomes):
        matrix.obj_func = [0, *(event >> i & 1 for i in range(outcomes))]
        program = cdd.gmp.linprog_from_matrix(matrix)
        cdd.gmp.linprog_solve(program)
        values.append(program.obj_value)
    return values


def timed(function, *arguments):
    start = perf_counter()
    return function(*arguments), perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--outcomes", type=int, default=12)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    arguments = parser.parse_args()
    print("| problem | cddlib | exact, from Python | exact, whole process |\n" + "| --- " * 4 + "|")
    for sentences, gambles in ((4, False), (12, False), (12, True)):
        for seed in arguments.seeds:
            rows = problem(seed, arguments.outcomes, sentences, gambles)
            text = worksheet(arguments.outcomes, rows)
            theirs, slow = timed(by_cddlib, arguments.outcomes, rows)
            runs = [
                timed(lambda text: lower_envelope(Worksheet(text).beliefs).values, text) for _ in range(3)
            ]
            ours, quick = sorted(runs, key=lambda run: run[1])[1]
            with tempfile.TemporaryDirectory() as folder:
                (Path(folder) / "problem.exact").write_text(text + "? table\n")
                whole = sorted(
                    measured([*EXACT, "run", Path(folder) / "problem.exact", "--json"]) for _ in range(3)
                )[1]
            if ours != theirs or len(json.loads(whole.output)["answers"][0]["value"]) != len(theirs):
                sys.exit("the tables differ")
            name = f"{sentences} intervals on {'gambles' if gambles else 'events'}, seed {seed}"
            process = f"{slow / whole.seconds:.0f}x, {whole.megabytes} MB"
            print(f"| {name} | {slow:.1f} s | {slow / quick:.0f}x | {process} |", flush=True)


if __name__ == "__main__":
    main()
