"""CSV and JSON Lines: each row's text column is a document."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from itertools import islice

from fallax.documents.document import LINE_BREAK, Document
from fallax.errors import InputError

_DELIMITERS = ",;\t|"
_TITLE_ROWS = 20


def read_csv(content: str, column: str) -> Iterator[Document]:
    csv.field_size_limit(max(len(content), csv.field_size_limit()))
    delimiter, header_line, header = _find_header(content, column)
    [place] = _places(header, column)
    lines = io.StringIO(content, newline="")
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=len(header) > 1, strict=True)
    line = 1
    try:
        for row in rows:
            if line > header_line and any(cell.strip() for cell in row):
                if len(header) == 1:
                    row = [delimiter.join(row)]
                if len(row) <= place or any(cell.strip() for cell in row[len(header) :]):
                    raise InputError(
                        f"line {line} has {len(row)} cells and the header has {len(header)}. "
                        f"Text that holds a {delimiter!r} must be in double quotes."
                    )
                if delimiter == "\t" and "\t" in row[place] and rows.line_num > line:
                    raise InputError(
                        f"a quote on line {line} is left open, and swallows later rows."
                    )
                yield Document.of_row(row[place], line)
            line = rows.line_num + 1
    except csv.Error as error:
        raise InputError(f"the quotes in the row on line {line} do not match: {error}.") from error


def _find_header(content: str, column: str) -> tuple[str, int, list[str]]:
    """The first row that names the column, under whichever delimiter makes it do so."""
    for line, text in enumerate(islice(io.StringIO(content, newline=""), _TITLE_ROWS), 1):
        for delimiter in _DELIMITERS:
            header = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True), [])
            if len(_places(header, column)) > 1:
                raise InputError(f"line {line} names the column {column!r} more than once.")
            if _places(header, column):
                return delimiter, line, header
    first = content.strip().partition("\n")[0].strip()[:200]
    raise InputError(
        f"no column is called {column!r}. Name one with --column. It begins {first!r}."
    )


def _places(names: Sequence[str], column: str) -> list[int]:
    return [n for n, name in enumerate(names) if name.strip().lower() == column.strip().lower()]


def read_json_lines(content: str, column: str) -> Iterator[Document]:
    for line, text in enumerate(LINE_BREAK.split(content), 1):
        if not text.strip():
            continue
        try:
            row = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"line {line} is not JSON: {getattr(error, 'msg', error)}.") from error
        places = _places(list(row), column) if isinstance(row, dict) else []
        if len(places) != 1:
            raise InputError(f"line {line} needs one field called {column!r}. See --column.")
        value = list(row.values())[places[0]]
        if not isinstance(value, str | None):
            raise InputError(f"on line {line}, {column!r} is not text.")
        # Exports that cut a post short leave half of an emoji, which is not Unicode.
        yield Document.of_row((value or "").encode(errors="replace").decode(), line)
