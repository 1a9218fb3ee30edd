import csv
import io
import re
from fractions import Fraction as F
from unittest.mock import patch

import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

from exact.core.errors import InputError
from exact.formats.table import TableOptions, read_table
from exact.logic.numeric import Numeric

CLINIC = (ROOT / "tests" / "sources" / "clinic.csv").read_text("utf-8")
TABS = (ROOT / "tests" / "sources" / "clinic.tsv").read_text("utf-8")
TABLES = ROOT.parent / "shared" / "data" / "tables"
needs_tables = pytest.mark.skipif(not TABLES.exists(), reason="the published tables are not here")


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "clinic.csv"

    def read(text, **options):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_table(path, "clinic", TableOptions(**options))

    return read


def cells(cases):
    columns = zip(cases.variables, cases.codes, strict=True)
    return {v.name: [v.values[i] if i >= 0 else None for i in codes] for v, codes in columns}


def test_columns_get_their_kinds_and_values(read):
    cases = read(CLINIC, count="cases")
    assert [(isinstance(v, Numeric), v.values) for v in cases.variables] == [
        (False, ("north", "south", "Zürich")),
        (True, ("29", "35", "48", "61", "72")),
        (True, ("0.25", "1.5", "2", "12.75")),
        (True, ("1", "0")),
        (False, ("well", "ill, at home", "ill")),
    ]
    assert cells(cases)["dose"] == ["1.5", "0.25", None, "2", "12.75"]
    assert cells(cases)["smoker"] == ["1", "0", "1", "0", "0"]
    assert (cases.counts.tolist(), cases.unit, cases.notes) == ([12, 3, 7, 1200, 5], 1, ())


@pytest.mark.parametrize(
    "text",
    [
        TABS,
        TABS.encode("utf-16"),
        TABS.replace("\t", " | "),
        TABS.replace("\t", ";").replace(".", ",").encode("cp1252"),
        "sep=;\n" + TABS.replace("\t", ";"),
        CLINIC.encode("utf-8-sig"),
        CLINIC.replace("\n", "\r"),
        CLINIC.replace("\n", ",,\r\n"),
        "\n" + CLINIC.replace("\n", "\n\n,,,,,\n"),
        CLINIC.replace(",,", ",NA,").replace("?", "null").replace("61", "6.10e1"),
        "".join(f"{i or ''},{line}\n" for i, line in enumerate(CLINIC.splitlines())),
    ],
    ids=range(11),
)
def test_other_ways_of_saving_give_the_same_table(read, text):
    assert cells(read(text)) == cells(read(CLINIC))


@pytest.mark.parametrize(
    ("text", "options", "line", "cause"),
    [
        ("", {}, 1, "empty"),
        ("a,b\n", {}, 1, "no rows"),
        ("Our clinic\nx,1\ny,2\n", {}, 1, "title"),
        ("price\n1,5\n2,5\n", {}, 1, "title"),
        ("a,b\nx,y,z\np,q,r\n", {}, 2, "3 cells"),
        ("a,b\nx,y\nSource: our files,\n", {}, 3, "footnote"),
        ("id,a,n\n1,x,2\nTotal,,2\n", {"count": "n"}, 3, "total"),
        ("a,b,n\nx,p,2\ny,q,1\n,,3\n", {"count": "n"}, 4, "total"),
        ("a,n\nx,2\ny,1\nAll,3\n", {"count": "n"}, 4, "total"),
        (CLINIC + CLINIC, {}, 1, "only once"),
        (CLINIC + "north,1\n", {}, 8, "2 cells"),
        (CLINIC + "north,1,1,1,ill,1,1\n", {}, 8, "7 cells"),
        (CLINIC + "Total,,,,,1227\n", {}, 8, "total"),
        (CLINIC + 'north,1,1,1,ill,"1\n', {}, 8, "unclosed"),
        (CLINIC.replace("dose", "age"), {}, 1, "named 'age'"),
        (CLINIC.replace("dose", ""), {}, 1, "column 3 has no name"),
        (CLINIC.replace("south,72", "South,72"), {}, 6, "letter case"),
        (CLINIC.replace("48", "old"), {}, 4, "'old' is not a number"),
        (CLINIC.replace("48", "1e99999"), {}, 4, "digits"),
        (CLINIC.replace("Zürich", "NA"), {}, 5, 'missing "NA"'),
        (CLINIC.replace("1200", '"1,200"'), {}, 5, "thousands"),
        (CLINIC.replace("1200", "-1"), {"count": "cases"}, 5, "negative"),
        (CLINIC.replace("1200", ""), {"count": "cases"}, 5, "missing"),
        (CLINIC, {"count": "Cases"}, 1, "did you mean 'cases'"),
        (CLINIC, {"cuts": (("ward", (F(1),)),)}, 2, "'north' is not a number"),
        ("a;b\nx;1.200\ny;7\n", {}, 2, "thousands"),
        ("a\tb\n0,5\t1.200\n1\t7\n", {}, 2, "thousands"),
        ("1,?\n3,4\n", {}, 1, "name the columns"),
        ("yes,23\nno,4\nyes,5\n", {}, 1, "name the columns"),
        ("a\nx\n\ny\n", {}, 3, "empty line"),
    ],
    ids=range(30),
)
def test_faults_name_their_line_and_cause(read, text, options, line, cause):
    with pytest.raises(InputError, match=re.escape(cause)) as caught:
        read(text, **options)
    assert caught.value.location.line == line


