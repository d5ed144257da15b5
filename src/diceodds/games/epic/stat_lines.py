"""Weapons as army lists print them: [count] [name] [range] firepower [notes]."""

import re

from diceodds.engine import Rational
from diceodds.errors import DiceError, quoted
from diceodds.games.epic.firepower import (
    FIREPOWER,
    FORMS,
    HIT_NOTE,
    ROLL,
    TIMES,
    read_firepower,
    read_multiplier,
)
from diceodds.games.epic.weapons import Weapon
from diceodds.inputs.text import unquoted

_LONGEST = 500  # characters
_RANGE = (
    r"\(?(?<![0-9.])[0-9]{1,9}(?:\.[0-9]{1,9})? ?cm\b\)?"
    r"|\(?\b(?:base contact|bc)\b\)?|\bn/a\b|\bunlimited\b|(?<!\S)-+(?!\S)"
)
# As in `2-3x Gun`, `Gun x2-3` and `Up to 3 Guns`.
_A_CHOICE = r"(?i)(?:(?:^|\bx ?)[0-9]+ ?(?:-|to|or)|^up to) ?([0-9]+)(?![0-9]| ?[cm]m\b)"
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNT = re.compile(
    rf"(?i)^{TIMES}|(?<= ){TIMES}(?= )|^(?P<bare>{ROLL}|{'|'.join(_NUMBERS)})(?= |$)(?! mm\b)"
    r"|(?:^| )(?:\(?x ?|\((?=[0-9]+\)))(?P<after>[0-9]{1,9})\)?$"
)
_NEXT_MODE = re.compile(
    rf"(?i)(?:^|[ ,]+)(and|or)[ ,]+(?=(?:(?:{_RANGE})[ ,]*)?{FIREPOWER})"
    r"|(?<=[0-9]\+)[ ,/]+(?=small arms|assault weapon)"
)


def read_weapons(typed: str, unknown: list[str] | None = None) -> list[Weapon]:
    """A line is one weapon, unless `and` joins a second range and firepower to it.

    An unknown note, or a mode after `or`, is refused, unless there is a list in which to name it.
    """
    text = " ".join(unquoted(typed).replace("×", "x").replace("\u00ad", "").split())
    if len(text) > _LONGEST:
        raise DiceError(f"{quoted(text)} is too long for one weapon. {FORMS}")
    text = re.sub(r"(?i)^[0-9,]+(?= ?x)", lambda count: count[0].replace(",", ""), text)
    first, *rest = _NEXT_MODE.split(text)
    modes = [((word or "and").lower(), x) for word, x in zip(rest[::2], rest[1::2], strict=True)]
    if first or not modes:  # else the line is a later row of a weapon, which starts with that word
        modes.insert(0, ("and", first))
    weapons, count = [], ""
    for word, mode in modes:
        if word != "or":
            weapon, count = _read_one(mode, count, unknown)
            weapons.append(weapon)
        elif unknown is None:
            raise DiceError(f"{quoted(text)} offers a choice of modes. Give the one that it fires.")
        else:
            unknown.append(f"the other mode, {mode}")
    return weapons


def _read_one(text: str, count: str, unknown: list[str] | None) -> tuple[Weapon, str]:
    """The weapon and its count, which is the one given if it has none of its own."""
    head, reach, rest = _split(text)
    own_count, name = _count_and_name(head)
    count = own_count or count
    if not reach and re.fullmatch(rf"(?i)(?:{HIT_NOTE}[ ,]*)+", name):  # as in `MW 3BP`
        rest = re.sub(rf"(?i)^(?:{TIMES} ?)?", lambda times: f"{times[0]}{name} ", rest)
    line = f"{count} {rest}".strip()
    weapon = read_firepower(rest, line, unknown)
    if centimetres := re.search(r"[0-9.]+", reach):
        weapon = weapon._replace(range=Rational.from_decimal(centimetres[0]))
    weapon = weapon.times(read_multiplier(count, "A count")) if count else weapon
    if weapon.barrage_points and not weapon.barrage_points.span()[0]:
        raise DiceError(f"{quoted(line)} can have no barrage points. {FORMS}")
    return weapon, count


def _split(text: str) -> tuple[str, str, str]:
    """The count with the name, any range, and the firepower with the notes."""
    if choice := re.search(_A_CHOICE, text):
        problem = f"{quoted(text)} offers a choice of how many weapons"
        raise DiceError(f"{problem}. Give the one number that the unit has, as in {choice[1]}x.")
    if found := re.search(rf"(?i)(?:{_RANGE})[ ,]*(?={FIREPOWER}|{HIT_NOTE}\b)", text):
        head, reach, rest = text[: found.start()], found[0], text[found.end() :]
    elif found := re.search(rf"(?i)(?:(?<![\w(+-])|(?<=mw)){FIREPOWER}", text):
        head, reach, rest = text[: found.start()], "", text[found.start() :]
    else:
        raise DiceError(f"Cannot read the stat line {quoted(text)}. {FORMS}")
    if re.search(r"(?i)\b(?:ap|at|aa|mw) ?[0-9]\+|[0-9] ?(?:cm|bp)\b", head):
        problem = f"{quoted(text)} has more than one range or firepower, or words between the two"
        raise DiceError(f"{problem}. Give each weapon its own line.")
    return head.strip(" ,"), reach, re.sub(r" -+$", "", rest)


def _count_and_name(head: str) -> tuple[str, str]:
    """`2x Gun`, `2 Guns` and `Gun x2` have a count, but `Twin Gun` and `105 mm Gun` have none."""
    counts = list(_COUNT.finditer(head))
    if not counts:
        return "", head
    if len(counts) > 1:
        raise DiceError(f"{quoted(head)} has two counts. Give one, as in '2x Gun'.")
    (found,) = counts
    number = (found["bare"] or found["after"] or "").lower()
    number = str(_NUMBERS.index(number) + 1) if number in _NUMBERS else number.upper()
    return f"{number}x" if number else found[0], head.replace(found[0], "", 1).strip()
