"""Truth tables as arrays: converting forms, and pricing every column at once."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exact.core.numbers import integers
from exact.solve.forms import Form

Array = NDArray[Any]

# Row b says which of eight truth tables the byte b selects.
_BITS = (np.arange(256)[:, None] >> np.arange(8)) & 1
_ALL = slice(None)
_PIECE = _SAMPLE = 2**14
_BLOCKS = 64


def unpacked(mask: int, size: int) -> Array:
    """Return a bit mask as an array of zeros and ones."""
    data = np.frombuffer(mask.to_bytes((size + 7) // 8, "little"), np.uint8)
    return np.unpackbits(data, count=size, bitorder="little")


def packed(table: Array) -> int:
    return int.from_bytes(np.packbits(table, bitorder="little").tobytes(), "little")


def distinct(values: Array) -> list[int]:
    """Return the different values, in order."""
    ordered = np.sort(values)
    levels: list[int] = ordered[np.append(True, ordered[1:] != ordered[:-1])].tolist()
    return levels


def integer_type(largest: int) -> type:
    """Return the fastest type of array that holds integers up to `largest` exactly."""
    return np.int64 if largest < 2**62 else object


def tabulated(form: Form, size: int, headroom: int = 1) -> tuple[Array, int]:
    """Return each column's coefficient over a common denominator, with room to grow `headroom` times."""
    numerators, denominator = integers(form.values())
    values: Array = np.zeros(size, integer_type(sum(map(abs, numerators)) * headroom))
    for mask, numerator in zip(form, numerators, strict=True):
        values[unpacked(mask, size).view(bool)] += numerator
    return values, denominator


def form_from(values: Array, denominator: int, within: int) -> Form:
    """Write a table as a sum of few truth tables: its level sets, or its binary digits if those are fewer."""
    levels = distinct(values)
    digits = (levels[-1] - levels[0]).bit_length()
    if len(levels) <= digits + 2:
        terms = [(packed(values == level), level) for level in levels]
    else:
        raised = values - levels[0]
        terms = [(within, levels[0]), *((packed((raised >> d) & 1 == 1), 1 << d) for d in range(digits))]
    form: dict[int, Fraction] = {}
    for mask, level in terms:
        if level and mask & within:
            form[mask & within] = form.get(mask & within, 0) + Fraction(level, denominator)
    return form


@lru_cache(maxsize=2)
def _positions(allowed: int) -> Array:
    return np.flatnonzero(unpacked(allowed, allowed.bit_length()))


# Successive programs share most of their truth tables.
@lru_cache(maxsize=48)
def _bytes(allowed: int, masks: tuple[int, ...]) -> Array:
    size = allowed.bit_length()
    table = np.zeros(size, np.uint8)
    for bit, mask in enumerate(masks):
        table += unpacked(mask, size) * np.uint8(1 << bit)
    return table if allowed.bit_count() == size else table[_positions(allowed)]


class TruthTables:
    """The allowed columns of some truth tables, eight tables to a byte.

    A column's price is the sum of the weights of the tables that hold in it: one lookup a byte.
    """

    def __init__(self, allowed: int, masks: Sequence[int]) -> None:
        self.count = len(masks)
        self.columns = _positions(allowed)
        self.groups = [_bytes(allowed, tuple(masks[i : i + 8])) for i in range(0, len(masks), 8)]

    def entries(self, columns: Sequence[int]) -> Array:
        """Return a row of zeros and ones for each of these columns."""
        where = np.searchsorted(self.columns, columns)
        table = np.stack([group[where] for group in self.groups], axis=1)
        return np.unpackbits(table, axis=1, count=self.count, bitorder="little")

    def classes(self) -> tuple[Array, Array]:
        """Group equal columns. Return one column of each class, and the class of every column."""
        labels = np.zeros(len(self.columns), np.int64)
        for group in self.groups:
            _, first, labels = np.unique(labels * 256 + group, return_index=True, return_inverse=True)
        return self.columns[first], labels

    def _prices(self, weights: Array, among: Array | slice = _ALL) -> Array:
        padded = np.zeros(8 * len(self.groups), weights.dtype)
        padded[: self.count] = weights
        lookups = padded.reshape(-1, 8) @ _BITS.T.astype(weights.dtype)
        groups = [group[among] for group in self.groups]
        total = np.zeros(len(groups[0]), weights.dtype)
        # In pieces that stay in the processor's cache.
        for start in range(0, len(total), _PIECE):
            piece = total[start : start + _PIECE]
            for lookup, group in zip(lookups, groups, strict=True):
                piece += lookup.take(group[start : start + _PIECE].astype(np.intp))
        return total

    def proposals(self, weights: Array, below: float, turn: int) -> Iterator[list[int]]:
        # Of many columns, a sample usually has some that improve. The stride is odd, to vary every atom.
        stride = len(self.columns) // _SAMPLE | 1
        if stride > 1:
            yield self._cheap(weights, below, slice(turn % stride, None, stride))
        yield self._cheap(weights, below, _ALL)

    def _cheap(self, weights: Array, below: float, among: slice) -> list[int]:
        """Propose columns priced under `below`, in floats: the best of each block, since variety helps."""
        prices = self._prices(weights, among)
        width = -(-len(prices) // _BLOCKS)
        if len(prices) % width:
            prices = np.append(prices, np.full(-len(prices) % width, np.inf))
        best = prices.reshape(-1, width).argmin(axis=1) + np.arange(0, len(prices), width)
        found: list[int] = self.columns[among][best[prices[best] < below]].tolist()
        return found

    def negative(self, weights: Sequence[int]) -> int | None:
        """Return a column whose exact price is negative, or None if there is none.

        The weights may be of any length, so they are read from the top, a machine word at a time.
        The digits still unread add less than `count` units, which settles most columns at once.
        """
        word = 60 - self.count.bit_length()
        shift = max(0, max(map(abs, weights)).bit_length() - word)
        prices = self._prices(np.array([weight >> shift for weight in weights], np.int64))
        among = np.arange(len(prices))
        while True:
            best = prices.argmin()
            if prices[best] >= 0:
                return None
            if not shift or prices[best] <= -self.count:
                return int(self.columns[among[best]])
            among, prices = among[prices < 0], prices[prices < 0]
            step = min(word, shift)
            shift -= step
            digits = np.array([(weight >> shift) % (1 << step) for weight in weights], np.int64)
            prices = (prices << step) + self._prices(digits, among)
