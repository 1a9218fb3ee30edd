"""Finds a claim's verdict: by enumeration where the scope allows it, and otherwise by sampling."""

from contextlib import suppress
from dataclasses import dataclass, replace
from math import prod
from os import PathLike
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from exact.claims.checkpoint import Checkpoints
from exact.claims.claim import PROVED, REFUTED, REPRODUCED, UNKNOWN, UNREFUTED, Claim, Verdict
from exact.claims.hypotheses import Hypothesis, Site, Watch
from exact.claims.renaming import obstacle
from exact.claims.sweep import Broken, Case, Plan, Sweeper, Tally, described, result_of
from exact.claims.witness import witness_worksheet
from exact.claims.workers import Workers, sweep
from exact.core.deadline import time_left, time_limit
from exact.core.errors import InputError, Unknown, require_type
from exact.credal.answers import Answer, Decision
from exact.credal.certificates import Backing
from exact.credal.distribution import Distribution
from exact.credal.transcript import recording

# What Z3 may spend on whether a proof needs one hypothesis.
_SECONDS_A_HYPOTHESIS = 5


class Example(NamedTuple):
    """A worksheet's query, its value if that is known, and what follows `expect` and `printed`."""

    query: str
    value: str | None
    expected: str
    printed: str | None
    # What is judged, in symbols.
    statement: str
    # The distribution that settles a yes or no.
    witness: Distribution | None = None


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
    # For a proved claim, whether it needs each call of `assume`.
    hypotheses: tuple[Hypothesis, ...] = ()
    example: Example | None = None

    @property
    def as_expected(self) -> bool:
        if self.verdict == UNKNOWN:
            return False
        return self.verdict != REFUTED if self.expected is None else self.verdict == self.expected

    def __bool__(self) -> bool:
        raise TypeError("a judgement is not true or false: use .verdict or .as_expected")


def judge(
    claim: Claim,
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    checkpoints: str | PathLike[str] | None = None,
    hypotheses: bool = True,
) -> Judgement:
    """Return the verdict that the evidence supports. What the claim expects plays no part.

    A long sweep goes to so many `jobs`, by default one a core, or to the dask scheduler at the address
    `cluster`. It resumes from the folder `checkpoints`. None of these changes the judgement. With
    `hypotheses`, a proved claim is tried again without each of its hypotheses.

    >>> from exact import assume, claim, rationals
    >>> @claim("squares-shrink")
    ... def shrinks(x=rationals(denominator=4)):
    ...     assume(x < 1)
    ...     return x * x < 1
    >>> [(each.text, each.needed) for each in judge(shrinks, jobs=1).hypotheses]
    [('assume(x < 1)', True)]
    """
    require_type(claim, Claim, 'a function under @claim("my-claim")')
    folder = None if checkpoints is None or not _listable(claim) else Path(checkpoints)
    saved = Checkpoints(folder, claim) if folder else None
    trial = _Trial(claim, Workers(jobs, cluster), saved)
    judgement = trial.judged()
    if hypotheses and judgement.verdict == PROVED:
        judgement = replace(judgement, hypotheses=tuple(map(trial.without, sorted(trial.sites))))
    if saved and judgement.verdict != UNKNOWN and time_left():
        saved.discard()
    return judgement


def _listable(claim: Claim) -> bool:
    size = prod(domain.size for domain in claim.domains.values())
    return bool(claim.domains) and size <= claim.cases and not claim.symbolic


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _ranges(claim: Claim, symbolic: bool) -> str:
    by_scope: dict[str, list[str]] = {}
    for name, domain in claim.domains.items():
        by_scope.setdefault(
            domain.symbolic_scope if symbolic and domain.symbolic else domain.scope, []
        ).append(name)
    return "; ".join(f"{', '.join(names)}: {scope}" for scope, names in by_scope.items())


class _Unworkable(Exception):
    """The cluster or the checkpoints cannot be used, which is no fault of the claim."""


