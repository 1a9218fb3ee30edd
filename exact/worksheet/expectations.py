"""The values that follow `expect` and `printed`, and whether an answer matches them."""

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from exact.core.errors import NoAnswer
from exact.core.numbers import Real, ends
from exact.credal.answers import Bounds
from exact.credal.distribution import Distribution
from exact.credal.sets import CredalSet
from exact.logic.formulas import TRUE
from exact.logic.grid import members
from exact.logic.meaning import Meaning, require_ordered
from exact.logic.parameters import parameters_of
from exact.logic.simplify import assuming
from exact.logic.syntax import Node, Parser, parse
from exact.logic.writing import sentence_text
from exact.parameters.answers import Piecewise
from exact.parameters.matching import Expected, read_condition, same_condition, same_pieces
from exact.worksheet.parametric import only_piece

# Takes an answer and the set that gave it. None means that an enclosure leaves it open.
Test = Callable[[Any, CredalSet], bool | None]
Reader = Callable[[Parser, Meaning, bool], Test]

_REASONS = ("inconsistent", "undefined")
_CLOSING = {"(": ")", "[": "]", "{": "}"}


class Expectation(NamedTuple):
    text: str
    test: Test


def read_expectation(parser: Parser, meaning: Meaning, reader: Reader) -> Expectation:
    start = parser.next
    if parser.at(*_REASONS) and reader is not consistency and parser.ahead().text.lower() != "if":
        reason = parser.take().text.lower()
        return Expectation(reason, lambda answer, _: isinstance(answer, NoAnswer) and answer.reason == reason)
    test = reader(parser, meaning, parser.accept("about"))
    return Expectation(
        parser.since(start), lambda a, beliefs: False if isinstance(a, NoAnswer) else test(a, beliefs)
    )


def _all(verdicts: Iterable[bool | None]) -> bool | None:
    listed = list(verdicts)
    return False if False in listed else None if None in listed else True


def _any(verdicts: Iterable[bool | None]) -> bool | None:
    listed = list(verdicts)
    return True if True in listed else None if None in listed else False


class _Number(NamedTuple):
    """A number as it was typed. After `about`, `unit` is the value of its last digit."""

    value: Fraction
    unit: Fraction

    def matches(self, number: Real) -> bool | None:
        low, high = (end - self.value for end in ends(number))
        if not self.unit:
            return None if low < high and low <= 0 <= high else low == 0
        # Rounding allows half a unit on each side. Truncation allows nearly a whole one, away from zero.
        least = -self.unit if self.value <= 0 else -self.unit / 2
        most = self.unit if self.value >= 0 else self.unit / 2
        inside = [least <= error <= most and abs(error) < self.unit for error in (low, high)]
        return all(inside) or (None if any(inside) or low < 0 < high else False)


def _last_digit(node: Node) -> Fraction:
    if node.kind in ("minus", "percent"):
        return _last_digit(node.parts[0]) / (100 if node.kind == "percent" else 1)
    return (
        Fraction(10) ** int(Decimal(node.text).as_tuple().exponent) if node.kind == "number" else Fraction(0)
    )


def _number(parser: Parser, meaning: Meaning, about: bool) -> _Number:
    node = parser.expression()
    return _Number(meaning.number(node), _last_digit(node) if about else Fraction(0))


def _opens_interval(parser: Parser) -> bool:
    """In `(1 - e)/2` the bracket only groups."""
    depth = 0
    for token in parser.tokens[parser.position :]:
        depth += (token.kind in ("(", "[")) - (token.kind in (")", "]"))
        if depth < 1 or (depth == 1 and token.kind == ","):
            return depth == 1 or parser.at("[")
    return True


def _interval(parser: Parser, meaning: Meaning, about: bool) -> tuple[_Number, _Number, str]:
    def end() -> _Number:
        # Only an exact end may depend on a parameter.
        return (
            _number(parser, meaning, about)
            if about
            else _Number(meaning.amount(parser.expression()), Fraction(0))
        )

    if not _opens_interval(parser):
        return (only := end()), only, "[]"
    opening, low, fix = parser.take(), end(), "expect a number, or an interval such as [3/10, 1] or (0, 1/2]"
    parser.expect(",", fix=fix)
    high, brackets = end(), opening.kind + parser.expect("]", ")", fix=fix).kind
    require_ordered(low.value, high.value, opening._replace(text=brackets))
    return low, high, brackets


