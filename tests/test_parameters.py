"""Parametric answers, against the plain query at fixed values."""

import random
from fractions import Fraction
from itertools import pairwise, permutations

import pytest
import sympy
from flint import fmpq_poly
from hypothesis import given, settings
from hypothesis import strategies as st

from exact import (
    CredalSet,
    InputError,
    NoAnswer,
    Unknown,
    Worksheet,
    at,
    distort,
    parameter,
    revise,
    when,
    when_consistent,
)
from exact.parameters.programs import least, rows_of
from exact.render.data import reply_data
from exact.solve import tableau
from exact.solve.program import Row
from exact.solve.quotients import reduced_at, signs_at, span_of
from exact.solve.roots import Root, roots
from exact.worksheet.worksheet import judgement_of

chosen = st.sampled_from
events = chosen(["a", "b", "not a", "a and b", "a or b", "a xor b", "a -> b", "not a and not b"])
numbers = chosen(["e", "1 - e", "e/2", "1/4 + e/2", "e*(1 - e)", "e/(1 + e)", "2*e^2", "1/2", "1/3", "0"])
quantities = st.one_of(
    st.builds("P({})".format, events),
    st.builds("P({} | {})".format, events, events),
    st.builds("E(({})*[{}] - [{}]/2 | {})".format, numbers, events, events, st.just("true") | events),
)
weak = st.builds("{} {} {}".format, quantities, chosen(["<=", ">=", "="]), numbers)
sentences = weak | st.builds("{} {} {}".format, quantities, chosen("<>"), numbers)
compounds = st.builds("({}) {} ({})".format, sentences, chosen(["or", "and", "->", "xor"]), sentences)
mixtures = chosen(
    [
        "mass a = e/2\nmass a or b = 1 - e\nmass true = e/2\n",
        "hull (e, 0, 1 - e, 0), (e*(1 - e), e^2, 0, 1 - e), (1/4, 1/4, 1/4, 1/4)",
    ]
)
linear_steps = st.one_of(
    st.builds("{} {}".format, chosen(["revise by", "condition on"]), events),
    st.builds(
        "distort by {} using {}".format,
        chosen(["e", "e/4", "1/10"]),
        chosen(["linear-vacuous", "pari-mutuel", "total-variation"]),
    ),
)
restarts = st.one_of(
    st.just("majorize"),
    st.builds("revise by {} using {}".format, events, chosen(["envelope", "cross-entropy"])),
    st.builds("condition on {} using {}".format, events, chosen(["natural", "dempster", "geometric"])),
)
lines = st.lists(st.one_of(sentences, sentences, mixtures, linear_steps), min_size=1, max_size=4)
# Each case runs the plain query at a dozen values.
few = settings(max_examples=settings().max_examples // 4)
values = st.fractions(0, 1, max_denominator=50)


def replies(text):
    return list(Worksheet(text).replies())


def answer(first, lines, query):
    return replies("\n".join(["atoms a b", first, *lines, f"? {query}"]))[0].value


def outcome(value):
    return value.reason if isinstance(value, NoAnswer) else value


def fixed(value, point):
    try:
        return outcome(value) if isinstance(value, NoAnswer) else value.at(point)
    except NoAnswer as reason:
        return reason.reason


def telling(spans, value):
    """The rational breakpoints, values next to the others, one value inside each span, and one more."""
    points = {value, Fraction(0), Fraction(1)}
    for point in (x for span in spans for x in (span.low, span.high, span.sample())):
        points |= {point.enclosure.low, point.enclosure.high} if isinstance(point, Root) else {point}
    return sorted(points)


def check_bounds(lines, query, value):
    found = answer("parameter e in [0, 1]", lines, query)
    pieces = () if isinstance(found, NoAnswer) else found.pieces
    for first, second in pairwise(pieces):
        assert first.span.high == second.span.low and first.span.high_open != second.span.low_open
        assert first[2:] != second[2:]
    for point in telling((piece.span for piece in pieces), value):
        assert fixed(found, point) == outcome(answer(f"define e = {point}", lines, query)), point


@few
@given(lines, quantities, values)
def test_bounds_agree_with_the_plain_query(lines, query, value):
    check_bounds(lines, query, value)


@few
@given(
    st.lists(st.one_of(sentences, weak, mixtures), min_size=1, max_size=2),
    restarts,
    st.lists(weak | linear_steps, max_size=1),
    quantities,
    values,
)
def test_bounds_pass_through_steps_that_start_a_new_set(before, step, after, query, value):
    check_bounds([*before, step, *after], query, value)


@few
@given(
    numbers, numbers, st.lists(restarts.filter(lambda x: "revise" not in x), max_size=1), quantities, values
)
def test_bounds_under_independence(low, high, steps, query, value):
    check_bounds(
        [f"P(a) >= {low}", "P(a) <= 3/4", f"P(b) <= {high}", "independent a, b", *steps], query, value
    )


@few
@given(
    lines,
    st.just("consistent") | st.builds("{} {}".format, chosen(["entails", "possible"]), sentences | compounds),
    values,
)
def test_conditions_agree_with_the_plain_query(lines, query, value):
    found = answer("parameter e in [0, 1]", lines, f"when {query}")
    for point in telling(found.spans, value):
        assert found.at(point) == bool(answer(f"define e = {point}", lines, query)), point
    assert bool(answer("parameter e in [0, 1]", lines, query)) == found.always


@settings(max_examples=settings().max_examples // 10)
@given(
    sentences,
    sentences,
    sentences,
    st.lists(st.tuples(*[st.fractions(0, 1, max_denominator=4)] * 2), min_size=4, max_size=4),
)
def test_conditions_on_two_parameters(first, second, query, points):
    stated = [first, second.replace("e", "f").replace("truf", "true")]
    found = answer("parameter e, f in [0, 1]", stated, f"when {query}")
    for e, f in points:
        holds = bool(answer(f"define e = {e}\ndefine f = {f}", stated, f"entails {query}"))
        assert found.at(e=e, f=f) == holds == bool(found.formula.subs({"e": e, "f": f}))


@few
@given(st.lists(weak, min_size=1, max_size=3), events)
def test_the_two_simplex_methods_agree_at_each_breakpoint(stated, event):
    beliefs = parameter(CredalSet(atoms="a b"), "e", "[0, 1]").constrain(*stated)
    chain, (e,) = beliefs._held.chain, beliefs._held.parameters
    gamble, true = beliefs.space.gamble(f"[{event}]"), beliefs.space.event("true")
    rows = [*rows_of(chain), Row(chain.stage.positive().form, 1, True)]
    for span, value in least(chain, gamble, true, e, span_of(e)):
        for point in filter(span.has, span[:2]):
            slow = tableau.minimise(chain.stage.form(gamble), rows, chain.columns, signs_at(point)).value
            assert reduced_at(slow, point) == reduced_at(value, point)


def test_bounds_on_many_worlds():
    names = [f"x{k}" for k in range(7)]
    stated = [f"P({b} | {a}) in [1 - e*{k + 1}/7, 1 - e/9]" for k, (a, b) in enumerate(pairwise(names))]
    beliefs = parameter(CredalSet(atoms=names), "e", "[0, 1]").constrain("P(x0) >= 1 - e", *stated)
    found = beliefs.probability("x6 and x3")
    assert len(found.pieces) > 1
    for point in telling((piece.span for piece in found.pieces), Fraction(1, 7)):
        assert found.at(point) == at(beliefs, e=point).probability("x6 and x3")


@pytest.mark.parametrize("seed", range(3))
def test_central_optima_give_what_bases_give(seed, monkeypatch):
    generator, names = random.Random(seed), [f"x{k}" for k in range(5)]
    pairs = generator.sample(list(permutations(names, 2)), 12)
    stated = [f"P({a} | {b}) in [{(p := generator.randint(35, 65))}% - e, {p}% + e]" for a, b in pairs]
    beliefs = parameter(CredalSet(atoms=names), "e", "[0, 1/3]").constrain("P(x0) >= 1/4", *stated)
    found = []
    for idle in (-1, 1000):
        monkeypatch.setattr("exact.solve.parametric._IDLE", idle)
        found.append(beliefs.probability("x1 and not x2"))
    assert found[0] == found[1]


def test_a_row_that_is_never_slack_at_one_value_may_be_so_at_another():
    masses = ["mass x = e^2/8", "mass y = 1/2", "mass z = 1/2 - e^2/8", "1/(2 + e) > 2*e - 1/2 + 0*P(x)"]
    beliefs = parameter(CredalSet(outcomes="x y z"), "e", "[-1, 1]").constrain(*masses)
    beliefs = revise(beliefs, "{y, z}").constrain("(2*e - 1)^2*P({x, z}) <= P(y)")
    found = when_consistent(beliefs)
    for point in telling(found.spans, Fraction(1, 4)):
        assert found.at(point) == bool(at(beliefs, e=point).consistent())


def data(text):
    return [reply_data(reply, "<text>") for reply in replies(text)]


@pytest.mark.parametrize(
    "name", ["e", "eps", "gamma", "beta", "E", "N", "lambda", "S", "I", "pi", "x", "ε", "sum"]
)
def test_sympy_reads_the_json(name):
    bound, condition = data(
        f"parameter {name} in (0, 2/5]\nP(q) >= 3/5 + {name}\nP(r) >= 0\nrevise by q xor r\n"
        f"? P(q and not r)\n? when P(q and not r) >= 2/5"
    )
    e, ((piece,),) = sympy.Symbol(name), bound["value"].values()
    assert list(bound["value"]) == ["pieces"] and list(piece) == ["where", "lower", "upper"]
    assert (sympy.sympify(piece["lower"]), sympy.sympify(piece["upper"])) == ((3 + 5 * e) / 10, 1)
    assert sympy.sympify(piece["where"]) == (e > 0) & (e <= sympy.Rational(2, 5))
    assert sympy.sympify(condition["value"]) == (e >= sympy.Rational(1, 5)) & (e <= sympy.Rational(2, 5))


@pytest.mark.parametrize("power", [2, 3])
def test_a_set_that_exists_at_one_irrational_value(power):
    (found,) = data(f"parameter x in [0, 1]\nP(a) = x^{power}\nP(a) = 1/2\nP(b | a) = x\n? P(b)")
    (piece,), x = found["value"]["pieces"], sympy.Symbol("x")
    where = sympy.sympify(piece["where"])
    assert where.lhs == x and sympy.minimal_polynomial(where.rhs, x) == 2 * x**power - 1
    assert (piece["lower"], piece["upper"]) == ("x/2", "1/2 + x/2")
    assert [part["reason"] for part in found["no_value"]] == ["inconsistent"] * 2


def test_a_breakpoint_can_be_written_however_closely_it_is_known():
    (point,) = roots(fmpq_poly([-1, 0, 2]), Fraction(0), Fraction(1))
    for _ in range(1000):
        point.narrow()
    assert str(point) == "sqrt(2)/2"


def test_open_ends_are_listed_beside_the_pieces():
    (found,) = data("parameter e in [-1, 1]\nP(a) > e\n? P(a)")
    assert [piece["lower"] for piece in found["value"]["pieces"]] == ["0", "e"]
    assert [part["where"] for part in found["open_ends"]] == ["(e >= 0) & (e < 1)"]


FRECHET = "atoms a b\nparameter e in [0, 1]\nP(a) = e\nP(b) = 1/2\n"
TWO = "atoms a b\nparameter x, y in [0, 1]\nP(a) >= x\nP(b | a) >= y\n"


@pytest.mark.parametrize(
    ("text", "met"),
    [
        (FRECHET + "? P(a and b) expect [0, e] if e < 1/2, [e - 1/2, 1/2] otherwise", True),
        (FRECHET + "? P(a and b) expect [0, e]", False),
        (FRECHET + "? P(a and b) expect [0, e] if e < 1/2, [e - 1/2, 1/2] if e > 1/2", False),
        (FRECHET + "? P(not a)/2 expect (1 - e)/2", True),
        (FRECHET + "? P(a) expect e^2", False),
        (FRECHET + "? P(b) expect about 0.5", True),
        (FRECHET + "? P(a) expect about 0.5", False),
        (FRECHET + "? P(b | a) expect undefined if e = 0, [0, 1] if e <= 1/2, [1 - 1/(2*e), 1/(2*e)]", True),
        (FRECHET + "? P(b | a) expect [0, 1] if e <= 1/2, [1 - 1/(2*e), 1/(2*e)]", False),
        (FRECHET + "? when P(a) <= 2*e^2 expect e = 0 or e >= 1/2", True),
        (FRECHET + "? when P(a) <= 2*e^2 expect e >= 1/2", False),
        (FRECHET + "? when P(b) <= e^2 expect 2*e^2 >= 1", True),
        (FRECHET + "? when P(b) <= e^2 expect 2*e^2 > 1", False),
        (FRECHET + "? when P(b) < 0 expect false", True),
        (TWO + "? when P(b) >= 1/2 expect x*y >= 1/2", True),
        (TWO + "? when P(b) >= 1/2 expect x*y > 1/2", False),
        ("parameter e in [0, 1]\nP(a) >= 1/2\n? P(a) expect [1/2, 1]", True),
        ("atoms a\nparameter e in [0, 1]\nP(a) >= 1/2\n? vertices expect (1, 0), (1/2, 1/2)", True),
        (
            "P(a) = 1/2\nsave s\nparameter e in [0, 1]\nP(a) >= e\nrestore s\ndistort by e using linear-vacuous\n"
            "define g = e*[a]\n? E(g) expect [e*(1 - e)/2, e*(1 + e)/2]",
            True,
        ),
    ],
)
def test_expectations(text, met):
    sheet = Worksheet(text)
    (reply,) = sheet.replies()
    assert reply.met is met
    if not met:
        assert all(each.fine for each in replies(judgement_of(sheet.items[0], reply).witness))


def test_several_parameters():
    condition, bound = (reply.value for reply in replies(TWO + "? when P(b) >= 1/2\n? P(b)"))
    assert (str(condition), condition.evidence) == ("2*x*y >= 1", "solver")
    assert isinstance(bound, Unknown)


def test_an_empty_set_entails_anything_and_the_answer_says_so():
    beliefs = parameter(CredalSet("P(a) <= 1/2"), "e", "[0, 1]").constrain("P(a) >= e")
    found = when(beliefs, "P(a) = 0")
    assert str(found) == "1/2 < e <= 1" and "vacuously so when 1/2 < e <= 1" in found.notes[0]
    with pytest.raises(TypeError):
        bool(found)


def test_an_envelope_says_that_the_distance_is_no_metric():
    (reply,) = replies(FRECHET + "distance 11 to 00 = 5\nrevise by a using envelope\n? P(b)")
    assert any("triangle inequality" in note for note in reply.notes)


def test_the_python_api_distorts_by_a_parameter():
    coin = distort(parameter(CredalSet("P(h) = 1/2"), "e", "[0, 1]"), "e")
    (piece,), e = coin.probability("h").pieces, sympy.Symbol("e")
    assert (piece.lower, piece.upper) == ((1 - e) / 2, (1 + e) / 2)
    assert at(coin, e=0.2).probability("h") == ("2/5", "3/5")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("parameter f", "give its range"),
        ("parameter f in [1, 0]", "above the upper bound"),
        ("parameter f in (0, 0]", "empty"),
        ("parameter f in [0, e]", "fixed number"),
        ("parameter a in [0, 1]", "already in use"),
        ("parameter e in [0, 2]", "already in use"),
        ("P(a) >= 1/e", "divides by zero at e = 0"),
        ("P(a) >= (1 - e)^-1", "divides by zero at e = 1"),
        ("parameter f in [0, 1]\nP(a) >= 1/(e + f)", "divides by zero at e = 0, f = 0"),
        ("P(a) >= 2^e", "fixed number"),
        ("P(a) >= ((1 + e)^100)^100", "too long"),
        ("mass a = 2*e\nmass b = 1 - 2*e", "negative at e ="),
        ("mass a = e", "sum to e"),
        ("hull (e, e, 0, 1 - 2*e)", "negative at e ="),
        ("distort by 2*e using linear-vacuous", "cannot be distorted by 2*e at e ="),
        ("distance a: e", "fixed number"),
        ("? P(a)*P(b)", "not linear"),
        ("P(a)*P(b) >= e\n? P(a)", "not linear"),
        ("? when P(a)*P(b) >= e", "not linear"),
        ("independent a, b\nP(a and b) >= e\n? P(a)", "each about one group"),
        ("independent a, b\n? when possible P(a and b) = e", "out of reach"),
        ("? when P(a) >= e expect P(a) >= e", "parameters alone"),
        ("revise by a using maxent\n? P(a)", "depends on the parameter e"),
        *(
            (f"? {query}", "depends on the parameter e")
            for query in (
                "vertices",
                "boundary",
                "maxent",
                "base",
                "table",
                "moebius",
                "coherent",
                "monotone 2",
                "repair",
                "conflicts",
                "zpartition",
                "lex P(a)",
            )
        ),
        ("act go = e*[a]\nact stay = 1/2\n? best maximin", "depends on"),
        ("t: P(b) >= e\n? P(b) for t", "depends on the parameter e"),
    ],
)
def test_refusals(line, message):
    with pytest.raises(InputError) as caught:
        replies(f"atoms a b\nparameter e in [0, 1]\nP(a) >= e\n{line}")
    assert message in str(caught.value) and caught.value.location.line > 3


@pytest.mark.parametrize("rule", ["maximin", "maximal", "e-admissible", "regret", "interval"])
def test_acts_take_no_parameter(rule):
    with pytest.raises(InputError, match="needs a fixed number, and e is a parameter"):
        replies(f"atoms a b\nparameter e in [0, 1]\nact go = e*[a]\nact stay = 1/2\n? best {rule}")
