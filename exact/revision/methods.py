"""The ways to revise a credal set, or one distribution, by an observation."""

from typing import TYPE_CHECKING, Any, Literal, NamedTuple, cast

from exact.core.errors import Location, Undefined, require_type
from exact.core.numbers import Symbolic
from exact.credal.chain import Chain, Step, Taken
from exact.credal.distribution import Distribution
from exact.credal.inclusion import inhabited
from exact.credal.linear import LinearEngine
from exact.credal.point import PointEngine
from exact.credal.sets import CredalSet, require_beliefs
from exact.credal.steps import Conditioning, most_entropic, require_choice
from exact.logic.formulas import Event
from exact.logic.space import Space
from exact.logic.writing import event_text
from exact.revision.boundary import boundary_states, world_bounds
from exact.revision.distance import HAMMING, Distance

if TYPE_CHECKING:
    from exact.revision.imaging import Imaging
    from exact.revision.local_imaging import LocalImaging

Method = Literal["imaging", "envelope", "cross-entropy", "maxent"]

METHODS: dict[Method, str] = {
    "imaging": "generalised imaging of every distribution",
    "envelope": "each world's bounds over the images of the boundary states",
    "cross-entropy": "each world's bounds over the boundary states, revised by minimum cross-entropy",
    "maxent": "the generalised image of the most entropic distribution",
}


def require_method(name: str, location: Location | None = None) -> Method:
    return require_choice(name, METHODS, "way to revise", location)


def _imaging(space: Space, observation: str | Event, distance: Distance) -> Imaging | LocalImaging:
    from exact.revision.local_imaging import imaging_on

    require_type(distance, Distance, 'Distance(weights={"q": 2})')
    return imaging_on(space.grid, space.event(observation), distance)


class Revision(NamedTuple):
    """The map that a method applies, its worksheet line, that line among those for its distance, and any remarks."""

    step: Step
    line: str
    entries: list[str]
    notes: list[str]


def revision_of(space: Space, observation: str | Event, using: Method, distance: Distance) -> Revision:
    require_method(str(using))
    imaging = _imaging(space, observation, distance)
    line = str(imaging) if using == "imaging" else f"{imaging} using {using}"
    return Revision(
        Conditioning(space.grid, imaging.event) if using == "cross-entropy" else imaging,
        line,
        [line] if distance == HAMMING else [*distance.lines(), line, "distance hamming"],
        [f"the distance breaks the triangle inequality: {imaging.shortcut}"] if imaging.shortcut else [],
    )


def revise(
    beliefs: CredalSet,
    observation: str | Event,
    *,
    using: Method = "imaging",
    distance: Distance = HAMMING,
    location: Location | None = None,
) -> CredalSet:
    """Revise a set as `exact.revise` does, which adds the envelope of one that has parameters."""
    require_beliefs(beliefs)
    space = beliefs.space
    step, line, entries, notes = revision_of(space, observation, using, distance)
    engine = beliefs._held if using == "imaging" else beliefs._engine
    if using != "imaging":
        space.grid.require_listed(f"revision using {using}", location)
    if using in ("envelope", "cross-entropy"):
        space.require_declared(f"revision using {using}")
    # An empty set stays empty, and one distribution is its own envelope and its own representative.
    if using != "imaging" and not isinstance(engine, PointEngine) and inhabited(engine):
        if using == "maxent":
            source = most_entropic(beliefs)
            point = source._engine.then(Taken(step, location, line))
            return beliefs._restart(point, *entries, location=location, notes=[*source._notes, *notes])
        if states := [moved for state in boundary_states(beliefs) if (moved := step.push(state.weights)[0])]:
            notes += ["the boundary states are those of the closure"] * (not engine.chain.closed)
            induced = LinearEngine(
                space, Chain(space.grid, world_bounds(space.grid, states)), certifiable=False
            )
            return beliefs._restart(induced, *entries, location=location, notes=notes)
    revised = engine.then(Taken(step, location, line))
    revised.certifiable &= using == "imaging"
    return beliefs._successor(revised, *entries, notes=notes)


def _moved(state: Distribution, step: Step) -> Distribution | None:
    if any(isinstance(mass, Symbolic) for mass in state.masses.values()):
        moved, _ = step.push(cast(Any, state.masses))
        total: Any = sum(moved.values())
        return Distribution.of(state.space, {w: mass / total for w, mass in moved.items()}) if total else None
    measure, _ = step.push(state.weights)
    return Distribution.normalised(state.space, measure) if measure else None


def image(state: Distribution, observation: str, *, distance: Distance = HAMMING) -> Distribution:
    """Return the generalised image: each world's mass is shared equally by its nearest observed worlds.

    >>> print(image(Distribution("0.3 0.3 0.2 0.2", Space(atoms="q r")), "q xor r"))
    (0, 11/20, 9/20, 0)

    Source: Rens, Meyer and Casini (2016), Definition 2.
    """
    return _defined(
        _moved(state, _imaging(state.space, observation, distance)), state.space.event(observation)
    )


def minimum_cross_entropy(state: Distribution, observation: str) -> Distribution:
    """Return the distribution certain of `observation` that diverges least from `state`.

    By Gibbs's inequality that is `state` conditioned on it. It raises `Undefined` if `state` rules it out.

    >>> print(minimum_cross_entropy(Distribution("0.6 0.2 0.2 0", Space(atoms="q r")), "q"))
    (3/4, 1/4, 0, 0)

    Source: Rens, Meyer and Casini (2016), Definition 8.
    """
    event = state.space.event(observation)
    return _defined(_moved(state, Conditioning(state.space.grid, event)), event)


def _defined(state: Distribution | None, observation: Event) -> Distribution:
    if state is None:
        raise Undefined(f"{event_text(observation)} is impossible where it is observed")
    return state


def nearest(space: Space, world: str, observation: str, *, distance: Distance = HAMMING) -> tuple[str, ...]:
    """Return the worlds of `observation` that are nearest to `world`: the paper's `Min`.

    >>> nearest(Space(atoms="q r"), "11", "q xor r")
    ('10', '01')
    """
    return tuple(
        map(space.grid.name, _imaging(space, observation, distance).targets(space.grid.world(world)))
    )
