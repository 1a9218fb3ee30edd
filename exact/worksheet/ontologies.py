"""Gathers a worksheet's ontology, from the files that it names and the frames that it states."""

import re
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

from exact.core.errors import Location
from exact.credal.sets import CredalSet
from exact.logic.ontology import Ontology
from exact.logic.space import SpaceBuilder
from exact.logic.syntax import Node

_KEYWORD = re.compile(r"\s*([A-Za-z]+):(.*)")
_SENTENCE = re.compile(r"[^\"#]*\b(P|Pr|E)\s*\(")


def is_ontology(path: Path) -> bool:
    if path.suffix in ("", ".exact"):
        return False
    from exact.formats.owl import SUFFIXES

    return path.suffix.lower() in SUFFIXES


def framed(lines: Sequence[str]) -> Iterator[bool]:
    """Tell of each line whether it is part of a frame in Manchester syntax.

    A frame goes on through the lines that start with a section's keyword, or are indented further than it.
    """
    indent: int | None = None
    for line in lines:
        match, depth = _KEYWORD.match(line), len(line) - len(line.lstrip())
        if match and not _SENTENCE.match(line):
            from exact.formats.owl import FRAME_KEYWORDS, SECTION_KEYWORDS

            word = match[1].lower()
            if indent is not None and word in SECTION_KEYWORDS:
                yield True
                continue
            if word in FRAME_KEYWORDS:
                indent = depth
                yield True
                continue
        blank = not line.strip() or line.lstrip().startswith("#")
        if not blank and (
            indent is None or depth <= indent or _SENTENCE.match(line) or line.lstrip()[0] == "?"
        ):
            indent = None
        yield indent is not None


def ontology(*paths: str | PathLike[str], frames: str = "") -> CredalSet:
    """Return what some OWL files, and some frames in Manchester syntax, say together.

    >>> birds = ontology(frames="Class: Bird SubClassOf: hasPart min 2 Wing")
    >>> print(birds.constrain("P(Bird) >= 0.3").probability("hasPart some Wing"))
    [3/10, 1]
    """
    place, builder = Location("<text>"), SpaceBuilder()
    files = (Node("text", str(path), place) for path in paths)
    builder.adopt(gathered_ontology([*files, Node("frames", frames, place)]))
    return CredalSet(space=builder.build()).constrain(*builder.ontology.constraints)


def gathered_ontology(sources: Sequence[Node]) -> Ontology:
    """Read nodes that hold a file's path, or the text of some frames."""
    from exact.formats.owl import manchester_terms, ontology_of, read_terms

    terms = []
    for source in sources:
        if source.kind == "frames":
            terms += manchester_terms(source.text, source.location.file)
        else:
            terms += read_terms(Path(source.text), source.location if source.location.line else None)
    return ontology_of(terms)
