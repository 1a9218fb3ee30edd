from collections import Counter
from fractions import Fraction as F
from itertools import combinations, product
from math import prod

import numpy as np
import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

from exact.contexts.learning import learn
from exact.core.errors import InputError
from exact.core.numbers import integers
from exact.formats.bif import read_bif
from exact.logic.formulas import Variable
from exact.logic.sources import Cases, require_acyclic

NAMES = "abcd"


def table(counts, size=3, unit=F(1)):
    codes = tuple(np.array(column, np.int8) for column in zip(*counts, strict=True))
    variables = tuple(Variable(name, tuple(map(str, range(size)))) for name in NAMES[: len(codes)])
    return Cases("t", variables, codes, np.array(list(counts.values())), unit)


def tables(least):
    return st.dictionaries(
        st.tuples(*[st.integers(least, 2)] * 4), st.integers(1, 4), min_size=1, max_size=14
    )


def parents_of(dependencies):
    return {NAMES.index(d.attribute.name): [NAMES.index(v.name) for v in d.given] for d in dependencies}


def frequencies(counts, child, parents, needed=()):
    """For each row that has the cells, its count and the frequency of its value given its parents' values."""
    rows = {row: n for row, n in counts.items() if all(row[i] >= 0 for i in (child, *parents, *needed))}

    def count(row, columns):
        return sum(n for other, n in rows.items() if all(other[i] == row[i] for i in columns))

    return [(n, F(count(row, [child, *parents]), count(row, parents))) for row, n in rows.items()]


def likelihood_ratio(counts, child, parents):
    with_, without = (frequencies(counts, child, each, parents) for each in (parents, []))
    return prod(p**n for n, p in with_) / F(prod(p**n for n, p in without))


def spans(edges):
    reached = {0}
    for _ in edges:
        reached |= {i for edge in edges if reached & set(edge) for i in edge}
    return len(reached) == 4


@given(tables(-1), st.sampled_from(NAMES))
def test_the_tree_is_the_likeliest_of_all_spanning_trees(counts, root):
    dependencies = learn(table(counts), root=root)
    require_acyclic(dependencies)
    found = parents_of(dependencies)
    ratio = {(a, b): likelihood_ratio(counts, a, [b]) for a, b in product(range(4), repeat=2)}
    trees = filter(spans, combinations(combinations(range(4), 2), 3))
    ratios = [ratio[child, parent] for child, parents in found.items() for parent in parents]
    assert prod(ratios) == max(prod(ratio[edge] for edge in tree) for tree in trees)
    assert 1 not in ratios and all(len(parents) <= 1 for parents in found.values())
    assert not found.get(NAMES.index(root))


@given(tables(0))
def test_parents_are_a_minimal_set_that_screens_off(counts):
    found = parents_of(learn(table(counts), order=["a", "bc", "d"]))
    for child, before in enumerate([[], [0], [0], [0, 1, 2]]):
        parents, full = found[child], frequencies(counts, child, before)
        assert set(parents) <= set(before) and frequencies(counts, child, parents) == full
        for size in range(len(parents)):
            assert all(frequencies(counts, child, fewer) != full for fewer in combinations(parents, size))


@given(tables(-1), st.integers(0, 3))
def test_limited_parents_are_the_likeliest_and_fewest(counts, most):
    for child, parents in parents_of(learn(table(counts), order=NAMES, parents=most)).items():
        rivals = [each for size in range(most + 1) for each in combinations(range(child), size)]
        best = max(rivals, key=lambda each: likelihood_ratio(counts, child, each))
        assert likelihood_ratio(counts, child, parents) == likelihood_ratio(counts, child, best)
        assert len(parents) == len(best)


@given(tables(-1))
def test_rows_are_relative_frequencies_among_the_cases_with_their_cells(counts):
    dependencies = learn(table(counts, unit=F(1, 2)), order=NAMES, parents=2)
    found = parents_of(dependencies)
    assert set(found) == {i for row in counts for i in range(4) if row[i] >= 0}
    cases = list(Counter(counts).elements())
    for dependency, (child, parents) in zip(dependencies, found.items(), strict=True):
        overall = [row for row in cases if row[child] >= 0]
        keys = product(range(3), repeat=len(parents))
        groups = [[row for row in overall if tuple(row[i] for i in parents) == key] for key in keys]
        columns = [[row[child] for row in group or overall] for group in groups]
        assert dependency.rows == tuple(
            tuple(F(each.count(v), len(each)) for v in range(3)) for each in columns
        )
        assert (dependency.cases, dependency.unseen) == (F(sum(map(len, groups)), 2), groups.count([]))


@pytest.mark.parametrize(
    "path", ["tests/sources/lawn", *(f"../shared/data/networks/{n}" for n in ("asia", "survey"))]
)
def test_exact_data_from_a_network_gives_it_back(path):
    if not (ROOT / f"{path}.bif").exists():
        pytest.skip("the bnlearn networks are not here")
    network = read_bif(ROOT / f"{path}.bif", "t")
    variables, joint = network.variables, {}
    for world in product(*(range(len(v.values)) for v in variables)):
        at, mass = dict(zip(variables, world, strict=True)), F(1)
        for each in network.dependencies:
            keys = list(product(*(range(len(v.values)) for v in each.given)))
            mass *= each.rows[keys.index(tuple(at[v] for v in each.given))][at[each.attribute]]
        if mass:
            joint[world] = mass
    cases = Cases(
        "t", variables, tuple(np.array(list(joint)).T), np.array(integers(joint.values())[0], object)
    )

    def entries(dependency):
        keys = product(*([(v.name, value) for value in v.values] for v in dependency.given))
        return dict(zip(map(frozenset, keys), dependency.rows, strict=True))

    for parents in None, 2:
        learnt = learn(cases, order=[[v.name] for v in variables], parents=parents)
        assert list(map(entries, learnt)) == list(map(entries, network.dependencies))


def test_a_dependence_too_slight_for_floats_is_kept():
    even = dict.fromkeys(product(range(2), repeat=2), 10**30)
    assert parents_of(learn(table(even))) == {0: [], 1: []}
    assert parents_of(learn(table(even | {(0, 0): 10**30 + 1}))) == {0: [], 1: [0]}


def test_ties_go_to_the_earliest_columns_and_unlisted_ones_are_left_out():
    copies = table({(0, 0, 0): 1, (1, 1, 1): 2})
    assert parents_of(learn(copies)) == {0: [], 1: [0], 2: [0]}
    assert parents_of(learn(copies, order="ca")) == {2: [], 0: [2]}


@pytest.mark.parametrize(
    ("cases", "options", "message"),
    [
        (table({(0, 0): 1}, size=51), {}, "cut a at"),
        (
            table({(*row, sum(row) % 2): 1 for row in product(range(2), repeat=3)}, 50),
            {"order": NAMES},
            "'d' given",
        ),
        (table({(0, -1): 1, (-1, 0): 1}), {"order": "ab"}, "no case of t has cells for 'b'"),
        (table({(0, 0): 1}), {"order": "aa"}, "'a' is in the order twice"),
        (table({(0, 0): 1}), {"root": "z"}, "no column 'z'"),
        (table({(0, 0): 1}), {"parents": 2}, "needs an order"),
        (table({(0, 0): 1}), {"root": "a", "order": "ab"}, "root"),
    ],
)
def test_what_cannot_be_learnt_is_refused(cases, options, message):
    with pytest.raises(InputError, match=message):
        learn(cases, **options)
