"""What every kind of credal set must answer, and the questions that follow from it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, NoReturn, cast

from exact.core.errors import Inconsistent, InputError, NoAnswer, Undefined
from exact.credal.answers import Bounds, Culprit, Decision
from exact.credal.certificates import (
    COMPUTED,
    Backing,
    Json,
    Witness,
    certified,
    question_json,
    refutation_json,
)
from exact.credal.chain import Chain, Line, Step, Taken
from exact.credal.distribution import Distribution
from exact.logic.formulas import TRUE, Event, Gamble, Masses, Polynomial, Sentence, probability
from exact.logic.grid import Grid
from exact.logic.polynomials import Term
from exact.logic.space import Space
from exact.logic.writing import assertion_lines, event_text
from exact.solve.forms import Constraint, Measure
from exact.solve.lp import Conflict, minimal_conflict
from exact.solve.simplex import Outcome

if TYPE_CHECKING:
    from exact.credal.polynomial import PolynomialEngine


class Engine(ABC):
    """The distributions that a chain leaves, of those from which it starts."""

    # Whether the chain is the user's whole problem, so that a certificate of it answers the user.
    certifiable = False

    def __init__(self, space: Space, chain: Chain) -> None:
        self.space, self.chain, self.stage = space, chain, chain.stage

    @abstractmethod
    def keeping(self, lines: Sequence[Line]) -> Engine:
        """Return the set that these lines leave, in place of the chain's, from the same start."""

    def then(self, *lines: Line) -> Engine:
        """Return the set that these further sentences and steps leave."""
        return self.keeping((*self.chain.lines, *lines))

    @property
    def spelt_out(self) -> Engine:
        """The same set, with all of its definition in its chain."""
        return self

    def nonlinear(self, *about: Term) -> PolynomialEngine:
        """Return the same set, or a marginal of it that will do for these terms, ready for polynomial questions."""
        from exact.credal.polynomial import PolynomialEngine

        return PolynomialEngine(self.space, self.linear(), self.certifiable)

    def generators(self) -> list[Mapping[int, int]] | None:
        """Return multiples of some distributions whose hull is the closure's, if they are at hand."""
        return None

    @abstractmethod
    def find(self, constraints: Sequence[Constraint]) -> Outcome:
        """Return a starting measure that meets these constraints, if any does. The chain's are not added."""

    @abstractmethod
    def distribution(self, measure: Measure) -> Distribution:
        """Return what the chain makes of a measure that `find` gave."""

    @abstractmethod
    def bounds(self, gamble: Gamble, given: Event) -> Bounds:
        """Return the tight bounds of the expectation, over the members in which `given` is possible."""

    @abstractmethod
    def linear(self) -> Chain:
        """Return a chain that leaves this same set, starting from all distributions."""

    def require_convex(self, what: str) -> None:  # noqa: B027
        """Refuse a question that only a convex set can answer."""

    def backing(self, write: Callable[[], tuple[Json, Json]]) -> Backing:
        if not (self.certifiable and self._checkable):
            return self.unchecked
        return Backing(lambda: certified(self.chain, *write()), searched=not self.chain.grid.listed)

    def witnessed(
        self, question: tuple[str, Sentence | Polynomial, bool] | None, measure: Measure
    ) -> Backing:
        """Back the answer that a member shows: to `possible` or `entails`, or without a question to `consistent`."""

        def write() -> tuple[Json, Json]:
            evidence = {"witness": Witness(self.chain.grid, measure)}
            return {"kind": "consistent"} if question is None else question_json(*question), evidence

        return self.backing(write)

    @property
    def unchecked(self) -> Backing:
        return COMPUTED if self.chain.grid.listed else Backing(searched=True)

    @property
    def _checkable(self) -> bool:
        """The checker knows neither roles nor individuals, so it can follow only where they change nothing."""
        grid = self.chain.grid
        if grid.ontology.roles or grid.individual:
            return False
        if not grid.ontology.has_assertions:
            return True
        from exact.solve.search import search_of

        return search_of(grid).assertions_hold

    @cached_property
    def member(self) -> Measure | None:
        return self.find([*self.chain.constraints, self.stage.positive()]).measure

    def require_member(self) -> Measure:
        if self.member is None:
            raise self.no_answer(TRUE)
        return self.member

    def no_answer(self, given: Event) -> NoAnswer:
        """Say why no member gives `given` any probability."""
        if self.member is not None:
            grounds = self.possible(Sentence((probability(given, ">", 0),)))
            return Undefined(f"every distribution gives {event_text(given)} probability 0", grounds)
        if (step := self._emptying_step) is not None:
            return Undefined(step.failure, self.consistent)
        return Inconsistent("no distribution satisfies the sentences", self.consistent)

    @cached_property
    def _emptying_step(self) -> Step | None:
        """The step that leaves nothing of a set that had members, if there is one."""
        for position, line in enumerate(self.chain.lines):
            if isinstance(line, Taken) and isinstance(line.step, Step):
                if self.keeping(self.chain.lines[:position]).member is None:
                    return None
                if self.keeping(self.chain.lines[: position + 1]).member is None:
                    return line.step
        return None

    @cached_property
    def consistent(self) -> Decision:
        if (member := self.member) is None:
            return self._conflict()
        return Decision(True, self.distribution(member), backing=self.witnessed(None, member))

    def _conflict(self) -> Decision:
        groups, fixed = self.chain.groups, [*self.chain.links, self.stage.positive()]
        conflict, without = cast(Conflict, minimal_conflict(groups, fixed, self.find))

        def write() -> tuple[Json, Json]:
            multipliers = self.find(
                [*(c for position in conflict for c in groups[position]), *fixed]
            ).multipliers
            witnesses = [Witness(self.chain.grid, measure) for measure in without]
            evidence = {"multipliers": refutation_json(multipliers), "without": witnesses}
            return {"kind": "inconsistent", "conflict": conflict}, evidence

        blamed = None if conflict else contradictions(self.chain.grid)
        return replace(
            Decision(False, conflict=self._culprits(conflict)) if blamed is None else blamed,
            backing=self.backing(write),
        )

    def _culprits(self, conflict: Sequence[int]) -> tuple[Culprit, ...]:
        """Name the lines. Steps are the background, unless they leave no mass at all."""
        grid, lines = self.chain.grid, self.chain.lines
        constraints = [constraint for position in conflict for constraint in self.chain.groups[position]]
        constraints += self.chain.links
        blamed = list(conflict)
        if self.find([*constraints, Chain(grid).stage.positive()]).measure is not None:
            blamed.append(
                next(
                    position
                    for position, line in enumerate(lines)
                    if isinstance(line, Taken)
                    and self.find([*constraints, Chain(grid, lines[: position + 1]).stage.positive()]).measure
                    is None
                )
            )
        return tuple(culprit for position in sorted(blamed) for culprit in culprits_of(lines[position]))

    def possible(self, sentence: Sentence) -> Decision:
        return self._decide("possible", sentence, [[self.stage.constraint(a) for a in sentence.assessments]])

    def entails(self, sentence: Sentence) -> Decision:
        denials = (denial for assessment in sentence.assessments for denial in assessment.negations())
        return self._decide("entails", sentence, [[self.stage.constraint(denial)] for denial in denials])

    def _decide(self, kind: str, sentence: Sentence, cases: list[list[Constraint]]) -> Decision:
        """Look for a member that meets one of the cases, and in which the sentence's conditions are possible."""
        premises = [*self.chain.constraints, *(self.stage.positive(a.given) for a in sentence.assessments)]
        refutations = []
        for case in cases:
            measure, multipliers = self.find([*premises, *case])
            if measure is not None:
                break
            refutations.append(multipliers)
        holds = (measure is not None) == (kind == "possible")

        def write() -> tuple[Json, Json]:
            conclusion = question_json(kind, sentence, holds)
            if measure is None:
                return conclusion, {"refutations": list(map(refutation_json, refutations))}
            return conclusion, {"witness": Witness(self.chain.grid, measure)}

        notes: tuple[str, ...] = ()
        if measure is None and self.member is None:
            notes = ("vacuously so: no distribution is left",)
        elif measure is None and sentence.conditions and self.find(premises).measure is None:
            notes = ("vacuously so: its condition has probability 0 in every distribution",)
        witness = None if measure is None else self.distribution(measure)
        return Decision(holds, witness, notes=notes, backing=self.backing(write))

    @property
    def notes(self) -> tuple[str, ...]:
        """Remarks that bear on every answer about this set."""
        return ()


