"""Katsuno and Mendelzon's six postulates, which the paper adapts and leaves untested."""

from rens2016_terms import ONE_SENTENCE, QR

from exact import PROVED, REFUTED, assume, belief_bases, claim, formulas, revise

SOURCE = "Left open in Future Directions"
BASES = belief_bases(atoms=2, sentences=1, bounds=["1/4"])
OBSERVATIONS = formulas(atoms=2)


def certain(base, observation):
    return base.constrain(f"P({observation}) = 1")


def postulates(method, *, broken):
    def postulate(number):
        expected = REFUTED if number in broken else PROVED
        return claim(f"rens2016.postulate-{number}-{method}", source=SOURCE, expect=expected)

    def revised(base, observation):
        return revise(base, observation, using=method)

    @postulate(1)
    def success(base=BASES, alpha=OBSERVATIONS):
        """The revised base is certain of the observation."""
        return revised(base, alpha).entails(f"P({alpha}) = 1")

    @postulate(2)
    def expansion(base=ONE_SENTENCE, alpha=OBSERVATIONS):
        """If the base allows certainty of the observation, revising just adds that certainty."""
        assume(certain(base, alpha).consistent())
        return revised(base, alpha) == certain(base, alpha)

    @postulate(3)
    def consistency(base=BASES, alpha=OBSERVATIONS):
        """If the observation is satisfiable, so is the revised base."""
        return revised(base, alpha).consistent()

    @postulate(4)
    def extensionality(base=BASES, alpha=OBSERVATIONS):
        """Equivalent observations give equivalent bases: here, a formula and the list of its worlds."""
        return revised(base, alpha) == revised(base, " or ".join(QR.worlds_of(alpha)))

    @postulate(5)
    def superexpansion(base=BASES, alpha=OBSERVATIONS, beta=OBSERVATIONS):
        """Revising by alpha, and adding certainty of beta, entails revising by both.

        Only the worlds that beta shares with alpha matter, so beta is taken to entail alpha.
        """
        assume(set(QR.worlds_of(beta)) <= set(QR.worlds_of(alpha)))
        return certain(revised(base, alpha), beta) <= revised(base, f"({alpha}) and ({beta})")

    @postulate(6)
    def subexpansion(base=ONE_SENTENCE, alpha=OBSERVATIONS, beta=OBSERVATIONS):
        """If that is satisfiable, then revising by both entails it."""
        expanded = certain(revised(base, alpha), beta)
        assume(expanded.consistent())
        return revised(base, f"({alpha}) and ({beta})") <= expanded


postulates("imaging", broken={2, 6})
postulates("envelope", broken={2, 5, 6})
