"""Loaders for the public sets that people labelled with fallacies."""

import ast
import csv
import html
import json
import re
from collections.abc import Iterator
from typing import Any

from fallax_exporter.data.example import Example, Split, label_map, unchecked_by
from fallax_exporter.data.overlap import words_of
from fallax_exporter.data.sources import paths

# A whole debate may be one cell.
csv.field_size_limit(2**24)

_FLICC_SPLITS = {"train": "train", "dev": "val", "test": "test"}
_QUIZ_PROMPT = re.compile(r"fallac|example of|what is this|which (type|of the)", re.I)
_HANDLE = re.compile(r"\[user\d+\]:|@user|\.\.\.(?= @user)|https?://\S+")


def read_rows(name: str, pattern: str, **dialect: Any) -> Iterator[dict[str, str]]:
    for path in paths(name, pattern):
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield from csv.DictReader(file, restval="", **dialect)


def cocolofa_articles(split: Split) -> list[dict[str, Any]]:
    """Every third article of the official dev file is for tuning, and the rest for training."""
    [path] = paths("cocolofa", "test.json" if split == "test" else "dev.json")
    articles = enumerate(json.loads(path.read_bytes()))
    return [a for n, a in articles if split == "test" or (n % 3 == 0) == (split == "dev")]


def cocolofa(split: Split) -> Iterator[Example]:
    for article in cocolofa_articles(split):
        for comment in article["comments"]:
            yield Example(comment["comment"], label_map("cocolofa")[comment["fallacy"]])


def cocolofa_sample(split: Split) -> Iterator[Example]:
    """The part of CoCoLoFa's train file that AMELIA sampled, less the dev and test rows in it."""
    if split != "train":
        return
    known = [*cocolofa("train"), *cocolofa("dev"), *cocolofa("test")]
    known_text = "\n".join(" ".join(words_of(example.text)) for example in known)
    rows = read_rows("cocolofa_amelia_sample", "*.csv")
    labelled = {r["conversations"]: r["single_ans"] for r in rows if r["datasets"] == "cocolofa"}
    for text, label in labelled.items():
        if " ".join(words_of(text)) not in known_text:
            yield Example(text.strip(), label_map("cocolofa")[label])


def reddit(split: Split) -> Iterator[Example]:
    held_out = {
        line.partition("\t")[0]: path.stem
        for path in paths("reddit_fallacies", "annotated_dataset/*.txt")
        for line in path.read_text("utf-8").split("\n")
    }
    for kind, labels in label_map("reddit").items():
        for row in read_rows("reddit_fallacies", f"{kind}_annotated.csv"):
            if held_out.get(row["comment_id"], "train") != split:
                continue
            # `comment` is the reply that names the fallacy, and must never reach a model.
            if row["fallacy_exists"] == "1":
                marked = ast.literal_eval(row["fallacy_highlighted_indices"] or "[]")
                span = (marked[0][0], marked[-1][1]) if marked else None
                yield Example(row["parent"], labels, span)
            else:
                yield Example(row["parent"], unchecked=unchecked_by("reddit"))


def logic(split: Split) -> Iterator[Example]:
    """LOGIC in the split of the case-based reasoning paper, which differs from the official one."""
    rows = read_rows("logic", "edu_all.csv")
    source_labels = {words_of(row["source_article"]): row["old_label"] for row in rows}
    for row in read_rows("cbr", f"data_without_augmentation/{split}.csv"):
        labels = label_map("logic").get(row["label"])
        finer = label_map("logic_source").get(source_labels.get(words_of(row["text"]), ""))
        if split == "train" and _QUIZ_PROMPT.search(row["text"]):
            continue
        if labels := finer or labels:
            yield Example(row["text"], labels)


def logic_climate(split: Split) -> Iterator[Example]:
    if split == "test":
        for row in read_rows("cbr", "climate_test.csv"):
            if labels := label_map("logic").get(row["label"]):
                yield Example(row["text"], labels)


def argotario(split: Split) -> Iterator[Example]:
    """Only the rows where other players' votes confirmed the writer's label."""
    if split == "train":
        for row in read_rows("argotario", "*.tsv", delimiter="\t", quoting=csv.QUOTE_NONE):
            label = row["Intended Fallacy"]
            if label == row["Voted Fallacy"] and label in label_map("argotario"):
                yield Example(row["Text"], label_map("argotario")[label], context=row["Topic"])


def flicc(split: Split) -> Iterator[Example]:
    for row in read_rows("flicc", f"fallacy_{_FLICC_SPLITS[split]}.csv"):
        if labels := label_map("flicc").get(row["label"]):
            yield Example(row["text"], labels)


def falcon(split: Split) -> Iterator[Example]:
    for row in read_rows("falcon", "df_val.csv" if split == "dev" else f"df_{split}.csv"):
        marked = [ids for label, ids in label_map("falcon").items() if row[label] == "1"]
        if marked:
            labels = tuple(label for ids in marked for label in ids)
            text = html.unescape(_HANDLE.sub("", row["main_tweet"])).strip()
            yield Example(text, labels, unchecked=unchecked_by("falcon"))


def mafalda_records(pattern: str = "gold_standard_dataset.jsonl") -> list[dict[str, Any]]:
    [path] = paths("mafalda", pattern)
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def mafalda(split: Split) -> Iterator[Example]:
    """Texts only: the gold spans have their own scorer."""
    if split == "test":
        yield from (Example(record["text"]) for record in mafalda_records())