class NonConvexEngine(Engine):
    """A set that no LP describes."""

    # Completes "... is not supported with".
    why_not_convex: str

    def require_convex(self, what: str) -> NoReturn:
        raise InputError(
            None,
            f"{what} is not supported with {self.why_not_convex}",
            "ask for bounds or a table, or put 'majorize' before this line",
        )

    def linear(self) -> Chain:
        self.require_convex("this")

    def find(self, constraints: Sequence[Constraint]) -> Outcome:
        self.require_convex("this")


def contradictions(grid: Grid) -> Decision | None:
    from exact.solve.search import contradictory_facts, search_of

    if (found := contradictory_facts(grid)) is None:
        return None
    facts, minimal = found
    culprits = [Culprit(f"fact {event_text(fact.event)}", fact.location) for fact in facts]
    if grid.ontology.has_assertions and search_of(grid).reasoner.satisfiable([]):
        culprits.append(Culprit("the ontology's assertions about individuals", None))
    notes = ("the facts contradict each other, and some of these may not be needed for that",) * (not minimal)
    return Decision(False, conflict=tuple(culprits), notes=notes)


def culprits_of(line: Line) -> list[Culprit]:
    if isinstance(line, Taken):
        return [Culprit(line.text or str(line.step), line.location)]
    places = [focal.location for focal in line.focal] if isinstance(line, Masses) else [line.location]
    return list(map(Culprit, assertion_lines(line), places, strict=False))
