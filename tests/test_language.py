"""The worksheet language: spellings, meanings, and errors."""

from fractions import Fraction

import pytest

from exact import InputError, Worksheet


def replies(text):
    return list(Worksheet(text.replace(";", "\n")).replies())


HOLD = [
    # Precedence, tightest first, in every spelling.
    "atoms a b c; ? P((not a and b) <-> ((~a) & b)) expect 1; ? P((!a ∧ b) ↔ (¬a && b)) expect 1",
    "atoms a b c; ? P((a and b xor c) <-> ((a and b) xor c)) expect 1",
    "atoms a b c; ? P((a xor b or c) <-> ((a xor b) || c)) expect 1",
    "atoms a b c; ? P((a \\/ b → c) <-> ((a ∨ b) -> c)) expect 1",
    "atoms a b c; ? P((a -> b -> c) <-> (a -> (b -> c))) expect 1",
    "atoms a b c; ? P((a -> b <-> c) <-> ((a -> b) <-> c)) expect 1",
    "atoms a b; ? P(a OR NOT a) expect 1; ? P(⊤ AND TRUE) expect 1; ? P(⊥ or false) expect 0",
    "variable d: 1 2 3; P(d = 1) = 1/4; ? P(not d = 1) expect 3/4; ? P(d != 1) expect 3/4; ? P(d not in {2, 3}) expect 1/4",
    "P(H | E) = 0.5; P(E) = 1; P(P) = 0; ? Pr(H) expect 1/2; ? E([E] + [P]) expect 1",
    "P(B or C) = 0; P(orC) = 1; ? P(orC and not B) expect 1",
    # Numbers and values.
    "P(a) = 0.1; ? P(a) expect 1/10; ? P(a) expect 10%; ? P(a) expect 1e-1; ? P(a) expect 10 %; ? P(a) expect .1",
    "variable x: 1 01 1.0 -1; P(x = 01) = 1; ? P(x in {1, 1.0, -1}) expect 0",
    'variable x: "Asy/Patch" "a # b" true; P(x = "Asy/Patch") = 1; ? P(x = "a # b" or x = true) expect 0',
    "outcomes a b c; P({a, b}) = 1/2; ? P(c) expect 1/2; ? P({}) expect 0",
    "outcomes 1 2 3; P(1) = 1/2; ? E(2*[1] + [{2, 3}]) expect 3/2",
    "atoms q r; P(10) = 1; ? P(q and not r) expect 1",
    "variable pick: 1 2; variable door: 1 2; define win = pick = 1 and door = 1; define g = 3*[win] - 1;"
    "define c = 1/3; P(win) = c; ? E(g) expect 0; ? P(pick = door) expect [1/3, 1]",
    # Sentences.
    "P(a) in (0.2, 0.5]; ? P(a) expect (1/5, 1/2]; P(b) in [0.2, 0.5); ? P(b) expect [1/5, 1/2)",
    "1/4 <= P(h) < 3/4; ? P(not h) expect (1/4, 3/4]; 1/2 ≥ P(h) ≥ 1/2; ? P(h) expect 1/2",
    "2*P(a) + P(b) <= 1; P(a) >= P(b); ? P(b) expect [0, 1/3]; ? P(a) - P(b) expect [0, 1/2]",
    "E(4*[a] - [b or c] + 1 | d) >= 2; ? P(a | d) expect [1/4, 1]; ? E([a]*[b] / 2) expect [0, 1/2]",
    # Only one conditional against a number may have an impossible condition.
    "P(a | b) >= 0.9; P(a | b) <= 0.1; ? consistent expect true; ? P(b) expect 0; ? P(a | b) expect undefined",
    "P(a | b) > 0.9; ? P(b) expect (0, 1]",
    "P(a | b) >= P(c | b); ? P(b) expect (0, 1]",
    "P(a | b) >= 0.9 and P(c) > 0; ? P(b) expect (0, 1]",
    "P(a | b) >= 0.9; ? entails P(a | b) > 0.8 expect true; ? possible P(a | b) <= 0.5 expect false",
    # Floats would get these wrong.
    "P(a) >= 1/2 + 1e-25; P(a) <= 1/2; ? consistent expect false; ? P(a) expect inconsistent",
    "P(b) = 1e-30; P(a and b) >= 1e-31; ? P(a | b) expect [1/10, 1]",
    "1e20*P(a) + P(b) <= 1; ? P(a) expect [0, 1e-20]; ? E(1e20*[a] + [b]) expect [0, 1]",
    "P(a) = 1e-5000; ? P(not a) expect 1 - 1e-5000",
    # Order of lines.
    "P(q) >= 0.6; atoms q; ? vertices expect (1, 0), (0.6, 0.4); atoms r; fact q <-> r; ? P(r) expect [0.6, 1]",
    "atoms q r; ? P(q and r) expect [0, 1]; fact not r; ? P(q and r) expect 0",
    # Steps.
    "atoms q r; fact q or r; P(10) = 1; revise by not q; ? vertices expect (0, 0, 1)",
    "atoms q r; P(11) = 1; distance q: 2, r: 1; revise by q xor r; ? P(10) expect 1",
    "atoms q r; P(11) = 1; save s; distance 11 to 10 = 3; revise by q xor r; ? P(01) expect 1; restore s;"
    "distance 10 to 11 = 1/2; revise by q xor r; ? P(10) expect 1; restore s; distance hamming;"
    "revise by q xor r; ? P(10) expect 1/2",
    "atoms q r; P(q) >= 0.6; save prior; revise by q xor r; P(q) <= 1/2; ? P(q) expect [3/10, 1/2];"
    "? compare prior expect incomparable; restore prior; ? compare prior expect equal",
    "atoms q r; P(q) > 0.6; revise by q xor r; ? base expect P(q xor r) = 1, P(q and not r) > 3/10",
    "atoms q r; P(q) >= 0.6; revise by q xor r using maxent; ? P(q) printed 0.61 expect 11/20 as example-8",
    "atoms q r; P(q) >= 0.6; revise by q xor r using cross-entropy; ? P(q) expect [0, 1]",
    "atoms q; P(q) = 0; condition on q; ? P(q) expect undefined; ? consistent expect false",
    "atoms q; revise by false; ? vertices expect undefined; ? avoids sure loss expect false",
    "atoms q; P(q) > 1; revise by q using envelope; ? maxent expect inconsistent; ? base expect inconsistent",
    "atoms q; fact q; fact not q; ? P(q) expect inconsistent; ? vertices expect inconsistent",
    # Lower probabilities.
    "outcomes a b c; mass {a, b} = 1/4; mass c = 25%; mass true = 1/2; ? P(a) expect [0, 3/4]; ? monotone all expect true;"
    "? moebius expect c: 1/4, {a, b}: 1/4, true: 1/2; ? table expect {a, b}: [1/4, 3/4], {}: 0; ? coherent expect true",
    "variable d: 1 2; mass d = 1 = 1/2; mass true = 1/2;; mass d = 2 = 1/4; mass true = 3/4; ? P(d = 1) expect [1/2, 3/4]",
    "mass a = 1/2; mass a or b = 1/2; P(a) <= 1/2; ? P(b) expect [1/2, 1]",
    "atoms a b; hull (1/2, 0, 0, 1/2), (0, 1/2, 1/2, 0); ? monotone 1 expect true; ? monotone 2 expect false;"
    "save s; majorize; ? compare s expect equal; P(11) = 0; ? vertices expect (0, 1/2, 1/2, 0)",
    "atoms a b; hull (1/2, 1/2, 0); fact a or b; ? P(a) expect 1",
    "atoms a; P(a) = 0.6; revise by true using maxent; distort by 1/2 using pari-mutuel; ? P(a) expect [0.4, 0.9]",
    "outcomes a b c; P(a) = 0; P(b) <= 1/2; save s; condition on {a, b}; ? P(b) expect 1; restore s;"
    "condition on {a, b} using natural; ? P(b) expect [0, 1]; restore s; condition on {a, b} using dempster;"
    "? P(b) expect 1; restore s; condition on {a, b} using geometric; ? P(b) expect undefined",
    "P(b) = 0; P(a | b) >= 0.9; P(a | b) <= 0.1; ? consistent expect true; ? coherent expect false",
    "P(b) = 0; P(a | b) >= 0.9; ? coherent expect true; P(a or c | b) >= 0.5; ? coherent expect false",
    "P(a) > 1/2; P(b) in [1/2, 1]; independent a, b; ? P(a and b) expect (1/4, 1]; condition on a or b;"
    "? P(a) expect (1/2, 1]; ? entails P(a) > 1/2 expect true; ? possible P(a) = 0.55 expect true",
    "independent (a b), c; P(a | b) = 1/2; P(b) = 1/2; mass c = 1/4; mass true = 3/4; ? P(a and b and c) expect [1/16, 1/4]",
    "P(a) = 0; P(b) = 1/2; independent a, b; ? P(b | a) expect undefined; condition on a; ? consistent expect false",
    # Expectations.
    "P(a) = 43/60; ? P(a) expect about 0.716; ? P(a) expect about 0.717; ? P(a) expect about 72%; ? E(-[a]) expect about -0.716",
    "atoms a b; P(b | a) = 0.9; ? maxent expect about (0.368, 0.04, 0.295, 0.3)",
    "atoms a; ? boundary expect [(0, 1), (1, 0)]",
]


