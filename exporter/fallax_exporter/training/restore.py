"""Take trained weights back out of a bundle, so that training can go on from it."""

import re
from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor

# Tracing keeps a matrix's place in the network only in the name of the node that uses it.
_LORA_NODE = re.compile(r"/(?P<layer>.+)/default(?P<second>_1)?/MatMul")


def adapter_weights(folder: Path) -> dict[str, Tensor]:
    """The LoRA matrices of the encoder in `folder`, by their names in PyTorch."""
    graph = onnx.load(folder / "encoder.cpu.onnx", load_external_data=False).graph
    constants = {tensor.name: tensor for tensor in graph.initializer}
    weights = {}
    for node in graph.node:
        if match := _LORA_NODE.fullmatch(node.name):
            layer, half = match["layer"].replace("/", "."), "B" if match["second"] else "A"
            matrix = numpy_helper.to_array(constants[node.input[1]], str(folder))
            weights[f"{layer}.lora_{half}.default.weight"] = torch.tensor(matrix.T)
    return weights
