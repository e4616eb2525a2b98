"""The bundles on disk, and the device that runs them."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from fallax import bundle
from fallax.analysis.sessions import choose_device
from fallax.doctor.diagnosis import Diagnosis, fault, fine, warning
from fallax.errors import BundleError, SetupError
from fallax.settings import Settings


def check_bundles(given: Sequence[Path]) -> Iterator[Diagnosis]:
    shipped = sorted(filter(Path.is_dir, bundle.SHIPPED.iterdir()))
    intact = []
    for folder in (*shipped, *given):
        try:
            bundle.verify(folder, manifest := bundle.read_any_manifest(folder), "")
        except BundleError as error:
            advice = " It came with Fallax, so install Fallax again." * (folder in shipped)
            yield fault("Models", f"{error}{advice}")
        else:
            intact.append(manifest.name)
    if intact:
        yield fine("Models", f"Intact: {', '.join(intact)}.")


def check_device(settings: Settings) -> Diagnosis:
    try:
        device = choose_device(settings.device, bundle.GPU_PROBE)
    except SetupError as error:
        return fault("Device", str(error))
    if (settings.device, device) == ("auto", "cpu") and shutil.which("nvidia-smi"):
        return warning(
            "Device",
            "NVIDIA's tools are installed, but no GPU can be used, so models run on the CPU. Check "
            "`nvidia-smi` and install Fallax with its 'gpu' extra, or set FALLAX_DEVICE=cpu.",
        )
    return fine("Device", f"Models run on {device}.")
