"""PrSAT's constraints, one a line. They are our sentences, but for a few spellings and what they presuppose."""

from __future__ import annotations

import re
from collections.abc import Iterator

from exact.core.errors import InputError, Location
from exact.logic.syntax import Node, Parser, lines_of

_IN_EVENTS = {">": "->", "-": "not", "v": "or"}


def read_prsat(text: str, file: str) -> Iterator[tuple[str, tuple[Node, ...]]]:
    """Yield worksheet statements, each as its keyword and its parts."""
    for number, line in enumerate(lines_of(text), 1):
        if percent := re.fullmatch(r"([^%]*[0-9])%\s*", line):
            place = Location(file, number, percent.end(1) + 1)
            raise InputError(place, "here % starts a comment, and is no percentage", "write 50% as 0.5")
        parser = Parser(line.partition("%")[0], file, number)
        if not parser.done:
            parser.tokens = list(_respelt(parser.tokens))
            constraint = parser.expression()
            parser.finish()
            # Even one conditional compared with a number needs its condition to be possible.
            yield "sentence", (Node("presupposing", "", constraint.location, (constraint,)),)


def _respelt(tokens: list[Node]) -> Iterator[Node]:
    depth, position = 0, 0
    while position < len(tokens):
        token, position = tokens[position], position + 1
        if token.kind == "<" and tokens[position].kind == ">":
            token, position = token._replace(kind="<->"), position + 1
        elif depth and token.text in _IN_EVENTS:
            token = token._replace(kind=_IN_EVENTS[token.text])
        elif token.text == "v" and position > 1 and tokens[position - 2].kind in (")", "number"):
            token = token._replace(kind="or")
        elif token.kind == "name" and not depth and tokens[position].kind != "(":
            fix = "put an event inside Pr(...); free real variables are not supported"
            raise token.error(f"'{token.text}' stands outside any probability", fix)
        if token.kind == "(" and (depth or (position > 1 and tokens[position - 2].kind == "name")):
            depth += 1
        depth -= bool(depth) and token.kind == ")"
        yield token
