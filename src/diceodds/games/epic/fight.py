"""The rules of an assault (1.12), from the first dice to the loser's extra losses."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, cached_property
from math import prod
from typing import Any, NamedTuple

from diceodds import limits
from diceodds.engine import D6, Finite, certain, solve, weighted
from diceodds.games.epic import rules
from diceodds.games.epic.formation import Formation
from diceodds.games.epic.rules import MACRO, Hit, Unit

_BEST_OF_TWO = D6.combine(D6, max)
RESULT_ROLL = _BEST_OF_TWO - _BEST_OF_TWO  # the attacker's roll less the defender's
SMALLER = "Use smaller formations, or fewer kinds of unit in each"


class Standing(NamedTuple):
    """All that the result roll needs to know of a side."""

    lost: int
    left: int
    inspiring: int
    mortal: int  # those left who are not Fearless


class Side:
    def __init__(self, groups: Sequence[tuple[int, Unit]], markers: int, *, close: bool) -> None:
        self.formation, self.markers, self.close = Formation(groups), markers, close
        self.hits, self.standing = cache(self._hits), cache(self._standing)
        self.after = cache(self._after)

    def _living(self, toll: int) -> list[tuple[int, Unit]]:
        alive = zip(self.formation.alive(toll), self.formation.groups, strict=True)
        return [(count, unit) for count, (_, unit) in alive]

    def _hits(self, toll: int) -> tuple[Finite[int], Finite[int]]:
        """The ordinary and the MW hits of those still standing: one die each, unmodified."""
        ordinary: Finite[int] = certain(0)
        macro = ordinary
        for count, unit in self._living(toll):
            if value := unit.close if self.close else unit.firefight:
                die = rules.hits(value).reduced()
                ordinary += die.total(count)
                macro += die.total(count * unit.extra_mw * self.close)
        return ordinary, macro

    def _after(self, toll: int, ordinary: Finite[int], macro: Finite[int]) -> Finite[int]:
        strikes = [(Hit(), ordinary)] + [(Hit(MACRO), macro)] * (len(macro.weights) > 1)
        return self.formation.under_fire(strikes, toll=toll).reduced()

    def _standing(self, toll: int) -> Standing:
        living = self._living(toll)
        return Standing(
            self.formation.kills(toll),
            sum(count for count, _ in living),
            sum(count for count, unit in living if unit.inspiring),
            sum(count for count, unit in living if not unit.fearless),
        )


def result_bonus(own: Standing, enemy: Standing, markers: int, enemy_markers: int) -> int:
    """What a side adds to its result roll."""
    numbers = (own.left > enemy.left) + (own.left > 2 * enemy.left)
    return enemy.lost + numbers + (markers == 0) + (enemy_markers > markers) + own.inspiring


class Round(NamedTuple):
    """The fight goes on, from these two tolls."""

    attackers: int
    defenders: int


class Ending(NamedTuple):
    won: bool
    attackers_lost: int
    defenders_lost: int


class Fight:
    def __init__(self, attackers: Side, defenders: Side, bonus: int) -> None:
        self.attackers, self.defenders, self.bonus = attackers, defenders, bonus
        self._decided: list[tuple[Standing, Standing]] = []  # a fight ends at a place in this list
        self._verdict = cache(self._verdict_of)
        self._place = cache(self._new_place)

    def lead(self, mine: Standing, theirs: Standing) -> int:
        """How far the bonuses put the attacker ahead."""
        own, enemy = self.attackers.markers, self.defenders.markers
        ahead = result_bonus(mine, theirs, own, enemy) - result_bonus(theirs, mine, enemy, own)
        return self.bonus + ahead

    def _new_place(self, mine: Standing, theirs: Standing) -> tuple[int, int]:
        """The weight of a tied result roll between these two, and their place in the list."""
        self._decided.append((mine, theirs))
        ties = RESULT_ROLL.weights.get(-self.lead(mine, theirs), 0)
        return (ties if mine.left and theirs.left else 0), len(self._decided) - 1

    def _verdict_of(self, mine: int, theirs: int) -> tuple[Round, int, int]:
        ties, place = self._place(self.attackers.standing(mine), self.defenders.standing(theirs))
        return Round(mine, theirs), ties, place

    def blows(self, now: Round) -> tuple[Finite[int], Finite[int]]:
        """Each side's toll after both have struck at once."""
        return (
            self.attackers.after(now.attackers, *self.defenders.hits(now.defenders)),
            self.defenders.after(now.defenders, *self.attackers.hits(now.attackers)),
        )

    def step(self, now: Round) -> Finite[Any]:
        """One round: to the next, on a tie, or else to the place at which the fight is decided."""
        mine, theirs = self.blows(now)
        limits.charge(5 * len(mine.weights) * len(theirs.weights), SMALLER)
        row: dict[Any, int] = {}
        every = RESULT_ROLL.denominator
        for my_toll, my_weight in mine.weights.items():
            for their_toll, their_weight in theirs.weights.items():
                again, ties, place = self._verdict(my_toll, their_toll)
                weight = my_weight * their_weight
                row[place] = row.get(place, 0) + weight * (every - ties)
                if ties:
                    row[again] = weight * ties
        return weighted(row).reduced()

    def _ending(self, place: int) -> Finite[Ending]:
        mine, theirs = self._decided[place]
        if not mine.left or not theirs.left:
            return certain(Ending(bool(mine.left), mine.lost, theirs.lost))

        def hacked_down(margin: int) -> Ending:
            if margin > 0:
                return Ending(True, mine.lost, theirs.lost + min(margin, theirs.mortal))
            return Ending(False, mine.lost + min(-margin, mine.mortal), theirs.lost)

        return (RESULT_ROLL + self.lead(mine, theirs)).given(bool).map(hacked_down)

    @cached_property
    def ending(self) -> Finite[Ending]:
        sides = (self.attackers, self.defenders)
        states = prod(count + 1 for side in sides for count, _ in side.formation.groups)
        units = sum(side.formation.size for side in sides)
        limits.check_budget(states * min(states, 10 * units) * (1 + units // 20), SMALLER)
        return solve(certain(Round(0, 0)), self.step).then(self._ending)
