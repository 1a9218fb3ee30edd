"""Files as people save them, input past each limit, and writing that is cut short."""

import os
import signal
import subprocess
import sys
from fractions import Fraction
from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exact import CredalSet, InputError, Worksheet, data

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")

CLEAN = '# café\nvariable é: "a b" c\natoms b\nP(é = "a b" or b) >= 60 %\n? P(é = "a b" OR b)\n'


@pytest.mark.parametrize(
    ("space", "encoding"),
    [("\xa0", "cp1252"), ("\u202f", "utf-16"), ("\t", "utf-8-sig"), ("\u2009", "utf-8")],
)
def test_any_space_reads_as_a_plain_one(tmp_path, space, encoding):
    (tmp_path / "a.exact").write_bytes(CLEAN.replace(" ", space).replace("\n", "\r\n").encode(encoding))
    [reply] = Worksheet.open(tmp_path / "a.exact").replies()
    assert (reply.query.text, str(reply.value)) == ('P(é = "a b" OR b)', "[3/5, 1]")


def test_an_accent_may_be_a_character_of_its_own():
    [reply] = Worksheet("P(cafe\u0301) = 1/3\n? P(café)").replies()
    assert str(reply.value) == "1/3"


NAMED = {
    "csv": ("data", "âge,b\nné ici,x\nb,x\nb,y\nb,y\n", 'P("âge" = "né ici")'),
    "bif": (
        "network",
        'variable âge {type discrete [2] {"né ici", b};} probability (âge) {table 0.25, 0.75;}',
        'P(âge = "né ici")',
    ),
    "omn": ("ontology", 'Class: owl:Thing SubClassOf: Annotations: certainty "0.25;0.25" Âgé', "P(Âgé)"),
}


@pytest.mark.parametrize("pasted", ["file", "query", "both"])
@pytest.mark.parametrize("ending", NAMED)
def test_names_that_look_alike_are_alike(tmp_path, ending, pasted):
    def typed(text, part):
        return normalize("NFD", text.replace("é i", "é\xa0i")) if pasted in (part, "both") else text

    keyword, content, query = NAMED[ending]
    name = typed(f"né ici.{ending}", "file")
    (tmp_path / name).write_text(typed(content, "file"), encoding="utf-8")
    sheet = Worksheet(f'{keyword} "{name}"\n? {typed(query, "query")}', name=str(tmp_path / "a.exact"))
    assert [str(reply.value) for reply in sheet.replies()] == ["1/4"]


def doubled(first, step, count):
    return f"define d0 = {first}\n" + "".join(
        f"define d{i + 1} = {step.format(f'd{i}')}\n" for i in range(count)
    )


