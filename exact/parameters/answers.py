"""Answers that depend on parameters. Each prints as the value that `expect` would take."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from keyword import iskeyword
from typing import Any, NamedTuple, NoReturn

from exact.core.errors import Inconsistent, InputError, NoAnswer, Undefined
from exact.core.numbers import Exact, rational, written
from exact.credal.answers import Answer, Bounds
from exact.logic.parameters import Parameter
from exact.logic.polynomials import COMPARISONS
from exact.solve.quotients import Number, Quotient, span_of, value_at
from exact.solve.roots import Span, point_text

# `number relation 0`
Atom = tuple[Number, str]


def expression(text: str) -> Any:
    """Return what SymPy makes of a string from this module."""
    from sympy import sympify

    read = sympify(text)
    # From the text 'False' it gives Python's, which has no methods.
    return sympify(read) if read is False else read


@cache
def _name(name: str) -> str:
    """SymPy would read `gamma` as a function and `E` as a constant, and `lambda` not at all."""
    if len(name) == 1 and "a" <= name <= "z":
        return name
    plain = name.isascii() and name.isidentifier() and not iskeyword(name)
    return name if plain and type(expression(name)).__name__ == "Symbol" else f"Symbol({name!r})"


def sympy_text(number: Number) -> str:
    return number.text(_name, "**") if isinstance(number, Quotient) else written(number)


def span_text(span: Span, parameter: Parameter) -> str:
    """Write a range so that SymPy reads it."""
    name, low, high = _name(parameter.name), point_text(span.low), point_text(span.high)
    if span.single:
        return f"Eq({name}, {low})"
    return (
        f"({name} {'>' if span.low_open else '>='} {low}) & ({name} {'<' if span.high_open else '<='} {high})"
    )


def value_of(parameter: Parameter, given: Exact) -> Fraction:
    if not span_of(parameter).has(value := rational(given)):
        raise InputError(None, f"{written(value)} is outside the range: {parameter}", "give a value in it")
    return value


def no_answer(reason: str, where: str) -> NoAnswer:
    if reason == "inconsistent":
        return Inconsistent(f"no distribution satisfies the sentences, {where}")
    return Undefined(f"the condition or an observation is impossible, {where}")


class Piece(NamedTuple):
    """The bounds on one part of a parameter's range. `where`, `lower` and `upper` are SymPy's expressions."""

    parameter: Parameter
    span: Span
    # The lower and upper bound, each a Fraction or a Quotient; or none, for the `reason` given.
    ends: tuple[Number, ...]
    lower_open: bool = False
    upper_open: bool = False
    reason: str | None = None

    @property
    def where(self) -> Any:
        return expression(span_text(self.span, self.parameter))

    @property
    def lower(self) -> Any:
        return expression(sympy_text(self.ends[0])) if self.ends else None

    @property
    def upper(self) -> Any:
        return expression(sympy_text(self.ends[1])) if self.ends else None

    @property
    def value_text(self) -> str:
        return self.reason or str(Bounds(self.ends[0], self.ends[1], self.lower_open, self.upper_open))

    def __str__(self) -> str:
        return f"{self.value_text} if {self.span.text(self.parameter.name)}"


@dataclass(frozen=True, eq=False, repr=False)
class Piecewise(Answer):
    """Tight bounds for every value of one parameter. The pieces are in order, and cover its range once."""

    parameter: Parameter
    pieces: tuple[Piece, ...]

    def at(self, value: Exact) -> Bounds:
        """Return the bounds at one value, or raise `Inconsistent` or `Undefined` as the plain query does."""
        name, number = self.parameter.name, value_of(self.parameter, value)
        piece = next(piece for piece in self.pieces if piece.span.has(number))
        if piece.reason:
            raise no_answer(piece.reason, f"at {name} = {written(number)}")
        lower, upper = (value_at(end, {name: number}) for end in piece.ends)
        return Bounds(lower, upper, piece.lower_open, piece.upper_open)

    @property
    def lower(self) -> NoReturn:
        problem = f"this needs fixed bounds, and they depend on the parameter {self.parameter.name}"
        raise InputError(None, problem, "use .at(value), or the .lower and .upper of each of the .pieces")

    upper = lower

    def __iter__(self) -> Iterator[Piece]:
        return iter(self.pieces)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Piecewise) and self.pieces == other.pieces

    def __hash__(self) -> int:
        return hash(self.pieces)

    def __str__(self) -> str:
        return self.pieces[0].value_text if len(self.pieces) == 1 else ", ".join(map(str, self.pieces))


@dataclass(frozen=True, eq=False, repr=False)
class Condition(Answer):
    """The values of the parameters at which something holds. `formula` is SymPy's expression for them.

    With one parameter, they are the `spans`. With several, they are those in range that meet one of the `cases`.
    """

    parameters: tuple[Parameter, ...]
    spans: tuple[Span, ...] = ()
    cases: tuple[tuple[Atom, ...], ...] = ()

    @property
    def never(self) -> bool:
        return not (self.spans or self.cases)

    @property
    def always(self) -> bool:
        return self.cases == ((),) or self.spans == (span_of(self.parameters[0]),)

    def at(self, *values: Exact, **named: Exact) -> bool:
        """Tell whether it holds at these values, given by name or in the order of `parameters`."""
        given: Mapping[str, Exact] = {
            p.name: x for p, x in zip(self.parameters, values, strict=False)
        } | named
        if missing := [p.name for p in self.parameters if p.name not in given]:
            raise InputError(None, f"there is no value for {missing[0]}", f'pass, say, {missing[0]}="1/10"')
        point = {p.name: value_of(p, given[p.name]) for p in self.parameters}
        return any(span.has(point[self.parameters[0].name]) for span in self.spans) or any(
            all(COMPARISONS[relation](value_at(number, point), 0) for number, relation in case)
            for case in self.cases
        )

    @property
    def sympy_text(self) -> str:
        def atom(left: str, relation: str, right: str) -> str:
            word = {"=": "Eq", "!=": "Ne"}.get(relation)
            return f"{word}({left}, {right})" if word else f"({left} {relation} {right})"

        ranges = [span_text(span_of(parameter), parameter) for parameter in self.parameters]
        cases = [span_text(span, self.parameters[0]) for span in self.spans] + [
            " & ".join([*(atom(*_sides(each, sympy_text)) for each in case), *ranges]) for case in self.cases
        ]
        return " | ".join(f"({case})" if len(cases) > 1 else case for case in cases) or "False"

    @property
    def formula(self) -> Any:
        return expression(self.sympy_text)

    def __bool__(self) -> bool:
        raise TypeError("a condition is not true or false: use .always, .never or .at(value)")

    def __str__(self) -> str:
        cases = [span.text(self.parameters[0].name) for span in self.spans] + [
            " and ".join(" ".join(_sides(each, written)) for each in case) or "true" for case in self.cases
        ]
        return " or ".join(cases) or "false"


def _sides(atom: Atom, write: Callable[[Number], str]) -> tuple[str, str, str]:
    """Put the constant term on the right."""
    number, relation = atom
    constant = value_at(number, {parameter.name: Fraction(0) for parameter in number.parameters})
    return write(number - constant), relation, write(-constant)
