"""Gives a parsed expression its type: an event, a gamble or a sentence."""

from collections.abc import Container, Mapping
from fractions import Fraction
from functools import reduce

from exact.core.errors import InputError, some_of, suggestion
from exact.core.numbers import decimal, written
from exact.logic.formulas import (
    FALSE,
    MIRROR,
    TRUE,
    Assessment,
    Event,
    Gamble,
    Role,
    Sentence,
    Variable,
    alternatives,
    counts_neighbours,
    gathered,
    indicator,
    joined,
    negation,
    probability,
    restricted,
    takes,
)
from exact.logic.grid import Grid
from exact.logic.linear import MAX_SIZE, Linear, added, compared, multiplied, not_linear, raised, reciprocal
from exact.logic.numeric import Numeric, respelt, side
from exact.logic.ontology import CONSTANTS, EMPTY, MAX_COUNT
from exact.logic.parameters import Parameter, Varying, parameters_of
from exact.logic.syntax import CONNECTIVES, LEAVES, MAX_DEPTH, Node, comparisons
from exact.logic.writing import name_text, value_text

MAX_EXPONENT = 100
MAX_FACTORS = 1000
_ARITHMETIC = ("number", "percent", "minus", "sum", "product", "power")


def _limited(event: Event, node: Node) -> Event:
    if event.size > MAX_SIZE or event.depth > MAX_DEPTH:
        raise node.error(
            f"written out, this event has over {MAX_SIZE:,} parts or is nested over {MAX_DEPTH} deep",
            "simplify it, or the definitions that it uses",
        )
    return event


