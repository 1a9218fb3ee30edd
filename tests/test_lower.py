"""Tables, masses, monotonicity, coherence and conditioning agree with brute force."""

from fractions import Fraction
from functools import reduce
from itertools import combinations, product
from operator import and_, or_

import pytest
import z3
from hypothesis import assume, given, note
from hypothesis import strategies as st
from oracle import EXTREME, SHAPES, linear, models, satisfiable

from exact import (
    CredalSet,
    Distribution,
    InputError,
    LowerProbability,
    Space,
    Undefined,
    Worksheet,
    belief_function,
    belief_functions,
    coherent,
    condition,
    dempster_combination,
    dilation,
    distort,
    extreme_lower_probabilities,
    irrelevant,
    lower_envelope,
    lower_probabilities,
    majorize,
    natural_extension,
    outer_approximation,
    p_box,
    possibility_measure,
    probability_intervals,
)

SMALL = [shape for shape in SHAPES if len(shape) < 3]
FOUR = Space(outcomes="a b c d")
EVENTS = ["{" + ", ".join(w for i, w in enumerate("abcd") if index >> i & 1) + "}" for index in range(16)]
TWELFTHS = st.builds(Fraction, st.integers(0, 12), st.just(12))

beliefs = belief_functions(space=FOUR, denominator=6).strategy()
rows = st.lists(st.sampled_from(range(4)), min_size=1, max_size=6).map(
    lambda units: Distribution([Fraction(units.count(i), len(units)) for i in range(4)], FOUR)
)
envelopes = st.lists(rows, min_size=1, max_size=4).map(lower_envelope)
two_monotone = beliefs | st.builds(
    lambda lower, model: lower_envelope(distort(lower.core(), "1/5", using=model)),
    beliefs,
    st.sampled_from(["pari-mutuel", "total-variation"]),
)
anything = (
    envelopes
    | two_monotone
    | st.builds(
        lambda lower, index, value: LowerProbability.of(
            FOUR, [value if i == index else x for i, x in enumerate(lower.values)]
        ),
        envelopes,
        st.integers(0, 15),
        TWELFTHS,
    )
)


def plain_core(lower):
    return CredalSet(
        *(f"P({event}) >= {value}" for event, value in zip(EVENTS, lower.values, strict=True)), space=FOUR
    )


@given(models(SMALL, blocks=True, most=4) | models(SMALL, EXTREME))
def test_the_table_is_one_lp_an_event(model):
    note(model.text)
    assume(model.consistent())
    credal = Worksheet(model.text).beliefs
    table = lower_envelope(credal).table()
    assert len(table) == 2 ** len(model.worlds)
    for worlds, bounds in table.items():
        assert bounds == tuple(credal.probability("{" + ", ".join(f'"{w}"' for w in worlds) + "}"))


@given(anything)
def test_moebius_is_the_alternating_sum(lower):
    for index, mass in enumerate(lower.masses):
        assert mass == sum(
            (-1) ** (index ^ s).bit_count() * lower.values[s] for s in range(16) if s | index == index
        )
    assert list(lower.moebius().values()) == [
        lower.masses[i] for i in lower.positions.by_size() if lower.masses[i]
    ]


def breaks(values, events):
    parts = (chosen for size in range(1, len(events) + 1) for chosen in combinations(events, size))
    return values[reduce(or_, events)] < sum(
        (-1) ** (len(part) + 1) * values[reduce(and_, part)] for part in parts
    )


@given(anything, st.sampled_from([1, 2, 3, "all"]))
def test_monotonicity_is_the_inequality_on_any_events(lower, order):
    values, answer = (
        [int(720 * value) if (720 * value).denominator == 1 else value for value in lower.values],
        lower.monotone(order),
    )
    rising = all(values[a] <= values[a | b] for a in range(16) for b in range(16))
    sizes = range(2, (4 if order == "all" else order) + 1)
    assert bool(answer) == (
        rising and not any(breaks(values, e) for k in sizes for e in combinations(range(16), k))
    )
    if rising and not answer:
        assert breaks(values, [lower.index("{" + ", ".join(worlds) + "}") for worlds in answer.events])