@pytest.mark.parametrize("text", HOLD)
def test_expectations_hold(text):
    answers = replies(text)
    assert answers
    assert [(reply.query.text, str(reply.value)) for reply in answers if not (reply.fine and reply.met)] == []


@pytest.mark.parametrize(
    "query",
    [
        "P(a) expect 0.716",
        "P(a) expect about 0.715",
        "P(a) expect about 0.7168",
        "P(a) expect undefined",
        "P(b) expect (0, 1]",
        "P(a | false) expect 0",
        "P(a) printed 43/60 expect 43/60",
        "consistent expect false",
        "vertices expect (43/60, 0, 17/60, 0)",
        "base expect P(a) >= 43/60",
    ],
)
def test_a_wrong_expectation_is_missed(query):
    assert not replies(f"atoms a b; P(a) = 43/60; ? {query}")[0].fine


ERRORS = [
    ("atoms a; P(a >= 0.5", "2:12", "close the '('"),
    ("atoms rain; ? P(rian)", "2:6", "did you mean 'rain'?"),
    ("P(rain) = 1; ? P(snow)", "2:6", "use one of: rain"),
    ("P(rain) = 1; P(Rain) = 1", "2:4", "write 'rain'"),
    ("P(a) in [0.7, 0.3]", "1:9", "write [3/10, 7/10]"),
    ("0.9 <= P(a) <= 0.1", "1:1", "exchange"),
    ("0.1 > P(a) >= 0.9", "1:1", "exchange"),
    ("outcomes true false", "1:10", "rename"),
    ("tweety: P(a) = 1; ? P(a) for tweetie", "2:13", "'tweety'"),
    ("outcomes a b; mass a = -1/2; mass b = 3/2", "2:11", "from 0 to 1"),
    ("outcomes a b; mass a = 1/2; mass b = 1/4", "2:2", "mass true = 1/4"),
    ("outcomes a b; mass a = 1; mass b = 1/4", "2:2", "take 1/4 off"),
    ("outcomes a b; mass {} = 1", "2:7", "another event"),
    ("outcomes a b; mass a", "2:8", "= 1/4"),
    ("outcomes a b c; hull (1/2, 1/2)", "2:7", "in order: a b c"),
    ("outcomes a b c; hull (0.33, 0.33, 0.33)", "2:7", "sum to 1"),
    ("P(a) = 1; hull (1, 0)", "2:2", "atoms a"),
    ("atoms a; hull (1, 0); ? P(a); atoms b", "4:2", "move it"),
    ("atoms a b c d e; ? table", "2:4", "at most 16 worlds"),
    ("atoms a b c d e; majorize", "2:2", "at most 20 worlds"),
    ("atoms a; ? monotone 0", "2:13", "monotone all"),
    ("atoms a; distort by 2 using linear-vacuous", "2:13", "from 0 to 1"),
    ("atoms a; distort by 0.1", "2:2", "total-variation"),
    ("atoms a; condition on a using demster", "2:23", "'dempster'"),
    ("atoms a b; independent a, b; ? P(a); ? vertices", "4:4", "majorize"),
    ("atoms a b c; independent a, b given b", "2:25", "one group"),
    ("atoms a b; independent a, a", "2:17", "one group"),
    ("P(a) >= 0,5", "1:10", "with a point"),
    ("P(a) >= 1/0", "1:10", "divide"),
    ("P(a) >= 1e-999999999", "1:9", "shorter"),
    ("define a = 1e9000; define b = a*a*a", "2:16", "shorter"),
    ("P(" + "(" * 5000 + "a", "1:102", "flatly"),
    ("P(" + "not " * 5000 + "a) = 1", "1:399", "flatly"),
    ("P(" + "a -> " * 5000 + "a) = 1", "1:3", "simplify"),
    ("atoms x0;" + "".join(f"define x{i + 1} = x{i} <-> x{i};" for i in range(60)), "18:14", "simplify"),
    ("atoms " + " ".join(f"x{i:02}" for i in range(60)) + "; ? vertices", "2:4", "at most 22 atoms"),
    ("atoms a b; fact a | b", "2:9", "'or'"),
    ("atoms a a", "1:9", "rename"),
    ("atoms a or", "1:9", "connective"),
    ("variable d: 1 1", "1:15", "rename"),
    ("variable d: 1 2; P(d = 3) = 0", "2:8", "its values are 1, 2"),
    ("variable d: 1 2; P(d) = 0", "2:4", "d = 1"),
    ("atom a", "1:1", "did you mean 'atoms'?"),
    ("P(a) = 1; ? vertices", "2:4", "atoms a"),
    ("P(a) = 1; revise by a using envelope", "2:20", "atoms a"),
    ("atoms a; revise by a using envelop", "2:20", "'envelope'"),
    ("atoms a; revise by a; fact a", "3:2", "move it"),
    ("atoms a; restore prior", "2:10", "save prior"),
    ("atoms a; ? vertexes", "2:4", "'vertices'"),
    ("atoms a; ? P(a) >= 1", "2:4", "'entails'"),
    ("atoms a; ? P(a) expect", "2:15", "complete"),
    ("atoms a; P(a)", "2:2", "add a bound"),
    ("atoms a b; default P(a)*P(b) = 1/4", "2:14", "one condition"),
    ("atoms a b; default P(a | b) > P(a)", "2:19", "one condition"),
    ("atoms a b; default P(a) = 1 or P(b) = 1", "2:10", "'and'"),
    ("atoms a; E(a) = 1", "2:4", "[event]"),
    ("atoms a b; distance a: 0", "2:14", "above 0"),
    ("atoms a b; distance c: 1", "2:11", "a, b"),
    ("atoms a b; distance 11 to 12 = 1", "2:17", "did you mean"),
    ("atoms a b; distance 11 to 10 = 1; distance 10 to 11 = 2", "3:22", "both ways"),
    ('include "absent.exact"', "1:9", "name and path"),
    ('variable x: "a', "1:13", "at its end"),
    ("atoms a\x1b", "1:8", "remove it"),
]


