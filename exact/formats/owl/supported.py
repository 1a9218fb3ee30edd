"""What is supported, which is SHIQ with an ABox. Everything else is refused by name."""

from collections.abc import Iterator

from exact.core.errors import InputError, Location
from exact.formats.owl.terms import MAX_DEPTH, Term, shown, too_deep

CLASS, ROLE, INDIVIDUAL, DATA = "C", "R", "I", "D"
_SORTS = {CLASS: "a class", ROLE: "an object property", INDIVIDUAL: "an individual", DATA: "a data property"}
_SORTS |= {"L": "a literal", "A": "an axiom", "E": "an entity"}

# What each sort of term may be, with the sorts of its arguments. The last may repeat (+) or be absent (?),
# and a dot is not looked at.
_SHAPES = {
    "A": {
        **dict.fromkeys(("Ontology", "Prefix", "Import", "Annotation", "AnnotationAssertion"), ".?+"),
        **dict.fromkeys(
            ("SubAnnotationPropertyOf", "AnnotationPropertyDomain", "AnnotationPropertyRange"), ".."
        ),
        "Declaration": "E",
        "SubClassOf": "CC",
        "EquivalentClasses": "C+",
        "DisjointClasses": "C+",
        "DisjointUnion": "CC+",
        "SubObjectPropertyOf": "RR",
        "EquivalentObjectProperties": "R+",
        "InverseObjectProperties": "RR",
        "ObjectPropertyDomain": "RC",
        "ObjectPropertyRange": "RC",
        "SymmetricObjectProperty": "R",
        "TransitiveObjectProperty": "R",
        "FunctionalObjectProperty": "R",
        "InverseFunctionalObjectProperty": "R",
        "ClassAssertion": "CI",
        "ObjectPropertyAssertion": "RII",
        "SameIndividual": "I+",
        "DifferentIndividuals": "I+",
        "SubDataPropertyOf": "DD",
        "EquivalentDataProperties": "D+",
        "DataPropertyDomain": "DC",
        "DataPropertyRange": "D.",
        "FunctionalDataProperty": "D",
        "DataPropertyAssertion": "DIL",
    },
    "E": {
        "Class": "C",
        "ObjectProperty": "R",
        "NamedIndividual": "I",
        "DataProperty": "D",
        "AnnotationProperty": ".",
        "Datatype": ".",
    },
    CLASS: {
        "ObjectIntersectionOf": "C?+",
        "ObjectUnionOf": "C?+",
        "ObjectComplementOf": "C",
        "ObjectSomeValuesFrom": "RC",
        "ObjectAllValuesFrom": "RC",
        "ObjectMinCardinality": "LRC?",
        "ObjectMaxCardinality": "LRC?",
        "ObjectExactCardinality": "LRC?",
    },
    ROLE: {"ObjectInverseOf": "R"},
    "L": {"Literal": "."},
}
_KNOWN = {name for shapes in _SHAPES.values() for name in shapes} | {"IRI", "Name"}
_GLOSSES = {
    "ObjectOneOf": "a nominal, owl:oneOf",
    "ObjectHasValue": "a nominal, owl:hasValue",
    "ObjectHasSelf": "a Self restriction",
    "ObjectPropertyChain": "a property chain",
    "HasKey": "a key",
    "DLSafeRule": "a SWRL rule",
}


def unsupported(name: str, location: Location | None, gloss: str = "") -> InputError:
    gloss = gloss or _GLOSSES.get(name, "")
    return InputError(
        location,
        f"{name}{f' ({gloss})' if gloss else ''} is not supported",
        "remove the axiom, or restate it in SHIQ, with classes in place of data values and single individuals",
    )


def entities(axiom: Term) -> Iterator[tuple[str, Term]]:
    """Yield the entities of an axiom, each with its sort, and refuse the axiom unless it is supported."""
    waiting = [("A", axiom, 0)]
    while waiting:
        sort, term, depth = waiting.pop()
        location = term.location or axiom.location
        if term.is_entity and sort in (CLASS, ROLE, INDIVIDUAL, DATA):
            yield sort, term
            continue
        if depth > MAX_DEPTH:
            raise too_deep(location)
        if term.name not in _KNOWN:
            raise unsupported(term.name or "a list in brackets", location)
        shape = _SHAPES.get(sort, {}).get(term.name)
        if shape is None:
            found = f"'{shown(term.text)[:60]}'" if term.text else term.name
            raise InputError(location, f"expected {_SORTS[sort]}, not {found}", "correct the axiom")
        sorts, count = shape.rstrip("?+"), len(term.arguments)
        if count < len(sorts) - ("?" in shape) or (count > len(sorts) and "+" not in shape):
            wanted = ", then ".join(_SORTS.get(each, "a value") for each in sorts)
            raise InputError(location, f"{term.name} has the wrong number of arguments", f"give {wanted}")
        parts = zip(sorts.ljust(count, sorts[-1]), term.arguments, strict=False)
        waiting += reversed([(each, part, depth + 1) for each, part in parts if each != "."])
