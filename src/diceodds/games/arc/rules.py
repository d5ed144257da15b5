"""Attack against defence, unloading, and the choice of fire mode."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple, Self

from diceodds import engine, limits
from diceodds.engine import ZERO, Finite, Odds, Rational, certain, die, joint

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
    return lambda attack, defence: sum(attack - defence >= needed for needed in margins)


def hits(attack: Roll, defence: Roll, rule: HitRule) -> Finite[int]:
    return result(attack).combine(result(defence), rule)


def have_unload_value(modes: Iterable[Roll]) -> bool:
    return any(mode.unload is not None for mode in modes)


def unload_chance(attack: Roll, unloads_on: int) -> Rational:
    return die(max(attack.dice)).at_most(unloads_on)


def hit_and_unload(attack: Roll, defence: Roll, rule: HitRule, unloads_on: int) -> Rational:
    """The two share the primary die, so they are not independent."""

    def both(rolled: tuple[int, int], against: int) -> bool:
        primary, total = rolled
        return rule(total, against) > 0 and primary <= unloads_on

    return primary_and_result(attack).combine(result(defence), both).chance()


def defenders_hit(attack: Roll, defences: Sequence[Roll], rule: HitRule) -> Finite[int]:
    """Every defender rolls against the one attack roll."""

    def against(rolled: int) -> Finite[int]:
        each = (result(one).map(lambda defence: int(rule(rolled, defence) > 0)) for one in defences)
        return sum(each, certain(0))

    return result(attack).then(against)


def shots_until_dry(unload: Rational, reloads: int) -> Odds:
    """Each load lasts until a shot unloads, and that shot is still fired."""
    return engine.repeat(reloads + 1, engine.geometric(1 - unload) + 1)


class Plan(NamedTuple):
    """The best that a loaded weapon can do."""

    hits: Rational  # on average, from here on
    modes: list[str]  # the best to fire now; several if they are equally good


def best_plans(
    modes: Mapping[str, tuple[Rational, Rational]], turns: int, reloads: int, reload_turns: int
) -> list[list[Plan]]:
    """The Plan for each number of turns left, and within that of reloads left.

    A mode is its mean hits and its chance to unload.
    """
    reloads = min(reloads, turns)  # there is no time to use more
    choices = turns * (reloads + 1) * len(modes)
    cost = limits.Cost(choices * (80 + turns // 8), choices * (300 + turns))  # fractions lengthen
    limits.charge(cost, "Plan fewer turns")
    plans = [[Plan(ZERO, [])] * (reloads + 1)]
    for left in range(1, turns + 1):
        row = []
        for spare in range(reloads + 1):
            loaded = plans[left - 1][spare].hits
            empty = plans[max(0, left - 1 - reload_turns)][spare - 1].hits if spare else ZERO
            lost = loaded - empty  # by unloading now
            worth = {name: mean + loaded - unload * lost for name, (mean, unload) in modes.items()}
            best = max(worth.values())
            row.append(Plan(best, [name for name in modes if worth[name] == best]))
        plans.append(row)
    return plans
