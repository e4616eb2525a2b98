"""Loaders for ordinary text, which nobody labelled and which is presumed sound."""

import html
import json
import re
import tarfile
from collections.abc import Iterator, Sequence
from itertools import chain

from fallax.documents.webpage import read_html
from fallax_exporter.data.example import Example, Split, unchecked_by
from fallax_exporter.data.labelled import cocolofa_articles, read_rows
from fallax_exporter.data.sources import paths

_DETOKENIZE = [
    (r" @(.)@ ", r"\1"),
    (r'" (.*?) "', r'"\1"'),
    (r" ([.,;:!?%)\]]|'s\b|'t\b|'(?= ))", r"\1"),
    (r"([(\[$£]) ", r"\1"),
]


def _document(paragraphs: Sequence[str]) -> Example:
    return Example("\n\n".join(filter(None, (paragraph.strip() for paragraph in paragraphs))))


def _share[T](documents: Sequence[T], split: Split) -> Sequence[T]:
    """Every third document is for tuning and the rest for training."""
    if split == "test":
        return []
    return [item for n, item in enumerate(documents) if (n % 3 == 0) == (split == "dev")]


def onestop(split: Split) -> Iterator[Example]:
    """The test set is every fifth file, counted both from the first and from the fifth."""
    remainders = {"test": (0, 4), "dev": (2,), "train": (1, 3)}[split]
    for number, path in enumerate(paths("onestop")):
        if number % 5 in remainders:
            yield _document(path.read_text("utf-8-sig").splitlines())


def wikitext2(split: Split) -> Iterator[Example]:
    [path] = paths("wikitext2", "test.txt" if split == "test" else "valid.txt")
    articles = re.split(r"(?m)^ = [^=].* = $", path.read_text("utf-8"))[1:]
    for article in articles if split == "test" else _share(articles, split):
        lines = (line for line in article.splitlines() if not line.startswith(" ="))
        if (document := _document([_detokenize(line) for line in lines])).text:
            yield document


def _detokenize(line: str) -> str:
    text = " ".join(s for s in re.split(r"(?<= [.!?]) ", line) if "<unk>" not in s)
    for pattern, replacement in _DETOKENIZE:
        text = re.sub(pattern, replacement, text)
    return text


def pages(split: Split) -> Iterator[Example]:
    if split == "test":
        for path in paths("pages", "expected.html"):
            yield Example(read_html(path.read_text("utf-8")).text)


def global_voices(split: Split) -> Iterator[Example]:
    """The news articles that CoCoLoFa's comments answer."""
    if split != "test":
        for article in cocolofa_articles(split):
            yield Example(read_html(article["content"]).text)


def ewt(split: Split) -> Iterator[Example]:
    treebank = "".join(path.read_text("utf-8") for path in paths("ud_ewt"))
    for document in _share(treebank.split("# newdoc")[1:], split):
        paragraphs = document.split("# newpar")
        yield _document([" ".join(re.findall(r"# text = (.*)", part)) for part in paragraphs])


def microtexts2(split: Split) -> Iterator[Example]:
    """Non-commercial, so for evaluation only."""
    if split == "test":
        yield from (Example(path.read_text("utf-8")) for path in paths("microtexts2"))


def ptc(split: Split) -> Iterator[Example]:
    """Partisan news, less every line in which the labellers marked a technique."""
    for path in _share(paths("ptc_propaganda", "*.txt"), split):
        rows = path.with_suffix(".labels.tsv").read_text("utf-8").splitlines()
        marked = [(int(row.split("\t")[2]), int(row.split("\t")[3])) for row in rows if row]
        lines = [
            "\n\n" if any(s < line.end() and line.start() < e for s, e in marked) else line[0]
            for line in re.finditer(r".+", path.read_text("utf-8"))
        ]
        yield _document(" ".join(lines).split("\n\n"))


def ptc_articles(split: Split) -> Iterator[Example]:
    """The same articles whole, so not presumed sound."""
    for path in _share(paths("ptc_propaganda", "*.txt"), split):
        yield Example(path.read_text("utf-8"))


def change_my_view(split: Split) -> Iterator[Example]:
    """Comments that changed their reader's mind: argument at its most civil."""
    return (thread[-1] for thread in _threads("_delta_", split))


def change_my_view_threads(split: Split) -> Iterator[Example]:
    """Every comment, also of the threads that end in rudeness."""
    if split == "train":
        for comment in chain(*_threads("_delta_", split), *_threads("_ah_", split)):
            yield Example(comment.text, unchecked=("ad_hominem",))


def _threads(ending: str, split: Split) -> Iterator[list[Example]]:
    [path] = paths("cmv_adhominem")
    with tarfile.open(path) as archive:
        threads = {
            member.name: [json.loads(line)["body"] for line in file.read().splitlines()]
            for member in archive
            if ending in member.name and (file := archive.extractfile(member))
        }
    for name in _share(sorted(threads), split):
        comments = (html.unescape(body).splitlines() for body in threads[name])
        yield [_document([x for x in lines if not x.startswith(">")]) for lines in comments]


def reddit_chatter(split: Split) -> Iterator[Example]:
    """Comments sampled beside the labelled ones. Nobody called them out, or checked them."""
    if split == "train":
        rows = read_rows("reddit_fallacies", "*_negative-samples.csv", delimiter="\t")
        for text in dict.fromkeys(row["parent"] for row in rows):
            yield Example(text, unchecked=unchecked_by("reddit"))
