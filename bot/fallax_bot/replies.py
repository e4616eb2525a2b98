"""A message, apart from any platform. Every string in it is plain text on one line."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

# Control characters, and the marks that would reverse the text that follows a quote.
_SPACING = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


@dataclass(frozen=True)
class Line:
    """`label` is shown in bold before `text`."""

    text: str = ""
    label: str = ""
    quoted: bool = False


@dataclass(frozen=True)
class Button:
    label: str
    action: str
    primary: bool = False


@dataclass(frozen=True)
class Card:
    lines: Sequence[Line]
    buttons: Sequence[Button] = ()


@dataclass(frozen=True)
class Reply:
    headline: str
    cards: Sequence[Card] = ()
    small_print: Sequence[str] = ()
    buttons: Sequence[Button] = ()


def clip(text: str, room: int) -> str:
    """One line that takes up at most `room` on any platform, and ends in … if it was cut."""
    text = _SPACING.sub(" ", text).strip()
    # Anything else may need an escape, or count as two UTF-16 units.
    widths = (1 if c.isascii() and (c.isalnum() or c == " ") else 2 for c in text)
    ends = list(accumulate(widths))
    if not ends or ends[-1] <= room:
        return text
    kept = text[: bisect_right(ends, room - 1)]
    return (kept.rpartition(" ")[0] if " " in kept[-30:] else kept) + "…"
