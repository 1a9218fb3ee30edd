"""The paper's terms, straight from their definitions. The desired attribute is always d, and the value true."""

from itertools import combinations, permutations, product
from math import prod

from exact import assume, contexts, dependency_sets, networks, sources

EVERY = 1000


def consequent(dependency):
    return dependency.attribute.name


def antecedents(dependency):
    return [variable.name for variable in dependency.given]


def ancestors(context, name):
    """Return those of an attribute, which is among them only if it lies on a cycle."""
    found = set()
    for _ in context:
        found |= {v for each in context if consequent(each) in found | {name} for v in antecedents(each)}
    return found


def lineage(context, *names):
    return set(names).union(*(ancestors(context, name) for name in names))


def has_cycle(context):
    return any(consequent(each) in ancestors(context, consequent(each)) for each in context)


def ranked(relation, observed, top=EVERY, **options):
    """Ask the library for the contexts, given that the observed attributes are true."""
    assume({"d", *observed} <= set(map(consequent, relation)))
    return contexts(sources(*relation), "d", given=" and ".join(observed), top=top, **options)


def only_context(network, observed):
    found = ranked(network, observed)
    assume(len(found) == 1)
    return found[0]


def entries_for_d(context):
    return [row[0] for each in context if consequent(each) == "d" for row in each.rows]


def mass(network, **values):
    """Add up the worlds in which some attributes have these truth values. This also works on symbols."""
    names, total = list(map(consequent, network)), 0
    for truths in product(*([values[name]] if name in values else [True, False] for name in names)):
        world = dict(zip(names, truths, strict=True))
        total += prod(entry(each, world) for each in network)
    return total


def entry(dependency, world):
    keys = list(product([True, False], repeat=len(dependency.given)))
    row = dependency.rows[keys.index(tuple(world[name] for name in antecedents(dependency)))]
    return row[0 if world[consequent(dependency)] else 1]


def paths(context, start, end, *, condition_4):
    """Yield each path of section 5.1.1, as its attributes and its dependencies."""

    def extend(nodes, links):
        if nodes[-1] == end:
            if not (condition_4 and any(end in antecedents(each) for each in links)):
                yield nodes, links
            return
        here = nodes[-1]
        for each in context:
            if consequent(each) == here:
                # Condition 2: no attribute is the consequent on both sides.
                onward = [] if links and consequent(links[-1]) == here else antecedents(each)
            else:
                onward = [consequent(each)] * (here in antecedents(each))
            for node in onward:
                if node not in nodes and each not in links:
                    yield from extend([*nodes, node], [*links, each])

    return extend([start], [])


def sufficient(context, observed, *, condition_4):
    """Section 5.1.2, condition 5: there is a path from each of d and the observed attributes to another."""
    ends = ["d", *observed]
    return all(any(any(paths(context, a, b, condition_4=condition_4)) for b in ends if b != a) for a in ends)


def minimal(context, observed, *, condition_4):
    """Section 5.3, to the letter: removing any dependency disrupts a path."""
    pairs = permutations(["d", *observed], 2)
    used = {
        each
        for pair in pairs
        for _, links in paths(context, *pair, condition_4=condition_4)
        for each in links
    }
    return used == set(context)


def contexts_by_definition(relation, observed):
    """List the sets that are contexts as we read the paper, if no entry is 0."""
    for size in range(len(relation) + 1):
        for chosen in combinations(relation, size):
            exact = sorted(map(consequent, chosen)) == sorted(lineage(chosen, "d", *observed))
            if exact and not has_cycle(chosen) and sufficient(chosen, observed, condition_4=False):
                yield frozenset(chosen)


def finished_states(relation, observed):
    """Add dependencies by section 6's two conditions, in every order, until no attribute lacks one."""
    states = {frozenset()}
    while states:
        successors = set()
        for state in states:
            present = {"d", *observed, *(name for each in state for name in antecedents(each))}
            lacking = present - set(map(consequent, state))
            successors |= {state | {each} for each in relation if consequent(each) in lacking}
            if not lacking:
                yield state
        states = successors


def graphs(atoms):
    """One network for each graph, for claims about structure alone."""
    return networks(atoms=atoms, entries=["1/2"])


# Likewise, one table of each shape.
RELATIONS = dependency_sets(atoms="d e f", dependencies=4, parents=2, entries=["1/2"])
