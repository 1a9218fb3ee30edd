"""Junction trees and independent parts, where windows are smaller than the whole."""

import random
from contextlib import suppress
from fractions import Fraction
from itertools import count
from unittest.mock import patch

import pytest
from flint import fmpz_mat
from hypothesis import given, note, settings
from hypothesis import strategies as st
from oracle import worlds_by

from exact import CredalSet, Unknown, Worksheet, best, lex, time_limit
from exact.solve import lp
from exact.solve.search import _Tables
from exact.solve.sparse import Column, Factorisation


def banded(rng, atoms, sentences, band=3, slack=2):
    """Sentences of every linear kind on neighbouring atoms, nearly true of ten planted worlds."""
    planted = [[rng.random() < 0.5 for _ in range(atoms)] for _ in range(10)]

    def clause(start=None):
        start = rng.randrange(atoms - band + 1) if start is None else start
        literals = [(start + k, rng.random() < 0.5) for k in rng.sample(range(band), 2)]
        text = " or ".join(f"{'not ' * (not sign)}x{atom}" for atom, sign in literals)
        return text, {k for k, world in enumerate(planted) if any(world[a] == sign for a, sign in literals)}

    lines = ["atoms " + " ".join(f"x{i}" for i in range(atoms))]
    for _ in range(sentences):
        start = rng.randrange(atoms - band + 1)
        (a, holding), (b, given), kind = (
            clause(start),
            clause(rng.choice([start] * 9 + [None])),
            rng.randrange(8),
        )
        subject, value = [
            (f"P({a} | {b})", Fraction(len(holding & given), len(given) or 1)),
            (f"P({a}) - P({b})", Fraction(len(holding) - len(given), 10)),
            (f"P({a})", Fraction(len(holding), 10)),
        ][min(kind, 2)]
        relation, room = (
            rng.choice(["=", ">=", "<=", ">=", "<=", ">", "<"]),
            Fraction(rng.randint(slack - 2, 3), 20),
        )
        bound = value + room * ("<" in relation) - room * (">" in relation)
        lines.append(f"fact {a}" if len(holding) == 10 else f"{subject} {relation} {bound}")
    return lines, lambda: clause()[0]


@settings(max_examples=40)
@given(st.integers(0, 10**6))
def test_windows_agree_with_listing(seed):
    rng = random.Random(seed)
    lines, clause = banded(rng, 12, rng.randint(4, 24), slack=rng.choice([1, 3, 3]))
    queries = [
        f"? P({clause()})",
        f"? P({clause()} | {clause()})",
        "? consistent",
        f"? entails P({clause()}) > 1/5",
    ]
    step = f"{rng.choice(['revise by', 'condition on'])} {clause()}"
    sheet = "\n".join([*lines, *queries, f"P({clause()}) >= 1/3", queries[0], step, *queries[:2]])
    note(sheet)
    answers = []
    for source in ("listing", "tree"):
        with worlds_by(source):
            replies = list(Worksheet(sheet).replies())
            answers.append([(getattr(r.value, "reason", str(r.value)), r.evidence) for r in replies])
            if replies[2].value:
                # The worlds that marginals are spelt out as have those marginals.
                witness = replies[2].value.witness
                pinned = [f"P({world}) = {p}" for world, p in witness.support.items()]
    assert answers[0] == answers[1]
    assert (
        not replies[2].value or next(Worksheet("\n".join([*lines, *pinned, "? consistent"])).replies()).value
    )


@given(
    st.lists(
        st.lists(st.sampled_from([0, 0, 0, 1, -1, 2, 7]), min_size=6, max_size=6), min_size=1, max_size=7
    )
)
def test_sparse_elimination(dense):
    columns = {j: Column({i: x for i, x in enumerate(column) if x}) for j, column in enumerate(dense)}
    square = Factorisation(columns, range(6))
    assert len(square.columns) == fmpz_mat(dense).rank()
    right = list(range(1, len(square.rows) + 1))
    block = [[dense[j][i] for j in square.columns] for i in square.rows]
    for transposed, rows in ((False, block), (True, list(zip(*block, strict=True)))):
        solution, denominator = square.solve(right, transposed)
        assert [
            Fraction(sum(map(int.__mul__, row, solution, strict=False)), denominator) for row in rows
        ] == right


