"""The words of a unit's profile, as army lists print them: its type, abilities and criticals."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from diceodds.engine import Finite, certain
from diceodds.errors import DiceError, did_you_mean, listing, quoted
from diceodds.games.epic.rules import ENGINE
from diceodds.inputs.text import plain_text, spelling, unquoted
from diceodds.inputs.values import read_small_roll

TARGET_TYPES = ("infantry", "vehicle", "light", ENGINE, "aircraft")
_TYPES = {
    "infantry": "inf infantry",
    "vehicle": "av vehicle armoured-vehicle",
    "light": "lv light light-vehicle",
    ENGINE: "we war-engine",
    "aircraft": "ac aircraft",
    "character": "ch character",
    "spacecraft": "sc spacecraft",
}
NOT_ON_THE_TABLE = ("character", "spacecraft")  # as units of their own
DESTROYED = certain(10**9)  # as the further points of a critical hit, this is all that are left


class UnitType(NamedTuple):
    name: str
    is_engine: bool = False  # whether it says that the unit is a war engine

    @property
    def as_target(self) -> str:
        return ENGINE if self == ("vehicle", True) else self.name


def read_type(text: str, subject: str) -> UnitType:
    """`WE` is a vehicle with a capacity, and `AC/WE` an aircraft with one."""
    words = re.sub(
        r"[-, ]*\(?\b(?:fighter[ /-]bomber|fighter|bomber)\)?", "", unquoted(text).lower()
    )
    spelt = [spelling(word) for word in words.split("/")]
    names = {name for name, forms in _TYPES.items() for word in spelt if word in forms.split()}
    is_flown = words != unquoted(text).lower()
    if len(names) == len(spelt) and (not is_flown or "aircraft" in names):
        if names == {ENGINE, "aircraft"}:
            return UnitType("aircraft", is_engine=True)
        if len(names) == 1:
            return UnitType("vehicle", is_engine=True) if ENGINE in names else UnitType(min(names))
    known = f"{listing(TARGET_TYPES, 'or')} (INF, AV, LV, WE, AC or AC/WE)"
    raise DiceError(f"{subject} takes {known}, not {quoted(text)}.{did_you_mean(text, _TYPES)}")


def is_blank(value: object) -> bool:
    """Whether a list prints this in place of a value."""
    return isinstance(value, str) and bool(re.fullmatch(r"(?i)-+|n/?a|none", unquoted(value)))


def read_critical(value: object, subject: str) -> Finite[int]:
    """The further points that a critical hit takes."""
    text = unquoted(str(value)).lower()
    try:
        return DESTROYED if text == "destroyed" else read_small_roll(text, subject)
    except DiceError:
        forms = "destroyed, or the further points that are lost, such as 1 or D3"
        raise DiceError(f"{subject} takes {forms}, not {quoted(value)}.") from None


_NUMBER = r":?-?\(?(?P<after>[0-9]{1,9})\)?"
# The abilities that are modelled, by the key or the Unit's field that each sets.
_ABILITIES = {
    "reinforced": "reinforced(-armour)?|ra",
    "invulnerable": r"(6\+-)?invulnerable(-saves?)?(-?\(?6\+\)?)?",
    "thick-rear": "thick-rear(-armour)?|tra",
    "inspiring": "inspiring",
    "fearless": "fearless",
    "first-strike": "first-strike|fs",
    "sniper": "sniper",
    "expendable": "expendable",
    "know-no-fear": "(and-)?they-shall-know-no-fear|a?tsknf",
    "capacity": "(damage-capacity|dc)" + _NUMBER,
    "shields": r"(?P<before>[0-9]{1,9})x?-void-shields?|void-shields?" + _NUMBER,
}
_IN_OTHER_WORDS = "reinforc|invuln|thick-rear|inspiring|fearless|first-strike|expendable|capacity"
# Words that are not modelled although they would change the odds. For each: whether it is those
# of the unit's own attacks or of attacks on it, and what to do about it.
_CHANGE_THE_ODDS = {
    "critical-hit": ("defence", "the key critical can say what it does"),
    "void-shield|power-field": ("defence", "the key shields can count them"),
    "holo-?field|shadow-?field|(ion|knight)-shield|deflector|living-metal": ("defence", ""),
    "know-no-fear": ("defence", "give the formation markers-per-unit = 2"),
    "no-damage-capacity": ("defence", "give its capacity"),
    _IN_OTHER_WORDS: ("defence", "give each ability by its plain name, on the unit"),
    "the-other-mode": ("attack", "only the first mode fires"),
    "in-every|every-other|either|not-both|armed-with": ("attack", "make a unit for each armament"),
}
_MOST_WORDS = 5  # in the name of an ability


class Omission(NamedTuple):
    """Something that a roster says, and that the odds leave out."""

    words: str
    changes: str = ""  # "attack" or "defence", if it would change the odds of that
    advice: str = ""

    def __str__(self) -> str:
        if not self.changes:
            return self.words
        return f"{self.words} (it would change the odds{f'; {self.advice}' if self.advice else ''})"


def omission(owner: str, words: str) -> Omission:
    known = (
        how for pattern, how in _CHANGE_THE_ODDS.items() if re.search(pattern, spelling(words))
    )
    return Omission(f"{owner}: {words}", *next(known, ()))


def listed_abilities(text: str) -> Iterator[str]:
    """Those in one text, which commas or full stops part. A critical effect runs to its end."""
    notes, *critical = re.split(r"(?i)(?=critical hit)", plain_text(text), maxsplit=1)
    sentences = re.findall(r"(?:\([^()]*\)|[^.\n]|\.(?=[0-9]))+", notes)
    for piece in [*(x for sentence in sentences for x in _in_sentence(sentence)), *critical]:
        if (ability := " ".join(piece.split()).strip(" .,;")) and not is_blank(ability):
            yield ability


def _in_sentence(sentence: str) -> Iterator[str]:
    """Where prose starts, it runs to the end: the Sniper that a Chimera may carry is no ability."""
    for piece in re.finditer(r"(?:\([^()]*\)|[^,;])+", sentence):
        joined = re.split(r"(?i)(?<=\S) +(?:and|&) +", piece[0].strip())
        words = re.sub(r"\(.*?\)", "", piece[0]).lower().split()
        if all(map(read_ability, joined)):
            yield from joined
        elif len(words) > _MOST_WORDS or {"may", "can"} & {*words} or ":" in "".join(words):
            yield sentence[piece.start() :]
            return
        else:
            yield piece[0]


def read_ability(text: str) -> tuple[str, int] | None:
    """The name of an ability that is modelled, and its number: 1 for one that has none."""
    for name, pattern in _ABILITIES.items():
        if form := re.fullmatch(pattern, spelling(text)):
            return name, int(next(filter(None, form.groupdict().values()), 1))
    return None
