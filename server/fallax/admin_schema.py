"""The wire types of the admin's routes."""

from typing import Annotated

from msgspec import Meta, Struct

from fallax.schema import MAX_REPORT_CHARACTERS, NO_FALLACY

MAX_CASES = 10_000
MAX_CASE_CHARACTERS = MAX_REPORT_CHARACTERS
SHIPPED_VERSION = "shipped"

Label = Annotated[str, Meta(min_length=1, max_length=100)]


class ModelVersion(Struct, frozen=True):
    name: str
    version: str
    task: str
    active: bool
    installed: str | None
    """When. None for the bundle that came with Fallax."""


class Score(Struct, frozen=True):
    """How many of one group of examples each model gets right."""

    group: str
    examples: int
    right: int
    right_in_service: int | None
    clearly_worse: bool


class Installation(Struct, frozen=True):
    model: ModelVersion
    scores: list[Score]
    dropped_labels: list[str]
    """Labels that the model in service has and this one lacks."""


class ActivationRequest(Struct, frozen=True, forbid_unknown_fields=True):
    version: str | None = None
    """The version installed last if unset. "shipped" is the bundle that came with Fallax."""
    force: bool = False


class CaseRequest(Struct, frozen=True, forbid_unknown_fields=True):
    text: str
    label: Label
    counterargument: str = ""
    goal: str = ""
    explanation: str = ""
    structure: str = ""
    shown: bool = False
    """Whether readers may see it as a similar case."""


class StoredCase(CaseRequest, frozen=True, kw_only=True):
    id: int


class ListedCase(StoredCase, frozen=True, kw_only=True):
    in_use: bool
    """False while the model in service lacks its label."""


class CaseReceipt(Struct, frozen=True):
    ids: list[int]


class AcceptRequest(Struct, frozen=True, forbid_unknown_fields=True):
    label: Label = NO_FALLACY
    shown: bool = False
