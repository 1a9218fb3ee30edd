"""Domains: what a claim's parameters range over. Each can list its members, smallest first, and sample them."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import chain, combinations, combinations_with_replacement, islice, permutations, product
from math import comb, factorial, gcd
from typing import Any, Protocol, cast

from exact.claims.hypotheses import assume
from exact.core.errors import InputError
from exact.core.numbers import Exact, rational, written
from exact.credal.distribution import Distribution
from exact.credal.inclusion import inhabited
from exact.credal.sets import CredalSet
from exact.logic.formulas import Sentence, probability
from exact.logic.simplify import formula_for
from exact.logic.space import Space
from exact.logic.writing import event_text
from exact.revision.distance import Distance

# A number of atoms, which are then called q, r, s and so on; or their names.
Atoms = int | str

MAX_WORLDS = 64

# A member as far as renaming goes: labels on tuples of sets of worlds.
Shape = frozenset[tuple[tuple[int, ...], Hashable]]


class Reals(Protocol):
    """Supplies the numbers of a symbolic member: symbols, or a counterexample's values to replay."""

    def fresh(self) -> Any: ...

    def require(self, value: Any) -> None:
        """Make it part of the scope that `value` is not negative."""


def simplex(reals: Reals, size: int) -> list[Fraction]:
    """Return numbers that are not negative, and sum to 1."""
    numbers = [reals.fresh() for _ in range(size - 1)]
    numbers.append(Fraction(1) - sum(numbers))
    for number in numbers:
        reals.require(number)
    return numbers


@dataclass(frozen=True)
class Domain[T]:
    """A finite set of values.

    `members` lists them all, smallest first, and there are at most `size`. `draw` is given
    `hypothesis.strategies`, and returns a strategy over the same values. A numeric domain may also have
    a `symbolic` member, which stands for all of `symbolic_scope`. If members speak of the worlds of a
    `space`, their `shape` says how, so that they can be renamed.
    """

    scope: str
    size: int
    members: Callable[[], Iterator[T]]
    draw: Callable[[Any], Any]
    symbolic: Callable[[Reals], T] | None = None
    symbolic_scope: str = ""
    space: Space | None = None
    shape: Callable[[T], Shape] | None = None

    def strategy(self) -> Any:
        """Return a Hypothesis strategy."""
        from hypothesis import strategies

        return self.draw(strategies)

    def where(self, test: Callable[[T], object], description: str) -> Domain[T]:
        """Keep the members that pass `test`. The description joins the scope.

        >>> list(rationals(denominator=3).where(lambda x: x > 0, "above 0").members())
        [Fraction(1, 1), Fraction(1, 2), Fraction(1, 3), Fraction(2, 3)]
        """

        def restricted(reals: Reals) -> T:
            member: T = cast(Any, self.symbolic)(reals)
            assume(test(member))
            return member

        return replace(
            self,
            scope=f"{self.scope}, {description}",
            members=lambda: filter(test, self.members()),
            draw=lambda strategies: self.draw(strategies).filter(test),
            symbolic=self.symbolic and restricted,
            symbolic_scope=f"{self.symbolic_scope}, {description}",
        )


@lru_cache(maxsize=32)
def _space(atoms: Atoms) -> Space:
    """Domains over the same atoms share one space, and so its caches."""
    names = atoms.replace(",", " ").split() if isinstance(atoms, str) else list("qrstuvw"[: max(atoms, 0)])
    if not 1 < 2 ** len(names) <= MAX_WORLDS:
        raise InputError(None, f"a domain cannot have {atoms!r} as its atoms", "give from 1 to 6 atoms")
    return Space(atoms=names)


def space_of(atoms: Atoms, space: Space | None) -> Space:
    if space is not None and (space.grid.size > MAX_WORLDS or not space.grid.possible):
        raise InputError(
            None, "a domain cannot range over this space", f"give one with 1 to {MAX_WORLDS} worlds"
        )
    return _space(atoms) if space is None else space


def over(space: Space) -> str:
    names = [variable.name for variable in space.grid.variables]
    return (
        f"over {' '.join(names)}"
        if all(names) and not space.grid.facts
        else f"on {len(space.worlds)} outcomes"
    )


def require_whole(least: int, **keywords: object) -> None:
    for name, value in keywords.items():
        if not isinstance(value, int) or value < least:
            raise InputError(
                None, f"a domain cannot have {name}={value!r}", f"give a whole number, from {least} up"
            )


def _fractions(denominator: int) -> list[Fraction]:
    """List the fractions from 0 to 1, by denominator."""
    if not isinstance(denominator, int) or not 1 <= denominator <= 1000:
        raise InputError(
            None, f"a domain cannot have denominators up to {denominator!r}", "give from 1 to 1000"
        )
    return [Fraction(n, d) for d in range(1, denominator + 1) for n in range(d + 1) if gcd(n, d) == 1]


def shape_of_base(base: CredalSet) -> Shape:
    """The shape of a set of sentences `P(F | G) >= x`."""
    mask = base.space.grid.mask
    stated = (a for sentence, _ in base._held.chain.sentences.values() for a in sentence.assessments)
    return frozenset(
        ((mask(a.gamble[0][1]) & mask(a.given), mask(a.given)), a.bound.as_integer_ratio()) for a in stated
    )


