"""The lines from which a step starts a new set, on each part of a parameter's range."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cmp_to_key
from itertools import pairwise
from typing import Any

from exact.core.errors import Unknown
from exact.credal.chain import Chain, Line, Step, Taken
from exact.credal.steps import Conditioning
from exact.logic.formulas import FALSE, TRUE, Assessment, Event, Sentence, indicator, probability
from exact.logic.grid import Grid
from exact.logic.parameters import Parameter
from exact.lower.conditioning import Rule, ratios
from exact.lower.positions import Positions
from exact.parameters.cases import not_linear
from exact.parameters.engine import ParametricEngine, Start
from exact.parameters.programs import allowed, least, reasons, require_linear
from exact.parameters.vertices import CONTRADICTION, State, generators, hulls_of_products, normalised
from exact.revision.boundary import lexicographic_maxima
from exact.solve.quotients import Number, Sign, traced
from exact.solve.roots import Span, in_order, joined, overlaid

# Each event takes a parametric program.
MAX_WORLDS = 8

Parts = Iterator[tuple[Span, Sequence[Line]]]
Restart = Callable[[Chain, Parameter, Span], Parts]


def restarted(engine: ParametricEngine, text: str, restart: Restart) -> ParametricEngine:
    """Where the set is empty it stays so, for the same reason."""
    parameter, grid = engine.only(f"'{text}'"), engine.chain.grid
    parts: list[tuple[Span, Sequence[Line]]] = []
    for span, chain in engine.chains(parameter):
        for inner, hull in hulls_of_products(chain, span):
            require_linear(hull)
            for part, inhabited in allowed(hull, [[]], parameter, inner):
                empty = ((x, _nothing(grid, why)) for x, why in reasons(hull, TRUE, parameter, part))
                parts += restart(chain, parameter, part) if inhabited else empty
    start = Start(parameter, joined(in_order(parts)))
    return ParametricEngine(engine.space, Chain(grid), engine.parameters, start)


def _nothing(grid: Grid, reason: str) -> list[Line]:
    return [CONTRADICTION if reason == "inconsistent" else Taken(Conditioning(grid, FALSE))]


def _bound(event: Event, relation: str, bound: Number) -> Sentence:
    return Sentence((Assessment(indicator(event), TRUE, relation, bound),))


def _by_size(sign: Sign) -> Any:
    def compare(a: Number, b: Number) -> int:
        return sign(a - b)

    return cmp_to_key(compare)


def _boundary(states: list[State], sign: Sign) -> list[State]:
    """Boundary states depend only on how the vertices rank on each world."""
    ranks: list[dict[int, int]] = [{} for _ in states]
    for world in states[0]:
        order = sorted({state[world] for state in states}, key=_by_size(sign))
        rank = {order[0]: 0}
        for below, mass in pairwise(order):
            rank[mass] = rank[below] + sign(mass - below)
        for own, state in zip(ranks, states, strict=True):
            own[world] = rank[state[world]]
    distinct = {tuple(own.values()): k for k, own in enumerate(ranks)}
    kept = list(distinct.values())
    return [states[kept[k]] for k in lexicographic_maxima([ranks[k] for k in kept])]


def envelope(step: Step, chain: Chain, parameter: Parameter, span: Span) -> Parts:
    """Move the boundary states, and keep each world's bounds."""
    grid = chain.grid
    for line, _ in chain.polynomials.values():
        raise not_linear("'independent', before an envelope,", line.location)

    def moved(state: State) -> State:
        masses = dict.fromkeys(grid.worlds, Fraction(0))
        for world, mass in state.items():
            for target in (targets := step.targets(world)):
                masses[target] += mass / len(targets)
        return masses

    def induced(sign: Sign) -> Sequence[Line]:
        states = normalised(map(moved, _boundary(generators(chain, sign), sign)), sign)
        if not states:
            return _nothing(grid, "undefined")
        key = _by_size(sign)
        return [
            _bound(grid.event(world), relation, extreme((state[world] for state in states), key=key))
            for world in grid.worlds
            for relation, extreme in ((">=", min), ("<=", max))
        ]

    yield from traced(span, induced)


def _lower(chain: Chain, event: Event, parameter: Parameter, span: Span) -> list[tuple[Span, Number]]:
    hulls = hulls_of_products(chain, span)
    return [pair for part, hull in hulls for pair in least(hull, indicator(event), TRUE, parameter, part)]


def _signs(number: Number, span: Span) -> list[tuple[Span, int]]:
    return traced(span, lambda sign: sign(number))


def natural(bayes: Step, chain: Chain, parameter: Parameter, span: Span) -> Parts:
    """Bayes's rule, but vacuous where the lower probability is 0."""
    after, vacuous = (*chain.lines, Taken(bayes)), (Sentence((probability(bayes.event, "=", 1),)),)
    for part, lower in _lower(chain, bayes.event, parameter, span):
        yield from (
            (x, after if positive or not bayes.mask else vacuous) for x, positive in _signs(lower, part)
        )


def _events(grid: Grid) -> list[Event]:
    if len(grid.worlds) > MAX_WORLDS:
        raise Unknown(f"with a parameter, a lower envelope takes at most {MAX_WORLDS} worlds")
    positions = Positions(grid)
    return list(map(positions.event, range(positions.count)))


def _envelopes(chain: Chain, parameter: Parameter, span: Span) -> list[tuple[Span, tuple[Number, ...]]]:
    """Return the lower probability of each event, by its bit mask."""
    parts: list[tuple[Span, tuple[Number, ...]]] = [(span, ())]
    for event in _events(chain.grid):
        lower = _lower(chain, event, parameter, span)
        parts = [(part, (*values, value)) for part, values, value in overlaid(parts, lower)]
    return parts


def _core(grid: Grid, values: Sequence[Number]) -> list[Line]:
    return [_bound(event, ">=", value) for event, value in zip(_events(grid), values, strict=True) if value]


def core(chain: Chain, parameter: Parameter, span: Span) -> Parts:
    return ((part, _core(chain.grid, values)) for part, values in _envelopes(chain, parameter, span))


def by_ratios(rule: Rule, event: Event, chain: Chain, parameter: Parameter, span: Span) -> Parts:
    """Dempster's rule or the geometric one, on the lower envelope."""
    grid, undefined = chain.grid, _nothing(chain.grid, "undefined")
    for part, values in _envelopes(chain, parameter, span):
        tops, divisor = ratios(rule, values, Positions(grid).packed(grid.mask(event)))
        for inner, positive in _signs(divisor, part):
            if not positive:
                yield inner, undefined
                continue
            lines = _core(grid, [top / divisor for top in tops])
            inhabited = allowed(Chain(grid, lines), [[]], parameter, inner)
            yield from ((x, lines if met else undefined) for x, met in inhabited)
