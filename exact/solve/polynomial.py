"""Decides and optimises polynomial formulas about a distribution."""

from collections.abc import Mapping, Sequence
from math import isinf
from typing import TYPE_CHECKING, NamedTuple

from exact.core.deadline import time_left, time_limit
from exact.core.numbers import Real
from exact.logic.grid import Grid
from exact.logic.polynomials import Term
from exact.solve.cells import cells_of, conjuncts, defined, normal_form
from exact.solve.forms import Form

if TYPE_CHECKING:
    from exact.solve.portfolio import Portfolio

# The time allowed where the caller has set no limit.
DEFAULT_SECONDS = 60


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


def _prepared(problem: Problem, *quantities: Term) -> tuple[Portfolio, Term]:
    from exact.solve.portfolio import Portfolio

    terms = problem.formula, *quantities
    parts = [*defined(*terms), *conjuncts(normal_form(problem.formula))]
    formula = Term("and", tuple(dict.fromkeys(parts)))
    portfolio = Portfolio(cells_of(problem.grid, problem.columns, problem.forms, terms))
    # Some world is kept, so that what refutes the formula is always a script that states it.
    while (empty := portfolio.empty_cells(formula)) and (cells := portfolio.cells.without(empty)).worlds:
        portfolio = Portfolio(cells)
    return portfolio, formula


def decide(problem: Problem) -> Solution:
    """Return a model, rational if one is found, or show that there is none. Raise `Unknown` when time runs out.

    >>> from fractions import Fraction
    >>> from exact.logic.formulas import Variable
    >>> from exact.logic.polynomials import constant
    >>> coin, heads = Grid([Variable("coin", ("heads", "tails"))]), Term("mass", (), 0)
    >>> twice = Term("=", (Term("*", (heads, heads)), constant(Fraction(1, 2))))
    >>> decide(Problem(coin, 0b11, [{0b01: Fraction(1)}], twice)).masses[0].exact
    'sqrt(2)/2'

    Source: Fitelson (2008), A decision procedure for probability calculus with applications.
    """
    with time_limit(DEFAULT_SECONDS if isinf(time_left()) else None):
        portfolio, formula = _prepared(problem)
        masses, script = portfolio.solve(formula, polish=True)
    if masses is None:
        return Solution(None, script)
    return Solution({c: m for c, m in zip(portfolio.cells.columns, masses, strict=True) if m != 0}, script)


def infimum(problem: Problem, quantity: Term) -> Infimum | None:
    """Return the greatest lower bound of a quantity over the models where it is defined, or None if there are none.

    It is exact where that can be proved in time, and otherwise enclosed. With no bound proved, raise `Unknown`.

    >>> from fractions import Fraction
    >>> from exact.logic.formulas import Variable
    >>> from exact.logic.polynomials import constant
    >>> coin, heads = Grid([Variable("coin", ("heads", "tails"))]), Term("mass", (), 0)
    >>> twice = Term(">", (Term("*", (heads, heads)), constant(Fraction(1, 9))))
    >>> infimum(Problem(coin, 0b11, [{0b01: Fraction(1)}], twice), heads)[:2]
    (Fraction(1, 3), False)
    """
    from exact.solve.infimum import Bracket

    with time_limit(DEFAULT_SECONDS if isinf(time_left()) else None):
        portfolio, formula = _prepared(problem, quantity)
        model = portfolio.solve(formula)
        if model.masses is None:
            return None
        # An enclosure is of use only if the caller has time left to report it.
        with time_limit(0.9 * time_left()):
            value, attained, scripts = Bracket(portfolio, formula, quantity, model).close()
    return Infimum(value, attained, "(reset)\n".join(filter(None, scripts)))
