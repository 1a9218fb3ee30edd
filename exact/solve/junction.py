"""Solves a program of low treewidth a window of cliques at a time.

Without the rest of the tree, a window is a relaxation: it proves a bound, or refutes the rows. Fitted to the
marginals around it, it gives a distribution. A window grows until the two meet, at worst on the whole tree.
"""

from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction

from exact.core.errors import Unknown
from exact.solve import lp
from exact.solve.cliques import Tree, Window
from exact.solve.forms import Constraint, Form, Measure, combined, holds
from exact.solve.marginals import Marginal
from exact.solve.parts import POSITIVE, Found, Least

# How many new cliques a window takes at a time, and how many around them at first.
_STRIDE, _MARGIN = 48, 12


class Junction:
    """A tree, with marginals that meet the constraints that were last solved."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.marginals: list[Measure | None] = [None] * len(tree.cliques)
        self.met: set[Constraint] = set()
        self._homes: dict[Constraint, frozenset[int]] = {}

    def widened(self, tree: Tree) -> Junction:
        """Start a wider tree from the marginals of the cliques that it leaves as they were."""
        wider = Junction(tree)
        same = (old == new for old, new in zip(self.tree.cliques, tree.cliques, strict=True))
        wider.marginals = [
            marginal if kept else None for marginal, kept in zip(self.marginals, same, strict=True)
        ]
        wider.met, wider._homes = self.met, dict(self._homes)
        return wider

    def _cliques(self, form: Form) -> frozenset[int]:
        return frozenset(home for event in form if (home := self.tree.home(event)) is not None)

    def _index(self, constraints: Sequence[Constraint]) -> dict[int, list[int]]:
        index: dict[int, list[int]] = {}
        for position, constraint in enumerate(constraints):
            if constraint not in self._homes:
                self._homes[constraint] = self._cliques(constraint.form)
            for clique in self._homes[constraint]:
                index.setdefault(clique, []).append(position)
        return index

    def _windows(
        self, seeds: Collection[int], constraints: Sequence[Constraint], index: dict[int, list[int]]
    ) -> Iterator[tuple[list[int], list[int], list[int]]]:
        """Yield ever more cliques, the rows within them, and the rows that they and the known marginals settle."""
        more = _MARGIN
        while True:
            nearly_all = more > _MARGIN and 2 * (len(seeds) + more) > len(self.marginals)
            cliques = self.tree.ball(seeds, len(self.marginals) if nearly_all else more)
            inside, touching = set(cliques), sorted({i for clique in cliques for i in index.get(clique, ())})
            beyond = {i: self._homes[constraints[i]] - inside for i in touching}
            settled = [i for i in touching if all(self.marginals[clique] for clique in beyond[i])]
            yield cliques, [i for i in touching if not beyond[i]], settled
            seeds, more = inside.union(*beyond.values()), 3 * len(cliques)

    def find(self, constraints: Sequence[Constraint]) -> Found:
        index, marginals = self._index(constraints), self.marginals
        doubtful = {c for c in constraints if c not in self.met}
        broken = (
            self._homes[c]
            for c in doubtful
            if all(map(marginals.__getitem__, self._homes[c])) and not self._meets(c)
        )
        waiting = {clique for cliques in broken for clique in cliques} | {
            k for k, x in enumerate(marginals) if not x
        }
        if waiting:
            # Until each has been solved again, nothing is known to hold.
            self.met = set()
        queue = [clique for clique, _ in self.tree.order if clique in waiting] if waiting else []
        while queue:
            for cliques, within, settled in self._windows(queue[:_STRIDE], constraints, index):
                window = Window(self.tree, cliques, marginals)
                measure, _ = lp.find([*(constraints[i] for i in settled), POSITIVE], window)
                if measure is not None:
                    for clique, marginal in window.marginals(measure).items():
                        marginals[clique] = marginal
                    break
                measure, multipliers = lp.find(
                    [*(constraints[i] for i in within), POSITIVE], Window(self.tree, cliques)
                )
                if measure is None:
                    return Found(
                        None, lp.spread([*within, len(constraints)], multipliers, len(constraints) + 1)
                    )
            queue = [clique for clique in queue if clique not in window.columns]
        self.met = self.met.union(doubtful) if not waiting else set(constraints)
        return Found(self._tables({}), [])

    def _meets(self, constraint: Constraint) -> bool:
        value = sum(c * self.tree.probability(event, self.marginals) for event, c in constraint.terms.items())
        return holds(value, constraint.relation)

    def _tables(self, changed: dict[int, Measure]) -> list[Marginal]:
        return self.tree.tables([changed.get(k, marginal) for k, marginal in enumerate(self.marginals)])

    def minimise(self, objective: Form, unit: Form, constraints: Sequence[Constraint]) -> Least | None:
        if self.find(constraints).tables is None:
            return None
        seeds = set(self._cliques(objective) | self._cliques(unit)) or {0}
        if self._cliques(unit):
            # The objective is bounded only if the cliques agree on its condition.
            seeds = {clique for seed in seeds for clique in self.tree.path(min(seeds), [seed])}
        proven: Fraction | None = None
        try:
            for cliques, within, settled in self._windows(seeds, constraints, self._index(constraints)):
                least = lp.minimise(
                    objective, unit, [constraints[i] for i in within], Window(self.tree, cliques)
                )
                if least is None:
                    break
                proven, window = least.value, Window(self.tree, cliques, self.marginals)
                measure: Measure | None = least.measure
                if len(cliques) < len(self.marginals):
                    attained = Constraint(combined([(proven, unit), (-1, objective)]), ">=")
                    measure, _ = lp.find(
                        [*(constraints[i] for i in settled), attained, Constraint(unit, ">")], window
                    )
                if measure is not None:
                    multipliers = lp.spread(within, least.multipliers, len(constraints))
                    return Least(proven, self._tables(window.marginals(measure)), multipliers)
        except Unknown as reason:
            reason.proven = proven
            raise
        return None
