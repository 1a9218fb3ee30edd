"""Pictures show the values that were computed, where they belong."""

from fractions import Fraction
from unittest.mock import patch
from xml.etree import ElementTree

import pytest
from conftest import ROOT

from exact import CredalSet, InputError, Worksheet, condition, picture
from exact.core.numbers import Enclosure
from exact.render.pictures import pictures_of
from exact.render.svg import COLOURS
from exact.worksheet.worksheet import reply_to

SVG = "{http://www.w3.org/2000/svg}"


def parts(svg, tag, **wanted):
    found = ElementTree.fromstring(svg).iter(SVG + tag)
    return [each for each in found if wanted.items() <= each.attrib.items()]


def dots(svg, colour):
    return [(float(d.get("cx")), float(d.get("cy"))) for d in parts(svg, "circle", stroke=colour, r="3.5")]


def points(line):
    return [tuple(map(float, point.split(","))) for point in line.get("points").split()]


def words(svg):
    return [each.text for each in parts(svg, "text")]


def drawn(text):
    *_, reply = Worksheet(text).replies()
    return picture(reply.value).svg


def test_vertices_are_mixtures_of_the_corners():
    corners = dots(picture(CredalSet(outcomes="a b c")).svg, COLOURS[0])
    beliefs = CredalSet("P(a) in [0.2, 0.5]", "P(b) >= 0.1", outcomes="a b c")
    sets = {"before": beliefs, "after": condition(beliefs, "not c")}
    svg = picture(sets).svg
    for colour, each in zip(COLOURS, sets.values(), strict=False):
        for dot, vertex in zip(dots(svg, colour), each.vertices(), strict=True):
            mixed = [sum(p * corner[k] for p, corner in zip(vertex, corners, strict=True)) for k in (0, 1)]
            assert dot == pytest.approx(mixed, abs=0.1)


def test_a_prism_has_nine_edges():
    svg = picture(CredalSet("P(q) >= 0.6", atoms="q r")).svg
    assert sum(len(points(line)) == 2 for line in parts(svg, "polyline", stroke=COLOURS[0])) == 9


def test_only_worlds_with_probability_are_corners():
    svg = picture(CredalSet("P({b, e}) = 1", outcomes="a b c d e f")).svg
    assert words(svg) == ["b", "e", "the set"]


def test_an_empty_set_and_a_closure_say_so():
    sets = {"x": CredalSet("P(a) > 1", atoms="a b"), "y": CredalSet("P(a) > 1/2", atoms="a b")}
    assert words(picture(sets).svg)[-2:] == ["x (empty)", "y (closure)"]


def test_intervals_share_a_scale_and_open_ends_are_hollow():
    svg = picture({"all": (0, 1), "some": CredalSet("1/4 < P(a) <= 1/2").probability("a")}).svg
    zero, one, lower, upper = (x for x, _ in dots(svg, COLOURS[0]))
    assert [(x - zero) / (one - zero) for x in (lower, upper)] == pytest.approx([1 / 4, 1 / 2], abs=1e-3)
    assert [dot.get("fill") == "white" for dot in parts(svg, "circle")] == [False, False, True, False]


def test_the_chosen_acts_stand_out():
    svg = drawn("P(a) >= 1/2\nact x = [a]\nact y = 1/4\n? best maximin")
    (_, chosen), (_, other) = dots(svg, COLOURS[1])[0], dots(svg, COLOURS[0])[0]
    assert chosen < other


def test_a_curve_follows_its_bound():
    svg = drawn("parameter e in [0, 1]\nP(a) >= e\nP(b) >= e\n? P(a and b)")
    (left, top), (_, bottom), (right, _) = points(parts(svg, "polyline")[0])
    traces = [points(line) for line in parts(svg, "polyline", stroke=COLOURS[0])]
    assert len(traces) == 4 and "1/2" in words(svg)
    for x, y in traces[0] + traces[2]:
        e = (x - left) / (right - left)
        assert (bottom - y) / (bottom - top) == pytest.approx(max(0, 2 * e - 1), abs=2e-3)


@pytest.mark.parametrize(
    "lines",
    [
        "P(a) >= 2*e\n? P(a)",
        "P(a) = e\nP(a) = 1/2\n? P(a)",
        "P(a) = e\n? E(1e400*[a])",
        "P(a) = e\n? E([a]/(1 + e))",
        "P(a) = e*e\nP(a) >= 1/2\n? P(a)",
        "P(b) = e\nP(a and b) = e/2\n? P(a | b)",
    ],
)
def test_a_curve_with_gaps_or_extremes_stays_in_its_frame(lines):
    svg = drawn("parameter e in [0, 1]\n" + lines)
    traced = [point for line in parts(svg, "polyline", stroke=COLOURS[0]) for point in points(line)]
    assert traced and all(0 <= x <= 460 and 0 <= y <= 330 for x, y in traced)


