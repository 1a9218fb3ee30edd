"""Toleration, and the z-partition that ranks defaults from the most general to the most specific.

Source: Lukasiewicz (2008), Expressive probabilistic description logics, as the appendix of Acar,
Thorne and Stuckenschmidt (2015) restates it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from exact.core.errors import Inconsistent, InputError, Location
from exact.credal.answers import Answer, Decision
from exact.credal.certificates import Json, Witness, refutation_json
from exact.credal.chain import Chain, Stage
from exact.credal.engine import Engine, culprits_of
from exact.credal.linear import LinearEngine
from exact.credal.sets import CredalSet, require_beliefs
from exact.logic.formulas import Default, Event, probability
from exact.logic.space import Space
from exact.logic.writing import sentence_text
from exact.solve.forms import Constraint, Measure

# With no more conflicts than this, looking for one to reuse costs more than it saves.
_FEW = 1


@dataclass(frozen=True, eq=False, repr=False)
class Partition(Answer):
    """Layers of defaults, lowest first. It is a sequence of lists of sentences."""

    layers: list[list[str]]

    def __iter__(self) -> Iterator[list[str]]:
        return iter(self.layers)

    def __len__(self) -> int:
        return len(self.layers)

    def __getitem__(self, rank: int) -> list[str]:
        return self.layers[rank]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Partition | list) and list(map(set, self)) == list(map(set, other))

    def __hash__(self) -> int:
        return hash(tuple(map(frozenset, self)))

    def __str__(self) -> str:
        return ", ".join("{" + ", ".join(layer) + "}" for layer in self)


def certainty(stage: Stage, event: Event) -> list[Constraint]:
    return [stage.constraint(probability(event, "=", 1)), stage.positive()]


def conflict_json(
    engine: Engine,
    groups: Sequence[Sequence[Constraint]],
    conflict: Iterable[int],
    others: Sequence[Constraint],
) -> Json:
    chosen = sorted(conflict)
    outcome = engine.find([*(c for i in chosen for c in groups[i]), *others])
    return {"defaults": chosen, "multipliers": refutation_json(outcome.multipliers)}


class Ranking:
    """The layers of some defaults, by their positions; and `stuck`, those that no layer takes."""

    def __init__(self, space: Space, defaults: Sequence[Default]) -> None:
        self.defaults, self.engine = defaults, LinearEngine(space, Chain(space.grid, defaults))
        self.groups = list(self.engine.chain.groups.values())
        self.layers: list[list[int]] = []
        self.stuck = list(range(len(defaults)))
        # Toleration depends only on a default's condition, so these are kept by condition.
        self._witnesses: dict[Event, Measure] = {}
        self._refutations: dict[Event, list[int]] = {}
        while layer := self._tolerated():
            self.layers.append(layer)
            self.stuck = [i for i in self.stuck if defaults[i].given not in self._witnesses]

    def _conditions(self, chosen: Iterable[int]) -> Iterable[Event]:
        return dict.fromkeys(self.defaults[i].given for i in chosen)

    def _tolerated(self) -> list[int]:
        left = set(self.stuck)
        # A conflict stands until one of its defaults has gone to a lower layer.
        standing = {given: found for given, found in self._refutations.items() if left.issuperset(found)}
        for given in self._conditions(self.stuck):
            if given not in standing:
                for chosen in (*self._inherited(given, standing), self.stuck):
                    measure, conflict = self._verify(given, chosen)
                    if measure is None:
                        standing[given] = self._refutations[given] = conflict
                        break
                else:
                    self._witnesses[given] = measure or {}
        return [i for i in self.stuck if self.defaults[i].given in self._witnesses]

    def _verify(self, given: Event, chosen: Sequence[int]) -> tuple[Measure | None, list[int]]:
        constraints = [c for i in chosen for c in self.groups[i]]
        measure, multipliers = self.engine.find([*constraints, *certainty(self.engine.stage, given)])
        owners = (i for i in chosen for _ in self.groups[i])
        return measure, sorted({i for i, y in zip(owners, multipliers, strict=False) if y})

    def _inherited(self, given: Event, standing: Mapping[Event, list[int]]) -> list[list[int]]:
        """Return a conflict that is worth trying first, since it is of what may be a wider class."""
        example = self._verify(given, ())[0] if len(standing) > _FEW else None
        if not example:
            return []
        truth = self.engine.chain.grid.truth(list(example))
        return sorted((conflict for wider, conflict in standing.items() if truth(wider)), key=len)[:1]

    @cached_property
    def weights(self) -> list[int]:
        """Each default outweighs all those of the layers below it together."""
        weights = [0] * len(self.defaults)
        for layer in self.layers:
            weight = sum(weights) + 1
            for i in layer:
                weights[i] = weight
        return weights

    def _refutation_json(self, given: Event) -> Json:
        others = certainty(self.engine.stage, given)
        return conflict_json(self.engine, self.groups, self._refutations[given], others)

    @cached_property
    def evidence(self) -> list[list[Json]]:
        return [
            [
                {"witness": Witness(self.engine.chain.grid, self._witnesses[given])}
                | ({"conflict": self._refutation_json(given)} if rank else {})
                for given in self._conditions(layer)
            ]
            for rank, layer in enumerate(self.layers)
        ]

    def require_consistent(self) -> None:
        if not self.stuck:
            self.engine.keeping([]).require_member()
            return

        def closure(start: int) -> list[int]:
            reached = [start]
            for i in reached:
                reached += [j for j in self._refutations[self.defaults[i].given] if j not in reached]
            return sorted(reached)

        # The others may be stuck only because of these.
        core = min(map(closure, self.stuck), key=len)

        def write() -> tuple[Json, Json]:
            proofs = list(map(self._refutation_json, self._conditions(core)))
            return {"kind": "no z-partition", "defaults": core}, {"conflicts": proofs}

        self.engine.keeping([]).require_member()
        culprits = tuple(culprit for i in core for culprit in culprits_of(self.defaults[i]))
        raise Inconsistent(
            "the defaults have no z-partition: these tolerate none of themselves",
            Decision(False, conflict=culprits, backing=self.engine.backing(write)),
        )


def require_defaults_kept(beliefs: CredalSet, what: str, location: Location | None = None) -> LinearEngine:
    """Return the engine of a set whose lines are still the user's own."""
    require_beliefs(beliefs)
    beliefs._engine.require_convex(what)
    if beliefs._origin or not isinstance(beliefs._engine, LinearEngine):
        step = f"'{beliefs._origin[-1].text}'" if beliefs._origin else "a step"
        raise InputError(
            location,
            f"{what} needs the lines as they were stated, and {step} has started a new set",
            "ask before that step, or restore a set saved before it",
        )
    return beliefs._engine


