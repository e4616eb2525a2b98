"""What a model makes of a window, whatever the sensitivity."""

from heapq import nlargest
from typing import NamedTuple

from fallax.analysis.cache import DigestCache
from fallax.analysis.corrections import Corrections
from fallax.analysis.model import Model
from fallax.analysis.verdicts import find_verdicts, name_details
from fallax.analysis.windows import Window, is_foreign
from fallax.schema import Case, Span

_CASES_SHOWN = 2
_FEW_MARKS = 8


class Candidate(NamedTuple):
    """A finding before the sensitivity is applied. It holds no reader's text, so it is cached."""

    start: int
    end: int
    label: int
    probability: float
    cases: list[tuple[Case, float]]
    details: dict[str, str]


class Reading(NamedTuple):
    candidates: list[Candidate]
    foreign: list[Span]


class ReadingCache:
    """A book's reading can take megabytes, so few of those with many marks are kept."""

    def __init__(self) -> None:
        self._small, self._large = DigestCache[Reading](20_000), DigestCache[Reading](32)
        self.key = self._small.key

    def get(self, key: bytes) -> Reading | None:
        return self._small.get(key) or self._large.get(key)

    def put(self, key: bytes, reading: Reading) -> None:
        marks = len(reading.candidates) + len(reading.foreign)
        (self._small if marks <= _FEW_MARKS else self._large).put(key, reading)


def read_window(model: Model, corrections: Corrections, window: Window) -> Reading:
    if is_foreign(window.sentences):
        return Reading([], [window.span])
    manifest = model.manifest
    levels = manifest.thresholds.judge.values()
    judgement = model.judge_if_suspect(window)
    in_speech = manifest.speech_context is not None
    verdicts = find_verdicts(judgement.probabilities, in_speech) if judgement else []
    verdicts = [verdict for verdict in verdicts if verdict.probability >= min(levels)]
    candidates = []
    for first, last, label, probability in corrections.apply(window, verdicts, max(levels)):
        run, fallacy = Window(window.sentences[first : last + 1]), manifest.labels[label]
        similar = model.similar(run, fallacy, _CASES_SHOWN) | corrections.similar(run, fallacy)
        cases = nlargest(_CASES_SHOWN, similar.items(), key=lambda pair: pair[1])
        details = {}
        if judgement:
            logits = judgement.details[first : last + 1].mean(axis=0)
            details = name_details(logits, manifest.details, fallacy)
        span = run.span
        candidates.append(Candidate(span.start, span.end, label, probability, cases, details))
    return Reading(candidates, [])
