"""Make a bundle of a finished run."""

import random
import shutil
from functools import partial
from pathlib import Path
from typing import Any

import torch
from msgspec.structs import replace

from fallax import bundle
from fallax.bundle import BaseManifest, Manifest
from fallax_exporter.data import catalog
from fallax_exporter.export.agreement import check_agreement
from fallax_exporter.export.draft import UNCALIBRATED, Announce, document, drafting, seal
from fallax_exporter.export.graphs import export_encoder, export_head
from fallax_exporter.methods.base import Method
from fallax_exporter.threads.export import add_veracity
from fallax_exporter.training.items import Item
from fallax_exporter.training.run import Run

_AGREEMENT_WINDOWS = 100
_FEWEST_WINDOWS = 30


def export_bundle(
    run: Run, target: Path, announce: Announce, share_weights: bool = False
) -> BaseManifest:
    recipe, method = run.recipe, run.method
    with drafting(target) as folder:
        common = _export_networks(run, folder, announce)
        announce("Setting thresholds on development data")
        readings = None
        if recipe.task == "thread":
            seal(folder, add_veracity(recipe, folder, **common))
        else:
            shutil.copytree(run.retrieval, folder, dirs_exist_ok=True)
            seal(folder, _uncalibrated_manifest(run, common))
            readings = method.calibrate(folder)
        settings = recipe.calibration
        sets = [*settings.labelled, *settings.prose] if settings else recipe.data_sets
        document(folder, readings, sets, announce)
        if share_weights:
            _share_weights(folder)
    return bundle.read_any_manifest(target)


def _export_networks(run: Run, folder: Path, announce: Announce) -> dict[str, Any]:
    """Return the fields that every manifest has."""
    recipe, method = run.recipe, run.method
    items = _agreement_items(method)
    parts = recipe.final_stages
    if recipe.task == "thread":
        parts["stance"] = parts.pop("judge")
    scores: dict[str, float] = {}
    for name, stage in parts.items():
        announce(f"Exporting the {name}, and checking it against PyTorch")
        trained = run.trained(stage)
        export_encoder(trained.network.encoder, trained.tokenizer, folder / name)
        export_head(trained.network.head, folder / name / "head.onnx")
        batcher = trained.batcher
        fitting = list(filter(batcher.fits, items))
        with torch.inference_mode():
            expected = [batcher.logits(trained.network, [item]).numpy() for item in fitting]
        exported = partial(batcher.exported_logits, items=fitting)
        scores |= check_agreement(folder / name, expected, exported, len(method.labels))
    if recipe.licence:
        (folder / "LICENSE").write_text(recipe.licence.strip() + "\n", "utf-8")
    return {
        "name": recipe.name,
        "licence": recipe.licence.strip().partition("\n")[0] if recipe.licence else None,
        "encoders": {name: recipe.stages[stage].encoder for name, stage in parts.items()},
        "data": method.credits(),
        "scores": scores,
        "checksums": {},
    }


def _agreement_items(method: Method) -> list[Item]:
    items = [item for example in method.development() for item in method.items(example)]
    items = random.Random(0).sample(items, min(len(items), _AGREEMENT_WINDOWS))
    prose = catalog.load("ordinary", "dev")[: max(_FEWEST_WINDOWS - len(items), 0)]
    return items + [item for example in prose for item in method.items(example)]


def _uncalibrated_manifest(run: Run, common: dict[str, Any]) -> Manifest:
    recipe, method = run.recipe, run.method
    common["encoders"] |= {"retriever": recipe.retriever}
    return Manifest(
        **common,
        fallacies=method.fallacies,
        details=method.details,
        judge_form=method.judge_form,
        neighbours=recipe.judge.neighbours,
        max_tokens=recipe.judge.max_tokens,
        speech_context=recipe.speech.context if recipe.task == "debate" else None,
        thresholds=UNCALIBRATED,
    )


def _share_weights(folder: Path) -> None:
    manifest, lent = bundle.read_any_manifest(folder), bundle.lendable_files()
    shared = [
        n for n, sum_ in manifest.checksums.items() if n.endswith(".weights") and sum_ in lent
    ]
    for name in shared:
        (folder / name).unlink()
    bundle.write_manifest(folder, replace(manifest, shared=shared))
