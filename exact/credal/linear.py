"""The linear credal set: every distribution that a chain admits. One LP answers each question."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from exact.core.numbers import written
from exact.credal.answers import Bounds
from exact.credal.certificates import Json, event_json, gamble_json, multipliers_json, witness_json
from exact.credal.chain import Chain, Line
from exact.credal.distribution import Distribution
from exact.credal.engine import Engine
from exact.logic.formulas import TRUE, Event, Gamble, Hull, Independence, indicator
from exact.logic.space import Space
from exact.logic.writing import event_text, sentence_text
from exact.solve import lp
from exact.solve.forms import Constraint, Form, Measure, combined, whole
from exact.solve.simplex import Outcome


class _End(NamedTuple):
    value: Fraction
    multipliers: list[Fraction]
    witness: Measure
    # A member of the set, given only when the witness lies outside it, on its closure.
    member: Measure | None = None


class LinearEngine(Engine):
    def __init__(self, space: Space, chain: Chain, certifiable: bool = True) -> None:
        super().__init__(space, chain)
        # The checker knows no columns but the worlds.
        self.certifiable = certifiable and chain.width == chain.grid.size
        # The last solution's worlds, from which the next search starts.
        self._hint: Measure = {}

    def keeping(self, lines: Sequence[Line]) -> Engine:
        if any(isinstance(line, Independence) for line in lines):
            from exact.credal.product import ProductEngine

            return ProductEngine(self.space, Chain(self.chain.grid, lines))
        return LinearEngine(self.space, Chain(self.chain.grid, lines), self.certifiable)

    def generators(self) -> list[Mapping[int, int]] | None:
        hull, *rest = self.chain.lines or (None,)
        if not isinstance(hull, Hull) or self.chain.links or len(rest) > len(self.stage.steps):
            return None
        rows = (whole({w: p for w, p in zip(hull.worlds, row, strict=True) if p}) for row in hull.rows)
        return [moved for row in rows if (moved := self.stage.push(row)[0])]

    def linear(self) -> Chain:
        return self.chain

    def find(self, constraints: Sequence[Constraint]) -> Outcome:
        outcome = lp.find(constraints, self.chain.columns, self._hint)
        self._hint = outcome.measure or self._hint
        return outcome

    def distribution(self, measure: Measure) -> Distribution:
        return Distribution.normalised(self.space, self.stage.push(whole(measure))[0])

    def bounds(self, gamble: Gamble, given: Event) -> Bounds:
        objective, unit = self.stage.form(gamble, given), self.stage.form(indicator(given))
        member = None
        if not self.chain.closed:
            member = self.find([*self.chain.constraints, self.stage.positive(given)]).measure
            if member is None:
                raise self.no_answer(given)
        lower = self._least(objective, unit, given, member)
        upper = self._least(combined([(-1, objective)]), unit, given, member)

        def write() -> tuple[Json, Json]:
            conclusion = {
                "kind": "bounds",
                "gamble": gamble_json(gamble),
                "given": event_json(given),
                "lower": written(lower.value),
                "upper": written(-upper.value),
                "lower_open": lower.member is not None,
                "upper_open": upper.member is not None,
            }
            return conclusion, {"lower": self._end_json(lower), "upper": self._end_json(upper)}

        is_open = lower.member is not None, upper.member is not None
        return Bounds(lower.value, -upper.value, *is_open, backing=self.backing(write))

    def _least(self, objective: Form, unit: Form, given: Event, member: Measure | None) -> _End:
        constraints = self.chain.constraints
        optimum = lp.minimise(objective, unit, constraints, self.chain.columns, self._hint)
        if optimum is None:
            raise self.no_answer(given)
        value, self._hint, multipliers = optimum
        if member is None:
            return _End(value, multipliers, optimum.measure)
        if any(y and c.relation == ">" for y, c in zip(multipliers, constraints, strict=True)):
            return _End(value, multipliers, optimum.measure, member)
        attained = Constraint(combined([(value, unit), (-1, objective)]), ">=")
        witness, refutation = self.find([*constraints, self.stage.positive(given), attained])
        if witness is not None:
            return _End(value, multipliers, witness)
        # The refutation proves the same bound, and unlike the optimum's it weights a strict sentence.
        return _End(value, [y / refutation[-1] for y in refutation[:-2]], optimum.measure, member)

    def _end_json(self, end: _End) -> Json:
        grid = self.chain.grid
        evidence = {
            "multipliers": multipliers_json(end.multipliers),
            "witness": witness_json(grid, end.witness),
        }
        return evidence if end.member is None else evidence | {"member": witness_json(grid, end.member)}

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
