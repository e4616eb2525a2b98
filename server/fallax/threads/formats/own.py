"""Fallax's own JSON: the body of a request, or bare posts."""

import msgspec

from fallax.errors import InputError
from fallax.thread_schema import Post
from fallax.threads.formats.collection import Record
from fallax.threads.tree import Thread, build_thread

_OPTIONS = ("scheme", "sensitivity", "model")
_NESTING = ("replies", "children", "kids", "comments")


class _Body(msgspec.Struct):
    posts: list[Record] | None = None
    partial: bool = False


def recognises(record: Record) -> bool:
    return not _in_lower_case(record).keys().isdisjoint({"id", "text", "posts", "url"})


def names_a_parent(record: Record) -> bool:
    return "parent" in _in_lower_case(record)


def read(records: list[Record]) -> Thread:
    entries, partial, unused = [], False, set()
    for record in map(_in_lower_case, records):
        if "id" in record and "posts" not in record or "text" in record:
            entries.append(record)
            continue
        body = msgspec.convert(record, _Body)
        if body.posts is None:
            raise InputError("it lists no posts. To fetch a URL, give it in place of the file.")
        entries += map(_in_lower_case, body.posts)
        partial |= body.partial
        unused |= {option for option in _OPTIONS if record.get(option)}
    thread = build_thread([_post(*numbered) for numbered in enumerate(entries, 1)], partial)
    notes = [f"The {option} in the file is not used: pass --{option}." for option in sorted(unused)]
    return thread._replace(notes=thread.notes + notes)


def _post(number: int, entry: Record) -> Post:
    if any(isinstance(entry.get(key), list) and entry[key] for key in _NESTING):
        raise InputError(
            f"post {number} has replies inside it. List the posts flat, each with its parent."
        )
    fields = {key: _spelled(value) for key, value in entry.items() if value not in (None, "")}
    try:
        return msgspec.convert(fields, Post)
    except msgspec.ValidationError as error:
        raise InputError(f"post {number}: {error}.") from error


def _in_lower_case(record: Record) -> Record:
    """A spreadsheet's headings become the keys, as they were typed."""
    return {key.strip().lower(): value for key, value in record.items()}


def _spelled(value: object) -> object:
    """Data frames write a column with gaps as floats, which are exact only below 2**53."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    return str(value) if type(value) is int else value
