"""An incremental SAT solver, and weighted MaxSAT on it with integers of any length."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from pysat.card import ITotalizer
from pysat.solvers import MinisatGH

from exact.core.deadline import check_time

# The variables that are true.
Model = frozenset[int]
Clause = Sequence[int]

ALWAYS = 1
# A timer cannot stop the solver, so it runs for this many conflicts at a time.
_BUDGET = 5000


def holds(literal: int, model: Model) -> bool:
    return literal in model if literal > 0 else -literal not in model


class Solver:
    """A variable is false unless a clause needs it, which keeps models small.

    `refine` may reject a model, by returning valid clauses that it breaks.
    """

    def __init__(self, refine: Callable[[Model], Sequence[Clause]] = lambda model: ()) -> None:
        # This one keeps the phases that it is given. The others in the library overwrite them.
        self._solver = MinisatGH()
        self.count, self.refine = 0, refine
        self._sums: dict[tuple[int, ...], Any] = {}
        self.add([self.new()])

    def new(self) -> int:
        self._reserve(self.count + 1)
        return self.count

    def _reserve(self, top: int) -> None:
        self._solver.set_phases(range(-top, -self.count))
        self.count = max(top, self.count)

    def add(self, clause: Clause) -> None:
        self._solver.add_clause(clause)

    def solve(self, assumptions: Clause = (), matters: Callable[[Model], bool] = bool) -> Model | None:
        """Return a model, if there is one. Only one that `matters` is sure to have been refined."""
        while True:
            check_time()
            self._solver.conf_budget(_BUDGET)
            # With an interrupt expected, the library leaves Ctrl-C to Python.
            satisfiable = self._solver.solve_limited(assumptions, expect_interrupt=True)
            if satisfiable is False:
                return None
            if satisfiable:
                model = frozenset([literal for literal in self._solver.get_model() if literal > 0])
                if not (matters(model) and (lemmas := self.refine(model))):
                    return model
                for lemma in lemmas:
                    self.add(lemma)

    def core(self) -> list[int]:
        """Return assumptions that were enough to make the last call fail."""
        return list(self._solver.get_core() or ())

    def at_most(self, literals: tuple[int, ...], count: int) -> int:
        """Return a literal which says that no more than `count` of these are true."""
        tree = self._sums.get(literals)
        if tree is None:
            tree = self._sums[literals] = ITotalizer(literals, ubound=count, top_id=self.count)
        elif count > tree.ubound:
            tree.increase(ubound=count, top_id=self.count)
        self._reserve(tree.top_id)
        while tree.cnf.clauses:
            self.add(tree.cnf.clauses.pop())
        return -int(tree.rhs[count])


def descend(
    solver: Solver, wishes: Mapping[int, int], bound: int, matters: Callable[[Model], bool] = bool
) -> Iterator[Model]:
    """Yield models on the way to one that fails the least weight of `wishes`, if that is under `bound`.

    If it is, the last model is that one. This is the stratified OLL algorithm of Morgado, Dodaro and
    Marques-Silva (2014). It shares a solver with other calls, and stops once the bound is out of reach.
    Every model under the bound must be one that `matters`.
    """
    weights = {literal: weight for literal, weight in wishes.items() if weight}
    level = max(weights.values(), default=0) // 2
    sums: dict[int, tuple[tuple[int, ...], int]] = {}
    waiting: list[tuple[tuple[int, ...], int, int]] = []
    while bound > 0:
        assumed = sorted((x for x, weight in weights.items() if weight > level), key=lambda x: -weights[x])
        model = solver.solve(assumed, matters)
        if model is None:
            if not (core := solver.core()):
                return
            least = min(weights[literal] for literal in core)
            bound -= least
            for literal in core:
                weights[literal] -= least
                if literal in sums:
                    waiting.append((sums[literal][0], sums[literal][1] + 1, least))
            waiting.append((tuple(sorted(-literal for literal in core)), 1, least))
            continue
        yield model
        # A core's first failure is paid for. Each further one costs as much again.
        for failures, allowed, weight in waiting:
            if allowed < len(failures):
                literal = solver.at_most(failures, allowed)
                weights[literal], sums[literal] = weights.get(literal, 0) + weight, (failures, allowed)
        waiting.clear()
        failed = [weight for literal, weight in weights.items() if weight and not _met(literal, model, sums)]
        if not failed:
            return
        level = min(level, max(failed) // 2)


def _met(literal: int, model: Model, sums: Mapping[int, tuple[tuple[int, ...], int]]) -> bool:
    if literal not in sums:
        return holds(literal, model)
    failures, allowed = sums[literal]
    return sum(holds(failure, model) for failure in failures) <= allowed


def lightest_hitting_set(
    sets: Iterable[Collection[int]], weights: Sequence[int], most: int
) -> frozenset[int] | None:
    """Return items of least total weight with one in each set, unless that is more than `most`.

    >>> sorted(lightest_hitting_set([{0, 1}, {1, 2}], [1, 3, 1], 10))
    [0, 2]
    """
    solver, listed = Solver(), list(sets)
    taken = {item: solver.new() for item in sorted({item for each in listed for item in each})}
    for each in listed:
        solver.add([taken[item] for item in each])
    best: frozenset[int] | None = None
    for model in descend(solver, {-variable: weights[item] for item, variable in taken.items()}, most + 1):
        best = frozenset(item for item, variable in taken.items() if variable in model)
    return best if best is not None and sum(weights[item] for item in best) <= most else None
