"""What an admin does with models."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from fallax.admin_schema import SHIPPED_VERSION, Installation, ModelVersion, Score
from fallax.bundle import MANIFEST, BaseManifest, Manifest
from fallax.errors import BundleError, InputError
from fallax.registry.catalog import Catalog, Entry, no_such_model
from fallax.registry.comparison import compare
from fallax.registry.intake import take_in
from fallax.storage.models import Version


def list_versions(catalog: Catalog) -> list[ModelVersion]:
    entries = [*catalog.shipped.values(), *map(Entry.of, catalog.versions.all())]
    in_service = catalog.in_service()
    listed = [_describe(entry, in_service) for entry in entries]
    return sorted(listed, key=lambda version: version.name)


def install(catalog: Catalog, source: Path, name: str | None, force: bool) -> Installation:
    """`source` is a folder or a zip. `force` skips the comparison, and no other check."""
    with catalog.cache.scratch() as scratch:
        with _refusing():
            manifest = take_in(source, scratch, name)
            current = catalog.in_service().get(manifest.name)
            scores = compare(catalog, manifest, scratch, None if force else current)
        _refuse_worse(scores)
        passed_against = current.manifest.version if current and not force else None
        content = (scratch / MANIFEST).read_bytes()
        catalog.versions.add(manifest.name, content, scratch, manifest.checksums, passed_against)
        catalog.cache.keep(scratch)
    installed = _describe(_find(catalog, manifest.name, manifest.version), catalog.in_service())
    kept = _labels(manifest)
    dropped = [label for label in _labels(current.manifest) if label not in kept] if current else []
    return Installation(installed, scores, dropped)


def activate(catalog: Catalog, name: str, version: str | None, force: bool) -> ModelVersion:
    entry, current = _find(catalog, name, version), catalog.in_service().get(name)
    if isinstance(stored := entry.source, Version):
        vouched = (entry.manifest.version, stored.passed_against)
        if current and not force and current.manifest.version not in vouched:
            with _refusing():
                _refuse_worse(compare(catalog, entry.manifest, catalog.folder(entry), current))
    catalog.versions.activate(name, stored.id if isinstance(stored, Version) else None)
    return _describe(entry, {name: entry})


def roll_back(catalog: Catalog, name: str) -> ModelVersion | None:
    """What is in service afterwards: nothing, if no bundle of that name came with Fallax."""
    if name not in (names := list(catalog.in_service())):
        raise no_such_model(names)
    catalog.versions.roll_back(name)
    in_service = catalog.in_service()
    return _describe(in_service[name], in_service) if name in in_service else None


def remove(catalog: Catalog, name: str, version: str) -> None:
    if not isinstance(stored := _find(catalog, name, version).source, Version):
        raise InputError("The bundle that came with Fallax cannot be removed.")
    catalog.versions.remove(stored)
    catalog.cache.prune()


def _find(catalog: Catalog, name: str, version: str | None) -> Entry:
    installed = [Entry.of(stored) for stored in catalog.versions.all() if stored.name == name]
    known: dict[str | None, Entry] = {}
    if shipped := catalog.shipped.get(name):
        known = dict.fromkeys([SHIPPED_VERSION, shipped.manifest.version], shipped)
    for entry in installed:
        known[None] = known[entry.manifest.version] = entry
    if version not in known:
        wanted = f"version {version[:100]!r}" if version else "installed version"
        raise InputError(f"{name[:100]!r} has no {wanted}. See `fallax models list`.")
    return known[version]


def _describe(entry: Entry, in_service: dict[str, Entry]) -> ModelVersion:
    manifest, source = entry
    installed = f"{source.installed:%Y-%m-%dT%H:%M:%SZ}" if isinstance(source, Version) else None
    active = in_service.get(manifest.name) == entry
    return ModelVersion(manifest.name, manifest.version, manifest.task, active, installed)


def _labels(manifest: BaseManifest) -> list[str]:
    return manifest.labels if isinstance(manifest, Manifest) else []


def _refuse_worse(scores: Sequence[Score]) -> None:
    if losses := [
        f"on {score.group} it gets {score.right} of {score.examples} right, "
        f"against {score.right_in_service}"
        for score in scores
        if score.clearly_worse
    ]:
        raise InputError(
            f"It scores clearly worse than the model in service: {'; '.join(losses)}. "
            "Use --force (over HTTP, `force`) to go ahead anyway."
        )


@contextmanager
def _refusing() -> Iterator[None]:
    """Here a bad bundle is the admin's input, not the server's fault."""
    try:
        yield
    except BundleError as error:
        raise InputError(f"The bundle is refused. {error}") from error
