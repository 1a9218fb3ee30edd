"""Reads a query. Each kind is one call of the Python API."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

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
from exact.lower.probability import Monotonicity, Order
from exact.parameters.sets import when, when_consistent, when_possible
from exact.revision.boundary import boundary
from exact.worksheet import expectations
from exact.worksheet.comments import Comment
from exact.worksheet.expectations import Expectation, Reader, read_expectation

Lazy = Callable[[], CredalSet]


class Question(NamedTuple):
    """A kind of query, its call, how its value is written, and which of the field's rival notions it means."""

    kind: str
    call: Callable[..., Any]
    reader: Reader
    notion: str = ""
    arguments: Mapping[str, Any] = {}


def _table(beliefs: CredalSet) -> Any:
    return lower_envelope(beliefs).table()


def _moebius(beliefs: CredalSet) -> Any:
    return lower_envelope(beliefs).moebius()


_WITHOUT_ARGUMENTS = {
    question.kind: question
    for question in (
        Question("consistent", CredalSet.consistent, expectations.consistency),
        Question("vertices", CredalSet.vertices, expectations.rows, "extreme points"),
        Question(
            "boundary",
            boundary,
            expectations.rows,
            "MaxASAP, read as the lexicographic maximum, in every order",
        ),
        Question("maxent", maxent, expectations.rows, "greatest Shannon entropy"),
        Question("base", CredalSet.base, expectations.sentences, "no sentence is redundant"),
        Question("table", _table, expectations.table, "the lower and upper envelopes"),
        Question("moebius", _moebius, expectations.masses, "of the lower envelope"),
        Question(
            "zpartition", z_partition, expectations.layers, "Lukasiewicz's layers of defaults, lowest first"
        ),
        Question(
            "repair", repair, expectations.cost, "Potyka's minimal violation: the least total, multiplied out"
        ),
        Question(
            "conflicts",
            conflicts,
            expectations.count,
            "every set of lines that cannot all hold, and has none to spare",
        ),
        Question("dependencies", dependencies, expectations.graph),
        Question(
            "coherent",
            coherent,
            expectations.truth,
            "Williams's coherence: consistent, and each stated bound is tight",
        ),
    )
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
    call: Callable[..., Any]
    arguments: Mapping[str, Any]
    notion: str = ""
    expected: Expectation | None = None
    printed: Expectation | None = None
    id: str | None = None
    individual: str | None = None
    source: str | None = None
    why: bool = False
    comment: Comment = Comment()  # noqa: RUF009

    def ask(self, beliefs: CredalSet) -> Any:
        return self.call(beliefs, **self.arguments)

    @property
    def plain(self) -> bool:
        """Whether the query takes the defaults for plain sentences."""
        return not self.kind.startswith(("lex", "zpartition", "best"))


class Choices(NamedTuple):
    """What the lines so far give to choose from."""

    acts: dict[str, Gamble]
    utilities: list[Gamble]
    individuals: list[str]


class Scope(NamedTuple):
    """What a query may refer to."""

    space: Space
    meaning: Meaning
    saved: Callable[[Node], Lazy]
    choices: Choices


def read_query(parser: Parser, scope: Scope) -> Query:
    start, why = parser.next, parser.accept("why")
    if why and parser.at("why"):
        raise parser.next.error("'why' is written twice", "remove one")
    question = _question(parser, scope)
    individual = _individual(parser, scope) if parser.accept("for") else None
    source = parser.value().text if parser.accept("from") else None
    text = parser.since(start)
    stated: dict[str, Expectation] = {}
    while parser.at(*{"expect", "printed"} - stated.keys()):
        word = parser.take().text.lower()
        stated[word] = read_expectation(parser, scope.meaning, question.reader)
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
        question.kind,
        text,
        start.location,
        question.call,
        question.arguments,
        question.notion,
        stated.get("expect"),
        stated.get("printed"),
        name and name.text,
        individual,
        source,
        why,
    )


def _individual(parser: Parser, scope: Scope) -> str:
    known = list(dict.fromkeys(scope.choices.individuals))
    return individual_named(scope.space, parser.prefixed(parser.value()), known)


def _act(parser: Parser, choices: Choices) -> str:
    name = parser.value()
    require_act(name.text, choices.acts, name.location)
    return name.text


def _best(parser: Parser, scope: Scope) -> Question:
    meaning, choices = scope.meaning, scope.choices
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
        among.append(_act(parser, choices) if acts else _individual(parser, scope))
    if utility is not None and (parser.at("for") or not choices.individuals):
        raise head.error(
            "a utility chooses among all the individuals",
            "describe each, as in 'hotel: P(cheap) >= 0.8', and use no 'for'",
        )
    notion = RULES[rule] + ("" if acts else "; each individual's utility by lexicographic entailment")
    arguments = {"rule": rule, "acts": acts, "utility": utility, "weight": weight, "among": among}
    return Question("best", best, expectations.names, notion, arguments)


def _contexts(parser: Parser, scope: Scope) -> Question:
    meaning = scope.meaning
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
    arguments = {"event": event, "given": given, "minimizing": minimizing, "top": int(top), "using": using}
    return Question("contexts", contexts, expectations.merits, SEARCHES[using], arguments)


