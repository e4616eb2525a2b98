"""Bluesky has no pages, but cuts deep branches short, so their ends are asked for again."""

import re
from contextlib import suppress

from fallax.settings import Settings
from fallax.threads.fetching.api import Api, NoSuchPost, connect
from fallax.threads.formats import bluesky
from fallax.threads.formats.collection import Collection, Record

ADDRESS = r"bsky\.app/profile/(?P<author>\w[\w.:%-]{2,252})/post/(?P<key>\w[\w.:~-]{0,99})"

_DEPTH = 100
_MAX_BRANCHES = 100


def fetch(address: re.Match[str], settings: Settings, collection: Collection) -> None:
    with connect(bluesky.NAME, settings.bluesky_api) as api:
        # The API resolves a handle as readily as a DID.
        uri = f"at://{address['author']}/app.bsky.feed.post/{address['key']}"
        pages = [_get(api, uri, ancestors=_DEPTH)]
        if root := bluesky.earlier_root(pages[0]):
            with suppress(NoSuchPost):
                pages.insert(0, _get(api, root))
        with collection.keeping_what_was_read():
            for page in pages:
                bluesky.read(page, collection)
            _follow_branches(api, collection)


def _follow_branches(api: Api, collection: Collection) -> None:
    asked: set[str] = set()
    for _ in range(_MAX_BRANCHES):
        uri = next((uri for uri in collection.cut_branches() if uri not in asked), None)
        if uri is None:
            return
        asked.add(uri)
        with suppress(NoSuchPost):
            bluesky.read(_get(api, uri), collection)


def _get(api: Api, uri: str, ancestors: int = 0) -> Record:
    query: dict[str, str | int] = {"uri": uri, "depth": _DEPTH, "parentHeight": ancestors}
    return api.get("/xrpc/app.bsky.feed.getPostThread", query)
