"""CSV and JSON Lines, read as people really save them, and written for spreadsheets."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from fallax.documents.document import LINE_BREAK
from fallax.documents.sources import format_of, named_errors, read_text
from fallax.errors import InputError

TableFormat = Literal["csv", "jsonl"]

_DELIMITERS = ",;\t|"
_TITLE_ROWS = 20
# A spreadsheet runs a cell that begins like this, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[-=+@])")


class Row(NamedTuple):
    line: int
    cells: dict[str, str]
    """Under the names that were asked for. An optional column that is absent gives ""."""


def read_rows(
    source: str | Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    encoding: str | None = None,
) -> list[Row]:
    """The rows that are not blank, from a file or "-". Errors begin with the file's name."""
    with named_errors(str(source)):
        parse = json_rows if format_of(str(source)) == "jsonl" else parse_rows
        return list(parse(read_text(str(source), encoding), required, optional))


def parse_rows(content: str, required: Sequence[str], optional: Sequence[str] = ()) -> list[Row]:
    if content.lstrip().startswith("{"):
        return list(json_rows(content, required, optional))
    return [
        Row(line, {name: _without_guard(cell) for name, cell in cells.items()})
        for line, cells in csv_rows(content, required, optional)
    ]


def write_rows(
    rows: Iterable[Mapping[str, str]], columns: Sequence[str], format: TableFormat
) -> str:
    """`parse_rows` gives the same cells back."""
    if format == "jsonl":
        return "".join(json.dumps({name: row[name] for name in columns}) + "\n" for row in rows)
    content = io.StringIO()
    # Unquoted, a semicolon would begin a new cell in some locales' spreadsheets.
    writer = csv.writer(content, quoting=csv.QUOTE_ALL)
    content.write(",".join(columns) + "\r\n")
    writer.writerows([_with_guard(row[name]) for name in columns] for row in rows)
    return content.getvalue()


def _with_guard(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _without_guard(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def csv_rows(
    content: str, required: Sequence[str], optional: Sequence[str] = (), advice: str = ""
) -> Iterator[Row]:
    """`advice` follows the message about a missing column."""
    csv.field_size_limit(max(len(content), csv.field_size_limit()))
    delimiter, header_line, header = _find_header(content, required, advice)
    places = _places(header, [*required, *optional], header_line)
    last_required = max(places[name] for name in required)
    lines = io.StringIO(content, newline="")
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=len(header) > 1, strict=True)
    line = 1
    try:
        for row in rows:
            if line > header_line and any(cell.strip() for cell in row):
                if len(header) == 1:
                    row = [delimiter.join(row)]
                if len(row) <= last_required or any(cell.strip() for cell in row[len(header) :]):
                    raise InputError(
                        f"line {line} has {len(row)} cells and the header has {len(header)}. "
                        f"Text that holds a {delimiter!r} must be in double quotes."
                    )
                cells = {name: row[place] for name, place in places.items() if place < len(row)}
                if delimiter == "\t" and rows.line_num > line and "\t" in "".join(cells.values()):
                    raise InputError(
                        f"a quote on line {line} is left open, and swallows later rows."
                    )
                yield Row(line, dict.fromkeys(optional, "") | cells)
            line = rows.line_num + 1
    except csv.Error as error:
        raise InputError(f"the quotes in the row on line {line} do not match: {error}.") from error


def _find_header(content: str, required: Sequence[str], advice: str) -> tuple[str, int, list[str]]:
    """The first row that names the columns, under whichever delimiter makes it do so."""
    missing, closest = list(required), content.strip().partition("\n")[0]
    for line, text in enumerate(islice(io.StringIO(content, newline=""), _TITLE_ROWS), 1):
        for delimiter in _DELIMITERS:
            header = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True), [])
            places = _places(header, required, line)
            if not (absent := [name for name in required if name not in places]):
                return delimiter, line, header
            if len(absent) < len(missing):
                missing, closest = absent, text
    raise InputError(
        f"no column is called {missing[0]!r}.{advice} It begins {closest.strip()[:200]!r}."
    )


def _places(names: Sequence[str], columns: Sequence[str], line: int) -> dict[str, int]:
    known = [name.strip().lower() for name in names]
    found = {column: key for column in columns if (key := column.strip().lower()) in known}
    for column, key in found.items():
        if known.count(key) > 1:
            raise InputError(f"line {line} names the column {column!r} more than once.")
    return {column: known.index(key) for column, key in found.items()}


def json_rows(
    content: str,
    required: Sequence[str],
    optional: Sequence[str] = (),
    advice: str = "",
    numbers: bool = True,
) -> Iterator[Row]:
    """With `numbers`, a number or a boolean is read as it is spelled, as labels and ids may be."""
    for line, text in enumerate(LINE_BREAK.split(content), 1):
        if not text.strip():
            continue
        try:
            row = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"line {line} is not JSON: {getattr(error, 'msg', error)}.") from error
        fields = row if isinstance(row, dict) else {}
        places, values = _places(list(fields), [*required, *optional], line), list(fields.values())
        if missing := [name for name in required if name not in places]:
            raise InputError(f"line {line} needs a field called {missing[0]!r}.{advice}")
        cells = dict.fromkeys(optional, "")
        for name, place in places.items():
            value = values[place]
            if numbers and isinstance(value, int | float):
                value = json.dumps(value)
            if not isinstance(value, str | None):
                raise InputError(f"on line {line}, {name!r} is not text.")
            # Exports that cut a post short leave half of an emoji, which is not Unicode.
            cells[name] = (value or "").encode(errors="replace").decode()
        yield Row(line, cells)
