"""Slow models' answers, kept under FALLAX_HOME so that an interrupted run loses none."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from fallax.errors import SetupError


class AnswerCache:
    """A question is any JSON value that holds all that the answer depends on."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA synchronous = NORMAL")
        database.execute("CREATE TABLE IF NOT EXISTS answers (question PRIMARY KEY, answer)")

    def get(self, question: object) -> str | None:
        query = "SELECT answer FROM answers WHERE question = ?"
        row = self._database.execute(query, [_digest(question)]).fetchone()
        return row[0] if row else None

    def put(self, question: object, answer: str) -> None:
        self._database.execute("REPLACE INTO answers VALUES (?, ?)", [_digest(question), answer])


@contextmanager
def open_cache(home: Path) -> Iterator[AnswerCache]:
    path = home / "cache" / "answers.sqlite"
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise SetupError(f"Could not make {path.parent}: {error.strerror}.") from error
    try:
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as database:
            yield AnswerCache(database)
    except sqlite3.Error as error:
        raise SetupError(f"Could not use the cache {path}: {error}.") from error


def _digest(question: object) -> bytes:
    return hashlib.sha256(json.dumps(question).encode()).digest()
