"""Which properties are object, data or annotation properties. RDF does not say, and another file may."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from exact.core.errors import InputError
from exact.formats.owl.supported import unsupported
from exact.formats.owl.terms import OWL, RDF, RDFS, XSD, Term, local_name, shown

_UNKINDED = {
    "SubPropertyOf": "Sub{}PropertyOf",
    "EquivalentProperties": "Equivalent{}Properties",
    "PropertyDomain": "{}PropertyDomain",
    "PropertyRange": "{}PropertyRange",
    "FunctionalProperty": "Functional{}Property",
    "PropertyAssertion": "{}PropertyAssertion",
}
_KINDS = ("Object", "Data", "Annotation")
_DATATYPES = (
    XSD,
    RDFS + "Literal",
    RDF + "PlainLiteral",
    RDF + "langString",
    RDF + "XMLLiteral",
    OWL + "real",
    OWL + "rational",
)
# Files use these to describe themselves, often without declaring them.
_DESCRIPTIVE = (
    *(RDFS, "http://purl.org/dc/", "http://www.w3.org/2004/02/skos/core#", "http://purl.org/vocab/vann/"),
    *("http://creativecommons.org/ns#", "http://www.geneontology.org/formats/oboInOwl#"),
)
_TOPS = (OWL + "topObjectProperty", OWL + "topDataProperty")


class Kinds:
    def __init__(self, terms: list[Term], expanded: Callable[[Term], Term]) -> None:
        self.expanded = expanded
        self.known: dict[str, set[str]] = {}
        for term in terms:
            for kind, entity in self.evidence(term):
                if entity.is_entity:
                    text = expanded(entity).text
                    # A bare name is looked up by its local name.
                    for key in (text, local_name(text)):
                        self.known.setdefault(key, set()).add(kind)

    def evidence(self, term: Term) -> Iterator[tuple[str, Term]]:
        match term.name, term.arguments:
            case "Declaration", [Term(kind, [entity])]:
                yield kind.removesuffix("Property"), entity
            case "Ontology", names:
                yield from (("Ontology", name) for name in names)
            case "PropertyRange", [entity, values] if values.text.startswith(_DATATYPES):
                yield "Literal", entity
            case name, [entity, *_] if name in _UNKINDED and name != "PropertyAssertion":
                yield "Property", entity
            case name, [entity, *_] if "DataPropert" in name:
                yield "Data", entity

    def of(self, entity: Term) -> set[str]:
        return self.known.get(self.expanded(entity).text, set()) if entity.is_entity else set()

    def is_datatype(self, entity: Term) -> bool:
        return entity.text.startswith(_DATATYPES) or self.of(entity) & {"Datatype", "Class"} == {"Datatype"}

    def kind(self, entity: Term) -> str | None:
        kinds = self.of(entity)
        otherwise = "Data" if "Literal" in kinds else None
        if entity.text.startswith(_DESCRIPTIVE):
            otherwise = otherwise or "Annotation"
        return next((kind for kind in _KINDS if kind in kinds), otherwise)

    def require_role(self, entity: Term) -> None:
        if self.kind(entity) == "Data":
            gloss = f"the data property {shown(entity.text)} stands where an object property should"
            raise unsupported("a data restriction", entity.location, gloss)

    def settled(self, term: Term) -> Term:
        """Return the axiom under its name in OWL 2. One that says nothing is left as an annotation."""
        name, arguments = term.name, term.arguments
        # Protégé writes that a property is below the top one.
        if name.startswith("Sub") and "Property" in name and arguments[1:] and arguments[1].text in _TOPS:
            return replace(term, name="SubAnnotationPropertyOf")
        if name not in _UNKINDED or not arguments:
            return term
        if name == "PropertyAssertion" and len(arguments) == 3:
            kind = self.kind(arguments[0]) or self.guess(*arguments)
            if kind == "Annotation":
                return replace(term, name="AnnotationAssertion")
        else:
            properties = arguments if name in ("SubPropertyOf", "EquivalentProperties") else arguments[:1]
            kind = next(filter(None, map(self.kind, properties)), "Object")
        return replace(term, name=_UNKINDED[name].format(kind))

    def guess(self, predicate: Term, subject: Term, value: Term) -> str:
        """Return the kind of an assertion whose property is not declared."""
        if value.name == "Literal":
            return "Data" if "Property" in self.of(predicate) or predicate.name == "Name" else "Annotation"
        if "Ontology" in self.of(subject):
            return "Annotation"
        for end in (subject, value):
            if (
                predicate.name == "IRI"
                and "NamedIndividual" not in self.of(end)
                and self.of(end) & {"Class", *_KINDS}
            ):
                problem = (
                    f"{shown(predicate.text)} is not declared, and {shown(end.text)} is not an individual"
                )
                raise InputError(
                    predicate.location, problem, "declare it as an annotation property, if it is one"
                )
        return "Object"
