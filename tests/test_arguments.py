"""Each printed derivation adds up; conflicts and repairs agree with brute force."""

import csv
import re
from fractions import Fraction
from itertools import combinations

import click
import pytest
from conftest import ROOT
from hypothesis import given, note, settings
from hypothesis import strategies as st
from oracle import Mixture, Sentence, Step, linear, models, satisfiable, worlds_by

from exact import CredalSet, Space, Worksheet, conflicts, repair, why
from exact.render.data import reply_data
from exact.render.text import reply_text

TWEETY = ROOT.parent / "shared" / "data" / "tweety"
ROW = re.compile(r"^ +(?:(\S+) times|add up to) +(.*?) ([<>]=?) (\S+)(?:  +(.*))?$", re.MULTILINE)


def excess(space, left, relation, right):
    """Return, world by world, what an inequality says is not negative."""
    gamble = () if left == "0" else space.sentence(f"{left} >= 0").assessments[0].gamble
    values = (
        sum(c for c, e in gamble if space.grid.mask(e) >> w & 1) - Fraction(right) for w in space.grid.worlds
    )
    return [-value if "<" in relation else value for value in values]


def add_up(text, space, sheet):
    """Check each sum in a printed answer, and that its rows hold. Return what each sum says."""
    total, strict, sums = [0] * len(space.worlds), False, []
    for times, left, relation, right, origin in ROW.findall(text):
        row = excess(space, left, relation, right)
        if not times:
            assert total == row
            assert strict or "=" in relation
            sums.append((row, relation))
            total, strict = [0] * len(row), False
            continue
        assert Fraction(times) > 0
        if origin == "always":
            assert min(row) >= 0 and ("=" in relation or min(row) > 0)
        elif origin.startswith("line") and not re.search("revise|condition|mass|hull", sheet):
            stated = sheet.splitlines()[int(re.match(r"line (\d+)", origin)[1]) - 1]
            assert CredalSet(stated, space=space).entails(
                f"{left} {relation} {right}".replace("0 ", "P(false) ", left == "0")
            )
        total, strict = (
            [t + Fraction(times) * x for t, x in zip(total, row, strict=True)],
            strict or "=" not in relation,
        )
    return sums


@given(models(blocks=True), st.sampled_from(["listing", "listing", "tree"]), st.data())
def test_each_printed_derivation_adds_up(model, source, data):
    model.lines = [line for line in model.lines if isinstance(line, Sentence | Step | Mixture)]
    if any(isinstance(line, Mixture) or " to " in line.text for line in model.lines):
        source = "listing"
    quantity, sentence = model.quantity(data.draw), model.sentence(data.draw).text
    queries = [
        f"why {quantity.text}",
        "why consistent",
        f"why entails {sentence}",
        f"why possible {sentence}",
    ]
    note(f"{model.text}{queries}")
    space = Worksheet("\n".join(model.header)).space
    with worlds_by(source):
        replies = list(Worksheet(model.text, queries=queries).replies())
        texts = [click.unstyle(reply_text(reply, (), "<text>")) for reply in replies]
    bounds, consistent, entails, possible = (add_up(text, space, model.text) for text in texts)
    for reply, sums in ((replies[1], consistent), (replies[3], possible)):
        # A contradiction says that a negative constant is not, or that zero is positive.
        assert bool(reply.value) or [
            max(row) < 0 or (not any(row) and sign == ">") for row, sign in sums
        ] == [True]
    assert bool(entails) == bool(replies[2].value)
    if not isinstance(replies[0].value, Exception):
        assert ["=" not in relation for _, relation in bounds] == [
            replies[0].value.lower_open,
            replies[0].value.upper_open,
        ]
        if not any(isinstance(line, Step) for line in model.lines):
            for (row, _), end, sign in zip(bounds, replies[0].value, (1, -1), strict=True):
                assert row == [
                    sign * (quantity.payoff[w] - end) if w in quantity.payoff else 0 for w in model.worlds
                ]
    assert all(reply_data(reply, "<text>")["derivation"] for reply in replies)


def test_the_fewest_lines_are_used():
    detour = ["P(b) >= 3/4", "P(a | b) >= 2/3"]
    for lines in ([*detour, "P(a) >= 1/2"], ["P(a) >= 1/2", *detour]):
        lower, _ = why(CredalSet(*lines), "P(a)").derivations
        assert [premise.stated for premise in lower.premises] == ["P(a) >= 1/2"]


def test_what_overrode_a_default():
    lines = ["default P(fly | bird) >= 0.9", "default P(wings | bird) = 1", "default P(fly | penguin) = 0"]
    overridden, _, upper = why(CredalSet(*lines, facts="penguin -> bird"), "lex P(fly | penguin)").derivations
    assert overridden.conclusion == "default P(fly | bird) >= 9/10"
    assert [rival.text for rival in overridden.rivals] == ["penguin is taken as certain", lines[2]]
    assert upper.conclusion == "P(fly | penguin) <= 0"


