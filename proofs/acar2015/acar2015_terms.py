"""The appendix's definitions, written out by brute force, and the scopes in which they are compared.

The definitions use no solver. They take from the library only the worlds in which a formula holds.
"""

import re
from fractions import Fraction
from functools import cache
from itertools import combinations
from math import gcd
from typing import NamedTuple

from exact import NoAnswer, choices, default_theories

# How the appendix writes that there is no model.
EMPTY = (1, 0)


class Constraint(NamedTuple):
    """The conditional constraint (psi | phi)[lower, upper]."""

    psi: str
    phi: str
    lower: Fraction
    upper: Fraction

    def __str__(self):
        return f"P({self.psi} | {self.phi}) in [{self.lower}, {self.upper}]"


@cache
def read(line):
    """Read `P(psi | phi) >= x`, which may be a default and may lack its condition."""
    psi, phi, lower = re.fullmatch(r"(?:default )?P\((.*?)(?: \| (.*))?\) >= (\S+)", line).groups("true")
    return Constraint(psi, phi, Fraction(lower), Fraction(1))


def defaults_of(theory):
    return frozenset(map(read, theory.sentences))


def certain(phi):
    return Constraint(phi, "true", Fraction(1), Fraction(1))


def subsets(members):
    return [frozenset(c) for size in range(len(members) + 1) for c in combinations(sorted(members), size)]


# A model is a tuple of whole weights, one for each world that the classical knowledge base allows.


@cache
def indicator(space, event):
    return tuple(int(world in space.worlds_of(event)) for world in space.worlds)


def dot(row, model):
    return sum(a * b for a, b in zip(row, model, strict=True))


@cache
def pr(space, model, event):
    return Fraction(dot(indicator(space, event), model), sum(model))


@cache
def satisfies(space, model, constraint):
    psi, phi, lower, upper = constraint
    condition = pr(space, model, phi)
    return condition == 0 or lower <= pr(space, model, f"({psi}) and ({phi})") / condition <= upper


def determinant(rows):
    return dot(rows[0], cofactors(rows[1:], len(rows))) if rows else 1


def cofactors(rows, width):
    """Return a vector that is orthogonal to these rows, of which there is one fewer than their width."""
    return [(-1) ** i * determinant([row[:i] + row[i + 1 :] for row in rows]) for i in range(width)]


@cache
def meeting_points(planes, worlds):
    """Return the models where these planes cut a face of the simplex in a single point."""
    points = []
    for face in combinations(range(worlds), len(planes) + 1):
        weights = cofactors([[plane[world] for world in face] for plane in planes], len(face))
        if min(weights) > 0 or max(weights) < 0:
            masses = {world: abs(w) // gcd(*weights) for world, w in zip(face, weights, strict=True)}
            points.append(tuple(masses.get(world, 0) for world in range(worlds)))
    return points


@cache
def corners(space, constraints):
    """Return finitely many models that stand for all.

    The models of any of these constraints form a polytope, whose vertices are among the corners. So each
    model is a mixture of corners that satisfy every constraint that it does, and nothing is lost by
    seeking models, lex-minimal models and bounds among the corners alone.
    """
    planes = {
        tuple(
            b * (a * x.denominator - x.numerator)
            for a, b in zip(indicator(space, psi), indicator(space, phi), strict=True)
        )
        for psi, phi, *ends in constraints
        for x in ends
        # A bound of 0 or 1 picks out a face, and adds no vertex.
        if 0 < x < 1
    }
    return {p for some in subsets(planes) for p in meeting_points(tuple(sorted(some)), len(space.worlds))}


def models(space, constraints, among=None):
    among = corners(space, frozenset(constraints)) if among is None else among
    return [model for model in among if all(satisfies(space, model, each) for each in constraints)]


def verifies(space, model, constraint):
    return pr(space, model, constraint.phi) == 1 and satisfies(space, model, constraint)


@cache
def tolerated(space, constraint, others):
    candidates = models(space, others, corners(space, others | {constraint}))
    return any(verifies(space, model, constraint) for model in candidates)


def ordered_partitions(members):
    if not members:
        yield ()
    for first in subsets(members)[1:]:
        yield from ((first, *rest) for rest in ordered_partitions(members - first))


@cache
def z_partitions(space, defaults):
    """Try every ordered partition: each layer must be just what it and the later layers tolerate."""

    def fits(layer, *later):
        left = layer.union(*later)
        return layer == {each for each in left if tolerated(space, each, left)}

    return [p for p in ordered_partitions(defaults) if all(fits(*p[i:]) for i in range(len(p)))]


def preferable(counts, rival):
    """Compare two counts of defaults by layer: more in some layer, and as many in each above it."""
    return any(counts[i] > rival[i] and counts[i + 1 :] == rival[i + 1 :] for i in range(len(counts)))


def unbeaten(counts):
    kinds = set(counts.values())
    return [each for each, own in counts.items() if not any(preferable(rival, own) for rival in kinds)]


@cache
def lex_minimal_models(space, defaults, evidence, phi):
    (layers,) = z_partitions(space, defaults)
    candidates = models(space, [*evidence, certain(phi)], corners(space, defaults.union(evidence)))
    return unbeaten({m: tuple(sum(satisfies(space, m, d) for d in p) for p in layers) for m in candidates})


def lex_minimal_subsets(space, defaults, evidence, phi):
    """Return the lex-minimal ones among the subsets that can hold with the evidence and a certain phi."""
    (layers,) = z_partitions(space, defaults)
    satisfiable = (q for q in subsets(defaults) if models(space, [*q, *evidence, certain(phi)]))
    return unbeaten({q: tuple(len(q & layer) for layer in layers) for q in satisfiable})


def span(values):
    values = list(values)
    return min(values, default=EMPTY[0]), max(values, default=EMPTY[1])


def tight_lex(theory, evidence, psi, phi):
    minimal = lex_minimal_models(theory.space, defaults_of(theory), evidence, phi)
    return span(pr(theory.space, model, psi) for model in minimal)


def within(bounds, lower, upper):
    return bounds == EMPTY or lower <= bounds[0] <= bounds[1] <= upper


def answered(query, *arguments, **named):
    """Return the library's bounds, with the empty interval for `inconsistent` and `undefined`."""
    try:
        return tuple(query(*arguments, **named))
    except NoAnswer as reason:
        if reason.grounds is None:
            raise
        return EMPTY


def knowing(theory, evidence, individual=""):
    return theory.constrain(*(f"{individual}: {each}" if individual else str(each) for each in evidence))


def consistent(theories):
    return theories.where(lambda t: z_partitions(t.space, defaults_of(t)), "with a z-partition")


def evidence_among(*lines):
    sets = [(), *((read(line),) for line in lines)]
    return choices(*sets, scope="no constraint, or one of " + ", ".join(lines))


def listed(*formulas):
    return choices(*formulas, scope="among {" + ", ".join(formulas) + "}")


def birds(*conclusions):
    return default_theories(
        atoms="bird penguin fly",
        facts="penguin -> bird",
        bounds=["9/10"],
        conclusions=conclusions,
        conditions=["bird", "penguin"],
    )


# Up to three layers, and ties within a layer: the README shows one of each.
THEORIES = default_theories(
    defaults=3, bounds=["3/4"], conclusions=["q", "not q", "not r"], conditions=["true", "q or r", "r"]
)
BIRDS = birds("fly", "not fly")
INTERVALS = choices(
    *((Fraction(a), Fraction(b)) for a, b in ((0, 1), (0, "1/4"), ("9/10", 1))),
    scope="among [0, 1], [0, 1/4] and [9/10, 1]",
)
