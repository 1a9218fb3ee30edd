"""The appendix's other two paragraphs: lexicographic and logical consequence."""

from acar2015_terms import (
    BIRDS,
    EMPTY,
    INTERVALS,
    THEORIES,
    Constraint,
    answered,
    birds,
    certain,
    consistent,
    defaults_of,
    evidence_among,
    knowing,
    lex_minimal_subsets,
    listed,
    models,
    pr,
    satisfies,
    span,
    tight_lex,
    within,
)

from exact import PROVED, REFUTED, Finding, about, assume, claim, lex, lex_entails

SECOND, THIRD = "Appendix, paragraph 2", "Appendix, paragraph 3"
RANKED, RANKED_BIRDS = consistent(THEORIES), consistent(BIRDS)
KINDS, SEEN = listed("bird", "penguin"), evidence_among("P(penguin) >= 4/5")


@claim("acar2015.lex-extends-subsumption", source=SECOND, expect=PROVED)
def extends_subsumption(
    theory=consistent(birds("fly", "not fly", "not penguin")),
    evidence=evidence_among("P(fly) >= 1/2"),
    phi=listed("penguin", "not bird", "bird and (penguin <-> fly)"),
    psi=listed("bird", "not penguin"),
):
    """If T entails that phi is subsumed by psi, then (psi | phi)[1, 1] is a lex-consequence of any F."""
    assume(set(theory.space.worlds_of(phi)) <= set(theory.space.worlds_of(psi)))
    entailed = lex_entails(knowing(theory, evidence), f"P({psi} | {phi}) = 1")
    return within(tight_lex(theory, evidence, psi, phi), 1, 1) and bool(entailed)


@claim("acar2015.tight-lex-consequence", source=THIRD, expect=PROVED)
def tightest(theory=RANKED_BIRDS, evidence=SEEN, phi=KINDS, interval=INTERVALS):
    """(fly | phi)[l, u] is a lex-consequence just when [l, u] includes the tight interval.

    The text takes the infimum and supremum over each Pr with "Pr ||~ T ...", a relation that it defines only
    for constraints. It is a misprint: we take them over the lex-minimal models.
    """
    entailed = lex_entails(knowing(theory, evidence), str(Constraint("fly", phi, *interval)))
    return bool(entailed) == within(tight_lex(theory, evidence, "fly", phi), *interval)


@claim("acar2015.tight-under-a-ptbox", source=THIRD, expect=REFUTED)
def tight_as_printed(theory=RANKED_BIRDS, phi=KINDS, interval=INTERVALS):
    """As printed, a constraint is a tight lex-consequence of a PTBox just when it is a lex-consequence of no constraints.

    A harmless misprint: the right-hand side has lost its subscript "tight". The same definition for
    individuals has it, and nothing else in the appendix rests on the slip.
    """
    constraint, tight = Constraint("fly", phi, *interval), tight_lex(theory, (), "fly", phi)
    return Finding(
        bool(lex_entails(theory, str(constraint))) == (tight == interval),
        f"{constraint} is a lex-consequence, but the tight interval is {lex(theory, 'fly', given=phi)}",
    )


@claim("acar2015.tight-under-a-ptbox-repaired", source=THIRD, expect=PROVED)
def tight_repaired(theory=RANKED_BIRDS, phi=KINDS, psi=listed("fly", "penguin")):
    """The tight lex-consequences of a PTBox, as `lex` gives them, are the tight lex-consequences of no constraints."""
    return answered(lex, theory, psi, given=phi) == tight_lex(theory, (), psi, phi)


@claim("acar2015.empty-interval", source=THIRD, expect=PROVED)
def empty_interval(
    theory=RANKED_BIRDS,
    evidence=evidence_among("P(not bird) >= 1/2", "P(penguin and not bird) >= 1/2"),
    phi=listed("true", "penguin"),
):
    """The tight interval is [1, 0] just when T, F and (phi | true)[1, 1] have no model.

    There `lex` answers `inconsistent` or `undefined`. Defaults alone never empty the interval.
    """
    no_model = not models(theory.space, [*evidence, certain(phi)])
    computed = answered(lex, knowing(theory, evidence), "fly", given=phi)
    return no_model == (tight_lex(theory, evidence, "fly", phi) == EMPTY) == (computed == EMPTY)


@claim("acar2015.individuals", source=THIRD, expect=PROVED)
def individuals(theory=RANKED_BIRDS, evidence=SEEN, phi=listed("true", "bird")):
    """What follows for an individual is what follows from its own constraints under the PTBox.

    This is a definition, so the claim is that `about` and `lex` meet it, whatever is said of another.
    """
    base = knowing(theory, evidence, "tweety").constrain("tweety: P(true) = 1", "polly: P(fly) = 1")
    return answered(lex, about(base, "tweety"), "fly", given=phi) == tight_lex(theory, evidence, "fly", phi)


@claim("acar2015.logical-consequence", source=THIRD, expect=PROVED)
def logical_consequence(theory=BIRDS, phi=KINDS, interval=INTERVALS):
    """Every model of F satisfies (fly | phi)[l, u] just when [l, u] includes the tight logical interval.

    That interval, over the models with Pr(phi) > 0, is the one that `probability` gives.
    """
    space, constraint = theory.space, Constraint("fly", phi, *interval)
    every = models(space, defaults_of(theory))
    tight = span(pr(space, m, f"fly and {phi}") / pr(space, m, phi) for m in every if pr(space, m, phi))
    follows = all(satisfies(space, model, constraint) for model in every)
    return follows == within(tight, *interval) and tight == answered(theory.probability, "fly", given=phi)


@claim("acar2015.lex-minimal-subsets", source=THIRD, expect=PROVED)
def by_subsets(theory=RANKED, evidence=evidence_among("P(q) >= 1/2"), phi=listed("true", "r", "q <-> r")):
    """Lex-consequence by minimal models is logical consequence from each lex-minimal subset of the defaults.

    The text does not say among which subsets they are minimal. We take those that can hold with T, F and
    (phi | true)[1, 1]. The tight intervals of q are compared, with each other and with that of `lex`. That
    covers every real [l, u], and the text's extension to tight consequence.
    """
    space = theory.space
    minimal = lex_minimal_subsets(space, defaults_of(theory), evidence, phi)
    logical = span(pr(space, m, "q") for q in minimal for m in models(space, [*q, *evidence, certain(phi)]))
    computed = answered(lex, knowing(theory, evidence), "q", given=phi)
    return tight_lex(theory, evidence, "q", phi) == logical == computed
