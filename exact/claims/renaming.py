"""Finds the cases that a renaming turns into an earlier case.

A case is passed over only when its image has really been listed before it. So the first counterexample
is never passed over, and a domain need not be closed under renaming, as it may not be after `where`.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, combinations, islice, permutations, product
from math import factorial
from types import CodeType
from typing import Any

from exact.claims.claim import Claim
from exact.claims.domains import Domain, Shape
from exact.claims.reach import reached
from exact.logic.grid import Grid, members
from exact.logic.space import Space

# Fewer renamings, or fewer members remembered, mean only that fewer cases are skipped.
_MOST_RENAMINGS = 384
_MOST_REMEMBERED = 20_000
# Their default is Hamming distance, which most renamings of worlds do not keep.
_MEASURING = {"revise", "image", "nearest"}


def _renamings(grid: Grid, kind: str | None) -> list[dict[int, int]]:
    """List where each renaming sends the worlds, of those that keep the facts true."""
    worlds, axes = grid.worlds, range(len(grid.shape))
    images: Iterable[Sequence[int]]
    if kind == "worlds":
        swaps = ([{a: b, b: a}.get(w, w) for w in worlds] for a, b in combinations(worlds, 2))
        images = permutations(worlds) if factorial(len(worlds)) <= _MOST_RENAMINGS else chain([worlds], swaps)
    else:
        values = list(map(grid.coordinates, worlds))
        images = (
            [grid.at([each[a] ^ flips[a] for a in order]) for each in values]
            for order in permutations(axes)
            for flips in product((0, 1) if kind == "literals" else (0,), repeat=len(axes))
        )
    others = islice(images, 1, _MOST_RENAMINGS)
    return [dict(zip(worlds, image, strict=True)) for image in others if set(image) == set(worlds)]


def _spaces(claim: Claim) -> list[Space]:
    return [domain.space for domain in claim.domains.values() if domain.space is not None]


def _named(root: object, claim: Claim) -> str | None:
    """Say how some code or value may single out an atom or a world, if it plainly does."""
    grid = _spaces(claim)[0].grid
    names = {*grid.axes, *grid.names, *(value for v in grid.variables if not v.is_atom for value in v.values)}
    names |= {name for space in _spaces(claim) for name in space.meaning.definitions}
    pattern = rf"(?<!\w)({'|'.join(map(re.escape, sorted(names - {''})))})(?!\w)"
    measures = claim.renaming == "worlds" and len(grid.shape) > 1
    for value, opaque in reached(root):
        if isinstance(value, str) and (found := re.search(pattern, value)):
            return f"names '{found[0]}'"
        if opaque and not isinstance(value, Space):
            return f"refers to a particular {type(value).__name__}"
        if measures and isinstance(value, CodeType) and _MEASURING.intersection(value.co_names):
            return "measures distances between worlds"
    return None


def obstacle(claim: Claim) -> str | None:
    """Say why a claim's word that names do not matter cannot be taken, if it cannot."""
    spaces = _spaces(claim)
    if not spaces or any(space != spaces[0] for space in spaces):
        return "the parameters do not share one space"
    if claim.renaming != "worlds" and not all(variable.is_atom for variable in spaces[0].grid.variables):
        return "not every variable is an atom"
    return (how := _named(claim, claim)) and f"the claim {how}"


class Member:
    """A domain's member, with its place in the list."""

    __slots__ = ("images", "index", "places", "shape", "value")

    def __init__(self, value: object, index: int, shape: Shape | None, places: dict[Shape, int]) -> None:
        self.value, self.index, self.shape, self.places = value, index, shape, places
        self.images: dict[int, Shape] = {}


def _rank(indices: list[int]) -> tuple[int, int, list[int]]:
    """The order in which `shells` lists."""
    latest = max(indices)
    return latest, -indices[::-1].index(latest), indices


class Renamings:
    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.all = _renamings(_spaces(claim)[0].grid, claim.renaming)
        self._moved = lru_cache(maxsize=2**16)(self._move)

    def _move(self, number: int, masks: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(sum(1 << self.all[number][world] for world in members(mask)) for mask in masks)

    def listed(self, domain: Domain[Any]) -> Iterator[Member]:
        places: dict[Shape, int] = {}
        for index, value in enumerate(domain.members()):
            if domain.shape is not None:
                shape: Shape | None = domain.shape(value)
            else:
                # Renaming leaves a number as it is. What it makes of a formula among some choices is not known.
                shape = None if _named(value, self.claim) else frozenset([((), index)])
            if shape is not None and len(places) < _MOST_REMEMBERED:
                places.setdefault(shape, index)
            yield Member(value, index, shape, places)

    def repeats(self, case: Sequence[Member]) -> bool:
        """Tell whether one renaming of all the parameters together gives an earlier case."""
        rank = _rank([member.index for member in case])
        for number in range(len(self.all)):
            indices = []
            for member in case:
                if (image := member.images.get(number)) is None:
                    if member.shape is None:
                        return False
                    image = frozenset([(self._moved(number, masks), label) for masks, label in member.shape])
                    member.images[number] = image
                if (index := member.places.get(image)) is None:
                    break
                indices.append(index)
            else:
                if _rank(indices) < rank:
                    return True
        return False
