"""ARC rosters: weapons with their modes, and characters with their defence."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from diceodds.errors import DiceError, listing
from diceodds.games.arc.question import arc
from diceodds.games.arc.reading import read_roll
from diceodds.games.arc.rules import SIDES, Roll
from diceodds.questions.entries import Document, Entry, find, folded, text
from diceodds.questions.report import Report
from diceodds.questions.roster import completed, one_defender


class Gun(NamedTuple):
    modes: dict[str, Roll]
    reloads: int | None
    points: int | None
    unmodelled: list[str]


def _gun(entry: Entry) -> Gun:
    listed = entry.read("modes", lambda value: value) or []
    named = (
        listed.items()
        if isinstance(listed, dict)
        else [("", mode) for mode in (listed if isinstance(listed, list) else [listed])]
    )
    unload, modes = entry.whole("unload", 0, max(SIDES)), {}
    for name, dice in named:
        try:
            roll = read_roll(text(dice), attack=True)
        except DiceError as error:
            entry.mistake(f"modes.{name}".rstrip("."), str(error))
            continue
        modes[name or str(roll)] = roll._replace(unload=unload) if roll.unload is None else roll
    if not named:
        entry.mistake(
            "modes", 'A weapon needs its dice: modes = { semi = "d10d4:3", burst = "d12d4:5" }.'
        )
    elif entry.has("reloads") and modes and all(mode.unload is None for mode in modes.values()):
        entry.mistake(
            "reloads", "It has no effect unless a mode has an unload value, as d12d4:5 has."
        )
    return Gun(modes, entry.whole("reloads"), entry.whole("points", 1), entry.unmodelled())


class ArcRoster:
    OPTIONS: Sequence[str] = (
        "cover_die",
        "hits",
        "unload_rule",
        "suppress",
        "stun",
        "reloads",
        "turns",
        "reload_turns",
    )

    def __init__(self, document: Document) -> None:
        self.guns = {entry.name: _gun(entry) for entry in document.entries("weapon")}
        self.modes = {
            name if len(gun.modes) == 1 else f"{name} {mode}": gun._replace(modes={mode: roll})
            for name, gun in self.guns.items()
            for mode, roll in gun.modes.items()
        }
        self.characters: dict[str, tuple[Roll | None, list[str]]] = {}
        for entry in document.entries("character"):
            if not entry.has("defence"):
                entry.mistake("defence", 'A character needs one, as in defence = "d8".')
            defence = entry.read("defence", lambda dice: read_roll(text(dice), attack=False))
            self.characters[entry.name] = defence, entry.unmodelled()

    def sides(self) -> tuple[list[str], list[str]]:
        return list(self.modes), list(self.characters)

    def headline(self, options: dict[str, Any]) -> list[str]:
        return ["best-hits" if "turns" in options else "hit", "hits-per-100"]

    def answer(
        self, attacker: str, defenders: Sequence[str], options: dict[str, Any], *, in_grid: bool
    ) -> Report:
        name, gun = find(attacker, self.guns | self.modes, "weapon")
        asked = {"reloads": gun.reloads, **options}
        cover = (
            read_roll(asked.pop("cover_die"), attack=False) if "cover_die" in asked else Roll(())
        )
        if in_grid and all(mode.unload is None for mode in gun.modes.values()):
            asked |= dict.fromkeys(("unload_rule", "reloads", "reload_turns"))
        names, defences, left_out = [], [], list(gun.unmodelled)
        whole_name = folded(one_defender(defenders)) in map(folded, self.characters)
        for defender in [one_defender(defenders)] if whole_name else defenders:
            known, (defence, unmodelled) = find(defender, self.characters, "character")
            assert defence is not None
            names.append(known)
            defences.append(str(Roll(defence.dice + cover.dice, defence.modifier + cover.modifier)))
            left_out += unmodelled
        report = arc({mode: str(roll) for mode, roll in gun.modes.items()}, defences, **asked)
        title = f"ARC: {name} against {listing(names)}" + (
            f" in {cover} cover" if cover.dice else ""
        )
        report = replace(report, title=title, question=f"{report.title.removeprefix('ARC: ')}.")
        return completed(report, gun.points, "hits.mean", "hits", left_out)
