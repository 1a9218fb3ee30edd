"""From triples to terms, as in the W3C's "OWL 2 Mapping to RDF Graphs". Every triple must be accounted for."""

from collections.abc import Iterator
from dataclasses import replace

from exact.core.errors import InputError, Location
from exact.formats.owl.supported import unsupported
from exact.formats.owl.terms import (
    MAX_DEPTH,
    OWL,
    RDF,
    RDFS,
    RESERVED,
    Term,
    anonymous,
    declaration,
    iri,
    shown,
    too_deep,
    too_large,
)

# An IRI, a blank node's label, or a literal.
Node = str | Term
Triple = tuple[str, str, Node]
Triples = dict[Triple, Location]

_TYPE = RDF + "type"
_DRAFTS = ("http://www.w3.org/2006/12/owl11#", "http://www.w3.org/2006/12/owl2#")
_VOCABULARY = (*RESERVED, *_DRAFTS)
_SWRL = "http://www.w3.org/2003/11/swrl#"
_AXIOM_TYPES = {namespace + "Axiom" for namespace in (OWL, *_DRAFTS)}
_REIFYING = [
    (OWL + "annotatedSource", OWL + "annotatedProperty", OWL + "annotatedTarget"),
    (RDF + "subject", RDF + "predicate", RDF + "object"),
]
_ANNOTATING = {RDFS + name for name in ("label", "comment", "seeAlso", "isDefinedBy")} | {
    OWL + name
    for name in ("versionInfo", "deprecated", "priorVersion", "backwardCompatibleWith", "incompatibleWith")
}
_DECLARING = {
    OWL + "Class": "Class",
    RDFS + "Class": "Class",
    OWL + "DeprecatedClass": "Class",
    OWL + "ObjectProperty": "ObjectProperty",
    OWL + "DatatypeProperty": "DataProperty",
    OWL + "AnnotationProperty": "AnnotationProperty",
    OWL + "OntologyProperty": "AnnotationProperty",
    OWL + "NamedIndividual": "NamedIndividual",
    RDFS + "Datatype": "Datatype",
}
_EXPRESSION_TYPES = {OWL + "Class", RDFS + "Class", OWL + "Restriction", RDFS + "Datatype", OWL + "DataRange"}
_IDLE_TYPES = {RDF + "List", RDF + "Property", OWL + "DeprecatedProperty", RDFS + "Resource"}
_CHARACTERISTICS = {OWL + "FunctionalProperty": "FunctionalProperty"} | {
    f"{OWL}{name}Property": f"{name}ObjectProperty"
    for name in ("InverseFunctional", "Transitive", "Symmetric", "Asymmetric", "Reflexive", "Irreflexive")
}
_GROUPS = {OWL + "AllDisjointClasses": "DisjointClasses", OWL + "AllDifferent": "DifferentIndividuals"}
_BETWEEN_EXPRESSIONS = {
    RDFS + "subClassOf": "SubClassOf",
    OWL + "equivalentClass": "EquivalentClasses",
    OWL + "disjointWith": "DisjointClasses",
    RDFS + "subPropertyOf": "SubPropertyOf",
    OWL + "equivalentProperty": "EquivalentProperties",
    RDFS + "domain": "PropertyDomain",
    RDFS + "range": "PropertyRange",
}
_BETWEEN_INDIVIDUALS = {OWL + "sameAs": "SameIndividual", OWL + "differentFrom": "DifferentIndividuals"}
_BOOLEAN = {
    OWL + name: f"Object{name[0].upper()}{name[1:]}" for name in ("intersectionOf", "unionOf", "oneOf")
}
_RESTRICTING = {
    OWL + "someValuesFrom": "ObjectSomeValuesFrom",
    OWL + "allValuesFrom": "ObjectAllValuesFrom",
    OWL + "hasValue": "ObjectHasValue",
    OWL + "hasSelf": "ObjectHasSelf",
    OWL + "minCardinality": "ObjectMinCardinality",
    OWL + "maxCardinality": "ObjectMaxCardinality",
    OWL + "cardinality": "ObjectExactCardinality",
    OWL + "minQualifiedCardinality": "ObjectMinCardinality",
    OWL + "maxQualifiedCardinality": "ObjectMaxCardinality",
    OWL + "qualifiedCardinality": "ObjectExactCardinality",
}
_UNARY = {
    OWL + "complementOf": "ObjectComplementOf",
    OWL + "inverseOf": "ObjectInverseOf",
    OWL + "datatypeComplementOf": "DataComplementOf",
}
# Predicates and types whose axioms need not be assembled to be refused.
_REFUSED: dict[Node, str] = {
    OWL + "propertyChainAxiom": "ObjectPropertyChain",
    OWL + "hasKey": "HasKey",
    OWL + "propertyDisjointWith": "DisjointProperties",
    OWL + "AllDisjointProperties": "DisjointProperties",
    OWL + "NegativePropertyAssertion": "NegativePropertyAssertion",
    _SWRL + "Imp": "DLSafeRule",
}


