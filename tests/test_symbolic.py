"""Symbolic claims prove only what is true of every real number, and cvc5 agrees."""

import operator
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from itertools import count, product

import pytest
from conftest import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st

from exact import (
    CredalSet,
    Space,
    Worksheet,
    assume,
    choices,
    claim,
    distributions,
    judge,
    lower_probabilities,
    rationals,
)
from exact.claims.loading import load_claims
from exact.core.numbers import least

X = rationals(denominator=2)


def verdict_on(function):
    return judge(claim("test", symbolic=True)(function))


@pytest.mark.parametrize(
    "function",
    [
        lambda x=X, y=X: x * y <= min(x, y) == least([x, y]),
        lambda x=X, y=X: x == y or abs(x - y) / (x - y) in (1, -1),
        lambda x=X, n=choices(1, 2, 3): x**n <= x,
        lambda x=X: assume(x) or 1 / x >= 1 > -1 / x,
        lambda x=X.where(lambda x: x < 1, "under 1"): x * x < 1,
    ],
)
def test_true_claims_are_proved(function):
    judgement = verdict_on(function)
    assert (judgement.verdict, judgement.evidence) == ("proved", "solver")
    assert "all real" in judgement.scope


@pytest.mark.parametrize(
    ("function", "witness"),
    [
        (lambda x=X: x != Fraction(3, 7), "# x = 3/7\n"),
        (lambda x=X: not bool(7 * x - 3 == 0), "# x = 3/7\n"),
        (lambda x=X: bool(7 * x - 3), "# x = 3/7\n"),
        (
            lambda x=distributions(space=Space(outcomes="a b c")): 7 * x["a"] != 1 or "c" in x.support,
            "# x = (1/7, 6/7, 0)\n",
        ),
        (lambda x=X: assume(x < 1) or 1 / (x - 1) != -7, "# x = 6/7\n"),
        (lambda x=X, n=choices(1, 2): n == 1 or x * 10**30 != 1, f"# x = 1/{10**30}\n# n = 2\n"),
    ],
)
def test_what_the_listed_cases_miss_is_refuted_in_rationals(function, witness):
    judgement = verdict_on(function)
    assert (judgement.verdict, judgement.witness, judgement.evidence) == ("refuted", witness, "computed")


def swallows(x=X):
    with suppress(TypeError):
        return float(x) != 0.25
    return True


RUNS = count()


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda x=X: assume(x > 1) or False, "met the hypotheses"),
        (lambda x=X: x not in {Fraction(1, 4)}, "cannot run on symbols"),
        (lambda x=X: x.denominator < 3, "cannot run on symbols"),
        (lambda x=X: x < 1.1, "cannot run on symbols"),
        (swallows, "cannot run on symbols"),
        (lambda x=X: bool(CredalSet(f"P(a) = {x}").consistent()), "cannot run on symbols"),
        (lambda x=X: x != Decimal("0.123"), "cannot run on symbols"),
        (lambda x=X: str(x) != "1/7", "cannot run on symbols"),
        (lambda p=distributions(atoms=1): "1/7" not in repr(p), "cannot run on symbols"),
        (lambda x=X: 1 / (3 * x - 1) != 0, "raised ZeroDivisionError: Fraction(1, 0), x = 1/3"),
        (lambda x=X: 2 * x * x != 1, "in rationals"),
        (lambda x=X: x < Fraction(1, 2 + next(RUNS)) or True, "same"),
    ],
)
def test_what_is_not_decided_is_unknown(function, reason):
    judgement = verdict_on(function)
    assert judgement.verdict == "unknown"
    assert reason in judgement.scope


def test_a_symbolic_witness_replays():
    judgement = verdict_on(
        lambda lower=lower_probabilities(monotone=2, denominator=1): lower("q") != Fraction(3, 7)
    )
    assert [reply.met for reply in Worksheet(judgement.witness).replies()] == [True]


OPERATIONS = [
    operator.add,
    operator.sub,
    operator.mul,
    min,
    lambda a, b: a / b if b else a,
    lambda a, b: least([a, b]),
]
expressions = st.recursive(
    st.sampled_from(["x", "y", Fraction(1), Fraction(-1, 2)]),
    lambda inner: st.tuples(st.sampled_from(OPERATIONS), inner, inner),
    max_leaves=4,
)


def evaluated(expression, values):
    if isinstance(expression, tuple):
        return expression[0](evaluated(expression[1], values), evaluated(expression[2], values))
    return values.get(expression, expression)


@settings(max_examples=settings().max_examples // 2)
@given(expressions, expressions, st.sampled_from([operator.le, operator.lt, operator.eq, operator.ge]))
def test_a_proof_is_never_contradicted_by_a_fine_grid(left, right, relation):
    def holds(x=X, y=X):
        return relation(evaluated(left, {"x": x, "y": y}), evaluated(right, {"x": x, "y": y}))

    verdict = judge(claim("test", symbolic=True, samples=0)(holds)).verdict
    assert verdict in ("proved", "refuted")
    assert verdict == "refuted" or all(
        holds(*values) for values in product(rationals(denominator=6).members(), repeat=2)
    )


# cvc5 is incomplete on polynomials, and each of these settles some problems that the other gives up on.
STRATEGIES = [{}, {"nl-ext": "full", "nl-ext-rbound": "true"}]


def cvc5_says(script):
    answers = (cvc5_answer(script, options) for options in STRATEGIES)
    return next((answer for answer in answers if answer in ("sat", "unsat")), "unknown")


def cvc5_answer(script, options):
    cvc5 = pytest.importorskip("cvc5")
    solver = cvc5.Solver(cvc5.TermManager())
    for option, value in (options | {"tlimit-per": "60000"}).items():
        solver.setOption(option, value)
    parser = cvc5.InputParser(solver)
    # Without the stated status, so that the answer is cvc5's own.
    text = "\n".join(line for line in script.splitlines() if ":status" not in line)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, text, "script")
    output = ""
    while not (command := parser.nextCommand()).isNull():
        output += command.invoke(solver, parser.getSymbolManager())
    return output.strip()


PROOFS = [
    each
    for path in sorted((ROOT / "proofs").glob("*/[0-9]*.py"))
    for each in load_claims(path)
    if each.symbolic and each.expected == "proved"
]


@pytest.mark.parametrize("proof", PROOFS, ids=lambda each: each.id)
def test_cvc5_rechecks_each_exported_proof(proof):
    (backing,) = judge(proof).backings
    hypotheses, *branches = backing.smtlib.split("(reset)\n")
    assert cvc5_says(hypotheses) == "sat"
    assert [cvc5_says(branch) for branch in branches] == ["unsat"] * len(branches)
