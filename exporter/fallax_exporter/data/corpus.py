"""The project's own model-written, model-labelled passages and cases."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from fallax.schema import NO_FALLACY, Case
from fallax_exporter.data.example import Example, Split, Task, label_map

CORPUS = Path(__file__).parent.parent / "corpus"
BEHAVIOUR = Path(__file__).parent.parent / "evaluation/behaviour"


class _Passage(msgspec.Struct, forbid_unknown_fields=True):
    label: str
    text: str
    context: str = ""


def read_passages(path: Path) -> Iterator[Example]:
    """Read JSON Lines in which [[double brackets]] mark the fallacy."""
    for passage in msgspec.json.Decoder(_Passage).decode_lines(path.read_bytes()):
        marked = re.search(r"\[\[(.*)\]\]", passage.text, re.DOTALL)
        yield Example(
            text=passage.text.replace("[[", "").replace("]]", ""),
            labels=() if passage.label == NO_FALLACY else (passage.label,),
            span=(marked.start(), marked.start() + len(marked[1])) if marked else None,
            context=passage.context,
        )


def corpus(split: Split, files: str = "passages/*.jsonl") -> Iterator[Example]:
    """For training: no published figure is measured on it."""
    if split == "train":
        for path in sorted(CORPUS.glob(files)):
            yield from read_passages(path)


def corpus_as(task: Task, split: Split) -> Iterator[Example]:
    """The fallacious passages whose type has a counterpart among the task's labels."""
    for example in corpus(split):
        if example.labels and (labels := label_map(f"general_to_{task}").get(example.labels[0])):
            yield msgspec.structs.replace(example, labels=labels)


def behaviour(split: Split) -> Iterator[Example]:
    """The behaviour suite's labelled passages, which were written apart from the corpus."""
    if split != "train":
        for name in ("types", "look_alikes", "rebuttals"):
            yield from read_passages(BEHAVIOUR / split / f"{name}.jsonl")


def case_base(task: Task = "fallacies") -> list[Case]:
    cases = msgspec.json.Decoder(Case).decode_lines((CORPUS / "cases/general.jsonl").read_bytes())
    if task == "fallacies":
        return cases
    labels = label_map(f"general_to_{task}")
    return [
        msgspec.structs.replace(c, label=labels[c.label][0]) for c in cases if c.label in labels
    ]
