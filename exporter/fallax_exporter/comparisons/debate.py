"""The ablation of Goffredo et al. (2022), and what their random split measures."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from fallax.analysis.classifiers import softmax
from fallax.analysis.model import Judgement
from fallax.analysis.windows import Window
from fallax_exporter.comparisons.runs import Ask, Variants
from fallax_exporter.comparisons.table import Row
from fallax_exporter.data import catalog
from fallax_exporter.data.debates import snippet_rows
from fallax_exporter.data.example import Example, Mark, Split, label_map
from fallax_exporter.data.overlap import HeldOutText, words_of
from fallax_exporter.evaluation.debate import name_snippets, score_snippets
from fallax_exporter.evaluation.outcomes import snippets
from fallax_exporter.methods.debate import DebateMethod
from fallax_exporter.training.items import Item
from fallax_exporter.training.recipe import Draw, Recipe

COLUMNS = ("Development debates", "Test debates", "Random split")

_ABLATION = {
    "Snippet": ("snippet",),
    "Snippet, context": ("snippet", "context"),
    "Snippet, context, component": ("snippet", "context", "component"),
    "Snippet, context, relation": ("snippet", "context", "relation"),
    "All four": ("snippet", "context", "component", "relation"),
}
_TRAINING_SHARE = 0.8


def compare_debate(variants: Variants, seeds: int) -> Iterator[Row]:
    base = variants.recipe
    numbers = range(base.seed, base.seed + seeds)
    splits = [catalog.load("debates", split) for split in ("dev", "test")]
    known = [*catalog.load("debates", "train"), *catalog.load("debate_snippets", "train")]
    by_debate = [[_look_up(known, split)] for split in splits]
    yield "Lookup table", [*by_debate, [_look_up(*_random_split(seed)) for seed in numbers]]
    for name, losses in _ABLATION.items():
        context = base.speech.context if "context" in losses else 0
        recipe = replace(base, speech=replace(base.speech, context=context, losses=losses))
        scores = []
        for seed in numbers:
            run = variants.start(name, replace(recipe, seed=seed))
            ask = variants.finish(run)
            scores.append([_score(DebateMethod(run.recipe), ask, split) for split in splits])
        at_random = [] if context else [_train_at_random(variants, recipe, n) for n in numbers]
        yield name, [*zip(*scores, strict=True), at_random]


class _RandomSplit(DebateMethod):
    """The published table as it is, repeats and all, with nothing held out."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        self.held_out = HeldOutText(())

    def examples(self, name: str, split: Split) -> list[Example]:
        return _random_split(self.recipe.seed)[0]


def _train_at_random(variants: Variants, recipe: Recipe, seed: int) -> float:
    # Memorising takes more passes than learning does.
    judge = replace(recipe.judge, data={"debate_snippets": Draw()}, epochs=3 * recipe.judge.epochs)
    run = variants.start("Random split", replace(recipe, judge=judge, seed=seed))
    run.method = method = _RandomSplit(run.recipe)
    return _score(method, variants.finish(run), _random_split(seed)[1])


def _random_split(seed: int) -> tuple[list[Example], list[Example]]:
    examples = []
    for row in random.Random(seed).sample(snippet_rows(), len(snippet_rows())):
        says = {"category": label_map("elecdeb")[row["fallacy"]][0]}
        examples.append(Example(row["text"], marks=(Mark(0, len(row["text"]), says),)))
    cut = round(_TRAINING_SHARE * len(examples))
    return examples[:cut], examples[cut:]


def _look_up(known: Sequence[Example], examples: Sequence[Example]) -> float:
    """A snippet that was seen in training gets its label, and any other the commonest one."""

    def labelled(among: Sequence[Example]) -> list[tuple[tuple[str, ...], str]]:
        pairs = ((example, mark) for example in among for mark in snippets(example))
        return [(words_of(e.text[m.start : m.end]), m.says["category"]) for e, m in pairs]

    table = dict(labelled(known))
    [(commonest, _)] = Counter(table.values()).most_common(1)
    named = [
        ({"category": gold}, {"category": table.get(words, commonest)})
        for words, gold in labelled(examples)
    ]
    return next(score_snippets(named))[1].value


def _score(method: DebateMethod, ask: Ask, examples: Sequence[Example]) -> float:
    def judge(window: Window) -> Judgement:
        logits = ask([Item(window.plain, window.context, (), (), True, ())])
        labels, details = np.hsplit(logits, [len(method.labels)])
        return Judgement(softmax(labels), details)

    return next(score_snippets(list(name_snippets(examples, method.windows, judge))))[1].value
