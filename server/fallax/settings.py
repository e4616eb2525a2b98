"""The FALLAX_* environment variables."""

import os
from dataclasses import dataclass, field, fields
from importlib.util import find_spec
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, get_args

import msgspec
import platformdirs
from msgspec import Meta

from fallax.errors import SetupError

Device = Annotated[str, Meta(pattern="^(auto|cpu|cuda)$", description="auto, cpu or cuda")]
LogStyle = Annotated[str, Meta(pattern="^(quiet|text|json)$", description="quiet, text or json")]
Count = Annotated[int, Meta(ge=1, le=10**9, description="a whole number from 1 to 1,000,000,000")]
WebUrl = Annotated[str, Meta(pattern=r"^https?://\S+$", description="an http:// or https:// URL")]
DatabaseUrl = Annotated[
    str, Meta(pattern=r"^postgres(ql)?(\+psycopg)?://", description="a postgresql:// URL")
]
BrokerUrl = Annotated[
    str,
    Meta(
        pattern=r"^(rediss?://([^/]*@)?(\[.+\]|[^:/]*)(:\d{1,5})?(/\d*)?(\?.*)?|redis\+socket://.+)$",
        description="a URL such as redis://host:6379/0",
    ),
]

_DRIVERS = {"database_url": "psycopg", "broker_url": "redis"}


def _default_home() -> Path:
    return Path(platformdirs.user_data_dir("fallax", False))


@dataclass(frozen=True)
class Settings:
    home: Path = field(default_factory=_default_home)
    device: Device = "auto"
    log: LogStyle = "quiet"
    """All but `quiet` write a line for each request."""
    database_url: DatabaseUrl | None = field(default=None, repr=False)
    """PostgreSQL, to share state between machines. Unset, it is SQLite in `home`."""
    broker_url: BrokerUrl | None = field(default=None, repr=False)
    """Redis. Unset, it is SQLite in `home`."""
    rate_requests_per_minute: Count = 3_000
    """This and the other rates hold for each key. Clients with no key have none."""
    rate_threads_per_hour: Count = 300
    rate_reports_per_hour: Count = 120
    rate_counterarguments_per_hour: Count = 120
    queue_requests: Count = 256
    queue_characters: Count = 8_000_000
    connection_limit: Count = 800
    connection_timeout_seconds: Count = 30
    """How long a client may keep the server waiting."""
    job_keep_seconds: Count = 86_400
    """How long a finished job is kept."""
    job_lease_seconds: Count = 20
    """How long a worker may be silent before its job goes to another."""
    job_time_limit_seconds: Count = 3_600
    job_limit_per_key: Count = 100
    """Unfinished jobs."""
    job_storage_mb: Count = 1_000
    x_token: str | None = field(default=None, repr=False)
    x_api: WebUrl = "https://api.x.com"
    bluesky_api: WebUrl = "https://public.api.bsky.app"
    hacker_news_api: WebUrl = "https://hn.algolia.com"
    llm_url: WebUrl | None = None
    """An OpenAI-compatible endpoint, ending in /v1. Unset, no text leaves the server."""
    llm_model: str | None = None
    llm_key: str | None = field(default=None, repr=False)

    @classmethod
    def load(cls) -> Settings:
        given = {}
        for setting in fields(cls):
            variable = f"FALLAX_{setting.name.upper()}"
            if text := os.environ.get(variable):
                given[setting.name] = _parse(variable, text, setting.type)
        for name, driver in _DRIVERS.items():
            if name in given and not find_spec(driver):
                raise SetupError(
                    f"FALLAX_{name.upper()} needs {driver}. "
                    "In a clone, run: pip install '.[cluster]'"
                )
        return cls(**given)


def _parse(variable: str, text: str, kind: Any) -> Any:
    if kind is Path:
        return Path(text).expanduser()
    kind = get_args(kind)[0] if NoneType in get_args(kind) else kind
    try:
        return msgspec.convert(text.strip(), kind, strict=False)
    except msgspec.ValidationError:
        # The value is left out, since it may hold a password.
        raise SetupError(f"{variable} must be {kind.__metadata__[0].description}.") from None
