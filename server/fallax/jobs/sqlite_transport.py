"""A Celery broker in one SQLite file.

Kombu's own SQL transport never deletes a message, and cannot be set to poll more than once a
second. Here an idle poll is one read, with no write lock, so it can be frequent.
"""

import json
import sqlite3
from contextlib import closing
from queue import Empty
from typing import Any

from kombu.transport import virtual

_SCHEMA = "CREATE TABLE IF NOT EXISTS messages (id INTEGER PRIMARY KEY, queue TEXT, body TEXT)"
_OLDEST = "SELECT id FROM messages WHERE queue = ? ORDER BY id LIMIT 1"


class Channel(virtual.Channel):
    connection: Any

    def _put(self, queue: str, message: Any, **_: Any) -> None:
        self._run("INSERT INTO messages (queue, body) VALUES (?, ?)", queue, json.dumps(message))

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        take = f"DELETE FROM messages WHERE id = ({_OLDEST}) RETURNING body"
        if taken := self._run(_OLDEST, queue) and self._run(take, queue):
            return json.loads(taken[0])
        raise Empty

    def _size(self, queue: str) -> int:
        return int(self._run("SELECT count(*) FROM messages WHERE queue = ?", queue)[0])

    def _purge(self, queue: str) -> int:
        return len(self._run("DELETE FROM messages WHERE queue = ? RETURNING id", queue))

    def _run(self, statement: str, *values: str) -> list[Any]:
        # Connecting each time is safe across threads and forks, and if the file is deleted.
        path = self.connection.client.transport_options["path"]
        with closing(sqlite3.connect(path, isolation_level=None)) as database:
            database.execute(_SCHEMA)
            return [value for (value,) in database.execute(statement, values)]


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "sqlite"
    polling_interval = 0.03
    connection_errors = (*virtual.Transport.connection_errors, sqlite3.Error)
