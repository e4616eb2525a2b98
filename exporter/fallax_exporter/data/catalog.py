"""Every data set by name."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

from fallax.bundle import DataCredit
from fallax.errors import InputError, SetupError
from fallax_exporter.data import clean, corpus, debates, labelled, logic, prose, rumours, sources
from fallax_exporter.data.example import Example, Split, Task
from fallax_exporter.data.overlap import HeldOutText
from fallax_exporter.data.reviewed import REVIEWED, reviewed


class DataSet(NamedTuple):
    load: Callable[[Split], Iterator[Example]]
    source: str | None
    """Its entry in sources.json, which holds the credit and licence."""
    task: Task = "fallacies"


def _written(files: str, task: Task = "fallacies") -> DataSet:
    return DataSet(partial(corpus.corpus, files=files), None, task)


DATA_SETS = {
    "corpus": DataSet(corpus.corpus, None),
    "corrections": _written("corrections.jsonl"),
    "contrasts": _written("contrasts/*.jsonl"),
    "behaviour": DataSet(corpus.behaviour, None),
    "clean": DataSet(clean.clean, None),
    "ordinary": DataSet(clean.ordinary, None),
    "install_checks": DataSet(clean.install_checks, None),
    "cocolofa": DataSet(labelled.cocolofa, "cocolofa"),
    "cocolofa_sample": DataSet(labelled.cocolofa_sample, "cocolofa_amelia_sample"),
    "reddit": DataSet(labelled.reddit, "reddit_fallacies"),
    "logic": DataSet(labelled.logic, "logic"),
    "logic_climate": DataSet(labelled.logic_climate, "cbr"),
    "argotario": DataSet(labelled.argotario, "argotario"),
    "flicc": DataSet(labelled.flicc, "flicc"),
    "falcon": DataSet(labelled.falcon, "falcon"),
    "mafalda": DataSet(labelled.mafalda, "mafalda"),
    "onestop": DataSet(prose.onestop, "onestop"),
    "wikitext2": DataSet(prose.wikitext2, "wikitext2"),
    "pages": DataSet(prose.pages, "pages"),
    "global_voices": DataSet(prose.global_voices, "cocolofa"),
    "ewt": DataSet(prose.ewt, "ud_ewt"),
    "microtexts2": DataSet(prose.microtexts2, "microtexts2"),
    "ptc": DataSet(prose.ptc, "ptc_propaganda"),
    "change_my_view": DataSet(prose.change_my_view, "cmv_adhominem"),
    "reddit_chatter": DataSet(prose.reddit_chatter, "reddit_fallacies"),
    "change_my_view_threads": DataSet(prose.change_my_view_threads, "cmv_adhominem"),
    "cue_words": _written("cue_words/*.jsonl"),
    REVIEWED: DataSet(reviewed, "cmv_adhominem"),
    "debates": DataSet(debates.debates, "elecdeb60to20", "debate"),
    "debate_snippets": DataSet(debates.loose_snippets, "elecdeb_fallacydetection", "debate"),
    "debate_corpus": DataSet(partial(corpus.corpus_as, "debate"), None, "debate"),
    "slogans": _written("slogans.jsonl", "debate"),
    "logic13": DataSet(logic.logic, "cbr", "logic"),
    "logic13_climate": DataSet(logic.climate, "cbr", "logic"),
    "logic13_corpus": _written("logic.jsonl", "logic"),
    "threads": DataSet(rumours.written_stances, None, "thread"),
    "rumoureval": DataSet(rumours.stances, "rumoureval2019", "thread"),
}


def load(name: str, split: Split) -> list[Example]:
    if name not in DATA_SETS:
        raise InputError(f"There is no data set {name!r}. Choose from {', '.join(DATA_SETS)}.")
    return [example for example in DATA_SETS[name].load(split) if example.text.strip()]


def is_public(name: str) -> bool:
    return name in DATA_SETS and DATA_SETS[name].source is not None


def development(
    names: Iterable[str], most: int | None, read: Callable[[str, Split], list[Example]] = load
) -> list[Example]:
    """`most` limits each public set, since those are large. The others are needed whole."""
    return [e for name in names for e in read(name, "dev")[: most if is_public(name) else None]]


def is_present(name: str) -> bool:
    try:
        return bool(load(name, "dev"))
    except SetupError:
        return False


def credit(name: str) -> DataCredit:
    if name == REVIEWED:
        return DataCredit(name, "Model-labelled passages of the unlabelled sets", "as those sets")
    if source := DATA_SETS[name].source:
        return DataCredit(name, sources.SOURCES[source].credit, sources.SOURCES[source].licence)
    return DataCredit(name, "Fallax; model-written and model-labelled", "MIT")


def held_out_text(
    task: Task, training_sets: Iterable[str], more: Iterable[str] = ()
) -> HeldOutText:
    """The development and test splits of all a task's sets, even those not trained on."""
    # A recipe that uses the corpus alone must work with no public data on the machine.
    splits: tuple[Split, ...] = ("dev", "test") if any(map(is_public, training_sets)) else ()
    names = (name for name, data_set in DATA_SETS.items() if data_set.task == task)
    texts = (e.text for name in names for split in splits for e in load(name, split))
    return HeldOutText(chain(texts, more))
