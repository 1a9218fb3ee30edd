"""The pytest plugin, in projects of its own, loaded through its entry point."""

import re
import shlex
import subprocess
import sys

import pytest
from conftest import ROOT

from exact.claims.discovery import declares_claims

pytest_plugins = ["pytester"]

CLAIMS = """
from exact import REFUTED, claim, distributions, postulates, rationals

@claim("small")
def test_small(x=rationals()):
    return x <= 1

@claim("known-false", expect=REFUTED)
def known(x=rationals()):
    return x < 1

postulates("conditioning", distributions(atoms=1), only="success consistency", broken="consistency")
"""
SHEET = "P(a) >= 1/2\n? P(a) expect [1/2, 1]\n? P(not a)\n"


@pytest.fixture
def run(pytester, monkeypatch):
    # Other installed plugins only cost time.
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    return lambda *arguments: pytester.runpytest_subprocess("-p", "exact", *arguments, timeout=120)


def test_claims_and_worksheets_are_tests_also_under_xdist(pytester, run):
    pytester.makepyfile(mine=CLAIMS)
    pytester.makefile(".exact", sheet=SHEET, quiet="P(a) = 1\n? P(a)")
    listed = run("--collect-only", "-q").outlines
    assert [line for line in listed if "::" in line] == [
        "mine.py::small",
        "mine.py::known-false",
        "mine.py::conditioning.success",
        "mine.py::conditioning.consistency",
        "sheet.exact::sheet.exact:2",
    ]
    run("-p", "xdist", "-n", "2").assert_outcomes(passed=5)
    run("mine.py::small", "sheet.exact::sheet.exact:2").assert_outcomes(passed=2)


def test_failures_show_the_witness_and_unknown_fails(pytester, run):
    pytester.makepyfile(
        mine="""
        import time
        from exact import claim, rationals

        @claim("false")
        def false(x=rationals()):
            return x != 0.5

        @claim("raises")
        def raises(x=rationals()):
            return 1 / x > 0

        @claim("slow")
        def slow(x=rationals(denominator=100)):
            return time.sleep(0.1) is None
        """
    )
    pytester.makefile(".exact", sheet="P(a) >= 1/2\n? P(a) expect 1")
    result = run("--exact-timeout", "1")
    result.assert_outcomes(failed=4)
    result.stdout.fnmatch_lines(
        ["*| # x = 1/2", "*ZeroDivisionError*x = 0*", "*out of time*", "*| P(a) >= 1/2"]
    )
    assert run("--exact-timeout", "0").ret == pytest.ExitCode.USAGE_ERROR


def test_bad_input_is_a_collection_error(pytester, run):
    bad = "from exact import claim\n@claim('no id')\ndef f(): pass"
    pytester.makepyfile(
        bad=bad, test_bad=bad, slip="from exact import claim\n@claim('a')\ndef f(:", twice=CLAIMS * 2
    )
    pytester.makepyfile(again="from exact import claim\n" + "@claim('a')\ndef f(): return True\n" * 2)
    pytester.makefile(".exact", sheet="P(a) >=\n? P(a) expect 1")
    result = run()
    result.assert_outcomes(errors=6)
    for start in ("again.py:4:1", "bad.py:2:*", "sheet.exact:1:*", "slip.py:3:*", "test_bad.py:2"):
        result.stdout.fnmatch_lines([f"*{start}: error: *", "*fix: *"])
    result.stdout.no_fnmatch_line("*Traceback*")


@pytest.mark.parametrize("arguments", [(), ("--doctest-modules",), ("--import-mode=importlib",)])
def test_a_test_module_is_run_and_collected_once(pytester, run, arguments):
    pytester.makepyfile(test_mine=CLAIMS + "open('runs', 'a').write('x')\ndef test_plain(): pass")
    run(*arguments).assert_outcomes(passed=5)
    assert (pytester.path / "runs").read_text() == "x"


def test_an_imported_claim_is_collected_once(pytester, run):
    pytester.makepyfile(mine=CLAIMS, test_user="from mine import known\ndef test_it(): assert known(0)")
    run().assert_outcomes(passed=5)
    run("mine.py").assert_outcomes(passed=4)


def test_other_projects_load_and_run_nothing(pytester, run):
    pytester.makepyfile(
        script="from insurance import claim  # exact\nclaim(1)",
        test_plain="""
        import sys
        def test_it():
            loaded = {m.removeprefix("exact.") for m in sys.modules if m.startswith("exact.")}
            assert loaded == {"contexts", "claims", "claims.discovery", "pytest_plugin"}
        """,
    )
    run().assert_outcomes(passed=1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("source", "declares"),
    [
        ("import exact as e\n@e.claim('a')\ndef f(): pass", True),
        ("from exact import claim as c\n@c('a')\ndef f(): pass", True),
        ("from exact import *\ndef make(): postulates(1, 2)\nmake()", True),
        ("from exact import *\ndef main(): postulates(1, 2)\nif __name__ == '__main__': main()", False),
        ("from exact import claim\ntext = '@claim(1)'  # claim(2)", False),
        ("from exact import revise\ndef claim(x): pass\nclaim(1)", False),
    ],
)
def test_claim_files_are_known_by_reading(tmp_path, source, declares, encoding):
    (tmp_path / "a.py").write_text(f"# Möbius\n{source}", encoding=encoding)
    assert declares_claims(tmp_path / "a.py") == declares


def test_a_subpackage_does_not_hide_the_function_of_its_name():
    code = "import exact.contexts.ranking\nfrom exact import contexts\nprint(callable(contexts))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "True\n"


def test_the_tutorials_line_in_ci(pytester, run):
    text = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    pytester.makepyfile(rules=re.findall(r"```python rules.py\n(.*?)```", text, re.DOTALL)[-1])
    command, shown = re.search(r"\$ pytest (.*?)\n(.*?)```", text, re.DOTALL).groups()
    result = run(*shlex.split(command))
    result.assert_outcomes(passed=2)
    result.stdout.fnmatch_lines(shown.replace("...", "*").splitlines())


def test_check_finds_each_claim_file_of_a_folder(shell):
    shell.write(
        "own/a.py", "from exact import *\npostulates('imaging', distributions(atoms=1), only='success')"
    )
    shell.write("own/b.py", "from exact import claim as c\n@c('renamed')\ndef f(): return True")
    shell.write("own/c.py", "from common import claim\n@claim('borrowed')\ndef f(): return True")
    shell.write("own/common.py", "from exact import claim")
    shell.write("own/script.py", "text = 'claim(1)'\nraise SystemExit")
    assert [c["id"] for c in shell.json("check", "own")["claims"]] == [
        "imaging.success",
        "renamed",
        "borrowed",
    ]
