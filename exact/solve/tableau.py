"""The simplex method on rational functions, for values of the parameters that are known only by their signs.

It is slow and plain. It decides irrational breakpoints, and programs with several parameters.
"""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from exact.core.deadline import check_time
from exact.core.errors import Unknown
from exact.solve.program import Row
from exact.solve.quotients import Number, Sign

MAX_KINDS = 1 << 16


class Result(NamedTuple):
    """The least cost, or None. The rows can be met, or cannot, at all values that keep to these `grounds`.

    Each is a number that has no pole there, and is `>`, `>=` or `=` zero, or `any` number.
    """

    value: Number | None
    grounds: list[tuple[Number, str]]


def patterns(masks: Sequence[Any], columns: int) -> list[list[int]]:
    """Return which of these sets each column is in, once for each kind of column."""
    width = columns.bit_length()
    kinds: dict[tuple[str, ...], None] = {}
    for kind in zip(*(f"{mask & columns:0{width}b}" for mask in (columns, *masks)), strict=True):
        if kind[0] == "1":
            kinds[kind] = None
        if len(kinds) > MAX_KINDS:
            raise Unknown(
                f"with a parameter, the sentences may tell at most {MAX_KINDS:,} kinds of world apart"
            )
    return [list(map(int, kind[1:])) for kind in kinds]


def vectors(forms: Sequence[Mapping[Any, Number]], columns: int) -> list[list[Number]]:
    """Return each form's coefficient on each kind of column."""
    masks = list({mask: None for form in forms for mask in form})
    kinds = [dict(zip(masks, kind, strict=True)) for kind in patterns(masks, columns)]
    return [
        [sum((c for mask, c in form.items() if kind[mask]), Fraction(0)) for kind in kinds] for form in forms
    ]


def minimise(
    cost: Mapping[Any, Number],
    rows: Sequence[Row],
    columns: int,
    sign: Sign,
    reduced: Callable[[Number], Number] = lambda x: x,
) -> Result:
    """Take two phases, by Bland's rule. No row's bound is negative, and the cost is bounded."""
    *lines, costs = vectors([*(row.terms for row in rows), cost], columns)
    slack = [i for i, row in enumerate(rows) if not row.equality]
    artificial = [i for i, row in enumerate(rows) if row.equality or row.bound]
    real, table, basis = len(costs) + len(slack), [], []
    for i, (row, line) in enumerate(zip(rows, lines, strict=True)):
        extra = [*(-(k == i) for k in slack), *(k == i for k in artificial), row.bound]
        table.append([reduced(x if i in artificial else -x) for x in (*line, *map(Fraction, extra))])
        basis.append(real + artificial.index(i) if i in artificial else len(costs) + slack.index(i))
    width = real + len(artificial) + 1
    table.append([*map(reduced, costs), *[Fraction(0)] * (width - len(costs))])
    table.append([(real <= j < width - 1) - sum(table[i][j] for i in artificial) for j in range(width)])

    def optimise(hold_artificial: bool) -> None:
        while (entering := next((j for j in range(real) if sign(table[-1][j]) < 0), None)) is not None:
            leaving, least = -1, None
            for i in sorted(range(len(basis)), key=basis.__getitem__):
                rate = sign(table[i][entering])
                if rate > 0 or (rate and hold_artificial and basis[i] >= real):
                    ratio = table[i][-1] / table[i][entering]
                    if least is None or sign(ratio - least) < 0:
                        leaving, least = i, ratio
            pivot = [reduced(x / table[leaving][entering]) if x else x for x in table[leaving]]
            for i, line in enumerate(table):
                check_time()
                if factor := line[entering]:
                    table[i] = [reduced(x - factor * y) if y else x for x, y in zip(line, pivot, strict=True)]
            table[leaving], basis[leaving] = pivot, entering

    optimise(hold_artificial=False)
    *prices, shortfall = table.pop()
    if sign(shortfall):
        return Result(
            None, [(-shortfall, ">"), *((x, ">=" if j < real else "any") for j, x in enumerate(prices))]
        )
    grounds = [(line[-1], ">=" if j < real else "=") for j, line in zip(basis, table, strict=False)]
    optimise(hold_artificial=True)
    return Result(-table[-1][-1], grounds)
