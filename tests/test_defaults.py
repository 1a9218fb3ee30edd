"""The z-partition, lexicographic bounds and the choice rules agree with their definitions."""

from fractions import Fraction
from itertools import combinations

import pytest
import z3
from hypothesis import assume, given, note
from hypothesis import strategies as st
from oracle import (
    COMPARE,
    ORDINARY,
    SHAPES,
    Model,
    Quantity,
    Sentence,
    linear,
    models,
    satisfiable,
    worlds_by,
)

from exact import CredalSet, InputError, NoAnswer, Worksheet, about, best, lex, majorize, z_partition

SOURCES = st.sampled_from(["listing", "search"])


def conditional(model, draw, strict):
    event, given = model.formula(draw, draw(st.integers(0, 1))), model.formula(draw, draw(st.integers(0, 1)))
    quantity = Quantity(
        f"P({event.text} | {given.text})", {w: Fraction(w in event.worlds) for w in given.worlds}
    )
    relation = draw(st.sampled_from([">=", "<=", ">=", "<=", "=", *[">", "<"] * strict]))
    bounds = {">": [2, 3, 4], "<": [0, 1, 2]}.get(relation[0], [0, 1, 2, 3, 4])
    return Sentence(quantity, relation, Fraction(draw(st.sampled_from(bounds)), 4))


class Theory:
    """Defaults and plain sentences, with the appendix's definitions tried on every subset."""

    def __init__(self, draw):
        self.model = model = Model(draw(st.sampled_from(SHAPES[1:6])), ORDINARY)
        if draw(st.booleans()):
            fact = model.formula(draw, 1)
            assume(fact.worlds)
            model.header.append(f"fact {fact.text}")
            model.worlds = [w for w in model.worlds if w in fact.worlds]
        strict, self.defaults = draw(st.integers(0, 3)) == 3, []
        for _ in range(draw(st.integers(2, 7))):
            candidate = conditional(model, draw, strict)
            # Identical defaults count once, which texts that differ only in form would make hard to follow.
            meanings = [(d.quantity.payoff, d.relation, d.bound) for d in self.defaults]
            new = (candidate.quantity.payoff, candidate.relation, candidate.bound) not in meanings
            if new and (draw(st.integers(0, 9)) == 9 or self.layers([*self.defaults, candidate]) is not None):
                self.defaults.append(candidate)
        self.defaults = self.defaults[:5]
        self.plain = [model.sentence(draw) for _ in range(draw(st.integers(0, 2)))]

    def conditions(self, sentences, certain, closure=False):
        conditions, mass = self.model.cone(closure, sentences)
        return [*conditions, self.model.total(mass) == 1, self.model.total(mass, certain) == 1], mass

    def layers(self, defaults):
        layers, left = [], list(defaults)
        while left:
            layers.append([d for d in left if satisfiable(*self.conditions(left, d.quantity.payoff)[0])])
            if not layers[-1]:
                return None
            left = [d for d in left if d not in layers[-1]]
        return layers

    def preferred(self, certain):
        layers, count = self.layers(self.defaults), len(self.defaults)
        subsets = [list(chosen) for size in range(count + 1) for chosen in combinations(self.defaults, size)]
        feasible = [s for s in subsets if satisfiable(*self.conditions([*self.plain, *s], certain)[0])]
        ranks = [[sum(d in s for d in layer) for layer in reversed(layers)] for s in feasible]
        return [s for s, rank in zip(feasible, ranks, strict=True) if rank == max(ranks)]

    def ask(self, query, source, individual=""):
        lines = [*(f"default {d.text}" for d in self.defaults), *(individual + s.text for s in self.plain)]
        text = "\n".join([*self.model.header, *lines, f"? {query}"])
        note(text)
        with worlds_by(source):
            (reply,) = Worksheet(text).replies()
        return reply

    def line(self, default):
        return len(self.model.header) + self.defaults.index(default) + 1


@given(st.data(), SOURCES)
def test_the_z_partition(data, source):
    theory = Theory(data.draw)
    reply, layers = theory.ask("zpartition", source), theory.layers(theory.defaults)
    assert reply.evidence == "certified"
    if layers is None:
        assert reply.value.reason == "inconsistent"
    else:
        found = reply.backing.certificate["conclusion"]["layers"]
        assert found == [list(map(theory.defaults.index, layer)) for layer in layers]
        assert list(map(len, reply.value)) == list(map(len, layers))


