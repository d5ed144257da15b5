"""One unit under the hits that it was allotted: its shields, its saves and its critical hits."""

from functools import lru_cache, partial
from typing import NamedTuple

from diceodds import limits
from diceodds.engine import ONE, Finite, Rational, certain, coin
from diceodds.games.epic.allotment import FEWER, Taken
from diceodds.games.epic.rules import Position, Unit, all_fail, saves

_A_SIX = Rational(1, 6)


class Condition(NamedTuple):
    """What a living unit has left. One that is no war engine has one point."""

    points: int = 1
    shields: int = 0


class Harm(NamedTuple):
    points: int = 0  # lost
    shields: int = 0  # knocked down
    markers: int = 0
    is_critical: bool = False


def under_hits(
    unit: Unit, now: Condition, taken: Taken, position: Position, disrupt_first: bool
) -> Finite[Harm]:
    """Each shield stops a point, and each other point is saved against (3.2.2).

    A point that is lost gives a marker, but Disrupt gives one for each hit in its place (3.2.4).
    """
    shields, markers = now.shields, 0
    unsaved = {False: certain(0), True: certain(0)}  # points, by whether they are from Disrupt
    for hit, hits, points in taken:
        stopped = 0 if hit.passes_shields else min(shields, hits * points)
        shields -= stopped
        markers += hits - stopped // max(points, 1) if hit.disrupt else 0
        fails = all_fail(saves(unit, hit, position))
        unsaved[hit.disrupt] += _failures(fails, hits * points - stopped, now.points)

    def lose(both: tuple[int, int]) -> Finite[Harm]:
        plain, disrupting = both
        lost = min(plain + disrupting, now.points)
        marked = lost - min(disrupting, lost) if disrupt_first else min(plain, lost)
        return with_criticals(unit, now, Harm(lost, now.shields - shields, markers + marked))

    capped = [points.map(partial(min, now.points)) for points in unsaved.values()]
    return capped[0].combine(capped[1], lambda *both: both).then(lose).reduced()


def _failures(fails: Rational, rolls: int, most: int) -> Finite[int]:
    """How many of some saves fail, where more than `most` make no difference."""
    if most == 1:
        return _any_of(rolls, fails).map(int)
    return coin(fails).map(int).total(rolls).map(partial(min, most))


def _any_of(rolls: int, chance: Rational) -> Finite[bool]:
    bits = rolls * (chance.denominator - 1).bit_length()
    limits.check_budget(limits.arithmetic_cost(1, bits, by=bits), FEWER)
    return coin(ONE - (1 - chance) ** rolls)


def with_criticals(unit: Unit, now: Condition, harm: Harm) -> Finite[Harm]:
    """Each point that a war engine has just lost is a critical hit on a 6 (3.2.3)."""
    if not unit.capacity:
        return certain(harm)

    def worse(result: tuple[int, bool]) -> Harm:
        further, is_critical = result
        return Harm(harm.points + further, harm.shields, harm.markers + further, is_critical)

    return _criticals(unit.critical, harm.points, now.points - harm.points).map(worse)


@lru_cache(maxsize=4096)
def _criticals(effect: Finite[int] | None, points: int, left: int) -> Finite[tuple[int, bool]]:
    """The further points that criticals take, each of which may be one too, and if there is any."""
    if not effect:
        return _any_of(points, _A_SIX).map(lambda any_six: (0, any_six))
    unharmed, on_a_six = coin(1 - _A_SIX), effect.map(partial(min, left))

    def roll_for(point: int, now: tuple[int, bool]) -> Finite[tuple[int, bool]]:
        further = now[0]
        if point >= points + further:  # that point was never lost
            return certain(now)
        worse = on_a_six.map(lambda more: (min(left, further + more), True))
        return unharmed.then(lambda is_unharmed: certain(now) if is_unharmed else worse)

    result = certain((0, False))
    for point in limits.metered(range(points + left if points else 0), FEWER):
        result = result.then(partial(roll_for, point))
    return result.reduced()
