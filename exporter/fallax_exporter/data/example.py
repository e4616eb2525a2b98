"""The one shape that every data set is read into."""

from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple

import msgspec

from fallax.schema import FallacyType

Split = Literal["train", "dev", "test"]
Task = Literal["fallacies", "debate", "logic", "thread"]

FALLACIES = msgspec.json.decode(
    files("fallax").joinpath("fallacies.json").read_bytes(), type=list[FallacyType]
)


class Taxonomy(msgspec.Struct, frozen=True):
    fallacies: list[FallacyType]
    details: dict[str, dict[str, str | None]] = {}
    """As in a bundle's manifest."""


class Mark(NamedTuple):
    """What labellers said of one stretch of a text: its category, or any of its details."""

    start: int
    end: int
    says: dict[str, str]


class Example(msgspec.Struct, frozen=True):
    text: str
    labels: tuple[str, ...] = ()
    """The text commits one of these, since a coarse label can cover several. Empty if sound."""
    span: tuple[int, int] | None = None
    context: str = ""
    unchecked: tuple[str, ...] = ()
    """Types that the set's labellers were not looking for, so its "none" does not rule out."""
    marks: tuple[Mark, ...] = ()
    """For a transcript, in place of `labels` and `span`."""
    enrichments: dict[str, str] = {}
    """Other representations of the text, as in a `Case`."""


@cache
def taxonomy(task: Task) -> Taxonomy:
    if task not in ("debate", "logic"):
        return Taxonomy(FALLACIES)
    content = files(__package__).joinpath(f"taxonomies/{task}.json").read_bytes()
    return msgspec.json.decode(content, type=Taxonomy)


@cache
def label_map(data_set: str) -> dict[str, tuple[str, ...]]:
    """A set's own labels, mapped onto ours. A label that is absent has no counterpart."""
    table = files(__package__).joinpath("labels.toml").read_bytes()
    return msgspec.toml.decode(table, type=dict[str, dict[str, tuple[str, ...]]])[data_set]


@cache
def unchecked_by(data_set: str) -> tuple[str, ...]:
    checked = {label for labels in label_map(data_set).values() for label in labels}
    return tuple(fallacy.id for fallacy in FALLACIES if fallacy.id not in checked)
