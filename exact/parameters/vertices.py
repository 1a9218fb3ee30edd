"""A set's vertices as functions of a parameter, and the products of several sets'."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any

from exact.core.errors import InputError, Unknown
from exact.credal.chain import Chain, Line, Taken
from exact.credal.factors import split
from exact.logic.formulas import FALSE, Hull, Independence, Sentence, probability
from exact.logic.grid import Grid, members
from exact.solve.forms import Form
from exact.solve.quotients import Number, Sign, traced
from exact.solve.rays import MAX_RAYS, extreme_rays
from exact.solve.roots import Span

MAX_COLUMNS = 256
CONTRADICTION = Sentence((probability(FALSE, ">", 0),))

# The probability of each possible world.
State = Mapping[int, Number]


def normalised(measures: Iterable[State], sign: Sign) -> list[State]:
    """Leave out those that have no mass."""
    totals = ((measure, sum(measure.values())) for measure in measures)
    return [{w: mass / total for w, mass in measure.items()} for measure, total in totals if sign(total)]


def generators(chain: Chain, sign: Sign) -> list[State]:
    """Return distributions whose hull is the closure of the set, if the set is not empty."""
    if chain.columns.bit_count() > MAX_COLUMNS:
        raise Unknown(f"with a parameter, vertices are listed for at most {MAX_COLUMNS} worlds")
    columns = list(members(chain.columns))

    def vector(form: Form) -> list[Number]:
        return [sum((c for mask, c in form.items() if mask >> j & 1), Fraction(0)) for j in columns]

    rays = extreme_rays(((vector(c.form), c.relation == "=") for c in chain.constraints), len(columns), sign)
    masses = {world: vector(chain.stage.mass(1 << world)) for world in chain.grid.worlds}
    measures = (
        {
            w: sum((a * x for a, x in zip(row, ray, strict=True) if a and x), Fraction(0))
            for w, row in masses.items()
        }
        for ray in rays
    )
    return normalised(measures, sign)


def hulls_of_products(chain: Chain, span: Span) -> list[tuple[Span, Chain]]:
    """Put the hull of the products of vertices in place of `independent`. It has the same bounds."""
    grid, stated = (
        chain.grid,
        [line for line, _ in chain.polynomials.values() if isinstance(line, Independence)],
    )
    if not stated:
        return [(span, chain)]
    if not chain.closed or (found := split(grid, chain.lines)) is None:
        raise InputError(
            stated[0].location,
            "with a parameter, 'independent' needs weak, linear sentences, each about one group, before any step",
            "restate them so, or fix the parameter with 'define'",
        )
    factors, free = found
    places = [_places(grid, part) for part in (*(factor.grid for factor in factors), free)]
    certain: list[State] = [{w: Fraction(w == world) for w in free.worlds} for world in free.worlds]
    steps = [line for line in chain.lines if isinstance(line, Taken)]

    def start(sign: Sign) -> Line:
        each = [*(generators(factor.engine.chain, sign) for factor in factors), certain]
        if prod(map(len, each)) > MAX_RAYS:
            raise Unknown(f"with a parameter, a set may have at most {MAX_RAYS:,} vertices")
        rows: Any = tuple(
            tuple(
                prod(state[place[w]] for state, place in zip(states, places, strict=True))
                for w in grid.worlds
            )
            for states in product(*each)
        )
        return Hull(grid.worlds, rows) if rows else CONTRADICTION

    return [(part, Chain(grid, [line, *steps])) for part, line in traced(span, start)]


def _places(grid: Grid, part: Grid) -> dict[int, int]:
    """Return what each world is, as a world over only some of the variables."""
    axes: Sequence[int] = [grid.axes[variable.name] for variable in part.variables]
    own = {tuple(part.coordinates(world)): world for world in part.worlds}
    return {world: own[tuple(grid.coordinates(world)[axis] for axis in axes)] for world in grid.worlds}
