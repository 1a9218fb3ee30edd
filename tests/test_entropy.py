"""Maximum entropy: exact where it is rational, and enclosed where it is not."""

from fractions import Fraction
from math import log

import mpmath
import pytest
from hypothesis import assume, given, note
from oracle import EXTREME, models

from exact import CredalSet, Enclosure, Unknown, Worksheet, condition, maxent, most_entropic, revise

mpmath.mp.dps = 80


def encloses(enclosure, number):
    low, high = (mpmath.mpf(end.numerator) / end.denominator for end in (enclosure.low, enclosure.high))
    return low <= number <= high and high - low <= number * mpmath.mpf(10) ** -25


@given(models())
def test_no_direction_within_the_set_raises_the_entropy(model):
    note(model.text)
    assume(model.consistent())
    beliefs = Worksheet(model.text).beliefs
    row, vertices = [float(p) for p in maxent(beliefs)], beliefs.vertices()
    assert sum(row) == pytest.approx(1)
    entropy = -sum(p * log(p) for p in row if p)
    for vertex in vertices:
        assert all(p > 0 for p, x in zip(row, vertex, strict=True) if x)
        assert -sum(x * log(p) for p, x in zip(row, vertex, strict=True) if x) <= entropy + 1e-9
    near = (
        f'P({{"{name}"}}) in [{p - 1e-12:.15f}, {p + 1e-12:.15f}]'
        for name, p in zip(beliefs.space.worlds, row, strict=True)
    )
    assert beliefs.constrain(*near).consistent()


@given(models(numbers=EXTREME, strict=False, steps=False))
def test_extreme_numbers_get_an_answer_that_breaks_no_sentence(model):
    note(model.text)
    assume(model.consistent())
    state = maxent(Worksheet(model.text).beliefs)
    lows = [p.low if isinstance(p, Enclosure) else p for p in state]
    highs = [p.high if isinstance(p, Enclosure) else p for p in state]
    assert sum(lows) <= 1 <= sum(highs) < sum(lows) + Fraction(1, 10**20)
    for sentence in model.lines:
        signs = [sentence.quantity.payoff.get(w, sentence.bound) - sentence.bound for w in model.worlds]
        ends = [sorted([c * low, c * high]) for c, low, high in zip(signs, lows, highs, strict=True)]
        assert sentence.relation == "<=" or sum(end[1] for end in ends) >= 0
        assert sentence.relation == ">=" or sum(end[0] for end in ends) <= 0


def test_a_conditional_matches_its_closed_form():
    point = most_entropic(CredalSet("P(b | a) >= 0.9", atoms="a b c"))
    weight = 1 / (mpmath.mpf("0.9") ** mpmath.mpf("0.9") * mpmath.mpf("0.1") ** mpmath.mpf("0.1"))
    assert encloses(point.probability("a").lower, weight / (weight + 2))
    assert point.probability("b", given="a").lower == Fraction(9, 10)
    assert point.probability("c", given="a or b").lower == Fraction(1, 2)
    assert encloses(revise(point, "b").probability("a").lower, weight / (weight + 2))
    assert encloses(condition(point, "b").probability("a").lower, 9 * weight / (9 * weight + 10))


def test_the_brandeis_die():
    sentence = "E([1] + 2*[2] + 3*[3] + 4*[4] + 5*[5] + 6*[6]) = 4.5"
    ratio = mpmath.findroot(lambda x: sum((k - 4.5) * x**k for k in range(1, 7)), 1.4)
    total = sum(ratio**k for k in range(1, 7))
    state = maxent(CredalSet(sentence, outcomes="1 2 3 4 5 6"))
    assert all(encloses(p, ratio**k / total) for k, p in enumerate(state, 1))


@pytest.mark.parametrize("x", [Fraction(3, 5), Fraction(1, 10**30), Fraction(1, 2) + Fraction(1, 10**25)])
def test_marginals_give_the_exact_product(x):
    y = Fraction(2, 7)
    state = maxent(CredalSet(f"P(a) = {x}", f"P(b) <= {y}", atoms="a b"))
    assert state.row == (x * y, x * (1 - y), (1 - x) * y, (1 - x) * (1 - y))


def test_a_rational_near_miss_is_not_taken_for_the_answer():
    state = maxent(CredalSet("P(b | a) = 1/2 + 1e-40", atoms="a b"))
    assert isinstance(state["00"], Enclosure)


def test_an_irrational_point_takes_sentences_and_comparisons():
    beliefs = CredalSet("P(b | a) = 0.9", "P(c) = 0.6", atoms="a b c")
    point = most_entropic(beliefs)
    assert point.compare(beliefs).relation == "subset"
    assert beliefs.compare(point).relation == "superset"
    assert point == point.constrain("P(a) < 1/2")
    assert point.compare(revise(point, "a")).relation == "incomparable"
    conflict = point.constrain("P(a) < 1/2", "P(b) < 1/2").consistent().conflict
    assert [culprit.text for culprit in conflict[-2:]] == ["revise by true using maxent", "P(b) < 1/2"]
    with pytest.raises(Unknown):
        point.entails("P(c | a) = 0.6")
    with pytest.raises(Unknown):
        point.base()


def test_a_probability_too_small_for_any_fraction_is_still_enclosed():
    state = maxent(CredalSet("E([q] + 1e20*[r]) <= 1/12", atoms="q r"))
    assert state["01"].low == 0 < state["01"].high < Fraction(1, 10**100)
    assert state["10"].low <= Fraction(1, 12) <= state["10"].high