def choices[T](*values: T, scope: str = "") -> Domain[T]:
    """These values, in this order. `scope` describes them, if they are too many to show.

    >>> choices("imaging", "envelope").scope
    'one of imaging, envelope'
    """
    scope = scope or "one of " + ", ".join(map(str, values))
    return Domain(scope, len(values), lambda: iter(values), lambda s: s.sampled_from(values))


def rationals(*, denominator: int = 12) -> Domain[Fraction]:
    """The fractions from 0 to 1 with a denominator up to this one.

    >>> [str(x) for x in rationals(denominator=3).members()]
    ['0', '1', '1/2', '1/3', '2/3']
    """
    values = _fractions(denominator)
    scope = f"fractions from 0 to 1 with denominators up to {denominator}"
    real = "all real numbers from 0 to 1"
    return Domain(
        scope,
        len(values),
        lambda: iter(values),
        lambda s: s.sampled_from(values),
        lambda r: simplex(r, 2)[0],
        real,
    )


def _masks(worlds: int) -> Iterator[int]:
    """List the non-empty sets of worlds: all of them first, and then by size."""
    for size in (worlds, *range(1, worlds)):
        for chosen in combinations(range(worlds), size):
            yield sum(1 << world for world in chosen)


def formulas(*, atoms: Atoms = 2, space: Space | None = None) -> Domain[str]:
    """The satisfiable formulas, one of each meaning.

    >>> list(formulas(atoms=1).members())
    ['true', 'q', 'not q']
    """
    space = space_of(atoms, space)
    grid, count = space.grid, 2 ** len(space.worlds) - 1

    def text(chosen: int) -> str:
        return event_text(
            formula_for(grid, sum((chosen >> i & 1) << world for i, world in enumerate(grid.worlds)))
        )

    def members() -> Iterator[str]:
        listed = map(text, _masks(len(grid.worlds)))
        return iter(sorted(listed, key=lambda text: len(text.split()))) if grid.size <= 8 else listed

    def shape(formula: str) -> Shape:
        return frozenset([((grid.mask(space.event(formula)),), None)])

    scope = f"every satisfiable formula {over(space)}"
    return Domain(scope, count, members, lambda s: s.integers(1, count).map(text), space=space, shape=shape)


def events(*, atoms: Atoms = 2, space: Space | None = None) -> Domain[str]:
    """Every event, as a formula: the satisfiable ones, and last the impossible one.

    >>> list(events(space=Space(outcomes="a b")).members())
    ['true', 'a', 'b', 'false']
    """
    possible = formulas(atoms=atoms, space=space)
    return replace(
        possible,
        scope=f"every event {over(space_of(atoms, space))}",
        size=possible.size + 1,
        members=lambda: chain(possible.members(), ["false"]),
        draw=lambda s: s.integers(0, possible.size).flatmap(
            lambda n: possible.draw(s) if n else s.just("false")
        ),
    )


def belief_bases(
    *,
    atoms: Atoms = 2,
    sentences: int = 2,
    denominator: int = 4,
    bounds: Sequence[Exact] | None = None,
    about: Atoms | None = None,
) -> Domain[CredalSet]:
    """The consistent sets of at most so many sentences `P(formula) >= bound`.

    An upper bound is a lower bound on the negation, and an equation is two bounds. The bounds are
    those listed, or else all with a denominator up to `denominator`. The formulas use only the
    atoms `about`, if that is given.

    >>> [str(base) for base in belief_bases(atoms=1, sentences=1, denominator=1).members()]
    ['{}', '{P(q) >= 1}', '{P(not q) >= 1}']
    """
    require_whole(0, sentences=sentences)
    space, subject = _space(atoms), _space(atoms if about is None else about)
    levels = _fractions(denominator)[1:] if bounds is None else [rational(bound) for bound in bounds]
    highest = subject.grid.everything - 1
    vacuous = CredalSet(space=space)

    @lru_cache(maxsize=4096)
    def sentence(mask: int, bound: Fraction) -> Sentence:
        return Sentence((probability(space.event(event_text(formula_for(subject.grid, mask))), ">=", bound),))

    def build(stated: Sequence[tuple[int, Fraction]]) -> CredalSet:
        return vacuous.constrain(*(sentence(mask, bound) for mask, bound in stated))

    def consistent(base: CredalSet) -> bool:
        return inhabited(base._engine)

    def members() -> Iterator[CredalSet]:
        yield vacuous
        for count in range(1, sentences + 1):
            for chosen in shells([levels] * count):
                for masks in _combinations(highest, count):
                    yield build(list(zip(masks, chosen, strict=True)))

    def draw(s: Any) -> Any:
        stated = s.tuples(s.integers(1, highest), s.sampled_from(levels))
        return (
            s.lists(stated, max_size=sentences, unique_by=lambda pair: pair[0]).map(build).filter(consistent)
        )

    which = (
        f"denominators up to {denominator}"
        if bounds is None
        else f"x among {', '.join(map(written, levels))}"
    )
    scope = f"bases {over(space)} of up to {sentences} sentence{'s' * (sentences != 1)} P(F) >= x, {which}"
    size = sum(comb(highest, count) * len(levels) ** count for count in range(sentences + 1))
    scope += "" if about is None else f", F {over(subject)}"
    return Domain(scope, size, lambda: filter(consistent, members()), draw, space=space, shape=shape_of_base)


