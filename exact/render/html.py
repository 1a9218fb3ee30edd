"""Documents in HTML."""

from collections.abc import Iterable
from html import escape

from exact.core.errors import printable
from exact.render.document import Aside, Block, Cases, Formula, Line, Listing, Paragraph, Span, Strong, Sum

_TAGS = {Formula: "code", Strong: "strong", Aside: "em"}


def text(plain: str) -> str:
    return escape(printable(plain))


def _span(span: Span) -> str:
    if isinstance(span, Cases):
        return "; ".join(_line([Formula(value), " if ", Formula(where)]) for value, where in span.rows)
    return (
        text(span)
        if isinstance(span, str)
        else f"<{_TAGS[type(span)]}>{text(span.text)}</{_TAGS[type(span)]}>"
    )


def _line(line: Line) -> str:
    return "".join(map(_span, line))


def _table(header: Iterable[Line], rows: Iterable[Iterable[Line]]) -> str:
    lines = ["".join(f"<th>{_line(cell)}</th>" for cell in header)]
    lines += ["".join(f"<td>{_line(cell)}</td>" for cell in row) for row in rows]
    return f'<div class="wide"><table>{"".join(f"<tr>{line}</tr>" for line in lines if line)}</table></div>'


def _block(block: Block) -> str:
    if isinstance(block, Paragraph):
        return f"<p>{_line(block.line)}</p>"
    if isinstance(block, Listing):
        return "<pre>" + "\n".join(map(text, block.lines)) + "</pre>"
    if isinstance(block, Sum):
        rows: list[list[Line]] = [
            [[f"{x} times"], [Formula(said)], [origin]] for x, said, origin in block.summands
        ]
        return _table((), [*rows, [["add up to"], [Formula(block.total)], []]])
    return _table(block.header, block.rows)


def html(blocks: Iterable[Block]) -> str:
    return "\n".join(map(_block, blocks))
