"""The extreme rays of a cone whose coefficients depend on parameters, by double description."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from exact.core.deadline import check_time
from exact.core.errors import Unknown
from exact.solve.quotients import Number, Sign

MAX_RAYS = 2000


def extreme_rays(rows: Iterable[tuple[Sequence[Number], bool]], width: int, sign: Sign) -> list[list[Number]]:
    """Return the rays of the non-negative vectors on which each row is at least 0, or if marked, equal to it.

    Source: Fukuda and Prodon (1996), Double description method revisited.
    """
    # Each ray has a bit for each inequality that is tight on it.
    rays: list[tuple[list[Number], int]] = [
        ([Fraction(i == j) for i in range(width)], (1 << width) - 1 - (1 << j)) for j in range(width)
    ]
    for bit, (row, equality) in enumerate(rows, width):
        values = [sum(a * x for a, x in zip(row, ray, strict=True) if a and x) for ray, _ in rays]
        signs = list(map(sign, values))
        kept = [
            (ray, tight | (not side) << bit)
            for (ray, tight), side in zip(rays, signs, strict=True)
            if side == 0 or (side > 0 and not equality)
        ]
        for i in (i for i, side in enumerate(signs) if side > 0):
            check_time()
            for j in (j for j, side in enumerate(signs) if side < 0):
                both = rays[i][1] & rays[j][1]
                if sum(both & tight == both for _, tight in rays) == 2:
                    share = values[i] / (values[i] - values[j])
                    ray = [x + share * (y - x) for x, y in zip(rays[i][0], rays[j][0], strict=True)]
                    kept.append((ray, both | 1 << bit))
            if len(kept) > MAX_RAYS:
                raise Unknown(f"with a parameter, a set may have at most {MAX_RAYS:,} vertices")
        rays = kept
    return [ray for ray, _ in rays]
