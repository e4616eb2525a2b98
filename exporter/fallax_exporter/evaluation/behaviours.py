"""Checks of behaviour, on a model-written suite that is never trained on."""

import json
import random
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from fallax_exporter.data.corpus import BEHAVIOUR, read_passages
from fallax_exporter.data.example import FALLACIES, Example, Split
from fallax_exporter.evaluation.metrics import bootstrap
from fallax_exporter.evaluation.public import Reader, Scores


def _with_typo(text: str) -> str:
    words, rng = text.split(" "), random.Random(text)
    at = rng.choice([n for n, word in enumerate(words) if len(word) > 3] or [0])
    words[at] = words[at][0] + words[at][2:0:-1] + words[at][3:]
    return " ".join(words)


_CHANGES: dict[str, Callable[[str], str]] = {
    "a typo": _with_typo,
    "lower case": str.lower,
    "innocent neighbours": lambda text: f"I read this on the train. {text} It rained all day.",
}


def score_behaviour(reader: Reader, name: str, split: Split) -> Scores:
    def verdicts(examples: Sequence[Example]) -> list[str | None]:
        return [verdict.fallacy if verdict else None for verdict in reader.verdicts(examples)]

    def changed(before: Sequence[Example], after: Sequence[Example]) -> list[bool]:
        return [a != b for a, b in zip(verdicts(before), verdicts(after), strict=True)]

    folder = BEHAVIOUR / split
    passages = list(read_passages(folder / "types.jsonl"))
    named = [
        (e.labels[0], v in e.labels) for e, v in zip(passages, verdicts(passages), strict=True)
    ]
    yield "right type found", bootstrap([right for _, right in named])
    for fallacy in FALLACIES:
        yield f"  {fallacy.id}", bootstrap([right for label, right in named if label == fallacy.id])
    for file in ("look_alikes", "rebuttals"):
        sound = list(read_passages(folder / f"{file}.jsonl"))
        yield f"{file} flagged", bootstrap([bool(verdict) for verdict in verdicts(sound)])
    swaps = [json.loads(line) for line in (folder / "swaps.jsonl").read_bytes().splitlines()]
    first, second = ([Example(pair[side]) for pair in swaps] for side in ("first", "second"))
    yield "changed by a swapped group", bootstrap(changed(first, second))
    for description, change in _CHANGES.items():
        altered = [replace(example, text=change(example.text)) for example in passages]
        yield f"changed by {description}", bootstrap(changed(passages, altered))
