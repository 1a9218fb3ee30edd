"""Set inclusion put to Z3 from the definitions: no pulling back, no projection and no LP."""

from fractions import Fraction

from exact.core.errors import InputError
from exact.credal.answers import Comparison
from exact.credal.certificates import Backing
from exact.credal.chain import Chain, Step, Taken
from exact.credal.distribution import Distribution
from exact.credal.engine import Engine
from exact.logic.formulas import TRUE, Sentence
from exact.solve.polytope import require_listable
from exact.solve.smt import applied, model, numeral


def compare(here: Engine, there: Engine) -> Comparison:
    grid = here.chain.grid
    require_listable(grid.size, grid.size)
    names = [f"p{world}" for world in grid.worlds]
    scripts = [
        _script(inner.linear(), outer.linear(), names) for inner, outer in ((here, there), (there, here))
    ]
    rows = [model(script, names) for script in scripts]
    only_here, only_there = (None if row is None else Distribution(row, here.space) for row in rows)
    return Comparison(only_here, only_there, backing=Backing(smtlib="(reset)\n".join(scripts)))


def _script(inner: Chain, outer: Chain, names: list[str]) -> str:
    """Say that the distribution p is what `inner` makes of some measure, and `outer` of none."""
    first, second = ([f"{letter}{world}" for world in inner.grid.worlds] for letter in "xy")
    unreachable = f"(not {_leads_to(outer, second, names)})"
    bound = " ".join(f"({name} Real)" for name in second)
    lines = [
        "(set-logic LRA)",
        *(f"(declare-const {name} Real)" for name in (*names, *first)),
        f"(assert (= {applied('+', names, '0.0')} 1.0))",
        f"(assert {_leads_to(inner, first, names)})",
        f"(assert (forall ({bound}) {unreachable}))" if second else "",
        "(check-sat)",
    ]
    return "\n".join(lines) + "\n"


def _leads_to(chain: Chain, first: list[str], last: list[str]) -> str:
    grid = chain.grid
    if chain.width > grid.size:
        raise InputError(
            None, "Z3 is not asked about mass, hull or distort", "compare the sets' bases instead"
        )
    # Each world's mass, as a combination of the first masses.
    masses = {world: {name: Fraction(1)} for world, name in zip(grid.worlds, first, strict=True)}

    def total(weights: dict[int, Fraction]) -> str:
        terms = (
            name if weight * c == 1 else f"(* {numeral(weight * c)} {name})"
            for world, weight in weights.items()
            for name, c in masses.get(world, {}).items()
            if weight
        )
        return applied("+", terms, "0.0")

    conditions = [f"(>= {name} 0.0)" for name in first]
    for line in chain.lines:
        if isinstance(line, Sentence):
            for gamble, given, relation, bound in line.assessments:
                terms = [(c, grid.mask(event)) for c, event in (*gamble, (-bound, TRUE))]
                inside = (world for world in grid.worlds if grid.mask(given) >> world & 1)
                payoffs = {w: sum((c for c, mask in terms if mask >> w & 1), Fraction(0)) for w in inside}
                conditions.append(f"({relation} {total(payoffs)} 0.0)")
        if not isinstance(line, Taken) or not isinstance(line.step, Step):
            continue
        before, masses = masses, {}
        for world, combination in before.items():
            targets = line.step.targets(world)
            for target in targets:
                received = masses.setdefault(target, {})
                for name, c in combination.items():
                    received[name] = received.get(name, 0) + c / len(targets)
    conditions += [f"(= {name} {total({w: Fraction(1)})})" for w, name in zip(grid.worlds, last, strict=True)]
    return applied("and", conditions, "true")
