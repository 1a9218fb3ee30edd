"""Section 6: adding dependencies one at a time, the Proposition, and A*."""

from fractions import Fraction

from bhatnagar1994_terms import (
    RELATIONS,
    ancestors,
    consequent,
    contexts_by_definition,
    entries_for_d,
    finished_states,
    has_cycle,
    mass,
    only_context,
    ranked,
)

from exact import (
    PROVED,
    REFUTED,
    REPRODUCED,
    Finding,
    assume,
    choices,
    claim,
    dependency,
    dependency_sets,
    networks,
    rationals,
)

OBSERVED = choices(["e"], ["e", "f"], scope="e, or e and f")
SYMBOLIC = {"symbolic": True, "samples": 20}


def merits(found):
    return [each.merit for each in found]


def rivals_for_d(relation):
    names = list(map(consequent, relation))
    return names.count("d") > 1 and {"c", "e"} <= set(names)


@claim("bhatnagar1994.search-complete", source="Section 6", expect=PROVED)
def every_context_is_reached(relation=RELATIONS, observed=OBSERVED):
    """Adding one dependency at a time reaches every context.

    The two conditions for adding one survive. Contexts are reconstructed.
    """
    expected = set(contexts_by_definition(relation, observed))
    assume(expected)
    return expected <= set(finished_states(relation, observed))


@claim("bhatnagar1994.search-consistent", source="Section 6", expect=REFUTED)
def every_finished_state_is_consistent(relation=RELATIONS):
    """Whatever is built under the two conditions for adding a dependency is consistent.

    The conditions survive, and allow a cycle when sources disagree on the causal order. The repair is a third
    condition, that no cycle is closed. Our A* has it.
    """
    ranked(relation, ["e"])
    cyclic = any(map(has_cycle, finished_states(relation, ["e"])))
    return Finding(not cyclic, "the two conditions allow a finished state with a cycle, which is no context")


@claim("bhatnagar1994.proposition", source="Section 6, the Proposition", expect=REFUTED)
def the_estimate_is_a_bound(network=networks(atoms="d e", entries=["1/10", "9/10"])):
    """No context's merit exceeds the estimate.

    The formulas are reconstructed from the proof's prose: the merit is P(d | E), and the estimate the largest
    entry for d in its table. The proof takes P(d | antecedents, E) to be an entry of the table, which evidence
    below d prevents. See proposition-repaired.
    """
    context = only_context(network, ["e"])
    estimate = max(entries_for_d(context.dependencies))
    return Finding(context.merit <= estimate, f"the estimate is {estimate}, and the merit {context.merit}")


@claim("bhatnagar1994.proposition-repaired", source="Section 6, repaired", expect=PROVED, **SYMBOLIC)
def a_bound_without_evidence_below(
    network=networks(atoms="e f d"), observed=choices(["e"], ["f"], ["e", "f"], scope="e, f or both")
):
    """The estimate is a bound when no observed attribute descends from d.

    Merit and estimate are reconstructed as for the Proposition. Any such context has an order with d last, and
    is a case of the network with every arrow in that order, whose estimate is the same.
    """
    evidence = dict.fromkeys(observed, True)
    total, joint = mass(network, **evidence), mass(network, d=True, **evidence)
    assume(total > 0)
    return any(joint <= entry * total for entry in entries_for_d(network))


@claim("bhatnagar1994.weighted-average", source="Section 6, inequality (7)", expect=PROVED, **SYMBOLIC)
def an_average_is_at_most_its_greatest_term(
    a=rationals(), b=rationals(), c=rationals(), x=rationals(), y=rationals()
):
    """A sum of entries, with weights that add up to 1, is at most the largest entry.

    The inequality is reconstructed from the prose, for three terms. This step of the proof is sound.
    """
    assume(x + y <= 1)
    return a * x + b * y + c * (1 - x - y) <= max(a, b, c)


@claim("bhatnagar1994.a-star-yields-all", source="Section 6", expect=PROVED)
def a_star_lists_every_context(relation=RELATIONS):
    """Left to run, A* yields every context, once.

    Contexts and the estimate are reconstructed, and cycles are barred.
    """
    found = [frozenset(each.dependencies) for each in ranked(relation, ["e"], using="a-star")]
    expected = set(contexts_by_definition(relation, ["e"]))
    return len(found) == len(expected) and set(found) == expected


@claim("bhatnagar1994.a-star-optimal", source="Section 6", expect=REFUTED)
def a_star_gives_the_best_first(
    relation=dependency_sets(
        atoms="c d e",
        families=["c", "d", "d given c", "e given d"],
        dependencies=4,
        entries=["1/10", "1/5", "9/10"],
    ).where(rivals_for_d, "with one for c, one for e and rivals for d"),
):
    """The first context that A* returns has the greatest merit.

    Merit and estimate are reconstructed as for the Proposition. No merit equals an estimate here, so the way
    that ties are broken plays no part.
    """
    best = ranked(relation, ["e"])
    assume(set(merits(best)).isdisjoint(entries_for_d(relation)))
    return ranked(relation, ["e"], using="a-star")[0].merit == best[0].merit


@claim("bhatnagar1994.a-star-repaired", source="Section 6, repaired", expect=PROVED)
def a_star_is_right_without_evidence_below(
    relation=dependency_sets(
        atoms="c d e", families=["c", "c given e", "d given c", "e"], dependencies=5, entries=["1/5", "2/3"]
    ).where(rivals_for_d, "with one for c, one for e and rivals for d"),
):
    """If no observed attribute can descend from d, A* returns the contexts in order of merit.

    Merit and estimate are reconstructed as for the Proposition.
    """
    assume("d" not in ancestors(relation, "e"))
    found = merits(ranked(relation, ["e"], using="a-star"))
    assume(len(found) > 1)
    return found == sorted(found, reverse=True)


@claim("bhatnagar1994.two-symptoms", source="Our example, for section 6", expect=REPRODUCED)
def a_rare_disease_with_two_symptoms():
    """With a disease of probability 1/10 and two symptoms, A* returns a context of merit 9/13 before one of 9/10.

    The example is ours. A rival source makes the first symptom a cause of the disease.
    """

    def table(source, attribute, given, *entries):
        rows = [[p, 1 - p] for p in map(Fraction, entries)]
        return dependency(attribute, given=given, rows=rows, source=source)

    relation = [
        table("first", "c", (), "1/2"),
        table("first", "d", "c", "1/10", "1/10"),
        table("first", "e1", "d", "9/10", "1/10"),
        table("first", "e2", "d", "9/10", "1/10"),
        table("rival", "e1", (), "1/2"),
        table("rival", "d", "e1", "1/5", "1/5"),
    ]
    found = merits(ranked(relation, ["e1", "e2"], top=2, using="a-star"))
    return found == [Fraction(9, 13), Fraction(9, 10)] == merits(ranked(relation, ["e1", "e2"], top=2))[::-1]
