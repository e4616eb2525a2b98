"""Open ONNX Runtime sessions on the right device."""

import ctypes
import os
import sys
from pathlib import Path

import onnxruntime

from fallax.errors import SetupError

_CUDA = "CUDAExecutionProvider"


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
        if _CUDA in open_session(probe, "cuda").get_providers():
            return "cuda"
    if wanted == "cuda":
        raise SetupError(
            "CUDA was asked for, but no usable GPU was found. Check the NVIDIA driver and "
            "install Fallax with its 'gpu' extra, or set FALLAX_DEVICE=cpu."
        )
    return "cpu"


def open_session(graph: Path, device: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # Windows are read side by side, one to a core, which beats splitting each across cores.
    # An explicit count also stops the runtime from pinning threads to cores that it may not use.
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    # Input lengths never repeat, so planning memory for each would only leak it.
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    providers = [_CUDA] if device == "cuda" else ["CPUExecutionProvider"]
    return onnxruntime.InferenceSession(str(graph), options, providers)


def _has_cuda_device() -> bool:
    # The GPU build lists its provider on every machine, and is noisy when there is no driver.
    if _CUDA not in onnxruntime.get_available_providers():
        return False
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return bool(driver.cuInit(0) == 0)
