"""A credal set for each value of some parameters."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, NamedTuple, NoReturn

from exact.core.errors import InputError, Unknown
from exact.core.numbers import written
from exact.credal.answers import Decision
from exact.credal.certificates import Backing
from exact.credal.chain import Chain, Line, Step, Taken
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
    indicator,
    negated,
    probability,
)
from exact.logic.grid import Grid
from exact.logic.parameters import Parameter, parameters_in, parameters_of, with_numbers
from exact.logic.polynomials import Term
from exact.logic.space import Space
from exact.parameters.answers import Condition, Piece, Piecewise, no_answer
from exact.parameters.cases import cases_of, not_linear, together
from exact.parameters.pieces import merged
from exact.parameters.vertices import hulls_of_products
from exact.solve import tableau
from exact.solve.forms import Form, combined
from exact.solve.parametric import minima
from exact.solve.program import Row
from exact.solve.quotients import Number, Sign, span_of, value_at
from exact.solve.roots import Root, Span, joined, overlaid

Cases = Sequence[Sequence[Assessment]]


class Start(NamedTuple):
    """The lines from which a step began a new set, for each part of one parameter's range."""

    parameter: Parameter
    parts: Sequence[tuple[Span, Sequence[Line]]]


def _row(form: Form, relation: str) -> Row:
    # A cone can be scaled, so a form that can be positive can be at least 1.
    terms: Any = form
    return Row(terms, int(relation == ">"), relation == "=")


def rows_of(chain: Chain, further: Iterable[Assessment] = ()) -> list[Row]:
    return [_row(c.form, c.relation) for c in (*chain.constraints, *map(chain.stage.constraint, further))]


def _programs(chain: Chain, cases: Cases) -> list[list[Row]]:
    """Return systems of which one has a solution exactly if a member meets one of the cases."""
    alternatives = [[rows_of(chain, [*case, probability(TRUE, ">", 0)]) for case in cases]]
    for line, stage in chain.polynomials.values():
        if isinstance(line, Independence):
            raise not_linear("'independent'", line.location)
        ways = (map(stage.constraint, case) for case in cases_of(line, True))
        alternatives.append([[_row(c.form, c.relation) for c in way] for way in ways])
    return together(alternatives)


def require_linear(chain: Chain) -> None:
    for line, _ in chain.polynomials.values():
        raise not_linear(
            "'independent'" if isinstance(line, Independence) else "this sentence", line.location
        )


def _met(
    programs: Iterable[list[Row]], columns: int, parameter: Parameter, span: Span
) -> list[tuple[Span, bool]]:
    parts = [(span, False)]
    for rows in programs:
        parts = [
            (inner, value is not None)
            for part, known in parts
            for inner, value in ([(part, 0)] if known else minima({}, rows, columns, parameter, part))
        ]
    return joined(parts)


def allowed(chain: Chain, cases: Cases, parameter: Parameter, span: Span) -> list[tuple[Span, bool]]:
    """Tell, for each part of a range, whether some member meets one of the cases."""
    return _met(_programs(chain, cases), chain.columns, parameter, span)


def least(
    chain: Chain, gamble: Gamble, given: Event, parameter: Parameter, span: Span
) -> list[tuple[Span, Number]]:
    """Return the least expectation over the closure; None where that allows no condition."""
    rows = [row._replace(bound=0) for row in rows_of(chain)]
    rows.append(_row(chain.stage.form(indicator(given)), "=")._replace(bound=1))
    return minima(chain.stage.form(gamble, given), rows, chain.columns, parameter, span)


def _ends(
    chain: Chain, gamble: Gamble, given: Event, parameter: Parameter, span: Span
) -> list[tuple[Span, Any]]:
    """Return the lower bound and whether it is open; None where no member allows the condition."""
    if chain.closed:
        values = least(chain, gamble, given, parameter, span)
        return [(part, None if value is None else (value, False)) for part, value in values]
    ends: list[tuple[Span, Any]] = []
    possible = probability(given, ">", 0)
    for outer, inhabited in allowed(chain, [[possible]], parameter, span):
        ends += [(outer, None)] * (not inhabited)
        values = least(chain, gamble, given, parameter, outer) if inhabited else []
        for part, value in values:
            gap = combined(
                [(value, chain.stage.form(indicator(given))), (-1, chain.stage.form(gamble, given))]
            )
            attained = _met([[*rows_of(chain, [possible]), _row(gap, ">=")]], chain.columns, parameter, part)
            ends += [(inner, (value, not closed)) for inner, closed in attained]
    return ends


