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


def batch_loss(logits: Tensor, items: Sequence[Item], labels: Sequence[str]) -> Tensor:
    """The first of `labels` is the one that an item with no label has."""
    pairs = zip(log_odds(logits, items), items, strict=True)
    return torch.stack([item.weight * _item_loss(odds, item, labels) for odds, item in pairs]).sum()


def log_odds(logits: Tensor, items: Sequence[Item]) -> Sequence[Tensor]:
    """For each item, a row for each sentence: every label against the first."""
    return torch.split(logits - logits[:, :1], [len(item.sentences) for item in items])


def _item_loss(odds: Tensor, item: Item, labels: Sequence[str]) -> Tensor:
    labelled = _label_loss(odds, item, labels)
    if not item.taught:
        return labelled
    student, teacher = (
        (x / _TEMPERATURE).log_softmax(-1) for x in (odds.amax(0), odds.new_tensor(item.taught))
    )
    gap = _TEMPERATURE**2 * kl_div(student, teacher, reduction="sum", log_target=True)
    return _TEACHER_WEIGHT * gap + (1 - _TEACHER_WEIGHT) * labelled


def _label_loss(odds: Tensor, item: Item, labels: Sequence[str]) -> Tensor:
    """A group of sentences is as fallacious as its worst one, which is how findings are made."""
    sound = _accepted(odds, labels, labels[:1], item.unchecked)
    if not item.labels:
        return _surprise(odds.amax(0), sound)
    fallacious = _accepted(odds, labels, item.labels, ())
    suspects = odds[list(item.suspects)]
    loss = _surprise(suspects.amax(0), fallacious)
    if item.exact and len(suspects) > 1:
        each = _surprise(suspects, fallacious).mean()
        loss = (1 - _EACH_SENTENCE_WEIGHT) * loss + _EACH_SENTENCE_WEIGHT * each
    if not item.exact and len(suspects) > 2:
        # Without this, marking a whole comment would cost no more than marking its fallacy.
        loss = loss + _MILDEST_WEIGHT * _surprise(suspects, sound).min()
    if rest := [n for n in range(len(odds)) if n not in item.suspects]:
        loss = loss + _SOUND_REST_WEIGHT * _surprise(odds[rest].amax(0), sound)
    return loss


def _accepted(
    odds: Tensor, labels: Sequence[str], right: Sequence[str], unchecked: Sequence[str]
) -> Tensor:
    credit = [
        1.0 if label in right else _UNCHECKED_CREDIT * (label in unchecked) for label in labels
    ]
    return odds.new_tensor(credit).log()


def _surprise(odds: Tensor, accepted: Tensor) -> Tensor:
    return -(odds.log_softmax(-1) + accepted).logsumexp(-1)
