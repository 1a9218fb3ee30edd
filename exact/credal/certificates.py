"""Writes certificates, and lets the checker decide whether an answer is certified."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import exact.verify as verify
from exact.core.numbers import integers, written
from exact.credal.chain import Chain, Line, Step, Taken
from exact.logic.formulas import Default, Event, Gamble, Independence, Polynomial, Sentence, conjuncts
from exact.logic.grid import Grid
from exact.logic.nonlinear import formula_of
from exact.logic.polynomials import Term
from exact.solve.forms import Measure, primitive
from exact.solve.marginals import Marginal, Marginals

Json = dict[str, Any]

# A witness with few values is written as its worlds. So is one with many, if its marginals will not do.
_FEW_VALUES, _MANY_VALUES = 5000, 5_000_000


class Backing:
    """What stands behind an answer. A certificate is written and checked when it is first asked for."""

    def __init__(
        self,
        write: Callable[[], Json | None] | None = None,
        smtlib: str | None = None,
        searched: bool = False,
    ) -> None:
        # If worlds or distributions were `searched` for, it is a solver's word that none was missed.
        self._write, self.smtlib, self.searched = write, smtlib, searched

    @cached_property
    def certificate(self) -> Json | None:
        return None if self._write is None else self._write()

    @property
    def evidence(self) -> str:
        return "certified" if self.certificate else "solver" if self.smtlib or self.searched else "computed"

    @property
    def declined(self) -> bool:
        """Whether there is a certificate that is beyond the checker's limits."""
        return self._write is not None and self.certificate is None

    def __getstate__(self) -> Json:
        return {
            "certificate": self.certificate,
            "smtlib": self.smtlib,
            "searched": self.searched,
            "_write": None,
        }


COMPUTED = Backing()


@dataclass(frozen=True)
class Witness:
    """A measure in some evidence. `certified` chooses how to write it."""

    grid: Grid
    measure: Measure

    def json(self, most_values: int) -> list[Json] | Json:
        grid, measure = self.grid, self.measure
        if isinstance(measure, Marginals) and measure.extent > most_values and len(measure.tables) > 2:
            return {"marginals": [_marginal_json(grid, table) for table in measure.tables]}
        total = sum(measure.values())
        return [
            {"world": grid.values(world), "probability": written(mass / total)}
            for world, mass in sorted(measure.items())
        ]


def certified(chain: Chain, conclusion: Json, evidence: Json) -> Json | None:
    """Return a certificate that the checker has accepted, or None if it is beyond the checker's limits.

    Any other rejection is raised: the answer may be wrong, so it must not be shown at all.
    """
    for most_values in (_FEW_VALUES, _MANY_VALUES):
        certificate = _sealed(chain, conclusion, _spelt_out(evidence, most_values))
        try:
            verify.verify(certificate)
        except verify.Uncovered:
            # An event whose terms have cancelled has no clique, but it has a value on a list of worlds.
            continue
        except verify.TooLarge:
            return None
        return certificate
    return None


def _spelt_out(evidence: Any, most_values: int) -> Any:
    if isinstance(evidence, Witness):
        return evidence.json(most_values)
    if isinstance(evidence, dict):
        return {key: _spelt_out(value, most_values) for key, value in evidence.items()}
    # A list of multipliers can be long, and holds no witness.
    if isinstance(evidence, list) and evidence and not isinstance(evidence[0], str):
        return [_spelt_out(item, most_values) for item in evidence]
    return evidence


def _sealed(chain: Chain, conclusion: Json, evidence: Json) -> Json:
    facts = [fact.event for fact in chain.grid.facts]
    # The parts of a conjunction may lie in different cliques.
    facts = facts if chain.grid.listed else [part for fact in facts for part in conjuncts(fact)]
    problem = {
        "variables": [{"name": name, "values": list(values)} for name, values in chain.grid.variables],
        "facts": list(map(event_json, facts)),
        "lines": [_line_json(line, chain.grid) for line in chain.lines],
    }
    certificate = {
        "format": verify.FORMAT,
        "version": verify.VERSION,
        "problem": problem,
        "conclusion": conclusion,
        "evidence": evidence,
    }
    return certificate | {"digest": verify.digest(certificate)}


def _line_json(line: Line, grid: Grid) -> Json:
    if isinstance(line, Polynomial | Independence):
        return {
            "polynomial": term_json(line.formula if isinstance(line, Polynomial) else formula_of(line, grid))
        }
    if isinstance(line, Taken) and isinstance(line.step, Step):
        return line.step.stated()
    if isinstance(line, Sentence):
        return {"default" if isinstance(line, Default) else "sentence": sentence_json(line)}
    raise verify.Rejected("a line has no place in a certificate")


def event_json(event: Event) -> list[Any]:
    if event.connective == "in":
        return ["in", event.variable.name, list(event.values)]
    return [event.connective, *map(event_json, event.parts)]


def gamble_json(gamble: Gamble) -> list[Any]:
    return [[written(coefficient), event_json(event)] for coefficient, event in gamble]


def sentence_json(sentence: Sentence) -> list[Json]:
    return [
        {
            "gamble": gamble_json(gamble),
            "given": event_json(given),
            "relation": relation,
            "bound": written(bound),
        }
        for gamble, given, relation, bound in sentence.assessments
    ]


def term_json(term: Term) -> list[Any]:
    if term.operator == "E":
        return ["E", gamble_json(term.value[0]), event_json(term.value[1])]
    return (
        ["number", written(term.value)]
        if term.operator == "number"
        else [term.operator, *map(term_json, term.parts)]
    )


def question_json(kind: str, sentence: Sentence | Polynomial, value: bool) -> Json:
    if isinstance(sentence, Polynomial):
        return {"kind": kind, "polynomial": term_json(sentence.formula), "value": value}
    return {"kind": kind, "sentence": sentence_json(sentence), "value": value}


def _marginal_json(grid: Grid, table: Marginal) -> Json:
    variables = [grid.variables[axis] for axis in table.axes]
    rows = (
        [v.values[i] for v, i in zip(variables, row, strict=True)] for row in table.coordinates(grid.shape)
    )
    cells = [[row, written(p)] for row, p in zip(rows, table.cells.values(), strict=True)]
    return {"variables": [v.name for v in variables], "parent": table.parent, "cells": cells}


def multipliers_json(multipliers: Iterable[Fraction]) -> list[str]:
    return list(map(written, multipliers))


def refutation_json(multipliers: Iterable[Fraction]) -> list[str]:
    """Any positive multiple of a refutation is one, so write the one in the smallest integers."""
    return list(map(written, primitive(integers(multipliers)[0])))
