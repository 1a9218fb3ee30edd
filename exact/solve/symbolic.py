"""Runs ordinary code on symbols, along every path that real numbers can take.

A comparison of symbols gives a plain Boolean. Z3 says which outcomes are possible; if both are, the
code is later run again for the other. Raw Z3 terms are never handed out, since `bool(x == 0)` on
one of those is silently False.
"""

import operator
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import takewhile
from numbers import Number
from typing import Any, NoReturn

import z3

from exact.core.deadline import check_time, time_left
from exact.core.errors import Unknown
from exact.core.numbers import Symbolic, rational, written

MAX_PATHS = 10_000
# Z3 can search for ever on polynomials, so one question gets this many seconds at most.
MAX_SECONDS = 60
_QUICK_MILLISECONDS = 20

Term = Any


class Symbol(Symbolic):
    """A quotient of two polynomials, whose denominator is positive on this path."""

    def __init__(self, path: Path, top: Term, bottom: Term | None = None) -> None:
        self._path, self._top, self._bottom = path, top, bottom

    def _lift(self, other: object) -> Symbol | None:
        if isinstance(other, Symbol):
            if other._path is not self._path:
                raise Unknown("a symbol was kept from one run of the claim to the next")
            return other
        if isinstance(other, Fraction | int):
            return Symbol(self._path, z3.RealVal(written(other)))
        if isinstance(other, Number):
            # Python rounds the listed cases, or compares them by value, so the two runs would differ.
            self._refuse()
        return None

    def _over_common(self, other: Symbol) -> tuple[Term, Term, Term | None]:
        mine, theirs = self._bottom, other._bottom
        if mine is theirs or (mine is not None and theirs is not None and mine.eq(theirs)):
            return self._top, other._top, mine
        return _times(self._top, theirs), _times(other._top, mine), _times(mine, theirs)

    def __add__(self, other: object) -> Symbol:
        if (term := self._lift(other)) is None:
            return NotImplemented
        left, right, bottom = self._over_common(term)
        return Symbol(self._path, z3.simplify(left + right), bottom)

    def __mul__(self, other: object) -> Symbol:
        if (factor := self._lift(other)) is None:
            return NotImplemented
        return Symbol(self._path, z3.simplify(self._top * factor._top), _times(self._bottom, factor._bottom))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Symbol:
        return self * -1

    def __pos__(self) -> Symbol:
        return self

    def __abs__(self) -> Symbol:
        return -self if self < 0 else self

    def __sub__(self, other: Any) -> Symbol:
        return self.__add__(-other)

    def __rsub__(self, other: object) -> Symbol:
        return -self + other

    def __pow__(self, exponent: int) -> Symbol:
        power = self * 0 + 1
        for _ in range(abs(operator.index(exponent))):
            power *= self
        return power if exponent >= 0 else 1 / power

    def __truediv__(self, other: object) -> Symbol:
        return NotImplemented if (divisor := self._lift(other)) is None else divisor.__rtruediv__(self)

    def __rtruediv__(self, other: object) -> Symbol:
        sign = 1 if self > 0 else -1 if self < 0 else 0
        if not sign:
            raise ZeroDivisionError("division by zero")
        return (
            Symbol(self._path, _times(z3.RealVal(sign), self._bottom), z3.simplify(sign * self._top)) * other
        )

    def _compare(self, relation: Callable[[Term, Term], Term], other: object) -> bool:
        if (side := self._lift(other)) is None:
            return NotImplemented  # type: ignore[no-any-return]
        left, right, _ = self._over_common(side)
        return self._path.decide(relation(z3.simplify(left - right, som=True), 0))

    def __lt__(self, other: object) -> bool:
        return self._compare(operator.lt, other)

    def __le__(self, other: object) -> bool:
        return self._compare(operator.le, other)

    def __gt__(self, other: object) -> bool:
        return self._compare(operator.gt, other)

    def __ge__(self, other: object) -> bool:
        return self._compare(operator.ge, other)

    def __eq__(self, other: object) -> bool:
        return self._compare(operator.eq, other)

    def __bool__(self) -> bool:
        return self != 0

    def _refuse(self, *_: object) -> NoReturn:
        # Remembered, so that code which catches the exception cannot go on to a proof.
        self._path.refusal = "it needs a number's actual value: for an LP, a set, a key, a float or text"
        raise TypeError(self._path.refusal)

    __hash__ = __float__ = __int__ = __index__ = __round__ = __floor__ = __ceil__ = _refuse
    __repr__ = __format__ = __reduce__ = _refuse
    numerator = denominator = property(_refuse)

    @staticmethod
    def least(values: Sequence[Any]) -> Symbol:
        smallest: Symbol = next(value for value in values if isinstance(value, Symbol))
        for other in (lifted for value in values if (lifted := smallest._lift(value)) is not None):
            left, right, bottom = smallest._over_common(other)
            smallest = Symbol(
                smallest._path, left if left.eq(right) else z3.If(left <= right, left, right), bottom
            )
        return smallest


