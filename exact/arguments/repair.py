"""What to do about inconsistent sentences: list their conflicts, or move them as little as will do."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple, cast

from exact.core.deadline import check_time
from exact.core.errors import InputError, Location, Unknown
from exact.core.numbers import written
from exact.credal.answers import Answer, Culprit
from exact.credal.chain import Step
from exact.credal.linear import LinearEngine
from exact.credal.sets import CredalSet, require_beliefs
from exact.logic.formulas import ONE, TRUE, Assessment, Sentence, Variable, indicator, takes
from exact.logic.grid import Grid
from exact.logic.writing import sentence_text
from exact.solve import lp
from exact.solve.forms import Constraint, Form, Measure, combined, holds

MAX_CONFLICTS = 10_000


class Move(NamedTuple):
    stated: str
    moved: str
    location: Location | None


@dataclass(frozen=True, eq=False, repr=False)
class Repair(Answer):
    """The least total violation; all the sentences, made consistent at that cost; and those that moved."""

    cost: Fraction
    sentences: tuple[str, ...]
    moves: tuple[Move, ...]

    def __str__(self) -> str:
        return written(self.cost)


@dataclass(frozen=True, eq=False, repr=False)
class Conflicts(Answer):
    """A sequence of minimal conflicts, the shortest first."""

    listed: tuple[tuple[Culprit, ...], ...]

    def __iter__(self) -> Iterator[tuple[Culprit, ...]]:
        return iter(self.listed)

    def __len__(self) -> int:
        return len(self.listed)

    def __str__(self) -> str:
        return str(len(self))


def _linear(beliefs: CredalSet, what: str) -> LinearEngine:
    require_beliefs(beliefs)
    beliefs._held.require_convex(what)
    if beliefs._origin or not isinstance(engine := beliefs._engine, LinearEngine):
        fix = "ask before the step that starts a new set"
        raise InputError(None, f"{what} needs the sentences as they were stated", fix)
    return engine


def conflicts(beliefs: CredalSet) -> Conflicts:
    """Return every minimal set of lines that cannot hold together.

    >>> found = conflicts(CredalSet("P(a) >= 0.8", "P(a) <= 0.5", "P(a or b) <= 0.7"))
    >>> [[culprit.text for culprit in conflict] for conflict in found]
    [['P(a) >= 4/5', 'P(a) <= 1/2'], ['P(a) >= 4/5', 'P(a or b) <= 7/10']]

    Source: Liffiton, Previti, Malik and Marques-Silva (2016), Fast, flexible MUS enumeration.
    """
    from exact.solve.sat import Solver

    engine = _linear(beliefs, "'conflicts'")

    def answer() -> Conflicts:
        chain, solver, found = engine.chain, Solver(), list[list[int]]()
        dropped, fixed = (
            {position: solver.new() for position in chain.groups},
            [*chain.links, engine.stage.positive()],
        )
        while (model := solver.solve()) is not None:
            kept = {
                position: group for position, group in chain.groups.items() if dropped[position] not in model
            }
            if isinstance(outcome := lp.minimal_conflict(kept, fixed, engine.find), lp.Conflict):
                found.append(outcome.groups)
                solver.add([dropped[position] for position in outcome.groups])
            else:
                solver.add([-variable for position, variable in dropped.items() if position not in kept])
            if len(found) > MAX_CONFLICTS:
                raise Unknown(f"there are over {MAX_CONFLICTS:,} minimal conflicts")
        if found == [[]]:
            return Conflicts((engine.consistent.conflict,), backing=engine.unchecked)
        ordered = sorted(found, key=lambda conflict: (len(conflict), conflict))
        return Conflicts(tuple(map(engine._culprits, ordered)), backing=engine.unchecked)

    return beliefs._ask(lambda: "conflicts", answer)


def _least_violation(engine: LinearEngine, movable: Sequence[Constraint]) -> tuple[Fraction, Measure] | None:
    chain, grid, unit = engine.chain, engine.chain.grid, engine.stage.positive().form
    sides = [combined([(sign, c.form)]) for c in movable for sign in ((1, -1) if c.relation == "=" else (1,))]
    moving = set(movable)
    fixed = [constraint for constraint in chain.constraints if constraint not in moving]
    if grid.listed:
        slacks: list[Form] = [{1 << chain.width + k: ONE} for k in range(len(sides))]
    else:
        # There are no columns but worlds, so each violation is a multiple of a new atom's probability.
        atoms = [Variable(f"\0{k}") for k in range(len(sides))]
        slacks = [
            {takes(atom, "1"): sum(map(abs, side.values()), ONE)}
            for atom, side in zip(atoms, sides, strict=True)
        ]
    rows = [
        *fixed,
        *(
            Constraint(combined([(1, side), (1, slack)]), ">=")
            for side, slack in zip(sides, slacks, strict=True)
        ),
    ]
    cost = combined((1, slack) for slack in slacks)
    if grid.listed:
        least = lp.minimise(cost, unit, rows, chain.columns | (1 << len(sides)) - 1 << chain.width)
        return least and (least.value, {j: mass for j, mass in least.measure.items() if j < chain.width})
    from exact.solve.layout import Layout

    if grid.ontology.roles or grid.ontology.has_assertions:
        grid.require_listed("'repair'")
    if (
        least := Layout(Grid([*atoms, *grid.variables], grid.facts, listed=False)).minimise(cost, unit, rows)
    ) is None:
        return None
    measure: dict[int, Fraction] = {}
    for world, mass in least.measure.items():
        measure[world % grid.size] = measure.get(world % grid.size, 0) + mass
    return least.value, measure


def repair(beliefs: CredalSet) -> Repair:
    """Return the least total by which a distribution must miss the sentences, multiplied out.

    >>> answer = repair(CredalSet("P(a) >= 0.8", "P(a or b) <= 0.7", "P(a or b) <= 0.75"))
    >>> answer.cost, [move.moved for move in answer.moves]
    (Fraction(1, 10), ['P(a) >= 7/10'])

    Source: Potyka (2014), Linear programs for measuring inconsistency in probabilistic logics.
    """
    engine = _linear(beliefs, "'repair'")
    chain, steps = engine.chain, engine.stage.steps
    # Conditioning rescales, so what it follows cannot be weighed against what follows it.
    movable = {
        position: stated
        for position, stated in chain.sentences.items()
        if not any(isinstance(step, Step) and step.discards for step in steps[len(stated[1].steps) :])
    }

    def answer() -> Repair:
        lines, cost = dict(enumerate(chain.lines)), Fraction(0)
        if engine.member is None:
            if (least := _least_violation(engine, [c for i in movable for c in chain.groups[i]])) is None:
                raise _without(engine, movable).no_answer(TRUE)
            cost, value = least[0], engine.valuation(least[1])
            for position, (sentence, stage) in movable.items():
                check_time()
                moved = (
                    _met(a, value(stage.form(a.gamble, a.given)), value(stage.form(indicator(a.given))))
                    for a in sentence.assessments
                )
                lines[position] = replace(sentence, assessments=tuple(moved))
        texts = {position: _texts(cast(Sentence, lines[position])) for position in movable}
        moves = (
            Move(sentence_text(stated), "; ".join(texts[position]), stated.location)
            for position, (stated, _) in movable.items()
            if lines[position] != stated
        )
        notes = []
        if len(movable) < len(chain.sentences):
            notes.append("sentences before 'condition on' stay as they are")
        if engine.member is None and not chain.closed:
            notes.append("strict bounds are read as weak, and made so where they are met only just")
        listed = tuple(text for each in texts.values() for text in each)
        return Repair(cost, listed, tuple(moves), notes=tuple(notes), backing=engine.unchecked)

    return beliefs._ask(lambda: "repair", answer)


def _without(engine: LinearEngine, positions: Container[int]) -> LinearEngine:
    return engine.with_lines(
        [line for position, line in enumerate(engine.chain.lines) if position not in positions]
    )


def _met(assessment: Assessment, total: Fraction, weight: Fraction) -> Assessment:
    """Move a bound just far enough for a distribution with this `total` on a condition of this `weight`."""
    _, _, relation, bound = assessment
    excess = total - bound * weight
    if holds(-excess if "<" in relation else excess, relation.replace("<", ">")):
        return assessment
    return assessment._replace(relation=relation.rstrip("=") + "=", bound=total / weight if excess else bound)


def _texts(sentence: Sentence) -> list[str]:
    """A sentence whose condition has become impossible is split, since its 'and' would presuppose that."""
    if all(assessment.relation == ">" for assessment in sentence.assessments[len(sentence.stated) :]):
        return [sentence_text(sentence)]
    return [sentence_text(Sentence((assessment,))) for assessment in sentence.stated]
