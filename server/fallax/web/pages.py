"""The pages that a person opens. They load nothing from any other host."""

from pathlib import Path

from litestar import MediaType, get

STATIC = Path(__file__).parent / "static"


@get("/", media_type=MediaType.HTML, include_in_schema=False, sync_to_thread=True)
def try_it() -> bytes:
    return (STATIC / "index.html").read_bytes()


@get("/docs", media_type=MediaType.HTML, include_in_schema=False, sync_to_thread=True)
def api_docs() -> bytes:
    return (STATIC / "docs.html").read_bytes()
