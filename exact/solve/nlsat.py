"""Runs Z3 on a script in nonlinear real arithmetic, for a limited time.

Z3 looks at its timeout only now and then, so all but brief runs on short scripts are in a process that can be
killed. That process runs this file, which therefore imports nothing from the package.
"""

import faulthandler
import json
import subprocess
import sys
import threading
from typing import Any, NamedTuple

BRIEF = 0.25
DIGITS = 60
_thread = threading.local()


class Reply(NamedTuple):
    """`sat`, `unsat` or `unknown`. With `sat`, each mass is a rational, as text, and a polynomial.

    The polynomial is empty if the rational is the mass. Otherwise the mass is its root within 10^-DIGITS.
    """

    status: str
    masses: list[tuple[str, list[str]]]


def _run(script: str, cells: int, seconds: float, options: dict[str, Any]) -> Reply:
    import z3

    # A context takes longer to make than most scripts take to solve, and cannot be shared between threads.
    if not hasattr(_thread, "context"):
        _thread.context = z3.Context()
    context = _thread.context
    quantified = "(set-logic NRA)" in script
    tactic = z3.With(z3.Tactic("nlqsat" if quantified else "qfnra-nlsat", context), **options)
    solver = z3.Then(z3.Tactic("simplify", context), tactic).solver()
    solver.set(timeout=int(1000 * seconds) + 1, ctrl_c=False)
    solver.from_string(script)
    status = str(solver.check())
    if status != "sat" or not cells:
        return Reply(status, [])
    model, masses = solver.model(), []
    probes = "".join(f"(assert (= p{cell} 0.0))" for cell in range(cells))
    for probe in list(z3.parse_smt2_string(script + probes, ctx=context))[-cells:]:
        mass = model.eval(probe.arg(0), model_completion=True)
        if z3.is_rational_value(mass):
            masses.append((mass.as_string(), list[str]()))
        elif z3.is_algebraic_value(mass):
            masses.append((mass.approx(DIGITS + 1).as_string(), [c.as_string() for c in mass.poly()]))
        else:
            return Reply("unknown", [])
    return Reply(status, masses)


def run(script: str, cells: int, seconds: float, options: dict[str, Any]) -> Reply:
    """Solve a script, and read the masses `p0`, `p1`, ... of as many cells."""
    if seconds <= BRIEF and len(script) < 100_000:
        return _run(script, cells, seconds, options)
    request = json.dumps([script, cells, seconds, options])
    try:
        command = [sys.executable, "-P", __file__]
        done = subprocess.run(command, input=request, capture_output=True, text=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        return Reply("unknown", [])
    return Reply("unknown", []) if done.returncode else Reply(*json.loads(done.stdout))


if __name__ == "__main__":
    arguments = json.load(sys.stdin)
    # This ends the process even if its parent has been killed.
    faulthandler.dump_traceback_later(arguments[2] + 1, exit=True)
    json.dump(_run(*arguments), sys.stdout)
