"""One shot: the roll to hit (1.9.5) and the saves against it (1.9.6)."""

from collections.abc import Callable, Sequence
from enum import Enum
from functools import cache
from math import prod
from typing import Any, NamedTuple, Self

from diceodds.engine import D6, Finite, Rational, certain

ORDINARY, MACRO, TITAN_KILLER = range(3)  # a hit's power, in the order of resolving them
ENGINE = "war-engine"  # as a type of target, whatever the engine's own type is
# What each action adds to the roll needed.
ACTIONS = {"advance": 0, "double": 1, "marshal": 1, "sustained": -1, "hold": 0, "overwatch": 0}
ONCE: Finite[int] = certain(1)
HIGHER_OF_TWO = D6.combine(D6, max)
# The types of unit that each kind of hit can fall on. MW and barrage hits are of the kind "ground".
_FALLS_ON = {
    "ap": ("infantry", "light"),
    "at": ("vehicle", "light"),
    "aa": ("aircraft",),
    "ground": ("infantry", "vehicle", "light"),
    "assault": ("infantry", "vehicle", "light", "aircraft"),
}


class Hit(NamedTuple):
    power: int = ORDINARY
    kind: str = "ground"
    ignore_cover: bool = False
    disrupt: bool = False
    lance: bool = False
    sniper: bool = False
    damage: Finite[int] = ONCE  # to a war engine
    at_engines: bool | None = None  # None where it is not aimed, and so falls on any unit
    passes_shields: bool = False

    def with_flags(self, has: Callable[[str], bool]) -> Self:
        """With each of its yes-or-no abilities set by the ability's name."""
        flags: dict[str, Any] = {x: has(x) for x in ("ignore_cover", "disrupt", "lance", "sniper")}
        return self._replace(**flags)


class Unit(NamedTuple):
    """A unit's profile. A save or an assault value is the roll that it needs."""

    type: str = "infantry"
    save: int | None = None
    reinforced: bool = False
    invulnerable: bool = False
    thick_rear: bool = False
    close: int | None = None
    firefight: int | None = None
    first_strike: bool = False
    inspiring: bool = False
    fearless: bool = False
    expendable: bool = False
    capacity: int | None = None  # a war engine's damage capacity
    shields: int = 0
    critical: Finite[int] | None = None  # the further points that a critical hit takes
    name: str = ""

    @property
    def size(self) -> int:
        """How many units it counts as (3.2.4, 3.3.3)."""
        return self.capacity or 1

    @property
    def type_of_target(self) -> str:
        return ENGINE if self.capacity else self.type

    def can_take(self, hit: Hit) -> bool:
        return self.type in _FALLS_ON[hit.kind] and hit.at_engines in (None, bool(self.capacity))


Groups = Sequence[tuple[int, Unit]]  # counts of like units, nearest first


def count_units(groups: Groups) -> int:
    return sum(count for count, _ in groups)


def strength(groups: Groups) -> int:
    return sum(count * unit.size for count, unit in groups)


def breaks(markers: int, strength: int, markers_per_unit: int) -> bool:
    """A formation breaks when its markers reach its strength, as they do if it is gone (1.13.2)."""
    return markers >= markers_per_unit * strength


class Position(NamedTuple):
    cover: bool = False
    cover_save: int | None = None
    crossfire: bool = False

    @property
    def is_fortified(self) -> bool:
        return self.cover_save is not None and self.cover_save <= 3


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


@cache
def lands(needed: int) -> Finite[int]:
    """The hits of one shot, as a number that can be added up."""
    return hits(needed).map(int).reduced()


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
    if unit.save and has_reinforced_save(unit, hit):
        rolls.append((Save.REINFORCED, unit.save))
    worse = suffers_crossfire(unit, position) + hit.sniper
    rolls = [(save, needed + worse) for save, needed in rolls if needed + worse <= 6]
    return [*rolls, (Save.INVULNERABLE, 6)] if unit.invulnerable else rolls


def has_reinforced_save(unit: Unit, hit: Hit) -> bool:
    """Lance denies the second roll, but the one save against an MW is a first roll (2.1.11)."""
    return unit.reinforced and (hit.power == MACRO or (hit.power == ORDINARY and not hit.lance))


def suffers_crossfire(unit: Unit, position: Position) -> bool:
    """Whether its saves are worse. They are not in fortifications (1.8.4), nor in the air."""
    is_spared = unit.thick_rear or position.is_fortified or unit.type == "aircraft"
    return position.crossfire and not is_spared


def all_fail(rolls: list[tuple[Save, int]]) -> Rational:
    """The chance that a hit gets past every one of these saves."""
    return Rational(prod(needed - 1 for _, needed in rolls), 6 ** len(rolls))


class BarrageRow(NamedTuple):
    """A row of the barrage table (1.9.8), with the extra Blast markers that it places."""

    ap: int
    at: int
    markers: int

    def value(self, unit: Unit) -> int:
        return self.at if unit.type == "vehicle" else self.ap


def barrage_row(points: int) -> BarrageRow:
    ap, at = {1: (6, 6), 2: (5, 6)}.get(points, (4, 5))
    return BarrageRow(ap, at, sum(points >= needed for needed in (6, 10, 13, 16)))
