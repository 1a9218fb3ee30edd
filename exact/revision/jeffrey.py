"""Jeffrey's rule: revision by new probabilities for the cells of a partition."""

from collections.abc import Callable, Mapping
from fractions import Fraction

from exact.core.errors import InputError, Undefined, require_type
from exact.core.numbers import Exact, rational, written
from exact.credal.distribution import Distribution


def _weight(number: Exact) -> Fraction:
    weight = rational(number)
    if not 0 <= weight <= 1:
        raise InputError(None, f"the weight {written(weight)} is no probability", "give one from 0 to 1")
    return weight


def jeffrey(state: Distribution, weights: Mapping[str, Exact]) -> Distribution:
    """Give each cell of a partition its new weight, and keep the proportions within it.

    It raises `Undefined` if a cell that `state` rules out is to have weight.

    >>> from exact import Space
    >>> cloth = Distribution("0.3 0.3 0.4", Space(outcomes="green blue violet"))
    >>> print(jeffrey(cloth, {"green": "0.7", "not green": "0.3"}))
    (7/10, 9/70, 6/35)

    Source: Jeffrey (1965), The Logic of Decision, chapter 11.
    """
    require_type(state, Distribution, 'Distribution("0.3 0.7", Space(atoms="q"))')
    require_type(weights, Mapping, '{"q": "3/4", "not q": "1/4"}')
    space, measure = state.space, state.measure
    cell_of: dict[str, str] = {}
    for cell in weights:
        for name in space.worlds_of(cell):
            if cell_of.setdefault(name, cell) != cell:
                problem = f"'{cell_of[name]}' and '{cell}' both hold in the world {name}"
                raise InputError(None, problem, "give cells that exclude each other")
    if missed := [name for name in space.worlds if name not in cell_of]:
        raise InputError(None, f"no cell holds in the world {missed[0]}", "add one, with weight 0 if need be")
    new = {cell: _weight(weight) for cell, weight in weights.items()}
    if (total := sum(new.values())) != 1:
        raise InputError(None, f"these weights sum to {written(total)}", "make them sum to 1")

    cells = {world: cell_of[space.grid.name(world)] for world in space.grid.worlds}
    old = dict.fromkeys(new, Fraction(0))
    for world, mass in measure.items():
        old[cells[world]] += mass
    for cell in new:
        if old[cell] == 0 and new[cell] != 0:
            raise Undefined(f"{cell} is impossible, and so cannot be given weight")
    scale = {cell: new[cell] / old[cell] if old[cell] != 0 else Fraction(0) for cell in new}
    return Distribution.of_row(space, (measure.get(world, 0) * scale[cell] for world, cell in cells.items()))


def jeffrey_operator(weight: Exact) -> Callable[[Distribution, str], Distribution]:
    """Return the operator that gives an observation this weight, and its negation the rest.

    >>> from exact import Space
    >>> print(jeffrey_operator("3/4")(Distribution("0.1 0.1 0.2 0.6", Space(atoms="q r")), "q"))
    (3/8, 3/8, 1/16, 3/16)
    """
    stated = _weight(weight)

    def operator(state: Distribution, observation: str) -> Distribution:
        return jeffrey(state, {observation: stated, f"not ({observation})": 1 - stated})

    operator.__name__ = f"jeffrey-{stated.numerator}-in-{stated.denominator}"
    return operator
