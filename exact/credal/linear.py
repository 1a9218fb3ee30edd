"""The linear credal set: every distribution that a chain admits. One LP answers each question."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from exact.core.deadline import time_left, time_limit
from exact.core.errors import Unknown
from exact.core.numbers import integers, written
from exact.credal.answers import Bounds
from exact.credal.certificates import Json, Witness, event_json, gamble_json, multipliers_json
from exact.credal.chain import Chain, Line
from exact.credal.distribution import Distribution, Unlisted
from exact.credal.engine import Engine
from exact.logic.formulas import TRUE, Event, Gamble, Hull, Independence, indicator, negated
from exact.logic.grid import members
from exact.logic.space import Space
from exact.logic.writing import event_text, sentence_text
from exact.solve import lp
from exact.solve.forms import Constraint, Form, Measure, combined, whole
from exact.solve.marginals import Marginals
from exact.solve.program import Columns, Listed
from exact.solve.simplex import Outcome

if TYPE_CHECKING:
    from exact.solve.layout import Layout


class End(NamedTuple):
    value: Fraction
    multipliers: list[Fraction]
    witness: Measure
    # A member of the set, given only when the witness lies outside it, on its closure.
    member: Measure | None = None


def interval_json(gamble: Gamble, given: Event, lower: End, upper: End) -> Json:
    return {
        "gamble": gamble_json(gamble),
        "given": event_json(given),
        "lower": written(lower.value),
        "upper": written(-upper.value),
        "lower_open": lower.member is not None,
        "upper_open": upper.member is not None,
    }


class LinearEngine(Engine):
    def __init__(self, space: Space, chain: Chain, certifiable: bool = True) -> None:
        super().__init__(space, chain)
        # The checker knows no columns but the worlds.
        self.certifiable = certifiable and chain.width == chain.grid.size
        # The last solution's worlds, from which the next search starts.
        self._hint: Measure = {}
        self._latest: tuple[tuple[Gamble, Event], list[End]] | None = None
        self._allowing: dict[Event, Measure | None] = {}

    def keeping(self, lines: Sequence[Line]) -> Engine:
        linear = self.with_lines(lines)
        if not linear.chain.polynomials:
            return linear
        from exact.credal.factors import split
        from exact.credal.polynomial import PolynomialEngine
        from exact.credal.product import ProductEngine

        for line, _ in linear.chain.polynomials.values():
            if isinstance(line, Independence):
                self.chain.grid.require_listed("'independent'", line.location)
        if (factors := split(self.chain.grid, lines)) is not None:
            return ProductEngine(self.space, linear.chain, linear.certifiable, *factors)
        return PolynomialEngine(self.space, linear.chain, linear.certifiable)

    def with_lines(self, lines: Sequence[Line]) -> LinearEngine:
        return LinearEngine(self.space, Chain(self.chain.grid, lines), self.certifiable)

    def generators(self) -> list[Mapping[int, int]] | None:
        hull, *rest = self.chain.lines or (None,)
        if not isinstance(hull, Hull) or self.chain.links or len(rest) > len(self.stage.steps):
            return None
        rows = (whole({w: p for w, p in zip(hull.worlds, row, strict=True) if p}) for row in hull.rows)
        return [moved for row in rows if (moved := self.stage.push(row)[0])]

    def linear(self) -> Chain:
        return self.chain

    @property
    def _columns(self) -> int | Columns:
        if self.chain.grid.listed:
            return self.chain.columns
        from exact.solve.search import search_of

        return search_of(self.chain.grid)

    @cached_property
    def _layout(self) -> Layout | None:
        """Without an ontology's reasoner, worlds that are too many to list can be split up."""
        grid = self.chain.grid
        if grid.listed or grid.ontology.roles or grid.ontology.has_assertions:
            return None
        from exact.solve.layout import layout_of

        return layout_of(grid)

    def find(self, constraints: Sequence[Constraint]) -> Outcome:
        if self._layout:
            return self._layout.find(constraints)
        outcome = lp.find(constraints, self._columns, self._hint)
        self._hint = outcome.measure or self._hint
        return outcome

    def valuation(self, measure: Measure) -> Callable[[Form], Fraction]:
        """Return the function that gives a form's value on a measure."""
        grid, columns, (masses, denominator) = self.chain.grid, list(measure), integers(measure.values())
        truth = (Listed(0) if grid.listed else grid).truth(columns)
        mass = cache(lambda region: sum(masses[k] for k in members(truth(region))))
        return lambda form: sum((c * mass(region) for region, c in form.items()), Fraction(0)) / denominator

    def distribution(self, measure: Measure) -> Distribution:
        def masses() -> Distribution:
            return Distribution.normalised(self.space, self.stage.push(whole(measure))[0])

        return Unlisted(self.space, masses, measure.extent) if isinstance(measure, Marginals) else masses()

    def bounds(self, gamble: Gamble, given: Event) -> Bounds:
        lower, upper = self.ends(gamble, given)

        def write() -> tuple[Json, Json]:
            evidence = {"lower": self.end_json(lower), "upper": self.end_json(upper)}
            return {"kind": "bounds"} | interval_json(gamble, given, lower, upper), evidence

        is_open = lower.member is not None, upper.member is not None
        return Bounds(lower.value, -upper.value, *is_open, backing=self.backing(write))

    def ends(self, gamble: Gamble, given: Event) -> list[End]:
        """Return the lower end, and that of the negated gamble.

        If time runs out, the `Unknown` has the interval that is proven to hold both.
        """
        if self._latest and self._latest[0] == (gamble, given):
            return self._latest[1]
        ends: list[End] = []
        proven: list[Fraction] = []
        for each, share in ((gamble, 0.9), (negated(gamble), 1)):
            floor = sum((c if event == TRUE else min(c, Fraction(0)) for c, event in each), Fraction(0))
            try:
                with time_limit(share * time_left()):
                    ends.append(self.least(each, given))
                proven.append(ends[-1].value)
            except Unknown as reason:
                proven.append(floor if reason.proven is None else max(floor, reason.proven))
                failure = reason
        if len(ends) < 2:
            failure.proven = Bounds(proven[0], -proven[1])
            raise failure
        self._latest = (gamble, given), ends
        return ends

    def _member_allowing(self, given: Event) -> Measure | None:
        """With strict sentences, an optimum does not show that there is a member, so find one."""
        if self.chain.closed:
            return None
        if given not in self._allowing:
            self._allowing[given] = self.find([*self.chain.constraints, self.stage.positive(given)]).measure
        if self._allowing[given] is None:
            raise self.no_answer(given)
        return self._allowing[given]

    def least(self, gamble: Gamble, given: Event) -> End:
        member = self._member_allowing(given)
        objective, unit = self.stage.form(gamble, given), self.stage.form(indicator(given))
        constraints = self.chain.constraints
        optimum = (
            self._layout.minimise(objective, unit, constraints)
            if self._layout
            else lp.minimise(objective, unit, constraints, self._columns, self._hint)
        )
        if optimum is None:
            raise self.no_answer(given)
        value, self._hint, multipliers = optimum
        if member is None:
            return End(value, multipliers, optimum.measure)
        if any(y and c.relation == ">" for y, c in zip(multipliers, constraints, strict=True)):
            return End(value, multipliers, optimum.measure, member)
        attained = Constraint(combined([(value, unit), (-1, objective)]), ">=")
        witness, refutation = self.find([*constraints, self.stage.positive(given), attained])
        if witness is not None:
            return End(value, multipliers, witness)
        # The refutation proves the same bound, and unlike the optimum's it weights a strict sentence.
        return End(value, [y / refutation[-1] for y in refutation[:-2]], optimum.measure, member)

    def end_json(self, end: End) -> Json:
        grid = self.chain.grid
        evidence = {
            "multipliers": multipliers_json(end.multipliers),
            "witness": Witness(grid, end.witness),
        }
        return evidence if end.member is None else evidence | {"member": Witness(grid, end.member)}

    @cached_property
    def notes(self) -> tuple[str, ...]:
        conditional = [
            (sentence, stage.positive(given), given)
            for sentence, stage in self.chain.sentences.values()
            for given in sentence.conditions
        ]
        if not conditional or self.member is None:
            return ()
        constraints = [*self.chain.constraints, self.stage.positive(TRUE)]
        forms = [positive.form for _, positive, _ in conditional]
        return tuple(
            f"{sentence_text(sentence)} holds only because P({event_text(given)}) = 0"
            for sentence, _, given in (
                conditional[i] for i in lp.never_positive(forms, constraints, self.find)
            )
        )
