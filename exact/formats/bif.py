"""Bayesian networks in the Bayesian Interchange Format, read exactly."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import groupby, product
from math import prod
from pathlib import Path
from typing import NamedTuple

from exact.core.deadline import check_time
from exact.core.errors import InputError, Location, some_of, suggestion
from exact.core.files import read_text
from exact.core.numbers import SIGNED_DECIMAL, approximately, decimal
from exact.logic.formulas import Variable
from exact.logic.sources import Dependency, Network, require_acyclic
from exact.logic.syntax import plain

# In all the tables together: one `default` can ask for any number.
MAX_ENTRIES = 5_000_000
# No rounding excuses a row that misses 1 by more than this.
FAR = Fraction(1, 50)
# pyAgrum writes seventeen digits of numbers that it holds to seven.
SINGLE_PRECISION = Fraction(1, 10**6)

_GAP = re.compile(r"(?:\s+|//[^\r\n]*|/\*.*?\*/)*+", re.DOTALL)
_TOKEN = re.compile(r'"(?P<quoted>[^"\r\n]*)"|(?P<mark>[{}(),;|])|(?P<word>(?:[^\s{}(),;|"/]|/(?![/*]))++)')
_PROPERTY = re.compile(r'(?:"[^"\r\n]*"|[^;])*+;')
_TYPE = re.compile(r"discrete ?\[ ?([0-9]{1,9}) ?\]", re.IGNORECASE)

Row = tuple[Fraction, ...]


def read_bif(path: Path, name: str, named_at: Location | None = None) -> Network:
    """Read a network. A row that misses 1 by no more than its rounding is rescaled, with a note.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "coin.bif")
    ...     _ = path.write_text("variable c { type discrete [2] {h, t}; } probability (c) { table 0.1, 0.9; }")
    ...     read_bif(path, "coin").dependencies[0].rows
    ((Fraction(1, 10), Fraction(9, 10)),)

    Source: Cozman (1998), The Interchange Format for Bayesian Networks, version 0.15.
    """
    reader = _Reader(plain(read_text(path, named_at)), str(path))
    reader.read()
    tables = _Tables(reader, name)
    dependencies = tables.dependencies()
    require_acyclic(dependencies)
    note = f"rows for {some_of(tables.rescaled)} in {name} miss 1 by rounding, and were rescaled"
    return Network(name, dependencies, (note,) if tables.rescaled else (), named_at or Location(str(path)))


class _Token(NamedTuple):
    kind: str
    text: str
    start: int

    @property
    def key(self) -> str:
        """What it is as a keyword or a mark."""
        return "" if self.kind == "quoted" else self.text.lower()


class _Entry(NamedTuple):
    """A `table`, a `default`, or a row that opens with its parents' values."""

    opening: _Token
    values: list[_Token]
    numbers: list[_Token]


class _Block(NamedTuple):
    family: list[_Token]
    entries: list[_Entry]


