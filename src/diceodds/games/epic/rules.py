"""One shot: the roll to hit (1.9.5) and the saves against it (1.9.6)."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from diceodds.engine import D6, ONE, Finite, Rational, certain

ORDINARY, MACRO, TITAN_KILLER = range(3)  # in the order that they are resolved
TYPES = ("infantry", "vehicle", "light")
ACTIONS = {"advance": 0, "double": 1, "marshal": 1, "sustained": -1}  # added to the roll needed
ONCE: Finite[int] = certain(1)


class Hit(NamedTuple):
    """What a hit brings with it."""

    force: int = ORDINARY
    value: str = "any"  # "ap" falls on infantry, "at" on vehicles, and either on light vehicles
    ignore_cover: bool = False
    disrupt: bool = False
    lance: bool = False
    sniper: bool = False
    damage: Finite[int] = ONCE  # to a war engine


class Unit(NamedTuple):
    type: str = "infantry"
    save: int | None = None
    reinforced: bool = False
    invulnerable: bool = False
    thick_rear: bool = False
    close: int | None = None
    firefight: int | None = None
    extra_mw: int = 0
    inspiring: bool = False
    fearless: bool = False

    def can_take(self, hit: Hit) -> bool:
        return (hit.value, self.type) not in (("ap", "vehicle"), ("at", "infantry"))


class Position(NamedTuple):
    """Where the target stands."""

    cover: bool = False
    cover_save: int | None = None
    crossfire: bool = False


IN_THE_OPEN = Position()


@cache
def hits(needed: int) -> Finite[bool]:
    """Whether one shot hits. Above 6, a 6 earns a second roll: 7+ needs 4+, 8+ needs 5+."""
    if needed <= 6:
        return D6.map(lambda roll: roll >= max(needed, 2))
    return D6.combine(D6, lambda first, second: first == 6 and second >= needed - 3)


def rolled_as(needed: int) -> str:
    """The dice that make a hit, as a player says it."""
    if needed > 6:
        return "cannot hit" if needed > 9 else f"6, then {rolled_as(needed - 3)}"
    return "6" if needed == 6 else f"{max(needed, 2)}+"


def saves(unit: Unit, hit: Hit, position: Position) -> list[tuple[str, int]]:
    """The saves that a unit rolls in turn, with what each needs. One pushed to 7+ is no save."""
    worse = (position.crossfire and not unit.thick_rear) + hit.sniper
    rolls = []
    if hit.force == ORDINARY:
        cover = position.cover_save if unit.type == "infantry" and not hit.ignore_cover else None
        choices = [
            (name, save) for name, save in (("save", unit.save), ("cover save", cover)) if save
        ]
        rolls += sorted(choices, key=lambda choice: choice[1])[:1]
    if unit.reinforced and unit.save and not hit.lance and hit.force != TITAN_KILLER:
        rolls.append(("reinforced save", unit.save))
    rolls = [(name, save + worse) for name, save in rolls if save + worse <= 6]
    return [*rolls, ("invulnerable save", 6)] if unit.invulnerable else rolls


def fails(save: int) -> Rational:
    return D6.at_most(save - 1)


@cache
def unsaved(unit: Unit, hit: Hit, position: Position) -> Rational:
    """The chance that a hit gets past every save."""
    chance = ONE
    for _, save in saves(unit, hit, position):
        chance *= fails(save)
    return chance


def barrage_values(points: int) -> tuple[int, int]:
    """The AP and AT values of a barrage (1.9.8)."""
    return {1: (6, 6), 2: (5, 6)}.get(points, (4, 5))


def barrage_markers(points: int) -> int:
    return sum(points >= needed for needed in (6, 10, 13, 16))
