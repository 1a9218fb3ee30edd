"""Tries a stretch of a claim's cases. Stretches join in order, so it does not matter who tries which."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import islice
from math import inf
from time import monotonic
from typing import Any, NamedTuple

from exact.claims.claim import Claim, Finding, shown
from exact.claims.domains import shells
from exact.claims.hypotheses import Site, Unmet, Watch, watching
from exact.claims.renaming import Renamings
from exact.core.deadline import check_time, time_left
from exact.core.errors import InputError, Unknown
from exact.credal.answers import Decision
from exact.credal.polynomial import SolverWord

Case = Mapping[str, Any]

# One in this many renamings is tried all the same, to catch a claim that does depend on names.
_SPOT_CHECK = 61


class Broken(Exception):
    """The claim raised, so it says nothing about this case."""

    def __str__(self) -> str:
        # The case is written only now, since symbols cannot be.
        what, *case = self.args
        return f"{what}{''.join(map(_values, case))}"


def described(error: BaseException) -> str:
    what = f"{error.problem}; {error.fix}" if isinstance(error, InputError) else str(error)
    return f"{type(error).__name__}: {what}".removesuffix(": ")


def _values(case: Case) -> str:
    return "".join(f", {name} = {shown(value)}" for name, value in case.items())


def result_of(claim: Claim, case: Case, watch: Watch) -> object:
    """Return what the claim says of one case, or None if its hypotheses fail."""
    check_time()
    token = watching.set(watch)
    try:
        result = claim.function(**case)
        if not isinstance(result, bool | Decision | Finding):
            raise TypeError(f"a claim must return True or False, not {type(result).__name__}")
        return Finding(bool(result), result.explanation) if isinstance(result, Finding) else result
    except Unmet:
        return None
    except Unknown:
        raise
    except (Exception, SystemExit) as error:
        raise Broken(f"the claim raised {described(error)}", case) from error
    finally:
        watching.reset(token)


class Plan(NamedTuple):
    """Which cases to try, and how."""

    start: int = 0
    stop: float = inf
    renames: bool = False
    # Without this hypothesis, a case that raises is counted, and the sweep goes on.
    waived: Site | None = None
    # Whether to go on after a counterexample.
    counting: bool = False


@dataclass
class Tally:
    """What the cases before `position` came to."""

    position: int = 0
    met: int = 0
    unmet: int = 0
    renamed: int = 0
    raised: int = 0
    failed: int = 0
    first_met: int | None = None
    # The first case that took a solver's word.
    first_solved: int | None = None
    # The positions of the first and the last case that each hypothesis set aside, if any.
    sites: dict[Site, list[int]] = field(default_factory=dict)
    # Digests of the first case, and of the one at `position`, by which neighbours check that they list alike.
    opening: str = ""
    closing: str = ""
    # Why there is no more to try: "finished"; or at `position`, "failed", "broken", "unknown" or "lopsided".
    ending: str = ""
    reason: str = ""

    def leads_to(self, later: Tally) -> bool:
        return not (self.closing and later.opening) or self.closing == later.opening

    def add(self, later: Tally) -> None:
        for name in ("met", "unmet", "renamed", "raised", "failed"):
            setattr(self, name, getattr(self, name) + getattr(later, name))
        self.first_met = later.first_met if self.first_met is None else self.first_met
        self.first_solved = later.first_solved if self.first_solved is None else self.first_solved
        for site, span in later.sites.items():
            ends = [*self.sites.get(site, []), *span]
            self.sites[site] = [ends[0], ends[-1]] if ends else []
        self.position, self.closing = later.position, later.closing
        self.ending, self.reason = later.ending, later.reason


class Sweeper:
    """Holds its place in the list of cases, so that a later stretch does not list them all again."""

    def __init__(self, claim: Claim, plan: Plan) -> None:
        self.claim, self.plan = claim, plan
        self._renamings = Renamings(claim) if plan.renames else None
        self._rows: Iterator[tuple[Any, ...]] | None = None
        self._row: tuple[Any, ...] | None = None
        self._position = -1

    def _seek(self, position: int) -> tuple[Any, ...] | None:
        if self._rows is None or position < self._position:
            domains, renamings = self.claim.domains.values(), self._renamings
            self._rows = shells([renamings.listed(d) if renamings else d.members() for d in domains])
            self._position = -1
        try:
            while (gap := min(position - self._position, 1000)) > 0:
                self._row = next(islice(self._rows, gap - 1, None), None)
                self._position += gap
                check_time()
        except BaseException:
            # A generator that has raised would seem to have ended.
            self._rows = None
            raise
        return self._row

    def case(self, position: int) -> Case:
        row = self._seek(position) or ()
        return dict(zip(self.claim.domains, [m.value for m in row] if self._renamings else row, strict=False))

    def _mark(self, position: int) -> str:
        if position >= self.plan.stop:
            return ""
        # An object's address differs between processes.
        return sha256(ascii(re.sub(r"0x\w+", "", _values(self.case(position)))).encode()).hexdigest()

    def stretch(self, start: int, stop: float = inf, seconds: float = inf) -> Tally:
        """Try the cases from `start` until `stop`, or for about so many seconds."""
        tally, watch, until = Tally(start), Watch(self.plan.waived), monotonic() + seconds
        try:
            tally.opening = self._mark(start)
            while not tally.ending and tally.position < stop and monotonic() < until:
                if tally.position >= self.plan.stop or (row := self._seek(tally.position)) is None:
                    tally.ending = "finished"
                else:
                    self._try(row, tally, watch)
                    if not tally.ending:
                        tally.position += 1
            tally.closing = self._mark(tally.position)
        except Unknown as reason:
            if not tally.ending:
                tally.ending, tally.reason = "unknown", str(reason)
        except (Exception, SystemExit) as error:
            if not tally.ending:
                tally.ending, tally.reason = "broken", f"a domain raised {described(error)}"
        tally.sites = {site: tally.sites.get(site, []) for site in watch.seen}
        return tally

    def _try(self, row: tuple[Any, ...], tally: Tally, watch: Watch) -> None:
        position = tally.position
        repeats = self._renamings is not None and self._renamings.repeats(row)
        if repeats and position % _SPOT_CHECK:
            tally.renamed += 1
            return
        case, watch.unmet, taken = self.case(position), None, SolverWord.taken
        try:
            result = result_of(self.claim, case, watch)
        except (Broken, Unknown) as error:
            if not time_left():
                raise
            if self.plan.waived:
                tally.raised += 1
            elif isinstance(error, Unknown):
                tally.ending, tally.reason = "unknown", f"{error}{_values(case)}"
            else:
                tally.ending, tally.reason = "lopsided" if repeats else "broken", str(error)
            return
        if tally.first_solved is None and SolverWord.taken != taken:
            tally.first_solved = position
        if result is None:
            tally.unmet += 1
            if watch.unmet:
                tally.sites.setdefault(watch.unmet, [position, position])[1] = position
            return
        tally.met += 1
        tally.first_met = position if tally.first_met is None else tally.first_met
        if not result:
            tally.failed += 1
            tally.ending = "" if self.plan.counting else "lopsided" if repeats else "failed"
