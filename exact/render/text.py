"""Replies and judgements as text for a terminal."""

import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from click import style

from exact.arguments.derivation import Derivation, assessment_text
from exact.arguments.repair import Conflicts, Repair
from exact.claims.claim import PROVED, REFUTED, REPRODUCED, Verdict
from exact.claims.judge import Judgement
from exact.contexts.ranking import Contexts, Explanation
from exact.core.errors import NoAnswer, printable
from exact.core.numbers import Enclosure, approximately, written
from exact.credal.answers import Bounds, Comparison, Culprit, Decision
from exact.credal.distribution import Distribution
from exact.decision.rules import Best
from exact.defaults.lexicographic import LexBounds
from exact.defaults.partition import Partition
from exact.logic.sources import Dependency
from exact.logic.space import Space
from exact.lower.coherence import Coherence
from exact.lower.probability import braces
from exact.parameters.answers import Condition, Piecewise
from exact.render.data import MAX_WITNESS
from exact.render.phrases import MOST_VALUES, NEEDED, cited, counted, credited, witness_lines
from exact.worksheet.plan import Heading
from exact.worksheet.worksheet import Reply

_WIDTH = 100
_INDENT = "    "
_COLOURS = {REPRODUCED: "green", PROVED: "green", REFUTED: "magenta"}


def _dim(text: str) -> str:
    return style(printable(text), dim=True)


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(
        printable(text), _WIDTH - len(_INDENT), break_long_words=False, break_on_hyphens=False
    )


def _indented(lines: Iterable[str]) -> list[str]:
    return [_INDENT + line for line in lines]


def _noted(text: str, notion: str) -> str:
    return style(printable(text), bold=True) + (_dim(f"   ({notion})") if notion else "")


def inferred_atoms(space: Space) -> str:
    names = " ".join(variable.name for variable in space.grid.variables)
    return _noted(f"atoms {names}", "not declared, so taken from the sentences") + "\n"


def _support(state: Distribution) -> str:
    return ", ".join(f"{name}: {written(p)}" for name, p in state.support.items())


def _witness(label: str, state: Distribution) -> list[str]:
    if state.extent > MOST_VALUES:
        return [
            f"{label}: too long to show here; {'--json' if state.extent <= MAX_WITNESS else 'the certificate'} has it"
        ]
    names = " ".join(variable.name or "outcome" for variable in state.space.grid.variables)
    if not names:
        return []
    grid = state.space.grid
    if not grid.separator and (len(grid.shape) > 24 or grid.ontology.classes):
        worlds = ((grid.coordinates(world), p) for world, p in state.masses.items())
        true = (([v.name for v, x in zip(grid.variables, w, strict=True) if not x], p) for w, p in worlds)
        listed = ", ".join(f"{braces(tuple(atoms))}: {written(p)}" for atoms, p in true)
        return _wrapped(f"{label} (each world as its true atoms):  {listed}")
    over = f" (over {names})" if names != "outcome" else ""
    return _wrapped(f"{label}{over}:  {_support(state)}")


def _table(states: Sequence[Distribution]) -> list[str]:
    if states[0].space.grid.possible.bit_count() > 16:
        return [printable(_support(state)) for state in states]
    rows = [list(map(printable, states[0].space.worlds)), *([written(p) for p in state] for state in states)]
    return _columns(rows, str.rjust)


