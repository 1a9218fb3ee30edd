"""The certificate checker. It uses only the standard library, and runs alone:

    python verify.py CERTIFICATE...

It rebuilds everything from the problem that the certificate states, searches for nothing, and
rejects whatever it does not recognise. `docs/certificates.md` specifies the format.
"""

from __future__ import annotations

import hashlib
import heapq
import json
import re
import sys
from collections.abc import Callable, Collection, Container, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache, reduce
from math import lcm, prod
from operator import add, and_, eq, ge, gt, le, lt, mul, ne, or_, xor
from typing import Any, NamedTuple
from unicodedata import bidirectional, category

FORMAT, VERSION = "exact certificate", 1
MAX_BYTES = 200_000_000
MAX_DIGITS = 100_000
MAX_TABLE, MAX_SCOPE = 2**22, 64
# A longer integer counts as several cells of a table.
CELL_BITS = 1024
# Among more worlds than fit a table, facts about further variables may only make tables of this size.
MAX_DETOUR = 2**15
MAX_WORK = 200_000_000

Json = Any
# ("in", variable, values), with both as positions; or a connective followed by its parts.
Event = tuple[Any, ...]
World = tuple[int, ...]
Scope = tuple[int, ...]
Gamble = list[tuple[Fraction, Event]]
# A linear function of the first distribution: terms c * mass(event) after some number of steps.
Form = list[tuple[Fraction, int, Event]]

RESERVED = ("true", "false", "not", "and", "or", "xor", "in")
TRUE: Event = ("and",)
NEGATIONS = {"<=": [">"], "<": [">="], "=": ["<", ">"], ">": ["<="], ">=": ["<"]}


class Rejected(Exception):
    """The certificate does not prove its conclusion."""


class TooLarge(Rejected):
    """Checking would exceed a stated limit."""


class Uncovered(Rejected):
    """A witness's marginals do not give some event a value. The same witness as a list of worlds would."""


def require(condition: object, complaint: str, error: type[Rejected] = Rejected) -> None:
    if not condition:
        raise error(complaint)


def fields(data: Json, *names: str) -> list[Json]:
    if type(data) is not dict or data.keys() != set(names):
        raise Rejected(f"expected exactly the fields {', '.join(names)}")
    return [data[name] for name in names]


def items(data: Json, length: int | None = None) -> list[Json]:
    if type(data) is not list or length not in (None, len(data)):
        raise Rejected("expected a list" if length is None else f"expected a list of {length} items")
    return data


def flag(data: Json) -> bool:
    require(type(data) is bool, "expected true or false")
    return bool(data)


def label(data: Json) -> str:
    require(type(data) is str and data.isprintable() and '"' not in data, "expected a printable name")
    return str(data)


def number(data: Json) -> Fraction:
    require(type(data) is str, 'expected a number such as "3/10", in quotes')
    require(len(data) <= MAX_DIGITS, "a number is too long", TooLarge)
    return parsed(data)


@lru_cache(1024)
def parsed(text: str) -> Fraction:
    require(re.fullmatch(r"(0|-?[1-9][0-9]*)(/[1-9][0-9]*)?", text), 'expected a number such as "3/10"')
    top, _, bottom = text.partition("/")
    # Through Decimal, since int() refuses more than 4,300 digits.
    denominator = int(Decimal(bottom or 1))
    value = Fraction(int(Decimal(top)), denominator)
    require(value.denominator == denominator and bottom != "1", "a number is not in lowest terms")
    return value