def _combinations(highest: int, count: int) -> Iterator[tuple[int, ...]]:
    """List the increasing tuples of numbers from 1 to `highest`, which may be too many to hold."""
    if not count:
        yield ()
        return
    for last in range(count, highest + 1):
        for rest in _combinations(last - 1, count - 1):
            yield (*rest, last)


def distributions(
    *, atoms: Atoms = 2, space: Space | None = None, denominator: int = 4
) -> Domain[Distribution]:
    """The distributions whose probabilities share a denominator up to this one.

    >>> [str(each) for each in distributions(atoms=1, denominator=2).members()]
    ['(1, 0)', '(0, 1)', '(1/2, 1/2)']
    """
    require_whole(1, denominator=denominator)
    space = space_of(atoms, space)
    worlds = space.grid.worlds

    def symbolic(reals: Reals) -> Distribution:
        return Distribution.of_row(space, simplex(reals, len(worlds)))

    def members() -> Iterator[Distribution]:
        for units in range(1, denominator + 1):
            for counts in map(Counter, combinations_with_replacement(worlds, units)):
                if gcd(*counts.values()) == 1:
                    yield Distribution.normalised(space, counts)

    def draw(s: Any) -> Any:
        units = s.lists(s.sampled_from(worlds), min_size=1, max_size=denominator)
        return units.map(lambda chosen: Distribution.normalised(space, Counter(chosen)))

    scope = f"distributions {over(space)} with a common denominator up to {denominator}"
    return Domain(
        scope,
        comb(len(worlds) + denominator, denominator),
        members,
        draw,
        symbolic,
        f"all distributions {over(space)}",
        space,
        lambda state: frozenset(((1 << world,), weight) for world, weight in state.weights.items()),
    )


def orders(*, atoms: Atoms = 2) -> Domain[tuple[str, ...]]:
    """The orders of the worlds.

    >>> list(orders(atoms=1).members())
    [('1', '0'), ('0', '1')]
    """
    space = _space(atoms)
    scope, worlds = f"every order of the worlds {over(space)}", space.worlds
    return Domain(
        scope,
        factorial(len(worlds)),
        lambda: permutations(worlds),
        lambda s: s.permutations(worlds).map(tuple),
        space=space,
        shape=lambda order: frozenset(((1 << space.grid.world(name),), i) for i, name in enumerate(order)),
    )


def distances(*, atoms: Atoms = 2, longest: int = 2) -> Domain[Distance]:
    """The pseudo-distances with whole values up to `longest`.

    >>> list(distances(atoms=1).members())
    [<Distance 1 to 0 = 1>, <Distance 1 to 0 = 2>]
    """
    require_whole(1, longest=longest)
    space = _space(atoms)
    pairs, lengths = list(combinations(space.worlds, 2)), range(1, longest + 1)

    def is_metric(chosen: Sequence[int]) -> bool:
        d = dict(zip(pairs, chosen, strict=True))
        triangles = ((d[a, b], d[a, c], d[b, c]) for a, b, c in combinations(space.worlds, 3))
        return all(2 * max(sides) <= sum(sides) for sides in triangles)

    def build(chosen: Sequence[int]) -> Distance:
        return Distance(pairs=dict(zip(pairs, chosen, strict=True)))

    return Domain(
        f"pseudo-distances {over(space)} with whole values up to {longest}",
        longest ** len(pairs),
        lambda: map(build, filter(is_metric, shells([lengths] * len(pairs)))),
        lambda s: s.tuples(*[s.sampled_from(lengths)] * len(pairs)).filter(is_metric).map(build),
        space=space,
        shape=lambda distance: frozenset(
            ((sum(1 << space.grid.world(name) for name in pair),), length)
            for pair, length in distance.pairs.items()
        ),
    )


def shells[T](sources: Sequence[Iterable[T]]) -> Iterator[tuple[T, ...]]:
    """List a product so that no tuple comes before one whose latest member comes earlier in its source.

    >>> ["".join(pair) for pair in shells(["ab", "xyz"])]
    ['ax', 'bx', 'ay', 'by', 'az', 'bz']
    """
    if not sources:
        yield ()
    seen: list[list[T]] = [[] for _ in sources]
    running = {i: iter(source) for i, source in enumerate(sources)}
    while running:
        for i, source in list(running.items()):
            for member in islice(source, 1):
                # The last source still running meets each member once, so it need not keep them.
                if len(running) > 1:
                    seen[i].append(member)
                yield from product(*seen[:i], [member], *seen[i + 1 :])
                break
            else:
                del running[i]
                if not seen[i]:
                    return
