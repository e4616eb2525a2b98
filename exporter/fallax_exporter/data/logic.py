"""LOGIC with its own 13 classes, in the split of Sourati et al. (2023), and its enrichments."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import get_args

from fallax.analysis.sentences import plain_form
from fallax_exporter.data.example import Example, Split
from fallax_exporter.data.labelled import read_rows
from fallax_exporter.data.overlap import words_of
from fallax_exporter.data.sources import paths

# The writer of the enrichments was shown the classes, and often names the one that it suspects.
_NAMES_A_LABEL = re.compile(
    r"hominem|populum|bandwagon|appeal(?:s|ing)? to|circular|begg?(?:s|ing) the|equivoca"
    r"|credibility|extension|straw ?m[ae]n|relevance|red herring|causality|false cause|post hoc"
    r"|dilemma|dichotomy|generali[sz]ation|intentional|slippery slope|fallac(?:y|ies) of"
    r"|personal attack|emotional appeal|false choice|either.or|hasty|false analogy",
    re.I,
)
_LONGEST_TEXT = 600
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_CLIMATE_COLUMNS = {
    "counterargument": "counter",
    "goal": "goals",
    "explanation": "explanations",
    "structure": "structure",
}


def logic(split: Split) -> Iterator[Example]:
    for row in read_rows("cbr", f"data_without_augmentation/{split}.csv"):
        yield _example(row, _enrichments().get(words_of(row["text"]), {}))


def climate(split: Split) -> Iterator[Example]:
    """With the paper's own enrichments, since no others cover it."""
    if split == "test":
        for row in read_rows("cbr", "climate_test.csv"):
            yield _example(row, {name: row[column] for name, column in _CLIMATE_COLUMNS.items()})


def opening(text: str) -> str:
    """What the model reads. The few longer texts would take much of the training time."""
    return plain_form(text)[:_LONGEST_TEXT]


def _example(row: dict[str, str], enrichments: dict[str, str]) -> Example:
    unnamed = {
        name: " ".join(s for s in _SENTENCE_END.split(text) if not _NAMES_A_LABEL.search(s)).strip()
        for name, text in enrichments.items()
    }
    return Example(row["text"], (row["label"].replace(" ", "_"),), enrichments=unnamed)


@cache
def _enrichments() -> dict[tuple[str, ...], dict[str, str]]:
    found = {
        words_of(text): {"counterargument": counter, "explanation": explanation, "goal": goal}
        for path in paths("logic_enriched_jeong")
        for text, _, counter, explanation, goal, *_ in json.loads(path.read_bytes())["test"]
    }
    for split in get_args(Split):
        for row in read_rows("logic", f"edu_{split}.csv"):
            enrichments = found.setdefault(words_of(row["source_article"]), {})
            enrichments["structure"] = row["masked_articles"]
    return found
