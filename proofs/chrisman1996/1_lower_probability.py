"""Sections 1 and 3: what a lower probability is, and the facts that the paper reviews."""

from itertools import combinations, pairwise

from chrisman1996_terms import COINS, THREE, TWO_MONOTONE

from exact import (
    PROVED,
    REFUTED,
    Distribution,
    Finding,
    LowerProbability,
    Space,
    assume,
    belief_functions,
    choices,
    claim,
    distributions,
    formulas,
    hull_of,
    lower_envelope,
    lower_probabilities,
    majorize,
    rationals,
)

X = rationals(denominator=2)
SYMBOLIC = {"expect": PROVED, "symbolic": True, "samples": 50}


def set_function(*values):
    return LowerProbability(dict(zip(["a", "b", "c", "not c", "not b", "not a"], values, strict=True)), THREE)


@claim("chrisman1996.lower-below-upper", source="Section 1", **SYMBOLIC)
def ordered_and_monotone(a=X, b=X, c=X, ab=X, ac=X, bc=X):
    """On three outcomes, a lower probability is nowhere above its upper one, and is monotone.

    The axioms are reconstructed.
    """
    lower = set_function(a, b, c, ab, ac, bc)
    assume(lower.satisfies_axioms())
    return all(low <= high for low, high in lower.table().values()) and lower.monotone(1)


@claim("chrisman1996.envelopes-meet-the-axioms", source="Section 1", **SYMBOLIC)
def envelopes_are_lower_probabilities(p=distributions(space=THREE), q=distributions(space=THREE)):
    """The lower envelope of two distributions is a lower probability.

    The axioms are reconstructed.
    """
    return lower_envelope([p, q]).satisfies_axioms()


def cyclic(size, block):
    """Give 1/2 to each event that holds some rotation of a block of outcomes."""
    rotations = ({(start + i) % size for i in block} for start in range(size))
    bounds = {str(rotation): "1/2" for rotation in rotations}
    return LowerProbability(bounds, Space(outcomes=range(size)))


DESIGNS = [(n, (0, *rest)) for n in range(4, 8) for k in (1, 2) for rest in combinations(range(1, n), k)]


@claim("chrisman1996.axioms-give-a-core", source="Section 3, which denies it", expect=REFUTED)
def axioms_give_a_core(design=choices(*DESIGNS, scope="4 to 7 outcomes, with a block of 2 or 3 of them")):
    """Every lower probability has a consistent distribution.

    The paper says that this is false, and it is right. The axioms are reconstructed.
    """
    lower = cyclic(*design)
    assume(lower.satisfies_axioms())
    return lower.avoids_sure_loss()


COHERENT = lower_probabilities(space=THREE, denominator=2)


@claim("chrisman1996.domination", source="Section 3", expect=PROVED, cases=10**6)
def domination_shrinks_the_core(first=COHERENT, second=COHERENT):
    """If one lower probability dominates another, its consistent distributions are among the other's.

    Nothing here is reconstructed.
    """
    assume(first.dominates(second))
    return first.core() <= second.core()


@claim("chrisman1996.closed-to-majorization", source="Section 3, which denies it", expect=REFUTED)
def bounds_fix_the_set(p=distributions(space=THREE), q=distributions(space=THREE)):
    """Every convex set of distributions is its own majorization.

    The paper says that this is false, and it is right. Nothing here is reconstructed.
    """
    return majorize(hull_of([p, q])) == hull_of([p, q])


@claim("chrisman1996.precise-is-additive", source="Section 3", **SYMBOLIC)
def equal_bounds_make_a_distribution(a=X, b=X, c=X):
    """On three outcomes, a lower probability that equals its upper one is a distribution.

    The axioms are reconstructed.
    """
    lower = set_function(a, b, c, 1 - c, 1 - b, 1 - a)
    assume(lower.satisfies_axioms())
    return lower.is_precise()


@claim("chrisman1996.2-monotone-is-an-envelope", source="Section 3", **SYMBOLIC)
def two_monotone_is_coherent(lower=TWO_MONOTONE):
    """A 2-monotone lower probability is a lower envelope: along a chain of events, one consistent distribution attains it.

    Every event lies on a chain, and chains differ only by renaming. The inequality of 2-monotonicity is
    reconstructed as the usual one.
    """
    chain = [lower(event) for event in ("false", "h1 and h2", "h1", "h1 or h2", "true")]
    return Distribution([high - low for low, high in pairwise(chain)], COINS) in lower


@claim("chrisman1996.envelopes-are-2-monotone", source="Section 3, which denies it", expect=REFUTED)
def coherent_is_two_monotone(
    p=distributions(space=COINS, denominator=2), q=distributions(space=COINS, denominator=2)
):
    """Every lower envelope is 2-monotone.

    The paper says that this is false, and it is right. The inequality is reconstructed as the usual one.
    """
    answer = lower_envelope([p, q]).monotone(2)
    return Finding(answer, "".join(answer.notes))


@claim("chrisman1996.conditioning-formula", source="Section 3", expect=PROVED)
def formula_is_regular_extension(
    lower=lower_probabilities(space=THREE, monotone=2, denominator=3), event=formulas(space=THREE)
):
    """For a 2-monotone function, the closed form gives the LP's conditional bounds over the core.

    The formula is reconstructed. The symbolic claims use it in place of the LP.
    """
    assume(lower.upper("{a, b}") > 0)
    return lower.probability(event, given="{a, b}") == lower.core().probability(event, given="{a, b}")


@claim("chrisman1996.conditioning-on-lower-zero", source="Section 3", **SYMBOLIC)
def implied_events_are_certain(lower=TWO_MONOTONE):
    """If E has lower probability 0 and upper probability above 0, an event that contains E is certain given E.

    The scan has the inclusion the other way round, which cannot be meant. This uses the reconstructed formula.
    """
    assume(lower("h1") == 0 < lower.upper("h1"))
    return lower.probability("h1 or h2", given="h1").lower == 1


@claim("chrisman1996.moebius-inverts", source="Section 3", **SYMBOLIC)
def moebius_loses_nothing(a=X, b=X, c=X, ab=X, ac=X, bc=X):
    """On three outcomes, any lower probability is the sum of the Möbius masses within each event.

    Both formulas are reconstructed as the usual ones.
    """
    lower = set_function(a, b, c, ab, ac, bc)
    sums = [
        sum(mass for part, mass in enumerate(lower.masses) if part | event == event) for event in range(8)
    ]
    return sums == lower.values


@claim("chrisman1996.belief-functions-are-2-monotone", source="Section 3", **SYMBOLIC)
def belief_functions_are_two_monotone(lower=belief_functions(space=COINS)):
    """Every belief function is 2-monotone.

    The inequality is reconstructed as the usual one.
    """
    return lower.monotone(2)


@claim("chrisman1996.2-monotone-is-a-belief-function", source="Section 3, which denies it", expect=REFUTED)
def two_monotone_is_a_belief_function(lower=lower_probabilities(space=THREE, monotone=2)):
    """Every 2-monotone lower probability is a belief function.

    The paper says that this is false, and it is right. The inequality is reconstructed as the usual one.
    """
    return min(lower.moebius().values()) >= 0
