"""One column of a table: its cells as codes, and what they mean."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Sequence
from fractions import Fraction
from math import inf
from typing import Any

from exact.core.deadline import check_time
from exact.core.errors import InputError, Location
from exact.core.numbers import SIGNED_DECIMAL, decimal, integers
from exact.logic.formulas import Variable
from exact.logic.numeric import Numeric, numeral, ranges
from exact.logic.syntax import plain

EMPTY = ("", "?")
NOT_AVAILABLE = ("na", "n/a", "nan", "null", "#n/a")
MAX_VALUES = 100_000
# Past so many different cells, a column that is to be cut stops remembering them.
REMEMBERED = 5000

_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_RANGE = re.compile(r"[<>≤≥]=? ?[0-9.]+|[0-9.]+ ?(?:\+|[-–] ?[0-9.]+|or \w+)")


def _with_point(cell: str) -> str:
    return cell.replace(",", ".").replace("−", "-")


def _nearest_float(number: Fraction) -> float:
    try:
        return float(number)
    except OverflowError:
        return inf if number > 0 else -inf


def is_number(cell: str) -> bool:
    """Tell whether a cell is a number, with a decimal point or a decimal comma.

    >>> is_number("-.7"), is_number("1,5"), is_number("5-12")
    (True, True, False)
    """
    return bool(SIGNED_DECIMAL.fullmatch(_with_point(cell)))


class Column(dict[str, int]):
    """Gives each different cell a code, so that it is interpreted once however many rows have it."""

    def __init__(
        self, name: str, marks: Sequence[str], cuts: Sequence[Fraction], file: str, lines: array[int]
    ) -> None:
        self.name, self.cuts, self.file, self.lines = name, cuts, file, lines
        self.marks = {*EMPTY, *(plain(mark).strip() for mark in marks)}
        self.marked_numbers = {decimal(_with_point(mark)) for mark in self.marks if is_number(mark)}
        self.cells: list[str] = []
        self.codes = array("i")
        self.notes: list[str] = []
        self._landmarks = sorted(_nearest_float(number) for number in {*cuts, *self.marked_numbers})
        self._gaps: dict[int, int] = {}
        self._separators: set[str] = set()
        self._as_nan = dict.fromkeys([*self.marks, *NOT_AVAILABLE, *map(str.upper, NOT_AVAILABLE)], "nan")

    def __missing__(self, cell: str) -> int:
        self[cell] = code = len(self.cells)
        self.cells.append(plain(cell).strip())
        return code

    def add(self, cells: Sequence[str]) -> None:
        numbers = self._floats(cells) if self.cuts and len(self.cells) > REMEMBERED else None
        self.codes.fromlist(
            list(map(self.__getitem__, cells)) if numbers is None else self._merged(cells, numbers)
        )

    def _floats(self, cells: Sequence[str]) -> Any:
        """Return cells as floats, or None if any has to be looked at, as has a first point or comma."""
        import numpy as np

        text = "".join(cells)
        new = {mark for mark in ".," if mark in text} - self._separators
        self._separators |= new
        if new or "_" in text or not text.isascii():
            return None
        pointed = list(map(_with_point, cells)) if "," in text else cells
        try:
            return np.fromiter(map(float, map(self._as_nan.get, pointed, pointed, strict=True)), float)
        except ValueError:
            return None

    def _merged(self, cells: Sequence[str], numbers: Any) -> list[int]:
        """Let one cell stand for all between two cuts or marks. Rounding keeps order, so only a tie is in doubt."""
        import numpy as np

        gaps = np.searchsorted(self._landmarks, numbers)
        clear = np.isfinite(numbers) & (gaps == np.searchsorted(self._landmarks, numbers, "right"))
        for gap in set(gaps[clear].tolist()) - set(self._gaps):
            self._gaps[gap] = self[cells[int(np.argmax(clear & (gaps == gap)))]]
        codes = np.array([self._gaps.get(gap, 0) for gap in range(len(self._landmarks) + 1)])[gaps]
        codes[~clear] = [self[cells[i]] for i in np.flatnonzero(~clear).tolist()]
        return list(codes.tolist())

    def has_decimal_commas(self) -> bool:
        return any(map(is_number, (cell for cell in self.cells if "," in cell))) and not self._split()[1]

    def error(self, code: int, problem: str, fix: str) -> InputError:
        return InputError(Location(self.file, self.lines[self.codes.index(code)]), problem, fix)

    def require_few_values(self) -> None:
        if len(self.cells) > MAX_VALUES:
            problem = f"the column '{self.name}' has over {MAX_VALUES:,} different values"
            raise self.error(MAX_VALUES, problem, f"add `cut {self.name} at ...` or `ignore {self.name}`")

    def is_all_different(self) -> bool:
        return len(set(self.cells)) == len(self.codes)

    def variable(self, continental: bool, marks_given: bool) -> tuple[Variable, Any]:
        """Return the column's variable, and the position of each row's value among its values.

        In a `continental` file, with semicolons or decimal commas, a point may separate thousands.
        """
        import numpy as np

        numbers, words = self._split()
        values: Sequence[str]
        if self.cuts or not words or (numbers and self._has_stray_words(numbers, words)):
            exact = self._numbers(numbers, words, continental)
            if self.cuts:
                values = ranges(self.cuts)
                positions = {code: bisect_right(self.cuts, number) for code, number in exact.items()}
            else:
                rising = sorted(set(exact.values()))
                # A column of 0 and 1 is an atom, which has true first.
                listed = rising[::-1] if rising == [0, 1] else rising
                rank = {number: i for i, number in enumerate(listed)}
                values = list(map(numeral, listed))
                positions = {code: rank[number] for code, number in exact.items()}
            variable: Variable = Numeric(self.name, tuple(values))
        else:
            texts = self._texts(marks_given)
            order = {text: i for i, text in enumerate(dict.fromkeys(texts.values()))}
            positions = {code: order[text] for code, text in texts.items()}
            variable = Variable(self.name, tuple(order))
        lookup = [positions.get(code, -1) for code in range(len(self.cells))]
        return variable, np.array(lookup, np.min_scalar_type(-len(variable.values) - 1))[self.codes]

    def counts(self, continental: bool) -> tuple[Any, Fraction]:
        """Return each row's count as a whole number, and the unit. They are Python's integers if their sum is huge."""
        import numpy as np

        exact = self._numbers(*self._split(), continental)
        for code, cell in enumerate(self.cells):
            if exact.get(code, -1) < 0:
                fault = "negative" if code in exact else "missing"
                problem = f"the count in '{self.name}' is {fault}: '{cell}'"
                raise self.error(code, problem, "give the row's number of cases, which may be 0")
        whole, denominator = integers(exact.values())
        fits = max(whole) * len(self.codes) < 2**63
        return np.array(whole, np.int64 if fits else object)[self.codes], Fraction(1, denominator)

    def _split(self) -> tuple[dict[int, str], dict[int, str]]:
        """Return the cells that are numbers, and those that are words, by code."""
        numbers: dict[int, str] = {}
        words: dict[int, str] = {}
        for code, cell in enumerate(self.cells):
            if cell not in self.marks and cell.casefold() not in NOT_AVAILABLE:
                (numbers if is_number(cell) else words)[code] = cell
        return numbers, words

    def _has_stray_words(self, numbers: dict[int, str], words: dict[int, str]) -> bool:
        import numpy as np

        # Such as 0, 1, 2 and 3+.
        if len(numbers) <= 12 and all(map(_RANGE.fullmatch, words.values())):
            return False
        rows = np.bincount(self.codes)
        numeric, wordy = rows[list(numbers)].sum(), rows[list(words)].sum()
        return bool(numeric >= 9 * wordy or (wordy == 1 and numeric >= 3) or len(numbers) >= 8 * len(words))

    def _numbers(
        self, numbers: dict[int, str], words: dict[int, str], continental: bool
    ) -> dict[int, Fraction]:
        for code, word in words.items():
            problem = f"'{word[:60]}' is not a number, in the numeric column '{self.name}'"
            raise self.error(
                code, problem, f'write a plain number, or if it marks a gap add `missing "{word[:60]}"`'
            )
        self._require_plain_decimals(numbers, continental)
        exact = {}
        for code, cell in numbers.items():
            check_time()
            try:
                number = decimal(_with_point(cell))
            except InputError as error:
                raise self.error(code, f"in the column '{self.name}', {error.problem}", error.fix) from None
            if number not in self.marked_numbers:
                exact[code] = number
        return exact

    def _require_plain_decimals(self, numbers: dict[int, str], continental: bool) -> None:
        commas, points = ([code for code, cell in numbers.items() if mark in cell] for mark in ",.")
        fix = "save the numbers with a decimal point and no thousands separator, and commas between cells"
        if commas and points:
            problem = f"the column '{self.name}' has both '{numbers[commas[0]]}' and '{numbers[points[0]]}'"
            raise self.error(commas[0], f"{problem}: a comma may mark decimals or thousands", fix)
        doubtful = commas or (points if continental else [])
        if doubtful and all(_THOUSANDS.fullmatch(numbers[code]) for code in doubtful):
            problem = f"'{numbers[doubtful[0]]}', in the column '{self.name}', may have decimals or thousands"
            raise self.error(doubtful[0], problem, fix)
        if commas:
            self.notes.append(f"commas in the column {self.name} were read as decimal points")

    def _texts(self, marks_given: bool) -> dict[int, str]:
        texts: dict[int, str] = {}
        spellings: dict[str, str] = {}
        for code, cell in enumerate(self.cells):
            if cell in self.marks or (
                self.marked_numbers and is_number(cell) and decimal(_with_point(cell)) in self.marked_numbers
            ):
                continue
            if cell.casefold() in NOT_AVAILABLE and not marks_given:
                problem = f"'{cell}', in the text column '{self.name}', may be a value or mark a missing one"
                raise self.error(code, problem, f'add `missing "{cell}"`, or `missing "?"` if it is a value')
            other = spellings.setdefault(" ".join(cell.casefold().split()), cell)
            if other != cell:
                problem = f"'{cell}' and '{other}', in the column '{self.name}', differ only in letter case"
                fix = "spell them alike if they are one value, and otherwise rename one"
                raise self.error(code, f"{problem} or spaces", fix)
            texts[code] = cell
        return texts
