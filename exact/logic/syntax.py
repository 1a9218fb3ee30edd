"""One grammar for every expression. What a tree means is decided later, in `meaning`."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple
from unicodedata import normalize

from exact.core.errors import InputError, Location
from exact.core.numbers import DECIMAL

MAX_DEPTH = 100
MAX_LINE = 1_000_000

_SPELLINGS = {
    "not": "not ~ ! ¬",
    "and": "and && & ∧ /\\",
    "xor": "xor ⊕",
    "or": "or || \\/ ∨",
    "->": "-> →",
    "<->": "<-> ↔",
    "true": "true ⊤",
    "false": "false ⊥",
    "<=": "<= ≤",
    ">=": ">= ≥",
    "=": "= ==",
    "!=": "!= ≠",
    "-": "- − –",
    "*": "* × ·",
    **{symbol: symbol for symbol in "<>+/%|()[]{},:?^"},
}
_KINDS = {spelling: kind for kind, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_SYMBOLS = "|".join(map(re.escape, sorted((s for s in _KINDS if not s.isalpha()), key=len, reverse=True)))
_TOKEN = re.compile(
    rf"""\s+|\#.*|(?P<number>(?>{DECIMAL})(?:(?![\w.])|(?=(?:P|Pr|E)\()))|(?P<name>\w+'*)"""
    rf"""|["“](?P<text>[^"“”]*)["”]|<(?P<iri>[a-z]+:[^\s<>]*)>|(?P<symbol>{_SYMBOLS})|(?P<stray>.)"""
)

# Tabs, and the spaces that come with text pasted from a paper.
_SPACE = re.compile("[\t\xa0\u2000-\u200a\u202f\u205f\u3000]")
_PATH = re.compile(r'\s*(?:include|ontology|network|data)\s*["“]([^"“”]*)', re.IGNORECASE)
_POINT = "write decimals with a point, as in 0.5"

RELATIONS = ("<=", "<", "=", "!=", ">", ">=")
CONNECTIVES = ("not", "and", "or", "xor", "->", "<->")
_NOT, _COMPARE, _SIGN = 6, 7, 10
_POWER = {"<->": 1, "->": 2, "or": 3, "xor": 4, "and": 5, "+": 8, "-": 8, "*": 9, "/": 9}
_POWER |= dict.fromkeys(RELATIONS, _COMPARE)
_OPERATORS = {"p": "P", "pr": "P", "e": "E"}
LEAVES = ("name", "number", "text", "true", "false")
_QUANTIFIERS = ("some", "only", "min", "max", "exactly")
_BEYOND_SHIQ = ("value", "self")
AXIOMS = ("subclassof", "equivalentto", "disjointwith")
# Words that may follow a count, and so are not its filler.
_ENDINGS = ("that", "in", "for", "using", "expect", "printed", "as", *AXIOMS)


class Node(NamedTuple):
    """A token, or an expression made of `parts`.

    A run of one precedence is flat: in a `sum`, `product` or `compare`, operands alternate with
    the operators' tokens.
    """

    kind: str
    text: str
    location: Location
    parts: tuple[Node, ...] = ()

    def error(self, problem: str, fix: str) -> InputError:
        return InputError(self.location, problem, fix)


def comparisons(node: Node) -> list[tuple[Node, str, Node]]:
    """Split a chain such as `0 < x <= 1`, or `x in (0, 1]`, into its comparisons. Other nodes have none."""
    if node.kind == "in" and node.parts[1].kind == "interval":
        subject, interval = node.parts
        (low, high), (opening, closing) = interval.parts, tuple(interval.text)
        return [
            (subject, ">=" if opening == "[" else ">", low),
            (subject, "<=" if closing == "]" else "<", high),
        ]
    if node.kind == "compare":
        relations = (operator.kind for operator in node.parts[1::2])
        return list(zip(node.parts[::2], relations, node.parts[2::2], strict=False))
    return []


def stated_probability(events: Sequence[Node], value: Node, place: Location) -> Node:
    """Return the tree of `P(a) = x`, or with two events of `P(a | b) = x`."""
    return Node("compare", "", place, (Node("P", "", place, tuple(events)), Node("=", "=", place), value))


def lines_of(text: str) -> list[str]:
    """Split where an editor does, so that line numbers agree with it."""
    return re.split(r"\r\n|\r|\n", text)