def test_a_far_sentence_counts_in_the_last_digit():
    links = (f"P(x{i + 1} | x{i}) in [0.9, 0.95]\nP(x{i + 1} | not x{i}) in [0.05, 0.2]" for i in range(120))
    low = high = Fraction(1)
    for _ in range(120):
        low, high = Fraction(1, 20) + Fraction(17, 20) * low, Fraction(1, 5) + Fraction(3, 4) * high
    bounds = CredalSet("P(x0) = 1", *links).probability("x120")
    assert (tuple(bounds), bounds.evidence) == ((low, high), "certified")


def test_dense_parts_are_solved_apart():
    rng, parts = random.Random(1), []
    for name in "abcd":
        lines, clause = banded(rng, 14, 60, band=14, slack=3)
        parts.append(("\n".join(lines).replace("x", name), f"P({clause()})".replace("x", name)))
    alone = [next(Worksheet(text, queries=[query]).replies()).value for text, query in parts[:2]]
    with patch("exact.solve.cliques.MAX_CLIQUE", 0):
        whole = Worksheet("\n".join(text for text, _ in parts), queries=[query for _, query in parts[:2]])
        assert [(reply.value, reply.evidence) for reply in whole.replies()] == [
            (x, "certified") for x in alone
        ]


def hierarchy(rng, classes):
    lines = ["atoms f0 f1 " + " ".join(f"c{i}" for i in range(classes))]
    lines += [f"fact c{i} -> c{rng.randrange(i)}" for i in range(1, classes)]
    for i in range(classes):
        for feature in ("f0", "f1"):
            low = rng.choice([0, 40, 70])
            lines.append(f"default P({feature} | c{i}) in [{low}%, {low + 30}%]")
    last = f"c{classes - 1}"
    return "\n".join([*lines, "? zpartition", f"? lex P(f0 | {last})", "? P(c1 | c0)", f"? P(f1 | {last})"])


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.sampled_from([0, 1, 12]))
def test_frugal_search_agrees_with_listing_whenever_it_gives_up(seed, rounds):
    sheet, answers = hierarchy(random.Random(seed), 6), []
    for source in ("listing", "frugal"):
        with worlds_by(source), patch("exact.solve.lp._FRUGAL_ROUNDS", rounds):
            answers.append([(str(reply.value), reply.evidence) for reply in Worksheet(sheet).replies()])
    assert answers[0] == answers[1]


def test_a_hierarchy_of_defaults_needs_no_tree():
    replies = Worksheet(hierarchy(random.Random(1), 22)).replies()
    with patch("exact.solve.layout.Junction", side_effect=AssertionError):
        assert [next(replies).evidence for _ in ("zpartition", "lex")] == ["certified"] * 2


def test_frugal_search_leaves_a_chain_to_the_tree():
    lines = [*(f"P(x{i + 1} | x{i}) >= 99/100" for i in range(99)), "P(x30) >= 7/10"]
    lines += [f"fact x{i} or x{i - 1} or x{i - 2}" for i in (40, 63, 72)]
    lines += ["fact x76 and x77 -> x78", "fact not (x82 and x83 and x84)", "fact x83 -> x84 or x85"]
    chain = Worksheet("\n".join(lines)).beliefs
    with patch(
        "exact.solve.search._Tables.proposals", autospec=True, side_effect=_Tables.proposals
    ) as searches:
        assert not chain.consistent()
    assert searches.call_count < 100


