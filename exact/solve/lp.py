"""The one exact linear program, on a cone of non-negative measures."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from exact.core.numbers import integers
from exact.solve.forms import Constraint, Form, Measure
from exact.solve.program import Basis, Program, Row
from exact.solve.simplex import LISTED, Outcome, simplex

# With at most this many rows on a few columns, exact pivots beat starting HiGHS.
_FEW_ROWS = 10


class Optimum(NamedTuple):
    """`objective - value * unit - sum(multiplier * form)` is non-negative in every column."""

    value: Fraction
    measure: Measure
    multipliers: list[Fraction]


def find(constraints: Sequence[Constraint], allowed: int, hint: Iterable[int] = ()) -> Outcome:
    """Return a measure on the `allowed` columns that meets all the constraints, strict ones included.

    If there is none, the sum of multiplier times form is nowhere positive, although it gives
    weight to a strict constraint (Motzkin's theorem).
    """
    # A cone can be scaled, so a form that can be positive can be as large as we like.
    rows = [
        Row(c.terms, max(map(abs, c.terms.values()), default=1) * (c.relation == ">"), c.relation == "=")
        for c in constraints
    ]
    measure, duals = _solve({}, rows, allowed, hint)
    return Outcome(measure, [dual * c.scale for dual, c in zip(duals, constraints, strict=True)])


def minimise(
    objective: Form, unit: Form, constraints: Sequence[Constraint], allowed: int, hint: Iterable[int] = ()
) -> Optimum | None:
    """Minimise `objective` where `unit` is 1, reading strict constraints as weak. It must be bounded."""
    cost, normaliser = Constraint(objective, ">="), Constraint(unit, "=")
    rows = [Row(c.terms, 0, c.relation == "=") for c in constraints]
    rows.append(Row(normaliser.terms, normaliser.scale, True))
    measure, duals = _solve(cost.terms, rows, allowed, hint)
    if measure is None:
        return None
    scaled = zip(duals, (*constraints, normaliser), strict=True)
    *multipliers, value = (dual * c.scale / cost.scale if dual else dual for dual, c in scaled)
    return Optimum(value, measure, multipliers)


def irredundant(
    groups: Sequence[Sequence[Constraint]], fixed: Sequence[Constraint], allowed: int
) -> list[int]:
    """Return the positions of some groups that imply the rest, given `fixed`. Earlier ones are preferred."""
    kept = list(range(len(groups)))
    for candidate in reversed(range(len(groups))):
        others = [*fixed, *(c for i in kept if i != candidate for c in groups[i])]
        negations = (negation for c in groups[candidate] for negation in c.negations())
        if all(find([*others, negation], allowed).measure is None for negation in negations):
            kept.remove(candidate)
    return kept


def never_positive(
    forms: Sequence[Form], constraints: Sequence[Constraint], find: Callable[[Sequence[Constraint]], Outcome]
) -> list[int]:
    """Return the positions of the forms that are zero throughout. None may ever be negative."""
    open_ = list(range(len(forms)))
    while open_:
        # In a convex set, forms that can each be positive can all be so at once.
        measure, multipliers = find([*constraints, *(Constraint(forms[i], ">") for i in open_)])
        if measure is not None:
            break
        weighted = multipliers[len(constraints) :]
        if not any(weighted):
            # The constraints refute themselves.
            return list(range(len(forms)))
        open_ = [i for i, multiplier in zip(open_, weighted, strict=True) if not multiplier]
    return sorted(set(range(len(forms))) - set(open_))


def _solve(cost: Mapping[int, int], rows: Sequence[Row], allowed: int, hint: Iterable[int]) -> Outcome:
    """Where rows far outnumber columns, as in the core of a lower probability, add them only when broken."""
    width = allowed.bit_count()
    if width > LISTED or len(rows) <= 4 * width + 64:
        return _solve_all(Program(cost, rows, allowed), hint)
    chosen = [i for i, row in enumerate(rows) if row.bound or row.equality]
    while True:
        measure, duals = _solve_all(Program(cost, [rows[i] for i in chosen], allowed), hint)
        broken = [] if measure is None else _most_broken(rows, measure)[: width + 1]
        if not broken:
            multipliers = [Fraction(0)] * len(rows)
            for i, dual in zip(chosen, duals, strict=True):
                multipliers[i] = dual
            return Outcome(measure, multipliers)
        chosen += broken


def _most_broken(rows: Sequence[Row], measure: Measure) -> list[int]:
    masses, denominator = integers(measure.values())
    support, known = sum(1 << j for j in measure), {0: 0}

    def mass(mask: int) -> int:
        if mask not in known:
            known[mask] = sum(m for j, m in zip(measure, masses, strict=True) if mask >> j & 1)
        return known[mask]

    slacks = (
        sum(c * mass(mask & support) for mask, c in row.terms.items()) - row.bound * denominator
        for row in rows
    )
    broken = {
        i: Fraction(slack, max(map(abs, rows[i].terms.values())))
        for i, slack in enumerate(slacks)
        if slack < 0
    }
    return sorted(broken, key=broken.__getitem__)


def _solve_all(program: Program, hint: Iterable[int]) -> Outcome:
    if not program.width or (program.width <= LISTED and len(program.rows) <= _FEW_ROWS):
        return simplex(program, Basis([], []))
    from exact.solve.proposal import propose

    return simplex(program, propose(program, hint))
