"""The postulates' verdicts, against the definitions worked out on bare rows of numbers; and Jeffrey's rule."""

import re
from fractions import Fraction
from functools import partial
from itertools import product

import pytest
from conftest import ROOT
from hypothesis import given, settings

from exact import (
    CredalSet,
    Distribution,
    InputError,
    Space,
    Undefined,
    belief_bases,
    choices,
    distributions,
    formulas,
    image,
    jeffrey,
    jeffrey_operator,
    maxent,
    minimum_cross_entropy,
    postulates,
    rationals,
)

QR = Space(atoms="q r")
STATES = distributions(atoms=2, denominator=2)
MANUAL = re.findall(
    r"^\| `(.*)` \| (distribution|credal set) \| (.*) \|$",
    (ROOT / "docs/operators.md").read_text(encoding="utf-8"),
    re.MULTILINE,
)


def having(table, verdict):
    return {name for name in table if table[name].verdict == verdict}


@pytest.mark.parametrize(("operator", "kind", "broken"), MANUAL)
def test_the_manuals_table(operator, kind, broken):
    bases = STATES if kind == "distribution" else belief_bases(atoms=2, sentences=1, bounds=["1/4", 1])
    judged = partial(postulates, eval(operator), nested=bases is not STATES)
    assert having(judged(bases, only=broken), "refuted") == set(broken.split())
    # The whole scope takes half a minute, and so is left to the thorough profile.
    step = 1 if settings().max_examples > 1000 or bases is STATES else 10
    table = judged(choices(*list(bases.members())[::step]))
    assert having(table, "proved") >= set(table) - set(broken.split())


def conditioned(row, event):
    total = sum(row[w] for w in event)
    return tuple(row[w] / total * (w in event) for w in range(4)) if total else None


def imaged(row, event):
    result = [Fraction(0)] * 4
    for w in range(4):
        least = min((w ^ v).bit_count() for v in event)
        targets = [v for v in event if (w ^ v).bit_count() == least]
        for v in targets:
            result[v] += row[w] / len(targets)
    return tuple(result)


def shifted(row, event):
    inside, outside = conditioned(row, event), conditioned(row, set(range(4)) - event)
    return inside and outside and tuple((3 * a + b) / 4 for a, b in zip(inside, outside, strict=True))


def by_parity(row, event):
    """It follows no order of the worlds, so it breaks the fifth and the sixth."""
    chosen = (min if len(event) % 2 else max)(event)
    return tuple(Fraction(w == chosen) for w in range(4))


def broken_by(rule):
    def star(rows, event):
        return {rule(row, event) for row in rows} - {None}

    def plus(rows, event):
        return {row for row in rows if sum(row[w] for w in event) == 1}

    events = [{w for w in range(4) if mask >> w & 1} for mask in range(1, 16)]
    broken = set()
    for state, a, b in product(STATES.members(), events, events):
        base = {state.row}
        once = star(base, a)
        holds = {
            "success": plus(once, a) == once,
            "expansion": not plus(base, a) or once == base,
            "consistency": once,
            "idempotence": star(once, a) == once,
        }
        if a & b:
            holds["superexpansion"] = plus(once, b) <= star(base, a & b)
            holds["subexpansion"] = not plus(once, b) or star(base, a & b) <= plus(once, b)
            holds["commutativity"] = star(once, b) == star(star(base, b), a)
        broken |= {name for name in holds if not holds[name]}
    return broken


def parity(state, seen):
    return Distribution(by_parity(state.row, {QR.worlds.index(w) for w in QR.worlds_of(seen)}), QR)


@pytest.mark.parametrize(
    ("operator", "rule"),
    [
        ("conditioning", conditioned),
        ("imaging", imaged),
        (jeffrey_operator("3/4"), shifted),
        (parity, by_parity),
    ],
)
def test_against_the_definitions(operator, rule):
    assert having(postulates(operator, STATES), "refuted") == broken_by(rule)


