"""Random worksheets, and what they mean by the definitions. This shares no code with the product."""

from contextlib import ExitStack, contextmanager
from fractions import Fraction
from functools import partial
from itertools import product
from typing import NamedTuple
from unittest.mock import patch

import z3
from hypothesis import assume
from hypothesis import strategies as st

from exact.logic.grid import Grid

SHAPES = [
    {"q": "10"},
    {"q": "10", "r": "10"},
    {"q": "10", "r": "10"},
    {"q": "10", "r": "10", "s": "10"},
    {"q": "10", "r": "10", "s": "10"},
    {"d": "xyz", "q": "10"},
    {"": "abcde"},
]
LARGE_SHAPES = [dict.fromkeys("qrstuvw", "10"), dict.fromkeys("qrstu", "10") | {"d": "xyz"}]

ORDINARY = st.builds(Fraction, st.integers(0, 12), st.just(12))
EXTREME = st.one_of(
    ORDINARY,
    st.builds(lambda x, k: abs(x + Fraction(k, 10**25)), ORDINARY, st.integers(-1, 1)),
    st.just(Fraction(1, 10**30)),
)
COMPARE = {
    "<=": lambda x: x <= 0,
    "<": lambda x: x < 0,
    "=": lambda x: x == 0,
    ">": lambda x: x > 0,
    ">=": lambda x: x >= 0,
}


class Formula(NamedTuple):
    text: str
    worlds: frozenset


class Quantity(NamedTuple):
    """E(gamble | given), where `payoff` maps each world of the condition to the gamble's value."""

    text: str
    payoff: dict


class Sentence(NamedTuple):
    quantity: Quantity
    relation: str
    bound: Fraction

    @property
    def text(self):
        return f"{self.quantity.text} {self.relation} {self.bound}"

    def excess(self, mass):
        return linear((value - self.bound, mass[w]) for w, value in self.quantity.payoff.items())


class Step(NamedTuple):
    text: str
    targets: dict


class Mixture(NamedTuple):
    """`mass` or `hull`. Each block has a share of the total, or any share, and spreads it over its rows."""

    text: str
    blocks: list


class Distortion(NamedTuple):
    text: str
    model: str
    radius: Fraction


def linear(terms):
    terms = [(c, x) for c, x in terms if c]
    if any(isinstance(x, z3.ExprRef) for _, x in terms):
        return z3.Sum(
            [
                z3.RealVal(str(c)) * x if isinstance(x, z3.ExprRef) else z3.RealVal(str(c * x))
                for c, x in terms
            ]
        )
    return sum(c * x for c, x in terms)


def satisfiable(*conditions):
    solver = z3.SolverFor("QF_LRA")
    solver.add(*conditions)
    result = solver.check()
    assert result != z3.unknown
    return result == z3.sat


