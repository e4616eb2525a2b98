"""Cut a text at its findings."""

from collections.abc import Sequence
from typing import NamedTuple

from fallax.schema import Finding


class Piece(NamedTuple):
    text: str
    finding: Finding | None = None


def cut(text: str, findings: Sequence[Finding], start: int, end: int) -> list[Piece]:
    """The pieces of `text[start:end]`. A finding that runs past either end is cut short."""
    pieces = []
    for finding in findings:
        first, last = max(start, finding.start), min(end, finding.end)
        pieces += [Piece(text[start:first]), Piece(text[first:last], finding)]
        start = last
    pieces.append(Piece(text[start:end].rstrip()))
    return [pieces[0]._replace(text=pieces[0].text.lstrip()), *pieces[1:]]
