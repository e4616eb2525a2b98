"""Check an exported classifier against the PyTorch network that it came from."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import numpy as np

from fallax.analysis.classifiers import softmax
from fallax.analysis.sessions import Part
from fallax.analysis.tokens import Floats
from fallax.errors import BundleError

_LEAST_AGREEMENT = 0.93
# Below this mean change of probability, only near ties can have changed sides.
_HARMLESS_DRIFT = 0.02
# A CPU is slow at fp16, and the graphs differ only in their products.
_FP16_INPUTS = 25


def check_agreement(
    folder: Path,
    expected: Sequence[Floats],
    exported: Callable[[Part], Iterable[Floats]],
    label_count: int,
) -> dict[str, float]:
    """`expected` and `exported` give the logits for each of the same inputs."""
    scores = _compare(folder.name, expected, list(exported(Part(folder))), label_count)
    with _gpu_graph_on_cpu(folder):
        halved = list(islice(exported(Part(folder)), _FP16_INPUTS))
    return scores | _compare(f"{folder.name}_fp16", expected[:_FP16_INPUTS], halved, label_count)


@contextmanager
def _gpu_graph_on_cpu(folder: Path) -> Iterator[None]:
    cpu_graph = folder / "encoder.cpu.onnx"
    content = cpu_graph.read_bytes()
    shutil.copyfile(folder / "encoder.cuda.onnx", cpu_graph)
    try:
        yield
    finally:
        cpu_graph.write_bytes(content)


def _compare(
    name: str, expected: Sequence[Floats], actual: Sequence[Floats], label_count: int
) -> dict[str, float]:
    reference, result = (softmax(np.concatenate(r)[:, :label_count]) for r in (expected, actual))
    agreement = float((reference.argmax(1) == result.argmax(1)).mean())
    drift = float(np.abs(reference - result).max(1).mean())
    if np.isnan(drift) or (agreement < _LEAST_AGREEMENT and drift > _HARMLESS_DRIFT):
        raise BundleError(
            f"Once quantised, the {name} agrees with PyTorch on only {agreement:.0%} of "
            f"sentences, and {_LEAST_AGREEMENT:.0%} is needed. Try another encoder."
        )
    return {f"{name}_agreement": round(agreement, 4), f"{name}_drift": round(drift, 4)}