def test_why_says_what_the_rule_makes_of_each_choice():
    reply = why(CredalSet("P(a) >= 0.6"), "best maximin", acts={"x": "[a]", "y": "[not a]"})
    assert [each.title for each in reply.derivations if not each.total] == [
        "choice x is in",
        "choice y is out",
    ]
    assert reply.derivations[-1].conclusion == "its lower expectation is 0, against 3/5 for x"


def test_what_has_no_derivation_says_so():
    reply = why(CredalSet("independent a, b", "P(a) = 1/2", atoms="a b"), "P(a and b)")
    assert (str(reply.value), reply.derivations, "no derivation" in reply.notes[-1]) == ("[0, 1/2]", (), True)


@pytest.mark.parametrize("query", ["vertices", "lex entails P(a) > 0", "when P(a) >= e", "E(e*[a])"])
def test_why_keeps_the_value_of_any_query(query):
    plain, explained = Worksheet("atoms a\nparameter e in [0, 1]", queries=[query, f"why {query}"]).replies()
    assert (str(explained.value), explained.derivations) == (str(plain.value), ())
    assert "no derivation" in explained.notes[-1]


@pytest.mark.parametrize(
    ("lines", "query", "sums"),
    [
        ("P(a) in [0.6, 0.8]\nP(a or b) <= 0.7", "coherent", ["P(a) <= 7/10"]),
        ("P(a) >= 0.6\nact x = [a]\nact y = [b]", "best maximin among x", ["P(a) >= 3/5", "P(a) <= 1"]),
        ("default P(a) >= 0.6\ninn: P(b) = 1\nutility [a]", "best maximin", ["P(a) >= 3/5", "P(a) <= 1"]),
        (
            "P(a) >= 0.6\nP(a) <= 0.5",
            "vertices",
            ["whatever happens, these bets together lose at least 1/10"],
        ),
        ("parameter e in [0, 1]\nP(a) >= 0.6", "P(a)", ["P(a) >= 3/5", "P(a) <= 1"]),
    ],
)
def test_why_of_choices_corrections_and_empty_sets(lines, query, sums):
    sheet = Worksheet(text := f"atoms a b\n{lines}\n? why {query}")
    (reply,) = sheet.replies()
    assert [each.conclusion for each in reply.derivations if each.total] == sums
    printed = click.unstyle(reply_text(reply, (), "<text>"))
    assert len(add_up(printed, sheet.space, text)) == len(sums)


@settings(max_examples=60)
@given(models(steps=False, most=1), st.sampled_from(["listing", "tree"]), st.data())
def test_conflicts_and_repair(model, source, data):
    model.lines = [model.sentence(data.draw) for _ in range(data.draw(st.integers(2, 5)))]
    note(model.text)
    with worlds_by(source):
        beliefs = Worksheet(model.text).beliefs
        found, repaired = conflicts(beliefs), repair(beliefs)
    numbers = range(len(model.lines))
    subsets = (set(some) for size in numbers for some in combinations(numbers, size + 1))
    failing = [some for some in subsets if not model.consistent([model.lines[i] for i in some])]
    lines = [{culprit.location.line - len(model.header) - 1 for culprit in conflict} for conflict in found]
    assert lines == [some for some in failing if not any(other < some for other in failing)]
    assert Worksheet("\n".join([*model.header, *repaired.sentences])).beliefs.consistent()
    conditions, mass = model.cone(lines=[])
    slacks = [model.fresh() for _ in model.lines]
    for line, slack in zip(model.lines, slacks, strict=True):
        signs = [-1] if "<" in line.relation else [1] if ">" in line.relation else [1, -1]
        conditions += [slack >= 0, *(linear([(sign, line.excess(mass)), (1, slack)]) >= 0 for sign in signs)]
    over = linear([(-1, repaired.cost), *((1, slack) for slack in slacks)])
    assert satisfiable(*conditions, model.total(mass) == 1, over == 0)
    assert not satisfiable(*conditions, model.total(mass) == 1, over < 0)


def test_a_presupposition_does_not_survive_its_repair():
    repaired = repair(CredalSet("P(a | b) >= 1/2 and P(c | b) >= 1/2", "2*P(b) = 0"))
    assert repaired.cost == 0
    assert CredalSet(*repaired.sentences, space=Space(atoms="a b c")).consistent()


@pytest.mark.skipif(not TWEETY.is_dir(), reason="TweetyProject's files are absent")
def test_the_costs_of_tweety(shell):
    with (TWEETY / "expected.tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            (answer,) = shell.json("run", TWEETY / row["file"], "-qrepair")["answers"]
            assert answer["value"]["cost"] == row["exact_L1"]
