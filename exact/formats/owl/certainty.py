"""Pronto's annotation `certainty "lower;upper"`, which turns an axiom into a conditional constraint."""

import re
from difflib import get_close_matches
from fractions import Fraction

from exact.core.errors import InputError
from exact.core.numbers import rational
from exact.formats.owl.terms import PRONTO, RDF, Term, local_name

_BOUNDS = re.compile(r"[\d\s.,/%eE+-]+;.*", re.DOTALL)
_EXAMPLE = 'write two probabilities, the lower first, like "0.9;0.95"'
_PLACE = (
    'put it on a subclass axiom or a class assertion, as in SubClassOf: Annotations: certainty "0.9;1" Flier'
)


def certainties(axiom: Term) -> list[tuple[Fraction, Fraction]]:
    """Return the bounds that an axiom is annotated with. Only two kinds of axiom may have any."""
    allowed = axiom.annotations if axiom.name in ("SubClassOf", "ClassAssertion") else ()
    others = [inner for annotation in allowed for inner in annotation.annotations] if allowed else [axiom]
    for other in others:
        if _is_certainty(other):
            on_axiom = other is not axiom and not allowed and "Annotation" not in axiom.name
            problem = f"a certainty on {axiom.name if on_axiom else 'anything but an axiom'} has no meaning"
            raise InputError(other.location or axiom.location, problem, _PLACE)
        others.extend(other.annotations)
    try:
        return [_bounds(each.arguments[-1]) for each in allowed if _is_certainty(each)]
    except InputError as error:
        raise error.at(axiom.location) from None


def _is_certainty(term: Term) -> bool:
    if (
        not term.name.endswith(("Annotation", "AnnotationAssertion", "PropertyAssertion"))
        or not term.arguments
    ):
        return False
    name, value = term.arguments[0].text, term.arguments[-1].text
    if name == PRONTO + "certainty" or (name.lower() == "certainty" and term.name == "Annotation"):
        return True
    # Other namespaces may mean something else by the word. But a slip must not make a default certain.
    if not _BOUNDS.fullmatch(value):
        return False
    local = local_name(name)
    if local != "certainty" and get_close_matches(local.lower()[:20], ["certainty"], cutoff=0.85):
        raise InputError(term.location, f"'{local}' has bounds for its value", "did you mean 'certainty'?")
    return local == "certainty"


def _bounds(value: Term) -> tuple[Fraction, Fraction]:
    tagged = value.arguments and value.arguments[0].text in (RDF + "langString", RDF + "PlainLiteral")
    text = value.text.partition("@")[0] if tagged else value.text
    quoted = f'the certainty "{" ".join(text.split())[:60]}"'
    try:
        lower, upper = map(rational, text.split(";"))
    except ValueError:
        raise InputError(None, f"{quoted} is malformed", _EXAMPLE) from None
    if not (0 <= lower <= 1 and 0 <= upper <= 1):
        raise InputError(None, f"{quoted} is outside [0, 1]", _EXAMPLE)
    if lower > upper:
        raise InputError(None, f"{quoted} is reversed: its lower bound is above its upper bound", _EXAMPLE)
    return lower, upper
