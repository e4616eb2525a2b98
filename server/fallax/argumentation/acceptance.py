"""The five semantics, put together from the answers for a framework's independent parts."""

import math
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal, get_args

from fallax.argumentation import search
from fallax.argumentation.framework import Acceptance, Arguments, Framework, Graph
from fallax.argumentation.ranges import RangeSearch
from fallax.argumentation.reductions import components, ground, merge_twins, stage_kernel
from fallax.argumentation.sat import Sets

Semantics = Literal["complete", "preferred", "stable", "semi-stable", "stage"]
SEMANTICS: tuple[Semantics, ...] = get_args(Semantics)


@dataclass(frozen=True)
class Solution:
    """A semantics is either answered exactly in `accepted`, or listed in `timed_out`."""

    accepted: dict[Semantics, Acceptance]
    timed_out: tuple[Semantics, ...]


def solve(
    framework: Framework,
    semantics: Collection[Semantics] = SEMANTICS,
    *,
    time_limit: float = math.inf,
) -> Solution:
    """Decide every argument under each of `semantics`, within `time_limit` seconds in all.

    With no stable extension, every argument is sceptically stable and none credulously so.
    """
    deadline = time.monotonic() + time_limit
    class_of, graph = merge_twins(framework.attackers)
    reasoner = _Reasoner(graph, deadline)

    def members(classes: Arguments) -> Arguments:
        return frozenset(argument for argument, own in enumerate(class_of) if own in classes)

    accepted = {}
    timed_out = []
    for name in sorted(set(semantics), key=SEMANTICS.index):
        try:
            accepted[name] = Acceptance(*map(members, reasoner.answer(name)))
        except TimeoutError:
            timed_out.append(name)
    return Solution(accepted, tuple(timed_out))


class _Part:
    """A connected graph that the grounded extension leaves undecided."""

    def __init__(self, graph: Graph, deadline: float) -> None:
        self._graph = graph
        self._deadline = deadline
        # Narrowed once `complete` is known, which makes the later searches far easier.
        self._possible = frozenset(range(len(graph)))

    @cached_property
    def complete(self) -> Acceptance:
        self._possible = search.admissible_arguments(self._admissible_sets())
        return Acceptance(self._possible, frozenset())

    @cached_property
    def preferred(self) -> Acceptance:
        credulous = self.complete.credulous
        unchallenged = [a for a in credulous if credulous.isdisjoint(self._graph[a])]
        # If no two credulous arguments conflict, together they are the only preferred extension.
        if len(unchallenged) in (0, len(credulous)):
            return Acceptance(credulous, frozenset(unchallenged))
        sets = self._admissible_sets()
        sceptical = frozenset(a for a in unchallenged if search.in_every_preferred(sets, a))
        return Acceptance(credulous, sceptical)

    @cached_property
    def stable(self) -> Acceptance | None:
        sets = Sets(self._graph, self._deadline)
        sets.confine_to(self._possible)
        return search.stable_acceptance(sets)

    @cached_property
    def semi_stable(self) -> Acceptance:
        return self.stable or RangeSearch(self._admissible_sets(), defended=True).acceptance()

    def _admissible_sets(self) -> Sets:
        sets = Sets(self._graph, self._deadline)
        sets.confine_to(self._possible)
        sets.require_defence()
        return sets


class _Reasoner:
    def __init__(self, graph: Graph, deadline: float) -> None:
        self._graph = graph
        self._deadline = deadline
        # Parts of the same shape are solved once, and later semantics reuse earlier answers.
        self._part = cache(lambda graph: _Part(graph, deadline))
        self._split = cache(self._split_undecided)

    def answer(self, semantics: Semantics) -> Acceptance:
        grounded, parts = self._split(self._graph)
        match semantics:
            case "complete":
                return _join(((members, part.complete) for members, part in parts), grounded)
            case "preferred":
                return _join(((members, part.preferred) for members, part in parts), grounded)
            case "stable":
                vacuous = Acceptance(frozenset(), frozenset(range(len(self._graph))))
                return self._stable(self._graph) or vacuous
            case "semi-stable":
                return _join(((members, part.semi_stable) for members, part in parts), grounded)
            case "stage":
                return self._stable(self._graph) or self._stage()

    def _split_undecided(self, graph: Graph) -> tuple[Arguments, list[tuple[list[int], _Part]]]:
        grounded, undecided = ground(graph)
        parts = components(graph, undecided)
        return grounded, [(members, self._part(part)) for members, part in parts]

    def _stable(self, graph: Graph) -> Acceptance | None:
        grounded, parts = self._split(graph)
        answers = []
        for members, part in parts:
            if part.stable is None:
                return None
            answers.append((members, part.stable))
        return _join(answers, grounded)

    def _stage(self) -> Acceptance:
        @cache
        def answer(part: Graph) -> Acceptance:
            return (
                self._stable(part)
                or RangeSearch(Sets(part, self._deadline), defended=False).acceptance()
            )

        parts = components(stage_kernel(self._graph), range(len(self._graph)))
        return _join(((members, answer(part)) for members, part in parts), frozenset())


def _join(answers: Iterable[tuple[list[int], Acceptance]], grounded: Arguments) -> Acceptance:
    credulous, sceptical = set(grounded), set(grounded)
    for members, answer in answers:
        credulous.update(members[argument] for argument in answer.credulous)
        sceptical.update(members[argument] for argument in answer.sceptical)
    return Acceptance(frozenset(credulous), frozenset(sceptical))
