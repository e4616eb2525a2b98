"""The peers: a DistilBERT sentence classifier, as commonly run and at its fastest.

Speed does not depend on what a classifier was tuned for, so a sentiment model stands in.
"""

import logging
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import onnxruntime
import transformers
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from optimum.exporters.onnx import main_export
from tokenizers import Tokenizer

from fallax.analysis.sessions import usable_cores

MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
BATCH = 16

Classify = Callable[[Sequence[str]], object]


def onnx_peer() -> Classify:
    """Fused, int8, in batches sorted by length, in process, on every core."""
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:
        plain, fused, small = (Path(scratch) / f"{n}.onnx" for n in ("model", "fused", "small"))
        main_export(MODEL, scratch, "text-classification", do_validation=False)
        optimize_model(str(plain), "bert", 12, 768).save_model_to_file(str(fused))
        quantize_dynamic(fused, small, extra_options={"DefaultTensorType": 1})
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = usable_cores()
        session = onnxruntime.InferenceSession(str(small), options, ["CPUExecutionProvider"])
        tokenizer = Tokenizer.from_file(f"{scratch}/tokenizer.json")

    def classify(sentences: Sequence[str]) -> None:
        rows = sorted((encoding.ids for encoding in tokenizer.encode_batch(sentences)), key=len)
        for at in range(0, len(rows), BATCH):
            batch = rows[at : at + BATCH]
            ids = np.array([row + [0] * (len(batch[-1]) - len(row)) for row in batch])
            session.run(None, {"input_ids": ids, "attention_mask": (ids > 0).astype(np.int64)})

    classify(["The first pass is not timed."])
    return classify


def pipeline_peer() -> Classify:
    pipeline = transformers.pipeline("text-classification", MODEL, device="cpu")
    pipeline("The first pass is not timed.")
    return lambda sentences: pipeline(sorted(sentences, key=len), batch_size=BATCH)
