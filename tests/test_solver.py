"""Each fast path of the LP against a plain one."""

from fractions import Fraction
from math import sumprod

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from exact.solve.batch import Tableau
from exact.solve.forms import Constraint, form_of
from exact.solve.lp import minimise
from exact.solve.program import Basis, Listed, Program, Row
from exact.solve.proposal import propose
from exact.solve.simplex import simplex
from exact.solve.tables import TruthTables, form_from, tabulated

WIDTH = 80
ALL = 2**WIDTH - 1
masks = st.randoms(use_true_random=False).map(lambda random: random.getrandbits(WIDTH))
coefficients = st.sampled_from([-3, -1, 1, 2, 10**20, -(10**20) - 1])
terms = st.dictionaries(masks, coefficients, max_size=3)
rows = st.builds(Row, terms, st.sampled_from([0, 0, 1]), st.sampled_from([False, False, True]))


def entry(terms, column):
    return sum(c for mask, c in terms.items() if mask >> column & 1)


@given(terms, st.lists(rows, max_size=6), st.randoms(use_true_random=False))
def test_every_starting_basis_ends_in_a_proof(cost, constraints, random):
    constraints = [*constraints, Row({ALL: 1}, 1, True)]
    program, size = Program(cost, constraints, Listed(ALL)), random.randint(0, len(constraints))
    wild = Basis(
        random.sample(range(WIDTH), size), random.sample(range(len(constraints)), random.randint(0, size))
    )
    for start in (Basis([], []), wild, propose(program, [])):
        measure, duals = simplex(program, start)
        assert all(y >= 0 or row.equality for y, row in zip(duals, constraints, strict=True))
        bound = sum(y * row.bound for y, row in zip(duals, constraints, strict=True))
        for column in range(WIDTH):
            combination = sum(y * entry(row.terms, column) for y, row in zip(duals, constraints, strict=True))
            assert combination <= (0 if measure is None else entry(cost, column))
        if measure is None:
            assert bound > 0
            continue
        assert min(measure.values()) > 0
        assert sum(x * entry(cost, column) for column, x in measure.items()) == bound
        for row in constraints:
            value = sum(x * entry(row.terms, column) for column, x in measure.items())
            assert value == row.bound if row.equality else value >= row.bound


@given(
    st.lists(st.tuples(masks, st.integers(-2, 2), st.integers(-2, 2)), min_size=1, max_size=12),
    masks,
    st.integers(0, 300),
)
def test_exact_pricing_sees_the_last_digit(tables, allowed, shift):
    allowed |= 1
    weights = [(high << shift) + low for _, high, low in tables]
    prices = {
        j: sumprod(weights, (mask >> j & 1 for mask, _, _ in tables))
        for j in range(WIDTH)
        if allowed >> j & 1
    }
    # Raise every price, so that the least is just at or just under zero.
    for margin in (0, -1):
        lift = margin - min(prices.values())
        found = TruthTables(allowed, [allowed, *(mask & allowed for mask, _, _ in tables)]).negative(
            [lift, *weights]
        )
        assert found is None if margin == 0 else prices[found] + lift < 0


@given(
    st.dictionaries(masks, st.fractions(-9, 9, max_denominator=5) | coefficients.map(Fraction), max_size=8)
)
def test_a_table_splits_back_into_the_same_form(form):
    split = form_from(*tabulated(form, WIDTH), ALL)
    assert [entry(split, j) for j in range(WIDTH)] == [entry(form, j) for j in range(WIDTH)]


@given(st.randoms(use_true_random=False), st.sampled_from([1, 5, 300, 10**6, 10**30]))
def test_a_batch_agrees_with_one_program_at_a_time(random, size):
    columns, unit = range(6), Constraint({63: Fraction(1)}, ">")
    vectors = [[random.randint(-size, size) for _ in columns] for _ in range(random.randint(0, 6))]
    # Every row admits the uniform distribution, and some pass through it.
    constraints = [
        Constraint(form_of([6 * a - sum(vector) + slack for a in vector], columns), relation)
        for vector in vectors
        for slack, relation in [random.choice([(0, "="), (0, ">="), (size, ">="), (3 * size, ">=")])]
    ]
    costs = [[random.randint(-2, 2) for _ in columns] for _ in range(8)]
    tableau = Tableau(constraints, unit, columns, minimise({}, unit.form, constraints, 63).measure)
    values = tableau.minimise(np.array(costs))
    assert size > 10**6 or None not in values
    for cost, value in zip(costs, values, strict=True):
        assert value in (None, minimise(form_of(cost, columns), unit.form, constraints, 63).value)