def rdf_terms(triples: Triples) -> list[Term]:
    return _Graph(triples).terms()


def _is_blank(node: Node) -> bool:
    return isinstance(node, str) and node.startswith("_:")


def _shown(node: Node) -> str:
    return shown(node) if isinstance(node, str) else f'"{node.text[:40]}"'


class _Graph:
    def __init__(self, triples: Triples) -> None:
        self.unread = dict(sorted(triples.items(), key=lambda item: item[1].line))
        self.about: dict[Node, dict[str, list[Node]]] = {}
        for (subject, predicate, value), location in self.unread.items():
            if name := _REFUSED.get(value if predicate == _TYPE else predicate):
                raise unsupported(name, location)
            self.about.setdefault(subject, {}).setdefault(predicate, []).append(value)
        # Blank nodes may be shared, so a few triples can spell an enormous expression.
        self.room = 20_000 + 10 * len(triples)
        self.here = Location("")

    def terms(self) -> list[Term]:
        annotated = self.read_annotated()
        # OWL 2 writes an annotated axiom a second time without its annotations, perhaps with copied nodes.
        repeated = set(annotated)
        plain = []
        for triple in self.remaining():
            if axiom := self.axiom(*triple):
                self.unread.pop(triple, None)
                plain.append(axiom)
        for subject, predicate, value in self.remaining():
            if predicate == _TYPE and value in _EXPRESSION_TYPES:
                # An expression that no axiom uses says nothing.
                self.expression(subject)
        for triple in self.remaining():
            if triple[1] != _TYPE or triple[2] not in _IDLE_TYPES:
                raise self.stray(*triple)
        found = [*annotated, *(axiom for axiom in plain if axiom not in repeated)]
        return sorted(found, key=lambda term: term.location.line if term.location else 0)

    def remaining(self) -> Iterator[Triple]:
        """Yield each triple that is still unread when its turn comes. What is then built takes its line."""
        for triple in list(self.unread):
            if triple in self.unread:
                self.here = self.unread[triple]
                yield triple

    def stray(self, *triple: Node) -> InputError:
        problem = f"the triple ({', '.join(map(_shown, triple))}) is not part of any OWL axiom"
        return InputError(self.here, problem, "check its spelling, or remove it")

    def read_annotated(self) -> list[Term]:
        found = []
        for node, predicate, kind in self.remaining():
            if predicate != _TYPE or (kind not in _AXIOM_TYPES and kind != OWL + "Annotation"):
                continue
            self.unread.pop((node, predicate, kind))
            said = self.about[node]
            keys = next((keys for keys in _REIFYING if keys[0] in said), _REIFYING[0])
            subject, verb, value = (self.take(node, key) for key in keys)
            annotations = tuple(
                self.term("Annotation", iri(key), self.leaf(self.take(node, key, index)))
                for key, values in said.items()
                if key in _ANNOTATING or not key.startswith(_VOCABULARY)
                for index in range(len(values))
            )
            axiom: Term | None = self.term("AnnotationAssertion")
            if kind in _AXIOM_TYPES:
                axiom = (
                    self.axiom(subject, verb, value)
                    if isinstance(subject, str) and isinstance(verb, str)
                    else None
                )
            if axiom is None:
                raise self.stray(subject, verb, value)
            found.append(replace(axiom, annotations=annotations))
        return found

    def take(self, node: Node, predicate: str, index: int = 0) -> Node:
        """Return a value, and count its triple as read. A second value that is never taken will be refused."""
        values = self.about.get(node, {}).get(predicate)
        if not values:
            problem = f"{_shown(node)} here lacks its {shown(predicate)}"
            raise InputError(self.here, problem, "add it, or get a whole copy of the file")
        self.unread.pop((str(node), predicate, values[index]), None)
        return values[index]

    def term(self, name: str, *arguments: Term) -> Term:
        return Term(name, arguments, self.here)

    def leaf(self, node: Node) -> Term:
        if isinstance(node, Term):
            return node
        return anonymous(node, self.here) if _is_blank(node) else iri(node, self.here)

    def axiom(self, subject: str, predicate: str, value: Node) -> Term | None:
        """Return the axiom that a triple states, unless the triple is only a part of something."""
        if predicate == _TYPE:
            return self.typing(subject, value)
        if name := _BETWEEN_EXPRESSIONS.get(predicate):
            return self.term(name, self.expression(subject), self.expression(value))
        if name := _BETWEEN_INDIVIDUALS.get(predicate):
            return self.term(name, self.leaf(subject), self.leaf(value))
        if predicate in _ANNOTATING or not predicate.startswith(_VOCABULARY):
            name = "AnnotationAssertion" if predicate in _ANNOTATING else "PropertyAssertion"
            return self.term(name, iri(predicate, self.here), self.leaf(subject), self.leaf(value))
        if predicate in (OWL + "imports", OWL + "versionIRI"):
            return self.term("Import" if predicate == OWL + "imports" else "Ontology", self.leaf(value))
        if _is_blank(subject):
            return None
        if predicate == OWL + "inverseOf":
            return self.term("InverseObjectProperties", self.leaf(subject), self.expression(value))
        if predicate == OWL + "disjointUnionOf":
            return self.term("DisjointUnion", self.leaf(subject), *map(self.expression, self.members(value)))
        # OWL 1 defines a named class in this way.
        if predicate in _BOOLEAN or predicate == OWL + "complementOf":
            return self.term("EquivalentClasses", self.leaf(subject), self.built(predicate, value, ()))
        return None

    def typing(self, subject: str, kind: Node) -> Term | None:
        if isinstance(kind, Term):
            return None
        if kind == OWL + "Ontology":
            return self.term("Ontology", self.leaf(subject))
        if kind in _DECLARING and (kind == OWL + "NamedIndividual" or not _is_blank(subject)):
            return declaration(_DECLARING[kind], self.leaf(subject))
        if kind in _CHARACTERISTICS:
            return self.term(_CHARACTERISTICS[kind], self.expression(subject))
        if kind in _GROUPS:
            key = OWL + "distinctMembers"
            members = self.members(
                self.take(subject, key if key in self.about.get(subject, ()) else OWL + "members")
            )
            read = self.leaf if kind == OWL + "AllDifferent" else self.expression
            return self.term(_GROUPS[kind], *map(read, members))
        if kind.startswith(_VOCABULARY) and kind not in (OWL + "Thing", OWL + "Nothing"):
            return None
        return self.term("ClassAssertion", self.expression(kind), self.leaf(subject))

    def spend(self) -> None:
        self.room -= 1
        if self.room < 0:
            raise too_large(self.here)

    def members(self, cell: Node) -> list[Node]:
        found: dict[Node, Node] = {}
        while cell != RDF + "nil":
            self.spend()
            if cell in found:
                raise InputError(self.here, "this rdf:List is cyclic", "end it with rdf:nil")
            found[cell] = self.take(cell, RDF + "first")
            cell = self.take(cell, RDF + "rest")
        return list(found.values())

    def expression(self, node: Node, within: tuple[Node, ...] = ()) -> Term:
        """Return the class, property or data range that a node stands for."""
        if not _is_blank(node):
            return self.leaf(node)
        self.spend()
        if node in within:
            raise InputError(self.here, "this blank node is cyclic: it is a part of itself", "name the class")
        if len(within) >= MAX_DEPTH:
            raise too_deep(self.here)
        within, said = (*within, node), self.about.get(node, {})
        for index, kind in enumerate(said.get(_TYPE, ())):
            if kind in _EXPRESSION_TYPES:
                self.take(node, _TYPE, index)
        for key in said:
            if key in _BOOLEAN or key in _UNARY:
                return self.built(key, self.take(node, key), within)
            if key in _RESTRICTING:
                return self.restriction(node, key, within)
            if key == OWL + "onDatatype":
                for facet in self.members(self.take(node, OWL + "withRestrictions")):
                    for name in self.about.get(facet, ()):
                        self.take(facet, name)
                return self.term("DatatypeRestriction", self.leaf(self.take(node, key)))
        problem = f"a blank node with {', '.join(map(shown, said)) or 'nothing said of it'} is not an OWL expression"
        raise InputError(self.here, problem, "complete it, or check its spelling")

    def built(self, key: str, value: Node, within: tuple[Node, ...]) -> Term:
        if key in _UNARY:
            return self.term(_UNARY[key], self.expression(value, within))
        return self.term(_BOOLEAN[key], *(self.expression(member, within) for member in self.members(value)))

    def restriction(self, node: Node, key: str, within: tuple[Node, ...]) -> Term:
        keys = [key, OWL + "onProperty"] if key.endswith("ardinality") else [OWL + "onProperty", key]
        if OWL + "onDataRange" in self.about[node]:
            raise unsupported(_RESTRICTING[key].replace("Object", "Data"), self.here)
        if "ualified" in key or (key.endswith("ardinality") and OWL + "onClass" in self.about[node]):
            keys.append(OWL + "onClass")
        return self.term(
            _RESTRICTING[key], *(self.expression(self.take(node, each), within) for each in keys)
        )
