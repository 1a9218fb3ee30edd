"""Sources share attributes by name, so they must agree on each one's values."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from exact.core.errors import InputError, Location, some_of
from exact.logic.formulas import TRUTH_VALUES, Variable
from exact.logic.numeric import Numeric, respelt
from exact.logic.sources import Network, Source
from exact.logic.syntax import is_numeral
from exact.logic.writing import name_text, value_text


def shared_attributes(sources: Sequence[Source], declared: Iterable[Variable] = ()) -> dict[str, Variable]:
    """Return each attribute with the values that all sources will use.

    A table may happen to lack a label that another source has. A number that it lacks may as well
    mean that it is coded otherwise, so only a declaration can settle that.
    """
    stated = {variable.name: variable for variable in declared}
    users: dict[str, list[tuple[Variable, Source]]] = {}
    for source in sources:
        for variable in source.variables:
            users.setdefault(variable.name, []).append((variable, source))
    spellings: dict[str, str] = {}
    shared = {}
    for name, uses in users.items():
        first, earliest = spellings.setdefault(name.casefold(), name), uses[0][1]
        # Within one source, the two spellings are meant to differ.
        if users[first][0][1] is not earliest:
            problem = f"the attributes '{name}' and '{first}' differ only in letter case"
            raise InputError(earliest.location, problem, "spell them alike, or rename one")
        widest, owner = max(uses, key=lambda use: len(use[0].values))
        numeric = any(isinstance(variable, Numeric) and variable.values for variable, _ in uses)
        values = _declared(stated[name], numeric, owner.location) if name in stated else widest.values
        for variable, source in uses:
            may_lack = not isinstance(source, Network) and (
                name in stated or not numeric or not variable.values
            )
            if not set(variable.values) <= set(values) or not (
                may_lack or len(variable.values) == len(values)
            ):
                other = "its declaration" if name in stated else f"'{owner.name}'"
                raise _disagreement(variable, source, values, other)
        if values:
            kind = Numeric if numeric and all(map(_is_number, values)) else Variable
            shared[name] = kind(name, values)
    return shared


def _is_number(value: str) -> bool:
    return all(
        is_numeral(part.removeprefix("-")) for part in value.lstrip("<>=").replace("/", "..").split("..")
    )


def _declared(variable: Variable, numeric: bool, place: Location | None) -> tuple[str, ...]:
    if not numeric:
        return variable.values
    listed = tuple(dict.fromkeys(respelt(value, place) for value in variable.values))
    return TRUTH_VALUES if set(listed) == set(TRUTH_VALUES) else listed


def _disagreement(variable: Variable, source: Source, values: Sequence[str], other: str) -> InputError:
    name, fix = name_text(variable.name), "give it the same values in each source"
    if not isinstance(source, Network):
        union = " ".join(map(value_text, list(dict.fromkeys((*values, *variable.values)))[:12]))
        fix = f"if the values mean the same in each, list them all, as in 'variable {name}: {union}'; "
        fix += f"or write 'cut {name} at ...', or end the data line with 'ignore {name}'"
    problem = f"the sources disagree on the values of '{variable.name}': "
    problem += f"{some_of(variable.values)} in '{source.name}', but {some_of(values)} in {other}"
    return InputError(source.location, problem, fix)


def aligned(source: Source, shared: Mapping[str, Variable]) -> Source:
    """Restate a source in the shared values. A column that has none anywhere is dropped."""
    if isinstance(source, Network):
        return replace(source, dependencies=tuple(each.over(shared) for each in source.dependencies))
    import numpy as np

    variables, codes = [], []
    for variable, column in zip(source.variables, source.codes, strict=True):
        if (common := shared.get(variable.name)) is not None:
            position = {value: i for i, value in enumerate(common.values)}
            moved = np.array([*(position[value] for value in variable.values), -1], np.int32)
            variables.append(common)
            codes.append(column if common == variable else moved[column])
    return replace(source, variables=tuple(variables), codes=tuple(codes))
