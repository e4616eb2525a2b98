"""The environment, the disk, the installed packages and the port."""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from importlib import import_module
from importlib.metadata import distributions, version
from pathlib import Path

from fallax.address import Address
from fallax.doctor.diagnosis import Diagnosis, fault, fine, warning
from fallax.errors import SetupError

_PREFIX = "FALLAX_"
_BUILDS = ("onnxruntime", "onnxruntime-gpu")
# Installing a model takes twice its size, and must leave 200 MB.
_LITTLE_MB = 1_000
_TOO_LITTLE_MB = 200


def check_spelling(known: Collection[str]) -> Iterator[Diagnosis]:
    # With their common prefix, all names would seem alike.
    endings = [name.removeprefix(_PREFIX) for name in known]
    for name in sorted(os.environ.keys() - known):
        start, _, ending = name.upper().partition("_")
        ignored = f"{name} is not a setting, so it is ignored."
        ours = get_close_matches(f"{start}_", [_PREFIX], cutoff=0.85)
        if close := ours and get_close_matches(ending, endings, 1):
            yield fault("Settings", f"{ignored} Did you mean {_PREFIX}{close[0]}?")
        elif name.startswith(_PREFIX):
            yield warning("Settings", f"{ignored} docs/server.md lists the settings.")


def check_home(home: Path) -> Iterator[Diagnosis]:
    home = home.absolute()
    nearest = next(folder for folder in (home, *home.parents) if os.path.lexists(folder))
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        yield fault(
            "Home",
            f"Could not write to {nearest}: {error.strerror}. "
            "Set FALLAX_HOME to a folder of this user's.",
        )
        return
    free = shutil.disk_usage(nearest).free // 10**6
    room = f"{home} has {free:,} MB free."
    if free >= _LITTLE_MB:
        yield fine("Home", room)
    else:
        verdict = fault if free < _TOO_LITTLE_MB else warning
        yield verdict("Home", f"{room} Make room, or move FALLAX_HOME to a larger disk.")


def check_runtime() -> Diagnosis:
    builds = [found for name in _BUILDS if (found := next(iter(distributions(name=name)), None))]
    advice = f"Run `pip uninstall {' '.join(_BUILDS)}`, then install Fallax again."
    if len(builds) > 1:
        return fault("Runtime", f"{' and '.join(_BUILDS)} overwrite each other. {advice}")
    try:
        # Uninstalling one of two builds leaves the package's folders, and nothing in them.
        return fine("Runtime", f"ONNX Runtime {import_module('onnxruntime').__version__}")
    except (ImportError, AttributeError) as error:
        return fault("Runtime", f"ONNX Runtime does not load: {error}. {advice}")


def check_port(address: Address) -> Diagnosis:
    try:
        if address.is_free():
            return fine("Port", f"{address.port} is free: no server is running there.")
    except SetupError as error:
        return fault("Port", str(error))
    if not (health := address.health()):
        return fault(
            "Port", f"Another program is using {address.port}. Stop it, or give another --port."
        )
    running = f"Fallax {health.version} is running at {address.url} (on {health.device})."
    if health.version != (installed := version("fallax")):
        return warning("Port", f"{running} Restart it to run {installed}.")
    return fine("Port", running)
