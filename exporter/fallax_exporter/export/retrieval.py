"""Give a bundle the shipped retriever, which needs no download and has read most cases already."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fallax import bundle
from fallax.analysis.cases import encode_cases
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
    new = [case for case in cases if case not in known]
    encoded = encode_cases(Encoder(Part(folder / "retriever")), new)
    known |= zip(new, encoded, strict=True)
    vectors = np.array([known[case] for case in cases], np.float32)
    bundle.write_cases(folder, cases, vectors.reshape(-1, *encoded.shape[1:]))
