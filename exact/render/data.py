"""Replies and judgements as JSON data."""

from fractions import Fraction
from typing import Any

from exact.arguments.derivation import Derivation, Premise, assessment_text
from exact.arguments.repair import Conflicts, Repair
from exact.claims.judge import Judgement
from exact.contexts.engine import Frequency
from exact.contexts.ranking import Contexts, Explanation
from exact.core.errors import NoAnswer, Unknown
from exact.core.numbers import Enclosure, Real, written
from exact.credal.answers import Bounds, Comparison, Culprit, Decision
from exact.credal.distribution import Distribution
from exact.decision.rules import Best, Option
from exact.defaults.lexicographic import LexBounds
from exact.defaults.partition import Partition
from exact.logic.sources import Dependency
from exact.lower.coherence import Coherence, Correction
from exact.lower.probability import Monotonicity
from exact.parameters.answers import Condition, Piecewise, span_text, sympy_text
from exact.solve.roots import joined
from exact.worksheet.worksheet import EXTRA_QUERY, Reply

VERSION = 1
# A witness with more values than this is left to the certificate, which holds it as marginals.
MAX_WITNESS = 50_000_000

Json = dict[str, Any]


def number_data(number: Real) -> str | Json:
    if isinstance(number, Enclosure):
        return {"between": [written(number.low), written(number.high)]} | (
            {"exact": number.exact} if number.exact else {}
        )
    return written(number)


def _witness(state: Distribution) -> Json:
    return {name: number_data(p) for name, p in state.support.items()}


def _row(state: Distribution) -> list[str | Json]:
    numbers = {world: number_data(p) for world, p in state.masses.items()}
    return [numbers.get(world, "0") for world in state.space.grid.worlds]


def _conflict(decision: Decision) -> Json:
    places = [(culprit, culprit.location) for culprit in decision.conflict if culprit.location]
    if not places:
        return {}
    return {
        "conflict": [place.line for _, place in places],
        "conflicting": [{"file": place.file, "line": place.line, "text": c.text} for c, place in places],
    }


def _entry(entry: Fraction | tuple[Fraction, Fraction]) -> Json:
    return (
        {"lower": written(entry[0]), "upper": written(entry[1])}
        if isinstance(entry, tuple)
        else {"mass": written(entry)}
    )


def _correction(correction: Correction) -> Json:
    stated, corrected, bounds, location = correction
    return {
        "line": location and location.line,
        "stated": stated,
        "sentence": corrected,
        **_bounds(bounds),
    }


def _bounds(bounds: Bounds) -> Json:
    ends = {"lower": number_data(bounds.lower), "upper": number_data(bounds.upper)}
    return ends | {"lower_open": bounds.lower_open, "upper_open": bounds.upper_open}


def _overridden(bounds: Bounds) -> Json:
    if not isinstance(bounds, LexBounds):
        return {}
    return {"overridden": [culprit.text.removeprefix("default ") for culprit in bounds.overridden]}


def _option(option: Option) -> Json:
    name, bounds, chosen, reason = option
    return {"name": name, **_bounds(bounds), "chosen": chosen, "reason": reason} | _overridden(bounds)


def _dependency(each: Dependency) -> Json:
    data = {"attribute": each.attribute.name, "given": [v.name for v in each.given], "source": each.source}
    return data | ({} if each.cases is None else {"cases": written(each.cases)})


def _culprit(culprit: Culprit) -> Json:
    return {"line": culprit.location and culprit.location.line, "text": culprit.text}


def _premise(premise: Premise) -> Json:
    data = {"line": premise.location and premise.location.line, "sentence": premise.stated or None}
    data |= {"multiplier": written(premise.multiplier), "inequality": assessment_text(premise.inequality)}
    return data | ({"bet": premise.bet} if premise.bet else {})


def _derivation(each: Derivation) -> Json:
    shown = each.witness is not None and each.witness.extent <= MAX_WITNESS
    parts = {
        "premises": list(map(_premise, each.premises)),
        "sum": each.total and assessment_text(each.total),
        "witness": shown and each.witness is not None and _witness(each.witness),
        "rivals": list(map(_culprit, each.rivals)),
        "remark": each.remark,
    }
    return {"title": each.title, "conclusion": each.conclusion} | {
        key: part for key, part in parts.items() if part
    }


def _pieces(value: Piecewise) -> Json:
    """Open ends, and the parts of the range that have no bounds, are listed beside the value."""
    pieces, open_ends, missing = list[Json](), list[Json](), list[Json]()
    for span, ends in joined((piece.span, piece.ends) for piece in value.pieces if piece.ends):
        lower, upper = map(sympy_text, ends)
        pieces.append({"where": span_text(span, value.parameter), "lower": lower, "upper": upper})
    for piece in value.pieces:
        where = {"where": span_text(piece.span, value.parameter)}
        if piece.reason:
            missing.append(where | {"reason": piece.reason})
        elif piece.lower_open or piece.upper_open:
            open_ends.append(where | {"lower_open": piece.lower_open, "upper_open": piece.upper_open})
    beside = {"open_ends": open_ends, "no_value": missing}
    return {"value": {"pieces": pieces}} | {key: parts for key, parts in beside.items() if parts}


