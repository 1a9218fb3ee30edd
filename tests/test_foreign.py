"""PSAT instances and Tweety's conditionals mean what they do in their own tools."""

import csv
from fractions import Fraction

import pytest
from conftest import ROOT

from exact import InputError, Worksheet

DATA = ROOT.parent / "shared" / "data"
PCNF = "c a remark\np pcnf 3 2 2 2\na 1 0.25\na 2 0.5\n1 -2 3 0\n-1 2 0\n"
PCL = "(fly|bird)[0.9]\n(bird)[0.5d]\n"


def expected(folder):
    path = DATA / folder / "expected.tsv"
    if not path.exists():
        pytest.skip("the shared data are absent")
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


def value(text, name, query):
    (reply,) = Worksheet(text, name=name, queries=[query]).replies()
    return reply.value


@pytest.mark.parametrize(
    "text", [PCNF, PCNF.replace("\n", "\r\n"), PCNF.replace("-2 3 0\n", "-2\n3 0 "), PCNF + "%\n0\n"]
)
def test_clauses_are_certain_and_atoms_have_their_probabilities(text):
    assert value(text, "a.pcnf", "P(x3)") == ("1/4", 1)


def test_an_empty_clause_leaves_no_distribution():
    assert not value("p pcnf 1 1 0 2\n0\n", "a.pcnf", "consistent")


@pytest.mark.parametrize(
    ("text", "query", "bounds"),
    [
        (PCL, "P(fly)", ("9/20", "19/20")),
        ("(a || b && !c)[0]", "P(a)", (0, 0)),
        ("(a => b)[0.25] // a remark", "P(a and not b)", ("3/4", "3/4")),
        ("(a <=> b)[1e-1]", "P(a xor b)", ("9/10", "9/10")),
        ("(a ^^ b | +)[1]", "P(a and b)", (0, 0)),
    ],
)
def test_tweetys_spellings(text, query, bounds):
    assert value(text, "a.pcl", query) == bounds


@pytest.mark.parametrize(
    ("name", "text", "line", "problem"),
    [
        ("a.pcnf", "", 1, "no header"),
        ("a.pcnf", "1 0\n", 1, "before the header"),
        ("a.pcnf", "p cnf 1 1\n1 0\n", 1, "malformed"),
        ("a.pcnf", PCNF.removesuffix("0\n"), 6, "no 0 at its end"),
        ("a.pcnf", PCNF.removesuffix("-1 2 0\n"), 2, "promises 2 clauses"),
        ("a.pcnf", PCNF.replace("-2 3", "-2 4"), 5, "from -3 to 3"),
        ("a.pcnf", PCNF.replace("0.25", "1.25"), 3, "no atom with a probability"),
        ("a.pcl", PCL + "(a)[1.5]", 3, "no probability"),
        ("a.pcl", PCL + "(a)[-0.5]", 3, "negative"),
        ("a.pcl", PCL + "(a)[0,5]", 3, ","),
        ("a.pcl", PCL + "(a|b)", 3, "\\["),
    ],
)
def test_a_broken_file_is_refused_at_its_line(name, text, line, problem):
    with pytest.raises(InputError, match=problem) as refusal:
        Worksheet(text, name=name)
    assert refusal.value.location.line == line


def test_each_psat_instance_gets_its_verdict():
    rows = expected("psat")
    assert {row["file"] for row in rows} == {path.name for path in (DATA / "psat").glob("*.pcnf")}
    for row in rows:
        beliefs = Worksheet((DATA / "psat" / row["file"]).read_text(), name=row["file"]).beliefs
        assert ("unsat" if beliefs._engine.member is None else "sat") == row["exact"], row["file"]


def test_tweetys_bases_are_consistent_just_when_nothing_is_violated():
    for row in expected("tweety"):
        text = (DATA / "tweety" / row["file"]).read_text()
        assert value(text, row["file"], "consistent") == (Fraction(row["exact_L1"]) == 0), row["file"]