@pytest.mark.parametrize("table", [CLINIC, TABS, TABS.replace("\t", ";").replace(".", ",")], ids=range(3))
@pytest.mark.parametrize("title", ["Our clinic", "Our clinic, May", "Table 1; cases\n", "# Ours\n# 2020"])
def test_a_title_is_skipped_with_a_note(read, table, title):
    cases = read(f"{title}\n{table}")
    assert cells(cases) == cells(read(CLINIC))
    assert "line 1 of clinic is a title, and was skipped" in cases.notes


@pytest.mark.parametrize("options", [{}, {"columns": ("a", "b")}, {"columns": ("a", "b"), "header": True}])
def test_a_padded_title_is_neither_the_header_nor_a_case(read, options):
    assert cells(read("Survey,\n,\na,b\nx,y\n", **options)) == {"a": ["x"], "b": ["y"]}


def test_a_first_case_with_gaps_is_no_title(read):
    assert cells(read("x,\ny,p\nz,q\n", columns=("a", "b")))["a"] == ["x", "y", "z"]


def test_gaps_beside_a_lone_value_get_a_note(read):
    assert "a has one value" in read("a,b\nyes,x\n,y\n").notes[0]


def test_named_columns_skip_only_a_header(read):
    names = {"columns": ("a", "b")}
    assert cells(read("1,x\n2,y\n", **names)) == {"a": ["1", "2"], "b": ["x", "y"]}
    assert cells(read("?,x\n2,y\n", **names))["a"] == [None, "2"]
    assert cells(read("p,q\nx,y\n", **names))["a"] == ["p", "x"]
    assert cells(read("p,q\nx,y\n", header=True, **names))["a"] == ["x"]
    skipped = read("(p),(q)\n2,y\n", **names)
    assert cells(skipped)["a"] == ["2"] and "header" in skipped.notes[0]


def test_missing_marks_and_ignored_columns(read):
    text = "a,b,c,d,e\n0.0,0,NA,,x\n5,5,EU,?,X\n"
    cases = read(text, missing=(("a", "0"),), ignore=("e",))
    assert cells(cases) == {"a": [None, "5"], "b": ["0", "5"], "c": ["NA", "EU"], "d": [None, None]}
    assert cases.variables[3].values == ()
    assert cells(read(text, missing=((None, "NA"),), ignore=("e",)))["c"] == [None, "EU"]


def test_labels_are_dropped_only_if_all_different(read):
    assert list(cells(read("id,a\n1,x\n2,x\n"))) == ["a"]
    assert list(cells(read("id,a\n1,x\n1,y\n"))) == ["id", "a"]


def test_one_column_keeps_its_spaces_and_ranges(read):
    assert cells(read("eye colour\nlight blue\ndark brown\n")) == {"eye colour": ["light blue", "dark brown"]}
    assert read("children\n0\n1\n2\n3+\n").variables[0].values == ("0", "1", "2", "3+")


