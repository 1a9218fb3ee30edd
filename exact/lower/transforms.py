"""Set functions as arrays, indexed by the bit mask of the event.

The entries are integers over a common denominator, or else symbols: the same code serves both.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from exact.core.deadline import check_time
from exact.core.numbers import Symbolic, integers
from exact.solve.tables import Array, integer_type


def as_array(values: Sequence[Any]) -> tuple[Array, int]:
    """Return numerators, with room to add them all up, and their denominator."""
    if any(isinstance(value, Symbolic) for value in values):
        return np.array(values, object), 1
    numerators, denominator = integers(values)
    return np.array(numerators, integer_type(max(map(abs, numerators)) * len(values))), denominator


def as_numbers(table: Array, denominator: int) -> list[Fraction]:
    return [
        Fraction(entry, denominator) if isinstance(entry, int) else entry / denominator
        for entry in table.tolist()
    ]


def transformed(table: Array, sign: int) -> Array:
    """Sum over subsets; or, with `sign` -1, undo that, which is the Möbius transform."""
    table = table.copy()
    for bit in range(len(table).bit_length() - 1):
        halves = table.reshape(-1, 2, 1 << bit)
        halves[:, 1] += sign * halves[:, 0]
    return table


def subset_sums(masses: Sequence[Fraction]) -> list[Fraction]:
    """Return the set function that has these Möbius masses."""
    table, denominator = as_array(masses)
    return as_numbers(transformed(table, 1), denominator)


def event_sums(rows: Array) -> Array:
    """For each row of masses, return the mass of every event."""
    sums = np.zeros((len(rows), 1), rows.dtype)
    for column in rows.T:
        sums = np.hstack([sums, sums + column[:, None]])
    return sums


def first_negative(table: Array) -> int | None:
    if table.dtype != object:
        return int((table < 0).argmax()) if table.min() < 0 else None
    # One at a time, since each comparison of symbols splits a proof in two.
    return next((i for i, entry in enumerate(table.tolist()) if entry < 0), None)


def differences(
    table: Array, order: int, chosen: tuple[int, ...] = ()
) -> Iterator[tuple[tuple[int, ...], Array]]:
    """Yield each set of `order` worlds, highest first, with the differences along them at every other event."""
    if not order:
        yield chosen, table
        return
    check_time()
    for bit in range(order - 1, chosen[-1] if chosen else len(table).bit_length() - 1):
        halves = table.reshape(-1, 2, 1 << bit)
        yield from differences((halves[:, 1] - halves[:, 0]).ravel(), order - 1, (*chosen, bit))


def monotonicity_breach(table: Array, order: int) -> tuple[int, list[int]] | None:
    """Return an event and the fewest further worlds along which the difference is negative, up to `order`.

    A function is k-monotone just when no difference of order 1 to k is negative.

    Source: Chateauneuf and Jaffray (1989), Some characterizations of lower probabilities.
    """
    worlds = len(table).bit_length() - 1
    # Every difference is a sum of Möbius masses, so if none is negative there is nothing to look for.
    if order > 2 and first_negative(transformed(table, -1)[1:]) is None:
        return None
    for size in range(1, min(order, worlds) + 1):
        for chosen, values in differences(table, size):
            if (event := first_negative(values)) is not None:
                for bit in reversed(chosen):
                    event = event >> bit << bit + 1 | event & (1 << bit) - 1
                return event, sorted(chosen)
    return None


def additive_enough(table: Array, one: int) -> bool:
    """Tell whether the function is superadditive, and its conjugate subadditive, on disjoint events."""
    events, upper = np.arange(len(table)), one - table[::-1]
    for first in range(1, len(table)):
        check_time()
        second = events[:first][events[:first] & first == 0]
        for gap in (
            table[second | first] - table[second] - table[first],
            upper[second] + upper[first] - upper[second | first],
        ):
            if first_negative(gap) is not None:
                return False
    return first_negative(table) is None


def essential_events(table: Array, one: int) -> list[int]:
    """Return the events whose bounds do not plainly follow from a smaller event's and one world's."""
    events, needed = np.arange(len(table)), table > 0
    for bit in (1 << i for i in range(len(table).bit_length() - 1)):
        larger = events[(events & bit > 0) & (events != bit)]
        needed[larger] &= table[larger] > table[larger ^ bit] + max(table[bit], 0)
    needed[-1] = table[-1] > one
    found: list[int] = np.flatnonzero(needed).tolist()
    return found
