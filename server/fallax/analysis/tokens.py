"""Lay a window out as token ids. Training uses this too, so the two cannot drift."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

Floats = NDArray[np.float32]

NO_SENTENCE = -1
_JOINED_TOKENS = 64


class Tokens(NamedTuple):
    ids: NDArray[np.int64]
    owners: NDArray[np.int64]
    """The sentence that each token belongs to; `NO_SENTENCE` for context and markers."""


def tokenize(tokenizer: Tokenizer, sentences: Sequence[str], context: str = "") -> Tokens:
    text = " ".join(sentences)
    encoding = tokenizer.encode(context, text) if context else tokenizer.encode(text)
    ends = np.cumsum([len(sentence) + 1 for sentence in sentences])
    owners = np.searchsorted(ends, [end - 1 for _, end in encoding.offsets], side="right")
    in_text = [sequence == bool(context) for sequence in encoding.sequence_ids]
    return Tokens(np.array(encoding.ids, np.int64), np.where(in_text, owners, NO_SENTENCE))


def join_tokens(tokenizer: Tokenizer, texts: Sequence[str]) -> NDArray[np.int64]:
    """The first text, then the opening of each other, with the tokenizer's separator after each."""
    ids, *others = (tokenizer.encode(text).ids for text in texts)
    for _, *words, separator in others:
        ids += [*words[:_JOINED_TOKENS], separator]
    return np.array(ids, np.int64)


def mean_pooling(tokens: Tokens, sentence_count: int) -> Floats:
    """The matrix that averages token vectors into sentence vectors."""
    members = (tokens.owners == np.arange(sentence_count)[:, None]).astype(np.float32)
    pooling: Floats = members / np.maximum(members.sum(axis=1, keepdims=True), 1)
    return pooling
