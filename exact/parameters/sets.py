"""Gives a credal set parameters, asks when something holds, and fixes their values."""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import TYPE_CHECKING, Any, cast

from exact.core.errors import InputError, Location
from exact.core.numbers import Exact, written
from exact.credal.engine import Engine
from exact.credal.sets import CredalSet, require_beliefs
from exact.logic.formulas import TRUE, About, Event, Gamble, Polynomial, Sentence, gathered
from exact.logic.meaning import Meaning, read_parameter
from exact.logic.parameters import Parameter, with_numbers
from exact.logic.space import Space
from exact.logic.syntax import Node, is_name, parse
from exact.logic.writing import sentence_text
from exact.parameters.answers import Condition, value_of
from exact.solve.quotients import symbol, value_at

if TYPE_CHECKING:
    from exact.parameters.engine import ParametricEngine


def parameters_of_set(beliefs: CredalSet) -> tuple[Parameter, ...]:
    require_beliefs(beliefs)
    return getattr(beliefs._held, "parameters", ())


def parametric_engine(beliefs: CredalSet) -> ParametricEngine:
    if not parameters_of_set(beliefs):
        raise InputError(None, "this set has no parameter", 'give it one: parameter(beliefs, "e", "[0, 1]")')
    engine: Any = beliefs._held
    return engine  # type: ignore[no-any-return]


def _defining(space: Space, definitions: Mapping[str, Event | Gamble]) -> Space:
    extended = copy(space)
    extended.meaning = Meaning(space.grid, {**space.meaning.definitions, **definitions})
    return extended


def with_parameters(beliefs: CredalSet, parameters: Sequence[Parameter]) -> CredalSet:
    """Return the same set, ready for lines and questions that depend on these parameters."""
    from exact.parameters.engine import ParametricEngine

    own = parameters_of_set(beliefs)
    if not (new := tuple(each for each in parameters if each not in own)):
        return beliefs
    space = _defining(beliefs.space, {each.name: ((symbol(each), TRUE),) for each in new})
    space.grid.require_listed("a parameter")
    if own:
        held = parametric_engine(beliefs)
        engine = ParametricEngine(space, held.chain, own + new, held.start, held.faithful)
    else:
        plain: Engine = beliefs._engine
        chain = plain.chain if plain.chain.polynomials else plain.linear()
        engine = ParametricEngine(space, chain, new, faithful=plain.certifiable and chain is plain.chain)
    return beliefs._successor(engine, *(f"parameter {each}" for each in new))


def parameter(beliefs: CredalSet, name: str, within: str) -> CredalSet:
    """Return the same set, in whose sentences, steps and queries `name` stands for any number in a range.

    >>> beliefs = parameter(CredalSet(atoms="a b"), "e", "[0, 1]").constrain("P(a) = e", "P(b) = 1/2")
    >>> print(beliefs.probability("a and b"))
    [0, e] if 0 <= e <= 1/2, [-1/2 + e, 1/2] if 1/2 < e <= 1
    """
    require_beliefs(beliefs)
    meaning = beliefs.space.meaning
    if not (isinstance(name, str) and is_name(name)):
        raise InputError(None, f"{name!r} cannot be a name", "use letters, digits and _, and no connective")
    if any(name in taken for taken in (meaning.definitions, meaning.variables, meaning.outcomes)):
        raise InputError(None, f"the name '{name}' is already in use", "choose another")
    node = parse(f"{name} in {within}")
    if node.kind != "in" or node.parts[1].kind != "interval":
        raise InputError(None, f"{within!r} is not a range", 'pass text such as "(0, 2/5]"')
    named = Node("name", name, Location("<text>"))
    return with_parameters(beliefs, [read_parameter(meaning, named, node.parts[1])])


def at(beliefs: CredalSet, /, **values: Exact) -> CredalSet:
    """Return the ordinary set that one value of each parameter gives.

    >>> beliefs = parameter(CredalSet(atoms="q"), "e", "[0, 1]").constrain("P(q) >= e")
    >>> at(beliefs, e="1/4").vertices()
    (<Distribution (1, 0)>, <Distribution (1/4, 3/4)>)
    """
    engine = parametric_engine(beliefs)
    if values.keys() != {each.name for each in engine.parameters}:
        names = ", ".join(each.name for each in engine.parameters)
        raise InputError(None, "these are not the set's parameters", f"give a value for each of: {names}")
    point = {each.name: value_of(each, values[each.name]) for each in engine.parameters}
    gambles = {
        name: gathered((value_at(c, point), event) for c, event in defined)
        for name, defined in beliefs.space.meaning.definitions.items()
        if isinstance(defined, tuple)
    }
    fixed = beliefs._successor(engine.at(point, _defining(beliefs.space, gambles)))
    defined = {f"parameter {p}": f"define {p.name} = {written(point[p.name])}" for p in engine.parameters}
    fixed._history = tuple(defined.get(x, x) if isinstance(x, str) else x for x in beliefs._history)
    fixed._about = tuple(
        (k, cast(About, with_numbers(each, lambda x: value_at(x, point)))) for k, each in beliefs._about
    )
    return fixed


def when(beliefs: CredalSet, sentence: str | Sentence | Polynomial) -> Condition:
    """Return the values of the parameters at which the set entails `sentence`. An empty set entails anything.

    >>> beliefs = parameter(CredalSet(atoms="q"), "e", "(0, 2/5]").constrain("P(q) >= 3/5 + e")
    >>> print(when(beliefs, "P(q) >= 4/5"))
    1/5 <= e <= 2/5
    """
    engine, typed = parametric_engine(beliefs), beliefs.space.any_sentence(sentence)
    return beliefs._ask(lambda: f"when {sentence_text(typed)}", lambda: engine.when(typed, True))


def when_possible(beliefs: CredalSet, sentence: str | Sentence | Polynomial) -> Condition:
    """Return the values of the parameters at which some member satisfies `sentence`.

    >>> print(when_possible(parameter(CredalSet("P(q) > 1/2"), "e", "[0, 1]"), "P(q) = e"))
    1/2 < e <= 1
    """
    engine, typed = parametric_engine(beliefs), beliefs.space.any_sentence(sentence)
    return beliefs._ask(lambda: f"when possible {sentence_text(typed)}", lambda: engine.when(typed, False))


def when_consistent(beliefs: CredalSet) -> Condition:
    """Return the values of the parameters at which the set has a member.

    >>> print(when_consistent(parameter(CredalSet(atoms="q"), "e", "[0, 1]").constrain("P(q) = 2*e^2")))
    0 <= e <= sqrt(2)/2
    """
    engine = parametric_engine(beliefs)
    return beliefs._ask(lambda: "when consistent", lambda: engine.inhabited)
