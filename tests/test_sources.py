"""Networks and tables give the answers of the distributions that they stand for."""

from fractions import Fraction
from itertools import product
from math import prod
from unittest.mock import patch

import pytest
from conftest import ROOT
from hypothesis import given, note
from hypothesis import strategies as st
from oracle import Model, models

from exact import InputError, Worksheet, data, explanation, network

SHARED = ROOT.parent / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="other people's files are absent")
SHAPES = [
    {"q": "10", "r": "10"},
    {"d": "xyz", "q": "10", "r": "10"},
    {"q": "10", "r": "10", "s": "10", "t": "10"},
]


def random_network(draw, shape):
    """Return some dependency lines, and the probability of each world."""
    names, lines, tables = list(shape), [], []
    for axis, name in enumerate(names):
        parents = draw(st.lists(st.integers(0, axis - 1), unique=True, max_size=2)) if axis else []
        rows = {}
        for key in product(*(shape[names[p]] for p in parents)):
            units = draw(st.lists(st.sampled_from(shape[name]), min_size=1, max_size=4))
            rows[key] = {value: Fraction(units.count(value), len(units)) for value in shape[name]}
        listed = ", ".join(f"({', '.join(map(str, row.values()))})" for row in rows.values())
        lines.append(
            f"dependency net: {name} {'given ' * bool(parents)}{' '.join(names[p] for p in parents)} = {listed}"
        )
        tables.append((parents, rows))
    return lines, {
        world: prod(
            rows[tuple(world[p] for p in parents)][x]
            for x, (parents, rows) in zip(world, tables, strict=True)
        )
        for world in product(*shape.values())
    }


def event_of(cells):
    return " and ".join(f"{name} = {value}" for name, value in cells if value) or "true"


def same_answers(model, draw, source, masses):
    declarations = [line for line in model.header if not line.startswith("fact")]
    lines = [line.text for line in model.lines]
    sentence = model.sentence(draw).text
    queries = [model.quantity(draw).text, "consistent", f"entails {sentence}", f"possible {sentence}"]
    facts = model.header[len(declarations) :]
    note("\n".join([*model.header, *source, *lines, *queries]))

    def answers(*sheet):
        return [
            getattr(r.value, "reason", str(r.value))
            for r in Worksheet("\n".join(sheet), queries=queries).replies()
        ]

    try:
        expected = answers(*model.header, *(f"mass {event} = {p}" for event, p in masses if p), *lines)
    except InputError:
        # A fact leaves no room for some of the mass.
        expected = ["inconsistent", "false", "true", "false"]
    with (
        patch("exact.contexts.engine._FEW_WORLDS", draw(st.sampled_from([0, 256]))),
        patch("exact.contexts.inference._WIDEST", draw(st.sampled_from([8, 64]))),
    ):
        assert answers(*declarations, *facts, *source, *lines) == expected


@given(models(SHAPES, most=3), st.data())
def test_a_network_is_its_distribution(model, data):
    shape = dict(list(model.shape.items())[: data.draw(st.sampled_from([4, 4, 2]))])
    lines, joint = random_network(data.draw, shape)
    same_answers(
        model, data.draw, lines, [(event_of(zip(shape, w, strict=True)), p) for w, p in joint.items()]
    )


@given(models(SHAPES, most=2), st.data())
def test_a_table_is_a_belief_function(tmp_path_factory, model, data):
    row = st.tuples(*(st.sampled_from([*values, ""]) for values in model.shape.values()), st.integers(1, 3))
    rows, path = (
        data.draw(st.lists(row, min_size=1, max_size=6)),
        tmp_path_factory.getbasetemp() / "cases.csv",
    )
    path.write_text("\n".join(",".join(map(str, each)) for each in [[*model.shape, "n"], *rows]))
    total = sum(each[-1] for each in rows)
    masses = [(event_of(zip(model.shape, each, strict=False)), Fraction(each[-1], total)) for each in rows]
    same_answers(model, data.draw, [f'data "{path.as_posix()}" count n'], masses)


@given(st.sampled_from(SHAPES), st.data())
def test_the_explanation_is_a_most_probable_world(shape, data):
    model, (lines, joint) = Model(shape, None), random_network(data.draw, shape)
    evidence = model.formula(data.draw)
    with patch("exact.contexts.inference._WIDEST", 8):
        (reply,) = Worksheet(
            "\n".join([*model.header, *lines, f"? explanation given {evidence.text}"])
        ).replies()
    if not (total := sum(joint[world] for world in evidence.worlds)):
        assert reply.value.reason == "undefined"
        return
    values = reply.value.values
    matching = [
        w for w in evidence.worlds if all(values.get(x, v) == v for x, v in zip(shape, w, strict=True))
    ]
    assert [joint[w] / total for w in matching] == [reply.value.probability]
    assert reply.value.probability == max(joint[world] for world in evidence.worlds) / total


