"""One shot: the roll to hit (1.9.5) and the saves against it (1.9.6)."""

from enum import Enum
from functools import cache
from math import prod
from typing import NamedTuple

from diceodds.engine import D6, Finite, Rational, certain

ORDINARY, MACRO, TITAN_KILLER = range(3)  # a hit's power, in the order of resolving them
TYPES = ("infantry", "vehicle", "light")
ACTIONS = {"advance": 0, "double": 1, "marshal": 1, "sustained": -1}  # added to the roll needed
ONCE: Finite[int] = certain(1)


class Hit(NamedTuple):
    power: int = ORDINARY
    kind: str = "any"  # "ap" falls on infantry, "at" on vehicles, and either on light vehicles
    ignore_cover: bool = False
    disrupt: bool = False
    lance: bool = False
    sniper: bool = False
    damage: Finite[int] = ONCE  # to a war engine


class Unit(NamedTuple):
    """A unit's profile. A save or an assault value is the roll that it needs."""

    type: str = "infantry"
    save: int | None = None
    reinforced: bool = False
    invulnerable: bool = False
    thick_rear: bool = False
    close: int | None = None
    firefight: int | None = None
    extra_mw: int = 0  # extra macro-weapon attacks in close combat
    inspiring: bool = False
    fearless: bool = False
    capacity: int | None = None  # a war engine's damage capacity
    shields: int = 0
    name: str = ""

    def can_take(self, hit: Hit) -> bool:
        return (hit.kind, self.type) not in (("ap", "vehicle"), ("at", "infantry"))

    def assault_value(self, *, close: bool) -> int | None:
        return self.close if close else self.firefight


class Position(NamedTuple):
    cover: bool = False
    cover_save: int | None = None
    crossfire: bool = False


class Save(Enum):
    """The kinds of save, with the words for them."""

    ARMOUR = "save"
    COVER = "cover save"
    REINFORCED = "reinforced save"
    INVULNERABLE = "invulnerable save"


@cache
def hits(needed: int) -> Finite[bool]:
    """Whether one shot hits. Above 6, a 6 earns a second roll: 7+ needs 4+, 8+ needs 5+."""
    if needed <= 6:
        return D6.map(lambda roll: roll >= max(needed, 2))
    return D6.combine(D6, lambda first, second: first == 6 and second >= needed - 3)


def rolled_as(needed: int) -> str:
    """The dice that make a hit, as a player says it."""
    if needed > 9:
        return "cannot hit"
    if needed > 6:
        return f"6, then {rolled_as(needed - 3)}"
    return "6" if needed == 6 else f"{max(needed, 2)}+"


def saves(unit: Unit, hit: Hit, position: Position) -> list[tuple[Save, int]]:
    """The saves that a unit rolls in turn, with what each needs. One pushed to 7+ is no save."""
    rolls = []
    if hit.power == ORDINARY:
        cover = position.cover_save if unit.type == "infantry" and not hit.ignore_cover else None
        if cover and (not unit.save or cover < unit.save):
            rolls.append((Save.COVER, cover))
        elif unit.save:
            rolls.append((Save.ARMOUR, unit.save))
    if unit.reinforced and unit.save and not hit.lance and hit.power != TITAN_KILLER:
        rolls.append((Save.REINFORCED, unit.save))
    worse = (position.crossfire and not unit.thick_rear) + hit.sniper
    rolls = [(save, needed + worse) for save, needed in rolls if needed + worse <= 6]
    return [*rolls, (Save.INVULNERABLE, 6)] if unit.invulnerable else rolls


def all_fail(rolls: list[tuple[Save, int]]) -> Rational:
    """The chance that a hit gets past every one of these saves."""
    return Rational(prod(needed - 1 for _, needed in rolls), 6 ** len(rolls))


def barrage_values(points: int) -> tuple[int, int]:
    """The AP and AT values of a barrage (1.9.8)."""
    return {1: (6, 6), 2: (5, 6)}.get(points, (4, 5))


def barrage_markers(points: int) -> int:
    """The extra Blast markers that a large barrage places."""
    return sum(points >= needed for needed in (6, 10, 13, 16))
