"""Checks a whole worksheet, and arranges each query with the set that it is about. Nothing is solved yet."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import groupby
from typing import NamedTuple, cast

from exact.contexts.engine import only_origin
from exact.contexts.sources import engine_of, from_source, starting_from
from exact.core.errors import InputError, Location, some_of, suggestion
from exact.credal.sets import CredalSet
from exact.defaults.individuals import about
from exact.logic.assertions import read_assertions
from exact.logic.formulas import About, Assertion, Hull, Variable
from exact.logic.meaning import Meaning, read_parameter
from exact.logic.parameters import Parameter, parameters_in, parameters_of
from exact.logic.space import Space, SpaceBuilder
from exact.logic.syntax import Node
from exact.lower.conditioning import RULES, require_rule
from exact.lower.neighbourhoods import MODELS, Model, distort, require_distortion
from exact.lower.positions import require_few_worlds
from exact.parameters.sets import with_parameters
from exact.parameters.steps import condition, majorize, revise
from exact.revision.distance import Distance, positive, require_variable, with_pair
from exact.revision.methods import METHODS, require_method
from exact.solve.quotients import symbol
from exact.worksheet.ontologies import gathered_ontology
from exact.worksheet.parametric import KINDS as PARAMETRIC
from exact.worksheet.parametric import for_every_value
from exact.worksheet.queries import Choices, Query, Scope, read_query
from exact.worksheet.sources import KINDS as SOURCES
from exact.worksheet.sources import Sources
from exact.worksheet.statements import Statement

MAX_STEPS = 1000

_DECLARATIONS = ("atoms", "variable", "outcomes")
_ONTOLOGIES = ("ontology", "frames")
_ABOUT_SOURCES = ("contexts", "dependencies", "explanation")
_STEPS = ("revise", "condition", "majorize", "distort", "save", "restore")
_CONVEX_ONLY = ("vertices", "boundary", "maxent", "base", "compare")


class Change(NamedTuple):
    """What a step does, which notion that is, and whether it solves nothing."""

    apply: Callable[[CredalSet], CredalSet]
    notion: str
    quick: bool


class Pending:
    """A set that is worked out when a query first needs it, so that the time counts against that query."""

    def __init__(
        self, start: CredalSet | Pending, change: Callable[[CredalSet], CredalSet] = lambda x: x
    ) -> None:
        self._start, self._change = start, change
        self._set = start if isinstance(start, CredalSet) else None

    def then(self, change: Callable[[CredalSet], CredalSet], quick: bool) -> Pending:
        """A change that solves nothing is made now if it can be, so that a refusal comes before any output."""
        return Pending(change(self._set)) if quick and self._set is not None else Pending(self, change)

    @property
    def ready(self) -> CredalSet | None:
        return self._set

    def require_convex(self, what: str, location: Location) -> None:
        try:
            if self._set is not None:
                self._set._engine.require_convex(what)
        except InputError as error:
            raise error.at(location) from None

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
    # The set that the last of them changed, and the one that it made.
    change: tuple[Pending, Pending] | None = None

    def sets(self) -> dict[str, CredalSet]:
        """Return, by name, the sets that this query compares or lists, or that the last step has changed."""
        if self.query.kind == "compare":
            saved = self.query.arguments
            return {saved["name"]: saved["other"](), "the current set": self.subject()}
        if self.change is not None:
            before, after = self.change
            named = {"before": before, f"after {self.headings[-1].text}": after}
            named |= {} if after is self.beliefs else {"with the sentences since": self.beliefs}
        else:
            named = {"the set": self.beliefs} if self.query.kind in ("vertices", "boundary", "base") else {}
        whose = "".join(f"{name}: " for name in (self.query.source, self.query.individual) if name)
        return {whose + name: self._as_asked(each()) for name, each in named.items()}

    def subject(self) -> CredalSet:
        """Return the set that the query is about."""
        return self._as_asked(self.beliefs())

    def _as_asked(self, beliefs: CredalSet) -> CredalSet:
        beliefs = from_source(beliefs, self.query.source) if self.query.source else beliefs
        return about(beliefs, self.query.individual) if self.query.individual else beliefs


def _declared(statement: Statement) -> list[tuple[Node, Variable]]:
    """Return the named variables that a line declares."""
    parts = statement.parts
    if statement.kind == "variable":
        return [(parts[0], Variable(parts[0].text, tuple(value.text for value in parts[1:])))]
    return [(atom, Variable(atom.text)) for atom in parts] if statement.kind == "atoms" else []


class Plan:
    def __init__(self, statements: Sequence[Statement]) -> None:
        self.items: list[Item] = []
        self._builder = SpaceBuilder()
        self._space: Space | None = None
        self._current: Pending | None = None
        self._sentences: list[Assertion] = []
        self._applied = 0
        self._first_step: Location | None = None
        self._steps = 0
        self._parameters: list[Parameter] = []
        self._saved: dict[str, Pending] = {}
        self._headings: list[Heading] = []
        self._change: tuple[Pending, Pending] | None = None
        self._weights: dict[str, Fraction] = {}
        self._pairs: dict[tuple[str, str], Fraction] = {}
        self._earlier_pairs: dict[tuple[str, str], Fraction] = {}
        self._choices = Choices({}, [], [])
        # The acts and the utility since the last query. Stating one of these again can only be a slip.
        self._unasked: dict[str, Location] = {}
        if sources := [s.parts[0] for s in statements if s.kind in _ONTOLOGIES]:
            self._builder.adopt(gathered_ontology(sources))
            ontology = self._builder.ontology
            self._sentences += ontology.constraints
            stated = (each.individual for each in ontology.constraints if isinstance(each, About))
            self._choices.individuals.extend((*stated, *ontology.individuals))
        if not any(statement.kind in (*_DECLARATIONS, *SOURCES, "ontology") for statement in statements):
            self._builder.infer(
                (s.parts[0] for s in statements if s.kind in ("sentence", "fact")),
                {s.parts[0].text: s.parts[1] for s in statements if s.kind == "define"}
                | {x.text: s.parts[-1] for s in statements if s.kind == "parameter" for x in s.parts[:-1]},
            )
        self._sources = Sources(
            [(s.kind, s.location, s.parts) for s in statements if s.kind in SOURCES],
            (variable for statement in statements for _, variable in _declared(statement)),
        )
        waiting: list[Statement] = []
        for statement in statements:
            if statement.kind in (*_DECLARATIONS, *SOURCES):
                # Ahead of the sentences before it, which nothing has yet asked about.
                self._declare(statement)
                continue
            if statement.kind in _ONTOLOGIES:
                self._require_early(statement)
                continue
            waiting.append(statement)
            if statement.kind in ("query", *_STEPS):
                self._follow(waiting)
        self._follow(waiting)
        self.current()

    @property
    def space(self) -> Space:
        self._space = self._space or self._builder.build()
        return self._space

    @property
    def _meaning(self) -> Meaning:
        return Meaning(self.space.grid, self._builder.definitions)

    def current(self) -> Pending:
        """Return the set at this point of the worksheet."""
        if self._current is None:
            origins = self._sources.origins
            start = starting_from(self.space, origins) if origins else CredalSet(space=self.space)
            self._current, self._applied = Pending(start), 0
        if new := self._sentences[self._applied :]:
            if self._parameters and parameters_in(*new):
                self._current = self._current.then(self._parametric(), quick=True)
            self._current = self._current.then(lambda beliefs: beliefs.constrain(*new), quick=True)
            self._applied = len(self._sentences)
        return self._current

    def _parametric(self) -> Callable[[CredalSet], CredalSet]:
        """A set is given the parameters only when a line uses one, so until then it answers every query."""
        return partial(with_parameters, parameters=tuple(self._parameters))

    def _parameter(self, statement: Statement) -> None:
        for name in statement.parts[:-1]:
            declared = read_parameter(self._builder.meaning, name, statement.parts[-1])
            if declared not in self._parameters:
                self._builder.constant(name, symbol(declared))
                self._parameters.append(declared)

    def _follow(self, statements: list[Statement]) -> None:
        # Facts come first, since they say how long a row of `hull` is.
        for statement in statements:
            if statement.kind == "fact":
                self._reshape(statement)
                self._builder.fact(statement.parts[0])
            elif statement.kind == "define":
                self._builder.define(*statement.parts)
            elif statement.kind == "parameter":
                self._parameter(statement)
        for kind, group in groupby(statements, lambda statement: statement.kind):
            if kind == "sentence":
                self._state([statement.parts[0] for statement in group])
            elif kind not in ("fact", "define", "parameter"):
                for statement in group:
                    readers = {"distance": self._distance, "query": self._query}
                    readers |= dict.fromkeys(("act", "utility"), self._choice)
                    try:
                        readers.get(kind, self._step)(statement)
                    except InputError as error:
                        raise error.at(statement.location) from None
        statements.clear()

    def _state(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            if node.kind == "hull":
                self.space.require_declared("'hull'", node.location)
            if node.kind in ("hull", "mass"):
                self.space.grid.require_listed(f"'{node.kind}'", node.location)
            if node.kind == "default":
                self._require_early(node)
        stated = list(read_assertions(self._meaning, nodes))
        self._sentences += stated
        self._choices.individuals.extend(each.individual for each in stated if isinstance(each, About))

    def _choice(self, statement: Statement) -> None:
        *name, body = statement.parts
        gamble, what = self._meaning.gamble(body), f"the act '{name[0].text}'" if name else "the utility"
        if what in self._unasked:
            problem = f"{what} is already stated, at line {self._unasked[what].line}"
            raise InputError(statement.location, problem, "remove one, or ask a query between the two")
        self._unasked[what] = statement.location
        if name:
            self._choices.acts[name[0].text] = gamble
        else:
            self._choices.utilities.append(gamble)

    def _query(self, statement: Statement) -> None:
        query = read_query(statement.parser, Scope(self.space, self._meaning, self._restored, self._choices))
        # Elsewhere a comment may as well be a line that was switched off.
        if query.id or query.printed:
            query = replace(query, comment=statement.comment)
        if self._parameters and query.kind in PARAMETRIC:
            call = partial(for_every_value, query.call, query.kind, tuple(self._parameters))
            query = replace(query, call=call)
        self.items.append(
            Item(query, self.current(), tuple(self._headings), self._change if self._headings else None)
        )
        self._headings.clear()
        if self._sources.origins or query.source or query.kind in _ABOUT_SOURCES:
            beliefs = self.items[-1].beliefs.ready
            if beliefs is not None and query.source:
                from_source(beliefs, query.source)
            elif beliefs is not None and query.kind in _ABOUT_SOURCES:
                engine_of(beliefs, f"'{query.kind}'")
            if not query.source and query.kind not in ("contexts", "dependencies"):
                only_origin(self._sources.origins)
        self._unasked.clear()
        if query.kind in _CONVEX_ONLY and not query.source:
            self.space.grid.require_listed(f"'{query.kind}'", query.location)
            self.current().require_convex(f"'{query.kind}'", query.location)

    def _require_early(self, statement: Statement | Node) -> None:
        if self._first_step is not None:
            raise InputError(
                statement.location,
                f"'{statement.kind}' comes after the first step, at line {self._first_step.line}",
                "move it above that step",
            )

    def _reshape(self, statement: Statement) -> None:
        self._require_early(statement)
        if any(isinstance(assertion, Hull) for assertion in self._sentences):
            problem = f"'{statement.kind}' changes the worlds, after 'hull' has listed them"
            raise InputError(statement.location, problem, "move it above that line")
        self._space = self._current = None

    def _declare(self, statement: Statement) -> None:
        self._reshape(statement)
        parts = statement.parts
        here, shared = Node("text", "", statement.location), self._sources.attributes
        for name, variable in _declared(statement):
            if variable.name in shared:
                self._builder.share(shared[variable.name], name)
            else:
                self._builder.declare(name, None if statement.kind == "atoms" else parts[1:])
        if statement.kind == "outcomes":
            self._builder.declare(here, parts)
        for variable in self._sources.reach(statement.kind) if statement.kind in SOURCES else ():
            self._builder.share(variable, here)

    def _distance(self, statement: Statement) -> None:
        grid = self.space.grid
        for item in statement.parts:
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
        before = self.current()
        self._first_step = self._first_step or statement.location
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise InputError(statement.location, f"there are over {MAX_STEPS:,} steps", "split the worksheet")
        if statement.kind == "save":
            self._saved[statement.parts[0].text] = before
            return
        if statement.kind == "restore":
            self._current, notion = self._restored(statement.parts[0]), ""
        else:
            read = {"revise": self._revision, "condition": self._conditioning, "distort": self._distortion}
            change, notion, quick = read.get(statement.kind, self._majorization)(statement)
            self._current = before.then(change, quick)
        self._headings.append(Heading(statement.text, notion))
        self._change = None if statement.kind == "restore" else (before, self._current)

    def _revision(self, statement: Statement) -> Change:
        subject, *using = statement.parts
        method = require_method(using[0].text.lower(), using[0].location) if using else "imaging"
        if using and method != "imaging":
            self.space.require_declared(f"'{method}'", using[0].location)
            if method == "maxent" or not self._parameters:
                self.current().require_convex(f"'{method}'", using[0].location)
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
        notion = METHODS[method] if method == "cross-entropy" else f"{METHODS[method]}, by {measure}"
        return Change(change, notion, quick=method == "imaging")

    def _conditioning(self, statement: Statement) -> Change:
        subject, *using = statement.parts
        rule = require_rule(using[0].text.lower(), using[0].location) if using else "regular"
        if rule in ("dempster", "geometric"):
            require_few_worlds(self.space.grid, f"'{rule}'", using[0].location)
        change = partial(
            condition, event=self._meaning.event(subject), using=rule, location=statement.location
        )
        return Change(change, RULES[rule], quick=rule == "regular")

    def _majorization(self, statement: Statement) -> Change:
        require_few_worlds(self.space.grid, "'majorize'", statement.location)
        return Change(
            partial(majorize, location=statement.location), "the core of the lower envelope", quick=False
        )

    def _distortion(self, statement: Statement) -> Change:
        subject, *using = statement.parts
        if not using:
            fix = f"add 'using' and one of: {', '.join(MODELS)}"
            raise InputError(statement.location, "this does not say which distortion is meant", fix)
        model, radius = using[0].text.lower(), self._meaning.amount(subject)
        require_distortion(self.space.grid, model, radius, using[0].location, subject.location)
        change = partial(distort, by=radius, using=cast(Model, model), location=statement.location)
        if not parameters_of([radius]):
            return Change(change, MODELS[model], quick=True)
        parametric = self._parametric()
        return Change(lambda beliefs: change(parametric(beliefs)), MODELS[model], quick=True)
