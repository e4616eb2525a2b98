"""Exact acceptance in abstract argumentation frameworks (Dung, 1995)."""

from fallax.argumentation.acceptance import SEMANTICS, Semantics, Solution, solve
from fallax.argumentation.formats import read_framework
from fallax.argumentation.framework import Acceptance, Framework
from fallax.argumentation.reductions import merge_twins

__all__ = [
    "SEMANTICS",
    "Acceptance",
    "Framework",
    "Semantics",
    "Solution",
    "merge_twins",
    "read_framework",
    "solve",
]