@pytest.mark.parametrize(("text", "place", "remedy"), ERRORS, ids=lambda value: value[:30])
def test_an_error_has_a_place_and_a_remedy(text, place, remedy):
    with pytest.raises(InputError) as caught:
        replies(text)
    assert str(caught.value).startswith(f"<text>:{place}: error: ")
    assert remedy in caught.value.fix
    assert "\x1b" not in str(caught.value)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (
            "P(a | b) >= 0.9; P(a and b) = 0; P(a | c) = 1; ? P(a)",
            "P(a | b) >= 9/10 holds only because P(b) = 0",
        ),
        (
            "P(a) = 0; P(b) = 1; ? entails P(b | a) = 0",
            "vacuously so: its condition has probability 0 in every distribution",
        ),
        ("atoms a; P(a) > 1/2; ? vertices", "a sentence is strict, so this is of the set's closure"),
        (
            "atoms a b; distance 11 to 10 = 4; revise by a; ? P(b)",
            "the distance breaks the triangle inequality: 11 to 10 is shorter by way of 01",
        ),
    ],
)
def test_notes(text, note):
    assert replies(text)[0].notes == (note,)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("P(a) = 1; P(c) > 0; P(a -> b) = 1; P(b) < 1", [1, 3, 4]),
        ("P(a) = 0; P(b) > 0; condition on b; condition on a", [1, 4]),
        ("fact a; fact b; fact not a", [1, 3]),
        ("atoms a b; P(a) <= 0.2; revise by b using envelope; P(b) > 0; P(a) >= 0.9", [2, 3, 5]),
        ("atoms a b; P(a) <= 0.2; revise by b using envelope; P(a) > 1", [4]),
        ("atoms a; P(a) >= 0.9; revise by true using maxent; P(a) <= 0.6", [2, 3, 4]),
        ("atoms a; P(a) = 1; revise by not a using cross-entropy", [2, 3]),
    ],
)
def test_conflicts_name_lines(text, lines):
    assert [culprit.location.line for culprit in replies(text + "; ? consistent")[0].value.conflict] == lines


def test_twenty_atoms_through_steps():
    chain = "; ".join(f"P(x{i} -> x{i + 1}) >= 0.99" for i in range(19))
    (reply,) = replies(f"P(x0) >= 0.9; {chain}; revise by not x7; condition on x0; ? P(x19)")
    assert (reply.value.lower, reply.evidence) == (Fraction(71, 90), "certified")


def test_spellings_from_papers():
    sheet = """
        atoms a b
        1/2P(a, b) = 1/8
        E(4[a] - 2 [b] | a, b) = 2
        ? P(a)P(b)   expect [1/16, 25/64]
    """
    assert all(reply.fine for reply in Worksheet(sheet).replies())