LONG = [f"1/(1e9999 + {i})" for i in range(9)]
REFUSED = {
    "brackets": ("P(" + "(" * 2000 + "a" + ")" * 2000 + ") = 1", "nested"),
    "not": ("P(" + "not " * 2000 + "a) = 1", "nested"),
    "powers": ("P(a)" + "^1" * 2000 + " = 1", "nested"),
    "arrows": ("P(" + "a -> " * 2000 + "a) = 1", "nested"),
    "arrows between sentences": ("P(a) = 1 -> " * 200 + "P(a) = 1", "nested"),
    "divisions": ("P(a)" + "/P(b)" * 200 + " = 1", "nested"),
    "in after in": ("P(a)" + " in [0, 1]" * 1000, "nested"),
    "growth at the left": ("(" * 90 + "P(a)" + "^1*1 + 1 = 1 and true or true)" * 90, "nested"),
    "deep definitions": ("atoms a b\n" + doubled("a", "b and not {0}", 200), "nested"),
    "wide definitions": ("atoms a\n" + doubled("a", "{0} xor not {0}", 40), "200,000 parts"),
    "squared definitions": (doubled("10", "{0}*{0}", 40), "digits"),
    "tiny": ("P(a) >= 1e-999999999", "digits"),
    "tower": ("P(a) <= (10^100)^100^100", "up to 100"),
    "power of a power": ("P(a) <= ((10^100)^100)^100", "digits"),
    "polynomial": ("((P(a)^100)^100)^100 = 1", "100,000 terms"),
    "sum of powers": (" + ".join(["(P(a)^100)^100"] * 11) + " = 1", "100,000 terms"),
    "factors": ("P(a)*" * 1000 + "P(a) = 1", "1,000 factors"),
    "long sum": ("P(a) >= " + " + ".join(LONG), "digits"),
    "long row": (f"outcomes a b c\nhull ({', '.join(LONG[:3])})", "digits"),
    "long masses": ("outcomes a b\n" + "".join(f"mass a = {x}\n" for x in LONG), "digits"),
    "long function": (
        "parameter e in [0, 1]\nP(a) >= " + " + ".join(f"1/(e + {i})" for i in range(1, 1000)),
        "too long",
    ),
    "comma": ("P(a) >= 0,5", "with a point"),
    "commas in an interval": ("P(a) in [0,5, 0,7]", "with a point"),
    "commas and a semicolon": ("P(a) in [0,5; 0,7]", "with a point"),
    "comma in brackets": ("outcomes a b\nP(a) = (0,5)", "with a point"),
    "commas in a hull": ("outcomes a b\nhull (0,5 0,5)", "one number or two"),
    "commas in a gamble": ("outcomes a b c d\n? E((1,5 2,5))", "one number or two"),
    "one comma in a gamble": ("outcomes a b c\nact x = (1,5, 2)", "one number or two"),
    "commas in values": ("variable x: 0,5 1,7", "one number or two"),
    "comma in a cut": ("cut dose at 0,5", "one number or two"),
    "comma in a distance": ("atoms a\ndistance a: 1,5", "with a point"),
    "table": ("atoms " + " ".join(f"a{i}" for i in range(60)) + "\n? table", "at most 22 atoms"),
    "why twice": ("atoms a\n? why why P(a)", "twice"),
    "cycle": ('include "hard.exact"', "includes itself"),
    "binary": ("\x7fELF\2\1\1\0\0\0", "not a text file"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_hard_input_is_refused_with_its_place_and_cause(tmp_path, case):
    text, cause = REFUSED[case]
    (path := tmp_path / "hard.exact").write_text(text)
    with pytest.raises(InputError) as refusal:
        Worksheet.open(path)
    assert refusal.value.location.file == str(path)
    assert cause in f"{refusal.value.problem} {refusal.value.fix}"


@pytest.mark.parametrize("row", ["(0,5,1)", "(0, 5, 1)", "(0,10/2, 1)", "(0,5.0, 1)"])
def test_a_comma_otherwise_separates(row):
    [reply] = Worksheet(f"outcomes a b c\nP(b) = 1\n? E({row})").replies()
    assert str(reply.value) == "5"


@given(st.fractions(-3, 3, max_denominator=9).filter(bool), st.integers(-100, 100))
def test_a_power_of_a_number(base, count):
    factors = "*/"[count < 0].join(["1", *[f"({base})"] * abs(count)])
    bounds = CredalSet("P(a) = 1").bounds(f"E(({base})^{count} - {factors})")
    assert bounds.lower == bounds.upper == Fraction(0)


@pytest.mark.parametrize("cut", ["", "cut a at 1e-9998 1e9999"])
def test_a_column_of_long_numbers(tmp_path, cut):
    (tmp_path / "a.csv").write_text("a,b\n1e9999,x\n1e-9999,y\n")
    [reply] = Worksheet(f'data "a.csv"\n{cut}\n? P(a >= 1e9999)', name=str(tmp_path / "a.exact")).replies()
    assert str(reply.value) == "1/2"


def test_a_table_that_is_too_wide_is_refused_before_its_columns_are_read(tmp_path):
    (tmp_path / "a.csv").write_text("a,b\n" + "1," * 50_001)
    with pytest.raises(InputError, match=r"a\.csv:2: .* over 50,000 cells"):
        data(tmp_path / "a.csv")


def test_a_cut_need_not_be_a_decimal(tmp_path):
    (tmp_path / "a.csv").write_text("a,b\n0.33,x\n0.34,y\n")
    assert str(data(tmp_path / "a.csv", cuts={"a": ["1/3"]}).probability("a < 1/3")) == "1/2"


def test_a_declared_value_of_a_numeric_column_has_a_limit(tmp_path):
    (tmp_path / "a.csv").write_text("a,b\n1,x\n2,y\n")
    with pytest.raises(InputError, match="digits"):
        Worksheet('variable a: 1 2 1e999999999\ndata "a.csv"', name=str(tmp_path / "a.exact"))


@pytest.mark.parametrize("rest", ["60%", "60 %", "60% & Pr(B) = 1", "60 % & Pr(B) = 1", "60% at least"])
def test_a_percentage_in_prsat_is_not_cut_off_as_a_comment(rest):
    with pytest.raises(InputError, match="no percentage"):
        Worksheet(f"Pr(A) <= {rest}", name="a.prsat")


def test_arguments_name_an_impossible_observation():
    listed, why = Worksheet("P(a) = 0\ncondition on a\n? conflicts\n? why P(a)").replies()
    assert [[culprit.text for culprit in each] for each in listed.value] == [["P(a) = 0", "condition on a"]]
    assert why.derivations[0].premises[-1].stated == "what is observed is possible"


def test_contradictory_facts_make_no_dutch_book():
    [reply] = Worksheet("fact a\nfact not a\n? why consistent").replies()
    assert [derivation.title for derivation in reply.derivations] == ["contradiction"]


def test_a_long_word_that_is_no_number():
    with pytest.raises(InputError, match="no atom with a probability"):
        Worksheet("p pcnf 1 0 1 1\na 1 " + "1" * 500_000 + "x", name="long.pcnf")


@pytest.mark.parametrize("name", ["a.exact", "a.pcl", "a.prsat"])
def test_an_empty_file_answers_nothing(shell, name):
    done = shell("run", shell.write(name, "\n"), "-q", "consistent")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith(f"{name}:1:1: ") and "is empty" in done.stderr


SHEET = "P(a) >= 1/2\n? P(a) as first\n? entails P(a)^2 >= 1/4\n"
CLAIM = """
import time
from exact import claim, rationals

@claim("slow")
def slow(x=rationals(denominator=20)):
    time.sleep(0.05)
    return x * x <= x
"""
OUTPUTS = [
    ("run", "a.exact", "--certificates", "out"),
    ("run", "a.exact", "--smtlib", "out"),
    ("run", "a.exact", "--macros", "out/values.tex"),
    ("check", "slow.py", "--jobs", "1", "--checkpoints", "out"),
]


def sabotaged(shell, sabotage, arguments):
    shell.write("a.exact", SHEET)
    shell.write("slow.py", CLAIM)
    script = (
        f"import sys\nsys.dont_write_bytecode = True\nfrom exact.cli.commands import main\n{sabotage}\nmain()"
    )
    command = [sys.executable, "-c", script, *arguments]
    done = subprocess.run(command, cwd=shell.folder, capture_output=True, text=True, timeout=60)
    assert "Traceback" not in done.stderr
    return done, list((shell.folder / "out").iterdir())


@posix
@pytest.mark.parametrize("arguments", OUTPUTS, ids=lambda arguments: arguments[-2])
def test_a_full_disk_leaves_no_file(shell, arguments):
    done, left = sabotaged(shell, "from resource import *\nsetrlimit(RLIMIT_FSIZE, (20, 20))", arguments)
    assert (done.returncode, left) == (2, [])
    assert "cannot write it" in done.stderr


INTERRUPTED = """
import pathlib, signal
def write_text(path, text, encoding):
    path.write_bytes(b"half")
    signal.raise_signal(signal.SIGINT)
    path.write_bytes(b"whole")
pathlib.Path.write_text = write_text
"""


@posix
@pytest.mark.parametrize("arguments", OUTPUTS, ids=lambda arguments: arguments[-2])
def test_ctrl_c_leaves_no_half_written_file(shell, arguments):
    done, left = sabotaged(shell, INTERRUPTED, arguments)
    assert done.returncode in (1, -signal.SIGINT)
    assert all(path.read_text() == "whole" and path.suffix != ".tmp" for path in left)
