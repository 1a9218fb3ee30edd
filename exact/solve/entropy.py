"""Maximum entropy under linear constraints: Newton's method proposes, and duality proves.

Columns come in classes that no constraint tells apart. At the optimum the mass of class k is
proportional to `size[k] * exp(sum(multiplier[i] * row[i][k]))`.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import gcd
from operator import mul
from typing import Any, NamedTuple

from flint import arb, arb_mat, ctx, fmpq, fmpz_mat

from exact.core.deadline import check_time
from exact.core.errors import Unknown
from exact.core.numbers import dot, integers
from exact.solve.forms import holds
from exact.solve.matrices import Square, echelon, independent

Ball = Any


class EntropyProblem(NamedTuple):
    """Rows `>= 0`, or `= 0` where flagged. Some solution is positive in every class and inequality."""

    sizes: Sequence[int]
    rows: Sequence[Sequence[int]]
    equalities: Sequence[bool]


class MostEntropic(NamedTuple):
    """The optimum is within `radius` of `masses` in total, and both are zero on the `tight` rows."""

    masses: list[Fraction]
    radius: Fraction
    tight: list[int]


def maximise_entropy(problem: EntropyProblem) -> MostEntropic:
    lengths = [max(map(abs, row)).bit_length() for row in problem.rows]
    precision = 384 + 8 * max(lengths, default=0) + 3 * min(sum(lengths), 200)
    for bits in (precision, 2 * precision, 4 * precision):
        with ctx.workprec(bits):
            proven = _prove(problem, _Dual(problem).minimise())
        if proven is not None:
            return proven
    raise Unknown("the most entropic distribution could not be enclosed")


def _ball(number: Fraction) -> Ball:
    return arb(fmpq(number.numerator, number.denominator))


def _fraction(ball: Ball) -> Fraction:
    mantissa, exponent = ball.mid().man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


class _Point(NamedTuple):
    """Multipliers, the upper bound on the entropy that they give, and their distribution."""

    multipliers: list[Ball]
    bound: Ball
    masses: list[Ball]


class _Dual:
    """Minimises the logarithm of the partition function, with inequalities' multipliers non-negative."""

    def __init__(self, problem: EntropyProblem) -> None:
        self.problem, self.height = problem, len(problem.rows)
        self.scales = [max(map(abs, row)) for row in problem.rows]
        scaled = [
            arb(entry) / scale for row, scale in zip(problem.rows, self.scales, strict=True) for entry in row
        ]
        self.matrix = arb_mat(self.height, len(problem.sizes), scaled)

    def at(self, multipliers: list[Ball]) -> _Point:
        exponents = (arb_mat(1, self.height, multipliers) * self.matrix).entries()
        weights = [
            size * exponent.exp() for size, exponent in zip(self.problem.sizes, exponents, strict=True)
        ]
        total = sum(weights, arb(0))
        return _Point(multipliers, total.log(), [(weight / total).mid() for weight in weights])

    def minimise(self) -> _Point:
        point, enough = self.at([arb(0)] * self.height), arb(2) ** -(3 * ctx.prec // 4)
        hessian, error, last = None, arb(1), arb(1)
        for _ in range(1000 + ctx.prec):
            check_time()
            slopes = [slope.mid() for slope in (self.matrix * arb_mat([[m] for m in point.masses])).entries()]
            free = [
                i
                for i in range(self.height)
                if self.problem.equalities[i] or point.multipliers[i] > 0 or slopes[i] < 0
            ]
            last, error = error, max((abs(slopes[i]) for i in free), default=arb(0))
            if error < enough:
                break
            # The Hessian is the costly part, and an old one serves while the error falls fast.
            if hessian is None or error * 2**24 > last:
                hessian = self._hessian(point, slopes)
            point = self._advance(point, self._direction(point, slopes, hessian, free), slopes)
        return point

    def _hessian(self, point: _Point, slopes: list[Ball]) -> list[list[Ball]]:
        # In fixed point, since FLINT multiplies matrices of integers far faster than those of balls.
        rows, unit = self.problem.rows, 1 << ctx.prec
        masses = [int((mass * unit).mid().floor().mid().unique_fmpz()) for mass in point.masses]
        moments = (
            fmpz_mat([list(map(mul, row, masses, strict=True)) for row in rows]) * fmpz_mat(rows).transpose()
        ).tolist()
        hessian = [
            [
                (arb(moments[i][j]) / (unit * s * t) - slopes[i] * slopes[j]).mid()
                for j, t in enumerate(self.scales)
            ]
            for i, s in enumerate(self.scales)
        ]
        # Dependent rows make it singular. The step along them is then long, and stops at a zero multiplier.
        for i, row in enumerate(hessian):
            row[i] += arb(2) ** -(ctx.prec // 2)
        return hessian

    def _direction(
        self, point: _Point, slopes: list[Ball], hessian: list[list[Ball]], free: list[int]
    ) -> dict[int, Ball]:
        while True:
            block = arb_mat([[hessian[i][j] for j in free] for i in free])
            solution = block.solve(arb_mat([[-slopes[i]] for i in free]), algorithm="approx").mid().entries()
            direction = dict(zip(free, solution, strict=True))
            blocked = [
                i
                for i in free
                if not self.problem.equalities[i] and point.multipliers[i] == 0 and direction[i] < 0
            ]
            if not blocked:
                return direction
            free = [i for i in free if i != blocked[0]]

    def _advance(self, point: _Point, direction: dict[int, Ball], slopes: list[Ball]) -> _Point:
        stops = {
            i: (point.multipliers[i] / -rate).mid()
            for i, rate in direction.items()
            if rate < 0 and not self.problem.equalities[i]
        }

        def moved(length: Ball) -> _Point:
            multipliers = [(m + length * direction.get(i, 0)).mid() for i, m in enumerate(point.multipliers)]
            for i, stop in stops.items():
                if stop <= length or multipliers[i] < 0:
                    multipliers[i] = arb(0)
            return self.at(multipliers)

        descent = sum(slopes[i] * rate for i, rate in direction.items())
        longest = max(map(abs, direction.values()))
        reach = ctx.prec + max(map(abs, point.multipliers))
        limit = min([(reach / longest).mid(), *stops.values()])
        length = min(arb(1), limit)
        trial = moved(length)
        while trial.bound > point.bound + length * descent / 8:
            length /= 2
            trial = moved(length)
        # A tiny probability is far off in the exponent, where Newton's step falls short.
        while (
            longest * length > 0.5
            and 2 * length <= limit
            and (further := moved(2 * length)).bound < trial.bound
        ):
            length, trial = 2 * length, further
        return trial


def _feasible(problem: EntropyProblem, masses: Sequence[Fraction]) -> list[int] | None:
    """Return each row's value, up to a common factor, if `masses` is a positive solution."""
    numerators, denominator = integers(masses)
    values = [dot(row, numerators) for row in problem.rows]
    met = all(
        holds(value, "=" if equal else ">=") for value, equal in zip(values, problem.equalities, strict=True)
    )
    return values if met and min(numerators) > 0 and sum(numerators) == denominator else None


def _prove(problem: EntropyProblem, point: _Point) -> MostEntropic | None:
    # Any feasible point nearby will do, and a mass such as exp(-1e20) has no fraction that fits in memory.
    masses = [_fraction(max(mass, arb(2) ** (-2 * ctx.prec))) for mass in point.masses]
    numerators, denominator = integers(masses)
    tolerance = denominator >> ctx.prec // 2
    near = [
        i for i, row in enumerate(problem.rows) if abs(dot(row, numerators)) <= tolerance * max(map(abs, row))
    ]
    # The rows that carry the optimum come first, so that dependent ones are left out after them.
    near.sort(key=lambda i: (not problem.equalities[i], point.multipliers[i] == 0))
    basis = [near[k] for k in independent([problem.rows[i] for i in near])]
    equations = [[1] * len(masses), *(problem.rows[i] for i in basis)]
    heaviest = sorted(range(len(masses)), key=numerators.__getitem__, reverse=True)
    pivots = [heaviest[k] for k in echelon([[row[k] for k in heaviest] for row in equations])[1]]
    if len(pivots) < len(equations):
        return None
    square = Square([[row[k] for row in equations] for k in pivots])
    # Shift the heaviest classes so that the equations hold exactly.
    residuals = [denominator * (i == 0) - dot(row, numerators) for i, row in enumerate(equations)]
    shifts, scale = square.solve(residuals)
    for k, shift in zip(pivots, shifts, strict=True):
        masses[k] += Fraction(shift, scale * denominator)
    if _feasible(problem, masses) is None:
        return None
    guess = masses if len(pivots) == len(masses) else _simple(masses)
    if guess is not None and _is_optimal(problem, guess, basis, square, pivots):
        return MostEntropic(guess, Fraction(0), [])
    # Pinsker's inequality: the squared distance to the optimum is at most twice the entropy lost.
    entropy = -sum(_ball(m) * _ball(m / size).log() for m, size in zip(masses, problem.sizes, strict=True))
    radius = _fraction((2 * abs(point.bound - entropy).upper()).sqrt().upper())
    if radius > min(masses[k] for k in pivots) / 2**110:
        return None
    tight = [i for i in basis if problem.equalities[i]]
    return MostEntropic(masses, radius, tight + _provably_tight(problem, masses, radius, basis, pivots))


def _simple(masses: Sequence[Fraction]) -> list[Fraction] | None:
    """Return short fractions that are suspiciously close to the masses, if there are any."""
    guess = []
    for mass in masses:
        guess.append(mass.limit_denominator(1 << ctx.prec // 4))
        if abs(guess[-1] - mass) > Fraction(1, 1 << 5 * ctx.prec // 8):
            return None
    return guess


def _is_optimal(
    problem: EntropyProblem, masses: list[Fraction], basis: list[int], square: Square, pivots: list[int]
) -> bool:
    """Check the Karush-Kuhn-Tucker conditions exactly, at a rational point.

    Logarithms of coprime integers are independent over the rationals. So the logarithms of the
    masses are a combination of the rows just when each integer's exponents are.
    """
    values = _feasible(problem, masses)
    if values is None or any(values[i] for i in basis):
        return False
    shares = [mass / size for mass, size in zip(masses, problem.sizes, strict=True)]
    columns = [[1, *(problem.rows[i][k] for i in basis)] for k in range(len(masses))]
    multipliers = [arb(0)] * len(basis)
    for factor in _coprime_base({n for share in shares for n in (share.numerator, share.denominator)}):
        check_time()
        exponents = [
            _multiplicity(factor, s.numerator) - _multiplicity(factor, s.denominator) for s in shares
        ]
        weights, scale = square.solve([exponents[k] for k in pivots], transposed=True)
        if any(dot(weights, column) != e * scale for column, e in zip(columns, exponents, strict=True)):
            return False
        multipliers = [
            m + arb(factor).log() * w / scale for m, w in zip(multipliers, weights[1:], strict=True)
        ]
    return all(
        problem.equalities[i] or multiplier >= 0 for i, multiplier in zip(basis, multipliers, strict=True)
    )


def _coprime_base(numbers: set[int]) -> list[int]:
    """Return pairwise coprime integers of whose powers each number is a product."""
    base: list[int] = []
    waiting = sorted(numbers, reverse=True)
    while waiting:
        number = waiting.pop()
        shared = next((factor for factor in base if gcd(factor, number) > 1), None)
        if shared is not None:
            base.remove(shared)
            divisor = gcd(shared, number)
            waiting += [number // divisor, shared // divisor, divisor]
        elif number > 1:
            base.append(number)
    return base


def _multiplicity(factor: int, number: int) -> int:
    count = 0
    while number % factor == 0:
        number, count = number // factor, count + 1
    return count


def _provably_tight(
    problem: EntropyProblem, masses: list[Fraction], radius: Fraction, basis: list[int], pivots: list[int]
) -> list[int]:
    """Return the inequalities whose multipliers are surely positive, which the optimum meets exactly."""
    numerators, denominator = integers(masses)
    for i, row in enumerate(problem.rows):
        may_be_tight = dot(row, numerators) <= radius * denominator * max(map(abs, row))
        if may_be_tight and i not in basis and not problem.equalities[i]:
            # The multipliers need not be unique, so their signs prove nothing.
            return []
    error = arb(0, 1) * _ball(radius)
    logarithms = arb_mat([[((_ball(masses[k]) + error) / problem.sizes[k]).log()] for k in pivots])
    inverse = fmpz_mat([[1, *(problem.rows[i][k] for i in basis)] for k in pivots]).inv()
    multipliers = (arb_mat(inverse) * logarithms).entries()[1:]
    return [
        i
        for i, multiplier in zip(basis, multipliers, strict=True)
        if multiplier > 0 and not problem.equalities[i]
    ]
