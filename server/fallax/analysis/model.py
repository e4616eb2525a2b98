"""A loaded bundle: windows in, probabilities out."""

import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from fallax import bundle
from fallax.analysis.cases import PARAPHRASE, CaseIndex, CaseInputs, Neighbour, encode_cases
from fallax.analysis.encoder import Encoder
from fallax.analysis.sessions import choose_device, open_session
from fallax.analysis.tokens import Floats
from fallax.analysis.windows import Window
from fallax.errors import InputError
from fallax.schema import Case

# From this similarity up, a correction's label decides.
_DECISIVE = 0.86


class Classifier:
    def __init__(self, folder: Path, device: str) -> None:
        self._encoder = Encoder(folder, device)
        self._head = open_session(folder / "head.onnx", device)

    def probabilities(
        self, sentences: Sequence[str], context: str, cases: CaseInputs | None = None
    ) -> Floats:
        inputs = {"sentences": self._encoder.sentence_vectors(sentences, context)}
        [logits] = self._head.run(None, inputs | (cases._asdict() if cases else {}))
        weights: Floats = np.exp(logits - logits.max(axis=1, keepdims=True))
        weights /= weights.sum(axis=1, keepdims=True)
        return weights


class Model:
    """Parts load on first use, so ordinary text never waits for the judge."""

    def __init__(self, folder: Path, device: str) -> None:
        self.manifest = bundle.read_manifest(folder)
        self._folder = folder
        self._loading = threading.Lock()
        self._corrections: set[Case] = set()
        self.device = choose_device(device, self._verified("screen") / "head.onnx")
        self._screen = Classifier(folder / "screen", self.device)

    @cached_property
    def retriever(self) -> Encoder:
        return Encoder(self._verified("retriever"), self.device)

    @cached_property
    def cases(self) -> CaseIndex:
        self._verified("cases")
        return CaseIndex(*bundle.read_cases(self._folder), self.manifest.labels)

    @cached_property
    def _judge(self) -> Classifier:
        return Classifier(self._verified("judge"), self.device)

    def use_cases(self, cases: Sequence[Case]) -> None:
        index, labels = self.cases, self.manifest.labels
        if unknown := {case.label for case in cases}.difference(labels):
            raise InputError(f"This model has no label {min(unknown)!r}.")
        vectors = dict(zip(index.cases, index.vectors, strict=True))
        new = [case for case in cases if case not in vectors]
        vectors |= zip(new, encode_cases(self.retriever, new), strict=True)
        stacked = np.array([vectors[case] for case in cases], np.float32)
        self.cases = CaseIndex(cases, stacked.reshape(-1, *index.vectors.shape[1:]), labels)
        self._corrections = set(cases).difference(bundle.read_cases(self._folder)[0])

    def suspicion(self, window: Window) -> float:
        """The screen's probability that the window's worst sentence is a fallacy."""
        # It is too shallow to know a fallacy from one piece of a cut sentence.
        if any(sentence.fragment for sentence in window.sentences):
            return 1.0
        return float(1 - self._screen.probabilities(window.plain, window.context)[:, 0].min())

    def judge(self, window: Window) -> Floats:
        """For each sentence, a probability for each of the manifest's labels."""
        with self._loading:
            judge, retriever, cases = self._judge, self.retriever, self.cases
        count = self.manifest.neighbours
        found = [cases.nearest(retriever.embed(sentence), count) for sentence in window.plain]
        inputs = cases.adapter_inputs(found, count) if count else None
        probabilities = judge.probabilities(window.plain, window.context, inputs)
        for row, neighbours in zip(probabilities, found, strict=True):
            corrections = (n for n in neighbours if cases.cases[n.number] in self._corrections)
            if nearest := next(corrections, None):
                self._follow_correction(row, nearest)
        return probabilities

    def _follow_correction(self, probabilities: Floats, nearest: Neighbour) -> None:
        """Training hides paraphrases from the adapter, so their labels are blended in here.

        The bundle's own cases get no such say: a sentence and its denial are similar too.
        """
        weight = np.interp(nearest.similarity, [PARAPHRASE, _DECISIVE], [0, 1])
        probabilities *= 1 - weight
        probabilities[self.manifest.labels.index(self.cases.cases[nearest.number].label)] += weight

    def _verified(self, part: str) -> Path:
        bundle.verify(self._folder, self.manifest, part)
        return self._folder / part
