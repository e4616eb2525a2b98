"""The network: an encoder, then the adapter and classifier of Sourati et al. (2023)."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import PreTrainedModel

from fallax.analysis.cases import NO_CASE, REPRESENTATIONS

_ADAPTER_WIDTH = 256
_ADAPTER_HEADS = 8
_CLASSIFIER_WIDTH = 512


class CaseAdapter(nn.Module):
    """A sentence attends over itself and every representation of its retrieved cases."""

    def __init__(self, sentence_width: int, case_width: int, label_count: int) -> None:
        super().__init__()
        self.sentence = nn.Linear(sentence_width, _ADAPTER_WIDTH)
        self.case = nn.Linear(case_width, _ADAPTER_WIDTH)
        self.label = nn.Embedding(label_count, _ADAPTER_WIDTH)
        self.similarity = nn.Linear(1, _ADAPTER_WIDTH)
        self.representation = nn.Parameter(torch.randn(len(REPRESENTATIONS), _ADAPTER_WIDTH) / 10)
        self.query = nn.Linear(_ADAPTER_WIDTH, _ADAPTER_WIDTH)
        self.key_value = nn.Linear(_ADAPTER_WIDTH, 2 * _ADAPTER_WIDTH)

    def forward(
        self, sentences: Tensor, vectors: Tensor, labels: Tensor, similarities: Tensor
    ) -> Tensor:
        own = self.sentence(sentences)[:, None]
        similarity = similarities[..., None]
        # A label counts for more the closer its case is.
        about = self.label(labels.clamp(min=0)) * 2 * similarity + self.similarity(similarity)
        cases = self.case(vectors) + about[:, :, None] + self.representation
        absent = (labels == NO_CASE)[..., None].expand(-1, -1, len(REPRESENTATIONS)).flatten(1)
        bias = nn.functional.pad(absent.float() * -1e4, (1, 0))[:, None, None]
        keys, values = self.key_value(torch.cat([own, cases.flatten(1, 2)], 1)).chunk(2, -1)
        query, keys, values = (_split_heads(x) for x in (self.query(own), keys, values))
        return nn.functional.scaled_dot_product_attention(query, keys, values, bias).flatten(1)


def _split_heads(vectors: Tensor) -> Tensor:
    shape = (vectors.shape[0], -1, _ADAPTER_HEADS, vectors.shape[-1] // _ADAPTER_HEADS)
    return vectors.reshape(shape).transpose(1, 2)


class Head(nn.Module):
    """Sentence vectors to logits. The screen's has no adapter."""

    def __init__(self, width: int, label_count: int, case_width: int | None) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.adapter = CaseAdapter(width, case_width, label_count) if case_width else None
        output = nn.Linear(_CLASSIFIER_WIDTH, label_count)
        # Start from "probably no fallacy", so that the first steps are not spent learning that.
        output.bias.data[0] = 3.0
        self.classifier = nn.Sequential(
            nn.Linear(width + (_ADAPTER_WIDTH if case_width else 0), _CLASSIFIER_WIDTH),
            nn.GELU(),
            nn.Dropout(0.1),
            output,
        )

    def forward(self, sentences: Tensor, *cases: Tensor) -> Tensor:
        features = self.norm(sentences)
        if self.adapter:
            features = torch.cat([features, self.adapter(features, *cases)], -1)
        logits: Tensor = self.classifier(features)
        return logits


class JoinedHead(nn.Module):
    """The paper's exact adapter: the new case attends over itself joined to its similar cases."""

    def __init__(self, width: int, label_count: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.projections = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in "QKV")
        # Each token starts by attending to its own copy. From a random start, most of a short run
        # goes on learning which half of the input is the new case.
        for weight in self.projections.parameters():
            nn.init.eye_(weight)
        self.classifier = nn.Sequential(
            nn.Linear(width, width), nn.GELU(), nn.Dropout(0.1), nn.Linear(width, label_count)
        )

    def forward(self, own: Tensor, joined: Tensor, *masks: Tensor) -> Tensor:
        """In training, `masks` say which tokens of each are not padding."""
        own_mask, mask = masks or (torch.ones_like(own[..., 0]), None)
        inputs = zip(self.projections, map(self.norm, (own, joined, joined)), strict=True)
        query, keys, values = (_split_heads(projection(x)) for projection, x in inputs)
        allowed = None if mask is None else mask[:, None, None]
        adapted = nn.functional.scaled_dot_product_attention(query, keys, values, allowed)
        weights = own_mask / own_mask.sum(1, keepdim=True)
        logits: Tensor = self.classifier((weights[:, None, None] @ adapted).flatten(1))
        return logits


class Network(nn.Module):
    def __init__(self, encoder: PreTrainedModel, head: Head | JoinedHead) -> None:
        super().__init__()
        self.encoder, self.head = encoder, head

    def train(self, mode: bool = True) -> Self:
        # Dropout in the encoder costs a fifth of a CPU's time, and a few epochs do not need it.
        super().train(mode).encoder.train(False)
        return self

    def forward(self, inputs: Sequence[NDArray[np.int64]]) -> Tensor:
        """A vector for each token of each input, padded to the longest."""
        device, padding = self.encoder.device, self.encoder.config.pad_token_id or 0
        ids = [torch.from_numpy(row) for row in inputs]
        mask = pad_sequence([torch.ones_like(row) for row in ids], batch_first=True).to(device)
        padded = pad_sequence(ids, batch_first=True, padding_value=padding).to(device)
        fast = self.training and _has_fast_bfloat16(device.type)
        with torch.autocast(device.type, torch.bfloat16, enabled=fast):
            hidden: Tensor = self.encoder(input_ids=padded, attention_mask=mask).last_hidden_state
        return hidden.float()


def _has_fast_bfloat16(device: str) -> bool:
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