def reasons(chain: Chain, given: Event, parameter: Parameter, span: Span) -> Iterator[tuple[Span, str]]:
    """Say why no member allows the condition, as `Engine.no_answer` does."""
    cuts = [
        position + after
        for position, line in enumerate(chain.lines)
        if isinstance(line, Taken) and isinstance(line.step, Step)
        for after in (0, 1)
    ]
    left = [span]
    for k, cut in enumerate([*cuts, *[len(chain.lines)] * (given != TRUE)]):
        before = Chain(chain.grid, chain.lines[:cut])
        parts = [pair for part in left for pair in allowed(before, [[]], parameter, part)]
        yield from ((part, "undefined" if k % 2 else "inconsistent") for part, met in parts if not met)
        left = [part for part, met in parts if met]
    yield from ((part, "inconsistent" if given == TRUE else "undefined") for part in left)


def _pieces(chain: Chain, gamble: Gamble, given: Event, parameter: Parameter, span: Span) -> Iterator[Piece]:
    require_linear(chain)
    lower = _ends(chain, gamble, given, parameter, span)
    for part, inhabited in joined((part, end is not None) for part, end in lower):
        if not inhabited:
            yield from (
                Piece(parameter, x, (), reason=why) for x, why in reasons(chain, given, parameter, part)
            )
            continue
        for both, high, low in overlaid(_ends(chain, negated(gamble), given, parameter, part), lower):
            yield Piece(parameter, both, (low[0], -high[0]), low[1], high[1])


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
            f"ask for P, E, when, consistent, entails or possible; or fix a value: define {name} = ...",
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
        return merged(x for span, chain in chains for x in _pieces(chain, gamble, given, parameter, span))

    def piecewise(self, gamble: Gamble, given: Event) -> Piecewise:
        parameter = self.only("a bound", parameters_of(c for c, _ in gamble))
        pieces = self.pieces(gamble, given, parameter)
        if len(pieces) == 1 and pieces[0].reason:
            raise no_answer(pieces[0].reason, f"for every {parameter}")
        return Piecewise(parameter, pieces)

    def condition(self, cases: Cases, wanted: bool, asked: Iterable[Parameter] = ()) -> Condition:
        """Return the values at which some member meets one of the cases; or, unless `wanted`, none does."""
        first, *others = used = self.used(set(asked))
        if not others:
            for _, chain in self.chains(first) if not all(map(_is_one_bound, cases)) else ():
                for line, _ in chain.polynomials.values():
                    if isinstance(line, Independence):
                        fix = "ask about one inequality, or what is entailed under one condition"
                        raise InputError(
                            None, "with 'independent' and a parameter, this is out of reach", fix
                        )
            parts = joined(x for span, chain in self.hulls(first) for x in allowed(chain, cases, first, span))
            return Condition(used, spans=tuple(span for span, met in parts if met == wanted))
        if self.start:
            self.only("a step that starts a new set", used)
        from exact.solve.regions import eliminated

        programs = _programs(self.chain, cases)

        def decide(sign: Sign) -> tuple[bool, list[tuple[Number, str]]]:
            refutations = []
            for rows in programs:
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
        whole, spans = span_of(first), condition.spans
        lows = [(whole.low, whole.low_open), *((span.high, not span.high_open) for span in spans)]
        highs = [*((span.low, not span.low_open) for span in spans), (whole.high, whole.high_open)]
        gaps = (Span(low, high, a, b) for (low, a), (high, b) in zip(lows, highs, strict=True))
        value = next((x for gap in gaps if not gap.empty and not isinstance(x := gap.sample(), Root)), None)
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
