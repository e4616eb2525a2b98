"""The steps of training that a task decides. The loop, the run and the exporter do the rest."""

import random
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from tokenizers import Tokenizer

from fallax.analysis.cases import encode_cases
from fallax.analysis.encoder import Encoder
from fallax.analysis.sessions import Part
from fallax.bundle import DataCredit, JudgeForm, write_cases
from fallax.errors import InputError
from fallax.schema import NO_FALLACY, Case, FallacyType
from fallax_exporter.data import catalog
from fallax_exporter.data.corpus import case_base
from fallax_exporter.data.example import Example, Split, taxonomy
from fallax_exporter.data.overlap import HeldOutText
from fallax_exporter.data.reviewed import REVIEWED, reviewed_passages
from fallax_exporter.evaluation.outcomes import Readings
from fallax_exporter.export.calibrate import calibrate
from fallax_exporter.export.graphs import export_encoder
from fallax_exporter.training.augment import augment, innocent_sentences
from fallax_exporter.training.batches import Batcher, CaseLookup
from fallax_exporter.training.encoders import load_pretrained
from fallax_exporter.training.items import Item, to_items
from fallax_exporter.training.network import Head, JoinedHead
from fallax_exporter.training.recipe import Recipe, Stage
from fallax_exporter.training.sampling import usable_items


class Method:
    """Finding fallacies in running text. Other tasks override what they do differently."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe

    @property
    def fallacies(self) -> list[FallacyType]:
        return taxonomy(self.recipe.task).fallacies

    @property
    def details(self) -> dict[str, dict[str, str | None]]:
        return taxonomy(self.recipe.task).details

    @property
    def labels(self) -> list[str]:
        return [NO_FALLACY, *(fallacy.id for fallacy in self.fallacies)]

    @property
    def judge_form(self) -> JudgeForm:
        return "window"

    @cached_property
    def held_out(self) -> HeldOutText:
        return catalog.held_out_text(self.recipe.task, self.recipe.data_sets)

    def examples(self, name: str, split: Split) -> list[Example]:
        return catalog.load(name, split)

    def items(self, example: Example) -> Iterator[Item]:
        return to_items(example)

    def pool(self, name: str) -> list[Item]:
        # What a review says of a window replaces the presumption that it is sound.
        replaced = () if name == REVIEWED else self._reviewed
        items = (item for example in self.examples(name, "train") for item in self.items(example))
        return usable_items((i for i in items if i.sentences not in replaced), self.held_out)

    def notes(self) -> list[str]:
        """What the admin should know about the data before training starts."""
        return []

    def check(self, batcher: Batcher) -> None:
        """Refuse data that the batcher would leave out, where that matters."""

    def vary(
        self, drawn: list[Item], pools: dict[str, list[Item]], rng: random.Random
    ) -> list[Item]:
        innocent = innocent_sentences(pools.values())
        return [augment(item, drawn, innocent, rng) for item in drawn]

    def cases(self) -> list[Case]:
        return [
            case for case in case_base(self.recipe.task) if not self.held_out.overlaps(case.text)
        ]

    def write_retrieval(self, folder: Path) -> None:
        export_encoder(*load_pretrained(self.recipe.retriever), folder / "retriever")
        cases = self.cases()
        write_cases(folder, cases, encode_cases(Encoder(Part(folder / "retriever")), cases))

    def credits(self) -> list[DataCredit]:
        return [catalog.credit(name) for name in self.recipe.data_sets]

    def head(self, width: int, cases: CaseLookup | None) -> Head | JoinedHead:
        outputs = len(self.labels) + sum(map(len, self.details.values()))
        return Head(width, outputs, cases.width if cases else None)

    def batcher(self, tokenizer: Tokenizer, stage: Stage, cases: CaseLookup | None) -> Batcher:
        return Batcher(tokenizer, stage, self.labels, cases)

    def development(self) -> list[Example]:
        """The labelled examples on which an export is checked and its confidence is set."""
        settings = self.recipe.calibration
        return self._development(settings.labelled if settings else self.recipe.data_sets)

    def must_pass_screen(self) -> list[Example]:
        return []

    def calibrate(self, folder: Path) -> Readings:
        """Set the thresholds of the bundle in `folder`. Return what it made of the data."""
        if not (settings := self.recipe.calibration):
            raise InputError("The recipe needs a [calibration] section to be exported.")
        prose = self._development(settings.prose)
        return calibrate(folder, settings, prose, self.development(), self.must_pass_screen())

    @cached_property
    def _reviewed(self) -> set[tuple[str, ...]]:
        passages = reviewed_passages() if REVIEWED in self.recipe.data_sets else ()
        return {item.sentences for _, text in passages for item in self.items(Example(text))}

    def _development(self, names: list[str]) -> list[Example]:
        most = self.recipe.calibration.documents if self.recipe.calibration else None
        return catalog.development(names, most, self.examples)
