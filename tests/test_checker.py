"""Each rule of the checker stops a forgery that has a fresh digest, and its statements say what was proved."""

import ast
import copy
import json
import re
import shutil
import subprocess
import sys
import traceback
from contextlib import nullcontext, redirect_stderr, redirect_stdout, suppress
from fractions import Fraction
from functools import reduce
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pytest
from oracle import worlds_by

import exact.verify as checker
from exact import Worksheet

STORED = Path(__file__).parent / "stored"
SHEETS = sorted(STORED.glob("*.exact"))
# Forgeries start from what is stored, so that they do not depend on which proof the search finds.
KEPT = {
    name: json.loads(line)
    for sheet in SHEETS
    for name, line in zip(
        re.findall(r"(?m)^\?.* as (\S+)$", sheet.read_text()),
        sheet.with_suffix(".jsonl").read_text().splitlines(),
        strict=True,
    )
}


def changed(certificate, *edits, reseal=True):
    """Apply edits, each a path and a new value or a function of the old one."""
    forged = copy.copy(certificate)
    for path, value in zip(edits[::2], edits[1::2], strict=True):
        *parents, last = (
            (int(k) if k.lstrip("-").isdigit() else k for k in path.split("."))
            if isinstance(path, str)
            else path
        )
        holder = forged
        for key in parents:
            holder[key] = copy.copy(holder[key])
            holder = holder[key]
        holder[last] = value(holder[last]) if callable(value) else value
    return forged | {"digest": checker.digest(forged)} if reseal else forged


def nodes(data, path=()):
    if isinstance(data, dict | list):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield (*path, key), value
            yield from nodes(value, (*path, key))


def said(event, relation, bound, given=("and",)):
    return {"gamble": [["1", event]], "given": list(given), "relation": relation, "bound": bound}


def plus(*more):
    return lambda old: [*old, *more]


def point(*world):
    return [{"world": list(world), "probability": "1"}]


Q, NOT_Q = ["in", "q", ["1"]], ["not", ["in", "q", ["1"]]]
TRUE, NOT_S = ["and"], ["in", "s", ["0"]]
JUNK = [None, True, 1, 1.0, "", {}, [], [[]]]

