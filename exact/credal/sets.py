"""The credal set as users meet it: it takes the language's strings, and returns fractions."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from typing import Any, Literal

from exact.core.errors import Inconsistent, InputError, Location, Undefined, Unknown, require_type
from exact.credal import inclusion, transcript
from exact.credal.answers import Answer, Bounds, Comparison, Culprit, Decision
from exact.credal.base import minimal_base
from exact.credal.certificates import COMPUTED, Backing
from exact.credal.chain import Chain, Line
from exact.credal.distribution import Distribution
from exact.credal.engine import Engine, culprits_of
from exact.credal.linear import LinearEngine
from exact.credal.point import PointEngine
from exact.credal.projection import project
from exact.credal.transcript import Asked, History
from exact.logic.assertions import parse_assertion, read_assertions
from exact.logic.formulas import (
    About,
    Assertion,
    Default,
    Event,
    Gamble,
    Polynomial,
    Sentence,
    indicator,
    probability,
)
from exact.logic.nonlinear import read_quantity
from exact.logic.polynomials import Term
from exact.logic.space import Names, Space, inferred_space
from exact.logic.syntax import Node, Parser, lines_of, parse
from exact.logic.writing import assertion_lines, expectation_text, sentence_text, term_text
from exact.solve.hull import extreme_among

_ONE_SENTENCE = re.compile(r"[PE]\([^#\r\n]*")


class CredalSet:
    """The probability distributions that satisfy some sentences. It never changes.

    The worlds come from `space`, or from the keywords that `Space` takes. With no declaration,
    the atoms are the names in the facts and sentences.

    >>> beliefs = CredalSet("P(bird) >= 0.8", "P(fly | bird) in [0.9, 0.95]")
    >>> beliefs.probability("fly")
    <Bounds [18/25, 24/25]>
    >>> beliefs.probability("fly").lower
    Fraction(18, 25)

    Source: Levi (1980), The Enterprise of Knowledge.
    """

    def __init__(
        self,
        *sentences: str,
        atoms: Names = (),
        variables: Mapping[str, Names] | None = None,
        outcomes: Names | None = None,
        facts: str | Iterable[str] = (),
        definitions: Mapping[str, str] | None = None,
        space: Space | None = None,
    ) -> None:
        declared = bool(atoms or variables or outcomes)
        if space is not None and (declared or facts or definitions):
            raise InputError(
                None, "there is both a space and a declaration", "declare everything in the space"
            )
        if space is None and declared:
            space = Space(
                atoms=atoms, variables=variables, outcomes=outcomes, facts=facts, definitions=definitions
            )
        elif space is None:
            space = inferred_space(_parsed(sentences), facts, definitions or {})
        typed = _typed(space, sentences)
        self._adopt(LinearEngine(space, Chain(space.grid)), (), ())
        if typed:
            vars(self).update(vars(self.constrain(*typed)))

    def _adopt(self, engine: Engine, history: History, notes: tuple[str, ...]) -> None:
        self.space, self._held, self._history, self._notes = engine.space, engine, history, notes
        # The lines from which the last step that started a new set made it.
        self._origin: tuple[Culprit, ...] = ()
        # Each sentence about an individual, with the number of the chain's lines that come before it.
        self._about: tuple[tuple[int, About], ...] = ()
        # Whom the set is about, if not everything, and the space before that was chosen.
        self._individual: str | None = None
        self._generic_space = self.space
        # What a query must end in to be about this set.
        self._suffix = ""
        # What backs the answers from which a step built this set afresh.
        self._borrowed = COMPUTED
        self._memory: dict[str, Any] = {}

    @property
    def _engine(self) -> Engine:
        """The engine for questions that work on the chain itself, which a large network cannot give."""
        return self._held.spelt_out

    @property
    def _unchecked(self) -> Backing:
        """What backs an answer that has no certificate: exact arithmetic, or also a solver's word."""
        return self._held.unchecked if self._borrowed is COMPUTED else self._borrowed

    def _remember[T](self, key: str, compute: Callable[[], T]) -> T:
        """Keep what another module works out about this set, for as long as the set lives."""
        if key not in self._memory:
            self._memory[key] = compute()
        remembered: T = self._memory[key]
        return remembered

    def _successor(self, engine: Engine, *entries: Assertion | str, notes: Iterable[str] = ()) -> CredalSet:
        """Return the set that `engine` holds, which these worksheet lines make of this one."""
        successor = CredalSet.__new__(CredalSet)
        successor._adopt(engine, (*self._history, *entries), tuple(dict.fromkeys((*self._notes, *notes))))
        successor._origin, successor._about = self._origin, self._about
        successor._individual, successor._generic_space = self._individual, self._generic_space
        successor._suffix, successor._borrowed = self._suffix, self._borrowed
        return successor

    def _restart(
        self, engine: Engine, *entries: str, location: Location | None, notes: Iterable[str] = ()
    ) -> CredalSet:
        """Return the set that a step builds afresh from what it found out about this one."""
        successor = self._successor(engine, *entries, notes=(*self._engine.notes, *notes))
        own = (culprit for line in self._engine.chain.lines if line.location for culprit in culprits_of(line))
        step = next(entry for entry in entries if not entry.startswith("distance"))
        successor._origin, successor._borrowed = (
            (*self._origin, *own, Culprit(step, location)),
            self._unchecked,
        )
        return successor

    def _traced[T](self, answer: T) -> T:
        """Blame the user's own lines for what a step has induced."""
        if not (isinstance(answer, Decision) and answer.conflict and self._origin):
            return answer
        own = [culprit for culprit in answer.conflict if culprit.location]
        if len(own) == len(answer.conflict) and not isinstance(self._engine, PointEngine):
            return answer
        note = f"the lines up to '{self._origin[-1].text}' are all listed, and some may not be needed"
        return replace(
            answer, conflict=tuple(dict.fromkeys((*self._origin, *own))), notes=(*answer.notes, note)
        )

    def _ask[T](
        self,
        query: Callable[[], str],
        answer: Callable[[], T],
        *others: CredalSet,
        noted: bool = True,
        bounding: bool = False,
    ) -> T:
        """Return an answer, `noted` with this set's notes, and enter it in the transcript if one is being kept."""

        def record(outcome: object) -> None:
            if (log := transcript.current()) is not None:
                text = query() + self._suffix
                histories = tuple(other._history for other in others)
                log.append(Asked(self._generic_space, self._history, text, outcome, histories))

        try:
            result = self._traced(answer())
        except (Inconsistent, Undefined) as reason:
            reason.grounds = self._traced(reason.grounds)
            record(reason)
            raise
        except Unknown as reason:
            # Other questions ask for bounds on the way, and those say nothing of their own answers.
            reason.proven = reason.proven if bounding else None
            raise
        if isinstance(result, Answer) and result.backing is COMPUTED and self._unchecked is not COMPUTED:
            result = replace(result, backing=self._unchecked)
        if isinstance(result, Answer) and noted and self.notes:
            result = replace(result, notes=(*result.notes, *self.notes))
        record(result)
        return result

    @classmethod
    def of(cls, distribution: Distribution) -> CredalSet:
        """Return the set whose only member is `distribution`."""
        grid = distribution.space.grid
        pinned = (probability(grid.event(world), "=", p) for world, p in distribution.measure.items())
        return cls(space=distribution.space).constrain(*(Sentence((assessment,)) for assessment in pinned))

    def constrain(self, *sentences: str | Assertion) -> CredalSet:
        """Return the members that also satisfy these sentences.

        >>> print(CredalSet("P(q) >= 0.6", atoms="q r").constrain("P(r | q) = 1/2").probability("q and r"))
        [3/10, 1/2]
        """
        typed, chain = _typed(self.space, sentences), self._held.chain
        lines: list[Line] = []
        about: list[tuple[int, About]] = []
        # The defaults are a set: lexicographic entailment counts them.
        defaults = {line for line in chain.lines if isinstance(line, Default)}
        for assertion in typed:
            if isinstance(assertion, About):
                about.append((len(chain.lines) + len(lines), assertion))
            elif not isinstance(assertion, Default):
                lines.append(assertion)
            elif chain.stage.steps or self._origin:
                raise InputError(
                    assertion.location, "this default comes after a step", "move it above the first step"
                )
            elif assertion not in defaults:
                defaults.add(assertion)
                lines.append(assertion)
        successor = self._successor(self._held.then(*lines), *typed)
        successor._about += tuple(about)
        return successor

    @property
    def notes(self) -> tuple[str, ...]:
        """Remarks that bear on every answer, such as a sentence whose condition is forced to be impossible."""
        return (*self._notes, *self._held.notes)

    @property
    def sentences(self) -> tuple[str, ...]:
        """The sentences stated since the last step, and any that it induced. `base` describes the whole set."""
        return tuple(text for line in self._held.chain.latest for text in assertion_lines(line))

    def consistent(self) -> Decision:
        """Tell whether the set has a member: with a witness, or with a minimal conflict.

        >>> answer = CredalSet("P(a) >= 0.7", "P(c) > 0", "P(a or b) <= 0.6").consistent()
        >>> bool(answer), [culprit.text for culprit in answer.conflict]
        (False, ['P(a) >= 7/10', 'P(a or b) <= 3/5'])
        """
        return self._ask(lambda: "consistent", lambda: self._held.consistent)

    def probability(self, event: str | Event, *, given: str | Event = "true") -> Bounds:
        """Return the tight bounds of a probability, over the members in which `given` is possible.

        It raises `Inconsistent` if there are no members, and `Undefined` if `given` is impossible in all.

        >>> print(CredalSet("P(a) > 1/2", "P(b) = 1/2").probability("a", given="b"))
        (0, 1]
        """
        return self.expectation(indicator(self.space.event(event)), given=given)

    def expectation(self, gamble: str | Gamble, *, given: str | Event = "true") -> Bounds:
        """Return the lower and upper expectation of a gamble, as `probability` does for an event.

        >>> print(CredalSet("P(rain) in [0.2, 0.5]").expectation("10*[rain] - 3"))
        [-1, 2]
        """
        terms, condition = self.space.gamble(gamble), self.space.event(given)
        return self._ask(
            lambda: expectation_text(terms, condition),
            # With a parameter, the package's own callers of `bounds` are refused, since they need numbers.
            lambda: getattr(self._held, "piecewise", self._held.bounds)(terms, condition),
            bounding=type(self._held) is LinearEngine,
        )

    def bounds(self, quantity: str | Term) -> Bounds:
        """Return the bounds of any arithmetic on probabilities, over the members in which it has a value.

        >>> print(CredalSet("P(a) + P(b) <= 1").bounds("P(a)*P(b)"))
        [0, 1/4]
        """
        term = quantity if isinstance(quantity, Term) else read_quantity(self.space.meaning, parse(quantity))
        if term.operator == "E":
            return self.expectation(term.value[0], given=term.value[1])
        return self._ask(lambda: term_text(term), lambda: self._held.nonlinear(term).extremes(term))

    def entails(self, sentence: str | Sentence | Polynomial) -> Decision:
        """Tell whether `sentence` holds in every member in which its conditions are possible.

        >>> bool(CredalSet("P(a) = 0.9", "P(a -> b) = 0.8").entails("P(b) >= 0.7"))
        True
        """
        return self._decide("entails", self.space.any_sentence(sentence))

    def possible(self, sentence: str | Sentence | Polynomial) -> Decision:
        """Tell whether `sentence` holds in some member in which its conditions are possible.

        >>> print(CredalSet("P(a) >= 0.6").possible("P(a) <= 0.6").witness)
        (3/5, 2/5)
        """
        return self._decide("possible", self.space.any_sentence(sentence))

    def _decide(self, kind: str, sentence: Sentence | Polynomial) -> Decision:
        def decide() -> Decision:
            engine = (
                self._held.nonlinear(sentence.formula) if isinstance(sentence, Polynomial) else self._held
            )
            decision: Decision = getattr(engine, kind)(sentence)
            return decision

        return self._ask(lambda: f"{kind} {sentence_text(sentence)}", decide)

    @cached_property
    def _vertices(self) -> tuple[Distribution, ...]:
        self.space.require_declared("the list of vertices")
        engine = self._engine
        if isinstance(engine, PointEngine):
            return (engine.distribution(engine.require_member()),)
        engine.require_convex("listing vertices or boundary states")
        if not engine.chain.closed:
            engine.require_member()
        generators = engine.generators()
        rays = project(engine.chain).rays() if generators is None else extreme_among(generators)
        if not rays:
            engine.require_member()
        vertices = (Distribution.normalised(self.space, ray) for ray in rays)
        return tuple(
            sorted(vertices, key=lambda v: [(-world, p) for world, p in v.masses.items()], reverse=True)
        )

    def vertices(self) -> tuple[Distribution, ...]:
        """Return the extreme points of the set's closure.

        >>> CredalSet("P(q) >= 0.6", atoms="q").vertices()
        (<Distribution (1, 0)>, <Distribution (3/5, 2/5)>)
        """
        return self._ask(lambda: "vertices", lambda: self._vertices)

    def base(self) -> list[str]:
        """Return sentences that state this set, none of them redundant.

        >>> CredalSet("P(a and b) >= 0.6", "P(a) >= 0.5").base()
        ['P(a and b) >= 3/5']
        """
        return self._ask(lambda: "base", lambda: list(map(sentence_text, minimal_base(self._engine))))

    def compare(self, other: CredalSet, *, using: Literal["lp", "z3"] = "lp") -> Comparison:
        """Say whether this set is equal to `other`, a subset, a superset, or incomparable.

        With `using="z3"`, the answer is instead Z3's, from the definitions: a second opinion.

        >>> CredalSet("P(q) > 0.6", atoms="q").compare(CredalSet("P(q) >= 0.6", atoms="q")).relation
        'subset'
        """
        self._require_comparable(other)
        here, there = self._engine, other._engine
        if using == "z3":
            from exact.credal.second_opinion import compare

            answer = compare(here, there)
        elif using == "lp":
            answer = Comparison(inclusion.outsider(here, there), inclusion.outsider(there, here))
        else:
            raise InputError(None, f"there is no method '{using}'", "use 'lp' or 'z3'")
        return self._ask(lambda: "compare {}", lambda: answer, other)

    def _require_comparable(self, other: CredalSet) -> None:
        require_beliefs(other)
        self.space.require_same(other.space)

    def __le__(self, other: CredalSet) -> bool:
        if transcript.current() is not None:
            return self.compare(other).only_here is None
        self._require_comparable(other)
        return inclusion.outsider(self._engine, other._engine) is None

    def __ge__(self, other: CredalSet) -> bool:
        return other <= self

    def __eq__(self, other: object) -> bool:
        # The same variables in another order, or under other facts, are an error and not a quiet False.
        related = isinstance(other, CredalSet) and set(self.space.grid.variables) == set(
            other.space.grid.variables
        )
        return isinstance(other, CredalSet) and related and self.compare(other).relation == "equal"

    def __hash__(self) -> int:
        return hash(self.space)

    def __contains__(self, distribution: Distribution) -> bool:
        require_type(distribution, Distribution, "Distribution([1, 0], beliefs.space)")
        self.space.require_same(distribution.space)
        return inclusion.contains(self._engine, distribution)

    def __bool__(self) -> bool:
        raise TypeError("a credal set is not true or false: ask .consistent()")

    def __str__(self) -> str:
        return "{" + "; ".join(transcript.history_lines(self._history)) + "}"

    def __repr__(self) -> str:
        return f"<CredalSet {self}>"

    def _after(self, line: Line, *entries: str, notes: Iterable[str] = ()) -> CredalSet:
        return self._successor(self._held.then(line), *entries, notes=notes)


