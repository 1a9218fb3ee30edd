"""Arithmetic on gambles and their expectations, for as long as it stays linear and within the limits."""

from fractions import Fraction
from typing import NamedTuple

from exact.core.errors import InputError
from exact.core.numbers import MAX_BITS, require_summable, too_long
from exact.logic.formulas import MIRROR, ONE, TRUE, Assessment, Event, Gamble, gathered, joined
from exact.logic.parameters import Varying
from exact.logic.syntax import Node

# The parts of an event or a gamble, with its definitions written out.
MAX_SIZE = 200_000
MAX_PRODUCT_TERMS = 20_000


class Linear(NamedTuple):
    """A gamble, or inside a sentence the expectation of one. A number has no condition."""

    gamble: Gamble
    given: Event | None = None

    @classmethod
    def of(cls, number: Fraction) -> Linear:
        return cls(gathered([(number, TRUE)]))

    @property
    def constant(self) -> Fraction | None:
        if self.given is not None or any(event != TRUE for _, event in self.gamble):
            return None
        return self.gamble[0][0] if self.gamble else Fraction(0)

    def times(self, factor: Fraction | int) -> Linear:
        return Linear(gathered((factor * c, event) for c, event in self.gamble), self.given)


class NotLinear(InputError):
    """Where a sentence may be polynomial, this is caught."""


def not_linear(node: Node, what: str) -> NotLinear:
    return NotLinear(
        node.location,
        f"{what} is not linear, and here a sentence must be",
        "compare sums of probabilities that share one condition, and join sentences only with 'and'",
    )


def added(terms: list[Linear], node: Node) -> Linear:
    return _short(_sum(terms, node), node)


def multiplied(left: Linear, right: Linear, node: Node, in_sentence: bool) -> Linear:
    if right.constant is not None:
        return _short(left.times(right.constant), node)
    if left.constant is not None:
        return _short(right.times(left.constant), node)
    if in_sentence:
        raise not_linear(node, "a product of probabilities")
    if len(left.gamble) * len(right.gamble) > MAX_PRODUCT_TERMS:
        raise node.error("multiplied out, this gamble has too many terms", "simplify it")
    terms = ((c * d, joined("and", (a, b))) for c, a in left.gamble for d, b in right.gamble)
    return _short(Linear(gathered(terms)), node)


def reciprocal(divisor: Linear, node: Node, in_sentence: bool) -> Linear:
    if divisor.constant is None and in_sentence:
        raise not_linear(node, "a ratio of probabilities")
    if not divisor.constant:
        raise node.error("this divides by zero, or by what may be zero", "divide by another number")
    return Linear.of(1 / divisor.constant)


def raised(base: Linear, count: int, node: Node) -> Linear:
    """Return a number or a gamble to a power that is not negative."""
    if type(value := base.constant) is Fraction:
        if (_bits(value) - 1) * count > MAX_BITS:
            raise too_long(node.location)
        return Linear.of(value**count)
    power = Linear.of(ONE)
    for _ in range(count):
        power = multiplied(power, base, node, in_sentence=False)
    return power


def compared(left: Linear, relation: str, right: Linear, node: Node) -> Assessment:
    if relation == "!=":
        raise not_linear(node, "'!=' between probabilities")
    if left.constant is not None and right.constant is None:
        left, relation, right = right, MIRROR[relation], left
    if right.constant is not None:
        return Assessment(left.gamble, left.given or TRUE, relation, right.constant)
    difference = _sum([left, right.times(-1)], node)
    return Assessment(difference.gamble, difference.given or TRUE, relation, Fraction(0))


def _sum(terms: list[Linear], node: Node) -> Linear:
    conditions = {term.given for term in terms} - {None}
    if len(conditions) > 1:
        raise not_linear(node, "a sentence that mixes different conditions")
    require_summable((c for term in terms for c, _ in term.gamble), node.location)
    if len(terms) > 8 and any(isinstance(c, Varying) for term in terms for c, _ in term.gamble):
        # By halves, so that a function that grows too long is refused before it takes long to add.
        middle = len(terms) // 2
        terms = [added(terms[:middle], node), added(terms[middle:], node)]
    return Linear(gathered(t for term in terms for t in term.gamble), next(iter(conditions), None))


def _bits(number: Fraction) -> int:
    return max(abs(number.numerator), number.denominator).bit_length()


def _short(linear: Linear, node: Node) -> Linear:
    for c, _ in linear.gamble:
        # The test of the type is only for speed: Varying is an abstract class.
        if type(c) is not Fraction and isinstance(c, Varying):
            if c.too_long:
                raise node.error("multiplied out, this function of the parameters is too long", "simplify it")
        elif _bits(c) > MAX_BITS:
            raise too_long(node.location)
    if sum(event.size for _, event in linear.gamble) > MAX_SIZE:
        raise node.error(f"written out, this gamble has over {MAX_SIZE:,} parts", "simplify it")
    return linear