FORGERIES = [
    ("not a certificate", "closed", "format", "other"),
    ("version is unknown", "closed", "version", 2),
    ("version is unknown", "closed", "version", True),
    ("conclusion is unknown", "closed", "conclusion.kind", "true"),
    ("exactly the fields", "closed", "evidence.lower", lambda end: end | {"member": end["witness"]}),
    ("true or false", "closed", "conclusion.lower_open", 0),
    ("printable name", "closed", "problem.variables.0.name", "q\x1b[2J"),
    ("printable name", "closed", "problem.variables.0.values.0", 'q"'),
    ("needs values", "closed", "problem.variables.0.values", []),
    ("not positive", "member", "evidence.witness", plus({"world": ["0", "0", "0"], "probability": "0"})),
    (
        "breaks a sentence",
        "member",
        "problem.lines",
        plus({"revise": ["or"], "weights": ["1"] * 3, "pairs": []}),
    ),
    ("a number such as", "closed", "conclusion.lower", "0.3"),
    ("lowest terms", "closed", "conclusion.lower", "6/20"),
    ("too long", "closed", "conclusion.lower", "1" * 100_001),
    ("in quotes", "closed", "conclusion.upper", 1),
    ("lowest terms", "closed", "conclusion.upper", "1/1"),
    ("all different", "closed", "problem.variables.0.values", ["1", "1"]),
    ("same name", "closed", "problem.variables.1.name", "q"),
    ("variable is not declared", "closed", "conclusion.given", ["in", "z", ["1"]]),
    ("value is not declared", "closed", "conclusion.given", ["in", "q", ["2"]]),
    ("not declared", "closed", "evidence.lower.witness", point("1", "1", "2")),
    ("not declared", "member", "evidence.witness", point("1", 0, "0")),
    ("event is empty", "closed", "conclusion.given", []),
    ("connective is unknown", "closed", "conclusion.given", ["nand", Q, Q]),
    ("list of 1 items", "closed", "conclusion.given", ["not", Q, Q]),
    ("relation is unknown", "closed", "problem.lines.0.sentence.0.relation", "!="),
    ("sentence is empty", "entailed", "conclusion.sentence", []),
    ("not an object", "closed", "problem.lines.0", "sentence"),
    ("breaks a fact", "member", "evidence.witness", point("1", "0", "1")),
    ("does not sum to 1", "member", "evidence.witness", lambda witness: witness * 2),
    (
        "not positive",
        "member",
        "evidence.witness",
        [{"world": ["1", "1", "1"], "probability": "2"}, {"world": ["0", "0", "0"], "probability": "-1"}],
    ),
    ("breaks a sentence", "member", "evidence.witness", point("0", "0", "0")),
    ("breaks a sentence", "member", "problem.lines", lambda lines: [*lines, {"condition": ["or"]}]),
    ("distance is not positive", "revised", "problem.lines.1.weights.0", "0"),
    ("distance is not positive", "paired", "problem.lines.1.pairs.0.2", "-1"),
    ("breaks a fact", "paired", "problem.lines.1.pairs.0.0", ["0", "0", "1"]),
    ("pair of worlds is repeated", "paired", "problem.lines.1.pairs.0.0", ["0", "0", "0"]),
    ("pair of worlds is repeated", "paired", "problem.lines.1.pairs", lambda pairs: pairs * 2),
    # A bound that is true but not tight, and one that is attained but no bound.
    ("breaks a sentence", "closed", "conclusion.lower", "1/2"),
    ("fail in some world", "closed", "conclusion.lower", "1", "evidence.lower.witness", point("1", "1", "1")),
    ("fail in some world", "revised", "problem.lines.1.revise", NOT_Q),
    ("negative multiplier", "closed", "evidence.upper.multipliers.0", "-1"),
    ("list of 1 items", "closed", "evidence.upper.multipliers", []),
    # An end is called open when it is attained, and closed when it is not.
    (
        "open end uses no strict",
        "closed",
        "conclusion.lower_open",
        True,
        "evidence.lower",
        lambda end: end | {"member": end["witness"]},
    ),
    (
        "breaks a sentence",
        "open",
        "conclusion.lower_open",
        False,
        "evidence.lower",
        lambda end: {"multipliers": end["multipliers"], "witness": end["witness"]},
    ),
    ("breaks a sentence", "open", "evidence.lower.member", point("0", "0", "0")),
    ("breaks a sentence", "open", "evidence.lower.member", point("0", "1", "0")),
    # An open end's witness is outside the closure: beyond an inequality, and off an equation.
    (
        "breaks a sentence",
        "open",
        "conclusion.lower",
        "-1",
        "evidence.lower.witness",
        point("0", "1", "0"),
    ),
    (
        "breaks a sentence",
        "open",
        "problem.lines",
        plus({"sentence": [said(NOT_S, "=", "0")]}),
        "evidence.lower.multipliers",
        plus("0"),
    ),
    # A form is zero wherever its condition is impossible.
    (
        "condition is impossible",
        "closed",
        "conclusion.given",
        NOT_S,
        "conclusion.lower",
        "-1",
        "evidence",
        {
            "lower": {"multipliers": ["0"], "witness": point("1", "1", "1")},
            "upper": {"multipliers": ["0"], "witness": point("1", "1", "0")},
        },
    ),
    ("does not settle", "allowed", "conclusion.sentence", plus(said(Q, "<", "0"))),
    ("uses no strict inequality", "entailed", "evidence.refutations.0", lambda ys: ["0"] * len(ys)),
    ("list of 2 items", "entailed", "conclusion.sentence.0.relation", "="),
    ("does not settle", "not-entailed", "evidence.witness", point("1", "1", "1")),
    ("does not settle", "allowed", "conclusion.sentence.0.relation", ">"),
    ("condition is impossible", "allowed", "conclusion.sentence.0.given", ["or"]),
    ("fail in some world", "undefined", "conclusion.sentence.0.gamble.0.1", TRUE),
    ("sentence twice", "conflict", "conclusion.conflict", lambda lines: lines * 2),
    ("conflict is no sentence", "conflict", "conclusion.conflict.0", 9),
    ("fail in some world", "conflict", "problem.lines.0.sentence.0.bound", "0"),
    ("breaks a sentence", "conflict", "evidence.without", lambda witnesses: witnesses[::-1]),
]


def made_plain(line):
    return {"sentence": line["default"]}


def ranked(layers, proofs):
    return "conclusion.layers", layers, "evidence.layers", proofs


FIRST, SECOND = KEPT["layers"]["evidence"]["layers"]
# A penguin that does not fly, with the defaults about birds both overridden.
WINGLESS = {"multipliers": ["0", "0"], "witness": point("1", "1", "0", "0")}

