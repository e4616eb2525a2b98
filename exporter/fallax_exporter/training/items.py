"""Turn examples into training items: a window, and what is known about its sentences."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from fallax.analysis.sentences import Passage, plain_form
from fallax.analysis.windows import WINDOW_LENGTH, Window, is_foreign, split_windows
from fallax_exporter.data.example import Example

_LONGEST_COMMENT = 1.4 * WINDOW_LENGTH


class Item(NamedTuple):
    sentences: tuple[str, ...]
    context: str
    labels: tuple[str, ...]
    suspects: tuple[int, ...]
    """The sentences among which the fallacy lies. The others are sound."""
    exact: bool
    """Whether every suspect is part of it, as with a marked span."""
    unchecked: tuple[str, ...]
    weight: float = 1.0
    targets: tuple[dict[str, str], ...] = ()
    """In a debate, what is known of each sentence."""
    enrichment: str = ""
    """The other representation of the text that is read along with it."""
    alone: bool = False
    """Whether it is read without its similar cases."""
    taught: tuple[float, ...] = ()
    """The judge's log odds of each label, in the sentence where they are highest."""
    originals: tuple[str, ...] = ()
    """The sentences before any were reworded. Their cases are looked up only once."""
    twin: Item | None = None
    """A disturbed copy, which should be judged alike."""

    def reworded(self, change: Callable[[str], str]) -> Item:
        sentences = tuple(map(change, self.sentences))
        return self._replace(sentences=sentences, originals=self.originals or self.sentences)


def to_items(example: Example) -> Iterator[Item]:
    """Cut exactly as serving does."""
    windows = [
        w for w in split_windows(example.text, example.context) if not is_foreign(w.sentences)
    ]
    if example.labels and not example.span and windows:
        # Nobody said which window holds the fallacy, so the comment is read whole.
        sentences = tuple(sentence for window in windows for sentence in window.sentences)
        whole = Window(sentences, windows[0].context)
        windows = [whole] if sum(map(len, whole.plain)) <= _LONGEST_COMMENT else []
    for window in windows:
        suspects = tuple(n for n, s in enumerate(window.sentences) if _is_suspect(s, example))
        if suspects or not example.labels:
            exact = example.span is not None
            yield Item(
                window.plain, window.context, example.labels, suspects, exact, example.unchecked
            )


def whole_item(example: Example) -> Iterator[Item]:
    """For a text that has one label as a whole."""
    suspects = (0,) if example.labels else ()
    yield Item((plain_form(example.text),), example.context, example.labels, suspects, True, ())


def _is_suspect(sentence: Passage, example: Example) -> bool:
    if example.span is None:
        return bool(example.labels)
    return overlaps(sentence, *example.span)


def overlaps(sentence: Passage, start: int, end: int) -> bool:
    shared = min(end, sentence.end) - max(start, sentence.start)
    return shared >= 0.4 * min(end - start, sentence.end - sentence.start) and shared > 0
