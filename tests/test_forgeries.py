"""Every field of every kind of certificate is mutated. What the checker still accepts must be true.

The oracle reads the JSON itself, lists the worlds, and asks Z3. It never looks at the evidence.
"""

import copy
import json
import os
import random
from fractions import Fraction
from functools import cache
from itertools import product

import pytest
import z3
from test_checker import JUNK, KEPT, changed, nodes

import exact.verify as checker

THOROUGH = os.environ.get("HYPOTHESIS_PROFILE") == "thorough"
TRUE = ["and"]


def holds(event, world):
    if event[0] == "in":
        return world[event[1]] in event[2]
    parts = [holds(part, world) for part in event[1:]]
    return {
        "and": all(parts),
        "or": any(parts),
        "xor": sum(parts) % 2 == 1,
        "not": parts == [False],
        "->": parts != [True, False],
        "<->": len(set(parts)) == 1,
    }[event[0]]


def real(number):
    number = Fraction(number)
    return f"(/ (- {max(number.numerator, 0)} {max(-number.numerator, 0)}) {number.denominator})"


class Oracle:
    """A problem's lines as SMT-LIB formulas in the first masses of its worlds."""

    def __init__(self, problem):
        self.names = [variable["name"] for variable in problem["variables"]]
        listed = product(*(variable["values"] for variable in problem["variables"]))
        worlds = (dict(zip(self.names, values, strict=True)) for values in listed)
        self.worlds = [world for world in worlds if all(holds(fact, world) for fact in problem["facts"])]
        # Where each world's first mass now lies.
        self.shares = [{i: Fraction(1)} for i in range(len(self.worlds))]
        self.lines, self.defaults = {}, {}
        for position, line in enumerate(problem["lines"]):
            if "condition" in line or "revise" in line:
                self.step(line)
            elif "polynomial" in line:
                self.lines[position] = self.polynomial(line["polynomial"], True)
            else:
                self.lines[position] = self.sentence(*line.values())
                if "default" in line:
                    self.defaults[position] = self.certain(line["default"][0]["given"])
        self.solver = z3.Tactic("qfnra" if "polynomial" in json.dumps(problem) else "smt").solver()

    def step(self, line):
        inside = [j for j, w in enumerate(self.worlds) if holds(line.get("revise") or line["condition"], w)]

        def distance(i, j):
            first, second = (list(self.worlds[k].values()) for k in (i, j))
            stated = [Fraction(d) for *pair, d in line["pairs"] if sorted(pair) == sorted([first, second])]
            apart = zip(first, second, line["weights"], strict=True)
            return stated[0] if stated else sum(Fraction(weight) for x, y, weight in apart if x != y)

        @cache
        def targets(i):
            if "condition" in line:
                return [i] * (i in inside)
            least = min((distance(i, j) for j in inside), default=None)
            return [j for j in inside if distance(i, j) == least]

        for source, shares in enumerate(self.shares):
            moved = self.shares[source] = {}
            for i, share in shares.items():
                for j in targets(i):
                    moved[j] = moved.get(j, 0) + share / len(targets(i))

    def total(self, gamble, given):
        payoff = [holds(given, w) and sum(Fraction(c) for c, e in gamble if holds(e, w)) for w in self.worlds]
        means = (sum(share * payoff[j] for j, share in shares.items()) for shares in self.shares)
        return f"(+ 0.0 0.0 {' '.join(f'(* {real(c)} m{i})' for i, c in enumerate(means) if c)})"

    def mass(self, event):
        return self.total([[1, TRUE]], event)

    def positive(self, event):
        return f"(> {self.mass(event)} 0)"

    def certain(self, event):
        return f"(and {self.positive(event)} (= {self.mass(['not', event])} 0))"

    def assessment(self, gamble, given, relation, bound):
        return f"({relation} {self.total([*gamble, [-Fraction(bound), TRUE]], given)} 0)"

    def sentence(self, sentence):
        return f"(and true {' '.join(self.assessment(**assessment) for assessment in sentence)})"

    def polynomial(self, formula, value):
        divisors = []

        def term(name, *parts):
            if name == "number":
                return real(*parts)
            parts = [self.total(*parts), self.mass(parts[1])] if name == "E" else [term(*p) for p in parts]
            if name in ("E", "/"):
                divisors.append(f"(distinct {parts[1]} 0)")
            unit = {"+": "0.0 0.0", "*": "1.0 1.0", "and": "true", "or": "false"}.get(name, "")
            name = {"E": "/", "!=": "distinct", "->": "=>", "<->": "="}.get(name, name)
            return f"({name} {unit} {' '.join(parts)})"

        return f"(and (= {term(*formula)} {json.dumps(value)}) {' '.join(divisors)})"

    def some(self, *formulas):
        masses = (f"(declare-const m{i} Real) (assert (>= m{i} 0))" for i in range(len(self.worlds)))
        self.solver.reset()
        self.solver.from_string(f"{' '.join(masses)} (assert (and true {' '.join(formulas)}))")
        result = self.solver.check()
        assert result != z3.unknown
        return result == z3.sat

    def tight(self, choices, claim):
        """Tell whether the claim has the bounds of a union of convex sets."""
        gamble, given = claim["gamble"], claim["given"]
        choices = [choice for choice in choices if self.some(*choice, self.positive(given))]
        for end, beyond in (("lower", "<"), ("upper", ">")):
            past, at = (self.assessment(gamble, given, relation, claim[end]) for relation in (beyond, "="))
            sets = [f"(and true {' '.join(choice)})" for choice in choices]
            union = f"(or false {' '.join(sets)})"
            closure = union.replace("(< ", "(<= ").replace("(> ", "(>= ")
            cases = ((union, past), (union, at), (closure, at))
            if [self.some(*case, self.positive(given)) for case in cases] != [
                False,
                not claim[f"{end}_open"],
                True,
            ]:
                return False
        return True

    def tolerated(self, lines):
        return {line for line in lines if self.some(self.defaults[line], *(self.lines[k] for k in lines))}

    def partition(self):
        layers, left = [], set(self.defaults)
        while layer := self.tolerated(left):
            layers.append(layer)
            left -= layer
        return None if left else layers

    def lightest(self, given):
        """Return the lines of each lexicographically best choice of defaults."""
        layers, choices = self.partition(), {}
        for flags in product([False, True], repeat=len(self.defaults)) if layers is not None else ():
            dropped = {line for line, flag in zip(self.defaults, flags, strict=True) if flag}
            kept = [self.certain(given), *(f for line, f in self.lines.items() if line not in dropped)]
            choices.setdefault(tuple(len(layer & dropped) for layer in layers[::-1]), []).append(kept)
        return next(
            (choices[cost] for cost in sorted(choices) if any(self.some(*c) for c in choices[cost])), []
        )

    def agrees(self, claim):
        kind, left, defaults = claim["kind"], self.positive(TRUE), list(self.defaults)
        if kind == "bounds":
            return self.tight([list(self.lines.values())], claim)
        if kind == "lex":
            return self.tight(self.lightest(claim["given"]), claim)
        if kind == "z-partition":
            return self.partition() == [{defaults[i] for i in layer} for layer in claim["layers"]]
        if kind == "no z-partition":
            return self.partition() is None and not self.tolerated({defaults[i] for i in claim["defaults"]})
        if kind == "consistent":
            return self.some(left, *self.lines.values())
        if kind == "inconsistent":
            lines = claim["conflict"]
            met = [self.some(left, *(self.lines[k] for k in lines if k != out)) for out in [None, *lines]]
            return met == [False] + [True] * len(lines)
        wanted = {"possible": True, "entails": False}[kind]
        if "polynomial" in claim:
            case = [self.polynomial(claim["polynomial"], wanted)]
        else:
            case = [self.positive(assessment["given"]) for assessment in claim["sentence"]]
            case.append(f"(= {self.sentence(claim['sentence'])} {json.dumps(wanted)})")
        return self.some(left, *self.lines.values(), *case) == (claim["value"] == wanted)


