"""The forms that a trained classifier takes in a bundle. Each gives logits for every sentence."""

from collections.abc import Sequence

import numpy as np

from fallax.analysis.cases import CaseInputs
from fallax.analysis.encoder import Encoder
from fallax.analysis.sessions import Part, open_session
from fallax.analysis.tokens import Floats


def softmax(logits: Floats) -> Floats:
    weights: Floats = np.exp(logits - logits.max(axis=-1, keepdims=True))
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights


class WindowClassifier:
    """Reads a window in one pass, so that each sentence is judged among its neighbours."""

    def __init__(self, part: Part) -> None:
        self.encoder = Encoder(part)
        self._head = open_session(part, "head.onnx")

    def logits(
        self, sentences: Sequence[str], context: str, cases: CaseInputs | None = None
    ) -> Floats:
        return self.classify(self.encoder.sentence_vectors(sentences, context), cases)

    def classify(self, vectors: Floats, cases: CaseInputs | None = None) -> Floats:
        inputs = {"sentences": vectors} | (cases._asdict() if cases else {})
        logits: Floats = self._head.run(None, inputs)[0]
        return logits


class JoinedClassifier:
    """Sourati et al. (2023) exactly: a text attends over itself joined to its similar cases."""

    def __init__(self, part: Part) -> None:
        self._encoder = Encoder(part)
        self._head = open_session(part, "head.onnx")

    def logits(self, text: str, cases: Sequence[str]) -> Floats:
        inputs = {
            "own": self._encoder.joined_vectors([text])[None],
            "joined": self._encoder.joined_vectors([text, *cases])[None],
        }
        logits: Floats = self._head.run(None, inputs)[0][0]
        return logits


class SequenceClassifier:
    """A Hugging Face sequence classifier, whose one graph goes from tokens to logits."""

    def __init__(self, part: Part) -> None:
        self._encoder = Encoder(part)

    def logits(self, text: str) -> Floats:
        return self._encoder.output(text)
