"""Lay the attacks out as arcs between a row of groups, one group for each stance."""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from fallax.pages.outline import ROLES, Entry, Role
from fallax.thread_schema import Attack

GROUP_WIDTH = 168
GROUP_HEIGHT = 78
_GAP = 20
_RISE = 15


class Group(NamedTuple):
    role: Role
    x: int
    standings: Counter[str]


class Arc(NamedTuple):
    attacker: Group
    target: Group
    attacks: int
    start: int
    end: int
    rise: int
    """Positive above the row, and negative below it."""

    @property
    def is_complete(self) -> bool:
        return self.attacks >= self.attacker.standings.total() * self.target.standings.total()


class AttackLayout(NamedTuple):
    groups: list[Group]
    arcs: list[Arc]
    above: int
    below: int


def lay_out_attacks(entries: Sequence[Entry], attacks: Sequence[Attack]) -> AttackLayout:
    standings: dict[Role, Counter[str]] = {role: Counter() for role in ROLES.values()}
    for entry in entries:
        standings[entry.role][entry.post.standing] += 1
    roles = [role for role, counts in standings.items() if counts]
    groups = [
        Group(role, place * (GROUP_WIDTH + _GAP), standings[role])
        for place, role in enumerate(roles)
    ]
    places = {entry.post.id: roles.index(entry.role) for entry in entries}
    between: Counter[tuple[int, int]] = Counter()
    for attack in attacks:
        attackers = Counter(places[name] for name in attack.attackers)
        targets = Counter(places[name] for name in attack.targets)
        for attacker, target in product(attackers, targets):
            between[attacker, target] += attackers[attacker] * targets[target]
    arcs = [_arc(groups, *pair, count) for pair, count in sorted(between.items())]
    rises = [0, *(arc.rise for arc in arcs)]
    return AttackLayout(groups, arcs, max(rises), -min(rises))


def _arc(groups: list[Group], attacker: int, target: int, attacks: int) -> Arc:
    """Longer arcs rise higher and end nearer to a group's middle, so they enclose the shorter."""
    span = abs(attacker - target)
    reach = GROUP_WIDTH // 2 - 14 * span if span else -12
    reach *= 1 if attacker <= target else -1
    start = groups[attacker].x + GROUP_WIDTH // 2 + reach
    end = groups[target].x + GROUP_WIDTH // 2 - reach
    rise = _RISE * (max(span, 1) + 1) * (1 if attacker > target else -1)
    return Arc(groups[attacker], groups[target], attacks, start, end, rise)
