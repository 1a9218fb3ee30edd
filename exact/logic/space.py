"""A space of worlds with the names that describe it: where the user's text gets its meaning."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from exact.core.errors import InputError, Location
from exact.logic.formulas import TRUE, Event, Gamble, Polynomial, Sentence, Variable
from exact.logic.grid import MAX_VARIABLES, Grid
from exact.logic.meaning import Meaning
from exact.logic.nonlinear import read_sentence
from exact.logic.ontology import CONSTANTS, EMPTY, Fact, Ontology
from exact.logic.syntax import Node, Parser, is_name, parse, plain
from exact.logic.writing import declarations

Names = str | Iterable[str | int]


class Space:
    """The possible worlds: some variables, less the worlds that break a fact.

    >>> Space(atoms="q r").worlds
    ('11', '10', '01', '00')
    >>> Space(atoms="bird penguin", facts="penguin -> bird").worlds
    ('11', '10', '00')
    >>> Space(variables={"door": "1 2", "pick": "1 2"}, definitions={"win": "pick = door"}).worlds_of("win")
    ('1,1', '2,2')
    """

    def __init__(
        self,
        *,
        atoms: Names = (),
        variables: Mapping[str, Names] | None = None,
        outcomes: Names | None = None,
        facts: str | Iterable[str] = (),
        definitions: Mapping[str, str] | None = None,
    ) -> None:
        builder = SpaceBuilder()
        for atom in _nodes(atoms):
            builder.declare(atom)
        for name, values in (variables or {}).items():
            builder.declare(_node(name), _nodes(values))
        if outcomes is not None:
            builder.declare(_node(""), _nodes(outcomes))
        for name, body in (definitions or {}).items():
            builder.define(_node(name), parse(body))
        for fact in texts(facts):
            builder.fact(parse(fact))
        self._adopt(builder)

    def _adopt(self, builder: SpaceBuilder) -> None:
        self.grid = Grid(builder.variables, builder.facts, builder.ontology)
        self.declared = builder.declared
        self.meaning = Meaning(self.grid, dict(builder.definitions))

    @classmethod
    def of(cls, grid: Grid, definitions: Mapping[str, Event | Gamble] | None = None) -> Space:
        space = cls.__new__(cls)
        space.grid, space.declared, space.meaning = grid, True, Meaning(grid, definitions or {})
        return space

    @property
    def worlds(self) -> tuple[str, ...]:
        """The names of the possible worlds, in the order that rows use."""
        return self.grid.names

    def worlds_of(self, event: str) -> tuple[str, ...]:
        """Return the names of the possible worlds in which `event` holds."""
        mask = self.grid.mask(self.event(event))
        return tuple(self.grid.name(world) for world in self.grid.worlds if mask >> world & 1)

    def event(self, text: str | Event) -> Event:
        return text if isinstance(text, Event) else self._read(text, self.meaning.event)

    def gamble(self, text: str | Gamble) -> Gamble:
        return text if isinstance(text, tuple) else self._read(text, self.meaning.gamble)

    def sentence(self, text: str | Sentence) -> Sentence:
        return text if isinstance(text, Sentence) else self._read(text, self.meaning.sentence)

    def any_sentence(self, text: str | Sentence | Polynomial) -> Sentence | Polynomial:
        return text if isinstance(text, Sentence | Polynomial) else self._read(text, self._any_sentence)

    def _any_sentence(self, node: Node) -> Sentence | Polynomial:
        return read_sentence(self.meaning, node)

    def _read[T](self, text: str, as_type: Callable[[Node], T]) -> T:
        if not isinstance(text, str):
            return as_type(parse(text))
        return self.grid.remember((as_type, text), lambda: as_type(parse(text)))

    def require_declared(self, what: str, location: Location | None = None) -> None:
        if not self.declared:
            atoms = " ".join(variable.name for variable in self.grid.variables) or "a b"
            raise InputError(
                location,
                f"{what} depends on which worlds exist, and none are declared",
                f"declare them first, as in: atoms {atoms}",
            )

    def require_same(self, other: Space) -> None:
        if not self.grid.same_worlds(other.grid):
            raise InputError(
                None, f"{self} and {other} have different worlds", "give both the same declarations and facts"
            )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Space) and self.grid.same_worlds(other.grid)

    def __hash__(self) -> int:
        return hash(self.grid.variables)

    def __repr__(self) -> str:
        return f"<Space {'; '.join(declarations(self.grid))}>"


class SpaceBuilder:
    """Collects declarations, definitions and facts, and checks each as it comes."""

    def __init__(self) -> None:
        self.variables: list[Variable] = []
        self.ontology = EMPTY
        self._grid: Grid | None = None
        self.facts: list[Fact] = []
        self.definitions: dict[str, Event | Gamble] = {}
        self.declared = True
        self._taken: set[str] = set()
        self._shared: set[str] = set()
        # The ontology's classes that no declaration has yet given a place in the order.
        self._unplaced: set[str] = set()

    @property
    def meaning(self) -> Meaning:
        self._grid = self._grid or Grid(self.variables, (), self.ontology)
        return Meaning(self._grid, self.definitions)

    def adopt(self, ontology: Ontology) -> None:
        """Take an ontology's classes as atoms, unless they are already, and its class axioms as facts."""
        self.ontology, self._grid = ontology, None
        declared = set(self.variables)
        for name in ontology.classes:
            if Variable(name) not in declared:
                self._reserve(_node(name))
                self._add(Variable(name), _node(name))
                self._unplaced.add(name)
        self.facts += ontology.facts

    def share(self, variable: Variable, name: Node) -> None:
        """Add a source's attribute, unless another line has."""
        if variable.name not in self._shared:
            self._shared.add(variable.name)
            self._reserve(name._replace(text=variable.name))
            self._add(variable, name)

    def _add(self, variable: Variable, name: Node) -> None:
        if len(self.variables) >= MAX_VARIABLES:
            raise name.error(f"there are over {MAX_VARIABLES:,} variables", "use fewer")
        self.variables.append(variable)
        self._grid = None

    def _reserve(self, name: Node) -> None:
        if name.text in self._taken:
            raise name.error(f"the name '{name.text}' is already in use", "remove one, or rename it")
        self._taken.add(name.text)

    def declare(self, name: Node, values: Sequence[Node] | None = None) -> None:
        """Add an atom, or a variable with these values. The variable of `outcomes` has an empty name."""
        if values is None and name.text in self._unplaced:
            self._unplaced.remove(name.text)
            self.variables.remove(Variable(name.text))
        elif name.text or values is None:
            _require_name(name)
            self._reserve(name)
        elif any(not variable.name for variable in self.variables):
            raise name.error("there is already a line of outcomes", "list all the outcomes on one line")
        if values is not None and not values:
            raise name.error("there are no values", "list them, as in: variable door: 1 2 3")
        seen: set[str] = set()
        for value in values or ():
            if value.text in seen:
                raise value.error(f"the value '{value.text}' is listed twice", "remove one, or rename it")
            if not value.text or not value.text.isprintable() or set(value.text) & set(',"“”'):
                raise value.error(
                    f"'{value.text}' cannot be a value", "use some text without commas or quotation marks"
                )
            seen.add(value.text)
            if not name.text and value.text.lower() in ("true", "false", "⊤", "⊥"):
                raise value.error(
                    f"'{value.text}' is a constant, so it cannot be an outcome",
                    "declare an atom, or rename it",
                )
            if not name.text:
                self._reserve(value)
        variable = (
            Variable(name.text, tuple(value.text for value in values)) if values else Variable(name.text)
        )
        self._add(variable, name)

    def infer(self, expressions: Iterable[Node], definitions: Mapping[str, Node]) -> None:
        """Take as atoms the names in these sentences and facts, in order of first appearance."""
        self.declared = False
        spellings = {variable.name.casefold(): variable.name for variable in self.variables}
        for name in _names(expressions, definitions):
            if name.kind != "name":
                roles = tuple(dict.fromkeys((*self.ontology.roles, name.text)))
                self.ontology, self._grid = replace(self.ontology, roles=roles), None
                continue
            if name.text in self._taken or (self.ontology is not EMPTY and name.text in CONSTANTS):
                continue
            first = spellings.setdefault(name.text.casefold(), name.text)
            if first != name.text:
                raise name.error(
                    f"'{name.text}' and '{first}' differ only in letter case",
                    f"write '{first}', or declare both with 'atoms'",
                )
            self.declare(name)

    def define(self, name: Node, body: Node) -> None:
        _require_name(name)
        self._reserve(name)
        self.definitions[name.text] = self.meaning.definition(body)

    def constant(self, name: Node, value: Fraction) -> None:
        _require_name(name)
        self._reserve(name)
        self.definitions[name.text] = ((value, TRUE),)

    def fact(self, body: Node) -> None:
        self.facts.append(Fact(self.meaning.event(body), body.location))

    def build(self) -> Space:
        space = Space.__new__(Space)
        space._adopt(self)
        return space


