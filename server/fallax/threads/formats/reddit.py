"""Reddit: the listings of /comments/ID, and the response of /api/morechildren."""

from xml.sax.saxutils import unescape

from msgspec import Struct, convert

from fallax.threads.formats.collection import Collection, Record, paragraphs, plain_text

NAME = "Reddit"

_GONE = ("[deleted]", "[removed]")


class _Thing(Struct):
    kind: str
    data: Record


class _Listing(Struct):
    children: list[_Thing]


class _Things(Struct):
    things: list[_Thing]


class _Expansion(Struct):
    data: _Things


class _Link(Struct):
    id: str
    title: str
    selftext: str = ""
    selftext_html: str | None = None
    author: str | None = None
    num_comments: int = 0


class _Comment(Struct):
    id: str
    parent_id: str
    body: str
    body_html: str | None = None
    link_id: str | None = None
    author: str | None = None
    replies: _Thing | str | None = None


class _Stub(Struct):
    """With no children, it is a "continue this thread" link."""

    parent_id: str
    children: list[str]


def recognises(record: Record) -> bool:
    return "kind" in record and "data" in record or isinstance(record.get("json"), dict)


def read(record: Record, collection: Collection) -> None:
    if "kind" in record:
        things = [convert(record, _Thing)]
    else:
        things = convert(record["json"], _Expansion).data.things
    for thing in things:
        match thing.kind:
            case "Listing":
                things += convert(thing.data, _Listing).children
            case "t3":
                _read_link(convert(thing.data, _Link), collection)
            case "t1":
                comment = convert(thing.data, _Comment)
                _read_comment(comment, collection)
                things += [comment.replies] if isinstance(comment.replies, _Thing) else []
            case "more":
                stub = convert(thing.data, _Stub)
                collection.expect_replies(stub.parent_id, 1)
                collection.expected_ids.update(f"t1_{child}" for child in stub.children)


def _read_link(link: _Link, collection: Collection) -> None:
    text = paragraphs(unescape(link.title), _text(link.selftext, link.selftext_html))
    collection.add(f"t3_{link.id}", None, text, _author(link.author))
    collection.expected_size = 1 + link.num_comments


def _read_comment(comment: _Comment, collection: Collection) -> None:
    if comment.link_id:
        collection.expect(comment.link_id, None)
    text = _text(comment.body, comment.body_html)
    collection.add(f"t1_{comment.id}", comment.parent_id, text, _author(comment.author))


def _text(markdown: str, html: str | None) -> str:
    if markdown in _GONE:
        return ""
    if not html:
        return unescape(markdown)
    # Without raw_json=1, Reddit escapes its own HTML once more.
    return plain_text(unescape(html) if html.startswith("&lt;") else html)


def _author(name: str | None) -> str | None:
    return None if name in _GONE else name
