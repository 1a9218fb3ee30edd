"""The postulates of belief revision, as claims about any operator."""

import inspect
import re
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from math import prod
from typing import Any

from exact.claims.claim import PROVED, REFUTED, Claim, Finding, claim, collecting
from exact.claims.domains import Domain, formulas
from exact.claims.hypotheses import Unmet
from exact.claims.judge import Judgement, judge
from exact.claims.operators import Operator, State, empty, entails, expanded, operator_for, revised
from exact.core.errors import InputError, printable, require_type, suggestion
from exact.credal.distribution import Distribution
from exact.credal.sets import CredalSet

Base = Distribution | CredalSet
Revise = Callable[[State, str], State]


def _given(condition: object) -> None:
    """Unlike `assume`, this is part of a postulate's meaning, so no sweep asks whether it is needed."""
    if not condition:
        raise Unmet


def _finding(holds: object, **states: State) -> Finding:
    if holds:
        return Finding(True, "")
    lines = (
        f"{name.replace('_', ' ')}: {'undefined' if state is None else state}"
        for name, state in states.items()
    )
    return Finding(False, "\n".join(lines))


def _alike(**states: State) -> Finding:
    first, second = states.values()
    _given(not (empty(first) and empty(second)))
    return _finding(first == second, **states)


def _success(revise: Revise, base: Base, alpha: str) -> Finding:
    """The revised base is certain of the observation."""
    after = revise(base, alpha)
    _given(after is not None)
    if isinstance(after, CredalSet):
        return _finding(after.entails(f"P({alpha}) = 1"), revised=after)
    return _finding(expanded(after, alpha) is not None, revised=after)


def _expansion(revise: Revise, base: Base, alpha: str) -> Finding:
    """If the base allows certainty of the observation, revising just adds that certainty."""
    certain = expanded(base, alpha)
    _given(not empty(certain))
    return _alike(revised=revise(base, alpha), with_alpha_certain=certain)


def _consistency(revise: Revise, base: Base, alpha: str) -> Finding:
    """If the observation is satisfiable, so is the revised base."""
    _given(base.space.worlds_of(alpha))
    after = revise(base, alpha)
    return _finding(not empty(after), revised=after)


def _extensionality(revise: Revise, base: Base, alpha: str) -> Finding:
    """Equivalent observations give equivalent bases: here, a formula and the list of its worlds."""
    worlds = " or ".join(base.space.worlds_of(alpha)) or "false"
    return _alike(by_alpha=revise(base, alpha), by_its_worlds=revise(base, worlds))


def _in_two_ways(revise: Revise, base: Base, alpha: str, beta: str) -> tuple[State, State]:
    certain = expanded(revise(base, alpha), beta)
    _given(certain is not None)
    return certain, revise(base, f"({alpha}) and ({beta})")


def _superexpansion(revise: Revise, base: Base, alpha: str, beta: str) -> Finding:
    """Revising by alpha, and adding certainty of beta, entails revising by both."""
    certain, both = _in_two_ways(revise, base, alpha, beta)
    return _finding(entails(certain, both), by_alpha_with_beta_certain=certain, by_both=both)


def _subexpansion(revise: Revise, base: Base, alpha: str, beta: str) -> Finding:
    """If revising by alpha allows certainty of beta, revising by both entails the result of adding it."""
    certain, both = _in_two_ways(revise, base, alpha, beta)
    _given(both is not None and not empty(certain))
    return _finding(entails(both, certain), by_alpha_with_beta_certain=certain, by_both=both)


def _commutativity(revise: Revise, base: Base, alpha: str, beta: str) -> Finding:
    """The order of two compatible observations does not matter."""
    return _alike(alpha_first=revise(revise(base, alpha), beta), beta_first=revise(revise(base, beta), alpha))


def _idempotence(revise: Revise, base: Base, alpha: str) -> Finding:
    """Revising twice by an observation is like revising once."""
    once = revise(base, alpha)
    return _alike(once=once, twice=revise(once, alpha))


# The first six are in Katsuno and Mendelzon's order.
_POSTULATES: dict[str, Callable[..., Finding]] = {
    "success": _success,
    "expansion": _expansion,
    "consistency": _consistency,
    "extensionality": _extensionality,
    "superexpansion": _superexpansion,
    "subexpansion": _subexpansion,
    "commutativity": _commutativity,
    "idempotence": _idempotence,
}


@dataclass(frozen=True, repr=False)
class Postulates:
    """An operator's table. `table[name]` is a postulate's `Judgement`, found when it is first wanted."""

    claims: Mapping[str, Claim]
    _judged: dict[str, Judgement] = field(default_factory=dict, init=False, compare=False)

    def __getitem__(self, name: str) -> Judgement:
        if name not in self._judged:
            self._judged[name] = judge(self.claims[name])
        return self._judged[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.claims)

    def __str__(self) -> str:
        lines = []
        for name in self.claims:
            judgement = self[name]
            head = f"{name:<16}{judgement.verdict:<11}"
            lines.append(textwrap.fill(judgement.scope, 110, initial_indent=head, subsequent_indent=" " * 27))
            lines += [f"{'':<27}| {line}" for line in (judgement.witness or "").splitlines()]
        return printable("\n".join(lines))

    def __repr__(self) -> str:
        return f"<Postulates {', '.join(self.claims)}>"