def test_a_context_has_causes_above_effects_and_a_colour_for_each_source():
    svg = drawn(
        "atoms d e\ndependency one: d = (1/4, 3/4)\ndependency two: e given d = (2/3, 1/3), (1/4, 3/4)\n"
        "? contexts maximizing P(d | e) top 1"
    )
    cause, effect = (parts(svg, "rect", stroke=colour)[0] for colour in COLOURS[:2])
    assert float(cause.get("y")) < float(effect.get("y"))
    assert words(svg) == ["d", "e", "merit 8/17", "one", "two"]


def test_names_stay_text():
    name = "<script>&\"'</text>"
    assert name in words(picture({name: (0, Fraction(1, 2))}).svg)
    assert parts(picture({"\0\x1b\ufffe": CredalSet(atoms="a")}).svg, "title")


@pytest.mark.parametrize(
    ("thing", "cause"),
    [
        (CredalSet(atoms="a b c"), "room for 4"),
        (CredalSet(atoms=[f"a{k}" for k in range(60)]), "room for 4"),
        (CredalSet("independent a, b", atoms="a b"), "convex"),
        ({"x": CredalSet(atoms="a"), "y": CredalSet(atoms="b")}, "worlds"),
        ({"x": (1, 0)}, "no interval"),
        ({str(k): (0, 1) for k in range(201)}, "201"),
        ("P(a)", "no picture"),
    ],
    ids=range(7),
)
def test_what_cannot_be_drawn_is_explained(thing, cause):
    with pytest.raises(InputError, match=cause):
        picture(thing)


def test_the_command_line_draws_the_manuals_picture(shell):
    shell.write("a.exact", "atoms q r\nP(q) >= 0.6\n? P(q)\nrevise by q xor r\n? P(q and not r)\n? table")
    assert shell("run", "a.exact", "--pictures", "out").returncode == 0
    written = {path.name: path.read_text(encoding="utf-8") for path in (shell.folder / "out").iterdir()}
    assert sorted(written) == ["a-2.svg", "a-3.svg", "a-intervals.svg"]
    assert written["a-2.svg"] == (ROOT / "docs/revision.svg").read_text(encoding="utf-8")
    assert {"1. P(q)", "3/5", "2. P(q and not r)", "3/10"} <= set(words(written["a-intervals.svg"]))


def test_the_command_line_says_when_nothing_is_drawn(shell):
    done = shell("run", "-", "--pictures", "out", stdin="P(a) = 1\n? consistent")
    assert done.returncode == 0 and "Nothing here can be drawn" in done.stderr


def legend(text):
    [item] = Worksheet(text).items
    *_, last = pictures_of(item, reply_to(item))
    return item.sets(), words(last.svg)


def test_later_sentences_are_not_put_down_to_the_step():
    sets, _ = legend("atoms q r\nP(q) >= 0.6\nrevise by q xor r\nP(q) <= 1/2\n? P(q)")
    assert [str(each.probability("q")) for each in sets.values()] == ["[3/5, 1]", "[3/10, 1]", "[3/10, 1/2]"]


def test_a_query_about_an_individual_draws_that_individuals_sets():
    sets, said = legend("atoms b f\nt: P(b) >= 0.8\nrevise by f\n? P(b) for t")
    assert str(sets["t: before"].probability("b")) == "[4/5, 1]" and "t: before" in said


def test_a_long_label_keeps_its_remark():
    assert words(picture({"x" * 80: CredalSet("P(a) > 1/2", atoms="a")}).svg)[-1].endswith("… (closure)")


def test_no_world_is_no_corner():
    assert legend("atoms a\nfact a and not a\n? vertices")[1] == ["the set (empty)"]


def test_no_colour_stands_for_two_sets():
    with pytest.raises(InputError, match="6 colours"):
        picture({k: CredalSet(atoms="a") for k in range(7)})


def test_a_curve_reaches_its_ends_and_shows_which_are_open():
    svg = drawn("parameter e in (0, 1]\nP(a) = e\n? E(10*[a])")
    assert words(svg)[:2] == ["0", "10"]
    assert [dot.get("fill") == "white" for dot in parts(svg, "circle")] == [True, False]
    svg = drawn("parameter e in [0, 1/2]\nP(a) > e\n? P(a)")
    lines = parts(svg, "polyline", stroke=COLOURS[0])
    assert ["stroke-dasharray" in line.attrib for line in lines] == [True, False]


def test_a_wide_enclosure_is_not_shown_as_a_number():
    svg = picture({"x": (0, Enclosure(Fraction(1, 4), Fraction(1)))}).svg
    assert "0.25..1" in words(svg)


def test_sets_that_are_slow_to_draw_are_passed_over():
    [item] = Worksheet("atoms q r\nP(q) >= 0.61\nrevise by q xor r\n? P(q)").items
    with patch("exact.render.pictures.SECONDS", 0):
        assert not list(pictures_of(item, reply_to(item)))
