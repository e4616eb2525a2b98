"""Make a bundle of a finished run."""

import random
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from fallax import bundle
from fallax.bundle import AnyManifest, BaseManifest, DataCredit, Manifest, Thresholds
from fallax.errors import InputError
from fallax.schema import SENSITIVITIES
from fallax_exporter.data.catalog import DATA_SETS
from fallax_exporter.data.sources import SOURCES
from fallax_exporter.export.agreement import check_agreement
from fallax_exporter.export.calibrate import LOWEST_THRESHOLD
from fallax_exporter.export.graphs import export_encoder, export_head
from fallax_exporter.threads.export import add_veracity
from fallax_exporter.training.run import Run

_AGREEMENT_WINDOWS = 100


def export_bundle(
    run: Run, target: Path, announce: Callable[[str], None], share_weights: bool = False
) -> BaseManifest:
    recipe = run.recipe
    with _drafting(target) as folder:
        common = _export_networks(run, folder, announce)
        announce("Setting thresholds on development data")
        if recipe.task == "thread":
            _seal(folder, add_veracity(recipe, folder, **common))
        else:
            shutil.copytree(run.retrieval, folder, dirs_exist_ok=True)
            _seal(folder, _uncalibrated_manifest(run, common))
            run.method.calibrate(folder)
        if share_weights:
            _share_weights(folder)
    return bundle.read_any_manifest(target)


@contextmanager
def _drafting(target: Path) -> Iterator[Path]:
    """`target` appears whole or not at all."""
    if target.exists():
        raise InputError(f"{target} already exists. Remove it, or choose another folder.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        (folder := Path(scratch) / "bundle").mkdir()
        yield folder
        folder.rename(target)


def _export_networks(run: Run, folder: Path, announce: Callable[[str], None]) -> dict[str, Any]:
    """Return the fields that every manifest has."""
    recipe, method = run.recipe, run.method
    items = [item for example in method.development() for item in method.items(example)]
    items = random.Random(0).sample(items, min(len(items), _AGREEMENT_WINDOWS))
    parts = {"screen": "screen"} if recipe.screen else {}
    parts["stance" if recipe.task == "thread" else "judge"] = list(recipe.stages)[-1]
    scores: dict[str, float] = {}
    for name, stage in parts.items():
        announce(f"Exporting the {name}, and checking it against PyTorch")
        trained = run.trained(stage)
        export_encoder(trained.network.encoder, trained.tokenizer, folder / name)
        export_head(trained.network.head, folder / name / "head.onnx")
        scores |= check_agreement(trained, folder / name, items, len(method.labels))
    if recipe.licence:
        (folder / "LICENSE").write_text(recipe.licence.strip() + "\n", "utf-8")
    return {
        "name": recipe.name,
        "licence": recipe.licence.strip().partition("\n")[0] if recipe.licence else None,
        "encoders": {name: recipe.stages[stage].encoder for name, stage in parts.items()},
        "data": [_credit(name) for name in recipe.data_sets],
        "scores": scores,
        "checksums": {},
    }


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
        thresholds=Thresholds(0, dict.fromkeys(SENSITIVITIES, LOWEST_THRESHOLD)),
    )


def _seal(folder: Path, manifest: AnyManifest) -> None:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    checksums = {path.relative_to(folder).as_posix(): bundle.checksum(path) for path in files}
    bundle.write_manifest(folder, replace(manifest, checksums=checksums))


def _share_weights(folder: Path) -> None:
    manifest, lent = bundle.read_any_manifest(folder), bundle.lendable_files()
    shared = [
        n for n, sum_ in manifest.checksums.items() if n.endswith(".weights") and sum_ in lent
    ]
    for name in shared:
        (folder / name).unlink()
    bundle.write_manifest(folder, replace(manifest, shared=shared))


def _credit(name: str) -> DataCredit:
    if source := DATA_SETS[name].source:
        return DataCredit(name, SOURCES[source].credit, SOURCES[source].licence)
    return DataCredit(name, "Fallax; model-written and model-labelled", "MIT")