def test_events_over_many_variables_list_no_worlds():
    lines = ["dependency c: x0 = (1/2, 1/2)"]
    lines += [f"dependency c: x{i + 1} given x{i} = (1/2, 1/2), (1/4, 3/4)" for i in range(200)]
    some = " or ".join(f"x{i}" for i in range(201))
    value = 1 - Fraction(1, 2) * Fraction(3, 4) ** 200
    queries = [f"P({some})", f"P(x0 | {some})", f"entails P({some}) < 1"]
    answers = [str(reply.value) for reply in Worksheet("\n".join(lines), queries=queries).replies()]
    assert answers == [str(value), str(1 / (2 * value)), "true"]


@needs_shared
@pytest.mark.parametrize("path", sorted(SHARED.glob("networks/*.bif")), ids=lambda path: path.stem)
def test_marginals_agree_with_pyagrum(path, tmp_path):
    gum, beliefs = pytest.importorskip("pyagrum"), network(path)
    variables = beliefs.space.grid.variables
    # Its grammar has no room for values such as >=7.5.
    plain = path.read_text().translate({ord(c): f"_{ord(c)}" for c in "<>=/+"})
    for odd in ("5-12", "0-3_days", "4-10_days", "11-30_days", "12_43", "Transp.", "_607.5", "_62_617.5"):
        plain = plain.replace(odd, "v" + odd.replace("-", "_").replace(".", ""))
    (tmp_path / "plain.bif").write_text(plain)
    theirs, last = gum.LazyPropagation(gum.loadBN(str(tmp_path / "plain.bif"))), variables[-1]
    for evidence in ({}, {last.name: 0}):
        theirs.setEvidence(evidence)
        for name, values in variables:
            given = f'{last.name} = "{last.values[0]}"' if evidence else "true"
            ours = [float(beliefs.probability(f'{name} = "{x}"', given=given).lower) for x in values]
            assert ours == pytest.approx(theirs.posterior(name).tolist(), abs=1e-6)


@needs_shared
def test_four_hospitals_are_four_sources():
    options = "columns age sex cp trestbps chol fbs restecg thalach exang oldpeak slope ca thal num"
    options += " missing chol = 0 ignore trestbps oldpeak"
    paths = sorted(SHARED.glob("tables/heart/*.data"))
    lines = [
        "cut age at 50 60",
        "cut num at 1",
        "cut chol at 240",
        "cut thalach at 140",
        "variable ca: 0 1 2 3",
    ]
    lines += [f'data "{path.as_posix()}" {options} as {path.suffixes[0][1:]}' for path in paths]
    queries = [f"contexts {aim} P(num >= 1 | cp = 4 and exang)" for aim in ("minimizing", "maximizing")]
    queries += ["P(num >= 1) from cleveland", "P(chol < 240) from switzerland"]
    least, most, ill, unmeasured = (r.value for r in Worksheet("\n".join(lines), queries=queries).replies())
    # The data set's own description counts 164 of Cleveland's 303 patients as healthy.
    assert (ill.lower, ill.cases, tuple(unmeasured)) == (Fraction(139, 303), (303, 303), (0, 1))
    assert least[0].merit < most[0].merit
    assert len({each.source for each in most[0].dependencies}) > 1
    with pytest.raises(InputError, match="values of 'num'"):
        Worksheet("\n".join(line for line in lines if line != "cut num at 1"))


CASES = "age,Ward Name,ill\n30,a,1.0\n45,b,0\n61,a,1\n,b,1\n"


def test_the_command_line(shell):
    shell.write("cases.csv", CASES)
    queries = ['-qP(ill = 1.0 | "Ward Name" = b)', "-qP(ill | 40 < age <= 61)", "-qdependencies"]
    ward, old, learnt = shell.json("run", "cases.csv", *queries)["answers"]
    assert (ward["value"]["lower"], ward["cases"]) == ("1/2", {"surely": "2", "possibly": "2"})
    assert (old["value"]["lower"], old["value"]["upper"], old["cases"]["possibly"]) == ("1/2", "2/3", "3")
    assert {each["attribute"] for each in learnt["value"]} == {"age", "Ward Name", "ill"}
    sheet = """
        dependency a: d = (1/10, 9/10)
        dependency b: d = (1/2, 1/2)
        dependency a: e given d = (9/10, 1/10), (1/10, 9/10)
        ? contexts minimizing P(d | e) top 1
    """
    (answer,) = shell.json("run", "-", stdin=sheet)["answers"]
    graph = [
        {"attribute": "d", "given": [], "source": "a"},
        {"attribute": "e", "given": ["d"], "source": "a"},
    ]
    assert answer["value"] == [{"merit": "1/2", "dependencies": graph}]


