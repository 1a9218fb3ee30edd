"""Random sentences about three-literal clauses, which several benchmarks use."""

import random
from fractions import Fraction

import numpy as np


def clause(rng, atoms, band):
    start = rng.randrange(atoms - band + 1)
    return [(start + offset, rng.random() < 0.5) for offset in rng.sample(range(band), 3)]


def clause_text(literals):
    return " or ".join(f"{'' if positive else 'not '}x{atom}" for atom, positive in literals)


def problem(seed, atoms, sentences, queries, band=None, equalities=False):
    """Plant a distribution on 100 worlds, so that the sentences are consistent. A clause lies within a `band`."""
    rng, band = random.Random(seed), band or atoms
    planted = np.random.default_rng(seed).random((100, atoms)) < [rng.uniform(0.1, 0.9) for _ in range(atoms)]
    stated = []
    for _ in range(sentences):
        literals = clause(rng, atoms, band)
        count = int(np.any([planted[:, atom] == sign for atom, sign in literals], axis=0).sum())
        below, above = (0, 0) if equalities else (rng.randint(1, 5), rng.randint(1, 5))
        stated.append(
            (literals, Fraction(max(count - below, 0), 100), Fraction(min(count + above, 100), 100))
        )
    return stated, [clause(rng, atoms, band) for _ in range(queries)]


def worksheet(atoms, stated, queries, lines=()):
    """The further `lines` come before the queries."""
    sentences = (
        f"P({clause_text(c)}) " + (f"= {low}" if low == high else f"in [{low}, {high}]")
        for c, low, high in stated
    )
    declaration = "atoms " + " ".join(f"x{atom}" for atom in range(atoms))
    return "\n".join([declaration, *sentences, *lines, *(f"? P({clause_text(q)})" for q in queries), ""])
