"""The linear program whose coefficients depend on one parameter, solved for every value of it.

The ordinary simplex method gives a basis at one value. That basis is solved again in polynomials, and it
settles the values around, as far as its masses, multipliers and prices keep their signs.

Source: Gal (1995), Postoptimal Analyses, Parametric Programming, and Related Topics, chapter 8.
"""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, reduce
from math import lcm, prod
from typing import Any, cast

from flint import fmpq, fmpq_mat, fmpz_mat, fmpz_poly

from exact.core.deadline import check_time
from exact.core.errors import Unknown
from exact.core.numbers import integers
from exact.logic.parameters import Parameter
from exact.solve import tableau
from exact.solve.forms import Measure
from exact.solve.matrices import independent
from exact.solve.program import Basis, Listed, Program, Row
from exact.solve.quotients import Number, from_polys, polys_of, reduced_at, signs_at
from exact.solve.roots import Point, Poly, Root, Span, cover, joined, roots, sign_at, vanishes
from exact.solve.simplex import Simplex, simplex

# From a neighbour's basis, this many exact pivots cost about as much as a run of HiGHS. On few columns they are cheaper.
_PIVOTS = 3
# With more tight rows than this that have no multiplier, a vertex soon fails, and a central optimum lasts longer.
_IDLE = 4
# Central optima can creep up on a breakpoint for ever. Bases cannot, so they take gaps under 1/_NARROW of the range.
_NARROW = 1024
_ZERO, _ONE = fmpz_poly([]), fmpz_poly([1])


def minima(
    cost: Mapping[int, Number], rows: Sequence[Row], columns: int, parameter: Parameter, span: Span
) -> list[tuple[Span, Number]]:
    """Return the least cost on each part of a range, or None where the rows cannot be met.

    The cost must be bounded, and no coefficient may have a pole in the range.
    """
    if isinstance(point := span.sample(), Root):
        return [(span, _at_root(cost, rows, columns, point))]
    least = _Polynomials(cost, rows, columns, point)
    # With one more column, which makes up what is missing at a price, there is always a solution.
    spare = 1 << columns.bit_length()
    relaxed = [row._replace(terms={**row.terms, spare: row.bound}) if row.bound else row for row in rows]
    shortfall = _Polynomials({spare: 1}, relaxed, columns | spare, point)

    narrow = _width(span) / _NARROW

    def solve(point: Point, gap: Span) -> tuple[Span, Number | None]:
        if isinstance(point, Root):
            return gap, _at_root(cost, rows, columns, point)
        if (basis := least.basis(point)) is None:
            refuted = _Solved(shortfall, cast(Basis, shortfall.basis(point)), point)
            # The multipliers alone refute the rows, for as long as they are worth something.
            return refuted.where_bounded(gap.around(point, [refuted.worth])), None
        solved = _Solved(least, basis, point)
        bounded, value = solved.where_bounded(gap), solved.divisor * least.scale
        part = Span(point, point)
        if len(basis.rows) - len(solved.duals) > _IDLE and _width(bounded) > narrow:
            part = solved.where_attained_centrally(bounded)
        if part.single:
            part = solved.where_attained(bounded)
        return part, from_polys(parameter, solved.worth, value)

    return joined(cover(span, solve))


def _width(span: Span) -> Fraction:
    low, high = (Fraction(0), Fraction(0)) if span.single else span.outer()
    return high - low


def _at_root(cost: Mapping[int, Number], rows: Sequence[Row], columns: int, root: Root) -> Number | None:
    return tableau.minimise(cost, rows, columns, signs_at(root), lambda x: reduced_at(x, root)).value


