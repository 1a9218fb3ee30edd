"""Boundary belief states: Definitions 3 and 4, Examples 3 to 7, Observation 1, Lemmas 1 and 2."""

from fractions import Fraction
from itertools import combinations, permutations, product

from rens2016_terms import (
    B1,
    B2,
    ONE_SENTENCE,
    QR,
    QRS,
    THREE_SENTENCES,
    TWO_SENTENCES,
    XOR,
    definition_3_has_values,
    events,
    literal_max_asap,
    misses_a_vertex,
    revised_boundary,
    states,
)

from exact import (
    PROVED,
    REFUTED,
    REPRODUCED,
    CredalSet,
    Distribution,
    Finding,
    as_printed,
    assume,
    belief_bases,
    boundary,
    choices,
    claim,
    formulas,
    image,
    max_asap,
    orders,
    revise,
)

# A linear function is extreme at a vertex, so only such a base can make trouble.
MISSES = "whose boundary states miss a vertex"


@claim("rens2016.convexity", source="Before Definition 3", expect=PROVED)
def bases_are_convex(base=ONE_SENTENCE):
    """Between two states of a base lies another, so a base with two states has infinitely many."""
    first, *_, last = base.vertices() * 2
    return Distribution([(x + y) / 2 for x, y in zip(first, last, strict=True)], QR) in base


@claim("rens2016.definition-3", source="Definition 3", expect=REFUTED)
def max_asap_has_a_value(base=TWO_SENTENCES, order=orders(atoms=2)):
    """For each order of the worlds, some state of the base maximises all prefix sums at once.

    The repair is to maximise each world's probability in turn. The other claims read MaxASAP so.
    """
    return Finding(bool(literal_max_asap(base, order)), "no vertex, and so no state, maximises them all")


@claim("rens2016.definition-3-repaired", source="Definition 3", expect=PROVED)
def lexicographic_reading_agrees(base=TWO_SENTENCES.where(misses_a_vertex, MISSES), order=orders(atoms=2)):
    """Wherever Definition 3 has a value, that value is unique, and is the lexicographic maximum."""
    literal = literal_max_asap(base, order)
    assume(literal)
    return literal == [max_asap(base, order)]


@claim("rens2016.example-3", source="Example 3", expect=REPRODUCED)
def one_boundary_state():
    """MaxASAP of P(q) >= 0.6 in the order 01, 00, 11, 10 is (0.6, 0, 0.4, 0)."""
    return as_printed("MaxASAP", max_asap(B1, "01 00 11 10"), Distribution("0.6 0 0.4 0", QR))


@claim("rens2016.definition-4", source="Definition 4", expect=PROVED)
def one_state_an_order(base=TWO_SENTENCES):
    """The boundary states are one for each order, with repeats, so there are no more of them than orders."""
    rows = [vertex.row for vertex in base.vertices()]
    maxima = {max(rows, key=lambda row: [row[i] for i in order]) for order in permutations(range(4))}
    return {state.row for state in boundary(base)} == maxima


@claim("rens2016.boundary-spans-the-base", source="Before Definition 3", expect=REFUTED)
def boundary_states_span(base=THREE_SENTENCES):
    """The convex hull of the boundary states is the whole set of the base's states.

    This is the defect in Definition 3 again: where it has no value, vertices can be missed.
    """
    missed = sorted(map(str, set(base.vertices()) - set(boundary(base))))
    return Finding(not missed, f"not boundary states: {', '.join(missed)}")


@claim("rens2016.example-5", source="Example 5", expect=REPRODUCED)
def images_of_the_boundary():
    """Revised by q xor r, the six become the five listed, since two have the same image."""
    printed = states("0 0.5 0.5 0", "0 1 0 0", "0 0.3 0.7 0", "0 0.6 0.4 0", "0 0.8 0.2 0")
    return as_printed("the revised states", revised_boundary(B1, XOR), printed)


def induces(base, observation, printed, concise):
    induced = revise(base, observation, using="envelope")
    stated = as_printed("the sentences", set(induced.sentences), set(CredalSet(*printed, space=QR).sentences))
    return stated & Finding(induced == CredalSet(*concise, space=QR), "the concise base states another set")


@claim("rens2016.example-6", source="Example 6", expect=REPRODUCED)
def induced_base():
    """They induce the four sentences listed, which say that P(q xor r) = 1 and P(q and not r) >= 0.3."""
    printed = ["P(11) <= 0", "P(10) >= 0.3", "P(01) <= 0.7", "P(00) <= 0"]
    return induces(B1, XOR, printed, [f"P({XOR}) = 1", "P(q and not r) >= 0.3"])


@claim("rens2016.example-7", source="Example 7", expect=REPRODUCED)
def second_base():
    """P(not q and not r) = 0.1, revised by not q, has the boundary states, images and base listed."""
    printed = ["P(11) <= 0", "P(10) <= 0", "P(01) <= 0.9", "P(00) >= 0.1"]
    return (
        as_printed(
            "the boundary states", set(boundary(B2)), states("0.9 0 0 0.1", "0 0.9 0 0.1", "0 0 0.9 0.1")
        )
        & as_printed("the revised states", revised_boundary(B2, "not q"), states("0 0 0.9 0.1", "0 0 0 1"))
        & induces(B2, "not q", printed, ["P(not q) = 1", "P(not q and r) <= 0.9"])
    )


def greedy(most):
    assigned = []
    for limit in most:
        assigned.append(min(limit, 1 - sum(assigned)))
    return assigned


def weighted(values, divisors=(1, 2, 3, 4)):
    return sum(Fraction(value) / divisor for value, divisor in zip(values, divisors, strict=True))


