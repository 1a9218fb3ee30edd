"""Context search, against an exhaustive search that follows the definition and lists worlds."""

import random
from fractions import Fraction
from itertools import product
from math import prod

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exact import InputError, Unknown, dependency, dependency_sets, networks, time_limit
from exact.contexts import a_star as paper
from exact.contexts import search, steps
from exact.contexts.a_star import a_star
from exact.contexts.pool import Goal
from exact.contexts.search import best_contexts
from exact.logic.formulas import Variable
from exact.logic.sources import Dependency

TRUE = frozenset("1")


def ancestors(chosen, name):
    """The strict ancestors, so an attribute on a cycle is among its own."""
    found, waiting = set(), [name]
    while waiting:
        each = chosen.get(waiting.pop())
        new = {v.name for v in each.given} - found if each else set()
        found |= new
        waiting += new
    return found


def merit(chosen, goal):
    hit = total = 0
    tables = {
        name: dict(zip(product(*(v.values for v in each.given)), each.rows, strict=True))
        for name, each in chosen.items()
    }
    for values in product(*(goal.evidence.get(name, each.attribute.values) for name, each in chosen.items())):
        world = dict(zip(chosen, values, strict=True))
        mass = prod(
            tables[name][tuple(world[v.name] for v in each.given)][each.attribute.values.index(world[name])]
            for name, each in chosen.items()
        )
        total += mass
        hit += mass * (world[goal.attribute] in goal.values)
    return hit / total if total else None


def exhaustive(dependencies, goal):
    names, ends = sorted({each.attribute.name for each in dependencies}), {goal.attribute, *goal.evidence}
    found = {}
    for picked in product(*([None, *(d for d in dependencies if d.attribute.name == n)] for n in names)):
        chosen = {each.attribute.name: each for each in picked if each}
        if not ends <= set(chosen):
            continue
        lines = {name: ancestors(chosen, name) | {name} for name in ends}
        if set().union(*lines.values()) != set(chosen) or any(n in ancestors(chosen, n) for n in chosen):
            continue
        if all(any(lines[a] & lines[b] for b in ends - {a}) for a in ends):
            found[frozenset(chosen.values())] = merit(chosen, goal)
    return {context: value for context, value in found.items() if value is not None}


def table(rng, attribute, parents, source, weights):
    def row():
        drawn = [rng.choice(weights) for _ in attribute.values]
        return tuple(Fraction(w, sum(drawn)) for w in drawn) if any(drawn) else row()

    return Dependency(
        attribute, tuple(parents), tuple(row() for _ in product(*(v.values for v in parents))), source
    )


def problem(seed, most=5):
    rng = random.Random(seed)
    variables = [
        Variable(f"v{i}", tuple("102"[: rng.choice([2, 2, 3])])) for i in range(rng.randint(3, most))
    ]
    weights = rng.choice([[0, 1], [0, 1, 2], [1, 1, 2], range(1, 20), [1, 10**12, 10**12 + 1], [1, 10**200]])
    dependencies, shuffled = [], rng.random() < 0.7
    for source in "abc"[: rng.randint(2, 3)]:
        order = rng.sample(variables, len(variables)) if shuffled else variables
        for i, attribute in enumerate(order):
            for _ in range(rng.choice([0, 1, 1, 1, 1, 1, 1, 2])):
                parents = rng.sample(order[:i], min(i, rng.choice([0, 1, 1, 2, 2])))
                dependencies.append(table(rng, attribute, parents, source, weights))
    dependencies += [
        Dependency(d.attribute, d.given, d.rows, "copy") for d in dependencies if rng.random() < 0.1
    ]
    target, *observed = rng.sample(variables, rng.randint(2, min(4, len(variables))))

    def some(variable):
        return frozenset(rng.sample(variable.values, rng.randint(1, len(variable.values) - 1)))

    goal = Goal(target.name, some(target), {v.name: some(v) for v in observed}, rng.random() < 0.5)
    return list(dict.fromkeys(dependencies)), goal, rng.choice([1, 1, 2, 3, 5, 1000])


def check_genuine(found, expected):
    assert len({frozenset(each.dependencies) for each in found}) == len(found)
    for each in found:
        assert expected[frozenset(each.dependencies)] == each.merit
        for i, child in enumerate(each.dependencies):
            assert set(child.given) <= {earlier.attribute for earlier in each.dependencies[:i]}