def is_name(text: str) -> bool:
    """Tell whether `text` can be written without quotes."""
    match = _TOKEN.fullmatch(text)
    return match is not None and match.lastgroup == "name" and text.lower() not in _KINDS


def is_numeral(text: str) -> bool:
    return re.fullmatch(DECIMAL, text) is not None


def plain(text: str) -> str:
    """Make each space a plain one, and join accents to their letters, so that names which look alike are alike."""
    return normalize("NFC", _SPACE.sub(" ", text))


def _plain_line(line: str) -> str:
    """A path stays as it was typed, since a file system tells such names apart."""
    if path := _PATH.match(line):
        return plain(line[: path.start(1)]) + path[1] + plain(line[path.end(1) :])
    return plain(line)


def _tokens(line: str, file: str, number: int) -> Iterator[Node]:
    for match in _TOKEN.finditer(line):
        kind = match.lastgroup
        if kind is None:
            continue
        text, location = match[kind], Location(file, number, match.start() + 1)
        if kind == "stray" and text in '"“':
            raise InputError(location, "this quotation is never closed", 'add a " at its end')
        if not (text.isprintable() or plain(text).isprintable()):
            raise InputError(location, f"there is an invisible character in '{text}'", "remove it")
        kind = "text" if kind == "iri" else kind
        yield Node(kind if kind in ("text", "number") else _KINDS.get(text.lower(), kind), text, location)
    yield Node("end", "", Location(file, number, len(line.rstrip()) + 1))


def _with_products(tokens: list[Node]) -> Iterator[Node]:
    """Papers leave out the sign in 2P(a), 4[a] and P(a)P(b)."""
    for position, token in enumerate(tokens):
        previous = tokens[position - 1].kind
        if previous in ("number", ")"):
            call = (
                token.kind == "name" and token.text.lower() in _OPERATORS and tokens[position + 1].kind == "("
            )
            if call or (previous, token.kind) == ("number", "["):
                yield Node("*", "*", token.location)
        yield token


def _too_deep(node: Node) -> InputError:
    return node.error(f"this is nested more than {MAX_DEPTH} deep", "write it more flatly")


def _shallow(tree: Node) -> Node:
    """A tree also grows at its left, as in `a in {1} in {1}`, where the parser itself goes no deeper."""
    level = [tree]
    for _ in range(2 * MAX_DEPTH):
        if not (level := [part for node in level for part in node.parts]):
            return tree
    raise _too_deep(tree)


