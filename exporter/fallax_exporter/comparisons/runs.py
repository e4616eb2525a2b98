"""Train one variant of a recipe on a small encoder, and ask it in PyTorch."""

import re
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from msgspec.structs import replace

from fallax.analysis.tokens import Floats
from fallax_exporter.training.items import Item
from fallax_exporter.training.loop import Progress
from fallax_exporter.training.recipe import Recipe, Stage, write_recipe
from fallax_exporter.training.run import Run

SMALL_ENCODER = "sentence-transformers/paraphrase-MiniLM-L3-v2"

_MOST_EPOCHS = 3

Ask = Callable[[Sequence[Item]], Floats]


class Variants:
    """Each is a run in a folder of its own, so a comparison resumes where it stopped."""

    def __init__(self, recipe: Recipe, encoder: str, folder: Path, progress: Progress) -> None:
        judge = recipe.judge
        small = Stage(
            encoder=encoder,
            data=judge.data,
            epochs=min(judge.epochs, _MOST_EPOCHS),
            learning_rate=2.5e-4,
            batch_tokens=judge.batch_tokens,
            neighbours=judge.neighbours,
        )
        self.recipe = replace(recipe, judge=small, polish=None, retriever=encoder)
        self._folder, self._progress = folder, progress

    def start(self, name: str, recipe: Recipe) -> Run:
        folder = self._folder / re.sub(r"\W+", "-", f"{name} {recipe.seed}".lower())
        folder.mkdir(parents=True, exist_ok=True)
        write_recipe(wanted := folder / "wanted.toml", recipe)
        return Run.start(wanted, folder)

    def finish(self, run: Run) -> Ask:
        run.train("auto", lambda stage: self._progress)
        network, _, batcher = run.trained("judge")
        # The retriever has been loaded, and its files are the larger part of a run.
        shutil.rmtree(run.folder / "retrieval", ignore_errors=True)
        return torch.inference_mode()(lambda items: batcher.logits(network, items).numpy())
