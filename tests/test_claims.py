"""Verdicts come from evidence, and domains list what their scopes say."""

import sys
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exact import (
    PROVED,
    REFUTED,
    InputError,
    Space,
    Worksheet,
    assume,
    belief_bases,
    choices,
    claim,
    default_theories,
    distances,
    distributions,
    formulas,
    judge,
    orders,
    rationals,
    revise,
    time_limit,
)
from exact.claims.domains import shells


def verdict_on(function, **options):
    return judge(claim("test", **options)(function))


@pytest.mark.parametrize("expected", [PROVED, REFUTED, None])
def test_the_expectation_does_not_sway_the_verdict(expected):
    true = verdict_on(lambda x=rationals(denominator=3): x * x <= x, expect=expected)
    false = verdict_on(lambda x=rationals(denominator=3): x * x == x, expect=expected)
    assert (true.verdict, true.evidence, true.as_expected) == ("proved", "enumerated", expected != REFUTED)
    assert true.scope.startswith("5 cases")
    assert (false.verdict, false.witness, false.as_expected) == (
        "refuted",
        "# x = 1/2\n",
        expected == REFUTED,
    )


def test_sampling_never_proves():
    judgement = verdict_on(lambda x=rationals(), y=rationals(): x * y <= x, cases=10, samples=20)
    assert (judgement.verdict, judgement.evidence) == ("unrefuted", "sampled")


def test_a_sampled_counterexample_is_shrunk_and_replays():
    def stays_vague(base=belief_bases(atoms=3, sentences=4, denominator=8), observation=formulas(atoms=3)):
        return len(base.sentences) < 3 or revise(base, observation).probability("q").lower == 0

    judgement = verdict_on(stays_vague, samples=100)
    assert judgement.verdict == "refuted"
    assert "shrunk" in judgement.scope
    sheet = Worksheet(judgement.witness)
    assert judgement.witness.count("\nP(") == 3
    assert [reply.met for reply in sheet.replies()] == [True]
    assert verdict_on(stays_vague, samples=100).witness == judgement.witness


def test_a_witness_replays_with_its_distance():
    def distance_is_idle(distance=distances(), observation=formulas(), base=belief_bases(sentences=1)):
        return revise(base, observation, distance=distance) == revise(base, observation)

    assert [reply.met for reply in Worksheet(verdict_on(distance_is_idle).witness).replies()] == [True]


@pytest.mark.parametrize("cases", [1, 1000])
@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda x=rationals(): assume(x > 1) or True, "met the hypotheses"),
        (lambda x=rationals(): 1 / x > 0, "raised ZeroDivisionError"),
        (lambda x=rationals(): sys.exit(0), "raised SystemExit"),
        (lambda x=rationals(): None, "must return True or False"),
        (lambda x=rationals(): (x > 1, "a tuple is always truthy"), "must return True or False"),
        (lambda x=rationals().where(lambda x: 1 / x, "odd"): True, "a domain raised"),
    ],
)
def test_unknown_is_never_a_pass(function, reason, cases):
    judgement = verdict_on(function, cases=cases)
    assert (judgement.verdict, judgement.as_expected) == ("unknown", False)
    assert reason in judgement.scope


def test_a_timeout_is_unknown():
    with time_limit(0):
        assert verdict_on(lambda x=rationals(): x <= 1).verdict == "unknown"


def test_a_parameter_needs_a_domain():
    with pytest.raises(InputError, match="no domain"):
        claim("test")(lambda x=3: True)


@given(st.lists(st.integers(0, 4), max_size=4))
def test_shells_list_the_whole_product_smallest_first(sizes):
    listed = list(shells([range(size) for size in sizes]))
    assert sorted(listed) == list(product(*map(range, sizes)))
    assert listed == sorted(listed, key=lambda values: max(values, default=0))


DOMAINS = [
    (choices("a", "b"), 2),
    (rationals(denominator=4), 7),
    (formulas(atoms=3), 255),
    (orders(atoms=2), 24),
    (distributions(atoms=2, denominator=3), 26),
    (distances(atoms=2, longest=2), 64),
    # Of the 91 pairs of events, 25 are disjoint, and so cannot both be certain.
    (belief_bases(atoms=2, sentences=2, bounds=[1]), 1 + 14 + 91 - 25),
    (default_theories(facts="q -> r", denominator=1), 79),
]


@pytest.mark.parametrize(("domain", "count"), DOMAINS, ids=lambda value: getattr(value, "scope", "")[:20])
@settings(max_examples=20)
@given(st.data())
def test_samples_are_among_the_members(domain, count, data):
    members = list(domain.members())
    assert len(set(map(str, members))) == len(members) == count <= domain.size
    assert data.draw(domain.strategy()) in members


def test_formulas_have_different_meanings():
    space = Space(atoms="q r s")
    assert len({space.worlds_of(formula) for formula in formulas(atoms=3).members()} - {()}) == 255
    assert Fraction(1, 12) in rationals().members()