FORGED_DEFAULTS = [
    # The `default` line.
    ("default comes after a step", "plain", "problem.lines", lambda lines: [{"condition": TRUE}, *lines]),
    ("exactly the fields", "plain", "problem.lines.0", lambda line: line | made_plain(line)),
    ("sentence is empty", "layers", "problem.lines.0.default", []),
    ("breaks a sentence", "plain", "evidence.lower.witness", point("1", "0", "0", "1")),
    # A partition has each default once, and nothing else.
    ("out of place", "layers", "conclusion.layers.1", [3]),
    ("out of place", "layers", "conclusion.layers.1", [1, 2]),
    ("out of place", "layers", "conclusion.layers.0", [0, True]),
    ("listed twice", "layers", "conclusion.layers.1", [2, 2]),
    ("layer is empty", "layers", *ranked([[0, 1], [2], []], [FIRST, SECOND, []])),
    ("in no layer", "layers", *ranked([[0, 1]], [FIRST])),
    ("list of 2 items", "layers", "evidence.layers", [FIRST]),
    ("list of 1 items", "layers", "evidence.layers.1", []),
    # A witness is not certain of the condition; a default is ranked too low.
    ("breaks a sentence", "layers", "evidence.layers.0.0.witness", point("0", "0", "0", "0")),
    ("breaks a sentence", "layers", *ranked([[0, 1, 2]], [[*FIRST, {"witness": SECOND[0]["witness"]}]])),
    # A default is ranked too high: without a conflict, with a false one, and with one from two layers below.
    ("exactly the fields", "layers", *ranked([[0], [1], [2]], [FIRST, FIRST, SECOND])),
    ("fail in some world", "layers", *ranked([[0], [1], [2]], [FIRST, [SECOND[0] | FIRST[0]], SECOND])),
    (
        "out of place",
        "layers",
        "problem.lines",
        lambda lines: [*lines, lines[2]],
        *ranked([[0, 1], [2], [3]], [FIRST, SECOND, SECOND]),
    ),
    ("uses no strict", "layers", "evidence.layers.1.0.conflict.multipliers", ["0"] * 4),
    # No partition.
    ("no default is named", "stuck", "conclusion.defaults", [], "evidence.conflicts", []),
    ("out of place", "stuck", "conclusion.defaults", [2]),
    ("out of place", "stuck", "problem.lines.3", made_plain),
    ("list of 2 items", "stuck", "conclusion.defaults", [0, 2, 3]),
    ("fail in some world", "stuck", "problem.lines.3.default.0.bound", "1/10"),
    # Lexicographic bounds rest on a true partition, and on true conflicts.
    ("in no layer", "lex", "evidence.partition", [[0, 1]], "evidence.layers", [FIRST]),
    ("fail in some world", "lex", "evidence.conflicts.0.defaults", [1, 2]),
    ("fail in some world", "lex", "evidence.lower.conflicts.0.defaults", [0]),
    ("out of place", "tie", "evidence.lower.overridden", [3]),
    ("listed twice", "lex", "evidence.lower.overridden", [0, 0]),
    # Too much is overridden: without need, more than is needed, and a specific default for a general one.
    ("not accounted for", "lex", "evidence.conflicts", []),
    (
        "not accounted for",
        "lex",
        "conclusion.lower",
        "0",
        "evidence.lower",
        {
            "overridden": [0, 1],
            "bound": WINGLESS,
            "conflicts": [{"defaults": [], "multipliers": list("001")}],
        },
    ),
    (
        "not accounted for",
        "lex",
        "evidence.upper.overridden",
        [2],
        "evidence.upper.bound.witness",
        point("1", "1", "1", "1"),
    ),
    # The end is not that of the choice: it breaks a default that is kept, or is not certain of the condition.
    ("breaks a sentence", "lex", "evidence.upper.bound.witness", point("1", "1", "1", "1")),
    (
        "breaks a sentence",
        "lex",
        "evidence.upper.bound.witness",
        [{"world": world, "probability": "1/2"} for world in (list("1101"), list("0000"))],
    ),
    ("fail in some world", "lex", "conclusion.lower", "1"),
    # Other choices of the same cost are not kept within the end.
    ("not accounted for", "tie", "evidence.lower.conflicts", lambda conflicts: conflicts[:1]),
    ("not accounted for", "lex-open", "evidence.upper.conflicts", []),
    ("uses no strict", "lex-open", "evidence.upper.conflicts.0.multipliers", ["0"] * 4),
]


FORMULA, MARGINALS = "problem.lines.1.polynomial", "evidence.witness.marginals"
ONE, ZERO = ["*"], ["+"]

