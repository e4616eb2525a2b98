"""Write large files without filling the disk."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from fallax.errors import SetupError

_SPARE_BYTES = 200 * 10**6


def require_room(folder: Path, size: int) -> None:
    if (free := shutil.disk_usage(folder).free) < size + _SPARE_BYTES:
        raise SetupError(
            f"The disk that holds {folder} is too full for the model: {free // 10**6:,} MB are "
            f"free, and {_SPARE_BYTES // 10**6} MB must stay so."
        )


def write_new(path: Path, chunks: Iterable[bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        for chunk in chunks:
            require_room(path.parent, len(chunk))
            file.write(chunk)


@contextmanager
def disk_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SetupError(f"Could not write to {folder}: {error.strerror}.") from error
