"""Proves a claim for all real values, by running it on symbols along every path."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from math import prod
from typing import Any, NamedTuple

from exact.claims.claim import Claim
from exact.claims.domains import Reals, shells
from exact.claims.hypotheses import Unmet, assume
from exact.core.errors import Unknown
from exact.solve.symbolic import Path, Search

Case = Mapping[str, Any]
# What the claim says of a case: None if its hypotheses fail.
Result = Callable[[Case], object]


class Outcome(NamedTuple):
    counterexample: Case | None
    paths: int = 0
    # One satisfiable problem, for the hypotheses; and then each one whose unsatisfiability closed a branch.
    smtlib: str = ""


class _Replay:
    """Gives a domain the numbers that Z3 found, in place of symbols."""

    def __init__(self, values: Sequence[Fraction]) -> None:
        self._values = iter(values)

    def fresh(self) -> Fraction:
        return next(self._values)

    def require(self, value: Fraction) -> None:
        assume(value >= 0)


def prove(claim: Claim, result: Result) -> Outcome:
    """Raise `Unknown` unless every path is decided, and some rational case meets the hypotheses."""
    listed = {name: domain for name, domain in claim.domains.items() if not domain.symbolic}
    if prod(domain.size for domain in listed.values()) > claim.cases:
        raise Unknown("the parameters that are not numeric have too many combinations to list")
    scripts: list[str] = []
    satisfiable, paths = "", 0
    for values in shells([domain.members() for domain in listed.values()]):
        run, search = _Run(claim, dict(zip(listed, values, strict=True)), result), Search()
        for path in search.paths():
            holds, paths = run.along(path), paths + 1
            if holds is False:
                case, replayed = run.in_rationals(path)
                if replayed is not False:
                    raise Unknown("Z3 neither rules out a failure nor gives one in rationals")
                return Outcome(case)
            if holds and not satisfiable and run.in_rationals(path)[1]:
                satisfiable = path.script()
        scripts += search.scripts()
    if not satisfiable:
        raise Unknown("no values were found that met the hypotheses")
    return Outcome(None, paths, "(reset)\n".join(dict.fromkeys([satisfiable, *scripts])))


class _Run(NamedTuple):
    claim: Claim
    fixed: Case
    result: Result

    def _on(self, reals: Reals) -> tuple[Case | None, bool | None]:
        try:
            case = {
                n: d.symbolic(reals) if d.symbolic else self.fixed[n] for n, d in self.claim.domains.items()
            }
        except Unmet:
            return None, None
        said = self.result(case)
        return case, None if said is None else bool(said)

    def along(self, path: Path) -> bool | None:
        try:
            holds = self._on(path)[1]
        except Exception:
            if not path.refusal:
                # Numbers on this path raise the same error, and make a better report of it.
                self.in_rationals(path)
                raise
        if path.refusal or path.taken < len(path.steps):
            raise Unknown(
                f"the claim cannot run on symbols: {path.refusal or 'it is not the same on each run'}"
            )
        return holds

    def in_rationals(self, path: Path) -> tuple[Case | None, bool | None]:
        values = path.example()
        return (None, None) if values is None else self._on(_Replay(values))
