"""X: API v2, in both of the spellings that its documentation uses, and v1.1."""

from xml.sax.saxutils import unescape

from msgspec import Struct, convert, field

from fallax.threads.formats.collection import WORDLESS, Collection, Record

NAME = "X"


class _User(Struct):
    id: str
    username: str | None = None


class _Reference(Struct):
    type: str
    id: str


class _Note(Struct):
    text: str


class _Metrics(Struct):
    reply_count: int = 0


class _Post(Struct):
    id: str
    text: str = ""
    conversation_id: str | None = None
    author_id: str | None = None
    author: _User | None = None
    referenced_tweets: list[_Reference] = []
    referenced_posts: list[_Reference] = []
    note_tweet: _Note | None = None
    note_post: _Note | None = None
    public_metrics: _Metrics = field(default_factory=_Metrics)


class _Includes(Struct):
    users: list[_User] = []
    tweets: list[_Post] = []
    posts: list[_Post] = []


class _Meta(Struct):
    next_token: str | None = None


class Page(Struct):
    data: list[_Post] | _Post = []
    includes: _Includes = field(default_factory=_Includes)
    meta: _Meta | None = None

    @property
    def posts(self) -> list[_Post]:
        return self.data if isinstance(self.data, list) else [self.data]


class _OldUser(Struct):
    screen_name: str | None = None


class _Extension(Struct):
    full_text: str


class _Status(Struct):
    id_str: str
    in_reply_to_status_id_str: str | None = None
    text: str = ""
    full_text: str = ""
    extended_tweet: _Extension | None = None
    user: _OldUser = field(default_factory=_OldUser)
    reply_count: int = 0


class _SearchMetadata(Struct):
    next_results: str | None = None


class _OldPage(Struct):
    statuses: list[_Status]
    search_metadata: _SearchMetadata = field(default_factory=_SearchMetadata)


def recognises(record: Record) -> bool:
    if "id" in record or "id_str" in record:
        marks = {"id_str", "conversation_id", "referenced_tweets", "referenced_posts", "author_id"}
    else:
        marks = {"data", "meta", "statuses"}
    return not record.keys().isdisjoint(marks) and record.keys().isdisjoint({"kind", "posts"})


def read(record: Record, collection: Collection) -> None:
    if "statuses" in record:
        page = convert(record, _OldPage)
        collection.pages_continue.append(bool(page.search_metadata.next_results))
        _read_statuses(page.statuses[::-1], collection)
    elif "id_str" in record:
        _read_statuses([convert(record, _Status)], collection)
    else:
        read_page(convert({"data": record} if "id" in record else record, Page), collection)


def read_page(page: Page, collection: Collection) -> None:
    if page.meta:
        collection.pages_continue.append(bool(page.meta.next_token))
    conversations = {post.conversation_id for post in page.posts} - {None}
    # Besides parents, these are quoted posts from other conversations.
    included = page.includes.tweets + page.includes.posts
    related = [post for post in included if post.conversation_id in conversations]
    names = {user.id: user.username for user in page.includes.users}
    for post in related + page.posts[::-1]:
        if post.conversation_id:
            collection.expect(post.conversation_id, None)
        name = post.author.username if post.author else names.get(post.author_id or "")
        text = unescape((post.note_tweet or post.note_post or post).text) or WORDLESS
        replies = post.public_metrics.reply_count
        collection.add(post.id, _parent(post, collection), text, name or post.author_id, replies)


def _parent(post: _Post, collection: Collection) -> str | None:
    for reference in post.referenced_tweets + post.referenced_posts:
        if reference.type == "replied_to":
            return reference.id
    if post.conversation_id in (None, post.id):
        return None
    collection.shortfalls.append("Replies with no referenced_tweets are read as direct replies.")
    return post.conversation_id


def _read_statuses(statuses: list[_Status], collection: Collection) -> None:
    for status in statuses:
        text = unescape((status.extended_tweet or status).full_text or status.text) or WORDLESS
        parent, author = status.in_reply_to_status_id_str, status.user.screen_name
        collection.add(status.id_str, parent, text, author, status.reply_count)
