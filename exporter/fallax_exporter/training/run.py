"""A run: the folder in which a recipe's stages are trained, and from which they are exported."""

import random
import shutil
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

import msgspec
import torch

from fallax.analysis.cases import CaseIndex
from fallax.analysis.encoder import Encoder
from fallax.analysis.sessions import Part
from fallax.bundle import find_bundle, read_cases
from fallax.errors import InputError, SetupError
from fallax_exporter.data.example import Task
from fallax_exporter.data.own import OwnData, is_table
from fallax_exporter.methods.base import Method
from fallax_exporter.methods.debate import DebateMethod
from fallax_exporter.methods.logic import LogicMethod
from fallax_exporter.methods.own import OwnMethod, read_files
from fallax_exporter.methods.stance import StanceMethod
from fallax_exporter.training.augment import disturb, innocent_sentences
from fallax_exporter.training.batches import CaseLookup
from fallax_exporter.training.encoders import load_encoder
from fallax_exporter.training.groups import swap_groups
from fallax_exporter.training.loop import Progress, fit, trained_weights
from fallax_exporter.training.network import Network
from fallax_exporter.training.recipe import PART_OF, read_recipe
from fallax_exporter.training.restore import adapter_weights, restore
from fallax_exporter.training.sampling import epochs
from fallax_exporter.training.teacher import Model, Teacher

_ROWS = "rows.json"
# The odd window of symbols may be left out for its length, but no more.
_FEWEST_FITTING = 0.95
_AFTER_TRAINING = ("polish", "distil", "calibration", "veracity", "licence")
_METHODS: dict[Task, type[Method]] = {
    "fallacies": Method,
    "debate": DebateMethod,
    "logic": LogicMethod,
    "thread": StanceMethod,
}


class Run:
    def __init__(self, folder: Path) -> None:
        if not (folder / "recipe.toml").is_file():
            raise InputError(f"{folder} is not a training run. Make one with `fallax train`.")
        self.folder = folder
        self.recipe = read_recipe(folder / "recipe.toml")
        self.method = _METHODS[self.recipe.task](self.recipe)
        if (rows := folder / _ROWS).exists():
            data = msgspec.json.decode(rows.read_bytes(), type=OwnData)
            self.method = OwnMethod(self.recipe, data)

    @classmethod
    def start(cls, recipe: Path, folder: Path) -> Run:
        """Begin a run in `folder`, or pick up the one that is there."""
        wanted, copy = read_recipe(recipe), folder / "recipe.toml"
        rows, kept = None, folder / _ROWS
        if wanted.base or any(map(is_table, wanted.data_sets)):
            # The run keeps its own copy, so that a later edit cannot move rows between the splits.
            rows = msgspec.json.encode(read_files(wanted, recipe.parent))
        if kept.exists() and not any(p.suffix in (".pt", ".checkpoint") for p in folder.iterdir()):
            # Nothing was learnt yet, as when a row was refused, so the file is free to change.
            shutil.rmtree(folder / "retrieval", ignore_errors=True)
            kept.unlink()
        elif copy.exists():
            begun = read_recipe(copy)
            same = msgspec.structs.replace(
                begun, **{name: getattr(wanted, name) for name in _AFTER_TRAINING}
            )
            if same != wanted:
                raise InputError(f"{folder} holds a run of another recipe. Choose a new --out.")
            if rows and rows != kept.read_bytes():
                raise InputError(f"{folder} holds a run on other rows. Choose a new --out.")
            stale: list[Path] = []
            if begun.polish != wanted.polish:
                stale += folder.glob("polish.*")
            if (begun.polish, begun.distil) != (wanted.polish, wanted.distil):
                stale += folder.glob("distil.*")
            for file in stale:
                file.unlink()
        folder.mkdir(parents=True, exist_ok=True)
        if rows:
            kept.write_bytes(rows)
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
            draft = folder.with_suffix(".partial")
            shutil.rmtree(draft, ignore_errors=True)
            self.method.write_retrieval(draft)
            draft.rename(folder)
        return folder

    def _weights(self, name: str) -> Path:
        return self.folder / f"{name}.pt"

    def _untrained(self, name: str) -> Model:
        stage = self.recipe.stages[name]
        lookup = None
        if stage.neighbours:
            index = CaseIndex(*read_cases(self.retrieval), self.method.labels)
            lookup = CaseLookup(
                Encoder(Part(self.retrieval / "retriever")), index, stage.neighbours
            )
        torch.manual_seed(self.recipe.seed)
        encoder, tokenizer = load_encoder(stage)
        if stage.adapter_from:
            weights = adapter_weights(find_bundle(stage.adapter_from) / "judge")
            encoder.load_state_dict(encoder.state_dict() | weights)
        network = Network(encoder, self.method.head(encoder.config.hidden_size, lookup))
        if self.recipe.base:
            restore(network, find_bundle(self.recipe.base) / PART_OF[name])
        return Model(network, tokenizer, self.method.batcher(tokenizer, stage, lookup))

    def _train_stage(self, name: str, device: str, progress: Progress) -> None:
        stage = self.recipe.stages[name]
        part = PART_OF[name]
        network, _, batcher = self._untrained(name) if name == part else self.trained(part)
        self.method.check(batcher)
        rng = random.Random(self.recipe.seed)
        batches = []
        pools = {data_set: self.method.pool(data_set) for data_set in stage.data}
        screen, judge = (
            Teacher(partial(self.trained, finished), device)
            for finished in ("screen", self.recipe.final_stages["judge"])
        )
        # Only what passes the screen reaches the judge, so that is what it should practise on.
        rank = screen.rank if self.recipe.screen and name != "screen" else None
        innocent = innocent_sentences(pools.values())
        for drawn in epochs(stage, pools, self.method.labels[0], rank, judge.teach, rng):
            items = self.method.vary(drawn, pools, rng)
            if rate := stage.swap_groups:
                items = [swap_groups(item, rng) if rng.random() < rate else item for item in items]
            if stage.consistency:
                items = [item._replace(twin=disturb(item, innocent, rng)) for item in items]
            epoch = list(batcher.batches(items, rng))
            if sum(map(len, epoch)) <= _FEWEST_FITTING * len(items):
                raise InputError(
                    f"Only {sum(map(len, epoch))} of the {name}'s {len(items)} windows fit in "
                    f"{stage.max_tokens} tokens. Raise `max_tokens`, or shorten the context."
                )
            batches += rng.sample(epoch, len(epoch))
        torch.manual_seed(self.recipe.seed)
        checkpoint = self.folder / f"{name}.checkpoint"
        rates: dict[torch.nn.Module, float] = {
            network.encoder: stage.learning_rate,
            network.head: stage.head_learning_rate,
        }
        loss = partial(batcher.loss, network)
        fit(network.to(device), rates, batches, loss, checkpoint, progress)
        torch.save(trained_weights(network), draft := self.folder / f"{name}.partial")
        draft.replace(self._weights(name))
        checkpoint.unlink()