FORGED_POLYNOMIALS = [
    ("breaks a polynomial", "product", f"{FORMULA}.0", "<"),
    ("breaks a polynomial", "independent", FORMULA, ["or"]),
    ("is zero", "product", f"{FORMULA}.1.2", ["or"]),
    ("is zero", "product", FORMULA, lambda f: ["or", f, ["=", ["/", f[1], ZERO], f[1]]]),
    ("out of place", "product", FORMULA, lambda f: f[1]),
    ("out of place", "product", f"{FORMULA}.1", TRUE),
    ("does not settle", "product", "conclusion.polynomial.0", "="),
    # In floats, 1 / (1 + 1 + 1) is not 1/3.
    (
        "does not settle",
        "product",
        "conclusion.polynomial",
        ["!=", ["/", ONE, ["+", ONE, ONE, ONE]], ["number", "1/3"]],
    ),
    ("true or false", "product", "conclusion.value", 1),
    ("no witness can", "product", "conclusion.value", False),
    ("no witness can", "quotient", "conclusion.value", True),
    ("under polynomial sentences", "product", "conclusion.kind", "bounds"),
]

FORGED_MARGINALS = [
    ("disagree", "joined", f"{MARGINALS}.3.cells", [[["1", "0"], "1"]]),
    (
        "disagree",
        "joined",
        MARGINALS,
        plus({"variables": ["a"], "parent": 4, "cells": [[["1"], "1/3"], [["0"], "2/3"]]}),
    ),
    ("no earlier marginal", "joined", f"{MARGINALS}.2.parent", None),
    ("no earlier marginal", "joined", f"{MARGINALS}.2.parent", 2),
    ("no earlier marginal", "joined", f"{MARGINALS}.2.parent", -1),
    ("no earlier marginal", "joined", f"{MARGINALS}.2.parent", True),
    ("no earlier marginal", "joined", f"{MARGINALS}.1.parent", "0"),
    ("no junction tree", "joined", f"{MARGINALS}.3.parent", 1),
    ("twice", "joined", f"{MARGINALS}.2.variables", ["d", "d"]),
    ("breaks a fact", "joined", "problem.facts.0.2.2", ["0"]),
    ("breaks a fact", "joined", "problem.facts.0", ["in", "a", ["1"]]),
    ("breaks a fact", "joined", "problem.facts.0", ["or"]),
    ("sum to 1", "joined", f"{MARGINALS}.2.cells", [[["1", "1"], "1/2"]]),
    ("sum to 1", "joined", f"{MARGINALS}.0.cells", []),
    ("sum to 1", "joined", "evidence.witness", []),
    ("no marginal has", "joined", MARGINALS, lambda tables: tables[:4]),
    ("no marginal has", "joined", MARGINALS, []),
    ("no marginal has", "joined", "problem.lines", lambda lines: [{"condition": ["in", "e", ["1"]]}, *lines]),
]

# Each is a complaint, a genuine certificate, and a limit that it passes.
LIMITS = [
    ("too many variables", "closed", "MAX_SCOPE", 0),
    ("table that is too large", "revised", "MAX_TABLE", 4),
    ("table that is too large", "vast", "MAX_DETOUR", 4),
    ("too many tables", "closed", "MAX_WORK", 4),
    ("denominator is too long", "member", "MAX_TABLE", 0),
    *(("value that is too long", name, "MAX_DIGITS", 5) for name in ("power", "sum", "ratio")),
]
WIDE = [["in", f"x{i}", ["1"]] for i in range(60)]
LARGE = {
    "power": changed(KEPT["product"], "conclusion.polynomial.2", ["*", *[["number", "1/3"]] * 20]),
    "sum": changed(
        KEPT["product"], "conclusion.polynomial.2", ["+", *(["number", f"1/{n}"] for n in (97, 98, 99))]
    ),
    "ratio": changed(
        KEPT["product"], "conclusion.polynomial.2", ["/", ["number", "1/999"], ["number", "99999"]]
    ),
    # The proof needs the fact about s, which is about q too. No table could hold the other fact.
    "vast": changed(
        KEPT["undefined"],
        "problem.variables",
        plus(*({"name": name, "values": ["1", "0"]} for _, name, _ in WIDE)),
        "problem.facts",
        plus(["or", *WIDE]),
    ),
}


def attempts():
    """Yield each complaint, the text of a certificate that earns it, and the limits to set."""
    for complaint, name, *edits in FORGERIES + FORGED_DEFAULTS + FORGED_POLYNOMIALS + FORGED_MARGINALS:
        yield complaint, json.dumps(changed(KEPT[name], *edits)), {}
    for complaint, name, limit, value in LIMITS:
        yield complaint, json.dumps((KEPT | LARGE)[name]), {limit: value}
    yield "was altered", json.dumps(changed(KEPT["closed"], "problem.facts", [], reseal=False)), {}
    yield "given twice", json.dumps(KEPT["closed"]).replace("{", '{"version": 2, ', 1), {}


ATTEMPTS = list(attempts())


