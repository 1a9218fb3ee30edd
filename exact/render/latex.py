"""Documents as LaTeX fragments, for pdflatex with amsmath and booktabs alone."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from exact.core.errors import printable
from exact.render.document import (
    Aside,
    Block,
    Cases,
    Formula,
    Line,
    Listing,
    Paragraph,
    Span,
    Strong,
    Sum,
    Table,
)
from exact.render.layout import document
from exact.render.mathematics import SYMBOLS, Quote, formula, sides

# Only what the default fonts have. Brackets and stars are braced, since a command before them may look for one.
_CHARACTERS = {
    **{c: rf"\ensuremath{{{tex}}}" for c, tex in (SYMBOLS | {"$": r"\$", "\\": r"\backslash"}).items()},
    **{c: rf"\ensuremath{{{c}}}" for c in "<>|"},
    **{c: f"\\{c}" for c in "#%&_{}"},
    **{c: f"{{{c}}}" for c in "[]*"},
    **{c: rf"\texttt{{\char{ord(c)}}}" for c in '"`^~'},
    **{
        c: f"{{\\{name}}}"
        for c, name in zip("ßæÆœŒøØłŁı", re.findall(r"\w+", "ss ae AE oe OE o O l L i"), strict=True)
    },
    "–": "{--}",
    "—": "{---}",
    "‘": "{`}",
    "’": "{'}",
    "“": "{``}",
    "”": "{''}",
    "\n": " ",
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc",
        strict=True,
    )
)
# A tabular cannot run over a page.
_ROWS = 25
# Roughly, in characters.
_PAGE_WIDTH = 66


def _character(c: str) -> str:
    if c in _CHARACTERS or c.isascii():
        return _CHARACTERS.get(c, c)
    base, *marks = list(unicodedata.normalize("NFD", c))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return f"{{[U+{ord(c):04X}]}}"


def escaped(text: str) -> str:
    r"""Return LaTeX that prints `text`.

    >>> print(escaped("50% of a_b, café"))
    50\% of a\_b, caf\'{e}
    """
    spelt = "".join(
        _CHARACTERS.get(c) or _character(c) for c in printable(unicodedata.normalize("NFC", text))
    )
    return re.sub(r"(?<![{-])-(?=-)|(?<=-)-(?=-[^}])|(?<![{\\])'(?=')", r"\g<0>{}", spelt)


def _quote(text: str, font: str) -> str:
    return f"\\{font}{{{escaped(text)}}}"


def cases(span: Cases, quote: Quote) -> str:
    rows = (rf"{{}}{formula(a, quote)} & \text{{if }} {formula(b, quote)}" for a, b in span.rows)
    return r"\begin{cases} " + r" \\[2pt] ".join(rows) + r" \end{cases}"


def aligned(block: Sum, quote: Quote) -> str:
    """Return a derivation as an array, so that a rule can stand above its sum."""
    rows = [
        [formula(times, quote) + r" \;\times", *sides(inequality, quote), quote(f"({origin})", "text")]
        for times, inequality, origin in block.summands
    ]
    rows.append([r"\hline \text{sum}", *sides(block.total, quote), ""])
    body = " \\\\[3pt]\n".join(" & ".join(row) for row in rows)
    return f"\\begin{{array}}{{rrll}}\n{body}\n\\end{{array}}"


def mathematics(span: Formula | Cases) -> str:
    return cases(span, _quote) if isinstance(span, Cases) else formula(span.text, _quote)


def _span(span: Span) -> str:
    if isinstance(span, Formula | Cases):
        return f"${mathematics(span) or '{}'}$"
    if isinstance(span, Strong | Aside):
        return _quote(span.text, "textbf" if isinstance(span, Strong) else "emph")
    return escaped(span)


def _line(line: Line) -> str:
    return "".join(map(_span, line))


def _width(line: Line) -> int:
    return sum(len(span) if isinstance(span, str) else len(str(span[0])) for span in line)


def _table(table: Table) -> str:
    widths = [max(map(_width, column)) + 2 for column in zip(table.header, *table.rows, strict=True)]
    loose = sum(width for width, kind in zip(widths, table.columns, strict=True) if kind == "p")
    room = max(_PAGE_WIDTH - sum(widths) + loose, _PAGE_WIDTH // 4)
    # Columns wrap only where the table would not fit otherwise.
    wraps = loose > room
    specs = (
        kind
        if kind != "p"
        else rf"p{{{0.9 * room * w / loose / _PAGE_WIDTH:.2f}\linewidth}}"
        if wraps
        else "l"
        for w, kind in zip(widths, table.columns, strict=True)
    )

    def row(cells: Sequence[Line]) -> str:
        ragged = (r"\raggedright " * (wraps and kind == "p") for kind in table.columns)
        listed = " & ".join(start + _line(cell) for start, cell in zip(ragged, cells, strict=True))
        return listed + (r" \tabularnewline" if wraps else r" \\")

    start = [r"\begin{center}\renewcommand{\arraystretch}{1.25}", rf"\begin{{tabular}}{{{''.join(specs)}}}"]
    # A rule takes a parenthesis for its option, as it does a bracket.
    start += [r"\toprule\relax", row(table.header), r"\midrule\relax"]
    end = [r"\bottomrule", r"\end{tabular}", r"\end{center}"]
    parts = (table.rows[k : k + _ROWS] for k in range(0, len(table.rows), _ROWS))
    return "\n".join(line for part in parts for line in (*start, *map(row, part), *end))


def _typed(line: str) -> str:
    """The typewriter font has all of ASCII, where the others borrow from mathematics."""
    parts = re.split(r"([#$%&_{}\\<>|-])", line)
    return "".join(rf"{{\char{ord(part)}}}" if k % 2 else escaped(part) for k, part in enumerate(parts))


def _block(block: Block) -> str:
    if isinstance(block, Paragraph):
        # Fractions on neighbouring lines would touch.
        start = r"\leftskip=1.5em" if block.indented else r"\medskip"
        return rf"\par{{{start}\lineskiplimit=2pt\lineskip=2pt\noindent {_line(block.line)}\par}}"
    if isinstance(block, Listing):
        lines = (rf"\noindent {_typed(line)}\par" for line in block.lines)
        return "\n".join([r"\par{\raggedright\leftskip=3em\small\ttfamily", *lines, "}"])
    return _table(block) if isinstance(block, Table) else f"\\[\n{aligned(block, _quote)}\n\\]"


def fragment(blocks: Iterable[Block]) -> str:
    return "".join(f"{_block(block)}\n" for block in blocks)


def latex(result: Any) -> str:
    r"""Return an answer, reply, worksheet, set, distribution, judgement or table of postulates as LaTeX.

    A result of one line comes bare, so that it can stand in a sentence.

    >>> from exact import CredalSet
    >>> print(latex(CredalSet("P(a) >= 0.6").probability("not a")))
    $\left[0, \frac{2}{5}\right]$
    """
    blocks = document(result)
    return (
        _line(blocks[0].line) if len(blocks) == 1 and isinstance(blocks[0], Paragraph) else fragment(blocks)
    )
