"""A recipe: the TOML file that says what to train, on what."""

from pathlib import Path
from typing import Annotated

import msgspec

from fallax.errors import InputError
from fallax.schema import Sensitivity

RECIPES = Path(__file__).parent.parent / "recipes"

Positive = Annotated[int, msgspec.Meta(gt=0)]


class Draw(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How much of one data set an epoch reads."""

    windows: Positive | None = None
    """Drawn afresh each epoch. All of them if unset."""
    hardest: bool = False
    """Draw the windows that the screen finds most suspicious. For the judge."""
    weight: float = 1.0


class Stage(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    encoder: str
    data: dict[str, Draw]
    epochs: Positive
    learning_rate: float
    head_learning_rate: float = 1e-3
    batch_tokens: Positive = 1024
    layers: Positive | None = None
    """Keep only this many of the lowest layers."""
    vocabulary: Positive | None = None
    """Keep only this many lower-case pieces of a unigram vocabulary, the commonest first."""
    relative_span: Positive | None = None
    """For DeBERTa: tell apart distances up to this many tokens."""
    lora_rank: Positive | None = None
    """Train a LoRA adapter on a frozen encoder. Unset, the layers themselves are trained."""
    frozen_layers: int = 0
    neighbours: int = 0
    """How many retrieved cases the attention adapter reads."""


class Polish(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One more short epoch for the judge. Changing it does not repeat the long training."""

    data: dict[str, Draw]
    learning_rate: float


class Calibration(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    prose: list[str]
    labelled: list[str]
    false_alarms: dict[Sensitivity, float]
    """Findings per 1,000 words of development prose."""
    screen_share: float
    """The share of development prose that the screen passes to the judge."""
    documents: Positive | None = None
    """Read at most this many documents of each set."""


class Recipe(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    seed: int
    retriever: str
    screen: Stage
    judge: Stage
    calibration: Calibration
    polish: Polish | None = None

    @property
    def stages(self) -> dict[str, Stage]:
        stages = {"screen": self.screen, "judge": self.judge}
        if self.polish:
            rate = self.polish.learning_rate
            stages["polish"] = msgspec.structs.replace(
                self.judge,
                data=self.polish.data,
                epochs=1,
                learning_rate=rate,
                head_learning_rate=rate,
            )
        return stages

    @property
    def data_sets(self) -> list[str]:
        return list({name: None for stage in self.stages.values() for name in stage.data})


def find_recipe(name: str) -> Path:
    """`name` is a TOML file, or one of the shipped recipes."""
    for path in (Path(name), RECIPES / f"{name}.toml"):
        if path.is_file():
            return path
    shipped = ", ".join(sorted(path.stem for path in RECIPES.glob("*.toml")))
    raise InputError(f"{name} is neither a file nor a shipped recipe ({shipped}).")


def read_recipe(path: Path) -> Recipe:
    try:
        return msgspec.toml.decode(path.read_text("utf-8-sig"), type=Recipe)
    except (OSError, UnicodeDecodeError, msgspec.DecodeError) as error:
        raise InputError(f"Could not read the recipe {path}: {error}") from error
