"""An admin's own labelled rows, from CSV or JSON Lines."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path

import msgspec

from fallax.analysis.sentences import plain_form
from fallax.analysis.windows import is_foreign, split_windows
from fallax.documents.sources import format_of, named_errors
from fallax.documents.tables import read_rows
from fallax.errors import InputError
from fallax.schema import NO_FALLACY, Case, FallacyType
from fallax_exporter.data.example import Example
from fallax_exporter.data.naming import Labels
from fallax_exporter.data.overlap import words_of

# One text in this many is held out, so a label needs as many to be both learnt and checked.
_FOLDS = 5
_LINES_NAMED = 8
# A plain "explanation" is a case's own, as `fallax cases export` writes it.
_WORDING = {"label_name": "name", "label_explanation": "explanation", "label_question": "question"}
_OPTIONAL = ("context", "shown", *_WORDING, *Case.__struct_fields__[2:])


class OwnRow(msgspec.Struct, frozen=True):
    line: int
    case: Case
    context: str
    shown: bool
    """Whether the file lets readers see it."""

    @property
    def example(self) -> Example:
        labels = () if self.case.label == NO_FALLACY else (self.case.label,)
        return Example(self.case.text, labels, context=self.context)


class OwnData(msgspec.Struct, frozen=True):
    files: dict[str, list[OwnRow]]
    fallacies: list[FallacyType]
    """The types that the rows have, in the order of their ids."""
    notes: list[str]
    """What was done about rows that could not be taken as they are."""

    @property
    def rows(self) -> list[OwnRow]:
        return [row for rows in self.files.values() for row in rows]


def is_table(name: str) -> bool:
    return format_of(name) in ("csv", "jsonl")


def read_own(
    paths: Mapping[str, Path], known: Sequence[FallacyType], encoding: str | None = None
) -> OwnData:
    reader = _Reader(known)
    files = {name: reader.read(path, encoding) for name, path in paths.items()}
    used = sorted({row.case.label for rows in files.values() for row in rows} - {NO_FALLACY})
    return OwnData(files, [reader.describe(label) for label in used], reader.notes)


def own_examples(
    path: Path, known: Sequence[FallacyType], encoding: str | None, note: Callable[[str], None]
) -> list[Example]:
    """Every row, to score a model whose types are `known`."""
    data = read_own({path.name: path}, known, encoding)
    for line in data.notes:
        note(line)
    ids = {fallacy.id for fallacy in known}
    if unknown := [fallacy.id for fallacy in data.fallacies if fallacy.id not in ids]:
        note(f"The model lacks these labels, so it never names them: {', '.join(unknown)}.")
    return [row.example for row in data.rows]


def require_enough(data: OwnData, learnt: Collection[str]) -> None:
    """`learnt` holds the labels that the model has already."""
    if not data.fallacies and not learnt:
        raise InputError(
            f'Every row is labelled "{NO_FALLACY}", so there is nothing to find. '
            "To correct the shipped model with them, add --on general."
        )
    counts = Counter({label: len(texts) for label, texts in _distinct_texts(data).items()})
    for label in (fallacy.id for fallacy in data.fallacies):
        if label not in learnt and counts[label] < _FOLDS:
            name, lines = next(
                (name, lines)
                for name, rows in data.files.items()
                if (lines := [row.line for row in rows if row.case.label == label])
            )
            others = {NO_FALLACY, *learnt, *counts} - {label}
            close = get_close_matches(label, sorted(others), 1, 0.75)
            raise InputError(
                f"{name}: the label {label!r} has too few rows ({name_lines(lines)}). It needs "
                f"{_FOLDS} different texts, and learns well from 30."
                + (f" Did you mean {close[0]!r}?" if close else "")
            )


def development_rows(data: OwnData, seed: int) -> set[OwnRow]:
    """A fifth of each label's distinct texts. The order of the rows makes no difference."""
    held = {
        words
        for label, texts in _distinct_texts(data).items()
        for words in random.Random(f"{seed} {label}").sample(sorted(texts), len(texts) // _FOLDS)
    }
    return {row for row in data.rows if words_of(row.case.text) in held}


def name_lines(lines: Sequence[int]) -> str:
    more = f" and {len(lines) - _LINES_NAMED:,} more" if len(lines) > _LINES_NAMED else ""
    return f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:_LINES_NAMED]))}{more}"


def _distinct_texts(data: OwnData) -> dict[str, set[tuple[str, ...]]]:
    texts = defaultdict(set)
    for row in data.rows:
        texts[row.case.label].add(words_of(row.case.text))
    return texts


class _Reader:
    """Remembers labels and texts from one file to the next."""

    def __init__(self, known: Sequence[FallacyType]) -> None:
        self.notes: list[str] = []
        self._labels = Labels(known)
        self._wording: dict[str, dict[str, str]] = defaultdict(dict)
        self._seen: dict[tuple[str, str], tuple[Path, OwnRow]] = {}

    def read(self, path: Path, encoding: str | None) -> list[OwnRow]:
        table = read_rows(path, ("text", "label"), _OPTIONAL, encoding)
        kept, left_out = [], defaultdict(list)
        with named_errors(str(path)):
            for line, cells in table:
                row = self._row(line, {name: cell.strip() for name, cell in cells.items()})
                if self._is_repeat(path, row):
                    left_out["a repeat of an earlier row"].append(line)
                elif all(is_foreign(window.sentences) for window in split_windows(row.case.text)):
                    left_out["not English, which Fallax does not read"].append(line)
                else:
                    kept.append(row)
            if not kept:
                raise InputError("it holds no rows of English text.")
        self.notes += (
            f"{path.name}: left out as {reason}: {name_lines(lines)}."
            for reason, lines in left_out.items()
        )
        return kept

    def describe(self, label: str) -> FallacyType:
        return msgspec.structs.replace(self._labels.types[label], **self._wording[label])

    def _row(self, line: int, cells: dict[str, str]) -> OwnRow:
        if not words_of(cells["text"]):
            raise InputError(f"line {line} has no text.")
        if not cells["label"]:
            raise InputError(f'line {line} has no label. If it holds no fallacy, write "none".')
        if not (label := self._labels.resolve(cells["label"])):
            raise InputError(
                f"line {line} has the label {cells['label'][:50]!r}, which would tell a reader "
                'nothing. Write the name of a fallacy, or "none".'
            )
        for column, field in _WORDING.items():
            if (cell := cells[column]) and self._wording[label].setdefault(field, cell) != cell:
                raise InputError(f"line {line} gives {label!r} a second, different {column}.")
        case = Case(**{name: cells[name] for name in Case.__struct_fields__} | {"label": label})
        return OwnRow(line, case, cells["context"], cells["shown"].lower() in ("yes", "true", "1"))

    def _is_repeat(self, path: Path, row: OwnRow) -> bool:
        key = plain_form(row.case.text), plain_form(row.context)
        source, first = self._seen.setdefault(key, (path, row))
        if first.case.label != row.case.label:
            place = f"line {first.line}" + (f" of {source}" if source != path else "")
            raise InputError(
                f"line {row.line} has the same text as {place}, but the label "
                f"{row.case.label!r} and not {first.case.label!r}. Remove one of them."
            )
        return first is not row
