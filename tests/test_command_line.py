"""The three commands, as a user runs them."""

import json
import signal
import subprocess
import sys

import pytest
from conftest import ROOT

EXAMPLE = "# ¬ is café talk\natoms q r\nP(q) >= 0.6\n\nrevise by q xor r\n? P(q and ¬r)\n"
BOUNDS = {"lower": "3/10", "upper": "1", "lower_open": False, "upper_open": False}
ENDLESS = (
    "atoms a b c d e f g h\n"
    + "".join(f"P({x}) in [0.3, 0.6]\n" for x in "abcdefgh")
    + "? boundary\n? P(a)\n"
)


def test_json_has_the_documented_shape(shell):
    answer = {"line": 6, "query": "P(q and ¬r)", "evidence": "certified", "value": BOUNDS}
    assert shell.json("run", "-", stdin=EXAMPLE) == {"version": 1, "answers": [answer]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_files_as_people_save_them(shell, encoding, newline):
    text = EXAMPLE.replace("\n", newline).replace(" >= ", "\xa0>=\t").replace("revise by", "Revise By")
    (answer,) = shell.json("run", shell.write("a.exact", text.encode(encoding)))["answers"]
    assert (answer["line"], answer["value"]) == (6, BOUNDS)


def test_valid_utf_8_is_never_read_as_another_encoding(shell):
    assert shell("run", "-", stdin="atoms Café\n# 刺掂钧厕\n? P(Café) expect [0, 1]\n").returncode == 0


def test_every_kind_of_value(shell):
    name = shell.write("a.exact", "atoms a b\nsave all\nP(b | a) = 0.9\nP(a) >= 1/4\n")
    queries = [
        "consistent",
        "entails P(b) > 1/2",
        "vertices",
        "maxent",
        "base",
        "compare all",
        "P(a | false)",
    ]
    answers = shell.json("run", name, *(word for query in queries for word in ("-q", query)))["answers"]
    consistent, entails, vertices, maxent, base, compare, undefined = answers
    assert consistent["value"] is True
    assert set(consistent["witness"]) <= {"11", "10", "01", "00"}
    assert (entails["value"], "witness" in entails) == (False, True)
    assert vertices["worlds"] == ["11", "10", "01", "00"]
    assert vertices["value"] == [
        ["9/10", "1/10", "0", "0"],
        ["9/40", "1/40", "3/4", "0"],
        ["9/40", "1/40", "0", "3/4"],
    ]
    assert len(maxent["value"][0]["between"]) == 2
    assert base["value"] == ["P(b | a) = 9/10", "P(a) >= 1/4"]
    assert (compare["value"], list(compare["witnesses"])) == ("subset", ["only_saved"])
    assert (undefined["value"], undefined["reason"]) == (None, "undefined")
    assert [a["evidence"] for a in answers] == ["certified"] * 2 + ["computed"] * 4 + ["certified"]


def test_inconsistency_is_an_answer(shell):
    output = shell.json("run", "-", stdin="P(b) > 0\nP(a) > 0.5\nP(a) < 0.5\n? consistent\n? P(a)\n")
    consistent, bounds = output["answers"]
    assert output["atoms"] == ["b", "a"]
    assert (consistent["value"], consistent["conflict"]) == (False, [2, 3])
    assert (bounds["value"], bounds["reason"]) == (None, "inconsistent")


def test_includes_are_relative_to_their_file(shell):
    shell.write("sub/common.exact", 'include "atoms.exact"\nP(q) >= 0.6\n')
    shell.write("sub/atoms.exact", "atoms q\n")
    name = shell.write("a.exact", 'include "sub/common.exact"\n? P(q) expect [0.6, 1]\n')
    assert shell.json("run", name)["answers"][0]["met"] is True


@pytest.mark.parametrize(
    ("content", "place"),
    [
        (None, "a.exact:1:1"),
        ("atoms a\n? P(a)\n? P(b)\n", "a.exact:3:5"),
        ('include "a.exact"\n', "a.exact:1:9"),
        (bytes(range(256)), "a.exact:1:1"),
        ("# nothing\n", "a.exact:1:1"),
    ],
)
@pytest.mark.parametrize("command", ["run", "check"])
def test_bad_input_gives_status_2_and_no_output(shell, command, content, place):
    if content:
        shell.write("a.exact", content)
    done = shell(command, "a.exact", "--certificates", "out")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith(f"{place}: error: ")
    assert "\n  fix: " in done.stderr
    assert not (shell.folder / "out").exists()


def test_certificates_are_written_and_verified(shell):
    name = shell.write("a.exact", EXAMPLE + "? vertices\n")
    assert shell("run", name, "--certificates", "out").returncode == 0
    (path,) = (shell.folder / "out").iterdir()
    assert "are exactly [3/10, 1]" in shell("verify", path).stdout
    path.write_text(path.read_text().replace('"3/10"', '"2/5"'))
    assert shell("verify", path).returncode == 1
    assert shell("run", name, "--require", "certified").returncode == 1
    assert shell("run", name, "--certificates", "a.exact/out").returncode == 2


def test_a_missed_expectation_gives_status_1(shell):
    name = shell.write(
        "a.exact", "P(a) >= 1/2\n? P(a) expect 1\n? P(not a) printed 0.6 expect [0, 1/2] as slip\n"
    )
    assert "MISSED: expected 1" in shell("run", name).stdout
    missed, slip = shell.json("check", name, status=1)["claims"]
    assert (missed["id"], missed["verdict"], missed["expected"]) == ("a.exact:2", "refuted", "reproduced")
    assert (slip["id"], slip["verdict"], slip["expected"]) == ("slip", "refuted", "refuted")
    assert shell("run", "-", stdin=missed["witness"]).returncode == 0
    assert [shell("check", name, "-k", word).returncode for word in ("slip", "absent")] == [0, 2]


def test_nothing_to_check_gives_status_2(shell):
    shell.write("a.exact", EXAMPLE)
    shell.write("script.py", "open('ran', 'w')")
    assert shell("check", ".").returncode == 2
    assert not (shell.folder / "ran").exists()


def test_after_a_timeout_the_rest_go_on(shell):
    slow, quick = shell.json("run", "-", "--timeout", "2", stdin=ENDLESS, status=1)["answers"]
    assert (slow["value"], slow["reason"]) == (None, "unknown")
    assert (quick["value"]["lower"], quick["evidence"]) == ("3/10", "certified")


CLAIMS = """
import os
from exact import claim

print("noise")

@claim("hangs")
def hangs():
    while True:
        pass

@claim("dies")
def dies():
    os._exit(9)

@claim("fine")
def fine():
    return True
"""


def test_a_worker_that_hangs_or_dies_is_replaced(shell):
    claims = shell.json("check", shell.write("claims.py", CLAIMS), "--timeout", "1", status=1)["claims"]
    assert [claim["verdict"] for claim in claims] == ["unknown", "unknown", "reproduced"]


@pytest.mark.parametrize("source", ["def f(:\n", "import exact\nexact.CredalSet('P(')\n", "1 / 0\n"])
def test_a_broken_claim_file_is_bad_input(shell, source):
    done = shell("check", shell.write("claims.py", source))
    assert done.returncode == 2
    assert done.stderr.startswith(f"claims.py:{source.count(chr(10))}:")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send SIGINT to one process")
def test_ctrl_c_ends_the_process(shell):
    name = shell.write("a.exact", ENDLESS.replace("? boundary", "? P(b)\n? boundary"))
    command = [sys.executable, "-m", "exact", "run", name]
    with subprocess.Popen(
        command, cwd=shell.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1] == b""
    assert process.returncode == -signal.SIGINT


def test_the_examples_meet_their_expectations(shell):
    claims = shell.json("check", ROOT / "examples")["claims"]
    assert len(claims) > 10
    for path in (ROOT / "examples").glob("*.exact"):
        assert shell("run", path).returncode == 0


def test_the_bundled_papers(shell):
    from exact import Worksheet

    claims = shell.json("check", "--smtlib", "smt", "--certificates", "out")["claims"]
    assert all(claim["verdict"] == claim["expected"] and claim["scope"] for claim in claims)
    for claim in claims:
        assert (claim["witness"] is not None) == (claim["verdict"] == "refuted")
        assert all(reply.met for reply in Worksheet(claim["witness"] or "").replies())
    assert shell("verify", *(shell.folder / "out").iterdir()).returncode == 0
    assert all("(check-sat)" in path.read_text() for path in (shell.folder / "smt").iterdir())
    assert json.dumps(claims).count('"evidence": "solver"') >= 2
