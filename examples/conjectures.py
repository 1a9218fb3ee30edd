"""Two conjectures about revision. Judge them with: exact check examples/conjectures.py"""

from exact import PROVED, REFUTED, belief_bases, claim, formulas, revise

BASES = belief_bases(atoms=2, sentences=1, denominator=2)


@claim("revision-is-idempotent", expect=PROVED)
def idempotent(base=BASES, seen=formulas(atoms=2)):
    """Seeing the same thing twice is like seeing it once."""
    return revise(revise(base, seen), seen) == revise(base, seen)


@claim("revisions-commute", expect=REFUTED)
def commutative(base=BASES, first=formulas(atoms=2), second=formulas(atoms=2)):
    """The order of two observations does not matter."""
    return revise(revise(base, first), second) == revise(revise(base, second), first)
