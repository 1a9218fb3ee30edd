"""A credal set for each value of some parameters."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, NamedTuple, NoReturn

from exact.core.errors import InputError, Unknown
from exact.core.numbers import written
from exact.credal.answers import Decision
from exact.credal.certificates import Backing
from exact.credal.chain import Chain, Line, Taken
from exact.credal.distortion import Distortion
from exact.credal.engine import Engine
from exact.credal.linear import LinearEngine
from exact.logic.formulas import (
    TRUE,
    Assessment,
    Event,
    Gamble,
    Independence,
    Polynomial,
    Sentence,
    probability,
)
from exact.logic.grid import Grid
from exact.logic.parameters import Parameter, parameters_in, parameters_of, with_numbers
from exact.logic.polynomials import Term
from exact.logic.space import Space
from exact.parameters.answers import Condition, Piece, Piecewise, no_answer
from exact.parameters.cases import cases_of, not_linear
from exact.parameters.pieces import merged, pieces_of
from exact.parameters.programs import Cases, allowed, systems_of
from exact.parameters.vertices import hulls_of_products
from exact.solve import tableau
from exact.solve.quotients import Number, Sign, span_of, value_at
from exact.solve.roots import Root, Span, joined


class Start(NamedTuple):
    """The lines from which a step began a new set, for each part of one parameter's range."""

    parameter: Parameter
    parts: Sequence[tuple[Span, Sequence[Line]]]


def _is_one_bound(case: Sequence[Assessment]) -> bool:
    """A set meets one inequality, with its condition possible, exactly if the set's hull does."""
    first, *rest = case or [probability(TRUE, ">", 0)]
    return first.relation != "=" and set(rest) <= {probability(first.given, ">", 0)}


def _chained(grid: Grid, lines: Iterable[Line]) -> Chain:
    """A distortion's columns come after those of the lines before it, however many those now are."""
    placed: list[Line] = []
    for line in lines:
        if isinstance(line, Taken) and isinstance(line.step, Distortion):
            line = line._replace(step=line.step._replace(first=Chain(grid, placed).width))
        placed.append(line)
    return Chain(grid, placed)


def line_at(line: Line, values: Mapping[str, Fraction]) -> Line:
    if not isinstance(line, Taken):
        fixed: Any = with_numbers(line, partial(value_at, values=values))
        return fixed  # type: ignore[no-any-return]
    if isinstance(step := line.step, Distortion):
        return line._replace(step=step._replace(radius=value_at(step.radius, values)))
    return line


