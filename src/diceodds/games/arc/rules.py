"""Attack against defence, and unloading."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import NamedTuple, Self

from diceodds import engine
from diceodds.engine import Finite, Odds, Rational, certain, die, joint

SIDES = (4, 6, 8, 10, 12)
MOST_DICE = 3

HitRule = Callable[[int, int], int]  # from the attack and the defence to the hits


class Roll(NamedTuple):
    """An attack or a defence: the sides of its dice, a modifier, and an attack's unload value."""

    dice: tuple[int, ...]
    modifier: int = 0
    unload: int | None = None

    def __str__(self) -> str:
        modifier = f"{self.modifier:+}" if self.modifier else ""
        unload = "" if self.unload is None else f":{self.unload}"
        return "".join(f"d{sides}" for sides in self.dice) + modifier + unload

    def with_default_unload(self, unload: int | None) -> Self:
        return self._replace(unload=unload) if self.unload is None else self


@cache
def primary_and_result(roll: Roll) -> Finite[tuple[int, int]]:
    """The largest die as it falls, and the highest die with the modifier, never below 1."""
    rolls = joint(die(sides) for sides in sorted(roll.dice))
    return rolls.map(lambda faces: (faces[-1], max(1, max(faces) + roll.modifier)))


@cache
def result(roll: Roll) -> Finite[int]:
    return primary_and_result(roll).map(lambda both: both[1])


def by_margin(attack: int, defence: int) -> int:
    return max(0, attack - defence)


def by_ratio(attack: int, defence: int) -> int:
    return attack // defence if attack > defence else 0


def by_table(margins: Sequence[int]) -> HitRule:
    """One hit for each of these margins that the attack reaches."""
    return lambda attack, defence: bisect_right(margins, attack - defence)


def hits(attack: Roll, defence: Roll, rule: HitRule) -> Finite[int]:
    return result(attack).combine(result(defence), rule)


def have_unload_value(modes: Iterable[Roll]) -> bool:
    return any(mode.unload is not None for mode in modes)


def unload_chance(attack: Roll, unloads_on: int) -> Rational:
    return die(max(attack.dice)).at_most(unloads_on)


def hit_and_unload(attack: Roll, defence: Roll, rule: HitRule, unloads_on: int) -> Rational:
    """The two share the primary die, so they are not independent."""
    return shot(attack, [defence], rule, unloads_on).chance(all)


def shot(
    attack: Roll, defences: Sequence[Roll], rule: HitRule, unloads_on: int
) -> Finite[tuple[int, bool]]:
    """The hits on all the defenders together, and whether the weapon unloads."""

    @cache
    def hits_of(total: int) -> Finite[int]:
        return sum((result(one).map(partial(rule, total)) for one in defences), certain(0))

    def of_roll(rolled: tuple[int, int]) -> Finite[tuple[int, bool]]:
        primary, total = rolled
        return hits_of(total).map(lambda hits: (hits, primary <= unloads_on))

    return primary_and_result(attack).then(of_roll).reduced()


def defenders_hit(attack: Roll, defences: Sequence[Roll], rule: HitRule) -> Finite[int]:
    """Every defender rolls against the one attack roll."""

    def against(rolled: int) -> Finite[int]:
        each = (result(one).map(lambda defence: int(rule(rolled, defence) > 0)) for one in defences)
        return sum(each, certain(0))

    return result(attack).then(against)


def shots_until_dry(unload: Rational, reloads: int) -> Odds:
    """Each load lasts until a shot unloads, and that shot is still fired."""
    return engine.repeat(reloads + 1, engine.geometric(1 - unload) + 1)
