"""Bundles' files in the database: each stored once, by checksum, in chunks."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path

from sqlalchemy import (
    Column,
    Connection,
    Engine,
    Integer,
    LargeBinary,
    String,
    Table,
    delete,
    insert,
    select,
)

from fallax.storage.changes import changing
from fallax.storage.tables import metadata

# One transaction a chunk, since SQLite shuts out every key check while it commits.
_CHUNK_BYTES = 2**22
# SQLite keeps no queue: those who wait get in only if they find it idle.
_PAUSE_SECONDS = 0.02

chunks = Table(
    "chunks",
    metadata,
    Column("checksum", String(64), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)


def write_file(engine: Engine, checksum: str, path: Path) -> None:
    """Chunks that are there already are skipped, so an interrupted write can be taken up again."""
    with path.open("rb") as file:
        for number, content in enumerate(iter(partial(file.read, _CHUNK_BYTES), b"")):
            place = {"checksum": checksum, "number": number}
            with changing(engine, announce=False) as connection:
                if connection.scalar(select(chunks.c.checksum).filter_by(**place)):
                    continue
                connection.execute(insert(chunks), {**place, "content": content})
            time.sleep(_PAUSE_SECONDS)


def read_file(engine: Engine, checksum: str) -> Iterator[bytes]:
    for number in count():
        with engine.connect() as connection:
            query = select(chunks.c.content).filter_by(checksum=checksum, number=number)
            content = connection.scalar(query)
        if content is None:
            return
        yield content


def delete_files(engine: Engine, needed: Callable[[Connection], set[str]]) -> None:
    """Delete all but the `needed` checksums, which an install may add to at any moment."""
    while True:
        with changing(engine, announce=False) as connection:
            places = select(chunks.c.checksum, chunks.c.number)
            unused = places.where(chunks.c.checksum.not_in(needed(connection))).limit(1)
            if not (place := connection.execute(unused).mappings().first()):
                return
            connection.execute(delete(chunks).filter_by(**place))
        time.sleep(_PAUSE_SECONDS)
