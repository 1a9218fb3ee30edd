"""The set that polynomial sentences leave. It need not be convex, nor even connected.

Connectives between linear sentences are split into cases, each an LP. All else goes to the real solver.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import product
from math import prod
from time import monotonic
from typing import TYPE_CHECKING, Any, cast

from exact.core.deadline import check_time, time_left, time_limit
from exact.core.errors import Inconsistent, NoAnswer, Undefined, Unknown
from exact.core.numbers import Enclosure, Real, ends
from exact.credal.answers import Bounds, Decision
from exact.credal.cases import Case, NotLinear, TooManyCases, assessment_of, linear_cases
from exact.credal.certificates import Backing
from exact.credal.chain import Chain, Line, Stage, Taken
from exact.credal.distribution import Distribution
from exact.credal.engine import Engine, NonConvexEngine, culprits_of
from exact.credal.linear import LinearEngine
from exact.logic.formulas import (
    Event,
    Gamble,
    Polynomial,
    Sentence,
    indicator,
)
from exact.logic.nonlinear import expected, formula_of, presupposed
from exact.logic.polynomials import ZERO, Term, constant
from exact.logic.space import Space
from exact.solve.forms import Constraint, Form, Measure, whole

if TYPE_CHECKING:
    from exact.solve.polynomial import Problem, Solution

MAX_CASES = 64
# What is only a courtesy, such as making a conflict minimal, gets this many seconds, or as long as the answer took.
_SPARE = 2.0


class SolverWord:
    """Counts the times that this process took Z3's word, so that a sweep can tell without a transcript."""

    taken = 0

    @classmethod
    def take(cls, smtlib: str) -> Backing:
        cls.taken += 1
        return Backing(smtlib=smtlib)


class _Lowering:
    """Restates formulas about members as formulas about the first measure."""

    def __init__(self) -> None:
        self.forms: list[Form] = []
        self._positions: dict[frozenset[Any], int] = {}

    def mass(self, form: Form) -> Term:
        position = self._positions.setdefault(frozenset(form.items()), len(self.forms))
        self.forms += [form] * (position == len(self.forms))
        return Term("mass", (), position)

    def constraint(self, constraint: Constraint) -> Term:
        return Term(constraint.relation, (self.mass(constraint.form), ZERO))

    def term(self, term: Term, stage: Stage) -> Term:
        if term.operator != "E":
            return term._replace(parts=tuple(self.term(part, stage) for part in term.parts))
        gamble, given = term.value
        top, bottom = self.mass(stage.form(gamble, given)), stage.form(indicator(given))
        return top if bottom == {stage.grid.possible: 1} else Term("/", (top, self.mass(bottom)))


