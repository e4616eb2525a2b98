"""X, Bluesky and Hacker News on loopback. All three hold the same model-written conversation."""

import json
import time
from contextlib import contextmanager
from html import escape
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from loopback import serving

TOKEN = "stand-in-token"
DID = "did:plc:standin"
HANDLE = "writer.example"
SEVEN_DAYS = 7 * 24 * 3600


class Entry(NamedTuple):
    """A post. Its number gives its id on each platform; with no text, it is deleted."""

    number: int
    parent: int | None
    text: str | None


CONVERSATION = [
    Entry(1, None, "The harbour bridge is closed until March."),
    Entry(2, 1, "That is wrong. I drove across it this morning & it was open."),
    Entry(3, 2, "Which way were you going? Trucks > 3 tonnes are turned back."),
    Entry(4, 1, "The council's notice says the same."),
]


class Request(NamedTuple):
    path: str
    query: dict
    authorization: str | None


class Answer(NamedTuple):
    status: int
    body: object = {}
    headers: dict = {}


class Platforms:
    """Set `conversation` to change the thread, and `answers[n]` to replace the nth answer."""

    def __init__(self, url):
        self.url = url
        self.environment = {
            "FALLAX_X_API": url,
            "FALLAX_BLUESKY_API": url,
            "FALLAX_HACKER_NEWS_API": url,
            "FALLAX_X_TOKEN": TOKEN,
        }
        self.reset()

    def reset(self):
        self.conversation = CONVERSATION
        self.requests, self.answers = [], {}
        self.started = time.time() - 3600
        self.archive_allowed = True
        self.posts_billed = 0

    def x_id(self, number):
        return str((int(self.started * 1000) - 1_288_834_974_657 << 22) + number)

    def x_url(self, number=1):
        return f"https://x.com/writer/status/{self.x_id(number)}"

    def bluesky_url(self, number=1, author=HANDLE):
        return f"https://bsky.app/profile/{author}/post/k{number}"

    def hacker_news_url(self, number=1):
        return f"https://news.ycombinator.com/item?id={number}"

    def answer(self, request):
        self.requests.append(request)
        if len(self.requests) in self.answers:
            return self.answers[len(self.requests)]
        self._entries = {entry.number: entry for entry in self.conversation}
        self._replies = {entry.number: [] for entry in self.conversation}
        for entry in self.conversation[1:]:
            self._replies[entry.parent].append(entry)
        if request.path.startswith("/2/tweets/"):
            return self._x(request)
        if request.path == "/xrpc/app.bsky.feed.getPostThread":
            return self._bluesky(request.query)
        entry = self._entries.get(int(request.path.removeprefix("/api/v1/items/")))
        return Answer(200, self._item(entry)) if entry else Answer(404)

    def _x(self, request):
        name, query = request.path.removeprefix("/2/tweets/"), request.query
        if request.authorization != f"Bearer {TOKEN}":
            return Answer(401)
        if name.isdigit():
            entry = self._entries.get(int(name) - int(self.x_id(0)))
            if not (entry and entry.text):
                return Answer(200, {"errors": [{"title": "Not Found Error"}]})
            page = self._x_page([entry], query)
            return Answer(200, page | {"data": page["data"][0]})
        if name == "search/all" and not self.archive_allowed:
            return Answer(403)
        if not 10 <= (size := int(query["max_results"])) <= 100:
            return Answer(400)
        in_reach = time.time() - self.started < SEVEN_DAYS or "start_time" in query
        matches = in_reach and query["query"] == f"conversation_id:{self.x_id(1)}"
        found = [entry for entry in self.conversation[:0:-1] if matches and entry.text]
        start = int(query.get("next_token", 0))
        entries = found[start : start + size]
        meta = {"result_count": len(entries)}
        if start + size < len(found):
            meta["next_token"] = str(start + size)
        return Answer(200, (self._x_page(entries, query) if entries else {}) | {"meta": meta})

    def _x_page(self, entries, query):
        self.posts_billed += len(entries)
        asked = {"id", "text", *query["tweet.fields"].split(",")}
        posts = [{k: v for k, v in self._tweet(e).items() if k in asked and v} for e in entries]
        users = [{"id": f"9{e.number}", "username": f"user{e.number}"} for e in entries]
        return {"data": posts, "includes": {"users": users} if "expansions" in query else {}}

    def _tweet(self, entry):
        return {
            "id": self.x_id(entry.number),
            "text": escape(entry.text, quote=False),
            "author_id": f"9{entry.number}",
            "conversation_id": self.x_id(1),
            "public_metrics": {"reply_count": len(self._replies[entry.number])},
            "referenced_tweets": entry.parent
            and [{"type": "replied_to", "id": self.x_id(entry.parent)}],
        }

    def _bluesky(self, query):
        author, _, key = query["uri"].removeprefix("at://").split("/")
        entry = self._entries.get(int(key[1:]))
        if author not in (DID, HANDLE) or not (entry and entry.text):
            return Answer(400, {"error": "NotFound", "message": "Post not found"})
        # The service may send fewer levels than it is asked for.
        depth = min(int(query.get("depth", 6)), 10)
        return Answer(200, {"thread": self._node(entry, depth, int(query["parentHeight"]))})

    def _node(self, entry, depth, height=0):
        def link(number):
            return {"uri": f"at://{DID}/app.bsky.feed.post/k{number}"}

        if not entry.text:
            return link(entry.number) | {"notFound": True}
        record, replies = {"text": entry.text}, self._replies[entry.number]
        if entry.parent:
            record["reply"] = {"root": link(1), "parent": link(entry.parent)}
        author = {"did": DID, "handle": f"user{entry.number}"}
        post = {"author": author, "record": record, "replyCount": len(replies)}
        node = {"post": link(entry.number) | post}
        if depth:
            node["replies"] = [self._node(reply, depth - 1) for reply in replies]
        if height and entry.parent:
            node["parent"] = self._node(self._entries[entry.parent], 0, height - 1)
        return node

    def _item(self, entry):
        children = [self._item(reply) for reply in self._replies[entry.number]]
        item = {"id": entry.number, "children": children}
        if entry.text:
            words = {"text": f"<p>{escape(entry.text)}"} if entry.parent else {"title": entry.text}
            item |= words | {"author": f"user{entry.number}", "story_id": 1}
        return item


@contextmanager
def running_platforms():
    """Give `.environment` to whatever fetches, so that no real platform is ever called."""

    def respond(sent):
        url = urlsplit(sent.path)
        request = Request(url.path, dict(parse_qsl(url.query)), sent.headers["Authorization"])
        status, body, headers = platforms.answer(request)
        return status, headers, json.dumps(body).encode() if isinstance(body, dict) else body

    with serving(respond) as port:
        platforms = Platforms(f"http://127.0.0.1:{port}")
        yield platforms
