"""Reads a query. Each kind is one call of the Python API."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from exact.arguments.reasons import KINDS as EXPLAINED
from exact.arguments.repair import conflicts, repair
from exact.claims.claim import ID
from exact.contexts.ranking import SEARCHES, contexts, dependencies, explanation, goal_of, require_search
from exact.core.errors import Location, suggestion
from exact.credal.answers import Comparison
from exact.credal.sets import CredalSet
from exact.credal.steps import maxent
from exact.decision.choices import best, require_act
from exact.decision.rules import RULES, require_rule
from exact.defaults.individuals import individual_named
from exact.defaults.lexicographic import lex_consistent, lex_entails, lex_expectation
from exact.defaults.partition import z_partition
from exact.logic.formulas import TRUE, Gamble, Polynomial
from exact.logic.meaning import Meaning
from exact.logic.nonlinear import read_quantity, read_sentence
from exact.logic.space import Space
from exact.logic.syntax import Node, Parser
from exact.lower.coherence import coherent
from exact.lower.models import lower_envelope
from exact.lower.positions import MAX_LISTED, MAX_WORLDS, require_few_worlds
from exact.lower.probability import Order
from exact.revision.boundary import boundary
from exact.worksheet import expectations
from exact.worksheet.comments import Comment
from exact.worksheet.expectations import Expectation, Reader, read_expectation
from exact.worksheet.parametric import read_when

Ask = Callable[[CredalSet], Any]
Lazy = Callable[[], CredalSet]
# A kind of query, its call, how its value is written, and which notion it means.
Question = tuple[str, Ask, Reader, str]

# Each query without an argument: its call, how its value is written, and what it means here.
_PLAIN: dict[str, tuple[Ask, Reader, str]] = {
    "consistent": (CredalSet.consistent, expectations.consistency, ""),
    "vertices": (CredalSet.vertices, expectations.rows, "extreme points"),
    "boundary": (boundary, expectations.rows, "MaxASAP, read as the lexicographic maximum, in every order"),
    "maxent": (maxent, expectations.rows, "greatest Shannon entropy"),
    "base": (CredalSet.base, expectations.sentences, "no sentence is redundant"),
    "table": (
        lambda beliefs: lower_envelope(beliefs).table(),
        expectations.table,
        "the lower and upper envelopes",
    ),
    "moebius": (
        lambda beliefs: lower_envelope(beliefs).moebius(),
        expectations.masses,
        "of the lower envelope",
    ),
    "zpartition": (z_partition, expectations.layers, "Lukasiewicz's layers of defaults, lowest first"),
    "repair": (repair, expectations.cost, "Potyka's minimal violation: the least total, multiplied out"),
    "conflicts": (
        conflicts,
        expectations.count,
        "every set of lines that cannot all hold, and has none to spare",
    ),
    "dependencies": (dependencies, expectations.graph, ""),
    "coherent": (
        coherent,
        expectations.truth,
        "Williams's coherence: consistent, and each stated bound is tight",
    ),
}
# The literature's other names for the rules of choice.
_RULE_NAMES = {
    **{
        f"{gamma} {rule}": rule
        for gamma in ("gamma", "\N{GREEK SMALL LETTER GAMMA}")
        for rule in ("maximin", "maximax")
    },
    "interval dominance": "interval",
    "maximality": "maximal",
    "e admissibility": "e-admissible",
    "minimax regret": "regret",
}
_ENDINGS = ("for", "from", "expect", "printed", "as")
_CONDITIONAL = "regular extension: wherever the condition is possible"
_POLYNOMIAL = "wherever no condition or divisor is zero"


@dataclass(frozen=True)
class Query:
    kind: str
    text: str
    location: Location
    ask: Ask
    # Which of the field's rival notions is meant.
    notion: str = ""
    expected: Expectation | None = None
    printed: Expectation | None = None
    id: str | None = None
    individual: str | None = None
    source: str | None = None
    why: bool = False
    comment: Comment = Comment()  # noqa: RUF009

    @property
    def plain(self) -> bool:
        """Whether the query takes the defaults for plain sentences."""
        return not self.kind.startswith(("lex", "zpartition", "best"))


class Choices(NamedTuple):
    """What the lines so far give to choose from."""

    acts: dict[str, Gamble]
    utilities: list[Gamble]
    individuals: list[str]


def read_query(
    parser: Parser, space: Space, meaning: Meaning, saved: Callable[[Node], Lazy], choices: Choices
) -> Query:
    start, why = parser.next, parser.accept("why")
    if why and parser.at("why"):
        raise parser.next.error("'why' is written twice", "remove one")
    if parser.accept("best"):
        kind, ask, reader, notion = _best(parser, space, meaning, choices)
    elif parser.accept("contexts"):
        kind, ask, reader, notion = _contexts(parser, meaning)
    elif parser.accept("explanation"):
        given = meaning.event(parser.expression()) if parser.accept("given", "of", "|") else TRUE
        kind, ask, reader = "explanation", partial(explanation, given=given), expectations.explained
        notion = "the most probable values of all that is not observed"
    elif parser.accept("lex"):
        kind, ask, reader, notion = _lexicographic(parser, meaning)
    else:
        kind, ask, reader, notion = _question(parser, space, meaning, saved)
    if why and kind not in EXPLAINED:
        raise start.error(
            f"'why' cannot explain '{kind}'", "ask why of P, E, consistent, entails, possible or lex P"
        )
    individual = None
    if parser.accept("for"):
        individual = _individual(parser, space, choices)
    source = parser.value().text if parser.accept("from") else None
    text = parser.since(start)
    stated: dict[str, Expectation] = {}
    while parser.at(*{"expect", "printed"} - stated.keys()):
        word = parser.take().text.lower()
        stated[word] = read_expectation(parser, meaning, reader)
    if "printed" in stated and "expect" not in stated:
        raise parser.unexpected("'expect'", "give the right value too: printed 0.61 expect 11/20")
    name = parser.rest("an id") if parser.accept("as") else None
    if name and not re.fullmatch(ID, name.text):
        raise name.error(
            f"'{name.text}' cannot be an id", "end the line with 'as' and a word such as example-8"
        )
    if parser.at("<", "<=", "=", ">=", ">"):
        raise parser.unexpected("'expect'", "to ask about a sentence, start with 'entails' or 'possible'")
    parser.finish()
    return Query(
        kind,
        text,
        start.location,
        ask,
        notion,
        stated.get("expect"),
        stated.get("printed"),
        name and name.text,
        individual,
        source,
        why,
    )


def _individual(parser: Parser, space: Space, choices: Choices) -> str:
    return individual_named(space, parser.prefixed(parser.value()), list(dict.fromkeys(choices.individuals)))


def _act(parser: Parser, choices: Choices) -> str:
    name = parser.value()
    require_act(name.text, choices.acts, name.location)
    return name.text


def _best(parser: Parser, space: Space, meaning: Meaning, choices: Choices) -> Question:
    head = parser.name("a rule") if not parser.done else parser.next
    words = [head.text.lower()]
    hyphenated = parser.at("-") and parser.ahead().kind == "name"
    if hyphenated or parser.at("dominance", "regret"):
        parser.accept("-")
        words.append(parser.take().text.lower())
    rule = _RULE_NAMES.get(" ".join(words), "-".join(words))
    weighted = not (parser.done or parser.at("among", *_ENDINGS))
    weight = require_rule(rule, meaning.number(parser.expression()) if weighted else None, head.location)
    acts, utility = dict(choices.acts), choices.utilities[-1] if choices.utilities else None
    if (utility is None) == (not acts):
        problem = "there are both acts and a utility" if acts else "there is nothing to choose from"
        raise head.error(
            problem, "above this query, put either lines that start with 'act', or one with 'utility'"
        )
    among: list[str] = []
    while parser.accept("," if among else "among"):
        among.append(_act(parser, choices) if acts else _individual(parser, space, choices))
    if utility is not None and (parser.at("for") or not choices.individuals):
        raise head.error(
            "a utility chooses among all the individuals",
            "describe each, as in 'hotel: P(cheap) >= 0.8', and use no 'for'",
        )
    notion = RULES[rule] + "; each individual's utility by lexicographic entailment" * (not acts)
    return (
        "best",
        lambda b: best(b, rule, acts=acts, utility=utility, weight=weight, among=among),
        expectations.names,
        notion,
    )


def _contexts(parser: Parser, meaning: Meaning) -> Question:
    fix = "write, say: ? contexts maximizing P(d = x | e = y) top 3"
    aim = parser.expect("maximizing", "minimizing", "maximising", "minimising", fix=fix)
    node, minimizing = parser.expression(), aim.text.lower().startswith("min")
    if node.kind != "P":
        raise node.error("the merit of a context is one probability", fix)
    ((_, event),), given = meaning.expectation(node)
    top = meaning.number(parser.expression()) if parser.accept("top") else 1
    using = parser.value().text.lower() if parser.accept("using") else "bound"
    if using == "a" and (parser.accept("*") or (parser.accept("-") and parser.accept("star"))):
        using = "a-star"
    require_search(using, int(top) if top.denominator == 1 else top, aim.location)
    goal_of(meaning.grid, event, given, minimizing, node.location)
    ask = partial(contexts, event=event, given=given, minimizing=minimizing, top=int(top), using=using)
    return "contexts", ask, expectations.merits, SEARCHES[using]


def _lexicographic(parser: Parser, meaning: Meaning) -> Question:
    if parser.accept("consistent"):
        notion = "Lukasiewicz's consistency: a z-partition, and a model for each individual"
        return "lex consistent", lex_consistent, expectations.consistency, notion
    notion = "Lukasiewicz's lexicographic entailment"
    if parser.accept("entails"):
        sentence = meaning.sentence(parser.expression())
        return "lex entails", lambda beliefs: lex_entails(beliefs, sentence), expectations.truth, notion
    gamble, given = meaning.expectation(_quantity(parser))
    notion += ", with the condition taken as certain" * (given != TRUE)
    return "lex", partial(lex_expectation, gamble=gamble, given=given), expectations.bounds, notion


def _quantity(parser: Parser) -> Node:
    node = parser.expression()
    if node.kind in ("compare", "in"):
        raise node.error("this is a sentence, not a quantity", "start it with 'entails' or 'possible'")
    return node


def _compared(beliefs: CredalSet, name: str, other: Lazy) -> Comparison:
    return beliefs.compare(other())


def _order(parser: Parser) -> Order:
    if parser.accept("all"):
        return "all"
    if not re.fullmatch(r"[1-9][0-9]{0,5}", parser.next.text):
        raise parser.unexpected("an order", "write, say, '? monotone 2' or '? monotone all'")
    return int(parser.take().text)


def _question(parser: Parser, space: Space, meaning: Meaning, saved: Callable[[Node], Lazy]) -> Question:
    head = parser.next
    word = head.text.lower()
    if parser.accept("avoids"):
        for following in ("sure", "loss"):
            parser.expect(following, fix="write: ? avoids sure loss")
        return "consistent", *_PLAIN["consistent"]
    if parser.accept(*_PLAIN):
        if word in ("vertices", "boundary", "maxent"):
            space.require_declared(f"'{word}'", head.location)
        if word in ("table", "moebius"):
            require_few_worlds(
                space.grid, f"'{word}'", head.location, MAX_LISTED if word == "table" else MAX_WORLDS
            )
        return word, *_PLAIN[word]
    if parser.accept("monotone"):
        require_few_worlds(space.grid, "'monotone'", head.location)
        order = _order(parser)
        return word, lambda b: lower_envelope(b).monotone(order), expectations.truth, "of the lower envelope"
    if parser.accept("entails", "possible"):
        sentence = read_sentence(meaning, parser.expression())
        decide = CredalSet.entails if word == "entails" else CredalSet.possible
        notion = (
            _POLYNOMIAL if isinstance(sentence, Polynomial) else _CONDITIONAL if sentence.conditions else ""
        )
        return word, partial(decide, sentence=sentence), expectations.truth, notion
    if parser.accept("compare"):
        name = parser.value()
        return (
            word,
            partial(_compared, name=name.text, other=saved(name)),
            expectations.relation,
            "as sets of distributions",
        )
    if parser.accept("when"):
        ask, notion = read_when(parser, meaning)
        return "when", ask, expectations.condition, notion
    if parser.at("lower", "upper", "min", "max") and parser.ahead().kind == "name":
        raise head.error(
            f"there is no query '{head.text}'", "leave this word out: the answer has both bounds"
        )
    if head.kind == "name" and parser.ahead().kind not in ("(", "*") and head.text not in meaning.definitions:
        known = (
            *_PLAIN,
            "entails",
            "possible",
            "compare",
            "monotone",
            "lex",
            "best",
            "contexts",
            "explanation",
            "why",
            "when",
        )
        otherwise = f"ask for P(event), E(gamble), or one of: {', '.join(known)}"
        raise head.error(f"there is no query '{head.text}'", suggestion(word, known, otherwise))
    term = read_quantity(meaning, _quantity(parser))
    notion = _POLYNOMIAL if term.operator != "E" else "" if term.value[1] == TRUE else _CONDITIONAL
    return "bounds", partial(CredalSet.bounds, quantity=term), expectations.bounds, notion
