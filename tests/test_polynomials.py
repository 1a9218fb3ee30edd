"""Polynomial sentences mean what their definitions say."""

import json
import operator
from fractions import Fraction
from itertools import combinations
from unittest.mock import patch

import pytest
import z3
from conftest import ROOT
from hypothesis import assume, given, note, settings
from hypothesis import strategies as st
from oracle import SHAPES, linear, models

from exact import (
    CredalSet,
    InputError,
    NoAnswer,
    Unknown,
    Worksheet,
    best,
    choices,
    claim,
    judge,
    most_entropic,
    time_limit,
)
from exact.logic.writing import sentence_text

PRSAT = ROOT.parent / "shared" / "data" / "prsat" / "expected.json"
RELATIONS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, "!=": operator.ne, ">": operator.gt}
JOINS = {"and": z3.And, "or": z3.Or, "->": z3.Implies, "<->": operator.eq, "xor": z3.Xor}


def satisfiable(*conditions):
    solver = z3.Solver()
    solver.set(timeout=2000)
    result = solver.check(*conditions)
    assume(result != z3.unknown)
    return result == z3.sat


def quantity(model, draw, mass, presupposed, depth):
    if not depth or draw(st.booleans()):
        leaf = model.quantity(draw)
        bottom = z3.RealVal(0) + model.total(mass, list(leaf.payoff))
        presupposed.append(bottom > 0)
        return leaf.text, linear((c, mass[w]) for w, c in leaf.payoff.items()) / bottom
    (a, x), (b, y) = (quantity(model, draw, mass, presupposed, depth - 1) for _ in range(2))
    sign = draw(st.sampled_from("*/-"))
    presupposed += [y != 0] * (sign == "/")
    return f"({a} {sign} {b})", {"*": x * y, "/": x / y, "-": x - y}[sign]


def formula(model, draw, mass, presupposed, products, depth=1):
    if depth and draw(st.integers(0, 2)):
        (a, x), (b, y) = (formula(model, draw, mass, presupposed, products, depth - 1) for _ in range(2))
        word = draw(st.sampled_from(list(JOINS)))
        return f"not ({a}) {word} ({b})", JOINS[word](z3.Not(x), y)
    (text, value), relation = (
        quantity(model, draw, mass, presupposed, products),
        draw(st.sampled_from(list(RELATIONS))),
    )
    bound = draw(st.sampled_from(["0", "1/3", "1/2", "1"]))
    return f"not not {text} {relation} {bound}", RELATIONS[relation](value, z3.RealVal(bound))


@settings(max_examples=60)
@given(models(SHAPES[:3], most=2), st.data())
def test_decisions_agree_with_the_definitions(model, data):
    conditions, mass = model.cone()
    conditions.append(model.total(mass) == 1)
    (stated, premise), (asked, claim) = (formula(model, data.draw, mass, conditions, p) for p in (0, 1))
    note(f"{model.text}{stated}\n? {asked}")
    beliefs = Worksheet(f"{model.text}{stated}").beliefs
    possible, entails = beliefs.possible(asked), beliefs.entails(asked)
    assert possible == satisfiable(*conditions, premise, claim)
    assert entails != satisfiable(*conditions, premise, z3.Not(claim))
    # What is written reads back as a sentence that says the same.
    assert beliefs.possible(sentence_text(beliefs.space.any_sentence(asked))) == possible
    if possible and all(isinstance(p, Fraction) for p in possible.witness):
        assert possible.evidence == "certified"


@settings(max_examples=25)
@given(models(SHAPES[:3], most=2), st.data())
def test_cases_give_the_solvers_bounds(model, data):
    stated, _ = formula(model, data.draw, model.cone()[1], [], 0)
    sheet = f"{model.text}{stated}\n? {model.quantity(data.draw).text}"
    note(sheet)
    (by_cases,) = (reply.value for reply in Worksheet(sheet).replies())
    with patch("exact.credal.polynomial.MAX_CASES", 0):
        (by_solver,) = (reply.value for reply in Worksheet(sheet).replies())
    assert by_cases.reason == by_solver.reason if isinstance(by_cases, NoAnswer) else by_cases == by_solver


@pytest.mark.parametrize(
    "sheet",
    [
        "atoms a b; independent a, b; P(a or b) = 1; ? entails P(a) = 1 or P(b) = 1 expect true",
        "atoms a b; fact a or b; independent a, b; P(a) = 1/2; ? P(b) expect 1",
        "atoms a b; independent a, b; P(a and b) = 1/4; ? P(a or b) expect [3/4, 1]",
        "atoms a b c; independent a, b given c; ? entails P(a | b and not c) = P(a | not c) expect true",
        "atoms a b c; independent a, b given c = 1; ? entails P(a | b and not c) = P(a | not c) expect false",
        "atoms a b c; independent a, b given c; ? entails P(a | b) = P(a) expect false",
        "variable d: x y z; atoms a; independent d, a; P(d = x) = P(a); ? entails P(d = z | a) = P(d = z) expect true",
        "atoms a b; independent a, b; ? possible P(a) = 1/2 and P(a and b) = 1/8 expect true",
        "atoms a b; condition on a or b; independent a, b; P(a) = 1/2; ? P(b) expect 1",
        "atoms a b; P(a) < 1/4 or P(a) > 3/4; P(b | a) = 1; ? P(a) expect [0, 1]; ? possible P(a) = 1/2 expect false",
        "atoms a b; P(a)*P(b) > 1; ? P(a) expect inconsistent",
        "atoms a b; P(b) = 0; ? P(a)/P(b) expect undefined; ? entails P(a | b) > P(a) expect true",
        "atoms a b; P(a | b) != 1/2; ? P(b) expect (0, 1]",
        "atoms a; P(a) = (1/2)^2; ? E((1 + [a])^2) expect 7/4; ? -P(a)^-1 expect -4",
        "dependency s: a = (1/2, 1/2); dependency s: b given a = (1, 0), (1/2, 1/2); ? P(a | b)/P(a) expect 4/3",
    ],
)
def test_examples(sheet):
    assert all(reply.fine for reply in Worksheet(sheet.replace(";", "\n")).replies())