def _columns(rows: Sequence[Sequence[str]], justify: Callable[[str, int], str]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    header, *body = ("  ".join(map(justify, row, widths, strict=False)).rstrip() for row in rows)
    return [_dim(header), *body]


def _culprits(culprits: Iterable[Culprit], main_file: str) -> Iterator[str]:
    return (
        printable(f"  {text}" if place is None else f"  {cited(place, main_file)}:  {text}")
        for text, place in culprits
    )


def _conflict(decision: Decision, main_file: str) -> list[str]:
    heading = "these cannot all hold:" if len(decision.conflict) > 1 else "this cannot hold:"
    return [heading, *_culprits(decision.conflict, main_file)] if decision.conflict else []


def _decimals(bounds: Bounds) -> str:
    """Add decimals where a fraction is too long to size up at a glance."""
    if not any(isinstance(end, Fraction) and end.denominator > 20 for end in bounds):
        return ""
    listed = ", ".join(approximately(end) for end in dict.fromkeys(bounds) if isinstance(end, Fraction))
    return _dim(f"  about [{listed}]" if bounds.lower != bounds.upper else f"  about {listed}")


def _graph(dependencies: Sequence[Dependency]) -> list[str]:
    rows = (
        [
            each.attribute.name,
            "<- " * bool(each.given) + ", ".join(variable.name for variable in each.given),
            credited(each),
        ]
        for each in dependencies
    )
    return _columns(
        [["attribute", "given", "source"], *(list(map(printable, row)) for row in rows)], str.ljust
    )


def _derivation(each: Derivation, main_file: str) -> list[str]:
    rows = []
    for premise in each.premises:
        text, place = assessment_text(premise.inequality), premise.location
        origin = "always" if not premise.stated else "assumed" if place is None else cited(place, main_file)
        detail = premise.bet or premise.stated * (premise.stated != text)
        rows.append(
            [f"{written(premise.multiplier)} times", text, printable(origin + ": " * bool(detail) + detail)]
        )
    if each.total is not None:
        rows.append(["add up to", assessment_text(each.total), ""])
    table = _columns([["", "", ""], *rows], str.ljust)[1:] if rows else []
    reached = "approached at" if each.total is not None and "=" not in each.total.relation else "attained by"
    witness = [] if each.witness is None else _witness(reached if rows else "it is", each.witness)
    body = [*table, *_culprits(each.rivals, main_file), *map(_dim, _wrapped(each.remark)), *witness]
    return [printable(f"{each.title}: {each.conclusion}"), *("  " + line for line in body)]


def _value(value: Any, kind: str, main_file: str) -> tuple[str, list[str]]:
    """Return the headline of an answer, and the lines below it."""
    if isinstance(value, NoAnswer):
        grounds = [] if value.grounds is None else _conflict(value.grounds, main_file)
        return f"{value.reason}: {printable(str(value))}", grounds
    if isinstance(value, Bounds):
        overridden = value.overridden if isinstance(value, LexBounds) else ()
        lines = ["overridden:", *_culprits(overridden, main_file)] if overridden else []
        return str(value) + _decimals(value), lines
    if isinstance(value, Piecewise) and len(value.pieces) > 1:
        pieces = ([piece.span.text(value.parameter.name), piece.value_text] for piece in value.pieces)
        return f"{len(value.pieces):,} pieces", _columns([["where", "bounds"], *pieces], str.ljust)
    if isinstance(value, Piecewise | Condition):
        return str(value), []
    if isinstance(value, Repair):
        moves = (Culprit(f"{stated}  becomes  {moved}", place) for stated, moved, place in value.moves)
        return f"cost {value}", list(_culprits(moves, main_file))
    if isinstance(value, Conflicts):
        named = (
            line
            for k, each in enumerate(value, 1)
            for line in (f"conflict {k}:", *_culprits(each, main_file))
        )
        return counted(len(value), "minimal conflict"), list(named)
    if isinstance(value, Contexts):
        ranked = (
            line
            for rank, (merit, own) in enumerate(value, 1)
            for line in (
                f"{rank}. merit {written(merit)}{_decimals(Bounds(merit, merit))}",
                *_indented(_graph(own)),
            )
        )
        return counted(len(value), "context"), list(ranked)
    if isinstance(value, Explanation):
        chance = Bounds(value.probability, value.probability)
        return f"probability {chance}{_decimals(chance)}", _wrapped(str(value))
    if kind == "dependencies":
        return counted(len(value), "dependency"), _graph(value)
    if isinstance(value, Partition):
        listed = (
            f"{'' if i else rank:>2}  {text}"
            for rank, layer in enumerate(value)
            for i, text in enumerate(layer)
        )
        return counted(len(value), "layer"), list(map(printable, listed))
    if isinstance(value, Best):
        options = ([o.name, str(o.bounds), "in" if o.chosen else "out", o.reason] for o in value.options)
        table = [["choice", "expected utility", "", "why"], *(list(map(printable, row)) for row in options)]
        return printable(str(value)), _columns(table, str.ljust)
    if isinstance(value, dict):
        header = ["event", "lower", "upper"] if kind == "table" else ["event", "mass"]
        rows = (
            [braces(w), *map(written, entry if kind == "table" else [entry])] for w, entry in value.items()
        )
        return counted(len(value), "event"), _columns([header, *rows], str.ljust)
    if isinstance(value, Coherence) and value.corrections:
        return "false", [printable(f"{c.stated}  should be  {c.corrected}") for c in value.corrections]
    if isinstance(value, Decision):
        label = "counterexample" if kind.endswith("entails") else "witness"
        lines = _conflict(value, main_file) if value.witness is None else _witness(label, value.witness)
        return str(value), lines
    if isinstance(value, Comparison):
        sides = (("only in the current set", value.only_here), ("only in the saved set", value.only_there))
        return str(value), [
            line for label, state in sides if state is not None for line in _witness(label, state)
        ]
    if isinstance(value, Distribution):
        enclosed = any(isinstance(p, Enclosure) for p in value.masses.values())
        return "one distribution" + ", in proven enclosures" * enclosed, _table([value])
    noun = "distribution" if isinstance(value, tuple) else "sentence"
    lines = _table(value) if isinstance(value, tuple) else list(map(printable, value))
    return counted(len(value), noun), lines


def _outcome(reply: Reply) -> list[str]:
    expected, printed = reply.query.expected, reply.query.printed
    remarks = []
    if printed and reply.as_printed is not None:
        wrong = f"NO MISPRINT: {printed.text} is right"
        remarks.append(
            style(printable(wrong), fg="red") if reply.as_printed else printable(f"printed as {printed.text}")
        )
    if expected and reply.met:
        remarks.append(style("as expected", fg="green"))
    elif expected:
        word = "MISSED" if reply.met is False else "UNDECIDED"
        remarks.append(style(printable(f"{word}: expected {expected.text}"), fg="red", bold=True))
    return remarks


def reply_text(reply: Reply, headings: Sequence[Heading], main_file: str) -> str:
    headline, details = _value(reply.value, reply.query.kind, main_file)
    if reply.derivations:
        details = [line for each in reply.derivations for line in _derivation(each, main_file)]
    evidence = [style(reply.evidence, fg="cyan")] if reply.evidence else []
    labels = ", ".join([*evidence, *_outcome(reply)])
    notes = (line for note in reply.notes for line in _wrapped(f"note: {note}"))
    lines = [
        *(_noted(*heading) for heading in headings),
        _noted(f"? {reply.query.text}", reply.query.notion),
        *_indented([f"{headline}   {labels}".rstrip(), *details, *notes]),
    ]
    return "\n".join(lines) + "\n"


def _quoted(witness: str | None, only_case: bool = False) -> list[str]:
    return [f"| {printable(line)}" for line in witness_lines(witness, only_case)]


def judgement_text(judgement: Judgement) -> str:
    verdict = style(judgement.verdict.upper(), fg=_COLOURS.get(judgement.verdict, "yellow"), bold=True)
    labels = [each for each in (judgement.source, judgement.evidence) if each]
    head = f"{verdict} {style(printable(judgement.id), bold=True)}"
    head += _dim(f"   ({'; '.join(labels)})") if labels else ""
    if not judgement.as_expected:
        head += style(f"   MISSED: expected {judgement.expected or 'no counterexample'}", fg="red", bold=True)
    body = [*_wrapped(judgement.statement), *map(_dim, _wrapped(f"scope: {judgement.scope}"))]
    example = judgement.example
    if example and example.value and (example.printed or judgement.statement != example.statement):
        # With the right value beside the printed one, a replay would only repeat the worksheet.
        stated = (("printed", example.printed), ("expected", example.expected * (not judgement.as_expected)))
        rows = [("query", example.query), *stated, ("right", example.value)]
        body = _wrapped(judgement.statement) * (judgement.statement != example.statement)
        body += [_dim(f"{label + ':':<10}") + printable(text) for label, text in rows if text]
        body += [] if example.witness is None else _witness("as shown by", example.witness)
    else:
        body += _quoted(judgement.witness)
    for each in judgement.hypotheses:
        body += [
            *_wrapped(f"{NEEDED[each.needed]}: {each.text}: {each.explanation}"),
            *_quoted(each.witness, only_case=True),
        ]
    return "\n".join([head, *_indented([*body, *_wrapped(judgement.remark)])]) + "\n"


def summary(verdicts: Sequence[str], missed: int) -> str:
    counts = Counter(verdicts)
    tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict])
    ending = (
        style(f"{missed} missed.", fg="red", bold=True) if missed else style("All as expected.", fg="green")
    )
    return f"{counted(len(verdicts), 'claim')}: {tally}. {ending}"
