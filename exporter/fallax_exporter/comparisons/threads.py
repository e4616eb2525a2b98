"""The experiments that Malmqvist, Yuan and Nightingale (2021) planned."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from msgspec.structs import replace
from sklearn.linear_model import LogisticRegression

from fallax.analysis.encoder import Encoder
from fallax.analysis.sessions import Part
from fallax.analysis.tokens import Floats
from fallax.thread_schema import Stance, Verdict
from fallax.threads.analyzer import ThreadAnalyzer
from fallax.threads.stance import choose_stances
from fallax.threads.tree import CLAIM, Thread
from fallax.threads.wording import text_vectors
from fallax_exporter.comparisons.table import Row
from fallax_exporter.data.example import Split
from fallax_exporter.data.rumours import Rumour, pheme, rumoureval
from fallax_exporter.evaluation.metrics import macro_f1
from fallax_exporter.export.graphs import export_encoder
from fallax_exporter.threads.samples import gold_stances, make_sample, stance_logits
from fallax_exporter.threads.veracity import Sample, train_estimator, verdict_rows
from fallax_exporter.training.encoders import load_pretrained
from fallax_exporter.training.recipe import Recipe, Veracity

COLUMNS = ("Cross-validated", "RumourEval test", "PHEME")

Embed = Callable[[str], Floats]

_SCHEMES = (
    "deny",
    "deny,defend",
    "deny,rebut",
    "deny,undermine",
    "deny,rebut,undermine",
    "deny,rebut,undermine,branch",
    "deny,rebut,undermine,neutral-loop",
    "deny,rebut,undermine,neutral-deny",
    "deny,rebut,undermine,neutral-support",
)
_STATIC = "Both, static word embeddings"
_VARIANTS: dict[str, dict[str, Any]] = {
    "Stance counts": {"scheme": "", "features": ("stance",), "text_width": 0, "blocks": 0}
    | {"learning_rate": 0.1, "pooling": "mean"},
    "Text only": {"scheme": "", "features": ()},
    "Graph only": {"text_width": 0},
    "Graph only, graded too": {"text_width": 0, "features": ("acceptance", "graded")},
    "Both": {},
    _STATIC: {},
    "Both, 64 text components": {"text_width": 64},
    "Both, no acceptance features": {"features": ()},
    "Both, graded too": {"features": ("acceptance", "graded")},
    "Both, graded and stances too": {"features": ("acceptance", "graded", "stance")},
    **{f"Both, {name} pooling": {"pooling": name} for name in ("mean", "max", "sum", "claim")},
    **{f"Both, `{scheme}`": {"scheme": scheme} for scheme in _SCHEMES},
}


def compare_threads(recipe: Recipe, bundle: str, seeds: int, with_test: bool) -> Iterator[Row]:
    """Every variant changes the recipe's `[veracity]`. `bundle` gives RumourEval's stances."""
    # The networks are so small that a second thread only waits for the first.
    torch.set_num_threads(1)
    experiment = _Experiment(recipe, ThreadAnalyzer(bundle))
    for name, changes in _VARIANTS.items():
        settings = replace(recipe.veracity, **changes)
        if changes and settings == recipe.veracity:
            continue
        embed = experiment.static if name == _STATIC else experiment.contextual
        known = [
            make_sample(*pair, settings, embed)
            for split in ("train", "dev")
            for pair in experiment.stanced[split]
        ]
        estimators = [train_estimator(known, settings, seed) for seed in range(1, seeds + 1)]
        cells = [[estimator.cross_validated_f1 for estimator in estimators], [], []]
        if with_test:
            test = [make_sample(*pair, settings, embed) for pair in experiment.test]
            cells[1] = [_score(test, estimator.verdicts(test)) for estimator in estimators]
            cells[2] = experiment.leave_events_out(settings, embed, seeds)
        yield name, cells


class _Experiment:
    def __init__(self, recipe: Recipe, analyzer: ThreadAnalyzer) -> None:
        self._analyzer, self._most = analyzer, recipe.veracity.threads
        model, tokenizer = load_pretrained(recipe.retriever)
        with tempfile.TemporaryDirectory() as folder:
            export_encoder(model, tokenizer, Path(folder))
            self.contextual: Embed = cache(Encoder(Part(Path(folder))).embed)
        words = next(model.get_input_embeddings().parameters()).numpy()
        self.static: Embed = cache(lambda text: _unit(words[tokenizer.encode(text).ids].mean(0)))
        training = [(r, gold_stances(r.thread)) for r in rumoureval("train")[: self._most]]
        self.stanced = {"train": training, "dev": self._predicted("dev")}

    @cached_property
    def test(self) -> list[tuple[Rumour, list[Stance]]]:
        return self._predicted("test")

    def leave_events_out(self, settings: Veracity, embed: Embed, seeds: int) -> list[float]:
        """Macro-F1 of the answers pooled over PHEME's events, for each seed."""
        rumours, settings = self._pheme, replace(settings, folds=2)

        @cache
        def sample(number: int, stances: tuple[Stance, ...]) -> Sample:
            rumour = rumours[number]
            return make_sample(rumour, stances, settings, embed)._replace(group=rumour.story)

        tested: list[Sample] = []
        said: list[list[Verdict]] = [[] for _ in range(seeds)]
        for event, stances in self._pheme_stances.items():
            numbers = range(len(rumours))
            test = [sample(n, stances[n]) for n in numbers if rumours[n].event == event]
            known = [sample(n, stances[n]) for n in numbers if rumours[n].event != event]
            tested += test
            for seed, answers in enumerate(said, 1):
                answers += train_estimator(known, settings, seed).verdicts(test)
        return [_score(tested, answers) for answers in said]

    def _predicted(self, split: Split) -> list[tuple[Rumour, list[Stance]]]:
        rumours, offsets = rumoureval(split)[: self._most], self._analyzer.manifest.stance_offsets
        logits = stance_logits(self._analyzer.stances, rumours)
        return [(r, choose_stances(rows, offsets)) for r, rows in zip(rumours, logits, strict=True)]

    @cached_property
    def _pheme(self) -> list[Rumour]:
        return pheme()[:: len(pheme()) // self._most if self._most else 1]

    @cached_property
    def _pheme_stances(self) -> dict[str, list[tuple[Stance, ...]]]:
        """For each event, every thread's stances by a model that has seen nothing of that event."""
        labelled = [rumour for pairs in self.stanced.values() for rumour, _ in pairs]
        features = [self._stance_features(rumour.thread) for rumour in labelled]
        unlabelled = [self._stance_features(rumour.thread) for rumour in self._pheme]
        by_event = {}
        for event in sorted({rumour.event for rumour in self._pheme}):
            # The two sets name their events differently, but share threads.
            claims = {r.thread.posts[CLAIM].id for r in pheme() if r.event == event}
            seen = {r.event for r in labelled if r.thread.posts[CLAIM].id in claims}
            kept = [n for n, rumour in enumerate(labelled) if rumour.event not in seen]
            gold = [stance for n in kept for stance in gold_stances(labelled[n].thread)]
            # Halfway to balanced, since fully balanced classes turn most comments into something.
            weights = {stance: (len(gold) / gold.count(stance)) ** 0.6 for stance in set(gold)}
            model = LogisticRegression(class_weight=weights, max_iter=500)
            model.fit(np.concatenate([features[n] for n in kept]), gold)
            by_event[event] = [tuple(model.predict(rows).tolist()) for rows in unlabelled]
        return by_event

    def _stance_features(self, thread: Thread) -> Floats:
        vectors = text_vectors(thread, self.contextual)
        asks = ["?" in post.text for post in thread.posts]
        is_claim = np.arange(len(vectors)) == CLAIM
        return np.column_stack([vectors, vectors @ vectors[CLAIM], asks, is_claim])


def _unit(vector: Floats) -> Floats:
    unit: Floats = vector / np.linalg.norm(vector)
    return unit


def _score(samples: Sequence[Sample], said: Sequence[Verdict]) -> float:
    return macro_f1(np.array(verdict_rows([sample.verdict for sample in samples], said)))
