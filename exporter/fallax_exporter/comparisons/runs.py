"""Train one variant of a recipe on a small encoder, and ask it in PyTorch."""

import re
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec
import torch
from msgspec.structs import replace

from fallax.analysis.tokens import Floats
from fallax_exporter.training.items import Item
from fallax_exporter.training.loop import Progress
from fallax_exporter.training.recipe import Recipe, Stage
from fallax_exporter.training.run import Run

SMALL_ENCODER = "sentence-transformers/paraphrase-MiniLM-L3-v2"

Ask = Callable[[Sequence[Item]], Floats]


class Variants:
    """Each is a run in a folder of its own, so a comparison resumes where it stopped."""

    def __init__(self, recipe: Recipe, encoder: str, folder: Path, progress: Progress) -> None:
        judge = recipe.judge
        small = Stage(
            encoder=encoder,
            data=judge.data,
            epochs=judge.epochs,
            learning_rate=2e-4,
            batch_tokens=judge.batch_tokens,
            neighbours=judge.neighbours,
        )
        self.recipe = replace(recipe, judge=small, retriever=encoder)
        self._folder, self._progress = folder, progress

    def start(self, name: str, recipe: Recipe) -> Run:
        folder = self._folder / re.sub(r"\W+", "-", f"{name} {recipe.seed}".lower())
        folder.mkdir(parents=True, exist_ok=True)
        (wanted := folder / "wanted.toml").write_bytes(msgspec.toml.encode(_without_none(recipe)))
        return Run.start(wanted, folder)

    def finish(self, run: Run) -> Ask:
        run.train("auto", lambda stage: self._progress)
        network, _, batcher = run.trained("judge")
        # The retriever has been loaded, and its files are the larger part of a run.
        shutil.rmtree(run.folder / "retrieval", ignore_errors=True)
        return torch.inference_mode()(lambda items: batcher.logits(network, items).numpy())


def _without_none(value: object) -> object:
    """TOML has no null."""
    if isinstance(fields := msgspec.to_builtins(value), dict):
        return {name: _without_none(field) for name, field in fields.items() if field is not None}
    return fields
