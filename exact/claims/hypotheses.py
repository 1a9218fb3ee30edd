"""Hypotheses: how a claim, or a domain, sets a case aside."""

import linecache
import sys
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from types import CodeType
from typing import NamedTuple


class Site(NamedTuple):
    """Where a call of `assume` is written. Columns count bytes."""

    file: str
    line: int
    last_line: int
    column: int
    last_column: int

    @property
    def text(self) -> str:
        lines = [line.encode() for line in linecache.getlines(self.file)[self.line - 1 : self.last_line]]
        if not lines or not self.last_column:
            return f"the assume on line {self.line}"
        lines[-1] = lines[-1][: self.last_column]
        lines[0] = lines[0][self.column :]
        return " ".join(b" ".join(lines).decode(errors="replace").split())


@dataclass(frozen=True)
class Hypothesis:
    """Whether a proved claim needs one of its hypotheses: None if that is not settled."""

    text: str
    needed: bool | None
    explanation: str
    # A worksheet for the smallest case that fails without it.
    witness: str | None = None


class Unmet(Exception):
    """This case does not meet the claim's hypotheses."""


@dataclass
class Watch:
    """Notes the hypotheses that a claim comes to, and lets one pass whatever it says."""

    waived: Site | None = None
    seen: set[Site] = field(default_factory=set)
    unmet: Site | None = None


watching: ContextVar[Watch | None] = ContextVar("watching", default=None)


@lru_cache(maxsize=1024)
def _site(file: str, code: CodeType, offset: int) -> Site:
    return Site(file, *(number or 0 for number in next(islice(code.co_positions(), offset // 2, None))))


def assume(hypothesis: object) -> None:
    """Skip this case unless `hypothesis` holds. A claim whose cases are all skipped is unknown.

    >>> assume(1 < 2)
    """
    if (watch := watching.get()) is not None:
        caller = sys._getframe(1)
        site = _site(caller.f_code.co_filename, caller.f_code, caller.f_lasti)
        watch.seen.add(site)
        if site == watch.waived or hypothesis:
            return
        watch.unmet = site
        raise Unmet
    if not hypothesis:
        raise Unmet
