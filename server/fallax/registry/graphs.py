"""Check that an ONNX graph reads no file but its bundle's, before ONNX Runtime opens it.

The `onnx` package is for training only, so this walks the protobuf wire format itself.
"""

import posixpath
from collections.abc import Collection, Iterator
from pathlib import Path

from fallax.errors import BundleError

# From onnx.proto: for each kind of message, the fields that can lead to a tensor or an operator.
_FIELDS = {
    "model": {7: "graph", 20: "training", 25: "function"},
    "training": {1: "graph", 2: "graph"},
    "function": {7: "node", 11: "attribute"},
    "graph": {1: "node", 5: "tensor", 15: "sparse"},
    "node": {4: "operator", 5: "attribute"},
    "attribute": {5: "tensor", 6: "graph", 10: "tensor", 11: "graph", 22: "sparse", 23: "sparse"},
    "sparse": {1: "tensor", 2: "tensor"},
    "tensor": {13: "external"},
}
_VARINT, _BYTES, _FIXED_SIZES = 0, 2, {1: 8, 5: 4}
_KEY, _VALUE = 1, 2


def check_graph(folder: Path, name: str, listed: Collection[str]) -> None:
    try:
        for kind, content in _leaves("model", memoryview((folder / name).read_bytes())):
            # It holds, or names a file of, code that an accelerator's library would run.
            if kind == "operator" and bytes(content) == b"EPContext":
                raise BundleError(f"{name} holds compiled code, which a bundle may not.")
            entry = list(_fields(content)) if kind == "external" else []
            if any(number == _KEY and bytes(text) == b"location" for number, text in entry):
                for location in (str(text, "utf-8") for number, text in entry if number == _VALUE):
                    if posixpath.join(posixpath.dirname(name), location) not in listed:
                        raise BundleError(f"{name} reads {location!r}, which is not in the bundle.")
    except (ValueError, IndexError, RecursionError) as error:
        raise BundleError(f"{name} is not an ONNX graph.") from error


def _leaves(kind: str, message: memoryview) -> Iterator[tuple[str, memoryview]]:
    if kind not in _FIELDS:
        yield kind, message
        return
    for number, content in _fields(message):
        if number in _FIELDS[kind]:
            yield from _leaves(_FIELDS[kind][number], content)


def _fields(message: memoryview) -> Iterator[tuple[int, memoryview]]:
    """The fields that hold strings or messages."""
    at = 0
    while at < len(message):
        tag, at = _varint(message, at)
        number, wire_type = divmod(tag, 8)
        # Other parsers wrap a larger tag round, and would find a field that this one passed over.
        if tag >= 2**32 or wire_type not in (_VARINT, _BYTES, *_FIXED_SIZES):
            raise ValueError("unknown tag")
        if wire_type in _FIXED_SIZES:
            at += _FIXED_SIZES[wire_type]
            continue
        value, at = _varint(message, at)
        if wire_type == _BYTES:
            if at + value > len(message):
                raise ValueError("cut short")
            yield number, message[at : at + value]
            at += value


def _varint(message: memoryview, start: int) -> tuple[int, int]:
    value = 0
    for place in range(10):
        value |= (message[start + place] & 0x7F) << 7 * place
        if message[start + place] < 0x80:
            return value, start + place + 1
    raise ValueError("endless number")
