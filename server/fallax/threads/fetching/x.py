"""X has no call for a thread: its first post is looked up, and its replies are searched for."""

import re
import time

from msgspec import convert

from fallax.errors import InputError
from fallax.settings import Settings
from fallax.threads.fetching.api import Api, NoSuchPost, Refused, connect
from fallax.threads.formats import x
from fallax.threads.formats.collection import Collection

ADDRESS = (
    r"(?:mobile\.)?(?:x|twitter)\.com/(?:\w{1,20}|i/web)/status(?:es)?/(?P<id>\d{1,19})"
    r"(?:/(?:photo|video)/\d)?"
)

_MAX_REPLIES = 500
_PAGE_SIZE = 100
_SMALLEST_PAGE = 10
_MAX_PAGES = 20
_FIELDS: dict[str, str | int] = {
    "tweet.fields": "author_id,conversation_id,note_tweet,public_metrics,referenced_tweets",
    "expansions": "author_id",
}
_RECENT = "/2/tweets/search/recent"
_RECENT_SECONDS = 7 * 24 * 3600
_ARCHIVE = "/2/tweets/search/all"
_ARCHIVE_START = "2006-03-21T00:00:00Z"
"""Unasked, the archive is searched for the last 30 days only."""


def token(settings: Settings) -> str:
    given = (settings.x_token or "").strip()
    if not re.fullmatch("[!-~]+", given):
        raise InputError(
            "Fetching from X needs a bearer token in FALLAX_X_TOKEN, and X charges for each post "
            "read. The browser extension reads a thread from the page for nothing."
        )
    return given


def fetch(address: re.Match[str], settings: Settings, collection: Collection) -> None:
    with connect(x.NAME, settings.x_api, token(settings)) as api:
        linked = _look_up(api, address["id"], collection)
        if not linked.posts:
            raise NoSuchPost(x.NAME)
        root = linked.posts[0].conversation_id or address["id"]
        if not re.fullmatch("[0-9]{1,19}", root):
            raise NoSuchPost(x.NAME)
        if root not in collection.posts:
            _look_up(api, root, collection)
        if _age(root) < _RECENT_SECONDS:
            return _search(api, _RECENT, root, collection)
        try:
            _search(api, _ARCHIVE, root, collection)
        except Refused:
            collection.shortfalls.append("This X token finds only the last seven days' replies.")
            _search(api, _RECENT, root, collection)


def _look_up(api: Api, id: str, collection: Collection) -> x.Page:
    """For a deleted or private post, X answers 200 with no data."""
    page = convert(api.get(f"/2/tweets/{id}", _FIELDS), x.Page)
    x.read_page(page, collection)
    return page


def _search(api: Api, path: str, root: str, collection: Collection) -> None:
    query = dict(_FIELDS, query=f"conversation_id:{root}", max_results=_PAGE_SIZE)
    if path == _ARCHIVE:
        query["start_time"] = _ARCHIVE_START
    page = convert(api.get(path, query), x.Page)
    allowance = _MAX_REPLIES
    with collection.keeping_what_was_read():
        for number in range(1, _MAX_PAGES + 1):
            x.read_page(page, collection)
            allowance -= len(page.posts)
            if not (page.meta and page.meta.next_token):
                return
            if allowance < _SMALLEST_PAGE or number == _MAX_PAGES:
                break
            if path == _ARCHIVE:
                time.sleep(1)  # The archive allows one request a second.
            query |= {"next_token": page.meta.next_token, "max_results": min(allowance, _PAGE_SIZE)}
            page = convert(api.get(path, query), x.Page)
        collection.shortfalls.append(
            f"X charges for each post read, so at most the newest {_MAX_REPLIES} are fetched."
        )


def _age(id: str) -> float:
    """Above its 22 lowest bits, an id counts milliseconds since November 2010."""
    return time.time() - ((int(id) >> 22) + 1_288_834_974_657) / 1000