class _Reader:
    """The syntax. Tables get their meaning later, since they may come before their variables."""

    def __init__(self, text: str, file: str) -> None:
        self.text, self.file, self.position = text, file, 0
        self.line_starts = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", text))]
        self.variables: dict[str, tuple[Variable, _Token]] = {}
        self.blocks: list[_Block] = []
        self.inside = ""

    def place(self, start: int) -> Location:
        line = bisect_right(self.line_starts, start)
        return Location(self.file, line, start - self.line_starts[line - 1] + 1)

    def error(self, token: _Token, problem: str, fix: str) -> InputError:
        return InputError(self.place(token.start), problem, fix)

    def unexpected(self, token: _Token, wanted: str) -> InputError:
        if token.kind == "end":
            return self.error(
                token, f"the file ends{self.inside}, before {wanted}", "see if it was cut short"
            )
        problem = f"expected {wanted}{self.inside}, not '{token.text[:40]}'"
        return self.error(token, problem, "correct it, or see if a ';' or a bracket is missing before it")

    def take(self) -> _Token:
        gap = _GAP.match(self.text, self.position)
        start = gap.end() if gap else self.position
        if start == len(self.text):
            return _Token("end", "", len(self.text.rstrip()))
        match = _TOKEN.match(self.text, start)
        if not match:
            what = "quotation" if self.text[start] == '"' else "comment"
            raise InputError(self.place(start), f"this {what}{self.inside} is never closed", "close it")
        self.position, kind = match.end(), str(match.lastgroup)
        return _Token(kind, match[kind], start)

    def until(self, closing: str, between: str = ",") -> list[_Token]:
        tokens = []
        while (token := self.take()).key != closing:
            if token.kind == "end" or (token.kind == "mark" and token.text not in between):
                raise self.unexpected(token, f"'{closing}'")
            tokens.append(token)
        return tokens

    def expect(self, mark: str) -> None:
        if (token := self.take()).key != mark:
            raise self.unexpected(token, f"'{mark}'")

    def statements(self, *openings: str) -> Iterator[_Token]:
        """Yield the first token of each statement in a block, passing over properties."""
        while (token := self.take()).key != "}":
            check_time()
            if token.key in openings:
                yield token
            elif token.key == "property" and (rest := _PROPERTY.match(self.text, self.position)):
                self.position = rest.end()
            elif token.key == "property":
                raise self.error(token, f"this property{self.inside} never ends", "end it with ';'")
            elif token.key != ";":
                raise self.unexpected(token, " or ".join(f"'{each}'" for each in (*openings, "}")))

    def read(self) -> None:
        while (token := self.take()).kind != "end":
            if token.key == "network":
                self.until("{")
                list(self.statements())
            elif token.key == "variable":
                self.variable(token)
            elif token.key == "probability":
                self.probability(token)
            elif token.text.startswith("<"):
                raise self.error(token, "this is XML, not BIF", "export the network as plain BIF")
            elif token.key != ";":
                raise self.unexpected(token, "'network', 'variable' or 'probability'")
            self.inside = ""
        if not self.variables:
            raise self.error(token, "the file declares no variable", "give a network in BIF")

    def variable(self, keyword: _Token) -> None:
        names = _names(self.until("{", ""), 1)
        if len(names) != 1 or not names[0].text:
            raise self.error(keyword, "this variable has no name", "write its name before '{'")
        name = names[0]
        self.inside = f" in the variable '{name.text}'"
        for token in self.statements("type"):
            if name.text in self.variables:
                raise self.error(name, f"'{name.text}' is declared twice", "remove one declaration")
            self.variables[name.text] = Variable(name.text, self.values(token, name.text)), name
        if name.text not in self.variables:
            raise self.error(
                name, f"'{name.text}' has no values", "add, say, type discrete [ 2 ] { yes, no };"
            )

    def values(self, keyword: _Token, name: str) -> tuple[str, ...]:
        kind = _TYPE.fullmatch(" ".join(token.text for token in self.until("{", "")))
        if not kind:
            raise self.error(
                keyword, f"the type of '{name}' is not discrete [ n ]", "write it so, with n values"
            )
        values: dict[str, None] = {}
        for value in _names(self.until("}"), int(kind[1])):
            if value.text in values:
                raise self.error(value, f"'{name}' has the value '{value.text}' twice", "rename one")
            values[value.text] = None
        if len(values) != int(kind[1]) or not values:
            problem = f"'{name}' is declared with [ {kind[1]} ] values, and lists {len(values)}"
            raise self.error(keyword, problem, "list one or more values, and give their number")
        return tuple(values)

    def probability(self, keyword: _Token) -> None:
        self.expect("(")
        family = self.until(")", ",|")
        if not family or family[0].kind == "mark":
            raise self.error(keyword, "this table names no variable", "write probability ( child | parent )")
        self.inside = f" in the table for '{family[0].text}'"
        self.expect("{")
        entries = []
        for opening in self.statements("table", "default", "("):
            values = self.until(")") if opening.key == "(" else []
            numbers = [token for token in self.until(";") if token.kind != "mark"]
            for token in numbers:
                if not SIGNED_DECIMAL.fullmatch(token.text):
                    raise self.unexpected(token, "a number")
            entries.append(_Entry(opening, values, numbers))
        self.blocks.append(_Block(family, entries))


def _names(tokens: Sequence[_Token], expected: int) -> list[_Token]:
    """Split a list at spaces if that gives as many names as expected, and otherwise only at commas."""
    words = [token for token in tokens if token.kind != "mark"]
    runs = [list(run) for is_mark, run in groupby(tokens, lambda token: token.kind == "mark") if not is_mark]
    if len(runs) != expected:
        return words
    return [run[0]._replace(text=" ".join(token.text for token in run)) for run in runs]


