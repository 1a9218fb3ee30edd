"""A polynomial problem on as few masses as its forms can tell apart."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from exact.core.deadline import check_time
from exact.core.errors import Unknown
from exact.logic.grid import Grid
from exact.logic.polynomials import ZERO, Term, value_of
from exact.solve.forms import Form

MAX_CELLS = 4096
OPPOSITE = {"<": ">=", "<=": ">", "=": "!=", "!=": "=", ">=": "<", ">": "<="}

# A mass for each cell.
Point = Sequence[Fraction]


class Cells(NamedTuple):
    """One column for each class of equal columns. The first `worlds` sum to 1, and `rows` are the forms."""

    grid: Grid
    columns: list[int]
    worlds: int
    rows: dict[int, list[Fraction]]

    def without(self, empty: set[int]) -> Cells:
        kept = [cell for cell in range(len(self.columns)) if cell not in empty]
        rows = {form: [row[cell] for cell in kept] for form, row in self.rows.items()}
        worlds = sum(cell < self.worlds for cell in kept)
        return Cells(self.grid, [self.columns[cell] for cell in kept], worlds, rows)

    def evaluate(self, term: Term, point: Point) -> Fraction:
        support = [(cell, mass) for cell, mass in enumerate(point) if mass]
        forms = {
            form: sum((row[cell] * mass for cell, mass in support if row[cell]), Fraction(0))
            for form, row in self.rows.items()
        }
        value: Fraction = value_of(term, lambda leaf: forms[leaf.value])
        return value

    def satisfies(self, formula: Term, point: Point) -> bool:
        try:
            return sum(point[: self.worlds]) == 1 and min(point) >= 0 and bool(self.evaluate(formula, point))
        except ZeroDivisionError:
            return False


def cells_of(grid: Grid, columns: int, forms: Sequence[Form], terms: Iterable[Term]) -> Cells:
    """Merge the columns on which all the forms in `terms` agree."""
    used = sorted({part.value for term in terms for part in term.walk() if part.operator == "mass"})
    # Each block is a bit mask over all the columns, so large grids can afford fewer.
    limit = min(MAX_CELLS, 2**31 // grid.size)
    blocks = [columns]
    for mask in {grid.everything, *(mask for form in used for mask in forms[form])}:
        check_time()
        blocks = [part for block in blocks for part in (block & mask, block & ~mask) if part]
        if len(blocks) > limit:
            raise Unknown(
                f"these sentences are not linear, and tell apart more than {limit:,} kinds of world"
            )
    classes: dict[tuple[bool, tuple[Fraction, ...]], int] = {}
    for column in sorted((block & -block).bit_length() - 1 for block in blocks):
        check_time()
        entries = (sum((c for mask, c in forms[f].items() if mask >> column & 1), Fraction(0)) for f in used)
        classes.setdefault((column < grid.size, tuple(entries)), column)
    rows = {form: [entries[place] for _, entries in classes] for place, form in enumerate(used)}
    return Cells(grid, list(classes.values()), sum(world for world, _ in classes), rows)


def normal_form(formula: Term, holds: bool = True) -> Term:
    """Return a formula, or its negation, with only `and` and `or` over its comparisons."""
    check_time()
    operator, parts = formula.operator, formula.parts
    if operator in OPPOSITE:
        return Term(operator if holds else OPPOSITE[operator], parts)
    if operator == "not":
        return normal_form(parts[0], not holds)
    if operator == "->":
        return normal_form(Term("or", (Term("not", parts[:1]), parts[1])), holds)
    if operator in ("<->", "xor"):
        same = holds == (operator == "<->")
        cases = [
            (normal_form(parts[0], first), normal_form(parts[1], first == same)) for first in (True, False)
        ]
        return Term("or", tuple(Term("and", case) for case in cases))
    return Term("and" if holds == (operator == "and") else "or", tuple(normal_form(p, holds) for p in parts))


def conjuncts(formula: Term) -> Iterator[Term]:
    if formula.operator == "and" or (formula.operator == "or" and len(formula.parts) == 1):
        for part in formula.parts:
            yield from conjuncts(part)
    else:
        yield formula


def defined(*terms: Term) -> list[Term]:
    """Return the conditions that no divisor is zero."""
    divisors = (part.parts[1] for term in terms for part in term.walk() if part.operator == "/")
    return [Term("!=", (divisor, ZERO)) for divisor in dict.fromkeys(divisors)]
