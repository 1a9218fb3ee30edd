"""LaTeX compiles and prints users' text as text; macros stay up to date; a report is one worksheet."""

import shutil
import subprocess

import pytest
from conftest import ROOT
from kinds import AWKWARD, write_sheets

from exact import CredalSet, InputError, Judgement, Verdict, Worksheet, distributions, latex, postulates
from exact.render.document import Cases, Paragraph, Table
from exact.render.latex import escaped, fragment
from exact.render.mathematics import formula

needs_tex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs TeX"
)
REPORT = ROOT / "examples/referee_report.exact"
PAPER = "P(a) in [1/3, 1/2)\n? P(a) as a_b.1-é\n? P(a) / 100000000 as 2\n? consistent expect true as fine\n"


def pdflatex(shell, body):
    start = r"\documentclass{article}\usepackage{amsmath,booktabs}\begin{document}"
    shell.write("page.tex", f"{start}\n{body}\n\\end{{document}}\n")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "page.tex"]
    return subprocess.run(command, cwd=shell.folder, capture_output=True, text=True, errors="replace")


def typeset(shell, body):
    done = pdflatex(shell, body)
    assert done.returncode == 0, done.stdout[-2000:]
    assert "Missing character" not in (shell.folder / "page.log").read_text(errors="replace")
    text = subprocess.check_output(["pdftotext", "-raw", "page.pdf", "-"], cwd=shell.folder, encoding="utf-8")
    return "".join(text.split())


@pytest.mark.parametrize(
    ("text", "tex"),
    [
        ("P(a or b | not c) <= 10%", r"P(a \lor b \mid \neg c) \le 10\%"),
        ("P(not x = 1 and y not in {2})", r"P(\neg (x = 1) \land y \notin \{2\})"),
        ("(1 + e)/(2 - e)^2", r"\frac{1 + e}{{(2 - e)}^{2}}"),
        ("1/2/3/4", r"\frac{1}{2} / 3 / 4"),
        ("1/-2/3", "1 / - 2 / 3"),
        ("P(a)/P(b)*2", r"\frac{P(a)}{P(b)} \cdot 2"),
        ("lex P(best) for t", r"text:lex \ P(textit:best) \ text:for \ t"),
        ("a # b", "text:a # b"),
    ],
)
def test_formulas_keep_their_grouping(text, tex):
    assert formula(text, lambda text, font: f"{font}:{text}") == tex


@needs_tex
def test_every_kind_of_answer_and_verdict_compiles(shell):
    paths = write_sheets(shell)
    checked = shell("check", *paths, REPORT, "--latex")
    assert checked.returncode == 0, checked.stdout + checked.stderr
    table = postulates("conditioning", distributions(atoms=1), only="consistency commutativity")
    parts = [
        shell("run", "names.exact", "--latex").stdout,
        checked.stdout,
        latex(table),
        latex(table["consistency"]),
    ]
    shell("run", "parameters.exact", "--macros", "values.tex")
    parts.append(r"\input{values}\exactvalue{pieces} \[\exactvalue[lower]{pieces}\] \exactvalue{condition}")
    page = typeset(shell, "\n".join([*parts, *(latex(Worksheet.open(path)) for path in paths)]))
    for words in (
        "Dutchbook",
        "Printedas",
        "Postulate",
        "Overridden",
        "Attribute",
        "50%",
        r"\input{x}",
        "U+0416",
    ):
        assert words in page


@needs_tex
def test_any_text_is_text(shell):
    every = "".join(map(chr, [*range(0x250), *range(0x370, 0x400), 0x2028, 0x1F600]))
    texts = [
        *AWKWARD,
        "one\n\ntwo",
        "(x)",
        "*",
        "^^5cinput",
        *(every[k : k + 16] for k in range(0, len(every), 16)),
    ]
    claims = [
        Judgement(t, Verdict("refuted"), None, t, witness=t, statement=t, source=t, remark=t) for t in texts
    ]
    cells = Table("lp", [["(a)"], ["[b]"]], [[[text], [text]] for text in texts])
    pieces = Paragraph([Cases([("[0, e/2]", "0 < e <= 1/2"), ("[0, 1/4]", "1/2 < e < 1")])])
    page = typeset(shell, latex(claims) + fragment([cells, pieces]))
    assert all(
        text in page for text in ("50%", r"\input{x}", "$", "#", "<b>&", "a--b", "onetwo", "^^5cinput")
    )
    assert escaped("a---b") == "a-{}-{}-b"


