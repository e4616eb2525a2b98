"""The pages that a person opens. They load nothing from any other host."""

from pathlib import Path

from litestar import MediaType, Router, get

from fallax.pages import render
from fallax.threads.schemes import RULES

STATIC = Path(__file__).parent / "static"


@get("/", media_type=MediaType.HTML, sync_to_thread=True)
def _index() -> str:
    return render("index.html", package="fallax.web", rules=RULES)


@get("/report.css", media_type=MediaType.CSS, sync_to_thread=True)
def _stylesheet() -> str:
    """The try-it page shows a thread's report in place, and shares its look."""
    return render("report.css")


@get("/docs", media_type=MediaType.HTML, include_in_schema=False, sync_to_thread=True)
def api_docs() -> bytes:
    return (STATIC / "docs.html").read_bytes()


try_it = Router("/", route_handlers=[_index, _stylesheet], include_in_schema=False)
