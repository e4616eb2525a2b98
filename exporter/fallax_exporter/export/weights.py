"""Store graphs' weights in files that version control can hold."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import onnx
from onnx.external_data_helper import set_external_data

from fallax_exporter.export.quantize import QUANTISED

_SHARD_BYTES = 48 * 2**20
_SMALLEST_EXTERNAL = 1024
_ALIGNMENT = 64


def save_sharded(graphs: dict[str, onnx.ModelProto], folder: Path) -> None:
    """Weights go in files named by their hash, the quantised ones apart from the rest.

    A retrained LoRA adapter therefore changes one small file, and its encoder is stored once.
    """
    tensors = [tensor for model in graphs.values() for tensor in model.graph.initializer]
    blocks = {t.name: t.raw_data for t in tensors if len(t.raw_data) >= _SMALLEST_EXTERNAL}
    places: dict[str, tuple[str, int]] = {}
    for shard in _shards(blocks):
        content, offsets = bytearray(), []
        for name in shard:
            offsets.append(len(content))
            content += blocks[name] + bytes(-len(blocks[name]) % _ALIGNMENT)
        file = f"{hashlib.sha256(content).hexdigest()[:16]}.weights"
        (folder / file).write_bytes(content)
        places |= {name: (file, offset) for name, offset in zip(shard, offsets, strict=True)}
    for tensor in tensors:
        if tensor.name in places:
            set_external_data(tensor, *places[tensor.name], len(tensor.raw_data))
            tensor.ClearField("raw_data")
    for file, model in graphs.items():
        (folder / file).write_bytes(model.SerializeToString())


def _shards(blocks: dict[str, bytes]) -> Iterator[list[str]]:
    for quantised in (True, False):
        shard: list[str] = []
        for name in sorted(name for name in blocks if name.startswith(QUANTISED) == quantised):
            if shard and sum(len(blocks[kept]) for kept in (*shard, name)) > _SHARD_BYTES:
                yield shard
                shard = []
            shard.append(name)
        if shard:
            yield shard
