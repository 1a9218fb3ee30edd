"""Rules that choose by expected utility, when that is known only within bounds.

Source: Troffaes (2007), Decision making under uncertainty using imprecise probabilities.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, Protocol

from exact.core.errors import InputError, Location, suggestion
from exact.core.numbers import Exact, ends, exactly, rational, written
from exact.credal.answers import Answer, Bounds
from exact.credal.distribution import Distribution

RULES = {
    "maximin": "the greatest lower expectation",
    "maximax": "the greatest upper expectation",
    "hurwicz": "the greatest weighted mean of the lower and upper expectation",
    "interval": "interval dominance: the upper expectation reaches every lower one",
    "maximal": "no other choice is better in every distribution",
    "e-admissible": "best in some distribution",
    "regret": "the least worst expected shortfall against another choice",
}


class Option(NamedTuple):
    """One choice, its expected utility, and why it is in or out."""

    name: str
    bounds: Bounds
    chosen: bool
    reason: str


@dataclass(frozen=True, eq=False, repr=False)
class Best(Answer):
    """The names that a rule chooses. It is a sequence of those, and `options` has every choice."""

    options: tuple[Option, ...]

    @property
    def names(self) -> list[str]:
        return [option.name for option in self.options if option.chosen]

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Best | list | tuple | set) and set(self) == set(other)

    def __hash__(self) -> int:
        return hash(frozenset(self))

    def __str__(self) -> str:
        return ", ".join(self)


class Choices(Protocol):
    """What the rules need to know of some choices."""

    bounds: Mapping[str, Bounds]
    # Whether there is just one distribution.
    precise: bool

    def shortfall(self, name: str, rival: str) -> Fraction:
        """Return the most by which the rival's expectation may exceed this one's."""

    def can_match(self, name: str, rivals: Sequence[str]) -> bool | Distribution:
        """Tell whether it can be as good as all these rivals at once; if so, perhaps by saying where."""


def require_rule(name: str, weight: Exact | None, location: Location | None = None) -> Fraction | None:
    if name not in RULES:
        fix = suggestion(name, RULES, f"use one of: {', '.join(RULES)}")
        raise InputError(location, f"there is no rule called '{name}'", fix)
    if weight is None and name != "hurwicz":
        return None
    if name != "hurwicz" or weight is None or not 0 <= rational(weight) <= 1:
        fix = "give hurwicz, and no other rule, a number from 0 to 1, as in: hurwicz 1/2"
        raise InputError(location, "the weight of the lower expectation is missing or out of place", fix)
    return rational(weight)


def decide(choices: Choices, rule: str, weight: Fraction | None) -> tuple[Option, ...]:
    bounds = choices.bounds
    if rule in ("maximal", "e-admissible") or (
        choices.precise and not all(isinstance(e, Fraction) for b in bounds.values() for e in b)
    ):
        # In a set with one member every rule is this one, which needs no exact value.
        verdicts = {name: _undominated(choices, name, rule == "e-admissible") for name in bounds}
    elif rule == "interval":
        verdicts = _by_intervals(bounds)
    elif rule == "regret":
        regrets = {
            a: max([Fraction(0), *(choices.shortfall(a, b) for b in bounds if b != a)]) for a in bounds
        }
        verdicts = _by_score(regrets, "regret", min)
    else:
        share = Fraction(rule == "maximin") if weight is None else weight
        scores = {
            name: share * exactly(low) + (1 - share) * exactly(high) for name, (low, high) in bounds.items()
        }
        what = {"maximin": "lower expectation", "maximax": "upper expectation"}.get(rule, "weighted mean")
        verdicts = _by_score(scores, what, max)
    return tuple(Option(name, bounds[name], *verdicts[name]) for name in bounds)


Verdict = tuple[bool, str]


def _by_score(scores: Mapping[str, Fraction], what: str, pick: Callable[..., str]) -> dict[str, Verdict]:
    best = pick(scores, key=scores.__getitem__)
    return {
        name: (True, f"its {what}, {written(score)}, is the {'least' if pick is min else 'greatest'}")
        if score == scores[best]
        else (False, f"its {what} is {written(score)}, against {written(scores[best])} for {best}")
        for name, score in scores.items()
    }


def _by_intervals(bounds: Mapping[str, Bounds]) -> dict[str, Verdict]:
    best = max(bounds, key=lambda name: exactly(bounds[name].lower))
    bar = exactly(bounds[best].lower)
    return {
        name: (True, f"its upper expectation reaches the greatest lower one, {written(bar)}")
        if exactly(each.upper) >= bar
        else (False, f"its upper expectation is below the lower one of {best}, {written(bar)}")
        for name, each in bounds.items()
    }


def _undominated(choices: Choices, name: str, at_once: bool) -> Verdict:
    rivals = sorted(
        choices.bounds.keys() - {name}, key=lambda rival: (-ends(choices.bounds[rival].lower)[0], rival)
    )
    where = choices.can_match(name, rivals) if at_once else False
    if where is not False:
        return True, f"it is best in {where if isinstance(where, Distribution) else 'some distribution'}"
    for rival in rivals:
        if choices.can_match(name, [rival]) is False:
            return False, f"{rival} is better in every distribution"
    if at_once:
        return False, "in each distribution some other choice is better, though none is in all"
    return True, "no other choice is better in every distribution"