QUARTERS = [Fraction(n, 4) for n in range(5)]
SPLITS = [list(split) for split in product(QUARTERS, repeat=3) if sum(split) == 1]


@claim("rens2016.observation-1", source="Observation 1", expect=PROVED)
def greedy_is_best(first=choices(*QUARTERS), second=choices(*QUARTERS), third=choices(*QUARTERS)):
    """Given three maxima, filling the smallest divisor's share first beats every other assignment.

    Each case tries all assignments in quarters that respect the maxima, and all divisors up to 4.
    The observation needs separate maxima, and a base need not constrain its worlds separately.
    """
    most = first, second, third
    assume(sum(most) >= 1)
    best = greedy(most)
    others = [
        split for split in SPLITS if split != best and all(map(Fraction.__le__, split, most, strict=False))
    ]
    return all(
        weighted(best, d) > weighted(other, d) for other in others for d in combinations((1, 2, 3, 4), 3)
    )


@claim("rens2016.observation-1-instance", source="After Observation 1", expect=REPRODUCED)
def three_sums():
    """With maxima 0.5, 0.3, 0.2 and 0.3, the three sums are 0.716, 0.709 and 0.714, cut to three digits."""
    best = greedy(map(Fraction, ["0.5", "0.3", "0.2", "0.3"]))
    rows = best, ["0.49", "0.3", "0.2", "0.01"], ["0.5", "0.29", "0.2", "0.01"]
    return as_printed("the assignment", best, list(map(Fraction, ["0.5", "0.3", "0.2", "0"]))) & as_printed(
        "the thousandths", [int(1000 * weighted(row)) for row in rows], [716, 709, 714]
    )


def boundary_gives_bounds(base, observation, *ends):
    """Compare each world's true bounds after revision with those over the revised boundary states."""
    images = revised_boundary(base, observation)
    # Imaging is linear, so only a missed vertex can do better. If one does, the LP gives the true bound.
    missed = [image(vertex, observation) for vertex in set(base.vertices()) - set(boundary(base))]
    for world in base.space.worlds_of(observation):
        for end, best in (("least", min), ("greatest", max)):
            seen = best(state[world] for state in images)
            if end in ends and best([seen, *(state[world] for state in missed)]) != seen:
                true = best(revise(base, observation).probability(world))
                return Finding(
                    true == seen, f"the {end} P({world}) is {true}, but the boundary states give {seen}"
                )
    return True


@claim("rens2016.lemma-1", source="Lemma 1", expect=REFUTED, cases=200_000)
def greatest_is_on_the_boundary(
    base=belief_bases(atoms=3, about=2, sentences=3, bounds=["1/4"]).where(misses_a_vertex, MISSES),
    observation=formulas(atoms=3).where(lambda f: len(QRS.worlds_of(f)) == 2, "with two worlds"),
):
    """Each world's greatest probability after revision comes from a boundary state.

    This refutes the lexicographic reading. On the witness, Definition 3 has no value for some order,
    so that definition and the two lemmas are one defect.
    """
    return boundary_gives_bounds(base, observation, "greatest")


@claim("rens2016.lemma-1-two-atoms", source="Lemma 1", expect=PROVED, renaming="literals")
def greatest_on_two_atoms(base=THREE_SENTENCES.where(misses_a_vertex, MISSES), observation=formulas(atoms=2)):
    """On two atoms, each world's greatest probability after revision does come from a boundary state."""
    return boundary_gives_bounds(base, observation, "greatest")


@claim("rens2016.lemma-2", source="Lemma 2", expect=REFUTED)
def bounds_are_on_the_boundary(
    base=THREE_SENTENCES.where(misses_a_vertex, MISSES),
    observation=formulas(atoms=2).where(lambda formula: formula != "true", "other than true"),
):
    """Each world's least and greatest probability after revision come from boundary states.

    This refutes the lexicographic reading. On the witness, Definition 3 has no value for some order.
    The repair is to revise the vertices.
    """
    return boundary_gives_bounds(base, observation, "least", "greatest")


@claim("rens2016.envelopes-from-the-boundary", source="Before Theorem 1", expect=REFUTED)
def envelopes_before_revision(base=THREE_SENTENCES.where(misses_a_vertex, MISSES)):
    """Before any revision, the boundary states give each world's least and greatest probability."""
    return boundary_gives_bounds(base, "true", "least", "greatest")


def is_2_monotone(base):
    """Whether the lower envelope is 2-monotone. A base of bounds on events is the core of its envelope."""
    rows = [vertex.row for vertex in base.vertices()]
    lower = {
        frozenset(event): min(sum(row[i] for i in event) for row in rows) for event in events(base.space)
    }
    return all(lower[a | b] + lower[a & b] >= lower[a] + lower[b] for a, b in combinations(lower, 2))


@claim("rens2016.lemma-2-for-2-monotone", source="Left open by Lemma 2", expect=PROVED, renaming="literals")
def lemma_2_on_2_monotone_cores(
    base=TWO_SENTENCES.where(is_2_monotone, "with a 2-monotone lower envelope"), observation=formulas(atoms=2)
):
    """Lemma 2 holds when the base is the core of a 2-monotone lower probability."""
    return boundary_gives_bounds(base, observation, "least", "greatest")


@claim(
    "rens2016.definition-3-means-2-monotone",
    source="Left open by Definition 3",
    expect=PROVED,
    renaming="literals",
)
def where_the_definition_works(base=TWO_SENTENCES):
    """Definition 3 has a value for every order just when the lower envelope is 2-monotone."""
    return definition_3_has_values(base) == is_2_monotone(base)
