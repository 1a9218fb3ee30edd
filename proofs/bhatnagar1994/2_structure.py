"""Section 5: paths, and sufficient, consistent and minimal contexts."""

from itertools import permutations

from bhatnagar1994_terms import (
    RELATIONS,
    ancestors,
    consequent,
    contexts_by_definition,
    graphs,
    lineage,
    mass,
    minimal,
    only_context,
    paths,
    ranked,
    sufficient,
)

from exact import PROVED, REFUTED, assume, choices, claim, networks

PAIRS = choices(*permutations("abcd", 2), scope="every two attributes")


@claim("bhatnagar1994.paths", source="Section 5.1.1", expect=PROVED)
def paths_are_shared_ancestors(network=graphs("a b c d"), ends=PAIRS):
    """By conditions 1 to 3, two attributes have a path just when they share an ancestor, themselves included.

    The conditions survive. We use this equivalence as the definition.
    """
    shared = lineage(network, ends[0]) & lineage(network, ends[1])
    return any(paths(network, *ends, condition_4=False)) == bool(shared)


@claim("bhatnagar1994.paths-avoid-common-effects", source="Section 5.1.1", expect=PROVED)
def no_common_descendant(network=graphs("a b c d"), ends=PAIRS):
    """No path holds an attribute that descends from both its ends.

    Nothing is reconstructed. Conditions 1 to 3 are enough.
    """
    found = list(paths(network, *ends, condition_4=False))
    assume(found)
    return not any(set(ends) <= ancestors(network, node) for nodes, _ in found for node in nodes)


@claim("bhatnagar1994.condition-4", source="Sections 5.1.1 and 5.1.2", expect=REFUTED)
def condition_4_is_harmless(network=graphs("e d")):
    """A context that is sufficient without condition 4 of the paths is sufficient with it.

    This refutes a reading, and no statement of the paper's. To the letter, no path ends at an antecedent of
    one of its dependencies, so a cause of d cannot be the only observation. We drop the condition.
    """
    return sufficient(only_context(network, ["e"]).dependencies, ["e"], condition_4=True)


@claim("bhatnagar1994.contexts", source="Sections 5.1 to 5.3", expect=PROVED)
def the_library_finds_the_contexts(relation=RELATIONS):
    """The contexts that `contexts` ranks are the sets of dependencies that are sufficient and consistent, and hold nothing else.

    This is our reconstruction: one dependency for d, for e and for each of their ancestors, with no cycle.
    """
    found = [frozenset(each.dependencies) for each in ranked(relation, ["e"])]
    expected = set(contexts_by_definition(relation, ["e"]))
    return len(found) == len(expected) and set(found) == expected


@claim("bhatnagar1994.consistent-context", source="Section 5.2", expect=PROVED, symbolic=True, samples=20)
def the_product_is_a_distribution(network=networks(atoms="d e f")):
    """One dependency for each term of the chain rule describes a joint distribution: the worlds' products sum to 1.

    Equation (3) is reconstructed as the product of the tables.
    """
    return mass(network) == 1


@claim("bhatnagar1994.minimality", source="Sections 5.3 and 6", expect=REFUTED)
def the_search_gives_minimal_contexts(network=graphs("d e")):
    """A context at which the search stops is minimal: removing any of its dependencies disrupts a path.

    This is section 5.3 to the letter. A root's prior lies on no path, and consistency needs it. The repair is
    to keep just the dependencies of d, the observed attributes and their ancestors.
    """
    return minimal(only_context(network, ["e"]).dependencies, ["e"], condition_4=False)


@claim("bhatnagar1994.nothing-is-minimal", source="Section 5.3", expect=PROVED)
def no_network_is_minimal(
    network=graphs("a b c d"),
    observed=choices(["a"], ["b"], ["c"], ["a", "b", "c"], scope="a, b, c or all three"),
    condition_4=choices(True, False),
):
    """To the letter, no consistent context is minimal, with or without condition 4 of the paths."""
    needed = lineage(network, "d", *observed)
    context = [each for each in network if consequent(each) in needed]
    return not minimal(context, observed, condition_4=condition_4)


@claim("bhatnagar1994.connected", source="Section 5.3, which denies it", expect=REFUTED)
def a_context_is_one_graph(network=graphs("d e f g")):
    """A context's graph is connected.

    The paper says that it can be a set of disjoint graphs, and it is right. Contexts are reconstructed.
    """
    context = only_context(network, ["e", "f", "g"]).dependencies
    families, joined = [lineage(context, consequent(each)) for each in context], {"d"}
    for _ in families:
        joined = joined.union(*(family for family in families if family & joined))
    return len(joined) == len(context)
