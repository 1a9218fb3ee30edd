"""Networks, tables and single dependencies, as the sources of a credal set."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from math import prod
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from exact.contexts.attributes import aligned, shared_attributes
from exact.contexts.engine import Origin, SourceEngine
from exact.core.errors import InputError, Location, require_type, some_of, suggestion
from exact.core.numbers import Exact, rational, written
from exact.credal.sets import CredalSet, require_beliefs
from exact.logic.formulas import Variable
from exact.logic.grid import Grid
from exact.logic.sources import Cases, Dependency, Network
from exact.logic.space import Names, Space, listed_names
from exact.logic.writing import name_text, value_text

if TYPE_CHECKING:
    from exact.formats.table import TableOptions


class Learning(NamedTuple):
    """How a table's dependencies are learnt: see `learn`."""

    order: tuple[tuple[str, ...], ...] = ()
    root: str | None = None
    parents: int | None = None


def network_origin(path: Path, name: str | None, place: Location | None) -> Origin:
    from exact.formats.bif import read_bif

    source = read_bif(path, name or path.stem, place)
    return Origin(source, (f'network "{path.resolve().as_posix()}" as {name_text(source.name)}',))


def table_origin(
    path: Path, name: str | None, options: TableOptions, learning: Learning, place: Location | None
) -> Origin:
    from exact.formats.table import read_table

    source = replace(
        read_table(path, name or path.stem, options, place), location=place or Location(str(path))
    )
    names = [variable.name for variable in source.variables]
    for used in (*(name for group in learning.order for name in group), *filter(None, [learning.root])):
        if used not in names:
            fix = suggestion(used, names, f"use one of: {some_of(names)}")
            raise InputError(place, f"{path.name} has no column '{used}'", fix)

    def learnt(cases: Cases) -> tuple[Dependency, ...]:
        from exact.contexts.learning import learn

        return learn(cases, order=learning.order, root=learning.root, parents=learning.parents)

    cuts = [f"cut {name_text(x)} at {' '.join(map(written, at))}" for x, at in options.cuts if x in names]
    line = f'data "{path.resolve().as_posix()}"{_options_text(options, learning)} as {name_text(source.name)}'
    return Origin(source, (*cuts, line), learnt)


def _options_text(options: TableOptions, learning: Learning) -> str:
    def quoted(names: Iterable[str | None]) -> str:
        return " ".join(f'"{name}"' for name in names if name is not None)

    stated = {
        "count": quoted([options.count]),
        "columns": quoted(options.columns),
        "ignore": quoted(options.ignore),
        "missing": " ".join(quoted(pair).replace('" "', '" = "') for pair in options.missing),
        "order": " ".join(f"({quoted(group)})" for group in learning.order),
        "tree": quoted([learning.root]),
        "parents": "" if learning.parents is None else str(learning.parents),
    }
    return "".join(f" {word} {text}" for word, text in stated.items() if text) + " header" * options.header


def dependency_line(each: Dependency) -> str:
    given = " ".join(name_text(variable.name) for variable in each.given)
    rows = ", ".join(f"({', '.join(map(written, row))})" for row in each.rows)
    head = f"{name_text(each.source)}: {name_text(each.attribute.name)}{' given ' * bool(given)}{given}"
    return f"dependency {head} = {rows}"


def stated_origins(dependencies: Iterable[Dependency]) -> list[Origin]:
    """Gather single dependencies by their source."""
    by_source: dict[str, list[Dependency]] = {}
    for each in dependencies:
        by_source.setdefault(each.source, []).append(each)
    return [
        Origin(Network(name, tuple(own), location=own[0].location), tuple(map(dependency_line, own)))
        for name, own in by_source.items()
    ]