def check(text, limits):
    checker.parsed.cache_clear()
    with patch.dict(vars(checker), limits):
        return checker.verify(json.loads(text, object_pairs_hook=checker.without_repeats))


@pytest.mark.parametrize(("complaint", "text", "limits"), ATTEMPTS, ids=[attempt[0] for attempt in ATTEMPTS])
def test_each_rule_stops_a_forgery(complaint, text, limits):
    with pytest.raises(checker.TooLarge if limits else checker.Rejected, match=complaint):
        check(text, limits)


def test_no_rule_can_be_removed_unnoticed():
    tree, require = ast.parse(Path(checker.__file__).read_text(encoding="utf-8")), checker.require
    # The limit on a file's size is in `main`, which has a test of its own.
    tree.body = [node for node in tree.body if getattr(node, "name", "") != "main"]
    rules = {n.lineno for n in ast.walk(tree) if isinstance(n, ast.Call) and ast.unparse(n.func) == "require"}
    assert rules
    for complaint, text, limits in ATTEMPTS:
        with pytest.raises(checker.Rejected) as raised:
            check(text, limits)
        rule = traceback.extract_tb(raised.tb)[-2].lineno

        def lenient(*arguments, rule=rule):
            if sys._getframe(1).f_lineno != rule:
                require(*arguments)

        try:
            outcome = check(text, limits | {"require": lenient})
        except Exception as error:
            outcome = str(error)
        if complaint not in outcome:
            rules.discard(rule)
    assert not rules, "no forgery needs the rules on these lines"


def test_an_end_is_not_open_if_a_rival_choice_attains_it():
    lines = ["default P(a) > 1/2", "default P(c) = 1", "P(a) >= 1/2", "P(a) + P(c) <= 3/2"]
    (reply,) = Worksheet("\n".join([*lines, "? lex P(a) expect [1/2, 1]"])).replies()
    assert reply.met
    half = [{"world": [value, "0"], "probability": "1/2"} for value in "10"]
    # All this is true of the choice that keeps the first default, and no choice goes below 1/2.
    end = {
        "overridden": [1],
        "bound": {"multipliers": list("1000"), "witness": half, "member": point("1", "0")},
        "conflicts": [{"defaults": [], "multipliers": list("10001")}],
    }
    forged = changed(reply.backing.certificate, "conclusion.lower_open", True, "evidence.lower", end)
    with pytest.raises(checker.Rejected, match="refutation uses no strict"):
        checker.verify(forged)


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        *((name, None) for name in ["true", "OR", "11", "pluie d'été", "雨"]),
        ("q\\", r"q\\"),
        ("q\u201d", r"q\u201d"),
        ("q\u02ba", r"q\u02ba"),
        ("q\u02ee", r"q\u02ee"),
        ("\u05d0", r"\u05d0"),
    ],
)
def test_a_name_cannot_pass_for_something_else(name, shown):
    renamed = json.loads(json.dumps(KEPT["closed"]).replace('"q"', json.dumps(name)))
    statement = checker.verify(changed(renamed))
    assert f'values of P("{shown or name}" in {{"1"}})' in statement
    assert f'atoms "{shown or name}" r s' in statement
    renamed = json.loads(json.dumps(KEPT["tied"]).replace('"d"', json.dumps(name)))
    assert f'variable "{shown or name}": x y z' in checker.verify(changed(renamed))


STATEMENTS = {
    "closed": "given\n  atoms q r s\n  fact s -> (r and q)\n  P(q) >= 3/5\nthe values of P(q) are exactly [3/5, 1]",
    "open": "  condition on q or r\nthe values of E(2*[q] + -1*[true]) are exactly (1/5, 1]",
    "relevant": "  P(a) <= 3/4\n  (P(a | b) > P(a))\nsome distribution is left",
    "plain": "  default P(f | p) <= 1/10\n",
    "entailed": "\nevery distribution has P(q or r) >= 1/2",
    "not-entailed": "\nnot every distribution has P(r) >= 1/2",
    "allowed": "\nsome distribution in which its conditions are possible has P(r | q) = 1/2",
    "forbidden": "\nno distribution has P(q) < 3/5",
    "conflict": "a minimal conflict is: P(q) >= 3/5; P(q or s) <= 1/2",
    "paired": '  revise by not q, distance ("1", "1", "1") to ("0", "0", "0") = 1/2\n',
    "weighted": "  revise by not b and not d in {y}, with weights 1/2, 3, 1\n",
    "tied": '  variable d: x y z\n  variable a: "1" "0"\n',
    "product": "\nsome distribution in which it has a value has (P(a) != (P(b) * P(b)))",
    "quotient": "\nnot every distribution in which it has a value has (((P(a) / P(b)) = (1)) or (E(1*[a] + 1*[b]) <",
    "layers": "has 2 layers, lowest first\n  0: P(f | b) >= 9/10; P(w | b) >= 9/10\n  1: P(f | p) <= 1/10",
}


