"""The bundle format: a folder that holds one model. Loading it runs no code from it."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np

from fallax.analysis.sessions import MAX_TOKENS, Part
from fallax.analysis.tokens import Floats
from fallax.errors import BundleError
from fallax.schema import NO_FALLACY, Case, FallacyType, Sensitivity
from fallax.thread_schema import Verdict

FORMAT_VERSION = 2
SHIPPED = Path(__file__).parent / "models"
MANIFEST = "manifest.json"
GPU_PROBE = SHIPPED / "general/screen/head.onnx"
"""A small graph, opened to learn whether CUDA works."""

JudgeForm = Literal["window", "joined", "sequence"]
Feature = Literal["acceptance", "graded", "stance"]
"""What the veracity network may read of a post, besides its text."""


class Thresholds(msgspec.Struct, frozen=True):
    screen: float
    """The screen's probability of any fallacy, from which a window goes to the judge."""
    judge: dict[Sensitivity, float]
    """The judge's probability of one type, from which a sentence is a finding."""


class Platt(msgspec.Struct, frozen=True):
    """confidence = sigmoid(slope * logit(probability) + intercept)"""

    slope: float = 1.0
    intercept: float = 0.0


class Band(msgspec.Struct, frozen=True):
    """The probabilities at which a claim is called unverified."""

    low: float
    high: float

    def verdict(self, probability: float) -> Verdict:
        if self.low <= probability <= self.high:
            return "unverified"
        return "true" if probability > self.high else "false"


class DataCredit(msgspec.Struct, frozen=True):
    name: str
    credit: str
    licence: str


class BaseManifest(msgspec.Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    task: str
    name: str
    licence: str | None = None
    """Set where the data's terms bind the weights."""
    encoders: dict[str, str]
    """What each of the bundle's networks was made from."""
    data: list[DataCredit]
    scores: dict[str, float] = {}
    """Measured at export, on development data."""
    calibration: Platt = Platt()
    checksums: dict[str, str]
    shared: list[str] = []
    """Files that are left out because `general` has them. Only shipped bundles do this."""

    @property
    def version(self) -> str:
        return hashlib.sha256(msgspec.json.encode(self)).hexdigest()[:12]


class Manifest(BaseManifest, frozen=True, kw_only=True):
    task: str = "fallacies"
    fallacies: list[FallacyType]
    details: dict[str, dict[str, str | None]] = {}
    """What else the judge's outputs name, in order: each value, and any fallacy it belongs to."""
    judge_form: JudgeForm = "window"
    neighbours: int
    max_tokens: int = MAX_TOKENS
    speech_context: int | None = None
    """Set for transcripts: the characters of earlier speech that each window is read after."""
    screen_weight: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0.0
    """The screen's part in the logits of a window that is judged."""
    thresholds: Thresholds

    @property
    def labels(self) -> list[str]:
        return [NO_FALLACY, *(fallacy.id for fallacy in self.fallacies)]


class ThreadManifest(BaseManifest, frozen=True, kw_only=True):
    task: str = "thread"
    stance_offsets: list[float]
    """Added to the logits of the stances."""
    scheme: str
    """The framework that the veracity network was trained on."""
    features: list[Feature]
    unverified: Band


class _Header(msgspec.Struct):
    format_version: int
    task: str = "fallacies"


_MANIFESTS: dict[str, type[BaseManifest]] = {"fallacies": Manifest, "thread": ThreadManifest}


def shipped_models(task: str | None = "fallacies") -> list[str]:
    folders = sorted(manifest.parent for manifest in SHIPPED.glob(f"*/{MANIFEST}"))
    return [folder.name for folder in folders if task in (None, read_any_manifest(folder).task)]


def find_bundle(model: str | Path) -> Path:
    """`model` is the name of a shipped bundle, or a folder."""
    shipped = shipped_models(None)
    if model in shipped:
        return SHIPPED / model
    if (Path(model) / MANIFEST).is_file():
        return Path(model)
    raise BundleError(
        f"{model} is neither a bundle folder nor a shipped model ({', '.join(shipped)})."
    )


def read_any_manifest(folder: Path) -> BaseManifest:
    try:
        content = (folder / MANIFEST).read_bytes()
        header = msgspec.json.decode(content, type=_Header)
        if header.format_version > FORMAT_VERSION or header.task not in _MANIFESTS:
            raise BundleError(
                f"{folder} is in bundle format {header.format_version}, for the task "
                f"{header.task!r}. Upgrade Fallax to open it."
            )
        return msgspec.json.decode(content, type=_MANIFESTS[header.task])
    except (OSError, msgspec.DecodeError) as error:
        raise BundleError(f"Could not read {folder / MANIFEST}: {error}") from error


def read_manifest(folder: Path) -> Manifest:
    return _expect(Manifest, folder, "reads threads, and does not find fallacies")


def read_thread_manifest(folder: Path) -> ThreadManifest:
    return _expect(ThreadManifest, folder, "finds fallacies, and does not read threads")


def _expect[AnyManifest: BaseManifest](
    kind: type[AnyManifest], folder: Path, otherwise: str
) -> AnyManifest:
    if not isinstance(manifest := read_any_manifest(folder), kind):
        raise BundleError(f"The model {manifest.name!r} {otherwise}.")
    return manifest


def write_manifest(folder: Path, manifest: BaseManifest) -> None:
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def lendable_files() -> dict[str, Path]:
    """The files of `general`, by checksum."""
    lender = SHIPPED / "general"
    return {digest: lender / name for name, digest in read_manifest(lender).checksums.items()}


def verify(folder: Path, manifest: BaseManifest, part: str) -> list[Path]:
    """Check the files whose names begin with `part`, and return those that are borrowed."""
    lent = lendable_files() if manifest.shared else {}
    borrowed = []
    for name, expected in manifest.checksums.items():
        if not name.startswith(part):
            continue
        path = folder / name
        if name in manifest.shared and expected in lent:
            borrowed.append(path := lent[expected])
        if not (path.is_file() and checksum(path) == expected):
            raise BundleError(f"{path} is missing or damaged. Install or export the model again.")
    return borrowed


def open_part(folder: Path, manifest: BaseManifest, name: str, device: str) -> Part:
    return Part(folder / name, device, tuple(verify(folder, manifest, f"{name}/")))


def read_cases(folder: Path) -> tuple[list[Case], Floats]:
    cases = msgspec.json.Decoder(Case).decode_lines((folder / "cases.jsonl").read_bytes())
    return cases, np.load(folder / "cases.npy", allow_pickle=False).astype(np.float32)


def write_cases(folder: Path, cases: Sequence[Case], vectors: Floats) -> None:
    (folder / "cases.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(cases))
    np.save(folder / "cases.npy", vectors.astype(np.float16))