class Meaning:
    """Resolves names against some variables and definitions."""

    def __init__(self, grid: Grid, definitions: Mapping[str, Event | Gamble], poles: bool = False) -> None:
        # With `poles`, a divisor may be zero at some values of the parameters.
        self.grid, self.definitions, self.poles = grid, definitions, poles
        self.variables = grid.remember("by name", lambda: {each.name: each for each in grid.variables})
        self.outcomes = grid.positions[grid.axes[""]] if "" in grid.axes else {}

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        """A parameter is defined as a constant gamble, whose value is its own symbol."""
        gambles = (each for each in self.definitions.values() if isinstance(each, tuple))
        return tuple(
            dict.fromkeys(p for gamble in gambles for p in sorted(parameters_of(c for c, _ in gamble)))
        )

    def definition(self, node: Node) -> Event | Gamble:
        if node.kind == "name" and node.text in self.definitions:
            return self.definitions[node.text]
        return self.gamble(node) if node.kind in (*_ARITHMETIC, "indicator", "row") else self.event(node)

    def event(self, node: Node) -> Event:
        if node.kind in CONNECTIVES:
            parts = [self.event(part) for part in node.parts]
            if node.kind == "not":
                return _limited(negation(parts[0]), node)
            if node.kind in ("->", "<->"):
                return reduce(
                    lambda right, left: _limited(Event(node.kind, (left, right)), node), parts[::-1]
                )
            return _limited(joined(node.kind, parts), node)
        if node.kind in ("true", "false"):
            return TRUE if node.kind == "true" else FALSE
        if _is_value(node):
            return self._named(node)
        if node.kind == "restriction":
            return _limited(self._restriction(node), node)
        if node.kind == "set":
            if self.outcomes and all(part.text in self.outcomes for part in node.parts):
                return takes(self.variables[""], (part.text for part in node.parts))
            return _limited(joined("or", map(self._outcome, node.parts)), node)
        if node.kind == "in" and node.parts[1].kind == "set":
            variable = self.variable(node.parts[0])
            return takes(variable, (self._value(variable, part) for part in node.parts[1].parts))
        if (ranged := self._range(node)) is not None:
            return ranged
        if node.kind == "compare" and len(node.parts) == 3 and node.parts[1].kind in ("=", "!="):
            equal = self._equality(node.parts[0], node.parts[2])
            return equal if node.parts[1].kind == "=" else negation(equal)
        joined_up = "".join(part.text for part in node.parts)
        if node.kind == "sum" and joined_up in self.variables:
            raise node.error(f"{joined_up} reads as arithmetic", f'put the name in quotes: "{joined_up}"')
        raise node.error("expected an event here", "write one such as 'a and not b' or 'door in {1, 2}'")

    def _range(self, node: Node) -> Event | None:
        """Read a comparison of a numeric column with numbers, such as `40 <= age < 60`."""
        tests = comparisons(node)
        if not tests or any(relation in ("=", "!=") for _, relation, _ in tests):
            return None
        events = []
        for left, relation, right in tests:
            if left.kind not in ("name", "text") or left.text in self.definitions:
                left, relation, right = right, MIRROR[relation], left
            if left.kind not in ("name", "text") or not isinstance(variable := self.variable(left), Numeric):
                return None
            number, inside = self.number(right), []
            for value in variable.values:
                signs = side(value, number)
                if signs <= set(relation):
                    inside.append(value)
                elif signs & set(relation):
                    raise right.error(
                        f"the range {value} of '{left.text}' lies on both sides of this",
                        f"compare it by < or >= with a number at which it is cut, or add one: cut {left.text} at ...",
                    )
            events.append(takes(variable, inside) if inside else FALSE)
        return joined("and", events)

    def resolved(self, node: Node, known: Container[str]) -> str:
        """Return the name, among `known`, for which an IRI or a local name of the ontology stands."""
        meant = [name for name in self.grid.ontology.aliases.get(node.text, ()) if name in known]
        if len(meant) > 1:
            raise node.error(
                f"the name '{node.text}' is ambiguous: it may be {some_of(meant)}",
                f"write the whole IRI, as in <{meant[0]}>",
            )
        return meant[0] if meant and node.text not in known else node.text

    def _restriction(self, node: Node) -> Event:
        named, filler, *counted = node.parts
        ontology, count = self.grid.ontology, int(counted[0].text) if counted else 1
        role = Role(self.resolved(named, ontology.roles), named.kind == "inverse")
        if role.name not in ontology.roles:
            fix = suggestion(role.name, ontology.roles, f"declare it first: ObjectProperty: {role.name}")
            raise named.error(f"unknown role '{role.name}'", fix)
        if count > MAX_COUNT:
            raise counted[0].error(f"this count is over {MAX_COUNT:,}", "use a smaller one")
        if counts_neighbours(node.text, count) and not ontology.countable(role):
            raise node.error(
                f"counting along '{role.name}' is undecidable, since it includes a transitive role",
                "use 'some' or 'only', or count along another role",
            )
        return restricted(node.text, role, self.event(filler), count)

    def _named(self, node: Node) -> Event:
        if self.grid.ontology is not EMPTY and node.text not in self.definitions:
            node = node._replace(text=self.resolved(node, self.variables))
            if node.text not in self.variables and node.text in CONSTANTS:
                return CONSTANTS[node.text]
        if node.text in self.variables and node.text:
            variable = self.variables[node.text]
            if not variable.is_atom:
                example = f"{name_text(variable.name)} = {value_text(variable.values[0])}"
                raise node.error(f"'{node.text}' is a variable, not an event", f"write, say, {example}")
            return takes(variable, "1")
        if node.kind == "name" and node.text in self.definitions:
            defined = self.definitions[node.text]
            if not isinstance(defined, Event):
                raise node.error(f"'{node.text}' is a gamble, not an event", f"write E({node.text})")
            return defined
        return self._outcome(node)

    def _outcome(self, node: Node) -> Event:
        if node.text in self.outcomes:
            return takes(self.variables[""], [node.text])
        world = self.grid.find(node.text)
        if world is None:
            raise self._unknown(node)
        return self.grid.event(world)

    def _unknown(self, node: Node) -> InputError:
        for variable in self.variables.values():
            if variable.name and not variable.is_atom and node.text in variable.values:
                return node.error(
                    f"'{node.text}' is a value", f"write {name_text(variable.name)} = {value_text(node.text)}"
                )
        known = [name for name in (*self.variables, *self.outcomes, *self.definitions) if name]
        otherwise = f"declare it, or use one of: {some_of(known)}" if known else "declare it with 'atoms'"
        if node.text in self.grid.ontology.individuals:
            return node.error(f"'{node.text}' is an individual", f"end the query with: for {node.text}")
        if node.text in self.grid.ontology.roles:
            return node.error(f"'{node.text}' is a role", f"write, say: {node.text} some true")
        if node.text in known:
            return node.error(f"'{node.text}' is not an outcome or a world", "join events with 'or'")
        return node.error(f"unknown name '{node.text}'", suggestion(node.text, known, otherwise))

    def variable(self, node: Node) -> Variable:
        if (
            node.kind not in ("name", "text")
            or not node.text
            or node.text in self.definitions
            or node.text in self.outcomes
        ):
            raise node.error("expected a variable here", "name an atom or a variable that is declared")
        if node.text not in self.variables:
            raise self._unknown(node)
        return self.variables[node.text]

    def _value(self, variable: Variable, node: Node) -> str:
        if variable.is_atom and node.kind in ("true", "false"):
            return "1" if node.kind == "true" else "0"
        if not _is_value(node):
            raise node.error(f"expected a value of '{variable.name}'", 'quote a value such as "Asy/Patch"')
        if isinstance(variable, Numeric):
            node = node._replace(text=respelt(node.text, node.location))
        if node.text not in self.grid.positions[self.grid.axes[variable.name]]:
            values = f"its values are {some_of(variable.values)}"
            fix = f"declare it: variable {variable.name}: {node.text} ..." if variable.is_atom else values
            raise node.error(
                f"'{node.text}' is not a value of '{variable.name}'",
                suggestion(node.text, variable.values, fix),
            )
        return node.text

    def _equality(self, left: Node, right: Node) -> Event:
        variable = self.variable(left)
        if right.kind == "name" and right.text in self.variables and right.text not in variable.values:
            other = self.variables[right.text]
            shared = (value for value in variable.values if value in other.values)
            return joined("or", (joined("and", (takes(variable, [x]), takes(other, [x]))) for x in shared))
        return takes(variable, [self._value(variable, right)])

    def gamble(self, node: Node) -> Gamble:
        return self._linear(node, in_sentence=False).gamble

    def number(self, node: Node) -> Fraction:
        value = self.amount(node)
        if isinstance(value, Varying):
            raise node.error("this must be a fixed number, and it depends on a parameter", "write a number")
        return value

    def amount(self, node: Node) -> Fraction:
        """Read a number that may depend on parameters."""
        value = self._linear(node, in_sentence=True).constant
        if value is None:
            raise node.error("expected a number here", "write one such as 0.1, 1/10 or 10%")
        return value

    def exponent(self, node: Node) -> int:
        value = self.number(node)
        if value.denominator != 1 or abs(value) > MAX_EXPONENT:
            raise node.error(f"this is no whole number up to {MAX_EXPONENT}", "write a power such as P(a)^2")
        return int(value)

    def expectation(self, node: Node) -> tuple[Gamble, Event]:
        """Return the gamble and the condition of `P(...)`, `E(...)`, or a linear sum of them."""
        linear = self._linear(node, in_sentence=True)
        if linear.given is None:
            raise node.error("there is no probability here", "write P(event) or E(gamble)")
        return linear.gamble, linear.given

    def linear(self, node: Node) -> Linear:
        """Read a number, or a linear sum of probabilities. A number that varies is read as its own expectation."""
        linear = self._linear(node, in_sentence=True)
        return linear._replace(given=TRUE) if isinstance(linear.constant, Varying) else linear

    def _linear(self, node: Node, in_sentence: bool) -> Linear:
        if node.kind in _ARITHMETIC:
            return self._arithmetic(node, in_sentence)
        if node.kind == "row":
            variables = self.grid.variables
            if in_sentence or len(variables) != 1 or len(node.parts) != len(variables[0].values):
                fix = "with one variable, a gamble may list a number for each of its values; write decimals with a point"
                raise node.error(f"a row of {len(node.parts)} numbers means nothing here", fix)
            cells = alternatives(variables[0])
            return Linear(gathered(zip(map(self.number, node.parts), cells, strict=True)))
        if node.kind in ("P", "E"):
            if not in_sentence:
                raise node.error(
                    f"a gamble cannot contain {node.kind}(...)", "write [event] for an indicator"
                )
            first = node.parts[0]
            gamble = indicator(self.event(first)) if node.kind == "P" else self.gamble(first)
            return Linear(gamble, self.event(node.parts[1]) if node.parts[1:] else TRUE)
        defined = self.definitions.get(node.text) if node.kind == "name" else None
        if isinstance(defined, tuple) or node.kind == "indicator":
            linear = Linear(defined if isinstance(defined, tuple) else indicator(self.event(node.parts[0])))
            if in_sentence and linear.constant is None:
                raise node.error("a gamble has no value until the world is known", "put it inside E(...)")
            return linear
        if node.kind == "name" and not (defined or node.text in self.variables or node.text in self.outcomes):
            raise self._unknown(node)
        fix = "write P(event) for its probability" if in_sentence else "write [event] for its indicator"
        raise node.error("expected a number here, not an event or a variable", fix)

    def _arithmetic(self, node: Node, in_sentence: bool) -> Linear:
        if node.kind == "number":
            return Linear.of(decimal(node.text, node.location))
        if node.kind == "power":
            return self._power(node, in_sentence)
        if node.kind == "product" and len(node.parts[::2]) > MAX_FACTORS:
            raise node.error(f"this product has over {MAX_FACTORS:,} factors", "simplify it")
        result, *rest = (self._linear(part, in_sentence) for part in node.parts[::2])
        if node.kind in ("minus", "percent"):
            return result.times(-1 if node.kind == "minus" else Fraction(1, 100))
        pairs = zip(node.parts[1::2], rest, strict=True)
        if node.kind == "sum":
            terms = [term if sign.kind == "+" else term.times(-1) for sign, term in pairs]
            return added([result, *terms], node)
        for operator, operand in pairs:
            factor = operand if operator.kind == "*" else self._reciprocal(operand, operator, in_sentence)
            result = multiplied(result, factor, operator, in_sentence)
        return result

    def _power(self, node: Node, in_sentence: bool) -> Linear:
        base, caret = self._linear(node.parts[0], in_sentence), node.parts[1]
        count = self.exponent(node.parts[2])
        if base.constant is None and in_sentence:
            raise not_linear(caret, "a power of a probability")
        if count < 0:
            base = self._reciprocal(base, caret, in_sentence)
        return raised(base, abs(count), node)

    def _reciprocal(self, divisor: Linear, node: Node, in_sentence: bool) -> Linear:
        value = divisor.constant
        if isinstance(value, Varying) and not self.poles and (values := value.where("=")):
            raise node.error(f"this divides by zero at {values}", "leave that out of the parameter's range")
        return reciprocal(divisor, node, in_sentence)

    def sentence(self, node: Node) -> Sentence:
        assessments = self._assessments(node)
        sentence = Sentence(tuple(assessments), node.location)
        if _is_one_conditional(node):
            return sentence
        presupposed = (probability(condition, ">", 0) for condition in sentence.conditions)
        unstated = [assessment for assessment in presupposed if assessment not in assessments]
        return Sentence((*assessments, *unstated), node.location, len(unstated))

    def _assessments(self, node: Node) -> list[Assessment]:
        if node.kind == "presupposing" and not _mentions_probability(node):
            raise not_linear(node, "a comparison of numbers")
        if not _mentions_probability(node):
            raise node.error(
                "this is not a sentence about probabilities",
                "write one such as P(a) >= 0.5; to rule worlds out, write 'fact' before an event",
            )
        if node.kind in ("and", "presupposing"):
            return [assessment for part in node.parts for assessment in self._assessments(part)]
        if node.kind in CONNECTIVES:
            raise not_linear(node, f"'{node.kind}' on sentences")
        if node.kind == "in" and node.parts[1].kind == "interval":
            return self._interval(*node.parts)
        if node.kind != "compare":
            raise node.error(
                "this sentence compares nothing", "add a bound such as >= 0.5, or ask it with '?'"
            )
        sides = [self._linear(part, in_sentence=True) for part in node.parts[::2]]
        direction = {operator.kind[0] for operator in node.parts[1::2]}
        if len(sides) == 3 and direction in ({"<"}, {">"}):
            low, high = (side.constant for side in sides[:: 2 if direction == {"<"} else -2])
            if low is not None and high is not None and _above(low, high):
                raise _reversed(low, high, node, "exchange them")
        return [
            compared(left, operator.kind, right, operator)
            for left, operator, right in zip(sides, node.parts[1::2], sides[1:], strict=False)
        ]

    def _interval(self, subject: Node, interval: Node) -> list[Assessment]:
        middle = self._linear(subject, in_sentence=True)
        low, high = (self._linear(end, in_sentence=True) for end in interval.parts)
        opening, closing = interval.text[0], interval.text[1]
        if low.constant is not None and high.constant is not None:
            require_ordered(low.constant, high.constant, interval)
        return [
            compared(middle, ">=" if opening == "[" else ">", low, interval),
            compared(middle, "<=" if closing == "]" else "<", high, interval),
        ]


