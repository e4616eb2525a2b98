"""From stances to attacks: the schemes of section 3.1 of the paper."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fallax.errors import InputError
from fallax.thread_schema import Stance
from fallax.threads.tree import CLAIM

RULES = {
    "deny": "Denials attack the claim.",
    "defend": "The claim attacks denials.",
    "rebut": "Supporting replies attack denials.",
    "undermine": "Denials attack supporting replies.",
    "branch": "Replies attack one another only below the same direct reply to the claim.",
    "neutral-loop": "Each comment and query attacks itself.",
    "neutral-deny": "Comments and queries count as denials.",
    "neutral-support": "Comments and queries count as support.",
}

Scheme = tuple[str, ...]


class AttackGroup(NamedTuple):
    """Each attacker attacks each target. Listed pair by pair, they would be quadratically many."""

    attackers: list[int]
    targets: list[int]


def parse_scheme(text: str) -> Scheme:
    rules = {rule.strip().lower() for rule in text.split(",")}
    if not rules <= RULES.keys():
        raise InputError(f"A scheme is any of these rules, joined by commas: {', '.join(RULES)}.")
    if sum(rule.startswith("neutral-") for rule in rules) > 1:
        raise InputError("A scheme can have only one of the neutral- rules.")
    return tuple(rule for rule in RULES if rule in rules)


def attack_groups(
    stances: Sequence[Stance | None], branches: Sequence[int], scheme: Scheme
) -> Iterator[AttackGroup]:
    """The claim stands for itself, whatever its own stance. A post with none takes no part."""
    neutral = next((r.removeprefix("neutral-") for r in scheme if "neutral-" in r), "isolated")
    sides: dict[int, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for post, stance in enumerate(stances):
        if stance and post != CLAIM:
            side = stance if stance in ("support", "deny") else neutral
            sides[branches[post] if "branch" in scheme else CLAIM][side].append(post)
    denials = sorted(post for side in sides.values() for post in side["deny"])
    if "deny" in scheme:
        yield AttackGroup(denials, [CLAIM])
    if "defend" in scheme:
        yield AttackGroup([CLAIM], denials)
    for branch in sides.values():
        if "rebut" in scheme:
            yield AttackGroup(branch["support"], branch["deny"])
        if "undermine" in scheme:
            yield AttackGroup(branch["deny"], branch["support"])
        yield from (AttackGroup([post], [post]) for post in branch["loop"])
