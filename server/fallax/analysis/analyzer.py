"""The Python API."""

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from heapq import nlargest
from pathlib import Path
from typing import NamedTuple

import msgspec

from fallax import bundle
from fallax.analysis.cache import DigestCache
from fallax.analysis.corrections import Corrections
from fallax.analysis.model import Model
from fallax.analysis.sessions import usable_cores
from fallax.analysis.turns import Turn, speech_windows, split_turns
from fallax.analysis.verdicts import confidence, find_verdicts, name_details
from fallax.analysis.windows import Window, is_foreign, split_windows
from fallax.errors import InputError
from fallax.schema import (
    SENSITIVITIES,
    Case,
    Finding,
    ModelDetails,
    Result,
    Sensitivity,
    SimilarCase,
    Span,
)
from fallax.settings import Settings

_CASES_SHOWN = 2
_CACHED_TEXTS = 20_000
_SURROGATE = re.compile("[\ud800-\udfff]")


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


class Analyzer:
    """Finds fallacies with one bundle. Create it once; threads may share it.

    >>> for finding in Analyzer().check("Everyone I know takes it, so it must work.").findings:
    ...     print(finding.name, finding.quote)
    """

    def __init__(self, model: str | Path = "general", device: str | None = None) -> None:
        self.model = Model(bundle.find_bundle(model), device or Settings.load().device)
        manifest = self.model.manifest
        self.info = ModelDetails(
            manifest.name, manifest.version, self.model.device, manifest.fallacies
        )
        self._cores = usable_cores()
        self._pool = ThreadPoolExecutor(self._cores, "fallax")
        # Replaced together, so that no reading outlives the corrections that shaped it.
        self._memory = (Corrections(manifest.labels), DigestCache[Reading](_CACHED_TEXTS))

    def check(
        self, text: str, context: str | None = None, sensitivity: Sensitivity = "balanced"
    ) -> Result:
        """`context` is what the text follows or answers. It is read, never highlighted."""
        return self.analyze([text], [context], sensitivity)[0]

    def analyze(
        self,
        texts: Sequence[str],
        contexts: Sequence[str | None] | None = None,
        sensitivity: Sensitivity = "balanced",
        progress: Callable[[int], None] | None = None,
    ) -> list[Result]:
        """One result for each text. `progress` is told how many more characters have been read."""
        if sensitivity not in SENSITIVITIES:
            raise InputError(f"The sensitivity must be one of {', '.join(SENSITIVITIES)}.")
        threshold = self.model.manifest.thresholds.judge[sensitivity]
        readings = self.read(texts, contexts, progress)
        return [self._result(*pair, threshold) for pair in zip(texts, readings, strict=True)]

    def read(
        self,
        texts: Sequence[str],
        contexts: Sequence[str | None] | None = None,
        progress: Callable[[int], None] | None = None,
    ) -> list[Reading]:
        """What the model makes of each text, whatever the sensitivity."""
        contexts = [None] * len(texts) if contexts is None else contexts
        _validate(texts, contexts)
        corrections, cache = self._memory
        keys = [cache.key(*pair) for pair in zip(texts, contexts, strict=True)]
        readings = {key: known for key in keys if (known := cache.get(key))}
        unread = {key: number for number, key in enumerate(keys) if key not in readings}
        readings |= {key: Reading([], []) for key in unread}
        windows = (
            (key, window)
            for key, number in unread.items()
            for window in self.windows(texts[number], contexts[number])
        )
        for key, window, part in self._read_windows(windows, corrections):
            readings[key].candidates.extend(part.candidates)
            readings[key].foreign.extend(part.foreign)
            if progress:
                progress(window.span.end - window.span.start)
        for key in unread:
            cache.put(key, readings[key])
        return [readings[key] for key in keys]

    def windows(self, text: str, context: str | None = None) -> Iterator[Window]:
        if (reach := self.model.manifest.speech_context) is None:
            return split_windows(text, context)
        return speech_windows(text, context, reach)

    @property
    def cases(self) -> list[Case]:
        return list(self.model.cases.cases)

    def use_cases(self, cases: Sequence[Case]) -> None:
        """Replace the case base, in memory. Call it while no analysis is running."""
        self.correct(self.model.use_cases(cases))

    def correct(self, cases: Sequence[Case], hidden: Collection[Case] = ()) -> None:
        """Replace the cases that overrule the model, at any time. Findings never show `hidden`."""
        corrections = Corrections(self.model.manifest.labels, cases, hidden, self._memory[0])
        self._memory = (corrections, DigestCache(_CACHED_TEXTS))

    def warm_up(self) -> None:
        """Load every part of the model and run it once."""
        [window] = split_windows("The model reads this sentence once, before anyone is waiting.")
        self.model.suspicion(window)
        self.model.judge(window)

    def _read_windows(
        self, windows: Iterable[tuple[bytes, Window]], corrections: Corrections
    ) -> Iterator[tuple[bytes, Window, Reading]]:
        """Callers each queue only a few windows at a time, so a book cannot hold up a message."""
        pending: deque[tuple[bytes, Window, Future[Reading]]] = deque()
        running: set[Future[Reading]] = set()
        for key, window in windows:
            if len(running) > self._cores:
                running = wait(running, return_when=FIRST_COMPLETED).not_done
            running.add(future := self._pool.submit(self._read_window, window, corrections))
            pending.append((key, window, future))
            while pending and pending[0][2].done():
                key, window, future = pending.popleft()
                yield key, window, future.result()
        for key, window, future in pending:
            yield key, window, future.result()

    def _read_window(self, window: Window, corrections: Corrections) -> Reading:
        if is_foreign(window.sentences):
            return Reading([], [window.span])
        model, manifest = self.model, self.model.manifest
        levels = manifest.thresholds.judge.values()
        suspect = model.suspicion(window) >= manifest.thresholds.screen
        judgement = model.judge(window) if suspect else None
        verdicts = find_verdicts(judgement.probabilities) if judgement else []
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

    def _result(self, text: str, reading: Reading, threshold: float) -> Result:
        turns = [] if self.model.manifest.speech_context is None else split_turns(text)
        findings = [
            self._finding(text, c, turns) for c in reading.candidates if c.probability >= threshold
        ]
        mostly_foreign = sum(s.end - s.start for s in reading.foreign) > len(text.strip()) / 2
        return Result(findings, "not_english" if mostly_foreign else None, list(reading.foreign))

    def _finding(self, text: str, candidate: Candidate, turns: list[Turn]) -> Finding:
        turn = bisect_right(turns, candidate.start, key=lambda turn: turn.start)
        speaker = turns[turn - 1].speaker if turn else None
        fallacy = self.model.manifest.fallacies[candidate.label - 1]
        return Finding(
            start=candidate.start,
            end=candidate.end,
            quote=text[candidate.start : candidate.end],
            fallacy=fallacy.id,
            name=fallacy.name,
            confidence=confidence(candidate.probability, self.model.manifest.calibration),
            explanation=fallacy.explanation,
            question=fallacy.question,
            cases=[
                SimilarCase(**msgspec.structs.asdict(case), similarity=round(similarity, 3))
                for case, similarity in candidate.cases
            ],
            details=({"speaker": speaker} if speaker else {}) | candidate.details,
        )


def _validate(texts: Sequence[str], contexts: Sequence[str | None]) -> None:
    if isinstance(texts, str) or not all(isinstance(text, str) for text in texts):
        raise InputError("`texts` must be a list of strings. For one text, use `check`.")
    if len(contexts) != len(texts):
        raise InputError(f"There are {len(texts)} texts but {len(contexts)} contexts.")
    if not any(text.strip() for text in texts):
        raise InputError("There is no text to check.")
    if any(_SURROGATE.search(text or "") for text in (*texts, *contexts)):
        raise InputError("The text holds half of a surrogate pair, which is not valid Unicode.")