class _Trial:
    def __init__(
        self, claim: Claim, workers: Workers, saved: Checkpoints | None, plan: Plan | None = None
    ) -> None:
        self.claim, self.workers, self.saved = claim, workers, saved
        self.plan = plan or Plan(renames=bool(claim.renaming) and _listable(claim))
        self.tally, self.watch = Tally(), Watch(self.plan.waived)
        self.ranges = _ranges(claim, symbolic=False)
        # Why no renamings were skipped, though the claim allowed it.
        self.caveat = ""

    @property
    def sites(self) -> set[Site]:
        return {*self.tally.sites, *self.watch.seen}

    def judgement(self, verdict: Verdict, scope: str, evidence: str | None = None, **rest: Any) -> Judgement:
        claim = self.claim
        about: dict[str, Any] = {"statement": claim.statement, "source": claim.source, "remark": claim.remark}
        scope = "; ".join(filter(None, [scope, self.caveat, self.ranges]))
        return Judgement(claim.id, verdict, claim.expected, scope, evidence, **about, **rest)

    def judged(self) -> Judgement:
        try:
            return self.run()
        except Unknown as reason:
            return self.judgement(UNKNOWN, f"{reason}, after {_count(self.tally.met, 'case')}")
        except Broken as broken:
            return self.judgement(UNKNOWN, str(broken))
        except _Unworkable as unworkable:
            raise unworkable.args[0] from None
        except (Exception, SystemExit) as error:
            return self.judgement(UNKNOWN, f"a domain raised {described(error)}")

    def without(self, site: Site) -> Hypothesis:
        """Judge the claim again, letting one hypothesis pass."""
        span, listable = self.tally.sites.get(site), _listable(self.claim)
        if listable and not span:
            return Hypothesis(site.text, False, "it sets aside no case that comes to it")
        # Only the cases that it set aside can come out differently.
        plan = Plan(span[0], span[1] + 1, self.plan.renames, site) if listable and span else Plan(waived=site)
        trial = _Trial(self.claim, self.workers, self.saved, plan)
        trial.ranges = ""
        with time_limit(None if listable else _SECONDS_A_HYPOTHESIS):
            again = trial.judged()
        if again.verdict == REFUTED:
            return Hypothesis(site.text, True, "this case fails without it", again.witness)
        if (raised := trial.tally.raised) and (trial.tally.ending == "finished"):
            explanation = (
                f"without it the claim raises in {_count(raised, 'case')}, and none was seen to fail"
            )
            return Hypothesis(site.text, None, explanation)
        if again.verdict == PROVED:
            return Hypothesis(site.text, False, "no case in the scope fails without it")
        return Hypothesis(site.text, None, again.scope.split("; ")[0] if not listable else again.scope)

    def result(self, case: Case) -> object:
        result = result_of(self.claim, case, self.watch)
        self.tally.met += result is not None
        self.tally.unmet += result is None
        return result

    def fails(self, case: Case) -> bool:
        result = self.result(case)
        return result is not None and not result

    def swept(self) -> Sweeper:
        """Try all the cases if they can be listed, and otherwise the smallest."""
        claim, listable = self.claim, _listable(self.claim)
        why = obstacle(claim) if self.plan.renames else None
        while True:
            if why:
                self.plan, self.caveat = self.plan._replace(renames=False), f"no renaming skipped, as {why}"
            sweeper = Sweeper(claim, self.plan if listable else self.plan._replace(stop=claim.samples))
            try:
                self.tally = sweep(sweeper, self.workers if listable else Workers(jobs=1), self.saved)
            except InputError as error:
                raise _Unworkable(error) from None
            if self.tally.ending != "lopsided":
                return sweeper
            why = "renaming a case changed the claim's answer"

    def run(self) -> Judgement:
        claim = self.claim
        if not claim.domains:
            return self.replayed({}, "this example")
        sweeper, complete = self.swept(), _listable(claim)
        tally = self.tally
        if tally.ending in ("unknown", "broken"):
            raise (Unknown if tally.ending == "unknown" else Broken)(tally.reason)
        renamed = f"{tally.renamed:,} skipped as renamings of {claim.renaming}"
        if tally.ending == "failed":
            scope = f"the first counterexample, at case {tally.met:,}" + (
                f", with {renamed}" if tally.renamed else ""
            )
            return self.replayed(sweeper.case(tally.position), scope)
        if claim.symbolic:
            return self.for_all_reals()
        if not complete and (found := self.sample()) is not None:
            return self.replayed(found, "a counterexample found by sampling, and shrunk")
        if not tally.met and not self.plan.waived:
            return self.judgement(UNKNOWN, f"none of {_count(tally.unmet, 'case')} met the hypotheses")
        scope = _count(tally.met, "case")
        if tally.unmet:
            scope += f", and {tally.unmet:,} outside the hypotheses"
        if tally.renamed:
            scope += f", and {renamed}, which the claim declares to make no difference"
        if not complete:
            return self.judgement(UNREFUTED, f"a sample of {scope}", "sampled")
        # A sweep that asks a solver is no stronger than the solver's word.
        shown = tally.first_met if tally.first_solved is None else tally.first_solved
        backings = () if self.plan.waived else self.watched(sweeper.case(shown or 0))[2]
        solved = tuple(backing for backing in backings if backing.smtlib)
        evidence = "solver" if solved or tally.first_solved is not None else "enumerated"
        return self.judgement(PROVED, scope, evidence, backings=solved)

    def for_all_reals(self) -> Judgement:
        from exact.claims.proof import prove

        tried, self.ranges = self.tally.met + self.tally.unmet, _ranges(self.claim, symbolic=True)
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
            except (Unknown, Broken) as interruption:
                interruptions.append(interruption)
            return False

        with suppress(NoSuchExample, Unsatisfiable, Flaky):
            failures.append(find(cases, test, settings=options, random=Random(0)))
        if interruptions and (not failures or isinstance(interruptions[0], Broken)):
            raise interruptions[0]
        return failures[-1] if failures else None
