"""Domains of default theories."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from math import comb
from typing import Any

from exact.claims.domains import (
    Atoms,
    Domain,
    _fractions,
    formulas,
    over,
    require_whole,
    shape_of_base,
    space_of,
)
from exact.core.errors import InputError
from exact.core.numbers import Exact, rational, written
from exact.credal.sets import CredalSet
from exact.logic.formulas import Assessment, Default, Event, indicator
from exact.logic.space import Space, texts

# With more worlds, there are too many formulas to pair each with each.
_MOST_WORLDS = 8


def _events(space: Space, listed: Sequence[str]) -> dict[int, Event]:
    """Return one event of each meaning, by its truth table: those listed, or else all."""
    if not listed and len(space.worlds) > _MOST_WORLDS:
        raise InputError(
            None,
            f"there are too many defaults on {len(space.worlds)} worlds to list them all",
            'list both the conclusions and the conditions, as in: conditions=["true", "q"]',
        )
    events: dict[int, Event] = {}
    for event in map(space.event, listed or formulas(space=space).members()):
        events.setdefault(space.grid.mask(event) & space.grid.possible, event)
    return events


def _conditionals(
    space: Space, conclusions: Sequence[str], conditions: Sequence[str]
) -> Iterable[tuple[Event, Event]]:
    """Return one pair of each meaning, but none whose condition settles its conclusion."""
    pairs: dict[tuple[int, int], tuple[Event, Event]] = {}
    concluded = _events(space, conclusions)
    for given, condition in _events(space, conditions).items():
        for mask, conclusion in concluded.items():
            if mask & given not in (0, given):
                pairs.setdefault((mask & given, given), (conclusion, condition))
    return pairs.values()


def default_theories(
    *,
    atoms: Atoms = 2,
    defaults: int = 2,
    denominator: int = 2,
    bounds: Sequence[Exact] | None = None,
    conclusions: str | Iterable[str] = (),
    conditions: str | Iterable[str] = (),
    facts: str | Iterable[str] = (),
) -> Domain[CredalSet]:
    """The sets of at most so many lines `default P(F | G) >= x`, with or without a z-partition.

    F is one of the `conclusions` and G one of the `conditions`, or any formula where none are listed, but G
    never settles F. The bounds are as for `belief_bases`. Every member has all the `facts`.

    >>> [str(theory) for theory in default_theories(atoms=1, defaults=1, denominator=1).members()]
    ['{}', '{default P(q) >= 1}', '{default P(not q) >= 1}']

    Source: Lukasiewicz (2008), Expressive probabilistic description logics.
    """
    require_whole(0, defaults=defaults)
    conclusions, conditions, facts = (list(texts(each)) for each in (conclusions, conditions, facts))
    free = space_of(atoms, None)
    space = space_of(atoms, Space(atoms=[each.name for each in free.grid.variables], facts=facts))
    levels = _fractions(denominator)[1:] if bounds is None else list(dict.fromkeys(map(rational, bounds)))
    pairs = _conditionals(space, conclusions, conditions)
    if not all(0 <= level <= 1 for level in levels):
        raise InputError(None, "a default's bound is not a probability", "give bounds from 0 to 1")
    if defaults < 1 or not levels or not pairs:
        raise InputError(
            None,
            "this domain has no defaults",
            "allow at least one, with a bound, and a conclusion that some condition leaves open",
        )
    pool = [
        Default((Assessment(indicator(conclusion), condition, ">=", level),))
        for level in levels
        for conclusion, condition in pairs
    ]
    vacuous, counts = CredalSet(space=space), range(min(defaults, len(pool)) + 1)

    def build(chosen: Iterable[int]) -> CredalSet:
        return vacuous.constrain(*(pool[i] for i in sorted(chosen)))

    def members() -> Iterator[CredalSet]:
        return (build(chosen) for count in counts for chosen in combinations(range(len(pool)), count))

    def draw(s: Any) -> Any:
        return s.sets(s.integers(0, len(pool) - 1), max_size=counts[-1]).map(build)

    def among(listed: Iterable[str]) -> str:
        return "among {" + ", ".join(listed) + "}"

    scope = [
        f"theories {over(free)} of up to {defaults} default{'s' * (defaults != 1)} P(F | G) >= x",
        f"denominators up to {denominator}" if bounds is None else f"x {among(map(written, levels))}",
        *(f"{name} {among(listed)}" for name, listed in (("F", conclusions), ("G", conditions)) if listed),
        "F not settled by G",
        *(f"with the fact {fact}" for fact in facts),
    ]
    return Domain(
        ", ".join(scope),
        sum(comb(len(pool), count) for count in counts),
        members,
        draw,
        space=space,
        shape=shape_of_base,
    )
