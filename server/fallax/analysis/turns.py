"""Transcripts: who speaks when, and the windows in which their speech is read."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from fallax.analysis.windows import Window, context_tail, split_windows

_TIME = r"[(\[]?\d{1,2}:\d\d(?::\d\d)?[)\]]?"
_WORD = r"[^\W\d_a-z][\w.'’-]{0,24}"
_NAME = rf"{_WORD}(?:[ \u00a0](?:{_WORD}|\d{{1,2}}|d[aei]|v[ao]n|der)){{0,5}}"
_ASIDE = r"(?: ?[(\[][^()\[\]\n]{1,40}[)\]])?"
_ROLE = r"(?:(?<=[A-Z]{2}), [A-Z][A-Z .,'’-]{1,50})?"
# Markdown readers leave spaces where emphasis was.
_GAP = r"[ \t*_\ufeff\u200b]{0,8}"
_LABEL = re.compile(
    rf"(?:(?:^|(?<=[\r\n\u2029])){_GAP}(?:{_TIME} ?-? ?)?(?P<name>{_NAME}){_ASIDE}{_ROLE}"
    rf"(?: {_TIME})?{_GAP}"
    # Within a line, only capitals tell a speaker from a word before a colon.
    r"|(?<=[.?!)\]\"”-] )(?P<inline>[A-Z][A-Z.'’-]{1,24}(?: [A-Z][A-Z.'’-]{1,24}){0,2}))"
    rf":(?=[\s*_\u200b]){_GAP}(?:{_TIME}(?=\s))?"
)
_MID_SENTENCE = re.compile(r"[a-z,][ \t]*(?:\r\n|\r|\n)\Z")
_WRAPPED_LINE = 50


class Turn(NamedTuple):
    """What one speaker says, without their name. Text before any name has no speaker."""

    speaker: str | None
    start: int
    end: int


def split_turns(text: str) -> list[Turn]:
    turns: list[Turn] = []
    spellings: dict[str, str] = {}
    speaker, start = None, 0
    labels = [(m, " ".join((m["name"] or m["inline"]).split())) for m in _LABEL.finditer(text)]
    counts = Counter(name.casefold() for _, name in labels)
    in_capitals = 3 * sum(name.isupper() for _, name in labels) >= 2 * len(labels)
    for label, name in labels:
        # Among names in capitals, a single "Remember:" is part of a speech.
        stray = (in_capitals and " " not in name) or _is_wrapped(text, label.start())
        if counts[name.casefold()] > 1 or name.isupper() or not stray:
            turns.append(Turn(speaker, start, label.start()))
            speaker, start = spellings.setdefault(name.casefold(), name), label.end()
    turns.append(Turn(speaker, start, len(text)))
    return [turn for turn in turns if text[turn.start : turn.end].strip()]


def _is_wrapped(text: str, position: int) -> bool:
    """Whether the line before is a full one that stops in the middle of a sentence."""
    before = text[max(position - _WRAPPED_LINE, 0) : position]
    is_full = len(before) == _WRAPPED_LINE and len(before.splitlines()) == 1
    return is_full and bool(_MID_SENTENCE.search(before))


def speech_windows(text: str, context: str | None, reach: int) -> Iterator[Window]:
    """No window crosses a turn, and each is read after the `reach` characters said before it.

    Names are left out, so that a model cannot judge a speaker by theirs.
    """
    before = context_tail(context or "", reach)
    for _, start, end in split_turns(text):
        for window in split_windows(text[start:end]):
            sentences = tuple(
                sentence._replace(start=sentence.start + start, end=sentence.end + start)
                for sentence in window.sentences
            )
            yield Window(sentences, before)
            before = context_tail(" ".join((before, *window.plain)), reach)
