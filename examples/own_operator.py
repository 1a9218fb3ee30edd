"""An operator of one's own, held to the postulates. Judge it with: exact check examples/own_operator.py"""

from exact import distributions, image, minimum_cross_entropy, postulates


def cautious(state, seen):
    """Condition where that is defined, and otherwise move mass to the nearest worlds."""
    return minimum_cross_entropy(state, seen) if state.probability(seen) > 0 else image(state, seen)


postulates(cautious, distributions(atoms=2, denominator=2), broken="commutativity")
