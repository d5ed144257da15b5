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


def _failures(fails: Rational, saves: int, most: int) -> Finite[int]:
    """How many of some saves fail, where more than `most` make no difference."""
    if most == 1:
        return coin(ONE - (1 - fails) ** saves).map(int)
    return coin(fails).map(int).total(saves).map(partial(min, most))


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
    if not (effect and points and left):
        return coin(ONE - (1 - _A_SIX) ** points).map(lambda any_six: (0, any_six))
    limits.check_budget(10 * left**3, FEWER)  # which also keeps the recursion shallow

    def after(sixes: int) -> Finite[tuple[int, bool]]:
        def then_rolled_for(lost: int) -> Finite[tuple[int, bool]]:
            later = _criticals(effect, lost, left - lost)
            return later.map(lambda further: (lost + further[0], sixes > 0))

        each = effect.map(partial(min, left))
        return each.total(sixes).map(partial(min, left)).then(then_rolled_for)

    return coin(_A_SIX).map(int).total(points).then(after).reduced()
