"""Credal sets on up to four worlds, drawn in the simplex."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import combinations, islice

from exact.core.errors import Inconsistent, InputError, Undefined
from exact.core.numbers import ends
from exact.credal.sets import CredalSet
from exact.logic.formulas import Sentence, probability
from exact.render.svg import COLOURS, FAINT, Canvas, Picture, Point, clipped

_CORNERS: dict[int, Sequence[Point]] = {
    0: [],
    1: [(210, 40)],
    2: [(50, 40), (370, 40)],
    3: [(210, 36), (50, 313), (370, 313)],
    4: [(190, 36), (45, 255), (255, 320), (372, 170)],
}
_MOST_WORLDS = 256

Row = tuple[Fraction, ...]


def _used(sets: Sequence[CredalSet]) -> list[int]:
    """Find the positions of the worlds to draw, before any vertex is listed, since that could take long."""
    grid = sets[0].space.grid
    for beliefs in sets:
        sets[0].space.require_same(beliefs.space)
    if grid.size <= _MOST_WORLDS:
        if len(grid.worlds) <= 3:
            return list(range(len(grid.worlds)))
        for beliefs in sets:
            beliefs._engine.require_convex("a picture")
        weighty = (Sentence((probability(grid.event(world), ">", 0),)) for world in grid.worlds)
        used = (k for k, sentence in enumerate(weighty) if any(each.possible(sentence) for each in sets))
        if len(found := list(islice(used, max(_CORNERS) + 1))) in _CORNERS:
            return found
    problem = f"a picture has room for {max(_CORNERS)} worlds, and there are more"
    raise InputError(None, problem, "draw the marginal of one or two variables")


def _vertices(beliefs: CredalSet) -> list[Row]:
    try:
        return [tuple(ends(p)[0] for p in vertex) for vertex in beliefs._vertices]
    except Inconsistent, Undefined:
        return []


def simplex(sets: Mapping[str, CredalSet]) -> Picture:
    """Draw each set's closure. Beyond three worlds, only those that have probability in one of the sets count."""
    space, used = next(iter(sets.values())).space, _used(list(sets.values()))
    corners = {label: _vertices(beliefs) for label, beliefs in sets.items()}
    remarks = (
        " (empty)" if not corners[label] else "" if beliefs._engine.chain.closed else " (closure)"
        for label, beliefs in sets.items()
    )
    frame = _CORNERS[len(used)]
    bottom = max((y + 44 for _, y in frame), default=20)
    canvas = Canvas(420, bottom + 20 * len(sets))
    for pair in combinations(frame, 2):
        canvas.line(pair, FAINT)
    for k, (x, y) in zip(used, frame, strict=True):
        canvas.text((x, y + (-16 if y < 200 else 18)), clipped(space.worlds[k], 12))
    for number, rows in enumerate(corners.values()):
        _draw(canvas, [tuple(row[k] for k in used) for row in rows], frame, number)
    canvas.legend(
        bottom,
        [
            clipped(label, canvas.legend_room - len(remark)) + remark
            for label, remark in zip(sets, remarks, strict=True)
        ],
    )
    return canvas.picture(f"{' and '.join(sets)}, in the simplex")


def _draw(canvas: Canvas, rows: Sequence[Row], frame: Sequence[Point], number: int) -> None:
    def place(row: Row) -> Point:
        x, y = (sum(float(p) * corner[axis] for p, corner in zip(row, frame, strict=True)) for axis in (0, 1))
        # On a line, sets would hide one another.
        return x, y - 5 * number * (len(frame) < 3)

    colour, outline = COLOURS[number % len(COLOURS)], _outline(sorted(set(map(place, rows))))
    canvas.area(outline, colour)
    canvas.line([*outline, *outline[:1]], colour, 2.0)
    for pair in _edges(rows) if len(frame) == 4 and len(rows) <= 30 else ():
        canvas.line(map(place, pair), colour)
    for row in rows:
        canvas.dot(place(row), colour)


def _outline(points: Sequence[Point]) -> list[Point]:
    """Andrew's monotone chain, on sorted points."""

    def half(ordered: Sequence[Point]) -> list[Point]:
        chain: list[Point] = []
        for x, y in ordered:
            while len(chain) > 1:
                (a, b), (c, d) = chain[-2:]
                if (c - a) * (y - b) > (d - b) * (x - a):
                    break
                chain.pop()
            chain.append((x, y))
        return chain[:-1]

    return half(points) + half(points[::-1])


def _edges(rows: Sequence[Row]) -> list[tuple[Row, Row]]:
    """Two vertices of a solid are joined if two facets have both."""
    facets = set()
    for first, second, third in combinations(rows, 3):
        u, v = ([b - a for a, b in zip(first[:3], other, strict=False)] for other in (second, third))
        normal = [u[k - 2] * v[k - 1] - u[k - 1] * v[k - 2] for k in range(3)]
        sides = {row: sum(n * (b - a) for n, a, b in zip(normal, first, row, strict=False)) for row in rows}
        if min(sides.values()) >= 0 or max(sides.values()) <= 0:
            facets.add(frozenset(row for row, side in sides.items() if not side))
    return [pair for pair in combinations(rows, 2) if sum(facet.issuperset(pair) for facet in facets) > 1]
