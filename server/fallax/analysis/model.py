"""A loaded bundle: windows in, probabilities out."""

import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fallax import bundle
from fallax.analysis.cases import CaseIndex, extend_vectors
from fallax.analysis.classifiers import (
    JoinedClassifier,
    SequenceClassifier,
    WindowClassifier,
    softmax,
)
from fallax.analysis.encoder import Encoder
from fallax.analysis.sentences import plain_form
from fallax.analysis.sessions import Part, choose_device
from fallax.analysis.tokens import Floats
from fallax.analysis.windows import Window
from fallax.errors import InputError
from fallax.schema import Case

# The screen is sure of any "either ... or", so it may lower a type freely but raise it only so far.
_MOST_RAISED = 2


class Judgement(NamedTuple):
    """A row for each sentence."""

    probabilities: Floats
    """Of each of the manifest's labels."""
    details: Floats
    """The logits of each value of each of the manifest's details."""


class Model:
    """Parts load on first use, so ordinary text never waits for the judge."""

    def __init__(self, folder: Path, device: str) -> None:
        self.manifest = bundle.read_manifest(folder)
        self._folder = folder
        self._loading = threading.Lock()
        self.device = choose_device(device, bundle.GPU_PROBE)
        has_screen = "screen" in self.manifest.encoders
        self._screen = WindowClassifier(self._part("screen")) if has_screen else None

    @cached_property
    def retriever(self) -> Encoder:
        return Encoder(self._part("retriever"))

    @cached_property
    def cases(self) -> CaseIndex:
        bundle.verify(self._folder, self.manifest, "cases")
        return CaseIndex(*bundle.read_cases(self._folder), self.manifest.labels)

    @cached_property
    def _judge(self) -> WindowClassifier | JoinedClassifier | SequenceClassifier:
        part = self._part("judge")._replace(max_tokens=self.manifest.max_tokens)
        match self.manifest.judge_form:
            case "window":
                return WindowClassifier(part)
            case "joined":
                return JoinedClassifier(part)
            case "sequence":
                return SequenceClassifier(part)

    def use_cases(self, cases: Sequence[Case]) -> list[Case]:
        """Replace the case base, and return those that are not the bundle's own."""
        index, labels = self.cases, self.manifest.labels
        if unknown := {case.label for case in cases}.difference(labels):
            raise InputError(f"This model has no label {min(unknown)!r}.")
        known = dict(zip(index.cases, index.vectors, strict=True))
        self.cases = CaseIndex(cases, extend_vectors(self.retriever, cases, known), labels)
        own = set(bundle.read_cases(self._folder)[0])
        return [case for case in cases if case not in own]

    def suspicion(self, window: Window) -> float:
        """The screen's probability that the window's worst sentence is a fallacy."""
        return _suspicion(self._screened(window))

    def judge(self, window: Window) -> Judgement:
        return self._judged(window, self._screened(window))

    def judge_if_suspect(self, window: Window) -> Judgement | None:
        screened = self._screened(window)
        suspect = _suspicion(screened) >= self.manifest.thresholds.screen
        return self._judged(window, screened) if suspect else None

    def similar(self, run: Window, label: str, count: int) -> dict[Case, float]:
        with self._loading:
            retriever, index = self.retriever, self.cases
        found = index.nearest(retriever.embed(" ".join(run.plain)), count, label)
        return {index.cases[number]: similarity for number, similarity in found}

    def _screened(self, window: Window) -> Floats | None:
        # It is too shallow to know a fallacy from one piece of a cut sentence.
        if not self._screen or any(sentence.fragment for sentence in window.sentences):
            return None
        return self._screen.logits(window.plain, window.context)

    def _judged(self, window: Window, screened: Floats | None) -> Judgement:
        with self._loading:
            judge, retriever, cases = self._judge, self.retriever, self.cases
        count = self.manifest.neighbours
        found = [cases.nearest(retriever.embed(s), count) if count else [] for s in window.plain]
        if isinstance(judge, WindowClassifier):
            inputs = cases.adapter_inputs(found, count) if count else None
            logits = judge.logits(window.plain, window.context, inputs)
        elif isinstance(judge, JoinedClassifier):
            joined = ([plain_form(cases.cases[n.number].text) for n in near] for near in found)
            logits = np.array(list(map(judge.logits, window.plain, joined, strict=True)))
        else:
            logits = np.array(list(map(judge.logits, window.plain)))
        labels, details = np.hsplit(logits, [len(self.manifest.labels)])
        if screened is None or not self.manifest.screen_weight:
            return Judgement(softmax(labels), details)
        return Judgement(_blend(labels, screened, self.manifest.screen_weight), details)

    def _part(self, name: str) -> Part:
        return bundle.open_part(self._folder, self.manifest, name, self.device)


def _blend(judged: Floats, screened: Floats, weight: float) -> Floats:
    """The two encoders seldom make the same mistake on ordinary text."""
    blended = softmax((1 - weight) * judged + weight * screened)
    capped: Floats = np.minimum(blended, _MOST_RAISED * softmax(judged))
    capped[:, 0] = 1 - capped[:, 1:].sum(axis=1)
    return capped


def _suspicion(screened: Floats | None) -> float:
    return 1.0 if screened is None else float(1 - softmax(screened)[:, 0].min())
