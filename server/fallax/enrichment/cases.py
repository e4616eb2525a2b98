"""Fill in the representations that cases lack."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from fallax.enrichment.batch import CONCURRENCY, answer_all
from fallax.enrichment.prompts import REPRESENTATIONS, enrichment_prompt
from fallax.schema import Case
from fallax.settings import Settings


def gaps(cases: Sequence[Case], representations: Sequence[str]) -> list[tuple[int, str]]:
    """The place of the case and the name of the representation, for each that is blank."""
    return [
        (place, name)
        for place, case in enumerate(cases)
        for name in REPRESENTATIONS
        if name in representations and not getattr(case, name).strip()
    ]


def enrich_cases(
    cases: Sequence[Case],
    settings: Settings,
    representations: Sequence[str] = REPRESENTATIONS,
    concurrency: int = CONCURRENCY,
    progress: Callable[[int], None] = lambda _: None,
) -> list[Case]:
    """What a case has already is kept. A gap that the endpoint declines to fill stays blank."""
    wanted = gaps(cases, representations)
    prompts = [enrichment_prompt(name, cases[place].text) for place, name in wanted]
    answers = answer_all(prompts, settings, concurrency, progress)
    enriched = list(cases)
    for (place, name), answer in zip(wanted, answers, strict=True):
        enriched[place] = replace(enriched[place], **{name: answer or ""})
    return enriched
