"""Turns a refutation's multipliers into a short derivation."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import prod
from typing import NamedTuple

from exact.arguments.derivation import Derivation, Premise, assessment_text, inequality
from exact.core.numbers import integers, written
from exact.credal.chain import Stage
from exact.credal.linear import LinearEngine
from exact.logic.formulas import (
    ONE,
    TRUE,
    Assessment,
    Gamble,
    Masses,
    Sentence,
    called_off,
    gathered,
    indicator,
    negated,
    probability,
)
from exact.logic.grid import Grid
from exact.logic.simplify import formula_for
from exact.logic.writing import event_text, gamble_text
from exact.solve.forms import Constraint, Form, combined, holds, primitive

# A derivation of up to so many lines is compared with shorter ones, in so many programs, among so many rows.
_SHORT, _TRIES, _MANY_ROWS = 6, 12, 1000
# What is left over is written out world by world if it is about so few of them.
_FEW_WORLDS = 256


class _Row(NamedTuple):
    constraint: Constraint
    position: int
    assessment: Assessment | None
    stage: Stage


def _levels(grid: Grid, form: Form) -> Gamble:
    """Write a function of the listed worlds with one event for each of its values."""
    levels = {Fraction(0): grid.possible}
    for mask, coefficient in form.items():
        split: dict[Fraction, int] = {}
        for value, worlds in levels.items():
            for key, part in ((value + coefficient, worlds & mask), (value, worlds & ~mask)):
                split[key] = split.get(key, 0) | part
        levels = {value: worlds for value, worlds in split.items() if worlds}
    return tuple((value, formula_for(grid, levels[value])) for value in sorted(levels, reverse=True) if value)


def _shortened(grid: Grid, gamble: Gamble) -> Gamble:
    axes = sorted({axis for _, event in gamble for axis in grid.scope(event)})
    if grid.ontology.roles or prod(grid.shape[axis] for axis in axes) > _FEW_WORLDS:
        return gamble
    part = grid if grid.listed and grid.size <= _FEW_WORLDS else grid.part(axes)
    return _levels(part, combined((c, {part.mask(event): ONE}) for c, event in gamble))


class Deriver:
    """Derives things from the lines of a linear set."""

    def __init__(self, engine: LinearEngine) -> None:
        self.engine, self.grid, chain = engine, engine.chain.grid, engine.chain
        self.rows = [
            _Row(constraint, position, stated.assessments[k] if stated else None, stage)
            for position, group in chain.groups.items()
            for stated, stage in [chain.sentences.get(position, (None, chain.stage))]
            for k, constraint in enumerate(group)
        ]

    def _gamble(self, form: Form) -> Gamble:
        if self.grid.listed:
            return _levels(
                self.grid,
                {mask & self.grid.possible: c for mask, c in form.items() if mask & self.grid.possible},
            )
        return _shortened(self.grid, tuple((c, event) for event, c in form.items()))

    def _excess(self, assessment: Assessment, stage: Stage) -> Gamble:
        """Return the gamble, on the first distribution, that an assessment says is not negative."""
        gamble, given, relation, bound = assessment
        if not stage.steps:
            terms = gathered(called_off((*gamble, (-bound, TRUE)), given))
        else:
            subject, unit = (self._gamble(stage.form(each, given)) for each in (gamble, indicator(TRUE)))
            terms = gathered((*subject, *((-bound * c, event) for c, event in unit)))
        return negated(terms) if "<" in relation else terms

    def _refute(
        self, chosen: Sequence[int], fixed: Sequence[Constraint]
    ) -> tuple[dict[int, Fraction] | None, set[int]]:
        """Return the rows' multipliers, with those of `fixed` at -1, -2, ...; or else the rows that a member breaks."""
        measure, multipliers = self.engine.find([*(self.rows[i].constraint for i in chosen), *fixed])
        if measure is None:
            keys = (*chosen, *range(-1, -1 - len(fixed), -1))
            return {key: y for key, y in zip(keys, multipliers, strict=True) if y}, set()
        value = self.engine.valuation(measure)
        return None, {i for i, (c, *_) in enumerate(self.rows) if not holds(value(c.form), c.relation)}

    def _lines(self, multipliers: dict[int, Fraction]) -> set[int]:
        return {self.rows[i].position for i in multipliers if i >= 0}

    def _shortest(self, multipliers: dict[int, Fraction], fixed: Sequence[Constraint]) -> dict[int, Fraction]:
        """Any refutation has one of the lines that each counterexample breaks. Try the fewest lines that do."""
        from exact.solve.sat import lightest_hitting_set

        size, needs = len(self._lines(multipliers)), list[set[int]]()
        for _ in range(_TRIES if 0 < size <= _SHORT and len(self.rows) <= _MANY_ROWS else 0):
            if (lines := lightest_hitting_set(needs, [1] * len(self.engine.chain.lines), size - 1)) is None:
                break
            found, broken = self._refute(
                [i for i, row in enumerate(self.rows) if row.position in lines], fixed
            )
            if found is not None:
                return found
            needs.append({self.rows[i].position for i in broken})
        return multipliers

    def _premises(self, multipliers: dict[int, Fraction], flipped: bool) -> Iterator[tuple[Premise, Gamble]]:
        lines, blocks = self.engine.chain.lines, dict[int, list[tuple[Fraction, Form]]]()
        for i, y in multipliers.items():
            if i >= 0 and (row := self.rows[i]).assessment is None:
                blocks.setdefault(row.position, []).append((y, row.constraint.form))
            elif i >= 0 and row.assessment is not None:
                gamble = self._excess(row.assessment, row.stage)
                gamble = gamble if y > 0 else negated(gamble)
                side = (
                    row.assessment._replace(relation=">=" if y > 0 else "<=")
                    if row.constraint.relation == "="
                    else row.assessment
                )
                said = inequality(gamble, ">" if row.constraint.relation == ">" else ">=", flipped)
                yield (
                    Premise(
                        abs(y),
                        said,
                        assessment_text(row.assessment),
                        lines[row.position].location,
                        _bet(side),
                    ),
                    gamble,
                )
        for position, terms in blocks.items():
            gamble, line = self._gamble(combined(terms)), lines[position]
            stated = (
                "these masses, each at its worst"
                if isinstance(line, Masses)
                else "true of each row of the hull"
            )
            bet = _bet(Assessment(gamble, TRUE, ">=", Fraction(0)))
            yield Premise(ONE, inequality(gamble, ">=", flipped), stated, line.location, bet), gamble

    def _completed(
        self, premises: list[tuple[Premise, Gamble]], goal: Gamble, flipped: bool
    ) -> tuple[Premise, ...]:
        """Add what makes the premises sum to the goal exactly: probabilities, which are never negative."""
        rest = gathered(
            (
                *goal,
                *((-premise.multiplier * c, event) for premise, gamble in premises for c, event in gamble),
            )
        )
        short = _shortened(self.grid, rest)
        if all(c > 0 for c, _ in short):
            free = [Premise(c, inequality(indicator(event), ">=", flipped)) for c, event in short]
        else:
            free = [Premise(ONE, inequality(rest, ">=", flipped))]
        return (
            *sorted(
                (premise for premise, _ in premises), key=lambda p: (p.location is None, p.location or ())
            ),
            *free,
        )

    def implication(self, title: str, goal: Assessment, known: Sequence[Fraction] = ()) -> Derivation | None:
        """Derive an inequality, if need be from `known` multipliers. None if it holds only vacuously."""
        stage, (denial,) = self.engine.stage, goal.negations()
        fixed = [stage.constraint(denial), stage.positive(goal.given)]
        multipliers = {i: y for i, y in enumerate(known) if y} | {-1: ONE} if known else None
        multipliers = multipliers or self._refute(range(len(self.rows)), fixed)[0]
        if not multipliers or not (multipliers := self._shortest(multipliers, fixed)).get(-1):
            return None
        multipliers = {i: y / multipliers[-1] for i, y in multipliers.items()}
        flipped, gamble = "<" in goal.relation, self._excess(goal, stage)
        premises = [
            (premise._replace(bet=""), each) for premise, each in self._premises(multipliers, flipped)
        ]
        if multipliers.get(-2):
            positive = probability(goal.given, ">", 0)
            possible = self._excess(positive, stage)
            premises.append(
                (
                    Premise(
                        multipliers[-2],
                        inequality(possible, ">", flipped),
                        "" if possible == indicator(TRUE) else assessment_text(positive),
                    ),
                    possible,
                )
            )
        total = inequality(gamble, goal.relation.replace("<", ">"), flipped)
        return Derivation(
            title,
            assessment_text(goal),
            self._completed(premises, gamble, flipped),
            total,
            remark=self._remark,
        )

    @property
    def _remark(self) -> str:
        remarks = []
        if self.engine.stage.steps:
            remarks.append("the inequalities are about the distribution before any step")
        if self.grid.facts:
            remarks.append("worlds that break a fact have no probability")
        return "; ".join(remarks)

    def dutch_book(self, also: Sentence | None = None) -> Derivation | None:
        """Show that the lines leave nothing; or nothing in which a further sentence holds."""
        stage, more = self.engine.stage, also.assessments if also else ()
        assumed = [
            *(probability(given, ">", 0) for given in dict.fromkeys(a.given for a in more) or [TRUE]),
            *more,
        ]
        fixed = list(map(stage.constraint, assumed))
        if (multipliers := self._refute(range(len(self.rows)), fixed)[0]) is None:
            return None
        multipliers = self._shortest(multipliers, fixed)
        stakes = [key for key in multipliers if key != -1] or [-1]
        scale = primitive(integers(map(multipliers.__getitem__, stakes))[0])[0] / multipliers[stakes[0]]
        multipliers = {key: y * scale for key, y in multipliers.items()}
        betting = not (also or stage.steps)
        premises = [
            (p if betting else p._replace(bet=""), gamble) for p, gamble in self._premises(multipliers, False)
        ]
        # Facts that leave no world need no bet.
        betting, loss = betting and bool(premises), Fraction(0)
        for key, assessment in enumerate(assumed):
            y, gamble = multipliers.get(-1 - key, Fraction(0)), self._excess(assessment, stage)
            if gamble == indicator(TRUE):
                loss += y
            elif y:
                gamble, relation = gamble if y > 0 else negated(gamble), fixed[key].relation
                said = inequality(gamble, relation if relation == ">" else ">=")
                observed = assessment == probability(TRUE, ">", 0)
                source = "what is observed is possible" if observed else assessment_text(assessment)
                premises.append((Premise(abs(y), said, source), gamble))
        # The sum may stay further below zero than the multipliers claim.
        net = _shortened(
            self.grid, gathered((p.multiplier * c, event) for p, gamble in premises for c, event in gamble)
        )
        if net and all(c < 0 for c, _ in net) and self._covers(net):
            loss = max(loss, -max(c for c, _ in net))
        total = Assessment((), TRUE, ">=" if loss else ">", loss)
        ending = (
            f"lose at least {written(loss)}"
            if loss
            else "never gain, though one is held to be better than nothing"
        )
        conclusion = (
            "no distribution meets these"
            if not betting
            else f"whatever happens, these bets together {ending}"
        )
        title = "Dutch book" if betting else "contradiction"
        return Derivation(
            title, conclusion, self._completed(premises, ((-loss, TRUE),), False), total, remark=self._remark
        )

    def _covers(self, gamble: Gamble) -> bool:
        """Tell whether the events of a gamble leave out no world."""
        outside = _shortened(self.grid, ((ONE, TRUE), *((-ONE, event) for _, event in gamble)))
        return not outside


def _bet(assessment: Assessment) -> str:
    gamble, given, relation, price = assessment
    plain = len(gamble) == 1 and gamble[0][0] == 1
    what = f"a bet on {event_text(gamble[0][1])}" if plain else f"the gamble {gamble_text(gamble)}"
    refund = "" if given == TRUE else f", called off unless {event_text(given)}"
    return f"{'sell' if '<' in relation else 'buy'} {what} for {written(price)}{refund}"