def _value(value: Any) -> Json:
    if isinstance(value, Piecewise):
        return _pieces(value)
    if isinstance(value, Condition):
        return {"value": value.sympy_text}
    if isinstance(value, Unknown) and value.proven is not None:
        return {"value": None, "reason": value.reason, "proven": _bounds(value.proven)}
    if isinstance(value, NoAnswer):
        return {"value": None, "reason": value.reason} | (
            {} if value.grounds is None else _conflict(value.grounds)
        )
    if isinstance(value, Frequency):
        return {
            "value": _bounds(value),
            "cases": dict(zip(("surely", "possibly"), map(written, value.cases), strict=True)),
        }
    if isinstance(value, Repair):
        moves = [
            {"line": place and place.line, "stated": stated, "sentence": moved}
            for stated, moved, place in value.moves
        ]
        return {"value": {"cost": written(value.cost), "sentences": list(value.sentences)}, "moved": moves}
    if isinstance(value, Conflicts):
        named = [list(map(_culprit, conflict)) for conflict in value]
        return {
            "value": [[culprit["line"] for culprit in conflict] for conflict in named],
            "conflicting": named,
        }
    if isinstance(value, Contexts):
        ranked = (
            {"merit": written(merit), "dependencies": list(map(_dependency, own))} for merit, own in value
        )
        return {"value": list(ranked)}
    if isinstance(value, Explanation):
        return {"value": dict(value.values), "probability": written(value.probability)}
    if isinstance(value, tuple) and all(isinstance(each, Dependency) for each in value):
        return {
            "value": [
                _dependency(each) | {"rows": [list(map(written, row)) for row in each.rows]} for each in value
            ]
        }
    if isinstance(value, Bounds):
        return {"value": _bounds(value)} | _overridden(value)
    if isinstance(value, Partition):
        return {"value": value.layers}
    if isinstance(value, Best):
        return {"value": value.names, "choices": list(map(_option, value.options))}
    if isinstance(value, dict):
        return {"value": [{"event": list(worlds)} | _entry(entry) for worlds, entry in value.items()]}
    if isinstance(value, Monotonicity) and not value:
        return {"value": False, "events": list(map(list, value.events))}
    if isinstance(value, Coherence) and value.corrections:
        return {"value": False, "corrected": list(map(_correction, value.corrections))}
    if isinstance(value, Decision):
        data: Json = {"value": value.holds}
        if (state := value.witness) is not None and state.extent <= MAX_WITNESS:
            names = [variable.name for variable in state.space.grid.variables]
            data |= {"witness": _witness(state), "witness_over": names}
        return data | _conflict(value)
    if isinstance(value, Comparison):
        sides = {"only_current": value.only_here, "only_saved": value.only_there}
        return {
            "value": value.relation,
            "witnesses": {k: _witness(s) for k, s in sides.items() if s is not None},
        }
    if isinstance(value, Distribution):
        return {"value": _row(value), "worlds": list(value.space.worlds)}
    if isinstance(value, tuple):
        return {"value": list(map(_row, value)), "worlds": list(value[0].space.worlds)}
    return {"value": value}


def reply_data(reply: Reply, main_file: str) -> Json:
    query, location = reply.query, reply.query.location
    data: Json = {"line": None if location.file == EXTRA_QUERY else location.line}
    if location.file not in (main_file, EXTRA_QUERY):
        data["file"] = location.file
    data |= {"query": query.text, "evidence": reply.evidence} | _value(reply.value)
    if query.why:
        data["derivation"] = list(map(_derivation, reply.derivations))
    if query.notion:
        data["meaning"] = query.notion
    if notes := [*([str(reply.value)] if isinstance(reply.value, NoAnswer) else []), *reply.notes]:
        data["notes"] = notes
    if query.expected:
        data |= {"expected": query.expected.text, "met": reply.met}
    if query.printed:
        data |= {"printed": query.printed.text, "as_printed": reply.as_printed}
    return data | ({"id": query.id} if query.id else {})


def judgement_data(judgement: Judgement) -> Json:
    names = ("id", "verdict", "expected", "scope", "evidence", "witness", "statement", "source", "remark")
    hypotheses = {"hypotheses": list(map(vars, judgement.hypotheses))} if judgement.hypotheses else {}
    data = {name: getattr(judgement, name) for name in names} | hypotheses
    if example := judgement.example:
        stated = {"value": example.value, "expect": example.expected, "printed": example.printed}
        data["example"] = {"query": example.query} | stated
    return data