class ParametricEngine(Engine):
    """It answers for all values at once. Whatever needs one fixed set is refused."""

    def __init__(
        self,
        space: Space,
        chain: Chain,
        parameters: tuple[Parameter, ...],
        start: Start | None = None,
        faithful: bool = False,
    ) -> None:
        super().__init__(space, chain)
        # If `faithful`, the chain is the user's whole problem, so the set at one value can be certified.
        self.parameters, self.start, self.faithful = parameters, start, faithful

    def keeping(self, lines: Sequence[Line]) -> Engine:
        chain = Chain(self.chain.grid, lines)
        return ParametricEngine(self.space, chain, self.parameters, self.start, self.faithful)

    def refuse(self, *_: object) -> NoReturn:
        name = self.used(set())[0].name
        raise InputError(
            None,
            f"this needs one fixed set, and the set depends on the parameter {name}",
            f"fix a value, as in: define {name} = 1/10; or ask a plain P, E, when, consistent, entails or possible",
        )

    find = bounds = distribution = linear = require_convex = refuse  # type: ignore[assignment]
    spelt_out = property(refuse)

    def nonlinear(self, *about: Term) -> Any:
        return self

    def extremes(self, term: Term) -> NoReturn:
        raise not_linear("this quantity")

    def used(self, asked: set[Parameter]) -> tuple[Parameter, ...]:
        """Return the parameters on which the set or the question depends; or else the first."""
        lines = self.chain.lines
        used = asked | parameters_in(*(line for line in lines if not isinstance(line, Taken)))
        used |= parameters_of(step.radius for step in self.stage.steps if isinstance(step, Distortion))
        used |= {self.start.parameter} if self.start else set()
        return tuple(parameter for parameter in self.parameters if parameter in used) or self.parameters[:1]

    def only(self, what: str, asked: Iterable[Parameter] = ()) -> Parameter:
        first, *others = self.used(set(asked))
        if others:
            names = " and ".join(parameter.name for parameter in (first, *others))
            raise Unknown(f"{what} can follow one parameter, and here there are {names}")
        return first

    def chains(self, parameter: Parameter) -> list[tuple[Span, Chain]]:
        if self.start is None:
            return [(span_of(parameter), self.chain)]
        return [
            (span, _chained(self.chain.grid, (*lines, *self.chain.lines))) for span, lines in self.start.parts
        ]

    def hulls(self, parameter: Parameter) -> list[tuple[Span, Chain]]:
        return [pair for span, chain in self.chains(parameter) for pair in hulls_of_products(chain, span)]

    def at(self, values: Mapping[str, Fraction], space: Space) -> Engine:
        start: Sequence[Line] = ()
        if self.start:
            value = values[self.start.parameter.name]
            start = next(lines for span, lines in self.start.parts if span.has(value))
        plain = LinearEngine(space, Chain(space.grid), self.faithful)
        return plain.keeping(
            _chained(space.grid, (line_at(x, values) for x in (*start, *self.chain.lines))).lines
        )

    def pieces(self, gamble: Gamble, given: Event, parameter: Parameter) -> tuple[Piece, ...]:
        chains = self.hulls(parameter)
        return merged(x for span, chain in chains for x in pieces_of(chain, gamble, given, parameter, span))

    def piecewise(self, gamble: Gamble, given: Event) -> Piecewise:
        parameter = self.only("a bound", parameters_of(c for c, _ in gamble))
        pieces = self.pieces(gamble, given, parameter)
        if len(pieces) == 1 and pieces[0].reason:
            raise no_answer(pieces[0].reason, f"for every {parameter}")
        return Piecewise(parameter, pieces)

    def _has_independence(self, parameter: Parameter) -> bool:
        lines = (line for _, chain in self.chains(parameter) for line in chain.lines)
        return any(isinstance(line, Independence) for line in lines)

    def condition(self, cases: Cases, wanted: bool, asked: Iterable[Parameter] = ()) -> Condition:
        """Return the values at which some member meets one of the cases; or, unless `wanted`, none does."""
        first, *others = used = self.used(set(asked))
        if not others:
            if self._has_independence(first) and not all(map(_is_one_bound, cases)):
                fix = "ask about one inequality, or what is entailed under one condition"
                raise InputError(None, "with 'independent' and a parameter, this is out of reach", fix)
            parts = joined(x for span, chain in self.hulls(first) for x in allowed(chain, cases, first, span))
            return Condition(used, spans=tuple(span for span, met in parts if met == wanted))
        if self.start:
            self.only("a step that starts a new set", used)
        from exact.solve.regions import eliminated

        systems = systems_of(self.chain, cases)

        def decide(sign: Sign) -> tuple[bool, list[tuple[Number, str]]]:
            refutations = []
            for rows in systems:
                value, grounds = tableau.minimise({}, rows, self.chain.columns, sign)
                if value is not None:
                    return wanted, grounds
                refutations += grounds
            return not wanted, refutations

        return Condition(
            used, cases=tuple(map(tuple, eliminated(used, decide))), backing=Backing(searched=True)
        )

    @cached_property
    def inhabited(self) -> Condition:
        return self.condition([[]], True)

    def when(self, sentence: Sentence | Polynomial, entailed: bool) -> Condition:
        asked = parameters_in(sentence)
        answer = self.condition(cases_of(sentence, not entailed), not entailed, asked)
        if not entailed or answer.never:
            return answer
        notes = []
        if not (empty := self.condition([[]], False)).never:
            notes.append(f"vacuously so when {empty}: no distribution is left")
        given = [probability(event, ">", 0) for event in getattr(sentence, "conditions", ())]
        if given and str(excused := self.condition([given], False)) != str(empty):
            notes.append(f"vacuously so when {excused}: no distribution allows its condition")
        return replace(answer, notes=tuple(notes))

    @cached_property
    def consistent(self) -> Decision:
        return self._throughout(self.inhabited, lambda engine, _: engine.consistent)

    def entails(self, sentence: Sentence) -> Decision:
        return self._throughout(self.when(sentence, True), partial(_decided, "entails", sentence))

    def possible(self, sentence: Sentence) -> Decision:
        return self._throughout(self.when(sentence, False), partial(_decided, "possible", sentence))

    def _throughout(self, condition: Condition, plain: Any) -> Decision:
        """Tell whether a condition holds for every value. If not, show a value at which it fails."""
        ranges = " and ".join(map(str, condition.parameters))
        if condition.always:
            return Decision(True, notes=(f"for every {ranges}", *condition.notes), backing=condition.backing)
        note = f"it holds for no {ranges}" if condition.never else f"it holds only when {condition}"
        failure = Decision(False, notes=(note, *condition.notes), backing=condition.backing)
        first, *others = condition.parameters
        samples = (gap.sample() for gap in span_of(first).gaps(condition.spans))
        value = next((sample for sample in samples if not isinstance(sample, Root)), None)
        if others or value is None:
            return failure
        values = {first.name: value}
        there = plain(self.at(values, self.space), values)
        notes = (
            *failure.notes,
            f"it fails at {first.name} = {written(value)}"
            + ", as shown" * bool(there.witness or there.conflict),
        )
        conflict = () if self.start else there.conflict
        return replace(failure, witness=there.witness, conflict=conflict, notes=notes)


def _decided(
    kind: str, sentence: Sentence | Polynomial, engine: Engine, values: Mapping[str, Fraction]
) -> Any:
    fixed = line_at(sentence, values)
    return getattr(engine.nonlinear(fixed.formula) if isinstance(fixed, Polynomial) else engine, kind)(fixed)
