"""PrSAT's constraints, one a line. They are our sentences, but for a few spellings and what they presuppose."""

import re
from collections.abc import Iterator

from exact.core.errors import InputError, Location
from exact.logic.syntax import Node, Parser, lines_of

_IN_EVENTS = {">": "->", "-": "not", "v": "or"}
_GOES_ON = re.compile(r"\s*(?:$|[&∧∨<>=≤≥*]|\\/|v\s)")


def read_prsat(text: str, file: str) -> Iterator[tuple[str, tuple[Node, ...]]]:
    """Yield worksheet statements, each as its keyword and its parts."""
    for number, line in enumerate(lines_of(text), 1):
        code, mark, comment = line.partition("%")
        if mark and _may_be_percentage(code, comment):
            fix = "write 50% as 0.5; or put the comment on a line of its own"
            place = Location(file, number, len(code) + 1)
            raise InputError(place, "here % starts a comment, and is no percentage", fix)
        parser = Parser(code, file, number)
        if not parser.done:
            parser.tokens = list(_respelt(parser.tokens))
            constraint = parser.expression()
            parser.finish()
            # Even one conditional compared with a number needs its condition to be possible.
            yield "sentence", (Node("presupposing", "", constraint.location, (constraint,)),)


def _may_be_percentage(code: str, comment: str) -> bool:
    """After a number, only a % with a space before it and some words after it is plainly a comment."""
    if not code.rstrip()[-1:].isdigit():
        return False
    return not code[-1].isspace() or bool(_GOES_ON.match(comment))


def _respelt(tokens: list[Node]) -> Iterator[Node]:
    # The number of open brackets, from a probability's own inwards.
    depth, position = 0, 0
    while position < len(tokens):
        previous, token = tokens[position - 1].kind, tokens[position]
        position += 1
        if token.kind == "<" and tokens[position].kind == ">":
            token, position = token._replace(kind="<->"), position + 1
        elif depth and token.text in _IN_EVENTS:
            token = token._replace(kind=_IN_EVENTS[token.text])
        elif token.text == "v" and previous in (")", "number"):
            token = token._replace(kind="or")
        elif token.kind == "name" and not depth and tokens[position].kind != "(":
            fix = "put an event inside Pr(...); free real variables are not supported"
            raise token.error(f"'{token.text}' stands outside any probability", fix)
        if token.kind == "(" and (depth or previous == "name"):
            depth += 1
        elif token.kind == ")" and depth:
            depth -= 1
        yield token
