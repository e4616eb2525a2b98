"""The report of `fallax check --html`."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fallax.analysis.turns import Turn, split_turns
from fallax.documents.outcome import Results, describe
from fallax.documents.transcript import is_transcript
from fallax.pages import render
from fallax.pages.highlights import Piece, cut
from fallax.pages.speakers import MIN_WORDS, Speaker
from fallax.schema import Finding, ModelInfo, Sensitivity


class _Passage(NamedTuple):
    heading: str | None
    pieces: list[Piece]


class _Reading(NamedTuple):
    source: str
    found: str
    note: str | None
    passages: list[_Passage]
    speakers: list[Speaker]
    places: dict[str, list[tuple[int, int]]]
    """Where each type was found: the passage, and the finding's start."""


def render_report(
    sources: Sequence[tuple[str, Results]], model: ModelInfo, sensitivity: Sensitivity
) -> str:
    readings = [_read(source, results) for source, results in sources]
    speakers = [speaker for reading in readings for speaker in reading.speakers]
    types = sum((speaker.counts for speaker in speakers), Counter[str]())
    rates = [speaker.rate(speaker.counts.total()) for speaker in speakers if speaker.has_rate]
    return render(
        "check.html",
        readings=readings,
        types=[name for name, _ in types.most_common()],
        scale=max(rates, default=0),
        min_words=MIN_WORDS,
        model=model,
        sensitivity=sensitivity,
    )


def _read(source: str, results: Results) -> _Reading:
    by_turn = is_transcript([document for document, _ in results]) or any(
        "speaker" in finding.details for _, result in results for finding in result.findings
    )
    passages: list[_Passage] = []
    speakers: dict[str, Speaker] = {}
    places = defaultdict(list)
    for document, result in results:
        line = f"Line {document.line_at(0)}" if len(results) > 1 else None
        for (name, start, end), findings in _turns(document.text, result.findings, by_turn):
            for finding in findings:
                places[finding.name].append((len(passages), finding.start))
            passages.append(_Passage(name or line, cut(document.text, findings, start, end)))
            if name:
                speaker = speakers.setdefault(name.casefold(), Speaker(name))
                speaker.add(document.readable[start:end], findings)
    ranked = sorted(speakers.values(), key=lambda speaker: -speaker.words)
    return _Reading(source, *describe(results), passages, ranked, places)


def _turns(
    text: str, findings: list[Finding], by_turn: bool
) -> Iterator[tuple[Turn, list[Finding]]]:
    """A finding belongs to the first turn that it reaches into."""
    turns = (by_turn and split_turns(text)) or [Turn(None, 0, len(text))]
    ends = [turn.end for turn in turns[:-1]]
    found: list[list[Finding]] = [[] for _ in turns]
    for finding in findings:
        found[bisect_right(ends, finding.start)].append(finding)
    return zip(turns, found, strict=True)
