"""A small canvas that writes SVG. Whatever text it is given stays text."""

from collections.abc import Iterable, Sequence
from html import escape
from os import PathLike
from pathlib import Path

from exact.core.errors import InputError, Location, printable
from exact.core.files import write_whole

Point = tuple[float, float]

# Okabe and Ito's colours, which the colour-blind can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
INK, FAINT = "#222", "#aaa"
# About how wide a character is.
LETTER = 7.2


class Picture:
    """A figure in SVG. It shows itself in a notebook."""

    def __init__(self, svg: str, caption: str) -> None:
        self.svg, self.caption = svg, caption

    def save(self, path: str | PathLike[str]) -> None:
        if Path(path).suffix.lower() != ".svg":
            raise InputError(Location(str(path)), "a picture is in SVG", "end its name in .svg")
        write_whole(Path(path), self.svg + "\n")

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return f"<Picture: {self.caption}>"


def clipped(text: str, most: int = 44) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


class Canvas:
    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self._parts: list[str] = []

    def _add(self, tag: str, content: str = "", **attributes: object) -> None:
        written = (
            (k.replace("_", "-"), f"{v:.1f}" if isinstance(v, float) else str(v))
            for k, v in attributes.items()
        )
        listed = " ".join(f'{key}="{escape(value)}"' for key, value in written)
        self._parts.append(f"<{tag} {listed}>{escape(printable(content))}</{tag}>")

    def text(self, at: Point, text: str, anchor: str = "middle", colour: str = INK, size: int = 13) -> None:
        self._add(
            "text", text, x=float(at[0]), y=at[1] + size / 3, text_anchor=anchor, fill=colour, font_size=size
        )

    def line(
        self, points: Iterable[Point], colour: str = INK, width: float = 1.0, dashed: bool = False
    ) -> None:
        dashes = {"stroke_dasharray": "5 4"} if dashed else {}
        self._add(
            "polyline", points=_points(points), fill="none", stroke=colour, stroke_width=width, **dashes
        )

    def area(self, points: Iterable[Point], colour: str, opacity: float = 0.2) -> None:
        self._add("polygon", points=_points(points), fill=colour, fill_opacity=opacity)

    def dot(self, at: Point, colour: str, hollow: bool = False, radius: float = 3.5) -> None:
        fill = "white" if hollow else colour
        self._add(
            "circle", cx=float(at[0]), cy=float(at[1]), r=radius, fill=fill, stroke=colour, stroke_width=1.5
        )

    def box(self, centre: Point, width: float, height: float, colour: str) -> None:
        x, y = centre[0] - width / 2, centre[1] - height / 2
        self._add(
            "rect", x=x, y=y, width=width, height=height, rx=6, fill="white", stroke=colour, stroke_width=2
        )

    @property
    def legend_room(self) -> int:
        """How many characters fit in a line of the legend."""
        return int(self.width / LETTER) - 5

    def legend(self, top: float, labels: Sequence[str]) -> None:
        if len(labels) > len(COLOURS):
            problem = f"a picture has {len(COLOURS)} colours, and this needs {len(labels)}"
            raise InputError(None, problem, "draw fewer sets, or sources, at a time")
        for k, label in enumerate(labels):
            self.dot((18, top + 20 * k), COLOURS[k], radius=5.0)
            self.text((32, top + 20 * k), clipped(label, self.legend_room), "start")

    def picture(self, caption: str) -> Picture:
        size = f'viewBox="0 0 {self.width:.0f} {self.height:.0f}" width="{self.width:.0f}" height="{self.height:.0f}"'
        head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" role="img">'
        ground = f'<title>{escape(printable(caption))}</title><rect width="100%" height="100%" fill="white"/>'
        return Picture("\n".join([head, ground, *self._parts, "</svg>"]), caption)


def _points(points: Iterable[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