@pytest.mark.parametrize(
    "counts", [("0.5", "1.25"), ("1e30", "0.3333333333333333"), (str(2**62), str(2**62))]
)
def test_counts_are_exact(read, counts):
    text = "a,n\nx,{}\ny,{}\n".format(*counts)
    cases = read(text, count="n")
    assert [int(count) * cases.unit for count in cases.counts] == list(map(F, counts))
    assert int(cases.counts.sum()) * cases.unit == sum(map(F, counts))
    assert "`count n`" in read(text).notes[0]


def test_limits_are_stated(read):
    with patch("exact.formats.table.MAX_BYTES", 9), pytest.raises(InputError, match="larger than"):
        read(CLINIC)
    with patch("exact.formats.table_columns.MAX_VALUES", 4), pytest.raises(InputError, match="cut age at"):
        read(CLINIC)


NEAR = [
    "0.1",
    "0.10",
    "0.09999999999999999999",
    "0.10000000000000000001",
    "0",
    "-0.0",
    "1e-400",
    "1e400",
    "?",
]


@given(st.lists(st.sampled_from(NEAR) | st.decimals(-1, 2, places=2).map(str), min_size=1), st.booleans())
def test_cuts_are_exact_whether_or_not_cells_are_remembered(read, column, remembered):
    def naive(cell):
        if cell == "?" or F(cell) == 0:
            return None
        return "<0.1" if F(cell) < F("0.1") else "0.1..1" if F(cell) < 1 else ">=1"

    cuts = ("x", (F("0.1"), F(1))), ("absent", (F(1),))
    limit = patch("exact.formats.table_columns.REMEMBERED", 1000 * remembered)
    with limit, patch("exact.formats.table_rows.CHUNK", 2):
        cases = read("\n".join(["x", *column]), cuts=cuts, missing=(("x", "0"),))
    assert cells(cases) == {"x": list(map(naive, column))}
    assert cases.variables[0].values == ("<0.1", "0.1..1", ">=1")


@pytest.mark.parametrize("cell", ["1,200", "1_0", "inf", "many"])
def test_a_late_fault_in_a_long_cut_column_is_found(read, cell):
    text = "".join(f"{i};x\n" for i in range(7000)) + f"{cell};x\n"
    with pytest.raises(InputError, match=cell) as caught:
        read(text, columns=("a", "b"), cuts=(("a", (F(50),)),))
    assert caught.value.location.line == 7001


def test_an_accent_is_the_same_however_it_is_encoded(read):
    assert read("a\n\xe9\ne\u0301\n").variables[0].values == ("\xe9",)


WORDS = st.sampled_from(["x", "y z", "it's", 'a "b"', "p,q", "r;s", "t|u", "two\nlines", "é", "c:\\d"])


@given(st.lists(st.tuples(WORDS, WORDS, WORDS), min_size=1), st.integers(1, 3), st.sampled_from(",;\t|"))
def test_what_the_csv_module_writes_is_read_back(read, rows, width, delimiter):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_MINIMAL if width > 1 else csv.QUOTE_ALL)
    writer.writerows(row[:width] for row in ["abc", *rows])
    with patch("exact.formats.table_rows.CHUNK", 3):
        assert cells(read(text.getvalue())) == {"abc"[i]: [row[i] for row in rows] for i in range(width)}


@needs_tables
@pytest.mark.parametrize(
    ("name", "count", "total"),
    [
        ("Titanic", "Freq", 2201),
        ("UCBAdmissions", "Freq", 4526),
        ("penguins", None, 344),
        ("Whickham", None, 1314),
    ],
)
def test_published_tables_have_their_totals(name, count, total):
    assert read_table(TABLES / f"{name}.csv", name, TableOptions(count)).counts.sum() == total


@needs_tables
@pytest.mark.parametrize(
    ("name", "total"), [("cleveland", 303), ("hungarian", 294), ("switzerland", 123), ("va", 200)]
)
def test_the_heart_files_read_as_they_are(name, total):
    options = TableOptions(columns=tuple("abcdefghijklmn"))
    cases = read_table(TABLES / "heart" / f"processed.{name}.data", name, options)
    assert len(cases.counts) == total and cases.variables[1].is_atom
