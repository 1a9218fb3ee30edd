"""OWL 2's functional syntax, which spells terms as they are."""

from exact.formats.owl.terms import Term
from exact.formats.owl.tokens import Reader, tokens_of


def functional(text: str, file: str) -> list[Term]:
    reader = Reader(list(tokens_of(text, file)), file)
    found = []
    while reader.accept("prefix"):
        reader.require("(")
        found.append(reader.prefix())
        reader.require(")")
    location = reader.here
    reader.require("ontology")
    parts = _parts(reader)
    reader.take("the end of the file", "end")
    names = tuple(part for part in parts[:2] if part.is_entity)
    return [*found, Term("Ontology", names, location), *parts[len(names) :]]


def _parts(reader: Reader) -> list[Term]:
    reader.require("(")
    parts = []
    while not reader.accept(")"):
        if reader.next.kind == "end":
            raise reader.expected("')'")
        parts.append(_term(reader))
    return parts


def _term(reader: Reader) -> Term:
    location, (kind, text, _) = reader.here, reader.next
    # A key lists its properties in brackets that have no name.
    if text != "(" and (kind != "word" or ":" in text or reader.waiting[-2].text != "("):
        return reader.value()
    name = "" if text == "(" else reader.waiting.pop().text
    with reader.nested():
        parts = _parts(reader)
    annotations = tuple(part for part in parts if part.name == "Annotation")
    return Term(name, tuple(part for part in parts if part.name != "Annotation"), location, annotations)