def stated_dependency(
    attribute: Variable,
    given: Sequence[Variable],
    rows: Sequence[Sequence[Fraction]],
    source: str,
    place: Location | None,
) -> Dependency:
    name, count = attribute.name, prod(len(variable.values) for variable in given)
    if len({name, *(variable.name for variable in given)}) <= len(given):
        raise InputError(place, f"the dependency of '{name}' names an attribute twice", "name each once")
    if len(rows) != count:
        fix = "give one for each combination of the values that it is given, the last changing fastest"
        raise InputError(place, f"the dependency of '{name}' has {len(rows)} rows, and needs {count}", fix)
    for number, row in enumerate(rows, 1):
        if len(row) != len(attribute.values) or any(p < 0 for p in row) or sum(row) != 1:
            fix = f"give a probability for each of {some_of(attribute.values)}, so that they sum to 1"
            raise InputError(place, f"row {number} of '{name}' is no distribution over its values", fix)
    return Dependency(attribute, tuple(given), tuple(map(tuple, rows)), source, place)


def agreed(
    origins: Sequence[Origin], declared: Iterable[Variable] = ()
) -> tuple[dict[str, Variable], list[Origin]]:
    """Return the attributes, and the sources restated in their shared values."""
    names: set[str] = set()
    for source in (origin.source for origin in origins):
        if source.name in names:
            problem = f"two sources are called '{source.name}'"
            raise InputError(source.location, problem, "end one's line with 'as' and another name")
        names.add(source.name)
    shared = shared_attributes([origin.source for origin in origins], declared)
    return shared, [replace(origin, source=aligned(origin.source, shared)) for origin in origins]


def starting_from(space: Space, origins: Sequence[Origin]) -> CredalSet:
    if space.grid.ontology.roles or space.grid.ontology.has_assertions:
        problem = "a network or a table cannot be combined with an ontology's roles or assertions"
        raise InputError(origins[0].source.location, problem, "put them in separate worksheets")
    lines = dict.fromkeys(line for origin in origins for line in origin.lines if line.startswith("cut "))
    rest = (line for origin in origins for line in origin.lines if line not in lines)
    return CredalSet(space=space)._successor(SourceEngine(space, origins), *lines, *rest)


def engine_of(beliefs: CredalSet, what: str) -> SourceEngine:
    require_beliefs(beliefs)
    if not isinstance(beliefs._held, SourceEngine):
        fix = "start from a 'network', 'data' or 'dependency' line, and ask before any step that lists worlds"
        raise InputError(None, f"{what} needs a network or a table, and this set has none", fix)
    return beliefs._held


def sources(*parts: CredalSet | Dependency, variables: Mapping[str, Names] | None = None) -> CredalSet:
    """Put networks, tables and single dependencies together. `variables` lists values that a table may lack.

    >>> rain = dependency("rain", rows=[["1/5", "4/5"]])
    >>> wet = dependency("wet", given="rain", rows=[[1, 0], ["1/8", "7/8"]])
    >>> print(sources(rain, wet).probability("rain", given="wet"))
    2/3
    """
    origins = stated_origins(part for part in parts if isinstance(part, Dependency))
    for part in (part for part in parts if not isinstance(part, Dependency)):
        if (engine := engine_of(part, "combining sources")).chain.lines:
            raise InputError(None, "this set has sentences or steps", "combine the sources first")
        origins += engine.origins
    return _of(origins, variables)


def _of(origins: Sequence[Origin], variables: Mapping[str, Names] | None = None) -> CredalSet:
    if not origins:
        raise InputError(None, "there is no source", "pass a network, a table or a dependency")
    declared = [Variable(name, listed_names(values)) for name, values in (variables or {}).items()]
    shared, restated = agreed(origins, declared)
    return starting_from(Space.of(Grid(list(shared.values()))), restated)


def dependency(
    attribute: str,
    *,
    rows: Sequence[Sequence[Exact]],
    given: Names = (),
    source: str = "stated",
    values: Mapping[str, Names] | None = None,
) -> Dependency:
    """Return one attribute's conditional table. Attributes are atoms, true first, unless they have `values`.

    >>> print(dependency("wet", given="rain", rows=[[1, 0], [0.1, 0.9]], source="lore"))
    wet given rain, from lore
    """
    require_type(rows, Sequence, "[[0.9, 0.1], [0.2, 0.8]]")
    known = {name: Variable(name, listed_names(listed)) for name, listed in (values or {}).items()}
    child, *parents = (known.get(name, Variable(name)) for name in (attribute, *listed_names(given)))
    return stated_dependency(child, parents, [list(map(rational, row)) for row in rows], source, None)


