"""TweetyProject's probabilistic conditionals: `(F|G)[p]` or `(F)[p]`, one a line."""

import re
from collections.abc import Iterator

from exact.core.numbers import decimal
from exact.logic.syntax import Node, Parser, is_numeral, lines_of, stated_probability

_FIX = "write, say: (fly|bird)[0.9]"
# Tweety's own spellings, each padded to its length so that columns hold.
_SPELLINGS = {"<=>": "<->", "=>": "->", "^^": "⊕ "}
_CONSTANTS = {"+": "true", "-": "false"}
_COMMENT = re.compile("(?:%|//).*")
_JAVA_SUFFIX = re.compile(r"(?<=[0-9.])[dDfF](?=\s*\])")


def read_pcl(text: str, file: str) -> Iterator[tuple[str, tuple[Node, ...]]]:
    """Yield worksheet statements, each as its keyword and its parts."""
    for number, line in enumerate(lines_of(text), 1):
        parser = Parser(_respelt(line), file, number)
        if not parser.done:
            parser.tokens = [t._replace(kind=_CONSTANTS.get(t.kind, t.kind)) for t in parser.tokens]
            yield "sentence", (_conditional(parser),)


def _respelt(line: str) -> str:
    line = _JAVA_SUFFIX.sub(" ", _COMMENT.sub("", line))
    for theirs, ours in _SPELLINGS.items():
        line = line.replace(theirs, ours)
    return line


def _conditional(parser: Parser) -> Node:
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
    if not is_numeral(value.text) or decimal(value.text, value.location) > 1:
        raise value.error(f"{value.text} is no probability", "give a number from 0 to 1")
    return stated_probability(events, value, place)
