"""The worksheet language as TeX's mathematics, in commands that both amsmath and MathJax know.

It goes by tokens and brackets, not by the parse tree, so that it takes queries and steps too, and keeps the
user's own grouping.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from exact.core.errors import InputError
from exact.logic.syntax import AXIOMS, RELATIONS, Node, Parser

# Writes any text for math mode, in the font that a command such as `textit` selects.
Quote = Callable[[str, str], str]

_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi - pi rho varsigma sigma tau "
    "upsilon varphi chi psi omega"
)
_CAPITALS = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
_SIGNS = r"\neg \land \lor \oplus \to \leftrightarrow \top \bot \le \ge \ne \approx \times \cdot \in \ldots \infty -"
SYMBOLS = {
    **{chr(ord("α") + k): "o" if name == "-" else f"\\{name}" for k, name in enumerate(_GREEK.split())},  # noqa: RUF001
    **{letter: f"\\{name}" for letter, name in zip("ΓΔΘΛΞΠΣΥΦΨΩ", _CAPITALS.split(), strict=True)},
    **dict(zip("¬∧∨⊕→↔⊤⊥≤≥≠≈×·∈…∞−", _SIGNS.split(), strict=True)),
    "ϵ": r"\epsilon",
    "∅": r"\emptyset",
}
_SPELT = "not and or xor -> <-> true false <= >= !="
_OPERATORS = {
    **dict(zip(_SPELT.split(), _SIGNS.split(), strict=False)),
    **{sign: sign for sign in "<>=+-/,"},
    "|": r"\mid",
    "*": r"\cdot",
    "%": r"\%",
    ":": r"\colon",
    "{": r"\{",
    "}": r"\}",
    **{bracket: bracket for bracket in "()[]"},
}
# The language's own words are upright. Within brackets only an ontology's can occur, so the others are names.
_ANYWHERE = {"some", "only", "min", "max", "exactly", "inverse", "that", *AXIOMS}
_WORDS = """
    about admissible all among as atoms avoids base best boundary by certain coherent compare condition conflicts
    consistent contexts default dependencies distance distort entails equal explanation fact false for from given
    hull hurwicz incomparable inconsistent independent interval is lex loss majorize mass maxent maximal maximax
    maximin maximising maximizing minimising minimizing moebius monotone none of on outcomes parameter possible
    regret repair restore revise save subset superset sure table taken to top undefined using variable vertices
    when why zpartition
