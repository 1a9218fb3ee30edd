"""Lexicographic entailment: believe what follows from as many of the most specific defaults as can hold.

The defaults to override must meet every conflict, at least weight. Conflicts are found only as they
get in the way. A bound is improved by asking for such a choice that also goes beyond it, so choices that
differ in what the query does not depend on are never listed.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, cast

from exact.core.errors import InputError, NoAnswer, Undefined
from exact.credal.answers import Bounds, Culprit, Decision
from exact.credal.certificates import Json
from exact.credal.chain import Line
from exact.credal.engine import culprits_of
from exact.credal.linear import End, LinearEngine, interval_json
from exact.credal.sets import CredalSet, require_beliefs
from exact.defaults.individuals import about, individuals
from exact.defaults.partition import certainty, conflict_json, ranking_of, require_defaults_kept
from exact.logic.formulas import Assessment, Default, Event, Gamble, Sentence, indicator, negated, probability
from exact.logic.writing import event_text, expectation_text, sentence_text
from exact.solve.forms import Constraint, Measure
from exact.solve.lp import Conflict, minimal_conflict

# Some defaults, by their positions.
Choice = frozenset[int]


@dataclass(frozen=True, eq=False, repr=False)
class LexBounds(Bounds):
    """Bounds over the lex-minimal models, and each default that at least one of those models breaks."""

    overridden: tuple[Culprit, ...] = ()


class _Found(NamedTuple):
    overridden: Choice
    measure: Measure


class Side(NamedTuple):
    """An end of the bounds, a choice that has it, and the conflicts that keep every other from going beyond."""

    end: End
    overridden: Choice
    beyond: Constraint
    conflicts: list[Choice]


class Preference:
    """The lex-minimal models of a set's plain sentences that are certain of `given`."""

    def __init__(self, beliefs: CredalSet, given: Event) -> None:
        self.engine, self.given = require_defaults_kept(beliefs, "'lex'"), given
        self.ranking, chain = ranking_of(beliefs, "'lex'"), self.engine.chain
        self.positions = [position for position, line in enumerate(chain.lines) if isinstance(line, Default)]
        self.groups = [chain.groups[position] for position in self.positions]
        self.plain = self.without(frozenset(range(len(self.groups))))
        self.fixed = [*self.plain.chain.constraints, *certainty(chain.stage, given)]
        self.conflicts: list[Choice] = []
        found = self._search([], self.conflicts, sum(self.ranking.weights))
        if found is None:
            raise self._no_answer()
        self.first = found
        self.cost = sum(self.ranking.weights[i] for i in found.overridden)

    def without(self, overridden: Choice, *more: Sentence) -> LinearEngine:
        dropped = {self.positions[i] for i in overridden}
        lines = [line for position, line in enumerate(self.engine.chain.lines) if position not in dropped]
        return self.engine.with_lines([*lines, *more])

    def _no_answer(self) -> NoAnswer:
        if self.plain.member is None:
            return self.plain.no_answer(self.given)
        grounds = self.plain.possible(Sentence((probability(self.given, "=", 1),)))
        return Undefined(
            f"the facts and plain sentences do not let {event_text(self.given)} be certain", grounds
        )

    def _search(
        self, extra: Sequence[Constraint], learnt: list[Choice], most: int, *also: Choice
    ) -> _Found | None:
        """Find the lightest choice, up to `most`, that lets `extra` hold. `learnt` gains the conflicts met."""
        from exact.solve.sat import lightest_hitting_set

        while (
            chosen := lightest_hitting_set({*self.conflicts, *learnt, *also}, self.ranking.weights, most)
        ) is not None:
            kept, count = {i: group for i, group in enumerate(self.groups) if i not in chosen}, len(learnt)
            # Going on past a conflict, without its lightest default, saves rounds.
            while isinstance(
                found := minimal_conflict(kept, [*self.fixed, *extra], self.engine.find), Conflict
            ):
                learnt.append(frozenset(found.groups))
                if not found.groups:
                    return None
                del kept[min(found.groups, key=self.ranking.weights.__getitem__)]
            if len(learnt) == count:
                return _Found(chosen, found)
        return None

    def beyond(self, assessment: Assessment) -> _Found | None:
        """Return a lex-minimal model that meets the assessment, if there is one."""
        return self._search([self.engine.stage.constraint(assessment)], [], self.cost)

    @cached_property
    def overridden(self) -> dict[int, Choice]:
        """The defaults that some lex-minimal model breaks, each with a lightest choice that has it."""
        union, found = dict[int, Choice](), cast("_Found | None", self.first)
        while found:
            union = dict.fromkeys(found.overridden, found.overridden) | union
            # A lightest choice that is new has a default outside the union, as if those formed a conflict.
            found = self._search(
                [], self.conflicts, self.cost, frozenset(range(len(self.groups))).difference(union)
            )
        return union

    def overriding(self) -> Iterator[tuple[Line, list[Line]]]:
        """Yield each overridden default, with a minimal set of lines that are kept and leave no room for it."""
        chain = self.engine.chain
        for i, choice in sorted(self.overridden.items()):
            dropped = {self.positions[k] for k in choice}
            kept = {position: group for position, group in chain.groups.items() if position not in dropped}
            fixed = [*self.groups[i], *chain.links, *certainty(chain.stage, self.given)]
            rivals = cast(Conflict, minimal_conflict(kept, fixed, self.engine.find)).groups
            yield chain.lines[self.positions[i]], [chain.lines[position] for position in rivals]

    def side(self, gamble: Gamble) -> Side:
        choice = self.first.overridden
        learnt: list[Choice] = []
        while True:
            end = self.without(choice, Sentence((probability(self.given, "=", 1),))).least(gamble, self.given)
            relation = "<" if end.member is None else "<="
            beyond = self.engine.stage.constraint(Assessment(gamble, self.given, relation, end.value))
            if (found := self._search([beyond], learnt, self.cost)) is None:
                return Side(end, choice, beyond, learnt)
            choice = found.overridden

    def bounds(self, gamble: Gamble) -> LexBounds:
        lower, upper = self.side(gamble), self.side(negated(gamble))

        def conflicts_json(conflicts: Sequence[Choice], *extra: Constraint) -> list[Json]:
            return [
                conflict_json(self.engine, self.groups, each, [*self.fixed, *extra]) for each in conflicts
            ]

        def write() -> tuple[Json, Json]:
            evidence: Json = {"partition": self.ranking.layers, "layers": self.ranking.evidence}
            evidence["conflicts"] = conflicts_json(self.conflicts)
            for name, side in (("lower", lower), ("upper", upper)):
                evidence[name] = {
                    "overridden": sorted(side.overridden),
                    "bound": self.engine.end_json(side.end),
                    "conflicts": conflicts_json(side.conflicts, side.beyond),
                }
            return {"kind": "lex"} | interval_json(gamble, self.given, lower.end, upper.end), evidence

        tie = "the lex-minimal models differ in which of these defaults they override, and the bounds cover them all"
        return LexBounds(
            lower.end.value,
            -upper.end.value,
            lower.end.member is not None,
            upper.end.member is not None,
            tuple(c for i in sorted(self.overridden) for c in culprits_of(self.ranking.defaults[i])),
            notes=(tie,) * (self.overridden.keys() != self.first.overridden),
            backing=self.engine.backing(write),
        )


