"""Checks a whole worksheet, and arranges each query with the set that it is about. Nothing is solved yet."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from exact.core.errors import InputError, Location, some_of, suggestion
from exact.credal.sets import CredalSet
from exact.credal.steps import condition
from exact.logic.formulas import Sentence
from exact.logic.meaning import Meaning
from exact.logic.space import Space, SpaceBuilder
from exact.logic.syntax import Node
from exact.revision.distance import Distance, positive, require_variable, with_pair
from exact.revision.methods import METHODS, require_method, revise
from exact.worksheet.queries import Query, read_query
from exact.worksheet.statements import Statement

MAX_STEPS = 1000

_DECLARATIONS = ("atoms", "variable", "outcomes")
_STEPS = ("revise", "condition", "save", "restore")


class Pending:
    """A set that is worked out when a query first needs it, so that the time counts against that query."""

    def __init__(
        self, start: CredalSet | Pending, change: Callable[[CredalSet], CredalSet] = lambda x: x
    ) -> None:
        self._start, self._change = start, change
        self._set = start if isinstance(start, CredalSet) else None

    def __call__(self) -> CredalSet:
        waiting: list[Pending] = []
        link: CredalSet | Pending = self
        while isinstance(link, Pending):
            if link._set is None:
                waiting.append(link)
            link = link._start if link._set is None else link._set
        for pending in reversed(waiting):
            link = pending._set = pending._change(link)
        return link


class Heading(NamedTuple):
    """A step as it was typed, and what it means."""

    text: str
    notion: str


class Item(NamedTuple):
    query: Query
    beliefs: Pending
    # The steps since the query before.
    headings: tuple[Heading, ...]


class Plan:
    def __init__(self, statements: Sequence[Statement]) -> None:
        self.items: list[Item] = []
        self._builder = SpaceBuilder()
        self._space: Space | None = None
        self._current: Pending | None = None
        self._sentences: list[Sentence] = []
        self._applied = 0
        self._first_step: Location | None = None
        self._steps = 0
        self._saved: dict[str, Pending] = {}
        self._headings: list[Heading] = []
        self._weights: dict[str, Fraction] = {}
        self._pairs: dict[tuple[str, str], Fraction] = {}
        self._earlier_pairs: dict[tuple[str, str], Fraction] = {}
        if not any(statement.kind in _DECLARATIONS for statement in statements):
            self._builder.infer(
                (s.parts[0] for s in statements if s.kind in ("sentence", "fact")),
                {s.parts[0].text: s.parts[1] for s in statements if s.kind == "define"},
            )
        waiting: list[Statement] = []
        for statement in statements:
            if statement.kind in _DECLARATIONS:
                # Ahead of the sentences before it, which nothing has yet asked about.
                self._declare(statement)
                continue
            waiting.append(statement)
            if statement.kind in ("query", *_STEPS):
                self._follow(waiting)
        self._follow(waiting)

    @property
    def space(self) -> Space:
        self._space = self._space or self._builder.build()
        return self._space

    @property
    def _meaning(self) -> Meaning:
        return Meaning(self._builder.grid, self._builder.definitions)

    def current(self) -> Pending:
        """Return the set at this point of the worksheet."""
        if self._current is None:
            self._current, self._applied = Pending(CredalSet(space=self.space)), 0
        if new := self._sentences[self._applied :]:
            self._current = Pending(self._current, lambda beliefs: beliefs.constrain(*new))
            self._applied = len(self._sentences)
        return self._current

    def _follow(self, statements: list[Statement]) -> None:
        for statement in statements:
            parts = statement.parts
            match statement.kind:
                case "sentence":
                    self._sentences.append(self._meaning.sentence(parts[0]))
                case "fact":
                    self._reshape(statement)
                    self._builder.fact(parts[0])
                case "define":
                    self._builder.define(*parts)
                case "distance":
                    self._distance(parts)
                case "query":
                    query = read_query(statement.parser, self.space, self._meaning, self._restored)
                    self.items.append(Item(query, self.current(), tuple(self._headings)))
                    self._headings.clear()
                case _:
                    self._step(statement)
        statements.clear()

    def _reshape(self, statement: Statement) -> None:
        if self._first_step is not None:
            raise InputError(
                statement.location,
                f"'{statement.kind}' comes after the first step, at line {self._first_step.line}",
                "move it above that step",
            )
        self._space = self._current = None

    def _declare(self, statement: Statement) -> None:
        self._reshape(statement)
        parts = statement.parts
        if statement.kind == "atoms":
            for atom in parts:
                self._builder.declare(atom)
        elif statement.kind == "variable":
            self._builder.declare(parts[0], parts[1:])
        else:
            self._builder.declare(Node("text", "", statement.location), parts)

    def _distance(self, items: Sequence[Node]) -> None:
        grid = self.space.grid
        for item in items:
            if item.kind == "name":
                self._weights, self._pairs, self._earlier_pairs = {}, {}, {}
                continue
            *names, value = item.parts
            length = self._meaning.number(value)
            if item.kind == "weight":
                require_variable(grid, names[0].text, item.location)
                self._weights[names[0].text] = positive(length, value.location)
                continue
            first, second = (grid.name(grid.world(name.text, name.location)) for name in names)
            with_pair(self._pairs, first, second, length, value.location)
            for key in ((first, second), (second, first)):
                self._earlier_pairs.pop(key, None)

    def _restored(self, name: Node) -> Pending:
        if name.text not in self._saved:
            otherwise = (
                f"use one of: {some_of(self._saved)}" if self._saved else f"put 'save {name.text}' above"
            )
            raise name.error(
                f"no set is saved as '{name.text}'", suggestion(name.text, self._saved, otherwise)
            )
        return self._saved[name.text]

    def _step(self, statement: Statement) -> None:
        before, subject = self.current(), statement.parts[0]
        self._first_step = self._first_step or statement.location
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise InputError(statement.location, f"there are over {MAX_STEPS:,} steps", "split the worksheet")
        if statement.kind == "save":
            self._saved[subject.text] = before
            return
        if statement.kind == "restore":
            self._current, notion = self._restored(subject), ""
        else:
            change, notion = (self._revision if statement.kind == "revise" else self._conditioning)(statement)
            self._current = Pending(before, change)
        self._headings.append(Heading(statement.text, notion))

    def _revision(self, statement: Statement) -> tuple[Callable[[CredalSet], CredalSet], str]:
        subject, *using = statement.parts
        method = require_method(using[0].text.lower(), using[0].location) if using else "imaging"
        if using and method != "imaging":
            self.space.require_declared(f"'{method}'", using[0].location)
        # A later line may give a pair another distance, for the revisions after it.
        self._earlier_pairs, self._pairs = self._earlier_pairs | self._pairs, {}
        distance = Distance(weights=self._weights, pairs=self._earlier_pairs)
        for name in {name for pair in distance.pairs for name in pair}:
            self.space.grid.world(name, statement.location)
        event = self._meaning.event(subject)
        change = partial(
            revise, observation=event, using=method, distance=distance, location=statement.location
        )
        measure = "Hamming distance" if distance == Distance() else "the stated distance"
        return change, METHODS[method] + f", by {measure}" * (method != "cross-entropy")

    def _conditioning(self, statement: Statement) -> tuple[Callable[[CredalSet], CredalSet], str]:
        subject, *using = statement.parts
        if using and using[0].text.lower() != "regular":
            raise using[0].error(
                f"conditioning using '{using[0].text}' is not supported in this version", "leave out 'using'"
            )
        change = partial(condition, event=self._meaning.event(subject), location=statement.location)
        return change, "regular extension: Bayes's rule on every distribution that allows it"
