"""Scores on the annotated debates."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from fallax.analysis.model import Judgement
from fallax.analysis.verdicts import name_details
from fallax.analysis.windows import Window
from fallax_exporter.data import catalog
from fallax_exporter.data.example import Example, Mark, Split, taxonomy
from fallax_exporter.evaluation.metrics import bootstrap, f1, macro_f1
from fallax_exporter.evaluation.outcomes import marked_sentences, snippets
from fallax_exporter.evaluation.public import Reader, Scores
from fallax_exporter.training.items import overlaps


def score_debates(reader: Reader, name: str, split: Split) -> Scores:
    analyzer, examples = reader.analyzer, catalog.load(name, split)
    rows = []
    for example, findings in zip(examples, reader.findings(examples), strict=True):
        for sentence, labels in marked_sentences(example):
            rows.append((bool(labels), any(f.start <= sentence.start < f.end for f in findings)))
    yield "sentence detection F1", bootstrap(rows, f1)
    yield "sentence precision", bootstrap([marked for marked, said in rows if said])
    yield "sentence recall", bootstrap([said for marked, said in rows if marked])
    named = name_snippets(examples, lambda e: analyzer.windows(e.text), analyzer.model.judge)
    yield from score_snippets(list(named))


def name_snippets(
    examples: Sequence[Example],
    windows: Callable[[Example], Iterable[Window]],
    judge: Callable[[Window], Judgement],
) -> Iterator[tuple[dict[str, str], dict[str, str]]]:
    """As papers report it: the model is told where a fallacy is. Yield gold, then its answer."""
    names = taxonomy("debate")
    for example in examples:
        rows: dict[int, list[Judgement]] = {}
        marks = snippets(example)
        for window in windows(example):
            inside = {
                number: [n for n, s in enumerate(window.sentences) if overlaps(s, m.start, m.end)]
                for number, m in enumerate(marks)
            }
            if any(inside.values()):
                judgement = judge(window)
                for number, sentences in inside.items():
                    found = rows.setdefault(number, [])
                    found += (Judgement(*(table[n] for table in judgement)) for n in sentences)
        for number, mark in enumerate(marks):
            if not rows.get(number):
                yield mark.says, {}
                continue
            probabilities, details = (
                np.mean(table, 0) for table in zip(*rows[number], strict=True)
            )
            category = names.fallacies[probabilities[1:].argmax()].id
            gold = _component(example, mark) | mark.says
            yield gold, {"category": category} | name_details(details, names.details, category)


def _component(example: Example, snippet: Mark) -> dict[str, str]:
    shared = {
        min(mark.end, snippet.end) - max(mark.start, snippet.start): mark.says
        for mark in example.marks
        if "component" in mark.says
    }
    return shared[max(shared)] if max(shared, default=0) > 0 else {}


def score_snippets(named: Sequence[tuple[dict[str, str], dict[str, str]]]) -> Scores:
    for name in ("category", "subcategory", "component", "relation"):
        pairs = [(gold[name], said.get(name, "")) for gold, said in named if name in gold]
        if pairs:
            values, numbers = np.unique(pairs, return_inverse=True)
            rows = numbers.reshape(-1, 2)
            yield f"{name} macro-F1", bootstrap(rows.tolist(), macro_f1)
            for number in np.unique(rows[:, 0]) if "category" in name else ():
                count = (rows[:, 0] == number).sum()
                yield f"  {values[number]} ({count})", bootstrap((rows == number).tolist(), f1)