def preference_of(beliefs: CredalSet, given: Event) -> Preference:
    return beliefs._remember(f"lex {event_text(given)}", lambda: Preference(beliefs, given))


def lex_expectation(beliefs: CredalSet, gamble: str | Gamble, *, given: str | Event = "true") -> LexBounds:
    """Return the tight bounds of an expectation over the lex-minimal models that are certain of `given`.

    >>> print(lex_expectation(CredalSet("default P(late) <= 0.1"), "100 - 50*[late]"))
    [95, 100]
    """
    require_beliefs(beliefs)
    terms, condition = beliefs.space.gamble(gamble), beliefs.space.event(given)
    return beliefs._ask(
        lambda: f"lex {expectation_text(terms, condition)}",
        lambda: preference_of(beliefs, condition).bounds(terms),
        noted=False,
    )


def lex(beliefs: CredalSet, event: str | Event, *, given: str | Event = "true") -> LexBounds:
    """Return the tight lexicographic bounds of a probability. Defaults give way to more specific ones.

    >>> birds = CredalSet(
    ...     "default P(fly | bird) >= 0.9", "default P(wings | bird) >= 0.95", "default P(fly | penguin) = 0",
    ...     facts="penguin -> bird",
    ... )
    >>> answer = lex(birds, "wings", given="penguin")
    >>> print(answer, [default.text for default in answer.overridden])
    [19/20, 1] ['default P(fly | bird) >= 9/10']

    Source: Lukasiewicz (2008), Expressive probabilistic description logics.
    """
    require_beliefs(beliefs)
    return lex_expectation(beliefs, indicator(beliefs.space.event(event)), given=given)


def lex_entails(beliefs: CredalSet, sentence: str | Sentence) -> Decision:
    """Tell whether a sentence holds in every lex-minimal model that is certain of its condition.

    >>> bool(lex_entails(CredalSet("default P(fly | bird) >= 0.9", atoms="bird fly red"), "P(fly | bird and red) > 1/2"))
    True
    """
    require_beliefs(beliefs)
    typed = beliefs.space.sentence(sentence)
    if len({assessment.given for assessment in typed.stated}) > 1:
        raise InputError(typed.location, "this sentence has several conditions", "ask about each in turn")

    def decide() -> Decision:
        backing = beliefs._engine.unchecked
        ranking_of(beliefs, "'lex'")
        try:
            preference = preference_of(beliefs, typed.stated[0].given)
        except NoAnswer as reason:
            if reason.grounds is None:
                raise
            return Decision(True, notes=(f"vacuously so: {reason}",), backing=backing)
        for denial in (denial for assessment in typed.stated for denial in assessment.negations()):
            if (found := preference.beyond(denial)) is not None:
                return Decision(False, preference.engine.distribution(found.measure), backing=backing)
        return Decision(True, backing=backing)

    return beliefs._ask(lambda: f"lex entails {sentence_text(typed)}", decide, noted=False)


def lex_consistent(beliefs: CredalSet) -> Decision:
    """Tell whether the defaults have a z-partition, and the plain sentences can hold, of each individual too.

    >>> bool(lex_consistent(CredalSet("default P(fly | bird) >= 0.9", "default P(fly | bird) <= 0.1")))
    False
    """
    require_beliefs(beliefs)

    def decide() -> Decision:
        try:
            ranking_of(beliefs, "'lex'")
            for each in (
                beliefs,
                *(about(beliefs, name) for name in individuals(beliefs) if not beliefs._individual),
            ):
                lines = each._engine.chain.lines
                each._engine.keeping(
                    [line for line in lines if not isinstance(line, Default)]
                ).require_member()
        except NoAnswer as reason:
            if reason.grounds is None:
                raise
            return Decision(
                False, None, reason.grounds.conflict, notes=(str(reason),), backing=reason.grounds.backing
            )
        return Decision(True, backing=beliefs._engine.unchecked)

    return beliefs._ask(lambda: "lex consistent", decide, noted=False)
