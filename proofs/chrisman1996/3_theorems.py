"""Sections 4 and 5: the theorems, with A for the second coin and B for the first."""

from itertools import product

from chrisman1996_terms import COINS, FIRST, SECOND, TWO_MONOTONE

from exact import (
    PROVED,
    REFUTED,
    CredalSet,
    Distribution,
    assume,
    belief_functions,
    claim,
    distributions,
    epistemically_independent,
    factorises,
    irrelevant,
    lower_envelope,
    majorize,
    moebius_product,
    product_distribution,
)

A, B = "h2", "h1"
SYMBOLIC = {"symbolic": True, "samples": 50}


@claim("chrisman1996.precise-independence", source="Section 4", expect=PROVED, **SYMBOLIC)
def the_two_notions_agree(p=distributions(space=COINS)):
    """For one distribution with P(B) > 0, P(AB) = P(A) P(B) just when P(A | B) = P(A).

    The two properties are reconstructed as these.
    """
    assume(p.probability(B) > 0)
    both, a, b = p["11"], p.probability(A), p.probability(B)
    return (both == a * b) == (both / b == a)


@claim("chrisman1996.factorisation-gives-irrelevance", source="Section 4, which denies it", expect=REFUTED)
def factorisation_gives_irrelevance(
    first=belief_functions(space=FIRST, denominator=3), second=belief_functions(space=SECOND, denominator=3)
):
    """If a lower probability factorises, B is irrelevant to A.

    The paper says that this is false, and it is right. The two properties are reconstructed.
    """
    lower = moebius_product(first, second)
    assume(factorises(lower, A, B))
    return irrelevant(lower, B, to=A)


@claim("chrisman1996.irrelevance-gives-factorisation", source="Section 4, which denies it", expect=REFUTED)
def irrelevance_gives_factorisation(lower=belief_functions(space=COINS, denominator=3)):
    """If B is irrelevant to A, the lower probability factorises.

    The paper says that this is false, and it is right. The two properties are reconstructed.
    """
    assume(irrelevant(lower, B, to=A))
    return factorises(lower, A, B)


CONDITIONS = {
    1: lambda lower: lower(f"{A} and {B}") == lower(A) * lower(B),
    2: lambda lower: lower.upper(f"not {A} and {B}") == lower.upper(f"not {A}") * lower.upper(B),
    3: lambda lower: lower.upper(B) > 0 and lower.probability(A, given=B).lower == lower(A),
    4: lambda lower: 0 < lower(A) < 1,
    5: lambda lower: lower(B) < lower.upper(B),
}


@claim("chrisman1996.theorem-1", source="Theorem 1", expect=PROVED, **SYMBOLIC)
def irrelevance_fails(lower=TWO_MONOTONE):
    """If a 2-monotone L has L(AB) = L(A) L(B), U(A'B) = U(A') U(B), 0 < L(A) < 1 and L(B) < U(B), then L(A | B) is not L(A).

    The five conditions are reconstructed. L(A | B) is the closed form, which conditioning-formula checks.
    """
    assume(all(CONDITIONS[number](lower) for number in (4, 5, 1, 2)))
    return not CONDITIONS[3](lower)


def needed(dropped):
    @claim(
        f"chrisman1996.theorem-1-without-{dropped}",
        source="Theorem 1",
        expect=REFUTED,
        symbolic=True,
        samples=500,
    )
    def four_conditions_clash(lower=TWO_MONOTONE):
        """Even without this one condition, the other four cannot all hold.

        The paper says that each is needed, and the witness bears it out. The conditions are reconstructed.
        """
        return not all(holds(lower) for number, holds in CONDITIONS.items() if number != dropped)


for number in CONDITIONS:
    needed(number)


@claim("chrisman1996.theorem-1-other-reading", source="Theorem 1, read otherwise", expect=REFUTED, **SYMBOLIC)
def with_the_plain_upper_product(lower=TWO_MONOTONE):
    """Theorem 1 holds with U(AB) = U(A) U(B) as its second condition.

    This is about our reconstruction, and is no error of the paper's: it is why we read the condition as we do.
    """
    assume(CONDITIONS[4](lower) and CONDITIONS[5](lower) and CONDITIONS[1](lower))
    assume(lower.upper(f"{A} and {B}") == lower.upper(A) * lower.upper(B))
    return not CONDITIONS[3](lower)


