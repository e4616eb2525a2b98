"""Listen, and run the app until a signal says to stop."""

import socket
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import uvicorn

from fallax.errors import SetupError
from fallax.logs import start_logging
from fallax.settings import Settings
from fallax.web.access import is_loopback
from fallax.web.app import create_app
from fallax.web.connections import WatchedConnection


def serve(
    host: str,
    port: int,
    require_key: bool,
    bundles: Sequence[Path],
    with_worker: bool,
    ready: Callable[[str], None],
) -> None:
    settings = Settings.load()
    start_logging(settings.log)
    app = create_app(settings, require_key or not is_loopback(host), bundles, with_worker)
    family, address = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise SetupError(f"Could not listen on {address}:{port}: {error.strerror}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    device = app.state.registry.device
    ready(f"Fallax is ready at http://{address}:{listener.getsockname()[1]} (on {device})")
    config = uvicorn.Config(
        app,
        http=partial(WatchedConnection, settings),  # type: ignore[arg-type]
        ws="none",
        access_log=False,
        log_config=None,
        # Its warnings are about clients' malformed requests, with which they could flood the log.
        log_level="error",
        server_header=False,
    )
    uvicorn.Server(config).run([listener])