def _times(first: Term | None, second: Term | None) -> Term:
    return first if second is None else second if first is None else first * second


class Path:
    """One run. It repeats the `planned` outcomes, and from there on takes the first that is possible."""

    def __init__(self, search: Search, planned: Sequence[tuple[Term, bool, bool]]) -> None:
        self.search, self.refusal = search, ""
        # Each comparison, its outcome, and whether the other was possible too.
        self.steps = list(planned)
        self.taken = 0
        self.variables: list[Term] = []
        self.conditions: list[Term] = []
        self.known: dict[int, bool] = {}

    def fresh(self) -> Any:
        self.variables.append(z3.Real(f"x{len(self.variables)}"))
        return Symbol(self, self.variables[-1])

    def require(self, value: Any) -> None:
        """Make it part of the scope that `value` is not negative."""
        if isinstance(value, Symbol):
            self.conditions.append(value._top >= 0)
        elif value < 0:
            self.conditions.append(z3.BoolVal(False))

    def decide(self, comparison: Term) -> bool:
        condition = z3.simplify(comparison)
        if z3.is_true(condition) or z3.is_false(condition):
            return bool(z3.is_true(condition))
        if condition.get_id() in self.known:
            return self.known[condition.get_id()]
        if self.taken == len(self.steps):
            can_fail = self.search.possible([*self.conditions, z3.Not(condition)])
            can_hold = not can_fail or self.search.possible([*self.conditions, condition])
            if can_fail and can_hold:
                self.search.waiting.append([*self.steps, (condition, False, True)])
            self.steps.append((condition, can_hold, can_fail and can_hold))
        planned, outcome, forked = self.steps[self.taken]
        if not planned.eq(condition) and self.search.differ(planned, condition):
            self.refusal = "it does not make the same comparisons each time it runs"
            raise Unknown(self.refusal)
        self.steps[self.taken], self.taken = (condition, outcome, forked), self.taken + 1
        self.conditions += [condition if outcome else z3.Not(condition)] * forked
        self.known[condition.get_id()] = outcome
        return outcome

    def example(self) -> list[Fraction] | None:
        """Return values that take this path, rounded if Z3's are irrational; None if it finds none."""
        solver = real_solver(self.conditions)
        if solver.check() != z3.sat:
            return None
        values = (solver.model().eval(variable, model_completion=True) for variable in self.variables)
        return [rational((v.approx(20) if z3.is_algebraic_value(v) else v).as_string()) for v in values]

    def script(self) -> str:
        return _script(self.conditions, "sat")


class Search:
    """Yields paths until all are taken. What Z3 ruled out along the way is the proof that none is missing."""

    def __init__(self) -> None:
        self.waiting: list[list[tuple[Term, bool, bool]]] = [[]]
        self.impossible: list[list[Term]] = []
        self._incremental, self._asserted = z3.SimpleSolver(), list[Term]()
        self._incremental.set(timeout=_QUICK_MILLISECONDS)

    def paths(self) -> Iterator[Path]:
        for _ in range(MAX_PATHS):
            if not self.waiting:
                return
            yield Path(self, self.waiting.pop())
        raise Unknown(f"the claim splits into more than {MAX_PATHS:,} cases")

    def possible(self, conditions: list[Term]) -> bool:
        """Return False only if Z3 shows it. A path that may be impossible is still followed."""
        status = self._quick_check(conditions)
        if (real_solver(conditions).check() if status == z3.unknown else status) != z3.unsat:
            return True
        self.impossible.append(conditions)
        return False

    def _quick_check(self, conditions: list[Term]) -> Any:
        """Most questions are easy, and share all but their last conditions with the one before."""
        check_time()
        pairs = zip(self._asserted, conditions, strict=False)
        shared = sum(1 for _ in takewhile(lambda pair: pair[0].eq(pair[1]), pairs))
        self._incremental.pop(len(self._asserted) - shared)
        for condition in conditions[shared:]:
            self._incremental.push()
            self._incremental.add(condition)
        self._asserted = conditions
        return self._incremental.check()

    def differ(self, first: Term, second: Term) -> bool:
        """Z3 may order a sum's terms otherwise on another run."""
        return bool(real_solver([first != second]).check() != z3.unsat)

    def scripts(self) -> list[str]:
        return [_script(conditions, "unsat") for conditions in self.impossible]


def real_solver(conditions: Sequence[Term]) -> Any:
    check_time()
    solver = z3.SolverFor("QF_NRA")
    solver.set(timeout=int(1000 * min(time_left(), MAX_SECONDS)) + 1)
    solver.add(*conditions)
    return solver


def _script(conditions: Sequence[Term], status: str) -> str:
    solver = z3.Solver()
    solver.add(*conditions)
    return f"(set-logic QF_NRA)\n(set-info :status {status})\n{solver.sexpr()}(check-sat)\n"