class Model:
    def __init__(self, shape, numbers):
        self.shape, self.numbers = shape, numbers
        self.worlds = list(product(*shape.values()))
        self.header = [
            f"atoms {name}"
            if values == "10"
            else f"{f'variable {name}:' if name else 'outcomes'} {' '.join(values)}"
            for name, values in shape.items()
        ]
        self.lines = []

    def name(self, world):
        return ("" if set(self.shape.values()) == {"10"} else ",").join(world)

    @property
    def text(self):
        return "\n".join([*self.header, *(line.text for line in self.lines)]) + "\n"

    def formula(self, draw, depth=2):
        everything = frozenset(self.worlds)
        kind = draw(
            st.sampled_from(["leaf", "leaf", "not", "and", "or", "xor", "->", "<->"] if depth else ["leaf"])
        )
        if kind == "leaf":
            axis, (name, values) = draw(st.sampled_from(list(enumerate(self.shape.items()))))
            chosen = (
                ["1"] if values == "10" else draw(st.lists(st.sampled_from(values), min_size=1, max_size=3))
            )
            listed = "{" + ", ".join(chosen) + "}"
            text = name if values == "10" else f"{name} in {listed}" if name else listed
            return Formula(text, frozenset(w for w in everything if w[axis] in chosen))
        a = self.formula(draw, depth - 1)
        if kind == "not":
            return Formula(f"not ({a.text})", everything - a.worlds)
        b = self.formula(draw, depth - 1)
        x, y = a.worlds, b.worlds
        worlds = {
            "and": x & y,
            "or": x | y,
            "xor": x ^ y,
            "->": (everything - x) | y,
            "<->": everything - (x ^ y),
        }
        return Formula(f"({a.text}) {kind} ({b.text})", worlds[kind])

    def quantity(self, draw):
        given = self.formula(draw, 1) if draw(st.integers(0, 2)) == 2 else None
        bar, within = (f" | {given.text}", given.worlds) if given else ("", self.worlds)
        if draw(st.integers(0, 3)) < 3:
            event = self.formula(draw)
            return Quantity(f"P({event.text}{bar})", {w: Fraction(w in event.worlds) for w in within})
        sizes = [-2, -1, 1, 3, Fraction(1, 2), *[10**20] * (self.numbers is EXTREME)]
        terms = [(draw(st.sampled_from(sizes)), self.formula(draw, 1)) for _ in range(2)]
        text = " + ".join(f"{c}*[{f.text}]" for c, f in terms)
        return Quantity(
            f"E({text}{bar})", {w: Fraction(sum(c for c, f in terms if w in f.worlds)) for w in within}
        )

    def sentence(self, draw, strict=True):
        relation = draw(st.sampled_from([">=", "<=", ">=", "<=", "=", *[">", "<"] * strict]))
        return Sentence(self.quantity(draw), relation, draw(self.numbers))

    def step(self, draw):
        event = self.formula(draw)
        if draw(st.integers(0, 2)) == 2:
            return Step(f"condition on {event.text}", {w: [w] * (w in event.worlds) for w in self.worlds})
        lines, weights, pairs = ["distance hamming"], [1] * len(self.shape), {}
        if "" not in self.shape and draw(st.booleans()):
            weights = [draw(st.sampled_from([1, 2, Fraction(3, 2)])) for _ in self.shape]
            lines.append(
                "distance " + ", ".join(f"{n}: {x}" for n, x in zip(self.shape, weights, strict=True))
            )
        if len(self.worlds) > 1 and draw(st.integers(0, 3)) == 3:
            a, b = draw(st.lists(st.sampled_from(self.worlds), min_size=2, max_size=2, unique=True))
            pairs[a, b] = pairs[b, a] = draw(st.sampled_from([Fraction(1, 2), 1, 2, 3]))
            lines.append(f'distance "{self.name(a)}" to "{self.name(b)}" = {pairs[a, b]}')

        def distance(a, b):
            return pairs.get(
                (a, b), sum(weight for weight, x, y in zip(weights, a, b, strict=True) if x != y)
            )

        targets = {}
        for w in self.worlds:
            distances = {v: distance(w, v) for v in sorted(event.worlds)}
            least = min(distances.values(), default=0)
            targets[w] = [v for v, d in distances.items() if d == least]
        return Step("\n".join([*lines, f"revise by {event.text}"]), targets)

    def fresh(self):
        self.extra += 1
        return z3.Real(f"extra{self.extra}")

    def row(self, draw):
        units = draw(st.lists(st.sampled_from(self.worlds), min_size=1, max_size=5))
        return {w: Fraction(units.count(w), len(units)) for w in self.worlds}

    def mixture(self, draw):
        if draw(st.booleans()):
            rows = [self.row(draw) for _ in range(draw(st.integers(1, 4)))]
            return Mixture(
                "hull " + ", ".join(f"({', '.join(map(str, r.values()))})" for r in rows), [(1, rows)]
            )
        events = [self.formula(draw, 1) for _ in range(draw(st.integers(1, 4)))]
        events = [event for event in events if event.worlds] or [Formula("true", frozenset(self.worlds))]
        share = Fraction(1, len(events))
        blocks = [(share, [{w: Fraction(w == v) for w in self.worlds} for v in e.worlds]) for e in events]
        return Mixture("\n".join(f"mass {e.text} = {share}" for e in events) + "\n", blocks)

    def distortion(self, draw):
        model = draw(st.sampled_from(["linear-vacuous", "pari-mutuel", "total-variation"]))
        radius = draw(st.sampled_from([Fraction(1, 10), Fraction(1, 3), Fraction(0), Fraction(1)]))
        return Distortion(f"distort by {radius} using {model}", model, radius)

    def distorted(self, line, old, conditions):
        new = {w: self.fresh() for w in self.worlds}
        conditions += [self.total(new) == self.total(old), *(x >= 0 for x in new.values())]
        if line.model == "total-variation":
            gains = {w: self.fresh() for w in self.worlds}
            conditions += [
                z3.And(gains[w] >= 0, linear([(1, gains[w]), (-1, new[w]), (1, old[w])]) >= 0) for w in new
            ]
            conditions.append(linear([(1, self.total(gains)), (-line.radius, self.total(old))]) <= 0)
        else:
            sign = 1 if line.model == "linear-vacuous" else -1
            conditions += [linear([(sign, new[w]), (line.radius - sign, old[w])]) >= 0 for w in new]
        return new

    def mixed(self, line, mass):
        parts = []
        for share, rows in line.blocks:
            weights = [self.fresh() for _ in rows]
            yield from (x >= 0 for x in weights)
            yield linear([(-share, self.total(mass)), *((1, x) for x in weights)]) == 0
            parts += zip(rows, weights, strict=True)
        yield from (linear([(-1, mass[w]), *((row[w], x) for row, x in parts)]) == 0 for w in self.worlds)

    def cone(self, closure=False, lines=None, prefix="m"):
        """Return Z3 conditions on a first measure, and each world's mass after the last line."""
        mass = {w: z3.Real(f"{prefix}{i}") for i, w in enumerate(self.worlds)}
        conditions, self.extra = [x >= 0 for x in mass.values()], 0
        for line in self.lines if lines is None else lines:
            if isinstance(line, Step):
                mass = self.pushed(line, mass)
            elif isinstance(line, Distortion):
                mass = self.distorted(line, mass, conditions)
            elif isinstance(line, Mixture):
                conditions += self.mixed(line, mass)
            else:
                relation = line.relation + "=" if closure and "=" not in line.relation else line.relation
                conditions.append(COMPARE[relation](line.excess(mass)))
        return conditions, mass

    def pushed(self, step, mass):
        received = {w: [] for w in self.worlds}
        for w, targets in step.targets.items():
            for v in targets:
                received[v].append((Fraction(1, len(targets)), mass[w]))
        return {w: linear(terms) for w, terms in received.items()}

    def total(self, mass, within=None):
        return linear((1, mass[w]) for w in (self.worlds if within is None else within))

    def consistent(self, lines=None):
        conditions, mass = self.cone(lines=lines)
        return satisfiable(*conditions, self.total(mass) == 1)

    def masses(self, distribution):
        return dict(zip(self.worlds, distribution.row, strict=True))

    def admits(self, distribution, lines=None):
        conditions, mass = self.cone(lines=lines)
        pinned = (linear([(1, mass[w]), (-1, p)]) == 0 for w, p in self.masses(distribution).items())
        return satisfiable(*conditions, *pinned)


