"""Weapons as army lists print them: [count] [name] [range] firepower [notes]."""

import re

from diceodds.errors import DiceError, quoted
from diceodds.games.epic.firepower import (
    FIREPOWER,
    FORMS,
    HIT_NOTE,
    TIMES,
    read_firepower,
    read_multiplier,
)
from diceodds.games.epic.weapons import Weapon
from diceodds.inputs.text import unquoted

_LONGEST = 500  # characters
_RANGE = (
    r"\(?(?<![0-9])(?P<cm>[0-9]{1,9}) ?cm\b\)?"
    r"|\(?\b(?:base contact|bc)\b\)?|\bn/a\b|\bunlimited\b|(?<!\S)-+(?!\S)"
)
_A_CHOICE = r"(?i)(?:^|\bx ?)([0-9]+) ?(?:-|to|or) ?([0-9]+)(?![0-9]| ?[cm]m\b)"  # `2-3x`, `x2-3`


def read_weapon(typed: str, unknown: list[str] | None = None) -> Weapon:
    """An unknown note is refused, unless there is a list in which to name it."""
    text = " ".join(unquoted(typed).replace("×", "x").replace("\u00ad", "").split())
    text = re.sub(r"(?i)^[0-9,]+(?= ?x)", lambda count: count[0].replace(",", ""), text)
    head, reach, rest = _split(text)
    count, name = _count_and_name(head)
    if not reach and re.fullmatch(rf"(?i)(?:{HIT_NOTE}[ ,]*)+", name):  # as in `MW 3BP`
        rest = re.sub(rf"(?i)^(?:{TIMES} ?)?", lambda times: f"{times[0]}{name} ", rest)
    line = f"{count} {rest}".strip()
    weapon = read_firepower(rest, line, unknown)._replace(range=int(reach) if reach else None)
    weapon = weapon.times(read_multiplier(count, "A count")) if count else weapon
    if weapon.barrage_points and not weapon.barrage_points.span()[0]:
        raise DiceError(f"{quoted(line)} can have no barrage points. {FORMS}")
    return weapon


def _split(text: str) -> tuple[str, str | None, str]:
    """The count with the name, any range in centimetres, and the firepower with the notes."""
    if len(text) > _LONGEST:
        raise DiceError(f"{quoted(text)} is too long for one weapon. {FORMS}")
    if choice := re.search(_A_CHOICE, text):
        problem = f"{quoted(text)} offers a choice of {choice[1]} to {choice[2]} weapons"
        raise DiceError(f"{problem}. Give the one number that the unit has, as in {choice[2]}x.")
    if found := re.search(rf"(?i)(?:{_RANGE})[ ,]*(?={FIREPOWER}|{HIT_NOTE}\b)", text):
        head, reach, rest = text[: found.start()], found["cm"], text[found.end() :]
    elif found := re.search(rf"(?i)(?:(?<![\w(+-])|(?<=mw)){FIREPOWER}", text):
        head, reach, rest = text[: found.start()], None, text[found.start() :]
    else:
        raise DiceError(f"Cannot read the stat line {quoted(text)}. {FORMS}")
    if re.search(r"(?i)\b(?:ap|at|aa|mw) ?[0-9]\+|[0-9] ?(?:cm|bp)\b", head):
        problem = f"{quoted(text)} has more than one range or firepower, or words between the two"
        raise DiceError(f"{problem}. Give each weapon its own line.")
    return head.strip(" ,"), reach, re.sub(r" -+$", "", rest)


def _count_and_name(head: str) -> tuple[str, str]:
    """`2x Gun`, `2 Guns` and `Gun x2` have a count, but `Twin Gun` and `105 mm Gun` have none."""
    before = re.match(rf"(?i){TIMES}|([0-9]{{1,9}})(?= |$)(?! mm\b)", head)
    name = head[before.end() :] if before else head
    after = re.search(r"(?i)(?:^| )\(?x ?([0-9]{1,9})\)?$", name)
    if before and after:
        raise DiceError(f"{quoted(head)} has two counts. Give one, as in '2x Gun'.")
    if after:
        return f"{after[1]}x", name[: after.start()].strip()
    if before:
        return f"{before[1]}x" if before[1] else before[0], name.strip()
    return "", name