def _cleared(terms: Mapping[Any, Number], point: Fraction) -> tuple[dict[int, Poly], Poly]:
    """Multiply by a common denominator that is positive at the point, and so throughout the range."""
    pairs = {mask: polys_of(c) for mask, c in terms.items()}
    common = reduce(lambda a, b: a * b // a.gcd(b), (bottom for _, bottom in pairs.values()), _ONE)
    common *= sign_at(common, point)
    return {mask: top * (common // bottom) for mask, (top, bottom) in pairs.items()}, common


class _Polynomials:
    """A program whose coefficients are polynomials. Its last line is the cost, times `scale`."""

    def __init__(
        self, cost: Mapping[int, Number], rows: Sequence[Row], columns: int, point: Fraction
    ) -> None:
        self.rows, self.source = rows, Listed(columns)
        cleared = [_cleared(terms, point) for terms in (*(row.terms for row in rows), cost)]
        self.lines, self.scale = [line for line, _ in cleared], cleared[-1][1]
        self.bounds = [row.bound * common for row, (_, common) in zip(rows, cleared, strict=False)]
        self.masks = list({mask: None for line in self.lines for mask in line})
        # The solution that the last basis gave.
        self.optimum: Measure = {}
        # For some rows that have multipliers, all those that were found to be tight in every optimum.
        self.never_slack: dict[tuple[int, ...], list[int]] = {}
        self._found: dict[Fraction, Basis] = {}
        self._columns: dict[int, list[Poly]] = {}

    @cached_property
    def patterns(self) -> Any:
        return fmpz_mat(tableau.patterns(self.masks, self.source.everything))

    def column(self, j: int) -> list[Poly]:
        if j not in self._columns:
            self._columns[j] = [
                sum((c for mask, c in line.items() if mask >> j & 1), _ZERO) for line in self.lines
            ]
        return self._columns[j]

    def at(self, point: Fraction) -> tuple[dict[int, int], list[Row]]:
        """Return multiples of the cost and the rows at one value."""
        top, bottom = point.as_integer_ratio()

        def whole(line: Mapping[int, Poly], bound: Poly) -> tuple[dict[int, int], int]:
            degree = max(poly.degree() for poly in (bound, *line.values()))
            powers = [top**n * bottom ** (degree - n) for n in range(degree + 1)]
            *values, last = (
                sum(int(c) * power for c, power in zip(poly.coeffs(), powers, strict=False))
                for poly in (*line.values(), bound)
            )
            return {mask: value for mask, value in zip(line, values, strict=True) if value}, last

        rows = [
            Row(*whole(line, bound), row.equality)
            for line, bound, row in zip(self.lines, self.bounds, self.rows, strict=False)
        ]
        return whole(self.lines[-1], _ZERO)[0], rows

    def basis(self, point: Fraction) -> Basis | None:
        """Return an optimal basis at one value, if there is a solution."""
        program = Program(*self.at(point), self.source)
        nearest = min(self._found, key=lambda other: abs(other - point), default=None)
        run = Simplex(program, Basis([], []) if nearest is None else self._found[nearest])
        if (outcome := run.attempt(_PIVOTS if self.source.few is None else 20 * _PIVOTS)) is None:
            from exact.solve.proposal import propose

            run = Simplex(program, propose(program, [run.pool[k] for k in run.basic]))
            outcome = run.run()
        self._found[point] = Basis([run.pool[k] for k in run.basic], run.tight)
        self.optimum = outcome.measure or {}
        return None if outcome.measure is None else self._found[point]


class _Solved:
    """A basis in polynomials. Its multipliers, and the `worth` of the bound that they prove, are over `divisor`."""

    def __init__(self, program: _Polynomials, basis: Basis, point: Fraction) -> None:
        self.program, self.basis, self.point = program, basis, point
        self.columns = [program.column(j) for j in basis.columns]
        matrix = [[column[i] for i in basis.rows] for column in self.columns]
        self.divisor, duals = _cramer(matrix, [column[-1] for column in self.columns], point)
        self.duals = {i: y for i, y in zip(basis.rows, duals, strict=True) if y}
        self.worth = _dot(self.duals.values(), (program.bounds[i] for i in self.duals))

    def where_bounded(self, span: Span) -> Span:
        """Return the part of the span on which the multipliers prove their bound."""
        program, span = self.program, span.around(self.point, [self.divisor])
        signed = [y for i, y in self.duals.items() if not program.rows[i].equality]
        span = _where_not_negative(_coefficients(signed), self.point, span)
        weights = dict.fromkeys(program.masks, _ZERO)
        for i, y in (*self.duals.items(), (-1, -self.divisor)):
            for mask, coefficient in program.lines[i].items():
                weights[mask] -= y * coefficient
        if span.single or not any(weights.values()):
            return span
        return _where_not_negative(program.patterns * _coefficients(weights.values()), self.point, span)

    def where_attained(self, span: Span) -> Span:
        """Return the part of the span on which the basis's own masses are a solution."""
        return self._where_solution(self.columns, self.basis.rows, span)

    def where_attained_centrally(self, span: Span) -> Span:
        """Return a part on which another solution attains the bound: one that leaves room in the idle rows.

        Its columns are pooled where the rows that matter cannot tell them apart, and only the pools' masses vary.
        """
        program, point = self.program, self.point
        stated = tuple(i for i, row in enumerate(program.rows) if i in self.duals or row.equality)
        needed = program.never_slack.setdefault(stated, list(stated))
        if not (measure := self._centre(needed)):
            return Span(point, point)
        masses, unit = integers(measure.values())
        weighted = [[mass * c for c in program.column(j)] for j, mass in zip(measure, masses, strict=True)]
        x = fmpq(*point.as_integer_ratio())
        # A row that was never slack at another value may be slack at this one.
        tight = [i for i in needed if sum((c[i] for c in weighted), -unit * program.bounds[i])(x) == 0]
        pools: dict[str, list[list[Poly]]] = {}
        for j, column in zip(measure, weighted, strict=True):
            pools.setdefault(str([program.column(j)[i] for i in (*tight, -1)]), []).append(column)
        columns = list(map(_added, pools.values()))
        values = fmpq_mat([[column[i](x) for i in tight] for column in columns]).numer_denom()[0].tolist()
        free, rows = independent(values), independent(list(zip(*values, strict=True)))
        fixed = _added([column for k, column in enumerate(columns) if k not in free])
        return self._where_solution([columns[k] for k in free], [tight[k] for k in rows], span, fixed, unit)

    def _centre(self, needed: list[int]) -> Measure:
        """Return an optimum at the point in which the least slack of the other rows is greatest.

        If that is none, the rows to blame are added to those `needed`.
        """
        from exact.solve.proposal import propose

        cost, rows = self.program.at(self.point)
        everything = self.program.source.everything
        spare = 1 << everything.bit_length()
        worth = sum(
            c * mass for mask, c in cost.items() for j, mass in self.program.optimum.items() if mask >> j & 1
        )
        top, bottom = Fraction(worth).as_integer_ratio()
        rows = [
            row
            if i in needed
            else row._replace(terms={**row.terms, spare: -max(map(abs, row.terms.values()), default=0)})
            for i, row in enumerate(rows)
        ]
        rows += [
            Row({mask: -bottom * c for mask, c in cost.items()}, -top, False),
            Row({spare: -1}, -1, False),
        ]
        program = Program({spare: -1}, rows, Listed(everything | spare))
        found, multipliers = simplex(program, propose(program, self.basis.columns))
        measure = dict(found or {})
        if measure.pop(everything.bit_length(), None):
            return measure
        blamed = [i for i, y in enumerate(multipliers[:-2]) if y and i not in needed]
        needed += blamed
        return self._centre(needed) if blamed else {}

    def _where_solution(
        self,
        columns: list[list[Poly]],
        tight: Sequence[int],
        span: Span,
        fixed: Sequence[Poly] = (),
        unit: int = 1,
    ) -> Span:
        """Find the masses of some columns from the tight rows, with a `fixed` column of mass 1, all over `unit`."""
        program, fixed = self.program, fixed or [_ZERO] * len(self.program.lines)
        needs = [unit * bound - own for bound, own in zip((*program.bounds, _ZERO), fixed, strict=True)]
        matrix = [[column[i] for column in columns] for i in tight]
        divisor, masses = _cramer(matrix, [needs[i] for i in tight], self.point)
        polys = list(masses)
        for i in sorted(set(range(len(program.rows))) - set(tight)):
            excess = _dot(masses, (column[i] for column in columns)) - needs[i] * divisor
            polys += [excess, -excess] if program.rows[i].equality else [excess]
        cost = _dot(masses, (column[-1] for column in columns)) - needs[-1] * divisor
        polys.append(unit * self.worth * divisor - cost * self.divisor)
        return _where_not_negative(_coefficients(polys), self.point, span.around(self.point, [divisor]))


def _added(columns: Sequence[Sequence[Poly]]) -> list[Poly]:
    return [sum(entries, _ZERO) for entries in zip(*columns, strict=True)]


def _dot(first: Iterable[Poly], second: Iterable[Poly]) -> Poly:
    return sum((a * b for a, b in zip(first, second, strict=True)), _ZERO)


def _cramer(matrix: list[list[Poly]], right: list[Poly], point: Fraction) -> tuple[Poly, list[Poly]]:
    """Return a denominator that is positive at the point, and the numerators of the system's solution.

    By Kronecker's substitution: at a power of 2 above every minor's coefficients, these are a value's digits.
    """
    if not any(right):
        return _ONE, right
    sizes = (
        sum(abs(c) for poly in (*row, x) for c in poly.coeffs()) for row, x in zip(matrix, right, strict=True)
    )
    bits = int(prod(sizes)).bit_length() + 1
    base = 1 << bits

    def digits(value: int) -> Poly:
        found = []
        while value:
            found.append((value + base // 2) % base - base // 2)
            value = value - found[-1] >> bits
        return fmpz_poly(found)

    square = fmpz_mat([[poly(base) for poly in row] for row in matrix])
    determinant = square.det()
    solution = square.solve(fmpz_mat([[poly(base)] for poly in right])) * determinant
    divisor, *numerators = (digits(int(x)) for x in (determinant, *(x.p for x in solution.entries())))
    common = reduce(fmpz_poly.gcd, numerators, divisor)
    common *= sign_at(divisor // common, point)
    return divisor // common, [poly // common for poly in numerators]


def _coefficients(polys: Iterable[Poly]) -> Any:
    listed = [poly.coeffs() for poly in polys] or [[]]
    width = max(1, *map(len, listed))
    return fmpz_mat([row + [0] * (width - len(row)) for row in listed])


def _where_not_negative(polys: Any, point: Fraction, span: Span) -> Span:
    """Return a part of the span around the point on which no row of coefficients is a negative polynomial."""
    degree = polys.ncols() - 1
    while not span.single:
        check_time()
        low, high = span.outer()
        # Bernstein's test: a polynomial is not negative on an interval if none of these coefficients is.
        unit = lcm(low.denominator, high.denominator)
        top, bottom = fmpz_poly([int(low * unit), int(high * unit)]), fmpz_poly([unit, unit])
        change = [(top**n * bottom ** (degree - n)).coeffs() for n in range(degree + 1)]
        tested = (polys * fmpz_mat([row + [0] * (degree + 1 - len(row)) for row in change])).tolist()
        doubtful = [k for k, row in enumerate(tested) if min(row) < 0]
        if not doubtful:
            break
        # The one that falls most steeply is likely to cut off the roots of the others.
        doubtful.sort(key=lambda k: (min(tested[k]) << 20) // (abs(tested[k][0]) + abs(tested[k][-1]) + 1))
        first, *rest = dict.fromkeys(tuple(polys[k, n] for n in range(degree + 1)) for k in doubtful)
        poly = fmpz_poly(list(first))
        if vanishes(poly, point):
            return Span(point, point)
        if sign_at(poly, point) < 0:
            raise Unknown("a fault in exact, to be reported: a basis is not optimal where it was found")
        for x in roots(poly, low, high):
            span = span.meet(Span(x, span.high) if x < point else Span(span.low, x))
        if not rest:
            break
        polys = fmpz_mat(list(map(list, rest)))
    return span
