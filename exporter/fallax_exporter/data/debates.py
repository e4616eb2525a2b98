"""Loaders for the US presidential debates of Goffredo et al. (2022)."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime
from functools import cache
from itertools import accumulate

from fallax.analysis.turns import split_turns
from fallax_exporter.data.example import Example, Mark, Split, label_map, taxonomy
from fallax_exporter.data.labelled import read_rows
from fallax_exporter.data.overlap import words_of
from fallax_exporter.data.sources import paths

_TEST_YEARS = (2008, 2020)
_DEVELOPMENT = (date(1988, 9, 25), date(2004, 9, 30), date(2016, 10, 19))
_MISDATED = {date(2020, 10, 29): date(2020, 9, 29)}
# A shorter component's words turn up by chance elsewhere.
_SHORTEST_COMPONENT = 4
_WORD = re.compile(r"[^\W_]+")


def debates(split: Split) -> Iterator[Example]:
    """Whole transcripts of the debates that were annotated, each snippet marked once."""
    for day, text in sorted(_transcripts().items()):
        if _split_of(day) == split and day in _snippets():
            finder = _Finder(text)
            marks = [
                mark._replace(start=span[0], end=span[1])
                for snippet, (speaker, mark) in _snippets()[day].items()
                if (span := finder.find(snippet, speaker) or finder.find(snippet))
            ]
            yield Example(text, marks=(*marks, *_components(day, finder)))


def loose_snippets(split: Split) -> Iterator[Example]:
    """The training snippets of debates whose transcript the set lacks."""
    rows = {words_of(row["text"]): row["text"] for row in snippet_rows()}
    for day, snippets in sorted(_snippets().items()):
        if split == _split_of(day) == "train" and day not in _transcripts():
            for words, (_, mark) in snippets.items():
                yield Example(rows[words], marks=(mark._replace(end=len(rows[words])),))


@cache
def snippet_rows() -> list[dict[str, str]]:
    """The table as published, with its repeats."""
    return list(read_rows("elecdeb60to20", "fallacy_second_version.csv", delimiter=";"))


def _split_of(day: date) -> Split:
    return "test" if day.year in _TEST_YEARS else "dev" if day in _DEVELOPMENT else "train"


@cache
def _transcripts() -> dict[date, str]:
    turns: dict[date, dict[object, str]] = defaultdict(dict)
    for number, row in enumerate(read_rows("elecdeb60to20", "full_speeches_new.csv")):
        day, speech = datetime.strptime(row["date"], "%d/%m/%Y").date(), row["concatenated_speech"]
        # One debate is in the file twice over, but "Yes." may well be said again.
        key = words_of(speech) if len(speech) > 40 else number
        turns[_MISDATED.get(day, day)].setdefault(key, f"{row['speaker']}: {speech}")
    return {day: "\n\n".join(said.values()) for day, said in turns.items()}


@cache
def _snippets() -> dict[date, dict[tuple[str, ...], tuple[str, Mark]]]:
    relations = {
        words_of(row["Fallacy"]): row["arg_rel"].lower() or "none"
        for row in read_rows("elecdeb_fallacydetection", "pos_*.csv")
    }
    categories = taxonomy("debate").details["subcategory"]
    snippets: dict[date, dict[tuple[str, ...], tuple[str, Mark]]] = defaultdict(dict)
    for row in snippet_rows():
        words, [category] = words_of(row["text"]), label_map("elecdeb")[row["fallacy"]]
        says = {"category": category}
        for subcategory in label_map("elecdeb_subcategory").get(row["subcategory"], ()):
            if categories[subcategory] == category:
                says["subcategory"] = subcategory
        if words in relations:
            says["relation"] = relations[words]
        day = datetime.strptime(row["real_date"], "%d %m %Y").date()
        snippets[day].setdefault(words, (row["Speaker"], Mark(0, 0, says)))
    return dict(snippets)


def _components(day: date, finder: _Finder) -> Iterator[Mark]:
    for path in paths("elecdeb60to20", f"{day:%Y_%d%b}_*.ann"):
        for line in path.read_text("utf-8").splitlines():
            _, kind, text = line.split("\t", 2)
            words = words_of(text)
            if len(words) >= _SHORTEST_COMPONENT and (span := finder.find(words)):
                yield Mark(*span, {"component": kind.split()[0].lower()})


class _Finder:
    """Finds words in a transcript, whatever their case and punctuation."""

    def __init__(self, text: str) -> None:
        self._words = list(_WORD.finditer(text))
        lower = [word[0].lower() for word in self._words]
        self._line = f" {' '.join(lower)} "
        self._offsets = list(accumulate((len(word) + 1 for word in lower), initial=0))
        self._turns = split_turns(text)

    def find(self, words: tuple[str, ...], speaker: str = "") -> tuple[int, int] | None:
        wanted, at = f" {' '.join(words)} ", -1
        while words and (at := self._line.find(wanted, at + 1)) >= 0:
            first = bisect_right(self._offsets, at) - 1
            start, end = self._words[first].start(), self._words[first + len(words) - 1].end()
            turn = self._turns[bisect_right(self._turns, start, key=lambda turn: turn.start) - 1]
            if speaker.lower() in (turn.speaker or "").lower():
                return start, end
        return None
