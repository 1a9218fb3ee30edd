"""Learning dependencies from a table of cases."""

from collections.abc import Sequence
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from functools import lru_cache
from itertools import combinations
from math import comb, prod
from typing import Any

from exact.core.deadline import check_time
from exact.core.errors import InputError, some_of, suggestion
from exact.logic.sources import Cases, Dependency

MAX_VALUES = 50
MAX_ENTRIES = 100_000
MAX_PARENT_SETS = 100_000
# Log-likelihoods are irrational. Those that agree to so many places, for each case, count as tied.
PLACES = 40
_DIGITS = Context(PLACES + 20)


def learn(
    cases: Cases, *, order: Sequence[Sequence[str]] = (), root: str | None = None, parents: int | None = None
) -> tuple[Dependency, ...]:
    """Return a dependency for each attribute that has cases, with its relative frequencies.

    `order` lists groups of attributes, causes first. Each attribute then depends on a minimal set of its
    predecessors that makes it independent of the others, among the cases that have all their cells. With
    `parents`, it depends on at most so many: those that raise the likelihood most, over the cases that have
    their cells. Without `order`, the result is Chow and Liu's tree, directed away from `root` or the first column.

    >>> from numpy import array
    >>> from exact.logic.formulas import Variable
    >>> columns = array([0, 0, 1]), array([0, 1, 1])
    >>> rain, wet = learn(Cases("diary", (Variable("rain"), Variable("wet")), columns, array([3, 1, 4])))
    >>> print(wet, *wet.rows[0])
    wet given rain, from diary 3/4 1/4

    Source: Bhatnagar (1994), Exploratory Model Building, sections 3.1 and 4, as we read them; Chow and Liu (1968),
    Approximating Discrete Probability Distributions with Dependence Trees.
    """
    if order and root is not None:
        raise InputError(cases.location, "a root is for a tree, which has no order", "give one of the two")
    if parents is not None and (not order or parents < 0):
        problem = "a limit on parents needs an order, and cannot be negative"
        raise InputError(cases.location, problem, "list the attributes, causes first")
    groups = _positions(cases, order or [[variable.name for variable in cases.variables]])
    groups = [[i for i in group if (cases.codes[i] >= 0).any()] for group in groups]
    attributes = [i for group in groups for i in group]
    for name, values in (cases.variables[i] for i in attributes):
        if len(values) > MAX_VALUES:
            problem = f"'{name}' has {len(values):,} values in {cases.name}, and learning takes {MAX_VALUES}"
            raise InputError(cases.location, problem, f"add `cut {name} at ...` or `ignore {name}`")
    tally = _Tally(cases, attributes)
    if order:
        given = {}
        for rank, group in enumerate(groups):
            before = [i for earlier in groups[:rank] for i in earlier]
            for i in group:
                given[i] = (
                    _minimal(tally, i, before) if parents is None else _likeliest(tally, i, before, parents)
                )
    else:
        given = _tree(tally, attributes, [] if root is None else _positions(cases, [[root]])[0])
    return tuple(tally.dependency(i, given[i]) for i in attributes)


def _positions(cases: Cases, groups: Sequence[Sequence[str]]) -> list[list[int]]:
    known = {variable.name: i for i, variable in enumerate(cases.variables)}
    names = [name for group in groups for name in group]
    for name in names:
        if name not in known:
            fix = suggestion(name, known, f"its columns are {some_of(known)}")
            raise InputError(cases.location, f"{cases.name} has no column '{name}'", fix)
        if names.count(name) > 1:
            raise InputError(cases.location, f"'{name}' is in the order twice", "list it once")
    return [[known[name] for name in group] for group in groups]


def _minimal(tally: _Tally, attribute: int, before: list[int]) -> Sequence[int]:
    if not len(tally.complete([attribute, *before])):
        name = tally.cases.variables[attribute].name
        problem = f"no case of {tally.cases.name} has cells for '{name}' and all that come before it"
        raise InputError(
            tally.cases.location, problem, "add `parents 2`, or leave out a column with many gaps"
        )
    # Any superset of a set that screens off does so too, so one pass is enough. It keeps the nearest causes.
    kept = before
    for candidate in before:
        fewer = [i for i in kept if i != candidate]
        if tally.screens_off(attribute, fewer, before):
            kept = fewer
    return kept


def _likeliest(tally: _Tally, attribute: int, before: list[int], most: int) -> Sequence[int]:
    sizes = range(min(most, len(before)) + 1)
    if sum(comb(len(before), size) for size in sizes) > MAX_PARENT_SETS:
        problem = (
            f"'{tally.cases.variables[attribute].name}' has over {MAX_PARENT_SETS:,} sets of parents to try"
        )
        raise InputError(tally.cases.location, problem, "allow fewer, as in `parents 2`")
    # A tie goes to the fewest parents, and then to the nearest.
    candidates = (chosen[::-1] for size in sizes for chosen in combinations(before[::-1], size))
    return max(candidates, key=lambda given: tally.gain(attribute, given))


