"""Passages of public text that misled or interested the screen, with a model's labels.

The repository holds only where each passage lies and what it was called, and none of its words.
"""

import hashlib
from collections.abc import Iterator

import msgspec

from fallax.schema import NO_FALLACY
from fallax_exporter.data import prose
from fallax_exporter.data.corpus import CORPUS
from fallax_exporter.data.example import Example, Split

REVIEWED = "reviewed"
SOURCES = (
    prose.reddit_chatter,
    prose.change_my_view_threads,
    prose.ptc_articles,
    prose.onestop,
    prose.global_voices,
    prose.ewt,
)


class Review(msgspec.Struct, array_like=True, forbid_unknown_fields=True):
    document: str
    start: int
    end: int
    label: str
    span: tuple[int, int] | None = None
    """Within the passage. A type with no span is arguable, and is neither taught nor denied."""


def digest(document: str) -> str:
    return hashlib.sha256(document.encode()).hexdigest()[:12]


def reviewed(split: Split) -> Iterator[Example]:
    """The passages of every eighth document are for tuning. All are from training splits."""
    if split != "test":
        for review, text in reviewed_passages():
            if (int(review.document, 16) % 8 == 0) != (split == "dev"):
                continue
            if review.span or review.label == NO_FALLACY:
                yield Example(text, (review.label,) if review.span else (), review.span)


def reviewed_passages() -> Iterator[tuple[Review, str]]:
    documents = {digest(e.text): e.text for load in SOURCES for e in load("train")}
    reviews = msgspec.json.Decoder(Review).decode_lines((CORPUS / "reviews.jsonl").read_bytes())
    return ((review, documents[review.document][review.start : review.end]) for review in reviews)
