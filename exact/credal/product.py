"""The set of all products of some linear sets. It is not convex.

An expectation is linear in each factor, so its extremes lie at products of vertices. One
contraction of its table, factor by factor, evaluates it at all of them.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property, reduce
from itertools import pairwise, product
from math import prod
from typing import NamedTuple

import numpy as np

from exact.core.deadline import check_time
from exact.core.errors import Undefined
from exact.credal.answers import Bounds, Decision
from exact.credal.chain import Chain, Line, Taken
from exact.credal.distribution import Distribution
from exact.credal.engine import Engine, NonConvexEngine, contradictions, culprits_of
from exact.credal.factors import Factor
from exact.credal.linear import LinearEngine
from exact.credal.polynomial import PolynomialEngine
from exact.logic.formulas import TRUE, Assessment, Event, Gamble, Sentence, indicator, probability
from exact.logic.grid import Grid
from exact.logic.nonlinear import MAX_EQUATIONS
from exact.logic.polynomials import COMPARISONS, Term
from exact.logic.space import Space
from exact.logic.writing import event_text
from exact.solve.forms import Measure, whole
from exact.solve.polytope import Vector, require_listable
from exact.solve.tables import Array, integer_type, tabulated

# Each factor's distribution, and last that of the other variables given them. None is normalised.
Member = list[Array]


class _Ratio(NamedTuple):
    """A conditional expectation, as two tables of integers with one axis for each part of a member."""

    top: Array
    bottom: Array

    def parts(self, member: Member) -> tuple[int, int]:
        joint = _joint(member)
        return (self.top * joint).sum(), (self.bottom * joint).sum()

    def at(self, member: Member) -> Fraction:
        return Fraction(*self.parts(member))


class _End(NamedTuple):
    """A bound, and a product at which it is reached: a member, or if the end is open a limit of members."""

    value: Fraction
    where: Member
    is_open: bool


def _joint(member: Member) -> Array:
    joint: Array = reduce(np.multiply.outer, member[:-1])[..., None] * member[-1]
    return joint


def _total(part: Array) -> int:
    return int(part.reshape(-1, part.shape[-1])[0].sum())


def _blend(first: Array, second: Array, weight: Fraction) -> Array:
    share, parts = weight.as_integer_ratio()
    blend: Array = first * ((parts - share) * _total(second)) + second * (share * _total(first))
    return blend


def _contract(table: Array, points: Sequence[Sequence[Vector]]) -> Array:
    """Evaluate `table` at every product of one point from each factor."""
    require_listable(prod(max(len(each), len(each[0])) for each in points), 4)
    kind = integer_type((int(abs(table).max()) + 1) * prod(sum(each[0]) for each in points))
    table = table.astype(kind)
    for each in points:
        check_time()
        table = np.tensordot(table, np.array(each, kind), axes=(0, 1))
    return table


class ProductEngine(NonConvexEngine):
    why_not_convex = "'independent', since the set is not convex"

    def __init__(
        self, space: Space, chain: Chain, certifiable: bool, factors: list[Factor], free: Grid
    ) -> None:
        super().__init__(space, chain)
        self.factors, self.free = factors, free
        self.certifiable = certifiable and chain.grid.size <= MAX_EQUATIONS

    def keeping(self, lines: Sequence[Line]) -> Engine:
        return LinearEngine(self.space, Chain(self.chain.grid), self.certifiable).keeping(lines)

    def nonlinear(self, *about: Term) -> PolynomialEngine:
        return PolynomialEngine(self.space, self.chain, self.certifiable)

    def distribution(self, measure: Measure) -> Distribution:
        return Distribution.normalised(self.space, self.stage.push(whole(measure))[0])

    @cached_property
    def _worlds(self) -> Array:
        """The worlds' numbers, with an axis for each factor and one for the other variables."""
        grid, worlds = self.chain.grid, np.zeros((), np.int64)
        for part in (*(factor.grid for factor in self.factors), self.free):
            offsets = np.zeros(1, np.int64)
            for variable in part.variables:
                steps = np.arange(len(variable.values)) * grid.strides[grid.axes[variable.name]]
                offsets = np.add.outer(offsets, steps).ravel()
            worlds = np.add.outer(worlds, offsets)
        return worlds[..., list(self.free.worlds)]

    def _measure(self, member: Member) -> Measure:
        joint = _joint(member)
        return dict(
            zip(self._worlds[joint != 0].tolist(), map(Fraction, joint[joint != 0].tolist()), strict=True)
        )

    @cached_property
    def _centre(self) -> Member | None:
        """A member that gives probability to every world to which any member does."""
        if not self.chain.grid.possible or any(factor.engine.member is None for factor in self.factors):
            return None
        marginals = [np.array(factor.vertices, object).sum(axis=0) for factor in self.factors]
        return [*marginals, np.ones(self._worlds.shape, object)]

    @cached_property
    def member(self) -> Measure | None:
        if self._centre is None or not self._allows(TRUE):
            return None
        return self._measure(self._centre)

    def _ratio(self, gamble: Gamble, given: Event) -> _Ratio:
        (top, under_top), (bottom, under_bottom) = (
            tabulated(self.stage.form(each, given), self.chain.grid.size)
            for each in (gamble, indicator(given))
        )
        return _Ratio(
            top[self._worlds].astype(object) * under_bottom, bottom[self._worlds].astype(object) * under_top
        )

    def _allows(self, event: Event) -> bool:
        return self._centre is not None and self._ratio((), event).parts(self._centre)[1] > 0

    def _least(self, ratio: _Ratio, start: Member) -> _End:
        """Dinkelbach's iteration: move to the product that falls furthest below the value so far."""
        vertices, best = [factor.vertices for factor in self.factors], start
        while True:
            value = ratio.at(best)
            excess = ratio.top * value.denominator - ratio.bottom * value.numerator
            least = excess.min(axis=-1)
            # The other variables take their worst value, and among equals the one that meets the condition most.
            choice = np.where(excess == least[..., None], ratio.bottom, -1).argmax(axis=-1)
            kernel = (choice[..., None] == np.arange(excess.shape[-1])).astype(int).astype(object)
            totals = _contract(least, vertices)
            if totals.min() >= 0:
                break
            best = [*_chosen(vertices, totals.argmin(), totals.shape), kernel]
        corners = [factor.corners for factor in self.factors]
        attained = (_contract(least, corners) == 0) & (
            _contract((ratio.bottom * kernel).sum(axis=-1), corners) > 0
        )
        if attained.any():
            return _End(value, [*_chosen(corners, attained.argmax(), attained.shape), kernel], False)
        return _End(value, best, True)

    def _range(self, gamble: Gamble, given: Event) -> tuple[_Ratio, Member, _End, _End]:
        if self._centre is None or not self._allows(given):
            if self.member is None:
                raise self.no_answer(given)
            raise Undefined(f"every distribution gives {event_text(given)} probability 0")
        ratio = self._ratio(gamble, given)
        upper = self._least(_Ratio(-ratio.top, ratio.bottom), self._centre)
        return ratio, self._centre, self._least(ratio, self._centre), upper._replace(value=-upper.value)

    def bounds(self, gamble: Gamble, given: Event) -> Bounds:
        _, _, lower, upper = self._range(gamble, given)
        return Bounds(lower.value, upper.value, lower.is_open, upper.is_open)

    def _meeting(self, assessments: Sequence[Assessment]) -> Measure | None:
        """Return a member that meets some assessments of one quantity, in which their condition is possible."""
        if not self._allows(assessments[0].given):
            return None
        ratio, centre, lower, upper = self._range(assessments[0].gamble, assessments[0].given)
        # The values form an interval, so if any will do, then an end, a bound or a midpoint will.
        marks = sorted(
            {lower.value, upper.value, *(a.bound for a in assessments if lower.value < a.bound < upper.value)}
        )
        for target in (*marks, *((a + b) / 2 for a, b in pairwise(marks))):
            if all(COMPARISONS[a.relation](target, a.bound) for a in assessments):
                end = next((end for end in (lower, upper) if end.value == target), None)
                if end is None or not end.is_open:
                    toward = lower if target < ratio.at(centre) else upper
                    member = end.where if end else _reach(ratio, centre, toward.where, target)
                    return self._measure(member)
        return None

    def possible(self, sentence: Sentence) -> Decision:
        if (assessments := _one_quantity(sentence)) is None:
            return self.nonlinear().possible(sentence)
        return self._decision("possible", sentence, self._meeting(assessments))

    def entails(self, sentence: Sentence) -> Decision:
        if (assessments := _one_quantity(sentence) if sentence.conditions else sentence.assessments) is None:
            return self.nonlinear().entails(sentence)
        found = (self._meeting([denial]) for assessment in assessments for denial in assessment.negations())
        return self._decision(
            "entails", sentence, next((member for member in found if member is not None), None)
        )

    def _decision(self, kind: str, sentence: Sentence, measure: Measure | None) -> Decision:
        if measure is None:
            return Decision(kind == "entails", notes=self._vacuity(sentence))
        backing = self.witnessed((kind, sentence, kind == "possible"), measure)
        return Decision(kind == "possible", self.distribution(measure), backing=backing)

    def _vacuity(self, sentence: Sentence) -> tuple[str, ...]:
        possible = all(self._allows(assessment.given) for assessment in sentence.assessments)
        return (
            () if possible else ("vacuously so: there is no distribution in which its condition is possible",)
        )

    def _conflict(self) -> Decision:
        if (facts := contradictions(self.chain.grid)) is not None:
            return facts
        for factor in self.factors:
            if factor.engine.member is None:
                return factor.engine.consistent
        # A step has left nothing. Keep only the lines without which it would leave something.
        lines = list(self.chain.lines)
        while self.keeping(lines[:-1]).member is None:
            lines.pop()
        for position in reversed(range(len(lines))):
            rest = lines[:position] + lines[position + 1 :]
            if not isinstance(lines[position], Taken) and self.keeping(rest).member is None:
                lines = rest
        blamed = [line for line in lines if not isinstance(line, Taken) or line is lines[-1]]
        return Decision(False, conflict=tuple(culprit for line in blamed for culprit in culprits_of(line)))

    def generators(self) -> list[Mapping[int, int]] | None:
        if self.member is None:
            return None
        # The other variables take one value for each combination of the groups' values.
        shape = self._worlds.shape
        options = [[np.array(vertex, object) for vertex in factor.vertices] for factor in self.factors]
        cells, values = prod(shape[:-1]), np.eye(shape[-1], dtype=int).astype(object)
        require_listable(prod(map(len, options)) * len(values) ** min(cells, 64), 10 * self.chain.grid.size)
        kernels = [np.array(chosen).reshape(shape) for chosen in product(values, repeat=cells)]
        measures = (whole(self._measure(list(member))) for member in product(*options, kernels))
        return [moved for measure in measures if (moved := self.stage.push(measure)[0])]

    @cached_property
    def notes(self) -> tuple[str, ...]:
        return tuple(note for factor in self.factors for note in factor.engine.notes)