def network(path: str | PathLike[str], *, name: str | None = None) -> CredalSet:
    """Return the set whose one member is the distribution of the Bayesian network in a BIF file.

    Source: Pearl (1988), Probabilistic Reasoning in Intelligent Systems.
    """
    return _of([network_origin(Path(path), name, None)])


def data(
    path: str | PathLike[str],
    *,
    name: str | None = None,
    count: str | None = None,
    columns: Names = (),
    header: bool = False,
    missing: Iterable[str | tuple[str, str]] | str = (),
    ignore: Names = (),
    cuts: Mapping[str, Sequence[Exact]] | None = None,
    order: Iterable[Names] | str = (),
    tree: str | None = None,
    parents: int | None = None,
) -> CredalSet:
    """Return the relative frequencies in a table of cases. The options are those of a `data` line."""
    from exact.formats.table import TableOptions

    marks = [missing] if isinstance(missing, str) else missing
    options = TableOptions(
        count=count,
        columns=listed_names(columns),
        header=header,
        missing=tuple((None, mark) if isinstance(mark, str) else (mark[0], str(mark[1])) for mark in marks),
        ignore=listed_names(ignore),
        cuts=tuple((column, rising(map(rational, at), None)) for column, at in (cuts or {}).items()),
    )
    groups = tuple(map(listed_names, order.split() if isinstance(order, str) else order))
    origin = table_origin(Path(path), name, options, learning_of(groups, tree, parents, None), None)
    require_cut_columns(dict.fromkeys(cuts or ()), [origin])
    return _of([origin])


def rising(cuts: Iterable[Fraction], place: Location | None) -> tuple[Fraction, ...]:
    listed = tuple(cuts)
    if not listed or list(listed) != sorted(set(listed)):
        raise InputError(place, "the cuts are not some rising numbers", "write, say: cut age at 40 60")
    return listed


def learning_of(
    order: tuple[tuple[str, ...], ...], root: str | None, parents: int | None, place: Location | None
) -> Learning:
    if (order and root) or (parents is not None and not order):
        fix = "give 'order', causes first, and perhaps 'parents'; or give 'tree' and its root"
        raise InputError(place, "these ways of learning do not go together", fix)
    if parents is not None and parents < 0:
        raise InputError(place, f"an attribute cannot have {parents} parents", "write, say: parents 2")
    return Learning(order, root, parents)


def require_cut_columns(cuts: Mapping[str, Location | None], origins: Sequence[Origin]) -> None:
    names = [
        v.name for origin in origins if isinstance(origin.source, Cases) for v in origin.source.variables
    ]
    for name, place in cuts.items():
        if name not in names:
            fix = suggestion(name, names, "name a column that a 'data' line reads, and does not ignore")
            raise InputError(place, f"no table has a column '{name}' to cut", fix)


def from_source(beliefs: CredalSet, name: str) -> CredalSet:
    """Return the set that starts from just one of the sources.

    >>> both = sources(*(dependency("d", rows=[[p, 1 - p]], source=s) for s, p in {"a": 0.25, "b": 0.5}.items()))
    >>> print(from_source(both, "a").probability("d"))
    1/4
    """
    engine = engine_of(beliefs, "'from'")
    by_name = {origin.source.name: origin for origin in engine.origins}
    if name not in by_name:
        fix = suggestion(name, by_name, f"use one of: {some_of(map(value_text, by_name))}")
        raise InputError(None, f"there is no source '{name}'", fix)
    own = beliefs._successor(SourceEngine(beliefs.space, [by_name[name]], engine.chain.lines))
    own._suffix = f" from {name_text(name)}"
    return own
