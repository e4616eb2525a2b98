"""Eight-bit weights for an encoder graph.

Stock dynamic quantisation has one scale for all of an input's activations and one for each weight
column. A few huge values use both up, and the encoder's output is lost. Here each token has its
own scale, and the few weight rows that hold huge values stay in full precision.
"""

import re
from typing import NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper

from fallax.analysis.tokens import Floats

QUANTISED = "quantised/"

# Eight-bit weights overflow the integer kernels of CPUs without VNNI.
_WEIGHT_LEVELS = 63
_OUTLIER_RATIO = 4
_MOST_OUTLIER_ROWS = 16
# Anything thinner is a LoRA matrix, and stays apart from the frozen weights that it adapts.
_THINNEST = 128
_WORD_TABLE = re.compile(r"(?:word|tok)_embeddings")


class Graphs(NamedTuple):
    """Two graphs over the same weights. CUDA lacks the CPU's integer product, and uses fp16."""

    cpu: onnx.ModelProto
    cuda: onnx.ModelProto


def quantize(model: onnx.ModelProto) -> Graphs:
    return Graphs(_Rewriter(model, integer=True).run(), _Rewriter(model, integer=False).run())


class _Rewriter:
    def __init__(self, model: onnx.ModelProto, integer: bool) -> None:
        self._model, self._integer = model, integer
        self._constants = {tensor.name: tensor for tensor in model.graph.initializer}
        self._added: dict[str, onnx.TensorProto] = {}
        self._nodes: list[onnx.NodeProto] = []
        self._made: dict[tuple[str, ...], str] = {}
        self._layers: dict[str, str] = {}
        self._varying = {value.name for value in model.graph.input}

    def run(self) -> onnx.ModelProto:
        graph = self._model.graph
        for node in graph.node:
            if not self._varying.isdisjoint(node.input):
                self._varying.update(node.output)
            weights = [self._constants.get(name) for name in node.input]
            if node.op_type == "Identity" and weights[0]:
                self._constants[node.output[0]] = weights[0]
                self._nodes.append(node)
            elif node.op_type == "MatMul" and weights[1] and min(weights[1].dims) >= _THINNEST:
                self._finish(node, self._product(node, weights[1]))
            elif node.op_type == "Gather" and weights[0] and _WORD_TABLE.search(weights[0].name):
                self._finish(node, self._lookup(node.input[1], weights[0]))
            else:
                self._nodes.append(node)
        nodes = [node for node in self._nodes if self._layers.keys().isdisjoint(node.input)]
        kept = [tensor for tensor in graph.initializer if tensor.name not in self._layers]
        tensors = [*kept, *self._added.values()]
        return helper.make_model(
            helper.make_graph(nodes, graph.name, graph.input, graph.output, tensors),
            opset_imports=[*self._model.opset_import, helper.make_opsetid("com.microsoft", 1)],
            ir_version=self._model.ir_version,
        )

    def _product(self, node: onnx.NodeProto, tensor: onnx.TensorProto) -> str:
        # Tracing numbers the weights by their place in the graph, which any adapter shifts.
        layer = self._layers.setdefault(
            tensor.name, node.name.replace("/base_layer", "").strip("/")
        )
        inputs, weight = node.input[0], numpy_helper.to_array(tensor).copy()
        rows = _outlier_rows(weight)
        outliers, weight[rows] = weight[rows], 0
        codes, scales = self._store(layer, weight, _WEIGHT_LEVELS, axis=0)
        # A product of constants, such as DeBERTa's position keys, is folded at load if it is float.
        if inputs in self._varying:
            last_axis = self._constant("last_axis", np.array([-1]))
            peak = self._op("ReduceMax", self._op("Abs", inputs), last_axis)
            peak = self._op("Max", peak, self._constant("least_peak", np.array(1e-6, np.float32)))
            product = self._narrow_product(self._op("Div", inputs, peak), codes, scales)
            product = self._op("Mul", product, peak)
        else:
            product = self._op("MatMul", inputs, self._expanded(codes, scales))
        if not len(rows):
            return product
        selected = self._op("Gather", inputs, self._constant(f"{layer}/rows", rows), axis=-1)
        exact = self._op("MatMul", selected, self._constant(f"{layer}/outliers", outliers))
        return self._op("Add", product, exact)

    def _narrow_product(self, scaled: str, codes: str, scales: str) -> str:
        """No input is above 1 in size, so the product cannot overflow fp16."""
        if self._integer:
            return self._op("DynamicQuantizeMatMul", scaled, codes, scales, domain="com.microsoft")
        factors = (scaled, self._expanded(codes, scales))
        halves = (self._op("Cast", factor, to=onnx.TensorProto.FLOAT16) for factor in factors)
        return self._to_float(self._op("MatMul", *halves))

    def _expanded(self, codes: str, scales: str) -> str:
        return self._op("Mul", self._to_float(codes), scales)

    def _lookup(self, ids: str, table: onnx.TensorProto) -> str:
        layer = self._layers.setdefault(table.name, "words")
        codes, scales = self._store(layer, numpy_helper.to_array(table), 127, axis=1)
        words = self._to_float(self._op("Gather", codes, ids))
        return self._op("Mul", words, self._op("Gather", scales, ids))

    def _store(self, name: str, weight: Floats, levels: int, axis: int) -> tuple[str, str]:
        peaks = np.abs(weight).max(axis)
        scales = np.maximum(peaks[:, None] if axis else peaks, 1e-8) / levels
        codes = np.rint(weight / scales).astype(np.int8)
        return self._constant(f"{name}/codes", codes), self._constant(f"{name}/scales", scales)

    def _constant(self, name: str, value: np.ndarray) -> str:
        self._added[name] = numpy_helper.from_array(value, QUANTISED + name)
        return QUANTISED + name

    def _to_float(self, codes: str) -> str:
        return self._op("Cast", codes, to=onnx.TensorProto.FLOAT)

    def _op(self, kind: str, *inputs: str, domain: str = "", **attributes: int) -> str:
        """Add a node, unless the same one is there: query, key and value share their input."""
        if (kind, *inputs) not in self._made:
            output = self._made[kind, *inputs] = f"{kind}_{len(self._made)}_quantised"
            self._nodes.append(
                helper.make_node(kind, inputs, [output], None, None, domain, None, **attributes)
            )
        return self._made[kind, *inputs]

    def _finish(self, replaced: onnx.NodeProto, result: str) -> None:
        self._nodes.append(helper.make_node("Identity", [result], replaced.output))


def _outlier_rows(weight: Floats) -> np.ndarray:
    peaks = np.abs(weight).max(axis=1)
    largest = np.argsort(-peaks, kind="stable")[:_MOST_OUTLIER_ROWS]
    return np.extract(peaks[largest] > _OUTLIER_RATIO * np.median(peaks), largest)
