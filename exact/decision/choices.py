"""What there is to choose from: acts on one set of distributions, or individuals with a set each."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction

from exact.core.errors import InputError, Location, NoAnswer, require_type, some_of, suggestion
from exact.core.numbers import Exact, exactly, written
from exact.credal import transcript
from exact.credal.answers import Bounds
from exact.credal.distribution import Distribution
from exact.credal.point import PointEngine
from exact.credal.sets import CredalSet, require_beliefs
from exact.decision.rules import Best, Choices, decide, require_rule
from exact.defaults.individuals import about, individuals
from exact.defaults.lexicographic import lex_expectation
from exact.logic.formulas import TRUE, Assessment, Gamble, Sentence, gathered, negated
from exact.logic.space import Space
from exact.logic.writing import gamble_text, name_text, value_text


class _Acts:
    def __init__(self, beliefs: CredalSet, acts: Mapping[str, Gamble]) -> None:
        self.engine, self.acts = beliefs._held, acts
        self.precise = isinstance(self.engine, PointEngine)
        self.bounds: Mapping[str, Bounds] = {
            name: self.engine.bounds(act, TRUE) for name, act in acts.items()
        }
        self._differences: dict[tuple[str, str], Bounds] = {}

    def _gain(self, name: str, rival: str) -> Gamble:
        return gathered((*self.acts[name], *negated(self.acts[rival])))

    def shortfall(self, name: str, rival: str) -> Fraction:
        if (rival, name) in self._differences:
            return exactly(self._differences[rival, name].upper)
        self._differences[name, rival] = self.engine.bounds(self._gain(name, rival), TRUE)
        return -exactly(self._differences[name, rival].lower)

    def can_match(self, name: str, rivals: Sequence[str]) -> bool | Distribution:
        if not rivals:
            return True
        matches = tuple(Assessment(self._gain(name, rival), TRUE, ">=", Fraction(0)) for rival in rivals)
        witness = self.engine.possible(Sentence(matches)).witness
        if witness is None:
            return False
        short_enough_to_print = len(witness.masses) <= 4 and witness.space.grid.size <= 64
        return witness if short_enough_to_print else True


class _Individuals:
    """Nothing ties one individual's distribution to another's, so their intervals say all."""

    precise = False

    def __init__(self, beliefs: CredalSet, utility: Gamble, names: Iterable[str]) -> None:
        bounds = {}
        for name in names:
            try:
                bounds[name] = lex_expectation(about(beliefs, name), utility)
            except NoAnswer as reason:
                raise type(reason)(f"for {name}, {reason}", reason.grounds) from None
        self.bounds: Mapping[str, Bounds] = bounds

    def shortfall(self, name: str, rival: str) -> Fraction:
        return exactly(self.bounds[rival].upper) - exactly(self.bounds[name].lower)

    def can_match(self, name: str, rivals: Sequence[str]) -> bool:
        mine = self.bounds[name]
        gaps = (
            (exactly(mine.upper) - exactly(self.bounds[r].lower), self.bounds[r].lower_open) for r in rivals
        )
        return all(gap > 0 or (gap == 0 and not (mine.upper_open or is_open)) for gap, is_open in gaps)


def require_act(name: str, acts: Collection[str], location: Location | None = None) -> None:
    if name not in acts:
        fix = suggestion(name, acts, f"use one of: {some_of(acts)}")
        raise InputError(location, f"there is no act '{name}'", fix)


def read_acts(space: Space, acts: Mapping[str, str | Gamble] | None) -> dict[str, Gamble]:
    require_type(acts or {}, Mapping, '{"umbrella": "5*[rain]"}')
    for name in acts or ():
        require_type(name, str, '"umbrella" as the name of an act')
    return {name: space.gamble(act) for name, act in (acts or {}).items()}


def best(
    beliefs: CredalSet,
    rule: str,
    *,
    acts: Mapping[str, str | Gamble] | None = None,
    utility: str | Gamble | None = None,
    weight: Exact | None = None,
    among: Sequence[str] = (),
) -> Best:
    """Return all the acts, or all the individuals, that a rule chooses. `weight` is for `hurwicz`.

    An act is a gamble on the set. With a `utility`, each individual has its lexicographic expected utility.

    >>> acts = {"umbrella": "5*[rain] + 3*[not rain]", "none": "6*[not rain]"}
    >>> answer = best(CredalSet("P(rain) in [0.2, 0.5]"), "maximin", acts=acts)
    >>> answer, answer.options[1].reason
    (<Best umbrella>, 'its lower expectation is 3, against 17/5 for umbrella')

    Source: Troffaes (2007); for individuals, our reconstruction of Acar, Thorne and Stuckenschmidt (2015).
    """
    require_beliefs(beliefs)
    share, space = require_rule(str(rule), weight), beliefs.space
    if (utility is None) == (not acts):
        raise InputError(
            None, "there must be acts or a utility to choose by, and not both", "give one of the two"
        )
    gambles = read_acts(space, acts)
    among = among.replace(",", " ").split() if isinstance(among, str) else among
    for name in among if acts else ():
        require_act(name, gambles)
    typed = {name: gamble for name, gamble in gambles.items() if not among or name in among}
    valued = () if utility is None else space.gamble(utility)
    lines = [f"act {name_text(name)} = {gamble_text(act)}" for name, act in typed.items()]
    asked = beliefs._successor(beliefs._held, *lines or [f"utility {gamble_text(valued)}"])

    def answer() -> Best:
        with transcript.recording():
            names = typed or among or _candidates(beliefs)
            choices: Choices = _Acts(beliefs, typed) if typed else _Individuals(beliefs, valued, names)
        others = [] if typed or among else [name for name in individuals(beliefs) if name not in names]
        note = f"with no probabilities of their own, these are choices only if listed after 'among': {some_of(others)}"
        return Best(
            decide(choices, rule, share), backing=beliefs._held.unchecked, notes=(note,) if others else ()
        )

    query = f"best {rule}" + ("" if share is None else f" {written(share)}")
    if among:
        query += f" among {', '.join(map(value_text, among))}"
    return asked._ask(lambda: query, answer, noted=bool(typed))


def _candidates(beliefs: CredalSet) -> list[str]:
    """An ontology also names parts, places and so on. Where some individuals have sentences, only those count."""
    names = list(dict.fromkeys(stated.individual for _, stated in beliefs._about)) or individuals(beliefs)
    if not names:
        raise InputError(
            None, "there are no individuals to choose from", "describe each, as in: hotel: P(cheap) >= 0.8"
        )
    return names
