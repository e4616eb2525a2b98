"""Hacker News sends a whole tree at once."""

import re

from fallax.settings import Settings
from fallax.threads.fetching.api import connect
from fallax.threads.formats import hacker_news
from fallax.threads.formats.collection import Collection

ADDRESS = r"news\.ycombinator\.com/item\?(?:\w+=\w*&){0,5}id=(?P<id>\d{1,12})"


def fetch(address: re.Match[str], settings: Settings, collection: Collection) -> None:
    with connect(hacker_news.NAME, settings.hacker_news_api) as api:
        item = api.get(f"/api/v1/items/{address['id']}")
    with collection.keeping_what_was_read():
        hacker_news.read(item, collection)