def test_spelling_and_repetition_are_noticed():
    def by_spelling(state, seen):
        return state if "1" in seen else image(state, seen)

    def halfway(state, seen):
        return Distribution([(a + b) / 2 for a, b in zip(state, image(state, seen), strict=True)], QR)

    assert postulates(by_spelling, STATES)["extensionality"].verdict == "refuted"
    assert postulates(halfway, choices(Distribution("1 0 0 0", QR)))["idempotence"].witness.splitlines() == [
        "# base = (1, 0, 0, 0)",
        "# alpha = not r",
        "# once: (1/2, 1/2, 0, 0)",
        "# twice: (1/4, 3/4, 0, 0)",
    ]


@pytest.mark.parametrize(
    ("operator", "reason"),
    [
        (lambda state, seen: 1 / 0, "ZeroDivisionError"),
        (lambda state, seen: None, "must return a Distribution, not NoneType"),
        (lambda state, seen: Distribution("1 0", Space(atoms="z")), "different worlds"),
        (lambda state, seen: maxent(CredalSet("P(r | q) = 0.9", space=QR)), "enclosures"),
    ],
)
def test_an_operator_that_raises_is_never_judged(operator, reason):
    table = postulates(operator, STATES)
    assert having(table, "unknown") == set(table)
    assert all(reason in table[name].scope and "base = (1, 0, 0, 0)" in table[name].scope for name in table)


def test_an_operator_with_no_values_proves_nothing():
    def never(state, seen):
        raise Undefined("never")

    table = postulates(never, STATES)
    assert having(table, "refuted") == {"expansion", "consistency"}
    assert not having(table, "proved")


def test_outcomes_and_facts():
    for space in (Space(outcomes="a b c"), Space(atoms="q r", facts="q or r")):
        table = postulates("conditioning", distributions(space=space, denominator=2))
        assert set(table) - having(table, "proved") == {"consistency"}


@pytest.mark.parametrize(
    ("operator", "bases", "keywords", "message"),
    [
        ("imagin", STATES, {}, "did you mean 'imaging'"),
        ("envelope", STATES, {}, "revises credal sets"),
        ("jeffrey", STATES, {}, "needs a weight"),
        (lambda state: state, STATES, {}, "two arguments"),
        (3, STATES, {}, "two arguments"),
        (image, [1], {}, "expected a Domain"),
        (image, choices(1), {}, "neither distributions nor credal sets"),
        (image, STATES, {"broken": "sucess"}, "did you mean 'success'"),
        (image, STATES, {"only": []}, "no postulate"),
        (image, STATES, {"ids": "same"}, "used twice"),
        (image, STATES, {"ids": "{nam}"}, "no pattern"),
    ],
)
def test_bad_input(operator, bases, keywords, message):
    with pytest.raises(InputError, match=message):
        postulates(operator, bases, **keywords)


def test_two_files_cannot_share_an_id(shell):
    text = "from exact import *\npostulates(lambda b, a: b, distributions(atoms=1))\n"
    done = shell("check", shell.write("a.py", text), shell.write("b.py", text))
    assert "b.py:2:1: error: the id 'lambda.success' is used twice" in done.stderr


def test_the_example(shell):
    assert len(shell.json("check", ROOT / "examples/own_operator.py")["claims"]) == 8


@given(distributions(atoms=2, denominator=9).strategy(), formulas(atoms=2).strategy(), rationals().strategy())
def test_jeffreys_rule_mixes_the_conditionals(state, seen, weight):
    cells = {seen: weight, f"not ({seen})": 1 - weight}
    if any(new and not state.probability(cell) for cell, new in cells.items()):
        with pytest.raises(Undefined):
            jeffrey(state, cells)
        return
    parts = [[new * p for p in minimum_cross_entropy(state, cell)] for cell, new in cells.items() if new]
    assert list(jeffrey(state, cells)) == list(map(sum, zip(*parts, strict=True)))


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ({"q": "1/2", "true": "1/2"}, "both hold"),
        ({"q": 1}, "no cell holds"),
        ({"q": 1, "not q": 1}, "sum to 2"),
        ({"q": 2, "not q": -1}, "no probability"),
        (["q"], "expected a Mapping"),
    ],
)
def test_jeffreys_rule_needs_a_weighted_partition(weights, message):
    with pytest.raises(InputError, match=message):
        jeffrey(Distribution("1/4 1/4 1/4 1/4", QR), weights)