def test_defaults_and_decisions_ride_on_the_tree():
    chain = [f"P(x{i + 1} | x{i}) >= 99/100" for i in range(60)]
    beliefs = CredalSet(*chain, "default P(x3) <= 1/10", "default P(x30) >= 1/2")
    answer = lex(beliefs, "x1", given="x0")
    assert (str(answer), [c.text for c in answer.overridden]) == ("[99/100, 1]", ["default P(x3) <= 1/10"])
    assert list(best(beliefs, "maximal", acts={"near": "[x3]", "far": "[x31]"})) == ["far"]


def test_running_out_of_time_leaves_proven_bounds():
    lines, _ = banded(random.Random(2), 40, 90, band=40, slack=3)
    beliefs, query = Worksheet("\n".join([*lines, "P(x0) in [1/100, 99/100]"])).beliefs, "x0"
    with (
        patch("exact.solve.search.Search.cheap", side_effect=Unknown("out of time")),
        patch("exact.credal.linear.LinearEngine._member_allowing", return_value=None),
        time_limit(60),
        pytest.raises(Unknown) as raised,
    ):
        beliefs.probability(query)
    proven, tight = raised.value.proven, beliefs.probability(query)
    assert 0 < proven.lower <= tight.lower <= tight.upper <= proven.upper < 1


def test_a_wide_question_does_not_slow_later_ones():
    chain = [f"P(x{i + 1} | x{i}) >= 9/10" for i in range(23)]
    wide = " and ".join(f"x{i}" for i in range(0, 24, 2))
    for ask in (lambda b: b.probability(wide), lambda b: b.entails(f"P({wide}) <= 1/2")):
        beliefs = CredalSet("P(x0) = 1/2", *chain)
        assert ask(beliefs).evidence == "certified"
        with patch("exact.solve.search.Search.prepare", side_effect=AssertionError("searched")):
            assert str(beliefs.probability("x1")) == "[9/20, 1]"


def test_parts_that_a_question_joined_come_apart():
    beliefs = CredalSet(*(f"P(x{i}) in [1/4, 1/2]" for i in range(23)))
    assert str(beliefs.probability(" or ".join(f"x{i}" for i in range(21)))) == "[1/4, 1]"
    with patch("exact.solve.search.Search.prepare", side_effect=AssertionError("searched")):
        assert str(beliefs.probability("x1")) == "[1/4, 1/2]"
        assert max(len(table.axes) for table in beliefs._engine._hint.tables) == 1


def test_what_a_revision_rules_out_is_certified():
    sheet = "P(a) >= 1/2\nP(b) >= 1/2\nP(c) >= 1/2\nrevise by a\n? P(not a and b)"
    with worlds_by("parts"):
        (reply,) = Worksheet(sheet).replies()
        assert (str(reply.value), reply.evidence) == ("0", "certified")


def test_a_witness_is_listed_if_its_marginals_miss_an_event():
    # The last sentence's terms cancel, so nothing ties a to d.
    lines = [*(f"P({atom}) >= 1/2" for atom in "abcd"), "P(true | a or d) = 1"]
    with worlds_by("parts"):
        by_marginals, by_worlds = (CredalSet(*each).consistent().certificate for each in (lines[:-1], lines))
    assert "marginals" in by_marginals["evidence"]["witness"]
    assert "world" in by_worlds["evidence"]["witness"][0]


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(0, 12))
def test_work_that_was_cut_short_does_no_harm(seed, allowed):
    rng = random.Random(seed)
    lines, clause = banded(rng, 12, 16, slack=3)
    sheet, first, second, solve = "\n".join(lines), clause(), clause(), lp._solve
    calls = count()

    def failing(*arguments):
        if next(calls) == allowed:
            raise Unknown("out of time")
        return solve(*arguments)

    expected = Worksheet(sheet).beliefs.probability(second)
    with worlds_by("tree"):
        beliefs = Worksheet(sheet).beliefs
        with patch("exact.solve.lp._solve", failing), suppress(Unknown):
            beliefs.probability(f"({first}) and ({second})")
        found = beliefs.probability(second)
        assert (found, found.evidence) == (expected, "certified")