@given(st.integers(0, 2**32))
def test_searches_agree_with_the_definition(seed):
    dependencies, goal, top = problem(seed)
    expected = exhaustive(dependencies, goal)
    for cells, queue in ((steps.MAX_CELLS, search.MAX_QUEUE), (4, 1)):
        with pytest.MonkeyPatch.context() as patch:
            for limit in ("MAX_CELLS", "MAX_RIVAL_CELLS", "MAX_PRODUCT"):
                patch.setattr(steps, limit, cells)
            patch.setattr(search, "MAX_QUEUE", queue)
            patch.setattr(search, "CLIMBING", range(min(queue, 50), 2000))
            found = best_contexts(dependencies, goal, top)
        assert [each.merit for each in found] == sorted(expected.values(), reverse=goal.maximizing)[:top]
        check_genuine(found, expected)
    everything = a_star(dependencies, goal, len(expected) + 1)
    assert len(everything) == len(expected)
    check_genuine(everything, expected)


@pytest.mark.parametrize("seed", range(25))
def test_cuts_lose_nothing_on_larger_problems(seed):
    dependencies, goal, _ = problem(seed, most=9)
    # Left to run, A* lists every context, as the test above shows.
    merits = sorted((each.merit for each in a_star(dependencies, goal, 10**6)), reverse=goal.maximizing)
    found = best_contexts(dependencies, goal, 4)
    assert [each.merit for each in found] == merits[:4]
    assert found == best_contexts(dependencies, goal, 4)


def chain(entries):
    """Forty attributes in a line, and four sources. `entries` gives a table's two from its position and source."""
    return [
        dependency(f"v{i}", given=[f"v{i - 1}"][:i], rows=rows[: 1 + bool(i)], source=f"s{source}")
        for i, source in product(range(40), range(4))
        for rows in [[[p, 1 - p] for p in (Fraction(n, 10) for n in entries(i, source))]]
    ]


@pytest.mark.parametrize(
    ("entries", "observed", "best"),
    [
        pytest.param(lambda i, s: (7, 2), "v38", "7/10", id="equal tables"),
        pytest.param(lambda i, s: (s + 4, 2), "v38", "7/10", id="cut off by the evidence"),
        pytest.param(lambda i, s: (7, 7) if i == 39 else (s + 4, 2), "v0", "7/10", id="equal rows"),
        pytest.param(
            lambda i, s: (0, 0) if i == 5 else (10, 0) if i == 6 else (s + 4, 2),
            "v6 v38",
            None,
            id="impossible",
        ),
    ],
)
def test_ties_are_not_listed(entries, observed, best):
    goal = Goal("v39", TRUE, dict.fromkeys(observed.split(), TRUE), maximizing=True)
    with time_limit(60):
        assert [str(each.merit) for each in best_contexts(chain(entries), goal, 5)] == [best] * 5 * bool(best)


def test_searches_stop_at_their_limits(monkeypatch):
    dependencies, goal = chain(lambda i, s: (s + 4, 2)), Goal("v0", TRUE, {"v39": TRUE}, maximizing=True)
    for method in (best_contexts, a_star):
        with time_limit(0), pytest.raises(Unknown, match="out of time"):
            method(dependencies, goal, 5)
    monkeypatch.setattr(paper, "MAX_STATES", 50)
    with pytest.raises(Unknown, match="50 states"):
        a_star(dependencies, goal, 5)


@pytest.mark.parametrize("domain", [networks(atoms=3, denominator=1), dependency_sets(dependencies=2)])
def test_domains_list_what_they_draw(domain):
    listed = list(domain.members())
    members = set(listed)
    assert len(listed) == len(members) == domain.size

    @given(domain.strategy())
    def is_listed(drawn):
        assert drawn in members

    is_listed()


@pytest.mark.parametrize(
    "options",
    [
        {"entries": []},
        {"entries": [2]},
        {"families": "q given q"},
        {"families": "z"},
        {"atoms": 6, "parents": 5},
    ],
)
def test_bad_domains_are_refused(options):
    with pytest.raises(InputError):
        dependency_sets(**options)
