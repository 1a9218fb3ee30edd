"""Decides and optimises polynomial formulas about a distribution."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from exact.core.numbers import Real
from exact.logic.grid import Grid
from exact.logic.polynomials import Term
from exact.solve.forms import Form


class Problem(NamedTuple):
    """Non-negative masses on the `columns` of a bit mask, which satisfy `formula`.

    The first columns are the worlds of `grid`, and their masses sum to 1. Each leaf of the formula is a
    number or the `mass` of one of `forms`. That no divisor is zero is among its conjuncts.
    """

    grid: Grid
    columns: int
    forms: Sequence[Form]
    formula: Term


class Solution(NamedTuple):
    """A model, without its zeros; or None if there is none. `smtlib` is the solver's part in showing that."""

    masses: Mapping[int, Real] | None
    smtlib: str = ""


class Infimum(NamedTuple):
    """`attained` is None where it could not be decided."""

    value: Real
    attained: bool | None
    smtlib: str
