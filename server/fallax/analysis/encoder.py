"""A transformer encoder in ONNX, with its tokenizer."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from fallax.analysis.sessions import Part, open_session
from fallax.analysis.tokens import Floats, join_tokens, mean_pooling, tokenize

# A lone message is shared between idle cores. It is too short to keep more of them busy.
_THREADS = 4


class Encoder:
    """Reads one input a pass. With no padding or shared scales, none can affect another."""

    def __init__(self, part: Part) -> None:
        self._tokenizer = Tokenizer.from_file(str(part.folder / "tokenizer.json"))
        # A reader's "[SEP]" or "</s>" is text, not a marker.
        self._tokenizer.encode_special_tokens = True
        self._session = open_session(part, f"encoder.{part.device}.onnx", _THREADS)
        self._longest = part.max_tokens

    def sentence_vectors(self, sentences: Sequence[str], context: str = "") -> Floats:
        tokens = tokenize(self._tokenizer, sentences, context)
        vectors: Floats = mean_pooling(tokens, len(sentences)) @ self._token_vectors(tokens.ids)
        return vectors

    def embed(self, text: str) -> Floats:
        """The unit-length mean of all tokens, as sentence-transformers computes it."""
        vector = self._token_vectors(tokenize(self._tokenizer, [text]).ids).mean(axis=0)
        unit: Floats = vector / np.linalg.norm(vector)
        return unit

    def joined_vectors(self, texts: Sequence[str]) -> Floats:
        """A vector for each token of the texts, read as one input."""
        return self._token_vectors(join_tokens(self._tokenizer, texts)[: self._longest])

    def output(self, text: str) -> Floats:
        """What a graph that does its own pooling makes of the text."""
        return self._run(tokenize(self._tokenizer, [text]).ids[: self._longest])

    def _token_vectors(self, ids: NDArray[np.int64]) -> Floats:
        # Only runs of symbols make a window this long. They are read in parts, never dropped.
        starts = range(0, len(ids), self._longest)
        return np.concatenate([self._run(ids[at : at + self._longest]) for at in starts])

    def _run(self, ids: NDArray[np.int64]) -> Floats:
        output: Floats = self._session.run(None, {"input_ids": ids[None]})[0][0]
        return output
