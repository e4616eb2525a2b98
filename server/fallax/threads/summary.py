"""A thread's result in plain sentences."""

from collections.abc import Sequence

from fallax.thread_schema import PostReading, Veracity

_STANDINGS = {
    "stands": "the claim stands",
    "contested": "the claim is contested",
    "defeated": "the claim is defeated",
}
_LEANINGS = {
    "true": "The pattern of replies leans towards a claim that holds up",
    "false": "The pattern of replies leans towards a claim that does not hold up",
}


def summarise(posts: Sequence[PostReading], veracity: Veracity) -> str:
    claim, *replies = posts
    if not replies:
        return "The post has no replies, so there is nothing to weigh it by."
    stances = [reply.stance for reply in replies]
    counts = (
        f"Of {_count(len(replies), 'reply', 'replies')}, "
        f"{_count(stances.count('support'), 'supports', 'support')} the claim, "
        f"{_count(stances.count('deny'), 'denies', 'deny')} it and "
        f"{_count(stances.count('query'), 'questions', 'question')} it."
    )
    leaning = "The replies leave it unverified"
    if veracity.label in _LEANINGS:
        chance = f"{veracity.probability_true:.0%} chance that it is true"
        leaning = f"{_LEANINGS[veracity.label]} (at a rough guess, a {chance})"
    return f"{counts} Within this thread, {_STANDINGS[claim.standing]}. {leaning}."


def _count(number: int, one: str, several: str) -> str:
    return f"{number:,} {one if number == 1 else several}"
