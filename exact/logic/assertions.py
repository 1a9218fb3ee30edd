"""Reads the lines that narrow a set: sentences, defaults, and `mass`, `hull` and `independent`."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from exact.core.errors import InputError, Location
from exact.core.numbers import require_summable, written
from exact.logic.formulas import (
    About,
    Assertion,
    Default,
    Focal,
    Hull,
    Independence,
    Masses,
    Sentence,
    joined,
)
from exact.logic.meaning import Meaning
from exact.logic.nonlinear import read_sentence
from exact.logic.parameters import where_negative
from exact.logic.syntax import Node, Parser

KEYWORDS = ("mass", "hull", "independent", "default")


def names_individual(parser: Parser) -> bool:
    return parser.next.kind in ("name", "text") and parser.ahead().kind == ":" and not parser.at(*KEYWORDS)


def parse_assertion(parser: Parser) -> Node:
    head = parser.next
    if names_individual(parser):
        parser.take()
        # In `zoo:pingu: P(...)` the first colon is part of the name.
        if parser.ahead(2).kind == ":":
            head = parser.prefixed(head)
        parser.expect(":", fix="write, say: tweety: P(bird) >= 0.8")
        return Node("about", head.text, head.location, (parser.expression(),))
    if not parser.accept(*KEYWORDS):
        return parser.expression()
    word = head.text.lower()
    if word == "default":
        return Node(word, "", head.location, (parser.expression(),))
    parts = _mass(parser) if word == "mass" else parse_rows(parser) if word == "hull" else _groups(parser)
    return Node(word, "", head.location, tuple(parts))


def _mass(parser: Parser) -> list[Node]:
    # The event may have an = of its own, as in: mass door = 1 = 1/4
    signs = [i for i, token in enumerate(parser.tokens) if token.kind == "="]
    if not signs:
        raise parser.tokens[-1].error("this line gives no mass", "write, say: mass {a, b} = 1/4")
    parser.tokens[signs[-1]] = parser.tokens[signs[-1]]._replace(kind=":")
    event = parser.expression()
    if not parser.accept(":"):
        raise parser.unexpected("'='", "write, say: mass {a, b} = 1/4")
    return [event, parser.expression()]


def parse_rows(parser: Parser, fix: str = "write, say: hull (1/2, 1/2), (0, 1)") -> list[Node]:
    def row() -> Node:
        opening = parser.expect("(", "[", fix=fix)
        closing = ")" if opening.kind == "(" else "]"
        numbers = parser.listed(parser.expression, until=closing)
        parser.expect(closing, fix=fix)
        return Node("row", "", opening.location, tuple(numbers))

    return parser.listed(row) or [row()]


def _group(parser: Parser) -> list[Node]:
    if not parser.accept("("):
        return [parser.name("a variable")]
    names = parser.listed(lambda: parser.name("a variable"), until=")") or [parser.name("a variable")]
    parser.expect(")", fix="close the group")
    return names


def _groups(parser: Parser) -> list[Node]:
    groups: list[Node] = []
    while not groups or parser.accept(","):
        start = parser.next
        names = _group(parser)
        groups.append(Node("group", "", start.location, tuple(names)))
    if len(groups) < 2:
        raise parser.unexpected("','", "list two or more, as in: independent a, b   or: independent (a b), c")
    if parser.accept("given", "|"):
        given = _conditions(parser)
        groups.append(Node("given", "", given[0].location, tuple(given)))
    return groups


def _conditions(parser: Parser) -> list[Node]:
    """Read events and variables; or a group of variables in brackets, as in `given (c d)`."""
    rest = parser.tokens[parser.position :]
    if parser.at("(") and all(token.kind in ("name", ",", "(", ")", "end") for token in rest):
        return _group(parser)
    return parser.listed(parser.expression, until=")") or [parser.expression()]


def read_assertions(meaning: Meaning, nodes: Iterable[Node]) -> Iterator[Assertion]:
    """Type some lines that follow one another. Adjacent mass lines state one belief function."""
    focal: list[Focal] = []
    total = Fraction(0)
    for node in nodes:
        if focal and (node.kind != "mass" or (_apart(focal[-1].location, node.location) and total == 1)):
            yield _belief_function(focal, total)
            focal, total = [], Fraction(0)
        if node.kind == "mass":
            focal.append(_focal(meaning, node))
            total += focal[-1].mass
            require_summable([total], node.location)
        elif node.kind == "hull":
            yield Hull(meaning.grid.worlds, tuple(_row(meaning, row) for row in node.parts), node.location)
        elif node.kind == "independent":
            yield _independence(meaning, node)
        elif node.kind == "default":
            yield _default(meaning.sentence(node.parts[0]), node)
        elif node.kind == "about":
            name = meaning.resolved(node, meaning.grid.ontology.individuals)
            yield About(name, meaning.sentence(node.parts[0]))
        else:
            yield read_sentence(meaning, node)
    if focal:
        yield _belief_function(focal, total)


def _default(sentence: Sentence, node: Node) -> Default:
    if len({assessment.given for assessment in sentence.stated}) > 1:
        raise node.error(
            "a default has one condition, and this has several", "state each on a line of its own"
        )
    return Default(sentence.assessments, node.location, sentence.presupposed)


def _apart(last: Location | None, here: Location) -> bool:
    """A gap ends a belief function that is complete."""
    return last is not None and (last.file != here.file or here.line > last.line + 1)


def _focal(meaning: Meaning, node: Node) -> Focal:
    event, mass = meaning.event(node.parts[0]), meaning.amount(node.parts[1])
    if (where := where_negative(mass)) is not None:
        raise node.parts[1].error(f"the mass {written(mass)} is negative{where}", "give masses from 0 to 1")
    if mass and not meaning.grid.mask(event):
        raise node.parts[0].error(
            "this event is impossible, so it can have no mass", "move it to another event"
        )
    return Focal(event, mass, node.location)


def _belief_function(focal: Sequence[Focal], total: Fraction) -> Masses:
    if total != 1:
        if where_negative(1 - total) is None:
            fix = f"give the rest to the whole space: mass true = {written(1 - total)}"
        else:
            fix = f"take {written(total - 1)} off them; or, to start a second belief function, leave a blank line"
        raise InputError(focal[0].location, f"these masses sum to {written(total)}, not 1", fix)
    return Masses(tuple(focal))


def _row(meaning: Meaning, node: Node) -> tuple[Fraction, ...]:
    grid, row = meaning.grid, tuple(map(meaning.amount, node.parts))
    if len(row) != grid.possible.bit_count():
        worlds = f": {' '.join(grid.names)}" if grid.size <= 16 else ""
        raise node.error(
            f"this row has {len(row)} numbers, and there are {grid.possible.bit_count():,} possible worlds",
            f"give one number for each, in order{worlds}",
        )
    for number, part in zip(row, node.parts, strict=True):
        if (where := where_negative(number)) is not None:
            raise part.error(
                f"the probability {written(number)} is negative{where}", "give numbers from 0 to 1"
            )
    require_summable(row, node.location)
    if sum(row) != 1:
        raise node.error(
            f"this row sums to {written(sum(row))}, not 1", "write thirds as 1/3, and make it sum to 1"
        )
    return row


def _independence(meaning: Meaning, node: Node) -> Independence:
    groups = [group.parts for group in node.parts if group.kind == "group"]
    conditions = [part for group in node.parts if group.kind == "given" for part in group.parts]
    # A variable's name stands for each of its values, and anything else is an event.
    given = [part for part in conditions if part.kind in ("name", "text") and part.text in meaning.variables]
    seen: set[str] = set()
    for name in (name for group in (*groups, given) for name in group):
        if meaning.variable(name).name in seen:
            raise name.error(f"'{name.text}' is listed twice", "put each variable in one group")
        seen.add(name.text)
    *names, each = (tuple(name.text for name in group) for group in (*groups, given))
    within = joined("and", (meaning.event(part) for part in conditions if part not in given))
    return Independence(tuple(names), node.location, each, within)
