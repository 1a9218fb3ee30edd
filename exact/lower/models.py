"""The usual ways to build a lower probability, and to combine and approximate them."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, groupby, pairwise
from typing import Any, Literal

from exact.core.errors import InputError, Undefined, require_type
from exact.core.numbers import Exact, least, rational, written
from exact.credal.distribution import Distribution
from exact.credal.sets import CredalSet
from exact.logic.grid import members
from exact.logic.space import Space
from exact.lower.positions import Positions, require_few_worlds
from exact.lower.probability import (
    ONE,
    ZERO,
    LowerProbability,
    Order,
    event_index,
    event_probabilities,
    require_lower,
    require_order,
)
from exact.solve.forms import Constraint
from exact.solve.lp import minimise
from exact.solve.polytope import extreme_rays

# A number for each world: in world order, or by name.
ByWorld = Sequence[Exact] | Mapping[str, Exact]


def lower_envelope(beliefs: CredalSet | Iterable[Distribution]) -> LowerProbability:
    """Return each event's least probability, over a credal set or over some distributions.

    >>> lower_envelope(CredalSet("P(a) >= 1/4", "P(b) >= 1/2", outcomes="a b c"))("{a, b}")
    Fraction(3, 4)
    """
    if isinstance(beliefs, CredalSet):
        return beliefs._remember("envelope", lambda: _envelope(beliefs))
    states = list(beliefs) if isinstance(beliefs, Iterable) else []
    if not states or not all(isinstance(state, Distribution) for state in states):
        raise InputError(
            None, "there is nothing to take the envelope of", "give a credal set, or some distributions"
        )
    for state in states:
        states[0].space.require_same(state.space)
    require_few_worlds(states[0].space.grid, "a lower probability")
    return LowerProbability.of(
        states[0].space, list(map(least, zip(*map(event_probabilities, states), strict=True)))
    )


def _envelope(beliefs: CredalSet) -> LowerProbability:
    from exact.lower.envelopes import lower_values

    require_few_worlds(beliefs.space.grid, "a lower probability")
    if beliefs._engine.member is None:
        # This raises with the reason, and blames the user's own lines.
        beliefs.probability("true")
    lower = LowerProbability.of(beliefs.space, lower_values(beliefs._engine))
    lower._envelope_of = beliefs
    return lower


def from_masses(space: Space, masses: Sequence[Fraction]) -> LowerProbability:
    from exact.lower.transforms import subset_sums

    return LowerProbability.of(space, subset_sums(masses))


def belief_function(masses: Mapping[str, Exact], space: Space) -> LowerProbability:
    """Return the lower probability that gives each event the mass of those within it.

    >>> belief_function({"a": "1/4", "{a, b}": "1/2", "true": "1/4"}, Space(outcomes="a b c"))("{a, b}")
    Fraction(3, 4)

    Source: Shafer (1976), A Mathematical Theory of Evidence.
    """
    require_type(space, Space, 'Space(outcomes="a b c")')
    require_type(masses, Mapping, '{"a": "1/4", "true": "3/4"}')
    positions = Positions(space.grid)
    table = [ZERO] * positions.count
    for event, given in masses.items():
        index, mass = event_index(space, positions, event), rational(given)
        if mass < 0:
            raise InputError(None, f"the mass of {event} is negative", "give masses from 0 to 1")
        if not index and mass:
            raise InputError(
                None, f"{event} is impossible, so it can have no mass", "move it to another event"
            )
        table[index] += mass
    if (total := sum(table)) != 1:
        raise InputError(
            None, f"these masses sum to {written(total)}, not 1", 'give any that is left over to "true"'
        )
    return from_masses(space, table)


def _row(numbers: ByWorld, space: Space, missing: Fraction | None) -> list[Fraction]:
    grid = space.grid
    if isinstance(numbers, Mapping):
        named = {grid.world(str(name)): rational(number) for name, number in numbers.items()}
        row = [value for world in grid.worlds if (value := named.get(world, missing)) is not None]
    else:
        row = [
            rational(number)
            for number in (numbers.replace(",", " ").split() if isinstance(numbers, str) else numbers)
        ]
    if len(row) != len(grid.worlds):
        raise InputError(
            None, f"there are {len(row)} numbers for {len(grid.worlds)} worlds", "give one for each world"
        )
    if not all(0 <= number <= 1 for number in row):
        raise InputError(None, "one of these numbers is no probability", "give numbers from 0 to 1")
    return row


def possibility_measure(degrees: ByWorld, space: Space) -> LowerProbability:
    """Return the necessity measure whose upper probability of an event is its worlds' greatest degree.

    >>> possibility_measure([1, "1/2", "1/4"], Space(outcomes="a b c")).upper("{b, c}")
    Fraction(1, 2)

    Source: Dubois and Prade (1988), Possibility Theory.
    """
    require_few_worlds(space.grid, "a lower probability")
    row, greatest = _row(degrees, space, ZERO), [ZERO]
    if max(row) != 1:
        raise InputError(None, "no world is fully possible", "give at least one the degree 1")
    for degree in row:
        greatest += [max(value, degree) for value in greatest]
    return LowerProbability.of(space, [1 - value for value in reversed(greatest)])


def probability_intervals(lower: ByWorld, upper: ByWorld, space: Space) -> LowerProbability:
    """Return the lower envelope of the distributions that keep each world within its interval.

    >>> probability_intervals("0.1 0.2 0.3", "0.5 0.5 0.4", Space(outcomes="a b c"))("{a, b}")
    Fraction(3, 5)

    Source: de Campos, Huete and Moral (1994), Probability intervals, Proposition 4.
    """
    require_few_worlds(space.grid, "a lower probability")
    lows, highs = _row(lower, space, ZERO), _row(upper, space, ONE)
    if any(low > high for low, high in zip(lows, highs, strict=True)) or not sum(lows) <= 1 <= sum(highs):
        fix = "put each lower bound below its upper one, with the lower summing to at most 1 and the upper to at least 1"
        raise InputError(None, "no distribution lies within these intervals", fix)
    sums = [(ZERO, ZERO)]
    for low, high in zip(lows, highs, strict=True):
        sums += [(below + low, above + high) for below, above in sums]
    return LowerProbability.of(
        space, [max(inside[0], 1 - outside[1]) for inside, outside in zip(sums, sums[::-1], strict=True)]
    )


def p_box(lower: ByWorld, upper: ByWorld, space: Space) -> LowerProbability:
    """Return the lower envelope of the distributions whose cumulative sums, in world order, lie between these.

    >>> p_box("0 0.6 1", "0.2 0.9 1", Space(outcomes="a b c"))("b")
    Fraction(2, 5)

    Source: Destercke, Dubois and Chojnacki (2008), Unifying practical uncertainty representations I.
    """
    positions, lows, highs = Positions(space.grid), _row(lower, space, None), _row(upper, space, None)
    rising = all(a <= b for row in (lows, highs) for a, b in pairwise(row))
    if not rising or lows[-1] != 1 or any(low > high for low, high in zip(lows, highs, strict=True)):
        raise InputError(
            None,
            "these rows are no p-box",
            "give two rows that rise to 1, the first nowhere above the second",
        )
    masses = [ZERO] * positions.count
    # The quantile at each level lies between the first worlds at which the two rows reach it.
    for below, level in pairwise(sorted({ZERO, *lows, *highs})):
        first, last = (next(i for i, value in enumerate(row) if value >= level) for row in (highs, lows))
        masses[(2 << last) - (1 << first)] += level - below
    return from_masses(space, masses)


def dempster_combination(first: LowerProbability, *others: LowerProbability) -> LowerProbability:
    """Combine belief functions by Dempster's rule. It raises `Undefined` if they conflict totally.

    >>> space = Space(outcomes="a b c")
    >>> one, other = belief_function({"a": 0.99, "b": 0.01}, space), belief_function({"c": 0.99, "b": 0.01}, space)
    >>> dempster_combination(one, other)("b")
    Fraction(1, 1)

    Source: Dempster (1967), Upper and lower probabilities induced by a multivalued mapping.
    """
    from exact.lower.transforms import as_array, transformed

    require_lower(first, *others)
    # The rule multiplies commonalities: the sums of mass over supersets.
    commonality: Any = 1
    for model in (first, *others):
        first.space.require_same(model.space)
        if model.values[0] != 0 or model.values[-1] != 1 or any(mass < 0 for mass in model.masses):
            raise InputError(
                None, "Dempster's rule combines only belief functions", "use outer_approximation first"
            )
        commonality = commonality * transformed(as_array(model.masses)[0][::-1], 1).astype(object)
    _, *masses = transformed(commonality, -1)[::-1].tolist()
    if (agreement := sum(masses) * ONE) == 0:
        raise Undefined("the belief functions are in total conflict")
    return from_masses(first.space, [ZERO, *(mass / agreement for mass in masses)])


def outer_approximation(
    lower: LowerProbability, *, using: Literal["belief-function", "linear-vacuous"] = "belief-function"
) -> LowerProbability:
    """Return a belief function that is nowhere above a coherent lower probability.

    By default it is the nearest, in total over all events. `linear-vacuous` keeps only single worlds' values.

    >>> lower = lower_envelope(CredalSet("P(a) <= 1/2", "P(b) <= 1/2", "P(c) <= 1/2", outcomes="a b c"))
    >>> sum(lower.values) - sum(outer_approximation(lower).values)
    Fraction(1, 2)
    """
    require_lower(lower)
    if using not in ("belief-function", "linear-vacuous"):
        raise InputError(
            None, f"there is no approximation '{using}'", "use belief-function or linear-vacuous"
        )
    if not lower.coherent():
        raise InputError(None, "this lower probability is not coherent", "approximate its corrected()")
    count, worlds = len(lower.values), len(lower.space.worlds)
    if using == "linear-vacuous":
        masses = [value * (index.bit_count() == 1) for index, value in enumerate(lower.values)]
        masses[-1] += 1 - sum(masses)
        return from_masses(lower.space, masses)
    require_few_worlds(lower.space.grid, "the nearest belief function", most=10)
    # A column for each event's mass, which counts once for every event above it.
    columns, subsets = (1 << count) - 2, [1]
    for bit in range(worlds):
        subsets += [mask | mask << (1 << bit) for mask in subsets]
    rows = [Constraint({columns: lower.values[i], subsets[i] - 1: -ONE}, ">=") for i in range(1, count - 1)]
    by_size = groupby(sorted(range(1, count), key=int.bit_count), int.bit_count)
    objective = {sum(1 << i for i in events): Fraction(-(2 ** (worlds - size))) for size, events in by_size}
    optimum = minimise(objective, {columns: ONE}, rows, columns)
    return from_masses(lower.space, [optimum.measure.get(i, ZERO) if optimum else ZERO for i in range(count)])


def extreme_lower_probabilities(space: Space, *, monotone: Order = 2) -> list[LowerProbability]:
    """Return the extreme points of the set of all lower probabilities that are monotone of this order.

    >>> len(extreme_lower_probabilities(Space(outcomes="a b c"), monotone=2))
    8

    Source: Quaeghebeur and de Cooman (2008), Extreme lower probabilities.
    """
    require_order(monotone)
    require_few_worlds(space.grid, "listing the extreme lower probabilities", most=5)
    count, worlds = Positions(space.grid).count, len(space.worlds)
    rows = []
    for top in range(1, count):
        for size in range(1, (worlds if monotone == "all" else monotone) + 1):
            for chosen in combinations(members(top), size):
                along = sum(1 << bit for bit in chosen)
                signs = ((-1) ** (top ^ i).bit_count() * (i | along == top) for i in range(1, count))
                rows.append((tuple(signs), False))
    rays = extreme_rays(count - 1, rows)
    return [LowerProbability.of(space, [ZERO, *(Fraction(entry, ray[-1]) for entry in ray)]) for ray in rays]