@given(anything)
def test_coherence_and_axioms_of_a_set_function(lower):
    core, values = plain_core(lower), lower.values
    assert lower.core() == core
    assert bool(lower.avoids_sure_loss()) == bool(core.consistent())
    tight = [core.probability(event).lower for event in EVENTS] if core.consistent() else None
    assert lower.coherent() == (tight == values)
    assert tight is None or lower.corrected().values == tight
    upper = [1 - value for value in values[::-1]]
    disjoint = [(a, b) for a in range(16) for b in range(16) if not a & b]
    additive = all(
        values[a] + values[b] <= values[a | b] and upper[a | b] <= upper[a] + upper[b] for a, b in disjoint
    )
    assert lower.satisfies_axioms() == (additive and (values[0], values[15]) == (0, 1))


@given(
    two_monotone,
    st.sampled_from(EVENTS),
    st.sampled_from(EVENTS),
    st.lists(st.integers(-3, 3), min_size=4, max_size=4),
)
def test_closed_forms_are_the_lp(lower, event, observed, payoffs):
    core, gamble = plain_core(lower), " + ".join(f"{c}*[{w}]" for c, w in zip(payoffs, "abcd", strict=True))
    assert lower.has_closed_forms
    assert lower.expectation(gamble) == core.expectation(gamble)
    assert lower.choquet(gamble) == core.expectation(gamble).lower
    if lower.upper(observed) == 0:
        with pytest.raises(Undefined):
            lower.probability(event, given=observed)
        return
    assert lower.probability(event, given=observed) == core.probability(event, given=observed)
    for rule in ("regular", "natural"):
        assert condition(lower, observed, using=rule) == lower_envelope(condition(core, observed, using=rule))


@given(beliefs, st.integers(1, 15))
def test_dempster_and_geometric_rules_move_and_keep_masses(lower, observed):
    for rule, target in (
        ("dempster", lambda s: s & observed),
        ("geometric", lambda s: s * (s | observed == observed)),
    ):
        masses = [sum(m for s, m in enumerate(lower.masses) if target(s) == t) * (t > 0) for t in range(16)]
        after = condition(lower.core(), EVENTS[observed], using=rule)
        if not any(masses):
            with pytest.raises(Undefined):
                after.probability("a")
            continue
        assert lower_envelope(after).masses == [mass / sum(masses) for mass in masses]
        assert condition(lower, EVENTS[observed], using=rule) == lower_envelope(after)
        assert after.notes == ()


def test_a_rule_that_sees_only_the_envelope_says_so():
    for stated in (["P(a) >= 2*P(b)"], ["P(a) in [1/4, 3/4]", "P(b) in [1/4, 3/4]", "independent a, b"]):
        assert "says less" in condition(CredalSet(*stated), "a", using="dempster").notes[-1]


@given(beliefs, beliefs)
def test_dempsters_rule_intersects_focal_sets(first, second):
    masses = [Fraction(0)] * 16
    for (s, x), (t, y) in product(enumerate(first.masses), enumerate(second.masses)):
        masses[s & t] += x * y
    if masses[0] == 1:
        with pytest.raises(Undefined):
            dempster_combination(first, second)
    else:
        assert dempster_combination(first, second).masses == [0, *(m / (1 - masses[0]) for m in masses[1:])]


@given(st.lists(st.tuples(TWELFTHS, TWELFTHS).map(sorted), min_size=4, max_size=4))
def test_named_models_are_their_sentences(pairs):
    lows, highs = ([pair[side] / (2 - side) for pair in pairs] for side in (0, 1))
    stated = CredalSet(
        *(f"P({w}) in [{x}, {y}]" for w, x, y in zip("abcd", lows, highs, strict=True)), space=FOUR
    )
    if stated.consistent():
        assert probability_intervals(lows, highs, FOUR) == lower_envelope(stated)
    else:
        with pytest.raises(InputError):
            probability_intervals(lows, highs, FOUR)
    lows, highs = ([*sorted(row[:3]), 1] for row in (lows, highs))
    stated = CredalSet(
        *(f"P({EVENTS[2 ** (i + 1) - 1]}) in [{lows[i]}, {highs[i]}]" for i in range(3)), space=FOUR
    )
    assert p_box(lows, highs, FOUR) == lower_envelope(stated)
    stated = CredalSet(*(f"P({EVENTS[2 ** (i + 1) - 1]}) <= {highs[i]}" for i in range(3)), space=FOUR)
    assert possibility_measure(highs, FOUR) == lower_envelope(stated)


