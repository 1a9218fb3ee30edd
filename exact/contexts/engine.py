"""The set that starts from a network's distribution, or from a table's frequencies.

A question is pulled back through the steps and put to the source. Where sentences narrow the set,
it is an LP on the marginal of the variables that they and the question mention.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import prod
from typing import TYPE_CHECKING

from exact.core.errors import InputError, Unknown, some_of
from exact.core.numbers import written
from exact.credal.answers import Bounds, Culprit, Decision
from exact.credal.certificates import COMPUTED, Backing
from exact.credal.chain import Chain, Line, Step, Taken
from exact.credal.distribution import Distribution
from exact.credal.engine import Engine
from exact.credal.linear import LinearEngine
from exact.logic.formulas import (
    Event,
    Focal,
    Gamble,
    Hull,
    Masses,
    Sentence,
    indicator,
    probability,
    variables_of,
)
from exact.logic.grid import Grid
from exact.logic.polynomials import Term
from exact.logic.sources import Cases, Dependency, Network, Source
from exact.logic.space import Space
from exact.logic.writing import event_text
from exact.solve.forms import Constraint, Form, Measure, combined, holds
from exact.solve.simplex import Outcome

if TYPE_CHECKING:
    from exact.contexts.frequencies import Frequencies
    from exact.contexts.inference import Inference
    from exact.credal.polynomial import PolynomialEngine

MAX_MARGINAL = 2**12
# Up to this many worlds, a witness is over all the variables.
_FEW_WORLDS = 256


@dataclass(eq=False)
class Origin:
    """A source, the worksheet lines that state it, and how its dependencies are learnt if it is a table."""

    source: Source
    lines: tuple[str, ...]
    learn: Callable[[Cases], tuple[Dependency, ...]] | None = None

    @cached_property
    def dependencies(self) -> tuple[Dependency, ...]:
        if isinstance(self.source, Network):
            return self.source.dependencies
        return self.learn(self.source) if self.learn else ()

    @cached_property
    def model(self) -> Inference | Frequencies:
        from exact.contexts.frequencies import Frequencies
        from exact.contexts.inference import Inference

        return Inference(self.source) if isinstance(self.source, Network) else Frequencies(self.source)


@dataclass(frozen=True, eq=False, repr=False)
class Frequency(Bounds):
    """Bounds from a table. `cases` is how many of its cases surely meet the condition, and how many may."""

    cases: tuple[Fraction, Fraction] = (Fraction(0), Fraction(0))


def only_origin(origins: Sequence[Origin]) -> Origin:
    if len(origins) > 1:
        raise InputError(
            None,
            f"there are several sources, and so no one distribution: {some_of(x.source.name for x in origins)}",
            "end the query with 'from' and one of them, or ask for '? contexts'",
        )
    return origins[0]


def _opposite(form: Form) -> Form:
    return combined([(-1, form)])


class SourceEngine(Engine):
    def __init__(self, space: Space, origins: Sequence[Origin], lines: Sequence[Line] = ()) -> None:
        grid = space.grid
        unlisted = grid.remember("unlisted", lambda: Grid(grid.variables, grid.facts, listed=False))
        super().__init__(space, Chain(unlisted, [_rebound(line, unlisted) for line in lines]))
        self.origins = tuple(origins)

    @property
    def origin(self) -> Origin:
        return only_origin(self.origins)

    @property
    def unchecked(self) -> Backing:
        return COMPUTED

    @property
    def dependencies(self) -> tuple[Dependency, ...]:
        return tuple(each for origin in self.origins for each in origin.dependencies)

    def keeping(self, lines: Sequence[Line]) -> SourceEngine:
        return SourceEngine(self.space, self.origins, lines)

    def then(self, *lines: Line) -> Engine:
        steps = (line.step if isinstance(line, Taken) else line for line in lines)
        if all(isinstance(step, Sentence) or (isinstance(step, Step) and step.is_local) for step in steps):
            return super().then(*lines)
        return self.spelt_out.then(*lines)

    @cached_property
    def spelt_out(self) -> LinearEngine:
        if self.space.grid.size > MAX_MARGINAL:
            raise InputError(
                None,
                f"this needs a list of the worlds, and '{self.origin.source.name}' has over {MAX_MARGINAL:,}",
                "ask for bounds, consistency or entailment instead, or use fewer variables",
            )
        return self._over(self.space)

    def _over(self, space: Space) -> LinearEngine:
        grid, model, place = space.grid, self.origin.model, self.origin.source.location
        focal = [Focal(*each, place) for each in model.focal(grid.axes.keys() & model.axes.keys())]
        start: Line = Masses(tuple(focal))
        if all(grid.mask(each.event).bit_count() == 1 for each in focal):
            row = {grid.mask(event).bit_length() - 1: mass for event, mass, _ in focal}
            start = Hull(grid.worlds, (tuple(row.get(world, Fraction(0)) for world in grid.worlds),), place)
        lines = [start, *(_rebound(line, grid) for line in self.chain.lines)]
        return LinearEngine(space, Chain(grid, lines), certifiable=False)

    def _marginal(self, events: Iterable[Event], few: int = _FEW_WORLDS) -> LinearEngine | None:
        grid, mentioned = self.space.grid, [*events, *(fact.event for fact in self.space.grid.facts)]
        if grid.size <= min(few, _FEW_WORLDS):
            return self.spelt_out
        mentioned += [step.event for step in self.stage.steps if isinstance(step, Step)]
        mentioned += [event for sentence, _ in self.chain.sentences.values() for event in sentence.events]
        axes = sorted({grid.axes[name] for event in mentioned for name in variables_of(event)})
        fits = prod(grid.shape[axis] for axis in axes) <= MAX_MARGINAL
        return self._over(Space.of(grid.part(axes))) if fits else None

    def covers(self, *forms: Form) -> bool:
        known = self.origin.model.axes.keys()
        return all(variables_of(event) <= known for form in forms for event in form)

    def _settled(self, constraint: Constraint) -> bool | None:
        """Tell whether all that the source allows meets a constraint, or none of it does."""
        if not self.covers(constraint.form):
            return None
        model = self.origin.model
        low, high = model.least(constraint.form), -model.least(_opposite(constraint.form))
        ends = {holds(value, constraint.relation) for value in (low, high)}
        return None if len(ends) > 1 or low < 0 < high else ends.pop()

    @cached_property
    def _facts(self) -> list[Constraint]:
        start = Chain(self.chain.grid).stage
        return [start.constraint(probability(fact.event, "=", 1)) for fact in self.space.grid.facts]

    @cached_property
    def unconstrained(self) -> bool:
        """Whether the facts and sentences rule out nothing that the source allows."""
        return all(map(self._settled, (*self._facts, *self.chain.constraints)))

    def find(self, constraints: Sequence[Constraint]) -> Outcome:
        verdicts = list(map(self._settled, (*constraints, *self._facts)))
        if False in verdicts:
            return Outcome(None, [Fraction(i == verdicts.index(False)) for i in range(len(constraints))])
        if None in verdicts:
            raise self._too_wide()
        return Outcome({}, [])

    def _too_wide(self) -> Unknown:
        return Unknown(f"the lines and the query mention variables with over {MAX_MARGINAL:,} combinations")

    def distribution(self, measure: Measure) -> Distribution:
        return Distribution.normalised(Space.of(Grid(())), {0: 1})

    def linear(self) -> Chain:
        return self.spelt_out.chain

    def _blamed(self, decision: Decision) -> Decision:
        """Name the source by its own line, and not by the marginal that stood in for it."""
        if decision:
            return decision
        own = [culprit for culprit in decision.conflict if not culprit.text.startswith(("mass ", "hull "))]
        if own and self.keeping([]).member is not None:
            grid = self.space.grid
            alone = LinearEngine(self.space, Chain(grid, [_rebound(line, grid) for line in self.chain.lines]))
            if alone.member is None:
                return alone.consistent
        else:
            own = [Culprit(f"fact {event_text(event)}", place) for event, place in self.space.grid.facts]
        return replace(decision, conflict=(Culprit(self.origin.lines[-1], self.origin.source.location), *own))

    @cached_property
    def consistent(self) -> Decision:
        marginal = self._marginal(())
        return self._blamed(super().consistent if marginal is None else marginal.consistent)

    def nonlinear(self, *about: Term) -> PolynomialEngine:
        leaves = (leaf.value for term in about for leaf in term.walk() if leaf.operator == "E")
        events = [event for gamble, given in leaves for event in (given, *(each for _, each in gamble))]
        if (marginal := self._marginal(events, few=0)) is None:
            raise self._too_wide()
        return marginal.nonlinear()

    def possible(self, sentence: Sentence) -> Decision:
        return Engine.possible(self._marginal(sentence.events) or self, sentence)

    def entails(self, sentence: Sentence) -> Decision:
        return Engine.entails(self._marginal(sentence.events) or self, sentence)

    @cached_property
    def member(self) -> Measure | None:
        marginal = self._marginal(())
        return super().member if marginal is None else marginal.member

    def bounds(self, gamble: Gamble, given: Event) -> Bounds:
        model = self.origin.model
        top, bottom = self.stage.form(gamble, given), self.stage.form(indicator(given))
        if not (self.unconstrained and self.covers(top, bottom)):
            if self.member is None:
                raise self.no_answer(given)
            if (marginal := self._marginal([given, *(event for _, event in gamble)])) is None:
                raise self._too_wide()
            return marginal.bounds(gamble, given)
        if (lower := model.least_ratio(top, bottom)) is None:
            raise self.no_answer(given)
        if not isinstance(cases := self.origin.source, Cases):
            return Bounds(lower, lower)
        upper = -(model.least_ratio(_opposite(top), bottom) or Fraction(0))
        total = sum(cases.counts.tolist()) * cases.unit
        surely, perhaps = model.least(bottom) * total, -model.least(_opposite(bottom)) * total
        behind = written(surely) if surely == perhaps else f"{written(surely)} to {written(perhaps)}"
        note = f"from {behind} of the {written(total)} cases in {cases.name}"
        return Frequency(lower, upper, cases=(surely, perhaps), notes=(note,))

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(note for origin in self.origins for note in origin.source.notes)


def _rebound(line: Line, grid: Grid) -> Line:
    if isinstance(line, Taken) and isinstance(line.step, Step) and line.step.grid is not grid:
        return line._replace(step=line.step.on(grid))
    return line
