"""XML with line numbers. Entities must be internal and small, so nothing is fetched and nothing explodes."""

import re
from collections import Counter
from dataclasses import dataclass, field
from xml.parsers import expat

from exact.core.errors import InputError, Location
from exact.formats.owl.terms import MAX_DEPTH, resolved, too_deep

XML = "http://www.w3.org/XML/1998/namespace"
MAX_ENTITY = 10_000
# RDF/XML spends two elements on each level of an expression, and a few on the axiom.
_MAX_ELEMENTS = 2 * MAX_DEPTH + 10
_REFERENCE = re.compile(r"&([^\s&;#]+);")
_PREDEFINED = ("lt", "gt", "amp", "apos", "quot")
_CUT_SHORT = ("no element found", "unclosed token", "unclosed CDATA section", "partial character")


@dataclass(slots=True)
class Element:
    namespace: str
    tag: str
    # By namespace and name.
    attributes: dict[tuple[str, str], str]
    location: Location
    base: str
    children: list[Element] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.texts)

    def get(self, name: str, namespace: str = "") -> str | None:
        return self.attributes.get((namespace, name))


def parse_xml(text: str, file: str, base: str) -> tuple[Element, dict[str, str]]:
    """Return the root element, and the namespace of each prefix."""
    reader = _Reader(text, file, base)
    try:
        reader.parser.Parse(text, True)
    except expat.ExpatError as error:
        cause, location = expat.ErrorString(error.code), Location(file, error.lineno, error.offset + 1)
        if cause in _CUT_SHORT:
            raise InputError(
                location, "the XML ends too early: it is truncated", "get a whole copy"
            ) from None
        raise InputError(location, f"this is not well-formed XML: {cause}", "correct the XML here") from None
    return reader.open[0].children[0], reader.prefixes


def _split(name: str) -> tuple[str, str]:
    namespace, _, local = name.rpartition(" ")
    return namespace, local


class _Reader:
    def __init__(self, text: str, file: str, base: str) -> None:
        self.file = file
        self.open = [Element("", "", {}, Location(file), base)]
        self.prefixes: dict[str, str] = {}
        self.uses = Counter(_REFERENCE.findall(text))
        self.sizes = dict.fromkeys(_PREDEFINED, 1)
        self.room = 10 * len(text) + 1_000_000
        self.parser = parser = expat.ParserCreate(namespace_separator=" ")
        parser.buffer_text = True
        parser.StartElementHandler = self.start
        parser.EndElementHandler = lambda _: self.open.pop()
        parser.CharacterDataHandler = lambda data: self.open[-1].texts.append(data)
        parser.StartNamespaceDeclHandler = lambda name, to: self.prefixes.setdefault(name or "", to or "")
        parser.EntityDeclHandler = self.entity
        parser.StartDoctypeDeclHandler = lambda _, system, *__: system and self.outside("an external DTD")
        # After either of these, expat would skip unknown entities in silence.
        parser.NotStandaloneHandler = lambda: self.outside("an external DTD or a parameter entity")
        parser.AttlistDeclHandler = lambda *rule: rule[3] and self.outside("a DTD's default for an attribute")

    @property
    def here(self) -> Location:
        return Location(self.file, self.parser.CurrentLineNumber)

    def outside(self, what: str) -> int:
        raise InputError(self.here, f"{what} is not allowed", "write what it stands for in the file itself")

    def start(self, name: str, given: dict[str, str]) -> None:
        if len(self.open) > _MAX_ELEMENTS:
            raise too_deep(self.here)
        parent, attributes = self.open[-1], {_split(key): value for key, value in given.items()}
        base = resolved(parent.base, attributes.pop((XML, "base"), ""))
        self.open.append(Element(*_split(name), attributes, self.here, base))
        parent.children.append(self.open[-1])

    def entity(self, name: str, parameter: bool, value: str | None, *_: str | None) -> None:
        if value is None or parameter:
            self.outside(f"the {'external' if value is None else 'parameter'} entity '{name}'")
            return
        inner = _REFERENCE.findall(value)
        for other in inner:
            if other not in self.sizes:
                problem = f"the entity '{name}' uses '{other}' before that is declared"
                raise InputError(self.here, problem, "declare each entity before those that use it")
        self.sizes[name] = len(value) + sum(self.sizes[other] for other in inner)
        self.room -= self.sizes[name] * self.uses[name]
        if self.sizes[name] > MAX_ENTITY or self.room < 0:
            problem = f"the entity '{name}' expands to too much text, as an entity bomb does"
            raise InputError(self.here, problem, "use entities only for short texts, such as namespaces")
