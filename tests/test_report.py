"""The page that `exact check --report` writes, as text and in a browser."""

import json
import os
import re
import shutil
import subprocess
from base64 import b64decode
from html import unescape

import pytest
from conftest import Shell

from exact import Worksheet
from exact.verify import verify

SHEET = """atoms q r
P(q) >= 0.6
# <script>alert(1)</script> & "so" on
? P(q)   expect [3/5, 1]   as right
revise by q xor r
? P(q and not r)   printed [0.6, 1]   expect [3/10, 1]   as misprint
? P(r)   expect 1/7   as missed
"""
CLAIMS = '''
from exact import claim, rationals

@claim("square", source="<img src=x>")
def square(x=rationals(denominator=4)):
    """A square is no greater."""
    return x * x <= x

@claim("raises")
def raises(x=rationals(denominator=4)):
    raise ValueError("</pre><iframe>")
'''


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("report"))
    files = shell.write("a.exact", SHEET), shell.write("claims.py", CLAIMS)
    claims = shell.json("check", *files, "--report", "a.html", status=1)["claims"]
    return shell.folder / "a.html", {each["id"]: each for each in claims}


def articles(path):
    page = path.read_text(encoding="utf-8")
    return dict(re.findall(r'<article class="\w+" id="(.*?)">(.*?)</article>', page, re.DOTALL))


def test_each_claim_is_told_in_full_and_refutations_come_first(report):
    path, claims = report
    told = articles(path)
    assert list(told) == ["misprint", "missed", "raises", "square", "right"]
    for name, claim in claims.items():
        assert claim["verdict"] in told[name] and claim["source"] in unescape(told[name])
        assert ('class="missed"' in told[name]) == (name in ("missed", "raises"))
    assert claims["square"]["scope"] in told["square"] and "A square is no greater." in told["square"]
    assert "<svg" in told["misprint"] and "[3/10, 1]" in told["misprint"]


def test_what_is_saved_replays_and_verifies(report):
    links = re.findall(r'download="(.*?)" href="data:.*?;base64,(.*?)"', articles(report[0])["misprint"])
    saved = {name: b64decode(content).decode() for name, content in links}
    assert "[3/10, 1]" in verify(json.loads(saved["misprint-1.json"]))
    [reply] = Worksheet(saved["misprint.exact"]).replies()
    assert reply.met


def test_the_page_loads_nothing_and_users_text_stays_text(report):
    page = report[0].read_text(encoding="utf-8")
    assert not re.search(r"<(script|img|iframe|link|object|image|use)\b|url\(|@import", page)
    assert all(link.startswith(("#", "data:")) for link in re.findall(r'href="(.*?)"', page))
    assert "&lt;script&gt;alert(1)" in page and "&lt;iframe&gt;" in page


# A frame can be narrower than any window that Chromium opens.
MEASURE = """<iframe src="a.html" style="width: 320px"></iframe><iframe src="a.html" style="width: 1400px"></iframe>
<script>onload = () => { document.body.textContent = JSON.stringify([0, 1].map(k => {
  const page = frames[k].document, root = page.documentElement;
  return [root.scrollWidth - root.clientWidth, page.querySelectorAll("article").length,
    Math.min(...[...page.querySelectorAll("svg")].map(svg => svg.getBoundingClientRect().width))];
})) }</script>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_fits_narrow_and_wide_screens(report, tmp_path):
    (frames := report[0].with_name("frames.html")).write_text(MEASURE)
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
    flags += " disable-component-update allow-file-access-from-files dump-dom"
    flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = ["chromium", *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path}"]
    shown = subprocess.run([*command, frames.as_uri()], capture_output=True, text=True, timeout=120).stdout
    narrow, wide = json.loads(re.search(r"<body>(.*)</body>", shown, re.DOTALL)[1])
    assert narrow[:2] == wide[:2] == [0, 5]
    assert 200 < narrow[2] < 320 < wide[2]


def test_another_kind_of_file_is_not_replaced(shell):
    done = shell("check", shell.write("a.exact", SHEET), "--report", "a.exact")
    assert done.returncode == 2 and (shell.folder / "a.exact").read_text() == SHEET


def test_a_missed_requirement_is_on_the_page(shell):
    sheet = shell.write("a.exact", "atoms a\n? vertices expect (1, 0), (0, 1)")
    assert shell("check", sheet, "--require", "certified", "--report", "a.html").returncode == 1
    page = (shell.folder / "a.html").read_text(encoding="utf-8")
    assert "1 not as expected" in page and "REQUIRED certified" in page


DIES_DRAWING = """
import os
import exact.render.report
from exact import claim, rationals

exact.render.report._figures = lambda witness: os._exit(1)

@claim("negative", expect="refuted")
def negative(x=rationals(denominator=2)):
    return x < 0
"""


def test_a_verdict_stands_if_the_worker_ends_while_drawing(shell):
    done = shell("check", shell.write("claims.py", DIES_DRAWING), "--timeout", "60", "--report", "a.html")
    assert done.returncode == 0 and "refuted" in articles(shell.folder / "a.html")["negative"]
