"""Hacker News: an item of the Algolia API, with its replies inside it."""

from msgspec import Struct, convert

from fallax.threads.formats.collection import Collection, Record, paragraphs, plain_text

NAME = "Hacker News"


class _Item(Struct):
    id: int
    title: str | None = None
    text: str | None = None
    author: str | None = None
    children: list[Record] = []


def recognises(record: Record) -> bool:
    return "children" in record and not record.keys().isdisjoint({"created_at_i", "story_id"})


def read(record: Record, collection: Collection) -> None:
    """A comment has a page of its own on the site, so it is the claim of its own thread."""
    items: list[tuple[Record, str | None]] = [(record, None)]
    for fields, parent in items:
        item = convert(fields, _Item)
        text = paragraphs(item.title, plain_text(item.text))
        collection.add(str(item.id), parent, text, item.author)
        items += [(child, str(item.id)) for child in item.children]
