"""Finding fallacies as an admin's own rows label them, alone or on top of a shipped model."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from fallax import bundle
from fallax.analysis.windows import split_windows
from fallax.bundle import DataCredit, Manifest
from fallax.errors import InputError
from fallax.schema import Case, FallacyType
from fallax_exporter.data import catalog
from fallax_exporter.data.example import FALLACIES, Example, Split
from fallax_exporter.data.naming import public_name
from fallax_exporter.data.overlap import HeldOutText
from fallax_exporter.data.own import (
    OwnData,
    OwnRow,
    development_rows,
    is_table,
    name_lines,
    read_own,
    require_enough,
)
from fallax_exporter.export.retrieval import borrow_retrieval, shipped_cases, shipped_retriever
from fallax_exporter.methods.base import Method
from fallax_exporter.training.batches import Batcher
from fallax_exporter.training.items import Item, to_items
from fallax_exporter.training.recipe import Recipe

# A label with fewer windows than this is repeated in each epoch, up to a limit.
_ENOUGH_WINDOWS = 60
_MOST_REPEATS = 3


def read_files(recipe: Recipe, folder: Path) -> OwnData:
    """The files that a recipe in `folder` names as data."""
    files = {name: folder / name for name in recipe.data_sets if is_table(name)}
    if recipe.task != "fallacies":
        raise InputError('Files of your own, and `base`, need the task "fallacies".')
    if recipe.base:
        _check_base(recipe, bundle.read_manifest(bundle.find_bundle(recipe.base)))
    labelled = recipe.calibration.labelled if recipe.calibration else []
    if untrained := [name for name in labelled if is_table(name) and name not in files]:
        raise InputError(
            f"{untrained[0]} is under [calibration], but nothing trains on it. "
            "To score a model on it, use `fallax evaluate --data`."
        )
    data = read_own(files, FALLACIES, recipe.rows.encoding)
    require_enough(data, [fallacy.id for fallacy in _other_types(recipe)])
    return data


def _check_base(recipe: Recipe, base: Manifest) -> None:
    if base.details or base.judge_form != "window":
        raise InputError(
            f"Training cannot go on from {base.name}, which is not built like general."
        )
    for part, stage in (("screen", recipe.screen), ("judge", recipe.judge)):
        if stage and public_name(stage.encoder) != base.encoders.get(part):
            raise InputError(f"The recipe's {part} does not have the encoder of {base.name}'s.")


def _other_types(recipe: Recipe) -> list[FallacyType]:
    """The types that the model has from its base, or from sets that are not the admin's."""
    if recipe.base:
        return bundle.read_manifest(bundle.find_bundle(recipe.base)).fallacies
    sets = (catalog.load(name, "train") for name in recipe.data_sets if not is_table(name))
    labels = {label for examples in sets for example in examples for label in example.labels}
    return [fallacy for fallacy in FALLACIES if fallacy.id in labels]


class OwnMethod(Method):
    def __init__(self, recipe: Recipe, data: OwnData) -> None:
        super().__init__(recipe)
        self._data = data
        self._held = development_rows(data, recipe.seed)
        # A base's types keep their places, which its head has learnt.
        self._types = {fallacy.id: fallacy for fallacy in (*_other_types(recipe), *data.fallacies)}

    @property
    def fallacies(self) -> list[FallacyType]:
        return list(self._types.values())

    @cached_property
    def held_out(self) -> HeldOutText:
        texts = (row.case.text for row in self._held)
        return catalog.held_out_text(self.recipe.task, self.recipe.data_sets, texts)

    def examples(self, name: str, split: Split) -> list[Example]:
        if name not in self._data.files:
            return super().examples(name, split)
        return [row.example for row in self._rows(name, split)]

    def pool(self, name: str) -> list[Item]:
        if name not in self._data.files:
            return super().pool(name)
        items = [item for example in self.examples(name, "train") for item in _items(example)]
        counts = Counter(item.labels for item in items)
        return [
            item
            for item in items
            for _ in range(min(math.ceil(_ENOUGH_WINDOWS / counts[item.labels]), _MOST_REPEATS))
        ]

    def check(self, batcher: Batcher) -> None:
        for name in self._data.files:
            rows = self._rows(name, "train")
            if lines := [r.line for r in rows if not all(map(batcher.fits, _items(r.example)))]:
                raise InputError(
                    f"{name}: too many tokens for the encoder to read at once, on "
                    f"{name_lines(lines)}. Shorten the text, or remove its runs of symbols."
                )

    def notes(self) -> list[str]:
        notes = list(self._data.notes)
        for name in self._data.files:
            rows = self._rows(name, "train")
            if lines := [r.line for r in rows if r.example.labels and not any(to_items(r.example))]:
                notes.append(
                    f"{Path(name).name}: too long to read whole, so each part gets the label: "
                    f"{name_lines(lines)}. Shorter rows teach more."
                )
        held = Counter(row.case.label for row in self._held)
        known = {fallacy.id for fallacy in FALLACIES}
        for label, count in sorted(Counter(row.case.label for row in self._data.rows).items()):
            new = " (new)" if label in self._types and label not in known else ""
            notes.append(f"{label}{new}: {count - held[label]} to train on, {held[label]} held out")
        return notes

    def cases(self) -> list[Case]:
        """The admin's rows stay out of the bundle, unless they are to be shown."""
        shipped = shipped_cases()
        rows = [row for name in self._data.files for row in self._rows(name, "train")]
        shown = [r.case for r in rows if (r.shown or self.recipe.rows.show) and r.example.labels]
        kept = [c for c in shipped if c.label in self.labels and not self.held_out.overlaps(c.text)]
        return list(dict.fromkeys(kept + shown))

    def write_retrieval(self, folder: Path) -> None:
        if self.recipe.retriever == shipped_retriever():
            borrow_retrieval(folder, self.cases())
        else:
            super().write_retrieval(folder)

    def credits(self) -> list[DataCredit]:
        base = self.recipe.base
        credits = bundle.read_manifest(bundle.find_bundle(base)).data if base else []
        credits += [catalog.credit(name) for name in self.recipe.data_sets if not is_table(name)]
        if count := len(self._data.rows):
            credits.append(
                DataCredit("own", f"{count:,} rows from the model's maker", "none stated")
            )
        return list(dict.fromkeys(credits))

    def must_pass_screen(self) -> list[Example]:
        return [row.example for row in self._data.rows if row in self._held and row.example.labels]

    def _rows(self, name: str, split: Split) -> list[OwnRow]:
        return [
            row
            for row in self._data.files[name]
            if split == ("dev" if row in self._held else "train")
        ]


def _items(example: Example) -> Iterator[Item]:
    """As `to_items`, but a fallacious text that is too long to read whole is read in parts."""
    items = list(to_items(example))
    yield from items
    if not items:
        for window in split_windows(example.text, example.context):
            suspects = tuple(range(len(window.sentences)))
            yield Item(window.plain, window.context, example.labels, suspects, False, ())
