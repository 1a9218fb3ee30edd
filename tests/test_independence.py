"""Bounds under `independent` agree with Z3's nonlinear arithmetic, and the products nest as they should."""

from fractions import Fraction

import z3
from hypothesis import given, note
from hypothesis import strategies as st
from oracle import COMPARE, ORDINARY, Model, Sentence, Step

from exact import (
    CredalSet,
    NoAnswer,
    Space,
    Worksheet,
    belief_functions,
    epistemically_independent,
    factorises,
    independent_natural_extension,
    irrelevant,
    lower_envelope,
    marginal,
    moebius_product,
    strong_product,
)

# The groups, and then any variables that are in none.
LAYOUTS = [
    ([{"q": "10"}, {"r": "10"}], {}),
    ([{"d": "xyz"}, {"q": "10"}], {}),
    ([{"q": "10"}, {"r": "10"}], {"s": "10"}),
    ([{"q": "10", "s": "10"}, {"r": "10"}], {}),
    ([{"q": "10"}, {"r": "10"}, {"s": "10"}], {}),
]


def satisfiable(*conditions):
    solver = z3.SolverFor("QF_NRA")
    solver.set(timeout=3000)
    solver.add(*conditions)
    return {"sat": True, "unsat": False, "unknown": None}[str(solver.check())]


class Product:
    def __init__(self, draw):
        groups, free = draw(st.sampled_from(LAYOUTS))
        shape = dict(sorted({k: v for part in (*groups, free) for k, v in part.items()}.items()))
        self.model, self.parts = Model(shape, ORDINARY), [Model(group, ORDINARY) for group in groups]
        for part in self.parts:
            part.lines = [part.sentence(draw) for _ in range(draw(st.integers(0, 2)))]
            part.lines = part.lines if draw(st.integers(0, 5)) == 5 or part.consistent() else []
        self.steps = [self.model.step(draw) for _ in range(draw(st.integers(0, 1)))]
        stated = [line.text for part in self.parts for line in part.lines]
        independent = "independent " + ", ".join(f"({' '.join(group)})" for group in groups)
        self.text = "\n".join([*self.model.header, *stated, independent, *(step.text for step in self.steps)])
        note(self.text)

    def members(self, closure=False):
        """Return Z3 conditions, and each world's mass after the steps."""
        conditions, cells = [], {}
        marginals = [part.cone(closure, prefix=f"g{i}_") for i, part in enumerate(self.parts)]
        for part, (own, mass) in zip(self.parts, marginals, strict=True):
            conditions += [*own, part.total(mass) == 1]
        for w in self.model.worlds:
            named = dict(zip(self.model.shape, w, strict=True))
            cells.setdefault(
                tuple(tuple(named[name] for name in part.shape) for part in self.parts), []
            ).append(w)
        mass = {}
        for i, (cell, worlds) in enumerate(cells.items()):
            total = z3.Product([marginal[key] for (_, marginal), key in zip(marginals, cell, strict=True)])
            share = z3.Real(f"free{i}") if worlds[1:] else total
            conditions += [share >= 0, share <= total] if worlds[1:] else []
            mass |= dict(zip(worlds, [share, total - share], strict=False))
        for step in self.steps:
            assert isinstance(step, Step)
            mass = self.model.pushed(step, mass)
        return conditions, mass


@given(st.data())
def test_bounds_and_open_ends(data):
    problem = Product(data.draw)
    quantity = problem.model.quantity(data.draw)
    note(quantity.text)
    (reply,) = Worksheet(problem.text, queries=[quantity.text]).replies()
    conditions, mass = problem.members()
    possible = problem.model.total(mass, quantity.payoff) > 0
    assert satisfiable(*conditions, possible) is not isinstance(reply.value, NoAnswer)
    if isinstance(reply.value, NoAnswer):
        return
    bounds = reply.value
    for end, is_open, beyond in (
        (bounds.lower, bounds.lower_open, "<"),
        (bounds.upper, bounds.upper_open, ">"),
    ):
        excess = Sentence(quantity, "=", end).excess(mass)
        assert satisfiable(*conditions, possible, COMPARE[beyond](excess)) is not True
        assert satisfiable(*conditions, possible, excess == 0) is not is_open
        assert satisfiable(*problem.members(closure=True)[0], possible, excess == 0) is not False


