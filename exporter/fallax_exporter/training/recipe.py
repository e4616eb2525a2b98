"""A recipe: the TOML file that says what to train, on what."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from fallax.analysis.sessions import MAX_TOKENS
from fallax.bundle import Feature
from fallax.errors import InputError
from fallax.schema import Sensitivity
from fallax_exporter.data.example import Task

RECIPES = Path(__file__).parent.parent / "recipes"

PART_OF = {"screen": "screen", "judge": "judge", "polish": "judge", "distil": "screen"}

Positive = Annotated[int, msgspec.Meta(gt=0)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Draw(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How much of one data set an epoch reads."""

    windows: Positive | None = None
    """Drawn afresh each epoch. All of them if unset."""
    labels: dict[str, Positive] = {}
    """Draw this many windows of each label instead, to balance them."""
    hardest: bool = False
    """Draw the windows that the screen finds most suspicious. For the stages after it."""
    taught: bool = False
    """Ask the judge about each window, and learn its answer beside the label. For `distil`."""
    weight: float = 1.0


class Stage(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    encoder: str
    data: dict[str, Draw]
    epochs: Positive
    learning_rate: float
    head_learning_rate: float = 1e-3
    batch_tokens: Positive = 1024
    max_tokens: Positive = MAX_TOKENS
    """The longest input that the encoder reads at once."""
    layers: Positive | None = None
    """Keep only this many of the lowest layers."""
    vocabulary: Positive | None = None
    """Keep only this many lower-case pieces of a unigram vocabulary, the commonest first."""
    relative_span: Positive | None = None
    """For DeBERTa: tell apart distances up to this many tokens."""
    lora_rank: Positive | None = None
    """Train a LoRA adapter on a frozen encoder. Unset, the layers themselves are trained."""
    adapter_from: str | None = None
    """Start from the LoRA adapter of this bundle's judge, which has the same encoder."""
    frozen_layers: int = 0
    neighbours: int = 0
    """How many retrieved cases the attention adapter reads."""
    swap_groups: Share = 0.0
    """How often the parties, nations, religions and genders in a window are swapped for others."""
    consistency: Annotated[float, msgspec.Meta(ge=0)] = 0.0
    """Also read a disturbed copy of each window, and weigh their disagreement by this."""


class Polish(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """More training for a finished stage. Changing it does not repeat the long training."""

    data: dict[str, Draw]
    learning_rate: float
    epochs: Positive = 1
    swap_groups: Share = 0.0
    consistency: Annotated[float, msgspec.Meta(ge=0)] = 0.0

    def after(self, stage: Stage) -> Stage:
        changes = msgspec.structs.asdict(self)
        return msgspec.structs.replace(stage, **changes, head_learning_rate=self.learning_rate)


class Calibration(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    prose: list[str]
    labelled: list[str]
    false_alarms: dict[Sensitivity, float]
    """Findings per 1,000 words of development prose."""
    screen_share: float = 1.0
    """The share of development prose that the screen passes to the judge."""
    screen_weight: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0.0
    """The screen's part in the logits of a window that is judged."""
    documents: Positive | None = None
    """Read at most this many documents of each public set."""
    lowest: dict[Sensitivity, float] = {}
    """Thresholds go no lower, since a little prose cannot show that low ones are safe."""


class Rows(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """For data that is a CSV or JSON Lines file, named by its path from the recipe's folder."""

    encoding: str | None = None
    show: bool = False
    """Put the fallacious training rows in the bundle as cases, which readers see."""


class Speech(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """For the task "debate"."""

    context: Annotated[int, msgspec.Meta(ge=0)] = 300
    """The characters read before each window. With none, each sentence is read alone."""
    losses: tuple[Literal["snippet", "context", "component", "relation"], ...] = (
        "snippet",
        "context",
        "component",
        "relation",
    )
    weights: dict[str, float] = {}
    """How much a sentence of each label counts, if not 1."""


class Cases(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """For the task "logic". The judge's `neighbours` is the paper's k."""

    representation: Literal["text", "counterargument", "goal", "explanation", "structure"] = "text"
    share: Annotated[float, msgspec.Meta(gt=0, le=1)] = 1.0
    """How much of the training set is the case base."""
    dropout: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0.0
    """How often a text is trained on without its cases, which takes a third of the time."""
    balance: Literal["synonyms", "back-translation"] | None = None
    """Add varied copies until every class is as large as the largest."""


class Veracity(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """For the task "thread". It is trained at export, so changing it needs only a new export."""

    scheme: str = "deny,rebut,undermine"
    features: tuple[Feature, ...] = ("acceptance",)
    text_width: Annotated[int, msgspec.Meta(ge=0)] = 16
    """How many principal components of each post's text vector are read."""
    pooling: Literal["mean", "max", "sum", "claim"] = "mean"
    blocks: Annotated[int, msgspec.Meta(ge=0)] = 6
    width: Positive = 16
    dropout: float = 0.3
    steps: Positive = 80
    learning_rate: float = 1e-2
    folds: Annotated[int, msgspec.Meta(ge=2)] = 4
    threads: Positive | None = None
    """Read at most this many threads of each split."""


class Recipe(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    seed: int
    judge: Stage
    task: Task = "fallacies"
    retriever: str = "sentence-transformers/all-MiniLM-L6-v2"
    screen: Stage | None = None
    """Without one, the judge reads everything."""
    calibration: Calibration | None = None
    polish: Polish | None = None
    """More training for the judge."""
    distil: Polish | None = None
    """For the screen, with the finished judge as a teacher."""
    base: str | None = None
    """Start from the trained weights and the labels of this bundle, which has the same stages."""
    rows: Rows = Rows()
    speech: Speech = Speech()
    cases: Cases = Cases()
    veracity: Veracity = Veracity()
    licence: str | None = None
    """The bundle's terms, where its data sets any. The first line names them."""

    def __post_init__(self) -> None:
        for name, stage in self.stages.items():
            if name != "distil" and any(draw.taught for draw in stage.data.values()):
                raise ValueError(f"`taught` belongs in [distil], not in [{name}]")

    @property
    def stages(self) -> dict[str, Stage]:
        stages = ({"screen": self.screen} if self.screen else {}) | {"judge": self.judge}
        if self.polish:
            stages["polish"] = self.polish.after(self.judge)
        if self.screen and self.distil:
            stages["distil"] = self.distil.after(self.screen)
        return stages

    @property
    def final_stages(self) -> dict[str, str]:
        """For each part, the stage whose weights are exported."""
        return {PART_OF[name]: name for name in self.stages}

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


def write_recipe(path: Path, recipe: Recipe) -> None:
    path.write_bytes(msgspec.toml.encode(_changed_fields(recipe)))


def _changed_fields(value: Any) -> Any:
    """Plain data, less every field that has its default. TOML has no null."""
    if isinstance(value, msgspec.Struct):
        value = {
            field.name: getattr(value, field.name)
            for field in msgspec.structs.fields(value)
            if getattr(value, field.name)
            != (field.default_factory() if callable(field.default_factory) else field.default)
        }
    return {k: _changed_fields(v) for k, v in value.items()} if isinstance(value, dict) else value


def read_recipe(path: Path) -> Recipe:
    try:
        return msgspec.toml.decode(path.read_text("utf-8-sig"), type=Recipe)
    except (OSError, UnicodeDecodeError, msgspec.DecodeError) as error:
        raise InputError(f"Could not read the recipe {path}: {error}") from error
