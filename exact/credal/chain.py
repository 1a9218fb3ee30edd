"""A chain of sentences and linear steps, and how a question is pulled back through it.

Distributions are never normalised along the way. So each step is a linear map on measures, each
sentence is a homogeneous constraint, and everything is a linear form in the first measure.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from math import lcm
from typing import Any, NamedTuple

from exact.core.errors import Location
from exact.logic.formulas import ONE, TRUE, Assessment, Event, Gamble, Sentence, probability
from exact.logic.grid import Grid
from exact.solve.forms import Constraint, Form, combined


class Step(ABC):
    """A linear map that leaves mass only on the worlds of `event`, and leaves theirs in place."""

    def __init__(self, grid: Grid, event: Event) -> None:
        self.grid, self.event, self.mask = grid, event, grid.mask(event)

    @abstractmethod
    def targets(self, world: int) -> Sequence[int]:
        """Return the worlds that share this one's mass equally; none if the mass is discarded."""

    @abstractmethod
    def pull(self, form: Form) -> Form:
        """Return the form whose value before this step is that of `form` after it."""

    @abstractmethod
    def stated(self) -> dict[str, Any]:
        """Return this step as a line of a certificate."""

    def push(self, masses: Mapping[int, int]) -> tuple[dict[int, int], int]:
        """Return the masses after this step, over a common denominator, and that denominator."""
        routes = [(mass, targets) for world, mass in masses.items() if (targets := self.targets(world))]
        denominator = lcm(*(len(targets) for _, targets in routes))
        moved: dict[int, int] = {}
        for mass, targets in routes:
            share = mass * (denominator // len(targets))
            for target in targets:
                moved[target] = moved.get(target, 0) + share
        return moved, denominator


class Taken(NamedTuple):
    """A step, and the line that asked for it."""

    step: Step
    location: Location | None = None
    # How the line was written, if that is not the step itself.
    text: str = ""


Line = Sentence | Taken


class Stage(NamedTuple):
    """The point that some steps have reached."""

    grid: Grid
    steps: tuple[Step, ...] = ()

    def pull(self, form: Form) -> Form:
        for step in reversed(self.steps):
            form = step.pull(form)
        return form

    def push(self, masses: Mapping[int, int]) -> tuple[Mapping[int, int], int]:
        denominator = 1
        for step in self.steps:
            masses, factor = step.push(masses)
            denominator *= factor
        return masses, denominator

    def mass(self, mask: int) -> Form:
        """Return the form that gives the mass of these worlds at this stage."""
        form = {mask: ONE} if mask else {}
        return self.grid.remember((self.steps, mask), lambda: self.pull(form)) if self.steps else form

    def form(self, gamble: Gamble, given: Event = TRUE) -> Form:
        within = self.grid.mask(given)
        return combined((c, self.mass(self.grid.mask(event) & within)) for c, event in gamble)

    def constraint(self, assessment: Assessment) -> Constraint:
        def build() -> Constraint:
            gamble, given, relation, bound = assessment
            form = self.form((*gamble, (-bound, TRUE)), given)
            return Constraint(combined([(-1, form)]) if "<" in relation else form, relation.replace("<", ">"))

        return self.grid.remember((self.steps, assessment), build)

    def positive(self, event: Event = TRUE) -> Constraint:
        return self.grid.remember(
            (self.steps, "positive", event), lambda: self.constraint(probability(event, ">", 0))
        )


class Chain:
    """Sentences and steps, in the order in which they were stated."""

    def __init__(self, grid: Grid, lines: Sequence[Line] = ()) -> None:
        self.grid, self.lines = grid, tuple(lines)
        self.stage = Stage(grid)
        # Each sentence with its stage, by its position among the lines.
        self.sentences: dict[int, tuple[Sentence, Stage]] = {}
        for position, line in enumerate(self.lines):
            if isinstance(line, Sentence):
                self.sentences[position] = line, self.stage
            else:
                self.stage = Stage(grid, (*self.stage.steps, line.step))

    def then(self, *lines: Line) -> Chain:
        return Chain(self.grid, (*self.lines, *lines))

    @cached_property
    def groups(self) -> dict[int, list[Constraint]]:
        """Each sentence's constraints on the first measure."""
        return {
            position: [stage.constraint(assessment) for assessment in sentence.assessments]
            for position, (sentence, stage) in self.sentences.items()
        }

    @cached_property
    def constraints(self) -> list[Constraint]:
        return [constraint for group in self.groups.values() for constraint in group]

    @property
    def latest(self) -> list[Sentence]:
        """The sentences after the last step, which speak of the members themselves."""
        return [sentence for sentence, stage in self.sentences.values() if stage == self.stage]

    @cached_property
    def closed(self) -> bool:
        """Whether no sentence is strict."""
        return all("=" in a.relation for sentence, _ in self.sentences.values() for a in sentence.assessments)
