"""DeBERTa's attention, restated for one unpadded input.

Traced as the library writes it, most of the graph is arithmetic on shapes. That doubles the time
to load it, and makes a GPU wait for the CPU in every layer.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from torch import Tensor, nn
from transformers.models.deberta_v2.modeling_deberta_v2 import DisentangledSelfAttention


class _Attention(nn.Module):
    def __init__(self, attention: DisentangledSelfAttention) -> None:
        super().__init__()
        # Weights are found again by the names of these layers.
        self.query_proj = attention.query_proj
        self.key_proj = attention.key_proj
        self.value_proj = attention.value_proj
        self._heads, self._width = attention.num_attention_heads, attention.attention_head_size
        self._span = attention.pos_ebd_size

    def forward(
        self, hidden: Tensor, *_: Any, relative_pos: Tensor, rel_embeddings: Tensor, **__: Any
    ) -> tuple[Tensor, None]:
        projections = (self.query_proj, self.key_proj, self.value_proj)
        query, key, value = (self._by_head(project(hidden)) for project in projections)
        # In two dimensions these would be traced as another product, which is not quantised.
        place_query, place_key = (self._by_head(p(rel_embeddings[None])) for p in projections[:2])
        rows = relative_pos.repeat(self._heads, 1, 1)
        ahead, behind = ((self._span + r).clamp(0, 2 * self._span - 1) for r in (rows, -rows))
        scores = (
            query @ key.transpose(1, 2)
            + (query @ place_key.transpose(1, 2)).gather(2, ahead)
            + (key @ place_query.transpose(1, 2)).gather(2, behind).transpose(1, 2)
        )
        attended = (scores * (3 * self._width) ** -0.5).softmax(-1) @ value
        return attended.transpose(0, 1).reshape(1, -1, self._heads * self._width), None

    def _by_head(self, vectors: Tensor) -> Tensor:
        return vectors.reshape(-1, self._heads, self._width).transpose(0, 1)


@contextmanager
def lean_attention(model: nn.Module) -> Iterator[None]:
    """Any other kind of attention is left as it is."""
    originals = {
        parent: attention
        for parent in model.modules()
        if isinstance(attention := getattr(parent, "self", None), DisentangledSelfAttention)
        and attention.relative_attention
        and attention.share_att_key
        and set(attention.pos_att_type) == {"c2p", "p2c"}
    }
    try:
        for parent, attention in originals.items():
            parent.self = _Attention(attention)
        yield
    finally:
        for parent, attention in originals.items():
            parent.self = attention
