"""Labelled threads, as the veracity network reads them."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
from msgspec.structs import replace

from fallax.analysis.tokens import Floats
from fallax.thread_schema import STANCES, Stance
from fallax.threads.features import graph_inputs
from fallax.threads.graph import ThreadGraph
from fallax.threads.schemes import parse_scheme
from fallax.threads.stance import StanceModel
from fallax.threads.tree import Thread
from fallax.threads.wording import text_vectors
from fallax_exporter.data.rumours import Rumour
from fallax_exporter.evaluation.metrics import macro_f1
from fallax_exporter.threads.veracity import Sample
from fallax_exporter.training.recipe import Veracity

_OFFSETS = (-1.0, -0.5, 0.0, 0.5, 1.0)


def gold_stances(thread: Thread) -> list[Stance]:
    return [post.stance or "comment" for post in thread.posts]


def without_stances(thread: Thread) -> Thread:
    return thread._replace(posts=[replace(post, stance=None) for post in thread.posts])


def stance_logits(model: StanceModel, rumours: Sequence[Rumour]) -> list[Floats]:
    return [model.logits(without_stances(rumour.thread)) for rumour in rumours]


def best_offsets(logits: Sequence[Floats], rumours: Sequence[Rumour]) -> tuple[float, list[float]]:
    """Training sees more of the rare stances than threads hold. Return the macro-F1 too."""
    rows = np.concatenate(logits)
    gold = [STANCES.index(stance) for r in rumours for stance in gold_stances(r.thread)]
    candidates = ([0.0, *offsets] for offsets in product(_OFFSETS, repeat=len(STANCES) - 1))
    return max((macro_f1(np.stack([gold, (rows + o).argmax(1)], 1)), o) for o in candidates)


def make_sample(
    rumour: Rumour,
    stances: Sequence[Stance],
    settings: Veracity,
    embed: Callable[[str], Floats] | None,
) -> Sample:
    scheme = parse_scheme(settings.scheme) if settings.scheme else ()
    graph = ThreadGraph(stances, rumour.thread.branches, scheme)
    texts = text_vectors(rumour.thread, embed if settings.text_width else None)
    return Sample(graph_inputs(graph, settings.features, texts), rumour.verdict, rumour.event)
