"""From terms to an ontology: the meaning of each supported axiom."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, pairwise

from exact.core.errors import InputError, Location
from exact.formats.owl.certainty import certainties
from exact.formats.owl.data import DataProperties
from exact.formats.owl.kinds import Kinds
from exact.formats.owl.names import Names
from exact.formats.owl.supported import CLASS, INDIVIDUAL, ROLE, entities, unsupported
from exact.formats.owl.terms import MAX_DEPTH, OWL, RESERVED, Term, shown, too_deep, too_large
from exact.logic.formulas import (
    FALSE,
    TRUE,
    About,
    Assessment,
    Default,
    Event,
    Role,
    Sentence,
    Variable,
    counts_neighbours,
    indicator,
    joined,
    negation,
    restricted,
    takes,
)
from exact.logic.ontology import MAX_COUNT, Fact, Link, Ontology

MAX_SIZE = 100_000
_CONSTANTS = {OWL + "Thing": TRUE, OWL + "Nothing": FALSE}
_WORDS = {
    "ObjectSomeValuesFrom": "some",
    "ObjectAllValuesFrom": "only",
    "ObjectMinCardinality": "min",
    "ObjectMaxCardinality": "max",
    "ObjectExactCardinality": "exactly",
}


def ontology_of(terms: Iterable[Term]) -> Ontology:
    """Return what these terms say together. An axiom or a constraint that is repeated counts once.

    >>> from exact.formats.owl import manchester_terms
    >>> birds = ontology_of(manchester_terms('Class: Bird SubClassOf: Annotations: certainty "0.9;1" Flier', "birds"))
    >>> birds.classes, len(birds.facts), len(birds.constraints)
    (('Bird', 'Flier'), 0, 1)
    """
    given = list(terms)
    names = Names(given)
    kinds = Kinds(given, names.expanded)
    axioms = [kinds.settled(term) for term in given]
    names.assign(_checked(axioms, kinds))
    translator = _Translator(names)
    for axiom in axioms:
        translator.add(axiom)
    for axiom in DataProperties([axiom for axiom in axioms if "DataPropert" in axiom.name], names).implied():
        translator.add(axiom)
    return translator.finish()


def _checked(axioms: list[Term], kinds: Kinds) -> Iterator[tuple[str, Term]]:
    """Yield the entities of the axioms. OWL's own vocabulary may be declared, but little of it may be used."""
    for axiom in axioms:
        for sort, entity in entities(axiom):
            if axiom.name != "Declaration":
                if sort == CLASS and kinds.is_datatype(entity):
                    gloss = f"the datatype {shown(entity.text)} stands where a class should"
                    raise unsupported("a data restriction", entity.location, gloss)
                if sort == ROLE:
                    kinds.require_role(entity)
                if entity.text.startswith(RESERVED) and not (sort == CLASS and entity.text in _CONSTANTS):
                    raise unsupported(shown(entity.text), entity.location, f"in {axiom.name}")
            yield sort, entity


def _implies(premise: Event, conclusion: Event) -> Event:
    if premise == FALSE or conclusion == TRUE:
        return TRUE
    return conclusion if premise == TRUE else joined("or", (negation(premise), conclusion))