@cache
def is_true(text):
    problem, conclusion = json.loads(text)
    return Oracle(problem).agrees(conclusion)


def true(certificate):
    return is_true(json.dumps([certificate["problem"], certificate["conclusion"]]))


WORDS = [
    ["and", "or", "xor", "not", "->", "<->"],
    ["<", "<=", "=", "!=", ">=", ">"],
    ["+", "*", "/"],
    ["sentence", "default"],
    list(checker.CHECKS),
]


def siblings(word):
    return [other for words in WORDS if word in words for other in words]


def replacements(value, names):
    """Yield what might pass in place of a value."""
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, int):
        yield from (value - 1, value + 1)
    elif isinstance(value, str):
        yield from names if value in names else siblings(value)
        if len(value) < 30 and value[-1:].isdigit():
            x, tiny = Fraction(value), Fraction(1, 10**9)
            yield from map(str, (0, 1, -x, x / 2, x * 2, 1 - x, x + tiny, x - tiny))
    elif isinstance(value, list):
        yield from (["not", value], value[::-1])
        for i, item in enumerate(value):
            yield from (item, value[:i] + value[i + 1 :], value[: i + 1] + value[i:])
            yield value[:i] + value[i : i + 2][::-1] + value[i + 2 :]
    elif isinstance(value, dict):
        for key in value:
            yield {k: v for k, v in value.items() if k != key}
            yield from ({other: value[key]} for other in siblings(key))
        if "lower" in value:
            yield value | {"lower": value["upper"], "upper": value["lower"]}
    else:
        yield 0


