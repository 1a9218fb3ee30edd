"""What IPython's own formatter makes of results."""

import re

import pytest
from kinds import AWKWARD, QUOTED, write_sheets

from exact import (
    CredalSet,
    Judgement,
    Verdict,
    Worksheet,
    distributions,
    lower_envelope,
    maxent,
    postulates,
    why,
)

formatters = pytest.importorskip("IPython.core.formatters")

# All of these are in MathJax's base and AMS packages, or are loaded on demand.
KNOWN = """
    begin end displaystyle hline quad qquad text textit textbf texttt unicode frac left right mid neg land lor oplus
    to leftrightarrow top bot le ge ne in notin approx times cdot colon emptyset varepsilon ldots
"""


def shown(result):
    data, _ = formatters.DisplayFormatter().format(result)
    assert set(data) == {"text/plain", "text/latex"} or "image/svg+xml" in data
    tex = data["text/latex"]
    assert tex[0] == tex[-1] == "$" and "$" not in tex[1:-1]
    bare = re.sub(r"\\[^a-zA-Z]", "", tex)
    assert set(re.findall(r"\\([a-zA-Z]+)", bare)) <= set(KNOWN.split())
    assert set(re.findall(r"\\begin\{(\w+)", bare)) <= {"array", "cases"}
    assert bare.count("{") == bare.count("}") and not re.search("[%#]|<[a-zA-Z/]", bare)
    return tex


def test_every_reply_displays(shell):
    for path in write_sheets(shell):
        for reply in Worksheet.open(path).replies():
            assert reply.evidence in shown(reply)
            if hasattr(reply.value, "notes"):
                shown(reply.value)


def test_results_are_mathematics_and_tables():
    beliefs = CredalSet("P(q) >= 0.6", atoms="q r")
    assert r"\left[0, \frac{2}{5}\right]" in shown(beliefs.probability("not q"))
    assert r"P(q) \ge \frac{3}{5}" in shown(beliefs)
    assert r"{\frac{3}{10}} & {\frac{1}{5}}" in shown(maxent(beliefs))
    assert r"{\{11, 10\}} & {\frac{3}{5}} & {1}" in shown(lower_envelope(beliefs))
    assert r"\hline \text{sum}" in shown(why(beliefs, "P(q or r)").derivations[0])
    table = postulates("conditioning", distributions(atoms=1), only="consistency")
    assert r"\text{consistency} & \text{refuted}" in shown(table)
    assert r"\textbf{Refuted:}" in shown(table["consistency"])


def test_a_long_table_is_cut_short():
    assert "and 192 more rows" in shown(lower_envelope(CredalSet(atoms="a b c")))


@pytest.mark.parametrize("text", [*AWKWARD, "$$ <script>x</script>\n\\href{x}{y}", r"}\end{array}"])
def test_text_cannot_become_markup(text):
    tex = shown(Judgement(text, Verdict("refuted"), None, text, witness=text, statement=text, remark=text))
    assert tex.count(r"\end{array}") == 1


def test_names_cannot_become_markup():
    beliefs = Worksheet(f"outcomes {QUOTED}").beliefs
    assert r"\textit{50}{\%}" in shown(maxent(beliefs))
