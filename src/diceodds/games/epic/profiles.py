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
    return isinstance(value, str) and bool(re.fullmatch(r"(?i)-+|n/?a", unquoted(value)))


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
    "reinforced": "reinforced(-armour)?",
    "invulnerable": "invulnerable(-save)?",
    "thick-rear": "thick-rear(-armour)?",
    "inspiring": "inspiring",
    "fearless": "fearless",
    "first-strike": "first-strike|fs",
    "sniper": "sniper",
    "expendable": "expendable",
    "know-no-fear": "(and-)?they-shall-know-no-fear|a?tsknf",
    "capacity": "(damage-capacity|dc)" + _NUMBER,
    "shields": r"(?P<before>[0-9]{1,9})x?-void-shields?|void-shields?" + _NUMBER,
}
# Those that are not, although they change what hits do to a unit, and what to do about each.
_PROTECTIONS = {
    "critical-hit": "the key critical can say what it does",
    "void-shield|power-field": "the key shields can count them",
    "holo-?field|shadow-?field|(ion|knight)-shield|deflector|living-metal": "",
}


def listed_abilities(text: str) -> Iterator[str]:
    """Those in one text, which commas or full stops part. A critical effect runs to its end."""
    notes, *critical = re.split(r"(?i)(?=critical hit)", plain_text(text), maxsplit=1)
    for piece in [*re.findall(r"(?:\([^()]*\)|[^,;.]|\.(?=[0-9]))+", notes), *critical]:
        if (ability := piece.strip(" .\n")) and not is_blank(ability):
            yield " ".join(ability.split())


def read_ability(text: str) -> tuple[str, int] | None:
    """The name of an ability that is modelled, and its number: 1 for one that has none."""
    for name, pattern in _ABILITIES.items():
        if form := re.fullmatch(pattern, spelling(text)):
            return name, int(next(filter(None, form.groupdict().values()), 1))
    return None


def protection_advice(text: str) -> str | None:
    """For an ability that would change the odds against its unit: any advice. Otherwise None."""
    found = (advice for words, advice in _PROTECTIONS.items() if re.search(words, spelling(text)))
    return next(found, None)
