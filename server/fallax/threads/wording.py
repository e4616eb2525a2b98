"""What the thread models read of a post. Training uses this too, so the two cannot drift."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fallax.analysis.sentences import plain_form
from fallax.analysis.tokens import Floats
from fallax.threads.tree import CLAIM, Thread

# A stance shows in a post's opening, and every further token costs time for each post.
_POST_LENGTH = 280
_CLAIM_LENGTH = 120
_PARENT_LENGTH = 70
_ADDRESSEES = re.compile(r"^(?:[.\"]?@[\w.-]+:? ?)+")
_HANDLE = re.compile(r"(?<!\w)@\w[\w.-]*")


class StanceInput(NamedTuple):
    text: str
    context: str
    """The claim, and for a deeper reply its parent too."""


def stance_inputs(thread: Thread) -> list[StanceInput]:
    texts = [_without_names(post.text) for post in thread.posts]
    claim = _opening(texts[CLAIM], _CLAIM_LENGTH)
    contexts = [
        claim if parent == CLAIM else f"{claim} | {_opening(texts[parent], _PARENT_LENGTH)}"
        for parent in thread.parents
    ]
    contexts[CLAIM] = ""
    pairs = zip(texts, contexts, strict=True)
    return [StanceInput(_opening(text, _POST_LENGTH), context) for text, context in pairs]


def text_vectors(thread: Thread, embed: Callable[[str], Floats] | None) -> Floats:
    """A row for each post, which is empty if there is no language model."""
    rows = [embed(text) if embed else np.zeros(0) for text, _ in stance_inputs(thread)]
    return np.array(rows, np.float32)


def _without_names(text: str) -> str:
    """Who is addressed says nothing of a stance, and a model would learn the names."""
    return _HANDLE.sub("@", _ADDRESSEES.sub("", plain_form(text))) or "@"


def _opening(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length].rpartition(" ")[0] or text[:length]
