"""What the outputs of a Hugging Face sequence classifier mean."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from transformers import PretrainedConfig

from fallax.analysis.tokens import Floats
from fallax.errors import InputError
from fallax.schema import NO_FALLACY, FallacyType
from fallax_exporter.data.example import FALLACIES
from fallax_exporter.data.naming import Labels


class Meanings(NamedTuple):
    """What the admin says of a classifier's outputs, by their names or numbers."""

    none_label: str | None = None
    names: Mapping[str, str] = {}
    scores: bool = False
    """Whether each output is its own label's score, as in a multi-label or regression head."""


class Classes(NamedTuple):
    outputs: list[str]
    """The id of each of the classifier's outputs."""
    fallacies: list[FallacyType]

    @property
    def has_none(self) -> bool:
        return NO_FALLACY in self.outputs

    def order(self) -> Floats:
        """The matrix that puts "none" first. Without that class, its column is zero."""
        labels = [NO_FALLACY, *(fallacy.id for fallacy in self.fallacies)]
        return np.array([[a == b for b in labels] for a in self.outputs], np.float32)


def read_classes(config: PretrainedConfig, meanings: Meanings) -> Classes:
    if not any(kind.endswith("ForSequenceClassification") for kind in config.architectures or ()):
        raise InputError(
            "This is not a fine-tuned sequence classifier. To train it on your own rows, use "
            "`fallax train FILE --encoder MODEL`."
        )
    kind = "regression" if config.num_labels == 1 else config.problem_type
    if kind in ("regression", "multi_label_classification") and not meanings.scores:
        raise InputError(
            f"This model's head is for {kind.replace('_', ' ')}, and does not choose one class. "
            "If a higher output means more of that output's fallacy, say so with --scores."
        )
    own = [str(config.id2label[number]) for number in range(config.num_labels)]  # type: ignore[index]
    names = list(own)
    for old, new in meanings.names.items():
        names[_place(old, own)] = new
    if meanings.none_label is not None:
        names[_place(meanings.none_label, own)] = NO_FALLACY
    labels, outputs = Labels(FALLACIES), list[str]()
    for original, name in zip(own, names, strict=True):
        if not (label := labels.resolve(name)):
            raise InputError(
                f"The class {name!r} would tell a reader nothing. Name each such class, as in "
                f"--label '{original}=Straw man', or use --none-label for the one with no fallacy."
            )
        if label in outputs:
            raise InputError(
                f"The classes {own[outputs.index(label)]!r} and {original!r} both mean {label!r}. "
                "Give one another name with --label."
            )
        outputs.append(label)
    if outputs == [NO_FALLACY]:
        raise InputError("The model's only output would be none. Name a fallacy with --label.")
    return Classes(outputs, [labels.types[label] for label in outputs if label != NO_FALLACY])


def _place(given: str, own: list[str]) -> int:
    folded, key = [name.strip().casefold() for name in own], given.strip().casefold()
    for keys in (folded, [str(number) for number in range(len(own))]):
        if key in keys:
            return keys.index(key)
    raise InputError(f"The model has no class {given!r}. It has: {', '.join(own)}.")
