"""A chain of sentences and linear steps, and how a question is pulled back through it.

Distributions are never normalised along the way. So each step is a linear map on measures, each
sentence is a homogeneous constraint, and everything is a linear form in the first measure. Its
columns are the worlds, and after them any that `mass`, `hull` and `distort` add.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from math import lcm
from typing import Any, NamedTuple

from exact.core.errors import Location
from exact.credal.constraints import constraint
from exact.credal.distortion import Distortion
from exact.credal.mixtures import mixture_constraints
from exact.logic.formulas import (
    ONE,
    TRUE,
    Assertion,
    Assessment,
    Event,
    Gamble,
    Hull,
    Independence,
    Masses,
    Polynomial,
    Sentence,
    probability,
)
from exact.logic.grid import Grid, Region
from exact.logic.parameters import Varying
from exact.logic.writing import event_text
from exact.solve.forms import Constraint, Form, combined


class Step(ABC):
    """A linear map that leaves mass only on the worlds of `event`, and leaves theirs in place."""

    # Whether it changes only the event's own variables, and those that facts tie to them.
    is_local = True
    discards = False

    def __init__(self, grid: Grid, event: Event) -> None:
        self.grid, self.event, self.mask = grid, event, grid.region(event)

    @property
    def failure(self) -> str:
        """Why nothing is left, if this step leaves nothing."""
        return f"{event_text(self.event)} is impossible where it is observed"

    @abstractmethod
    def on(self, grid: Grid) -> Step:
        """Return the same step for other worlds, which have all the variables that it changes."""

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
        routes = [
            (mass, targets)
            for column, mass in masses.items()
            if (
                targets := (column,)
                if self.grid.listed and column >= self.grid.size
                else self.targets(column)
            )
        ]
        denominator = lcm(*(len(targets) for _, targets in routes))
        moved: dict[int, int] = {}
        for mass, targets in routes:
            share = mass * (denominator // len(targets))
            for target in targets:
                moved[target] = moved.get(target, 0) + share
        return moved, denominator


def merged(masses: Mapping[int, int], size: int) -> dict[int, int]:
    """Add up the worlds that differ only in restrictions on roles."""
    total: dict[int, int] = {}
    for world, mass in masses.items():
        total[world % size] = total.get(world % size, 0) + mass
    return total


class Taken(NamedTuple):
    """A step, and the line that asked for it."""

    step: Step | Distortion
    location: Location | None = None
    # How the line was written, if that is not the step itself.
    text: str = ""


Line = Sentence | Polynomial | Masses | Hull | Independence | Taken


class Stage(NamedTuple):
    """The point that some steps have reached."""

    grid: Grid
    steps: tuple[Step | Distortion, ...] = ()

    @property
    def only_conditions(self) -> bool:
        return all(isinstance(step, Step) and step.discards for step in self.steps)

    def pull(self, form: Form) -> Form:
        for position, step in reversed(list(enumerate(self.steps))):
            extra = {mask: c for mask, c in form.items() if self.grid.listed and mask > self.grid.everything}
            pulled = step.pull({mask: c for mask, c in form.items() if mask not in extra} if extra else form)
            form = combined([(1, extra), (1, pulled)]) if extra else pulled
            if isinstance(step, Distortion) and isinstance(step.radius, Varying):
                # The other steps take only fractions, so they see one table at a time.
                before = Stage(self.grid, self.steps[:position])
                return combined((c, before.mass(mask)) for mask, c in form.items())
        return form

    def push(self, masses: Mapping[int, int]) -> tuple[Mapping[int, int], int]:
        denominator = 1
        for step in self.steps:
            masses, factor = step.push(masses)
            denominator *= factor
        if not self.grid.listed:
            return merged(masses, self.grid.size), denominator
        return {j: mass for j, mass in masses.items() if j < self.grid.size}, denominator

    def mass(self, mask: Region) -> Form:
        """Return the form that gives the mass of these worlds at this stage."""
        form = {mask: ONE} if mask else {}
        return self.grid.remember((self.steps, mask), lambda: self.pull(form)) if self.steps else form

    def form(self, gamble: Gamble, given: Event = TRUE) -> Form:
        grid, within = self.grid, self.grid.region(given)
        return combined((c, self.mass(grid.meet(grid.region(event), within))) for c, event in gamble)

    def constraint(self, assessment: Assessment) -> Constraint:
        def build() -> Constraint:
            gamble, given, relation, bound = assessment
            form = self.form((*gamble, (-bound, TRUE)), given)
            return constraint(combined([(-1, form)]) if "<" in relation else form, relation.replace("<", ">"))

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
        self.polynomials: dict[int, tuple[Polynomial | Independence, Stage]] = {}
        self._mixtures: dict[int, list[Constraint]] = {}
        # What ties the columns of distortions to the measure that they distort.
        self.links: list[Constraint] = []
        self.width, self.columns = grid.size, grid.possible if grid.listed else 0
        for position, line in enumerate(self.lines):
            if isinstance(line, Sentence):
                self.sentences[position] = line, self.stage
            elif isinstance(line, Polynomial | Independence):
                self.polynomials[position] = line, self.stage
            elif isinstance(line, Masses | Hull):
                grid.require_listed("'mass' or 'hull'", line.location)
                self._mixtures[position], count = mixture_constraints(line, grid, self.stage.mass, self.width)
                self.columns |= (1 << count) - 1 << self.width
                self.width += count
            elif isinstance(line, Taken):
                before, self.stage = self.stage, Stage(grid, (*self.stage.steps, line.step))
                if isinstance(line.step, Distortion):
                    self.links += line.step.constraints(before.mass, self.stage.mass)
                    self.columns |= sum(grid.possible << start for start in line.step.starts)
                    self.width = line.step.starts.stop

    @property
    def plain(self) -> bool:
        """Whether there are only sentences, so that the constraints speak of the members themselves."""
        return len(self.sentences) == len(self.lines)

    def then(self, *lines: Line) -> Chain:
        return Chain(self.grid, (*self.lines, *lines))

    @cached_property
    def groups(self) -> dict[int, list[Constraint]]:
        """Each assertion's constraints on the first measure."""
        return self._mixtures | {
            position: [stage.constraint(assessment) for assessment in sentence.assessments]
            for position, (sentence, stage) in self.sentences.items()
        }

    @cached_property
    def constraints(self) -> list[Constraint]:
        return [constraint for group in self.groups.values() for constraint in group] + self.links

    @property
    def latest(self) -> list[Assertion]:
        """What is stated after the last step, and so speaks of the members themselves."""
        latest: list[Assertion] = []
        for line in self.lines:
            if isinstance(line, Taken):
                latest.clear()
            else:
                latest.append(line)
        return latest

    @property
    def bounds_events_only(self) -> bool:
        """Whether, on the face of it, the set is the core of its lower envelope."""
        return all(
            isinstance(line, Masses)
            or (
                isinstance(line, Sentence)
                and all(len(a.gamble) == 1 and a.given == TRUE for a in line.assessments)
            )
            for line in self.lines
        )

    @cached_property
    def closed(self) -> bool:
        """Whether no sentence is strict."""
        return all("=" in a.relation for sentence, _ in self.sentences.values() for a in sentence.assessments)
