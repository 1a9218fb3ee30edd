"""Reads sentences and quantities that need not be linear, and spells out independence."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import product
from math import prod

from exact.core.errors import InputError
from exact.logic.formulas import (
    TRUE,
    Event,
    Gamble,
    Independence,
    Polynomial,
    Sentence,
    alternatives,
    indicator,
    joined,
)
from exact.logic.grid import Grid
from exact.logic.linear import NotLinear
from exact.logic.meaning import Meaning
from exact.logic.polynomials import ZERO, Term, constant
from exact.logic.syntax import CONNECTIVES, MAX_DEPTH, Node, comparisons

MAX_TERMS = 100_000
MAX_EQUATIONS = 5000


def read_sentence(meaning: Meaning, node: Node) -> Sentence | Polynomial:
    try:
        return meaning.sentence(node)
    except NotLinear:
        return Polynomial(_limited(_formula(meaning, node), node), node.location)


def read_quantity(meaning: Meaning, node: Node) -> Term:
    """Return an `E` term if the quantity is linear."""
    try:
        return expected(*meaning.expectation(node))
    except NotLinear:
        return _limited(_quantity(meaning, node), node)


def expected(gamble: Gamble, given: Event = TRUE) -> Term:
    return Term("E", (), (gamble, given))


def _limited(term: Term, node: Node) -> Term:
    # A power repeats one object, so each is visited once a level, with its number of copies.
    level, count, depth = {id(term): (term, 1)}, 1, 0
    while level:
        if count > MAX_TERMS or depth > MAX_DEPTH:
            problem = f"written out, this has over {MAX_TERMS:,} terms or is nested over {MAX_DEPTH} deep"
            raise node.error(problem, "simplify it")
        above, level, depth = level, {}, depth + 1
        for part, copies in above.values():
            count += copies * len(part.parts)
            for each in part.parts:
                level[id(each)] = each, copies + level.get(id(each), (each, 0))[1]
    return term


def _formula(meaning: Meaning, node: Node) -> Term:
    if node.kind == "presupposing":
        return _formula(meaning, node.parts[0])
    if node.kind in ("true", "false"):
        return Term("and" if node.kind == "true" else "or")
    if node.kind in CONNECTIVES:
        parts = tuple(_formula(meaning, part) for part in node.parts)
        if node.kind in ("and", "or", "not"):
            return Term(node.kind, parts)
        return reduce(lambda right, left: Term(node.kind, (left, right)), parts[::-1])
    if not (tests := comparisons(node)):
        raise node.error("this part of the sentence compares nothing", "write one such as P(a) >= 0.5")
    parts = tuple(
        Term(sign, (_quantity(meaning, left), _quantity(meaning, right))) for left, sign, right in tests
    )
    return parts[0] if len(parts) == 1 else Term("and", parts)


def _quantity(meaning: Meaning, node: Node) -> Term:
    try:
        linear = meaning.linear(node)
        return (
            expected(linear.gamble, linear.given or TRUE)
            if linear.constant is None
            else constant(linear.constant)
        )
    except NotLinear:
        first, *rest = (_quantity(meaning, part) for part in node.parts[::2])
    if node.kind in ("minus", "percent"):
        return _times(constant(-1), first) if node.kind == "minus" else Term("/", (first, constant(100)))
    if node.kind == "power":
        count = meaning.exponent(node.parts[2])
        # Even a zeroth power presupposes its base's conditions.
        power = Term("*", (first,) * abs(count)) if count else Term("+", (_times(ZERO, first), constant(1)))
        return _limited(power if count >= 0 else Term("/", (constant(1), power)), node)
    pairs = list(zip(node.parts[1::2], rest, strict=True))
    if node.kind == "sum":
        return Term(
            "+", (first, *(term if sign.kind == "+" else _times(constant(-1), term) for sign, term in pairs))
        )
    for sign, term in pairs:
        if sign.kind == "/" and term == ZERO:
            raise sign.error("this divides by zero", "divide by another number")
        first = _times(first, term) if sign.kind == "*" else Term("/", (first, term))
    return first


def _times(*factors: Term) -> Term:
    return Term(
        "*", tuple(x for factor in factors for x in (factor.parts if factor.operator == "*" else [factor]))
    )


def presupposed(term: Term) -> Term:
    """Say that each condition in a term is possible, and that no divisor is zero."""
    conditions = (each.value[1] for each in term.walk() if each.operator == "E" and each.value[1] != TRUE)
    divisors = (each.parts[1] for each in term.walk() if each.operator == "/")
    positive = (Term(">", (expected(indicator(condition)), ZERO)) for condition in conditions)
    nonzero = (Term("!=", (divisor, ZERO)) for divisor in divisors if divisor.operator != "number")
    return Term("and", tuple(dict.fromkeys((*positive, *nonzero))))


def formula_of(line: Polynomial | Independence, grid: Grid) -> Term:
    """Return all that a line says, with what it presupposes."""
    if isinstance(line, Polynomial):
        return Term("and", (*presupposed(line.formula).parts, line.formula))
    sizes = [prod(grid.shape[grid.axes[name]] for name in group) for group in (*line.groups, line.given)]
    if prod(sizes) > MAX_EQUATIONS:
        problem = f"this independence takes over {MAX_EQUATIONS:,} equations"
        raise InputError(line.location, problem, "state each sentence about one group, before any step")
    return Term("and", tuple(_equations(line, grid)))


def _equations(line: Independence, grid: Grid) -> Iterator[Term]:
    """Each group is independent of those before it together, if that is so of a basis of their events."""

    def basis(names: Sequence[str]) -> list[Event]:
        variables = (grid.variables[grid.axes[name]] for name in names)
        options = ([TRUE, *alternatives(variable)[:-1]] for variable in variables)
        return [joined("and", chosen) for chosen in product(*options)][1:]

    def chance(*events: Event) -> Term:
        return expected(indicator(joined("and", events)))

    given = (grid.variables[grid.axes[name]] for name in line.given)
    for cell in product(*map(alternatives, given)):
        within, earlier = joined("and", (*cell, line.within)), line.groups[0]
        for group in line.groups[1:]:
            for first, second in product(basis(earlier), basis(group)):
                both = chance(first, second, within)
                left = both if within == TRUE else Term("*", (both, chance(within)))
                yield Term("=", (left, Term("*", (chance(first, within), chance(second, within)))))
            earlier += group
