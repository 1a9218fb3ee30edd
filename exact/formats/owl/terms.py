"""The tree that every syntax is read into, in the vocabulary of OWL 2's functional syntax."""

import re
from dataclasses import dataclass, field
from urllib.parse import urljoin

from exact.core.errors import InputError, Location

MAX_DEPTH = 100

OWL = "http://www.w3.org/2002/07/owl#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
XSD = "http://www.w3.org/2001/XMLSchema#"
PRONTO = "http://clarkparsia.com/pronto#"
PREFIXES = {"owl": OWL, "rdf": RDF, "rdfs": RDFS, "xsd": XSD, "pronto": PRONTO}
RESERVED = (OWL, RDF, RDFS, XSD)
SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")


@dataclass(frozen=True, slots=True)
class Term:
    """An axiom or a part of one, such as `SubClassOf(Bird, Animal)`.

    Three kinds have `text`: an `IRI`; a `Name`, which only the other files can resolve; and a `Literal`,
    whose argument is its datatype. Where a syntax does not tell object properties from the other kinds,
    the axiom's name does not either: `PropertyDomain`, say.
    """

    name: str
    arguments: tuple[Term, ...] = ()
    location: Location | None = field(default=None, compare=False)
    annotations: tuple[Term, ...] = field(default=(), compare=False)
    text: str = ""

    @property
    def is_entity(self) -> bool:
        return self.name in ("IRI", "Name")


def iri(text: str, location: Location | None = None) -> Term:
    return Term("IRI", (), location, text=text)


def anonymous(label: str, location: Location) -> Term:
    """Return an individual without a name. Its label means nothing outside its file."""
    return iri(f"_:{location.file}#{label.removeprefix('_:')}", location)


def literal(text: str, datatype: Term | None = None, language: str | None = None) -> Term:
    if language:
        text, datatype = f"{text}@{language.lower()}", iri(RDF + "langString")
    return Term("Literal", (datatype or iri(XSD + "string"),), text=text)


def prefix(name: str, namespace: str) -> Term:
    return Term("Prefix", (iri(namespace),), text=name)


def declaration(kind: str, entity: Term) -> Term:
    return Term("Declaration", (Term(kind, (entity,), entity.location),), entity.location)


def abbreviated(text: str, prefixes: dict[str, str], location: Location) -> Term:
    """Return the entity that `owl:Thing`, `:Bird` or `Bird` stands for."""
    before, colon, after = text.partition(":")
    if colon and before == "_":
        return anonymous(after, location)
    name, local = (before, after) if colon else ("", before)
    if name in prefixes:
        return iri(prefixes[name] + local, location)
    return Term("Name", (), location, text=text if name else local)


def resolved(base: str, reference: str) -> str:
    """Make a reference absolute. `urljoin` alone would rewrite `file:a/b`, and so split one class in two."""
    if SCHEME.match(reference):
        return reference
    if reference[:1] in ("", "#"):
        return base.partition("#")[0] + reference
    try:
        return urljoin(base, reference) + "#" * reference.endswith("#")
    except ValueError:
        return reference


def local_name(text: str) -> str:
    """Return what follows an IRI's namespace.

    >>> local_name("http://example.org/birds#Penguin"), local_name("urn:birds:Penguin")
    ('Penguin', 'Penguin')
    """
    return next((text.rpartition(mark)[2] for mark in "#/:" if mark in text), text) or text


def shown(text: str) -> str:
    """Shorten an IRI for a message."""
    known = (name for name, namespace in PREFIXES.items() if text.startswith(namespace))
    return "a blank node" if text.startswith("_:") else ":".join([*known, local_name(text)])


def too_deep(location: Location | None) -> InputError:
    return InputError(
        location,
        f"this is nested too deeply: the limit is {MAX_DEPTH} levels",
        "name some of the inner classes",
    )


def too_large(location: Location | None) -> InputError:
    return InputError(
        location, "this class expression is too large when written out", "name the parts that it repeats"
    )
