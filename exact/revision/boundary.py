"""MaxASAP, boundary belief states, and the base that some states induce."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from math import gcd, lcm

from exact.core.deadline import check_time
from exact.core.errors import InputError
from exact.credal.distribution import Distribution
from exact.credal.sets import CredalSet
from exact.logic.formulas import Sentence, probability
from exact.logic.grid import Grid, members
from exact.solve.forms import Constraint, combined
from exact.solve.lp import minimise


def max_asap(beliefs: CredalSet, order: str | Sequence[str]) -> Distribution:
    """Return the state that gives each world, in this order, as much as it can.

    This is the lexicographic maximum of the set's closure. It agrees with Definition 3 of Rens,
    Meyer and Casini (2016) wherever that definition has a value.

    >>> print(max_asap(CredalSet("P(q) >= 0.6", atoms="q r"), "01 00 11 10"))
    (3/5, 0, 2/5, 0)
    """
    space = beliefs.space
    space.require_declared("MaxASAP")
    worlds = [space.grid.world(name) for name in (order.split() if isinstance(order, str) else order)]
    if sorted(worlds) != list(space.grid.worlds):
        raise InputError(None, "this is not an order of the worlds", "list each possible world once")
    beliefs._engine.require_member()
    chain = beliefs._engine.linear()
    constraints, total = list(chain.constraints), chain.stage.positive().form
    masses: dict[int, Fraction] = {}
    for world in worlds:
        if sum(masses.values()) == 1:
            break
        mass = chain.stage.mass(1 << world)
        optimum = minimise(combined([(-1, mass)]), total, constraints, chain.columns)
        # The set has a member, so there is an optimum; and a maximum of 0 needs no new row.
        if optimum is not None and optimum.value:
            masses[world] = -optimum.value
            constraints.append(Constraint(combined([(1, mass), (optimum.value, total)]), ">="))
    return Distribution.of(space, masses)


def boundary(beliefs: CredalSet) -> tuple[Distribution, ...]:
    """Return the boundary belief states: MaxASAP under every order of the worlds.

    >>> len(boundary(CredalSet("P(q) >= 0.6", atoms="q r")))
    6

    Source: Rens, Meyer and Casini (2016), Definition 4.
    """
    return beliefs._ask(lambda: "boundary", lambda: boundary_states(beliefs))


def boundary_states(beliefs: CredalSet) -> tuple[Distribution, ...]:
    beliefs.space.require_declared("the list of boundary states")

    def states() -> tuple[Distribution, ...]:
        vertices = beliefs._vertices
        if len(vertices) == 1:
            # It may be irrational, and then it has no measure.
            return vertices
        return tuple(vertices[i] for i in lexicographic_maxima([vertex.measure for vertex in vertices]))

    return beliefs._remember("boundary", states)


def lexicographic_maxima(vertices: Sequence[Mapping[int, Fraction | int]]) -> list[int]:
    """Return the positions of those of some different points that are greatest under some order of the worlds.

    It walks the faces that maximising one world after another can reach. Orders that meet are merged.
    """
    levels: dict[int, dict[Fraction | int, int]] = {}
    for i, vertex in enumerate(vertices):
        for world, mass in vertex.items():
            by_mass = levels.setdefault(world, {})
            by_mass[mass] = by_mass.get(mass, 0) | 1 << i
    # For each world, the sets of vertices that give it the most, the next most, and so on.
    rankings = [[by_mass[mass] for mass in sorted(by_mass, reverse=True)] for by_mass in levels.values()]
    everything = (1 << len(vertices)) - 1
    waiting, seen, reached = [(everything, rankings)], {everything}, 0
    while waiting:
        check_time()
        face, rankings = waiting.pop()
        tops = [
            (next((face & level for level in ranking if face & level), face), ranking) for ranking in rankings
        ]
        undecided = [ranking for top, ranking in tops if top != face]
        for top, _ in tops:
            if top.bit_count() == 1:
                reached |= top
            elif top & ~reached and top not in seen:
                seen.add(top)
                waiting.append((top, undecided))
    return list(members(reached))


def world_bounds(grid: Grid, states: Sequence[Mapping[int, int]]) -> list[Sentence]:
    """Return sentences for each world's least and greatest probability among `states`, unless trivial.

    Each state is a multiple of a distribution in positive integers.
    """
    totals = [sum(state.values()) for state in states]
    common = lcm(*totals)
    seen: dict[int, list[int]] = {}
    for state, total in zip(states, totals, strict=True):
        for world, mass in state.items():
            seen.setdefault(world, []).append(mass * (common // total))

    def bound(world: int, relation: str, mass: int) -> Sentence:
        divisor = gcd(mass, common)
        return grid.remember(
            (world, relation, mass // divisor, common // divisor),
            lambda: Sentence((probability(grid.event(world), relation, Fraction(mass, common)),)),
        )

    sentences = []
    for world in grid.worlds:
        masses = seen.get(world, [])
        if len(masses) == len(states):
            sentences.append(bound(world, ">=", min(masses)))
        if (most := max(masses, default=0)) < common:
            sentences.append(bound(world, "<=", most))
    return sentences


def envelope(states: Iterable[Distribution]) -> CredalSet:
    """Return the belief base that some states induce: bounds on each world, and nothing else.

    >>> from exact import Space
    >>> envelope(Distribution(row, Space(atoms="q")) for row in ("1 0", "0.6 0.4")).sentences
    ('P(q) >= 3/5', 'P(not q) <= 2/5')

    Source: Rens, Meyer and Casini (2016), before Example 6.
    """
    listed = list(states)
    if not listed:
        raise InputError(None, "there are no states to take the envelope of", "give at least one")
    for state in listed:
        listed[0].space.require_same(state.space)
    return CredalSet(space=listed[0].space).constrain(
        *world_bounds(listed[0].space.grid, [state.weights for state in listed])
    )
