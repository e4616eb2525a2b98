"""Bring every label up to the size of the largest, as Sourati et al. (2023) do."""

import itertools
import json
import logging
import random
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace

from fallax.enrichment.cache import AnswerCache, open_cache
from fallax.schema import NO_FALLACY
from fallax.settings import Settings
from fallax_exporter.data.example import Example
from fallax_exporter.data.rewording.edits import Edit, MeaningCheck, Proposer, chunks
from fallax_exporter.data.rewording.synonyms import Synonyms
from fallax_exporter.data.rewording.translation import BackTranslation, Route

_TEXTS_A_SAVE = 256
_DRAWS = 40

_log = logging.getLogger("fallax")


def balance(
    examples: Sequence[Example],
    how: Literal["synonyms", "back-translation"],
    seed: int,
    *,
    masked_model: str = Synonyms.model,
    routes: tuple[Route, ...] = BackTranslation.routes,
    entailment_model: str = "cross-encoder/nli-deberta-v3-xsmall",
) -> list[Example]:
    """Only the new examples. A label that runs out of sound rewordings gets repeats.

    The models' work does not depend on the seed, so other seeds are served from the cache.
    """
    groups: dict[str, list[Example]] = defaultdict(list)
    for example in examples:
        groups[example.labels[0] if example.labels else NO_FALLACY].append(example)
    size = max(map(len, groups.values()), default=0)
    proposer: Proposer = Synonyms(masked_model) if how == "synonyms" else BackTranslation(routes)
    new: dict[str, list[Example]] = {label: [] for label in groups}
    with open_cache(Settings.load().home) as cache:
        editor = _Editor(proposer, entailment_model, cache)
        for round_number in range(proposer.rounds):
            short = [label for label in groups if len(groups[label]) + len(new[label]) < size]
            editor.extend([_passage(e) for label in short for e in groups[label]], round_number)
            for label in short:
                copies = _reworded(groups[label], editor.edits, random.Random(f"{seed} {label}"))
                new[label] = copies[: size - len(groups[label])]
    for label, group in groups.items():
        if missing := size - len(group) - len(new[label]):
            _log.warning(
                "%s: %d new examples are reworded, %d repeat.", label, len(new[label]), missing
            )
            repeats = random.Random(f"{seed} {label}").sample(group, len(group))
            new[label] += itertools.islice(itertools.cycle(repeats), missing)
    return [example for copies in new.values() for example in copies]


class _Editor:
    """Gathers the edits that keep each text's meaning."""

    def __init__(self, proposer: Proposer, entailment_model: str, cache: AnswerCache) -> None:
        self._proposer, self._check, self._cache = proposer, MeaningCheck(entailment_model), cache
        self._models = [repr(proposer), entailment_model]
        self.edits: dict[str, list[Edit]] = defaultdict(list)

    def extend(self, texts: list[str], round_number: int) -> None:
        questions = {text: [self._models, round_number, text] for text in texts}
        unseen = [text for text, question in questions.items() if not self._cache.get(question)]
        for chunk in chunks(sorted(unseen, key=len), _TEXTS_A_SAVE):
            kept = self._check.keep(chunk, self._proposer.propose(chunk, round_number))
            for text, edits in zip(chunk, kept, strict=True):
                self._cache.put(questions[text], json.dumps(edits))
        for text, question in questions.items():
            self.edits[text] += itertools.starmap(Edit, json.loads(self._cache.get(question) or ""))


def _passage(example: Example) -> str:
    return example.text[slice(*example.span)] if example.span else example.text


def _reworded(
    group: list[Example], edits: dict[str, list[Edit]], rng: random.Random
) -> list[Example]:
    """Distinct copies, one of each example in turn, so that none is used more than it must be."""
    each = [_copies(e, edits[_passage(e)], rng) for e in rng.sample(group, len(group))]
    in_turn = itertools.chain.from_iterable(itertools.zip_longest(*each))
    known = {example.text for example in group}
    return list({copy.text: copy for copy in in_turn if copy and copy.text not in known}.values())


def _copies(example: Example, edits: list[Edit], rng: random.Random) -> list[Example]:
    """The first has an edit at every place that has one; the rest have some."""
    places: dict[int, list[Edit]] = defaultdict(list)
    for edit in sorted(edits, reverse=True):
        places[edit.start].append(edit)
    draws = (
        tuple(rng.choice(choices) for choices in places.values() if not draw or rng.random() < 0.6)
        for draw in range(_DRAWS)
    )
    return [_apply(example, chosen) for chosen in dict.fromkeys(draws)]


def _apply(example: Example, last_first: Sequence[Edit]) -> Example:
    start, end = example.span or (0, len(example.text))
    passage = _passage(example)
    for edit in last_first:
        passage = passage[: edit.start] + edit.wording + passage[edit.end :]
    text = example.text[:start] + passage + example.text[end:]
    return replace(example, text=text, span=example.span and (start, start + len(passage)))
