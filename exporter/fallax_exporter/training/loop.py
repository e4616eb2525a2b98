"""The training loop: seeded, resumable, on the CPU or CUDA."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

import torch

from fallax_exporter.training.batches import Batcher
from fallax_exporter.training.items import Item
from fallax_exporter.training.loss import batch_loss
from fallax_exporter.training.network import Network
from fallax_exporter.training.recipe import Stage

_CHECKPOINT_SECONDS = 120
_WARM_UP = 0.03
_DECAY = 0.7

Progress = Callable[[int, int, float], None]
"""Called with the steps done, the steps in all, and the last step's loss per item."""


def fit(
    network: Network,
    stage: Stage,
    batcher: Batcher,
    batches: Sequence[list[Item]],
    checkpoint: Path,
    progress: Progress,
) -> None:
    """Take one step for each batch, going on from `checkpoint` if it exists."""
    rates = {network.encoder: stage.learning_rate, network.head: stage.head_learning_rate}
    optimizer = torch.optim.AdamW(
        [{"params": [p for p in part.parameters() if p.requires_grad]} for part in rates],
        fused=True,
    )
    first = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu")
        network.load_state_dict(saved["weights"], strict=False)
        optimizer.load_state_dict(saved["optimizer"])
        first = saved["step"]
    # Dropout in the encoder costs a fifth of a CPU's time, and a few epochs do not need it.
    network.eval().head.train()
    # Every item counts alike, whether its batch holds five long ones or fifty short.
    mean_size = sum(map(len, batches)) / len(batches)
    device, seed, saved_at = network.encoder.device.type, torch.initial_seed(), time.monotonic()
    for step, batch in enumerate(batches[first:], first + 1):
        torch.manual_seed(seed + step)
        for group, rate in zip(optimizer.param_groups, rates.values(), strict=True):
            group["lr"] = rate * _schedule(step / (len(batches) + 1))
        with torch.autocast(device, torch.bfloat16, enabled=_has_fast_bfloat16(device)):
            logits = batcher.logits(network, batch)
        loss = batch_loss(logits, batch)
        (loss / mean_size).backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimizer.step()
        optimizer.zero_grad()
        if step == len(batches) or time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
            state = {"weights": network.trained_weights(), "optimizer": optimizer.state_dict()}
            torch.save({**state, "step": step}, partial := checkpoint.with_suffix(".partial"))
            partial.replace(checkpoint)
            saved_at = time.monotonic()
        progress(step, len(batches), loss.item() / len(batch))
    network.eval()


def _schedule(done: float) -> float:
    return min(done / _WARM_UP, 1.0, (1 - done) / _DECAY)


def _has_fast_bfloat16(device: str) -> bool:
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
