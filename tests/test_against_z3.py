"""Random worksheets agree with Z3, and the checker accepts every answer."""

import pytest
import z3
from hypothesis import assume, given, note, settings
from hypothesis import strategies as st
from oracle import COMPARE, EXTREME, LARGE_SHAPES, SHAPES, Sentence, Step, models, satisfiable

from exact import CredalSet, NoAnswer, Worksheet

few = settings(max_examples=settings().max_examples // 4)


def beliefs_of(model):
    note(model.text)
    return Worksheet(model.text).beliefs


def check_bounds(model, quantity, evidence=("certified",)):
    (reply,) = Worksheet(model.text, queries=[quantity.text]).replies()
    note(f"{model.text}? {quantity.text}")
    assert reply.evidence in evidence
    conditions, mass = model.cone()
    unit = model.total(mass, quantity.payoff) == 1
    if isinstance(reply.value, NoAnswer):
        assert not satisfiable(*conditions, unit)
        assert not (reply.value.reason == "inconsistent" and model.consistent())
        return
    assert satisfiable(*conditions, unit)
    bounds, closure = reply.value, model.cone(closure=True)[0]
    for end, is_open, beyond in (
        (bounds.lower, bounds.lower_open, "<"),
        (bounds.upper, bounds.upper_open, ">"),
    ):
        excess = Sentence(quantity, "=", end).excess(mass)
        assert not satisfiable(*conditions, unit, COMPARE[beyond](excess))
        assert satisfiable(*closure, unit, excess == 0)
        assert satisfiable(*conditions, unit, excess == 0) == (not is_open)


@given(models(), st.data())
def test_bounds_and_open_ends(model, data):
    check_bounds(model, model.quantity(data.draw))


@given(models(numbers=EXTREME), st.data())
def test_bounds_where_floats_fail(model, data):
    check_bounds(model, model.quantity(data.draw))


@given(models(blocks=True), st.data())
def test_bounds_with_mass_hull_and_distort(model, data):
    check_bounds(model, model.quantity(data.draw), ("certified", "computed"))


@given(models([shape for shape in SHAPES if len(shape) < 3], blocks=True, most=3), st.data())
def test_base_and_vertices_with_mass_hull_and_distort(model, data):
    beliefs = beliefs_of(model)
    assume(model.consistent())
    assert model.admits(beliefs.consistent().witness)
    stated, quantity = CredalSet(*beliefs.base(), space=beliefs.space), model.quantity(data.draw).text
    assert stated == beliefs
    assert stated.vertices() == beliefs.vertices()
    again = "\n".join([*model.header, *stated.sentences])
    first, second = (next(Worksheet(text, queries=[quantity]).replies()) for text in (model.text, again))
    assert str(first.value) == str(second.value)


@few
@given(models(LARGE_SHAPES, EXTREME, most=8), st.data())
def test_bounds_by_column_generation(model, data):
    check_bounds(model, model.quantity(data.draw))


@given(models(numbers=EXTREME), st.data())
def test_entails_and_possible(model, data):
    sentence, beliefs = model.sentence(data.draw), beliefs_of(model)
    conditions, mass = model.cone()
    premises = [*conditions, model.total(mass, sentence.quantity.payoff) == 1]
    holds = COMPARE[sentence.relation](sentence.excess(mass))
    entails, possible = beliefs.entails(sentence.text), beliefs.possible(sentence.text)
    assert bool(entails) == (not satisfiable(*premises, z3.Not(holds)))
    assert bool(possible) == satisfiable(*premises, holds)
    assert entails.evidence == possible.evidence == "certified"
    assert (entails.witness is None, possible.witness is None) == (bool(entails), not possible)
    for witness, expected in ((entails.witness, False), (possible.witness, True)):
        if witness is not None:
            assert model.admits(witness)
            assert COMPARE[sentence.relation](sentence.excess(model.masses(witness))) == expected


@given(models(most=7), st.data())
def test_conflicts_are_minimal(model, data):
    model.lines += [model.sentence(data.draw) for _ in range(3)]
    answer = beliefs_of(model).consistent()
    assert answer.evidence == "certified"
    assert bool(answer) == model.consistent()
    if answer:
        assert model.admits(answer.witness)
        return
    numbers, last = [], len(model.header)
    for line in model.lines:
        last += line.text.count("\n") + 1
        numbers.append(last)
    blamed = {culprit.location.line for culprit in answer.conflict}

    def keeping(kept):
        return [
            line for line, n in zip(model.lines, numbers, strict=True) if n in kept or isinstance(line, Step)
        ]

    assert blamed
    assert not model.consistent(keeping(blamed))
    for line, number in zip(model.lines, numbers, strict=True):
        if number in blamed and not isinstance(line, Step):
            assert model.consistent(keeping(blamed - {number}))


@given(models())
def test_base_reads_back_and_has_nothing_redundant(model):
    beliefs = beliefs_of(model)
    if not model.consistent():
        with pytest.raises(NoAnswer):
            beliefs.base()
        return
    base = beliefs.base()
    note(base)
    assert CredalSet(*base, space=beliefs.space).compare(beliefs, using="z3").relation == "equal"
    for sentence in base:
        rest = CredalSet(*(other for other in base if other != sentence), space=beliefs.space)
        witness = rest.compare(beliefs).only_here
        assert witness is not None
        assert not model.admits(witness)


@pytest.mark.parametrize("few_worlds", [0, 8])
@given(models(most=3), st.data())
def test_compare(few_worlds, model, data):
    saved = list(model.lines)
    first = beliefs_of(model)
    model.lines = saved[: data.draw(st.integers(0, len(saved)))]
    model.lines += [data.draw(st.sampled_from([model.step, model.sentence]))(data.draw)]
    second = beliefs_of(model)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("exact.credal.inclusion.FEW_WORLDS", few_worlds)
        comparison = second.compare(first)
    assert comparison.relation == second.compare(first, using="z3").relation
    for witness, inside, outside in (
        (comparison.only_here, model.lines, saved),
        (comparison.only_there, saved, model.lines),
    ):
        if witness is not None:
            assert model.admits(witness, inside)
            assert not model.admits(witness, outside)