@claim("chrisman1996.abstract", source="Abstract, section 1 and conclusion", expect=REFUTED)
def irrelevance_alone(lower=belief_functions(space=COINS, denominator=8, focal=[*COINS.worlds, "h1 xor h2"])):
    """If each of two events is irrelevant to the other under a 2-monotone L, one has precise bounds, or a bound of 0 or 1.

    The abstract claims at least this. Theorem 1 proves less, since it also assumes factorisation, and it stands.
    Irrelevance is as the prose defines it; conditioning is reconstructed as regular extension.
    """
    assume(all(0 < lower(event) < lower.upper(event) < 1 for event in (A, B)))
    return not epistemically_independent(lower, A, B)


@claim("chrisman1996.theorem-2", source="Theorem 2", expect=PROVED, **SYMBOLIC)
def a_dependent_member_widens(lower=TWO_MONOTONE, p=distributions(space=COINS)):
    """If a consistent P attains L(A) and has P(A | B) < P(A), then L(A | B) < L(A).

    Which bounds are meant is reconstructed. The dual, for U, is this for the complement of A. The scope is
    2-monotone, so that the closed form applies.
    """
    assume(p in lower and p.probability(A) == lower(A) and p.probability(B) > 0)
    assume(p["11"] / p.probability(B) < p.probability(A))
    return lower.probability(A, given=B).lower < lower(A)


HALVES = distributions(space=COINS, denominator=2)


@claim("chrisman1996.theorem-2-by-lp", source="Theorem 2", expect=PROVED)
def also_without_two_monotonicity(p=distributions(space=COINS, denominator=3), q=HALVES):
    """Theorem 2 holds for the envelope of two distributions, 2-monotone or not, by the LP.

    Which bounds are meant is reconstructed.
    """
    lower = lower_envelope([p, q])
    assume(p.probability(B) > 0 and lower(A) == p.probability(A) > p["11"] / p.probability(B))
    return lower.core().probability(A, given=B).lower < lower(A)


def corners(coin):
    return [Distribution([heads, 1 - heads], coin.space) for heads in (coin("1"), coin.upper("1"))]


@claim("chrisman1996.theorem-3", source="Theorem 3", expect=PROVED, **SYMBOLIC)
def products_never_contract(first=belief_functions(space=FIRST), second=belief_functions(space=SECOND)):
    """For the envelope of all products, both bounds of AB factorise, L(A | B) <= L(A), and U(A | B) >= U(A).

    The four items are reconstructed. The last two are shown by consistent distributions that attain the bounds.
    On two outcomes, every coherent lower probability is a belief function.
    """
    assume(first.upper(B) > 0)
    products = [product_distribution(p, q) for p, q in product(corners(first), corners(second))]
    joint, both = lower_envelope(products), f"{A} and {B}"
    least, greatest = products[-2:]
    return (
        joint(both) == joint(A) * joint(B)
        and joint.upper(both) == joint.upper(A) * joint.upper(B)
        and least in joint
        and greatest in joint
        and least["11"] / least.probability(B) <= joint(A)
        and greatest["11"] / greatest.probability(B) >= joint.upper(A)
    )


@claim("chrisman1996.theorem-3-by-lp", source="Theorem 3", expect=PROVED)
def the_same_by_lp(
    first=belief_functions(space=FIRST, denominator=3), second=belief_functions(space=SECOND, denominator=3)
):
    """Theorem 3 holds when the envelope is of all products, and its conditional bounds come from the LP.

    The four items are reconstructed.
    """
    assume(first.upper(B) > 0)
    stated = (f"P({name}) in [{coin(name)}, {coin.upper(name)}]" for name, coin in ((B, first), (A, second)))
    joint = majorize(CredalSet(*stated, f"independent {A}, {B}", space=COINS))
    before, after = joint.probability(A), joint.probability(A, given=B)
    return (
        after.lower <= before.lower
        and after.upper >= before.upper
        and factorises(lower_envelope(joint), A, B)
    )


@claim("chrisman1996.theorem-4-reading", source="Theorem 4, as we read it", expect=PROVED, **SYMBOLIC)
def the_moebius_product_abstracts(
    first=belief_functions(space=FIRST),
    second=belief_functions(space=SECOND),
    p=distributions(space=FIRST),
    q=distributions(space=SECOND),
):
    """The Möbius product of two belief functions keeps the marginals, factorises on rectangles, and admits every product.

    Theorem 4 and Definition 1 are lost. This is our reconstruction from Figure 4, and no verdict on them.
    """
    assume(p in first and q in second)
    joint = moebius_product(first, second)
    marginals = all(
        joint(e) == coin(e) for name, coin in ((B, first), (A, second)) for e in (name, f"not {name}")
    )
    return marginals and factorises(joint, A, B) and product_distribution(p, q) in joint
