"""Turn a reading into the result that a reader sees."""

from bisect import bisect_right

import msgspec

from fallax.analysis.reading import Candidate, Reading
from fallax.analysis.turns import Turn, split_turns
from fallax.analysis.verdicts import confidence
from fallax.bundle import Manifest
from fallax.schema import Finding, Result, SimilarCase


def make_result(manifest: Manifest, text: str, reading: Reading, threshold: float) -> Result:
    turns = [] if manifest.speech_context is None else split_turns(text)
    findings = [
        _finding(manifest, text, c, turns) for c in reading.candidates if c.probability >= threshold
    ]
    mostly_foreign = sum(s.end - s.start for s in reading.foreign) > len(text.strip()) / 2
    return Result(findings, "not_english" if mostly_foreign else None, list(reading.foreign))


def _finding(manifest: Manifest, text: str, candidate: Candidate, turns: list[Turn]) -> Finding:
    turn = bisect_right(turns, candidate.start, key=lambda turn: turn.start)
    speaker = turns[turn - 1].speaker if turn else None
    fallacy = manifest.fallacies[candidate.label - 1]
    return Finding(
        start=candidate.start,
        end=candidate.end,
        quote=text[candidate.start : candidate.end],
        fallacy=fallacy.id,
        name=fallacy.name,
        confidence=confidence(candidate.probability, manifest.calibration),
        explanation=fallacy.explanation,
        question=fallacy.question,
        cases=[
            SimilarCase(**msgspec.structs.asdict(case), similarity=round(similarity, 3))
            for case, similarity in candidate.cases
        ],
        details=({"speaker": speaker} if speaker else {}) | candidate.details,
    )
