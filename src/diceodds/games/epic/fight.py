"""The rules of an assault (1.12), from the first dice to the loser's extra losses."""

from functools import cache, cached_property
from math import prod
from typing import NamedTuple

from diceodds import engine, limits
from diceodds.engine import D6, Finite, certain, weighted
from diceodds.games.epic.formation import Formation, Groups, HitRolls, Losses, LossOdds, size
from diceodds.games.epic.rules import MACRO, Hit, Position, hits

_BEST_OF_TWO = D6.combine(D6, max)
RESULT_ROLL = _BEST_OF_TWO - _BEST_OF_TWO  # the attacker's roll less the defender's
_SMALLER = "Use smaller formations, or fewer kinds of unit in each"


class Standing(NamedTuple):
    """All that the result roll needs to know of a side."""

    lost: int
    left: int
    inspiring: int
    not_fearless: int  # of those left, the ones that can be hacked down
    markers: int


class Side:
    """A formation in close combat, or in a firefight."""

    def __init__(self, groups: Groups, markers: int, *, close: bool) -> None:
        self.formation, self.markers, self.close = Formation(groups, Position()), markers, close
        self.hits, self.standing = cache(self._hits), cache(self._standing)
        self.losses_after = cache(self._losses_after)

    def _survivors(self, losses: Losses) -> Groups:
        alive = zip(self.formation.alive(losses), self.formation.groups, strict=True)
        return [(count, unit) for count, (_, unit) in alive]

    def _hits(self, losses: Losses) -> HitRolls:
        """The ordinary and the MW hits of those still standing: one die each, unmodified."""
        ordinary = macro = certain(0)
        for count, unit in self._survivors(losses):
            if value := unit.assault_value(close=self.close):
                die = hits(value).reduced()
                ordinary += die.total(count)
                if self.close:
                    macro += die.total(count * unit.extra_mw)
        rolls = (Hit(), ordinary), (Hit(MACRO), macro)
        return rolls if len(macro.weights) > 1 else rolls[:1]

    def _losses_after(self, losses: Losses, enemy_hits: HitRolls) -> LossOdds:
        return self.formation.under_fire(enemy_hits, None, losses).reduced()

    def _standing(self, losses: Losses) -> Standing:
        survivors = self._survivors(losses)
        inspiring = sum(count for count, unit in survivors if unit.inspiring)
        not_fearless = sum(count for count, unit in survivors if not unit.fearless)
        left = size(survivors)
        return Standing(self.formation.size - left, left, inspiring, not_fearless, self.markers)


def result_bonus(own: Standing, enemy: Standing) -> int:
    """What a side adds to its result roll."""
    outnumbers = (own.left > enemy.left) + (own.left > 2 * enemy.left)
    steadier = (own.markers == 0) + (enemy.markers > own.markers)
    return enemy.lost + outnumbers + steadier + own.inspiring


class Round(NamedTuple):
    """A round still to be fought, with each side's losses so far."""

    attackers: Losses = 0
    defenders: Losses = 0


class Ending(NamedTuple):
    won: bool  # by the attacker
    attackers_lost: int
    defenders_lost: int


class Fight:
    """An assault, in which a tied round is fought again.

    Many pairs of losses give the same pair of standings. So the process ends at the number of such
    a pair, and the deciding roll is made just once for each.
    """

    def __init__(self, attackers: Side, defenders: Side, bonus: int) -> None:
        self.attackers, self.defenders, self.bonus = attackers, defenders, bonus
        self._standings: dict[tuple[Standing, Standing], int] = {}  # each pair, and its number
        self._result = cache(self._find_result)

    def lead(self, ours: Standing, theirs: Standing) -> int:
        """How far the bonuses put the attacker ahead."""
        return self.bonus + result_bonus(ours, theirs) - result_bonus(theirs, ours)

    def losses_after(self, now: Round) -> tuple[LossOdds, LossOdds]:
        """Each side's losses after both have struck at once."""
        ours = self.attackers.losses_after(now.attackers, self.defenders.hits(now.defenders))
        theirs = self.defenders.losses_after(now.defenders, self.attackers.hits(now.attackers))
        return ours, theirs

    def _find_result(self, attackers: Losses, defenders: Losses) -> tuple[int, Round, int]:
        """After these losses: the weight of a tie, the round it leads to, and the end otherwise."""
        ours, theirs = self.attackers.standing(attackers), self.defenders.standing(defenders)
        can_tie = ours.left and theirs.left
        ties = RESULT_ROLL.weights.get(-self.lead(ours, theirs), 0) if can_tie else 0
        end = self._standings.setdefault((ours, theirs), len(self._standings))
        return ties, Round(attackers, defenders), end

    def step(self, now: Round) -> Finite[Round | int]:
        """One round: on a tie it leads to the next, and otherwise to the standings that decide."""
        ours, theirs = self.losses_after(now)
        limits.charge(limits.Cost(5 * len(ours.weights) * len(theirs.weights)), _SMALLER)
        weights: dict[Round | int, int] = {}
        rolls = RESULT_ROLL.denominator
        for our_losses, our_weight in ours.weights.items():
            for their_losses, their_weight in theirs.weights.items():
                ties, again, end = self._result(our_losses, their_losses)
                weight = our_weight * their_weight
                weights[end] = weights.get(end, 0) + weight * (rolls - ties)
                if ties:
                    weights[again] = weight * ties
        return weighted(weights).reduced()

    def _decide(self, ours: Standing, theirs: Standing) -> Finite[Ending]:
        """A result roll that is no tie. The loser loses one more unit for each point of margin."""
        if not ours.left or not theirs.left:
            return certain(Ending(bool(ours.left), ours.lost, theirs.lost))

        def hacked_down(margin: int) -> Ending:
            if margin > 0:
                return Ending(True, ours.lost, theirs.lost + min(margin, theirs.not_fearless))
            return Ending(False, ours.lost + min(-margin, ours.not_fearless), theirs.lost)

        return (RESULT_ROLL + self.lead(ours, theirs)).given(bool).map(hacked_down)

    @cached_property
    def ending(self) -> Finite[Ending]:
        limits.check_budget(_fight_cost(self.attackers, self.defenders), _SMALLER)
        ends = engine.solve(certain(Round()), self.step)
        standings = list(self._standings)
        return ends.then(lambda end: self._decide(*standings[end]))


def _fight_cost(*sides: Side) -> limits.Cost:
    """The least that the rounds from every pair of losses can cost."""
    states = prod(count + 1 for side in sides for count, _ in side.formation.groups)
    units = sum(side.formation.size for side in sides)
    return limits.Cost(states * min(states, 10 * units) * (1 + units // 20))
