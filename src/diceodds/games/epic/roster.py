"""Epic rosters: units, and formations that mix them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from diceodds.errors import DiceError, listing, quoted
from diceodds.games.epic import shooting
from diceodds.games.epic.answer import shooting_report
from diceodds.games.epic.assault import fight_report
from diceodds.games.epic.fight import Fight, Side
from diceodds.games.epic.rules import TYPES, Unit
from diceodds.games.epic.volley import Target
from diceodds.games.epic.weapons import Weapon, read_weapon
from diceodds.inputs import text as typed
from diceodds.inputs.text import spelling
from diceodds.inputs.values import read_choice, read_int, reject_unused_options
from diceodds.questions.entries import Document, Entry, find, text
from diceodds.questions.report import Report
from diceodds.questions.roster import completed, one_defender

_FLAGS = ("reinforced", "invulnerable", "thick-rear", "inspiring", "fearless")
_SHOOTING = (
    "modifiers",
    "cover",
    "cover_save",
    "crossfire",
    "action",
    "target",
    "markers",
    "under",
    "disrupt_saves",
)
_ASSAULT = ("bonus", "attacker_markers", "defender_markers")


class Profile(NamedTuple):
    name: str
    unit: Unit
    weapons: list[Weapon]
    capacity: int | None
    shields: int
    unmodelled: list[str]


class Force(NamedTuple):
    """A formation: counts of units, nearest first."""

    groups: list[tuple[int, Profile]]
    points: int | None
    markers_per_unit: int = 1
    unmodelled: Sequence[str] = ()

    def units(self) -> tuple[tuple[int, Unit], ...]:
        return tuple((count, profile.unit) for count, profile in self.groups)

    def left_out(self) -> list[str]:
        return [*self.unmodelled, *(x for _, profile in self.groups for x in profile.unmodelled)]

    def __str__(self) -> str:
        return listing(f"{count}x {profile.name}" for count, profile in self.groups)


def _profile(entry: Entry) -> Profile:
    flags, others = {flag: entry.flag(flag) for flag in _FLAGS}, []
    for ability in entry.each("abilities", str):
        flag = re.sub("-(armour|save)$", "", spelling(ability))
        if flag in flags:
            flags[flag] = True
        else:
            others.append(ability)
    unit = Unit(
        entry.read("type", lambda value: read_choice(text(value), "It", TYPES)) or "infantry",
        entry.whole("save", 2, 6),
        close=entry.whole("close", 2, 6),
        firefight=entry.whole("firefight", 2, 6),
        extra_mw=entry.whole("extra-mw") or 0,
        **{flag.replace("-", "_"): value for flag, value in flags.items()},
    )
    weapons = entry.each("weapon", lambda line: read_weapon(line, others))
    for key, needs in (("reinforced", "save"), ("extra-mw", "close"), ("shields", "capacity")):
        if flags.get(key, entry.has(key)) and not entry.has(needs):
            entry.mistake(key, f"It has no effect without {needs}.")
    unmodelled = [f"{entry.name}: {ability}" for ability in others]
    return Profile(
        entry.name,
        unit,
        weapons,
        entry.whole("capacity", 1),
        entry.whole("shields") or 0,
        unmodelled,
    )


class EpicRoster:
    OPTIONS: Sequence[str] = (*_SHOOTING, "assault", *_ASSAULT)

    def __init__(self, document: Document) -> None:
        self.profiles: dict[str, Profile] = {}
        alone = {}
        for entry in document.entries("unit"):
            profile = self.profiles[entry.name] = _profile(entry)
            alone[entry.name] = Force([(1, profile)], entry.whole("points", 1))
        self.formations = {
            entry.name: self._force(entry) for entry in document.entries("formation")
        }
        self.forces = {
            **self.formations,
            **{k: v for k, v in alone.items() if k not in self.formations},
        }

    def _force(self, entry: Entry) -> Force:
        def group(line: str) -> tuple[int, Profile]:
            form = re.fullmatch(
                r"(?:([0-9]{1,9})(?: *[x×*] +| *[x×*](?=[A-Z])| +))?(.+)", typed.unquoted(line)
            )
            if not form or (form[1] and not int(form[1])):
                raise DiceError(
                    f'Write a count and a unit, as in "6x Tactical", not {quoted(line)}.'
                )
            return int(form[1] or 1), find(form[2], self.profiles, "unit")[1]

        if not entry.read("units", bool):
            entry.mistake(
                "units", 'A formation lists its units, nearest first: units = ["6x Tactical"].'
            )
        markers = entry.whole("markers-per-unit", 1) or 1
        return Force(
            entry.each("units", group), entry.whole("points", 1), markers, entry.unmodelled()
        )

    def sides(self) -> tuple[list[str], list[str]]:
        return (list(self.formations or self.profiles),) * 2

    def headline(self, options: dict[str, Any]) -> list[str]:
        return ["win" if "assault" in options else "kills.mean", "kills-per-100"]

    def answer(
        self, attacker: str, defenders: Sequence[str], options: dict[str, Any], *, in_grid: bool
    ) -> Report:
        (first, ours), (second, theirs) = (
            find(name, self.forces, "formation or unit")
            for name in (attacker, one_defender(defenders))
        )
        left_out = [*ours.left_out(), *theirs.left_out()]
        if "assault" in options:
            reject_unused_options("in an assault", **{key: options.get(key) for key in _SHOOTING})
            report, scored = _assault(first, ours, second, theirs, options), "defenders-lost.mean"
            engines = [*ours.groups, *theirs.groups]
        else:
            reject_unused_options(
                "without --assault firefight or close",
                **{key: options.get(key) for key in _ASSAULT},
            )
            report, scored = _shooting(first, ours, second, theirs, options, in_grid), "kills.mean"
            engines = [] if "damage" in report.names() else theirs.groups
        left_out += [
            f"{profile.name}: its damage capacity and shields, so it is one unit here"
            for _, profile in engines
            if profile.capacity
        ]
        report = replace(report, question=f"{ours} against {theirs}.")
        return completed(report, ours.points, scored, "kills", left_out)


def _assault(
    first: str, ours: Force, second: str, theirs: Force, options: dict[str, Any]
) -> Report:
    kind = read_choice(options["assault"], "--assault", ("firefight", "close"))
    attackers, defenders = (
        Side(
            force.units(),
            read_int(options.get(f"{who}_markers", 0), f"--{who}-markers"),
            close=kind == "close",
        )
        for who, force in (("attacker", ours), ("defender", theirs))
    )
    fight = Fight(attackers, defenders, read_int(options.get("bonus", 0), "--bonus", None))
    report = fight_report(
        f"Epic {'close combat' if kind == 'close' else kind}: {first} against {second}", fight
    )
    idle = [
        p.name for force in (ours, theirs) for _, p in force.groups if not getattr(p.unit, kind)
    ]
    return replace(
        report,
        notices=[f"{name} has no {kind} value, and rolls no dice." for name in dict.fromkeys(idle)],
    )


def _weapons(force: Force) -> list[Weapon]:
    """Every weapon of a formation, with those of like units together."""
    counts: Counter[tuple[str, Weapon]] = Counter()
    for count, profile in force.groups:
        for weapon in profile.weapons:
            counts[profile.name, weapon] += count
    return [
        weapon._replace(
            line=f"{name} {weapon.line}",
            shots=weapon.shots if weapon.points else weapon.shots.total(count),
            points=weapon.points * count,
        )
        for (name, weapon), count in counts.items()
    ]


def _shooting(
    first: str, ours: Force, second: str, theirs: Force, options: dict[str, Any], in_grid: bool
) -> Report:
    types: Counter[str] = Counter()
    for count, unit in theirs.units():
        types[unit.type] += count
    aim = read_choice(options.get("target") or types.most_common(1)[0][0], "--target", TYPES)
    notices = [] if aim in types else [f"{second} has no {aim} units, so --target changes nothing."]
    aim = aim if aim in types else types.most_common(1)[0][0]
    engine = theirs.groups[0][1] if types.total() == 1 and theirs.groups[0][1].capacity else None
    if engine and not in_grid:
        reject_unused_options(
            "on a war engine, whose answer is its damage", markers=options.get("markers")
        )
    target = Target(
        theirs.units(),
        engine is None,
        aim,
        shooting.read_position(
            options.get("cover", False), options.get("cover_save"), options.get("crossfire", False)
        ),
        read_int(options.get("markers", 0), "--markers"),
        theirs.markers_per_unit,
        engine.capacity if engine else None,
        engine.shields if engine else 0,
    )
    weapons, under, order = _weapons(ours), options.get("under"), options.get("disrupt_saves")
    barrage = any(weapon.points for weapon in weapons)
    if in_grid:
        if barrage and under is None:
            weapons = [weapon for weapon in weapons if not weapon.points]
            notices.append(f"The barrage of {first} is left out: give --under to count it.")
        under = min(read_int(under, "--under", 1), types.total()) if barrage and under else None
        order = order if any(weapon.hit.disrupt for weapon in weapons) else None
    target = shooting.with_barrage(target, weapons, under, order)
    actions = shooting.read_actions(options.get("action", ()))
    modifier = read_int(options.get("modifiers", 0), "--modifiers", None)
    title = ", ".join(
        [f"Epic shooting: {first} at {second}", *shooting.situation(target, actions, modifier)]
    )
    if not weapons:
        notices.append(f"{first} has no weapon to fire.")
    report = shooting_report(title, [weapons], target, actions, modifier, notices)
    readings = list(report.readings)
    if len(types) > 1:
        named = (
            aim if "target" in options else "the more numerous type" + f", {aim}" * (not in_grid)
        )
        readings.append(f"A weapon with both AP and AT values fires at {named} (--target).")
    # Across a grid, that some weapon has no value against some target goes without saying.
    kept = [notice for notice in report.notices if not in_grid or notice in notices]
    return replace(report, readings=readings, notices=kept)
