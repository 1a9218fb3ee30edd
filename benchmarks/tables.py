"""The lower table of a credal set, against one exact cddlib LP an event."""

import random
import sys
from fractions import Fraction
from importlib.util import find_spec

from timing import Missing, answered, figure, main, timed

from exact import Worksheet, lower_envelope


def problem(seed, outcomes, sentences, gambles):
    """Intervals around a planted distribution, on random events or on random gambles."""
    rng = random.Random(seed)
    planted = [rng.randrange(outcomes) for _ in range(100)]
    stated = []
    for _ in range(sentences):
        payoffs = [rng.randint(-5, 5) if gambles else rng.randint(0, 1) for _ in range(outcomes)]
        mean, reach = sum(payoffs[outcome] for outcome in planted), 50 if gambles else 10
        stated.append(
            (
                payoffs,
                Fraction(mean - rng.randint(1, reach), 100),
                Fraction(mean + rng.randint(1, reach), 100),
            )
        )
    return stated


def worksheet(outcomes, stated):
    lines = ["outcomes " + " ".join(f"w{i}" for i in range(outcomes))]
    for payoffs, low, high in stated:
        lines.append(f"E({' + '.join(f'{c}*[w{i}]' for i, c in enumerate(payoffs))}) in [{low}, {high}]")
    return "\n".join(lines) + "\n"


def by_cddlib(outcomes, stated):
    import cdd.gmp

    inequalities = [[0, *(int(i == j) for j in range(outcomes))] for i in range(outcomes)]
    inequalities += [
        row for payoffs, low, high in stated for row in ([-low, *payoffs], [high, *(-c for c in payoffs)])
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


def rows(options):
    if not find_spec("cdd"):
        yield Missing("pycddlib")
        return
    outcomes = 5 if options.tiny else 12
    for sentences, kind in ((4, "events"), (12, "events"), (12, "gambles")):
        stated = problem(options.seed, outcomes, sentences, kind == "gambles")
        text = worksheet(outcomes, stated)
        theirs, slow = timed(by_cddlib, outcomes, stated)
        runs = [timed(lambda text: lower_envelope(Worksheet(text).beliefs).values, text) for _ in range(3)]
        (ours, quick), whole = sorted(runs, key=lambda run: run[1])[1], answered(text, "-qtable")
        if ours != theirs or len(whole.answers[0]["value"]) != len(theirs):
            sys.exit("the tables differ")
        task = f"`table`, {outcomes} outcomes, {sentences} intervals on {kind}"
        yield whole.row(task, "cddlib", slow / whole.seconds, f"{figure(slow / quick)}x from Python")


if __name__ == "__main__":
    main(rows)
