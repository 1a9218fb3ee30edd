"""The layout of a delimited file: its dialect, its header and its rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from exact.core.deadline import check_time
from exact.core.errors import InputError, Location
from exact.formats.table_columns import EMPTY, NOT_AVAILABLE, is_number
from exact.logic.grid import MAX_VARIABLES
from exact.logic.syntax import plain

DELIMITERS = ",;\t|"
SAMPLE_LINES, SAMPLE_CHARACTERS = 50, 5000
SAMPLE_ROWS = 1000
# Few enough rows to stay in the processor's cache, and not to set off the garbage collector.
CHUNK = 250

_EXCEL_HINT = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_FOOTNOTE = re.compile(r"(?:sources?|(?:foot)?notes?) ?:|[#*†]+ ?[^\W\d]", re.IGNORECASE)


class Rows:
    """A file's rows, all as wide as `names`. `header` holds the cells of its own header, if it has one."""

    def __init__(self, text: str, file: str, columns: Sequence[str], has_header: bool) -> None:
        self.file, self.skipped = file, 0
        hint = _EXCEL_HINT.match(text)
        self.delimiter = hint[1] if hint else _delimiter(text)
        # StringIO would take four bytes a character.
        lines = io.TextIOWrapper(io.BytesIO(text[hint.end() if hint else 0 :].encode()), "utf-8", newline="")
        self._rows = self._parse(lines)
        self._sample = list(islice(self._rows, SAMPLE_ROWS))
        filled = [
            (line, [cell.strip() for cell in row]) for line, row in self._sample if "".join(row).strip()
        ]
        if not filled:
            raise InputError(Location(file, 1, 1), "the table is empty", "give a header and some rows")
        for line, row in filled:
            if len(row) > MAX_VARIABLES:
                fix = "keep the columns that matter, with one case on each line"
                raise InputError(self.at(line), f"this row has over {MAX_VARIABLES:,} cells", fix)
        titles = _titles([row for _, row in filled], columns, has_header)
        self.titles = [line for line, _ in filled[:titles]]
        (self.line, first), below = filled[titles], [row for _, row in filled[titles + 1 :]]
        self.names = list(map(plain, columns or _trimmed(first)))
        if columns and not has_header and _is_header(first, below, columns):
            has_header = True
        elif not columns and not has_header:
            self._require_header(first, below)
        self.header = first if has_header or not columns else []
        start = self.line + bool(self.header)
        self._sample = [(line, row) for line, row in self._sample if line >= start]
        for name, times in Counter(self.names).items():
            if name and times > 1:
                raise InputError(self.at(self.line), f"{times} columns are named '{name}'", "rename them")

    def at(self, line: int) -> Location:
        return Location(self.file, line)

    def _parse(self, lines: Iterator[str]) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(
            lines, delimiter=self.delimiter, skipinitialspace=self.delimiter != " ", strict=True
        )
        line = 1
        try:
            for row in reader:
                yield line, row
                line = reader.line_num + 1
        except csv.Error as error:
            fix = 'close each quotation just before a delimiter, and write "" for a quote inside one'
            raise InputError(
                self.at(line), f"a quotation is unclosed, or a cell too long: {error}", fix
            ) from None

    def _require_header(self, first: list[str], below: list[list[str]]) -> None:
        if len(self.names) == 1 and 2 * sum(len(_trimmed(row)) > 1 for row in below) > len(below):
            problem = (
                f"'{self.names[0][:60]}' is one cell, and the rows below have more: a title, not a header"
            )
            fix = "delete any title or comment above the header; if there is only one column, quote its cells"
            raise InputError(self.at(self.line), problem, fix)
        words = [(i, cell) for i, cell in enumerate(first) if _is_word(cell)]
        recurs = all(any(row[i : i + 1] == [cell] for row in below) for i, cell in words)
        # A lone column may well be named after one of its values.
        if not words or (recurs and len(self.names) > 1):
            problem = "the first row looks like a case, not a header"
            if words:
                problem += ": its words recur below"
            fix = "name the columns, with `columns NAME ...`, or add a header; a header is given only once"
            raise InputError(self.at(self.line), problem, fix)

    def chunks(self) -> Iterator[tuple[list[int], list[list[str]]]]:
        """Yield some rows at a time, with their line numbers."""
        width, blank = len(self.names), 0
        rows = chain(self._sample, self._rows)
        while chunk := list(islice(rows, CHUNK)):
            check_time()
            lines, kept = [], []
            for line, row in chunk:
                if len(row) != width or not row[0].strip() or not row[-1]:
                    if not "".join(row).strip() and (width > 1 or not row):
                        blank = blank or line
                        self.skipped += len(row) > 1
                        continue
                    if len(row) < width or "".join(row[width:]).strip():
                        raise self._ragged(line, row)
                    del row[width:]
                    if width > 1 and _FOOTNOTE.match(row[0]) and not "".join(row[1:]).strip():
                        problem = f"'{row[0][:60]}' looks like a footnote, and not a case"
                        raise InputError(self.at(line), problem, "delete it, or write ? in its empty cells")
                if blank and width == 1:
                    problem = "in a table of one column, an empty line may or may not be a case"
                    raise InputError(
                        self.at(blank), problem, "write ? for a missing value, or delete the line"
                    )
                lines.append(line)
                kept.append(row)
            if kept:
                yield lines, kept

    def _ragged(self, line: int, row: list[str]) -> InputError:
        problem = f"this row has {len(row)} cell{'s' * (len(row) != 1)}, for {len(self.names)} named columns"
        fix = f"give each row a cell for each column, and quote any cell with {self.delimiter!r} in it"
        return InputError(self.at(line), problem, f"{fix}; delete any title, comment or footnote")


