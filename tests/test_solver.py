"""Each fast path of the LP against a plain one."""

from fractions import Fraction
from operator import mul

from hypothesis import given
from hypothesis import strategies as st

from exact.solve.program import Basis, Program, Row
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
    program, size = Program(cost, constraints, ALL), random.randint(0, len(constraints))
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
        j: sum(map(mul, weights, (mask >> j & 1 for mask, _, _ in tables)))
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
