"""A credal set with one member, which may be irrational: the most entropic distribution."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

from exact.core.deadline import check_time
from exact.core.errors import Unknown
from exact.core.numbers import Enclosure, Real, ends, integers
from exact.credal.answers import Bounds
from exact.credal.chain import Chain, Line, Stage, Step
from exact.credal.distribution import Distribution
from exact.credal.engine import Engine
from exact.credal.linear import LinearEngine
from exact.logic.formulas import ONE, Event, Gamble, Sentence, indicator, probability
from exact.logic.space import Space
from exact.solve.forms import Constraint, Form, Measure, combined, holds
from exact.solve.matrices import echelon
from exact.solve.simplex import Outcome

if TYPE_CHECKING:
    from exact.solve.tables import Array

_UNDECIDED = "the most entropic distribution is irrational, and its enclosure does not settle this"


# A linear function of the classes' masses.
ClassForm = Mapping[int, Fraction]


class Point:
    """A distribution that is uniform within each class of worlds.

    The classes' masses differ from `masses` by at most `radius` in total, and both are exactly
    zero on the `equations`.
    """

    def __init__(
        self,
        classes: Sequence[Array],
        size: int,
        masses: Sequence[Fraction],
        radius: Fraction,
        equations: Sequence[Sequence[int]],
    ) -> None:
        self.classes, self.size, self.masses, self.radius = classes, size, masses, radius
        self._equations, self._pivots = echelon(equations)
        self._numerators, self._denominator = integers(masses)

    def by_class(self, form: Form) -> ClassForm:
        from exact.solve.tables import tabulated

        table, denominator = tabulated(form, self.size, headroom=self.size)
        sums = ((int(table[worlds].sum()), len(worlds)) for worlds in self.classes)
        return {k: Fraction(total, size * denominator) for k, (total, size) in enumerate(sums) if total}

    def _value(self, form: ClassForm) -> tuple[Fraction, Fraction]:
        """Return the value at `masses`, and a bound on its error."""
        coefficients, denominator = integers(form.values())
        total = sum(c * self._numerators[k] for k, c in zip(form, coefficients, strict=True))
        error = self.radius * max(map(abs, coefficients), default=0) / denominator
        return Fraction(total, denominator * self._denominator), error

    def _in_proportion(self, top: ClassForm, ratio: Fraction, bottom: ClassForm) -> bool:
        """Tell whether the equations imply that `top` is `ratio` times `bottom`."""

        def entry(k: int) -> Fraction:
            return top.get(k, 0) - ratio * bottom.get(k, 0)

        weights = [entry(k) / row[k] for row, k in zip(self._equations, self._pivots, strict=True)]
        return all(
            entry(k) == sum(weight * row[k] for weight, row in zip(weights, self._equations, strict=True))
            for keys in (top, range(len(self.masses)))
            for k in keys
        )

    def ratios(self, tops: Iterable[ClassForm], bottom: ClassForm) -> Iterator[Real]:
        """Yield each form over `bottom`, which must be surely positive."""
        divisor, slack = self._value(bottom)
        for top in tops:
            check_time()
            value, error = self._value(top)
            ratio = value / divisor
            if not self.radius or self._in_proportion(top, ratio, bottom):
                yield ratio
            else:
                error = (error + abs(ratio) * slack) / (divisor - slack)
                floor = [] if min(top.values()) < 0 else [Fraction(0)]
                yield Enclosure.around(max([ratio - error, *floor]), ratio + error)

    def meets(self, constraint: Constraint) -> bool | None:
        """Tell whether the constraint holds, or return None if the enclosure leaves it open."""
        form = self.by_class(constraint.form)
        value, error = self._value(form)
        settled = abs(value) > error or not error or self._in_proportion(form, Fraction(0), {})
        return holds(value, constraint.relation) if settled else None

    def pushed(self, stage: Stage) -> dict[int, Real]:
        """Return the probability of each world after the steps of `stage`."""
        received: dict[int, list[tuple[int, Fraction]]] = {}
        for k, worlds in enumerate(self.classes):
            check_time()
            shares, denominator = stage.push(dict.fromkeys(worlds.tolist(), 1))
            fractions = {share: Fraction(share, denominator * len(worlds)) for share in set(shares.values())}
            for world, share in shares.items():
                received.setdefault(world, []).append((k, fractions[share]))
        distinct = dict.fromkeys(map(tuple, received.values()))
        ratios = self.ratios(map(dict, distinct), self.by_class(stage.positive().form))
        values = dict(zip(distinct, ratios, strict=True))
        return {world: values[tuple(shares)] for world, shares in received.items()}


class PointEngine(Engine):
    def __init__(self, space: Space, chain: Chain, point: Point) -> None:
        super().__init__(space, chain)
        self.point = point

    def keeping(self, lines: Sequence[Line]) -> PointEngine:
        return PointEngine(self.space, Chain(self.chain.grid, lines), self.point)

    def then(self, *lines: Line) -> Engine:
        if all(isinstance(line, Sentence) or isinstance(getattr(line, "step", None), Step) for line in lines):
            return super().then(*lines)
        if self.member is None:
            return self
        # These need columns of their own, and so an LP.
        return LinearEngine(self.space, self.linear(), certifiable=False).then(*lines)

    def generators(self) -> list[Mapping[int, int]]:
        if self.member is None:
            return []
        self.linear()
        return [self._member.weights]

    def find(self, constraints: Sequence[Constraint]) -> Outcome:
        verdicts = [self.point.meets(constraint) for constraint in constraints]
        if False in verdicts:
            # One broken constraint is a whole refutation.
            broken = verdicts.index(False)
            return Outcome(None, [Fraction(i == broken) for i in range(len(verdicts))])
        if None in verdicts:
            raise Unknown(_UNDECIDED)
        return Outcome({}, [])

    def distribution(self, measure: Measure) -> Distribution:
        return self._member

    @cached_property
    def _member(self) -> Distribution:
        return Distribution.of(self.space, self.point.pushed(self.stage))

    def bounds(self, gamble: Gamble, given: Event) -> Bounds:
        if self.member is None or self.find([self.stage.positive(given)]).measure is None:
            raise self.no_answer(given)
        top, bottom = (self.point.by_class(self.stage.form(g, given)) for g in (gamble, indicator(given)))
        (value,) = self.point.ratios([top], bottom)
        return Bounds(value, value)

    def linear(self) -> Chain:
        grid, masses = self.chain.grid, self.distribution(self.require_member()).masses
        rational = [(world, mass) for world, mass in masses.items() if isinstance(mass, Fraction)]
        if len(rational) < len(masses):
            raise Unknown("the one distribution is not known to be rational, so no sentences state it")
        return Chain(
            grid, [Sentence((probability(grid.event(world), "=", mass),)) for world, mass in rational]
        )

    def outsider(self, inner: Engine) -> Distribution | None:
        """Return a member of `inner` other than this set's own."""
        if inner.member is None:
            return None
        theirs = inner.distribution(inner.member)
        if self.member is None or _apart(theirs, self._member):
            return theirs
        if isinstance(inner, PointEngine) and inner.point is self.point and inner.stage == self.stage:
            return None
        premises, total = [*inner.chain.constraints, inner.stage.positive()], inner.stage.positive().form
        # A different distribution gives some world less than this one does.
        for world, mass in self._member.masses.items():
            below = combined([(ends(mass)[0], total), (-ONE, inner.stage.mass(1 << world))])
            measure = inner.find([*premises, Constraint(below, ">")]).measure
            if measure is not None:
                return inner.distribution(measure)
        if any(isinstance(mass, Enclosure) for mass in self._member.masses.values()):
            raise Unknown(_UNDECIDED)
        return None


def _apart(first: Distribution, second: Distribution) -> bool:
    zero = Fraction(0)
    pairs = (
        (ends(first.masses.get(w, zero)), ends(second.masses.get(w, zero)))
        for w in {*first.masses, *second.masses}
    )
    return any(a[1] < b[0] or b[1] < a[0] for a, b in pairs)
