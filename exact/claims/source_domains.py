"""Domains of networks, and of sets of dependencies."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, product
from math import comb, prod
from typing import Any

from exact.claims.domains import (
    Atoms,
    Domain,
    Reals,
    Shape,
    _fractions,
    over,
    require_whole,
    shells,
    simplex,
    space_of,
)
from exact.core.errors import InputError
from exact.core.numbers import Exact, rational, written
from exact.logic.formulas import Variable, joined, takes
from exact.logic.sources import Dependency
from exact.logic.space import texts

Dependencies = tuple[Dependency, ...]
# An attribute, and its parents.
_Family = tuple[Variable, tuple[Variable, ...]]

_MOST_TABLES = 100_000


def _entries(denominator: int, entries: Sequence[Exact] | None) -> tuple[list[Fraction], str]:
    if entries is None:
        return _fractions(denominator), f"entries with denominators up to {denominator}"
    listed = list(dict.fromkeys(map(rational, entries)))
    if not listed or not all(0 <= entry <= 1 for entry in listed):
        raise InputError(None, "the entries are not some probabilities", 'write, say: entries=["1/4", "3/4"]')
    return listed, f"entries among {', '.join(map(written, listed))}"


def _subsets(variables: Sequence[Variable], most: int) -> list[tuple[Variable, ...]]:
    return [
        chosen for size in range(min(most, len(variables)) + 1) for chosen in combinations(variables, size)
    ]


def _table(family: _Family, entries: Iterable[Fraction], source: str) -> Dependency:
    return Dependency(*family, tuple((entry, 1 - entry) for entry in entries), source)


def networks(
    *, atoms: Atoms = 2, denominator: int = 2, entries: Sequence[Exact] | None = None
) -> Domain[Dependencies]:
    """The Bayesian networks whose arrows follow the order of the atoms, those with fewer rows first.

    Each row gives its atom one of the `entries`, or else any probability with a denominator up to
    `denominator`. The symbolic member has every arrow, so each of the others is one of its cases.

    >>> [[str(each) for each in network] for network in networks(atoms="d e", entries=["1/2"]).members()]
    [['d, from network', 'e, from network'], ['d, from network', 'e given d, from network']]
    """
    space = space_of(atoms, None)
    variables, (values, which) = space.grid.variables, _entries(denominator, entries)
    families = [[(v, given) for given in _subsets(variables[:i], i)] for i, v in enumerate(variables)]

    def rows(graph: Iterable[_Family]) -> int:
        return sum(2 ** len(given) for _, given in graph)

    def build(graph: Iterable[_Family], numbers: Iterable[Fraction]) -> Dependencies:
        supply = iter(numbers)
        return tuple(_table(each, [next(supply) for _ in range(rows([each]))], "network") for each in graph)

    def members() -> Iterator[Dependencies]:
        for graph in sorted(product(*families), key=rows):
            yield from (build(graph, numbers) for numbers in shells([values] * rows(graph)))

    def draw(s: Any) -> Any:
        def tables(graph: Sequence[_Family]) -> Any:
            return s.tuples(*[s.sampled_from(values)] * rows(graph)).map(lambda drawn: build(graph, drawn))

        return s.tuples(*map(s.sampled_from, families)).flatmap(tables)

    def symbolic(reals: Reals) -> Dependencies:
        graph = [own[-1] for own in families]
        return build(graph, [simplex(reals, 2)[0] for _ in range(rows(graph))])

    def shape(network: Dependencies) -> Shape:
        mask = space.grid.mask
        return frozenset(
            ((given & mask(takes(each.attribute, [value])), given), p)
            for each in network
            for setting, row in zip(product(*(v.values for v in each.given)), each.rows, strict=True)
            for given in [
                mask(joined("and", (takes(v, [x]) for v, x in zip(each.given, setting, strict=True))))
            ]
            for value, p in zip(each.attribute.values, row, strict=True)
        )

    size = prod(sum(len(values) ** rows([each]) for each in own) for own in families)
    scope = f"networks {over(space)} with arrows in that order"
    real = f"all networks {over(space)} with every arrow in that order"
    return Domain(f"{scope}, {which}", size, members, draw, symbolic, real, space, shape)


def _family(text: str, variables: Sequence[Variable]) -> _Family:
    named, words = {variable.name: variable for variable in variables}, text.replace(",", " ").split()
    names = words[:1] + words[2:]
    if not names or words[1:2] not in ([], ["given"]) or len(named.keys() & names) != len(names):
        fix = f"write an atom, and perhaps 'given' and some others, out of: {' '.join(named)}"
        raise InputError(None, f"'{text}' is not an atom with its parents", fix)
    return named[names[0]], tuple(named[name] for name in names[1:])


def dependency_sets(
    *,
    atoms: Atoms = 2,
    dependencies: int = 3,
    parents: int = 1,
    denominator: int = 2,
    entries: Sequence[Exact] | None = None,
    families: str | Iterable[str] = (),
) -> Domain[Dependencies]:
    """The sets of at least one and at most so many dependencies, each from its own source, smaller sets first.

    A dependency has the shape of one of the `families`, or else any with at most so many `parents`. So a set
    may have cycles, rivals, or nothing for some atom. The entries are as for `networks`.

    >>> domain = dependency_sets(atoms="d e", families=["d", "e given d"], entries=["1/2"])
    >>> [[str(each) for each in chosen] for chosen in domain.members()]
    [['d, from s1'], ['e given d, from s1'], ['d, from s1', 'e given d, from s2']]

    Source: Bhatnagar (1994), Exploratory Model Building, section 4, for the dependency relation.
    """
    require_whole(0, dependencies=dependencies, parents=parents)
    space, listed = space_of(atoms, None), list(texts(families))
    variables, (values, which) = space.grid.variables, _entries(denominator, entries)
    shapes = list(dict.fromkeys(_family(text, variables) for text in listed)) or [
        (v, given) for given in _subsets(variables, parents) for v in variables if v not in given
    ]
    if dependencies < 1 or not 0 < sum(len(values) ** 2 ** len(given) for _, given in shapes) <= _MOST_TABLES:
        fix = "allow at least one dependency, with few parents and few entries"
        raise InputError(None, f"a domain needs from 1 to {_MOST_TABLES:,} tables to choose from", fix)
    pool = [(shape, numbers) for shape in shapes for numbers in shells([values] * 2 ** len(shape[1]))]
    counts = range(1, min(dependencies, len(pool)) + 1)

    def build(chosen: Iterable[int]) -> Dependencies:
        return tuple(_table(*pool[i], f"s{number}") for number, i in enumerate(sorted(chosen), 1))

    def members() -> Iterator[Dependencies]:
        return (build(chosen) for count in counts for chosen in combinations(range(len(pool)), count))

    def draw(s: Any) -> Any:
        return s.sets(s.integers(0, len(pool) - 1), min_size=1, max_size=counts[-1]).map(build)

    shaped = (
        f"shaped as {' or '.join(listed)}" if listed else f"with up to {parents} parent{'s' * (parents != 1)}"
    )
    scope = f"sets of up to {dependencies} dependencies {over(space)}, {shaped}, {which}"
    return Domain(scope, sum(comb(len(pool), count) for count in counts), members, draw)
