"""Verdicts come from evidence, and domains list what their scopes say."""

import re
import sys
from dataclasses import replace
from fractions import Fraction
from itertools import islice, permutations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exact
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
    events,
    formulas,
    judge,
    orders,
    rationals,
    revise,
    strategies,
    time_limit,
)
from exact.claims.domains import shells
from exact.claims.renaming import Renamings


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
    (events(atoms=2), 16),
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


@pytest.mark.parametrize(
    ("name", "keywords"),
    [
        ("belief_bases", {"sentences": 1}),
        ("belief_functions", {"atoms": 1}),
        ("default_theories", {"atoms": 1}),
        ("dependency_sets", {"dependencies": 1}),
        ("distances", {}),
        ("distributions", {}),
        ("events", {}),
        ("formulas", {}),
        ("lower_probabilities", {"space": Space(outcomes="a b c"), "denominator": 2}),
        ("lower_probabilities", {"space": Space(outcomes="a b c"), "denominator": 2, "monotone": 3}),
        ("networks", {}),
        ("orders", {}),
        ("rationals", {}),
    ],
)
def test_each_domain_is_a_public_strategy(name, keywords):
    members = list(getattr(exact, name)(**keywords).members())

    @settings(max_examples=15)
    @given(getattr(strategies, name)(**keywords))
    def draws_members(drawn):
        assert drawn in members

    draws_members()


def test_a_claim_that_raises_is_reported_with_its_case():
    judgement = verdict_on(lambda x=rationals(), y=rationals(): y / (2 * x - 1) != 100, expect=REFUTED)
    assert (judgement.verdict, judgement.as_expected, judgement.witness) == ("unknown", False, None)
    assert "ZeroDivisionError: Fraction(1, 0), x = 1/2, y = 0" in judgement.scope


def test_the_hypotheses_that_are_needed():
    def bounded(x=rationals(denominator=4), y=rationals(denominator=4)):
        assume(x <= 1)
        assume(y > 0)
        assume(x != Fraction(1, 3))
        assume(x <= y)
        return x / y <= 1

    def only_raises(x=rationals(denominator=4)):
        assume(x)
        return 1 / x >= 1

    assert [(each.text, each.needed, each.witness) for each in verdict_on(bounded).hypotheses] == [
        ("assume(x <= 1)", False, None),
        # What this one lets through either raises or is stopped by another.
        ("assume(y > 0)", None, None),
        ("assume(x != Fraction(1, 3))", False, None),
        ("assume(x <= y)", True, "# x = 1\n# y = 1/2\n"),
    ]
    assert "raises in 1 case," in verdict_on(only_raises).hypotheses[0].explanation
    assert judge(claim("test")(bounded), hypotheses=False).hypotheses == ()


def test_the_hypotheses_of_a_proof_for_all_reals():
    def product_is_smaller(x=rationals(denominator=2)):
        assume(7 * x != 3)
        assume(x != 1)
        return (7 * x - 3) * (7 * x - 3) > 0

    first, second = verdict_on(product_is_smaller, symbolic=True).hypotheses
    assert (first.needed, first.witness, second.needed) == (True, "# x = 3/7\n", False)


THREE = Space(outcomes="a b c")
FEW = belief_bases(sentences=1, bounds=["1/2"])


def grows(state=distributions(denominator=3), first=formulas(), second=formulas()):
    assume(state.probability(f"({first}) and not ({second})") == 0)
    assume(state.probability(first) > 0)
    return state.probability(first) <= state.probability(second)


def submodular(
    lower=exact.lower_probabilities(space=THREE, denominator=2), a=events(space=THREE), b=events(space=THREE)
):
    return lower(f"({a}) or ({b})") + lower(f"({a}) and ({b})") <= lower(a) + lower(b) + Fraction(3, 4)


def lexicographic(base=FEW, order=orders()):
    return exact.max_asap(base, order) in exact.boundary(base)


