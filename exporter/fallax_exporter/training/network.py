"""The network: an encoder, then the adapter and classifier of Sourati et al. (2023)."""

import torch
from torch import Tensor, nn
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
    shape = (vectors.shape[0], -1, _ADAPTER_HEADS, _ADAPTER_WIDTH // _ADAPTER_HEADS)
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


class Network(nn.Module):
    def __init__(self, encoder: PreTrainedModel, label_count: int, case_width: int | None) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = Head(encoder.config.hidden_size, label_count, case_width)

    def forward(self, ids: Tensor, mask: Tensor, pooling: list[Tensor], *cases: Tensor) -> Tensor:
        """Logits for every sentence of every window, in order."""
        hidden = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        pooled = [p @ row[: p.shape[1]] for p, row in zip(pooling, hidden, strict=True)]
        logits: Tensor = self.head(torch.cat(pooled), *cases)
        return logits

    def trained_weights(self) -> dict[str, Tensor]:
        return {name: p.detach() for name, p in self.named_parameters() if p.requires_grad}
