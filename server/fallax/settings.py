"""The FALLAX_* environment variables."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs


@dataclass(frozen=True)
class Settings:
    home: Path
    device: str

    @classmethod
    def load(cls) -> "Settings":
        home = os.environ.get("FALLAX_HOME") or platformdirs.user_data_dir("fallax", False)
        return cls(Path(home).expanduser(), os.environ.get("FALLAX_DEVICE") or "auto")
