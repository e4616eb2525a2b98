"""Open ONNX Runtime sessions on the right device."""

import ctypes
import os
import sys
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import onnxruntime

from fallax.errors import SetupError

MAX_TOKENS = 512

_CUDA = "CUDAExecutionProvider"
_NO_COPIES = "session.use_external_initializer_file_buffers_directly"

# Every open session, and the mapped files that must live as long as it does.
_weights_of = WeakKeyDictionary[onnxruntime.InferenceSession, object]()

# For a program that imported the runtime before Fallax could switch its telemetry off.
onnxruntime.disable_telemetry_events()


class Part(NamedTuple):
    """One network of a bundle, and how to run it."""

    folder: Path
    device: str = "cpu"
    borrowed: tuple[Path, ...] = ()
    """Weight files that its graphs name, but that lie in another bundle."""
    max_tokens: int = MAX_TOKENS


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def choose_device(wanted: str, probe: Path) -> str:
    """Resolve "auto" by opening the graph `probe`; a "cuda" that does not work is an error."""
    if wanted not in ("auto", "cpu", "cuda"):
        raise SetupError(f"The device must be auto, cpu or cuda, not {wanted!r}.")
    if wanted != "cpu" and _has_cuda_device():
        onnxruntime.preload_dlls()
        if _CUDA in open_session(Part(probe.parent, "cuda"), probe.name).get_providers():
            return "cuda"
    if wanted == "cuda":
        raise SetupError(
            "CUDA was asked for, but no usable GPU was found. Check the NVIDIA driver and "
            "install Fallax with its 'gpu' extra, or set FALLAX_DEVICE=cpu."
        )
    return "cpu"


def open_session(part: Part, graph: str, threads: int = 1) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # An explicit count stops the runtime from pinning threads to cores that it may not use.
    options.intra_op_num_threads = min(threads, usable_cores())
    # Under load every core reads a window of its own, and waiting helpers must not take its time.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.inter_op_num_threads = 1
    # Input lengths never repeat, so planning memory for each would only leak it.
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    # The runtime follows no path out of a graph's folder, and takes all from memory or none.
    paths = [*part.borrowed, *part.folder.glob("*.weights")] if part.borrowed else []
    weights = [np.memmap(path, mode="r") for path in paths]
    if weights:
        options.add_session_config_entry(_NO_COPIES, "1")
        options.add_external_initializers_from_files_in_memory(
            [path.name for path in paths], weights, [len(data) for data in weights]
        )
    providers = [_CUDA] if part.device == "cuda" else ["CPUExecutionProvider"]
    session = onnxruntime.InferenceSession(str(part.folder / graph), options, providers)
    _weights_of[session] = weights
    return session


def _never_close() -> None:
    """In a forked child, closing a session would wait for ever for its parent's threads."""
    for session in _weights_of:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(session))


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_never_close)


def _has_cuda_device() -> bool:
    # The GPU build lists its provider on every machine, and is noisy when there is no driver.
    if _CUDA not in onnxruntime.get_available_providers():
        return False
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return bool(driver.cuInit(0) == 0)
