"""Sections 2 and 6.1: two coins, each with a chance of heads from 1/4 to 3/4."""

from fractions import Fraction

from chrisman1996_terms import COINS, FIRST, PRODUCTS, SECOND, figure_1, figure_4, printed_table

from exact import (
    REFUTED,
    REPRODUCED,
    Bounds,
    Distribution,
    Finding,
    as_printed,
    claim,
    condition,
    dilation,
    product_distribution,
)

FIGURE_2 = (Fraction(1, 8), Fraction(7, 8))


@claim("chrisman1996.figure-1", source="Figure 1", expect=REPRODUCED)
def envelope_of_the_products():
    """The envelope of all products of the two coins has the bounds listed, on all 16 events.

    The figure survives. That it is this envelope is reconstructed from the prose.
    """
    return as_printed("the table", figure_1().table(), printed_table(diagonals=("3/8", "5/8")))


@claim("chrisman1996.figure-2", source="Figure 2", expect=REPRODUCED)
def conditioned_on_heads():
    """Given h1, an event with just one of the two remaining outcomes has the bounds [1/8, 7/8].

    Conditioning is reconstructed as regular extension over the core of Figure 1.
    """
    table = condition(figure_1(), "h1").table()
    by_count = [(0, 0), FIGURE_2, (1, 1)]
    return as_printed(
        "the table", table, {worlds: by_count[len({"11", "10"} & set(worlds))] for worlds in table}
    )


@claim("chrisman1996.dilation", source="Section 2", expect=REPRODUCED)
def the_second_coin_dilates():
    """Under Figure 1, seeing the first coin widens the bounds on the second, however it falls.

    Conditioning is reconstructed as regular extension.
    """
    return Finding(dilation(figure_1(), "h2", by="h1"), "the bounds do not dilate")


@claim("chrisman1996.products-keep-independence", source="Section 2, Figure 3", expect=REPRODUCED)
def the_products_do_not_dilate():
    """The set of products is not convex, and over it the first coin leaves the second's bounds as they are.

    Figure 3 is lost, and the set is reconstructed from the prose.
    """
    low, high = (
        product_distribution(*(Distribution(row, s) for s in (FIRST, SECOND)))
        for row in ("1/4 3/4", "3/4 1/4")
    )
    middle = Distribution([(x + y) / 2 for x, y in zip(low, high, strict=True)], COINS)
    dependent = middle["11"] != middle.probability("h1") * middle.probability("h2")
    return (
        dependent
        and middle in figure_1()
        and PRODUCTS.probability("h2", given="h1") == PRODUCTS.probability("h2")
    )


@claim("chrisman1996.figure-1-is-not-2-monotone", source="After Example 1", expect=REPRODUCED)
def figure_1_is_not_two_monotone():
    """Figure 1 is not 2-monotone.

    The inequality is reconstructed as the usual one.
    """
    return not figure_1().monotone(2)


@claim("chrisman1996.theorem-2-covers-the-coins", source="After Theorem 2", expect=REPRODUCED)
def the_distribution_of_theorem_2():
    """(1/16, 3/8, 3/16, 3/8) is consistent with Figure 1, gives h2 its lower probability, and less given h1.

    Which coin is A, and which bound is meant, are reconstructed.
    """
    p, lower = Distribution("1/16 3/8 3/16 3/8", COINS), figure_1()
    return p in lower and lower("h2") == p.probability("h2") > p["11"] / p.probability("h1")


@claim("chrisman1996.figure-4", source="Figure 4", expect=REPRODUCED)
def moebius_product_of_the_coins():
    """The Möbius product of the two coins has the bounds listed, on all 16 events.

    The figure survives. Its definition is lost, and reconstructed as this product.
    """
    return as_printed("the table", figure_4().table(), printed_table(diagonals=("1/8", "7/8")))


@claim("chrisman1996.figure-1-masses", source="Section 6.1", expect=REFUTED)
def two_non_rectangles():
    """Figure 1 has Möbius mass on two sets that are not rectangles.

    This is a slip, and true of the positive masses. The transform is reconstructed as the usual one.
    """
    masses = figure_1().moebius()
    others = [w for w in masses if len(w) != len({name[0] for name in w}) * len({name[1] for name in w})]
    return as_printed("their number", len(others), 2)


@claim("chrisman1996.refinements-of-figure-4", source="Section 6.1", expect=REPRODUCED)
def both_refinements_exist():
    """Figure 4 admits a distribution with P(h2 | h1) = 7/8, and one with 1/8.

    Equations (7) and (8) are lost, so only these two values are checked. Figure 4 is reconstructed as the
    Möbius product.
    """
    return all(figure_4().core().possible(f"P(h2 | h1) = {value}") for value in FIGURE_2)


@claim("chrisman1996.section-6.1", source="Section 6.1", expect=REFUTED)
def figure_4_conditions_to_figure_2():
    """Conditioning Figure 4 on h1 gives the bounds of Figure 2.

    This is a slip: Figure 2 comes from Figure 1. The argument stands with the wider bounds. Conditioning is
    reconstructed as regular extension.
    """
    return as_printed("P(h2 | h1)", figure_4().probability("h2", given="h1"), Bounds(*FIGURE_2))
