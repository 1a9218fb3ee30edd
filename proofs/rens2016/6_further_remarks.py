"""Cross-entropy, strict inequalities and related work: Definitions 7 and 8, Examples 9 and 10."""

from contextlib import suppress
from fractions import Fraction
from math import lcm, prod

from rens2016_terms import B1, QR, TWO_SENTENCES, XOR, revised_boundary, states

from exact import (
    PROVED,
    REFUTED,
    REPRODUCED,
    CredalSet,
    Finding,
    Undefined,
    as_printed,
    assume,
    belief_bases,
    boundary,
    claim,
    condition,
    distributions,
    envelope,
    formulas,
    minimum_cross_entropy,
    rationals,
    revise,
)

CANDIDATES = list(distributions(atoms=2, denominator=4).members())


def diverges_less(first, second, prior):
    """Compare two directed divergences exactly: a common multiple of each is the logarithm of a rational."""
    common = lcm(*(p.denominator for p in (*first, *second)))
    ours, theirs = (
        prod((p / prior[w]) ** int(p * common) for w, p in c.support.items()) for c in (first, second)
    )
    return ours < theirs


@claim("rens2016.definition-8", source="Definitions 7 and 8", expect=PROVED)
def cross_entropy_is_conditioning(prior=distributions(atoms=2, denominator=3), observation=formulas(atoms=2)):
    """For a certain observation, conditioning diverges less than any other state with denominators up to 4.

    Definition 7 says that ln(x) tends to 0, where it means x ln(x).
    """
    assume(prior.probability(observation))
    best = minimum_cross_entropy(prior, observation)
    rivals = (c for c in CANDIDATES if c != best and c.support.keys() <= best.support.keys())
    return all(diverges_less(best, rival, prior) for rival in rivals)


def conditioned(priors, observation):
    """Map each state to its revision by minimum cross-entropy, where there is one."""
    revised = {}
    for prior in priors:
        with suppress(Undefined):
            revised[prior] = minimum_cross_entropy(prior, observation)
    return revised


@claim("rens2016.example-9", source="Example 9", expect=REPRODUCED)
def boundary_states_by_cross_entropy():
    """By minimum cross-entropy, the boundary states of P(q) >= 0.6 give the three states and the base listed."""
    revised, induced = conditioned(boundary(B1), XOR), revise(B1, XOR, using="cross-entropy")
    printed = CredalSet("P(11) <= 0", "P(00) <= 0", space=QR)
    return (
        as_printed("the revised states", set(revised.values()), states("0 0 1 0", "0 1 0 0", "0 0.6 0.4 0"))
        & as_printed("the sentences", set(induced.sentences), set(printed.sentences))
        & Finding(induced == CredalSet(f"P({XOR}) = 1", space=QR), "the concise base states another set")
    )


@claim("rens2016.cross-entropy-says-less", source="After Example 9", expect=REPRODUCED)
def less_informative():
    """There the result says less than imaging's, and two boundary states have no revision."""
    dropped = set(boundary(B1)) - conditioned(boundary(B1), XOR).keys()
    relation = revise(B1, XOR, using="cross-entropy").compare(revise(B1, XOR, using="envelope")).relation
    return as_printed("the states without one", dropped, states("1 0 0 0", "0.6 0 0 0.4")) & as_printed(
        "the relation", relation, "superset"
    )


@claim("rens2016.dropped-states", source="After Example 9", expect=PROVED)
def why_it_says_less(stand_in=distributions(atoms=2, denominator=6)):
    """Whatever revision the dropped states were given, the induced base would say no more.

    The paper wonders whether dropping them causes the loss. It does not: another state can only widen an envelope.
    """
    assume(stand_in.probability(XOR) == 1)
    revised = conditioned(boundary(B1), XOR).values()
    return envelope(revised) <= envelope([*revised, stand_in])


@claim("rens2016.theorem-1-for-cross-entropy", source="Left open after Example 9", expect=REFUTED)
def theorem_1_for_cross_entropy(
    base=TWO_SENTENCES,
    observation=formulas(atoms=2).where(lambda formula: formula != "true", "other than true"),
):
    """With minimum cross-entropy in place of imaging, the induced base has exactly the revised states."""
    assume(base.possible(f"P({observation}) > 0"))
    return revise(base, observation, using="cross-entropy") == condition(base, observation)


