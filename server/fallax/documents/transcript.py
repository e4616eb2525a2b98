"""Tell a transcript from prose that has a word before a colon here and there."""

from collections.abc import Sequence

from fallax.analysis.turns import split_turns
from fallax.documents.document import Document


def is_transcript(documents: Sequence[Document]) -> bool:
    turns = [turn for document in documents for turn in split_turns(document.text)]
    named = [turn for turn in turns if turn.speaker]
    spoken = sum(turn.end - turn.start for turn in named)
    unspoken = sum(turn.end - turn.start for turn in turns) - spoken
    return len({turn.speaker for turn in named}) > 1 and spoken > 2 * unspoken
