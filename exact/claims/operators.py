"""Revision operators as the postulates see them: the user's own, and the bundled ones."""

import inspect
from annotationlib import Format
from collections.abc import Callable
from functools import partial
from typing import Any

from exact.core.errors import InputError, Undefined, suggestion
from exact.credal.distribution import Distribution
from exact.credal.sets import CredalSet
from exact.lower.conditioning import condition
from exact.revision.methods import METHODS, image, minimum_cross_entropy, revise

Operator = Callable[[Any, str], Any]
# None is what a partial operator leaves undefined. Like an empty set, it has no distribution.
State = Distribution | CredalSet | None

_ON_SETS: dict[str, Operator] = {"conditioning": condition} | {m: partial(revise, using=m) for m in METHODS}
_ON_DISTRIBUTIONS: dict[str, Operator] = {"conditioning": minimum_cross_entropy, "imaging": image}


def operator_for(operator: Operator | str, state: Distribution | CredalSet) -> Operator:
    """Return the function that `operator` is, or names, for states like this one."""
    if not isinstance(operator, str):
        try:
            inspect.signature(operator, annotation_format=Format.STRING).bind(state, "true")
        except TypeError, ValueError:
            fix = "give a function of a state and an observation, or a name such as 'imaging'"
            raise InputError(None, "the operator cannot be called with two arguments", fix) from None
        return operator
    bundled = _ON_SETS if isinstance(state, CredalSet) else _ON_DISTRIBUTIONS
    if operator in bundled:
        return bundled[operator]
    if operator in _ON_SETS:
        raise InputError(None, f"'{operator}' revises credal sets", "judge it over belief_bases()")
    if operator == "jeffrey":
        raise InputError(None, "Jeffrey's rule needs a weight", 'pass jeffrey_operator("3/4")')
    fix = suggestion(operator, bundled, f"give a function, or one of: {', '.join(bundled)}")
    raise InputError(None, f"there is no operator called '{operator}'", fix)


def revised(operator: Operator, state: State, observation: str) -> State:
    """Apply the operator, which is never given a state with no distribution."""
    if state is None or empty(state):
        return None
    try:
        result = operator(state, observation)
    except Undefined:
        return None
    if not isinstance(result, type(state)):
        raise TypeError(f"the operator must return a {type(state).__name__}, not {type(result).__name__}")
    state.space.require_same(result.space)
    # Enclosures cannot show that two distributions are equal, and `measure` refuses them.
    return Distribution.of(result.space, result.measure) if isinstance(result, Distribution) else result


def empty(state: State) -> bool:
    if isinstance(state, CredalSet):
        # The public question is dearer, and is asked so that a witness shows the emptiness.
        return state._engine.member is None and not state.consistent()
    return state is None


def expanded(state: State, observation: str) -> State:
    """Keep the distributions that are certain of the observation."""
    if isinstance(state, CredalSet):
        return state.constrain(f"P({observation}) = 1")
    return state if state is not None and state.probability(observation) == 1 else None


def entails(first: State, second: State) -> bool:
    """Tell whether every distribution of the first state is one of the second's."""
    if isinstance(first, CredalSet) and isinstance(second, CredalSet):
        return first <= second
    return empty(first) or first == second
