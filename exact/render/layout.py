"""Every kind of result as a document, which LaTeX and notebooks share."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from exact.arguments.derivation import Derivation, assessment_text
from exact.arguments.repair import Conflicts, Repair
from exact.claims.judge import Judgement
from exact.claims.postulates import Postulates
from exact.claims.witness import stated_value
from exact.contexts.ranking import Contexts, Explanation
from exact.core.errors import InputError, Location, NoAnswer
from exact.core.numbers import Enclosure, Real, written
from exact.credal.answers import Answer, Bounds, Comparison, Culprit, Decision
from exact.credal.distribution import Distribution
from exact.credal.sets import CredalSet
from exact.credal.transcript import history_lines
from exact.decision.rules import Best
from exact.defaults.lexicographic import LexBounds
from exact.defaults.partition import Partition
from exact.logic.sources import Dependency
from exact.logic.syntax import parse
from exact.lower.coherence import Coherence
from exact.lower.positions import MAX_LISTED
from exact.lower.probability import LowerProbability, braces
from exact.parameters.answers import Condition, Piecewise
from exact.render.document import (
    Aside,
    Block,
    Cases,
    Formula,
    Line,
    Listing,
    Paragraph,
    Span,
    Strong,
    Sum,
    Summand,
    Table,
)
from exact.render.phrases import MOST_VALUES, NEEDED, cited, counted, credited, witness_lines
from exact.worksheet.plan import Heading
from exact.worksheet.worksheet import Reply, Worksheet

# More worlds than this do not fit across a page.
_MOST_COLUMNS = 8


def figure(value: Real | Bounds | int) -> Formula:
    text = str(value) if isinstance(value, Bounds) else written(value)
    return Formula(text.replace("..", " … "))


def value_span(value: Any) -> Span:
    """Return an answer in one piece, as it would follow `expect`."""
    if isinstance(value, Bounds):
        return figure(value)
    if isinstance(value, Piecewise) and len(value.pieces) > 1:
        return Cases([(piece.value_text, piece.span.text(value.parameter.name)) for piece in value])
    if isinstance(value, Piecewise | Condition):
        return Formula(str(value))
    if isinstance(value, Decision | Comparison | NoAnswer):
        return stated_value(value)
    return ", ".join(value) if isinstance(value, Best) else Formula(stated_value(value))


def _phrase(text: str) -> Span:
    try:
        parse(text.removeprefix("default "))
    except InputError:
        return text
    return Formula(text)


def _count(number: int, noun: str) -> Line:
    return [counted(number, noun)]


def _table(columns: str, header: Iterable[Span], rows: Iterable[Iterable[Any]]) -> list[Block]:
    body: list[list[Line]] = [[[cell] for cell in row] for row in rows]
    return [Table(columns, [[cell] for cell in header], body)] if body else []


def _where(place: Location | None, main_file: str) -> str:
    if place is None or place.file == "<text>" != main_file:
        return ""
    return cited(place, main_file)


def _cited(title: str, culprits: Sequence[Culprit], main_file: str) -> list[Block]:
    rows = ([Formula(text), _where(place, main_file)] for text, place in culprits)
    return _table("pl", [title, ""], rows)


def _conflict(decision: Decision | None, main_file: str) -> list[Block]:
    culprits = () if decision is None else decision.conflict
    return _cited("These cannot all hold" if len(culprits) > 1 else "This cannot hold", culprits, main_file)


def _names(state: Distribution) -> str:
    return " ".join(variable.name for variable in state.space.grid.variables if variable.name)


def _support(label: str, state: Distribution | None) -> list[Block]:
    if state is None or not state.space.grid.variables:
        return []
    if state.extent > MOST_VALUES:
        return [Paragraph([f"{label}: a distribution that is too long to show here."])]
    line: Line = [label + ("" if label.endswith((" by", " at", " is")) else ":") + " "]
    for world, mass in state.support.items():
        value = figure(mass).text
        line += [Formula(f'P("{world}") {"= " * (value[0] != "≈")}{value}'), ", "]
    return [Paragraph([*line[:-1], f" (over {_names(state)})" * bool(_names(state)) + "."])]


def _distributions(states: Sequence[Distribution]) -> list[Block]:
    if states[0].space.grid.possible.bit_count() > _MOST_COLUMNS:
        return [block for k, state in enumerate(states, 1) for block in _support(f"No. {k}", state)]
    worlds, names = states[0].space.worlds, _names(states[0])
    # Enclosures are long, so one row of them goes down the page.
    if len(states) == 1 and any(isinstance(p, Enclosure) for p in states[0]):
        return _table("ll", [names, Formula("P")], zip(worlds, map(figure, states[0]), strict=True))
    rows = ([*[""] * bool(names), *map(figure, state)] for state in states)
    return _table("l" * bool(names) + "c" * len(worlds), [*[names] * bool(names), *worlds], rows)


def _graph(dependencies: Sequence[Dependency]) -> list[Block]:
    rows = (
        [
            each.attribute.name,
            ", ".join(variable.name for variable in each.given),
            credited(each),
        ]
        for each in dependencies
    )
    return _table("lpl", ["Attribute", "Given", "Source"], rows)


def _events(entries: dict[tuple[str, ...], Any], name: str = "Mass") -> list[Block]:
    pairs = any(isinstance(entry, tuple) for entry in entries.values())
    rows = (
        [Formula(braces(w) if w else "∅"), *map(figure, entry if pairs else [entry])]
        for w, entry in entries.items()
    )
    return _table("pcc" if pairs else "pc", ["Event", "Lower", "Upper"] if pairs else ["Event", name], rows)


def _derivation(each: Derivation, main_file: str) -> list[Block]:
    blocks: list[Block] = [Paragraph([Aside(f"{each.title.capitalize()}:"), " ", _phrase(each.conclusion)])]
    summands, readings = [], list[Block]()
    for premise in each.premises:
        text = assessment_text(premise.inequality)
        origin = (_where(premise.location, main_file) or "assumed") if premise.stated else "always"
        summands.append(Summand(written(premise.multiplier), text, origin))
        if premise.bet:
            readings.append(Paragraph([f"Bet ({origin}): {premise.bet}."]))
        elif premise.stated not in ("", text):
            readings.append(Paragraph([Formula(text), " is from ", Formula(premise.stated), "."]))
    if each.total is not None:
        blocks.append(Sum(summands, assessment_text(each.total)))
    reached = (
        "It is" if each.total is None else "Attained by" if "=" in each.total.relation else "Approached at"
    )
    remark = _notes([each.remark] * bool(each.remark))
    rivals = _cited("It cannot hold with" if each.title == "overridden" else "Lines", each.rivals, main_file)
    return [*blocks, *readings, *rivals, *remark, *_support(reached, each.witness)]


def _value(value: Any, kind: str, main_file: str) -> tuple[Line, list[Block]]:
    """Return the headline of an answer, and what goes below it."""
    if isinstance(value, NoAnswer):
        return [f"{value.reason}: {value}"], _conflict(value.grounds, main_file)
    if isinstance(value, Bounds | Fraction | Enclosure):
        overridden = value.overridden if isinstance(value, LexBounds) else ()
        return [figure(value)], _cited("Overridden", overridden, main_file)
    if isinstance(value, Piecewise | Condition):
        return [value_span(value)], []
    if isinstance(value, Repair):
        moves = ([Formula(old), Formula(new), _where(place, main_file)] for old, new, place in value.moves)
        return ["cost ", figure(value.cost)], _table("ppl", ["Stated", "Becomes", ""], moves)
    if isinstance(value, Conflicts):
        each = (b for k, lines in enumerate(value, 1) for b in _cited(f"Conflict {k}", lines, main_file))
        return _count(len(value), "minimal conflict"), list(each)
    if isinstance(value, Contexts):
        ranked: list[Block] = []
        for rank, (merit, own) in enumerate(value, 1):
            ranked += [Paragraph([f"Context {rank} has merit ", figure(merit), "."]), *_graph(own)]
        return _count(len(value), "context"), ranked
    if isinstance(value, Explanation):
        return [value_span(value), ", with probability ", figure(value.probability)], []
    if isinstance(value, Partition):
        listed = (
            ["" if i else str(rank), Formula(text)]
            for rank, layer in enumerate(value)
            for i, text in enumerate(layer)
        )
        return _count(len(value), "layer"), _table("rp", ["Layer", "Default"], listed)
    if isinstance(value, Best):
        options = ([o.name, figure(o.bounds), "in" if o.chosen else "out", o.reason] for o in value.options)
        return [value_span(value)], _table("lclp", ["Choice", "Expected utility", "", "Why"], options)
    if isinstance(value, Coherence) and value.corrections:
        corrections = ([Formula(c.stated), Formula(c.corrected)] for c in value.corrections)
        return ["false"], _table("pp", ["Stated", "Should be"], corrections)
    if isinstance(value, Decision):
        label = "Counterexample" if kind.endswith("entails") else "Witness"
        return [str(value)], _support(label, value.witness) or _conflict(value, main_file)
    if isinstance(value, Comparison):
        here, there = "Only in the current set", "Only in the saved set"
        return [str(value)], [*_support(here, value.only_here), *_support(there, value.only_there)]
    if isinstance(value, Distribution):
        return ["one distribution"], _distributions([value])
    if isinstance(value, dict) and all(isinstance(event, tuple) for event in value):
        return _count(len(value), "event"), _events(value)
    if isinstance(value, tuple | list):
        if all(isinstance(each, str) for each in value) and kind != "dependencies":
            return _count(len(value), "sentence"), [Paragraph([Formula(text)]) for text in value]
        if all(isinstance(each, Dependency) for each in value):
            return _count(len(value), "dependency"), _graph(value)
        if all(isinstance(each, Distribution) and each.space == value[0].space for each in value):
            return _count(len(value), "distribution"), _distributions(value)
        return [], [block for each in value for block in document(each)]
    fix = "pass an answer, a reply, a worksheet, a credal set, a distribution or a judgement"
    raise InputError(None, f"a {type(value).__name__} cannot be typeset", fix)


def _notes(notes: Iterable[str]) -> list[Block]:
    return [Paragraph([Aside("Note:"), f" {note}."]) for note in notes]


def _outcome(reply: Reply) -> Iterator[Block]:
    expected, printed = reply.query.expected, reply.query.printed
    if printed and reply.as_printed:
        yield Paragraph([Strong("No misprint:"), " ", Formula(printed.text), " is right."])
    elif printed and reply.as_printed is False:
        yield Paragraph([Strong("Misprint:"), " printed as ", Formula(printed.text), "."])
    if expected and not reply.met:
        word = "Missed:" if reply.met is False else "Undecided:"
        yield Paragraph([Strong(word), " expected ", Formula(expected.text), "."])


def _meant(notion: str) -> Line:
    return [" ", Aside(f"({notion})")] if notion else []


def reply_document(reply: Reply, headings: Sequence[Heading], main_file: str) -> list[Block]:
    query, value = reply.query, reply.value
    headline, details = _value(value, query.kind, main_file)
    if reply.derivations:
        details = [block for each in reply.derivations for block in _derivation(each, main_file)]
    asked = query.text.split(maxsplit=1)[-1] if query.why else query.text
    head: Line = [Formula(asked), ": ", *headline]
    if isinstance(value, Bounds) and query.kind == "bounds" and not (query.individual or query.source):
        text = figure(value).text
        head = [Formula(f"{asked} {'in' if value.lower != value.upper else '=' * (text[0] != '≈')} {text}")]
    if isinstance(value, Piecewise) and query.kind == "bounds":
        sign = "=" if all(len(set(piece.ends)) < 2 for piece in value) else "in"
        head = [Formula(f"{asked} {sign}"), " ", *headline]
    labels = "; ".join(filter(None, (reply.evidence, query.notion)))
    return [
        *(Paragraph([Formula(text), *_meant(notion)], indented=False) for text, notion in headings),
        *(Paragraph([text], indented=False) for text in (query.comment.statement,) if text),
        Paragraph([*head, *_meant(labels)], indented=False),
        *details,
        *_outcome(reply),
        *(Paragraph([text]) for text in (query.comment.remark,) if text),
        *_notes(reply.notes),
    ]


def _replay(witness: str | None, only_case: bool = False) -> list[Block]:
    lines = witness_lines(witness, only_case)
    return [Listing(lines)] if lines else []


def _judgement(judgement: Judgement) -> list[Block]:
    labels = "; ".join(filter(None, (judgement.source, judgement.evidence)))
    head: Line = [Strong(f"{judgement.verdict.capitalize()}:"), f" {judgement.id}", *_meant(labels)]
    if not judgement.as_expected:
        head += [" ", Strong(f"Missed: expected {judgement.expected or 'no counterexample'}.")]
    blocks: list[Block] = [Paragraph(head, indented=False)]
    example = judgement.example
    if judgement.statement and not (example and judgement.statement == example.statement):
        blocks.append(Paragraph([judgement.statement]))
    if example and example.value:
        blocks.append(Paragraph([Formula(example.query), ": ", Formula(example.value), "."]))
        blocks += _support("As shown by", example.witness)
        if example.printed:
            blocks.append(Paragraph(["Printed as ", Formula(example.printed), "."]))
        if not judgement.as_expected:
            blocks.append(Paragraph(["Expected ", Formula(example.expected), "."]))
    else:
        blocks += [Paragraph([Formula(example.query)])] if example else []
        blocks += [Paragraph([Aside("Scope:"), f" {judgement.scope}."]), *_replay(judgement.witness)]
    for each in judgement.hypotheses:
        status = f"{NEEDED[each.needed].capitalize()}:"
        blocks += [Paragraph([Aside(status), f" {each.text}: {each.explanation}"])]
        blocks += _replay(each.witness, only_case=True)
    return blocks + [Paragraph([judgement.remark])] * bool(judgement.remark)


def _postulates(table: Postulates) -> list[Block]:
    rows = ([name, table[name].verdict, table[name].scope] for name in table)
    blocks = _table("llp", ["Postulate", "Verdict", "Scope"], rows)
    for name in table:
        if case := _replay(table[name].witness, only_case=True):
            blocks += [Paragraph([f"Counterexample to {name}:"], indented=False), *case]
    return blocks


def document(result: Any) -> list[Block]:
    """Lay out anything that the API returns."""
    if isinstance(result, Reply):
        return reply_document(result, (), result.query.location.file)
    if isinstance(result, Worksheet):
        pairs = zip(result.replies(), result.items, strict=True)
        return [block for reply, item in pairs for block in reply_document(reply, item.headings, result.name)]
    if isinstance(result, Judgement):
        return _judgement(result)
    if isinstance(result, Postulates):
        return _postulates(result)
    if isinstance(result, Derivation):
        return _derivation(result, "")
    if isinstance(result, CredalSet):
        lines = ([Formula(line)] for line in history_lines(result._history))
        return _table("p", ["Credal set"], lines) or [Paragraph(["All distributions"], indented=False)]
    if isinstance(result, LowerProbability):
        if len(result.space.worlds) > MAX_LISTED:
            return [Paragraph([f"A lower probability on {len(result.space.worlds)} worlds"], indented=False)]
        return _events(result.table())
    headline, details = _value(result, "", "")
    if not isinstance(result, Answer | NoAnswer) and details:
        return details
    notes = _notes(result.notes) if isinstance(result, Answer) else []
    return [Paragraph(headline, indented=False), *details, *notes]