@given(st.data())
def test_witnesses_are_products_that_settle_the_sentence(data):
    problem = Product(data.draw)
    sentence, beliefs, model = (
        problem.model.sentence(data.draw),
        Worksheet(problem.text).beliefs,
        problem.model,
    )
    note(sentence.text)
    conditions, mass = problem.members()
    possible, holds = (
        model.total(mass, sentence.quantity.payoff) > 0,
        COMPARE[sentence.relation](sentence.excess(mass)),
    )
    for answer, wanted in ((beliefs.possible(sentence.text), True), (beliefs.entails(sentence.text), False)):
        assert bool(answer) == ((answer.witness is not None) == wanted)
        if answer.witness is None:
            assert satisfiable(*conditions, possible, holds if wanted else z3.Not(holds)) is not True
            continue
        point = model.masses(answer.witness)
        assert model.total(point, sentence.quantity.payoff) > 0
        assert COMPARE[sentence.relation](sentence.excess(point)) == wanted
        if not problem.steps:
            assert (
                satisfiable(*conditions, *(mass[w] == z3.RealVal(str(p)) for w, p in point.items()))
                is not False
            )


@given(st.data())
def test_the_table_is_the_bounds_of_each_event(data):
    beliefs = Worksheet(Product(data.draw).text).beliefs
    if beliefs.consistent():
        for worlds, bounds in list(lower_envelope(beliefs).table().items())[::7]:
            assert bounds == tuple(beliefs.probability("{" + ", ".join(f'"{w}"' for w in worlds) + "}"))
    else:
        assert all(culprit.location for culprit in beliefs.consistent().conflict)


X, Y = Space(variables={"x": "1 2 3"}), Space(atoms="y")


@given(
    belief_functions(space=X, denominator=3).strategy(), belief_functions(space=Y, denominator=3).strategy()
)
def test_the_products_nest_and_keep_the_marginals(first, second):
    strong, natural = strong_product(first, second), independent_natural_extension(first, second)
    moebius = moebius_product(first, second)
    stated = CredalSet(
        *first.core().sentences, *second.core().sentences, "independent x, y", space=strong.space
    )
    assert lower_envelope(strong) == lower_envelope(stated)
    assert strong <= natural and strong <= moebius.core()
    for joint in (strong, natural, moebius):
        assert marginal(joint, "x") == first.core() and marginal(joint, "y") == second.core()
        assert factorises(joint, "x", "y")
    for joint in (strong, natural, stated):
        assert epistemically_independent(joint, "x", "y")


def test_irrelevance_to_a_variable_is_about_every_gamble():
    # Given y, the set for x is a triangle whose events' bounds are the hexagon's.
    rows = ["1/2, 1/3, 1/6", "1/6, 1/2, 1/3", "1/3, 1/6, 1/2"]
    hull = [f"({row}, 0, 0, 0)" for row in rows] + [
        f"(0, 0, 0, {', '.join(row.split(', ')[::-1])})" for row in rows
    ]
    beliefs = CredalSet("hull " + ", ".join(hull), atoms="y", variables={"x": "1 2 3"})
    assert all(irrelevant(beliefs, "y", to=f"x = {value}") for value in "123")
    assert not irrelevant(beliefs, "y", to="x")
    assert not factorises(CredalSet("P(a) = 1/2", "P(b) = 1/2"), "a", "b")


def test_sixteen_coins():
    names = [f"c{i}" for i in range(16)]
    coins = CredalSet(*(f"P({name}) in [1/4, 2/3]" for name in names), "independent " + ", ".join(names))
    assert coins.probability(" and ".join(names[1:]), given="c0") == (
        Fraction(1, 4) ** 15,
        Fraction(2, 3) ** 15,
    )


def test_the_envelope_with_a_free_variable_agrees_with_single_bounds():
    beliefs = CredalSet("P(a) in [1/4, 3/4]", "P(b) >= 1/3", "independent a, b", atoms="a b c")
    for worlds, row in list(lower_envelope(beliefs).table().items())[1::7]:
        assert beliefs.probability("{" + ", ".join(worlds) + "}") == row
    assert marginal(beliefs, "a").base() == ["P(a) in [1/4, 3/4]"]
