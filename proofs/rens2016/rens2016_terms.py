"""The paper's running examples, and the notions that several of its sections share."""

from functools import cache
from itertools import accumulate, combinations, permutations

from exact import CredalSet, Distribution, Space, belief_bases, boundary, image

QR, QRS = Space(atoms="q r"), Space(atoms="q r s")
B1 = CredalSet("P(q) >= 0.6", space=QR)
B2 = CredalSet("P(not q and not r) = 0.1", space=QR)
XOR = "(q and not r) or (not q and r)"

# The scopes of the sweeps. A refutation stops at its first counterexample, so it can afford the widest.
ONE_SENTENCE = belief_bases(atoms=2, sentences=1, denominator=4)
TWO_SENTENCES = belief_bases(atoms=2, sentences=2, bounds=["1/4"])
THREE_SENTENCES = belief_bases(atoms=2, sentences=3, bounds=["1/4"])


def states(*rows):
    return {Distribution(row, QR) for row in rows}


def revised_boundary(base, observation):
    return {image(state, observation) for state in boundary(base)}


@cache
def events(space):
    """Every set of worlds, as a tuple of positions."""
    worlds = range(len(space.worlds))
    return [event for size in range(len(worlds) + 1) for event in combinations(worlds, size)]


def literal_max_asap(base, order):
    """Definition 3 to the letter: the states that maximise every prefix sum at once.

    The states that maximise one prefix sum form a face, so if any state maximises all, a vertex does.
    """
    sums = {vertex: list(accumulate(vertex[world] for world in order)) for vertex in base.vertices()}
    greatest = [max(column) for column in zip(*sums.values(), strict=True)]
    return [vertex for vertex, own in sums.items() if own == greatest]


def definition_3_has_values(base):
    return all(literal_max_asap(base, order) for order in permutations(base.space.worlds))


def misses_a_vertex(base):
    return len(boundary(base)) < len(base.vertices())