@pytest.mark.parametrize("name", STATEMENTS)
def test_the_statement_says_what_was_proved(name):
    assert STATEMENTS[name] in checker.verify(KEPT[name])


@pytest.mark.parametrize(
    ("values", "gamble", "shown"),
    [
        (["1", "0"], [["2", ["or"]]], "E(2*[false])"),
        (["1", "0"], [], "E(0)"),
        (["1", "0"], [["1", ["in", "v", ["0"]]]], 'P(v in {"0"})'),
        (["1", "not"], [["1", ["in", "v", ["1"]]]], 'P(v in {"1"})'),
        (["1", "not"], [["1", ["in", "v", ["not"]]]], 'P(v in {"not"})'),
        (["1", "0"], [["1", ["in", "", ["1"]]]], 'outcomes "1" "0"\n  P({"1"})'),
    ],
)
def test_quantities_are_shown_as_they_are(values, gamble, shown):
    variables = [{"name": name, "values": values} for name in ("v", "")]
    lines = [{"sentence": [said(TRUE, ">=", "0") | {"gamble": gamble}]}]
    problem = {"variables": variables, "facts": [], "lines": lines}
    assert shown in checker.verify(
        changed(KEPT["member"], "problem", problem, "evidence.witness", point("1", "1"))
    )


@pytest.mark.parametrize(
    ("shown", "name", "edits"),
    [
        (
            "some distribution in which its conditions are possible has",
            "allowed",
            ("conclusion.sentence", plus(said(Q, ">", "0"))),
        ),
        ("((empty +) < (empty *))", "relevant", (FORMULA, ["<", ZERO, ONE])),
        (
            "conflict is: no sentence at all",
            "conflict",
            (
                *("problem.facts", [["or"]]),
                *("conclusion.conflict", []),
                *("evidence", {"multipliers": ["1"], "without": []}),
            ),
        ),
    ],
)
def test_the_statement_leaves_nothing_out(shown, name, edits):
    assert shown in checker.verify(changed(KEPT[name], *edits))


def test_facts_cost_nothing_unless_a_proof_needs_them():
    assert checker.verify(LARGE["vast"])
    # The limit on detours is only for more worlds than fit a table.
    assert check(json.dumps(KEPT["undefined"]), {"MAX_DETOUR": 1})
    # A fact about just the proof's own variables is no detour.
    wider = changed(LARGE["vast"], "conclusion.sentence.0.gamble.0.1", lambda event: ["and", event, Q])
    assert check(json.dumps(wider), {"MAX_DETOUR": 1})


def test_any_earlier_marginal_may_be_a_parent():
    assert checker.verify(changed(KEPT["joined"], f"{MARGINALS}.1.parent", 0))


def test_lex_does_not_claim_the_values_between_its_bounds():
    # The two choices put P(f) in [0, 1/10] and in [9/10, 1].
    lines = ["default P(f | b) >= 0.9", "default P(w | b) >= 0.9", "P(f and w) = 0", "? lex P(f | b)"]
    (reply,) = Worksheet("\n".join(lines)).replies()
    assert checker.verify(reply.backing.certificate).endswith("tight bounds of P(f | b) are exactly [0, 1]")


def test_a_conflict_says_on_which_side_of_a_step_its_sentences_are():
    forged = changed(KEPT["conflict"], "problem.lines", lambda lines: [*lines, {"condition": TRUE}, lines[0]])
    assert "is: P(q) >= 3/5 (after 0 of the steps); " in checker.verify(forged)


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        (["not", ["or"]], True),
        (["and", TRUE, ["or"]], False),
        *((["->", x, y], (x, y) != (TRUE, ["or"])) for x in (TRUE, ["or"]) for y in (TRUE, ["or"])),
        *((["<->", x, y], x == y) for x in (TRUE, ["or"]) for y in (TRUE, ["or"])),
        *((["xor", x, y], x != y) for x in (TRUE, ["or"]) for y in (TRUE, ["or"])),
    ],
)
def test_connectives_mean_the_same_in_formulas_and_in_facts(formula, value):
    for edit in (("problem.facts", [formula]), (FORMULA, formula)):
        with nullcontext() if value else pytest.raises(checker.Rejected, match="breaks a"):
            checker.verify(changed(KEPT["relevant"], *edit))


