"""Intervals side by side, a bound against its parameter, and a graph of dependencies."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from graphlib import TopologicalSorter
from math import hypot

from exact.core.errors import InputError
from exact.core.numbers import Enclosure, Real, approximately, ends, written
from exact.credal.answers import Bounds
from exact.logic.sources import Dependency, require_acyclic
from exact.parameters.answers import Piecewise
from exact.render.svg import COLOURS, FAINT, INK, LETTER, Canvas, Picture, Point, clipped
from exact.solve.quotients import Number, value_at
from exact.solve.roots import Root

MAX_ROWS = 200
_SAMPLES = 48


def label(number: Real) -> str:
    text = written(number)
    if ".." in text:
        # No digit of a wide enclosure need be right.
        outer = ends(Enclosure.around(*ends(number), digits=3))
        return "..".join(approximately(end, 3) for end in outer)
    return text if len(text) <= 7 else "≈" + approximately(ends(number)[0], 3)


def _scale(
    values: Sequence[Fraction], start: float, stop: float, unit: bool
) -> tuple[Callable[[Fraction], float], Fraction, Fraction]:
    """With `unit`, values between 0 and 1 are shown against both."""
    low, high = min(values, default=Fraction(0)), max(values, default=Fraction(1))
    low, high = (Fraction(0), Fraction(1)) if unit and 0 <= low <= high <= 1 else (low, high + (low == high))
    return lambda value: start + (stop - start) * float((value - low) / (high - low)), low, high


def _require_few(count: int) -> None:
    if not 0 < count <= MAX_ROWS:
        raise InputError(None, f"a picture cannot show {count:,} things", f"draw from 1 to {MAX_ROWS}")


def intervals(bounds: Mapping[str, Bounds], chosen: Sequence[str] = ()) -> Picture:
    """An open end is a hollow dot. Those `chosen` have another colour."""
    _require_few(len(bounds))
    room = max(64.0, *(LETTER * len(label(end)) + 12 for each in bounds.values() for end in each))
    left = LETTER * max(len(clipped(name, 32)) for name in bounds) + 12 + room
    bottom = 28 * len(bounds) + 18
    canvas = Canvas(left + 296 + room, bottom + (64 if chosen else 30))
    canvas.legend(bottom + 30, ("not chosen", "chosen") if chosen else ())
    across, low, high = _scale(
        [x for each in bounds.values() for end in each for x in ends(end)], left, left + 296, True
    )
    for value in (low, high):
        canvas.line([(across(value), 10), (across(value), bottom)], FAINT, dashed=True)
        canvas.text((across(value), bottom + 14), label(value), size=12)
    for k, (name, each) in enumerate(bounds.items()):
        y, colour = 26 + 28 * k, COLOURS[name in chosen]
        first, last = (across(ends(each.lower)[0]), y), (across(ends(each.upper)[1]), y)
        canvas.text((8, y), clipped(name, 32), "start")
        canvas.line([first, last], colour, 3.0)
        canvas.dot(first, colour, bool(each.lower_open))
        canvas.dot(last, colour, bool(each.upper_open))
        canvas.text((first[0] - 9, y), label(each.lower) * (each.lower != each.upper), "end", size=12)
        canvas.text((last[0] + 9, y), label(each.upper), "start", size=12)
    return canvas.picture("Lower and upper bounds")


def _samples(bound: Number, name: str, start: Fraction, stop: Fraction) -> dict[Fraction, Fraction]:
    values = {}
    for x in (start + (stop - start) * Fraction(k, _SAMPLES) for k in range(_SAMPLES + 1)):
        # A bound may have a pole at an open end.
        with suppress(ZeroDivisionError):
            values[x] = value_at(bound, {name: x})
    return values


def curve(answer: Piecewise, title: str = "the bounds") -> Picture:
    """Where there is no value, nothing is drawn. Breakpoints are dashed, and so is a bound that is not attained."""
    name = answer.parameter.name
    limits = [
        [ends(end.enclosure if isinstance(end, Root) else end)[0] for end in (p.span.low, p.span.high)]
        for p in answer
    ]
    traces = [
        (piece, pair, [_samples(end, name, *pair) for end in piece.ends])
        for piece, pair in zip(answer, limits, strict=True)
        if piece.ends
    ]
    canvas, breaks = Canvas(460, 330), sorted({x for pair in limits for x in pair})
    across, first, last = _scale(breaks, 64, 436, False)
    up, low, high = _scale(
        [y for *_, sides in traces for side in sides for y in side.values()], 280, 36, True
    )

    def point(x: Fraction, y: Fraction) -> Point:
        return across(x), up(y)

    canvas.line([point(first, high), point(first, low), point(last, low)])
    for value in (low, high):
        canvas.text((56, up(value)), label(value), "end", size=12)
    labelled = first
    for x in breaks:
        canvas.line([point(x, low), point(x, high)], FAINT, dashed=True)
        if x in (first, last) or all(
            abs(across(x) - across(other)) > LETTER * len(label(x) + label(other)) / 2
            for other in (labelled, last)
        ):
            labelled = x
            canvas.text((across(x), 294), label(x), size=12)
    # Where two pieces meet, the point is attained if either attains it.
    hollow: dict[Point, bool] = {}
    for piece, pair, sides in traces:
        lower, upper = ([point(*each) for each in side.items()] for side in sides)
        canvas.area([*lower, *upper[::-1]], COLOURS[0])
        for side, line, is_open in zip(
            sides, (lower, upper), (piece.lower_open, piece.upper_open), strict=True
        ):
            canvas.line(line, COLOURS[0], 2.5, dashed=is_open)
            for x, left_out in zip(pair, (piece.span.low_open, piece.span.high_open), strict=True):
                if x in side:
                    place = point(x, side[x])
                    hollow[place] = hollow.get(place, True) and (is_open or left_out)
    for place, is_open in hollow.items():
        canvas.dot(place, COLOURS[0], is_open)
    canvas.text((250, 316), name)
    canvas.text((250, 16), clipped(title, 58))
    return canvas.picture(f"{title} against {name}")


def graph(dependencies: Sequence[Dependency], title: str = "") -> Picture:
    """Causes are above their effects, and each attribute has the colour of its source."""
    _require_few(len(dependencies))
    own = {each.attribute.name: each for each in dependencies}
    if len(own) < len(dependencies):
        raise InputError(None, "an attribute has several dependencies", "draw one source, or one context")
    require_acyclic(dependencies)
    parents = {name: [variable.name for variable in each.given] for name, each in own.items()}
    layers: list[list[str]] = []
    depths: dict[str, int] = {}
    for name in TopologicalSorter(parents).static_order():
        depths[name] = 1 + max((depths[parent] for parent in parents.get(name, ())), default=-1)
        layers += [[]] * (depths[name] == len(layers))
        layers[depths[name]].append(name)
    width = LETTER * max(len(clipped(name, 20)) for name in depths) + 22
    sources = sorted({each.source for each in dependencies})
    top = 52 if title else 26
    canvas = Canvas(
        max(300, (width + 18) * max(map(len, layers)) + 90), top + 64 * len(layers) + 20 * len(sources) - 12
    )
    places: dict[str, Point] = {}
    for depth, layer in enumerate(layers):
        layer.sort(
            key=lambda name: (
                sum(places[p][0] for p in parents.get(name, ())) / (len(parents.get(name, ())) or 1)
            )
        )
        for k, name in enumerate(layer):
            places[name] = canvas.width / 2 + (k - (len(layer) - 1) / 2) * (width + 18), top + 64 * depth
    for name, causes in parents.items():
        for cause in causes:
            _arrow(canvas, places[cause], places[name], (width / 2 + 44) * (depths[name] - depths[cause] > 1))
    for name, place in places.items():
        colour = COLOURS[sources.index(own[name].source) % len(COLOURS)] if name in own else FAINT
        canvas.box(place, width, 26.0, colour)
        canvas.text(place, clipped(name, 20))
    canvas.text((canvas.width / 2, 16), clipped(title, int(canvas.width / LETTER)))
    canvas.legend(top + 64 * len(layers) - 20, sources)
    return canvas.picture("Dependencies, coloured by source")


def _arrow(canvas: Canvas, start: Point, stop: Point, bend: float) -> None:
    """An arrow that skips a layer is bent, to pass what lies between."""
    (a, b), (c, d) = (start[0], start[1] + 13), (stop[0], stop[1] - 14)
    steps = [k / 16 for k in range(17)]
    path = [(a + (c - a) * t + 3 * bend * t * (1 - t), b + (d - b) * t) for t in steps]
    length = hypot(c - path[-2][0], d - path[-2][1])
    x, y = (c - path[-2][0]) / length, (d - path[-2][1]) / length
    canvas.line(path, INK)
    canvas.area(
        [(c, d), (c - 9 * x + 4 * y, d - 9 * y - 4 * x), (c - 9 * x - 4 * y, d - 9 * y + 4 * x)], INK, 1.0
    )
