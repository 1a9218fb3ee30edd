"""Exact inference in a Bayesian network, by variable elimination. No world is listed."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import product
from math import prod

import numpy as np

from exact.core.errors import InputError
from exact.core.numbers import integers
from exact.logic.formulas import (
    TRUE,
    Event,
    Variable,
    alternatives,
    conjuncts,
    joined,
    negation,
    takes,
    variables_of,
)
from exact.logic.grid import Grid
from exact.logic.sources import Network, require_acyclic
from exact.solve.elimination import Factor, eliminate
from exact.solve.forms import Form
from exact.solve.tables import unpacked

# An event with a larger truth table is split into gates.
_WIDEST = 64


class Inference:
    """A network's one distribution."""

    def __init__(self, network: Network) -> None:
        self.network, self.variables = network, network.variables
        self.axes = {variable.name: axis for axis, variable in enumerate(self.variables)}
        self.probability = lru_cache(maxsize=1024)(self._probability)

    @cached_property
    def _tables(self) -> list[tuple[Factor, int]]:
        dependencies = self.network.dependencies
        stated = [each.attribute.name for each in dependencies]
        if len(stated) != len(self.variables) or len(set(stated)) != len(stated):
            name = next(name for name in self.axes if stated.count(name) != 1)
            raise InputError(
                self.network.location,
                f"'{self.network.name}' has {stated.count(name)} dependencies for '{name}', so it is no network",
                "give each attribute exactly one, or ask for '? contexts'",
            )
        require_acyclic(dependencies)
        tables = []
        for each in dependencies:
            family = (*each.given, each.attribute)
            numerators, denominator = integers(p for row in each.rows for p in row)
            table = np.array(numerators, object).reshape([len(variable.values) for variable in family])
            tables.append((Factor.of([self.axes[variable.name] for variable in family], table), denominator))
        return tables

    def _factors(self, circuit: _Circuit, kept: Collection[int]) -> tuple[list[Factor], int]:
        """Return factors for the worlds that a circuit allows, and their denominator."""
        tables, count = self._tables, len(self.variables)
        # What is no ancestor of anything asked about sums to 1.
        asked = (*kept, *circuit.fixed, *(axis for factor in circuit.factors for axis in factor.scope))
        seen = {axis for axis in asked if axis < count}
        needed = list(seen)
        for axis in needed:
            needed += [parent for parent in tables[axis][0].scope if parent not in seen]
            seen.update(tables[axis][0].scope)
        fixed, factors = dict(circuit.fixed), [*(tables[axis][0] for axis in needed), *circuit.factors]
        for axis in fixed.keys() & kept:
            size = len(circuit.variables[axis].values)
            factors.append(Factor((axis,), np.eye(size, dtype=int)[fixed.pop(axis)].astype(object)))
        return [_at(factor, fixed) for factor in factors], prod(tables[axis][1] for axis in needed)

    def _split(self, event: Event, given: Event) -> tuple[Fraction, Fraction]:
        """Return the probability of both events, and that of `given`, from one elimination."""
        circuit = _Circuit(self.variables, self.axes, given)
        leaf = event if event.connective == "in" else circuit.gate(event)
        kept = [circuit.axes[leaf.variable.name]]
        factors, denominator = self._factors(circuit, kept)
        masses = dict(zip(leaf.variable.values, eliminate(factors, kept).table.tolist(), strict=True))
        both = sum(masses[value] for value in leaf.values)
        return Fraction(both, denominator), Fraction(sum(masses.values()), denominator)

    def _probability(self, event: Event) -> Fraction:
        return Fraction(1) if event == TRUE else self._split(TRUE, event)[0]

    def least(self, form: Form) -> Fraction:
        return sum(
            (coefficient * self.probability(event) for event, coefficient in form.items()), Fraction(0)
        )

    def least_ratio(self, top: Form, bottom: Form) -> Fraction | None:
        if len(top) == len(bottom) == 1:
            ((event, weight),), ((given, scale),) = top.items(), bottom.items()
            known = set(conjuncts(given))
            if known <= set(conjuncts(event)):
                rest = joined("and", (part for part in conjuncts(event) if part not in known))
                both, divisor = self._split(rest, given)
                return weight * both / (scale * divisor) if divisor else None
        divisor = self.least(bottom)
        return self.least(top) / divisor if divisor else None

    def focal(self, names: Iterable[str]) -> Iterator[tuple[Event, Fraction]]:
        """Yield the marginal distribution of some variables."""
        kept = sorted(self.axes[name] for name in names)
        factors, denominator = self._factors(_Circuit(self.variables, self.axes, TRUE), kept)
        cells = product(*(alternatives(self.variables[axis]) for axis in kept))
        for cell, mass in zip(cells, eliminate(factors, kept).table.flat, strict=True):
            if mass:
                yield joined("and", cell), Fraction(mass, denominator)

    def most_probable(self, event: Event) -> tuple[dict[str, str], Fraction]:
        """Return a most probable world of `event`, and its probability."""
        factors, denominator = self._factors(
            _Circuit(self.variables, self.axes, event), range(len(self.variables))
        )
        trail: list[tuple[int, Factor]] = []
        greatest, chosen = eliminate(factors, trail=trail).table.item(), dict[int, int]()
        for variable, factor in reversed(trail):
            chosen[variable] = int(_at(factor, chosen).table.argmax())
        values = {
            variable.name: variable.values[chosen[axis]] for axis, variable in enumerate(self.variables)
        }
        return values, Fraction(greatest, denominator)


