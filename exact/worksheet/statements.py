"""Splits a worksheet into statements, following its includes. Names are not yet resolved."""

import os.path
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from exact.core.errors import InputError, Location, suggestion
from exact.core.files import read_text
from exact.formats.pcl import read_pcl
from exact.formats.pcnf import read_pcnf
from exact.formats.prsat import read_prsat
from exact.logic.assertions import KEYWORDS, names_individual, parse_assertion
from exact.logic.syntax import AXIOMS, Node, Parser, lines_of
from exact.worksheet.comments import Comment, comment_above
from exact.worksheet.ontologies import framed, is_ontology
from exact.worksheet.sources import SUFFIXES, parse_cut, parse_dependency, parse_options

MAX_INCLUDES = 1000
MAX_LINES = 200_000

_FOREIGN = {".prsat": read_prsat, ".pcnf": read_pcnf, ".pcl": read_pcl}


class Statement(NamedTuple):
    """One line. A query keeps its parser, since how it reads depends on what it asks."""

    kind: str
    location: Location
    text: str
    parts: tuple[Node, ...]
    parser: Parser
    comment: Comment = Comment()


def _atoms(parser: Parser) -> list[Node]:
    parser.accept(":")
    # An ontology's class may have a name that needs quotes.
    atoms = parser.listed(lambda: parser.take() if parser.next.kind == "text" else parser.name("an atom"))
    return atoms or [parser.name("an atom")]


def _values(parser: Parser) -> list[Node]:
    parser.accept(":")
    braces = parser.accept("{")
    values = parser.listed(parser.value, until="}" if braces else None)
    if braces:
        parser.expect("}", fix="close the '{'")
    return values


def _variable(parser: Parser) -> list[Node]:
    name = parser.take() if parser.next.kind == "text" else parser.name("the variable's name")
    parser.expect(":", fix="write, say: variable door: 1 2 3")
    return [name, *_values(parser)]


def _define(parser: Parser) -> list[Node]:
    name = parser.name("a name")
    parser.expect("=", fix="write, say: define win = a and b")
    return [name, parser.expression()]


def _parameter(parser: Parser) -> list[Node]:
    """Return the names, and last their range."""
    names = [parser.name("the parameter's name")]
    while parser.accept(","):
        names.append(parser.name("the parameter's name"))
    parser.expect("in", fix="give its range, as in: parameter e in (0, 2/5]")
    return [*names, parser.interval()]


def _act(parser: Parser) -> list[Node]:
    name = parser.value()
    parser.expect("=", ":", fix="write, say: act umbrella = 5*[rain] + 3*[not rain]")
    return [name, parser.expression()]


def _path(parser: Parser) -> list[Node]:
    name = parser.expect("text", fix='put the path in quotes, as in "common.exact"')
    return [name._replace(text=str(Path(name.location.file).parent / name.text))]


def _class_axiom(parser: Parser, left: Node) -> Node:
    word, axioms = parser.take().text.lower(), list[Node]()
    parser.accept(":")
    while not axioms or parser.accept(","):
        right = parser.expression()
        if word == "disjointwith":
            right = Node("not", "", right.location, (right,))
        axioms.append(Node("<->" if word == "equivalentto" else "->", "", left.location, (left, right)))
    return Node("and", "", left.location, tuple(axioms))


def _is_class_axiom(parser: Parser) -> bool:
    """A class may be called `Act` or `Network`, and in `zoo:Bird` the prefix is no individual."""
    words = [token.text.lower() if token.kind == "name" else "" for token in parser.tokens]
    return words[1] in AXIOMS or (words[0] not in _READERS and any(word in AXIOMS for word in words[1:]))


def _distance(parser: Parser) -> list[Node]:
    def item() -> Node:
        fix = "write 'distance q: 2, r: 1' or 'distance 11 to 10 = 3'; quote a world with commas in its name"
        first = parser.value()
        if parser.expect(":", "to", fix=fix).kind == ":":
            return Node("weight", "", first.location, (first, parser.expression()))
        second = parser.value()
        parser.expect("=", fix=fix)
        return Node("pair", "", first.location, (first, second, parser.expression()))

    if parser.at("hamming") and parser.ahead().kind == "end":
        return [parser.take()]
    return parser.listed(item) or [item()]


def _step(preposition: str) -> Callable[[Parser], list[Node]]:
    def read(parser: Parser) -> list[Node]:
        parser.expect(preposition, fix="write 'revise by EVENT', 'condition on EVENT' or 'distort by NUMBER'")
        event = parser.expression()
        return [event, parser.rest("a method")] if parser.accept("using") else [event]

    return read


