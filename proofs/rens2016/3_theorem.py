"""Theorem 1: its two inclusions, Z3's second opinion on them, and its repair."""

from rens2016_terms import (
    B1,
    ONE_SENTENCE,
    QR,
    THREE_SENTENCES,
    TWO_SENTENCES,
    XOR,
    definition_3_has_values,
    events,
    misses_a_vertex,
)

from exact import PROVED, REFUTED, CredalSet, Finding, choices, claim, distances, formulas, image, revise

TO_THE_LETTER = "on which Definition 3 has a value for every order"


def both_revisions(base, observation):
    return revise(base, observation, using="envelope"), revise(base, observation)


@claim("rens2016.theorem-1", source="Theorem 1", expect=REFUTED)
def envelope_is_the_image(
    base=ONE_SENTENCE.where(definition_3_has_values, TO_THE_LETTER),
    observation=formulas(atoms=2).where(lambda formula: formula != "true", "other than true"),
):
    """The base induced by the revised boundary states has exactly the images of the original states.

    This does not depend on how Definition 3 is read. Bounds on single worlds say less than the set
    does, and the proof's step from those bounds to membership fails. See theorem-1-repaired.
    """
    induced, images = both_revisions(base, observation)
    return induced == images


@claim("rens2016.theorem-1-on-b1", source="Theorem 1", expect=REFUTED)
def the_running_example(observation=formulas(atoms=2)):
    """Theorem 1 holds at least for the paper's own base, P(q) >= 0.6."""
    induced, images = both_revisions(B1, observation)
    return induced == images


@claim("rens2016.theorem-1-adds-nothing", source="Theorem 1, left to right", expect=REFUTED)
def induced_states_are_images(base=ONE_SENTENCE, observation=formulas(atoms=2)):
    """Every state of the induced base is an image. The exact LP searches, and Z3 must confirm the failure."""
    induced, images = both_revisions(base, observation)
    return induced <= images or induced.compare(images, using="z3").only_here is None


@claim("rens2016.theorem-1-loses-nothing", source="Theorem 1, right to left", expect=REFUTED)
def images_are_induced_states(
    base=THREE_SENTENCES.where(misses_a_vertex, "whose boundary states miss a vertex"),
    observation=formulas(atoms=2),
):
    """Every image is a state of the induced base. The exact LP searches, and Z3 must confirm the failure.

    This direction fails only where Lemma 2 does.
    """
    induced, images = both_revisions(base, observation)
    return images <= induced or induced.compare(images, using="z3").only_there is None


@claim("rens2016.theorem-1-second-opinion", source="Theorem 1", expect=PROVED)
def z3_agrees(observation=formulas(atoms=2)):
    """On the paper's base, Z3's linear real arithmetic and the exact LP agree on both inclusions."""
    induced, images = both_revisions(B1, observation)
    return induced.compare(images, using="z3").relation == induced.compare(images).relation


@claim(
    "rens2016.theorem-1-outer-bound", source="Theorem 1, right to left", expect=PROVED, renaming="literals"
)
def envelope_is_an_outer_bound(
    base=TWO_SENTENCES.where(definition_3_has_values, TO_THE_LETTER), observation=formulas(atoms=2)
):
    """Where Definition 3 holds to the letter, every image is a state of the induced base."""
    induced, images = both_revisions(base, observation)
    return images <= induced


def is_the_hull(revised, images):
    """A convex set is the hull of some of its members if its vertices are among them."""
    return set(revised.vertices()) <= images and all(
        state in revised for state in images - set(revised.vertices())
    )


@claim("rens2016.theorem-1-repaired", source="Theorem 1, repaired", expect=PROVED, renaming="literals")
def revise_the_vertices(base=TWO_SENTENCES, observation=formulas(atoms=2)):
    """The revised set is the convex hull of the images of the vertices, since imaging is linear."""
    return is_the_hull(revise(base, observation), {image(vertex, observation) for vertex in base.vertices()})


@claim("rens2016.theorem-1-repaired-for-any-distance", source="Theorem 1, repaired", expect=PROVED)
def revise_the_vertices_by_any_distance(
    distance=distances(atoms=2), observation=choices(XOR, "q or r", "not q")
):
    """For the paper's base, the repaired theorem holds under other pseudo-distances too."""
    images = {image(vertex, observation, distance=distance) for vertex in B1.vertices()}
    return is_the_hull(revise(B1, observation, distance=distance), images)


@claim("rens2016.revision-is-expressible", source="Left open by Theorem 1", expect=REFUTED)
def the_language_is_closed(base=ONE_SENTENCE, observation=formulas(atoms=2)):
    """Some base in the paper's language states the revised set.

    The tightest such base bounds every event, and even it admits more. So no way of inducing a
    base can save the theorem: the revised set needs general linear sentences.
    """
    revised = revise(base, observation)
    rows = [vertex.row for vertex in revised.vertices()]
    lower = {event: min(sum(row[i] for i in event) for row in rows) for event in events(QR)[1:-1]}
    sentences = [f"P({{{', '.join(QR.worlds[i] for i in event)}}}) >= {x}" for event, x in lower.items() if x]
    return revised == CredalSet(*sentences, space=QR) or Finding(False, f"it is {'; '.join(revised.base())}")
