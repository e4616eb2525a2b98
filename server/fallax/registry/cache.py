"""Installed bundles as folders on this machine. The database can always write them again."""

import hashlib
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import Engine

from fallax import bundle
from fallax.errors import BundleError
from fallax.registry.disk import disk_errors, write_new
from fallax.storage.files import read_file
from fallax.storage.models import ABANDONED_AFTER, ModelStore, Version

_SCRATCH = "scratch-"


class BundleCache:
    def __init__(self, engine: Engine, home: Path) -> None:
        self._engine = engine
        self._root = home / "bundles"

    def folder(self, version: Version) -> Path:
        folder = self._place(version.manifest)
        if not _is_intact(folder):
            with self.scratch() as scratch:
                write_new(scratch / bundle.MANIFEST, [version.manifest])
                for name, checksum in version.files.items():
                    write_new(scratch / name, read_file(self._engine, checksum))
                self.keep(scratch)
        return folder

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """An empty folder, which is deleted unless it is kept."""
        with disk_errors(self._root):
            self._root.mkdir(exist_ok=True)
            self.prune()
            with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=self._root) as folder:
                yield Path(folder)

    def keep(self, scratch: Path) -> None:
        folder = self._place((scratch / bundle.MANIFEST).read_bytes())
        if folder.exists() and not _is_intact(folder):
            shutil.rmtree(folder, ignore_errors=True)
        try:
            scratch.rename(folder)
        except OSError:
            # Otherwise another process was quicker.
            if not folder.exists():
                raise

    def prune(self) -> None:
        """Delete removed versions, and what a killed process left behind."""
        folders = set(self._root.glob("*"))
        installed = {self._place(version.manifest) for version in ModelStore(self._engine).all()}
        for folder in folders - installed:
            with suppress(FileNotFoundError):
                age = time.time() - folder.stat().st_mtime
                if not folder.name.startswith(_SCRATCH) or age > ABANDONED_AFTER.total_seconds():
                    shutil.rmtree(folder, ignore_errors=True)

    def _place(self, manifest: bytes) -> Path:
        return self._root / hashlib.sha256(manifest).hexdigest()[:32]


def _is_intact(folder: Path) -> bool:
    try:
        bundle.verify(folder, bundle.read_any_manifest(folder), "")
    except BundleError:
        return False
    return True
