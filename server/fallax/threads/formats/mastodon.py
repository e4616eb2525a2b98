"""Mastodon: a status, and its context."""

from msgspec import Struct, convert

from fallax.threads.formats.collection import WORDLESS, Collection, Record, paragraphs, plain_text

NAME = "Mastodon"


class _Account(Struct):
    acct: str


class _Status(Struct):
    id: str
    content: str
    in_reply_to_id: str | None = None
    spoiler_text: str = ""
    account: _Account | None = None
    replies_count: int = 0


class _Context(Struct):
    ancestors: list[_Status] = []
    descendants: list[_Status] = []


def recognises(record: Record) -> bool:
    return "descendants" in record and "ancestors" in record or _is_status(record)


def read(record: Record, collection: Collection) -> None:
    if _is_status(record):
        statuses = [convert(record, _Status)]
    else:
        context = convert(record, _Context)
        statuses = context.ancestors + context.descendants
        _expect_subject(context, collection)
    for status in statuses:
        text = paragraphs(status.spoiler_text, plain_text(status.content)) or WORDLESS
        author = status.account.acct if status.account else None
        collection.add(status.id, status.in_reply_to_id, text, author, status.replies_count)


def _is_status(record: Record) -> bool:
    return "in_reply_to_id" in record and "content" in record


def _expect_subject(context: _Context, collection: Collection) -> None:
    """A context leaves out the status that it surrounds."""
    parent = context.ancestors[-1].id if context.ancestors else None
    if parent:
        collection.expect_replies(parent, 1)
    if context.descendants and (subject := context.descendants[0].in_reply_to_id):
        collection.expect(subject, parent)