class Parser:
    """Reads one line from left to right, by precedence climbing."""

    def __init__(self, line: str, file: str = "<text>", number: int = 1) -> None:
        if len(line) > MAX_LINE:
            raise InputError(
                Location(file, number, 1), f"this line has over {MAX_LINE:,} characters", "split it up"
            )
        self.line = _plain_line(line)
        self.tokens = list(_with_products(list(_tokens(self.line, file, number))))
        self.position = 0
        self.depth = 0

    @property
    def next(self) -> Node:
        return self.tokens[self.position]

    def ahead(self, steps: int = 1) -> Node:
        """Return a token after the next."""
        return self.tokens[min(self.position + steps, len(self.tokens) - 1)]

    def take(self) -> Node:
        token = self.next
        self.position += token.kind != "end"
        return token

    def at(self, *wanted: str) -> bool:
        """Tell whether one of these symbols, or keywords in any letter case, comes next."""
        token = self.next
        return token.text.lower() in wanted if token.kind == "name" else token.kind in wanted

    @property
    def done(self) -> bool:
        return self.next.kind == "end"

    def accept(self, *wanted: str) -> bool:
        found = self.at(*wanted)
        if found:
            self.take()
        return found

    def expect(self, *wanted: str, fix: str) -> Node:
        if not self.at(*wanted):
            raise self.unexpected(" or ".join(f"'{word}'" for word in wanted), fix)
        return self.take()

    def unexpected(self, wanted: str, fix: str) -> InputError:
        token = self.next
        if token.kind == "|":
            fix = "a lone | is the conditioning bar, as in P(a | b); for a disjunction write 'or'"
        elif token.kind == "," and self.ahead().kind == self.tokens[self.position - 1].kind == "number":
            fix = _POINT
        elif self.decimal_comma(self.position - 2):
            fix = f"{_POINT}; or {fix}"
        elif token.kind == "stray":
            fix = 'remove it, or put a value in "quotes"; comments start with #'
        found = "the line ends" if self.done else f"found '{token.text}'"
        return token.error(f"expected {wanted}, but {found}", fix)

    def decimal_comma(self, position: int) -> bool:
        """Tell whether the token there is a comma that may stand for a point, as in 0,5 but not 0,1/2."""
        if position < 1 or self.tokens[position].kind != ",":
            return False
        left, right = self.tokens[position - 1], self.tokens[position + 1]
        touching = right.location.column - left.location.column == len(left.text) + 1
        in_fraction = any(token.kind == "/" for token in self.tokens[max(position - 2, 0) : position + 3])
        return touching and not in_fraction and left.text.isdigit() and right.text.isdigit()

    def ambiguous_comma(self, position: int) -> InputError:
        left, comma, right = self.tokens[position - 1 : position + 2]
        return comma.error(
            f"{left.text},{right.text} may be one number or two", f"{_POINT}, or put a space after the comma"
        )

    def finish(self) -> None:
        if not self.done:
            raise self.unexpected("the end of the line", "remove the rest, or join it on with an operator")

    def since(self, start: Node) -> str:
        """Return the text as it was typed, from `start` to the last token taken."""
        last = self.tokens[self.position - 1]
        stop = last.location.column - 1 + len(last.text) + 2 * (last.kind == "text")
        return self.line[start.location.column - 1 : stop]

    def rest(self, what: str) -> Node:
        """Take the rest of the line as one word, such as `cross-entropy`."""
        start = self.next
        if self.done:
            raise self.unexpected(what, "complete the line")
        self.position = len(self.tokens) - 1
        return Node("text", self.since(start), start.location)

    def name(self, what: str) -> Node:
        if self.next.kind != "name":
            raise self.unexpected(what, "use letters, digits and _; not a number, nor a connective")
        return self.take()

    def value(self) -> Node:
        """Read a variable's value or a world's name, which is text whatever it looks like."""
        if self.at("-") and self.ahead().kind == "number":
            sign = self.take()
            return Node("text", "-" + self.take().text, sign.location)
        if self.next.kind not in LEAVES:
            raise self.unexpected("a value", 'put a value with signs or spaces in quotes, as in "Asy/Patch"')
        return self.take()

    def listed[T](self, item: Callable[[], T], until: str | None = None) -> list[T]:
        """Read items, with or without commas between them, up to a symbol or the end of the line."""
        items: list[T] = []
        gaps = []
        while not (self.done or self.next.kind == until):
            if items or self.tokens[self.position - 1].kind == ",":
                gaps.append(self.position - 1)
            items.append(item())
            self.accept(",")
        # (1,0,5) is three numbers, but (1,5 2,5) and (1,5, 2) are more likely two.
        if 0 < len(tight := list(filter(self.decimal_comma, gaps))) < len(gaps):
            raise self.ambiguous_comma(tight[0])
        return items

    def expression(self, weakest: int = 0) -> Node:
        """Read an expression whose operators all bind more tightly than `weakest`."""
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise _too_deep(self.next)
        left = self._operand()
        while True:
            if self.at("that"):
                self.tokens[self.position] = self.next._replace(kind="and")
            negated = self.at("not") and self.ahead().text.lower() == "in"
            if (negated or self.at("in")) and weakest < _COMPARE:
                left = self._membership(left, negated)
            elif self.at("^"):
                left = Node("power", "", left.location, (left, self.take(), self.expression(_SIGN)))
            elif (power := _POWER.get(self.next.kind, 0)) > weakest:
                left = self._run(left, power)
            else:
                self.depth -= 1
                return left if self.depth or len(self.tokens) < MAX_DEPTH else _shallow(left)

    def _run(self, first: Node, power: int) -> Node:
        kind = {_COMPARE: "compare", _POWER["+"]: "sum", _POWER["*"]: "product"}.get(power, self.next.kind)
        parts = [first]
        while _POWER.get(self.next.kind) == power:
            operator = self.take()
            if power >= _COMPARE:
                parts.append(operator)
            parts.append(self.expression(power))
        return Node(kind, "", first.location, tuple(parts))

    def _membership(self, left: Node, negated: bool) -> Node:
        self.position += 1 + negated
        right = self._operand() if self.at("{") else self.interval()
        node = Node("in", "", left.location, (left, right))
        return Node("not", "", left.location, (node,)) if negated else node

    def interval(self) -> Node:
        fix = "write an interval as [0.2, 0.5], with ( or ) at an open end, or values as {a, b}"
        opening = self.expect("[", "(", fix=fix)
        low = self.expression(_COMPARE)
        self.expect(",", fix=fix)
        high = self.expression(_COMPARE)
        closing = self.expect("]", ")", fix=fix)
        return Node("interval", opening.kind + closing.kind, opening.location, (low, high))

    def _closed(self, opening: Node, closing: str) -> None:
        self.expect(closing, fix=f"close the '{opening.text}' at column {opening.location.column}")

    def _operand(self) -> Node:
        if self.next.kind not in (*LEAVES, "not", "-", "+", "(", "[", "{"):
            raise self.unexpected("a name, a number or P(...)", "complete the expression")
        token = self.take()
        kind, location = token.kind, token.location
        if kind == "not":
            return Node("not", "", location, (self.expression(_NOT),))
        if kind in ("-", "+"):
            operand = self.expression(_SIGN)
            return Node("minus", "-" + operand.text, location, (operand,)) if kind == "-" else operand
        if kind in ("(", "["):
            inner = self.expression()
            if kind == "(" and self.accept(","):
                inner = Node("row", "", location, (inner, *self.listed(self.expression, until=")")))
            self._closed(token, ")" if kind == "(" else "]")
            return inner if kind == "(" else Node("indicator", "", location, (inner,))
        if kind == "{":
            values = self.listed(self.value, until="}")
            self._closed(token, "}")
            return Node("set", "", location, tuple(values))
        if token.text.lower() == "inverse" and self.next.kind in ("name", "text", "("):
            opening = self.take() if self.at("(") else None
            role = self.prefixed(self.value())
            if opening:
                self._closed(opening, ")")
            return self._restriction(role._replace(kind="inverse"))
        if kind == "name" and self.at("("):
            return self._operator(token)
        token = self.prefixed(token)
        if kind in ("name", "text") and self.at(*_QUANTIFIERS, *_BEYOND_SHIQ):
            return self._restriction(token._replace(kind="role"))
        if kind == "number" and self.accept("%"):
            return Node("percent", "", location, (token,))
        return token

    def prefixed(self, token: Node) -> Node:
        """Read on if `token` starts a name such as owl:Thing."""
        local = self.ahead()
        touching = local.location.column == token.location.column + len(token.text) + 1
        if not (token.kind == local.kind == "name" and self.at(":") and touching):
            return token
        self.position += 2
        return Node("text", f"{token.text}:{local.text}", token.location)

    def _restriction(self, role: Node) -> Node:
        """Read the rest of `hasPart some Wing`, in Manchester syntax."""
        if self.at(*_BEYOND_SHIQ):
            raise self.next.error(
                f"'{self.next.text}' restrictions are outside the supported logic, SHIQ",
                "use some, only, min, max or exactly, with a class",
            )
        word = self.expect(*_QUANTIFIERS, fix="write, say: hasPart some Wing").text.lower()
        if word in ("some", "only"):
            return Node("restriction", word, role.location, (role, self.expression(_NOT)))
        if not re.fullmatch("[0-9]{1,9}", self.next.text):
            raise self.unexpected("a whole number", f"write, say: hasPart {word} 2 Wing")
        count = self.take()
        qualified = self.next.kind in ("name", "text", "(", "not", "true", "false") and not self.at(*_ENDINGS)
        filler = self.expression(_NOT) if qualified else Node("true", "true", count.location)
        return Node("restriction", word, role.location, (role, filler, count))

    def _events(self) -> Node:
        """Read what stands on one side of the bar, where a comma means `and`."""
        parts = [self.expression()]
        while self.accept(","):
            parts.append(self.expression())
        return parts[0] if len(parts) == 1 else Node("and", "", parts[0].location, tuple(parts))

    def _operator(self, name: Node) -> Node:
        if name.text.lower() not in _OPERATORS:
            raise name.error(
                f"'{name.text}' cannot be followed by '('", "write P(event) or E(gamble), and * for a product"
            )
        kind, opening = _OPERATORS[name.text.lower()], self.take()
        parts = [self._events() if kind == "P" else self.expression()]
        if self.accept("|"):
            parts.append(self._events())
        self._closed(opening, ")")
        return Node(kind, "", name.location, tuple(parts))


def parse(text: str | Node) -> Node:
    """Read the whole of `text` as one expression."""
    if isinstance(text, Node):
        return text
    if not isinstance(text, str):
        raise InputError(None, f"expected a string, not {text!r}", 'pass text such as "q and not r"')
    parser = Parser(text)
    node = parser.expression()
    parser.finish()
    return node