def _chosen(points: Sequence[Sequence[Vector]], index: np.intp, shape: tuple[int, ...]) -> Member:
    return [
        np.array(each[int(i)], object) for each, i in zip(points, np.unravel_index(index, shape), strict=True)
    ]


def _one_quantity(sentence: Sentence) -> Sequence[Assessment] | None:
    given = sentence.assessments[0].given
    assessments = [a for a in sentence.assessments if given == TRUE or a != probability(given, ">", 0)]
    return assessments if len({(a.gamble, a.given) for a in assessments}) == 1 else None


def _reach(ratio: _Ratio, centre: Member, limit: Member, target: Fraction) -> Member:
    """Return a member with the value `target`, which lies between the centre's and the limit's."""
    side = ratio.at(centre) - target
    if not side:
        return centre
    weight = Fraction(1, 2)
    while (
        ratio.at(far := [_blend(a, b, weight) for a, b in zip(limit, centre, strict=True)]) - target
    ) * side > 0:
        check_time()
        weight *= weight
    # Move there one part at a time. Each such move is linear, and one of them passes the target.
    here = centre
    for axis in range(len(centre)):
        there = [*far[: axis + 1], *centre[axis + 1 :]]
        if (ratio.at(there) - target) * side <= 0:
            break
        here = there
    before, after = (
        (top - target * bottom) / _total(m[axis]) for m in (here, there) for top, bottom in [ratio.parts(m)]
    )
    return [*here[:axis], _blend(here[axis], there[axis], before / (before - after)), *here[axis + 1 :]]
