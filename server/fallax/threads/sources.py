"""Get a thread from a file, standard input or a URL."""

import re

from fallax.documents.sources import named_errors, read_text
from fallax.settings import Settings
from fallax.threads.fetching import fetch_thread
from fallax.threads.formats import parse_thread
from fallax.threads.tree import Thread


def read_thread(source: str, settings: Settings, encoding: str | None = None) -> Thread:
    if re.match(r"https?://", source, re.I):
        return fetch_thread(source, settings)
    with named_errors(source):
        return parse_thread(read_text(source, encoding))
