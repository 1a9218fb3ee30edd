"""The one exact linear program, on a cone of non-negative measures."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import chain, count
from typing import NamedTuple

from exact.core.numbers import integers
from exact.logic.grid import Region, members
from exact.solve.forms import Constraint, Form, Measure
from exact.solve.program import Basis, Cells, Columns, Listed, Program, Row
from exact.solve.simplex import Outcome, simplex

# With at most this many rows on a few columns, exact pivots beat starting HiGHS.
_FEW_ROWS = 10
# What a `frugal` solve may take in before it gives up.
_FRUGAL_ROWS, _FRUGAL_ROUNDS = 120, 12
# Along a chain few rows matter, but each search for worlds gains little. Hierarchies were measured to need fewer.
_FRUGAL_PRICINGS = 32


class NotFrugal(Exception):
    """Many of the rows matter, or their worlds are slow to find."""


class Optimum(NamedTuple):
    """`objective - value * unit - sum(multiplier * form)` is non-negative in every column."""

    value: Fraction
    measure: Measure
    multipliers: list[Fraction]


class Conflict(NamedTuple):
    """Groups that cannot all hold, and for each a measure that meets the others."""

    groups: list[int]
    without: list[Measure]


def find(
    constraints: Sequence[Constraint],
    allowed: int | Columns | Cells,
    hint: Iterable[int] = (),
    frugal: bool = False,
) -> Outcome:
    """Return a measure on the `allowed` columns that meets all the constraints, strict ones included.

    If there is none, the sum of multiplier times form is nowhere positive, although it gives
    weight to a strict constraint (Motzkin's theorem).
    """
    # A cone can be scaled, so a form that can be positive can be as large as we like.
    rows = [Row(c.terms, c.size * (c.relation == ">"), c.relation == "=") for c in constraints]
    measure, duals = _solve({}, rows, allowed, hint, frugal)
    return Outcome(measure, [dual and dual * c.scale for dual, c in zip(duals, constraints, strict=True)])


def minimise(
    objective: Form,
    unit: Form,
    constraints: Sequence[Constraint],
    allowed: int | Columns | Cells,
    hint: Iterable[int] = (),
    frugal: bool = False,
) -> Optimum | None:
    """Minimise `objective` where `unit` is 1, reading strict constraints as weak. It must be bounded."""
    cost, normaliser = Constraint(objective, ">="), Constraint(unit, "=")
    rows = [Row(c.terms, 0, c.relation == "=") for c in constraints]
    rows.append(Row(normaliser.terms, normaliser.scale, True))
    measure, duals = _solve(cost.terms, rows, allowed, hint, frugal)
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


def minimal_conflict(
    groups: Mapping[int, Sequence[Constraint]],
    fixed: Sequence[Constraint],
    find: Callable[[Sequence[Constraint]], Outcome],
) -> Conflict | Measure:
    """Return groups that cannot hold with `fixed`, of which none can be spared; or a measure that meets all."""

    def attempt(keys: Sequence[int]) -> tuple[Measure | None, list[int]]:
        measure, multipliers = find([*(c for key in keys for c in groups[key]), *fixed])
        owners = (key for key in keys for _ in groups[key])
        return measure, sorted({owner for owner, y in zip(owners, multipliers, strict=False) if y})

    measure, conflict = attempt(list(groups))
    if measure is not None:
        return measure
    # Drop one group at a time. Each new refutation drops all those that it does not use.
    without: dict[int, Measure] = {}
    while untried := [key for key in conflict if key not in without]:
        measure, used = attempt([key for key in conflict if key != untried[-1]])
        if measure is None:
            conflict = used
        else:
            without[untried[-1]] = measure
    return Conflict(conflict, [without[key] for key in conflict])


def spread(positions: Iterable[int], values: Iterable[Fraction], length: int) -> list[Fraction]:
    """Put the multipliers of some rows in their places among all."""
    full = [Fraction(0)] * length
    for position, value in zip(positions, values, strict=True):
        full[position] = value
    return full


def _solve(
    cost: Mapping[Region, int],
    rows: Sequence[Row],
    allowed: int | Columns | Cells,
    hint: Iterable[int],
    frugal: bool,
) -> Outcome:
    """Where few of many rows matter, as in the core of a lower probability, add them only when broken."""
    if hasattr(allowed, "program"):
        from exact.solve.refinement import solve_sparse

        measure, duals = solve_sparse(allowed.program(cost, rows))
        return Outcome(measure, duals[: len(rows)])
    source = Listed(allowed) if isinstance(allowed, int) else allowed
    columns = source.prepare(chain(cost, *(row.terms for row in rows)), hint)
    if not source.crowded(len(rows)):
        return _solve_all(Program(cost, rows, source), columns)
    chosen, hinted, columns = [i for i, row in enumerate(rows) if row.bound], columns, []
    uses: dict[Region, list[tuple[int, int]]] = {}
    for i, row in enumerate(rows):
        for region, coefficient in row.terms.items():
            uses.setdefault(region, []).append((i, coefficient))
    rounds, most = 0, min(_FRUGAL_ROWS, 3 * _FEW_ROWS + len(rows) // 4)
    pricings = count(1)

    def on_pricing() -> None:
        if frugal and next(pricings) > _FRUGAL_PRICINGS:
            raise NotFrugal

    while True:
        measure, duals = _solve_all(Program(cost, [rows[i] for i in chosen], source), columns, on_pricing)
        broken = [] if measure is None else _most_broken(rows, uses, measure, source)
        if not broken:
            return Outcome(measure, spread(chosen, duals, len(rows)))
        rounds += 1
        if frugal and (rounds > _FRUGAL_ROUNDS or len(chosen) + len(broken) > most):
            raise NotFrugal
        if not frugal and 4 * len(broken) > len(rows) and (earlier := source.earlier()) is not None:
            # Most of them will be needed after all.
            return _solve_all(Program(cost, rows, source), [*hinted, *earlier])
        chosen += broken if source.few is None else broken[: len(source.few) + 1]
        columns = list(measure or ())


def _most_broken(
    rows: Sequence[Row], uses: Mapping[Region, list[tuple[int, int]]], measure: Measure, source: Columns
) -> list[int]:
    (masses, denominator), truth = integers(measure.values()), source.truth(list(measure))

    slacks = [-row.bound * denominator for row in rows]
    for region, used in uses.items():
        if table := truth(region):
            mass = sum(masses[k] for k in members(table))
            for i, coefficient in used:
                slacks[i] += coefficient * mass
    broken = {
        i: Fraction(-abs(slack), max(map(abs, rows[i].terms.values())))
        for i, slack in enumerate(slacks)
        if slack < 0 or (slack and rows[i].equality)
    }
    return sorted(broken, key=broken.__getitem__)


def _solve_all(
    program: Program, hint: Sequence[int], on_pricing: Callable[[], None] = lambda: None
) -> Outcome:
    source = program.source
    # Pricing a long list costs more than starting HiGHS, which needs fewer rounds of it.
    cheap_rounds = source.few is not None or not isinstance(source, Listed)
    if source.few == [] or (cheap_rounds and len(program.rows) <= _FEW_ROWS):
        return simplex(program, Basis([], []), hint)
    from exact.solve.proposal import propose

    return simplex(program, propose(program, hint, on_pricing))
