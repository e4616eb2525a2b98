"""Fetch the public data sets, each pinned to a commit and checked file by file."""

import hashlib
import os
from functools import cache
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

import httpx
import msgspec

from fallax.errors import SetupError
from fallax.settings import Settings


class Archive(msgspec.Struct, frozen=True):
    """For a set of thousands of files, which is fetched as its whole repository."""

    file: str
    content: str
    """The checksum of the records in it, which its loader checks."""


class Source(msgspec.Struct, frozen=True):
    repository: str
    commit: str
    licence: str
    credit: str
    files: dict[str, str] = {}
    archive: Archive | None = None


SOURCES = msgspec.json.decode(
    files(__package__).joinpath("sources.json").read_bytes(), type=dict[str, Source]
)


def data_root() -> Path:
    """A mirror on disk is read in place; downloads go under FALLAX_HOME."""
    mirror = os.environ.get("FALLAX_DATA", "")
    return Path(mirror) if mirror and "://" not in mirror else Settings.load().home / "data"


def fetch(name: str) -> int:
    """Make one set whole, and return the number of files that had to be downloaded."""
    source, mirror = SOURCES[name], os.environ.get("FALLAX_DATA", "")
    missing = _missing_files(data_root(), name)
    if missing and mirror and "://" not in mirror:
        raise SetupError(f"The mirror {mirror} lacks {name}/{missing[0]}, or has it changed.")
    upstream = f"https://raw.githubusercontent.com/{source.repository}/{source.commit}"
    packed = f"https://codeload.github.com/{source.repository}/tar.gz/{source.commit}"
    base = f"{mirror.rstrip('/')}/{name}" if mirror else upstream
    with httpx.Client(follow_redirects=True, timeout=60) as client:
        for file in missing:
            url = packed if source.archive and not mirror else f"{base}/{quote(file)}"
            try:
                content = client.get(url).raise_for_status().content
            except httpx.HTTPError as error:
                raise SetupError(f"Could not download {url}: {error}") from error
            if not source.archive and hashlib.sha256(content).hexdigest() != source.files[file]:
                raise SetupError(f"{url} does not match its pinned checksum.")
            target = data_root() / name / file
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
    return len(missing)


def paths(name: str, pattern: str = "*") -> list[Path]:
    """The pinned files of a set that match `pattern`, in sorted order."""
    folder = _verified_folder(data_root(), name)
    return [folder / file for file in sorted(SOURCES[name].files) if Path(file).match(pattern)]


def archive_path(name: str) -> Path:
    archive = SOURCES[name].archive
    return _verified_folder(data_root(), name) / (archive.file if archive else "")


@cache
def _verified_folder(root: Path, name: str) -> Path:
    if missing := _missing_files(root, name):
        raise SetupError(
            f"{root / name / missing[0]} is missing or changed. "
            "Run `fallax data fetch`, or set FALLAX_DATA to a mirror."
        )
    return root / name


def _missing_files(root: Path, name: str) -> list[str]:
    if archive := SOURCES[name].archive:
        return [] if (root / name / archive.file).is_file() else [archive.file]
    return [
        file
        for file, checksum in SOURCES[name].files.items()
        if not (path := root / name / file).is_file()
        or hashlib.sha256(path.read_bytes()).hexdigest() != checksum
    ]
