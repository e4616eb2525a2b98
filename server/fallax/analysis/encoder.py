"""A transformer encoder in ONNX, with its tokenizer."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from fallax.analysis.sessions import open_session
from fallax.analysis.tokens import Floats, mean_pooling, tokenize

MAX_TOKENS = 512


class Encoder:
    """Reads one input a pass. With no padding or shared scales, none can affect another."""

    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        # A reader's "[SEP]" or "</s>" is text, not a marker.
        self._tokenizer.encode_special_tokens = True
        self._session = open_session(folder / f"encoder.{device}.onnx", device)

    def sentence_vectors(self, sentences: Sequence[str], context: str = "") -> Floats:
        tokens = tokenize(self._tokenizer, sentences, context)
        return mean_pooling(tokens, len(sentences)) @ self._token_vectors(tokens.ids)

    def embed(self, text: str) -> Floats:
        """The unit-length mean of all tokens, as sentence-transformers computes it."""
        vector = self._token_vectors(tokenize(self._tokenizer, [text]).ids).mean(axis=0)
        unit: Floats = vector / np.linalg.norm(vector)
        return unit

    def _token_vectors(self, ids: NDArray[np.int64]) -> Floats:
        # Only runs of symbols make a window this long. They are read in parts, never dropped.
        parts = (ids[None, at : at + MAX_TOKENS] for at in range(0, len(ids), MAX_TOKENS))
        return np.concatenate(
            [self._session.run(None, {"input_ids": part})[0][0] for part in parts]
        )
