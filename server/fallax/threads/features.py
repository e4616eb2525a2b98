"""What the veracity network reads. Training uses this too, so the two cannot drift."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fallax.analysis.tokens import Floats
from fallax.bundle import Feature
from fallax.thread_schema import STANCES
from fallax.threads.graph import Classes, Numbers, ThreadGraph
from fallax.threads.tree import CLAIM


class GraphInputs(NamedTuple):
    """One thread, or in training several laid end to end."""

    features: Floats
    """The first column marks the claim."""
    texts: Floats
    classes: Numbers
    sources: Numbers
    targets: Numbers
    degrees: Floats
    """How many posts each attacks, and is attacked by, counting itself once."""


def graph_inputs(graph: ThreadGraph, features: Sequence[Feature], texts: Floats) -> GraphInputs:
    posts = np.arange(len(graph.stances))
    columns: list[np.ndarray] = [posts == CLAIM]
    if "acceptance" in features:
        columns += [
            np.array([post in accepted for post in range(len(posts))])
            for pair in graph.accepted.values()
            for accepted in pair
        ]
    if "graded" in features:
        columns.append(graph.strengths)
    if "stance" in features:
        columns += [np.array(graph.stances) == stance for stance in STANCES]
    forwards, ones = graph.classes, np.ones(len(posts), np.float32)
    backwards = Classes(forwards.classes, forwards.targets, forwards.sources)
    degrees = 1 + np.stack([backwards.received(ones), forwards.received(ones)], axis=1)
    return GraphInputs(np.stack(columns, axis=1, dtype=np.float32), texts, *forwards, degrees)
