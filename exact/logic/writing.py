"""Writes events, gambles and sentences so that they read back as the same thing."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import groupby

from exact.core.numbers import written
from exact.logic.formulas import (
    FALSE,
    MIRROR,
    TRUE,
    About,
    Assertion,
    Default,
    Event,
    Gamble,
    Hull,
    Masses,
    Polynomial,
    Role,
    Sentence,
    restriction_of,
)
from exact.logic.grid import Grid
from exact.logic.ontology import Ontology
from exact.logic.parameters import Varying
from exact.logic.polynomials import COMPARISONS, Term
from exact.logic.syntax import is_name, is_numeral

_POWER = {"<->": 1, "->": 2, "or": 3, "xor": 4, "and": 5, "not": 6, "=": 7, "+": 8, "*": 9, "/": 9}


def value_text(value: str) -> str:
    return value if is_name(value) or is_numeral(value) else f'"{value}"'


def name_text(name: str) -> str:
    return name if is_name(name) else f'"{name}"'


def event_text(event: Event, within: int = 0, constants: tuple[str, str] = ("false", "true")) -> str:
    if event in (TRUE, FALSE):
        return constants[event == TRUE]
    if event.connective == "min":
        count, role, filler = restriction_of(event)
        subject = ("inverse " if role.inverted else "") + name_text(role.name)
        word = "some" if count == 1 else f"min {count}"
        text = f"{subject} {word} {event_text(filler, _POWER['not'], constants)}"
        return f"({text})" if within else text
    if event.connective == "not":
        return f"not {event_text(event.parts[0], _POWER['not'], constants)}"
    if event.connective == "in":
        name = event.variable.name and name_text(event.variable.name)
        values = ", ".join(map(value_text, event.values))
        if event.variable.is_atom and event.values == ("1",):
            return name
        if len(event.values) == 1:
            return f"{name} = {values}" if name else values
        return f"{name} in {{{values}}}" if name else f"{{{values}}}"
    power = _POWER[event.connective]
    text = f" {event.connective} ".join(event_text(part, power, constants) for part in event.parts)
    return f"({text})" if power <= within else text


def _sum_text(gamble: Gamble, template: str) -> str:
    text = ""
    for coefficient, event in gamble:
        if isinstance(coefficient, Varying):
            size = str(coefficient) if str(coefficient).isidentifier() else f"({coefficient})"
            text += f" + {size}" + f"*{template.format(event_text(event))}" * (event != TRUE)
            continue
        size, term = written(abs(coefficient)), template.format(event_text(event))
        term = size if event == TRUE else term if abs(coefficient) == 1 else f"{size}*{term}"
        text += (" - " if coefficient < 0 else " + ") + term
    if text.startswith(" - "):
        return "-" + text.removeprefix(" - ")
    return text.removeprefix(" + ") or "0"


def gamble_text(gamble: Gamble) -> str:
    return _sum_text(gamble, "[{}]")


def expectation_text(gamble: Gamble, given: Event) -> str:
    bar = "" if given == TRUE else f" | {event_text(given)}"
    if len(gamble) == 1 and gamble[0][0] == 1:
        return f"P({event_text(gamble[0][1])}{bar})"
    return f"E({gamble_text(gamble)}{bar})"


def _quantity_text(gamble: Gamble, given: Event) -> str:
    if given == TRUE and any(event != TRUE for _, event in gamble):
        return _sum_text(gamble, "P({})")
    return expectation_text(gamble, given)


def term_text(term: Term, within: int = 0) -> str:
    kind, parts = term.operator, term.parts
    if kind in ("number", "E"):
        if kind == "number":
            text, single = written(term.value), term.value.denominator == 1 and term.value >= 0
        else:
            gamble, given = term.value
            text, single = _quantity_text(gamble, given), [c for c, _ in gamble] == [1]
        return text if single or within < _POWER["+"] else f"({text})"
    if kind == "not":
        return f"not {term_text(parts[0], _POWER['='])}"
    if not parts:
        return "true" if kind == "and" else "false"
    power = _POWER["=" if kind in COMPARISONS else kind]
    text = (kind if kind in "*/" else f" {kind} ").join(term_text(part, power) for part in parts)
    return f"({text})" if power <= within else text


def _in_order(low: Fraction, high: Fraction) -> bool:
    return isinstance(low, Varying) or isinstance(high, Varying) or low <= high


def sentence_text(sentence: Sentence | Polynomial) -> str:
    if isinstance(sentence, Polynomial):
        return term_text(sentence.formula)
    clauses = []
    for subject, group in groupby(sentence.assessments, lambda each: _quantity_text(each.gamble, each.given)):
        bounds = sorted(group, key=lambda assessment: assessment.relation[0] == "<")
        low, high = bounds[0], bounds[-1]
        if (
            len(bounds) == 2
            and low.relation[0] + high.relation[0] == "><"
            and _in_order(low.bound, high.bound)
        ):
            opening = "[" if low.relation == ">=" else "("
            closing = "]" if high.relation == "<=" else ")"
            clauses.append(f"{subject} in {opening}{written(low.bound)}, {written(high.bound)}{closing}")
        elif len(bounds) == 2 and low.relation[0] + high.relation[0] != "><":
            # A chain, since 'and' would presuppose the condition.
            mirrored = MIRROR[low.relation]
            clauses.append(f"{written(low.bound)} {mirrored} {subject} {high.relation} {written(high.bound)}")
        else:
            clauses += [f"{subject} {each.relation} {written(each.bound)}" for each in bounds]
    return " and ".join(clauses)


def assertion_lines(assertion: Assertion) -> list[str]:
    if isinstance(assertion, Sentence | Polynomial):
        return ["default " * isinstance(assertion, Default) + sentence_text(assertion)]
    if isinstance(assertion, About):
        return [f"{name_text(assertion.individual)}: {sentence_text(assertion.sentence)}"]
    if isinstance(assertion, Masses):
        return [f"mass {event_text(event)} = {written(mass)}" for event, mass, _ in assertion.focal]
    if isinstance(assertion, Hull):
        return ["hull " + ", ".join(f"({', '.join(map(written, row))})" for row in assertion.rows)]
    groups = (group[0] if len(group) == 1 else f"({' '.join(group)})" for group in assertion.groups)
    # An atom's bare name would stand for both of its values.
    within = event_text(assertion.within) + " = 1" * assertion.within.variable.is_atom
    given = [*map(name_text, assertion.given), *[within] * (assertion.within != TRUE)]
    return ["independent " + ", ".join(groups) + " given " * bool(given) + ", ".join(given)]


def _values_text(values: Iterable[str]) -> str:
    return " ".join(map(value_text, values))


def declarations(grid: Grid) -> list[str]:
    """Return the worksheet lines that declare these worlds."""
    lines = []
    for atoms, group in groupby(grid.variables, lambda variable: variable.is_atom):
        if atoms:
            lines.append("atoms " + " ".join(name_text(variable.name) for variable in group))
            continue
        for name, values in group:
            lines.append(
                f"variable {name_text(name)}: {_values_text(values)}"
                if name
                else f"outcomes {_values_text(values)}"
            )
    return lines + _frames(grid.ontology) + [f"fact {event_text(fact.event)}" for fact in grid.facts]


def _frames(ontology: Ontology) -> list[str]:
    """Write, in Manchester syntax, what an ontology says beyond its facts."""

    def role(each: Role) -> str:
        return "inverse " * each.inverted + name_text(each.name)

    def individual(name: str) -> str:
        # In quotes, an anonymous one would read as having a prefix.
        return name if name.startswith("_:") else name_text(name)

    def listed(names: Iterable[str]) -> str:
        return ", ".join(map(individual, names))

    # Only a frame can introduce a name that needs quotes.
    lines = [f"Class: {name_text(name)}" for name in ontology.classes if not is_name(name)]
    lines += [f"ObjectProperty: {name_text(name)}" for name in ontology.roles]
    lines += [
        f"ObjectProperty: {name_text(name)} Characteristics: Transitive" for name in ontology.transitive
    ]
    for inner, outer in ontology.inclusions:
        above = role(outer.inverse if inner.inverted else outer)
        lines.append(f"ObjectProperty: {name_text(inner.name)} SubPropertyOf: {above}")
    lines += [f"Individual: {individual(name)}" for name in ontology.individuals]
    for name, fact in ontology.types:
        concept = event_text(fact.event, constants=("owl:Nothing", "owl:Thing"))
        lines.append(f"Individual: {individual(name)} Types: {concept}")
    for first, link, second in ontology.links:
        subject, other = map(individual, (second, first) if link.inverted else (first, second))
        lines.append(f"Individual: {subject} Facts: {name_text(link.name)} {other}")
    lines += [f"SameIndividual: {listed(pair)}" for pair in ontology.same]
    return lines + [f"DifferentIndividuals: {listed(group)}" for group in ontology.different]
