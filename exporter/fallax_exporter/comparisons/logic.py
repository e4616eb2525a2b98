"""The comparisons of Sourati et al. (2023)."""

import random
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from fallax.settings import Settings
from fallax_exporter.comparisons.runs import Variants
from fallax_exporter.comparisons.table import Row
from fallax_exporter.data import catalog
from fallax_exporter.data.example import Example
from fallax_exporter.evaluation.few_shot import few_shot_labels
from fallax_exporter.evaluation.logic import CLASSES, score_classes
from fallax_exporter.training.recipe import Draw, Recipe

COLUMNS = ("LOGIC development", "LOGIC test", "Climate")

_REPRESENTATIONS = ("counterargument", "goal", "explanation", "structure")
_BATCH = 16


def compare_logic(variants: Variants, seeds: int, with_balancing: bool) -> Iterator[Row]:
    training = catalog.load("logic13", "train")
    sets = [catalog.load("logic13", "dev"), catalog.load("logic13", "test")]
    sets.append(catalog.load("logic13_climate", "test"))
    yield "Frequency", [[_guess(training, each, seed) for seed in range(seeds)] for each in sets]
    if (settings := Settings.load()).llm_url:
        answers = (few_shot_labels(training, [e.text for e in s], CLASSES, settings) for s in sets)
        yield "Few-shot", [[score_classes(*pair).value] for pair in zip(sets, answers, strict=True)]
    for name, recipe, repeated in _recipes(variants.recipe, with_balancing):
        runs = (replace(recipe, seed=recipe.seed + n) for n in range(seeds if repeated else 1))
        yield name, list(zip(*(_scores(variants, name, run, sets) for run in runs), strict=True))


def _recipes(base: Recipe, with_balancing: bool) -> Iterator[tuple[str, Recipe, bool]]:
    def judge(**changes: Any) -> Recipe:
        return replace(base, judge=replace(base.judge, **changes))

    def cases(**changes: Any) -> Recipe:
        return replace(base, cases=replace(base.cases, **changes))

    yield "No cases", judge(neighbours=0), True
    yield "Cases", base, True
    yield from (
        (f"Cases as {name}", cases(representation=name), False) for name in _REPRESENTATIONS
    )
    yield from ((f"k = {k}", judge(neighbours=k), False) for k in (2, 4))
    yield from ((f"Case base {share:.0%}", cases(share=share), False) for share in (0.1, 0.4))
    with_corpus = base.judge.data | {"logic13_corpus": Draw()}
    yield "With our corpus", judge(data=with_corpus), False
    for how in ("synonyms", "back-translation") if with_balancing else ():
        yield f"Balanced by {how}", cases(balance=how), False


def _scores(
    variants: Variants, name: str, recipe: Recipe, sets: Sequence[Sequence[Example]]
) -> list[float]:
    run = variants.start(name, recipe)
    ask, scores = variants.finish(run), []
    for examples in sets:
        examples = sorted(examples, key=lambda example: len(example.text))
        items = [item for example in examples for item in run.method.items(example)]
        batches = (ask(items[at : at + _BATCH]) for at in range(0, len(items), _BATCH))
        said = [CLASSES[number] for logits in batches for number in logits[:, 1:].argmax(1)]
        scores.append(score_classes(examples, said).value)
    return scores


def _guess(training: Sequence[Example], examples: Sequence[Example], seed: int) -> float:
    """The paper's frequency baseline draws each answer from the training set's labels."""
    drawn = random.Random(seed).choices(training, k=len(examples))
    return score_classes(examples, [example.labels[0] for example in drawn]).value
