"""A worksheet's named values, as a file of macros for a paper."""

import re
from collections.abc import Iterable, Iterator
from fractions import Fraction

from exact.arguments.repair import Repair
from exact.core.numbers import Real, approximately, ends, written
from exact.credal.answers import Bounds
from exact.parameters.answers import Piecewise
from exact.render.document import Cases, Formula, Span
from exact.render.latex import escaped, mathematics
from exact.render.layout import figure, value_span
from exact.worksheet.worksheet import Reply

HEADER = "% Written by `exact run --macros`. Do not edit."
# An id is an argument and not part of a command's name, which could hold only letters.
_PREAMBLE = r"""
\providecommand{\exactdefine}[3]{\expandafter\gdef\csname exact:\detokenize{#1:#2}\endcsname{#3}}%
\DeclareRobustCommand{\exactvalue}[2][value]{%
  \ifcsname exact:\detokenize{#2:#1}\endcsname\csname exact:\detokenize{#2:#1}\endcsname
  \else\PackageError{exact}{There is no \detokenize{#1} of '\detokenize{#2}'}{Run exact with --macros again.}\fi}%
"""
_DEFINITION = re.compile(r"^\\exactdefine\{(.*?)\}\{(.*?)\}\{(.*)\}%$", re.MULTILINE)


def _decimal(number: Real) -> str:
    """An enclosure gives its digits only if both ends agree on them."""
    rounded = {Fraction(text): text for text in map(approximately, ends(number))}
    return " … ".join(re.sub(r"e\+?(.*)", r" * 10^(\1)", text) for text in rounded.values())


def _parts(reply: Reply) -> Iterator[tuple[str, Span]]:
    value = Bounds(reply.value.cost, reply.value.cost) if isinstance(reply.value, Repair) else reply.value
    yield "value", value_span(value)
    if isinstance(value, Bounds):
        low, high = map(_decimal, value)
        interval = f"{str(value)[0]}{low}, {high}{str(value)[-1]}"
        yield "decimal", Formula(low if value.lower == value.upper else interval)
        yield from (("lower", figure(value.lower)), ("upper", figure(value.upper)))
        yield from (("lower decimal", Formula(low)), ("upper decimal", Formula(high)))
    if isinstance(value, Piecewise):
        for side, part in enumerate(("lower", "upper")):
            rows = [
                (p.reason or written(p.ends[side]), p.span.text(value.parameter.name)) for p in value.pieces
            ]
            yield part, Cases(rows) if len(rows) > 1 else Formula(rows[0][0])
    if reply.query.printed:
        yield "printed", Formula(reply.query.printed.text)


def definitions(reply: Reply) -> str:
    """Return the lines that define each part of a named answer."""
    lines = []
    for part, span in _parts(reply):
        body = (
            rf"\ensuremath{{{mathematics(span)}}}"
            if isinstance(span, Formula | Cases)
            else escaped(str(span))
        )
        lines.append(f"\\exactdefine{{{reply.query.id}}}{{{part}}}{{{body}}}%\n")
    return "".join(lines)


def macro_file(defined: Iterable[str]) -> str:
    return HEADER + _PREAMBLE + "".join(defined)


def differences(found: str, wanted: str) -> list[str]:
    """Say how a file of macros differs from what it should be, one id at a time."""
    found = "".join(f"{line.rstrip()}\n" for line in found.strip().splitlines())
    old, new = (
        {(name, part): body for name, part, body in _DEFINITION.findall(text)} for text in (found, wanted)
    )
    old_names, new_names = ({name for name, _ in each} for each in (old, new))
    faults: dict[str, str] = {}
    for key in new | old:
        name, part = key
        if name not in old_names or name not in new_names:
            faults[name] = f"{name} is {'missing' if name in new_names else 'no longer in the worksheet'}"
        elif old.get(key) != new.get(key):
            was, now = (
                re.sub(r"^\\ensuremath\{(.*)\}$", r"\1", each.get(key, "none")) for each in (old, new)
            )
            faults.setdefault(name, f"the {part} of {name} is {was} there, but is now {now}")
    same = sorted(found.splitlines()) == sorted(wanted.splitlines())
    return list(faults.values()) or ["its values are right, but other lines were changed"] * (not same)
