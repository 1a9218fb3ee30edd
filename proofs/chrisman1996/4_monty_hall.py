"""Example 1 and section 6.2. In the outcome ijk the prize is behind i, and the host opens j and then k."""

from fractions import Fraction

from exact import REPRODUCED, CredalSet, Distribution, Space, as_printed, belief_function, claim

SHOW = Space(outcomes="123 132 124 142 134 143 234 243 324 342 423 432")
STAY, SWITCH, SEEN = "{123, 132, 124, 142, 134, 143}", "{234, 243}", "{143, 243}"


def equation_6():
    pairs = zip(SHOW.worlds[::2], SHOW.worlds[1::2], strict=True)
    return belief_function({f"{{{a}, {b}}}": "1/12" if a[0] == "1" else "1/4" for a, b in pairs}, SHOW)


@claim("chrisman1996.example-1", source="Example 1", expect=REPRODUCED)
def the_order_matters():
    """With the order seen, both choices win with [0, 1]. With it ignored, staying wins with 1/4 and switching with 3/4.

    The masses of equation (6) are reconstructed from the prose.
    """
    beliefs = equation_6().core()
    seen = [tuple(beliefs.probability(choice, given=SEEN)) for choice in (STAY, SWITCH)]
    coarse = CredalSet("hull (1/12, 1/12, 1/12, 1/4, 1/4, 1/4)", outcomes="12 13 14 21 31 41")
    ignored = [tuple(coarse.probability(choice, given="{12, 21}")) for choice in ("12", "21")]
    return as_printed("the first pair", seen, [(0, 1), (0, 1)]) & as_printed(
        "the second pair", ignored, [(Fraction(1, 4),) * 2, (Fraction(3, 4),) * 2]
    )


@claim("chrisman1996.example-1-meets-theorem-1", source="Example 1", expect=REPRODUCED)
def four_conditions_hold():
    """The prior is 2-monotone, and meets conditions 1, 2, 4 and 5 of Theorem 1.

    The masses and the conditions are reconstructed, with A for staying to win, and B for what is seen.
    """
    lower, a, b = equation_6(), STAY, SEEN
    return (
        bool(lower.monotone(2))
        and lower(f"{a} and {b}") == lower(a) * lower(b)
        and lower.upper(f"not {a} and {b}") == lower.upper(f"not {a}") * lower.upper(b)
        and 0 < lower(a) < 1
        and lower(b) < lower.upper(b)
    )


def signalling(lower_first):
    """The host opens the lower curtain first just when the prize is, or is not, behind the lower closed one."""
    chosen = [w for w in SHOW.worlds if (w[1] < w[2]) == ((w[0] == "1") == lower_first)]
    return Distribution({w: "1/12" if w[0] == "1" else "1/4" for w in chosen}, SHOW)


@claim("chrisman1996.section-6.2", source="Section 6.2", expect=REPRODUCED)
def the_host_may_signal():
    """Both ways in which the host can signal the prize are consistent with the prior, and they settle the game oppositely.

    The masses of equation (6) are reconstructed.
    """
    hosts = [signalling(True), signalling(False)]
    return all(host in equation_6() for host in hosts) and [
        h["143"] / h.probability(SEEN) for h in hosts
    ] == [0, 1]
