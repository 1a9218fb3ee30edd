"""A worksheet, and the replies to its queries."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from exact.arguments.derivation import Derivation
from exact.arguments.reasons import Reasons, reasons
from exact.claims.claim import REFUTED, REPRODUCED, UNKNOWN
from exact.claims.judge import Example, Judgement
from exact.claims.witness import stated_value, witness_worksheet
from exact.core.errors import InputError, Location, NoAnswer, Unknown, require_type
from exact.core.files import read_text
from exact.credal.answers import Answer, Bounds, Decision
from exact.credal.certificates import COMPUTED, Backing
from exact.credal.sets import CredalSet
from exact.credal.transcript import recording
from exact.logic.syntax import Parser
from exact.verify import Rejected
from exact.worksheet.plan import Item, Plan
from exact.worksheet.queries import Query
from exact.worksheet.statements import Statement, foreign_kind, read_statements

EXTRA_QUERY = "-q"


@dataclass(frozen=True)
class Reply:
    """The answer to one query. `value` is what the Python API returns, or the `NoAnswer` that it raises."""

    query: Query
    value: Any
    notes: tuple[str, ...] = ()
    backing: Backing = COMPUTED
    # Whether the value matches what follows `expect`, and `printed`. None if that is absent or undecided.
    met: bool | None = None
    as_printed: bool | None = None
    # What `why` has to show.
    derivations: tuple[Derivation, ...] = ()

    @property
    def known(self) -> bool:
        return not isinstance(self.value, Unknown)

    @property
    def evidence(self) -> str | None:
        return self.backing.evidence if self.known else None

    @property
    def fine(self) -> bool:
        """Whether the answer is known, and any expectation is met."""
        misprint_stands = self.query.printed is None or self.as_printed is False
        return self.known and misprint_stands and (self.query.expected is None or bool(self.met))


class Worksheet:
    """Declarations, sentences, steps and queries. Any mistake in them raises `InputError` at once.

    >>> sheet = Worksheet("P(q) >= 0.6 \\n ? P(not q)")
    >>> [reply.value for reply in sheet.replies()]
    [<Bounds [0, 2/5]>]
    """

    def __init__(self, text: str, *, name: str = "<text>", queries: Iterable[str] = ()) -> None:
        require_type(text, str, '"P(a) >= 1/2", or give a path to Worksheet.open')
        self.name = name
        statements = read_statements(text, name)
        self.is_empty = not statements
        for number, query in enumerate([queries] if isinstance(queries, str) else queries, 1):
            require_type(query, str, '"P(a | b)"')
            parser = Parser(query, EXTRA_QUERY, number)
            parser.accept("?")
            statements.append(Statement("query", parser.next.location, query, (), parser))
        self._plan = Plan(statements)
        self.space, self.items = self._plan.space, self._plan.items

    @classmethod
    def open(cls, path: str | PathLike[str], *, queries: Iterable[str] = ()) -> Worksheet:
        """Read a worksheet, or a file in any foreign format. `queries` come after its own, as with `-q`."""
        return cls(read_worksheet(Path(path)), name=str(path), queries=queries)

    @property
    def beliefs(self) -> CredalSet:
        """The credal set after the last line."""
        return self._plan.current()()

    def replies(self) -> Iterator[Reply]:
        return map(reply_to, self.items)


def read_worksheet(path: Path | None) -> str:
    if path and foreign_kind(path):
        return ""
    text = read_text(path)
    if path and path.suffix.lower() in (".data", ".dat", ".tab"):
        fix = f'if it is a table, read it from a worksheet: data "{path.name}" columns NAME ...'
        raise InputError(Location(str(path), 1, 1), f"a {path.suffix} file may be of any format", fix)
    return text


def reply_to(item: Item) -> Reply:
    try:
        return _reply(item)
    except Unknown as reason:
        if not isinstance(reason.proven, Bounds):
            return Reply(item.query, Unknown(str(reason)))
        return Reply(
            item.query, reason, (f"so far, it is proven that any value lies within {reason.proven}",)
        )
    except InputError as error:
        raise error.at(item.query.location) from None
    except MemoryError:
        return Reply(item.query, Unknown("out of memory"))
    except Rejected as fault:
        return Reply(
            item.query, Unknown(f"a fault in exact, to be reported: its own checker says that {fault}")
        )


def _reply(item: Item) -> Reply:
    query, beliefs = item.query, item.subject()
    try:
        value = grounds = query.ask(beliefs)
    except Unknown:
        raise
    except NoAnswer as reason:
        value, grounds = reason, reason.grounds
    notes = [*(value.notes if isinstance(value, Answer) else ()), *(beliefs.notes if query.plain else ())]
    if (
        query.kind in ("vertices", "boundary", "maxent", "table", "moebius", "monotone")
        and value is grounds
        and not beliefs._engine.chain.closed
    ):
        notes.append("a sentence is strict, so this is of the set's closure")
    backing = grounds.backing if isinstance(grounds, Answer) else beliefs._unchecked
    if backing.declined:
        notes.append("the problem is too large for the checker, so the answer is not certified")
    elif backing.searched and beliefs.space.grid.ontology.roles:
        notes.append("the arithmetic is exact, but the checker cannot follow reasoning about roles")
    met, as_printed = (
        each.test(value, beliefs) if each else None for each in (query.expected, query.printed)
    )
    why = reasons(beliefs, query.kind, value, query.arguments) if query.why else Reasons()
    notes += why.notes
    return Reply(query, value, tuple(dict.fromkeys(notes)), backing, met, as_printed, why.derivations)


def claim_id(query: Query) -> str:
    return query.id or f"{query.location.file}:{query.location.line}"


def judgement_of(item: Item, reply: Reply) -> Judgement:
    """Judge a query's `expect`, or its `printed` value if it has one."""
    query = reply.query
    stated = query.printed or query.expected
    matches = reply.as_printed if query.printed else reply.met
    expected = REFUTED if query.printed and reply.met is not False else REPRODUCED
    if wrongly_corrected := query.printed and reply.met is False:
        # The correction is itself wrong, whatever is true of the misprint.
        stated, matches = query.expected, False
    comment, statement = query.comment, f"{query.text} is {stated and stated.text}"
    about: dict[str, Any] = {
        # A comment tells of what was printed, and so not of a correction that fails.
        "statement": comment.statement if comment.statement and not wrongly_corrected else statement,
        "source": comment.source or str(query.location),
        "remark": "" if wrongly_corrected else comment.remark,
        "example": Example(
            query.text,
            _right_value(reply),
            query.expected.text if query.expected else "",
            query.printed and query.printed.text,
            statement,
            reply.value.witness if isinstance(reply.value, Decision) else None,
        ),
    }
    if matches is None or reply.met is None:
        why = str(reply.value) if not reply.known else "an enclosure cannot show that a value is exact"
        return Judgement(claim_id(query), UNKNOWN, expected, why, **about)
    about |= {"evidence": reply.evidence, "backings": (reply.backing,)}
    if matches:
        return Judgement(claim_id(query), REPRODUCED, expected, "this example", **about)
    return Judgement(claim_id(query), REFUTED, expected, "this example", witness=_witness(item), **about)


def _right_value(reply: Reply) -> str | None:
    # Of a whole table, only the events that were listed are at issue.
    if reply.query.kind == "table" and reply.query.expected and reply.met:
        return reply.query.expected.text
    return stated_value(reply.value) if reply.known else None


def _witness(item: Item) -> str:
    with recording() as transcript, suppress(NoAnswer):
        item.query.ask(item.subject())
    return witness_worksheet({}, None, transcript)
