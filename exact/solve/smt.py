"""Runs Z3 on SMT-LIB text, so that what is exported is exactly what was solved."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import isinf

import z3

from exact.core.deadline import check_time, time_left
from exact.core.errors import Unknown
from exact.core.numbers import rational, written


def numeral(number: Fraction) -> str:
    text = f"{written(abs(number.numerator))}.0"
    text = text if number.denominator == 1 else f"(/ {text} {written(number.denominator)}.0)"
    return f"(- {text})" if number < 0 else text


def applied(operator: str, operands: Iterable[str], empty: str) -> str:
    listed = list(operands)
    return f"({operator} {' '.join(listed)})" if len(listed) > 1 else listed[0] if listed else empty


def model(script: str, names: Sequence[str]) -> list[Fraction] | None:
    """Return values of the named reals that satisfy a script in linear real arithmetic, if any do."""
    check_time()
    solver = z3.Then("simplify", "qsat").solver()
    if not isinf(time_left()):
        solver.set(timeout=min(int(1000 * time_left()) + 1, 2**31))
    solver.from_string(script)
    result = solver.check()
    if result == z3.unknown:
        raise Unknown(f"Z3 gave up: {solver.reason_unknown()}")
    if result == z3.unsat:
        return None
    return [rational(solver.model().eval(z3.Real(name), model_completion=True).as_string()) for name in names]