def _pieces(parser: Parser, meaning: Meaning) -> Test:
    """Read bounds that depend on a parameter, such as `[0, e] if e <= 1/2, inconsistent otherwise`."""
    meaning, expected = Meaning(meaning.grid, meaning.definitions, poles=True), list[Expected]()
    while not expected or parser.accept(","):
        if parser.at(*_REASONS):
            value = Expected((), "", parser.take().text.lower(), lambda _: True)
        else:
            low, high, brackets = _interval(parser, meaning, False)
            value = Expected((low.value, high.value), brackets, None, lambda _: True)
        if not parser.accept("otherwise") and parser.accept("if"):
            value = value._replace(applies=read_condition(meaning, parser.expression()))
        expected.append(value)
    parameters = meaning.parameters

    def test(answer: Piecewise | Bounds, _: CredalSet) -> bool | None:
        if isinstance(answer, Piecewise):
            return same_pieces(answer.pieces, expected, parameters)
        piece = only_piece(answer, parameters[0])
        return None if piece is None else same_pieces([piece], expected, parameters)

    return test


def condition(parser: Parser, meaning: Meaning, about: bool) -> Test:
    """Any condition that holds at the same values in range will match."""
    expected = read_condition(Meaning(meaning.grid, meaning.definitions, poles=True), parser.expression())
    parameters = meaning.parameters
    return lambda answer, _: same_condition(answer, expected, parameters)


def bounds(parser: Parser, meaning: Meaning, about: bool) -> Test:
    if about or not meaning.parameters:
        return _fixed_bounds(parser, meaning, about)
    return _pieces(parser, meaning)


def _fixed_bounds(parser: Parser, meaning: Meaning, about: bool) -> Test:
    low, high, brackets = _interval(parser, meaning, about)
    if parameters_of((low.value, high.value)):
        raise parser.next.error("these bounds must be fixed numbers", "write them without a parameter")

    def test(answer: Bounds | Piecewise, beliefs: CredalSet) -> bool | None:
        if isinstance(answer, Piecewise):
            fixed = all(piece.ends and not parameters_of(piece.ends) for piece in answer.pieces)
            each = (Bounds(x.ends[0], x.ends[1], x.lower_open, x.upper_open) for x in answer.pieces)
            return fixed and _all(test(piece, beliefs) for piece in each)
        ends = zip(brackets, (answer.lower_open, answer.upper_open), strict=True)
        same_ends = (None if is_open is None else is_open == (bracket in "()") for bracket, is_open in ends)
        return _all([*same_ends, low.matches(answer.lower), high.matches(answer.upper)])

    return test


def rows(parser: Parser, meaning: Meaning, about: bool) -> Test:
    """Read rows in any order, such as `(1, 0), (3/5, 2/5)`, with or without brackets around them all."""
    fix = "expect rows such as (1, 0), (3/5, 2/5)"
    outer = parser.take().kind if parser.at(*_CLOSING) and parser.ahead().kind in _CLOSING else None
    expected: list[list[_Number]] = []
    while not expected or parser.at("(", "["):
        closing = _CLOSING[parser.expect("(", "[", fix=fix).kind]
        expected.append(parser.listed(lambda: _number(parser, meaning, about), until=closing))
        parser.expect(closing, fix=fix)
        parser.accept(",")
    if outer:
        parser.expect(_CLOSING[outer], fix=fix)

    def same(row: Sequence[_Number], state: Sequence[Real]) -> bool | None:
        return len(row) == len(state) and _all(
            number.matches(p) for number, p in zip(row, state, strict=True)
        )

    def test(answer: Distribution | Sequence[Distribution], _: CredalSet) -> bool | None:
        states = [state.row for state in ([answer] if isinstance(answer, Distribution) else answer)]
        if len(states) != len(expected):
            return False
        if len(states) > 1 and not about:
            return set(states) == {tuple(number.value for number in row) for row in expected}
        table = [[same(row, state) for state in states] for row in expected]
        return _all(map(_any, (*table, *zip(*table, strict=True))))

    return test


def _by_event[T](parser: Parser, meaning: Meaning, value: Callable[[], T]) -> list[tuple[tuple[str, ...], T]]:
    """Read pairs such as `{a, b}: 1/4`."""
    pairs: list[tuple[tuple[str, ...], T]] = []
    grid = meaning.grid
    while not pairs or parser.accept(","):
        event = meaning.event(parser.expression())
        parser.expect(":", fix="expect events with their values, such as {a}: 1/4, {a, b}: 3/4")
        pairs.append((tuple(map(grid.name, members(grid.mask(event)))), value()))
    return pairs


def table(parser: Parser, meaning: Meaning, about: bool) -> Test:
    """Only the events that are listed are compared."""
    rows = _by_event(parser, meaning, lambda: _fixed_bounds(parser, meaning, about))
    return lambda answer, beliefs: _all(test(Bounds(*answer[worlds]), beliefs) for worlds, test in rows)