@given(st.data(), SOURCES, st.booleans())
def test_lexicographic_bounds(data, source, of_one):
    theory = Theory(data.draw)
    quantity, of_one = conditional(theory.model, data.draw, False).quantity, of_one and bool(theory.plain)
    reply = theory.ask(f"lex {quantity.text}" + " for o" * of_one, source, "o: " * of_one)
    assert reply.evidence == "certified"
    if theory.layers(theory.defaults) is None or not theory.model.consistent(theory.plain):
        assert reply.value.reason == "inconsistent"
        return
    preferred = theory.preferred(quantity.payoff)
    if not preferred:
        assert reply.value.reason == "undefined"
        return

    def somewhere(relation, value, closure=False):
        cases = (theory.conditions([*theory.plain, *s], quantity.payoff, closure) for s in preferred)
        return any(
            satisfiable(*conditions, COMPARE[relation](Sentence(quantity, "=", value).excess(mass)))
            for conditions, mass in cases
        )

    bounds = reply.value
    for end, is_open, beyond in (
        (bounds.lower, bounds.lower_open, "<"),
        (bounds.upper, bounds.upper_open, ">"),
    ):
        assert not somewhere(beyond, end)
        assert somewhere("=", end, closure=True)
        assert somewhere("=", end) != is_open
    overridden = [theory.line(d) for d in theory.defaults if any(d not in subset for subset in preferred)]
    assert [culprit.location.line for culprit in bounds.overridden] == overridden
    entailed = theory.ask(
        f"lex entails {quantity.text} > 1/4" + " for o" * of_one, source, "o: " * of_one
    ).value
    assert bool(entailed) != somewhere("<=", Fraction(1, 4))


def test_independent_ties_are_not_multiplied_out():
    ties = [f"default P({'not ' * (side == 'b')}x{i} | {side}) >= 0.9" for i in range(40) for side in "ab"]
    answer = lex(CredalSet(*ties, "default P(y | a) >= 0.7"), "y", given="a and b")
    assert (str(answer), len(answer.overridden), answer.evidence) == ("[7/10, 1]", 80, "certified")


def test_a_repeated_default_counts_once():
    nixon = ["default P(pacifist | quaker) >= 0.9", *["default P(pacifist | republican) <= 0.1"] * 2]
    assert lex(CredalSet(*nixon), "pacifist", given="quaker and republican") == (0, 1)


def test_individuals_follow_the_steps_and_are_kept_apart():
    sheet = Worksheet("""
        atoms a b
        P(b | a) >= 1/2
        ann: P(a) = 1/2
        bob: P(a) = 1
        condition on a or b
        ann: P(b) <= 3/4
        ? P(a)                   expect [0, 1]
        ? P(a) for bob           expect 1
        ? P(a) for ann           expect [1/2, 1]
        ? P(b) for ann           expect [1/2, 3/4]
        ? lex consistent         expect true
        bob: P(b) < 1/2
        ? lex consistent         expect false
        ? consistent             expect true
    """)
    assert [reply.met for reply in sheet.replies()] == [True] * 7


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("atoms a\nrevise by a\ndefault P(a) >= 1/2", "after the first step"),
        ("default P(a | b) >= 1/2 and P(a) <= 1/2", "not linear|one condition"),
        ("tweety: P(a) = 1\n? lex P(a) for tweetie", "did you mean 'tweety'"),
        ("P(a) = 1\n? best maximin", "nothing to choose"),
        ("atoms a\nact x = [a]\n? best maximum", "did you mean"),
        ("atoms a\nact x = [a]\n? best hurwicz", "weight"),
        ("atoms a\nact x = [a]\n? best hurwicz 2", "weight"),
        ("atoms a\nutility [a]\n? best maximin", "individuals"),
        ("atoms a\nact x = [a]\nutility [a]\n? best maximin", "both"),
    ],
)
def test_mistakes(text, complaint):
    with pytest.raises(InputError, match=complaint):
        Worksheet(text)


