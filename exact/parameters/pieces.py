"""Finds the pieces of a bound, and puts them in their one normal form."""

from collections.abc import Iterable, Iterator

from exact.credal.chain import Chain
from exact.logic.formulas import Event, Gamble, negated
from exact.logic.parameters import Parameter
from exact.parameters.answers import Piece
from exact.parameters.programs import lower_ends, reasons, require_linear
from exact.solve.quotients import polys_of, reduced_at
from exact.solve.roots import Point, Span, joined, overlaid, vanishes


def pieces_of(
    chain: Chain, gamble: Gamble, given: Event, parameter: Parameter, span: Span
) -> Iterator[Piece]:
    require_linear(chain)
    lower = lower_ends(chain, gamble, given, parameter, span)
    for part, inhabited in joined((part, end is not None) for part, end in lower):
        if not inhabited:
            yield from (
                Piece(parameter, x, (), reason=why) for x, why in reasons(chain, given, parameter, part)
            )
            continue
        for both, high, low in overlaid(lower_ends(chain, negated(gamble), given, parameter, part), lower):
            yield Piece(parameter, both, (low[0], -high[0]), low[1], high[1])


def _at(piece: Piece, point: Point) -> Piece | None:
    if any(vanishes(polys_of(end)[1], point) for end in piece.ends):
        return None
    return piece._replace(span=Span(point, point), ends=tuple(reduced_at(end, point) for end in piece.ends))


def merged(pieces: Iterable[Piece]) -> tuple[Piece, ...]:
    """Join equal neighbours. A breakpoint goes with the piece below if that is right there, or else the one above."""
    parts: list[Piece] = []
    for piece in sorted(pieces, key=lambda piece: piece.span.start):
        low, high, low_open, high_open = piece.span
        spans = [Span(low, low, low_open), Span(low, high, True, True), Span(high, high, high_open)]
        parts += [
            piece._replace(span=span) for span in spans[: 1 if piece.span.single else 3] if not span.empty
        ]
    for k, piece in enumerate(parts):
        if piece.span.single and (own := _at(piece, piece.span.low)):
            neighbours = (*parts[max(k - 1, 0) : k], *parts[k + 1 : k + 2])
            like = next((other for other in neighbours if _at(other, piece.span.low) == own), own)
            parts[k] = like._replace(span=piece.span)
    whole = joined((piece.span, piece[2:]) for piece in parts)
    return tuple(Piece(parts[0].parameter, span, *value) for span, value in whole)
