"""Generalised imaging: Definitions 1 and 2, Examples 1 and 2."""

from rens2016_terms import QR, QRS

from exact import (
    PROVED,
    REPRODUCED,
    Distribution,
    as_printed,
    choices,
    claim,
    distances,
    distributions,
    formulas,
    image,
    nearest,
    rationals,
)

ALPHA = "(q and r) or (q and not r and s)"


def hamming(first, second):
    return sum(x != y for x, y in zip(first, second, strict=True))


@claim("rens2016.definition-1", source="Definition 1", expect=PROVED)
def hamming_is_a_pseudo_distance(u=choices(*QRS.worlds), v=choices(*QRS.worlds), w=choices(*QRS.worlds)):
    """Hamming distance meets the conditions on a pseudo-distance.

    The text announces four conditions, and lists five.
    """
    faithful = hamming(u, v) == 0 if u == v else hamming(u, v) > 0
    return faithful and hamming(u, v) == hamming(v, u) and hamming(u, v) + hamming(v, w) >= hamming(u, w)


@claim("rens2016.faithfulness", source="Definition 1", expect=PROVED)
def observed_worlds_stay(distance=distances(atoms=2), observation=formulas(atoms=2)):
    """Under a faithful pseudo-distance, a world of the observation is its own only nearest world."""
    return all(nearest(QR, w, observation, distance=distance) == (w,) for w in QR.worlds_of(observation))


@claim("rens2016.example-1", source="Example 1", expect=REPRODUCED)
def nearest_worlds():
    """The nearest worlds of (q and r) or (q and not r and s) are as listed."""
    printed = ["111", "110", "101", "110 101", "111", "110", "101", "110 101"]
    return as_printed("Min", [" ".join(nearest(QRS, world, ALPHA)) for world in QRS.worlds], printed)


@claim("rens2016.definition-2", source="Definition 2", expect=PROVED)
def the_image_is_a_belief_state(state=distributions(atoms=2), observation=formulas(atoms=2)):
    """The image is a belief state certain of the observation, even if the observation had probability 0."""
    revised = image(state, observation)
    return sum(revised) == revised.probability(observation) == 1 and min(revised) >= 0


@claim("rens2016.example-2", source="Example 2", expect=REPRODUCED)
def image_of_one_state():
    """The image of (0, 0.1, 0, 0.2, 0, 0.3, 0, 0.4) gives 0.7 to 110 and 0.3 to 101."""
    state = Distribution("0 0.1 0 0.2 0 0.3 0 0.4", QRS)
    return as_printed("the image", image(state, ALPHA), Distribution({"110": "0.7", "101": "0.3"}, QRS))


def mixture(weight, first, second):
    return Distribution([weight * x + (1 - weight) * y for x, y in zip(first, second, strict=True)], QR)


@claim("rens2016.imaging-is-affine", source="Future Directions", expect=PROVED, symbolic=True, samples=50)
def imaging_is_affine(
    weight=rationals(), first=distributions(), second=distributions(), observation=formulas()
):
    """The image of a mixture is the mixture of the images, as one of the paper's reviewers suggested."""
    mixed = mixture(weight, image(first, observation), image(second, observation))
    return image(mixture(weight, first, second), observation) == mixed
