"""Revision by a representative state: Definitions 5 and 6, and when the two methods agree."""

from rens2016_terms import B1, B2, QR, XOR

from exact import (
    PROVED,
    REFUTED,
    REPRODUCED,
    Distribution,
    Finding,
    as_printed,
    assume,
    belief_bases,
    claim,
    formulas,
    image,
    maxent,
    revise,
)

BASES = belief_bases(atoms=2, sentences=1, bounds=["3/5", "1"])


@claim("rens2016.definition-6", source="After Definition 6", expect=REPRODUCED)
def representative_of_b2():
    """P(not q and not r) = 0.1 is represented by (0.3, 0.3, 0.3, 0.1), whose image by not q is (0, 0, 0.6, 0.4)."""
    state = maxent(B2)
    return as_printed("the representative", state, Distribution("0.3 0.3 0.3 0.1", QR)) & as_printed(
        "its image", image(state, "not q"), Distribution("0 0 0.6 0.4", QR)
    )


@claim("rens2016.least-biased-states", source="After Example 8", expect=REPRODUCED)
def representatives_of_the_induced_bases():
    """The two induced bases are represented by (0, 0.5, 0.5, 0) and (0, 0, 0.5, 0.5)."""
    found = [maxent(revise(base, seen, using="envelope")) for base, seen in ((B1, XOR), (B2, "not q"))]
    return as_printed("the pair", found, [Distribution(row, QR) for row in ("0 0.5 0.5 0", "0 0 0.5 0.5")])


def both_methods(base, observation):
    return revise(base, observation, using="envelope"), revise(base, observation, using="maxent")


@claim("rens2016.methods-differ", source="After Example 8", expect=REPRODUCED)
def the_methods_differ():
    """On both running examples the two methods give different bases, with different representatives."""
    pairs = both_methods(B1, XOR), both_methods(B2, "not q")
    differ = all(induced != point and maxent(induced) != maxent(point) for induced, point in pairs)
    return Finding(differ, "they agree")


@claim("rens2016.when-methods-agree", source="Left open after Example 8", expect=PROVED)
def agreement_needs_one_image(base=BASES, observation=formulas(atoms=2)):
    """The two methods give the same base just when all the base's states have the same image."""
    induced, point = both_methods(base, observation)
    one_image = len({image(vertex, observation) for vertex in base.vertices()}) == 1
    return (induced.vertices() == point.vertices()) == one_image


@claim("rens2016.representative-is-kept", source="Left open after Example 8", expect=PROVED)
def the_methods_never_conflict(base=BASES, observation=formulas(atoms=2)):
    """The revised representative is always one of the exactly revised states, so it only ever adds precision."""
    return image(maxent(base), observation) in revise(base, observation)


@claim("rens2016.representatives-commute", source="Left open after Example 8", expect=REFUTED)
def representatives_commute(base=BASES, observation=formulas(atoms=2)):
    """Revising the representative gives the representative of the induced base.

    Imaging heaps mass on worlds near those that it rules out, and maximum entropy spreads it again.
    """
    induced, point = both_methods(base, observation)
    return maxent(induced) == maxent(point)


@claim("rens2016.when-representatives-commute", source="Left open after Example 8", expect=PROVED)
def uniform_images_commute(base=BASES, observation=formulas(atoms=2)):
    """It does give that representative if its image is uniform on the observation."""
    revised = image(maxent(base), observation)
    assume(len({revised[world] for world in QR.worlds_of(observation)}) == 1)
    return maxent(revise(base, observation, using="envelope")) == revised