def theorem_1(base=belief_bases(sentences=1), seen=formulas()):
    return revise(base, seen, using="envelope") == revise(base, seen)


def layers(theory=default_theories(denominator=1)):
    return len(theory.sentences) <= 2


def decided(network=exact.networks(), seen=formulas()):
    return exact.sources(*network).probability(seen).lower != Fraction(3, 4)


def lopsided_domain(state=distributions().where(lambda s: s["00"] > s["11"], "leaning"), seen=formulas()):
    return state.probability(seen) != Fraction(3, 4)


def tried(judgement):
    return sum(int(n.replace(",", "")) for n in re.findall(r"\d[\d,]*", judgement.scope.split(";")[0]))


@pytest.mark.parametrize(
    ("function", "renaming"),
    [
        *((grows, kind) for kind in ("atoms", "literals", "worlds")),
        (submodular, "worlds"),
        (lexicographic, "worlds"),
        (theorem_1, "literals"),
        (layers, "worlds"),
        (decided, "literals"),
        (lopsided_domain, "worlds"),
    ],
)
def test_skipping_renamings_changes_no_verdict_and_no_witness(function, renaming):
    full, skipping = verdict_on(function), verdict_on(function, renaming=renaming)
    assert "renaming" not in full.scope
    assert f"skipped as renamings of {renaming}" in skipping.scope
    assert (full.verdict, full.witness, full.hypotheses) == (
        skipping.verdict,
        skipping.witness,
        skipping.hypotheses,
    )
    assert tried(full) == tried(skipping)


@pytest.mark.parametrize("order", [1, -1])
def test_exactly_the_first_case_of_each_orbit_is_kept(order):
    def all_three(state=distributions(denominator=2), seen=formulas(), distance=distances(longest=2)):
        return True

    made = claim("test", renaming="worlds")(all_three)
    made = replace(made, domains=dict(list(made.domains.items())[::order]))
    renamings, space, orbits = Renamings(made), Space(atoms="q r"), set()

    def renamed(state, seen, distance, name):
        masses = frozenset((name[w], p) for w, p in state.support.items())
        far = frozenset(frozenset(map(name.get, pair)) for pair, d in distance.pairs.items() if d == 2)
        return masses, frozenset(map(name.get, space.worlds_of(seen))), far

    names = [dict(zip(space.worlds, image, strict=True)) for image in permutations(space.worlds)]
    for row in islice(shells([renamings.listed(domain) for domain in made.domains.values()]), 6000):
        case = [member.value for member in row][::order]
        assert renamings.repeats(row) == (renamed(*case, names[0]) in orbits)
        if not renamings.repeats(row):
            orbits |= {renamed(*case, name) for name in names}


def mass_of_last(state):
    return state["00"]


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda state=distributions(): state.probability("not r") < 1, "names 'r'"),
        (lambda state=distributions(): mass_of_last(state) < 1, "names '00'"),
        (lambda base=FEW, seen=formulas(): revise(base, seen).probability(seen) == 0, "measures distances"),
        (lambda state=distributions(), seen=formulas(atoms=1): state.probability(seen) > 0, "one space"),
        (
            lambda state=distributions(denominator=9): state.row[0] >= state.row[3],
            "changed the claim's answer",
        ),
    ],
)
def test_a_claim_that_sees_names_is_swept_in_full(function, reason):
    full, declared = verdict_on(function), verdict_on(function, renaming="worlds")
    assert (declared.verdict, declared.witness) == ("refuted", full.witness)
    assert reason in declared.scope


def test_a_choice_that_names_an_atom_is_not_renamed():
    def certain(state=distributions(denominator=1), seen=choices("q")):
        return state.probability(seen) == 1

    assert verdict_on(certain, renaming="worlds").witness == verdict_on(certain).witness is not None


def test_a_claims_annotations_are_not_evaluated():
    @claim("annotated")
    def annotated(x: OnlyForTypeCheckers = rationals(denominator=2)):  # noqa: F821
        return x <= 1

    assert judge(annotated).verdict == PROVED
