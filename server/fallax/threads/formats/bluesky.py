"""Bluesky: the response of app.bsky.feed.getPostThread."""

from msgspec import Struct, convert

from fallax.threads.formats.collection import WORDLESS, Collection, Record

NAME = "Bluesky"


class _Reference(Struct):
    uri: str


class _Reply(Struct):
    root: _Reference
    parent: _Reference


class _Content(Struct):
    text: str = ""
    reply: _Reply | None = None


class _Author(Struct):
    handle: str | None = None


class _Post(Struct, rename="camel"):
    uri: str
    author: _Author
    record: _Content
    reply_count: int = 0


class _Node(Struct):
    """A deleted or blocked post has a `uri` in place of a `post`."""

    post: _Post | None = None
    uri: str = ""
    parent: Record | None = None
    replies: list[Record] = []


def recognises(record: Record) -> bool:
    return isinstance(record.get("thread"), dict)


def earlier_root(record: Record) -> str | None:
    """If the page is that of a reply, the post that began the conversation."""
    post = convert(record.get("thread"), _Node).post
    return post.record.reply.root.uri if post and post.record.reply else None


def read(record: Record, collection: Collection) -> None:
    root = earlier_root(record)
    # A reply can name any post as its root, so only the first page is believed.
    if root and not collection.posts:
        collection.expect(root, None)
    lineage = [convert(record["thread"], _Node)]
    while lineage[-1].parent:
        lineage.append(convert(lineage[-1].parent, _Node))
    nodes = [(node, _stated_parent(node, root)) for node in reversed(lineage)]
    for node, parent in nodes:
        if post := node.post:
            text = post.record.text or WORDLESS
            collection.add(post.uri, parent, text, post.author.handle, post.reply_count)
            nodes += [(convert(reply, _Node), post.uri) for reply in node.replies]
        elif parent:
            collection.expect(node.uri, parent)


def _stated_parent(node: _Node, root: str | None) -> str | None:
    if node.post is None:
        return root
    return node.post.record.reply.parent.uri if node.post.record.reply else None
