"""A loss for labels that are coarse, partial, or given for a whole comment."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import kl_div

from fallax_exporter.training.items import Item

# How far a "none" excuses a type that the set's labellers were not looking for.
_UNCHECKED_CREDIT = 0.15
_EACH_SENTENCE_WEIGHT = 0.4
_SOUND_REST_WEIGHT = 0.4
_MILDEST_WEIGHT = 0.15
_TEMPERATURE = 2.0
_TEACHER_WEIGHT = 0.6
_NEVER = -1e4


def batch_loss(logits: Tensor, items: Sequence[Item], labels: Sequence[str]) -> Tensor:
    """The first of `labels` is the one that an item with no label has."""
    odds, present = _by_item(logits, items)
    losses = _label_losses(odds, present, items, labels)
    if any(item.taught for item in items):
        teacher = odds.new_tensor([item.taught or [0] * len(labels) for item in items])
        share = odds.new_tensor([_TEACHER_WEIGHT * bool(item.taught) for item in items])
        losses = losses.lerp(_gap(_worst(odds, present), teacher), share)
    return odds.new_tensor([item.weight for item in items]) @ losses


def worst_odds(logits: Tensor, items: Sequence[Item]) -> Tensor:
    """For each item, every label against the first, in the sentence where that is highest."""
    return _worst(*_by_item(logits, items))


def disagreement(first: Tensor, second: Tensor) -> Tensor:
    """Between two readings of the same items, each given as `worst_odds`."""
    return (_gap(first, second) + _gap(second, first)).sum() / 2


def _by_item(logits: Tensor, items: Sequence[Item]) -> tuple[Tensor, Tensor]:
    """Log odds by item and sentence, and which of those sentences are not padding."""
    counts = torch.tensor([len(item.sentences) for item in items])
    places = torch.arange(int(counts.max()))
    present = places < counts[:, None]
    rows = ((counts.cumsum(0) - counts)[:, None] + places) * present
    return (logits - logits[:, :1])[rows.to(logits.device)], present.to(logits.device)


def _label_losses(
    odds: Tensor, present: Tensor, items: Sequence[Item], labels: Sequence[str]
) -> Tensor:
    """A group of sentences is as fallacious as its worst one, which is how findings are made."""
    sound = odds.new_tensor([_credit(labels, labels[:1], item.unchecked) for item in items]).log()
    right = odds.new_tensor([_credit(labels, i.labels or labels[:1], ()) for i in items]).log()
    places = range(odds.shape[1])
    suspects = present.new_tensor([[n in item.suspects for n in places] for item in items])
    exact = present.new_tensor([item.exact for item in items])
    count, rest = suspects.sum(1), present & ~suspects

    each = (_surprise(odds, right[:, None]) * suspects).sum(1) / count.clamp(min=1)
    found = _surprise(_worst(odds, suspects), right).lerp(each, _EACH_SENTENCE_WEIGHT * exact)
    # Without this, marking a whole comment would cost no more than marking its fallacy.
    mildest = _surprise(odds, sound[:, None]).masked_fill(~suspects, -_NEVER).amin(1)
    found = found + _MILDEST_WEIGHT * mildest * (~exact & (count > 2))
    quiet = _surprise(_worst(odds, rest), sound) * rest.any(1)
    return torch.where(count > 0, found + _SOUND_REST_WEIGHT * quiet, quiet)


def _credit(labels: Sequence[str], right: Sequence[str], unchecked: Sequence[str]) -> list[float]:
    return [1.0 if label in right else _UNCHECKED_CREDIT * (label in unchecked) for label in labels]


def _worst(odds: Tensor, among: Tensor) -> Tensor:
    return odds.masked_fill(~among[..., None], _NEVER).amax(1)


def _surprise(odds: Tensor, accepted: Tensor) -> Tensor:
    return -(odds.log_softmax(-1) + accepted).logsumexp(-1)


def _gap(student: Tensor, teacher: Tensor) -> Tensor:
    student, teacher = ((odds / _TEMPERATURE).log_softmax(-1) for odds in (student, teacher))
    return _TEMPERATURE**2 * kl_div(student, teacher, reduction="none", log_target=True).sum(-1)
