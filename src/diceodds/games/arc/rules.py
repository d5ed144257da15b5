"""Attack against defence, unloading, and the choice of fire mode."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from diceodds import limits
from diceodds.engine import ZERO, Finite, Rational, certain, die

SIDES = (4, 6, 8, 10, 12)
MOST_DICE = 3

HitRule = Callable[[int, int], int]  # from the attack and the defence to the hits


class Roll(NamedTuple):
    dice: tuple[int, ...]
    modifier: int = 0
    unload: int | None = None

    def __str__(self) -> str:
        modifier = f"{self.modifier:+}" if self.modifier else ""
        unload = "" if self.unload is None else f":{self.unload}"
        return "".join(f"d{sides}" for sides in self.dice) + modifier + unload


@cache
def primary_and_result(roll: Roll) -> Finite[tuple[int, int]]:
    """The largest die as it falls, and the highest die with the modifier, never below 1."""
    *others, primary = sorted(roll.dice)
    highest = certain(1)
    for sides in others:
        highest = highest.combine(die(sides), max)
    return die(primary).combine(
        highest, lambda face, other: (face, max(1, max(face, other) + roll.modifier))
    )


@cache
def result(roll: Roll) -> Finite[int]:
    return primary_and_result(roll).map(lambda both: both[1])


def by_margin(attack: int, defence: int) -> int:
    return max(0, attack - defence)


def by_ratio(attack: int, defence: int) -> int:
    return attack // defence if attack > defence else 0


def by_table(margins: Sequence[int]) -> HitRule:
    return lambda attack, defence: sum(attack - defence >= margin for margin in margins)


def hits(attack: Roll, defence: Roll, rule: HitRule) -> Finite[int]:
    return result(attack).combine(result(defence), rule)


def unloads(attack: Roll, face: int, *, below: bool) -> bool:
    return attack.unload is not None and face <= attack.unload - below


def unload_chance(attack: Roll, *, below: bool) -> Rational:
    return die(max(attack.dice)).chance(lambda face: unloads(attack, face, below=below))


def hit_and_unload(attack: Roll, defence: Roll, rule: HitRule, *, below: bool) -> Rational:
    """The two share the primary die, so they are not independent."""
    return (
        primary_and_result(attack)
        .combine(
            result(defence),
            lambda both, against: (
                rule(both[1], against) > 0 and unloads(attack, both[0], below=below)
            ),
        )
        .chance()
    )


def defenders_hit(attack: Roll, defences: Sequence[Roll], rule: HitRule) -> Finite[int]:
    """Every defender rolls against the one attack roll."""

    def against(rolled: int) -> Finite[int]:
        each = (result(one).map(lambda defence: int(rule(rolled, defence) > 0)) for one in defences)
        return sum(each, certain(0))

    return result(attack).then(against)


def shots_until_dry(unload: Rational, reloads: int) -> Any:
    """Each load lasts until a shot unloads, and that shot is still fired."""
    from diceodds.engine import geometric, repeat

    return repeat(reloads + 1, geometric(1 - unload) + 1)


class Plan(NamedTuple):
    hits: Rational  # on average, from here on
    modes: tuple[int, ...]  # the best to fire now; several if they are equally good


def best_plans(
    modes: Sequence[tuple[Rational, Rational]], turns: int, reloads: int, reload_turns: int
) -> list[list[Plan]]:
    """With a loaded weapon, for each number of turns and of reloads left.

    A mode is its mean hits and its chance to unload.
    """
    cells = turns * (reloads + 1) * len(modes)
    limits.charge(limits.Cost(cells * (80 + turns // 8), cells * (300 + turns)), "Plan fewer turns")
    plans = [[Plan(ZERO, ())] * (reloads + 1)]
    for left in range(1, turns + 1):
        row = []
        for spare in range(reloads + 1):
            loaded = plans[left - 1][spare].hits
            empty = plans[max(0, left - 1 - reload_turns)][spare - 1].hits if spare else ZERO
            worth = [mean + unload * empty + (1 - unload) * loaded for mean, unload in modes]
            best = max(worth)
            row.append(Plan(best, tuple(at for at, value in enumerate(worth) if value == best)))
        plans.append(row)
    return plans
