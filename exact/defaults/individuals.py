"""What is believed of one individual."""

from exact.core.errors import InputError, Location, some_of, suggestion
from exact.credal.chain import Chain, Line
from exact.credal.linear import LinearEngine
from exact.credal.sets import CredalSet
from exact.defaults.partition import require_defaults_kept
from exact.logic.formulas import TRUE, Sentence, probability
from exact.logic.grid import Grid
from exact.logic.space import Space
from exact.logic.syntax import Node
from exact.logic.writing import name_text


def individuals(beliefs: CredalSet) -> list[str]:
    """Return the names of those that have a sentence of their own, and then the ontology's other individuals."""
    stated = (about.individual for _, about in beliefs._about)
    return list(dict.fromkeys((*stated, *beliefs.space.grid.ontology.individuals)))


def individual_named(space: Space, name: Node, known: list[str]) -> str:
    resolved = space.meaning.resolved(name, known)
    if resolved not in known:
        otherwise = (
            f"use one of: {some_of(known)}" if known else f"first state, say: {name.text}: P(a) >= 0.8"
        )
        raise name.error(
            f"nothing is said of an individual '{name.text}'", suggestion(name.text, known, otherwise)
        )
    return resolved


def about(beliefs: CredalSet, individual: str) -> CredalSet:
    """Return the set for one individual: the lines about everything, with those about it.

    >>> birds = CredalSet("P(fly | bird) >= 0.9", "tweety: P(bird) = 1/2")
    >>> print(about(birds, "tweety").probability("fly"))
    [9/20, 1]
    """
    engine = require_defaults_kept(beliefs, "a query about an individual")
    if beliefs._individual is not None:
        raise InputError(
            None, f"this set is already about '{beliefs._individual}'", "start from the set about everything"
        )
    name = individual_named(
        beliefs.space, Node("text", str(individual), Location("<text>")), individuals(beliefs)
    )

    def build() -> CredalSet:
        space, grid = beliefs.space, beliefs.space.grid
        ontology = grid.ontology
        lines: list[Line] = list(engine.chain.lines)
        for position, stated in reversed(beliefs._about):
            if stated.individual == name:
                lines.insert(position, stated.sentence)
        if any(name in pair for pair in (*ontology.same, *((a, b) for a, _, b in ontology.links))):
            space = Space.of(Grid(grid.variables, grid.facts, ontology, name), space.meaning.definitions)
        else:
            types = (fact for subject, fact in ontology.types if subject == name and fact.event != TRUE)
            lines[:0] = (Sentence((probability(event, "=", 1),), location) for event, location in types)
        own = beliefs._successor(LinearEngine(space, Chain(space.grid, lines), engine.certifiable))
        own._individual, own._generic_space, own._about = name, beliefs.space, ()
        own._suffix = f" for {name_text(name)}"
        return own

    return beliefs._remember(f"about {name}", build)
