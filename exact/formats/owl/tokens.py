"""The tokens that the functional and Manchester syntaxes share."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from exact.core.errors import InputError, Location
from exact.core.numbers import DECIMAL
from exact.formats.owl.terms import (
    MAX_DEPTH,
    PREFIXES,
    XSD,
    Term,
    abbreviated,
    iri,
    literal,
    prefix,
    too_deep,
)

_TOKEN = re.compile(
    r"""(?P<space>\s+|\#[^\n]*)
      | (?P<iri><[^<>\s]*>)
      | (?P<string>"(?:[^"\\]|\\.)*+")
      | (?P<quoted>'[^'\n]+')
      | (?P<language>@[A-Za-z0-9-]+)
      | (?P<word>[^\s<>"'()\[\]{},=^@\#]+)
      | (?P<symbol>\^\^|.)""",
    re.VERBOSE | re.DOTALL,
)
_NUMBER = re.compile(rf"[-+]?(?>{DECIMAL})[fF]?")


class Token(NamedTuple):
    kind: str
    text: str
    line: int


def tokens_of(text: str, file: str) -> Iterator[Token]:
    line = 1
    for match in _TOKEN.finditer(text):
        if match[0] == '"':
            problem = "this string is never closed: the text may be truncated"
            raise InputError(Location(file, line), problem, 'end it with "')
        if match.lastgroup != "space":
            yield Token(match.lastgroup or "", match[0], line)
        line += match[0].count("\n")


class Reader:
    """A place in a list of tokens, and the prefixes declared so far."""

    def __init__(self, tokens: list[Token], file: str) -> None:
        self.file, self.depth = file, 0
        self.prefixes = dict(PREFIXES)
        # Reversed, so that the next is last. The end is there twice, so that looking ahead is always safe.
        self.waiting = [Token("end", "", tokens[-1].line if tokens else 1)] * 2 + tokens[::-1]

    @property
    def next(self) -> Token:
        return self.waiting[-1]

    @property
    def here(self) -> Location:
        return Location(self.file, self.next.line)

    def expected(self, what: str) -> InputError:
        if self.next.kind == "end":
            return InputError(
                self.here, f"the text ends where {what} should be: it may be truncated", "complete it"
            )
        return InputError(self.here, f"expected {what}, not {self.next.text[:60]}", "correct the syntax here")

    def accept(self, *texts: str) -> bool:
        found = self.next.text.lower() in texts
        if found:
            self.waiting.pop()
        return found

    def require(self, text: str) -> None:
        if not self.accept(text):
            raise self.expected(f"'{text}'")

    def take(self, what: str, *kinds: str) -> str:
        if self.next.kind not in kinds:
            raise self.expected(what)
        return self.waiting.pop().text

    @contextmanager
    def nested(self) -> Iterator[None]:
        self.depth += 1
        # The axiom and the innermost name are not levels of the expression.
        if self.depth > MAX_DEPTH + 2:
            raise too_deep(self.here)
        yield
        self.depth -= 1

    def prefix(self) -> Term:
        if not self.next.text.endswith(":"):
            raise self.expected("a prefix that ends in a colon")
        name = self.waiting.pop().text[:-1]
        self.accept("=")
        self.prefixes[name] = self.take("an IRI in <>", "iri")[1:-1]
        return prefix(name, self.prefixes[name])

    def entity(self) -> Term:
        location, kind = self.here, self.next.kind
        text = self.take("a name", "iri", "word", "quoted", "string")
        if kind == "word":
            return abbreviated(text, self.prefixes, location)
        if len(text) == 2:
            raise InputError(location, "this name is empty", "write a name")
        return iri(text[1:-1], location) if kind == "iri" else Term("Name", (), location, text=text[1:-1])

    def value(self) -> Term:
        """Read a literal or an entity."""
        kind, text, _ = self.next
        if kind == "string":
            self.waiting.pop()
            datatype = self.entity() if self.accept("^^") else None
            language = self.waiting.pop().text[1:] if self.next.kind == "language" else None
            return literal(re.sub(r'\\(["\\])', r"\1", text[1:-1]), datatype, language)
        if _NUMBER.fullmatch(text):
            self.waiting.pop()
            name = "float" if text[-1] in "fF" else "integer" if text.lstrip("+-").isdigit() else "decimal"
            return literal(text.rstrip("fF"), iri(XSD + name))
        if text in ("true", "false"):
            return literal(self.waiting.pop().text, iri(XSD + "boolean"))
        return self.entity()
