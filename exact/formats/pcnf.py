"""Finger and De Bona's PSAT instances: some atoms' probabilities, and clauses that are certain."""

import re
from collections.abc import Iterator

from exact.core.errors import InputError, Location
from exact.core.numbers import decimal
from exact.logic.grid import MAX_VARIABLES
from exact.logic.syntax import Node, is_numeral, lines_of, stated_probability

_HEADER = "p pcnf VARIABLES CLAUSES PROBABILITIES DECIMALS"


def read_pcnf(text: str, file: str) -> Iterator[tuple[str, tuple[Node, ...]]]:
    """Yield worksheet statements, each as its keyword and its parts."""
    counts: list[int] = []
    found = {"clauses": 0, "probabilities": 0}
    literals, start = list[Node](), Location(file, 1, 1)
    for number, line in enumerate(lines_of(text), 1):
        words = [
            Node("number", m[0], Location(file, number, m.start() + 1)) for m in re.finditer(r"\S+", line)
        ]
        head = words[0].text.lower() if words else "c"
        if head[0] in "c#":
            continue
        if head == "%":
            # As in SATLIB, this ends the file.
            break
        if head == "p":
            if counts or len(words) not in (5, 6) or words[1].text.lower() != "pcnf":
                raise words[0].error("this header is repeated or malformed", f"write once: {_HEADER}")
            counts, start = [_whole(word, 0, 10**9) for word in words[2:5]], words[0].location
            _whole(words[2], 1, MAX_VARIABLES)
            yield "atoms", tuple(Node("name", f"x{i}", start) for i in range(1, counts[0] + 1))
        elif not counts:
            raise words[0].error("this comes before the header", f"start with: {_HEADER}")
        elif head == "a":
            found["probabilities"] += 1
            yield "sentence", (_probability(words, counts[0]),)
        else:
            for word in words:
                if literal := _whole(word, -counts[0], counts[0]):
                    atom = Node("name", f"x{abs(literal)}", word.location)
                    literals.append(atom if literal > 0 else Node("not", "", word.location, (atom,)))
                else:
                    found["clauses"] += 1
                    yield "fact", (Node("or", "", (literals or [word])[0].location, tuple(literals)),)
                    literals = []
    if literals:
        raise literals[0].error("this clause has no 0 at its end", "add one; the file may be cut short")
    if not counts:
        raise InputError(start, "there is no header", f"start with: {_HEADER}")
    for (what, count), promised in zip(found.items(), counts[1:], strict=True):
        if promised != count:
            problem = f"the header promises {promised:,} {what}, and there are {count:,}"
            raise InputError(start, problem, "correct the header; or the file may be cut short")


def _whole(word: Node, least: int, most: int) -> int:
    if not re.fullmatch(r"[-+]?[0-9]{1,10}", word.text) or not least <= int(word.text) <= most:
        raise word.error(
            f"'{word.text[:40]}' is no whole number from {least:,} to {most:,}", "correct it, or the header"
        )
    return int(word.text)


def _probability(words: list[Node], variables: int) -> Node:
    if len(words) != 3 or not is_numeral(words[2].text) or decimal(words[2].text, words[2].location) > 1:
        raise words[0].error("this line gives no atom with a probability", "write, say: a 1 0.25")
    atom = Node("name", f"x{_whole(words[1], 1, variables)}", words[1].location)
    return stated_probability([atom], words[2], words[0].location)
