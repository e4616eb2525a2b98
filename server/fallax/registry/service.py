"""Hand out the model that is in service under each name, and follow the admin's changes."""

import ctypes
import sys
import threading
import time
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Engine

from fallax import bundle
from fallax.admin_schema import StoredCase
from fallax.analysis.analyzer import Analyzer
from fallax.analysis.sessions import choose_device
from fallax.errors import FallaxError
from fallax.logs import log, log_failure
from fallax.registry.cases import apply_cases
from fallax.registry.catalog import THREAD, Catalog, fallacy_manifests, no_such_model
from fallax.schema import ModelDetails
from fallax.settings import Settings
from fallax.storage.changes import count_changes
from fallax.threads.analyzer import ThreadAnalyzer

_POLL_SECONDS = 0.25
_RETRY_SECONDS = 10


class _Loaded(NamedTuple):
    version: str
    analyzer: Analyzer | ThreadAnalyzer
    cases: list[StoredCase]


class Registry:
    """Models load on first use. One that is loaded serves until its successor is warm.

    A bundle in `bundles` takes the place of a shipped one of the same name.
    """

    def __init__(self, engine: Engine, settings: Settings, bundles: Sequence[Path] = ()) -> None:
        self.catalog = Catalog(engine, settings, bundles)
        self.device = choose_device(settings.device, bundle.GPU_PROBE)
        self._changes = count_changes(engine)
        self._entries = self.catalog.in_service()
        self._loaded: dict[str, _Loaded] = {}
        self._loading = threading.Lock()
        self._freed = threading.Event()
        threading.Thread(target=_watch, args=[weakref.ref(self)], daemon=True).start()

    def analyzer(self, name: str) -> Analyzer:
        analyzer = None if name == THREAD else self._get(name)
        if not isinstance(analyzer, Analyzer):
            raise no_such_model(list(fallacy_manifests(self._entries)))
        return analyzer

    def thread_analyzer(self) -> ThreadAnalyzer:
        analyzer = self._get(THREAD)
        if not isinstance(analyzer, ThreadAnalyzer):
            raise no_such_model(list(self._entries))
        return analyzer

    def served(self) -> list[ModelDetails]:
        loaded = {name: model.analyzer for name, model in self._loaded.copy().items()}
        return [
            analyzer.info
            if isinstance(analyzer := loaded.get(name), Analyzer)
            else ModelDetails(name, manifest.version, self.device, manifest.fallacies)
            for name, manifest in fallacy_manifests(self._entries).items()
        ]

    def warm_up(self) -> None:
        self.analyzer("general")

    def refresh(self) -> None:
        """Take up what has changed. If that fails, what is loaded goes on serving."""
        with self._loading:
            self._return_memory()
            if (changes := count_changes(self.catalog.engine)) == self._changes:
                return
            self._entries = self.catalog.in_service()
            for name in list(self._loaded):
                if name in self._entries:
                    self._load(name)
                else:
                    del self._loaded[name]
            self.catalog.cache.prune()
            self._changes = changes

    def _return_memory(self) -> None:
        """glibc would keep a retired model's memory for later, and the process twice its size."""
        if self._freed.is_set() and sys.platform == "linux":
            self._freed.clear()
            ctypes.CDLL(None).malloc_trim(0)

    def _get(self, name: str) -> Analyzer | ThreadAnalyzer | None:
        if name not in self._loaded and name in self._entries:
            with self._loading:
                if name not in self._loaded and name in self._entries:
                    self._load(name)
        loaded = self._loaded.get(name)
        return loaded.analyzer if loaded else None

    def _load(self, name: str) -> None:
        entry, loaded = self._entries[name], self._loaded.get(name)
        if not loaded or loaded.version != entry.manifest.version:
            analyzer = self._open(name, self.catalog.folder(entry))
            weakref.finalize(analyzer, self._freed.set)
            loaded = _Loaded(entry.manifest.version, analyzer, [])
        cases = self.catalog.cases.all(name)
        if cases != loaded.cases and isinstance(loaded.analyzer, Analyzer):
            apply_cases(loaded.analyzer, cases)
        self._loaded[name] = loaded._replace(cases=cases)

    def _open(self, name: str, folder: Path) -> Analyzer | ThreadAnalyzer:
        if name == THREAD:
            return ThreadAnalyzer(folder, self.device)
        analyzer = Analyzer(folder, self.device)
        analyzer.warm_up()
        return analyzer


def _watch(reference: weakref.ref[Registry]) -> None:
    """Ends once nothing else holds the registry."""
    while registry := reference():
        pause: float = _RETRY_SECONDS
        try:
            registry.refresh()
        except FallaxError as error:
            log.error("Could not take up a change of models or cases: %s", error)
        except Exception as error:
            log_failure(error)
        else:
            pause = _POLL_SECONDS
        del registry
        time.sleep(pause)
