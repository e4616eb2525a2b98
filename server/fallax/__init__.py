"""Fallax shows the flawed reasoning in what you read."""

import os
from typing import TYPE_CHECKING

from fallax.errors import BundleError, FallaxError, InputError, SetupError, TooLargeError
from fallax.schema import Case, Finding, Result

if TYPE_CHECKING:
    from fallax.analysis.analyzer import Analyzer

# ONNX Runtime otherwise reports its use to Microsoft. It reads this when it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__all__ = [
    "Analyzer",
    "BundleError",
    "Case",
    "FallaxError",
    "Finding",
    "InputError",
    "Result",
    "SetupError",
    "TooLargeError",
]


def __getattr__(name: str) -> type[Analyzer]:
    # The bots and `fallax --help` import this package, and should not pay for ONNX Runtime.
    if name != "Analyzer":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from fallax.analysis.analyzer import Analyzer

    return Analyzer
