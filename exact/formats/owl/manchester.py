"""Manchester syntax, in a file of its own or typed in a worksheet. Keywords may be in any letter case."""

import re
from collections.abc import Callable, Iterator

from exact.core.errors import InputError, suggestion
from exact.formats.owl.supported import unsupported
from exact.formats.owl.terms import XSD, Term, declaration, iri, literal
from exact.formats.owl.tokens import Reader, Token, tokens_of

_PROPERTY_SECTIONS = {
    "subpropertyof": "Sub{}PropertyOf",
    "domain": "{}PropertyDomain",
    "range": "{}PropertyRange",
}
_LOGICAL_SECTIONS = _PROPERTY_SECTIONS | {
    "equivalentto": "Equivalent{}Properties",
    "disjointwith": "Disjoint{}Properties",
    "characteristics": "{}",
}
# For each frame, what it declares, and the axiom that each of its sections states.
_FRAMES = {
    "class": (
        "Class",
        {
            "subclassof": "SubClassOf",
            "superclassof": "SubClassOf",
            "equivalentto": "EquivalentClasses",
            "disjointwith": "DisjointClasses",
            "disjointunionof": "DisjointUnion",
            "haskey": "HasKey",
        },
    ),
    "objectproperty": (
        "ObjectProperty",
        _LOGICAL_SECTIONS
        | {"inverseof": "InverseObjectProperties", "subpropertychain": "ObjectPropertyChain"},
    ),
    "dataproperty": ("DataProperty", _LOGICAL_SECTIONS),
    "annotationproperty": ("AnnotationProperty", _PROPERTY_SECTIONS),
    "individual": (
        "NamedIndividual",
        {
            "types": "ClassAssertion",
            "facts": "PropertyAssertion",
            "sameas": "SameIndividual",
            "differentfrom": "DifferentIndividuals",
        },
    ),
    "datatype": ("Datatype", {"equivalentto": "DatatypeDefinition"}),
}
_LISTS = {
    name.lower(): name
    for name in (
        *("EquivalentClasses", "DisjointClasses", "EquivalentProperties", "DisjointProperties"),
        *("SameIndividual", "DifferentIndividuals"),
    )
}
_CHARACTERISTICS = {
    name.lower(): name + "{}Property"
    for name in (
        "Functional",
        "InverseFunctional",
        "Transitive",
        "Symmetric",
        "Asymmetric",
        "Reflexive",
        "Irreflexive",
    )
}
_QUANTIFIERS = {"some": "ObjectSomeValuesFrom", "only": "ObjectAllValuesFrom"}
_COUNTS = {"min": "ObjectMinCardinality", "max": "ObjectMaxCardinality", "exactly": "ObjectExactCardinality"}
_NAMES = ("word", "iri", "quoted", "string")

FRAME_KEYWORDS = frozenset({*_FRAMES, *_LISTS, "prefix", "ontology", "import", "rule"})
SECTION_KEYWORDS = frozenset({"annotations"}.union(*(sections for _, sections in _FRAMES.values())))


def manchester(text: str, file: str) -> list[Term]:
    return list(_Frames(list(_with_keywords(text, file)), file).document())


def _with_keywords(text: str, file: str) -> Iterator[Token]:
    """Mark the keywords. `Class:Bird` holds one, but `domain:Bird` does not if `domain` is a prefix."""
    prefixes = set(re.findall(r"(?i)prefix:\s*(\w+):", text))
    for token in tokens_of(text, file):
        word, colon, rest = token.text.partition(":")
        known = word.lower() in FRAME_KEYWORDS or word.lower() in SECTION_KEYWORDS
        if colon and known and not (rest and word in prefixes):
            yield Token("keyword", word + colon, token.line)
            if rest:
                yield token._replace(text=rest)
        elif colon and not rest and word and word not in prefixes and token.kind == "word":
            yield token._replace(kind="keyword")
        else:
            yield token


