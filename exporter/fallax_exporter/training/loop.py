"""The training loop: seeded, resumable, on the CPU or CUDA."""

import time
from collections.abc import Callable, Sequence, Sized
from pathlib import Path

import torch
from torch import Tensor, nn

_CHECKPOINT_SECONDS = 120
_WARM_UP = 0.03
_DECAY = 0.7

Progress = Callable[[int, int, float], None]
"""Called with the steps done, the steps in all, and the last step's loss per item."""


def fit[Batch: Sized](
    network: nn.Module,
    rates: dict[nn.Module, float],
    batches: Sequence[Batch],
    total_loss: Callable[[Batch], Tensor],
    checkpoint: Path | None = None,
    progress: Progress | None = None,
) -> None:
    """Take one step for each batch, going on from `checkpoint` if it exists.

    `rates` holds the learning rate of each part of the network.
    """
    optimizer = torch.optim.AdamW(
        [{"params": [p for p in part.parameters() if p.requires_grad]} for part in rates],
        fused=True,
    )
    first = 0
    if checkpoint and checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu")
        network.load_state_dict(saved["weights"], strict=False)
        optimizer.load_state_dict(saved["optimizer"])
        first = saved["step"]
    network.train()
    # Every item counts alike, whether its batch holds five long ones or fifty short.
    mean_size = sum(map(len, batches)) / len(batches)
    seed, saved_at = torch.initial_seed(), time.monotonic()
    for step, batch in enumerate(batches[first:], first + 1):
        torch.manual_seed(seed + step)
        for group, rate in zip(optimizer.param_groups, rates.values(), strict=True):
            group["lr"] = rate * _schedule(step / (len(batches) + 1))
        loss = total_loss(batch)
        (loss / mean_size).backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimizer.step()
        optimizer.zero_grad()
        if checkpoint and (
            step == len(batches) or time.monotonic() - saved_at > _CHECKPOINT_SECONDS
        ):
            state = {"weights": trained_weights(network), "optimizer": optimizer.state_dict()}
            torch.save({**state, "step": step}, partial := checkpoint.with_suffix(".partial"))
            partial.replace(checkpoint)
            saved_at = time.monotonic()
        if progress:
            progress(step, len(batches), loss.item() / len(batch))
    network.eval()


def trained_weights(network: nn.Module) -> dict[str, Tensor]:
    return {name: p.detach() for name, p in network.named_parameters() if p.requires_grad}


def _schedule(done: float) -> float:
    return min(done / _WARM_UP, 1.0, (1 - done) / _DECAY)
