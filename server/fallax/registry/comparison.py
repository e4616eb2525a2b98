"""Score a bundle beside the model in service. What its manifest claims counts for nothing."""

from collections.abc import Sequence
from math import comb
from pathlib import Path

from fallax.admin_schema import Score
from fallax.bundle import BaseManifest, Manifest
from fallax.documents.tables import read_rows
from fallax.registry.catalog import Catalog, Entry
from fallax.registry.trial import Example, run_trial
from fallax.schema import NO_FALLACY

_CHECKS = Path(__file__).parent / "checks"
_NEWEST_CASES = 100
_CLEAR_LOSS = 0.1
_CHANCE = 0.025


def compare(catalog: Catalog, new: BaseManifest, folder: Path, old: Entry | None) -> list[Score]:
    """A bundle that does not run is a `BundleError`."""
    groups = _groups(catalog, new, old.manifest if old else new)
    examples = [example for group in groups.values() for example in group]
    device = catalog.settings.device
    right = dict(zip(examples, run_trial(folder, examples, device), strict=True))
    before = run_trial(catalog.folder(old), examples, device) if old else []
    was_right = dict(zip(examples, before, strict=False))
    return [
        _score(name, [right[e] for e in group], [was_right[e] for e in group] if old else None)
        for name, group in groups.items()
        if group
    ]


def _groups(catalog: Catalog, new: BaseManifest, old: BaseManifest) -> dict[str, list[Example]]:
    """They are judged apart, so that catching more cannot make up for accusing more."""
    if not (isinstance(new, Manifest) and isinstance(old, Manifest)):
        return {"stances": _read_checks("stances.tsv")}
    shared = set(new.labels).intersection(old.labels)
    checks = [example for example in _read_checks("fallacies.tsv") if example.label in shared]
    cases = [Example(c.text, c.label) for c in catalog.cases.all(new.name) if c.label in shared]
    return {
        "ordinary text": [example for example in checks if example.label == NO_FALLACY],
        "fallacies": [example for example in checks if example.label != NO_FALLACY],
        "your cases": cases[-_NEWEST_CASES:],
    }


def _read_checks(name: str) -> list[Example]:
    return [Example(**row.cells) for row in read_rows(_CHECKS / name, ["text", "label"], ["claim"])]


def _score(group: str, right: Sequence[bool], before: Sequence[bool] | None) -> Score:
    if before is None:
        return Score(group, len(right), sum(right), None, clearly_worse=False)
    lost = sum(then > now for then, now in zip(before, right, strict=True))
    gained = sum(then < now for then, now in zip(before, right, strict=True))
    # The sign test: how often two equally good models would differ this lopsidedly.
    chance = sum(comb(lost + gained, k) for k in range(gained + 1)) / 2 ** (lost + gained)
    worse = lost - gained >= _CLEAR_LOSS * len(right) and chance < _CHANCE
    return Score(group, len(right), sum(right), sum(before), worse)