def test_a_conflict_is_minimal():
    answer = CredalSet("P(a | b) > P(a)", "P(c) = P(a)*P(a)", "P(b | a) < P(b)").consistent()
    assert ([c.text for c in answer.conflict], answer.evidence) == (
        ["P(a | b) > P(a)", "P(b | a) < P(b)"],
        "solver",
    )


def test_an_irrational_witness_has_a_closed_form(shell):
    (answer,) = shell.json("run", "-", "-qconsistent", stdin="P(a)*P(a) = 1/2")["answers"]
    low, high = map(Fraction, answer["witness"]["1"]["between"])
    assert (low**2 < Fraction(1, 2) < high**2, answer["evidence"]) == (True, "solver")
    assert "sqrt(2)" in answer["witness"]["1"]["exact"]


def test_an_enclosure_is_not_taken_for_a_number():
    acts = {"x": "[a]", "y": "1/2"}
    with pytest.raises(Unknown):
        best(CredalSet("P(a)^2 <= 1/2"), "maximax", acts=acts)
    assert list(best(most_entropic(CredalSet("P(b | a) = 0.9", atoms="a b")), "maximin", acts=acts)) == ["y"]


@pytest.mark.parametrize("k", [4, 5])
def test_independent_in_every_part_but_not_as_a_whole(k):
    def sentence(names, relation):
        return f"P({' and '.join(names)}) {relation} {'*'.join(f'P({name})' for name in names)}"

    names = "abcde"[:k]
    parts = [sentence(some, "=") for size in range(2, k) for some in combinations(names, size)]
    with time_limit(30):
        answer = CredalSet(*parts, sentence(names, "!=")).consistent()
    assert (bool(answer), answer.evidence) == (True, "certified")


@pytest.mark.skipif(not PRSAT.exists(), reason="PrSAT's files are absent")
def test_the_problems_of_prsat():
    for problem in json.loads(PRSAT.read_text(encoding="utf-8")):
        beliefs = Worksheet("\n".join(problem["constraints"]), name="a.prsat").beliefs
        if problem["regular"]:
            beliefs = beliefs.constrain(*(f"P({world}) > 0" for world in beliefs.space.worlds))
        assert (beliefs._engine.member is not None) == (problem["expected"] == "sat"), problem["name"]


def test_prsat_keeps_its_own_spellings_and_presuppositions(shell):
    text = "% a comment\r\nPr(A > B) = 1  % more\r\nPr(-A v (B <> C)) >= Pr(A /\\ B)^2\r\nPr(B | A) = 1\r\n"
    first, second = shell.json("run", shell.write("a.PRSAT", text), "-qP(A)", "-qP(A and not B)")["answers"]
    assert (first["value"]["lower_open"], second["value"]["upper"]) == (True, "0")
    with pytest.raises(InputError, match="free real variables"):
        Worksheet("Pr(A) = x", name="a.prsat")
    with pytest.raises(InputError, match="no percentage"):
        Worksheet("Pr(A) < 50%", name="a.prsat")
    (reply,) = Worksheet("Pr(A) = 1/2 v (Pr(A) = 1)", name="a.prsat", queries=["P(A)"]).replies()
    assert reply.value == ("1/2", 1)


def test_an_irrational_end_is_shown_in_closed_form(shell):
    text = shell("run", "-", stdin="P(a)^2 >= 1/2\n? P(a)\nP(a)^2 <= 1/2\n? P(a)").stdout
    assert "the lower end is exactly sqrt(2)/2" in text and "the value is exactly sqrt(2)/2" in text
    assert "upper end" not in text


def test_an_empty_set_is_not_blamed_on_conditions():
    assert CredalSet("P(a)^2 = 2").entails("P(a) = 1").notes == ("vacuously so: no distribution is left",)


def test_run_exports_what_z3_refuted(shell):
    sheet = "P(a)*P(b) >= 1/4\nP(a) <= 1/8\n? consistent"
    (answer,) = shell.json("run", "-", "--smtlib", "smt", stdin=sheet)["answers"]
    solver = z3.Solver()
    solver.from_file(str(shell.folder / answer["smtlib"]))
    assert solver.check() == z3.unsat


def test_a_sweep_is_the_solvers_word_if_any_case_is():
    @claim("half")
    def half(sentence=choices("P(a) <= 1/2", "P(a)^2 <= 1/4")):
        return bool(CredalSet(sentence).entails("P(a) <= 1/2"))

    judgement = judge(half, jobs=1)
    assert (judgement.verdict, judgement.evidence) == ("proved", "solver") and judgement.backings[0].smtlib


@pytest.mark.parametrize("sentence", ["P(a)^2 < 1/2", "P(a)^2 >= 1/2", "P(a)^2 = 1/2"])
def test_a_witness_with_an_irrational_bound_replays(sentence):
    @claim("vacuous")
    def vacuous(stated=choices(sentence)):
        return CredalSet(stated).probability("a") == (0, 1)

    replies = list(Worksheet(judge(vacuous, jobs=1).witness).replies())
    assert [reply.met for reply in replies] == [True]


def test_what_rests_on_the_solver_says_so():
    sheet = "atoms a b\nP(a)*P(b) >= 1/4\nact x = [a]\n? best maximin\n? table\nmajorize\n? P(a)"
    assert [reply.evidence for reply in Worksheet(sheet).replies()] == ["solver"] * 3
