"""A counterexample, as a worksheet that replays."""

from collections.abc import Iterable, Mapping, Sequence

from exact.arguments.repair import Conflicts, Repair
from exact.claims.claim import Finding, shown
from exact.contexts.ranking import Contexts, Explanation
from exact.core.errors import NoAnswer
from exact.core.numbers import Enclosure, Real, approximately, written
from exact.credal.answers import Bounds, Comparison, Decision
from exact.credal.distribution import Distribution
from exact.credal.transcript import Asked, as_worksheet
from exact.decision.rules import Best
from exact.defaults.partition import Partition
from exact.logic.sources import Dependency
from exact.logic.syntax import lines_of
from exact.logic.writing import name_text, value_text
from exact.lower.probability import braces
from exact.parameters.answers import Condition, Piecewise
from exact.solve.roots import Root

# Beyond this many queries a worksheet stops helping, so only the last are kept.
_MOST_QUERIES = 12


def witness_worksheet(case: Mapping[str, object], result: object, transcript: Sequence[Asked]) -> str:
    """Give the case and the failure as comments, and then the queries that the claim made of it."""
    comments = [f"{name} = {shown(value)}" for name, value in case.items()]
    if isinstance(result, Finding):
        comments.append(result.explanation)
    lines = [f"# {line}" for comment in comments for line in lines_of(comment)]
    if transcript:
        same_space = (asked for asked in transcript if asked.space == transcript[-1].space)
        queries = list({(a.history, a.query, a.others): a for a in same_space}.values())[-_MOST_QUERIES:]
        lines += as_worksheet(queries, [_expectation(asked.answer) for asked in queries])
    return "".join(f"{line}\n" for line in lines)


def stated_value(answer: object) -> str:
    """Write an answer on one line, as it would follow `expect`."""
    if isinstance(answer, Bounds | Comparison | Decision | Partition):
        return str(answer) or "none"
    return _expectation(answer).removeprefix("expect ")


def _expectation(answer: object) -> str:
    if isinstance(answer, NoAnswer):
        return f"expect {answer.reason}"
    if isinstance(answer, Comparison):
        sides = (("here", answer.only_here), ("in the saved set", answer.only_there))
        remarks = "; ".join(f"only {where}: {state}" for where, state in sides if state is not None)
        return f"expect {answer}" + (f"   # {remarks}" if remarks else "")
    if isinstance(answer, Piecewise | Condition):
        # The language has no way to write an irrational breakpoint.
        spans = answer.spans if isinstance(answer, Condition) else [piece.span for piece in answer.pieces]
        return f"{'#' if any(isinstance(x, Root) for span in spans for x in span) else 'expect'} {answer}"
    if isinstance(answer, Partition):
        return f"expect {answer}" if answer else ""
    if isinstance(answer, Contexts | Explanation | Repair | Conflicts):
        return f"expect {answer}"
    if isinstance(answer, tuple) and all(isinstance(each, Dependency) for each in answer):
        arrows = (
            f"{name_text(v.name)} -> {name_text(each.attribute.name)}" for each in answer for v in each.given
        )
        return "expect " + (", ".join(dict.fromkeys(arrows)) or "none")
    if isinstance(answer, Best):
        return "expect " + ", ".join(map(value_text, answer))
    if isinstance(answer, Decision):
        return f"expect {answer}" + ("" if answer.witness is None else f"   # as in {answer.witness}")
    if isinstance(answer, Bounds):
        if None in (answer.lower_open, answer.upper_open) or not all(map(_sharp, answer)):
            return f"# found {answer}"
        return f"expect {_about(answer)}{_interval(answer)}"
    if isinstance(answer, dict):
        rows = {w: Bounds(*x) if isinstance(x, tuple) else Bounds(x, x) for w, x in answer.items()}
        listed = ", ".join(f"{braces(worlds)}: {_interval(value)}" for worlds, value in rows.items())
        return f"expect {_about(*rows.values())}{listed}"
    if isinstance(answer, list):
        return "expect " + (", ".join(answer) or "P(true) = 1")
    states = [answer] if isinstance(answer, Distribution) else answer if isinstance(answer, tuple) else []
    listed = ", ".join(f"({', '.join(map(_number, state))})" for state in states)
    return f"expect {_about(*states)}{listed}"


def _about(*rows: Iterable[Real]) -> str:
    return "about " if any(isinstance(number, Enclosure) for row in rows for number in row) else ""


def _sharp(number: Real) -> bool:
    """Whether the digits that would be written are known."""
    return not isinstance(number, Enclosure) or _number(number) == approximately(number.high, 12)


def _interval(bounds: Bounds) -> str:
    lower, upper = map(_number, bounds)
    if bounds.lower == bounds.upper:
        return lower
    return f"{'(' if bounds.lower_open else '['}{lower}, {upper}{')' if bounds.upper_open else ']'}"


def _number(number: Real) -> str:
    return approximately(number.low, 12) if isinstance(number, Enclosure) else written(number)
