"""Data properties. No class may mention one, so they matter only through the values that are asserted."""

import re
from array import array
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from datetime import date, datetime
from fractions import Fraction
from itertools import combinations, permutations, product
from math import inf

from exact.core.errors import InputError
from exact.core.numbers import rational
from exact.formats.owl.names import Names
from exact.formats.owl.supported import DATA, INDIVIDUAL, unsupported
from exact.formats.owl.terms import OWL, RDF, RDFS, XSD, Term, shown

MAX_PAIRS = 200_000

_INTEGERS: dict[str, tuple[float, float]] = {
    XSD + "integer": (-inf, inf),
    XSD + "nonNegativeInteger": (0, inf),
    XSD + "positiveInteger": (1, inf),
    XSD + "nonPositiveInteger": (-inf, 0),
    XSD + "negativeInteger": (-inf, -1),
}
for _name, _bits in (("long", 64), ("int", 32), ("short", 16), ("byte", 8)):
    _INTEGERS[XSD + _name] = -(2 ** (_bits - 1)), 2 ** (_bits - 1) - 1
    _INTEGERS[f"{XSD}unsigned{_name.title()}"] = 0, 2**_bits - 1

# The datatypes that share no value with each other, and how each reads a text. As OWL has it, -0 is not 0,
# and one instant in two time zones is two values.
_SPACES: dict[str, Callable[[str], Hashable]] = {
    XSD + "string": str,
    RDF + "langString": str,
    XSD + "anyURI": str,
    XSD + "decimal": rational,
    XSD + "boolean": lambda text: {"true": True, "1": True, "false": False, "0": False}[text.strip()],
    XSD + "double": lambda text: repr(float(text)),
    XSD + "float": lambda text: repr(array("f", [float(text)])[0]),
    XSD + "dateTime": lambda text: datetime.fromisoformat(text.strip()).isoformat(),
    XSD + "date": lambda text: date.fromisoformat(text.strip()),
}
_WIDER = {
    OWL + "real": (XSD + "decimal",),
    OWL + "rational": (XSD + "decimal",),
    RDF + "PlainLiteral": (XSD + "string", RDF + "langString"),
}
Value = tuple[str, Hashable]


def _within(value: Value, datatype: str) -> bool:
    space, content = value
    if datatype in _INTEGERS:
        low, high = _INTEGERS[datatype]
        return isinstance(content, Fraction) and content.denominator == 1 and low <= content <= high
    return space in _WIDER.get(datatype, (datatype,))


class DataProperties:
    def __init__(self, axioms: list[Term], names: Names) -> None:
        self.names = names
        self.about: dict[str, list[Term]] = {}
        self.parents: dict[str, list[str]] = {}
        self.assertions = [axiom for axiom in axioms if axiom.name == "DataPropertyAssertion"]
        for axiom in axioms:
            if axiom.name in ("SubDataPropertyOf", "EquivalentDataProperties"):
                chain = [names.of(DATA, each) for each in axiom.arguments]
                for inner, outer in [chain] if axiom.name == "SubDataPropertyOf" else permutations(chain, 2):
                    self.parents.setdefault(inner, []).append(outer)
            elif axiom.name != "DataPropertyAssertion":
                self.about.setdefault(names.of(DATA, axiom.arguments[0]), []).append(axiom)

    def applying(self, kind: str) -> Iterator[tuple[Term, Term]]:
        """Yield each assertion with each axiom of this kind about its property, or about one above that."""
        for assertion in self.assertions:
            above = [self.names.of(DATA, assertion.arguments[0])]
            for name in above:
                above.extend(parent for parent in self.parents.get(name, ()) if parent not in above)
                yield from ((assertion, axiom) for axiom in self.about.get(name, ()) if axiom.name == kind)

    def implied(self) -> Iterator[Term]:
        """Yield what the assertions say of individuals, and refuse those that break a range or cannot be checked."""
        for assertion in self.assertions:
            self.value(assertion)
        for assertion, axiom in self.applying("DataPropertyRange"):
            self.check_range(assertion, axiom.arguments[1])
        for assertion, axiom in self.applying("DataPropertyDomain"):
            yield Term("ClassAssertion", (axiom.arguments[1], assertion.arguments[1]), assertion.location)
        functional: dict[str, list[Term]] = {}
        for assertion, axiom in self.applying("FunctionalDataProperty"):
            functional.setdefault(self.names.of(DATA, axiom.arguments[0]), []).append(assertion)
        for name, assertions in functional.items():
            if len(assertions) > 1:
                yield from self.differences(name, assertions)

    def datatype(self, term: Term) -> str:
        # Manchester syntax writes `integer` for xsd:integer.
        term = self.names.expanded(term)
        return XSD + term.text if term.name == "Name" else term.text

    def value(self, assertion: Term) -> Value | None:
        """Return the asserted value, or None if its datatype is not known here."""
        text, datatype = assertion.arguments[2].text, self.datatype(assertion.arguments[2].arguments[0])
        space = XSD + "decimal" if datatype in _INTEGERS else datatype
        if datatype == RDF + "PlainLiteral":
            space, text = XSD + "string", text.removesuffix("@")
        if space not in _SPACES:
            return None
        with suppress(ValueError, KeyError):
            value = space, _SPACES[space](text)
            if _within(value, datatype) and not (space == XSD + "decimal" and re.search("[/%]", text)):
                return value
        problem = f'"{text[:60]}" is not a value of {shown(datatype)}'
        raise InputError(assertion.location, problem, "correct the value or its datatype")

    def check_range(self, assertion: Term, values: Term) -> None:
        datatype, value = self.datatype(values) if values.is_entity else values.name, self.value(assertion)
        if datatype == RDFS + "Literal":
            return
        name = shown(assertion.arguments[0].text)
        if value is None or not any(datatype in known for known in (_SPACES, _INTEGERS, _WIDER)):
            gloss = f"a value of {name} that cannot be checked against the range {shown(datatype)}"
            raise unsupported(assertion.name, assertion.location, gloss)
        if not _within(value, datatype):
            problem = (
                f'the {shown(value[0])} "{assertion.arguments[2].text[:60]}" is outside the range of {name}'
            )
            raise InputError(assertion.location, problem, f"give a value of {shown(datatype)}")

    def differences(self, name: str, assertions: list[Term]) -> Iterator[Term]:
        """Individuals with different values of a functional property are different."""
        values: dict[str, Value] = {}
        holders: dict[Value, dict[str, Term]] = {}
        for assertion in assertions:
            holder, value = self.names.of(INDIVIDUAL, assertion.arguments[1]), self.value(assertion)
            if value is None:
                gloss = f"values of the functional property {name} that cannot be compared"
                raise unsupported(assertion.name, assertion.location, gloss)
            if values.setdefault(holder, value) != value:
                problem = f"{holder} has two values of the functional property {name}"
                raise InputError(assertion.location, problem, "remove one")
            holders.setdefault(value, {})[holder] = assertion.arguments[1]
        groups, location = [list(group.values()) for group in holders.values()], assertions[0].location
        if len(groups) == len(values):
            yield Term("DifferentIndividuals", tuple(group[0] for group in groups), location)
        elif len(values) ** 2 - sum(len(group) ** 2 for group in groups) > 2 * MAX_PAIRS:
            gloss = f"{name} tells more than {MAX_PAIRS:,} pairs of individuals apart"
            raise unsupported("FunctionalDataProperty", location, gloss)
        else:
            for some, others in combinations(groups, 2):
                yield from (Term("DifferentIndividuals", pair, location) for pair in product(some, others))
