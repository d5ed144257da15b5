"""The shooting question: what does this volley do to that target?"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from diceodds.engine import certain
from diceodds.errors import DiceError, counted, listing, quoted
from diceodds.games.epic.answer import shooting_report
from diceodds.games.epic.rules import ACTIONS, TYPES, Position, Unit
from diceodds.games.epic.volley import Target
from diceodds.games.epic.weapons import Weapon, read_weapon
from diceodds.inputs.values import (
    IntLike,
    optional,
    read_choice,
    read_int,
    read_letter,
    read_list,
    reject_unused_options,
)
from diceodds.questions.report import Report, question


@question
def epic(
    *,
    hit: IntLike | None = None,
    shots: IntLike | None = None,
    weapon: str | Iterable[str] = (),
    target: str | None = None,
    modifiers: IntLike = 0,
    action: str | Iterable[str] = (),
    cover: bool = False,
    cover_save: IntLike | None = None,
    crossfire: bool = False,
    save: IntLike | None = None,
    reinforced: bool = False,
    invulnerable: bool = False,
    thick_rear: bool = False,
    units: IntLike | None = None,
    markers: IntLike | None = None,
    markers_per_unit: IntLike | None = None,
    capacity: IntLike | None = None,
    shields: IntLike | None = None,
    under: IntLike | None = None,
    disrupt_saves: str | None = None,
) -> Report:
    """Epic shooting. With no `hit` and no `weapon`, there is a row for each value from 2+ to 6+."""
    lines = [weapon] if isinstance(weapon, str) else list(weapon)
    if lines:
        reject_unused_options(
            "beside --weapon: put it in the stat line, as in '4x AP5+'", hit=hit, shots=shots
        )
    if capacity is None:
        reject_unused_options("without --capacity, a war engine's damage capacity", shields=shields)
    else:
        engine = "on a war engine, whose answer is its damage"
        reject_unused_options(engine, units=units, markers=markers, disrupt_saves=disrupt_saves)
    if units is None:
        reject_unused_options("without --units", markers_per_unit=markers_per_unit)
    if save is None:
        reject_unused_options(
            "without an armour save to roll again: add --save 4", reinforced=reinforced
        )
    default = "infantry" if capacity is None else "vehicle"
    kind = read_choice(target or default, "--target", TYPES)
    unit = Unit(kind, optional(save, "--save", 2, 6), reinforced, invulnerable, thick_rear)
    aimed_at = Target(
        ((optional(units, "--units", 1) or 1, unit),),
        units is not None,
        kind,
        read_position(cover, cover_save, crossfire),
        optional(markers, "--markers") or 0,
        optional(markers_per_unit, "--markers-per-unit", 1) or 1,
        optional(capacity, "--capacity", 1),
        optional(shields, "--shields") or 0,
    )
    if cover_save is not None and kind != "infantry":
        raise DiceError(
            "Only infantry take a --cover-save. For the harder shot alone, use --cover."
        )
    notices = []
    if target is not None and not lines:
        notices.append("--target picks a value from a --weapon line, and there is none here.")
    if thick_rear and not crossfire:
        notices.append("--thick-rear matters only in a --crossfire.")
    letter = read_letter(shots)
    if letter:
        reject_unused_options("on the formulas, which are for hits and kills", markers=markers)
    if letter and (units is not None or capacity is not None):
        raise DiceError(
            "There is no formula once hits are spread over --units or a war engine. Give a "
            "range, such as --shots 1..12, in place of the letter."
        )
    volleys = (
        [[read_weapon(line) for line in lines]] if lines else _plain(hit, 1 if letter else shots)
    )
    aimed_at = with_barrage(aimed_at, volleys[0], under, disrupt_saves)
    firing = listing(w.line for w in volleys[0]) if lines else _dice_in_words(volleys, letter)
    modifier = read_int(modifiers, "--modifiers", None)
    actions = read_actions(action)
    about = [
        firing,
        *situation(aimed_at, actions, modifier),
        *_target_in_words(aimed_at, bool(lines)),
    ]
    title = f"Epic shooting: {', '.join(filter(None, about))}"
    by_shot = shots is None and markers is None and not lines
    return shooting_report(
        title, volleys, aimed_at, actions, modifier, notices, letter=letter, by_shot=by_shot
    )


def _plain(hit: IntLike | None, shots: IntLike | None) -> list[list[Weapon]]:
    dice = certain(read_int(1 if shots is None else shots, "--shots"))
    like = "--hit 5, and --modifiers for a roll above 6"
    values = range(2, 7) if hit is None else [read_int(hit, "--hit", 2, 6, like=like)]
    return [[Weapon(f"{value}+", dice, value, value)] for value in values]


def _dice_in_words(volleys: Sequence[Sequence[Weapon]], letter: str | None) -> str:
    weapon = volleys[0][0]
    dice = counted(letter or weapon.shots.span()[0], "shot")
    if len(volleys) > 1:
        return "" if dice == "1 shot" else dice
    return f"{dice} at {weapon.line}"


def read_position(cover: bool, cover_save: IntLike | None, crossfire: bool) -> Position:
    save = optional(cover_save, "--cover-save", 2, 6)
    return Position(cover or save is not None, save, crossfire)


def read_actions(action: str | Iterable[str]) -> list[str]:
    words = (word for word in read_list(action) if word.lower() != "fire")  # "sustained fire"
    names = [read_choice(word, "--action", list(ACTIONS)) for word in words]
    return list(dict.fromkeys(names)) or ["advance"]


def with_barrage(
    target: Target, weapons: Sequence[Weapon], under: IntLike | None, disrupt_saves: str | None
) -> Target:
    """The target with the options that only some weapons call for, checked against the weapons."""
    if not any(weapon.hit.disrupt for weapon in weapons):
        reject_unused_options("without a Disrupt weapon", disrupt_saves=disrupt_saves)
    first = read_choice(disrupt_saves or "first", "--disrupt-saves", ("first", "last")) == "first"
    barrage = next((weapon for weapon in weapons if weapon.points), None)
    if barrage is None:
        reject_unused_options("without a barrage, such as --weapon 3BP", under=under)
        return target._replace(disrupt_first=first)
    if under is None:
        raise DiceError(
            f"The barrage {quoted(barrage.line)} needs the number of units beneath its "
            "templates. Try --under 3."
        )
    most = sum(count for count, _ in target.groups) if target.counted or target.capacity else None
    return target._replace(under=read_int(under, "--under", 1, most), disrupt_first=first)


def situation(target: Target, actions: Sequence[str], modifier: int) -> Iterator[str]:
    """What changes the roll, in words that leave no doubt of the sign."""
    if len(actions) == 1 and actions != ["advance"]:
        change = "1 added to" if ACTIONS[actions[0]] > 0 else "1 taken from"
        yield f"{actions[0]} ({change} the roll needed)"
    if modifier:
        yield f"{abs(modifier)} {'added to' if modifier > 0 else 'taken from'} the roll needed"
    if target.position.cover:
        save = target.position.cover_save
        yield f"in cover{f' with a {save}+ cover save' if save else ''}"
    if target.position.crossfire:
        yield "in a crossfire"
    if target.under:
        yield f"{target.under} under the templates"
    if target.markers:
        yield f"{counted(target.markers, 'Blast marker')} already"


def _target_in_words(target: Target, typed_weapons: bool) -> Iterator[str]:
    count, unit = target.groups[0]
    kind = {"light": "light vehicle"}.get(unit.type, unit.type) + " " if typed_weapons else ""
    who = f"{kind}target"
    if target.capacity:
        shields = f" and {counted(target.shields, 'shield')}" if target.shields else ""
        who = f"{kind}war engine of capacity {target.capacity}{shields}"
    elif target.counted:
        who = f"formation of {counted(count, f'{kind}unit')}"
    yield f"{who} saves on {unit.save}+" if unit.save else f"{who} has no armour save"
    abilities = {
        "reinforced": unit.reinforced,
        "invulnerable": unit.invulnerable,
        "thick rear": unit.thick_rear,
    }
    yield from (name for name, has in abilities.items() if has)
    if target.markers_per_unit > 1:
        yield f"breaks at {target.markers_per_unit} markers a unit"
