"""The solver for polynomial formulas, against plain Z3, cvc5, a grid of distributions and values known by hand."""

import json
import threading
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest
import sympy
import z3
from conftest import ROOT
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from exact import Unknown, Worksheet, time_limit
from exact.core.numbers import Enclosure, ends
from exact.logic.formulas import Variable
from exact.logic.grid import Grid
from exact.logic.polynomials import COMPARISONS, ZERO, Term, constant, value_of
from exact.solve import nlsat
from exact.solve.algebraic import root
from exact.solve.cells import cells_of, defined, normal_form
from exact.solve.numeric import Search
from exact.solve.polynomial import Problem, decide, infimum
from exact.solve.portfolio import Portfolio

EXPECTED = ROOT.parent / "shared" / "data" / "prsat" / "expected.json"
FEW = settings(max_examples=settings().max_examples // 4)


def op(operator, *parts):
    return Term(operator, tuple(p if isinstance(p, Term) else constant(Fraction(p)) for p in parts))


class Atoms:
    """Builds problems, with events as bit masks."""

    def __init__(self, count):
        self.grid = Grid([Variable(f"a{i}", ("1", "0")) for i in range(count)])
        self.atoms, self.forms = [self.grid.slab(i, 0) for i in range(count)], []

    def p(self, event, given=None):
        if given is not None:
            return op("/", self.p(event & given), self.p(given))
        self.forms.append({event & self.grid.everything: Fraction(1)})
        return Term("mass", (), len(self.forms) - 1)

    def independent(self, *events):
        both = np.bitwise_and.reduce(np.array(events, object))
        return op("=", self.p(both), op("*", *map(self.p, events)))

    def problem(self, *parts):
        return Problem(self.grid, self.grid.everything, self.forms, op("and", *parts, *defined(*parts)))


def value_at(problem, term, masses):
    def mass(leaf):
        form = problem.forms[leaf.value]
        return sum(
            (c * p for mask, c in form.items() for j, p in masses.items() if mask >> j & 1), Fraction(0)
        )

    return value_of(term, mass)


def is_model(problem, masses):
    try:
        total = sum(p for j, p in masses.items() if j < problem.grid.size)
        return total == 1 and min(masses.values()) >= 0 and value_at(problem, problem.formula, masses)
    except ZeroDivisionError:
        return False


def urns(problem, balls=4):
    for counts in product(range(balls + 1), repeat=problem.grid.size):
        if sum(counts) == balls and is_model(
            problem, masses := dict(enumerate(Fraction(n, balls) for n in counts))
        ):
            yield masses


def plain(problem, *more):
    """Z3's verdict with one variable a column."""
    masses = {j: z3.Real(f"s{j}") for j in range(problem.columns.bit_length()) if problem.columns >> j & 1}
    connectives = {"and": z3.And, "or": z3.Or, "not": z3.Not, "->": z3.Implies, "xor": z3.Xor}
    others = {"<->": COMPARISONS["="], "+": z3.Sum, "*": z3.Product, "/": lambda a, b: a / b}

    def term(part):
        if part.operator == "number":
            return z3.RealVal(part.value)
        if part.operator == "mass":
            form = problem.forms[part.value].items()
            return z3.Sum(
                z3.RealVal(0), *(z3.RealVal(c) * masses[j] for m, c in form for j in masses if m >> j & 1)
            )
        return (COMPARISONS | connectives | others)[part.operator](*map(term, part.parts))

    solver = z3.Tactic("qfnra-nlsat").solver()
    solver.set(timeout=500)
    solver.add(
        *(p >= 0 for p in masses.values()), z3.Sum([masses[j] for j in masses if j < problem.grid.size]) == 1
    )
    solver.add(*map(term, (problem.formula, *more)))
    return str(solver.check())


numbers = st.sampled_from([0, 1, -1, 2, "1/2", "1/3", "1/4", "3/4"]).map(lambda n: constant(Fraction(n)))
leaves = st.integers(0, 3).map(lambda i: Term("mass", (), i))
simple = leaves | st.builds(op, st.sampled_from("+*/"), leaves | numbers, leaves)
quantities = simple | st.builds(op, st.sampled_from("+*/"), simple, leaves | numbers)
comparisons = st.builds(op, st.sampled_from(list(COMPARISONS)), quantities, simple | numbers)
formulas = (
    comparisons
    | st.builds(op, st.just("not"), comparisons)
    | st.builds(op, st.sampled_from(["and", "or", "->", "<->", "xor"]), comparisons, comparisons)
)


@st.composite
def problems(draw, extra=True):
    """Two atoms, perhaps an impossible world, perhaps a column that is no world, and forms of either sign."""
    columns = draw(st.sampled_from([0b1111, 0b1111, 0b1101, 0b11011 if extra else 0b0110]))
    masks = st.integers(1, 31).map(lambda mask: mask & columns)
    weights = st.sampled_from([1, 1, 1, -1, 2]).map(Fraction)
    forms = [draw(st.dictionaries(masks, weights, min_size=1, max_size=2)) for _ in range(4)]
    parts = draw(st.lists(formulas, min_size=1, max_size=3))
    return Problem(Atoms(2).grid, columns, forms, op("and", *parts, *defined(*parts)))


@settings(max_examples=settings().max_examples // 2)
@given(problems())
def test_verdicts_agree_with_plain_z3(problem):
    masses = decide(problem).masses
    assert plain(problem) in ("unknown", "unsat" if masses is None else "sat")
    if masses and all(isinstance(mass, Fraction) for mass in masses.values()):
        assert is_model(problem, masses)
        assert all(mass and problem.columns >> j & 1 for j, mass in masses.items())


@FEW
@given(problems())
def test_each_encoding_alone_agrees_with_plain_z3(problem):
    cells = cells_of(problem.grid, problem.columns, problem.forms, [problem.formula])
    portfolio, verdicts = Portfolio(cells), {plain(problem)}
    for system in list(portfolio._systems):
        script = portfolio._encoding(system, normal_form(problem.formula)).script()
        status, masses = nlsat.run(script, len(cells.columns), 0.2, {})
        verdicts.add(status)
        if status == "sat" and not any(polynomial for _, polynomial in masses):
            assert is_model(
                problem, {j: Fraction(m) for j, (m, _) in zip(cells.columns, masses, strict=True)}
            )
    assert len(verdicts - {"unknown"}) <= 1


@FEW
@given(problems(extra=False), simple)
def test_infima_agree_with_a_grid_and_plain_z3(problem, quantity):
    problem = problem._replace(formula=op("and", problem.formula, *defined(quantity)))
    models = [m for m in urns(problem) if all(problem.columns >> j & 1 for j in m if m[j])]
    try:
        with time_limit(1):
            found = infimum(problem, quantity)
    except Unknown:
        reject()
    if found is None:
        assert not models and plain(problem) != "sat"
        return
    low, high = ends(found.value)
    assert all(low <= value_at(problem, quantity, masses) for masses in models)
    assert plain(problem, op("<", quantity, low)) != "sat"
    assert plain(problem, op("<", quantity, high + Fraction(1, 10**9))) != "unsat"
    if low == high and found.attained is not None:
        assert plain(problem, op("=", quantity, low)) != ("unsat" if found.attained else "sat")


@pytest.mark.skipif(not EXPECTED.exists(), reason="needs PrSAT's problems")
def test_prsat_problems():
    for case in json.loads(EXPECTED.read_text(encoding="utf-8")):
        lines = case["constraints"]
        if case["regular"]:
            names = Worksheet("\n".join(lines), name="a.prsat").beliefs._engine.chain.grid.axes
            lines += [f"Pr({' & '.join(world)}) > 0" for world in product(*((n, f"~{n}") for n in names))]
        member = Worksheet("\n".join(lines), name="a.prsat").beliefs._engine.member
        assert (member is not None) == (case["expected"] == "sat"), case["name"]


@pytest.mark.parametrize("regular", [False, True])
@pytest.mark.parametrize("k", [3, 4, 5])
def test_independent_but_not_all_together(k, regular):
    s = Atoms(k)
    fewer = [s.independent(*some) for size in range(2, k) for some in combinations(s.atoms, size)]
    positive = [op(">", s.p(1 << world), ZERO) for world in range(2**k) if regular]
    problem = s.problem(*fewer, op("not", s.independent(*s.atoms)), *positive)
    assert is_model(problem, decide(problem).masses)


def test_descent_meets_equations_exactly():
    s = Atoms(3)
    a, b, c = s.atoms
    problem = s.problem(
        s.independent(a, b), op("=", s.p(c, a), "17/101"), op(">", s.p(c, b), "9/10"), op("=", s.p(a), "5/97")
    )
    cells = cells_of(s.grid, problem.columns, s.forms, [problem.formula])
    search = Search(cells, normal_form(problem.formula), np.random.default_rng(0))
    point = search.descent(60, Portfolio(cells)._rounding)
    assert is_model(problem, dict(zip(cells.columns, point, strict=True)))


def test_equations_over_many_worlds_have_a_model_on_few():
    s = Atoms(8)
    known = [op("=", s.p(atom), Fraction(i + 2, 17)) for i, atom in enumerate(s.atoms[:3])]
    problem = s.problem(*map(s.independent, s.atoms, s.atoms[1:], strict=False), *known)
    cells = cells_of(s.grid, problem.columns, s.forms, [problem.formula])
    point = Search(cells, normal_form(problem.formula), np.random.default_rng(0)).descent(60, None)
    assert is_model(problem, dict(zip(cells.columns, point, strict=True)))
    assert sum(map(bool, point)) <= 16


@pytest.mark.parametrize(("degree", "form"), [(2, "sqrt"), (3, "CRootOf")])
def test_an_irrational_model_has_closed_forms(degree, form):
    s = Atoms(1)
    masses, script = decide(s.problem(op("=", op("*", *[s.p(s.atoms[0])] * degree), "1/3")))
    value = sympy.root(sympy.Rational(1, 3), degree)
    for mass, wanted in [(masses[0], value), (masses[1], 1 - value)]:
        assert form in mass.exact and abs(sympy.N(sympy.sympify(mass.exact) - wanted, 50)) < 1e-45
        assert mass.low < wanted < mass.high < mass.low + Fraction(1, 10**28)
    assert "(check-sat)" in script


@FEW
@given(st.lists(st.integers(-9, 9), min_size=3, max_size=5).filter(lambda c: c[-1]))
def test_roots_agree_with_sympy(coefficients):
    for wanted in sympy.Poly(coefficients[::-1], sympy.Symbol("x")).real_roots():
        near, error = Fraction(str(wanted.evalf(30))), Fraction(1, 10**20)
        found = root(coefficients, near - error, near + error)
        assert abs(sympy.N(sympy.sympify(getattr(found, "exact", found)), 30) - near) < 1e-25


def test_a_model_only_on_the_boundary_is_found():
    s = Atoms(2)
    a, b = s.atoms
    problem = s.problem(s.independent(a, a), op("=", s.p(b, a), "123/1009"))
    assert decide(problem).masses == {0: Fraction(123, 1009), 1: Fraction(886, 1009)}


def fork():
    """Reichenbach's theorem, denied: a common cause that screens off two effects makes them correlated."""
    s = Atoms(3)
    a, b, c = s.atoms
    screened = [op("=", s.p(a, b & cause), s.p(a, cause)) for cause in (c, ~c)]
    raised = [op(">", s.p(effect, c), s.p(effect)) for effect in (a, b)]
    return s.problem(*screened, *raised, op("<=", s.p(a, b), s.p(a)))


def cvc5_verdicts(scripts):
    cvc5 = pytest.importorskip("cvc5")
    for script in scripts.split("(reset)\n"):
        solver = cvc5.Solver(cvc5.TermManager())
        solver.setOption("tlimit-per", "20000")
        parser = cvc5.InputParser(solver)
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "script")
        while not (command := parser.nextCommand()).isNull():
            reply = command.invoke(solver, parser.getSymbolManager())
        yield reply.strip()


def test_cvc5_confirms_the_scripts():
    s = Atoms(2)
    a, b = s.atoms
    for problem in [
        s.problem(op("<", s.p(~a | b), s.p(b, a))),
        s.problem(s.independent(a, b), op("not", s.independent(a, ~b))),
        fork(),
    ]:
        masses, script = decide(problem)
        assert masses is None and list(cvc5_verdicts(script)) == ["unsat"]
    least = infimum(s.problem(s.independent(a, b), op(">=", s.p(a & b), "1/4")), op("+", s.p(a), s.p(b)))
    assert least[:2] == (1, True) and list(cvc5_verdicts(least.smtlib)) == ["unsat"]


@pytest.mark.parametrize(("relation", "attained"), [(">=", True), (">", False)])
def test_a_posterior_under_conditional_independence(relation, attained):
    s = Atoms(3)
    a, b, h = s.atoms
    problem = s.problem(
        *(op("=", s.p(a & b, case), op("*", s.p(a, case), s.p(b, case))) for case in (h, ~h)),
        op(relation, s.p(h), "1/10"),
        *(op(">=", s.p(sign, h), "4/5") for sign in (a, b)),
        *(op("<=", s.p(sign, ~h), "3/10") for sign in (a, b)),
    )
    assert infimum(problem, s.p(h, a & b))[:2] == (Fraction(64, 64 + 81), attained)


@pytest.mark.parametrize(("relation", "attained"), [(">=", True), (">", False)])
def test_an_irrational_infimum(relation, attained):
    s = Atoms(2)
    a, b = s.atoms
    found = infimum(s.problem(s.independent(a, b), op(relation, s.p(a & b), "1/2")), op("+", s.p(a), s.p(b)))
    assert isinstance(found.value, Enclosure) and found.value.low**2 < 2 < found.value.high**2
    assert (found.value.exact, found.attained) == ("sqrt(2)", attained)


def test_a_limit_where_the_condition_vanishes():
    s = Atoms(3)
    a, b, c = s.atoms
    problem = s.problem(
        s.independent(a, b), s.independent(b, c), op(">=", s.p(c, a), "1/3"), op(">=", s.p(c, ~a), "1/3")
    )
    found = infimum(problem, s.p(a, c))
    assert found[:2] == (0, False) and set(cvc5_verdicts(found.smtlib.split("(reset)\n")[0])) == {"unsat"}


def test_a_near_miss_is_not_taken_for_a_simple_infimum():
    s = Atoms(1)
    p, edge = s.p(s.atoms[0]), Fraction(1, 2) + Fraction(1, 10**10)
    assert infimum(s.problem(op(">", op("*", p, p), edge**2)), p)[:2] == (edge, False)


def test_no_model_and_no_bound():
    s = Atoms(1)
    p = s.p(s.atoms[0])
    assert infimum(s.problem(op(">", op("*", p, p), 1)), p) is None
    with pytest.raises(Unknown, match="may have none"):
        infimum(s.problem(), op("/", -1, p))


def test_the_deadline_gives_unknown_and_leaves_no_thread():
    before = threading.active_count()
    with pytest.raises(Unknown), time_limit(0.001):
        decide(fork())
    assert threading.active_count() == before


def test_a_long_run_gives_the_same_reply_from_its_own_process():
    script = "(declare-const p0 Real)(assert (= (* 2.0 p0 p0) 1.0))(assert (> p0 0.0))"
    near, far = (nlsat.run(script, 1, seconds, {}) for seconds in (nlsat.BRIEF, 30))
    assert near.status == far.status == "sat" and list(near.masses[0]) == list(far.masses[0])
