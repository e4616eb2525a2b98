"""Which sets are scored, and how."""

from collections.abc import Callable, Iterator, Sequence

from fallax.bundle import Manifest
from fallax.errors import InputError
from fallax_exporter.data.example import Split
from fallax_exporter.evaluation.behaviours import score_behaviour
from fallax_exporter.evaluation.debate import score_debates
from fallax_exporter.evaluation.logic import CLASSES, score_logic
from fallax_exporter.evaluation.metrics import Score
from fallax_exporter.evaluation.public import (
    Reader,
    Scores,
    score_forced_choice,
    score_labelled,
    score_mafalda,
    score_prose,
)

Scorer = Callable[[Reader, str, Split], Scores]

_BOTH: dict[str, list[Scorer]] = {
    "onestop": [score_prose],
    "wikitext2": [score_prose],
    "cocolofa": [score_labelled, score_forced_choice],
    "reddit": [score_labelled],
    "logic": [score_labelled],
    "behaviour": [score_behaviour],
}
_SUITES: dict[Split, dict[str, list[Scorer]]] = {
    "dev": {
        **_BOTH,
        **{name: [score_prose] for name in ("global_voices", "ewt", "ptc", "change_my_view")},
        "reviewed": [score_labelled],
    },
    "test": {
        **_BOTH,
        "pages": [score_prose],
        "microtexts2": [score_labelled],
        "mafalda": [score_mafalda],
    },
}


def evaluate(
    reader: Reader, split: Split, names: Sequence[str]
) -> Iterator[tuple[str, str, Score]]:
    """Yield (set, measure, score) for the named sets, or for all."""
    suite = _suite(reader.analyzer.model.manifest, split)
    if unknown := set(names).difference(suite):
        raise InputError(f"{min(unknown)} is not in the {split} suite: {', '.join(suite)}.")
    for name in names or suite:
        for scorer in suite[name]:
            for measure, score in scorer(reader, name, split):
                yield name, measure, score


def _suite(manifest: Manifest, split: Split) -> dict[str, list[Scorer]]:
    if manifest.speech_context is not None:
        return {"debates": [score_debates]}
    if manifest.labels[1:] == CLASSES:
        names = ["logic13", "logic13_climate"] if split == "test" else ["logic13"]
        return {name: [score_logic] for name in names}
    return _SUITES[split]
