"""Ways to join models of separate variables into one, and to take one apart."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import product
from math import prod
from typing import Any

from exact.core.errors import InputError, require_type, suggestion
from exact.credal.base import minimal_base
from exact.credal.distribution import Distribution
from exact.credal.sets import CredalSet, require_beliefs
from exact.logic.formulas import Hull, Sentence, joined
from exact.logic.grid import Grid, members
from exact.logic.ontology import Fact
from exact.logic.simplify import formula_for
from exact.logic.space import Space
from exact.lower.models import from_masses
from exact.lower.positions import Positions
from exact.lower.probability import ZERO, LowerProbability, require_lower
from exact.solve.polytope import require_listable

Model = CredalSet | LowerProbability


def as_set(model: Model) -> CredalSet:
    if isinstance(model, LowerProbability):
        return model.core()
    require_beliefs(model)
    return model


def _require_distributions(states: Iterable[Distribution]) -> None:
    for state in states:
        require_type(state, Distribution, 'Distribution("1/4 3/4", Space(atoms="a"))')


def _spanning(beliefs: CredalSet) -> Sequence[Mapping[int, int]]:
    """Return multiples of some distributions whose hull is that of the set's closure."""
    beliefs._engine.require_member()
    return beliefs._engine.generators() or [vertex.weights for vertex in beliefs._vertices]


def _closed_hull(model: Model) -> CredalSet:
    """Return the model as a convex set, which one with `independent` is not."""
    beliefs = as_set(model)
    if not beliefs._engine.chain.polynomials:
        return beliefs
    return hull_of(Distribution.normalised(beliefs.space, point) for point in _spanning(beliefs))


def hull_of(states: Iterable[Distribution]) -> CredalSet:
    """Return the mixtures of some distributions, as the line `hull` does.

    >>> corners = CredalSet("P(a) in [0.2, 0.5]", atoms="a").vertices()
    >>> print(hull_of(corners).probability("a"))
    [1/5, 1/2]
    """
    listed = list(states)
    if not listed:
        raise InputError(None, "there are no distributions to mix", "give at least one")
    _require_distributions(listed)
    space = listed[0].space
    for state in listed:
        space.require_same(state.space)
    rows = tuple(tuple(state.measure.get(world, ZERO) for world in space.grid.worlds) for state in listed)
    return CredalSet(space=space).constrain(Hull(space.grid.worlds, rows))


def _joint_space(models: Sequence[Model | Distribution]) -> Space:
    grids = [model.space.grid for model in models]
    variables = [variable for grid in grids for variable in grid.variables]
    if not models or len({variable.name for variable in variables}) < len(variables):
        raise InputError(
            None, "a product needs models of different variables", "declare each with names of its own"
        )
    return Space.of(Grid(variables, [fact for grid in grids for fact in grid.facts]))


def _product_row(states: Sequence[Distribution]) -> list[Any]:
    rows = ([state.measure.get(world, ZERO) for world in state.space.grid.worlds] for state in states)
    return list(map(prod, product(*rows)))


def product_distribution(*states: Distribution) -> Distribution:
    """Return the joint distribution in which these are independent.

    >>> print(product_distribution(Distribution("1/4 3/4", Space(atoms="a")), Distribution("1 0", Space(atoms="b"))))
    (1/4, 0, 3/4, 0)
    """
    _require_distributions(states)
    return Distribution.of_row(_joint_space(states), _product_row(states))


def strong_product(*models: Model) -> CredalSet:
    """Return the convex hull of all products of one member of each, closed.

    >>> coins = [CredalSet(f"P({h}) in [1/4, 3/4]", atoms=h) for h in ("h1", "h2")]
    >>> print(strong_product(*coins).probability("h1 <-> h2"))
    [3/8, 5/8]

    Source: Couso, Moral and Walley (2000), A survey of concepts of independence for imprecise probabilities.
    """
    corners = [_closed_hull(model)._vertices for model in models]
    space = _joint_space(models)
    require_listable(prod(map(len, corners)), space.grid.size)
    rows = tuple(tuple(_product_row(states)) for states in product(*corners))
    return CredalSet(space=space).constrain(Hull(space.grid.worlds, rows))


def independent_natural_extension(*models: Model) -> CredalSet:
    """Return the largest closed set in which each model holds, whatever is learnt of the others' variables.

    >>> coins = [CredalSet(f"P({h}) in [1/4, 3/4]", atoms=h) for h in ("h1", "h2")]
    >>> print(independent_natural_extension(*coins).probability("h1 <-> h2"))
    [1/4, 3/4]

    Source: de Cooman, Miranda and Zaffalon (2011), Independent natural extension.
    """
    factors = list(map(_closed_hull, models))
    space, sentences = _joint_space(models), []
    for position, factor in enumerate(factors):
        others = [other.space.grid for i, other in enumerate(models) if i != position]
        own = [a for sentence in minimal_base(factor._engine) for a in sentence.assessments]
        require_listable(len(own) * prod(grid.size for grid in others), space.grid.size)
        for events in product(*([grid.event(world) for world in grid.worlds] for grid in others)):
            for a in own:
                weak = a.relation + "=" if a.relation in ("<", ">") else a.relation
                sentences.append(
                    Sentence((a._replace(given=joined("and", (a.given, *events)), relation=weak),))
                )
    return CredalSet(space=space).constrain(*sentences)


def moebius_product(first: LowerProbability, *others: LowerProbability) -> LowerProbability:
    """Give each rectangle the product of its sides' Möbius masses, and other events none.

    >>> coins = [LowerProbability({h: "1/4", f"not {h}": "1/4"}, Space(atoms=h)) for h in ("h1", "h2")]
    >>> moebius_product(*coins)("h1 <-> h2")
    Fraction(1, 8)

    Source: Walley and Fine (1982), Towards a frequentist theory of upper and lower probability.
    """

    def times(left: LowerProbability, right: LowerProbability) -> LowerProbability:
        space, width = _joint_space([left, right]), len(right.space.worlds)
        masses = [ZERO] * Positions(space.grid).count
        for (rows, mass), (columns, other) in product(enumerate(left.masses), enumerate(right.masses)):
            masses[sum(columns << row * width for row in members(rows))] += mass * other
        return from_masses(space, masses)

    require_lower(first, *others)
    return reduce(times, others, first)


def marginal(model: Model, variables: str) -> CredalSet:
    """Return the closed convex hull of what the members say about some variables.

    >>> marginal(CredalSet("P(a and b) >= 1/4", atoms="a b"), "a").base()
    ['P(a) >= 1/4']
    """
    require_type(variables, str, '"a b"')
    beliefs, names = as_set(model), variables.replace(",", " ").split()
    grid = beliefs.space.grid
    for name in names:
        if name not in grid.axes:
            raise InputError(
                None, f"there is no variable '{name}'", suggestion(name, grid.axes, "name declared variables")
            )
    kept = [variable for variable in grid.variables if variable.name in names]
    bare = Grid(kept)
    cells = [grid.mask(bare.event(world)) for world in range(bare.size)]
    possible = sum(1 << world for world, cell in enumerate(cells) if cell)
    space = Space.of(Grid(kept, [Fact(formula_for(bare, possible))] * (possible != bare.everything)))
    sums = (
        {i: sum(m for w, m in point.items() if cell >> w & 1) for i, cell in enumerate(cells)}
        for point in _spanning(beliefs)
    )
    return hull_of(dict.fromkeys(Distribution.normalised(space, each) for each in sums))
