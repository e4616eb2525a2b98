"""Take trained weights back out of a bundle, so that training can go on from it."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor

from fallax.errors import InputError
from fallax_exporter.export.quantize import QUANTISED
from fallax_exporter.training.network import Network

# Tracing keeps a matrix's place in the network only in the name of the node that uses it.
_PRODUCT = re.compile(r"/(?P<layer>.+)/MatMul")
_LORA_HALVES = {".default": ".lora_A.default", ".default_1": ".lora_B.default"}
_BY_LABEL = ("head.classifier.3.weight", "head.classifier.3.bias", "head.adapter.label.weight")


def adapter_weights(folder: Path) -> dict[str, Tensor]:
    """The LoRA matrices of the encoder in `folder`, by their names in PyTorch."""
    weights = _Graph(folder / "encoder.cpu.onnx").exact_weights()
    return {name: torch.tensor(weight) for name, weight in weights if ".lora_" in name}


@torch.no_grad()
def restore(network: Network, folder: Path) -> None:
    """Set every weight that will be trained. Labels that are new start as the average fallacy."""
    encoder, head = _Graph(folder / "encoder.cpu.onnx"), _Graph(folder / "head.onnx")
    stored = {f"encoder.{name}": weight for name, weight in encoder.exact_weights()}
    stored |= {f"head.{name}": weight for name, weight in head.exact_weights()}
    for name, parameter in network.named_parameters():
        if not parameter.requires_grad:
            continue
        weight = stored[name] if name in stored else encoder.expand(name.removeprefix("encoder."))
        if weight is not None and name in _BY_LABEL:
            average = weight[1:].mean(axis=0, keepdims=True)
            weight = np.concatenate([weight, average.repeat(len(parameter) - len(weight), axis=0)])
        if weight is None or weight.shape != parameter.shape:
            raise InputError(
                f"The recipe's {folder.name} is not built like that of {folder.parent.name}: "
                f"they differ at {name}."
            )
        parameter.copy_(torch.tensor(weight))


class _Graph:
    def __init__(self, path: Path) -> None:
        self._folder = str(path.parent)
        self._graph = onnx.load(path, load_external_data=False).graph
        self._constants = {tensor.name: tensor for tensor in self._graph.initializer}
        # Tracing stores equal tensors once.
        for node in self._graph.node:
            if node.op_type == "Identity" and node.input[0] in self._constants:
                self._constants[node.output[0]] = self._constants[node.input[0]]

    def exact_weights(self) -> Iterator[tuple[str, np.ndarray]]:
        for name in self._constants:
            if not name.startswith((QUANTISED, "onnx::")):
                yield name, self._array(name)
        for node in self._graph.node:
            if (match := _PRODUCT.fullmatch(node.name)) and node.input[1] in self._constants:
                layer, dot, last = match["layer"].replace("/", ".").rpartition(".")
                last = _LORA_HALVES.get(dot + last, dot + last)
                yield f"{layer}{last}.weight", self._array(node.input[1]).T

    def expand(self, name: str) -> np.ndarray | None:
        """A matrix that rounds to the stored one.

        Weights that began exactly on their codes would lose small updates to the next rounding.
        """
        wanted = QUANTISED + name.removesuffix("weight") + "MatMul.codes"
        for codes in self._constants:
            if codes.replace("/", ".") == wanted.replace("/", "."):
                layer = codes.removesuffix("codes")
                steps = self._array(codes)
                spread = torch.rand(steps.shape).numpy() - 0.5
                weight: np.ndarray = (steps + spread) * self._array(f"{layer}scales")
                if f"{layer}rows" in self._constants:
                    weight[self._array(f"{layer}rows")] = self._array(f"{layer}outliers")
                return weight.T
        return None

    def _array(self, name: str) -> np.ndarray:
        return numpy_helper.to_array(self._constants[name], self._folder)
