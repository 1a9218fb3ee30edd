"""Which of some points are vertices of their hull."""

from collections.abc import Mapping, Sequence

from exact.solve.forms import Constraint, form_of, primitive
from exact.solve.lp import find


def extreme_among(rays: Sequence[Mapping[int, int]]) -> list[Mapping[int, int]]:
    """Return the rays that are no combination of the others, each direction once."""
    worlds = sorted({world for ray in rays for world in ray})
    vectors = list(dict.fromkeys(primitive([ray.get(world, 0) for world in worlds]) for ray in rays))
    # A column for each ray's weight, and a last one for the ray that they are to make.
    count, kept = len(vectors), (1 << len(vectors)) - 1
    for i, vector in enumerate(vectors):
        others = [j for j in range(count) if j != i and kept >> j & 1]
        rows = [
            Constraint(form_of([*(vectors[j][k] for j in others), -entry], [*others, count]), "=")
            for k, entry in enumerate(vector)
        ]
        if (
            find([*rows, Constraint(form_of([1], [count]), ">")], kept ^ 1 << i | 1 << count).measure
            is not None
        ):
            kept ^= 1 << i
    return [dict(zip(worlds, vector, strict=True)) for i, vector in enumerate(vectors) if kept >> i & 1]
