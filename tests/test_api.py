"""The Python API's own manners."""

import pickle
from fractions import Fraction
from pathlib import Path

import pytest

from exact import (
    CredalSet,
    Distance,
    Distribution,
    Inconsistent,
    InputError,
    Space,
    Undefined,
    Unknown,
    Worksheet,
    belief_bases,
    best,
    boundary,
    distributions,
    image,
    judge,
    max_asap,
    rationals,
    revise,
    time_limit,
    why,
)

QR = Space(atoms="q r")


def test_bounds_are_fractions_that_unpack_and_pickle():
    bounds = revise(CredalSet("P(q) >= 0.6", atoms="q r"), "q xor r").probability("q and not r")
    assert [type(end) for end in bounds] == [Fraction, Fraction]
    assert bounds == (Fraction(3, 10), 1) and bounds == (0.3, 1)
    assert CredalSet("P(q) > 0").probability("q") != (0, 1)
    copy = pickle.loads(pickle.dumps(bounds))
    assert (copy, copy.evidence, copy.certificate) == (bounds, "certified", bounds.certificate)


def test_no_answer_raises_with_its_grounds():
    with pytest.raises(Inconsistent) as caught:
        CredalSet("P(a) > 1").probability("a")
    assert caught.value.grounds.conflict[0].text == "P(a) > 1"
    with pytest.raises(Undefined):
        CredalSet("P(a) = 0").probability("a", given="a")
    with pytest.raises(Undefined):
        image(Distribution([1, 0, 0, 0], QR), "false")


def test_a_set_survives_a_timeout():
    beliefs = CredalSet("P(a) >= 1/2", atoms="a b")
    with pytest.raises(Unknown), time_limit(0):
        beliefs.vertices()
    assert len(beliefs.vertices()) == 6


def test_declarations_as_keywords():
    beliefs = CredalSet(
        "P(win) >= 1/2\n# a comment\nP(a) = 0",
        atoms=["a"],
        variables={"door": [1, 2], "pick": "1, 2"},
        facts=["door = 1"],
        definitions={"win": "pick = door"},
    )
    assert beliefs.space.worlds == ("1,1,1", "1,1,2", "0,1,1", "0,1,2")
    assert Distribution({"0,1,1": 0.6, "0,1,2": "40%"}, beliefs.space) in beliefs
    assert Distribution({"0,1,2": 1}, beliefs.space) not in beliefs
    assert CredalSet("P(d) = 1", facts="b -> c", definitions={"d": "a and b"}).probability("c") == (1, 1)


def test_a_distribution_as_a_set():
    state = Distribution("0.3 0.3 0.2 0.2", QR)
    assert revise(CredalSet.of(state), "q xor r").vertices() == (image(state, "q xor r"),)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Distribution([1 / 3, 2 / 3, 0, 0], QR), '"1/3"'),
        (lambda: Distribution([float("nan"), 1, 0, 0], QR), "not a number"),
        (lambda: Distribution("1 0 0", QR), "3 numbers for 4 worlds"),
        (lambda: Distribution("1 1 0 0", QR), "sum to 2"),
        (lambda: Distribution("2 -1 0 0", QR), "negative"),
        (lambda: Distance(pairs={("11", "10"): 1, ("10", "11"): 2}), "already 1"),
        (lambda: revise(CredalSet(space=QR), "q", distance=Distance(weights={"z": 1})), "no variable 'z'"),
        (lambda: revise(CredalSet(space=QR), "q", using="maxnet"), "maxent"),
        (lambda: max_asap(CredalSet(space=QR), "11 10"), "each possible world once"),
        (lambda: boundary(CredalSet("P(a) = 1")), "none are declared"),
        (lambda: CredalSet(space=QR).compare(CredalSet(atoms="r q")), "different worlds"),
        (lambda: CredalSet(space=QR) == CredalSet(atoms="r q"), "different worlds"),
        (lambda: revise(CredalSet(space=QR), "q", distance={"q": 2}), "expected a Distance"),
        (lambda: revise("P(q) = 1", "q"), "expected a CredalSet"),
        (lambda: (1, 0, 0, 0) in CredalSet(space=QR), "expected a Distribution"),
        (lambda: CredalSet(["P(a) = 1"]), "unpack"),
        (lambda: CredalSet(space=QR).probability(3), "expected a string"),
        (lambda: Worksheet(Path("beliefs.exact")), "Worksheet.open"),
        (lambda: Worksheet("atoms a", queries=[1]), "expected a str"),
        (lambda: judge(lambda: True), "@claim"),
        (lambda: best(CredalSet(space=QR), "maximin", acts={1: "[q]"}), "name of an act"),
        (lambda: why(CredalSet(space=QR), "best maximin", acts=["[q]"]), "expected a Mapping"),
        (lambda: rationals(denominator="4"), "denominators up to '4'"),
        (lambda: distributions(denominator=0), "denominator=0"),
        (lambda: belief_bases(sentences=-1), "sentences=-1"),
    ],
)
def test_mistakes_are_explained(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()


def test_what_has_no_truth_value_refuses_one():
    beliefs = CredalSet(space=QR)
    for value in (beliefs, beliefs.compare(beliefs)):
        with pytest.raises(TypeError):
            bool(value)
