"""The relative frequencies in a table. An empty cell may stand for any value, each in its own way."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from exact.core.deadline import check_time
from exact.core.errors import Unknown
from exact.core.numbers import integers
from exact.logic.formulas import Event, joined, leaves_of, takes
from exact.logic.grid import evaluate
from exact.logic.sources import Cases
from exact.solve.forms import Form
from exact.solve.tables import Array, integer_type, packed, unpacked

MAX_COMPLETIONS = 2**23


class Frequencies:
    def __init__(self, cases: Cases) -> None:
        self.cases, self.variables = cases, cases.variables
        self.axes = {variable.name: axis for axis, variable in enumerate(cases.variables)}
        self._latest: _Completions | None = None

    @cached_property
    def total(self) -> int:
        return sum(self.cases.counts.tolist())

    def _patterns(self, columns: Sequence[Array]) -> tuple[list[Array], Array]:
        """Merge equal rows, and add up their counts."""
        labels, size = np.zeros(len(self.cases.counts), np.int64), 1
        for column in columns:
            width = int(column.max()) + 2
            if size * width >= 2**62:
                labels, size = np.unique(labels, return_inverse=True)[1], len(labels)
            labels, size = labels * width + column + 1, size * width
        order = np.argsort(labels)
        starts = np.flatnonzero(np.diff(labels[order], prepend=-1))
        counts = np.add.reduceat(self.cases.counts[order].astype(integer_type(self.total)), starts)
        return [column[order[starts]] for column in columns], counts.astype(object)

    def _completions(self, *forms: Form) -> _Completions:
        leaves = {leaf for form in forms for event in form for leaf in leaves_of(event)}
        if self._latest is None or not leaves <= self._latest.truth.keys():
            self._latest = _Completions(self, leaves)
        return self._latest

    def least(self, form: Form) -> Fraction:
        rows = self._completions(form)
        values, denominator = rows.values(form)
        return Fraction(int(rows.counts @ values[rows.lowest(values)]), denominator * self.total)

    def least_ratio(self, top: Form, bottom: Form) -> Fraction | None:
        """Dinkelbach's iteration, in which each row takes the values that fall furthest below the ratio so far."""
        rows = self._completions(top, bottom)
        (above, under_above), (below, under_below) = rows.values(top), rows.values(bottom)
        chosen = rows.lowest(-below)
        while divisor := rows.counts @ below[chosen]:
            check_time()
            dividend = rows.counts @ above[chosen]
            excess = above * divisor - below * dividend
            chosen = rows.lowest(excess)
            if rows.counts @ excess[chosen] >= 0:
                return Fraction(dividend * under_below, divisor * under_above)
        return None

    def focal(self, names: Iterable[str]) -> Iterator[tuple[Event, Fraction]]:
        """Yield what each kind of row says of some variables, with its share of the cases."""
        axes = sorted(self.axes[name] for name in names)
        columns, counts = self._patterns([self.cases.codes[axis] for axis in axes])
        for row, count in enumerate(counts):
            cells = ((self.variables[axis], column[row]) for axis, column in zip(axes, columns, strict=True))
            known = (takes(variable, [variable.values[code]]) for variable, code in cells if code >= 0)
            yield joined("and", known), Fraction(count, self.total)


class _Completions:
    """Every way to fill in each row, as far as some events can tell them apart. A row's ways are adjacent."""

    def __init__(self, frequencies: Frequencies, leaves: set[Event]) -> None:
        by_axis: dict[int, list[Event]] = {}
        for leaf in leaves:
            by_axis.setdefault(frequencies.axes[leaf.variable.name], []).append(leaf)
        kinds, columns = [], []
        for axis, tests in by_axis.items():
            sets, seen = [set(test.values) for test in tests], dict[tuple[bool, ...], int]()
            signatures = (
                tuple(value in each for each in sets) for value in frequencies.variables[axis].values
            )
            recoded = [seen.setdefault(signature, len(seen)) for signature in signatures]
            columns.append(np.array([*recoded, -1], np.int32)[frequencies.cases.codes[axis]])
            kinds.append(np.array(list(seen)))
        columns, self.counts = frequencies._patterns(columns)
        self.rows = np.arange(len(self.counts))
        for k, kind in enumerate(kinds):
            ways = np.where(columns[k] < 0, len(kind), 1)
            if ways.sum() > MAX_COMPLETIONS:
                raise Unknown(f"the empty cells can be filled in over {MAX_COMPLETIONS:,} ways that matter")
            self.rows, *columns = (np.repeat(each, ways) for each in (self.rows, *columns))
            turn = np.arange(len(self.rows)) - np.repeat(np.cumsum(ways) - ways, ways)
            columns[k] = np.where(columns[k] < 0, turn, columns[k]).astype(np.int32)
        self.starts = np.flatnonzero(np.diff(self.rows, prepend=-1))
        self.truth = {
            test: packed(kind[column, i])
            for tests, kind, column in zip(by_axis.values(), kinds, columns, strict=True)
            for i, test in enumerate(tests)
        }

    def values(self, form: Form) -> tuple[Array, int]:
        size, (numerators, denominator) = len(self.rows), integers(form.values())
        values = np.zeros(size, object)
        for event, numerator in zip(form, numerators, strict=True):
            table = evaluate(event, self.truth.__getitem__, (1 << size) - 1)
            values[unpacked(table, size).view(bool)] += numerator
        return values, denominator

    def lowest(self, values: Array) -> Array:
        """Return, for each row, a way with the least value."""
        best = np.flatnonzero(values == np.minimum.reduceat(values, self.starts)[self.rows])
        chosen: Array = best[np.searchsorted(best, self.starts)]
        return chosen
