"""What a chain allows on each part of one parameter's range, by parametric linear programs."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from exact.credal.cases import TooManyCases, together
from exact.credal.chain import Chain, Step, Taken
from exact.logic.formulas import (
    TRUE,
    Assessment,
    Event,
    Gamble,
    Independence,
    indicator,
    probability,
)
from exact.logic.parameters import Parameter
from exact.parameters.cases import MAX_CASES, cases_of, not_linear, too_many_cases
from exact.solve.forms import Form, combined
from exact.solve.parametric import minima
from exact.solve.program import Row
from exact.solve.quotients import Number
from exact.solve.roots import Span, in_order, joined

Cases = Sequence[Sequence[Assessment]]


def _row(form: Form, relation: str) -> Row:
    # A cone can be scaled, so a form that can be positive can be at least 1.
    terms: Any = form
    return Row(terms, int(relation == ">"), relation == "=")


def rows_of(chain: Chain, further: Iterable[Assessment] = ()) -> list[Row]:
    return [_row(c.form, c.relation) for c in (*chain.constraints, *map(chain.stage.constraint, further))]


def systems_of(chain: Chain, cases: Cases) -> list[tuple[Row, ...]]:
    """Return systems of which one has a solution exactly if a member meets one of the cases."""
    alternatives = [[rows_of(chain, [*case, probability(TRUE, ">", 0)]) for case in cases]]
    for line, stage in chain.polynomials.values():
        if isinstance(line, Independence):
            raise not_linear("'independent'", line.location)
        ways = (map(stage.constraint, case) for case in cases_of(line, True))
        alternatives.append([[_row(c.form, c.relation) for c in way] for way in ways])
    try:
        return together(alternatives, MAX_CASES)
    except TooManyCases:
        raise too_many_cases() from None


def require_linear(chain: Chain) -> None:
    for line, _ in chain.polynomials.values():
        raise not_linear(
            "'independent'" if isinstance(line, Independence) else "this sentence", line.location
        )


def _met(
    systems: Iterable[Sequence[Row]], columns: int, parameter: Parameter, span: Span
) -> list[tuple[Span, bool]]:
    """Tell, for each part of a range, whether one of the systems has a solution."""
    met, unmet = list[Span](), [span]
    for rows in systems:
        parts = [pair for part in unmet for pair in minima({}, rows, columns, parameter, part)]
        met += [part for part, value in parts if value is not None]
        unmet = [part for part, value in parts if value is None]
    return joined(in_order([*((part, True) for part in met), *((part, False) for part in unmet)]))


def allowed(chain: Chain, cases: Cases, parameter: Parameter, span: Span) -> list[tuple[Span, bool]]:
    """Tell, for each part of a range, whether some member meets one of the cases."""
    return _met(systems_of(chain, cases), chain.columns, parameter, span)


def least(
    chain: Chain, gamble: Gamble, given: Event, parameter: Parameter, span: Span
) -> list[tuple[Span, Number]]:
    """Return the least expectation over the closure; None where that allows no condition."""
    rows = [row._replace(bound=0) for row in rows_of(chain)]
    rows.append(_row(chain.stage.form(indicator(given)), "=")._replace(bound=1))
    return minima(chain.stage.form(gamble, given), rows, chain.columns, parameter, span)


def lower_ends(
    chain: Chain, gamble: Gamble, given: Event, parameter: Parameter, span: Span
) -> list[tuple[Span, Any]]:
    """Return the lower bound and whether it is open; None where no member allows the condition."""
    if chain.closed:
        values = least(chain, gamble, given, parameter, span)
        return [(part, None if value is None else (value, False)) for part, value in values]
    ends: list[tuple[Span, Any]] = []
    possible = probability(given, ">", 0)
    for outer, inhabited in allowed(chain, [[possible]], parameter, span):
        if not inhabited:
            ends.append((outer, None))
            continue
        for part, value in least(chain, gamble, given, parameter, outer):
            gap = combined(
                [(value, chain.stage.form(indicator(given))), (-1, chain.stage.form(gamble, given))]
            )
            attained = _met([[*rows_of(chain, [possible]), _row(gap, ">=")]], chain.columns, parameter, part)
            ends += [(inner, (value, not closed)) for inner, closed in attained]
    return ends


def reasons(chain: Chain, given: Event, parameter: Parameter, span: Span) -> Iterator[tuple[Span, str]]:
    """Say why no member allows the condition, as `Engine.no_answer` does."""
    # How many lines to take, and whom to blame if they leave nothing.
    prefixes = []
    for position, line in enumerate(chain.lines):
        if isinstance(line, Taken) and isinstance(line.step, Step):
            prefixes += [(position, "inconsistent"), (position + 1, "undefined")]
    if given != TRUE:
        prefixes.append((len(chain.lines), "inconsistent"))
    left = [span]
    for length, reason in prefixes:
        before = Chain(chain.grid, chain.lines[:length])
        parts = [pair for part in left for pair in allowed(before, [[]], parameter, part)]
        yield from ((part, reason) for part, met in parts if not met)
        left = [part for part, met in parts if met]
    yield from ((part, "inconsistent" if given == TRUE else "undefined") for part in left)