def _disjoint(classes: Sequence[Event]) -> Iterator[Event]:
    if len(classes) <= 16:
        yield from (_implies(one, negation(other)) for one, other in combinations(classes, 2))
        return
    # Halves keep the total size near linear, where pairs would square it.
    halves = classes[: len(classes) // 2], classes[len(classes) // 2 :]
    for part in ([joined("or", half) for half in halves], *halves):
        yield from _disjoint(part)


def _both_ways(items: Sequence[Term]) -> Iterator[tuple[Term, Term]]:
    for one, other in pairwise(items):
        yield from ((one, other), (other, one))


class _Translator:
    def __init__(self, names: Names) -> None:
        self.names = names
        # Dictionaries drop what is repeated, and keep the order and the first location.
        self.facts: dict[Event, Location | None] = {}
        self.types: dict[tuple[str, Event], Location | None] = {}
        self.counted: dict[str, Location | None] = {}
        self.inclusions: dict[tuple[Role, Role], None] = {}
        self.transitive: dict[str, None] = {}
        self.links: dict[Link, None] = {}
        self.same: dict[tuple[str, str], None] = {}
        self.different: dict[tuple[str, ...], None] = {}
        self.constraints: dict[Default | About, None] = {}

    def finish(self) -> Ontology:
        ontology = Ontology(
            classes=self.names.listed(CLASS),
            roles=self.names.listed(ROLE),
            individuals=self.names.listed(INDIVIDUAL),
            aliases=self.names.aliases(),
            facts=tuple(Fact(*each) for each in self.facts.items() if each[0] != TRUE),
            inclusions=tuple(self.inclusions),
            transitive=tuple(self.transitive),
            types=tuple((name, Fact(event, at)) for (name, event), at in self.types.items() if event != TRUE),
            links=tuple(self.links),
            same=tuple(self.same),
            different=tuple(self.different),
            constraints=tuple(self.constraints),
        )
        for name, location in self.counted.items():
            if not ontology.countable(Role(name)):
                problem = f"counting along {name} is not supported: it is transitive, or includes a transitive property"
                raise InputError(location, problem, "count along a subproperty that is not transitive")
        return ontology

    def individual(self, term: Term) -> str:
        return self.names.of(INDIVIDUAL, term)

    def role(self, term: Term) -> Role:
        return Role(self.names.of(ROLE, term)) if term.is_entity else self.role(term.arguments[0]).inverse

    def event(self, term: Term) -> Event:
        if term.is_entity:
            name = self.names.of(CLASS, term)
            return _CONSTANTS.get(name) or takes(Variable(name), "1")
        if term.name in _WORDS:
            event = self.restriction(term)
        elif term.name == "ObjectComplementOf":
            event = negation(self.event(term.arguments[0]))
        else:
            event = joined("or" if term.name == "ObjectUnionOf" else "and", map(self.event, term.arguments))
        # `exactly` holds its filler twice, three levels down.
        if event.size > MAX_SIZE:
            raise too_large(term.location)
        if event.depth > 2 * MAX_DEPTH:
            raise too_deep(term.location)
        return event

    def restriction(self, term: Term) -> Event:
        word, arguments, count = _WORDS[term.name], term.arguments, 1
        if word not in ("some", "only"):
            digits = re.fullmatch(r"\s*\+?([0-9]{1,9})\s*", arguments[0].text)
            if not digits or (count := int(digits[1])) > MAX_COUNT:
                problem = f"the cardinality {arguments[0].text[:20]} is not supported"
                raise InputError(term.location, problem, f"give a whole number from 0 to {MAX_COUNT}")
            arguments = arguments[1:]
        filler = self.event(arguments[1]) if arguments[1:] else TRUE
        return self.counting(word, self.role(arguments[0]), filler, count, term.location)

    def counting(self, word: str, role: Role, filler: Event, count: int, location: Location | None) -> Event:
        if counts_neighbours(word, count):
            self.counted.setdefault(role.name, location)
        return restricted(word, role, filler, count)

    def add(self, axiom: Term) -> None:
        if bounds := certainties(axiom):
            self.constraints |= dict.fromkeys(self.constraint(axiom, *each) for each in bounds)
            return
        for event in self.class_axiom(axiom):
            self.facts.setdefault(event, axiom.location)
        match axiom.name, axiom.arguments:
            case "SubObjectPropertyOf", [inner, outer]:
                self.inclusions[self.role(inner), self.role(outer)] = None
            case "EquivalentObjectProperties", roles:
                self.inclusions |= {
                    (self.role(one), self.role(other)): None for one, other in _both_ways(roles)
                }
            case "InverseObjectProperties" | "SymmetricObjectProperty", roles:
                for one, other in _both_ways((roles[0], roles[-1])):
                    self.inclusions[self.role(one), self.role(other).inverse] = None
            case "TransitiveObjectProperty", [role]:
                self.transitive[self.role(role).name] = None
            case "ClassAssertion", [concept, member]:
                self.types.setdefault((self.individual(member), self.event(concept)), axiom.location)
            case "ObjectPropertyAssertion", [role, subject, value]:
                self.links[Link(self.individual(subject), self.role(role), self.individual(value))] = None
            case "SameIndividual", members:
                self.same |= dict.fromkeys(pairwise(map(self.individual, members)))
            case "DifferentIndividuals", members if len(members) > 1:
                self.different[tuple(map(self.individual, members))] = None

    def class_axiom(self, axiom: Term) -> Iterator[Event]:
        """Yield what an axiom says of every individual."""
        match axiom.name, axiom.arguments:
            case "SubClassOf", [inner, outer]:
                yield _implies(self.event(inner), self.event(outer))
            case "EquivalentClasses", classes:
                yield from (
                    _implies(self.event(one), self.event(other)) for one, other in _both_ways(classes)
                )
            case "DisjointClasses", classes:
                yield from _disjoint([self.event(each) for each in classes])
            case "DisjointUnion", [whole, *parts]:
                union = Term("ObjectUnionOf", tuple(parts), axiom.location)
                yield from self.class_axiom(Term("EquivalentClasses", (whole, union)))
                yield from self.class_axiom(Term("DisjointClasses", union.arguments))
            case "ObjectPropertyDomain", [role, concept]:
                yield _implies(restricted("some", self.role(role), TRUE), self.event(concept))
            case "ObjectPropertyRange", [role, concept]:
                yield restricted("only", self.role(role), self.event(concept))
            case "FunctionalObjectProperty", [role]:
                yield self.counting("max", self.role(role), TRUE, 1, axiom.location)
            case "InverseFunctionalObjectProperty", [role]:
                yield self.counting("max", self.role(role).inverse, TRUE, 1, axiom.location)

    def constraint(self, axiom: Term, lower: Fraction, upper: Fraction) -> Default | About:
        first, second = axiom.arguments
        generic = axiom.name == "SubClassOf"
        given, event = (self.event(first), self.event(second)) if generic else (TRUE, self.event(first))
        sides = [("=", lower)] if lower == upper else [(">=", lower), ("<=", upper)]
        assessments = tuple(Assessment(indicator(event), given, *side) for side in sides)
        if generic:
            return Default(assessments, axiom.location)
        return About(self.individual(second), Sentence(assessments, axiom.location))
