"""The wire types of threads and jobs. Like `schema`, it needs nothing but msgspec."""

from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

from fallax.schema import Finding, ModelInfo, Sensitivity

Stance = Literal["comment", "support", "deny", "query"]
STANCES: tuple[Stance, ...] = get_args(Stance)
Standing = Literal["stands", "contested", "defeated"]
Verdict = Literal["true", "false", "unverified"]
JobStatus = Literal["queued", "running", "done", "failed"]

MAX_POSTS = 10_000
MAX_THREAD_CHARACTERS = 2_000_000
CAVEAT = "This is a reading of the replies, not a fact check."

Name = Annotated[str, Meta(min_length=1, max_length=300)]


class Post(Struct, frozen=True):
    """The post with no parent makes the claim. A deleted post has no text."""

    id: Name
    parent: Name | None = None
    text: str = ""
    author: Name | None = None
    stance: Stance | None = None
    """Towards the claim, not the parent. Predicted if unset."""


class ThreadRequest(Struct, frozen=True, forbid_unknown_fields=True):
    """Either `posts` or `url`."""

    posts: list[Post] | None = None
    url: Annotated[str, Meta(max_length=2000)] | None = None
    partial: bool = False
    """Whether the sender knows that posts are missing."""
    scheme: Annotated[str, Meta(max_length=200)] | None = None
    """How stances become attacks. The thread model's own if unset."""
    sensitivity: Sensitivity = "balanced"
    model: str = "general"
    """The model that finds the fallacies."""


class PostReading(Struct, frozen=True):
    id: str
    parent: str | None
    text: str
    author: str | None
    stance: Stance
    stance_given: bool
    standing: Standing
    """In every preferred extension, in some, or in none."""
    credulous: list[str]
    sceptical: list[str]
    """The semantics under which the post is accepted."""
    strength: float
    """From 0 to 1. Unlike acceptance, it falls with every further objection."""
    findings: list[Finding]
    skipped: Literal["not_english", "deleted"] | None = None


class Attack(Struct, frozen=True):
    """Every one of `attackers` attacks every one of `targets`."""

    attackers: list[str]
    targets: list[str]


class Veracity(Struct, frozen=True):
    label: Verdict
    probability_true: float


class ThreadResult(Struct, frozen=True):
    """The claim is the first of `posts`."""

    summary: str
    """Plain sentences for a reader. They quote no post."""
    caveat: str
    veracity: Veracity
    contested_by: list[str]
    """The ids of the replies that deny the claim."""
    posts: list[PostReading]
    scheme: str
    attacks: list[Attack]
    partial: bool
    notes: list[str]
    """What was missing or mended."""
    models: list[ModelInfo]


class JobReceipt(Struct, frozen=True):
    id: str


class Job(Struct, frozen=True):
    id: str
    status: JobStatus
    result: ThreadResult | None = None
    error: str | None = None