def _explanation(parser: Parser, scope: Scope) -> Question:
    given = scope.meaning.event(parser.expression()) if parser.accept("given", "of", "|") else TRUE
    notion = "the most probable values of all that is not observed"
    return Question("explanation", explanation, expectations.explained, notion, {"given": given})


def _lexicographic(parser: Parser, scope: Scope) -> Question:
    if parser.accept("consistent"):
        notion = "Lukasiewicz's consistency: a z-partition, and a model for each individual"
        return Question("lex consistent", lex_consistent, expectations.consistency, notion)
    notion = "Lukasiewicz's lexicographic entailment"
    if parser.accept("entails"):
        sentence = scope.meaning.sentence(parser.expression())
        return Question("lex entails", lex_entails, expectations.truth, notion, {"sentence": sentence})
    gamble, given = scope.meaning.expectation(_quantity(parser))
    if given != TRUE:
        notion += ", with the condition taken as certain"
    return Question("lex", lex_expectation, expectations.bounds, notion, {"gamble": gamble, "given": given})


def _quantity(parser: Parser) -> Node:
    node = parser.expression()
    if node.kind in ("compare", "in"):
        raise node.error("this is a sentence, not a quantity", "start it with 'entails' or 'possible'")
    return node


def _compared(beliefs: CredalSet, name: str, other: Lazy) -> Comparison:
    return beliefs.compare(other())


def _compare(parser: Parser, scope: Scope) -> Question:
    name = parser.value()
    arguments = {"name": name.text, "other": scope.saved(name)}
    return Question("compare", _compared, expectations.relation, "as sets of distributions", arguments)


def _monotonicity(beliefs: CredalSet, order: Order) -> Monotonicity:
    return lower_envelope(beliefs).monotone(order)


def _monotone(parser: Parser, scope: Scope) -> Question:
    if not (parser.at("all") or re.fullmatch(r"[1-9][0-9]{0,5}", parser.next.text)):
        raise parser.unexpected("an order", "write, say, '? monotone 2' or '? monotone all'")
    order = "all" if parser.accept("all") else int(parser.take().text)
    return Question("monotone", _monotonicity, expectations.truth, "of the lower envelope", {"order": order})


def _avoids_sure_loss(parser: Parser, scope: Scope) -> Question:
    for word in ("sure", "loss"):
        parser.expect(word, fix="write: ? avoids sure loss")
    return _WITHOUT_ARGUMENTS["consistent"]


def _of_sentence(kind: str, parser: Parser, scope: Scope) -> Question:
    sentence = read_sentence(scope.meaning, parser.expression())
    notion = _POLYNOMIAL if isinstance(sentence, Polynomial) else _CONDITIONAL if sentence.conditions else ""
    return Question(kind, getattr(CredalSet, kind), expectations.truth, notion, {"sentence": sentence})


def _when(parser: Parser, scope: Scope) -> Question:
    if not scope.meaning.parameters:
        raise parser.next.error("'when' needs a parameter", "declare one above, as in: parameter e in [0, 1]")
    if parser.accept("consistent"):
        return Question(
            "when", when_consistent, expectations.condition, "the values at which the set is not empty"
        )
    if parser.accept("possible"):
        call, notion = when_possible, "the values at which some distribution satisfies it"
    else:
        parser.accept("entails")
        call, notion = when, "the values at which it is entailed"
    sentence = read_sentence(scope.meaning, parser.expression())
    return Question("when", call, expectations.condition, notion, {"sentence": sentence})


# Each reads what follows its keyword.
_READERS: dict[str, Callable[[Parser, Scope], Question]] = {
    "entails": partial(_of_sentence, "entails"),
    "possible": partial(_of_sentence, "possible"),
    "compare": _compare,
    "monotone": _monotone,
    "lex": _lexicographic,
    "best": _best,
    "contexts": _contexts,
    "explanation": _explanation,
    "when": _when,
}


def _question(parser: Parser, scope: Scope) -> Question:
    head = parser.next
    word = head.text.lower()
    if parser.accept("avoids"):
        return _avoids_sure_loss(parser, scope)
    if parser.accept(*_WITHOUT_ARGUMENTS, *_READERS):
        if word in ("vertices", "boundary", "maxent"):
            scope.space.require_declared(f"'{word}'", head.location)
        if word in ("table", "moebius", "monotone"):
            most = MAX_LISTED if word == "table" else MAX_WORLDS
            require_few_worlds(scope.space.grid, f"'{word}'", head.location, most)
        return _READERS[word](parser, scope) if word in _READERS else _WITHOUT_ARGUMENTS[word]
    if parser.at("lower", "upper", "min", "max") and parser.ahead().kind == "name":
        raise head.error(
            f"there is no query '{head.text}'", "leave this word out: the answer has both bounds"
        )
    is_bare_name = head.kind == "name" and parser.ahead().kind not in ("(", "*")
    if is_bare_name and head.text not in scope.meaning.definitions:
        known = (*_WITHOUT_ARGUMENTS, *_READERS, "why")
        otherwise = f"ask for P(event), E(gamble), or one of: {', '.join(known)}"
        raise head.error(f"there is no query '{head.text}'", suggestion(word, known, otherwise))
    term = read_quantity(scope.meaning, _quantity(parser))
    notion = _POLYNOMIAL if term.operator != "E" else "" if term.value[1] == TRUE else _CONDITIONAL
    return Question("bounds", CredalSet.bounds, expectations.bounds, notion, {"quantity": term})