@st.composite
def models(draw, shapes=SHAPES, numbers=ORDINARY, steps=True, strict=True, most=5, blocks=False):
    model = Model(draw(st.sampled_from(shapes)), numbers)
    if draw(st.integers(0, 3)) == 3:
        fact = model.formula(draw)
        assume(fact.worlds)
        model.header.append(f"fact {fact.text}")
        model.worlds = [w for w in model.worlds if w in fact.worlds]
    for _ in range(draw(st.integers(1, most))):
        is_step = steps and draw(st.integers(0, 2)) == 2
        line = model.step(draw) if is_step else model.sentence(draw, strict)
        if blocks and draw(st.booleans()):
            line = model.distortion(draw) if is_step else model.mixture(draw)
        # Most random lines soon conflict, so most of those that would are left out.
        if draw(st.integers(0, 5)) == 5 or model.consistent([*model.lines, line]):
            model.lines.append(line)
    return model


@contextmanager
def worlds_by(source):
    """Make even a small space's columns come from "search", a "tree", few "models", listed "parts" or "listing".

    With "frugal", search goes first, and a tree takes over when it gives up.
    """
    settings = {
        "search": {
            "solve.layout.FEW_WORLDS": 1,
            "solve.layout.MANY_WORLDS": 1,
            "solve.cliques.MAX_CLIQUE": 0,
        },
        "frugal": {"solve.layout.FEW_WORLDS": 1, "solve.layout.MANY_WORLDS": 1, "solve.parts.FEW_MODELS": 0},
        "models": {"solve.layout.FEW_WORLDS": 1, "solve.layout.MANY_WORLDS": 1},
        "tree": {"solve.layout.FEW_WORLDS": 1, "solve.junction._STRIDE": 1, "solve.junction._MARGIN": 0},
    }.get(source, {})
    if source == "search":
        settings["solve.parts.FEW_MODELS"] = 0
    if source != "listing":
        settings |= {"logic.space.Grid": partial(Grid, listed=False), "credal.certificates._FEW_VALUES": 0}
    with ExitStack() as stack:
        for name, value in settings.items():
            stack.enter_context(patch(f"exact.{name}", value))
        yield
