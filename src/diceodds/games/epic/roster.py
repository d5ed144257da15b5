"""Epic rosters: units, and formations that mix them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from diceodds.errors import DiceError, listing, quoted
from diceodds.games.epic.answer import Shoot
from diceodds.games.epic.assault import AssaultSituation, fight_report
from diceodds.games.epic.fight import Fight, Side
from diceodds.games.epic.formation import Groups, size
from diceodds.games.epic.rules import TYPES, Unit
from diceodds.games.epic.shooting import ON_A_WAR_ENGINE, ShootingSituation
from diceodds.games.epic.volley import Target
from diceodds.games.epic.weapons import Weapon, read_weapon
from diceodds.inputs.text import spelling, unquoted
from diceodds.inputs.values import read_choice
from diceodds.questions.entries import Document, Entry, find, read_text
from diceodds.questions.option import OptionalChoice
from diceodds.questions.report import Report
from diceodds.questions.roster import Roster, one_defender, with_unmodelled, with_value_for_points

_ABILITIES = ("reinforced", "invulnerable", "thick-rear", "inspiring", "fearless")
_COUNT_AND_UNIT = r"(?:([0-9]{1,9})(?: *[x×*] +| *[x×*](?=[A-Z])| +))?(.+)"


class AssaultChoice(AssaultSituation):
    """The option that asks for an assault in place of shooting, and those that go with it."""

    assault: OptionalChoice = OptionalChoice("Fight an Epic assault.", ("firefight", "close"))


class EpicOptions(ShootingSituation, AssaultChoice):
    """The options of `match` for an Epic roster."""


class Force(NamedTuple):
    """A formation, or one unit alone."""

    name: str
    groups: Groups
    weapons: Counter[Weapon]  # each under its unit's name
    points: int | None
    unmodelled: list[str]
    markers_per_unit: int = 1

    def war_engine(self) -> Unit | None:
        """Only a war engine that stands alone is shot at as one."""
        _, nearest = self.groups[0]
        return nearest if nearest.capacity and size(self.groups) == 1 else None

    def __str__(self) -> str:
        return listing(f"{count}x {unit.name}" for count, unit in self.groups)


def _read_unit(entry: Entry) -> Force:
    has, unmodelled = {ability: entry.flag(ability) for ability in _ABILITIES}, []
    for written in entry.each("abilities", str):
        ability = re.sub("-(armour|save)$", "", spelling(written))
        if ability in has:
            has[ability] = True
        else:
            unmodelled.append(written)
    unit = Unit(
        entry.read("type", lambda value: read_choice(read_text(value), "It", TYPES)) or "infantry",
        entry.integer("save", 2, 6),
        close=entry.integer("close", 2, 6),
        firefight=entry.integer("firefight", 2, 6),
        extra_mw=entry.integer("extra-mw") or 0,
        name=entry.name,
        **{ability.replace("-", "_"): value for ability, value in has.items()},
    )
    weapons = entry.each("weapon", lambda line: read_weapon(line, unmodelled))
    for key, needs in (("reinforced", "save"), ("extra-mw", "close"), ("shields", "capacity")):
        if has.get(key, entry.has(key)) and not entry.has(needs):
            entry.add_mistake(key, f"It has no effect without {needs}.")
    capacity, shields = entry.integer("capacity", 1), entry.integer("shields") or 0
    groups = [(1, unit._replace(capacity=capacity, shields=shields))]
    armed = Counter(weapon._replace(line=f"{entry.name} {weapon.line}") for weapon in weapons)
    named = [f"{entry.name}: {ability}" for ability in unmodelled]
    return Force(entry.name, groups, armed, entry.integer("points", 1), named)


def _read_formation(entry: Entry, units: Mapping[str, Force]) -> Force:
    def member(line: str) -> tuple[int, Force]:
        form = re.fullmatch(_COUNT_AND_UNIT, unquoted(line))
        if not form or (form[1] and not int(form[1])):
            raise DiceError(f'Write a count and a unit, as in "6x Tactical", not {quoted(line)}.')
        return int(form[1] or 1), find(form[2], units, "unit")[1]

    if not entry.read("units", bool):
        message = 'A formation lists its units, nearest first: units = ["6x Tactical"].'
        entry.add_mistake("units", message)
    markers = entry.integer("markers-per-unit", 1) or 1
    members, points = entry.each("units", member), entry.integer("points", 1)
    groups = [(count, one.groups[0][1]) for count, one in members]
    weapons: Counter[Weapon] = Counter()
    for count, one in members:
        weapons.update({weapon: count * each for weapon, each in one.weapons.items()})
    unmodelled = entry.unmodelled() + [ability for _, one in members for ability in one.unmodelled]
    return Force(entry.name, groups, weapons, points, unmodelled, markers)


class EpicRoster(Roster):
    """A grid is of the roster's formations, or if it has none of its units."""

    OPTIONS = EpicOptions

    def __init__(self, document: Document, given: Mapping[str, object]) -> None:
        self.situation = EpicOptions.read(given)
        units = {entry.name: _read_unit(entry) for entry in document.entries("unit")}
        formations = {e.name: _read_formation(e, units) for e in document.entries("formation")}
        self.forces = formations | {name: units[name] for name in units if name not in formations}
        self.attackers = self.defenders = list(formations or units)
        self.headline = ["win" if self.situation.assault else "kills.mean", "kills-per-100"]

    def answer(self, attacker: str, defenders: Sequence[str], *, in_grid: bool) -> Report:
        _, ours = find(attacker, self.forces, "formation or unit")
        _, theirs = find(one_defender(defenders), self.forces, "formation or unit")
        if self.situation.assault:
            report = self._assault(ours, theirs, self.situation.assault)
            as_units = [*ours.groups, *theirs.groups]
        else:
            report = self._shooting(ours, theirs, in_grid=in_grid)
            as_units = [] if theirs.war_engine() else [*theirs.groups]
        unmodelled = ours.unmodelled + theirs.unmodelled
        for name in [unit.name for _, unit in as_units if unit.capacity]:
            unmodelled.append(f"{name}: its damage capacity and shields, so it is one unit here")
        return with_unmodelled(replace(report, question=f"{ours} against {theirs}."), unmodelled)

    def _assault(self, ours: Force, theirs: Force, kind: str) -> Report:
        situation, close = self.situation, kind == "close"
        situation.reject_unused_options("in an assault", *ShootingSituation.options)
        attackers = Side(ours.groups, situation.attacker_markers, close=close)
        defenders = Side(theirs.groups, situation.defender_markers, close=close)
        title = f"Epic {'close combat' if close else kind}: {ours.name} against {theirs.name}"
        units = [unit for _, unit in (*ours.groups, *theirs.groups)]
        unarmed = {unit.name: None for unit in units if not unit.assault_value(close=close)}
        notices = [f"{name} has no {kind} value, and rolls no dice." for name in unarmed]
        report = fight_report(title, Fight(attackers, defenders, situation.bonus), notices)
        return with_value_for_points(report, ours.points, "defenders-lost.mean", "kills")

    def _shooting(self, ours: Force, theirs: Force, *, in_grid: bool) -> Report:
        situation, reject = self.situation, self.situation.reject_unused_options
        reject("without --assault firefight or close", *AssaultSituation.options)
        weapons = [weapon.times(count) for weapon, count in ours.weapons.items()]
        aim, readings, notices = self._aim(theirs, in_grid=in_grid)
        target = Target(theirs.groups, True, aim, theirs.markers_per_unit)
        if engine := theirs.war_engine():
            target = Target(theirs.groups, False, aim, 1, engine.capacity, engine.shields)
        if not in_grid:
            if target.capacity:
                reject(ON_A_WAR_ENGINE, "markers")
            situation.check_against(weapons, target)
        elif any(weapon.barrage_points for weapon in weapons) and not situation.under:
            weapons = [weapon for weapon in weapons if not weapon.barrage_points]
            notices.append(f"The barrage of {ours.name} is left out: give --under to count it.")
        most = size(target.groups) if any(weapon.barrage_points for weapon in weapons) else 0
        target = situation.place(target, min(situation.under or 0, most))
        shoot = Shoot([weapons], target, situation.actions(), letter="")
        if not weapons:
            notices.append(f"{ours.name} has no weapon to fire.")
        if not in_grid:  # where it goes without saying that some weapon cannot hurt some target
            notices += shoot.notices()
        words = [f"Epic shooting: {ours.name} at {theirs.name}", *situation.in_words(target)]
        report = shoot.answer(", ".join(words), notices)
        report = replace(report, readings=[*report.readings, *readings])
        return with_value_for_points(report, None if engine else ours.points, "kills.mean", "kills")

    def _aim(self, theirs: Force, *, in_grid: bool) -> tuple[str, list[str], list[str]]:
        """The type of unit to fire at, with the readings and the notices that say so."""
        types: Counter[str] = Counter()
        for count, unit in theirs.groups:
            types[unit.type] += count
        asked, aim, notices = self.situation.target, types.most_common(1)[0][0], []
        if asked and asked in types:
            aim = asked
        elif asked:
            notices.append(f"{theirs.name} has no {asked} units, so --target changes nothing.")
        numerous = "the more numerous type" if in_grid else f"the more numerous type, {aim}"
        reading = f"A weapon with both AP and AT values fires at {aim if asked else numerous}"
        return aim, [f"{reading} (--target)."] if len(types) > 1 else [], notices
