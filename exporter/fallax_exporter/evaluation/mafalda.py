"""MAFALDA's span F1 at level 2 (Helwe et al., 2024), as its released evaluator computes it.

That evaluator counts each unlabelled gap as a gold span that cannot be matched, and each run of
sentences called sound as a prediction that earns nothing. Both are kept, to stay comparable.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import Any, NamedTuple

from fallax.schema import Finding
from fallax_exporter.data.example import label_map

NOTHING = "nothing"


class Marked(NamedTuple):
    start: int
    end: int
    labels: set[str]


def label_sentences(sentences: Sequence[str], findings: Sequence[Finding]) -> list[set[str]]:
    """The labels of MAFALDA's own sentences, from findings in `" ".join(sentences)`."""
    names = {ours: theirs for theirs, (ours,) in label_map("mafalda").items()}
    labelled = []
    for start, end in _bounds(sentences):
        covering = [
            finding
            for finding in findings
            if min(end, finding.end) - max(start, finding.start)
            > min(end - start, finding.end - finding.start) / 2
        ]
        labelled.append({names.get(f.fallacy, "unknown") for f in covering} or {NOTHING})
    return labelled


def span_f1(record: dict[str, Any], sentences: Sequence[str], labels: list[set[str]]) -> float:
    gold, predicted = list(_gold(record)), list(_predicted(sentences, labels))
    precision = sum(_best_cover(p, gold) for p in predicted if NOTHING not in p.labels)
    precision /= len(predicted)
    required = [span for span in gold if NOTHING not in span.labels]
    recall = sum(_best_cover(g, predicted) for g in required) / len(required) if required else 1
    return 2 * precision * recall / (precision + recall) if precision else 0.0


def _bounds(sentences: Sequence[str]) -> list[tuple[int, int]]:
    starts = accumulate((len(sentence) + 1 for sentence in sentences), initial=0)
    return [(start, start + len(text)) for start, text in zip(starts, sentences, strict=False)]


def _gold(record: dict[str, Any]) -> Iterator[Marked]:
    spans: dict[tuple[int, int], set[str]] = {}
    for start, end, label in record["labels"]:
        if label.lower() != "to clean":
            spans.setdefault((start, end), set()).add(label.lower())
    covered = 0
    for (start, end), labels in spans.items():
        if covered < start:
            yield Marked(covered, start - 1, set())
        yield Marked(start, end, labels)
        covered = max(covered, end + 1)
    if covered < len(record["text"]):
        yield Marked(covered, len(record["text"]), set())


def _predicted(sentences: Sequence[str], labels: list[set[str]]) -> Iterator[Marked]:
    bounds = _bounds(sentences)
    for label in set().union(*labels):
        carrying = [label in sentence for sentence in labels]
        for carries, group in groupby(range(len(labels)), carrying.__getitem__):
            if carries:
                run = list(group)
                yield Marked(bounds[run[0]][0], bounds[run[-1]][1], {label})


def _best_cover(span: Marked, others: Sequence[Marked]) -> float:
    shared = (
        min(span.end, o.end) - max(span.start, o.start) for o in others if o.labels & span.labels
    )
    return max([0, *shared]) / max(span.end - span.start, 1)