@claim("rens2016.theorem-1-for-cross-entropy-repaired", source="Left open after Example 9", expect=PROVED)
def condition_the_vertices(
    base=belief_bases(atoms=2, sentences=1, denominator=2), observation=formulas(atoms=2)
):
    """The revised set is the convex hull of the revisions of those vertices that have one."""
    revised = set(conditioned(base.vertices(), observation).values())
    assume(revised)
    whole = condition(base, observation)
    return set(whole.vertices()) <= revised and all(
        state in whole for state in revised - set(whole.vertices())
    )


@claim("rens2016.size-of-the-induced-base", source="Future Directions", expect=PROVED)
def induced_bases_are_small(
    base=belief_bases(atoms=2, sentences=1, bounds=["1/4"]), observation=formulas(atoms=2)
):
    """The induced base has at most two sentences a world, and a base with none redundant states the same.

    The paper puts the size at the number of orders of the worlds, and asks for a concise form.
    """
    induced = revise(base, observation, using="envelope")
    concise = induced.base()
    return (
        len(concise) <= len(induced.sentences) <= 2 * len(QR.worlds)
        and CredalSet(*concise, space=QR) == induced
    )


EPSILONS = rationals(denominator=20).where(lambda e: 0 < e < Fraction(2, 5), "strictly between 0 and 2/5")


def b3(epsilon):
    return CredalSet(f"P(q) >= 0.6 + {epsilon}", space=QR)


def revised_states(*probabilities):
    """The states certain of q xor r that give these probabilities to q and not r."""
    return states(*((0, p, 1 - p, 0) for p in (Fraction(1, 2), 1, *probabilities)))


@claim("rens2016.example-10", source="Example 10", expect=REFUTED)
def strict_inequality(epsilon=EPSILONS.where(lambda e: e < Fraction(1, 5), "and under 1/5")):
    """The revised boundary states of P(q) >= 0.6 + e give q and not r 0.5, 1, 0.3 + e, 0.6 + e and 0.8 + e.

    This is a harmless misprint: e/2 is due in two of them, and so in the induced base.
    """
    printed = revised_states(*(Fraction(tenths, 10) + epsilon for tenths in (3, 6, 8)))
    return as_printed("the revised states", revised_boundary(b3(epsilon), XOR), printed)


@claim("rens2016.example-10-repaired", source="Example 10, repaired", expect=PROVED)
def strict_inequality_repaired(epsilon=EPSILONS):
    """The boundary states are as listed, and their images give 0.5, 1, 0.3 + e/2, 0.6 + e and 0.8 + e/2."""
    p, rest = Fraction(3, 5) + epsilon, Fraction(2, 5) - epsilon
    before = states("1 0 0 0", "0 1 0 0", (p, 0, rest, 0), (p, 0, 0, rest), (0, p, rest, 0), (0, p, 0, rest))
    after = revised_states(Fraction(3, 10) + epsilon / 2, p, Fraction(4, 5) + epsilon / 2)
    return set(boundary(b3(epsilon))) == before and revised_boundary(b3(epsilon), XOR) == after


@claim("rens2016.example-10-conclusion", source="Example 10", expect=REPRODUCED)
def strict_conclusion():
    """P(q) > 0.6, revised by q xor r, says that P(q xor r) = 1 and P(q and not r) > 0.3.

    This is the exact image, which is also the union of the corrected bases over all e above 0. A
    worksheet's `using envelope` takes e as 0, and so gives the closure.
    """
    revised = revise(CredalSet("P(q) > 0.6", space=QR), XOR)
    return revised == CredalSet(f"P({XOR}) = 1", "P(q and not r) > 0.3", space=QR)


@claim("rens2016.constraining", source="Related Work", expect=PROVED)
def constraining_expands(base=TWO_SENTENCES):
    """Adding sentences only removes states, and it leads from ignorance to any base."""
    reached = CredalSet(space=QR)
    for sentence in base.sentences:
        before, reached = reached, reached.constrain(sentence)
        if not reached <= before:
            return False
    return reached == base


@claim("rens2016.observations-do-not-reach-b1", source="Related Work", expect=PROVED)
def observations_cannot_constrain(first=formulas(atoms=2), second=formulas(atoms=2)):
    """No one or two observations lead from ignorance to P(q) >= 0.6.

    Longer series fare no better: that base allows every world, so each observation would have to be true.
    """
    return revise(revise(CredalSet(space=QR), first, using="envelope"), second, using="envelope") != B1
