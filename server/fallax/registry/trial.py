"""Run a bundle in a process of its own, which a crash or an endless loop cannot take further."""

import os
import subprocess
import sys
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from fallax import bundle
from fallax.analysis.analyzer import Analyzer
from fallax.errors import BundleError
from fallax.schema import NO_FALLACY, SENSITIVITIES
from fallax.thread_schema import Post
from fallax.threads.analyzer import ThreadAnalyzer
from fallax.threads.tree import build_thread

_LIMIT_SECONDS = 600


class Example(NamedTuple):
    text: str
    label: str
    claim: str = ""
    """What a reply in a thread answers."""


def run_trial(folder: Path, examples: Sequence[Example], device: str) -> list[bool]:
    """Whether the model gives each example its label."""
    command = [sys.executable, "-P", "-m", __name__, str(folder), device]
    given = msgspec.json.encode(examples)
    try:
        trial = subprocess.run(command, input=given, capture_output=True, timeout=_LIMIT_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise BundleError(f"It did not finish its trial in {_LIMIT_SECONDS} seconds.") from error
    if trial.returncode:
        reason = trial.stdout.decode(errors="replace")[:500].strip() or "it crashed."
        raise BundleError(f"It does not run: {reason}")
    return msgspec.json.decode(trial.stdout, type=list[bool])


def _try_fallacies(folder: Path, examples: Sequence[Example], device: str) -> list[bool]:
    analyzer = Analyzer(folder, device)
    manifest = analyzer.model.manifest
    if len(set(manifest.labels)) < max(len(manifest.labels), 2):
        raise BundleError("its manifest must list at least one fallacy, and none twice.")
    if any(not 0 <= manifest.thresholds.judge.get(name, -1) <= 1 for name in SENSITIVITIES):
        raise BundleError("its manifest needs a threshold from 0 to 1 for each sensitivity.")
    probabilities, details = analyzer.model.judge(next(analyzer.windows(examples[0].text)))
    widths = (len(manifest.labels), sum(map(len, manifest.details.values())))
    if (probabilities.shape[1], details.shape[1]) != widths or np.isnan(probabilities).any():
        raise BundleError("its judge does not give one number for each of its labels.")
    results = analyzer.analyze([example.text for example in examples])
    return [
        example.label in ([finding.fallacy for finding in result.findings] or [NO_FALLACY])
        for example, result in zip(examples, results, strict=True)
    ]


def _try_threads(folder: Path, examples: Sequence[Example], device: str) -> list[bool]:
    analyzer, fallacies = ThreadAnalyzer(folder, device), Analyzer(device=device)
    stances: dict[str, str] = {}
    for claim, replies in groupby(examples, lambda example: example.claim):
        posts = [Post(str(n), "claim", reply.text) for n, reply in enumerate(replies)]
        thread = build_thread([Post("claim", None, claim), *posts], False)
        stances |= {post.text: post.stance for post in analyzer.analyze(thread, fallacies).posts}
    return [stances[example.text] == example.label for example in examples]


def _main(folder: Path, device: str) -> None:
    # Readers come first.
    os.nice(5)
    examples = msgspec.json.decode(sys.stdin.buffer.read(), type=list[Example])
    try:
        reads_threads = isinstance(bundle.read_any_manifest(folder), bundle.ThreadManifest)
        right = (_try_threads if reads_threads else _try_fallacies)(folder, examples, device)
    except Exception as error:
        print(str(error).replace(f"{folder}/", "") or type(error).__name__)
        sys.exit(1)
    print(msgspec.json.encode(right).decode())


if __name__ == "__main__":
    _main(Path(sys.argv[1]), sys.argv[2])
