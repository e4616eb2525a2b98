"""The graph convolutional network of Malmqvist, Yuan and Nightingale (2021), section 3.4."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from fallax.threads.features import GraphInputs
from fallax_exporter.training.recipe import Veracity


def join_graphs(graphs: Sequence[GraphInputs]) -> list[Tensor]:
    """Lay threads end to end, as one graph with several parts."""
    starts = np.cumsum([0, *(len(graph.classes) for graph in graphs)])
    shifted = (
        g._replace(classes=g.classes + at, sources=g.sources + at, targets=g.targets + at)
        for g, at in zip(graphs, starts, strict=False)
    )
    return [torch.from_numpy(np.concatenate(column)) for column in zip(*shifted, strict=True)]


class GraphNetwork(nn.Module):
    """One logit for each thread: that its claim is true."""

    def __init__(self, settings: Veracity, feature_width: int, text_basis: Tensor) -> None:
        """`text_basis` projects a post's text vector down to the size that the network reads."""
        super().__init__()
        self.text_basis = nn.Buffer(text_basis)
        inputs = feature_width + text_basis.shape[1]
        widths = [inputs] + [settings.width + inputs] * settings.blocks
        self.blocks = nn.ModuleList(nn.Linear(width, settings.width) for width in widths[:-1])
        self.dropout = nn.Dropout(settings.dropout)
        self.output = nn.Linear(widths[-1], 1)
        self._pooling = settings.pooling

    def forward(
        self,
        features: Tensor,
        texts: Tensor,
        classes: Tensor,
        sources: Tensor,
        targets: Tensor,
        degrees: Tensor,
    ) -> Tensor:
        inputs = features
        if self.text_basis.numel():
            inputs = torch.cat([features, texts @ self.text_basis], 1)
        sending, receiving = degrees.rsqrt().chunk(2, 1)
        hidden = inputs
        for block in self.blocks:
            # The product with the normalised adjacency matrix, taken class by class.
            own = block(hidden) * sending
            heard = _reduce(_reduce(own, classes, own)[sources], targets, own)[classes]
            hidden = torch.cat([self.dropout(((own + heard) * receiving).relu()), inputs], 1)
        logits: Tensor = self.output(self._pool(hidden, features[:, 0]))[:, 0]
        return logits

    def _pool(self, hidden: Tensor, is_claim: Tensor) -> Tensor:
        claims, owners = hidden[is_claim > 0], is_claim.long().cumsum(0) - 1
        if self._pooling == "claim":
            return claims
        if self._pooling == "max":
            return claims.scatter_reduce(0, owners[:, None].expand_as(hidden), hidden, "amax")
        sizes = _reduce(torch.ones_like(hidden), owners, claims)
        return _reduce(hidden, owners, claims) / (sizes if self._pooling == "mean" else 1)


def _reduce(rows: Tensor, places: Tensor, like: Tensor) -> Tensor:
    return torch.zeros_like(like).scatter_add(0, places[:, None].expand_as(rows), rows)


class Ensemble(nn.Module):
    def __init__(self, networks: Sequence[GraphNetwork]) -> None:
        super().__init__()
        self.networks = nn.ModuleList(networks)

    def forward(self, *inputs: Tensor) -> Tensor:
        return torch.stack([network(*inputs) for network in self.networks]).mean(0)
