"""Semi-stable and stage extensions: the sets whose range is maximal by inclusion.

A set's range is what it holds or attacks. The search guesses a set and widens its range until
that is proved impossible. From each wrong guess it learns a *move*: some arguments to put in,
evicting whatever conflicts with them. No extension can be widened by any move, so one small move
rules out all the sets with the same local flaw, of which there may be exponentially many.
"""

from collections.abc import Collection, Iterator
from functools import cache

from fallax.argumentation.framework import Acceptance, Arguments, neighbours
from fallax.argumentation.sat import Sets
from fallax.argumentation.search import survey


class RangeSearch:
    """For a graph with no stable extension. `defended` says that `sets` are admissible."""

    def __init__(self, sets: Sets, *, defended: bool) -> None:
        self._sets = sets
        self._defended = defended
        self._attackers = sets.attackers
        self._targets = sets.targets
        self._maximal: set[Arguments] = set()
        self._lost = cache(self._define_lost)
        # Implied, but it spares the solver proving again that no range is full.
        sets.require([-sets.covers(argument) for argument in sets.arguments])

    def acceptance(self) -> Acceptance:
        return survey(self._sets, self._extension_above(frozenset()), self._witnesses)

    def _witnesses(self, goal: int) -> Iterator[Arguments]:
        while (guess := self._sets.find([goal])) is not None:
            guess = self._widen(guess, goal)
            extension = self._extension_above(guess)
            yield extension
            if extension == guess:
                return
            for move in self._moves(guess, extension):
                self._rule_out_sets_widened_by(move)

    def _extension_above(self, start: Arguments) -> Arguments:
        extension = self._widen(start)
        if (covered := self._range(extension)) not in self._maximal:
            self._maximal.add(covered)
            self._rule_out_sets_widened_by(extension)
        return extension

    def _widen(self, current: Arguments, *kept: int) -> Arguments:
        """Widen the range as far as it goes while the `kept` literals stay true."""
        sets = self._sets
        while (covered := self._range(current)) not in self._maximal:
            gains = [sets.covers(argument) for argument in sets.arguments - covered]
            this_step = sets.new_variable()
            sets.require([-this_step, *gains])
            wider = sets.find([*kept, *map(sets.covers, covered), this_step])
            sets.require([-this_step])
            if wider is None:
                break
            current = wider
        return current

    def _moves(self, narrow: Arguments, wide: Arguments) -> Iterator[Arguments]:
        """Small subsets of `wide`, each a move that widens `narrow`."""
        gains = set(self._range(wide) - self._range(narrow))
        while gains:
            move: set[int] = set()
            remaining = set(narrow)
            needed = [gains.pop()]
            for argument in needed:
                coverers = self._coverers(argument)
                if coverers & move or coverers & remaining:
                    continue
                added = min(coverers & wide)
                evicted = remaining & self._conflicts([added])
                move.add(added)
                remaining -= evicted
                needed += self._range(evicted) | self._threats([added])
            gains -= self._range(move)
            yield frozenset(move)

    def _rule_out_sets_widened_by(self, move: Arguments) -> None:
        """Require that the move gains nothing, or leaves uncovered something that it must cover.

        It must cover the old range and, for admissibility, its own attackers.
        """
        sets = self._sets
        covered, evicted, threats = self._range(move), self._conflicts(move), self._threats(move)
        failures = [
            self._lost(argument, self._coverers(argument) & evicted, argument in threats)
            for argument in (self._range(evicted) | threats) - covered
        ]
        gains_nothing = sets.new_variable()
        for argument in covered:
            sets.require([-gains_nothing, sets.covers(argument)])
        sets.require([gains_nothing, *failures])

    def _define_lost(self, argument: int, evicted: Arguments, is_threat: bool) -> int:
        """A variable that can be true only if the eviction leaves `argument` wrongly uncovered."""
        sets = self._sets
        lost = sets.new_variable()
        for survivor in self._coverers(argument) - evicted:
            sets.require([-lost, -sets.holds(survivor)])
        if not is_threat:
            sets.require([-lost, *map(sets.holds, evicted)])
        return lost

    def _range(self, arguments: Collection[int]) -> Arguments:
        return frozenset(arguments).union(neighbours(self._targets, arguments))

    def _coverers(self, argument: int) -> Arguments:
        return self._attackers[argument] | {argument}

    def _conflicts(self, arguments: Collection[int]) -> set[int]:
        return neighbours(self._attackers, arguments) | neighbours(self._targets, arguments)

    def _threats(self, arguments: Collection[int]) -> set[int]:
        return neighbours(self._attackers, arguments) if self._defended else set()
