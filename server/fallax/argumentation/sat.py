"""A SAT solver whose models are the conflict-free sets of one graph."""

import time
from collections.abc import Iterable, Sequence

from pysat.solvers import Minisat22

from fallax.argumentation.framework import Arguments, Graph, targets_of

# The clock and Ctrl-C are looked at between slices of this many propagations.
_SLICE = 200_000


class Sets:
    """Raises TimeoutError once `time.monotonic()` passes the deadline."""

    def __init__(self, graph: Graph, deadline: float) -> None:
        self.attackers = graph
        self.targets = targets_of(graph)
        self.arguments = frozenset(range(len(graph)))
        self._deadline = deadline
        # On random frameworks, Minisat proves these formulas about twice as fast as Glucose.
        self._solver = Minisat22()
        self._variables = 2 * len(graph)
        # Left to prefer false, these would shut arguments out of every set found.
        self.prefer(map(self.covers, self.arguments))
        for argument, attackers in enumerate(graph):
            self.require([-self.covers(argument), *map(self.holds, attackers | {argument})])
            for attacker in attackers:
                self.require([-self.holds(argument), -self.holds(attacker)])

    def holds(self, argument: int) -> int:
        """The variable for "the set holds this argument"."""
        return argument + 1

    def covers(self, argument: int) -> int:
        """A variable that can be true only if the set holds or attacks this argument."""
        return len(self.attackers) + argument + 1

    def new_variable(self) -> int:
        self._variables += 1
        return self._variables

    def require(self, clause: list[int]) -> None:
        self._check_clock()
        self._solver.add_clause(clause)

    def confine_to(self, possible: Arguments) -> None:
        for argument in self.arguments - possible:
            self.require([-self.holds(argument)])

    def require_defence(self) -> None:
        """Keep only the admissible sets."""
        for argument, attackers in enumerate(self.attackers):
            for attacker in attackers:
                self.require([-self.holds(argument), self.covers(attacker)])

    def prefer(self, literals: Iterable[int]) -> None:
        self._solver.set_phases(list(literals))

    def find(self, assumptions: Sequence[int] = ()) -> Arguments | None:
        satisfiable = None
        while satisfiable is None:
            self._check_clock()
            self._solver.prop_budget(_SLICE)
            # `expect_interrupt` releases the GIL and leaves SIGINT to Python.
            satisfiable = self._solver.solve_limited(assumptions, expect_interrupt=True)
        if not satisfiable:
            return None
        model = self._solver.get_model()[: len(self.attackers)]
        return frozenset(literal - 1 for literal in model if literal > 0)

    def _check_clock(self) -> None:
        if time.monotonic() >= self._deadline:
            raise TimeoutError
