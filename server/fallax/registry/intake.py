"""Copy a bundle that nobody has vouched for, from a folder or a zip, into a scratch folder.

Only the files that its manifest lists are ever read, and under the manifest's checked names.
"""

import re
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

import msgspec

from fallax import bundle
from fallax.bundle import MANIFEST, BaseManifest, ThreadManifest
from fallax.errors import BundleError, TooLargeError
from fallax.registry.catalog import THREAD
from fallax.registry.disk import require_room, write_new
from fallax.registry.graphs import check_graph

MAX_BUNDLE_BYTES = 2 * 10**9
_MAX_MANIFEST_BYTES = 10**6
_MAX_FILES = 200
_NAME = r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}"
_PATH = re.compile(rf"{_NAME}(?:/{_NAME}){{0,3}}")
_SUFFIXES = {".onnx", ".weights", ".json", ".jsonl", ".npy", ".md", ".html", ".svg", ".txt", ""}


class _Member(NamedTuple):
    size: int
    open: partial[IO[bytes]]


def take_in(source: Path, scratch: Path, name: str | None) -> BaseManifest:
    """The copy borrows no files, and has `name` if that is given."""
    with _members(source) as members:
        if MANIFEST not in members:
            raise BundleError(f"It has no {MANIFEST}.")
        if members[MANIFEST].size > _MAX_MANIFEST_BYTES:
            raise TooLargeError(f"Its {MANIFEST} is over {_MAX_MANIFEST_BYTES // 10**6} MB.")
        write_new(scratch / MANIFEST, _chunks(members[MANIFEST]))
        manifest = bundle.read_any_manifest(scratch)
        manifest = msgspec.structs.replace(manifest, name=name or manifest.name)
        _check_names(manifest)
        for path, member in _listed(manifest, members, scratch).items():
            write_new(scratch / path, _chunks(member))
    manifest = msgspec.structs.replace(manifest, shared=[])
    bundle.write_manifest(scratch, manifest)
    for path, expected in manifest.checksums.items():
        if bundle.checksum(scratch / path) != expected:
            raise BundleError(f"{path} is damaged: it does not have the manifest's checksum.")
        if path.endswith(".onnx"):
            check_graph(scratch, path, manifest.checksums)
    return manifest


def _check_names(manifest: BaseManifest) -> None:
    if not re.fullmatch(_NAME, manifest.name):
        raise BundleError("A model's name is up to 100 letters, digits, dots, dashes or _.")
    if isinstance(manifest, ThreadManifest) != (manifest.name == THREAD):
        raise BundleError(f"A thread model must be called {THREAD!r}, and no other model may be.")
    paths = [MANIFEST, *manifest.checksums]
    if len(paths) > _MAX_FILES:
        raise TooLargeError(f"It lists over {_MAX_FILES} files.")
    folded = [PurePosixPath(path.lower()) for path in paths]
    folders = {parent for path in folded for parent in path.parents}
    for path, place in zip(paths, folded, strict=True):
        if not _PATH.fullmatch(path) or folded.count(place) > 1 or place in folders:
            raise BundleError(f"It lists {path[:200]!r}, which is not a path inside a bundle.")
        if PurePosixPath(path).suffix not in _SUFFIXES or path.endswith("."):
            raise BundleError(f"It lists {path}, which is not a kind of file that bundles hold.")


def _listed(manifest: BaseManifest, members: dict[str, _Member], room: Path) -> dict[str, _Member]:
    lent, listed = bundle.lendable_files(), {}
    for path, checksum in manifest.checksums.items():
        if path in manifest.shared and checksum in lent:
            listed[path] = _file(lent[checksum])
        elif path in members:
            listed[path] = members[path]
        else:
            raise BundleError(f"{path} is missing, or is not a plain file.")
    if (size := sum(member.size for member in listed.values())) > MAX_BUNDLE_BYTES:
        raise TooLargeError(f"Unpacked, it is over {MAX_BUNDLE_BYTES // 10**9} GB.")
    # One copy here, and one in the database.
    require_room(room, 2 * size)
    return listed


@contextmanager
def _members(source: Path) -> Iterator[dict[str, _Member]]:
    """The plain files, by their paths from the manifest's folder."""
    if source.is_dir():
        found = source.rglob("*") if (source / MANIFEST).is_file() else ()
        yield {p.relative_to(source).as_posix(): _file(p) for p in found if _is_plain(p)}
        return
    try:
        archive = zipfile.ZipFile(source)
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile) as error:
        raise BundleError("It is neither a folder nor a whole zip file.") from error
    with archive:
        # Zipping a folder usually puts its name before every path.
        roots = [n for n in archive.namelist() if PurePosixPath(n).name == MANIFEST]
        root = min(roots, key=len, default="").removesuffix(MANIFEST)
        yield {
            entry.filename.removeprefix(root): _Member(
                entry.file_size, partial(_unzip, archive, entry)
            )
            for entry in archive.infolist()
            if entry.filename.startswith(root) and not stat.S_ISLNK(entry.external_attr >> 16)
        }


def _is_plain(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _file(path: Path) -> _Member:
    return _Member(path.stat().st_size, partial(path.open, "rb"))


def _unzip(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    # With these, zipfile holds to the size that an entry declares, in memory too.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BundleError("The zip uses a compression other than deflate.")
    return archive.open(entry)


def _chunks(member: _Member) -> Iterator[bytes]:
    try:
        with member.open() as file:
            yield from iter(partial(file.read, 2**20), b"")
    except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise BundleError(f"It could not be read: {error}") from error
