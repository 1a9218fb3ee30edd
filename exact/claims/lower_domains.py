"""Domains of lower probabilities."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, combinations_with_replacement
from math import comb, gcd
from typing import Any

from exact.claims.domains import Domain, Reals, Shape, over, require_whole, simplex, space_of
from exact.core.deadline import check_time
from exact.core.errors import InputError
from exact.logic.grid import members
from exact.logic.space import Space
from exact.lower.models import from_masses
from exact.lower.positions import Positions, require_few_worlds
from exact.lower.probability import ONE, ZERO, LowerProbability


def _positions(space: Space) -> Positions:
    require_few_worlds(space.grid, "a domain of lower probabilities", most=8)
    return Positions(space.grid)


def _shape(lower: LowerProbability) -> Shape:
    worlds = lower.space.grid.worlds
    masks = (sum(1 << worlds[bit] for bit in members(index)) for index in range(lower.positions.count))
    return frozenset(
        ((mask,), value.as_integer_ratio()) for mask, value in zip(masks, lower.values, strict=True)
    )


def belief_functions(
    *, atoms: int | str = 2, space: Space | None = None, denominator: int = 4, focal: Sequence[str] = ()
) -> Domain[LowerProbability]:
    """The belief functions whose masses share a denominator up to this one, and lie on `focal` if that is given.

    >>> [str(each) for each in belief_functions(atoms=1, denominator=1).members()]
    ['{1}: 1, {1, 0}: 1', '{0}: 1, {1, 0}: 1', '{1, 0}: 1']
    """
    require_whole(1, denominator=denominator)
    frame = space_of(atoms, space)
    positions = _positions(frame)
    chosen = dict.fromkeys(positions.packed(frame.grid.mask(frame.event(event))) for event in focal)
    events = [index for index in chosen or positions.by_size() if index]
    kind = f"belief functions {over(frame)}" + (f" with mass on {'; '.join(focal)}" if focal else "")

    def having(masses: Mapping[int, Fraction]) -> LowerProbability:
        return from_masses(frame, [masses.get(index, ZERO) for index in range(positions.count)])

    def build(units: Sequence[int]) -> LowerProbability:
        return having({index: Fraction(count, len(units)) for index, count in Counter(units).items()})

    def listed() -> Iterator[LowerProbability]:
        for units in range(1, denominator + 1):
            yield from (
                build(c)
                for c in combinations_with_replacement(events, units)
                if gcd(*Counter(c).values()) == 1
            )

    return Domain(
        f"{kind}, with a common denominator up to {denominator}",
        comb(len(events) + denominator, denominator),
        listed,
        lambda s: s.lists(s.sampled_from(events), min_size=1, max_size=denominator).map(build),
        lambda reals: having(dict(zip(events, simplex(reals, len(events)), strict=True))),
        f"all {kind}",
        frame,
        _shape,
    )


def lower_probabilities(
    *, atoms: int | str = 2, space: Space | None = None, monotone: int | None = None, denominator: int = 4
) -> Domain[LowerProbability]:
    """The coherent lower probabilities with a common denominator up to this one; or those `monotone` of an order.

    Only those of order 2 or more have a symbolic member, since coherence has no closed form.

    >>> len(list(lower_probabilities(atoms=1, denominator=2).members()))
    6
    """
    require_whole(1, denominator=denominator)
    frame = space_of(atoms, space)
    positions = _positions(frame)
    if monotone is not None and not (isinstance(monotone, int) and monotone >= 2):
        raise InputError(
            None, f"monotone={monotone!r} is no order for a domain", "give 2 or more, or use belief_functions"
        )
    proper, full = list(positions.by_size())[1:-1], positions.count - 1

    def floor(values: dict[int, int], index: int) -> int:
        """The least that the smaller events leave room for."""
        bits = [1 << bit for bit in members(index)]
        if monotone is None:
            return (
                max(values[part] + values[index ^ part] for part in range(1, index) if part | index == index)
                if bits[1:]
                else 0
            )
        pairs = (
            values[index ^ a] + values[index ^ b] - values[index ^ a ^ b] for a, b in combinations(bits, 2)
        )
        return max(pairs, default=0)

    def completions(values: dict[int, int], units: int) -> Iterator[dict[int, int]]:
        check_time()
        if len(values) > len(proper):
            yield from [values | {full: units}] * (floor(values, full) <= units)
            return
        index = proper[len(values) - 1]
        for value in range(floor(values, index), units - values.get(full ^ index, 0) + 1):
            yield from completions(values | {index: value}, units)

    def qualifies(lower: LowerProbability) -> bool:
        return lower.coherent() if monotone is None else monotone == 2 or bool(lower.monotone(monotone))

    def listed() -> Iterator[LowerProbability]:
        for units in range(1, denominator + 1):
            grids = (values for values in completions({0: 0}, units) if gcd(*values.values()) == 1)
            built = (
                LowerProbability.of(frame, [Fraction(v[i], units) for i in range(full + 1)]) for v in grids
            )
            yield from filter(qualifies, built)

    def draw(s: Any) -> Any:
        def build(units: int, random: Any) -> LowerProbability:
            values = {0: 0}
            for index in proper:
                values[index] = floor(values, index) + (random.random() > 0.8)
            return LowerProbability.of(frame, [*(Fraction(values[i], units) for i in range(full)), ONE])

        drawn = s.builds(build, s.integers(1, denominator), s.randoms(use_true_random=False))
        return drawn.filter(lambda lower: (monotone is None or lower.has_closed_forms) and qualifies(lower))

    def symbolic(reals: Reals) -> LowerProbability:
        from exact.lower.transforms import as_array, differences

        values = [ZERO, *(reals.fresh() for _ in proper), ONE]
        for order in range(1, (monotone or 0) + 1):
            for _, table in differences(as_array(values)[0], order):
                for difference in table.tolist():
                    reals.require(difference)
        return LowerProbability.of(frame, values)

    kind = f"{'coherent' if monotone is None else f'{monotone}-monotone'} lower probabilities {over(frame)}"
    size = sum((units + 1) ** len(proper) for units in range(1, denominator + 1))
    scope = f"{kind} with a common denominator up to {denominator}"
    return Domain(scope, size, listed, draw, symbolic if monotone else None, f"all {kind}", frame, _shape)