class PolynomialEngine(NonConvexEngine):
    why_not_convex = "polynomial sentences or 'independent', since the set need not be convex"

    def __init__(self, space: Space, chain: Chain, certifiable: bool) -> None:
        super().__init__(space, chain)
        self.certifiable = certifiable and chain.width == chain.grid.size
        self._formulas = {
            i: (formula_of(line, chain.grid), stage) for i, (line, stage) in chain.polynomials.items()
        }

    def keeping(self, lines: Sequence[Line]) -> PolynomialEngine:
        return PolynomialEngine(self.space, Chain(self.chain.grid, lines), self.certifiable)

    @property
    def unchecked(self) -> Backing:
        return Backing(searched=True) if self._pieces is None else super().unchecked

    def nonlinear(self, *about: Term) -> PolynomialEngine:
        return self

    def _linear_with(self, replacements: Mapping[int, Case]) -> LinearEngine:
        lines = (
            Sentence(replacements[i]) if replacements.get(i) else None if i in self._formulas else line
            for i, line in enumerate(self.chain.lines)
        )
        chain = Chain(self.chain.grid, [line for line in lines if line is not None])
        return LinearEngine(self.space, chain, self.certifiable and not replacements)

    @cached_property
    def _relaxed(self) -> LinearEngine:
        """The wider set that the linear lines leave. What fails there is refuted with a certificate."""
        return self._linear_with({})

    @cached_property
    def _pieces(self) -> list[LinearEngine] | None:
        """Linear sets whose union this is, if a few will do."""
        try:
            options = [linear_cases(formula, True, MAX_CASES) for formula, _ in self._formulas.values()]
        except NotLinear, TooManyCases:
            return None
        if prod(map(len, options)) > MAX_CASES:
            return None
        return [self._linear_with(dict(zip(self._formulas, x, strict=True))) for x in product(*options)]

    def _problem(self, lowering: _Lowering) -> Problem:
        from exact.solve.polynomial import Problem

        chain = self.chain
        chain.grid.require_listed("a sentence that multiplies or divides probabilities")
        # The divisors of lowered terms are the masses of conditions, and of all that each stage keeps.
        kept = (stage.positive() for stage in (self.stage, *(stage for _, stage in self._formulas.values())))
        conjuncts = list(map(lowering.constraint, (*chain.constraints, *kept)))
        for formula, stage in self._formulas.values():
            for part in formula.parts:
                if part.operator == ">" and part.parts[0].operator == "E" and part.parts[1] == ZERO:
                    conjuncts.append(lowering.constraint(stage.constraint(assessment_of(part))))
                else:
                    conjuncts.append(lowering.term(part, stage))
        return Problem(
            chain.grid, chain.columns, lowering.forms, Term("and", tuple(dict.fromkeys(conjuncts)))
        )

    @cached_property
    def _solution(self) -> Solution:
        from exact.solve.polynomial import Solution, decide

        if self._pieces is None:
            return Solution(None) if self._relaxed.member is None else decide(self._problem(_Lowering()))
        return Solution(next((piece.member for piece in self._pieces if piece.member is not None), None))

    @cached_property
    def member(self) -> Measure | None:
        return cast("Measure | None", self._solution.masses)

    def distribution(self, measure: Measure) -> Distribution:
        masses: Mapping[int, Real] = measure
        if not any(isinstance(mass, Enclosure) for mass in masses.values()):
            return Distribution.normalised(self.space, self.stage.push(whole(measure))[0])
        if not self.stage.steps:
            return Distribution.of(self.space, {j: p for j, p in masses.items() if j < self.chain.grid.size})
        low, high = (self._pushed({j: ends(mass)[side] for j, mass in masses.items()}) for side in (0, 1))
        least, most = sum(low.values()), sum(high.values())
        return Distribution.of(
            self.space, {j: Enclosure.around(low[j] / most, high[j] / least) for j in high}
        )

    def _pushed(self, measure: Measure) -> dict[int, Fraction]:
        moved, denominator = self.stage.push(cast(Any, measure))
        return {world: Fraction(mass) / denominator for world, mass in moved.items()}

    def _backing(self, asked: Engine, conclusion: Any) -> Backing:
        """Return what stands behind this set's solution, as the answer to a question about another."""
        masses, smtlib = self._solution
        if masses is not None and not any(isinstance(mass, Enclosure) for mass in masses.values()):
            return asked.witnessed(conclusion, cast(Measure, masses))
        return SolverWord.take(smtlib) if smtlib else self.unchecked

    @cached_property
    def consistent(self) -> Decision:
        if self._relaxed.member is None:
            return self._relaxed.consistent
        start = monotonic()
        if self.member is not None:
            return Decision(True, self.distribution(self.member), backing=self._backing(self, None))
        lines, undecided = list(self.chain.lines), False
        stop, turns = monotonic() + max(_SPARE, monotonic() - start), len(lines)
        for position in (i for i in reversed(range(turns)) if not isinstance(lines[i], Taken)):
            rest = lines[:position] + lines[position + 1 :]
            try:
                with time_limit(2 * (stop - monotonic()) / (position + 2)):
                    lines = rest if self.keeping(rest).member is None else lines
            except Unknown:
                undecided = True
        conflict = tuple(
            culprit for line in lines if not isinstance(line, Taken) for culprit in culprits_of(line)
        )
        notes = (
            "the conflict may not be minimal: the solver could not soon tell whether each line is needed",
        )
        return Decision(False, conflict=conflict, notes=notes * undecided, backing=self._backing(self, None))

    def possible(self, sentence: Sentence | Polynomial) -> Decision:
        if isinstance(sentence, Sentence) and not (wider := self._relaxed.possible(sentence)):
            return wider
        return self._seek(sentence, True)

    def entails(self, sentence: Sentence | Polynomial) -> Decision:
        if isinstance(sentence, Sentence) and (wider := self._relaxed.entails(sentence)):
            return replace(wider, notes=wider.notes or self._vacuity(_as_term(sentence)))
        return self._seek(sentence, False)

    def _seek(self, sentence: Sentence | Polynomial, truth: bool) -> Decision:
        formula = _as_term(sentence)
        sought = self._with(formula if truth else Term("not", (formula,)))
        backing = sought._backing(self, ("possible" if truth else "entails", sentence, truth))
        if sought.member is None:
            return Decision(not truth, notes=self._vacuity(formula), backing=backing)
        return Decision(truth, sought.distribution(sought.member), backing=backing)

    def _with(self, formula: Term) -> PolynomialEngine:
        return self.keeping((*self.chain.lines, Polynomial(formula)))

    def _vacuity(self, formula: Term) -> tuple[str, ...]:
        with suppress(Unknown), time_limit(_SPARE):
            if self._with(presupposed(formula)).member is None:
                if self.member is None:
                    return ("vacuously so: no distribution is left",)
                return (
                    "vacuously so: no distribution is left in which its conditions and divisors are not zero",
                )
        return ()

    def bounds(self, gamble: Gamble, given: Event) -> Bounds:
        return self.extremes(expected(gamble, given))

    def extremes(self, quantity: Term) -> Bounds:
        """Return the bounds of a quantity, over the members in which it has a value."""
        defined = self._with(presupposed(quantity))
        if defined.member is None:
            if self.member is not None:
                grounds = Decision(False, backing=defined._backing(self, None))
                raise Undefined("in every distribution, a condition or a divisor of this is zero", grounds)
            if (step := self._emptying_step) is not None:
                raise Undefined(step.failure, self.consistent)
            raise Inconsistent("no distribution satisfies the sentences", self.consistent)
        if quantity.operator == "E" and self._pieces is not None:
            found = list(self._bounds_of_pieces(quantity))
            lower, lower_open = min((each.lower, each.lower_open) for each in found)
            upper, upper_closed = max((each.upper, not each.upper_open) for each in found)
            return Bounds(lower, upper, lower_open, not upper_closed, backing=self.unchecked)
        from exact.solve.polynomial import infimum

        lowering = _Lowering()
        problem, term = defined._problem(lowering), lowering.term(quantity, self.stage)
        with time_limit(time_left() / 2):
            low = infimum(problem, term)
        high = infimum(problem, Term("*", (constant(-1), term)))
        if low is None or high is None:
            raise Unknown("a fault in exact, to be reported: the solver contradicts itself")
        open_ends = [None if end.attained is None else not end.attained for end in (low, high)]
        notes = ("whether each end is attained was not decided",) * (None in open_ends)
        notes = (*_closed_forms(low.value, -high.value), *notes)
        backing = SolverWord.take("(reset)\n".join([low.smtlib, high.smtlib]))
        return Bounds(low.value, -high.value, *open_ends, notes=notes, backing=backing)

    def _bounds_of_pieces(self, quantity: Term) -> Iterator[Any]:
        for piece in self._pieces or ():
            check_time()
            try:
                yield piece.bounds(*quantity.value)
            except NoAnswer as reason:
                if isinstance(reason, Unknown):
                    raise


def _closed_forms(lower: Real, upper: Real) -> Iterator[str]:
    named = {"value": lower} if lower == upper else {"lower end": lower, "upper end": upper}
    for name, end in named.items():
        if isinstance(end, Enclosure) and end.exact:
            yield f"the {name} is exactly {end.exact}"


def _as_term(sentence: Sentence | Polynomial) -> Term:
    if isinstance(sentence, Polynomial):
        return sentence.formula
    tests = (Term(a.relation, (expected(a.gamble, a.given), constant(a.bound))) for a in sentence.stated)
    return Term("and", tuple(tests))
