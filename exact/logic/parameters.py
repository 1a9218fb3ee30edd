"""Parameters, and the numbers that depend on them."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple, NoReturn

from exact.core.errors import InputError
from exact.core.numbers import Symbolic, written
from exact.logic.formulas import About, Assertion, Gamble, Hull, Masses, Polynomial, Sentence
from exact.logic.polynomials import Term


class Parameter(NamedTuple):
    """A name for any real number in a range."""

    name: str
    low: Fraction
    high: Fraction
    low_open: bool = False
    high_open: bool = False

    def __str__(self) -> str:
        opening, closing = "(" if self.low_open else "[", ")" if self.high_open else "]"
        return f"{self.name} in {opening}{written(self.low)}, {written(self.high)}{closing}"


class NeedsNumber(InputError):
    """Something that takes only fixed numbers has met a parameter."""


class Varying(Symbolic):
    """A number that depends on parameters. It adds and multiplies as a Fraction does, but has no order."""

    parameters: tuple[Parameter, ...]

    @property
    @abstractmethod
    def too_long(self) -> bool:
        """Whether its degree, its terms or its digits are past the limits."""

    @abstractmethod
    def where(self, relation: str) -> str | None:
        """Name some values in the parameters' ranges at which this is `=` or `<` zero, if there are any."""

    def refuse(self, *_: object) -> NoReturn:
        names = " and ".join(parameter.name for parameter in self.parameters)
        cause = "is a parameter" if str(self) == names else f"depends on {names}"
        raise NeedsNumber(None, f"this needs a fixed number, and {self} {cause}", "write a number")

    __lt__ = __le__ = __gt__ = __ge__ = __abs__ = __float__ = refuse
    numerator = denominator = property(refuse)

    @staticmethod
    def least(values: Sequence[Any]) -> Any:
        return min(values)


def where_negative(number: Fraction | Varying) -> str | None:
    """Return None if the number is never negative, and otherwise the end of a message that says where it is."""
    if isinstance(number, Varying):
        return (values := number.where("<")) and f" at {values}"
    return "" if number < 0 else None


def parameters_of(numbers: Iterable[object]) -> set[Parameter]:
    return {parameter for x in numbers if isinstance(x, Varying) for parameter in x.parameters}


def with_numbers(line: Assertion, change: Callable[[Any], Any]) -> Assertion:
    """Return the line with each of its numbers changed."""

    def gamble(terms: Gamble) -> Gamble:
        return tuple((change(coefficient), event) for coefficient, event in terms)

    def term(each: Term) -> Term:
        value = (gamble(each.value[0]), each.value[1]) if each.operator == "E" else each.value
        return Term(each.operator, tuple(map(term, each.parts)), value)

    if isinstance(line, Sentence):
        changed = (a._replace(gamble=gamble(a.gamble), bound=change(a.bound)) for a in line.assessments)
        return replace(line, assessments=tuple(changed))
    if isinstance(line, Masses):
        return Masses(tuple(focal._replace(mass=change(focal.mass)) for focal in line.focal))
    if isinstance(line, Hull):
        return replace(line, rows=tuple(tuple(map(change, row)) for row in line.rows))
    if isinstance(line, Polynomial):
        return replace(line, formula=term(line.formula))
    if isinstance(line, About):
        sentence: Any = with_numbers(line.sentence, change)
        return About(line.individual, sentence)
    return line


def parameters_in(*lines: Assertion) -> set[Parameter]:
    numbers: list[object] = []
    for line in lines:
        with_numbers(line, numbers.append)
    return parameters_of(numbers)
