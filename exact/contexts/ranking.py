"""Questions about sources: their dependencies, the best contexts, and the most probable explanation."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

from exact.contexts.sources import engine_of
from exact.core.errors import InputError, Location, suggestion
from exact.core.numbers import written
from exact.credal.answers import Answer
from exact.credal.sets import CredalSet
from exact.logic.formulas import TRUE, Event, conjuncts, indicator, variables_of
from exact.logic.grid import Grid
from exact.logic.simplify import assuming
from exact.logic.sources import Dependency
from exact.logic.writing import event_text, expectation_text, name_text, value_text

if TYPE_CHECKING:
    from exact.contexts.pool import Context, Goal

MAX_TOP = 100_000
SEARCHES = {
    "bound": "Bhatnagar's contexts, as we reconstruct them, by branch and bound",
    "a-star": "Bhatnagar's contexts, in the order of his A*, which may be wrong",
}


@dataclass(frozen=True, eq=False, repr=False)
class Contexts(Answer):
    """A sequence of contexts, each with its `merit` and its `dependencies`."""

    ranked: tuple[Context, ...]

    def __iter__(self) -> Iterator[Context]:
        return iter(self.ranked)

    def __len__(self) -> int:
        return len(self.ranked)

    def __getitem__(self, rank: int) -> Context:
        return self.ranked[rank]

    def __str__(self) -> str:
        return ", ".join(written(context.merit) for context in self) or "none"


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Answer):
    """A value for each attribute that the evidence leaves open, and their probability given the evidence."""

    values: Mapping[str, str]
    probability: Fraction

    def __str__(self) -> str:
        return (
            " and ".join(f"{name_text(x)} = {value_text(value)}" for x, value in self.values.items())
            or "true"
        )


def dependencies(beliefs: CredalSet) -> tuple[Dependency, ...]:
    """Return the dependencies of all the sources: a network's tables, and those learnt from a table.

    >>> from exact import dependency, sources
    >>> [str(each) for each in dependencies(sources(dependency("rain", rows=[[0.2, 0.8]], source="lore")))]
    ['rain, from lore']
    """
    known = engine_of(beliefs, "'dependencies'").dependencies
    return beliefs._ask(lambda: "dependencies", lambda: known)


def _observations(grid: Grid, event: Event) -> dict[str, frozenset[str]] | None:
    """Return the values that a conjunction leaves to each variable, if each of its parts is about just one."""
    observed: dict[str, frozenset[str]] = {}
    for part in conjuncts(event):
        if len(names := variables_of(part)) != 1:
            return None
        name = names.pop()
        values = observed.get(name, grid.variables[grid.axes[name]].values)
        observed[name] = frozenset(value for value in values if assuming(part, {name: value}) == TRUE)
    return observed


def goal_of(grid: Grid, event: Event, given: Event, minimizing: bool, place: Location | None = None) -> Goal:
    from exact.contexts.pool import Goal

    desired, evidence = _observations(grid, event), _observations(grid, given)
    fix = "write, say: P(d = x | e = y and f = z)"
    if desired is None or len(desired) != 1 or evidence is None:
        raise InputError(place, "contexts are for one attribute, given the values of some others", fix)
    ((name, values),) = desired.items()
    if name in evidence:
        raise InputError(place, f"'{name}' is both asked about and observed", fix)
    return Goal(name, values, evidence, not minimizing)


def require_search(using: str, top: object, place: Location | None = None) -> None:
    if using not in SEARCHES:
        fix = suggestion(using, SEARCHES, f"use one of: {', '.join(SEARCHES)}")
        raise InputError(place, f"there is no search called '{using}'", fix)
    if not isinstance(top, int) or not 1 <= top <= MAX_TOP:
        raise InputError(place, f"cannot list the top {top}", f"give a whole number from 1 to {MAX_TOP:,}")


def contexts(
    beliefs: CredalSet,
    event: str | Event,
    *,
    given: str | Event = "true",
    minimizing: bool = False,
    top: int = 1,
    using: str = "bound",
) -> Contexts:
    """Return the sufficient contexts in which `event` is most, or least, probable given some observations.

    >>> from exact import dependency, sources
    >>> priors = [dependency("d", rows=[[p, 1 - p]], source=s) for s, p in {"a": 0.25, "b": 0.5}.items()]
    >>> test = dependency("e", given="d", rows=[[0.9, 0.1], [0.1, 0.9]], source="a")
    >>> print(contexts(sources(*priors, test), "d", given="e", top=2))
    9/10, 3/4

    Source: Bhatnagar (1994), sections 5 and 6, as we reconstruct them.
    """
    from exact.contexts.a_star import a_star
    from exact.contexts.search import best_contexts

    engine = engine_of(beliefs, "'contexts'")
    require_search(using, top)
    if engine.chain.lines or beliefs.space.grid.facts:
        problem = (
            "contexts are built from dependencies alone, and this set also has facts, sentences or steps"
        )
        raise InputError(None, problem, "ask before them, and put the observations after the bar")
    desired, observed = beliefs.space.event(event), beliefs.space.event(given)
    goal = goal_of(beliefs.space.grid, desired, observed, minimizing)

    def answer() -> Contexts:
        known = engine.dependencies
        ranked = tuple((best_contexts if using == "bound" else a_star)(known, goal, top))
        notes = [
            f"{each.unseen} of the {len(each.rows)} rows of {each} have no cases, and take its overall frequencies"
            for each in dict.fromkeys(
                each for context in ranked for each in context.dependencies if each.unseen
            )
        ]
        lacking = {goal.attribute, *goal.evidence} - {each.attribute.name for each in known}
        notes += [f"no source has a dependency for '{name}'" for name in sorted(lacking)]
        if not ranked and not lacking:
            notes.append(
                f"no context makes the evidence possible, and has a path from it to '{goal.attribute}'"
            )
        return Contexts(ranked, notes=tuple(notes))

    query = f"contexts {'minimizing' if minimizing else 'maximizing'} {expectation_text(indicator(desired), observed)}"
    return beliefs._ask(lambda: f"{query} top {top}" + f" using {using}" * (using != "bound"), answer)


def explanation(beliefs: CredalSet, *, given: str | Event = "true") -> Explanation:
    """Return a most probable explanation of some evidence in a network. If several tie, this is one.

    >>> from exact import dependency, sources
    >>> rain = dependency("rain", rows=[["1/5", "4/5"]])
    >>> wet = dependency("wet", given="rain", rows=[[1, 0], ["1/8", "7/8"]])
    >>> answer = explanation(sources(rain, wet), given="wet")
    >>> answer.values, answer.probability
    ({'rain': '1'}, Fraction(2, 3))

    Source: Pearl (1988), chapter 5; Bhatnagar (1994), section 3.0.1.
    """
    from exact.contexts.inference import Inference

    engine, observed = engine_of(beliefs, "'explanation'"), beliefs.space.event(given)

    def answer() -> Explanation:
        model, form = engine.origin.model, engine.stage.form(indicator(observed))
        if not isinstance(model, Inference):
            raise InputError(
                None, "an explanation needs a network, and this is a table", "ask for P(...) instead"
            )
        engine.bounds(indicator(TRUE), observed)
        if not (engine.stage.only_conditions and engine.unconstrained and engine.covers(form)):
            problem = "an explanation needs the network's own distribution, over its own attributes"
            raise InputError(
                None, problem, "ask before any revision, and observe only the network's attributes"
            )
        (evidence,) = form
        values, joint = model.most_probable(evidence)
        seen = (_observations(beliefs.space.grid, part) or {} for part in conjuncts(evidence))
        known = {name for each in seen for name, left in each.items() if len(left) == 1}
        open_ = {name: value for name, value in values.items() if name not in known}
        return Explanation(open_, joint / model.probability(evidence))

    return beliefs._ask(lambda: "explanation" + f" given {event_text(observed)}" * (observed != TRUE), answer)