def inferred_space(
    sentences: Iterable[Node], facts: str | Iterable[str], definitions: Mapping[str, str]
) -> Space:
    """Return the space whose atoms are the names that the facts and sentences use."""
    builder = SpaceBuilder()
    bodies = {name: parse(body) for name, body in definitions.items()}
    parsed = [parse(fact) for fact in texts(facts)]
    builder.infer([*parsed, *sentences], bodies)
    for name, body in bodies.items():
        builder.define(_node(name), body)
    for fact in parsed:
        builder.fact(fact)
    return builder.build()


def texts(given: str | Iterable[str]) -> Iterable[str]:
    return [given] if isinstance(given, str) else given


def _names(expressions: Iterable[Node], definitions: Mapping[str, Node]) -> Iterator[Node]:
    unread = dict(definitions)
    stack = list(expressions)[::-1]
    while stack:
        node = stack.pop()
        if node.kind in ("role", "inverse") or (node.kind == "name" and node.text not in definitions):
            yield node
        elif node.kind == "name" and node.text in unread:
            stack.append(unread.pop(node.text))
        stack += reversed(node.parts)


def _require_name(name: Node) -> None:
    if not is_name(name.text):
        raise name.error(f"'{name.text}' cannot be a name", "use letters, digits and _, and no connective")


def _node(text: str | int) -> Node:
    return Node("text", plain(str(text)), Location("<text>"))


def listed_names(names: Names) -> tuple[str, ...]:
    return tuple(node.text for node in _nodes(names))


def _nodes(names: Names) -> list[Node]:
    if not isinstance(names, str):
        return [_node(name) for name in names]
    parser = Parser(names)
    return parser.listed(parser.value)