def integers(values: list[Fraction]) -> tuple[list[int], int]:
    """Return the numerators over a common denominator, and that denominator."""
    common = 1
    for denominator in {value.denominator for value in values}:
        common = lcm(common, denominator)
        bits = len(values) * common.bit_length()
        require(bits <= MAX_TABLE * CELL_BITS // 4, "a common denominator is too long", TooLarge)
    return [value.numerator * (common // value.denominator) for value in values], common


def show(value: Fraction) -> str:
    return f"{Decimal(value.numerator)}/{Decimal(value.denominator)}".removesuffix("/1")


@lru_cache(4096)
def quoted(name: str) -> str:
    """Quote a name unless it cannot be misread as a constant, a connective or a world."""
    if name.isascii() and name.isidentifier() and name.lower() not in RESERVED:
        return name
    # Other characters can pass for a quotation mark, or make a terminal reorder the line.
    safe = all(c.isascii() or (category(c) in ("Lu", "Ll", "Lo") and bidirectional(c) == "L") for c in name)
    return json.dumps(name, ensure_ascii=not safe)


def truth(event: Event, leaf: Callable[[int, tuple[int, ...]], int], size: int) -> list[int]:
    """Return an event's indicator in some cells. `leaf` gives that of a variable's values, with one bit a cell."""
    ones = (1 << size) - 1

    def bits(event: Event) -> int:
        if event[0] == "in":
            return leaf(event[1], event[2])
        parts = map(bits, event[1:])
        if event[0] == "->":
            return (ones ^ next(parts)) | next(parts)
        # `not` has one part and `<->` has two: both say that an even number hold.
        operation, start = {"and": (and_, ones), "or": (or_, 0), "xor": (xor, 0)}.get(event[0], (xor, ones))
        return int(reduce(operation, parts, start))

    return list(map(int, format(bits(event), f"0{size}b")))


def leaves(cells: list[dict[int, int]]) -> Callable[[int, tuple[int, ...]], int]:
    @cache
    def leaf(axis: int, values: tuple[int, ...]) -> int:
        chosen = set(values)
        return int("".join(["01"[cell[axis] in chosen] for cell in cells]), 2)

    return leaf


def extent(event: Event) -> int:
    return 1 if event[0] == "in" else 1 + sum(map(extent, event[1:]))


class Table(NamedTuple):
    """A function of the variables in `scope`, the last changing fastest, over one denominator."""

    scope: Scope
    cells: list[int]
    denominator: int = 1


class Worlds:
    """The variables and facts, and functions of a few variables at a time."""

    def __init__(self, variables: Json, facts: Json) -> None:
        self.names: list[str] = []
        self.values: list[list[str]] = []
        for variable in items(variables):
            name, values = fields(variable, "name", "values")
            self.names.append(label(name))
            self.values.append([label(value) for value in items(values)])
            require(values and len(set(values)) == len(values), "a variable needs values, all different")
        self.axes = {name: axis for axis, name in enumerate(self.names)}
        require(len(self.axes) == len(self.names), "two variables have the same name")
        self.positions = [{value: i for i, value in enumerate(values)} for values in self.values]
        self.work, self.vast = 0, prod(map(len, self.values)) > MAX_TABLE
        self.facts = [self.event(fact) for fact in items(facts)]
        self.fact_scopes = [self.mentioned(fact) for fact in self.facts]
        self.facts_about: dict[int, list[int]] = {}
        for position, scope in enumerate(self.fact_scopes):
            for axis in scope:
                self.facts_about.setdefault(axis, []).append(position)

    def axis(self, name: Json) -> int:
        require(type(name) is str and name in self.axes, "a variable is not declared")
        return self.axes[name]

    def value(self, axis: int, value: Json) -> int:
        require(type(value) is str and value in self.positions[axis], "a value is not declared")
        return self.positions[axis][value]

    def cell(self, axes: Sequence[int], data: Json) -> dict[int, int]:
        pairs = zip(axes, items(data, len(axes)), strict=True)
        cell = {axis: self.positions[axis].get(v, -1) if type(v) is str else -1 for axis, v in pairs}
        require(-1 not in cell.values(), "a world has a value that is not declared")
        return cell

    def possible(self, *data: Json) -> list[World]:
        cells = [self.cell(range(len(self.names)), values) for values in data]
        leaf = leaves(cells)
        require(all(all(truth(fact, leaf, len(cells))) for fact in self.facts), "a world breaks a fact")
        return [tuple(cell.values()) for cell in cells]

    def event(self, data: Json) -> Event:
        require(items(data), "an event is empty")
        connective, *parts = data
        if connective == "in":
            name, values = items(parts, 2)
            axis = self.axis(name)
            return ("in", axis, tuple([self.value(axis, value) for value in items(values)]))
        require(connective in ("and", "or", "xor", "not", "->", "<->"), "a connective is unknown")
        return (connective, *map(self.event, items(parts, {"not": 1, "->": 2, "<->": 2}.get(connective))))

    def text(self, event: Event, nested: bool = False) -> str:
        connective, *parts = event
        if connective == "in":
            name, values = self.names[parts[0]], [self.values[parts[0]][i] for i in parts[1]]
            if quoted(name) == name and values == ["1"] and self.values[parts[0]] == ["1", "0"]:
                return name
            listed = "{" + ", ".join(map(quoted, values)) + "}"
            return f"{quoted(name)} in {listed}" if name else listed
        if connective == "not":
            return f"not {self.text(parts[0], True)}"
        if not parts:
            return "true" if connective == "and" else "false"
        joined = f" {connective} ".join(self.text(part, True) for part in parts)
        return f"({joined})" if nested else joined

    def size(self, scope: Collection[int], bits: int = 0, most: int = MAX_TABLE) -> int:
        """Return the size of a table that is about to be made, if the limits allow it with so many bits a cell."""
        require(len(scope) <= MAX_SCOPE, "a table has too many variables", TooLarge)
        size = prod([len(self.values[axis]) for axis in scope])
        cost = size * (1 + bits // CELL_BITS)
        require(size <= most and cost <= MAX_TABLE, "the problem needs a table that is too large", TooLarge)
        self.spend(cost)
        return size

    def spend(self, work: int) -> None:
        self.work += work
        require(self.work <= MAX_WORK, "the problem needs too many tables", TooLarge)

    def strides(self, scope: Scope) -> dict[int, int]:
        strides, stride = {}, 1
        for axis in reversed(scope):
            strides[axis] = stride
            stride *= len(self.values[axis])
        return strides

    def at(self, table: Table, worlds: Sequence[World | dict[int, int]]) -> list[int]:
        places = [0] * len(worlds)
        for axis, stride in self.strides(table.scope).items():
            places = [place + world[axis] * stride for place, world in zip(places, worlds, strict=True)]
        return [table.cells[place] for place in places]

    def mentioned(self, event: Event) -> set[int]:
        return {event[1]} if event[0] == "in" else set().union(*map(self.mentioned, event[1:]))

    def table(self, event: Event) -> Table:
        """Return the indicator of `event`."""
        scope = tuple(sorted(self.mentioned(event)))
        size, strides = self.size(scope), self.strides(scope)
        self.spend(size * extent(event) // 64)

        def leaf(axis: int, values: tuple[int, ...]) -> int:
            chosen = set(values)
            period = "".join("01"[value in chosen] * strides[axis] for value in range(len(self.values[axis])))
            return int(period * (size // len(period)), 2)

        return Table(scope, truth(event, leaf, size))

    def spread(self, table: Table, scope: Scope) -> list[int]:
        """Return the cells of the same function, as a table over more variables or in another order."""
        if table.scope == scope:
            return table.cells
        self.size(scope)
        strides, places = self.strides(table.scope), [0]
        for axis in reversed(scope):
            stride, count = strides.get(axis, 0), len(self.values[axis])
            places = [p + v * stride for v in range(count) for p in places] if stride else places * count
        return [table.cells[place] for place in places]

    def never_negative(self, terms: Iterable[tuple[Fraction, Table]]) -> bool:
        """Tell whether a weighted sum of tables, each between 0 and 1, is non-negative in every possible world."""
        weighted = [(weight, table) for weight, table in terms if weight]
        factors, _ = integers([weight / table.denominator for weight, table in weighted])
        # This lifts each world that breaks a fact to zero or above.
        lift = sum(
            abs(factor) * table.denominator for factor, (_, table) in zip(factors, weighted, strict=True)
        )
        bits, tables = lift.bit_length(), []
        for factor, (_, table) in zip(factors, weighted, strict=True):
            self.size(table.scope, bits)
            tables.append(Table(table.scope, [factor * cell for cell in table.cells]))
        axes = {axis for table in tables for axis in table.scope}
        near = sorted({i for axis in axes for i in self.facts_about.get(axis, ())})
        within = [i for i in near if axes >= self.fact_scopes[i]]
        # Fewer facts make a stronger claim, and those about the sum's own variables are often enough.
        for chosen in dict.fromkeys(map(tuple, (within, near, range(len(self.facts))))):
            facts = (self.table(self.facts[i]) for i in chosen)
            lifts = [Table(f.scope, [0 if cell else lift for cell in f.cells]) for f in facts]
            most = MAX_DETOUR if self.vast and len(chosen) > len(within) else MAX_TABLE
            if self.least([*tables, *lifts], bits, most) >= 0:
                return True
        return False

    def order(self, tables: list[Table], bits: int, most: int) -> list[int]:
        """Put the variables with the fewest neighbours first, and refuse at once what would take too long."""
        neighbours: dict[int, set[int]] = {}
        for table in tables:
            for axis in table.scope:
                neighbours.setdefault(axis, set()).update(table.scope)
        order, queue = [], sorted((len(near), axis) for axis, near in neighbours.items())
        while queue:
            degree, axis = heapq.heappop(queue)
            if len(neighbours.get(axis, ())) == degree:
                order.append(axis)
                self.size(scope := neighbours.pop(axis), bits, most)
                for other in scope - {axis}:
                    neighbours[other] |= scope
                    neighbours[other].remove(axis)
                    heapq.heappush(queue, (len(neighbours[other]), other))
        return order

    def least(self, tables: list[Table], bits: int, most: int) -> int:
        """Return the minimum of a sum of tables, by eliminating one variable at a time."""
        turns = {axis: turn for turn, axis in enumerate(self.order(tables, bits, most))}
        buckets: list[list[Table]] = [[] for _ in range(len(turns) + 1)]
        for table in tables:
            buckets[min(map(turns.__getitem__, table.scope), default=-1)].append(table)
        for axis, bucket in zip(turns, buckets, strict=False):
            total = Table((axis,), [0] * len(self.values[axis]))
            for table in sorted(bucket, key=lambda t: len(t.cells)):
                scope = (axis, *sorted({*total.scope, *table.scope} - {axis}))
                total = Table(scope, list(map(add, self.spread(total, scope), self.spread(table, scope))))
            bucket.clear()
            rest = Table(total.scope[1:], list(map(min, self.fibres(total.cells, axis))))
            buckets[min(map(turns.__getitem__, rest.scope), default=-1)].append(rest)
        return sum(table.cells[0] for table in buckets[-1])

    def fibres(self, cells: list[Any], axis: int) -> Iterable[tuple[Any, ...]]:
        """Group the cells that differ only in `axis`, which must be the table's first variable."""
        width = len(cells) // len(self.values[axis])
        return zip(*(cells[start : start + width] for start in range(0, len(cells), width)), strict=True)


class Conditioning:
    """Discards the mass outside an event."""

    def __init__(self, worlds: Worlds, line: Json) -> None:
        event = worlds.event(*fields(line, "condition"))
        self.worlds, self.kept, self.text = worlds, worlds.table(event), f"condition on {worlds.text(event)}"

    def pull(self, table: Table) -> Table:
        scope = tuple(sorted({*table.scope, *self.kept.scope}))
        self.worlds.size(scope, table.denominator.bit_length())
        cells = map(mul, self.worlds.spread(table, scope), self.worlds.spread(self.kept, scope))
        return Table(scope, list(cells), table.denominator)


# Of some worlds of the observation: the least distance, how many lie at it, and their values' sum.
Nearest = tuple[int, int, int]


def nearest(candidates: Iterable[Nearest]) -> Nearest:
    least = count = total = 0
    for distance, more, value in candidates:
        if more and (not count or distance < least):
            least, count, total = distance, more, value
        elif distance == least:
            count, total = count + more, total + value
    return least, count, total


class Imaging:
    """Shares each world's mass equally among the nearest possible worlds of the observation."""

    def __init__(self, worlds: Worlds, line: Json) -> None:
        observation, weights, pairs = fields(line, "revise", "weights", "pairs")
        self.worlds, event = worlds, worlds.event(observation)
        costs = [number(weight) for weight in items(weights, len(worlds.names))]
        self.text = f"revise by {worlds.text(event)}"
        if any(cost != 1 for cost in costs):
            self.text += ", with weights " + ", ".join(map(show, costs))
        stated: dict[World, dict[World, Fraction]] = {}
        for pair in items(pairs):
            first, second, distance = items(pair, 3)
            here, there = worlds.possible(first, second)
            require(here != there and there not in stated.get(here, {}), "a pair of worlds is repeated")
            stated.setdefault(here, {})[there] = stated.setdefault(there, {})[here] = number(distance)
            ends = (", ".join(map(quoted, world)) for world in (first, second))
            self.text += f", distance ({') to ('.join(ends)}) = {distance}"
        lengths = [*costs, *(length for row in stated.values() for length in row.values())]
        require(all(length > 0 for length in lengths), "a distance is not positive")
        scaled, common = integers(lengths)
        self.costs, self.bits = scaled[: len(costs)], max(scaled, default=0).bit_length()
        self.pairs = {w: {v: int(length * common) for v, length in row.items()} for w, row in stated.items()}
        # A variable changes only if the observation reaches it through facts, or a pair is stated.
        self.moving = set(range(len(costs))) if stated else worlds.mentioned(event)
        scopes = worlds.fact_scopes
        while linked := [scope for scope in scopes if scope & self.moving and not scope <= self.moving]:
            self.moving.update(*linked)
            worlds.size(self.moving)
        facts = [fact for fact, scope in zip(worlds.facts, scopes, strict=True) if scope <= self.moving]
        self.target = worlds.table(("and", event, *facts))

    def pull(self, table: Table) -> Table:
        """Return, for each world, the mean of `table` over its nearest worlds; 0 if there are none."""
        worlds = self.worlds
        if self.moving.isdisjoint(table.scope) and any(self.target.cells):
            return table
        scope = tuple(sorted(self.moving.union(table.scope)))
        bits = self.bits + table.denominator.bit_length()
        worlds.spend(worlds.size(scope, bits) * (len(scope) + len(self.pairs)) * (1 + bits // CELL_BITS))
        values, target = worlds.spread(table, scope), worlds.spread(self.target, scope)
        cells = [(0, inside, inside * value) for inside, value in zip(target, values, strict=True)]
        # Distance is a sum over the variables, so they can be let change one after another.
        for axis in scope:
            turned: list[Nearest] = []
            for fibre in worlds.fibres(cells, axis):
                least, count, total = nearest(fibre)
                moved = (least + self.costs[axis], count, total)
                turned += [cell if cell[1] and cell[0] == least else nearest((cell, moved)) for cell in fibre]
            cells = turned
        places = Table(scope, list(range(len(cells))))
        for world, stated in self.pairs.items():
            distances = [0]
            for axis, cost in enumerate(self.costs):
                steps = [cost * (value != world[axis]) for value in range(len(worlds.values[axis]))]
                distances = [distance + step for distance in distances for step in steps]
            for place, distance in zip(worlds.at(places, list(stated)), stated.values(), strict=True):
                distances[place] = distance
            candidates = zip(distances, target, map(mul, target, values), strict=True)
            cells[worlds.at(places, [world])[0]] = nearest(candidates)
        common = lcm(*{count for _, count, _ in cells if count})
        worlds.size(scope, bits + common.bit_length())
        means = [total * (common // count) if count else 0 for _, count, total in cells]
        return Table(scope, means, table.denominator * common)


class Assessment(NamedTuple):
    """`E(gamble | given) relation bound` after `stage` steps, multiplied out."""

    gamble: Gamble
    given: Event
    relation: str
    bound: Fraction
    stage: int

    @property
    def form(self) -> Form:
        """What the assessment says is zero, positive or non-negative."""
        terms = [(c, event if self.given == TRUE else ("and", event, self.given)) for c, event in self.gamble]
        terms.append((-self.bound, self.given))
        return [(-c if "<" in self.relation else c, self.stage, event) for c, event in terms]

    @property
    def strict(self) -> bool:
        return "=" not in self.relation


class Marginal:
    """Probabilities of the cells of some variables, as integers that sum to `total`."""

    def __init__(self, worlds: Worlds, axes: Sequence[int], entries: list[list[Json]]) -> None:
        self.axes = set(axes)
        require(len(self.axes) == len(axes), "a marginal has a variable twice")
        self.support = [worlds.cell(axes, values) for values, _ in entries]
        self.leaf = leaves(self.support)
        masses = [number(mass) for _, mass in entries]
        require(all(mass > 0 for mass in masses), "a witness has a probability that is not positive")
        self.masses, self.total = integers(masses)
        require(sum(self.masses) == self.total, "a witness does not sum to 1")

    def truth(self, event: Event) -> list[int]:
        return truth(event, self.leaf, len(self.support))

    def projected(self, axes: Sequence[int], factor: int) -> dict[World, int]:
        sums: dict[World, int] = {}
        for cell, mass in zip(self.support, self.masses, strict=True):
            key = tuple(cell[axis] for axis in axes)
            sums[key] = sums.get(key, 0) + mass * factor
        return sums


class Witness:
    """A distribution on the possible worlds, before any step: its worlds, or marginals along a junction tree."""

    def __init__(self, problem: Problem, data: Json) -> None:
        self.problem, worlds = problem, problem.worlds
        self.marginals: list[Marginal] = []
        self.holding: dict[int, list[Marginal]] = {}
        self.known: dict[tuple[int, Event], tuple[int, int]] = {}
        if type(data) is list:
            entries = [fields(entry, "world", "probability") for entry in data]
            self.join(Marginal(worlds, range(len(worlds.names)), entries), None)
        for each in () if type(data) is list else items(*fields(data, "marginals")):
            names, parent, cells = fields(each, "variables", "parent", "cells")
            entries = [items(entry, 2) for entry in items(cells)]
            self.join(Marginal(worlds, list(map(worlds.axis, items(names))), entries), parent)
        for fact, scope in zip(worlds.facts, worlds.fact_scopes, strict=True):
            require(all(self.covering(scope).truth(fact)), "a world breaks a fact")

    def join(self, marginal: Marginal, parent: Json) -> None:
        """If each marginal agrees with one earlier on all the variables seen so far, a distribution has them all."""
        shared = [axis for axis in marginal.axes if axis in self.holding]
        if shared or parent is not None:
            require(
                type(parent) is int and 0 <= parent < len(self.marginals), "a parent is no earlier marginal"
            )
            other = self.marginals[parent]
            require(other.axes.issuperset(shared), "the marginals form no junction tree")
            agree = marginal.projected(shared, other.total) == other.projected(shared, marginal.total)
            require(agree, "two marginals disagree")
        self.marginals.append(marginal)
        for axis in marginal.axes:
            self.holding.setdefault(axis, []).append(marginal)

    def covering(self, scope: Collection[int]) -> Marginal:
        for marginal in self.holding.get(min(scope), ()) if scope else self.marginals:
            if marginal.axes.issuperset(scope):
                return marginal
        raise Uncovered("no marginal has all the variables of an event")

    def mass(self, stage: int, event: Event) -> tuple[int, int]:
        if (stage, event) not in self.known:
            worlds, table = self.problem.worlds, self.problem.pulled(stage, event) if stage else None
            marginal = self.covering(table.scope if table else worlds.mentioned(event))
            cells = worlds.at(table, marginal.support) if table else marginal.truth(event)
            self.known[stage, event] = (
                sum(map(mul, marginal.masses, cells)),
                marginal.total * (table.denominator if table else 1),
            )
        return self.known[stage, event]

    def expectation(self, stage: int, gamble: Gamble, given: Event) -> Fraction:
        total = sum(c * Fraction(*self.mass(stage, ("and", event, given))) for c, event in gamble)
        return quotient([Fraction(total), Fraction(*self.mass(stage, given))])

    def sign(self, assessment: Assessment) -> int:
        if not self.mass(assessment.stage, assessment.given)[0]:
            return 0
        terms = [(c, *self.mass(stage, event)) for c, stage, event in assessment.form]
        common = lcm(*[c.denominator * total for c, _, total in terms])
        value = sum([c.numerator * mass * (common // (c.denominator * total)) for c, mass, total in terms])
        return (value > 0) - (value < 0)

    def meets(self, assessment: Assessment) -> bool:
        sign = self.sign(assessment)
        return sign == 0 if assessment.relation == "=" else sign > 0 if assessment.strict else sign >= 0

    def must_meet(self, assessments: Iterable[Assessment]) -> None:
        met = all(map(self.meets, assessments))
        require(met, "a witness breaks a sentence, or a condition is impossible in it")


class Polynomial:
    """A formula about the distribution that the steps so far give. No condition or divisor in it may be zero."""

    def __init__(self, problem: Problem, data: Json) -> None:
        self.problem, self.stage = problem, len(problem.steps)
        self.text, self.holds = self.read(data, TRUTHS)

    def read(self, data: Json, allowed: dict[str, Any]) -> tuple[str, Callable[[Witness], Any]]:
        """Return a term's text, and the function that gives its value."""
        require(items(data) and label(data[0]) in allowed, "an operator is unknown, or out of place")
        name, (count, operation) = data[0], allowed[data[0]]
        parts = items(data[1:], count)
        if name == "number":
            constant = number(parts[0])
            return f"({parts[0]})", lambda witness: constant
        if name == "E":
            gamble, given = self.problem.gamble(parts[0]), self.problem.worlds.event(parts[1])
            text = self.problem.expectation_text(gamble, given)
            return text, lambda witness: witness.expectation(self.stage, gamble, given)
        read = [self.read(part, TRUTHS if name in CONNECTIVES else QUANTITIES) for part in parts]
        text = "not " * (name == "not") + f" {name} ".join(text for text, _ in read)
        # Every part is worked out, so that no division by zero is passed over.
        return f"({text or f'empty {name}'})", lambda w: operation([value(w) for _, value in read])


def short(value: Fraction) -> Fraction:
    bits = value.numerator.bit_length() + value.denominator.bit_length()
    require(bits <= 4 * MAX_DIGITS, "a polynomial has a value that is too long", TooLarge)
    return value


def quotient(values: list[Fraction]) -> Fraction:
    require(values[1], "a condition or a divisor is zero in a witness")
    return short(values[0] / values[1])


# Each operator's number of parts, and its value. An empty sum is a Fraction too, since int / int is a float.
QUANTITIES: dict[str, Any] = {
    "number": (1, None),
    "E": (2, None),
    "+": (None, lambda x: reduce(lambda a, b: short(a + b), x, Fraction(0))),
    "*": (None, lambda x: reduce(lambda a, b: short(a * b), x, Fraction(1))),
    "/": (2, quotient),
}
CONNECTIVES: dict[str, Any] = {"and": (None, all), "or": (None, any), "not": (1, lambda x: not x[0])}
CONNECTIVES |= {
    "->": (2, lambda x: x[0] <= x[1]),
    "<->": (2, lambda x: x[0] == x[1]),
    "xor": (2, lambda x: x[0] != x[1]),
}
TRUTHS = CONNECTIVES | {
    name: (2, lambda x, test=test: test(*x))
    for name, test in (("<", lt), ("<=", le), ("=", eq), ("!=", ne), (">=", ge), (">", gt))
}


class Problem:
    """A set of distributions: some worlds, then sentences and steps in order."""

    def __init__(self, data: Json) -> None:
        variables, facts, lines = fields(data, "variables", "facts", "lines")
        self.worlds = Worlds(variables, facts)
        self.steps: list[Conditioning | Imaging] = []
        self.sentences: dict[int, list[Assessment]] = {}
        self.defaults: list[int] = []
        self.polynomials: list[Polynomial] = []
        self.lines: list[str] = []
        for position, line in enumerate(items(lines)):
            require(type(line) is dict, "a line is not an object")
            if "sentence" in line:
                self.sentences[position] = self.sentence(*fields(line, "sentence"))
                self.lines.append(self.text(self.sentences[position]))
            elif "polynomial" in line:
                self.polynomials.append(Polynomial(self, *fields(line, "polynomial")))
                self.lines.append(self.polynomials[-1].text)
            elif "default" in line:
                require(not self.steps, "a default comes after a step")
                self.defaults.append(position)
                self.sentences[position] = self.sentence(*fields(line, "default"))
                self.lines.append(f"default {self.text(self.sentences[position])}")
            else:
                self.steps.append((Imaging if "revise" in line else Conditioning)(self.worlds, line))
                self.lines.append(self.steps[-1].text)
        self.assessments = [assessment for sentence in self.sentences.values() for assessment in sentence]
        self.tables: dict[tuple[int, Event], Table] = {}

    def gamble(self, data: Json) -> Gamble:
        terms = (items(term, 2) for term in items(data))
        return [(number(coefficient), self.worlds.event(event)) for coefficient, event in terms]

    def sentence(self, data: Json) -> list[Assessment]:
        assessments = []
        for entry in items(data):
            gamble, given, relation, bound = fields(entry, "gamble", "given", "relation", "bound")
            require(label(relation) in NEGATIONS, "a relation is unknown")
            condition = self.worlds.event(given)
            assessments.append(
                Assessment(self.gamble(gamble), condition, relation, number(bound), len(self.steps))
            )
        require(assessments, "a sentence is empty")
        return assessments

    def expectation_text(self, gamble: Gamble, given: Event) -> str:
        bar = "" if given == TRUE else f" | {self.worlds.text(given)}"
        if len(gamble) == 1 and gamble[0][0] == 1:
            return f"P({self.worlds.text(gamble[0][1])}{bar})"
        return f"E({' + '.join(f'{show(c)}*[{self.worlds.text(e)}]' for c, e in gamble) or 0}{bar})"

    def text(self, sentence: list[Assessment]) -> str:
        return ", ".join(
            f"{self.expectation_text(a.gamble, a.given)} {a.relation} {show(a.bound)}" for a in sentence
        )

    def when(self, line: int) -> str:
        """Tell a sentence from the same one on the other side of a step."""
        return f" (after {self.sentences[line][0].stage} of the steps)" if self.steps else ""

    def positive(self, event: Event) -> Assessment:
        """Say that `event` has mass after the last step."""
        return Assessment([(Fraction(1), event)], TRUE, ">", Fraction(0), len(self.steps))

    def pulled(self, stage: int, event: Event) -> Table:
        """Return how much of each world's mass lies in `event` after `stage` steps."""
        if (stage, event) not in self.tables:
            table = self.worlds.table(event)
            for step in reversed(self.steps[:stage]):
                table = step.pull(table)
            self.tables[stage, event] = table
        return self.tables[stage, event]

    def derive(self, goal: Form, premises: list[Assessment], data: Json) -> list[Assessment]:
        """Check that `goal` is nowhere below a combination of the premises. Return those that it uses."""
        total: dict[tuple[int, Event], Fraction] = {}
        terms, used = list(goal), []
        for premise, multiplier in zip(premises, items(data, len(premises)), strict=True):
            if multiplier != "0":
                weight = number(multiplier)
                require(weight > 0 or premise.relation == "=", "an inequality has a negative multiplier")
                terms += [(-weight * c, stage, event) for c, stage, event in premise.form]
                used.append(premise)
        for coefficient, stage, event in terms:
            total[stage, event] = total.get((stage, event), 0) + coefficient
        require(
            self.worlds.never_negative((c, self.pulled(*key)) for key, c in total.items()),
            "the multipliers fail in some world",
        )
        return used

    def refute(self, premises: list[Assessment], multipliers: Json) -> None:
        """Check that no distribution meets the premises: they add up to 0 > 0."""
        used = self.derive([], premises, multipliers)
        require(any(premise.strict for premise in used), "a refutation uses no strict inequality")

    def statement(self, conclusion: str) -> str:
        lines = [
            f"{f'variable {quoted(name)}:' if name else 'outcomes'} {' '.join(map(quoted, values))}"
            for name, values in zip(self.worlds.names, self.worlds.values, strict=True)
        ]
        if all(self.worlds.names) and all(values == ["1", "0"] for values in self.worlds.values):
            lines = [" ".join(["atoms", *map(quoted, self.worlds.names)])]
        lines += [f"fact {self.worlds.text(fact)}" for fact in self.worlds.facts] + self.lines
        return "\n".join(["given", *(f"  {line}" for line in lines), conclusion])


def check_end(
    problem: Problem, premises: list[Assessment], end: Assessment, is_open: bool, evidence: Json
) -> None:
    """Check that `end` holds wherever the premises do, that no better bound does, and whether it is attained."""
    multipliers, witness, *member = fields(evidence, "multipliers", "witness", *["member"] * is_open)
    used = problem.derive(end.form, premises, multipliers)
    limit = Witness(problem, witness)
    limit.must_meet([problem.positive(end.given), end._replace(relation="=")])
    if not is_open:
        limit.must_meet(premises)
        return
    # Mixtures of the member and the witness lie in the set, and come as near the end as we like.
    limit.must_meet(a._replace(relation=a.relation + "=") if a.strict else a for a in premises)
    Witness(problem, member[0]).must_meet(premises)
    require(any(premise.strict for premise in used), "an open end uses no strict inequality")


def interval(problem: Problem, conclusion: Json) -> tuple[list[tuple[Assessment, bool]], str]:
    """Return each end of some bounds, with whether it is open, and what they say."""
    names = ("kind", "gamble", "given", "lower", "upper", "lower_open", "upper_open")
    _, terms, condition, lower, upper, lower_open, upper_open = fields(conclusion, *names)
    gamble, given, stage = problem.gamble(terms), problem.worlds.event(condition), len(problem.steps)
    ends = [
        (Assessment(gamble, given, ">=", number(lower), stage), flag(lower_open)),
        (Assessment(gamble, given, "<=", number(upper), stage), flag(upper_open)),
    ]
    values = f"{'[('[lower_open]}{lower}, {upper}{'])'[upper_open]}"
    return ends, f"{problem.expectation_text(gamble, given)} are exactly {values}"


def check_bounds(problem: Problem, conclusion: Json, evidence: Json) -> str:
    ends, statement = interval(problem, conclusion)
    for (end, is_open), side in zip(ends, fields(evidence, "lower", "upper"), strict=True):
        check_end(problem, problem.assessments, end, is_open, side)
    return f"the values of {statement}"


def member(problem: Problem, evidence: Json) -> Witness:
    witness = Witness(problem, *fields(evidence, "witness"))
    witness.must_meet([*problem.assessments, problem.positive(TRUE)])
    require(
        all(each.holds(witness) for each in problem.polynomials), "a witness breaks a polynomial sentence"
    )
    return witness


def check_consistent(problem: Problem, conclusion: Json, evidence: Json) -> str:
    fields(conclusion, "kind")
    member(problem, evidence)
    return "some distribution is left"


def check_inconsistent(problem: Problem, conclusion: Json, evidence: Json) -> str:
    conflict = items(fields(conclusion, "kind", "conflict")[1])
    require(
        all(type(line) is int and line in problem.sentences for line in conflict), "a conflict is no sentence"
    )
    require(len(set(conflict)) == len(conflict), "a conflict has a sentence twice")
    multipliers, witnesses = fields(evidence, "multipliers", "without")

    def premises(left_out: int | None) -> list[Assessment]:
        kept = (a for line in conflict if line != left_out for a in problem.sentences[line])
        return [*kept, problem.positive(TRUE)]

    problem.refute(premises(None), multipliers)
    for line, witness in zip(conflict, items(witnesses, len(conflict)), strict=True):
        Witness(problem, witness).must_meet(premises(line))
    listed = (
        "; ".join(f"{problem.lines[line]}{problem.when(line)}" for line in conflict) or "no sentence at all"
    )
    return f"no distribution is left, and a minimal conflict is: {listed}"


def check_sentence(problem: Problem, conclusion: Json, evidence: Json) -> str:
    if "polynomial" in conclusion:
        kind, data, value = fields(conclusion, "kind", "polynomial", "value")
        polynomial = Polynomial(problem, data)
        require(flag(value) == (kind == "possible"), "no witness can show this")
        require(
            polynomial.holds(member(problem, evidence)) == value, "the witness does not settle the sentence"
        )
        return (
            f"{'some' if value else 'not every'} distribution in which it has a value has {polynomial.text}"
        )
    kind, data, value = fields(conclusion, "kind", "sentence", "value")
    sentence = problem.sentence(data)
    conditions = [problem.positive(assessment.given) for assessment in sentence]
    if flag(value) == (kind == "possible"):
        witness = member(problem, evidence)
        witness.must_meet(conditions)
        require(all(map(witness.meets, sentence)) == value, "the witness does not settle the sentence")
    else:
        denials = [[a._replace(relation=other)] for a in sentence for other in NEGATIONS[a.relation]]
        cases = denials if value else [sentence]
        refutations = items(fields(evidence, "refutations")[0], len(cases))
        for case, multipliers in zip(cases, refutations, strict=True):
            problem.refute([*problem.assessments, *conditions, *case], multipliers)
    which = ("every" if value else "not every") if kind == "entails" else ("some" if value else "no")
    where = " in which its conditions are possible" if any(a.given != TRUE for a in sentence) else ""
    return f"{which} distribution{where} has {problem.text(sentence)}"


class Defaults:
    """A problem's defaults, numbered from 0. A default's condition is that of its first assessment."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.all = problem, [problem.sentences[position] for position in problem.defaults]

    def some(self, data: Json, among: Container[int]) -> list[int]:
        require(all(type(i) is int and i in among for i in items(data)), "a default is out of place")
        require(len(set(data)) == len(data), "a default is listed twice")
        return list(data)

    def text(self, chosen: Iterable[int]) -> str:
        return "; ".join(self.problem.text(self.all[i]) for i in chosen)

    def certain(self, event: Event, stage: int) -> list[Assessment]:
        one = Fraction(1)
        return [
            Assessment([(one, event)], TRUE, "=", one, stage),
            Assessment([(one, TRUE)], TRUE, ">", Fraction(0), stage),
        ]

    def verifying(self, chosen: list[int], evidence: Json) -> Iterable[tuple[list[Assessment], Json]]:
        """Pair each different condition of some defaults, as a certainty, with its evidence."""
        conditions = dict.fromkeys(self.all[i][0].given for i in chosen)
        return zip((self.certain(c, 0) for c in conditions), items(evidence, len(conditions)), strict=True)

    def conflict(self, data: Json, among: Container[int], others: list[Assessment]) -> list[int]:
        """Check that some of the defaults cannot hold with `others`, and return them."""
        listed, multipliers = fields(data, "defaults", "multipliers")
        chosen = self.some(listed, among)
        self.problem.refute([*(a for i in chosen for a in self.all[i]), *others], multipliers)
        return chosen

    def partition(self, data: Json, evidence: Json) -> list[list[int]]:
        """Check that each layer is tolerated by what is left, and that none of it was a layer earlier."""
        layers: list[list[int]] = []
        left = before = set(range(len(self.all)))
        for listed, proofs in zip(items(data), items(evidence, len(data)), strict=True):
            layer, premises = self.some(listed, left), [a for i in left for a in self.all[i]]
            require(layer, "a layer is empty")
            for certainty, proof in self.verifying(layer, proofs):
                witness, *earlier = fields(proof, "witness", *["conflict"] * bool(layers))
                Witness(self.problem, witness).must_meet([*certainty, *premises])
                if layers:
                    self.conflict(earlier[0], before, certainty)
            layers.append(layer)
            left, before = left.difference(layer), left
        require(not left, "a default is in no layer")
        return layers


def check_partition(problem: Problem, conclusion: Json, evidence: Json) -> str:
    defaults = Defaults(problem)
    layers = defaults.partition(fields(conclusion, "kind", "layers")[1], *fields(evidence, "layers"))
    listed = (f"  {rank}: {defaults.text(layer)}" for rank, layer in enumerate(layers))
    return "\n".join([f"the z-partition of the defaults has {len(layers)} layers, lowest first", *listed])


def check_no_partition(problem: Problem, conclusion: Json, evidence: Json) -> str:
    defaults = Defaults(problem)
    stuck = defaults.some(fields(conclusion, "kind", "defaults")[1], range(len(defaults.all)))
    require(stuck, "no default is named")
    for certainty, proof in defaults.verifying(stuck, *fields(evidence, "conflicts")):
        defaults.conflict(proof, stuck, certainty)
    return (
        f"there is no z-partition, since these defaults tolerate none of themselves: {defaults.text(stuck)}"
    )


def must_cost(conflicts: list[list[int]], weights: dict[int, int], least: int) -> None:
    """Check that overriding a default of each conflict costs at least so much."""
    names = sorted({i for conflict in conflicts for i in conflict})
    overridden = {i: ["in", str(i), ["1"]] for i in names}
    choices = Worlds(
        [{"name": str(i), "values": ["1", "0"]} for i in names],
        [["or", *(overridden[i] for i in conflict)] for conflict in conflicts],
    )
    costs = [(Fraction(weights[i]), choices.table(choices.event(overridden[i]))) for i in names]
    require(
        choices.never_negative([*costs, (Fraction(-least), choices.table(TRUE))]),
        "the conflicts leave a choice of defaults that is not accounted for",
    )


def check_lex(problem: Problem, conclusion: Json, evidence: Json) -> str:
    defaults, (ends, statement) = Defaults(problem), interval(problem, conclusion)
    layers, proofs, refutations, *sides = fields(
        evidence, "partition", "layers", "conflicts", "lower", "upper"
    )
    # A default outweighs all those of the layers below it together.
    weights: dict[int, int] = {}
    for layer in defaults.partition(layers, proofs):
        weights |= dict.fromkeys(layer, sum(weights.values()) + 1)
    certainty = defaults.certain(ends[0][0].given, len(problem.steps))

    def without(overridden: Iterable[int]) -> list[Assessment]:
        lines = {problem.defaults[i] for i in overridden}
        return [a for line, sentence in problem.sentences.items() if line not in lines for a in sentence]

    fixed = [*without(weights), *certainty]
    conflicts = [defaults.conflict(proof, weights, fixed) for proof in items(refutations)]
    for (end, is_open), side in zip(ends, sides, strict=True):
        listed, bound, rivals = fields(side, "overridden", "bound", "conflicts")
        cost = sum(weights[i] for i in defaults.some(listed, weights))
        must_cost(conflicts, weights, cost)
        check_end(problem, [*without(listed), certainty[0]], end, is_open, bound)
        beyond = end._replace(relation=NEGATIONS[end.relation][0] + "=" * is_open)
        further = [defaults.conflict(proof, weights, [*fixed, beyond]) for proof in items(rivals)]
        must_cost(conflicts + further, weights, cost + 1)
    # Tied choices may leave a gap, so not every value between the bounds need be taken.
    return f"over the lex-minimal of the models that are certain of the condition, the tight bounds of {statement}"


CHECKS = {
    "bounds": check_bounds,
    "consistent": check_consistent,
    "inconsistent": check_inconsistent,
    "entails": check_sentence,
    "possible": check_sentence,
    "z-partition": check_partition,
    "no z-partition": check_no_partition,
    "lex": check_lex,
}


def digest(certificate: Json) -> str:
    """Hash all else in a certificate. This catches edits that leave a valid proof of something else."""
    content = {key: value for key, value in certificate.items() if key != "digest"}
    return hashlib.sha256(json.dumps(content, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def verify(certificate: Json) -> str:
    """Return the statement that a certificate proves, or raise `Rejected`."""
    names = ("format", "version", "problem", "conclusion", "evidence", "digest")
    form, version, problem, conclusion, evidence, seal = fields(certificate, *names)
    require(form == FORMAT, "this is not a certificate")
    require(type(version) is int and version == VERSION, "the version is unknown to this checker")
    require(type(conclusion) is dict and label(conclusion.get("kind")) in CHECKS, "the conclusion is unknown")
    try:
        stated = Problem(problem)
        allowed = not stated.polynomials or conclusion["kind"] in ("consistent", "possible", "entails")
        require(allowed, "this conclusion cannot be checked under polynomial sentences")
        statement = stated.statement(CHECKS[conclusion["kind"]](stated, conclusion, evidence))
        require(seal == digest(certificate), "the certificate was altered after it was made")
    except RecursionError:
        raise TooLarge("an event is nested too deeply") from None
    except MemoryError:
        raise TooLarge("there is not enough memory") from None
    return statement


def without_repeats(pairs: list[tuple[str, Json]]) -> Json:
    require(len(dict(pairs)) == len(pairs), "a field is given twice")
    return dict(pairs)


def main(paths: Sequence[str]) -> int:
    """Check each file. Return 0 if all are accepted, 2 if one cannot be read as JSON, else 1."""
    status = 0 if paths else 2
    if not paths:
        print("usage: python verify.py CERTIFICATE...", file=sys.stderr)
    for path in paths:
        name = path if path.isprintable() else ascii(path)
        try:
            with open(path, "rb") as file:
                data = file.read(MAX_BYTES + 1)
            require(len(data) <= MAX_BYTES, "the file is too large")
            certificate = json.loads(data, object_pairs_hook=without_repeats)
            print(f"{name}: accepted\n{verify(certificate)}\n")
        except (Rejected, MemoryError) as reason:
            print(f"{name}: REJECTED: {str(reason) or 'there is not enough memory'}\n")
            status = max(status, 1)
        except (OSError, ValueError, RecursionError) as error:
            where = f"{getattr(error, 'lineno', 1)}:{getattr(error, 'colno', 1)}"
            print(
                f"{name}:{where}: error: {getattr(error, 'strerror', f'this is not JSON: {error}')}",
                file=sys.stderr,
            )
            print("  fix: name a file written by 'exact run --certificates DIR'", file=sys.stderr)
            status = 2
    return status


if __name__ == "__main__":
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    sys.exit(main(sys.argv[1:]))
