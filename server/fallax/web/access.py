"""Who may use the server."""

import ipaddress
import re
from typing import Any
from urllib.parse import urlsplit

from anyio import to_thread
from litestar import Request
from litestar.connection import ASGIConnection
from litestar.exceptions import NotAuthorizedException, PermissionDeniedException
from litestar.handlers import BaseRouteHandler

from fallax.storage.keys import Key
from fallax.storage.rates import Kind

Connection = ASGIConnection[Any, Any, Any, Any]
AnyRequest = Request[Any, Any, Any]

EXTENSION_ORIGIN = r"(?:chrome|moz|safari-web)-extension://[\w-]+"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def refuse_other_sites(connection: Connection, _: BaseRouteHandler) -> None:
    """A browser will call any address for any page, so being on loopback proves nothing."""
    host, origin = connection.headers.get("host", ""), connection.headers.get("origin")
    # Another name for a loopback server means that a site has rebound its DNS to it.
    if not connection.app.state.needs_key and not _names_loopback(host):
        raise PermissionDeniedException(
            "This server answers only to localhost. Behind a proxy, start it with --require-key."
        )
    own = (None, f"http://{host}", f"https://{host}")
    if origin not in own and not re.fullmatch(EXTENSION_ORIGIN, origin or ""):
        raise PermissionDeniedException("Other sites' pages may not use this server.")


def _names_loopback(host: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False


async def require_reader(connection: Connection, _: BaseRouteHandler) -> None:
    # A key is checked even where none is needed, so that a client learns that its key is wrong.
    if connection.app.state.needs_key or "authorization" in connection.headers:
        await to_thread.run_sync(_authenticate, connection)


async def require_admin(connection: Connection, _: BaseRouteHandler) -> None:
    if (await to_thread.run_sync(_authenticate, connection)).role != "admin":
        raise PermissionDeniedException("This needs an admin key.")


def _authenticate(connection: Connection) -> Key:
    scheme, _, secret = connection.headers.get("authorization", "").partition(" ")
    key: Key | None = connection.app.state.key_store.find(secret.strip())
    if scheme.lower() != "bearer" or key is None:
        raise NotAuthorizedException(
            "The key is wrong or revoked."
            if secret
            else "Send a key: `Authorization: Bearer KEY`.",
            headers={"WWW-Authenticate": "Bearer"},
        )
    connection.state.key_id = key.id
    spend(connection, "requests")
    return key


def spend(connection: Connection, kind: Kind) -> None:
    """Count one use against the key's rate limit. It may wait for the database."""
    connection.app.state.rate_limits.spend(key_id(connection), kind)


def key_id(connection: Connection) -> int | None:
    """The key that a guard accepted, or None if the client needed none and sent none."""
    accepted: int | None = connection.state.get("key_id")
    return accepted
