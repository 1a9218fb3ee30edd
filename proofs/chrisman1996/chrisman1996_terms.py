"""The paper's two coins, and the values that its figures print."""

from fractions import Fraction

from exact import CredalSet, LowerProbability, Space, lower_envelope, lower_probabilities, moebius_product

COINS, FIRST, SECOND = Space(atoms="h1 h2"), Space(atoms="h1"), Space(atoms="h2")
THREE = Space(outcomes="a b c")
PRODUCTS = CredalSet("P(h1) in [1/4, 3/4]", "P(h2) in [1/4, 3/4]", "independent h1, h2", space=COINS)

# Two events cut any space into four cells, and a 2-monotone function stays so on their unions. So the
# theorems about two events lose nothing by taking four outcomes.
TWO_MONOTONE = lower_probabilities(space=COINS, monotone=2, denominator=3)


def figure_1():
    return lower_envelope(PRODUCTS)


def figure_4():
    coins = (LowerProbability({"1": "1/4", "0": "1/4"}, space) for space in (FIRST, SECOND))
    return moebius_product(*coins)


def printed_table(diagonals):
    """Figures 1 and 4 differ only on the two diagonals."""
    by_size = [("0", "0"), ("1/16", "9/16"), ("1/4", "3/4"), ("7/16", "15/16"), ("1", "1")]
    table = {worlds: by_size[len(worlds)] for worlds in LowerProbability({}, COINS).table()}
    table |= dict.fromkeys([("11", "00"), ("10", "01")], diagonals)
    return {worlds: tuple(map(Fraction, bounds)) for worlds, bounds in table.items()}
