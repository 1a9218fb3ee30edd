"""OWL/XML, whose elements are already the terms of the functional syntax."""

from exact.core.errors import InputError
from exact.formats.owl.terms import (
    OWL,
    PREFIXES,
    Term,
    abbreviated,
    anonymous,
    iri,
    literal,
    prefix,
    resolved,
)
from exact.formats.owl.xml_tree import XML, Element


def owl_xml(root: Element) -> list[Term]:
    declared = {e.get("name") or "": e.get("IRI") or "" for e in root.children if e.tag == "Prefix"}
    prefixes = PREFIXES | declared

    def term(element: Element) -> Term:
        tag, location = element.tag, element.location
        if element.namespace != OWL:
            raise InputError(location, f"<{tag}> is not an element of OWL/XML", "remove it")
        if tag == "Literal":
            datatype = element.get("datatypeIRI")
            return literal(element.text, iri(datatype) if datatype else None, element.get("lang", XML))
        if tag == "Import":
            return Term(tag, (iri(element.text.strip()),), location)
        if tag == "AnonymousIndividual":
            return anonymous(element.get("nodeID") or "", location)
        if not element.children:
            if (full := element.text.strip() if tag == "IRI" else element.get("IRI")) is not None:
                # Horned-OWL writes abbreviations where IRIs belong.
                if ":" in full and "://" not in full and full.partition(":")[0] in prefixes:
                    return abbreviated(full, prefixes, location)
                return iri(resolved(element.base, full), location)
            if short := element.text.strip() if tag == "AbbreviatedIRI" else element.get("abbreviatedIRI"):
                return abbreviated(short, prefixes, location)
        parts = [(child.tag, term(child)) for child in element.children]
        annotations = tuple(part for kind, part in parts if kind == "Annotation")
        arguments = [
            Term(kind, (part,), location) if tag == "Declaration" else part
            for kind, part in parts
            if kind != "Annotation"
        ]
        if (count := element.get("cardinality")) is not None:
            arguments.insert(0, literal(count))
        return Term(tag, tuple(arguments), location, annotations)

    names = tuple(iri(name) for key in ("ontologyIRI", "versionIRI") if (name := root.get(key)))
    return [
        Term("Ontology", names, root.location),
        *(prefix(*each) for each in declared.items()),
        *(term(child) for child in root.children if child.tag != "Prefix"),
    ]