def hostile(count, values, facts=(), lines=(), multipliers=()):
    """A small file that calls a problem on many variables inconsistent."""
    problem = {
        "variables": [{"name": f"x{i}", "values": values} for i in range(count)],
        "facts": list(facts),
        "lines": list(lines),
    }
    conclusion = {"kind": "inconsistent", "conflict": list(range(len(multipliers)))}
    evidence = {"multipliers": [*multipliers, "1"], "without": []}
    return KEPT["conflict"] | {"problem": problem, "conclusion": conclusion, "evidence": evidence}


def x(i):
    return ["in", f"x{i}", ["1"]]


def revision(count):
    return {"revise": x(0), "weights": ["1"] * count, "pairs": []}


def test_small_files_cannot_ask_for_large_tables():
    def sure(event):
        return {"sentence": [said(event, ">=", "1")]}

    bits, deep = ["1", "0"], reduce(lambda event, _: ["not", event], range(5000), TRUE)
    pairs = [sure(["and", x(i), x(j)]) for i in range(18) for j in range(i)]
    for complaint, certificate in [
        ("nested too deeply", hostile(1, bits, [deep])),
        ("too large", hostile(60, bits, [["or", *map(x, range(60))]])),
        ("too many variables", hostile(99, ["1"], [["or", *map(x, range(99))]])),
        ("too many tables", hostile(22, bits, [["or", *map(x, [*range(22)] * 150)]])),
        ("too large", hostile(99, bits, [["or", x(i), x(i + 1)] for i in range(98)], [revision(99)])),
        ("too large", hostile(18, bits, [], pairs, ["9" * 9000] * len(pairs))),
        ("too large", hostile(18, bits, [], [sure(["or", *map(x, range(18))])], ["9" * 9000])),
    ]:
        with pytest.raises(checker.TooLarge, match=complaint):
            checker.verify(certificate)


def pull(step, denominator=1, **changes):
    """Pull a table back through a step on three atoms. Return the work that the checker counts for it."""
    worlds = checker.Worlds(hostile(3, ["1", "0"])["problem"]["variables"], [])
    event = ["or", *map(x, range(3))]
    line = {"condition": event} if step == "Conditioning" else revision(3) | {"revise": event} | changes
    taken, before = getattr(checker, step)(worlds, line), worlds.work
    taken.pull(checker.Table((0, 1, 2), [1] * 8, denominator))
    return worlds.work - before


LONG = 2**2048


@pytest.mark.parametrize(
    ("step", "changes"),
    [
        ("Conditioning", {"denominator": LONG}),
        ("Imaging", {"denominator": LONG}),
        ("Imaging", {"weights": ["1", "1", str(LONG)]}),
    ],
)
def test_long_numbers_count_towards_the_size_of_a_table(step, changes):
    with patch.object(checker, "MAX_TABLE", 16):
        assert pull(step)
        with pytest.raises(checker.TooLarge, match="table that is too large"):
            pull(step, **changes)


def test_sharing_mass_lengthens_numbers_too():
    # The table only just fits, until one world's mass is shared by three.
    with patch.object(checker, "MAX_TABLE", 8), pytest.raises(checker.TooLarge, match="too large"):
        pull("Imaging", denominator=2 ** (checker.CELL_BITS - 3))


def test_imaging_counts_a_pass_for_each_variable_and_pair():
    plain = pull("Imaging")
    assert plain > 3 * 8
    assert pull("Imaging", pairs=[[list("111"), list("110"), "1"]]) >= plain + 2 * 8
    assert pull("Imaging", denominator=LONG) >= 3 * plain


def test_a_table_is_refused_before_it_is_made():
    worlds = checker.Worlds(hostile(3, ["1", "0"])["problem"]["variables"], [])
    # To touch its cells would be a TypeError.
    untouchable = checker.Table((0,), None)
    with patch.object(checker, "MAX_TABLE", 4):
        with pytest.raises(checker.TooLarge):
            worlds.spread(untouchable, (0, 1, 2))
        with pytest.raises(checker.TooLarge):
            worlds.never_negative([(Fraction(LONG), untouchable)])


def test_running_out_of_memory_is_a_refusal():
    with patch.object(checker, "Problem", side_effect=MemoryError), pytest.raises(checker.TooLarge):
        checker.verify(KEPT["closed"])
    with patch("builtins.open", side_effect=MemoryError), redirect_stdout(StringIO()) as out:
        assert checker.main(["a.json"]) == 1
    assert "REJECTED: there is not enough memory" in out.getvalue()


