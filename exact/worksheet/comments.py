"""The comment right above a named query, which says in words what is being checked."""

from collections.abc import Sequence
from typing import NamedTuple


class Comment(NamedTuple):
    statement: str = ""
    remark: str = ""
    source: str = ""


def comment_above(lines: Sequence[str], index: int) -> Comment:
    r"""Read it as a claim's docstring is read: a statement, and after an empty `#`, a remark.

    >>> comment_above(["# Source: Table 2", "# It is fair.", "#", "# A slip.", "? P(h)"], 4)
    Comment(statement='It is fair.', remark='A slip.', source='Table 2')
    """
    start = index
    while start and lines[start - 1].lstrip().startswith("#"):
        start -= 1
    source, prose = "", []
    for line in lines[start:index]:
        text = line.lstrip().lstrip("#").strip()
        if text.lower().startswith("source:"):
            source = text.partition(":")[2].strip()
        else:
            prose.append(text)
    statement, _, remark = "\n".join(prose).strip().partition("\n\n")
    return Comment(" ".join(statement.split()), " ".join(remark.split()), source)