def mutants(certificate, rng):
    """Yield edits of each field: a near miss, junk, and the same field of another certificate. Or all of those."""
    names = [variable["name"] for variable in certificate["problem"]["variables"]]
    for path, value in nodes(certificate):
        if path != ("digest",):
            for options in (replacements(value, names), JUNK, ELSEWHERE[path]):
                options = [x for x in options if json.dumps(x) != json.dumps(value)]
                for option in options if THOROUGH else rng.sample(options, min(len(options), 1)):
                    yield path, copy.deepcopy(option)


ELSEWHERE = {}
for each in KEPT.values():
    for place, found in nodes(each):
        if found not in ELSEWHERE.setdefault(place, []):
            ELSEWHERE[place].append(found)


@pytest.mark.parametrize("name", KEPT)
def test_what_is_still_accepted_is_true(name):
    genuine, rng, accepted = KEPT[name], random.Random(name), []
    for path, value in mutants(genuine, rng):
        forged = changed(genuine, path, value)
        try:
            checker.verify(forged)
        except checker.Rejected:
            continue
        accepted.append((path, value, forged))
        with pytest.raises(checker.Rejected, match="altered"):
            checker.verify(forged | {"digest": genuine["digest"]})
    assert accepted
    for path, value, forged in accepted:
        assert true(forged), (path, value)


FALSE = {
    "bounds": ("conclusion.upper_open", lambda is_open: not is_open),
    "lex": ("conclusion.lower", lambda end: str(Fraction(end) - Fraction(1, 1000))),
    "consistent": ("problem.facts", [["or"]]),
    "inconsistent": ("conclusion.conflict", lambda lines: lines[1:]),
    "entails": ("conclusion.value", lambda value: not value),
    "possible": ("conclusion.value", lambda value: not value),
    "z-partition": ("conclusion.layers", lambda layers: layers[::-1]),
    "no z-partition": ("conclusion.defaults", lambda defaults: defaults[1:]),
}


@pytest.mark.parametrize("name", KEPT)
def test_the_oracle_tells_true_from_false(name):
    assert true(KEPT[name])
    assert not true(changed(KEPT[name], *FALSE[KEPT[name]["conclusion"]["kind"]]))


def test_every_kind_is_stored():
    assert {certificate["conclusion"]["kind"] for certificate in KEPT.values()} == set(checker.CHECKS)


def test_every_line_and_form_of_evidence_is_stored():
    def keys(part):
        return {path[-1] for certificate in KEPT.values() for path, _ in nodes(certificate[part])}

    assert keys("problem") >= {"sentence", "default", "polynomial", "condition", "revise"}
    assert keys("evidence") >= {"world", "marginals", "member", "refutations", "without", "conflict"}
    conclusions = [certificate["conclusion"] for certificate in KEPT.values()]
    questions = {(c["kind"], c["value"], "polynomial" in c) for c in conclusions if "value" in c}
    linear = set(product(["possible", "entails"], [True, False], [False]))
    assert questions == linear | {("possible", True, True), ("entails", False, True)}
    ends = {(c["kind"], c["lower_open"] or c["upper_open"]) for c in conclusions if "lower" in c}
    assert ends == set(product(["bounds", "lex"], [True, False]))
    words = {value for certificate in KEPT.values() for _, value in nodes(certificate) if type(value) is str}
    assert words >= {*checker.TRUTHS, *checker.QUANTITIES}
