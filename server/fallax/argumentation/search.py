"""Acceptance in one connected graph, decided without listing its extensions."""

from collections.abc import Callable, Iterator

from fallax.argumentation.framework import Acceptance, Arguments, neighbours
from fallax.argumentation.sat import Sets

Witnesses = Callable[[int], Iterator[Arguments]]
"""Yields extensions until one satisfies the literal, or it is proved that none does."""


def admissible_arguments(sets: Sets) -> Arguments:
    """The arguments in some admissible set: those credulously complete, and preferred."""
    return survey(sets, frozenset(), lambda goal: _any_model(sets, goal)).credulous


def stable_acceptance(sets: Sets) -> Acceptance | None:
    for argument in sets.arguments:
        sets.require([sets.covers(argument)])
    first = sets.find()
    return None if first is None else survey(sets, first, lambda goal: _any_model(sets, goal))


def survey(sets: Sets, first: Arguments, witnesses: Witnesses) -> Acceptance:
    """For each argument, look for an extension that disagrees with `first` about it."""
    credulous = sceptical = first
    goals = {a: -sets.holds(a) if a in first else sets.holds(a) for a in sets.arguments}
    # Steering towards every open goal lets one extension settle many.
    sets.prefer(goals.values())
    # Arguments with many targets are the quickest to decide, and simplify the rest the most.
    for argument in sorted(sets.arguments, key=lambda a: -len(sets.targets[a])):
        if argument not in goals:
            continue
        for extension in witnesses(goals[argument]):
            credulous |= extension
            sceptical &= extension
            settled = goals.keys() & (extension ^ first)
            sets.prefer(-sets.holds(a) for a in settled)
            for each in settled:
                del goals[each]
        if argument in goals:
            sets.require([-goals.pop(argument)])
    return Acceptance(credulous, sceptical)


def _any_model(sets: Sets, goal: int) -> Iterator[Arguments]:
    if (model := sets.find([goal])) is not None:
        yield model


def in_every_preferred(sets: Sets, argument: int) -> bool:
    """Whether every admissible set can grow to hold `argument`."""
    holds = sets.holds(argument)
    while (without := sets.find([-holds])) is not None:
        grown = sets.find([holds, *map(sets.holds, without)])
        if grown is None:
            return False
        # Admissible sets with no conflict have an admissible union, so a preferred extension
        # holds this defence or attacks it. A small defence rules out many sets at once.
        attackers = neighbours(sets.attackers, _defence(sets, argument, grown))
        sets.require([holds, *map(sets.holds, attackers)])
    return True


def _defence(sets: Sets, argument: int, admissible: Arguments) -> set[int]:
    """A small admissible subset of `admissible` that holds `argument`."""
    defence = {argument}
    threats = list(sets.attackers[argument])
    for threat in threats:
        if defence.isdisjoint(sets.attackers[threat]):
            defender = min(sets.attackers[threat] & admissible)
            defence.add(defender)
            threats += sets.attackers[defender]
    return defence
