"""Model-written text with which a model is trained and calibrated when no public data is there."""

from collections.abc import Iterator
from importlib.resources import files

from fallax.documents.tables import parse_rows
from fallax.schema import NO_FALLACY
from fallax_exporter.data.corpus import CORPUS, corpus
from fallax_exporter.data.example import Example, Split


def clean(split: Split) -> Iterator[Example]:
    """The corpus's passages that hold no fallacy."""
    return (example for example in corpus(split) if not example.labels)


def ordinary(split: Split) -> Iterator[Example]:
    """Prose written apart from the corpus, on which nothing is ever trained."""
    if split == "dev":
        yield from map(Example, (CORPUS / "ordinary.txt").read_text("utf-8").strip().split("\n\n"))


def install_checks(split: Split) -> Iterator[Example]:
    """The examples on which `fallax models install` scores a bundle."""
    if split == "dev":
        table = files("fallax.registry").joinpath("checks/fallacies.tsv").read_text("utf-8")
        for _, cells in parse_rows(table, ("text", "label")):
            yield Example(cells["text"], () if cells["label"] == NO_FALLACY else (cells["label"],))