"""
_OUTSIDE = _ANYWHERE | set(_WORDS.split())
_MOST_DEPTH = 40


class _Piece(NamedTuple):
    # `operand`, `word`, or a token's kind.
    kind: str
    tex: str
    # Without its parentheses, which a fraction or an exponent makes needless.
    bare: str = ""


def formula(text: str, quote: Quote) -> str:
    r"""Return `text` for math mode. What the language cannot read is shown as it is.

    >>> print(formula("P(a and not b | c) >= 3/10", lambda text, font: text))
    P(a \land \neg b \mid c) \ge \frac{3}{10}
    """
    try:
        tokens = _tokens(text)
        return quote(text, "text") if tokens is None else _joined(_pieces(iter(tokens), quote, 0)[0])
    except InputError:
        return quote(text, "text")


def sides(text: str, quote: Quote) -> tuple[str, str]:
    """Split an inequality before its relation, where a derivation is aligned."""
    left, *right = re.split(r" (?=(?:[<>]=?|=) [-\d/]+$)", text)
    return formula(left, quote), formula("".join(right), quote)


def _tokens(text: str) -> list[Node] | None:
    # The parser would take the rest for a comment.
    if "#" in re.sub(r'"[^"]*"|<[a-z]+:[^\s<>]*>', "", text):
        return None
    head, using, method = text.partition(" using ")
    named = using and re.fullmatch(r"[a-z*-]+", method)
    tokens = Parser(head if named else text).tokens
    words = [tokens[-1]._replace(kind="word", text=f"using {method}")] if named else []
    if len(tokens) == 2 and tokens[0].kind in ("true", "false"):
        return [tokens[0]._replace(kind="word")]
    return [*tokens[:-1], *words]


def _piece(token: Node, quote: Quote, depth: int) -> _Piece:
    kind, text = token.kind, token.text
    if kind == "word" or (kind == "name" and text.lower() in (_ANYWHERE if depth else _OUTSIDE)):
        return _Piece("word", quote(text, "text"))
    if kind == "name" and text.lower() == "in":
        return _Piece("in", r"\in")
    if kind == "number":
        return _Piece("operand", re.sub(r"[eE]([-+]?)", r"\\mathrm{e}{\1}", text))
    if kind in ("name", "text"):
        letter = len(text) == 1 and text.isascii() and text.isalpha()
        font = "text" if text.isdecimal() else "textit"
        return _Piece("operand", text if letter else SYMBOLS.get(text) or quote(text, font))
    return _Piece(kind, _OPERATORS.get(kind) or SYMBOLS.get(text) or quote(text, "text"))


def _pieces(tokens: Iterator[Node], quote: Quote, depth: int) -> tuple[list[_Piece], str]:
    """Read up to a closing bracket, and return that too."""
    if depth > _MOST_DEPTH:
        raise InputError(None, "TeX cannot nest this deep", "write it more flatly")
    pieces: list[_Piece] = []
    closing, before = "", None
    for token in tokens:
        if depth and token.kind in (")", "]", "}"):
            closing = _OPERATORS[token.kind]
            break
        if token.kind in ("(", "[", "{"):
            inner, end = _pieces(tokens, quote, depth + 1)
            bare, opening = _joined(inner), _OPERATORS[token.kind]
            # A stretched bracket forbids a line break within it.
            tall = end and r"\frac" in bare and len(inner) < 16
            tex = rf"\left{opening}{bare}\right{end}" if tall else opening + bare + end
            if token.kind == "(" and before and before.kind == "name" and pieces[-1].kind == "operand":
                name = pieces.pop().tex
                tex, bare = rf"\sqrt{{{bare}}}" if before.text == "sqrt" else name + tex, ""
            grouping = opening + end == "()" and all(each.kind != "," for each in inner)
            pieces.append(_Piece("operand", tex, bare * grouping))
            before = None
            continue
        piece, before = _piece(token, quote, depth), token
        last = pieces[-1].kind if pieces else ""
        if (last, piece.kind) == ("operand", "%"):
            piece = _Piece("operand", pieces.pop().tex + piece.tex)
        elif (last, piece.kind) == ("not", "in"):
            piece = pieces.pop()._replace(kind="in", tex=r"\notin")
        elif (last, piece.kind) == ("*", "*"):
            piece = pieces.pop()._replace(kind="^", tex="**")
        pieces.append(piece)
    return _negations(_fractions(_powers(pieces))), closing


def _matches(pieces: Sequence[_Piece], *kinds: str) -> bool:
    return [piece.kind for piece in pieces] == list(kinds)


def _powers(pieces: Sequence[_Piece]) -> list[_Piece]:
    done: list[_Piece] = []
    for piece in reversed(pieces):
        done.append(piece)
        if _matches(done[-3:], "operand", "^", "operand"):
            power, _, base = done[-3:]
            done[-3:] = [_Piece("operand", f"{{{base.tex}}}^{{{power.bare or power.tex}}}")]
    return done[::-1]


def _fractions(pieces: Sequence[_Piece]) -> list[_Piece]:
    done: list[_Piece] = []
    for piece in pieces:
        done.append(piece)
        # After a division or a power that is left as typed, a fraction would group the wrong operands.
        exposed = any(each.kind in ("/", "^") for each in done[-5:-3])
        if _matches(done[-3:], "operand", "/", "operand") and not exposed and r"\frac" not in done[-3].tex:
            top, _, bottom = done[-3:]
            done[-3:] = [_Piece("operand", rf"\frac{{{top.bare or top.tex}}}{{{bottom.bare or bottom.tex}}}")]
    return done


def _negations(pieces: Sequence[_Piece]) -> list[_Piece]:
    """In `not x = 1` the comparison binds tighter, which a reader of the symbols would not expect."""
    done: list[_Piece] = []
    for piece, following in zip(pieces, [*pieces[1:], None], strict=False):
        done.append(piece)
        whole = following is None or following.kind in ("and", "or", "xor", "->", "<->", "|", "word")
        if whole and any(_matches(done[-4:], "not", "operand", r, "operand") for r in (*RELATIONS, "in")):
            done[-3:] = [_Piece("operand", f"({_joined(done[-3:])})")]
    return done


def _joined(pieces: Sequence[_Piece]) -> str:
    parts = []
    for before, piece in zip([None, *pieces], pieces, strict=False):
        kinds = {before and before.kind, piece.kind}
        spaced = kinds == {"operand"} or ("word" in kinds and not kinds & {None, ",", ":"})
        parts.append(r"\ " * spaced + piece.tex)
    return " ".join(parts).replace(" , ", ", ")
