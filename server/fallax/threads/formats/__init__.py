"""Saved threads, recognised by their shape."""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from fallax.errors import InputError
from fallax.threads.formats import bluesky, hacker_news, mastodon, own, reddit, x
from fallax.threads.formats.collection import Collection, Record
from fallax.threads.tree import Thread

_PLATFORMS = (x, bluesky, mastodon, reddit, hacker_news)
_EXPECTED = (
    'Give posts, as in [{"id": "1", "parent": null, "text": "..."}], or a saved API response '
    "of X, Bluesky, Mastodon, Reddit or Hacker News."
)
_NOT_BLANK = re.compile(r"\S")


def parse_thread(text: str) -> Thread:
    """Several pages may follow each other, or stand in a list."""
    records = list(_records(text))
    try:
        return _read(records)
    except msgspec.ValidationError as error:
        raise InputError(f"a record has an unexpected shape. {error}.") from error
    except UnicodeEncodeError as error:
        raise InputError("it holds half of a surrogate pair, which is not Unicode.") from error


def _read(records: list[Record]) -> Thread:
    if not records:
        raise InputError(f"there are no posts. {_EXPECTED}")
    platforms = [p for p in _PLATFORMS if any(map(p.recognises, records))]
    # Our own posts may carry further fields, a platform's among them.
    if any(map(own.names_a_parent, records)) or not platforms:
        if not all(map(own.recognises, records)):
            raise InputError(f"this JSON is not a thread. {_EXPECTED}")
        return own.read(records)
    [platform, *_] = platforms
    collection = Collection()
    for number, record in enumerate(records, 1):
        if not platform.recognises(record):
            raise InputError(f"record {number} is not from {platform.NAME}, though others are.")
        platform.read(record, collection)
    return collection.thread()


def _records(text: str) -> Iterator[Record]:
    pending = list(_documents(text))[::-1]
    while pending:
        match pending.pop():
            case list(values):
                pending += reversed(values)
            case dict(record):
                yield record
            case _:
                raise InputError(f"this JSON is not a thread. {_EXPECTED}")


def _documents(text: str) -> Iterator[Any]:
    # Python writes a data frame's empty cells as NaN.
    decoder, end = json.JSONDecoder(parse_constant=lambda _: None), 0
    while start := _NOT_BLANK.search(text, end):
        try:
            document, end = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            raise InputError(f"{place} is not valid JSON ({error.msg}). {_EXPECTED}") from error
        except ValueError as error:
            raise InputError("a number has too many digits.") from error
        except RecursionError as error:
            raise InputError(
                "the JSON is nested too deeply. List the posts flat, each with its parent."
            ) from error
        yield document