def require_beliefs(beliefs: CredalSet) -> None:
    require_type(beliefs, CredalSet, 'CredalSet("P(q) >= 0.6", atoms="q r")')


def _parsed(sentences: Iterable[str]) -> list[Node]:
    """Parse sentences. One string may hold several, a line each."""
    nodes = []
    for position, text in enumerate(sentences, 1):
        if not isinstance(text, str):
            raise InputError(
                Location("<text>"), f"sentence {position} is not a string", "unpack a list with *"
            )
        for number, line in enumerate(lines_of(text), 1):
            parser = Parser(line, number=number)
            if not parser.done:
                nodes.append(parse_assertion(parser))
                parser.finish()
    return nodes


def _typed(space: Space, sentences: Iterable[str | Assertion]) -> tuple[Assertion, ...]:
    typed: list[Assertion] = []
    for is_typed, group in groupby(sentences, lambda item: isinstance(item, Assertion)):
        items: list[Any] = list(group)
        if is_typed:
            typed += items
        elif all(isinstance(text, str) and _ONE_SENTENCE.fullmatch(text) for text in items):
            # These are cached, which sweeps rely on.
            typed += map(space.any_sentence, items)
        else:
            nodes = _parsed(items)
            if any(node.kind == "hull" for node in nodes):
                space.require_declared("'hull'")
            typed += read_assertions(space.meaning, nodes)
    return tuple(typed)
