"""TweetyProject's probabilistic conditionals: `(F|G)[p]` or `(F)[p]`, one a line."""

from __future__ import annotations

import re
from collections.abc import Iterator

from exact.core.numbers import DECIMAL, decimal
from exact.logic.syntax import Node, Parser, lines_of

_FIX = "write, say: (fly|bird)[0.9]"
# Tweety's own spellings, each padded to its length so that columns hold.
_SPELLINGS = {"<=>": "<->", "=>": "->", "^^": "⊕ "}


def read_pcl(text: str, file: str) -> Iterator[tuple[str, tuple[Node, ...]]]:
    """Yield worksheet statements, each as its keyword and its parts."""
    for number, line in enumerate(lines_of(text), 1):
        line = re.sub(r"(?<=[0-9.])[dDfF](?=\s*\])", " ", re.split("%|//", line, maxsplit=1)[0])
        parser = Parser(re.sub("<=>|=>|\\^\\^", lambda match: _SPELLINGS[match[0]], line), file, number)
        if parser.done:
            continue
        parser.tokens = [
            t._replace(kind={"+": "true", "-": "false"}.get(t.kind, t.kind)) for t in parser.tokens
        ]
        place, events = parser.expect("(", fix=_FIX).location, [parser.expression()]
        if parser.accept("|"):
            events.append(parser.expression())
        parser.expect(")", fix=_FIX)
        parser.expect("[", fix=_FIX)
        if parser.next.text == "-":
            raise parser.next.error("a probability cannot be negative", "give a number from 0 to 1")
        value = parser.expect("number", fix=_FIX)
        parser.expect("]", fix=_FIX)
        parser.finish()
        if not re.fullmatch(DECIMAL, value.text) or decimal(value.text, value.location) > 1:
            raise value.error(f"{value.text} is no probability", "give a number from 0 to 1")
        yield (
            "sentence",
            (
                Node(
                    "compare", "", place, (Node("P", "", place, tuple(events)), Node("=", "=", place), value)
                ),
            ),
        )
