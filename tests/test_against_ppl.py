"""Vertices, boundary states and envelopes agree with the Parma Polyhedra Library and with brute force."""

from fractions import Fraction
from itertools import permutations
from math import lcm

import pytest
from hypothesis import assume, given, note, settings
from hypothesis import strategies as st
from oracle import COMPARE, SHAPES, Step, models

from exact import Worksheet, boundary, max_asap

ppl = pytest.importorskip("ppl")


def expression(coefficients):
    scale = lcm(*(Fraction(c).denominator for c in coefficients))
    return ppl.Linear_Expression([int(c * scale) for c in coefficients], 0)


def rays(cone):
    return [[int(c) for c in g.coefficients()] for g in cone.minimized_generators() if g.is_ray()]


def reference_vertices(model):
    size = len(model.worlds)
    cone = ppl.C_Polyhedron(size)
    for i in range(size):
        cone.add_constraint(ppl.Variable(i) >= 0)
    for line in model.lines:
        if isinstance(line, Step):
            before, cone = rays(cone), ppl.C_Polyhedron(size, "empty")
            cone.add_generator(ppl.point())
            for ray in before:
                moved = list(model.pushed(line, dict(zip(model.worlds, ray, strict=True))).values())
                if any(moved):
                    cone.add_generator(ppl.ray(expression(moved)))
        else:
            row = [line.quantity.payoff.get(w, line.bound) - line.bound for w in model.worlds]
            cone.add_constraint(COMPARE[line.relation.rstrip("=") + "="](expression(row)))
    return {tuple(Fraction(x, sum(ray)) for x in ray) for ray in rays(cone)}


def reference_boundary(vertices, size):
    return {max(vertices, key=lambda v: [v[i] for i in order]) for order in permutations(range(size))}


def beliefs_of(model):
    note(model.text)
    assume(model.consistent())
    return Worksheet(model.text).beliefs


@given(models([*SHAPES, dict.fromkeys("qrst", "10")]))
def test_vertices(model):
    rows = [vertex.row for vertex in beliefs_of(model).vertices()]
    assert sorted(rows) == sorted(reference_vertices(model))


@settings(max_examples=settings().max_examples // 6)
@given(models([dict.fromkeys("qrstu", "10")], steps=False, most=3))
def test_thousands_of_vertices(model):
    assert {vertex.row for vertex in beliefs_of(model).vertices()} == reference_vertices(model)


SMALL = [shape for shape in SHAPES if len(shape) < 3]


@given(models(SMALL), st.data())
def test_boundary_states_are_those_of_every_order(model, data):
    beliefs, vertices, size = beliefs_of(model), reference_vertices(model), len(model.worlds)
    assert sorted(state.row for state in boundary(beliefs)) == sorted(reference_boundary(vertices, size))
    order = data.draw(st.permutations(range(size)))
    state = max_asap(beliefs, [model.name(model.worlds[i]) for i in order])
    assert state.row == max(vertices, key=lambda v: [v[i] for i in order])


@given(models(SMALL, most=3), st.data())
def test_envelope_keeps_each_worlds_bounds(model, data):
    beliefs_of(model)
    step = model.step(data.draw)
    states = reference_boundary(reference_vertices(model), len(model.worlds))
    moved = [model.pushed(step, dict(zip(model.worlds, state, strict=True))) for state in states]
    images = [{w: Fraction(x) / sum(m.values()) for w, x in m.items()} for m in moved if any(m.values())]
    text = step.text + " using envelope"
    if step.text.startswith("condition"):
        text = step.text.replace("condition on", "revise by") + " using cross-entropy"
    queries = [f'P({{"{model.name(w)}"}})' for w in model.worlds]
    for world, reply in zip(
        model.worlds, Worksheet(model.text + text, queries=queries).replies(), strict=True
    ):
        if images:
            assert reply.value == (
                min(image[world] for image in images),
                max(image[world] for image in images),
            )
            assert reply.evidence == "computed"
        else:
            assert reply.value.reason == "undefined"
