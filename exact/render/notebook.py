"""Documents as one formula for MathJax, which is what Jupyter displays."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any

from exact.core.errors import printable
from exact.render.document import Block, Cases, Formula, Line, Listing, Paragraph, Strong, Sum, Table
from exact.render.latex import aligned, cases
from exact.render.layout import document
from exact.render.mathematics import formula

_WIDTH = 100
# MathJax takes seconds over more.
_MOST_ROWS = 64
# Whether \text reads commands depends on how MathJax is set up, so these are written outside it.
_SPECIAL = {c: f"\\{c}" for c in "#%&_{}"} | {c: rf"\unicode{{x{ord(c):X}}}" for c in "$\\^~<>`"}


def _quote(text: str, font: str) -> str:
    parts = re.split(f"([{re.escape(''.join(_SPECIAL))}])", printable(text).replace("\n", " "))
    return "".join(
        f"{{{_SPECIAL[part]}}}" if part in _SPECIAL else f"\\{font}{{{part}}}" for part in parts if part
    )


def _rows(line: Line, width: int = _WIDTH) -> list[str]:
    """Break a line between words, since MathJax does not."""
    rows, used = [""], 0
    for span in line:
        if isinstance(span, Cases):
            rows[-1] += cases(span, _quote)
        elif isinstance(span, Formula):
            if used and used + len(span.text) > width:
                rows, used = [*rows, ""], 0
            rows[-1] += f"{{{formula(span.text, _quote)}}}"
            used += len(span.text)
        else:
            font = "text" if isinstance(span, str) else "textbf" if isinstance(span, Strong) else "textit"
            text = span if isinstance(span, str) else span.text
            first, *rest = textwrap.wrap(
                text, width, initial_indent=" " * used, drop_whitespace=False, break_long_words=False
            ) or [" " * used]
            rows[-1] += _quote(first[used:], font)
            rows += [_quote(part.lstrip(), font) for part in rest]
            used = len(rest[-1] if rest else first)
    return rows


def _stacked(rows: list[str]) -> str:
    # The braces keep a row that starts with a bracket from being read as an option.
    return "".join(rows) if len(rows) < 2 else r"\begin{array}{l}" + r" \\ {}".join(rows) + r"\end{array}"


def _table(table: Table) -> str:
    header, *body = (
        " & ".join(_stacked(_rows(cell, _WIDTH * 2 // 3)) for cell in row)
        for row in (table.header, *table.rows[:_MOST_ROWS])
    )
    rows = r" \\[2pt] {}".join(body)
    return rf"\begin{{array}}{{{table.columns.replace('p', 'l')}}} {header} \\ \hline {rows} \end{{array}}"


def _more(count: int, what: str) -> Iterator[str]:
    if count > _MOST_ROWS:
        yield _quote(f"and {count - _MOST_ROWS:,} more {what}", "textit")


def _lines(block: Block) -> Iterator[str]:
    if isinstance(block, Paragraph):
        yield from (r"\quad " * block.indented + row for row in _rows(block.line))
    elif isinstance(block, Listing):
        yield from (r"\qquad " + _quote(line, "texttt") for line in block.lines)
    elif isinstance(block, Sum):
        yield r"\qquad " + aligned(block, _quote)
    else:
        yield _table(block)
        yield from _more(len(block.rows), "rows")


def displayed(result: Any) -> str:
    r"""Return what a notebook shows for a result.

    >>> from exact import CredalSet
    >>> print(displayed(CredalSet("P(a) >= 0.6").probability("not a")))
    $\displaystyle {\left[0, \frac{2}{5}\right]}$
    """
    lines = [line for block in document(result) for line in _lines(block)]
    return rf"$\displaystyle {_stacked([*lines[:_MOST_ROWS], *_more(len(lines), 'lines')])}$"


def display_in_notebooks(*kinds: Any) -> None:
    """Give classes IPython's hook from here, since the mathematics may not import its printers."""
    for kind in kinds:
        kind._repr_latex_ = displayed