@given(envelopes)
def test_outer_approximations(lower):
    nearest, simple = outer_approximation(lower), outer_approximation(lower, using="linear-vacuous")
    assert all(lower.dominates(each) and each.monotone("all") for each in (nearest, simple))
    assert sum(nearest.values) >= sum(simple.values)
    assert (nearest == lower) == bool(lower.monotone("all"))


def test_known_numbers_of_extreme_lower_probabilities():
    # Shapley (1971) lists 37 extreme convex games on four players; the four additive ones make 41.
    assert [len(extreme_lower_probabilities(FOUR, monotone=k)) for k in (2, "all")] == [41, 15]


def test_a_large_core_adds_its_rows_as_they_are_needed():
    space = Space(outcomes=range(9))
    credal = CredalSet(
        "E(" + " + ".join(f"{i}*[{i}]" for i in range(9)) + ") in [3, 4]", "P({0, 8}) <= 1/3", space=space
    )
    centre = distort(
        CredalSet.of(Distribution([Fraction(i + 1, 45) for i in range(9)], space)),
        "1/100",
        using="total-variation",
    )
    for lower in (lower_envelope(credal), lower_envelope(centre)):
        bounds = lower.core().probability("{1, 2, 7}")
        assert (bounds, bounds.evidence) == (lower.table()["1", "2", "7"], "certified")
        assert lower_envelope(lower.core()) == lower
    assert len(lower.core().sentences) > 200
    assert majorize(centre).constrain("P(8) > 1/2").consistent().conflict


def williams_lower(model, gamble):
    """Z3 conditions under which the bets on offer make a purchase of `gamble` at a price desirable."""
    stakes = [z3.Real(f"stake{i}") for i in range(len(model.lines))]
    conditions = [stake >= 0 for stake, line in zip(stakes, model.lines, strict=True) if line.relation != "="]
    for w in model.worlds:
        live = [(s, line) for s, line in zip(stakes, model.lines, strict=True) if w in line.quantity.payoff]
        gain = linear(
            ((line.quantity.payoff[w] - line.bound) * (-1 if "<" in line.relation else 1), s)
            for s, line in live
        )
        in_play = z3.Or([w in gamble, *(s != 0 for s, _ in live)])
        conditions.append(z3.Implies(in_play, linear([(1, gain), (-1, gamble.get(w, 0))]) < 0))
    return [*conditions, z3.Or([bool(gamble), *(s != 0 for s in stakes)])]


@given(
    models(SMALL, st.sampled_from([Fraction(n, 4) for n in (0, 0, 1, 2, 4, 4)]), steps=False, strict=False),
    st.data(),
)
def test_williams_coherence_is_that_of_the_betting_definition(model, data):
    note(model.text)
    assume(model.consistent() and all(line.quantity.payoff for line in model.lines))
    credal = Worksheet(model.text).beliefs
    answer = coherent(credal)
    assert bool(answer.conflict) == satisfiable(*williams_lower(model, {}))
    if answer.conflict:
        return

    def beats(quantity, sign, price):
        return satisfiable(
            *williams_lower(model, {w: sign * (x - price) for w, x in quantity.payoff.items()})
        )

    loose = [
        line
        for line in model.lines
        if line.relation != "=" and beats(line.quantity, 1 if line.relation == ">=" else -1, line.bound)
    ]
    assert (bool(answer), len(answer.corrections)) == (not loose, len(loose))
    event, observed = model.formula(data.draw), model.formula(data.draw, 1)
    assume(observed.worlds)
    lower = natural_extension(credal, f"[{event.text}]", given=observed.text).lower
    quantity = model.quantity(data.draw)._replace(
        payoff={w: Fraction(w in event.worlds) for w in observed.worlds}
    )
    assert beats(quantity, 1, lower - Fraction(1, 10**9))
    assert not beats(quantity, 1, lower)


def test_dilation_has_witnesses():
    coins = CredalSet("P(a) = 1/2", "P(b) in [1/3, 2/3]", atoms="a b")
    answer = dilation(coins, "b", by="a")
    assert answer
    for cell, (below, above) in answer.witnesses.items():
        assert below in coins and above in coins
        assert (
            below.probability(f"b and {cell}")
            < Fraction(1, 6)
            < Fraction(1, 3)
            < above.probability(f"b and {cell}")
        )
    assert not dilation(coins.constrain("independent a, b"), "b", by=["a", "not a"])
    assert not dilation(coins, "b", by="true")


