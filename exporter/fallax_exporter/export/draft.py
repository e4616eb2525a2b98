"""The steps that begin and end every export."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from fallax import bundle
from fallax.analysis.analyzer import Analyzer
from fallax.bundle import BaseManifest, Manifest, Thresholds
from fallax.errors import InputError
from fallax.registry import local_analyzer
from fallax.registry.catalog import fallacy_manifests
from fallax.registry.local import open_catalog
from fallax.schema import SENSITIVITIES
from fallax_exporter.data.naming import public_name
from fallax_exporter.evaluation.outcomes import Readings
from fallax_exporter.export.calibrate import LOWEST_THRESHOLD
from fallax_exporter.export.figures import measure
from fallax_exporter.export.writeup import CARD, REPORT, model_card, report

Announce = Callable[[str], None]

UNCALIBRATED = Thresholds(0, dict.fromkeys(SENSITIVITIES, LOWEST_THRESHOLD))


@contextmanager
def drafting(target: Path) -> Iterator[Path]:
    """`target` appears whole or not at all."""
    if target.exists():
        raise InputError(f"{target} already exists. Remove it, or choose another folder.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        (folder := Path(scratch) / "bundle").mkdir()
        yield folder
        folder.rename(target)


def seal(folder: Path, manifest: BaseManifest) -> None:
    files = sorted(p for p in folder.rglob("*") if p.is_file() and p != folder / bundle.MANIFEST)
    checksums = {path.relative_to(folder).as_posix(): bundle.checksum(path) for path in files}
    encoders = {part: public_name(name) for part, name in manifest.encoders.items()}
    bundle.write_manifest(folder, replace(manifest, checksums=checksums, encoders=encoders))


def _rival(name: str) -> Analyzer:
    """The model in service under this name, or else `general`."""
    return local_analyzer(
        name if name in fallacy_manifests(open_catalog().in_service()) else "general"
    )


def document(
    folder: Path, readings: Readings | None, sets: Sequence[str], announce: Announce
) -> None:
    """Write the card and the report. `sets` names what was read. A thread model has no readings."""
    manifest, figures = bundle.read_any_manifest(folder), None
    if readings and isinstance(manifest, Manifest):
        announce("Comparing it with the model in service")
        figures = measure(manifest, readings, sets, _rival(manifest.name))
        for line in figures.summary():
            announce(line)
    (folder / CARD).write_text(model_card(manifest, figures), "utf-8")
    seal(folder, manifest)
    # Its timings differ each time, and would change the version if the manifest listed it.
    (folder / REPORT).write_text(report(manifest, figures), "utf-8")
