"""The checker rejects every edit, and each of its rules stops a forgery that has a fresh digest."""

import ast
import copy
import json
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import exact.verify as checker
from exact import Worksheet

STORED = Path(__file__).parent / "stored"
SHEETS = [STORED / "format-1.exact", STORED / "format-1-defaults.exact"]
GENUINE = {r.query.id: r.backing.certificate for sheet in SHEETS for r in Worksheet.open(sheet).replies()}
LINES = [line for sheet in SHEETS for line in sheet.with_suffix(".jsonl").read_text().splitlines()]
# Forgeries about defaults start from these, so that they do not depend on which proof the search finds.
KEPT = dict(zip(GENUINE, map(json.loads, LINES), strict=True))


def leaves(data, path=()):
    if isinstance(data, dict | list):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from leaves(value, (*path, key))
    else:
        yield path, data


def changed(certificate, *edits, reseal=True):
    """Apply edits, each a path and a new value or a function of the old one."""
    forged = copy.deepcopy(certificate)
    for path, value in zip(edits[::2], edits[1::2], strict=True):
        *parents, last = (
            (int(k) if k.lstrip("-").isdigit() else k for k in path.split("."))
            if isinstance(path, str)
            else path
        )
        holder = forged
        for key in parents:
            holder = holder[key]
        holder[last] = value(holder[last]) if callable(value) else value
    return forged | {"digest": checker.digest(forged)} if reseal else forged


def altered(value):
    try:
        return not value if isinstance(value, bool) else str(Fraction(value) + Fraction(1, 10**9))
    except ValueError:
        return value + "x"


@pytest.mark.parametrize("name", GENUINE)
def test_any_altered_value_is_rejected(name):
    checker.verify(GENUINE[name])
    for path, value in leaves(GENUINE[name]):
        with pytest.raises(checker.Rejected):
            checker.verify(changed(GENUINE[name], path, altered(value), reseal=False))


@pytest.mark.parametrize("name", GENUINE)
def test_an_altered_answer_or_witness_is_rejected_without_the_digest(name):
    decisive = {"lower", "upper", "lower_open", "upper_open", "value", "probability", "kind"}
    paths = [(path, value) for path, value in leaves(GENUINE[name]) if path[-1] in decisive]
    assert paths
    for path, value in paths:
        with pytest.raises(checker.Rejected):
            checker.verify(changed(GENUINE[name], path, altered(value)))


@pytest.mark.parametrize("name", GENUINE)
def test_a_value_of_the_wrong_type_is_rejected_without_a_crash(name):
    for path in {leaf[:length] for leaf, _ in leaves(GENUINE[name]) for length in range(1, len(leaf) + 1)}:
        for junk in (None, 1.5, {}, [[]], [{"a": 1}]) * (path != ("digest",)):
            with pytest.raises(checker.Rejected):
                checker.verify(changed(GENUINE[name], path, junk))


def point(*world):
    return [{"world": list(world), "probability": "1"}]


Q, NOT_Q = ["in", "q", ["1"]], ["not", ["in", "q", ["1"]]]
TRUE = ["and"]

FORGERIES = [
    ("not a certificate", "closed", "format", "other"),
    ("version is unknown", "closed", "version", 2),
    ("version is unknown", "closed", "version", True),
    ("conclusion is unknown", "closed", "conclusion.kind", "true"),
    ("exactly the fields", "closed", "evidence.lower", lambda end: end | {"member": end["witness"]}),
    ("true or false", "closed", "conclusion.lower_open", 0),
    ("printable name", "closed", "problem.variables.0.name", "q\x1b[2J"),
    ("a number such as", "closed", "conclusion.lower", "0.3"),
    ("lowest terms", "closed", "conclusion.lower", "6/20"),
    ("too long", "closed", "conclusion.lower", "1" * 1_000_001),
    ("all different", "closed", "problem.variables.0.values", ["1", "1"]),
    ("same name", "closed", "problem.variables.1.name", "q"),
    ("variable is not declared", "closed", "conclusion.given", ["in", "z", ["1"]]),
    ("value is not declared", "closed", "conclusion.given", ["in", "q", ["2"]]),
    ("not declared", "closed", "evidence.lower.witness", point("1", "1", "2")),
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


@pytest.mark.parametrize("forgery", FORGERIES, ids=lambda forgery: forgery[0])
def test_each_rule_stops_a_forgery(forgery):
    complaint, name, *edits = forgery
    with pytest.raises(checker.Rejected, match=complaint):
        checker.verify(changed(GENUINE[name], *edits))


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


@pytest.mark.parametrize("forgery", FORGED_DEFAULTS, ids=lambda forgery: f"{forgery[1]}: {forgery[0]}")
def test_each_rule_about_defaults_stops_a_forgery(forgery):
    complaint, name, *edits = forgery
    with pytest.raises(checker.Rejected, match=complaint):
        checker.verify(changed(KEPT[name], *edits))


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


@pytest.mark.parametrize("name", ["true", "OR", "11", "⊤"])
def test_a_name_cannot_pass_for_something_else(name):
    renamed = json.loads(json.dumps(GENUINE["closed"]).replace('"q"', json.dumps(name)))
    assert f'values of P("{name}" in {{"1"}})' in checker.verify(changed(renamed))


def test_limits_are_kept():
    deep = TRUE
    for _ in range(5000):
        deep = ["not", deep]
    with pytest.raises(checker.TooLarge):
        checker.verify(changed(GENUINE["closed"], "conclusion.given", deep, reseal=False))
    wide = [{"name": f"x{i}", "values": ["1", "0"]} for i in range(60)]
    fact = ["or", *(["in", variable["name"], ["1"]] for variable in wide)]
    with pytest.raises(checker.TooLarge):
        checker.verify(changed(GENUINE["closed"], "problem.variables", wide, "problem.facts", [fact]))


def test_stored_certificates_are_still_accepted():
    assert list(map(checker.verify, KEPT.values())) == list(map(checker.verify, GENUINE.values()))


def test_a_copy_runs_alone(tmp_path):
    shutil.copy(checker.__file__, tmp_path / "check.py")
    (tmp_path / "good.json").write_text(json.dumps(GENUINE["revised"], indent=2, sort_keys=True))
    (tmp_path / "bad.json").write_text(json.dumps(changed(GENUINE["revised"], "conclusion.lower", "2/5")))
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