class _Frames(Reader):
    @property
    def keyword(self) -> str:
        return self.next.text[:-1].lower() if self.next.kind == "keyword" else ""

    def document(self) -> Iterator[Term]:
        while self.next.kind != "end":
            location, keyword = self.here, self.keyword
            if keyword == "annotations":
                yield from self.annotations()
                continue
            if keyword not in FRAME_KEYWORDS:
                raise self.misplaced()
            self.waiting.pop()
            if keyword == "prefix":
                yield self.prefix()
            elif keyword == "ontology":
                names = tuple(self.entity() for _ in range(2) if self.next.kind in _NAMES)
                yield Term("Ontology", names, location)
            elif keyword == "import":
                yield Term("Import", (self.entity(),), location)
            elif keyword == "rule":
                raise unsupported("DLSafeRule", location)
            elif keyword in _LISTS:
                annotations = self.annotations()
                yield Term(_LISTS[keyword], self.listed(self.expression), location, annotations)
            else:
                yield from self.frame(*_FRAMES[keyword])

    def misplaced(self) -> InputError:
        if not self.keyword:
            return self.expected("a comma, or a keyword such as Class: or SubClassOf:")
        if self.keyword in SECTION_KEYWORDS:
            frames = " or ".join(name for name, sections in _FRAMES.values() if self.keyword in sections)
            fix = f"put it in a frame for the {frames.removeprefix('Named')}"
            return InputError(self.here, f"{self.next.text} does not belong here", fix)
        fix = suggestion(self.keyword, sorted(FRAME_KEYWORDS | SECTION_KEYWORDS), "remove it")
        return InputError(self.here, f"{self.next.text} is not a keyword of Manchester syntax", fix)

    def listed(self, read: Callable[[], Term], *separators: str) -> tuple[Term, ...]:
        found = [read()]
        while self.accept(*separators or ","):
            found.append(read())
        return tuple(found)

    def annotations(self) -> tuple[Term, ...]:
        def annotation() -> Term:
            location, inner = self.here, self.annotations()
            return Term("Annotation", (self.entity(), self.value()), location, inner)

        if not self.accept("annotations:"):
            return ()
        with self.nested():
            return self.listed(annotation)

    def frame(self, kind: str, sections: dict[str, str]) -> Iterator[Term]:
        # Some tools write annotations on the declaration here.
        yield from self.annotations()
        subject = self.expression()
        if subject.is_entity:
            yield declaration(kind, subject)
        while (section := self.keyword) in sections or section == "annotations":
            if section == "annotations":
                yield from self.annotations()
            else:
                yield from self.section(subject, section, sections[section], kind.removesuffix("Property"))

    def section(self, subject: Term, section: str, name: str, kind: str) -> tuple[Term, ...]:
        def axiom() -> Term:
            location, annotations, stated = self.here, self.annotations(), name
            arguments: tuple[Term, ...]
            if section == "characteristics":
                if self.next.text.lower() not in _CHARACTERISTICS:
                    raise self.expected("a characteristic, such as Functional or Transitive")
                stated, arguments = _CHARACTERISTICS[self.waiting.pop().text.lower()], (subject,)
            elif section == "facts":
                stated = "Negative" * self.accept("not") + name
                arguments = self.role(), subject, self.value()
            elif section == "disjointunionof":
                arguments = subject, *self.listed(self.expression)
            elif section in ("types", "superclassof"):
                arguments = self.expression(), subject
            else:
                arguments = subject, self.expression()
            return Term(stated.format(kind), arguments, location, annotations)

        if section in ("haskey", "subpropertychain"):
            raise unsupported(name, self.here)
        self.waiting.pop()
        return self.listed(axiom)

    def expression(self) -> Term:
        return self.joined(
            "ObjectUnionOf", lambda: self.joined("ObjectIntersectionOf", self.primary, "and", "that"), "or"
        )

    def joined(self, name: str, read: Callable[[], Term], *words: str) -> Term:
        location, parts = self.here, self.listed(read, *words)
        return parts[0] if len(parts) == 1 else Term(name, parts, location)

    def starts_operand(self, token: Token) -> bool:
        return token.text in ("(", "{") or (
            token.kind in _NAMES and token.text.lower() not in ("and", "or", "that")
        )

    def operator(self, word: str) -> bool:
        """Accept `not` or `inverse`, unless nothing follows for it to act on: a class may have that name."""
        return self.starts_operand(self.waiting[-2]) and self.accept(word)

    def role(self) -> Term:
        location = self.here
        if not self.operator("inverse"):
            return self.entity()
        bracketed, role = self.accept("("), self.entity()
        if bracketed:
            self.require(")")
        return Term("ObjectInverseOf", (role,), location)

    def primary(self) -> Term:
        location = self.here
        if self.accept("{"):
            members = self.listed(self.value)
            self.require("}")
            return Term("ObjectOneOf", members, location)
        if self.accept("("):
            with self.nested():
                inner = self.expression()
            self.require(")")
        elif self.operator("not"):
            return Term("ObjectComplementOf", (self.operand(),), location)
        else:
            inner = self.role()
        word = self.next.text.lower()
        if self.accept(*_QUANTIFIERS):
            return Term(_QUANTIFIERS[word], (inner, self.operand()), location)
        if self.accept(*_COUNTS):
            count = literal(self.take("a number", "word"), iri(XSD + "integer"))
            filler = (self.operand(),) if self.starts_operand(self.next) else ()
            return Term(_COUNTS[word], (count, inner, *filler), location)
        if self.accept("value"):
            return Term("ObjectHasValue", (inner, self.value()), location)
        if self.accept("self"):
            return Term("ObjectHasSelf", (inner,), location)
        if self.accept("["):
            while not self.accept("]"):
                self.take("']'", "symbol", "language", *_NAMES)
            return Term("DatatypeRestriction", (inner,), location)
        return inner

    def operand(self) -> Term:
        # `likes some Self` is the older spelling of `likes Self`.
        if self.next.text == "Self":
            raise unsupported("ObjectHasSelf", self.here)
        # Its brackets will count as the level.
        if self.next.text == "(":
            return self.primary()
        with self.nested():
            return self.primary()
