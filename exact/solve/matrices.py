"""Exact linear algebra on lists of integers, by FLINT."""

from collections.abc import Sequence

from flint import fmpz_mat

Matrix = Sequence[Sequence[int]]


class Square:
    """A square matrix, given by its columns. Solving with a singular one raises ZeroDivisionError."""

    def __init__(self, columns: Matrix) -> None:
        self.transposed = fmpz_mat(columns) if columns else None

    def solve(self, right: Sequence[int], transposed: bool = False) -> tuple[list[int], int]:
        """Return the solution's numerators, and their positive denominator."""
        if self.transposed is None:
            return [], 1
        matrix = self.transposed if transposed else self.transposed.transpose()
        numerators, denominator = matrix.solve(fmpz_mat(len(right), 1, right)).numer_denom()
        return [int(entry) for entry in numerators.entries()], int(denominator)


def echelon(rows: Matrix) -> tuple[list[list[int]], list[int]]:
    """Return the non-zero rows of a multiple of the reduced echelon form, and each one's pivot column."""
    if not rows or not rows[0]:
        return [], []
    reduced, _, rank = fmpz_mat(rows).rref()
    kept = [[int(entry) for entry in row] for row in reduced.tolist()[:rank]]
    return kept, [next(j for j, entry in enumerate(row) if entry) for row in kept]


def independent(vectors: Matrix) -> list[int]:
    """Return the positions of the vectors that are not combinations of earlier ones."""
    return echelon(list(zip(*vectors, strict=True)))[1]


def determinant(rows: Matrix) -> int:
    """Return the determinant of the first rows that are independent, of which there are as many as columns."""
    return int(fmpz_mat([rows[i] for i in independent(rows)]).det())