@pytest.mark.parametrize(
    "query",
    [
        "contexts maximizing P(ill | age < 40) top 2 expect 0",
        "P(ill | age >= 40) from x expect 0",
        "dependencies expect none",
    ],
)
def test_a_witness_replays(shell, query):
    shell.write("cases.csv", CASES)
    options = 'missing ? "Ward Name" = z order age ("Ward Name" ill) parents 1'
    shell.write(
        "a.exact", f'cut age at 40\ndata "cases.csv" {options} as x\ndata "cases.csv" tree ill\n? {query}'
    )
    (claim,) = shell.json("check", "a.exact", status=1)["claims"]
    assert (
        shell.json("check", shell.write("b.exact", claim["witness"]))["claims"][0]["verdict"] == "reproduced"
    )


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ('data "cases.csv"\ndata "cases.csv"', "two sources are called 'cases'"),
        ('data "cases.csv"\ndata "cases.csv" as b\n? P(ill)', "several sources"),
        ('data "cases.csv"\ndata "other.csv"', "values of 'Ward Name'"),
        ('data "cases.csv"\n? P(ill) from case', "did you mean 'cases'"),
        ('data "cases.csv" cont n', "did you mean 'count'"),
        ('data "cases.csv" order age il', "no column 'il'"),
        ('data "cases.csv" parents 2', "do not go together"),
        ('cut aeg at 40\ndata "cases.csv"', "did you mean 'age'"),
        ('cut age at 60 40\ndata "cases.csv"', "rising"),
        ('cut age at 40\ndata "cases.csv"\n? P(age > 50)', "both sides"),
        ('data "cases.csv"\n? contexts maximizing P(ill or age = 30 | ill)', "one attribute"),
        ('data "cases.csv"\n? contexts maximizing P(ill | age = 30) top 0', "top 0"),
        ('data "cases.csv"\ncondition on ill\n? contexts maximizing P(ill | age = 30)', "dependencies alone"),
        ('data "cases.csv"\n? explanation', "needs a network"),
        ("atoms a b\n? contexts maximizing P(a | b)", "needs a network or a table"),
        ("dependency s: a = (1/2, 1/3)", "row 1 of 'a'"),
        ("dependency s: a given b = (1, 0)", "has 1 rows, and needs 2"),
        ("dependency s: a given b = (1, 0), (0, 1)\n? P(a)", "0 dependencies for 'b'"),
        (
            "dependency s: a given b = (1, 0), (0, 1)\ndependency s: b given a = (1, 0), (0, 1)\n? P(a)",
            "cycle",
        ),
    ],
)
def test_mistakes(tmp_path, monkeypatch, sheet, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cases.csv").write_text(CASES)
    (tmp_path / "other.csv").write_text("Ward Name,ill\nx,1\ny,0\n")
    with pytest.raises(InputError, match=message):
        list(Worksheet(sheet).replies())


def test_python_takes_the_same_options(tmp_path):
    (path := tmp_path / "cases.csv").write_text(CASES)
    assert data(path, cuts={"age": [40]}, missing=[("age", 61)]).probability("age >= 40") == ("1/4", "3/4")
    with pytest.raises(InputError, match="needs a network"):
        explanation(data(path))


def test_a_negative_number_of_parents_is_refused(tmp_path):
    (path := tmp_path / "t.csv").write_text("a,b\nx,y\n")
    with pytest.raises(InputError, match="-1 parents"):
        Worksheet(f'data "{path.as_posix()}" order a b parents -1')


def test_a_witness_names_the_variables_of_its_marginal(shell):
    lines = ["atoms " + " ".join(f"a{k}" for k in range(30))]
    lines += [f"dependency net: a{k} = (1/4, 3/4)" for k in range(30)]
    [answer] = shell.json("run", "-", "-q", "possible P(a7) > 0", stdin="\n".join(lines))["answers"]
    assert (answer["witness"], answer["witness_over"]) == ({"1": "1/4", "0": "3/4"}, ["a7"])
