"""PyTorch modules as ONNX graphs."""

import tempfile
import warnings
from pathlib import Path

import onnx
import torch
from onnx import helper, numpy_helper
from optimum.exporters.onnx import export
from optimum.exporters.onnx.model_configs import TextEncoderOnnxConfig
from optimum.utils import NormalizedTextConfig
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import PreTrainedModel

from fallax.analysis.cases import REPRESENTATIONS, CaseInputs
from fallax.analysis.tokens import Floats
from fallax_exporter.export.deberta import lean_attention
from fallax_exporter.export.quantize import quantize
from fallax_exporter.export.weights import save_sharded
from fallax_exporter.training.network import Head, JoinedHead

_OPSET = 18


class _UnpaddedEncoder(TextEncoderOnnxConfig):  # type: ignore[misc]
    """Serving reads one input at a time and never pads, so the graph takes no mask."""

    NORMALIZED_CONFIG_CLASS = NormalizedTextConfig

    @property
    def inputs(self) -> dict[str, dict[int, str]]:
        return {"input_ids": {1: "sequence_length"}}


def export_encoder(model: PreTrainedModel, tokenizer: Tokenizer, folder: Path) -> None:
    _save(_trace(model, "feature-extraction"), tokenizer, folder)


def export_sequence_classifier(
    model: PreTrainedModel, tokenizer: Tokenizer, order: Floats, offsets: Floats, folder: Path
) -> None:
    """The graph gives the model's own logits times `order`, plus `offsets`."""
    traced = _trace(model, "text-classification")
    graph, constants = traced.graph, {"class_order": order, "class_offsets": offsets}
    graph.initializer.extend(numpy_helper.from_array(v, name) for name, v in constants.items())
    graph.node.append(helper.make_node("Gemm", [graph.output.pop().name, *constants], ["ordered"]))
    shape = ("batch_size", len(offsets))
    graph.output.append(helper.make_tensor_value_info("ordered", onnx.TensorProto.FLOAT, shape))
    _save(traced, tokenizer, folder)


def _trace(model: PreTrainedModel, task: str) -> onnx.ModelProto:
    config = _UnpaddedEncoder(model.config, task=task)
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        traced = Path(scratch) / "encoder.onnx"
        with lean_attention(model):
            shapes = {"batch_size": 1}
            export(
                model, config, traced, _OPSET, input_shapes=shapes, disable_dynamic_axes_fix=True
            )
        return onnx.load(traced)


def _save(traced: onnx.ModelProto, tokenizer: Tokenizer, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    graphs = quantize(traced)
    save_sharded({f"encoder.{device}.onnx": g for device, g in graphs._asdict().items()}, folder)


def export_head(head: Head | JoinedHead, path: Path) -> None:
    if isinstance(head, JoinedHead):
        width = head.norm.normalized_shape[0]
        inputs = {"own": torch.zeros(1, 2, width), "joined": torch.zeros(1, 3, width)}
        return export_module(head, inputs, {name: {1: f"{name}_tokens"} for name in inputs}, path)
    inputs = {"sentences": torch.zeros(2, head.norm.normalized_shape[0])}
    if head.adapter:
        vectors = torch.zeros(2, 3, len(REPRESENTATIONS), head.adapter.case.in_features)
        cases = (vectors, torch.zeros(2, 3, dtype=torch.int64), torch.zeros(2, 3))
        inputs |= zip(CaseInputs._fields, cases, strict=True)
    axes = {name: {0: "sentences", 1: "cases"} for name in list(inputs)[1:]}
    export_module(head, inputs, {"sentences": {0: "sentences"}, **axes}, path)


def export_module(
    module: nn.Module, inputs: dict[str, Tensor], axes: dict[str, dict[int, str]], path: Path
) -> None:
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            path,
            input_names=list(inputs),
            output_names=["logits"],
            dynamic_axes={"logits": {0: "rows"}, **axes},
            opset_version=_OPSET,
            dynamo=False,
        )
    onnx.checker.check_model(path)
