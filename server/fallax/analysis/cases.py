"""The case base: labelled arguments, found by similarity."""

from collections.abc import Sequence
from typing import NamedTuple

import hnswlib
import numpy as np
from numpy.typing import NDArray

from fallax.analysis.encoder import Encoder
from fallax.analysis.sentences import plain_form
from fallax.analysis.tokens import Floats
from fallax.schema import Case

REPRESENTATIONS = ("text", "counterargument", "goal", "explanation", "structure")
# From this cosine similarity up, a case says the same thing in other words.
PARAPHRASE = 0.78
NO_CASE = -1


class Neighbour(NamedTuple):
    number: int
    similarity: float


class CaseInputs(NamedTuple):
    """What the attention adapter reads: for each sentence, its nearest cases."""

    case_vectors: Floats
    case_labels: NDArray[np.int64]
    case_similarities: Floats


def encode_cases(retriever: Encoder, cases: Sequence[Case]) -> Floats:
    """One vector for each representation of each case; zeros where it has none."""
    blank = retriever.embed("") * 0
    vectors = [
        [retriever.embed(plain_form(text)) if text else blank for text in _representations(case)]
        for case in cases
    ]
    return np.array(vectors, np.float32).reshape(-1, len(REPRESENTATIONS), len(blank))


def extend_vectors(retriever: Encoder, cases: Sequence[Case], known: dict[Case, Floats]) -> Floats:
    """As `encode_cases`, but those in `known` are not encoded again."""
    new = [case for case in cases if case not in known]
    encoded = encode_cases(retriever, new)
    vectors = known | dict(zip(new, encoded, strict=True))
    return np.array([vectors[case] for case in cases], np.float32).reshape(-1, *encoded.shape[1:])


def _representations(case: Case) -> list[str]:
    return [getattr(case, name) for name in REPRESENTATIONS]


class CaseIndex:
    """Immutable, so threads share it freely; a changed case base is a new index."""

    def __init__(self, cases: Sequence[Case], vectors: Floats, labels: Sequence[str]) -> None:
        self.cases = list(cases)
        self.vectors = vectors
        self._labels = np.array([labels.index(case.label) for case in cases], np.int64)
        self._index = hnswlib.Index("ip", vectors.shape[-1])
        self._index.init_index(max(len(cases), 1), ef_construction=64, M=16)
        self._index.set_ef(128)
        # One thread builds the same graph every time.
        self._index.set_num_threads(1)
        if cases:
            self._index.add_items(vectors[:, 0])

    def nearest(self, query: Floats, count: int, label: str | None = None) -> list[Neighbour]:
        """Up to `count` cases, the most similar first."""
        allowed = None if label is None else lambda number: self.cases[number].label == label
        for k in range(min(count, len(self.cases)), 0, -1):
            try:
                numbers, distances = self._index.knn_query(query, k, filter=allowed)
            except RuntimeError:  # Fewer than k are reachable: nmslib/hnswlib#244.
                continue
            pairs = zip(numbers[0].tolist(), distances[0].tolist(), strict=True)
            return [Neighbour(number, 1 - distance) for number, distance in pairs]
        return []

    def adapter_inputs(self, neighbours: Sequence[Sequence[Neighbour]], count: int) -> CaseInputs:
        shape = (len(neighbours), count)
        inputs = CaseInputs(
            np.zeros(shape + self.vectors.shape[1:], np.float32),
            np.full(shape, NO_CASE, np.int64),
            np.zeros(shape, np.float32),
        )
        for sentence, found in enumerate(neighbours):
            for rank, (number, similarity) in enumerate(found):
                inputs.case_vectors[sentence, rank] = self.vectors[number]
                inputs.case_labels[sentence, rank] = self._labels[number]
                inputs.case_similarities[sentence, rank] = similarity
        return inputs
