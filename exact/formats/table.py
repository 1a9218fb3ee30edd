"""Tables of cases, from CSV and TSV files."""

import re
from array import array
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from exact.core.errors import InputError, Location, some_of, suggestion
from exact.core.files import read_text
from exact.formats.table_columns import Column
from exact.formats.table_rows import Rows
from exact.logic.sources import Cases

MAX_BYTES = 200_000_000

_ROW_LABELS = re.compile(r"|row\.?names|id|index|unnamed: 0", re.IGNORECASE)
_COUNTS = ("freq", "count", "n")
_TOTAL = re.compile(r"(?:grand )?totals?:?|sum", re.IGNORECASE)


class TableOptions(NamedTuple):
    """What a file does not say about itself."""

    count: str | None = None  # type: ignore[assignment]
    # Names for a file without a header. With `header`, they replace the one that it has.
    columns: tuple[str, ...] = ()
    header: bool = False
    # A column, or None for all, and a mark of a missing value.
    missing: tuple[tuple[str | None, str], ...] = ()
    ignore: tuple[str, ...] = ()
    # Rising cuts. Several files share them, so those for other columns are passed over.
    cuts: tuple[tuple[str, tuple[Fraction, ...]], ...] = ()


def read_table(path: Path, name: str, options: TableOptions, named_at: Location | None = None) -> Cases:
    """Read a table, whose columns are variables and whose rows are cases.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "ward.csv")
    ...     _ = path.write_text("age,ill\\n61.0,yes\\n35,?\\n")
    ...     cases = read_table(path, "ward", TableOptions())
    >>> [variable.values for variable in cases.variables], [codes.tolist() for codes in cases.codes]
    ([('35', '61'), ('yes',)], [[1, 0], [0, -1]])
    """
    import numpy as np

    rows = Rows(read_text(path, named_at, MAX_BYTES), str(path), options.columns, options.header)
    location = named_at or rows.at(rows.line)
    _require_known(options, rows, location)
    coded = _coded(rows, options)
    columns, notes = _without_labels(coded, rows, options, name)
    counter = next((column for column in columns if column.name == options.count), None)
    attributes = [column for column in columns if column is not counter]
    if not attributes:
        raise InputError(location, f"no column of {path} is left as a variable", "keep at least one")
    # A total may be named in the row labels.
    labelled = [column for column in coded.values() if column is not counter]
    _refuse_totals(labelled if counter is not None else [labelled[0], attributes[0]])
    continental = rows.delimiter == ";" or any(column.has_decimal_commas() for column in columns)
    read = [column.variable(continental, bool(options.missing)) for column in attributes]
    variables, codes = zip(*read, strict=True)
    if counter is None:
        counts, unit = np.ones(len(codes[0]), np.int64), Fraction(1)
        notes += [
            f"each row of {name} is one case; if {each.name} counts the cases, add `count {each.name}`"
            for each in attributes
            if each.name.casefold() in _COUNTS
        ]
    else:
        counts, unit = counter.counts(continental)
        if len(counts) > 2 and 2 * int(counts[-1]) == counts.sum() and counts[-1]:
            _refuse_margin(attributes, rows.at(counter.lines[-1]))
        kept = counts != 0
        if not kept.any():
            raise InputError(location, f"every count in '{counter.name}' is 0", "give at least one case")
        counts, codes = counts[kept], tuple(each[kept] for each in codes)
    if options.columns and rows.header and not options.header:
        notes.append(f"line {rows.line} of {name} is a header, and was skipped")
    notes += [
        f"{each.name} has one value in {name}, so its empty cells stand for that unless more are declared"
        for each, column in zip(variables, codes, strict=True)
        if len(each.values) == 1 and (column < 0).any()
    ]
    notes += [f"line {line} of {name} is a title, and was skipped" for line in rows.titles]
    if rows.skipped:
        notes.append(f"rows of {name} with every cell empty were skipped: {rows.skipped}")
    notes += [note for column in columns for note in column.notes]
    return Cases(name, variables, codes, counts, unit, tuple(notes), location)


def _require_known(options: TableOptions, rows: Rows, location: Location) -> None:
    for name in (options.count, *options.ignore, *(column for column, _ in options.missing)):
        if name is not None and name not in rows.names:
            fix = suggestion(name, rows.names, f"its columns are {some_of(rows.names)}")
            raise InputError(location, f"{rows.file} has no column '{name}'", fix)
    if options.count in options.ignore or options.count in dict(options.cuts):
        problem = f"'{options.count}' holds the counts, so it cannot be cut or ignored"
        raise InputError(location, problem, "remove one of the two options")


def _may_be_labels(position: int, rows: Rows, options: TableOptions) -> bool:
    name = rows.names[position]
    is_used = name == options.count or name in dict(options.cuts)
    return position == 0 and len(rows.names) > 1 and bool(_ROW_LABELS.fullmatch(name)) and not is_used


def _coded(rows: Rows, options: TableOptions) -> dict[int, Column]:
    """Return the columns that are not ignored, by position."""
    lines, columns = array("i"), {}
    for i, name in enumerate(rows.names):
        if name not in options.ignore:
            marks = [mark for column, mark in options.missing if column in (None, name)]
            columns[i] = Column(name, marks, dict(options.cuts).get(name, ()), rows.file, lines)
    limited = [
        c for i, c in columns.items() if c.name != options.count and not _may_be_labels(i, rows, options)
    ]
    for numbers, chunk in rows.chunks():
        lines.fromlist(numbers)
        if len(rows.names) > 1 and not options.header and rows.header in chunk:
            fix = "delete it, or read each part as a table of its own"
            raise InputError(rows.at(numbers[chunk.index(rows.header)]), "this row repeats the header", fix)
        cells = list(zip(*chunk, strict=True))
        for i, column in columns.items():
            column.add(cells[i])
        for column in limited:
            column.require_few_values()
    if not lines:
        raise InputError(rows.at(rows.line), "the table has a header, and no rows", "add some cases")
    return columns


def _without_labels(
    columns: dict[int, Column], rows: Rows, options: TableOptions, source: str
) -> tuple[list[Column], list[str]]:
    """Drop row labels, and columns with neither a name nor a cell."""
    kept, notes = [], []
    for i, column in columns.items():
        if not column.name and not any(column.cells):
            continue
        if _may_be_labels(i, rows, options) and column.is_all_different():
            notes.append(
                f"the first column of {source}, {column.name or 'unnamed'}, labels rows and was left out"
            )
        elif not column.name:
            fix = "name it in the header; if this line is a title, delete it"
            raise InputError(rows.at(rows.line), f"column {i + 1} has no name", fix)
        else:
            if column.name != options.count:
                column.require_few_values()
            kept.append(column)
    return kept, notes


def _refuse_totals(columns: list[Column]) -> None:
    """A last row of totals would count as a case, or with counts as all the cases over again."""
    for column in columns:
        code = column.codes[-1]
        if _TOTAL.fullmatch(column.cells[code]) and column.codes.count(code) == 1:
            problem = f"the last row, '{column.cells[code]}', looks like a total and not a case"
            raise column.error(code, problem, "delete the row, or rename the value")


def _refuse_margin(columns: list[Column], location: Location) -> None:
    """The last count is the sum of the others. Spreadsheets leave such a row unnamed, and pandas calls it All."""
    last = [column.cells[column.codes[-1]].casefold() for column in columns]
    # One empty cell is an ordinary gap.
    if set(last) <= {"", "all"} and last != [""]:
        problem = "the last row's count is the sum of the others, so it looks like a total"
        raise InputError(location, problem, "delete the row; if it holds cases, move it up")
