"""The bundle format: a folder that holds one model. Loading it runs no code from it."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from fallax.analysis.tokens import Floats
from fallax.errors import BundleError
from fallax.schema import NO_FALLACY, Case, FallacyType, Sensitivity

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent / "models"
MANIFEST = "manifest.json"


class Thresholds(msgspec.Struct, frozen=True):
    screen: float
    """The screen's probability of any fallacy, from which a window goes to the judge."""
    judge: dict[Sensitivity, float]
    """The judge's probability of one type, from which a sentence is a finding."""


class Platt(msgspec.Struct, frozen=True):
    """confidence = sigmoid(slope * logit(probability) + intercept)"""

    slope: float = 1.0
    intercept: float = 0.0


class DataCredit(msgspec.Struct, frozen=True):
    name: str
    credit: str
    licence: str


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    task: str = "fallacies"
    name: str
    fallacies: list[FallacyType]
    neighbours: int
    thresholds: Thresholds
    calibration: Platt = Platt()
    encoders: dict[str, str]
    data: list[DataCredit]
    scores: dict[str, float] = {}
    """Measured at export, on development data."""
    checksums: dict[str, str]

    @property
    def labels(self) -> list[str]:
        return [NO_FALLACY, *(fallacy.id for fallacy in self.fallacies)]

    @property
    def version(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self)).hexdigest()[:12]


class _Header(msgspec.Struct):
    format_version: int


def shipped_models() -> list[str]:
    return sorted(manifest.parent.name for manifest in SHIPPED.glob(f"*/{MANIFEST}"))


def find_bundle(model: str | Path) -> Path:
    """`model` is the name of a shipped bundle, or a folder."""
    if model in shipped_models():
        return SHIPPED / model
    if (Path(model) / MANIFEST).is_file():
        return Path(model)
    raise BundleError(
        f"{model} is neither a bundle folder nor a shipped model ({', '.join(shipped_models())})."
    )


def read_manifest(folder: Path) -> Manifest:
    try:
        content = (folder / MANIFEST).read_bytes()
        if (version := msgspec.json.decode(content, type=_Header).format_version) > FORMAT_VERSION:
            raise BundleError(f"{folder} is in bundle format {version}. Upgrade Fallax to open it.")
        return msgspec.json.decode(content, type=Manifest)
    except (OSError, msgspec.DecodeError) as error:
        raise BundleError(f"Could not read {folder / MANIFEST}: {error}") from error


def write_manifest(folder: Path, manifest: Manifest) -> None:
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def verify(folder: Path, manifest: Manifest, part: str) -> None:
    """Check the files whose names begin with `part`."""
    for name, expected in manifest.checksums.items():
        path = folder / name
        if name.startswith(part) and not (path.is_file() and checksum(path) == expected):
            raise BundleError(f"{path} is missing or damaged. Install or export the model again.")


def read_cases(folder: Path) -> tuple[list[Case], Floats]:
    cases = msgspec.json.Decoder(Case).decode_lines((folder / "cases.jsonl").read_bytes())
    return cases, np.load(folder / "cases.npy", allow_pickle=False).astype(np.float32)


def write_cases(folder: Path, cases: Sequence[Case], vectors: Floats) -> None:
    (folder / "cases.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(cases))
    np.save(folder / "cases.npy", vectors.astype(np.float16))
