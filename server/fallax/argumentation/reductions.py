"""Ways to make a framework smaller without changing any answer."""

from collections.abc import Iterable, Iterator

from fallax.argumentation.framework import Arguments, Graph, self_attackers, targets_of


def merge_twins(graph: Graph) -> tuple[list[int], Graph]:
    """Return each argument's class, and the attacks between classes.

    Twins have the same attackers and targets. A set that holds one twin can take the other with
    no new conflict, defends it equally, and gains range by it. So every complete or stage
    extension holds both or neither, and such sets match the merged graph's, inclusions and all.

    Self-attackers are twins only of each other. No extension holds one, so an attack between two
    of them changes no conflict, defence or range, and is left out.
    """
    loops = self_attackers(graph)
    groups: dict[tuple[bool, Arguments], int] = {}
    group_of = []
    for argument, attackers in enumerate(graph):
        key = (True, attackers - loops) if argument in loops else (False, attackers)
        group_of.append(groups.setdefault(key, len(groups)))

    # An attack on one member of a group is an attack on all, so groups can stand for targets.
    attacked_groups: list[list[int]] = [[] for _ in graph]
    for (_, attackers), group in groups.items():
        for attacker in attackers:
            attacked_groups[attacker].append(group)

    classes: dict[tuple[int, ...], int] = {}
    class_of = [
        classes.setdefault((group, *attacked), len(classes))
        for group, attacked in zip(group_of, attacked_groups, strict=True)
    ]
    merged = [(loop, frozenset(class_of[a] for a in attackers)) for loop, attackers in groups]
    rows = (merged[key[0]] for key in classes)
    return class_of, tuple(row | {own} if loop else row for own, (loop, row) in enumerate(rows))


def ground(graph: Graph) -> tuple[Arguments, set[int]]:
    """Return the grounded extension, and the arguments that it neither holds nor attacks.

    Every complete extension is the former plus a complete extension of the latter.
    This does not hold for stage extensions, which may leave out an unattacked argument.
    """
    targets = targets_of(graph)
    live_attackers = [len(attackers) for attackers in graph]
    accepted = [argument for argument, attackers in enumerate(graph) if not attackers]
    undecided = set(range(len(graph)))
    for argument in accepted:
        undecided.remove(argument)
        for defeated in undecided.intersection(targets[argument]):
            undecided.remove(defeated)
            for relieved in targets[defeated]:
                live_attackers[relieved] -= 1
                if not live_attackers[relieved]:
                    accepted.append(relieved)
    return frozenset(accepted), undecided


def stage_kernel(graph: Graph) -> Graph:
    """Drop self-attackers' attacks on others, which matter only where defence does."""
    loops = self_attackers(graph)
    return tuple(
        attackers - loops | attackers & {argument} for argument, attackers in enumerate(graph)
    )


def components(graph: Graph, among: Iterable[int]) -> Iterator[tuple[list[int], Graph]]:
    """Split `among` into unconnected parts: each one's members, and its graph numbered from 0."""
    targets = targets_of(graph)
    unseen = set(among)
    while unseen:
        members = [unseen.pop()]
        for member in members:
            found = unseen & graph[member] | unseen.intersection(targets[member])
            unseen -= found
            members += found
        members.sort()
        position = {member: index for index, member in enumerate(members)}
        rows = (
            frozenset(position[a] for a in graph[member] if a in position) for member in members
        )
        yield members, tuple(rows)
