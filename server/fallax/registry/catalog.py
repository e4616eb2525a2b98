"""Which version of each model is in service, without loading any."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
from sqlalchemy import Engine

from fallax import bundle
from fallax.bundle import BaseManifest, Manifest, ThreadManifest
from fallax.errors import InputError
from fallax.registry.cache import BundleCache
from fallax.settings import Settings
from fallax.storage.cases import CaseStore
from fallax.storage.models import ModelStore, Version

THREAD = "thread"


class Entry(NamedTuple):
    manifest: BaseManifest
    source: Version | Path

    @classmethod
    def of(cls, source: Version | Path) -> Entry:
        if isinstance(source, Path):
            return cls(bundle.read_any_manifest(source), source)
        kind: type[BaseManifest] = ThreadManifest if source.name == THREAD else Manifest
        return cls(msgspec.json.decode(source.manifest, type=kind), source)


class Catalog:
    """A bundle in `bundles` takes the place of a shipped one of the same name."""

    def __init__(self, engine: Engine, settings: Settings, bundles: Sequence[Path] = ()) -> None:
        self.engine = engine
        self.settings = settings
        self.versions = ModelStore(engine)
        self.cases = CaseStore(engine)
        self.cache = BundleCache(engine, settings.home)
        models: list[str | Path] = ["general", *bundle.shipped_models(None), *bundles]
        folders = map(bundle.find_bundle, models)
        self.shipped = {entry.manifest.name: entry for entry in map(Entry.of, folders)}

    def in_service(self) -> dict[str, Entry]:
        active = self.versions.active()
        return self.shipped | {name: Entry.of(version) for name, version in active.items()}

    def fallacy_manifest(self, name: str) -> Manifest:
        manifests = fallacy_manifests(self.in_service())
        if name not in manifests:
            raise no_such_model(list(manifests))
        return manifests[name]

    def folder(self, entry: Entry) -> Path:
        return entry.source if isinstance(entry.source, Path) else self.cache.folder(entry.source)


def fallacy_manifests(entries: dict[str, Entry]) -> dict[str, Manifest]:
    return {name: m for name, (m, _) in entries.items() if isinstance(m, Manifest)}


def no_such_model(names: Sequence[str]) -> InputError:
    return InputError(f"There is no such model in service. There are: {', '.join(names)}.")