def test_a_new_set_has_no_defaults_to_override():
    widened = majorize(CredalSet("default P(a) >= 1/2", "o: P(a) = 1"))
    for ask in (z_partition, lambda beliefs: lex(beliefs, "a"), lambda beliefs: about(beliefs, "o")):
        with pytest.raises(InputError, match="majorize"):
            ask(widened)


def check_rules(ask, conditions, closure, utilities):
    """Compare each rule with its definition, where `utilities` are linear terms under the conditions."""

    def extreme(term, sign):
        optimiser = z3.Optimize()
        optimiser.add(*closure)
        goal = optimiser.maximize(sign * term + z3.RealVal(0))
        optimiser.check()
        return sign * Fraction(goal.value().as_string())

    def greatest(score):
        return {a for a in utilities if score(a) == max(map(score, utilities))}

    low, high = ({a: extreme(u, sign) for a, u in utilities.items()} for sign in (-1, 1))
    gains = {a: [linear([(1, u), (-1, v)]) for v in utilities.values()] for a, u in utilities.items()}
    regret = {a: -min(extreme(gain, -1) for gain in gains[a]) for a in utilities}
    expected = {
        "maximin": greatest(low.get),
        "maximax": greatest(high.get),
        "hurwicz 1/3": greatest(lambda a: low[a] + 2 * high[a]),
        "interval": {a for a in utilities if high[a] >= max(low.values())},
        "maximal": {a for a in utilities if all(satisfiable(*conditions, gain >= 0) for gain in gains[a])},
        "e-admissible": {a for a in utilities if satisfiable(*conditions, *(gain >= 0 for gain in gains[a]))},
        "regret": greatest(lambda a: -regret[a]),
    }
    answers = dict(zip(expected, ask([f"best {rule}" for rule in expected]), strict=True))
    assert {rule: set(answer) for rule, answer in answers.items()} == expected
    assert {o.name: tuple(o.bounds) for o in answers["regret"].options} == {a: (low[a], high[a]) for a in low}


def payoffs(model, draw):
    terms = [(draw(st.integers(-3, 3)), model.formula(draw, 1)) for _ in range(2)]
    text = " + ".join(f"{c}*[{event.text}]" for c, event in terms)
    return text, {w: sum(c for c, event in terms if w in event.worlds) for w in model.worlds}


def replies(text):
    note(text)
    return lambda queries: [reply.value for reply in Worksheet(text, queries=queries).replies()]


@given(models(SHAPES[:3], most=3), st.data())
def test_rules_over_acts(model, data):
    assume(model.consistent())
    acts = {f"act{i}": payoffs(model, data.draw) for i in range(data.draw(st.integers(1, 4)))}
    (conditions, mass), closure = model.cone(), model.cone(closure=True)[0]
    utilities = {name: linear((pays[w], mass[w]) for w in mass) for name, (_, pays) in acts.items()}
    text, unit = (
        model.text + "".join(f"act {n} = {t}\n" for n, (t, _) in acts.items()),
        model.total(mass) == 1,
    )
    check_rules(replies(text), [*conditions, unit], [*closure, unit], utilities)


@given(st.data())
def test_rules_over_individuals(data):
    model = Model(SHAPES[1], ORDINARY)
    utility, pays = payoffs(model, data.draw)
    text, conditions, closure, utilities = f"{model.text}utility {utility}\n", [], [], {}
    for name in "xyz":
        own = [model.sentence(data.draw) for _ in range(2)]
        own = own if model.consistent(own) else [Sentence(own[0].quantity, ">=", -9)]
        text += "".join(f"{name}: {sentence.text}\n" for sentence in own)
        for target, closed in ((conditions, False), (closure, True)):
            stated, mass = model.cone(closed, own, name)
            target += [*stated, model.total(mass) == 1]
        utilities[name] = linear((pays[w], mass[w]) for w in mass)
    check_rules(replies(text), conditions, closure, utilities)


def test_an_inconsistent_choice_is_named():
    with pytest.raises(NoAnswer, match="for y"):
        best(CredalSet("x: P(a) = 1", "y: P(a) > 1"), "maximin", utility="[a]")
