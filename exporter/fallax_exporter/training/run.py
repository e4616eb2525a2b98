"""A run: the folder in which a recipe's stages are trained, and from which they are exported."""

import random
import shutil
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import torch
from tokenizers import Tokenizer

from fallax.analysis.cases import CaseIndex, encode_cases
from fallax.analysis.encoder import Encoder
from fallax.bundle import read_cases, write_cases
from fallax.errors import InputError, SetupError
from fallax_exporter.data import catalog
from fallax_exporter.data.corpus import case_base
from fallax_exporter.data.example import LABELS
from fallax_exporter.data.overlap import HeldOutText
from fallax_exporter.export.graphs import export_encoder
from fallax_exporter.training.batches import Batcher, CaseLookup
from fallax_exporter.training.encoders import load_encoder, load_pretrained
from fallax_exporter.training.items import Item
from fallax_exporter.training.loop import Progress, fit
from fallax_exporter.training.network import Network
from fallax_exporter.training.recipe import read_recipe
from fallax_exporter.training.sampling import epochs


class Model(NamedTuple):
    network: Network
    tokenizer: Tokenizer
    batcher: Batcher


class Run:
    def __init__(self, folder: Path) -> None:
        if not (folder / "recipe.toml").is_file():
            raise InputError(f"{folder} is not a training run. Make one with `fallax train`.")
        self.folder = folder
        self.recipe = read_recipe(folder / "recipe.toml")

    @classmethod
    def start(cls, recipe: Path, folder: Path) -> "Run":
        """Begin a run in `folder`, or pick up the one that is there."""
        wanted, copy = read_recipe(recipe), folder / "recipe.toml"
        if copy.exists():
            begun = read_recipe(copy)
            same = msgspec.structs.replace(
                begun, calibration=wanted.calibration, polish=wanted.polish
            )
            if same != wanted:
                raise InputError(f"{folder} holds a run of another recipe. Choose a new folder.")
            if begun.polish != wanted.polish:
                for stale in folder.glob("polish.*"):
                    stale.unlink()
        folder.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(recipe.read_bytes())
        return cls(folder)

    def train(self, device: str, progress: Callable[[str], Progress]) -> None:
        # Vanishing gradients otherwise halve a CPU's speed. Threads inherit this when they start.
        torch.set_flush_denormal(True)
        if device == "auto":
            device = "cuda" if torch.cuda.is_available() else "cpu"
        if device == "cuda" and not torch.cuda.is_available():
            raise SetupError("CUDA was asked for, but PyTorch finds no GPU.")
        for name in self.recipe.stages:
            if not self._weights(name).exists():
                self._train_stage(name, device, progress(name))

    def trained(self, name: str) -> Model:
        if not self._weights(name).exists():
            raise InputError(
                f"The {name} in {self.folder} is unfinished. Run `fallax train` again."
            )
        model = self._untrained(name)
        model.network.load_state_dict(torch.load(self._weights(name), "cpu"), strict=False)
        model.network.eval()
        return model

    @cached_property
    def retrieval(self) -> Path:
        """The retriever and its cases, exported first so that training sees what serving will."""
        folder = self.folder / "retrieval"
        if not folder.exists():
            partial = folder.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            export_encoder(*load_pretrained(self.recipe.retriever), partial / "retriever")
            cases = [case for case in case_base() if not self._held_out.overlaps(case.text)]
            write_cases(partial, cases, encode_cases(Encoder(partial / "retriever"), cases))
            partial.rename(folder)
        return folder

    @cached_property
    def _held_out(self) -> HeldOutText:
        return catalog.held_out_text(self.recipe.data_sets)

    def _weights(self, name: str) -> Path:
        return self.folder / f"{name}.pt"

    def _untrained(self, name: str) -> Model:
        stage = self.recipe.stages[name]
        lookup, case_width = None, None
        if stage.neighbours:
            index = CaseIndex(*read_cases(self.retrieval), LABELS)
            lookup = CaseLookup(Encoder(self.retrieval / "retriever"), index, stage.neighbours)
            case_width = index.vectors.shape[-1]
        torch.manual_seed(self.recipe.seed)
        encoder, tokenizer = load_encoder(stage)
        network = Network(encoder, len(LABELS), case_width)
        return Model(network, tokenizer, Batcher(tokenizer, lookup, stage.batch_tokens))

    def _train_stage(self, name: str, device: str, progress: Progress) -> None:
        stage = self.recipe.stages[name]
        network, _, batcher = self.trained("judge") if name == "polish" else self._untrained(name)
        rng = random.Random(self.recipe.seed)
        batches = []
        for items in epochs(stage, self._held_out, None if name == "screen" else self._rank, rng):
            epoch = list(batcher.batches(items, rng))
            batches += rng.sample(epoch, len(epoch))
        torch.manual_seed(self.recipe.seed)
        checkpoint = self.folder / f"{name}.checkpoint"
        fit(network.to(device), stage, batcher, batches, checkpoint, progress)
        torch.save(network.trained_weights(), partial := self.folder / f"{name}.partial")
        partial.replace(self._weights(name))
        checkpoint.unlink()

    @torch.inference_mode()
    def _rank(self, items: Sequence[Item]) -> list[Item]:
        """Only what passes the screen reaches the judge, so that is what it should practise on."""
        network, _, batcher = self.trained("screen")
        ordered, soundness = [], []
        for batch in batcher.batches(items, random.Random(0)):
            sound = batcher.logits(network, batch).softmax(-1)[:, 0]
            ordered += batch
            soundness += [
                s.min().item() for s in torch.split(sound, [len(i.sentences) for i in batch])
            ]
        return [ordered[number] for number in np.argsort(soundness, kind="stable")]
