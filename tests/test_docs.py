"""The examples in the README and the manual run, and print what they show."""

import doctest
import json
import re
import shlex

import pytest
from conftest import ROOT

import exact
from exact import Worksheet
from exact.decision import rules
from exact.lower import conditioning
from exact.lower.neighbourhoods import MODELS
from exact.revision.methods import METHODS
from exact.verify import verify
from exact.worksheet import queries, statements

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, shell, monkeypatch):
    monkeypatch.chdir(shell.folder)
    text, names = page.read_text(encoding="utf-8"), {}
    for language, file, body in re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if file:
            shell.write(file, body)
        if language == "exact":
            assert all(reply.fine for reply in Worksheet(body).replies())
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(body, names, page.name, None, 0)
            assert not doctest.DocTestRunner().run(test, clear_globs=False).failed
            names = test.globs
        elif language == "console":
            for command, shown in re.findall(r"^\$ exact (.*)\n((?:(?!\$ ).*\n)*)", body, re.MULTILINE):
                output = shell(*shlex.split(command))
                assert doctest.OutputChecker().check_output(
                    shown, output.stdout + output.stderr, doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
                ), output.stdout + output.stderr
        elif language == "json" and '"digest"' in body:
            assert verify(json.loads(body))
    for link in re.findall(r"\]\((?!https?:)([^)#\s]+\.\w+|[^)#\s]+/)\)", text):
        assert (page.parent / link).exists()


def test_each_word_of_the_language_has_an_example():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    examples = "".join(re.findall(r"^```(?:exact|pycon|console).*?^```", manual, re.DOTALL | re.MULTILINE))
    lines = (*statements._READERS, *queries._WITHOUT_ARGUMENTS, *queries._READERS)
    methods = {*METHODS, *MODELS, *conditioning.RULES, *rules.RULES} - {"imaging", "regular"}
    assert [word for word in (*lines, *methods) if not re.search(rf"\b{word}\b", examples)] == []


def test_the_manual_names_the_whole_api():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [name for name in exact.__all__ if not re.search(rf"\b{name}\b", manual)] == []
