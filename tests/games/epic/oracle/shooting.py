"""One formation shoots at another (1.9)."""

from typing import NamedTuple

from enumeration import mapped, then, together
from games.epic.oracle.hits import (
    Hit,
    Position,
    fresh,
    gives_markers,
    joined,
    landed,
    living,
    panic,
    points_lost,
    resolve,
    rolled,
)
from games.epic.profiles import entries, strength

GROUND = {"AP", "AT", "MW", "BP"}
USABLE = {
    "infantry": ("MW", "AP"),
    "vehicle": ("MW", "AT"),
    "light": ("MW", "AP", "AT"),
    "aircraft": ("AA",),
}


class Situation(NamedTuple):
    """The options of a question, by their own names."""

    action: str = "advance"
    modifiers: int = 0
    target: str | None = None
    range: int | None = None
    cover_save: int | None = None
    crossfire: bool = False
    disrupt_saves: str = "first"
    markers: int = 0
    broken: bool = False
    under: int = 0
    centred: bool = False
    attacker_markers: int = 0


class Outcome(NamedTuple):
    hits: int
    kills: int
    markers: int
    damage: int
    broken: bool
    destroyed: bool
    critical: bool


def reaches(weapon, situation):
    if not situation.range or not weapon.range or situation.range <= weapon.range:
        return True
    indirect = situation.action == "sustained" and "Ind" in weapon.notes
    return indirect and 30 <= situation.range <= 2 * weapon.range


def able(unit, values, situation):
    return [w for w in unit.weapons if values & set(w.values) and reaches(w, situation)]


def unsuppressed(units, left, values, situation):
    firing = list(units)
    for at, unit in reversed(list(enumerate(units))):
        small_arms = unit.firefight and situation.range and situation.range <= 15
        if unit.type != "aircraft" and (able(unit, values | GROUND, situation) or small_arms):
            if unit.size > left:
                break
            left -= unit.size
            del firing[at]
    return firing


def firing_weapons(attackers, targets, situation, markers_per_unit=1):
    values = {"AA"} if targets[0].type == "aircraft" else GROUND
    left = situation.attacker_markers // markers_per_unit
    return [
        weapon._replace(
            copies=weapon.copies * count, notes=weapon.notes | (unit.abilities & {"Sniper"})
        )
        for unit, count in entries(unsuppressed(attackers, left, values, situation))
        for weapon in able(unit, values, situation)
    ]


def type_to_aim_at(unit):
    return "war-engine" if unit.capacity else unit.type


def needed(value, notes, situation):
    action = {"double": 1, "marshal": 1, "sustained": -1}.get(situation.action, 0)
    return value + situation.modifiers + action + bool(situation.cover_save and "IC" not in notes)


def direct_fire(weapons, units, situation):
    types = [type_to_aim_at(unit) for unit in units]
    aim = situation.target or max(types, key=types.count)
    marks = [unit for unit in units if type_to_aim_at(unit) == aim] + list(units)
    rolls = []
    for weapon in weapons:
        usable = [[key for key in USABLE[unit.type] if key in weapon.values] for unit in marks]
        mark, keys = next(((u, k) for u, k in zip(marks, usable, strict=True) if k), (None, []))
        if not mark:
            continue
        key = min(keys, key=weapon.values.get)
        takers = tuple(
            at
            for at, unit in enumerate(units)
            if key in USABLE[unit.type] and bool(unit.capacity) == bool(mark.capacity)
        )
        hit = Hit(weapon.notes | ({key} & {"MW"}), takers)
        roll = landed(weapon.shots, needed(weapon.values[key], hit.notes, situation), hit)
        rolls += [(key, roll)] * weapon.copies
    if "light" in types:  # so that no hit is wasted
        rolls.sort(key=lambda pair: pair[0] == ("AP" if "infantry" in types else "AT"))
    return joined(roll for _, roll in rolls)


def abilities(weapon):
    """Its notes, and those that they imply: a Titan Killer is a macro-weapon too."""
    return weapon.notes | ({"MW"} if {"TK", "TK(D3)"} & weapon.notes else set())


def barrage(weapons, units, situation):
    """Its (hits, extra markers) (1.9.8)."""
    weapons = [weapon for weapon in weapons if "BP" in weapon.values]
    under = list(range(len(units)))[: situation.under if weapons else 0]
    if situation.centred:
        centre = next(at for at in under if units[at].capacity)
        under += [centre] * ((units[centre].size + 1) // 2 - 1)

    def attack(at, points):
        notes = frozenset.intersection(*map(abilities, weapons))
        ap, at_value = {1: (6, 6), 2: (5, 6)}.get(points, (4, 5))
        value = at_value if units[at].type == "vehicle" else ap
        return landed(1, needed(value, notes, situation), Hit(notes, (at,), shell=True))

    def fired(points):
        extra = sum(points >= step for step in (6, 10, 13, 16))
        return mapped(joined(attack(at, points) for at in under), lambda hits: (hits, extra))

    each = [rolled(weapon.values["BP"]) for weapon in weapons for _ in range(weapon.copies)]
    return then(mapped(together(each), sum), fired)


def shoot(weapons, units, situation, markers_per_unit=1):
    """The Outcome of a volley from the weapons that fire."""
    flying = units[0].type == "aircraft"
    if flying:
        situation = situation._replace(action="advance", cover_save=None, crossfire=False)
    position = Position(situation.cover_save, situation.crossfire, situation.disrupt_saves)

    def breaks(markers, left):
        return not flying and markers >= markers_per_unit * strength(left)

    def outcome(toll, hits, markers):
        left = living(units, toll.state)
        engines = [(u, h) for u, h in zip(units, toll.state, strict=True) if u.capacity]
        damage = points_lost([u for u, _ in engines], [h for _, h in engines])
        now_broken = broken or breaks(markers, left)
        kills = len(units) - len(left)
        return Outcome(hits, kills, markers, damage, now_broken, not left, toll.critical)

    def aftermath(toll, hits, extra):
        dead = [unit for unit, health in zip(units, toll.state, strict=True) if not health.points]
        caught = situation.crossfire and any(gives_markers(unit, units) for unit in dead)
        placed = bool(weapons) + toll.markers + extra + caught
        markers = placed if broken else placed + situation.markers
        tolls = panic(units, toll, placed // markers_per_unit if broken else 0)
        return mapped(tolls, lambda toll: outcome(toll, hits, markers))

    def volley(roll):
        direct, (shells, extra) = roll
        tolls = resolve(units, fresh(units), shells + direct, position)
        return then(tolls, lambda toll: aftermath(toll, len(shells + direct), extra))

    broken = situation.broken or breaks(situation.markers, units)
    fire = [direct_fire(weapons, units, situation), barrage(weapons, units, situation)]
    return then(together(fire), volley)