class _Tables:
    """The meaning of the `probability` blocks."""

    def __init__(self, reader: _Reader, source: str) -> None:
        self.reader, self.error, self.source = reader, reader.error, source
        self.rescaled: dict[str, None] = {}
        self.entries = 0

    def dependencies(self) -> tuple[Dependency, ...]:
        found: dict[str, Dependency] = {}
        for block in self.reader.blocks:
            attribute, *given = self.family(block.family)
            head = block.family[0]
            if attribute.name in found:
                raise self.error(head, f"'{attribute.name}' has a second table", "remove one")
            self.entries += prod(len(each.values) for each in (attribute, *given))
            if self.entries > MAX_ENTRIES:
                problem = f"with the table for '{attribute.name}', there are over {MAX_ENTRIES:,} entries"
                raise self.error(head, problem, "give it fewer parents")
            rows, place = self.rows(block, attribute, given), self.reader.place(head.start)
            found[attribute.name] = Dependency(attribute, tuple(given), rows, self.source, place)
        for name, (_, token) in self.reader.variables.items():
            if name not in found:
                fix = f"add probability ( {name} ) {{ ... }}, or see if the file was cut short"
                raise self.error(token, f"'{name}' has no table", fix)
        return tuple(found[name] for name in self.reader.variables)

    def family(self, tokens: list[_Token]) -> list[Variable]:
        declared, marks = self.reader.variables, sum(token.kind == "mark" for token in tokens)
        names = _names(tokens, marks + 1)
        if any(token.text not in declared for token in names):
            names = [token for token in tokens if token.kind != "mark"]
        child, family = names[0].text, {}
        if any(token.key == "|" and sum(name.start < token.start for name in names) > 1 for token in tokens):
            raise self.error(names[0], f"the table for '{child}' has several names before '|'", "leave one")
        for token in names:
            if token.text not in declared:
                problem = f"'{token.text}', in the table for '{child}', is not declared"
                raise self.error(token, problem, suggestion(token.text, declared, "add its variable block"))
            if token.text in family:
                raise self.error(token, f"the table for '{child}' names '{token.text}' twice", "remove one")
            family[token.text] = declared[token.text][0]
        return list(family.values())

    def rows(self, block: _Block, attribute: Variable, given: list[Variable]) -> tuple[Row, ...]:
        name, height = attribute.name, prod(len(each.values) for each in given)
        positions = [{value: i for i, value in enumerate(each.values)} for each in given]
        # The default is under None.
        rows: dict[int | None, Row] = {}
        for entry in block.entries:
            is_table = entry.opening.key == "table"
            needed = len(attribute.values) * (height if is_table else 1)
            if len(entry.numbers) != needed:
                what = "table" if is_table else "row"
                problem = f"this {what} for '{name}' has {len(entry.numbers)} numbers, and needs {needed}"
                fix = f"give one for each of {some_of(attribute.values)}, with a point for decimals"
                raise self.error(entry.opening, problem, fix)
            parts: dict[int | None, list[_Token]]
            if is_table:
                # The attribute's own value changes slowest, as pgmpy and pyAgrum have it.
                parts = {i: entry.numbers[i::height] for i in range(height)}
            else:
                parts = {self.index(entry, name, given, positions): entry.numbers}
            for index, numbers in parts.items():
                if index in rows:
                    raise self.error(
                        entry.opening, f"this repeats a row for '{name}'", "remove one of the two"
                    )
                rows[index] = self.row(numbers, name)
        if None not in rows and len(rows) < height:
            key = next(key for i, key in enumerate(product(*positions)) if i not in rows)
            lack = ", ".join(f"{each.name} = {value}" for each, value in zip(given, key, strict=True))
            problem = f"the table for '{name}' has no row" + (f" for {lack}" if given else "")
            raise self.error(block.family[0], problem, "add that row, or a default")
        return tuple(rows.get(i) or rows[None] for i in range(height))

    def index(
        self, entry: _Entry, name: str, given: list[Variable], positions: list[dict[str, int]]
    ) -> int | None:
        if entry.opening.key == "default":
            return None
        values, index = _names(entry.values, len(given)), 0
        if len(values) != len(given):
            problem = f"this row for '{name}' names {len(values)} values, for {len(given)} parents"
            raise self.error(entry.opening, problem, "name one value of each parent")
        for token, parent, position in zip(values, given, positions, strict=True):
            if token.text not in position:
                problem = f"'{token.text}', in the table for '{name}', is not a value of '{parent.name}'"
                raise self.error(token, problem, suggestion(token.text, position, f"use {some_of(position)}"))
            index = index * len(position) + position[token.text]
        return index

    def row(self, tokens: list[_Token], name: str) -> Row:
        check_time()
        row = tuple(decimal(token.text, self.reader.place(token.start)) for token in tokens)
        for token, number in zip(tokens, row, strict=True):
            if number < 0:
                problem = f"the table for '{name}' has the negative entry {token.text}"
                raise self.error(token, problem, "give a probability, from 0 to 1")
        total = sum(row, Fraction(0))
        if total == 1:
            return row
        if abs(total - 1) > FAR or abs(total - 1) > _rounding([token.text for token in tokens]):
            problem = f"this row for '{name}' sums to {approximately(total, 9)}, too far from 1 for rounding"
            raise self.error(tokens[0], problem, "correct its entries, so that they sum to 1")
        self.rescaled[name] = None
        return tuple(number / total for number in row)


def _rounding(texts: Sequence[str]) -> Fraction:
    """Return how far rounding can have moved a sum, be it to so many places or so many significant digits.

    Writers drop final zeros, so the longest entry shows the precision of all.
    """
    numbers = [Decimal(text) for text in texts]
    place = min(int(number.as_tuple().exponent) for number in numbers)
    digits = max(len(number.as_tuple().digits) for number in numbers)
    last = (max(place, number.adjusted() + 1 - digits) if number else place for number in numbers)
    return max(SINGLE_PRECISION, sum((Fraction(10) ** each / 2 for each in last), Fraction(0)))
