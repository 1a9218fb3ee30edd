"""Reads the lines `network`, `data`, `cut` and `dependency`, and makes their attributes agree."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

from exact.contexts.engine import Origin
from exact.contexts.sources import (
    agreed,
    learning_of,
    network_origin,
    require_cut_columns,
    rising,
    stated_dependency,
    stated_origins,
    table_origin,
)
from exact.core.errors import Location, suggestion
from exact.core.numbers import rational
from exact.logic.assertions import parse_rows
from exact.logic.formulas import TRUTH_VALUES, Variable
from exact.logic.grid import Grid
from exact.logic.meaning import Meaning
from exact.logic.sources import Dependency
from exact.logic.syntax import Node, Parser

SUFFIXES = {".bif": "network", ".csv": "data", ".tsv": "data"}
KINDS = ("network", "data", "cut", "dependency")
# The options that take one item, and those that take several.
_SINGLE = ("count", "tree", "parents", "as")
_LISTS = ("columns", "missing", "ignore", "order")
_OPTIONS = (*_SINGLE, *_LISTS, "header")

# A line's keyword, where it is, and its parts.
Stated = tuple[str, Location, Sequence[Node]]


def _option(parser: Parser, allowed: Sequence[str]) -> Node:
    def item() -> Node:
        if word == "order" and parser.accept("("):
            group = parser.listed(parser.value, until=")")
            parser.expect(")", fix="close the group")
            return Node("group", "", head.location, tuple(group))
        mark = parser.take()._replace(text="?") if word == "missing" and parser.at("?") else parser.value()
        if word == "missing" and parser.accept("="):
            return Node("pair", "", mark.location, (mark, item()))
        return mark

    head, items = parser.next, list[Node]()
    if not parser.at(*allowed):
        raise parser.unexpected("an option", suggestion(head.text, allowed, f"use: {', '.join(allowed)}"))
    word = parser.take().text.lower()
    if word in (*_SINGLE, *_LISTS):
        items.append(item())
    if word in _LISTS:
        parser.accept(",")
        while not (parser.done or parser.at(*allowed)):
            items.append(item())
            parser.accept(",")
    return Node(word, "", head.location, tuple(items))


def parse_options(parser: Parser, kind: str) -> list[Node]:
    options: list[Node] = []
    while not parser.done:
        option = _option(parser, _OPTIONS if kind == "data" else ["as"])
        if option.kind not in ("missing", "ignore") and any(each.kind == option.kind for each in options):
            raise option.error(f"'{option.kind}' is given twice", "remove one; quote a column of that name")
        options.append(option)
    return options


def parse_cut(parser: Parser) -> list[Node]:
    name = parser.value()
    parser.expect("at", fix="write, say: cut age at 40 60")
    # The cuts 0 and 5 would make as much sense as the one cut 0.5.
    for position in filter(parser.decimal_comma, range(parser.position, len(parser.tokens))):
        raise parser.ambiguous_comma(position)
    return [name, *parser.listed(parser.value)]


def parse_dependency(parser: Parser) -> list[Node]:
    fix = "write, say: dependency clinic: cough given flu = (0.9, 0.1), (0.2, 0.8)"
    source = parser.value()
    parser.expect(":", fix=fix)
    names = [parser.value(), *(parser.listed(parser.value, until="=") if parser.accept("given", "|") else ())]
    parser.expect("=", fix=fix)
    return [source, Node("family", "", source.location, tuple(names)), *parse_rows(parser, fix)]


def _number(node: Node, read: Callable[[str], Any], what: str) -> Any:
    try:
        return read(node.text)
    except ValueError:
        raise node.error(f"'{node.text}' is not {what}", "write one such as 2") from None


class Sources:
    """All of a worksheet's sources are read at once, since a later one may add to an attribute's values."""

    def __init__(self, lines: Sequence[Stated], declared: Iterable[Variable]) -> None:
        self._declared = {variable.name: variable for variable in declared}
        self._cuts: dict[str, tuple[Fraction, ...]] = {}
        cut_at: dict[str, Location | None] = {}
        for _, place, (name, *numbers) in (line for line in lines if line[0] == "cut"):
            cuts = rising((_number(each, rational, "a number") for each in numbers), place)
            if self._cuts.setdefault(name.text, cuts) != cuts:
                raise name.error(f"'{name.text}' is already cut elsewhere", "put all its cuts on one line")
            cut_at[name.text] = name.location
        files = [self._file(*line) for line in lines if line[0] in ("network", "data")]
        require_cut_columns(cut_at, files)
        known = {v.name: v for origin in files for v in origin.source.variables if v.values} | self._declared
        stated = [
            self._dependency(place, parts, known) for kind, place, parts in lines if kind == "dependency"
        ]
        self.attributes, origins = agreed([*files, *stated_origins(stated)], self._declared.values())
        self._files = iter(origins)
        self._stated = iter(each.over(self.attributes) for each in stated)
        self._reached: list[Origin] = []
        self._dependencies: list[Dependency] = []

    @property
    def origins(self) -> list[Origin]:
        """The sources of the lines reached so far."""
        return [*self._reached, *stated_origins(self._dependencies)]

    def reach(self, kind: str) -> Sequence[Variable]:
        """Pass the next line of this kind, and return its attributes."""
        if kind == "dependency":
            self._dependencies.append(each := next(self._stated))
            return (*each.given, each.attribute)
        if kind == "cut":
            return ()
        self._reached.append(origin := next(self._files))
        return origin.source.variables

    def _file(self, kind: str, location: Location, parts: Sequence[Node]) -> Origin:
        path, place = Path(parts[0].text), location if location.line else None

        def items(word: str) -> list[Node]:
            return [item for option in parts[1:] if option.kind == word for item in option.parts]

        def texts(word: str) -> tuple[str, ...]:
            return tuple(item.text for item in items(word))

        name, count, root = (next(iter(texts(word)), None) for word in ("as", "count", "tree"))
        if kind == "network":
            return network_origin(path, name, place)
        from exact.formats.table import TableOptions

        marks = (
            (x.parts[0].text, x.parts[1].text) if x.kind == "pair" else (None, x.text)
            for x in items("missing")
        )
        options = TableOptions(
            count=count,
            columns=texts("columns"),
            header=any(option.kind == "header" for option in parts[1:]),
            missing=tuple(marks),
            ignore=texts("ignore"),
            cuts=tuple(self._cuts.items()),
        )
        order = tuple(tuple(each.text for each in item.parts or [item]) for item in items("order"))
        parents = next((_number(item, int, "a whole number") for item in items("parents")), None)
        return table_origin(path, name, options, learning_of(order, root, parents, place), place)

    def _dependency(self, place: Location, parts: Sequence[Node], known: dict[str, Variable]) -> Dependency:
        source, family, *rows = parts
        attribute, *given = (known.get(name.text, Variable(name.text, TRUTH_VALUES)) for name in family.parts)
        number = Meaning(Grid(()), {}).number
        return stated_dependency(
            attribute, given, [list(map(number, row.parts)) for row in rows], source.text, place
        )