_READERS: dict[str, Callable[[Parser], list[Node]]] = {
    "atoms": _atoms,
    "variable": _variable,
    "outcomes": _values,
    "fact": lambda parser: [parser.expression()],
    "define": _define,
    "parameter": _parameter,
    "include": _path,
    "ontology": _path,
    "network": lambda parser: [*_path(parser), *parse_options(parser, "network")],
    "data": lambda parser: [*_path(parser), *parse_options(parser, "data")],
    "cut": parse_cut,
    "dependency": parse_dependency,
    "act": _act,
    "utility": lambda parser: [parser.expression()],
    "distance": _distance,
    "revise": _step("by"),
    "condition": _step("on"),
    "majorize": lambda parser: [],
    "distort": _step("by"),
    "save": lambda parser: [parser.value()],
    "restore": lambda parser: [parser.value()],
}


def _has_brackets(parser: Parser) -> bool:
    """An individual may be called `atoms`, and only its sentence has brackets."""
    return any(token.kind == "(" for token in parser.tokens)


def _statement(parser: Parser) -> Statement:
    head = parser.next
    word = head.text.lower()
    if parser.accept("?"):
        return Statement("query", head.location, "", (), parser)
    if _is_class_axiom(parser):
        kind, parts = "fact", [parser.expression()]
    elif names_individual(parser) and (word not in _READERS or _has_brackets(parser)):
        kind, parts = "sentence", [parse_assertion(parser)]
    elif head.kind == "name" and word in _READERS:
        parser.take()
        kind, parts = word, _READERS[word](parser)
    elif parser.at(*KEYWORDS):
        kind, parts = "sentence", [parse_assertion(parser)]
    elif head.kind == "name" and parser.ahead().kind in ("name", "number", "text", "end", "{"):
        otherwise = "start a sentence with P(...), a query with ?, and a comment with #"
        raise head.error(
            f"no line starts with '{head.text}'", suggestion(word, (*_READERS, *KEYWORDS), otherwise)
        )
    else:
        kind, parts = "sentence", [parser.expression()]
    if kind == "fact" and parser.at(*AXIOMS):
        parts = [_class_axiom(parser, parts[0])]
    if parser.at("expect", "printed"):
        raise parser.next.error("only a query can have an expected value", "start the line with ?")
    parser.finish()
    return Statement(kind, head.location, parser.since(head), tuple(parts), parser)


def foreign_kind(path: Path) -> str | None:
    """Return the line that a file stands for, if it is one that is read by its name."""
    return SUFFIXES.get(path.suffix.lower()) or ("ontology" if is_ontology(path) else None)


def _own_statements(text: str, file: str) -> Iterator[Statement]:
    if kind := foreign_kind(Path(file)):
        yield Statement(kind, Location(file), "", (Node("text", file, Location(file)),), Parser(""))
        return
    lines = lines_of(text)
    if len(lines) > MAX_LINES:
        raise InputError(
            Location(file, MAX_LINES + 1, 1), f"there are over {MAX_LINES:,} lines", "split the file"
        )
    if reader := _FOREIGN.get(Path(file).suffix.lower()):
        nothing = Parser("")
        found = [Statement(kind, parts[0].location, "", parts, nothing) for kind, parts in reader(text, file)]
        if not found:
            raise InputError(Location(file, 1, 1), "this file is empty, or all comments", "add a constraint")
        yield from found
        return
    in_frames = list(framed(lines))
    if any(in_frames):
        # The other lines are left blank, so that line numbers hold.
        frames = "\n".join(line if inside else "" for line, inside in zip(lines, in_frames, strict=True))
        place = Location(file, in_frames.index(True) + 1, 1)
        yield Statement("frames", place, "", (Node("frames", frames, place),), Parser(""))
    for number, line in enumerate(lines, 1):
        parser = Parser("" if in_frames[number - 1] else line, file, number)
        if not parser.done:
            yield _statement(parser)._replace(comment=comment_above(lines, number - 1))


def read_statements(text: str, file: str) -> list[Statement]:
    statements: list[Statement] = []
    stack, included = [(Path(file), _own_statements(text, file))], 0
    while stack:
        statement = next(stack[-1][1], None)
        if statement is None:
            stack.pop()
        elif statement.kind != "include":
            statements.append(statement)
        else:
            name, included = statement.parts[0], included + 1
            path = Path(name.text)
            if included > MAX_INCLUDES or len(statements) > MAX_LINES:
                raise name.error(
                    f"there are over {MAX_INCLUDES:,} includes or {MAX_LINES:,} lines", "include less"
                )
            if os.path.exists(path) and not os.path.isfile(path):
                raise name.error(f"{path} is not a file", "name a worksheet")
            content = "" if foreign_kind(path) and path.exists() else read_text(path, name.location)
            if any(path.resolve() == opened.resolve() for opened, _ in stack):
                raise name.error(f"{path} includes itself", "remove this include, or the one that leads here")
            stack.append((path, _own_statements(content, str(path))))
    return statements
