"""What a typeset result is made of, whatever it is typeset in. No string here is markup."""

from collections.abc import Sequence
from typing import NamedTuple


class Formula(NamedTuple):
    """Anything in the worksheet language: a number, an interval, a sentence, a query or a step."""

    text: str


class Strong(NamedTuple):
    text: str


class Aside(NamedTuple):
    text: str


class Cases(NamedTuple):
    """Formulas, each with the formula that says where it holds."""

    rows: Sequence[tuple[str, str]]


Span = str | Formula | Strong | Aside | Cases
Line = list[Span]


class Paragraph(NamedTuple):
    line: Line
    indented: bool = True


class Table(NamedTuple):
    """`columns` has a letter each: `l`, `c` or `r`, or `p` for text that may wrap. The header may be empty."""

    columns: str
    header: Sequence[Line]
    rows: Sequence[Sequence[Line]]


class Summand(NamedTuple):
    multiplier: str
    inequality: str
    origin: str


class Sum(NamedTuple):
    """Inequalities, each times a number, and what they add up to."""

    summands: Sequence[Summand]
    total: str


class Listing(NamedTuple):
    """Lines of a worksheet, to be copied as they are."""

    lines: Sequence[str]


Block = Paragraph | Table | Sum | Listing
