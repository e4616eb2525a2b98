"""Give a bundle the shipped retriever, which needs no download and has read most cases already."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from fallax import bundle
from fallax.analysis.cases import extend_vectors
from fallax.analysis.encoder import Encoder
from fallax.analysis.sessions import Part
from fallax.schema import Case

_LENDER = bundle.SHIPPED / "general"


def shipped_retriever() -> str:
    return bundle.read_manifest(_LENDER).encoders["retriever"]


def shipped_cases() -> list[Case]:
    return bundle.read_cases(_LENDER)[0]


def borrow_retrieval(folder: Path, cases: Sequence[Case]) -> None:
    shutil.copytree(_LENDER / "retriever", folder / "retriever")
    known = dict(zip(*bundle.read_cases(_LENDER), strict=True))
    retriever = Encoder(Part(folder / "retriever"))
    bundle.write_cases(folder, cases, extend_vectors(retriever, cases, known))
