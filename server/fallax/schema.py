"""The wire types. Clients import this module alone, so it depends on nothing but msgspec."""

from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

Sensitivity = Literal["strict", "balanced", "eager"]
SENSITIVITIES: tuple[Sensitivity, ...] = get_args(Sensitivity)

NO_FALLACY = "none"
MAX_TEXTS = 256
MAX_CHARACTERS = 1_000_000
MAX_REPORT_CHARACTERS = 5_000


class FallacyType(Struct, frozen=True):
    id: str
    name: str
    explanation: str
    question: str


class Case(Struct, frozen=True):
    """A labelled argument, with the four representations of Sourati et al. (2023)."""

    text: str
    label: str
    counterargument: str = ""
    goal: str = ""
    explanation: str = ""
    structure: str = ""


class SimilarCase(Case, frozen=True, kw_only=True):
    similarity: float


class Finding(Struct, frozen=True):
    """A possible fallacy. Offsets count code points, so `text[start:end] == quote`."""

    start: int
    end: int
    quote: str
    fallacy: str
    name: str
    confidence: float
    explanation: str
    question: str
    cases: list[SimilarCase]
    details: dict[str, str] = {}
    """What else the model says. `debate` gives speaker, subcategory, component and relation."""


class Span(Struct, frozen=True):
    start: int
    end: int


class Result(Struct, frozen=True):
    """`skipped_spans` lists the parts in another language; `skipped` says they are most of it."""

    findings: list[Finding]
    skipped: Literal["not_english"] | None = None
    skipped_spans: list[Span] = []


class ModelInfo(Struct, frozen=True):
    name: str
    version: str
    device: str


class ModelDetails(ModelInfo, frozen=True):
    fallacies: list[FallacyType]


class AnalyzeRequest(Struct, frozen=True, forbid_unknown_fields=True):
    texts: list[str]
    contexts: list[str | None] | None = None
    sensitivity: Sensitivity = "balanced"
    model: str = "general"


class AnalyzeResponse(Struct, frozen=True):
    model: ModelInfo
    results: list[Result]


class ReportRequest(Struct, frozen=True, forbid_unknown_fields=True):
    """A finding that a reader says is wrong."""

    quote: Annotated[str, Meta(min_length=1, max_length=MAX_REPORT_CHARACTERS)]
    fallacy: Annotated[str, Meta(min_length=1, max_length=100)]
    model: Annotated[str, Meta(min_length=1, max_length=100)] = "general"


class ReportReceipt(Struct, frozen=True):
    id: int


class Report(Struct, frozen=True):
    id: int
    quote: str
    fallacy: str
    model: str
    created: str


class CounterargumentRequest(Struct, frozen=True, forbid_unknown_fields=True):
    quote: Annotated[str, Meta(min_length=1, max_length=MAX_REPORT_CHARACTERS)]


class Counterargument(Struct, frozen=True):
    counterargument: str


class CounterargumentService(Struct, frozen=True):
    host: str | None
    """Where a quote would be sent. None unless the admin has set a language model up."""


class Health(Struct, frozen=True):
    status: Literal["ok"]
    service: Literal["fallax"]
    version: str
    device: str
