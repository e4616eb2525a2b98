"""The one shape that every data set is read into."""

from functools import cache
from importlib.resources import files
from typing import Literal

import msgspec

from fallax.schema import NO_FALLACY, FallacyType

Split = Literal["train", "dev", "test"]

FALLACIES = msgspec.json.decode(
    files("fallax").joinpath("fallacies.json").read_bytes(), type=list[FallacyType]
)
LABELS = [NO_FALLACY, *(fallacy.id for fallacy in FALLACIES)]


class Example(msgspec.Struct, frozen=True):
    text: str
    labels: tuple[str, ...] = ()
    """The text commits one of these, since a coarse label can cover several. Empty if sound."""
    span: tuple[int, int] | None = None
    context: str = ""
    unchecked: tuple[str, ...] = ()
    """Types that the set's labellers were not looking for, so its "none" does not rule out."""


@cache
def label_map(data_set: str) -> dict[str, tuple[str, ...]]:
    """A set's own labels, mapped onto ours. A label that is absent has no counterpart."""
    table = files(__package__).joinpath("labels.toml").read_bytes()
    return msgspec.toml.decode(table, type=dict[str, dict[str, tuple[str, ...]]])[data_set]


@cache
def unchecked_by(data_set: str) -> tuple[str, ...]:
    checked = {label for labels in label_map(data_set).values() for label in labels}
    return tuple(fallacy.id for fallacy in FALLACIES if fallacy.id not in checked)
