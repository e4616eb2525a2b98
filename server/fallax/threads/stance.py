"""Each post's stance towards the claim."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from fallax.analysis.classifiers import WindowClassifier
from fallax.analysis.sessions import Part, usable_cores
from fallax.analysis.tokens import Floats
from fallax.thread_schema import STANCES, Stance
from fallax.threads.tree import Thread, is_deleted
from fallax.threads.wording import stance_inputs


class StanceModel:
    def __init__(self, part: Part) -> None:
        self._classifier = WindowClassifier(part)

    def logits(self, thread: Thread, progress: Callable[[int], None] | None = None) -> Floats:
        """A row for each post. A stance that is given, and a deleted post's, are certain."""
        inputs = stance_inputs(thread)

        def read(position: int) -> Floats:
            post, (text, context) = thread.posts[position], inputs[position]
            if post.stance or is_deleted(post):
                given = np.array(STANCES) == (post.stance or "comment")
                certain: Floats = np.where(given, 0, -np.inf)
                return certain
            row: Floats = self._classifier.logits([text], context)[0]
            return row

        rows = []
        with ThreadPoolExecutor(usable_cores()) as pool:
            for post, row in zip(thread.posts, pool.map(read, range(len(inputs))), strict=True):
                rows.append(row)
                if progress:
                    progress(len(post.text))
        return np.array(rows, np.float32)


def choose_stances(logits: Floats, offsets: Sequence[float]) -> list[Stance]:
    return [STANCES[number] for number in (logits + offsets).argmax(axis=1)]