def ranking_of(beliefs: CredalSet, what: str) -> Ranking:
    """Return the z-partition, or raise `Inconsistent`. Sets with the same defaults share it."""
    lines = require_defaults_kept(beliefs, what).chain.lines
    defaults, space = tuple(line for line in lines if isinstance(line, Default)), beliefs._generic_space
    key = ("ranking", defaults, tuple(default.location for default in defaults))
    ranking = space.grid.remember(key, lambda: Ranking(space, defaults))
    ranking.require_consistent()
    return ranking


def z_partition(beliefs: CredalSet) -> Partition:
    """Return the defaults in layers. Each has those that are tolerated by the ones in no lower layer.

    Only the facts and defaults take part. It raises `Inconsistent` if some default is in no layer.

    >>> birds = CredalSet("default P(fly | bird) >= 0.9", "default P(fly | penguin) = 0", facts="penguin -> bird")
    >>> z_partition(birds)
    <Partition {P(fly | bird) >= 9/10}, {P(fly | penguin) = 0}>
    """
    require_beliefs(beliefs)

    def answer() -> Partition:
        ranking = ranking_of(beliefs, "'zpartition'")
        layers = [[sentence_text(ranking.defaults[i]) for i in layer] for layer in ranking.layers]
        backing = ranking.engine.backing(
            lambda: ({"kind": "z-partition", "layers": ranking.layers}, {"layers": ranking.evidence})
        )
        plain = len(beliefs._engine.chain.sentences) > len(ranking.defaults)
        note = "plain sentences play no part in the layers: a rule without exceptions is a 'fact'"
        return Partition(layers, backing=backing, notes=(note,) * plain)

    return beliefs._ask(lambda: "zpartition", answer, noted=False)


def tolerates(beliefs: CredalSet, default: str) -> Decision:
    """Tell whether some member verifies a default: it meets the default, and is certain of its condition.

    >>> bool(tolerates(CredalSet("P(fly | bird) >= 0.9", facts="penguin -> bird"), "P(fly | penguin) = 0"))
    False
    """
    require_beliefs(beliefs)
    sentence = beliefs.space.sentence(default)
    sure = (probability(condition, "=", 1) for condition in sentence.conditions)
    return beliefs.possible(replace(sentence, assessments=(*sure, *sentence.assessments)))