def masses(parser: Parser, meaning: Meaning, about: bool) -> Test:
    """Every event that has a mass must be listed."""
    focal = _by_event(parser, meaning, lambda: _number(parser, meaning, about))
    return lambda answer, _: (
        set(answer) <= dict(focal).keys()
        and _all(number.matches(answer.get(worlds, Fraction(0))) for worlds, number in focal)
    )


def sentences(parser: Parser, meaning: Meaning, about: bool) -> Test:
    """Read sentences with commas between them. Any that state the same set will match."""
    nodes = [parser.expression()]
    while parser.accept(","):
        nodes.append(parser.expression())
    typed = [meaning.sentence(parse(node.text) if node.kind == "text" else node) for node in nodes]
    return lambda _, beliefs: beliefs == CredalSet(space=beliefs.space).constrain(*typed)


def names(parser: Parser, meaning: Meaning, about: bool) -> Test:
    """Read names in any order, with or without brackets around them."""
    closing = _CLOSING[parser.take().kind] if parser.at(*_CLOSING) else None

    def name() -> str:
        return meaning.resolved(parser.prefixed(parser.value()), meaning.grid.ontology.individuals)

    expected = {name()}
    while parser.accept(",") or not (parser.done or parser.at("as", "expect", "printed", *_CLOSING.values())):
        expected.add(name())
    if closing:
        parser.expect(closing, fix="close the list")
    return lambda answer, _: set(answer) == expected


def layers(parser: Parser, meaning: Meaning, about: bool) -> Test:
    """Read each layer's size, or its defaults in braces."""

    def layer() -> int | set[str]:
        if not parser.at("{", "["):
            node = parser.expression()
            if (size := meaning.number(node)).denominator != 1:
                raise node.error(
                    "this is not a layer's size", "give a whole number, or the defaults in braces"
                )
            return int(size)
        closing = _CLOSING[parser.take().kind]
        defaults = parser.listed(lambda: sentence_text(meaning.sentence(parser.expression())), until=closing)
        parser.expect(closing, fix="close the layer")
        return set(defaults)

    expected = [layer()]
    while parser.accept(","):
        expected.append(layer())
    return lambda answer, _: (
        len(answer) == len(expected)
        and all(wanted in (len(found), set(found)) for wanted, found in zip(expected, answer, strict=True))
    )


def cost(parser: Parser, meaning: Meaning, about: bool) -> Test:
    number = _number(parser, meaning, about)
    return lambda answer, _: number.matches(answer.cost)


def count(parser: Parser, meaning: Meaning, about: bool) -> Test:
    number = _number(parser, meaning, about)
    return lambda answer, _: number.matches(Fraction(len(answer)))


def merits(parser: Parser, meaning: Meaning, about: bool) -> Test:
    """Read each context's merit, in order; or `none`."""
    expected = [] if parser.accept("none") else [_number(parser, meaning, about)]
    while parser.accept(","):
        expected.append(_number(parser, meaning, about))
    return lambda answer, _: (
        len(answer) == len(expected)
        and _all(number.matches(context.merit) for number, context in zip(expected, answer, strict=True))
    )


def explained(parser: Parser, meaning: Meaning, about: bool) -> Test:
    """Read an event that the explanation must make true."""
    event = meaning.event(parser.expression())
    return lambda answer, _: assuming(event, answer.values) == TRUE


def graph(parser: Parser, meaning: Meaning, about: bool) -> Test:
    """Read all the arrows, such as `flu -> cough, flu -> fever`; or `none`."""
    arrows: set[tuple[str, str]] = set()
    while parser.accept(",") if arrows else not parser.accept("none"):
        cause = meaning.variable(parser.value()).name
        parser.expect("->", fix="expect arrows, such as: flu -> cough, flu -> fever")
        arrows.add((cause, meaning.variable(parser.value()).name))
    return lambda answer, _: arrows == {(v.name, each.attribute.name) for each in answer for v in each.given}


def _words(meanings: dict[str, str]) -> Reader:
    def read(parser: Parser, meaning: Meaning, about: bool) -> Test:
        if not parser.at(*meanings):
            raise parser.unexpected("a value", f"expect one of: {', '.join(meanings)}")
        token = parser.take()
        wanted = meanings[token.text.lower() if token.kind == "name" else token.kind]
        return lambda answer, _: str(answer) == wanted

    return read


_TRUTH = {"true": "true", "false": "false", "yes": "true", "no": "false"}
truth = _words(_TRUTH)
consistency = _words(_TRUTH | {"consistent": "true", "inconsistent": "false"})
relation = _words({word: word for word in ("equal", "subset", "superset", "incomparable")})