@pytest.mark.parametrize("monotone", [None, 2, 3])
def test_domains_list_every_member(monotone):
    space, halves = Space(outcomes="a b c"), [Fraction(n, 2) for n in range(3)]
    everything = (
        LowerProbability.of(space, [Fraction(0), *values, Fraction(1)])
        for values in product(halves, repeat=6)
    )
    wanted = {lower for lower in everything if (lower.monotone(monotone) if monotone else lower.coherent())}
    listed = list(lower_probabilities(space=space, monotone=monotone, denominator=2).members())
    assert (len(listed), set(listed)) == (len(wanted), wanted)


@given(lower_probabilities(space=FOUR).strategy(), lower_probabilities(space=FOUR, monotone=2).strategy())
def test_domains_draw_members(any_coherent, supermodular):
    assert any_coherent.coherent() and supermodular.has_closed_forms


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: belief_function({"a": "1/2"}, FOUR), "sum to 1/2"),
        (lambda: belief_function({"a": 2, "b": -1}, FOUR), "negative"),
        (lambda: belief_function({"{}": 1}, FOUR), "impossible"),
        (lambda: possibility_measure([1, 1], FOUR), "2 numbers for 4 worlds"),
        (lambda: possibility_measure({"a": "1/2"}, FOUR), "fully possible"),
        (lambda: p_box("0 0.5 0.4 1", "1 1 1 1", FOUR), "no p-box"),
        (lambda: LowerProbability({}, Space(atoms="a b c d e")), "at most 20 worlds"),
        (lambda: LowerProbability({"a": 0, "{a}": 1}, FOUR), "another value"),
        (lambda: dempster_combination(LowerProbability({"a": 1, "b": 1}, FOUR)), "only belief functions"),
        (lambda: dilation(CredalSet(space=FOUR), "a", by=["a", "b"]), "no partition"),
    ],
)
def test_mistakes_are_explained(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()


def test_coherence_judges_only_what_was_stated():
    beliefs = majorize(CredalSet("P(a) >= 2*P(b)", outcomes="a b c"))
    assert coherent(beliefs.constrain("P(b) <= 1/4"))
    assert not coherent(beliefs.constrain("P(b) <= 1/2"))


def test_an_unlisted_event_gets_the_greatest_value_within_it():
    lower = LowerProbability({"a": "1/2", "{a, b}": "1/4", "{a, c}": "1/4"}, Space(outcomes="a b c d"))
    assert lower("{a, b, c}") == Fraction(1, 2)


def test_masses_and_tables_read_back():
    belief = belief_function({"a": "1/4", "{b, c}": "3/4"}, Space(outcomes="a b c"))
    assert belief_function(belief.moebius(), belief.space) == belief
    assert all(belief(event) == low for event, (low, _) in belief.table().items())


def test_majorizing_a_strict_set_says_that_it_closes_it():
    assert "closure" in majorize(CredalSet("P(a) > 1/2")).notes[0]


def test_irrelevance_is_about_the_core():
    incoherent = LowerProbability({"a and b": "1/4", "a and not b": "1/4"}, Space(atoms="a b"))
    assert irrelevant(incoherent, "true", to="a")
    with pytest.raises(Undefined):
        irrelevant(condition(CredalSet("P(a) = 0", atoms="a b"), "a"), "a", to="b")


@pytest.mark.parametrize(
    "call",
    [
        lambda beliefs: dempster_combination(beliefs),
        lambda beliefs: lower_envelope(lower_envelope(beliefs)),
        lambda beliefs: LowerProbability([1, 2], beliefs.space),
        lambda beliefs: belief_function({"a": 1}, "a b"),
        lambda beliefs: extreme_lower_probabilities(beliefs.space, monotone=0),
        lambda beliefs: [1, 0] in lower_envelope(beliefs),
    ],
)
def test_an_argument_of_the_wrong_kind_is_an_input_error(call):
    with pytest.raises(InputError):
        call(CredalSet(outcomes="a b"))
