"""The catalogue of claims: one page of HTML that loads nothing."""

import json
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count, islice
from typing import NamedTuple

from exact.claims.claim import PROVED, REFUTED, REPRODUCED, UNKNOWN, UNREFUTED, Verdict
from exact.claims.judge import Judgement
from exact.core.deadline import time_limit
from exact.core.errors import InputError, NoAnswer
from exact.core.files import file_name
from exact.render.charts import intervals
from exact.render.html import html, text
from exact.render.layout import document
from exact.render.phrases import counted
from exact.render.pictures import SECONDS, interval_of, pictures_of
from exact.render.svg import Picture
from exact.worksheet.worksheet import Reply, Worksheet, reply_to

_MOST_FIGURES, _MOST_FILES = 2, 12
_SECTIONS = {
    REFUTED: (
        "Refuted",
        "Each statement here fails as it is worded, in the case shown. That says nothing of the rest of its source. "
        "It may be a misprint, a question that a text leaves open, one reading of several, or a test of a "
        "hypothesis by leaving it out. Any remark is given with it.",
    ),
    UNKNOWN: ("Unknown", "Time ran out, the claim raised an error, or no case met its hypotheses."),
    UNREFUTED: ("Unrefuted", "No counterexample was among the cases sampled. That is no proof."),
    PROVED: ("Proved", "Each holds for every case in its scope, and nothing is said beyond that."),
    REPRODUCED: ("Reproduced", "Each example comes out as it is stated."),
}
_EVIDENCE = {
    "certified": "the independent checker has accepted a certificate",
    "solver": "it rests on a solver's word",
    "enumerated": "every case in the scope was tried, in exact arithmetic",
    "computed": "exact arithmetic, without a certificate of the whole",
    "sampled": "only some cases were tried",
}
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 60rem; margin: auto;
  padding: 1rem; overflow-wrap: anywhere }
a { color: #0059a0 } h2 { margin-top: 2.5rem } h3 { margin: 0; font-size: 1.05rem } p { margin: .5rem 0 }
article { border-left: 4px solid #999; padding: .2rem 0 .2rem 1rem; margin: 1.8rem 0 }
.refuted { border-color: #d55e00 } .proved, .reproduced { border-color: #009e73 }
.about { color: #555; font-size: .9rem; margin-top: 0 } .missed { color: #b00020; font-weight: bold }
pre { background: #f5f5f5; padding: .6rem; font-size: .82rem; white-space: pre-wrap }
.wide { overflow-x: auto } table { border-collapse: collapse } th, td { padding: .1rem .7rem; text-align: left }
figure { display: inline-block; margin: .5rem 1rem .5rem 0; max-width: 100%; vertical-align: top }
svg { max-width: 100%; height: auto } figcaption { color: #555; font-size: .85rem; max-width: 26rem }
nav a, .files a { margin-right: .8rem; white-space: nowrap } .files a { white-space: normal }
details a { display: block }
"""


class Entry(NamedTuple):
    id: str
    verdict: Verdict
    as_expected: bool
    # The figures go between these two.
    told: str
    links: str
    figures: tuple[Picture, ...] = ()


def _figures(witness: str) -> list[Picture]:
    """Replay the witness, and draw the last query that has a picture, since the last is the one that fails."""
    replies: list[Reply] = []
    with suppress(InputError, NoAnswer), time_limit(SECONDS):
        for item in reversed(Worksheet(witness).items):
            replies.insert(0, reply_to(item))
            if drawn := list(islice(pictures_of(item, replies[0]), _MOST_FIGURES)):
                return drawn
        if len(bounds := dict(filter(None, map(interval_of, count(1), replies)))) > 1:
            return [intervals(bounds)]
    return []


def _link(label: str, name: str, content: str) -> str:
    address = f"data:application/octet-stream;base64,{b64encode(content.encode()).decode()}"
    return f'<a download="{text(name)}" href="{address}">{label}</a>'


def _files(judgement: Judgement) -> Iterator[str]:
    stem, backings = file_name(judgement.id), judgement.backings
    if judgement.witness:
        yield _link("worksheet", f"{stem}.exact", judgement.witness)
    for label, ending, option, contents in (
        (
            "certificate",
            "json",
            "certificates",
            [json.dumps(b.certificate) for b in backings if b.certificate],
        ),
        ("SMT-LIB", "smt2", "smtlib", [b.smtlib for b in backings if b.smtlib]),
    ):
        distinct = list(dict.fromkeys(contents))
        for number, content in enumerate(distinct[-_MOST_FILES:], 1):
            yield _link(label + f" {number}" * (len(distinct) > 1), f"{stem}-{number}.{ending}", content)
        if len(distinct) > _MOST_FILES:
            yield f"(the last of {len(distinct):,}; <code>--{option}</code> writes them all)"


def entry(judgement: Judgement, unmet: str = "") -> Entry:
    """`unmet` tells of a requirement that the evidence misses."""
    verdict, evidence = judgement.verdict, judgement.evidence
    about = [f"<strong>{verdict}</strong>", text(judgement.source)]
    about += [f"{evidence}: {_EVIDENCE[evidence]}"] if evidence else []
    if not judgement.as_expected:
        about.append(f'<span class="missed">expected {judgement.expected or "no counterexample"}</span>')
    about += [f'<span class="missed">{text(unmet)}</span>'] * bool(unmet)
    files = " ".join(_files(judgement))
    told = f'<p class="about">{" · ".join(filter(None, about))}</p>\n{html(document(judgement)[1:])}'
    links = f'<p class="files">Save: {files}</p>' * bool(files)
    return Entry(judgement.id, verdict, judgement.as_expected and not unmet, told, links)


def illustrated(plain: Entry, witness: str) -> Entry:
    return plain._replace(figures=tuple(_figures(witness)))


def _article(claim: Entry) -> str:
    parts = [
        f'<article class="{claim.verdict}" id="{text(claim.id)}"><h3>{text(claim.id)}</h3>',
        claim.told,
        *(
            f"<figure>{each.svg}<figcaption>{text(each.caption)}</figcaption></figure>"
            for each in claim.figures
        ),
        claim.links,
        "</article>",
    ]
    return "\n".join(filter(None, parts))


def page(entries: Sequence[Entry]) -> str:
    groups = {verdict: [each for each in entries if each.verdict == verdict] for verdict in _SECTIONS}
    groups = {verdict: listed for verdict, listed in groups.items() if listed}
    missed = sum(not each.as_expected for each in entries)
    outcome = f'<span class="missed">{missed} not as expected.</span>' if missed else "All are as expected."
    lines = [
        '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">""",
        f"<title>Verdicts</title><style>{_STYLE}</style></head><body><h1>Verdicts</h1>",
        f"<p><code>exact</code> judged {counted(len(entries), 'claim')}, in exact arithmetic. {outcome}",
        "A saved worksheet replays with <code>exact run</code>, and <code>exact verify</code> rechecks a certificate.</p>",
        "<nav>"
        + " ".join(f'<a href="#all-{v}">{len(listed):,} {v}</a>' for v, listed in groups.items())
        + "</nav>",
    ]
    for verdict, listed in groups.items():
        title, meaning = _SECTIONS[verdict]
        index = " ".join(f'<a href="#{text(each.id)}">{text(each.id)}</a>' for each in listed)
        lines.append(f'<h2 id="all-{verdict}">{title}</h2><p>{meaning}</p>')
        lines += [f"<details><summary>Index</summary>{index}</details>"] * (len(listed) > 3)
        lines += map(_article, listed)
    return "\n".join([*lines, "</body></html>\n"])