def _delimiter(text: str) -> str:
    from clevercsv import Detector

    lines = [line for line in text[:SAMPLE_CHARACTERS].splitlines() if line.strip()]
    whole = lines[: len(lines) - (len(text) > SAMPLE_CHARACTERS)] or lines
    sample = "\n".join(whole[:SAMPLE_LINES])
    # Only a title or a lone column leaves the delimiter out of the first line.
    first, second = ([each for each in DELIMITERS if each in line] for line in [*lines, "", ""][:2])
    # A title may hold a comma, whatever the delimiter.
    candidates = [each for each in first if each in second] or (first + second if first else list(DELIMITERS))
    dialect = Detector().detect(sample, delimiters=candidates) if sample else None
    return (dialect and dialect.delimiter) or candidates[0]


def _trimmed(row: list[str]) -> list[str]:
    return row[: max(i for i, cell in enumerate(row) if cell) + 1]


def _titles(rows: list[list[str]], columns: Sequence[str], has_header: bool) -> int:
    """Count the first rows that are narrower than the table, if what follows them can only be its header."""
    widths = [len(_trimmed(row)) for row in rows]
    width = len(columns) or max(widths)
    count = next((i for i, each in enumerate(widths) if each >= width), 0)
    header, below = rows[count][:width], rows[count + 1 :]
    if not count or not all(header[1:]) or 2 * sum(len(row) >= width for row in below) <= len(below):
        return 0
    if not all(any(map(_is_word, row)) for row in rows[:count]):
        return 0
    if _is_header(header, below, columns or [""] * width):
        return count
    # Without that sign, a row with few cells may be a case, or a header that lacks a name.
    if (columns and not has_header) or max(widths[:count]) > max(1, width - 2):
        return 0
    recurs = any(row[i : i + 1] == [cell] for i, cell in enumerate(header) if cell for row in below)
    return count if not recurs and all(map(_is_word, filter(None, header))) else 0


def _is_word(cell: str) -> bool:
    return cell not in EMPTY and cell.casefold() not in NOT_AVAILABLE and not is_number(cell)


def _is_header(first: list[str], below: list[list[str]], names: Sequence[str]) -> bool:
    """Tell whether a row plainly is a header: it has the columns' names, or a name above each column of numbers."""
    if any(map(is_number, first)):
        return False
    columns = list(zip(first, *(row for row in below if len(row) >= len(names)), strict=False))
    if any(top in cells for top, *cells in columns if top):
        return False
    matches = sum(cell.casefold() == name.casefold() for cell, name in zip(first, names, strict=False))
    if 2 * matches > len(names):
        return True
    tops = [top for top, *cells in columns if any(map(is_number, cells)) and not any(map(_is_word, cells))]
    return bool(tops) and all(map(_is_word, tops))
