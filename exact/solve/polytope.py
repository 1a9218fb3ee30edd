"""Extreme rays of a cone, by the double description method in integers."""

from collections.abc import Iterable, Iterator, Sequence

from exact.core.deadline import check_time
from exact.core.errors import Unknown
from exact.core.numbers import dot
from exact.logic.grid import members
from exact.solve.forms import primitive

Vector = tuple[int, ...]

MAX_ENTRIES = 20_000_000


def require_listable(rows: int, width: int) -> None:
    if rows * width > MAX_ENTRIES:
        raise Unknown(f"this needs a table of more than {MAX_ENTRIES:,} numbers; ask for bounds instead")


def extreme_rays(dimension: int, rows: Iterable[tuple[Vector, bool]]) -> list[Vector]:
    """Return the extreme rays of the non-negative `x` with `row . x >= 0`, or `= 0` where flagged.

    >>> extreme_rays(2, [((2, -3), False)])
    [(1, 0), (3, 2)]

    Source: Motzkin, Raiffa, Thompson and Thrall (1953), The double description method.
    """
    require_listable(dimension, dimension)
    rays = [(0,) * i + (1,) + (0,) * (dimension - i - 1) for i in range(dimension)]
    # A ray's support has a bit for each coordinate, and each inequality, that is positive on it.
    supports = [1 << i for i in range(dimension)]
    cuts = 0
    for row, equality in sorted(dict.fromkeys(rows), key=lambda pair: not pair[1]):
        check_time()
        values = [dot(row, ray) for ray in rays]
        above = [i for i, value in enumerate(values) if value > 0]
        below = [i for i, value in enumerate(values) if value < 0]
        if not below and not (equality and above):
            continue
        kept = [i for i, value in enumerate(values) if value == 0 or (value > 0 and not equality)]
        new_rays = [rays[i] for i in kept]
        new_supports = [supports[i] | (values[i] > 0) << dimension + cuts for i in kept]
        for i, j in _edges(supports, above, below, cuts + 2, dimension + cuts):
            up, down = values[i], values[j]
            new_rays.append(primitive([up * y - down * x for x, y in zip(rays[i], rays[j], strict=True)]))
            new_supports.append(supports[i] | supports[j])
            require_listable(len(new_rays), dimension)
        rays, supports = new_rays, new_supports
        cuts += 1
    return rays


def _edges(
    supports: Sequence[int], above: Sequence[int], below: Sequence[int], most: int, bits: int
) -> Iterator[tuple[int, int]]:
    """Yield the adjacent pairs: those whose joint support holds no third ray's."""
    if len(supports) <= 24:
        for i in above:
            for j in below:
                beyond = ~(supports[i] | supports[j])
                if sum(not support & beyond for support in supports) == 2:
                    yield i, j
        return
    # For each bit, the rays that have it.
    having = [0] * bits
    for ray, support in enumerate(supports):
        for bit in members(support):
            having[bit] |= 1 << ray
    lower = sum(1 << j for j in below)
    for i in above:
        check_time()
        mine = supports[i]
        outside = [(1 << bit, rays) for bit, rays in enumerate(having) if not mine >> bit & 1]
        # An edge's support has at most `most` bits, so count each ray's extra bits, all rays at once.
        within = [lower] * (most - mine.bit_count() + 1)
        for _, rays in outside:
            for extra in reversed(range(len(within))):
                within[extra] = within[extra] & ~rays | (within[extra - 1] if extra else 0)
        for j in members(within[-1]):
            excluded, theirs = 0, supports[j]
            if (mine | theirs).bit_count() > 2:
                for bit, rays in outside:
                    if not theirs & bit:
                        excluded |= rays
                if excluded.bit_count() != len(supports) - 2:
                    continue
            yield i, j
