"""Assemble the app."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, nullcontext
from importlib.metadata import version
from pathlib import Path

from litestar import Litestar, Response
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
from fallax.storage.rates import RateLimits
from fallax.storage.reports import ReportStore
from fallax.web import counterarguments, jobs, monitoring, pages, routes
from fallax.web.access import EXTENSION_ORIGIN, AnyRequest, refuse_other_sites
from fallax.web.bodies import BoundedRequest, body_room, counting_bodies
from fallax.web.problems import problem_response
from fallax.web.queue import InferenceQueue

# Texts and contexts at their limits, with every character escaped as a surrogate pair.
_MAX_BODY_BYTES = 2 * 12 * MAX_CHARACTERS + 2**16
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
}


async def _answer_options(request: AnyRequest) -> Response[None] | None:
    """Litestar's own answer lists only the first handler of a path."""
    if request.method != "OPTIONS":
        return None
    [route] = (r for r in request.app.routes if r.path_format == request.scope["path_template"])
    return Response(None, status_code=204, headers={"Allow": ", ".join(sorted(route.methods))})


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
    queue, bodies = InferenceQueue(settings), body_room()
    monitor = monitoring.Monitor(queue, bodies, job_store)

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
        "rate_limits": RateLimits(engine, settings),
        "queue": queue,
        "bodies": bodies,
        "monitor": monitor,
    }
    app = Litestar(
        [
            routes.health,
            monitoring.metrics,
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
        before_request=_answer_options,
        cors_config=CORSConfig(
            allow_origins=[],
            allow_origin_regex=EXTENSION_ORIGIN,
            allow_methods=["GET", "POST", "DELETE"],
            allow_headers=["Authorization", "Content-Type"],
            expose_headers=["Retry-After"],
        ),
        exception_handlers={Exception: problem_response},
        request_class=BoundedRequest,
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
    app.asgi_handler = monitor.watching(counting_bodies(app.asgi_handler, bodies))
    return app
