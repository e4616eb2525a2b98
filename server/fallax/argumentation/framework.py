"""Frameworks and their answers. An argument is its position, counted from 0."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

Arguments = frozenset[int]
Graph = tuple[Arguments, ...]
"""The attackers of each argument."""


@dataclass(frozen=True)
class Framework:
    """Arguments with the same attackers may share one set, which is then read only once.

    That keeps "every denier attacks every supporter" linear in time and memory.
    """

    names: tuple[str, ...]
    attackers: Graph

    @classmethod
    def from_attacks(cls, names: Sequence[str], attacks: Iterable[tuple[int, int]]) -> Self:
        """Each attack is a pair of positions in `names`: the attacker, then its target."""
        attackers: list[list[int]] = [[] for _ in names]
        for attacker, target in attacks:
            attackers[target].append(attacker)
        return cls(tuple(names), tuple(map(frozenset, attackers)))


class Acceptance(NamedTuple):
    """The arguments that are in some extension, and those that are in every one."""

    credulous: Arguments
    sceptical: Arguments


def targets_of(graph: Graph) -> list[list[int]]:
    targets: list[list[int]] = [[] for _ in graph]
    for target, attackers in enumerate(graph):
        for attacker in attackers:
            targets[attacker].append(target)
    return targets


def self_attackers(graph: Graph) -> Arguments:
    return frozenset(argument for argument, attackers in enumerate(graph) if argument in attackers)


def neighbours(adjacency: Sequence[Iterable[int]], arguments: Iterable[int]) -> set[int]:
    """Everything that `adjacency` lists for any of `arguments`."""
    return {other for argument in arguments for other in adjacency[argument]}
