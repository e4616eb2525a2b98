"""A thread's argumentation framework, and what it says of each post."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fallax.analysis.tokens import Floats
from fallax.argumentation import Acceptance, Framework, Semantics, merge_twins, solve
from fallax.errors import TooLargeError
from fallax.thread_schema import Stance
from fallax.threads.schemes import Scheme, attack_groups

Numbers = NDArray[np.int64]

_SOLVER_SECONDS = 60
_GRADED_STEPS = 500
_GRADED_PRECISION = 1e-6


class Classes(NamedTuple):
    """Posts with the same attackers and targets, and the attacks between such classes."""

    classes: Numbers
    """Each post's class."""
    sources: Numbers
    targets: Numbers

    def received(self, values: Floats) -> Floats:
        """For each post, the sum of `values` over the other posts that attack it."""
        size = len(self.classes)
        totals = np.bincount(self.classes, values, size)
        sums = np.bincount(self.targets, totals[self.sources], size)
        return sums[self.classes].astype(np.float32)


class ThreadGraph:
    def __init__(
        self, stances: Sequence[Stance | None], branches: Sequence[int], scheme: Scheme
    ) -> None:
        """A post that could not be read has no stance, and counts as a comment that is apart."""
        self.stances: list[Stance] = [stance or "comment" for stance in stances]
        self.attacks = [group for group in attack_groups(stances, branches, scheme) if all(group)]

    @cached_property
    def framework(self) -> Framework:
        @cache
        def attackers(groups: tuple[int, ...]) -> frozenset[int]:
            return frozenset(post for group in groups for post in self.attacks[group].attackers)

        aimed_at: list[list[int]] = [[] for _ in self.stances]
        for number, group in enumerate(self.attacks):
            for target in group.targets:
                aimed_at[target].append(number)
        names = tuple(map(str, range(len(aimed_at))))
        return Framework(names, tuple(attackers(tuple(groups)) for groups in aimed_at))

    @cached_property
    def accepted(self) -> dict[Semantics, Acceptance]:
        solution = solve(self.framework, time_limit=_SOLVER_SECONDS)
        if solution.timed_out:
            raise TooLargeError(
                f"The {solution.timed_out[0]} semantics was not decided in {_SOLVER_SECONDS} "
                "seconds. Try a scheme without `branch`."
            )
        return solution.accepted

    @cached_property
    def classes(self) -> Classes:
        classes, graph = merge_twins(self.framework.attackers)
        # Posts that attack themselves share a class, but do not attack one another.
        pairs = [(a, b) for b, attackers in enumerate(graph) for a in attackers if a != b]
        return Classes(np.array(classes, np.int64), *np.array(pairs, np.int64).reshape(-1, 2).T)

    @cached_property
    def strengths(self) -> Floats:
        """The h-categoriser of Besnard and Hunter (2001): 1 / (1 + the attackers' strengths)."""
        loops = np.array([post in among for post, among in enumerate(self.framework.attackers)])
        strengths = np.ones(len(loops), np.float32)
        for _ in range(_GRADED_STEPS):
            before, pressure = strengths, self.classes.received(strengths) + loops * strengths
            # Undamped, two large camps swap places for thousands of steps.
            strengths = np.sqrt(strengths / (1 + pressure))
            if np.abs(strengths - before).max() < _GRADED_PRECISION:
                break
        return strengths