def test_what_cannot_be_typeset_is_refused(shell):
    with pytest.raises(InputError, match="cannot be typeset"):
        latex(object())
    assert r"P(a) \ge \frac{1}{2}" in latex(CredalSet("P(a) >= 1/2"))
    assert shell("run", shell.write("a.exact", PAPER), "--latex", "--json").returncode == 2


@needs_tex
def test_macros_give_each_part(shell):
    assert shell("run", shell.write("a.exact", PAPER), "--macros", "values.tex").returncode == 0
    uses = r"""\input{values}\input{values}\tableofcontents\section{\exactvalue{fine}}
        A\exactvalue[decimal]{a_b.1-é}B$\exactvalue[upper decimal]{a_b.1-é}$C\exactvalue[lower]{a_b.1-é}D
        \exactvalue[upper decimal]{2}"""
    page = typeset(shell, uses)
    assert "true" in page and "A[0.3333,0.5)B0.5C13D5·10−9" in page
    assert "There is no lower of 'fine'" in pdflatex(shell, r"\input{values}\exactvalue[lower]{fine}").stdout


def test_a_check_names_what_is_out_of_date(shell):
    def check(status):
        return shell.json("check", "a.exact", "--macros", "v.tex", status=status)["claims"][-1]["witness"]

    shell.write("a.exact", PAPER)
    assert "v.tex is missing" in check(1)
    shell("run", "a.exact", "--macros", "v.tex", "--timeout", "60")
    written = (shell.folder / "v.tex").read_text(encoding="utf-8")
    shell.write("v.tex", written.replace("\n", "\r\n"))
    assert check(0) is None
    shell.write("v.tex", written + r"\def\x{}")
    assert "other lines" in check(1)
    shell.write("a.exact", PAPER.replace("1/3", "1/4").replace("expect true as fine", "as new"))
    faults = check(1)
    assert all(
        part in faults for part in ("a_b.1-é is", r"\frac{1}{4}", "new is missing", "fine is no longer")
    )


def test_macros_are_whole_or_absent(shell):
    shell.write("a.exact", PAPER)
    assert shell("run", "a.exact", "--macros", "a.exact").returncode == 2
    assert (shell.folder / "a.exact").read_text(encoding="utf-8") == PAPER
    assert shell("run", "a.exact", "--macros", "v.tex", "--timeout", "1e-9").returncode == 1
    assert "used twice" in shell("run", "a.exact", "--macros", "v.tex", "-q", "P(a) as 2").stderr
    assert "no named value" in shell("run", "-", "--macros", "v.tex", stdin="P(a) = 1\n? P(a)").stderr
    assert not (shell.folder / "v.tex").exists()


def test_a_report_shows_the_printed_and_the_right_value(shell):
    claims = {claim["id"]: claim for claim in shell.json("check", REPORT)["claims"]}
    posterior = claims["posterior"]
    assert (posterior["verdict"], posterior["source"]) == ("refuted", "Equation 5")
    assert posterior["statement"].startswith("After a positive") and posterior["remark"].startswith(
        "The manuscript"
    )
    assert (posterior["example"]["printed"], posterior["example"]["value"]) == (
        "about [0.154, 0.162]",
        "[1/12, 19/68]",
    )
    assert "as shown by (over ill positive)" in shell("check", REPORT).stdout


def test_a_wrong_correction_does_not_refute_the_comment(shell):
    shell.write("a.exact", "P(a) = 1/2\n# It is fair.\n? P(a) printed 1/2 expect 1/3 as fair")
    (claim,) = shell.json("check", "a.exact", status=1)["claims"]
    assert (claim["verdict"], claim["statement"], claim["example"]["value"]) == (
        "refuted",
        "P(a) is 1/3",
        "1/2",
    )
