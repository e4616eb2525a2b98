"""The FALLAX_* environment variables."""

import os
from dataclasses import dataclass, field, fields
from pathlib import Path

import platformdirs


@dataclass(frozen=True)
class Settings:
    home: Path
    device: str
    database_url: str | None = None
    """PostgreSQL, to share state between machines. Unset, it is SQLite in `home`."""
    broker_url: str | None = None
    """Redis. Unset, it is SQLite in `home`."""
    x_token: str | None = field(default=None, repr=False)
    x_api: str = "https://api.x.com"
    bluesky_api: str = "https://public.api.bsky.app"
    hacker_news_api: str = "https://hn.algolia.com"
    llm_url: str | None = None
    """An OpenAI-compatible endpoint, ending in /v1. Unset, no text leaves the server."""
    llm_model: str | None = None
    llm_key: str | None = field(default=None, repr=False)

    @classmethod
    def load(cls) -> "Settings":
        home = os.environ.get("FALLAX_HOME") or platformdirs.user_data_dir("fallax", False)
        names = (setting.name for setting in fields(cls)[2:])
        given = {name: v for name in names if (v := os.environ.get(f"FALLAX_{name.upper()}"))}
        return cls(Path(home).expanduser(), os.environ.get("FALLAX_DEVICE") or "auto", **given)
