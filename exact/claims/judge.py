"""Finds a claim's verdict: by enumeration where the scope allows it, and otherwise by sampling."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from math import prod
from random import Random
from typing import Any

from exact.claims.claim import (
    PROVED,
    REFUTED,
    REPRODUCED,
    UNKNOWN,
    UNREFUTED,
    Claim,
    Finding,
    Verdict,
    shown,
)
from exact.claims.domains import shells
from exact.claims.hypotheses import Unmet
from exact.claims.witness import witness_worksheet
from exact.core.deadline import check_time
from exact.core.errors import InputError, Unknown
from exact.credal.answers import Answer, Decision
from exact.credal.certificates import Backing
from exact.credal.transcript import recording

Case = Mapping[str, Any]


@dataclass(frozen=True)
class Judgement:
    """A verdict, with the scope in which it holds and the evidence for it."""

    id: str
    verdict: Verdict
    expected: Verdict | None
    scope: str
    evidence: str | None = None
    # A worksheet that replays the counterexample.
    witness: str | None = None
    statement: str = ""
    source: str = ""
    remark: str = ""
    # What backs the answers that the example, or the counterexample, rests on.
    backings: tuple[Backing, ...] = ()

    @property
    def as_expected(self) -> bool:
        if self.verdict == UNKNOWN:
            return False
        return self.verdict != REFUTED if self.expected is None else self.verdict == self.expected

    def __bool__(self) -> bool:
        raise TypeError("a judgement is not true or false: use .verdict or .as_expected")


class _Broken(Exception):
    """The claim raised, so it says nothing about this case."""

    def __str__(self) -> str:
        error, case = self.args
        where = "".join(f", {name} = {shown(value)}" for name, value in case.items())
        return f"the claim raised {_described(error)}{where}"


def judge(claim: Claim) -> Judgement:
    """Return the verdict that the evidence supports. What the claim expects plays no part."""
    trial = _Trial(claim)
    try:
        return trial.run()
    except Unknown as reason:
        return trial.judgement(UNKNOWN, f"{reason}, after {_count(trial.met, 'case')}")
    except _Broken as broken:
        return trial.judgement(UNKNOWN, str(broken))
    except (Exception, SystemExit) as error:
        return trial.judgement(UNKNOWN, f"a domain raised {_described(error)}")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _described(error: BaseException) -> str:
    what = f"{error.problem}; {error.fix}" if isinstance(error, InputError) else str(error)
    return f"{type(error).__name__}: {what}".removesuffix(": ")


def _ranges(claim: Claim, symbolic: bool) -> str:
    by_scope: dict[str, list[str]] = {}
    for name, domain in claim.domains.items():
        by_scope.setdefault(
            domain.symbolic_scope if symbolic and domain.symbolic else domain.scope, []
        ).append(name)
    return "; ".join(f"{', '.join(names)}: {scope}" for scope, names in by_scope.items())


class _Trial:
    def __init__(self, claim: Claim) -> None:
        self.claim, self.met, self.skipped = claim, 0, 0
        self.ranges = _ranges(claim, symbolic=False)

    def judgement(self, verdict: Verdict, scope: str, evidence: str | None = None, **rest: Any) -> Judgement:
        claim = self.claim
        about: dict[str, Any] = {"statement": claim.statement, "source": claim.source, "remark": claim.remark}
        scope = f"{scope}; {self.ranges}" if self.ranges else scope
        return Judgement(claim.id, verdict, claim.expected, scope, evidence, **about, **rest)

    def result(self, case: Case) -> object:
        """Return what the claim says of one case, or None if its hypotheses fail."""
        check_time()
        try:
            result = self.claim.function(**case)
            if not isinstance(result, bool | Decision | Finding):
                raise TypeError(f"a claim must return True or False, not {type(result).__name__}")
        except Unmet:
            self.skipped += 1
            return None
        except Unknown:
            raise
        except (Exception, SystemExit) as error:
            raise _Broken(error, case) from error
        self.met += 1
        return result

    def fails(self, case: Case) -> bool:
        result = self.result(case)
        return result is not None and not result

    def run(self) -> Judgement:
        claim = self.claim
        if not claim.domains:
            return self.replayed({}, "this example")
        complete = (
            prod(domain.size for domain in claim.domains.values()) <= claim.cases and not claim.symbolic
        )
        listed = shells([domain.members() for domain in claim.domains.values()])
        first: Case | None = None
        for values in listed if complete else islice(listed, claim.samples):
            case = dict(zip(claim.domains, values, strict=True))
            if self.fails(case):
                return self.replayed(case, f"the first counterexample, at case {self.met:,}")
            first = case if first is None and self.met else first
        if claim.symbolic:
            return self.for_all_reals()
        if not complete and (found := self.sample()) is not None:
            return self.replayed(found, "a counterexample found by sampling, and shrunk")
        if not self.met:
            return self.judgement(UNKNOWN, f"none of {_count(self.skipped, 'case')} met the hypotheses")
        scope = _count(self.met, "case") + (
            f", and {self.skipped:,} outside the hypotheses" * bool(self.skipped)
        )
        if not complete:
            return self.judgement(UNREFUTED, f"a sample of {scope}", "sampled")
        # A sweep that asks a solver is no stronger than the solver's word.
        solved = tuple(backing for backing in self.watched(first or {})[2] if backing.smtlib)
        return self.judgement(PROVED, scope, "solver" if solved else "enumerated", backings=solved)

    def for_all_reals(self) -> Judgement:
        from exact.claims.proof import prove

        tried, self.ranges = self.met + self.skipped, _ranges(self.claim, symbolic=True)
        outcome = prove(self.claim, self.result)
        if outcome.counterexample is not None:
            return self.replayed(
                outcome.counterexample, "a counterexample found by Z3, and replayed in rationals"
            )
        scope = (
            f"all real values, along {_count(outcome.paths, 'path')}, after {_count(tried, 'listed case')}"
        )
        return self.judgement(PROVED, scope, "solver", backings=(Backing(smtlib=outcome.smtlib),))

    def watched(self, case: Case) -> tuple[object, str, tuple[Backing, ...]]:
        with recording() as transcript:
            result = self.result(case)
        backings = tuple(asked.answer.backing for asked in transcript if isinstance(asked.answer, Answer))
        return result, witness_worksheet(case, result, transcript), backings

    def replayed(self, case: Case, scope: str) -> Judgement:
        result, witness, backings = self.watched(case)
        if result is None or (result and case):
            reason = "the counterexample did not fail a second time" if case else "the hypotheses are not met"
            return self.judgement(UNKNOWN, reason)
        evidence = "solver" if any(backing.smtlib for backing in backings) else "computed"
        # Certified only if the checker's own statement is the claim's.
        evidence = result.evidence if isinstance(result, Decision) and not case else evidence
        if result:
            return self.judgement(REPRODUCED, scope, evidence, backings=backings)
        return self.judgement(REFUTED, scope, evidence, witness=witness, backings=backings)

    def sample(self) -> Case | None:
        """Search at random, from a fixed seed, and shrink what fails."""
        from hypothesis import HealthCheck, Phase, find, settings, strategies
        from hypothesis.errors import Flaky, NoSuchExample, Unsatisfiable

        cases = strategies.fixed_dictionaries({name: d.strategy() for name, d in self.claim.domains.items()})
        options = settings(
            max_examples=self.claim.samples,
            database=None,
            deadline=None,
            phases=[Phase.generate, Phase.shrink],
            suppress_health_check=list(HealthCheck),
        )
        failures: list[Case] = []
        interruptions: list[Exception] = []

        def test(case: Case) -> bool:
            # Hypothesis would shrink an exception, when what is wanted is to stop.
            try:
                if not interruptions and self.fails(case):
                    failures.append(case)
                    return True
            except (Unknown, _Broken) as interruption:
                interruptions.append(interruption)
            return False

        with suppress(NoSuchExample, Unsatisfiable, Flaky):
            failures.append(find(cases, test, settings=options, random=Random(0)))
        if interruptions and not failures:
            raise interruptions[0]
        return failures[-1] if failures else None
