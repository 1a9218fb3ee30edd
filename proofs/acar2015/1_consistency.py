"""The appendix's first paragraph: verification, toleration, the z-partition and consistency."""

from acar2015_terms import (
    BIRDS,
    INTERVALS,
    Constraint,
    certain,
    defaults_of,
    evidence_among,
    knowing,
    listed,
    models,
    read,
    tolerated,
    z_partitions,
)

from exact import (
    PROVED,
    CredalSet,
    Inconsistent,
    assume,
    claim,
    default_theories,
    distributions,
    lex_consistent,
    tolerates,
    z_partition,
)

APPENDIX = {"source": "Appendix, paragraph 1", "expect": PROVED}


@claim("acar2015.verification", **APPENDIX)
def verification(
    model=distributions(atoms=2, denominator=4),
    psi=listed("q", "q xor r"),
    phi=listed("true", "r", "q or r"),
    interval=INTERVALS,
):
    """Where Pr(phi) = 1, Pr satisfies (psi | phi)[l, u] just when Pr(psi) is in [l, u].

    The text prints "Pr(psi) ⊨" for "Pr ⊨" in defining verification and falsification. It is a harmless
    misprint, since the two things that it could mean agree.
    """
    assume(model.probability(phi) == 1)
    satisfying = CredalSet(str(Constraint(psi, phi, *interval)), space=model.space)
    return (model in satisfying) == (interval[0] <= model.probability(psi) <= interval[1])


@claim("acar2015.toleration", **APPENDIX)
def toleration(theory=BIRDS, psi=listed("fly", "not fly"), phi=listed("bird", "penguin"), interval=INTERVALS):
    """Some model of F verifies a constraint just when F, the constraint and (phi | true)[1, 1] have a model."""
    space, others, constraint = theory.space, defaults_of(theory), Constraint(psi, phi, *interval)
    satisfiable = bool(models(space, [*others, constraint, certain(phi)]))
    return tolerated(space, constraint, others) == satisfiable == bool(tolerates(theory, str(constraint)))


@claim("acar2015.z-partition-unique", **APPENDIX)
def unique(
    theory=default_theories(
        defaults=3,
        bounds=["3/4"],
        conclusions=["q", "not q", "r", "not r"],
        conditions=["true", "q or r", "r", "q"],
    ),
):
    """At most one ordered partition has, as each layer, the defaults that those in no lower layer tolerate.

    Every ordered partition into non-empty layers is tried. `z_partition` returns the one that fits, and
    reports an inconsistency just when none does.
    """
    try:
        found = [tuple(frozenset(map(read, layer)) for layer in z_partition(theory))]
    except Inconsistent:
        found = []
    return z_partitions(theory.space, defaults_of(theory)) == found


@claim("acar2015.consistency", **APPENDIX)
def consistency(theory=BIRDS, evidence=evidence_among("P(penguin) >= 1", "P(penguin and not bird) >= 1/2")):
    """A knowledge base is consistent just when it has a z-partition, and each individual's constraints a model.

    This is a definition, so the claim is that `lex_consistent` meets it. An individual may break the defaults.
    """
    defined = z_partitions(theory.space, defaults_of(theory)) and models(theory.space, evidence)
    return bool(defined) == bool(lex_consistent(knowing(theory, evidence, "tweety")))
