"""Make a bundle of a finished run."""

import random
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from fallax import bundle
from fallax.bundle import DataCredit, Manifest, Thresholds
from fallax.errors import InputError
from fallax.schema import SENSITIVITIES
from fallax_exporter.data.catalog import DATA_SETS
from fallax_exporter.data.example import FALLACIES
from fallax_exporter.data.sources import SOURCES
from fallax_exporter.export.agreement import check_agreement
from fallax_exporter.export.calibrate import LOWEST_THRESHOLD, calibrate, development_examples
from fallax_exporter.export.graphs import export_encoder, export_head
from fallax_exporter.training.items import to_items
from fallax_exporter.training.recipe import Recipe
from fallax_exporter.training.run import Run

_AGREEMENT_WINDOWS = 150


def export_bundle(run: Run, target: Path, announce: Callable[[str], None]) -> Manifest:
    """`target` appears whole or not at all."""
    if target.exists():
        raise InputError(f"{target} already exists. Remove it, or choose another folder.")
    calibration = run.recipe.calibration
    examples = development_examples(calibration.labelled, calibration)
    items = [item for example in examples for item in to_items(example)]
    items = random.Random(0).sample(items, min(len(items), _AGREEMENT_WINDOWS))
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        folder = shutil.copytree(run.retrieval, Path(scratch) / "bundle")
        scores: dict[str, float] = {}
        for name in ("screen", "judge"):
            announce(f"Exporting the {name}, and checking it against PyTorch")
            trained = run.trained("polish" if name == "judge" and run.recipe.polish else name)
            export_encoder(trained.network.encoder, trained.tokenizer, folder / name)
            export_head(trained.network.head, folder / name / "head.onnx")
            scores |= check_agreement(trained, folder / name, items)
        bundle.write_manifest(folder, _uncalibrated_manifest(run.recipe, folder, scores))
        announce("Setting thresholds on development data")
        calibrate(folder, calibration)
        folder.rename(target)
    return bundle.read_manifest(target)


def _uncalibrated_manifest(recipe: Recipe, folder: Path, scores: dict[str, float]) -> Manifest:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return Manifest(
        name=recipe.name,
        fallacies=FALLACIES,
        neighbours=recipe.judge.neighbours,
        thresholds=Thresholds(0, dict.fromkeys(SENSITIVITIES, LOWEST_THRESHOLD)),
        encoders={
            "screen": recipe.screen.encoder,
            "judge": recipe.judge.encoder,
            "retriever": recipe.retriever,
        },
        data=[_credit(name) for name in recipe.data_sets],
        scores=scores,
        checksums={path.relative_to(folder).as_posix(): bundle.checksum(path) for path in files},
    )


def _credit(name: str) -> DataCredit:
    if source := DATA_SETS[name].source:
        return DataCredit(name, SOURCES[source].credit, SOURCES[source].licence)
    return DataCredit(name, "Fallax; model-written and model-labelled", "MIT")
