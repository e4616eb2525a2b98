"""API keys. Only their hashes are stored."""

import hashlib
import secrets
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from sqlalchemy import Engine, insert, select, update

from fallax.errors import InputError
from fallax.storage.tables import keys

Role = Literal["reader", "admin"]

_MAX_NAME_LENGTH = 100


class Key(NamedTuple):
    id: int
    name: str
    role: Role
    created: datetime
    revoked: datetime | None


_ALL = select(*(keys.c[field] for field in Key._fields)).order_by(keys.c.id)


class KeyStore:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def create(self, name: str, role: Role) -> str:
        """Return the secret, which cannot be had again."""
        if not name.strip() or len(name) > _MAX_NAME_LENGTH or not name.isprintable():
            raise InputError(f"A key's name is 1 to {_MAX_NAME_LENGTH} printable characters.")
        secret = f"fallax_{secrets.token_urlsafe(32)}"
        row = {"name": name, "role": role, "digest": _digest(secret), "created": datetime.now(UTC)}
        with self._engine.begin() as connection:
            connection.execute(insert(keys), row)
        return secret

    def all(self) -> list[Key]:
        with self._engine.connect() as connection:
            return [Key(*row) for row in connection.execute(_ALL)]

    def find(self, secret: str) -> Key | None:
        """The live key with this secret."""
        live = _ALL.where(keys.c.digest == _digest(secret), keys.c.revoked.is_(None))
        with self._engine.connect() as connection:
            row = connection.execute(live).first()
        return Key(*row) if row else None

    def revoke(self, key_id: int) -> None:
        live = update(keys).where(keys.c.id == key_id, keys.c.revoked.is_(None))
        with self._engine.begin() as connection:
            if not connection.execute(live.values(revoked=datetime.now(UTC))).rowcount:
                raise InputError(f"There is no live key {key_id}. See `fallax keys list`.")


def _digest(secret: str) -> str:
    # A secret is 256 random bits, so a slow or salted hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
