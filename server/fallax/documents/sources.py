"""Get the documents from a file, standard input or a URL."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from fallax.documents.document import Document
from fallax.errors import InputError, TooLargeError

Format = Literal["text", "markdown", "html", "csv", "jsonl"]

MAX_BYTES = 50_000_000

_SUFFIXES: dict[str, Format] = {
    **dict.fromkeys([".md", ".markdown"], "markdown"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **dict.fromkeys([".csv", ".tsv"], "csv"),
    **dict.fromkeys([".jsonl", ".ndjson"], "jsonl"),
}
_NOT_TEXT = (b"%PDF", b"PK\x03\x04", b"{\\rtf", b"\xd0\xcf\x11\xe0")


class _Content(NamedTuple):
    data: bytes
    format: Format
    encoding: str | None = None


def read_documents(
    source: str, format: Format | None = None, column: str = "text", encoding: str | None = None
) -> list[Document]:
    """A table gives one document a row, and anything else gives one in all."""
    with named_errors(source):
        content = _download(source) if re.match(r"https?://", source, re.I) else _open(source)
        text = decode(content.data, encoding or content.encoding or "utf-8")
        documents = _parse(text, format or content.format, column)
        if not any(document.readable.strip() for document in documents):
            raise InputError("there is no text to check.")
    return documents


def read_text(source: str, encoding: str | None = None) -> str:
    """A file, or standard input for "-"."""
    return decode(_open(source).data, encoding or "utf-8")


@contextmanager
def named_errors(source: str) -> Iterator[None]:
    """Begin any message about the input with where it came from."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{'standard input' if source == '-' else source}: {error}") from error


def _open(source: str) -> _Content:
    if source == "-":
        return _Content(sys.stdin.buffer.read(MAX_BYTES + 1), "text")
    try:
        with open(source, "rb") as file:
            return _Content(file.read(MAX_BYTES + 1), format_of(source))
    except OSError as error:
        raise InputError(f"{error.strerror}.") from error


def _download(url: str) -> _Content:
    import httpx  # A tenth of a second that a file should not wait for.

    data = bytearray()
    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=30) as response:
            if not response.is_success:
                raise InputError(
                    f"the site answered {response.status_code} {response.reason_phrase}."
                )
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) > MAX_BYTES:
                    break
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise InputError(f"could not fetch it: {error}") from error
    is_page = "html" in response.headers.get("content-type", "")
    format = "html" if is_page else format_of(response.url.path)
    return _Content(bytes(data), format, response.charset_encoding)


def format_of(path: str) -> Format:
    return _SUFFIXES.get(Path(path).suffix.lower(), "text")


def decode(data: bytes, encoding: str) -> str:
    if len(data) > MAX_BYTES:
        raise TooLargeError(f"it is over {MAX_BYTES // 10**6} MB. Split it into smaller files.")
    if data.startswith(_NOT_TEXT):
        raise InputError("PDF and office files cannot be read. Save it as text, HTML or CSV.")
    advice = "Save it as UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16."
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except LookupError as error:
        raise InputError(f"there is no encoding called {encoding!r}.") from error
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not {encoding} text. {advice}") from error
    if "\0" in text:
        raise InputError(f"it is not {encoding} text. {advice}")
    return text


def _parse(text: str, format: Format, column: str) -> list[Document]:
    match format:
        case "csv" | "jsonl":
            from fallax.documents.tables import csv_rows, json_rows

            read = csv_rows if format == "csv" else partial(json_rows, numbers=False)
            rows = read(text, [column], advice=" Name one with --column.")
            return [Document.of_row(row.cells[column], row.line) for row in rows]
        case "html":
            from fallax.documents.webpage import read_html

            return [read_html(text)]
        case "markdown":
            from fallax.documents.markdown import read_markdown

            return [read_markdown(text)]
        case "text":
            return [Document.of_file(text)]
