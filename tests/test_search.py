"""Worlds found by search give the same answers as worlds that are listed."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, note
from hypothesis import strategies as st
from oracle import EXTREME, LARGE_SHAPES, SHAPES, Step, models, worlds_by

from exact import CredalSet, InputError, NoAnswer, Worksheet
from exact.solve.local_search import landscape
from exact.solve.sat import Solver, descend, holds, lightest_hitting_set


@given(models(SHAPES + LARGE_SHAPES, EXTREME, most=14), st.data())
def test_all_sources_of_columns_agree(model, data):
    model.lines = [line for line in model.lines if not isinstance(line, Step) or " to " not in line.text]
    sentence = model.sentence(data.draw).text
    queries = [model.quantity(data.draw).text, "consistent", f"entails {sentence}", f"possible {sentence}"]
    note(f"{model.text}{queries}")
    answers = []
    for source in ("listing", "search", "tree", "models", "parts"):
        with worlds_by(source):
            replies = Worksheet(model.text, queries=queries).replies()
            answers.append([(getattr(r.value, "reason", str(r.value)), r.evidence) for r in replies])
    assert answers[1:] == answers[:1] * 4


@given(models(SHAPES + LARGE_SHAPES, most=1), st.data())
def test_local_search_yields_possible_worlds_of_low_price(model, data):
    space = Worksheet(model.text).space
    grid, events = space.grid, [space.event(model.formula(data.draw).text) for _ in range(5)]
    weights = np.array([data.draw(st.integers(-3, 3)) for _ in events], float)
    if grid.worlds and (found := landscape(grid, events)):
        for batch in found.descend(grid.worlds[:3], weights, -0.5):
            assert all(world in grid.worlds for world in batch)
            assert all(weights @ [grid.mask(e) >> world & 1 for e in events] < 0 for world in batch)


LITERALS = st.sampled_from([sign * variable for variable in range(2, 9) for sign in (1, -1)])


@given(
    st.lists(st.lists(LITERALS, min_size=2, max_size=3), max_size=20),
    st.lists(st.dictionaries(LITERALS, st.sampled_from([1, 1, 2, 3, 7, 10**30, 10**30 + 1])), max_size=3),
)
def test_maxsat_finds_the_optimum_again_and_again(clauses, problems):
    solver = Solver()
    variables = [solver.new() for _ in range(7)]
    for clause in clauses:
        solver.add(clause)
    assignments = (
        {v for v, true in zip(variables, bits, strict=True) if true} for bits in product((0, 1), repeat=7)
    )
    feasible = [model for model in assignments if all(any(holds(x, model) for x in c) for c in clauses)]
    for wishes in problems:
        costs = [sum(w for x, w in wishes.items() if not holds(x, model)) for model in feasible]
        found = list(descend(solver, wishes, min(costs, default=0) + 1))
        assert bool(found) == bool(feasible)
        assert not found or sum(w for x, w in wishes.items() if not holds(x, found[-1])) == min(costs)


@given(
    st.lists(st.sets(st.integers(0, 6), max_size=3), max_size=8),
    st.lists(st.integers(1, 5), min_size=7, max_size=7),
)
def test_hitting_sets(sets, weights):
    hitting = [
        set(c) for size in range(8) for c in combinations(range(7), size) if all(s & set(c) for s in sets)
    ]
    least = min((sum(weights[i] for i in chosen) for chosen in hitting), default=None)
    found = lightest_hitting_set(sets, weights, 35)
    assert least == (None if found is None else sum(weights[i] for i in found))
    assert least is None or (found in hitting and lightest_hitting_set(sets, weights, least - 1) is None)


def test_a_long_chain_of_implications():
    facts = [f"x{i} -> x{i + 1}" for i in range(200)]
    beliefs = CredalSet("P(x0) >= 1/3", facts=facts)
    bounds = beliefs.probability("x200")
    assert (str(bounds), bounds.evidence) == ("[1/3, 1]", "certified")
    assert beliefs.consistent().witness.probability("x0 and not x200") == 0
    with pytest.raises(NoAnswer) as raised:
        CredalSet(facts=[*facts, "x198", "not x200"]).probability("x0")
    assert [c.text for c in raised.value.grounds.conflict] == [
        f"fact {f}" for f in (*facts[-2:], "x198", "not x200")
    ]


@pytest.mark.parametrize(
    "line",
    [
        "? table",
        "? vertices",
        "? maxent",
        "? base",
        "majorize",
        "mass x0 = 1",
        "hull (1)",
        "independent x0, x1",
    ],
)
def test_what_needs_a_list_of_worlds_is_refused(line):
    with pytest.raises(InputError, match=r"(?s):2:.*list of the worlds"):
        Worksheet(f"atoms {' '.join(f'x{i}' for i in range(60))}\n{line}")