def _named(names: str | Iterable[str], known: Iterable[str]) -> list[str]:
    listed = names.replace(",", " ").split() if isinstance(names, str) else list(names)
    for name in listed:
        if name not in known:
            fix = suggestion(str(name), known, f"use some of: {', '.join(known)}")
            raise InputError(None, f"the table has no postulate called '{name}'", fix)
    return listed


def postulates(
    operator: Operator | str,
    bases: Domain[Any],
    *,
    observations: Domain[str] | None = None,
    broken: str | Iterable[str] = (),
    only: str | Iterable[str] = tuple(_POSTULATES),
    nested: bool = False,
    ids: str = "{operator}.{name}",
    source: str = "",
    cases: int = 100_000,
) -> Postulates:
    """Return the table of postulates for `operator(base, observation)`, and declare each as a claim.

    `bases` is a domain of distributions or of credal sets. The `broken` postulates are expected to be
    refuted. With `nested`, superexpansion and subexpansion try only a beta that entails alpha.

    >>> from exact import distributions
    >>> table = postulates("conditioning", distributions(atoms=1))
    >>> print(table["commutativity"].verdict, table["consistency"].verdict)
    proved refuted

    Source: Katsuno and Mendelzon (1991), as adapted by Rens, Meyer and Casini (2016), Future Directions.
    """
    require_type(bases, Domain, "distributions(atoms=2) or belief_bases(atoms=2, sentences=1)")
    first = next(bases.members(), None)
    if not isinstance(first, Distribution | CredalSet):
        fix = "give a domain such as distributions() or belief_bases()"
        raise InputError(None, "the bases are neither distributions nor credal sets", fix)
    revise = partial(revised, operator_for(operator, first))
    seen = formulas(space=first.space) if observations is None else observations
    require_type(seen, Domain, 'choices("q", "q or r")')
    chosen = _named(only, _POSTULATES)
    if not chosen:
        raise InputError(None, "there is no postulate to judge", "name some in only=, or leave it out")
    failing = _named(broken, chosen)
    called = operator if isinstance(operator, str) else getattr(operator, "__name__", "operator")
    caller, claims = sys._getframe(1), dict[str, Claim]()
    for number, (name, postulate) in enumerate(_POSTULATES.items(), 1):
        if name not in chosen:
            continue
        id = _id(ids, operator=re.sub(r"[^\w.-]", "", called), name=name, number=number)
        if any(id == other.id for other in [*claims.values(), *(collecting.get() or ())]):
            raise InputError(None, f"the id '{id}' is used twice", 'pass ids="another.{name}"')
        parameters = list(inspect.signature(postulate).parameters)[1:]
        domains = dict(zip(parameters, (bases, seen, seen), strict=False))
        function = _over(domains, postulate, revise, nested and name in ("superexpansion", "subexpansion"))
        # Claims are told apart, and reported, by the line that declares them.
        function.__code__ = function.__code__.replace(
            co_filename=caller.f_code.co_filename, co_firstlineno=caller.f_lineno
        )
        listed = prod(domain.size for domain in domains.values()) <= cases
        expect = REFUTED if name in failing else PROVED if listed else None
        claims[name] = claim(id, expect=expect, source=source, cases=cases)(function)
    return Postulates(claims)


def _id(template: str, **parts: object) -> str:
    try:
        return template.format(**parts)
    except AttributeError, LookupError, ValueError:
        fix = "use only {operator}, {name} and {number} in it"
        raise InputError(None, f"{template!r} is no pattern for ids", fix) from None


def _over(
    domains: Mapping[str, Domain[Any]], postulate: Callable[..., Finding], revise: Revise, nested: bool
) -> Callable[..., Finding]:
    """Return the postulate as a claim's function, whose parameters have these domains."""
    bases, seen = domains["base"], domains["alpha"]

    def of_one(base: Any = bases, alpha: Any = seen) -> Finding:
        return postulate(revise, base, alpha)

    def of_two(base: Any = bases, alpha: Any = seen, beta: Any = seen) -> Finding:
        outer, inner = (base.space.grid.mask(base.space.event(event)) for event in (alpha, beta))
        _given(outer & inner and not (nested and inner & ~outer))
        return postulate(revise, base, alpha, beta)

    function: Callable[..., Finding] = of_two if "beta" in domains else of_one
    function.__doc__ = f"{postulate.__doc__}" + ("\n\nHere beta is taken to entail alpha." if nested else "")
    return function
