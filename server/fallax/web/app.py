"""Assemble and run the server."""

import socket
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, nullcontext
from importlib.metadata import version
from pathlib import Path

import uvicorn
from litestar import Litestar
from litestar.config.cors import CORSConfig
from litestar.datastructures import State
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import JsonRenderPlugin
from litestar.openapi.spec import Components, SecurityScheme
from litestar.static_files import create_static_files_router

from fallax.errors import SetupError
from fallax.jobs.dispatcher import Dispatcher
from fallax.jobs.store import JobStore
from fallax.jobs.supervisor import embedded_worker
from fallax.registry import Registry
from fallax.schema import MAX_CHARACTERS
from fallax.settings import Settings
from fallax.storage.database import open_database
from fallax.storage.keys import KeyStore
from fallax.storage.reports import ReportStore
from fallax.web import counterarguments, jobs, pages, routes
from fallax.web.access import EXTENSION_ORIGIN, is_loopback, refuse_other_sites
from fallax.web.problems import problem_response

# Texts and contexts at their limits, with every character escaped as a surrogate pair.
_MAX_BODY_BYTES = 2 * 12 * MAX_CHARACTERS + 2**16
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
}


def create_app(
    settings: Settings, needs_key: bool, bundles: Sequence[Path] = (), with_worker: bool = False
) -> Litestar:
    """A bundle in `bundles` takes the place of a shipped one of the same name."""
    engine = open_database(settings)
    keys = KeyStore(engine)
    if needs_key and all(key.revoked for key in keys.all()):
        raise SetupError(
            "Other machines could reach this server, so it needs keys, and there are none. "
            "Make one with `fallax keys create NAME`."
        )
    registry = Registry(engine, settings, bundles)
    registry.warm_up()
    job_store = JobStore(engine, settings)
    dispatcher = Dispatcher(job_store, settings)

    @asynccontextmanager
    async def running_jobs(_: Litestar) -> AsyncIterator[None]:
        with dispatcher.running(), embedded_worker(bundles) if with_worker else nullcontext():
            yield

    state = {
        "settings": settings,
        "registry": registry,
        "key_store": keys,
        "jobs": job_store,
        "dispatcher": dispatcher,
        "reports": ReportStore(engine),
    }
    return Litestar(
        [
            routes.health,
            routes.reader_routes,
            routes.admin_routes,
            jobs.router,
            counterarguments.router,
            pages.try_it,
            pages.api_docs,
            create_static_files_router("/static", [pages.STATIC]),
        ],
        state=State({**state, "needs_key": needs_key}),
        guards=[refuse_other_sites],
        cors_config=CORSConfig(
            allow_origins=[],
            allow_origin_regex=EXTENSION_ORIGIN,
            allow_methods=["GET", "POST", "DELETE"],
            allow_headers=["Authorization", "Content-Type"],
            expose_headers=["Retry-After"],
        ),
        exception_handlers={Exception: problem_response},
        request_max_body_size=_MAX_BODY_BYTES,
        response_headers=_HEADERS,
        # Litestar would log exceptions with their messages.
        logging_config=None,
        openapi_config=OpenAPIConfig(
            "Fallax",
            version("fallax"),
            use_handler_docstrings=True,
            render_plugins=[JsonRenderPlugin()],
            components=Components(
                security_schemes={"key": SecurityScheme("http", scheme="bearer")}
            ),
        ),
        lifespan=[running_jobs],
        on_shutdown=[engine.dispose],
    )


def serve(
    host: str,
    port: int,
    require_key: bool,
    bundles: Sequence[Path],
    with_worker: bool,
    ready: Callable[[str], None],
) -> None:
    app = create_app(Settings.load(), require_key or not is_loopback(host), bundles, with_worker)
    family, address = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise SetupError(f"Could not listen on {address}:{port}: {error.strerror}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    device = app.state.registry.device
    ready(f"Fallax is ready at http://{address}:{listener.getsockname()[1]} (on {device})")
    config = uvicorn.Config(app, access_log=False, log_level="warning", server_header=False)
    uvicorn.Server(config).run([listener])
