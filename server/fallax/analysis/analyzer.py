"""The Python API."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path

from fallax import bundle
from fallax.analysis.corrections import Corrections
from fallax.analysis.findings import make_result
from fallax.analysis.model import Model
from fallax.analysis.reading import Candidate, Reading, ReadingCache, read_window
from fallax.analysis.scheduler import Ticket, schedulers
from fallax.analysis.turns import speech_windows
from fallax.analysis.windows import Window, split_windows
from fallax.errors import InputError
from fallax.schema import SENSITIVITIES, Case, ModelDetails, Result, Sensitivity, Span
from fallax.settings import Settings

__all__ = ["LONG_TEXT", "Analyzer", "Candidate", "Reading"]

LONG_TEXT = 20_000
"""In characters."""

_SURROGATE = re.compile("[\ud800-\udfff]")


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
        # Replaced together, so that no reading outlives the corrections that shaped it.
        self._memory = (Corrections(manifest.labels), ReadingCache())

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
        ticket: Ticket | None = None,
    ) -> list[Result]:
        """One result for each text. `progress` is told how many more characters have been read."""
        if sensitivity not in SENSITIVITIES:
            raise InputError(f"The sensitivity must be one of {', '.join(SENSITIVITIES)}.")
        manifest = self.model.manifest
        threshold = manifest.thresholds.judge[sensitivity]
        pairs = zip(texts, self.read(texts, contexts, progress, ticket), strict=True)
        return [make_result(manifest, text, reading, threshold) for text, reading in pairs]

    def read(
        self,
        texts: Sequence[str],
        contexts: Sequence[str | None] | None = None,
        progress: Callable[[int], None] | None = None,
        ticket: Ticket | None = None,
    ) -> list[Reading]:
        """What the model makes of each text, whatever the sensitivity."""
        contexts = [None] * len(texts) if contexts is None else contexts
        _validate(texts, contexts)
        ticket = ticket or Ticket()
        corrections, cache = self._memory
        keys = [cache.key(*pair) for pair in zip(texts, contexts, strict=True)]
        readings = {key: known for key in keys if (known := cache.get(key))}
        unread = {key: number for number, key in enumerate(keys) if key not in readings}
        readings |= {key: Reading([], []) for key in unread}
        windows = (
            (key, window)
            for key, number in unread.items()
            for window in self._split(texts[number], contexts[number], ticket)
        )

        def read_one(item: tuple[bytes, Window]) -> tuple[bytes, Span, Reading]:
            key, window = item
            return key, window.span, read_window(self.model, corrections, window)

        for key, span, part in schedulers().inference.map(ticket, read_one, windows):
            readings[key].candidates.extend(part.candidates)
            readings[key].foreign.extend(part.foreign)
            if progress:
                progress(span.end - span.start)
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
        self._memory = (corrections, ReadingCache())

    def warm_up(self) -> None:
        """Load every part of the model and run it once."""
        [window] = split_windows("The model reads this sentence once, before anyone is waiting.")
        self.model.judge(window)

    def _split(self, text: str, context: str | None, ticket: Ticket) -> Iterable[Window]:
        windows = self.windows(text, context)
        if len(text) <= LONG_TEXT:
            return windows
        return schedulers().splitting.run(ticket, lambda: list(windows))


def _validate(texts: Sequence[str], contexts: Sequence[str | None]) -> None:
    if isinstance(texts, str) or not all(isinstance(text, str) for text in texts):
        raise InputError("`texts` must be a list of strings. For one text, use `check`.")
    if len(contexts) != len(texts):
        raise InputError(f"There are {len(texts)} texts but {len(contexts)} contexts.")
    if not any(text.strip() for text in texts):
        raise InputError("There is no text to check.")
    if any(_SURROGATE.search(text or "") for text in (*texts, *contexts)):
        raise InputError("The text holds half of a surrogate pair, which is not valid Unicode.")