@pytest.mark.parametrize(
    ("data", "status", "words"),
    [
        (json.dumps(KEPT["closed"]).encode("utf-8-sig"), 0, "accepted"),
        (json.dumps(KEPT["closed"]).encode("utf-16"), 0, "accepted"),
        (b"[]", 1, "REJECTED: expected exactly"),
        (b" " * 10_001, 1, "REJECTED: the file is too large"),
        (b"[" * 10_000, 2, "not JSON"),
        (b"9" * 10_000, 2, "not JSON"),
        (b"\x89PNG\r\n", 2, "fix: "),
    ],
    ids=range(7),
)
def test_files(data, status, words):
    with TemporaryDirectory() as folder, redirect_stdout(StringIO()) as out, redirect_stderr(out):
        (path := Path(folder, "a\u200b.json")).write_bytes(data)
        with patch.object(checker, "MAX_BYTES", 10_000):
            assert checker.main([str(path)]) == status
        assert words in out.getvalue() and "a\\u200b.json" in out.getvalue()
        assert "usage" not in out.getvalue()
        assert checker.main([]) == 2 and "usage" in out.getvalue()


@pytest.mark.parametrize("name", KEPT)
def test_stored_certificates_are_still_accepted(name):
    assert checker.verify(KEPT[name]).startswith("given\n")


@pytest.mark.parametrize("sheet", SHEETS, ids=lambda sheet: sheet.stem)
def test_fresh_certificates_state_what_the_stored_ones_do(sheet):
    with worlds_by("tree" if "marginals" in sheet.stem else "listing"):
        for reply in Worksheet.open(sheet).replies():
            assert reply.met
            assert checker.verify(reply.backing.certificate) == checker.verify(KEPT[reply.query.id])


def test_a_field_of_the_wrong_type_or_length_is_rejected_without_a_crash():
    seen = set()
    for certificate in sorted(KEPT.values(), key=lambda c: len(str(c))):
        for path, value in nodes(certificate):
            # One of each sort of field is enough here. test_forgeries.py goes through them all.
            names = [key for key in path if isinstance(key, str)]
            sort = (*names[-2:], path[::-1].index(names[-1]), type(value))
            sort += (certificate["conclusion"]["kind"],) * (path[0] != "problem" and len(path) < 3)
            if sort in seen or path == ("digest",):
                continue
            seen.add(sort)
            wrong = [junk for junk in JUNK if type(junk) is not type(value) and path[-1] != "parent"]
            for junk in wrong + ([value | {"more": 1}] if isinstance(value, dict) else []):
                with pytest.raises(checker.Rejected, match=r"^(?!.*altered)"):
                    checker.verify(changed(certificate, path, junk, reseal=False))
            for other in (value[:-1], value + value[-1:], []) if isinstance(value, list) else ():
                with suppress(checker.Rejected):
                    checker.verify(changed(certificate, path, other, reseal=False))


def test_a_copy_runs_alone(tmp_path):
    shutil.copy(checker.__file__, tmp_path / "check.py")
    (tmp_path / "good.json").write_text(json.dumps(KEPT["revised"], indent=2, sort_keys=True))
    (tmp_path / "bad.json").write_text(json.dumps(changed(KEPT["revised"], "conclusion.lower", "2/5")))
    (tmp_path / "twice.json").write_text('{"version": 1, "version": 1}')
    (tmp_path / "cut.json").write_text("{")

    def run(name):
        return subprocess.run(
            [sys.executable, "-I", "-S", "check.py", name], cwd=tmp_path, capture_output=True, text=True
        )

    assert "the values of P(q and not r) are exactly [3/10, 1]" in run("good.json").stdout
    assert "given twice" in run("twice.json").stdout
    names = ["good.json", "bad.json", "twice.json", "cut.json", "absent.json"]
    assert [run(name).returncode for name in names] == [0, 1, 1, 2, 2]


def test_the_checker_has_no_assert_for_optimisation_to_remove():
    tree = ast.parse(Path(checker.__file__).read_text(encoding="utf-8"))
    assert not any(isinstance(node, ast.Assert) for node in ast.walk(tree))


def test_an_answer_that_the_checker_rejects_is_withheld(monkeypatch):
    monkeypatch.setattr("exact.credal.linear.written", lambda number: "1/7")
    (reply,) = Worksheet("P(a) >= 1/2\n? P(a)").replies()
    assert (reply.value.reason, reply.evidence) == ("unknown", None)


def test_an_answer_too_large_to_check_is_only_computed(monkeypatch):
    monkeypatch.setattr(checker, "MAX_TABLE", 2)
    (reply,) = Worksheet("P(a and b) >= 1/2\n? P(a)").replies()
    assert (str(reply.value), reply.evidence) == ("[1/2, 1]", "computed")
    assert "too large for the checker" in reply.notes[0]