def read_parameter(meaning: Meaning, name: Node, interval: Node) -> Parameter:
    low, high = map(meaning.number, interval.parts)
    require_ordered(low, high, interval)
    if low == high and interval.text != "[]":
        raise interval.error(
            "this range is empty", f"for one value, write: define {name.text} = {written(low)}"
        )
    return Parameter(name.text, low, high, interval.text[0] == "(", interval.text[1] == ")")


def _above(low: Fraction, high: Fraction) -> bool:
    """Bounds that vary may cross, which makes the set empty at those values."""
    return not (isinstance(low, Varying) or isinstance(high, Varying)) and low > high


def require_ordered(low: Fraction, high: Fraction, interval: Node) -> None:
    if _above(low, high):
        opening, closing = interval.text[0], interval.text[1]
        raise _reversed(low, high, interval, f"write {opening}{written(high)}, {written(low)}{closing}")


def _reversed(low: Fraction, high: Fraction, node: Node, remedy: str) -> InputError:
    problem = f"the lower bound {written(low)} is above the upper bound {written(high)}"
    return node.error(problem, f"if the two are swapped, {remedy}")


def _is_value(node: Node) -> bool:
    return node.kind in LEAVES or (node.kind == "minus" and node.parts[0].kind == "number")


def _is_one_conditional(node: Node) -> bool:
    """Only one conditional compared with numbers may have an impossible condition."""
    if node.kind in ("and", "presupposing"):
        return False
    sides = node.parts[::2] if node.kind == "compare" else node.parts[:1]
    quantities = list(filter(_mentions_probability, sides))
    return len(quantities) == 1 and quantities[0].kind in ("P", "E")


def _mentions_probability(node: Node) -> bool:
    return node.kind in ("P", "E") or any(map(_mentions_probability, node.parts))
