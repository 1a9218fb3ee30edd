"""Sections 3 and 4: explanations, and dependencies as building blocks."""

from dataclasses import replace
from itertools import product

from bhatnagar1994_terms import antecedents, consequent, entry, mass, ranked

from exact import PROVED, REFUTED, assume, claim, dependency_sets, explanation, networks, sources

RIVALS = dependency_sets(atoms="d e", families=["d", "e given d"], dependencies=4, entries=["1/4", "2/3"])


@claim("bhatnagar1994.most-probable-explanation", source="Section 3.0.1", expect=PROVED)
def no_assignment_is_likelier(network=networks(atoms="d e", entries=[0, "1/3", "3/4"])):
    """No assignment to the unobserved attributes is more likely to occur with the evidence than the explanation.

    The lost formula is reconstructed as the probability of the assignment, given the evidence.
    """
    assume(mass(network, e=True) > 0)
    found = explanation(sources(*network), given="e")
    greatest = max(mass(network, d=value, e=True) for value in (True, False))
    attained = mass(network, d=found.values["d"] == "1", e=True)
    return attained == greatest == found.probability * mass(network, e=True)


@claim(
    "bhatnagar1994.interesting-is-probable", source="Sections 2.2 and 3.1.1, which deny it", expect=REFUTED
)
def the_two_abductions_agree(relation=RIVALS):
    """The most probable scenario of any context, with the evidence, lies in a most interesting context.

    The paper says that the two searches differ, and it is right. Contexts and merit are reconstructed.
    """
    found = ranked(relation, ["e"])
    assume(len(found) > 1)
    likeliest = [max(mass(each.dependencies, d=value, e=True) for value in (True, False)) for each in found]
    return any(
        p == max(likeliest) and each.merit == found[0].merit for p, each in zip(likeliest, found, strict=True)
    )


@claim("bhatnagar1994.mixing-adds-nothing", source="Section 3.1.1, which denies it", expect=REFUTED)
def some_source_is_best(
    first=networks(atoms="d e", entries=["1/4", "2/3"]).where(lambda n: n[1].given, "e given d"),
    second=networks(atoms="d e", entries=["1/4", "2/3"]).where(lambda n: n[1].given, "e given d"),
):
    """No context that mixes two networks' dependencies has more merit than both networks.

    The paper builds new contexts because this is false. Contexts and merit are reconstructed.
    """
    relation = [*first, *(replace(each, source="rival") for each in second)]
    own = [mass(network, d=True, e=True) / mass(network, e=True) for network in (first, second)]
    return ranked(relation, ["e"], top=1)[0].merit <= max(own)


def screened_off(network, name, other):
    """Tell whether an attribute's table still gives its probability once another attribute is true."""
    (table,) = (each for each in network if consequent(each) == name)
    for truths in product([True, False], repeat=len(table.given)):
        known = dict(zip(antecedents(table), truths, strict=True)) | {other: True}
        world = known | {name: True}
        if mass(network, **world) != entry(table, world) * mass(network, **known):
            return False
    return True


@claim("bhatnagar1994.independence", source="Section 4", expect=REFUTED)
def antecedents_screen_off_everything(network=networks(atoms="d e", entries=["1/4", "3/4"])):
    """Given its antecedents, a consequent is independent of the context's other attributes.

    This is the prose, read to cover descendants too, as the Proposition's proof needs. Of the attributes
    that do not descend from the consequent, it is the definition of a Bayesian network.
    """
    ranked(network, ["e"])
    return screened_off(network, "d", "e")