def _tree(tally: _Tally, attributes: list[int], roots: list[int]) -> dict[int, Sequence[int]]:
    """Grow a heaviest forest by Prim's method. A tie goes to the earliest columns."""
    weights: dict[tuple[int, int], Decimal] = {}
    for a, b in combinations(attributes, 2):
        weight = tally.gain(a, [b])
        # A weight may round to 0 without being so.
        if weight or not tally.screens_off(a, [], [b]):
            weights[a, b] = weights[b, a] = weight
    given: dict[int, Sequence[int]] = {}
    waiting = sorted(attributes, key=lambda i: i not in roots)
    while waiting:
        check_time()
        edges = [(child, parent) for child in waiting for parent in given if (child, parent) in weights]
        child, *parent = max(edges, key=weights.__getitem__, default=waiting[:1])
        given[child] = parent
        waiting.remove(child)
    return given


@lru_cache(maxsize=100_000)
def _n_log_n(n: int) -> Decimal:
    check_time()
    return _DIGITS.multiply(n, _DIGITS.ln(_DIGITS.create_decimal(n)))


class _Tally:
    """Exact counts over some columns, with equal rows merged."""

    def __init__(self, cases: Cases, attributes: list[int]) -> None:
        import numpy as np

        self.cases, self.total = cases, int(cases.counts.sum())
        self.codes = {i: cases.codes[i] for i in attributes}
        # The product of two counts must not overflow.
        self.counts = cases.counts.astype(np.int64 if self.total < 2**31 else object)
        keys, sums = self.grouped(attributes, np.arange(len(self.counts)))
        _, first = np.unique(keys, return_index=True)
        self.codes, self.counts = {i: codes[first] for i, codes in self.codes.items()}, sums[keys[first]]

    def complete(self, columns: Sequence[int]) -> Any:
        """Return the rows that have a cell in each of some columns."""
        import numpy as np

        return np.flatnonzero(np.logical_and.reduce([self.codes[i] >= 0 for i in columns]))

    def grouped(self, columns: Sequence[int], rows: Any) -> tuple[Any, Any]:
        """Group rows by their cells in some columns. Return each row's group, and each group's count."""
        import numpy as np

        check_time()
        keys, size = np.zeros(len(rows), np.int64), 1
        for i in columns:
            base = len(self.cases.variables[i].values) + 1
            keys, size = keys * base + self.codes[i][rows] + 1, size * base
            if size > (4 * len(rows) if i == columns[-1] else 2**50):
                distinct, keys = np.unique(keys, return_inverse=True)
                size = len(distinct)
        sums = np.zeros(size, self.counts.dtype)
        np.add.at(sums, keys, self.counts[rows])
        return keys, sums

    def screens_off(self, attribute: int, given: list[int], among: list[int]) -> bool:
        """Tell whether an attribute has the same frequencies given some columns as given all those `among`."""
        rows = self.complete([attribute, *among])
        groups = (
            self.grouped(each, rows) for each in ([*among, attribute], among, [*given, attribute], given)
        )
        a, b, c, d = (sums[keys] for keys, sums in groups)
        # Cells without cases follow, since the frequencies of the others already sum to 1.
        return bool((a * d == b * c).all())

    def gain(self, attribute: int, given: Sequence[int]) -> Decimal:
        """Return the mutual information of an attribute and its parents, times the share of cases with their cells."""
        import numpy as np

        rows, total = self.complete([attribute, *given]), Decimal(0)
        with localcontext(_DIGITS):
            for sign, columns in ((1, [*given, attribute]), (-1, given), (-1, [attribute]), (1, [])):
                sums = self.grouped(columns, rows)[1]
                counts, times = np.unique(sums[sums > 1], return_counts=True)
                total += sign * sum(_n_log_n(int(n)) * int(k) for n, k in zip(counts, times, strict=True))
            return round(total / self.total, PLACES)

    def table(self, family: Sequence[int]) -> list[list[int]]:
        import numpy as np

        rows, shape = self.complete(family), [len(self.cases.variables[i].values) for i in family]
        keys = np.zeros(len(rows), np.int64)
        for i, base in zip(family, shape, strict=True):
            keys = keys * base + self.codes[i][rows]
        sums = np.zeros(prod(shape), self.counts.dtype)
        np.add.at(sums, keys, self.counts[rows])
        return list(sums.reshape(-1, shape[-1]).tolist())

    def dependency(self, attribute: int, given: Sequence[int]) -> Dependency:
        cases = self.cases
        variable, *parents = (cases.variables[i] for i in (attribute, *given))
        if prod(len(each.values) for each in (variable, *parents)) > MAX_ENTRIES:
            names = some_of(each.name for each in parents)
            problem = f"the table for '{variable.name}' given {names} would have over {MAX_ENTRIES:,} entries"
            widest = max((variable, *parents), key=lambda each: len(each.values)).name
            fix = f"add `parents 2`, `cut {widest} at ...` or `ignore {widest}`"
            raise InputError(cases.location, problem, fix)
        table, overall = self.table([*given, attribute]), _frequencies(self.table([attribute])[0])
        rows = tuple(_frequencies(row) if any(row) else overall for row in table)
        used, unseen = sum(map(sum, table)) * cases.unit, sum(not any(row) for row in table)
        return Dependency(variable, tuple(parents), rows, cases.name, cases.location, used, unseen)


def _frequencies(counts: list[int]) -> tuple[Fraction, ...]:
    total = sum(counts)
    return tuple(Fraction(count, total) for count in counts)
