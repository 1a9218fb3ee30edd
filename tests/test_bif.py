import re
from fractions import Fraction as F
from itertools import product

import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

from exact.core.errors import InputError
from exact.formats.bif import read_bif

LAWN = (ROOT / "tests" / "sources" / "lawn.bif").read_text()
NETWORKS = ROOT.parent / "shared" / "data" / "networks"
ROWS = LAWN[LAWN.index("(none, on)") : LAWN.rindex("}")]
FLAT = LAWN.replace(ROWS, "table 0.8 0.05 0.9 0.6 1.0 0.99 0.2 0.95 0.1 0.4 0.0 0.01;\n")


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("bif") / "lawn.bif"

    def read(text):
        path.write_bytes(text.encode())
        return read_bif(path, "lawn")

    return read


def test_tables_are_exact_and_the_last_parent_changes_fastest(read):
    network = read(LAWN)
    rain, hose, grass = network.dependencies
    assert rain.attribute.values == ("none", "1-5", ">=5.5")
    assert grass.given == (rain.attribute, hose.attribute)
    assert [100 * row[0] for row in grass.rows] == [80, 5, 90, 60, 100, 99]
    assert network.notes == ()


@pytest.mark.parametrize(
    "text",
    [
        FLAT,
        LAWN.replace(",", " ").replace("|", " "),
        LAWN.replace("\n", "\r"),
        LAWN.replace("\n", " // a remark; }\r\n"),
        LAWN.replace("{", "/* a\nremark */{"),
        LAWN.replace("{\n", '{ property url = http://x/y; property "a; {b}";\n'),
        LAWN.replace("[ ", "[").replace(" ]", "]").replace("discrete ", "discrete"),
        LAWN.replace("(1-5, off)", "default"),
        LAWN.replace("0.05", "5E-2").replace("0.95", "+.95"),
        LAWN[LAWN.index("probability") :] + LAWN[: LAWN.index("probability")],
        re.sub(r"\b(rain|hose|on|none|lawn)\b", r'"\1"', LAWN),
        re.sub("network|variable|type|discrete|probability|table", lambda word: word[0].upper(), LAWN),
    ],
    ids=range(12),
)
def test_other_spellings_give_the_same_network(read, text):
    assert read(text).dependencies == read(LAWN).dependencies


def test_values_between_commas_may_have_spaces(read):
    assert read(LAWN.replace("none", "no rain")).variables[0].values[0] == "no rain"


@pytest.mark.parametrize(
    "row",
    ["0.33 0.33 0.33", "0.999877 1.23456e-4 0", "0.699999988079071 0.20000000298023224 0.10000000149011612"],
)
def test_a_rounded_row_is_rescaled(read, row):
    network, numbers = read(LAWN.replace("0.7, 0.2, 0.1", row)), list(map(F, row.split()))
    assert network.dependencies[0].rows == (tuple(number / sum(numbers) for number in numbers),)
    assert network.notes == ("rows for rain in lawn miss 1 by rounding, and were rescaled",)


@pytest.mark.parametrize(
    ("old", "new", "line", "problem"),
    [
        ("0.25, 0.75", "0.5, 0.4", 16, "'hose' sums to 0.9"),
        ("0.25, 0.75", "0.2501, 0.7509", 16, "'hose' sums to 1.001"),
        ("0.25, 0.75", "0, 0", 16, "'hose' sums to 0"),
        ("0.25, 0.75", "-0.25, 1.25", 16, "'hose' has the negative"),
        ("0.25, 0.75", "0,25, 0,75", 16, "'hose' has 4 numbers"),
        ("0.25, 0.75", "nan, 1", 16, "number in the table for 'hose'"),
        ("( hose ) {\n  table", "( hose | grass ) {\n  default", 18, "grass -> hose -> grass"),
        ("  (1-5, off) 0.6, 0.4;\n", "", 18, "'grass' has no row for rain = 1-5, hose = off"),
        ("(1-5, off)", "(1-5, on)", 23, "repeats a row for 'grass'"),
        ("(1-5, off)", "(1-5, of)", 23, "'grass', is not a value of 'hose'"),
        ("(1-5, off)", "(1-5)", 23, "'grass' names 1 values"),
        ("rain, hose", "rain, house", 18, "'house', in the table for 'grass', is not declared"),
        ("rain, hose", "rain, rain", 18, "names 'rain' twice"),
        ("grass | rain,", "grass, rain |", 18, "several names"),
        ("[ 3 ]", "[ 4 ]", 4, "'rain' is declared with [ 4 ]"),
        ("{ on, off }", "{ on, on }", 7, "'hose' has the value 'on' twice"),
        ("variable hose", "variable rain", 6, "'rain' is declared twice"),
        ("( hose )", "( rain ) { default 1 0 0; } probability ( hose )", 15, "'rain' has a second table"),
        ("probability ( hose ) {\n  table 0.25, 0.75;\n}", "", 6, "'hose' has no table"),
        ("0.01;\n}", "0.0", 24, "ends in the table for 'grass'"),
    ],
)
def test_faults_are_placed_and_name_the_attribute(read, old, new, line, problem):
    with pytest.raises(InputError, match=re.escape(problem)) as caught:
        read(LAWN.replace(old, new))
    assert caught.value.location.line == line and caught.value.location.column


def test_every_truncation_is_refused(read):
    for end in range(len(LAWN.rstrip())):
        with pytest.raises(InputError):
            read(LAWN[:end])


@given(st.integers(0, len(LAWN)), st.integers(0, 9), st.text('{}()[];,|"/* a1.e-', max_size=3))
def test_a_damaged_file_is_refused_or_gives_distributions(read, start, length, text):
    try:
        network = read(LAWN[:start] + text + LAWN[start + length :])
    except InputError as error:
        assert error.location.line
    else:
        assert all(sum(row) == 1 and min(row) >= 0 for each in network.dependencies for row in each.rows)


def test_a_huge_default_is_refused(read):
    names = [f"v{i}" for i in range(60)]
    text = "".join(f"variable {name} {{ type discrete [2] {{a, b}}; }}" for name in names)
    with pytest.raises(InputError, match="'v0', there are over"):
        read(f"{text} probability ({' '.join(names)}) {{ default 0.5 0.5; }}")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "name", ["flat", "alarm", "asia", "cancer", "child", "earthquake", "sachs", "survey"]
)
def test_entries_agree_with_pgmpy(tmp_path, name):
    (tmp_path / "flat.bif").write_text(FLAT)
    path = (tmp_path if name == "flat" else NETWORKS) / f"{name}.bif"
    if not path.exists():
        pytest.skip("the bnlearn networks are not here")
    model = pytest.importorskip("pgmpy.readwrite").BIFReader(str(path)).get_model()
    for each in read_bif(path, name).dependencies:
        family, table = (*each.given, each.attribute), model.get_cpds(each.attribute.name)
        keys = (
            dict(zip([v.name for v in family], key, strict=True))
            for key in product(*(v.values for v in family))
        )
        theirs = [table.get_value(**key) for key in keys]
        assert [float(p) for row in each.rows for p in row] == pytest.approx(theirs, abs=1e-6)
