"""Bundles and databases as each release wrote them. Beside each is JSON that says what it holds."""

import json
import shutil

from support import ROOT

BUNDLES = ROOT / "tests/fixtures/bundles"
DATABASES = ROOT / "tests/fixtures/databases"
OLD_TINY = BUNDLES / "format-1-fallacies"
TINY = BUNDLES / "format-2-fallacies"
TINY_THREAD = BUNDLES / "format-2-thread"


def record(fixture):
    return json.loads(fixture.with_suffix(".json").read_text())


def restore(database, home):
    shutil.copy(database, home / "fallax.db")
    return record(database)


def newest_database():
    """It has tiny models in service, so servers and workers start quickly on it."""
    return max(DATABASES.glob("*.db"))