def _at(factor: Factor, fixed: dict[int, int]) -> Factor:
    if fixed.keys().isdisjoint(factor.scope):
        return factor
    index = tuple(fixed.get(variable, slice(None)) for variable in factor.scope)
    return Factor(tuple(v for v in factor.scope if v not in fixed), factor.table[(*index, ...)])


class _Circuit:
    """Factors that are 1 where some events hold, and 0 elsewhere. A gate is a new atom that equals an event."""

    def __init__(self, variables: Sequence[Variable], axes: dict[str, int], event: Event) -> None:
        self.variables, self.axes = list(variables), dict(axes)
        self.factors: list[Factor] = []
        self.fixed: dict[int, int] = {}
        for part in conjuncts(event):
            if len(part.values) == 1 and (axis := self.axes[part.variable.name]) not in self.fixed:
                self.fixed[axis] = part.variable.values.index(part.values[0])
            else:
                self._tabulate(self._narrow(part))

    def _scope(self, event: Event) -> tuple[int, ...]:
        return tuple(sorted(self.axes[name] for name in variables_of(event)))

    def _tabulate(self, event: Event) -> None:
        scope = self._scope(event)
        grid = Grid([self.variables[axis] for axis in scope])
        mask = grid.mask(event)
        if len(scope) == 1 and mask.bit_count() == 1:
            self.fixed.setdefault(scope[0], mask.bit_length() - 1)
        self.factors.append(Factor(scope, unpacked(mask, grid.size).astype(object).reshape(grid.shape)))

    def _narrow(self, event: Event) -> Event:
        """Return an equal event over few variables."""
        scope = self._scope(event)
        if len(scope) < 2 or prod(len(self.variables[axis].values) for axis in scope) <= _WIDEST:
            return event
        if event.connective == "not":
            return negation(self._narrow(event.parts[0]))
        first, *rest = map(self.gate, event.parts)
        for part in rest:
            first = self.gate(Event(event.connective, (first, part)))
        return first

    def gate(self, event: Event) -> Event:
        narrow, gate = self._narrow(event), Variable(f"\0{len(self.variables)}")
        self.axes[gate.name] = len(self.variables)
        self.variables.append(gate)
        self._tabulate(Event("<->", (takes(gate, "1"), narrow)))
        return takes(gate, "1")
