"""Fetch the thread at a URL. The URL gives only ids: every request goes to an API in Settings."""

import re
from collections.abc import Callable

import msgspec

from fallax.errors import FallaxError, InputError
from fallax.settings import Settings
from fallax.threads.fetching import bluesky, hacker_news, x
from fallax.threads.formats.collection import Collection
from fallax.threads.tree import Thread

_Fetch = Callable[[re.Match[str], Settings, Collection], None]

_FETCHERS: dict[str, _Fetch] = {site.ADDRESS: site.fetch for site in (x, bluesky, hacker_news)}


def check_url(url: str, settings: Settings) -> None:
    """Raise InputError unless `fetch_thread` would try this URL. Makes no request."""
    _locate(url, settings)


def fetch_thread(url: str, settings: Settings) -> Thread:
    fetch, address = _locate(url, settings)
    collection = Collection()
    try:
        fetch(address, settings, collection)
    except msgspec.ValidationError as error:
        raise FallaxError(f"The site's answer has an unexpected shape. {error}.") from error
    return collection.thread()


def _locate(url: str, settings: Settings) -> tuple[_Fetch, re.Match[str]]:
    for pattern, fetch in _FETCHERS.items():
        whole = rf"https?://(?:www\.)?{pattern}/?(?:[?&#]\S*)?"
        if address := re.fullmatch(whole, url.strip(), re.ASCII | re.IGNORECASE):
            if fetch is x.fetch:
                x.token(settings)
            return fetch, address
    raise InputError(
        "That is not the URL of a post on X, Bluesky or Hacker News. "
        "For Mastodon or Reddit, save the API's response and give the file to `fallax thread`."
    )
