"""An admin's cases, which overrule the model on passages that say nearly the same.

Shared words pick the few cases worth comparing, so a case is encoded only once it is needed, and
can bring back a window that the screen dropped.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property
from heapq import nlargest
from typing import NamedTuple

from fallax import bundle
from fallax.analysis.encoder import Encoder
from fallax.analysis.paraphrase import Wording, rebuts
from fallax.analysis.tokens import Floats
from fallax.analysis.verdicts import Verdict
from fallax.analysis.windows import Window, split_windows
from fallax.schema import NO_FALLACY, Case

# The cosine similarities from which a case decides. A new accusation must clear the higher one.
_TO_OVERRULE = 0.72
_TO_ACCUSE = 0.8
_LENGTH_RATIOS = (0.7, 1.7)
_EXTRA_SENTENCES = 2
# The share of words in common from which a run that the judge passed over is worth encoding.
_LEAST_OVERLAP = 0.1
_CASES_COMPARED = 16
_RUNS_COMPARED = 2


@cache
def _encoder() -> Encoder:
    """The same whatever model is in service, since the thresholds above hold only for this one."""
    folder = bundle.SHIPPED / "general"
    return Encoder(bundle.open_part(folder, bundle.read_manifest(folder), "retriever", "cpu"))


class _Text:
    def __init__(self, sentences: Sequence[str]) -> None:
        self.plain = " ".join(sentences)
        self.sentences = len(sentences)
        self.wording = Wording.of(self.plain)

    @cached_property
    def vector(self) -> Floats:
        return _encoder().embed(self.plain)


class _Match(NamedTuple):
    similarity: float
    run: range
    case: Case
    may_accuse: bool


class Corrections:
    """Immutable, so threads share it freely. Readers never see the `hidden` cases."""

    def __init__(
        self,
        labels: Sequence[str],
        cases: Sequence[Case] = (),
        hidden: Collection[Case] = (),
        previous: Corrections | None = None,
    ) -> None:
        self._labels = labels
        self._hidden = hidden
        known = previous._texts if previous else {}
        self._texts: dict[str, list[_Text]] = {
            case.text: known.get(case.text) or [_Text(w.plain) for w in split_windows(case.text)]
            for case in cases
        }
        # Newest first, so that it wins a tie.
        self._parts = [(case, part) for case in reversed(cases) for part in self._texts[case.text]]
        self._by_stem: defaultdict[str, list[int]] = defaultdict(list)
        for number, (_, part) in enumerate(self._parts):
            for stem in part.wording.stems:
                self._by_stem[stem].append(number)

    def apply(self, window: Window, verdicts: list[Verdict], sure: float) -> list[Verdict]:
        """The verdicts as the cases would have them. `sure` passes at every sensitivity."""
        if not self._parts:
            return verdicts
        decided: set[int] = set()
        matches = sorted(self._matches(window, verdicts), key=lambda match: -match.similarity)
        for similarity, run, case, may_accuse in matches:
            if decided.intersection(run):
                continue
            decided.update(run)
            if case.label == NO_FALLACY:
                # A longer argument that only touches the run is another matter.
                verdicts = [v for v in verdicts if 2 * _common(v, run) <= v.last - v.first]
                continue
            # A looser match renames what the judge found, and makes it no surer.
            strengths = [verdict.probability for verdict in verdicts if _common(verdict, run)]
            if strengths := strengths + [similarity, sure] * may_accuse:
                label = self._labels.index(case.label)
                verdicts = [verdict for verdict in verdicts if not _common(verdict, run)]
                verdicts.append(Verdict(run[0], run[-1], label, max(strengths)))
        return sorted(verdicts)

    def similar(self, run: Window, label: str) -> dict[Case, float]:
        """Cases of that label for a reader to see, with their similarities."""
        if not self._parts:
            return {}
        text = _Text(run.plain)
        return {
            case: float(part.vector @ text.vector)
            for case, part in self._sharing_words(text)
            if case.label == label and case not in self._hidden
        }

    def _sharing_words(self, text: _Text) -> list[tuple[Case, _Text]]:
        shared = Counter(n for stem in text.wording.stems for n in self._by_stem.get(stem, ()))
        shares = {n: shared[n] / (len(self._parts[n][1].wording.stems) + 1) for n in sorted(shared)}
        best = nlargest(_CASES_COMPARED, shares, key=shares.__getitem__)
        return [self._parts[number] for number in best]

    def _matches(self, window: Window, verdicts: list[Verdict]) -> Iterator[_Match]:
        sentences = window.plain
        text_of = cache(lambda run: _Text(sentences[run.start : run.stop]))
        candidates = self._sharing_words(text_of(range(len(sentences))))
        if not verdicts and all(case.label == NO_FALLACY for case, _ in candidates):
            return
        for case, part in candidates:
            runs = _runs_like(part, sentences)
            overlaps = {run: part.wording.overlap(text_of(run).wording) for run in runs}
            for run in nlargest(_RUNS_COMPARED, overlaps, key=overlaps.__getitem__):
                text = text_of(run)
                flagged = any(_common(verdict, run) for verdict in verdicts)
                if _opposed(text, part, case) or not (flagged or overlaps[run] >= _LEAST_OVERLAP):
                    continue
                similarity = float(part.vector @ text.vector)
                may_accuse = similarity >= _TO_ACCUSE and _asserts(sentences, run, text, part)
                if may_accuse or (flagged and similarity >= _TO_OVERRULE):
                    yield _Match(similarity, run, case, may_accuse)


def _runs_like(part: _Text, sentences: Sequence[str]) -> Iterator[range]:
    """Runs of about its length. A much shorter one is a premise without the conclusion."""
    shortest, longest = (ratio * len(part.plain) for ratio in _LENGTH_RATIOS)
    for first in range(len(sentences)):
        length = -1
        for last in range(first, len(sentences))[: part.sentences + _EXTRA_SENTENCES]:
            length += len(sentences[last]) + 1
            if shortest <= length <= longest:
                yield range(first, last + 1)


def _opposed(text: _Text, part: _Text, case: Case) -> bool:
    """A fallacy's denial is no fallacy, and a harmless denial does not clear what it denies."""
    if case.label == NO_FALLACY:
        return part.wording.denies(text.wording) or text.wording.adds_negation(part.wording)
    return text.wording.denies(part.wording) or part.wording.negates(text.wording)


def _asserts(sentences: Sequence[str], run: range, text: _Text, part: _Text) -> bool:
    """Whether the run draws a conclusion if the case does, and no sentence beside it answers it."""
    around = " ".join(sentences[max(run.start - 1, 0) : run.stop + 1])
    return text.wording.infers >= part.wording.infers and rebuts(around) <= part.wording.rebuts


def _common(verdict: Verdict, run: range) -> int:
    return len(range(max(verdict.first, run.start), min(verdict.last + 1, run.stop)))
