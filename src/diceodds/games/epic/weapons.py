"""Stat lines as army lists print them, such as 2x AP5+/AT6+."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

from diceodds.engine import Finite
from diceodds.errors import DiceError, did_you_mean, listing, quoted
from diceodds.games.epic.rules import MACRO, ONCE, ORDINARY, TITAN_KILLER, Hit, barrage_values
from diceodds.inputs.text import unquoted
from diceodds.inputs.values import SMALL_ROLL, read_small_roll

MOST_BARRAGE_POINTS = 18
_FORMS = "A stat line looks like '2x AP5+/AT6+', 'D3x AP4+ Disrupt', 'MW2+ TK(D3)' or '3BP'."
_ABILITIES = ("Ignore Cover", "Disrupt", "Lance", "Sniper", "MW", "TK")
_POWERS = {"mw": MACRO, "macro": MACRO, "titan_killer": TITAN_KILLER}
_FLAGS = ("ignore_cover", "disrupt", "lance", "sniper")  # the yes-or-no abilities of a Hit
# One value or ability, in a line that is in lower case and has no spaces or commas.
_PART = re.compile(
    r"(?P<kind>ap|at|aa|mw)(?P<value>[0-9]{1,9})\+?(?![0-9]*bp)"
    r"|(?P<barrage>[0-9]{1,9})bp(?:s(?!niper))?"
    rf"|(?P<titan_killer>(?:tk|titan-?killer)(?:\((?P<damage>{SMALL_ROLL})\))?)"
    r"|(?P<macro>mw|macro-?weapon)"
    r"|(?P<ignore_cover>ignores?-?cover)|(?P<ic>ic(?![a-z]))"
    r"|(?P<disrupt>disrupt)|(?P<lance>lance)|(?P<sniper>sniper)"
)
# Words up to a comma, or up to an ability that is known.
_OTHER_ABILITY = re.compile(
    r"(?i)[a-z]{3}[^,]*?(?=,|$| +(?:ignores? cover|disrupt|lance|sniper|mw|tk)\b)"
)


class Weapon(NamedTuple):
    line: str  # the stat line, which the rest is read from
    shots: Finite[int] = ONCE
    ap: int | None = None
    at: int | None = None
    barrage_points: int = 0
    hit: Hit = Hit()

    def against(self, target: str) -> tuple[int, Hit] | None:
        """The value that the weapon fires at a type of unit, and its hit, if it has one."""
        values = {"infantry": [self.ap], "vehicle": [self.at], "light": [self.ap, self.at]}[target]
        value = min(filter(None, values), default=None)
        if value is None:
            return None
        if self.hit.power != ORDINARY or self.barrage_points:
            return value, self.hit
        kind = "at" if value != self.ap or target == "vehicle" else "ap"
        return value, self.hit._replace(kind=kind)

    def times(self, count: int) -> Self:
        """So many of this weapon, fired as one."""
        if self.barrage_points:
            return self._replace(barrage_points=self.barrage_points * count)
        return self._replace(shots=self.shots.total(count))


def read_weapon(typed: str, unmodelled: list[str] | None = None) -> Weapon:
    """An unknown ability is refused, unless there is a list in which to name it."""
    line = " ".join(unquoted(typed).replace("×", "x").replace("\u00ad", "").split())
    # A whole row of an army list also has a name, a range, and a dash for no notes.
    line = re.sub(rf"(?i)^((?:{SMALL_ROLL}) ?x )?.*?[0-9]+ ?cm\b,? *| -+$", r"\1", line)
    places = [at for at, letter in enumerate(line) if letter not in " ,"]  # of `text` in `line`
    text = "".join(line[at].lower()[0] for at in places)
    count = re.match(rf"(?:({SMALL_ROLL})|\(({SMALL_ROLL})\))[x*]", text)
    shots = read_small_roll(count[1] or count[2], "A number of shots") if count else ONCE
    found: dict[str, str] = {}  # each part by its name in _PART, with any number in it
    at = count.end() if count else 0
    while at < len(text):
        if text[at] == "/" and found and at + 1 < len(text):
            at += 1
        part = _PART.match(text, at)
        if not part:
            rest = line[places[at] :]
            ability = _OTHER_ABILITY.match(rest) if found else None
            if not ability or unmodelled is None:
                raise _unreadable(line, rest, ability[0] if ability else "")
            unmodelled.append(f"{ability[0]} on {line}")
            at += len(re.sub("[ ,]", "", ability[0]))
            continue
        key = part["kind"] or str(part.lastgroup)
        if key in found:
            problem = f"{quoted(line)} gives one kind of value twice"
            raise DiceError(f"{problem}. Give each weapon its own line.")
        found[key], at = part["value"] or part["barrage"] or part["damage"] or "1", part.end()
    return _weapon(line, shots, found)


def _unreadable(line: str, rest: str, name: str) -> DiceError:
    if re.match(r"(?i)\d*d\d.*bp", rest):
        problem = f"{quoted(line)} rolls for its barrage points, which is not modelled"
        return DiceError(f"{problem}. Give a number or a range, as in '1..6BP'.")
    if not name:
        where = "" if rest == line else f"{quoted(rest)} in "
        return DiceError(f"Cannot read {where}the stat line {quoted(line)}. {_FORMS}")
    problem = f"{quoted(line)} has the ability {quoted(name)}, which is not modelled"
    advice = f"Leave it out, or use {listing(_ABILITIES, 'or')}."
    return DiceError(f"{problem}.{did_you_mean(name, _ABILITIES)} {advice}")


def _weapon(line: str, shots: Finite[int], found: dict[str, str]) -> Weapon:
    """The weapon with these parts, if they go together."""
    values = {key: int(found[key]) for key in ("ap", "at", "aa", "mw") if key in found}
    points = int(found.get("barrage", 0))
    lone_macro = found.keys() & {"macro", "titan_killer"} and not points and "mw" not in values
    mistakes = {
        "has no value to hit with": not values and not points,
        "has a value outside 2+ to 6+": not all(2 <= value <= 6 for value in values.values()),
        "is a barrage, which has no values of its own": points and values,
        "has an MW value, which stands alone": "mw" in values and values.keys() & {"ap", "at"},
        "has MW or TK with no MW value or barrage": lone_macro,
        "rolls for its barrage points, which is not modelled": points and len(shots.weights) > 1,
    }
    for mistake, made in mistakes.items():
        if made:
            raise DiceError(f"{quoted(line)} {mistake}. {_FORMS}")
    power = max(_POWERS.get(part, ORDINARY) for part in found)
    flags = {name: name in found for name in _FLAGS}
    flags["ignore_cover"] |= "ic" in found
    damage = read_small_roll(found.get("titan_killer", "1"), "TK damage")
    hit = Hit(power, "any", damage=damage, **flags)
    if points:
        return Weapon(line, ONCE, barrage_points=points * shots.span()[0], hit=hit)
    macro = values.get("mw")
    return Weapon(line, shots, values.get("ap", macro), values.get("at", macro), hit=hit)


def with_one_barrage(weapons: Sequence[Weapon]) -> tuple[Sequence[Weapon], list[str]]:
    """The weapons with all their barrage points added into one barrage, and notices about it."""
    barrages = [weapon for weapon in weapons if weapon.barrage_points]
    if not barrages:
        return weapons, []
    total, hits = sum(one.barrage_points for one in barrages), [one.hit for one in barrages]
    points, notices = min(total, MOST_BARRAGE_POINTS), []
    if total > points:
        notices.append(f"The {total} barrage points count as {points}, the most there can be.")
    flags = {name: all(getattr(hit, name) for hit in hits) for name in _FLAGS}
    damage = min((hit.damage for hit in hits), key=Finite.mean)
    shared = Hit(min(hit.power for hit in hits), "any", damage=damage, **flags)
    if len(set(hits)) > 1:
        notices.append("The barrage has only the abilities that all of its weapons share.")
    line = barrages[0].line if len(barrages) == 1 else f"{points}BP"
    barrage = Weapon(line, ONCE, *barrage_values(points), points, shared)
    return [barrage, *(weapon for weapon in weapons if not weapon.barrage_points)], notices
