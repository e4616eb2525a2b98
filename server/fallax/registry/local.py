"""The models in service, for a command that runs once and must start quickly."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from fallax.settings import Settings

if TYPE_CHECKING:
    from fallax.analysis.analyzer import Analyzer
    from fallax.registry.catalog import Catalog
    from fallax.threads.analyzer import ThreadAnalyzer


def local_analyzer(model: str | Path = "general") -> Analyzer:
    """A name gives its active version with the admin's cases. A folder is used as it is."""
    from fallax.analysis.analyzer import Analyzer

    folder, catalog = _locate(model)
    analyzer = Analyzer(folder)
    if catalog:
        from fallax.registry.cases import apply_cases

        apply_cases(analyzer, catalog.cases.all(str(model)))
    return analyzer


def local_thread_analyzer(model: str | Path = "thread") -> ThreadAnalyzer:
    from fallax.threads.analyzer import ThreadAnalyzer

    return ThreadAnalyzer(_locate(model)[0])


def open_catalog() -> Catalog:
    from fallax.registry.catalog import Catalog
    from fallax.storage.database import open_database

    settings = Settings.load()
    return Catalog(open_database(settings), settings)


def _locate(model: str | Path) -> tuple[str | Path, Catalog | None]:
    if isinstance(model, str) and _may_have_changes(Settings.load()):
        catalog = open_catalog()
        if entry := catalog.in_service().get(model):
            return catalog.folder(entry), catalog
    return model, None


def _may_have_changes(settings: Settings) -> bool:
    """Importing SQLAlchemy and Alembic takes longer than checking a page, so look without them."""
    path = settings.home / "fallax.db"
    if settings.database_url or not path.is_file():
        return bool(settings.database_url)
    try:
        with closing(sqlite3.connect(path)) as database:
            return bool(database.execute("SELECT count FROM changes").fetchone()[0])
    except sqlite3.Error:
        # It is old or damaged. Opening it properly upgrades it, or says what is wrong.
        return True
