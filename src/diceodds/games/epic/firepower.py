"""The end of a stat line: its firepower and its notes, such as `2x AP5+/AT6+, Lance, FxF`."""

import re
from collections.abc import Iterator

from diceodds.engine import Finite
from diceodds.errors import DiceError, did_you_mean, listing, quoted
from diceodds.games.epic.rules import MACRO, ONCE, ORDINARY, TITAN_KILLER, Hit
from diceodds.games.epic.weapons import Weapon
from diceodds.inputs.values import read_small_roll

FORMS = "A stat line looks like '2x AP5+/AT6+', 'D3x AP4+ Disrupt', 'MW2+ TK(D3)' or '3BP'."
_SUGGESTED = ("Ignore Cover", "Disrupt", "Lance", "Sniper", "MW", "TK", "EA", "First Strike")


def _unnamed(pattern: str) -> str:
    """So that it can stand twice in a larger pattern."""
    return re.sub(r"\?P<\w+>", "?:", pattern)


ROLL = r"(?:[0-9]{0,9} ?d ?[0-9]{1,9}(?: ?[+-] ?[0-9]{1,9})?|[0-9]{1,30})"
TIMES = rf"(?:{ROLL}|\( ?{ROLL} ?\)) ?[x*]"
_VALUES = (
    r"(?P<kind>ap|at|aa|mw) ?(?P<value>[0-9]{1,9})(?![0-9]* ?bp) ?\+?"
    rf"|(?P<barrage>{ROLL}|\({ROLL}\)) ?bp(?:s(?!niper))?"
    r"|(?P<firefight>small[ -]?arms?)|(?P<close>assault[ -]?weapons?)"
)
_HIT_NOTES = (
    rf"(?P<titan_killer>(?:tk|titan[ -]?killer)(?: ?\( ?(?P<damage>{ROLL}) ?\))?)"
    r"|(?P<macro>mw|macro[ -]?weapons?)|(?P<ignore_cover>ignores?[ -]?cover|ic)"
    r"|(?P<disrupt>disrupt)|(?P<lance>lance)|(?P<sniper>sniper)"
)
_ARC = r"(?:fixed[ -])?(?:forward|left|right|rear)(?:[ -]fire)?(?:[ -]arc)?|fxf|fwa|fa"
_OTHER_NOTES = (
    rf"(?:ea|extra[ -]attacks?) ?\( ?\+? ?(?P<extra>{ROLL}) ?\)"
    r"|(?P<first_strike>fs|first[ -]strike)|(?P<indirect>ind|indirect(?:[ -]fire)?)"
    r"|(?P<d>d)(?![0-9])|(?P<l>l)"
    rf"|(?P<passed_over>{_ARC}|slw|slow(?:[ -]firing)?|ss|single[ -]shot|one[ -]shot|n/a|-+"
    r"|no line of (?:fire|sight)(?: (?:is )?(?:required|needed))?)"
)
_SHORT_FOR = {"d": "disrupt", "l": "lance"}
FIREPOWER = rf"(?:{TIMES} ?)?(?:{_unnamed(_VALUES)})"
HIT_NOTE = f"(?:{_unnamed(_HIT_NOTES)})"  # these may also stand before the firepower
# A part ends where its word does, but for one that the next note touches, as in `MWTK`.
_PART = re.compile(
    rf"(?i)(?:{_VALUES}|{_HIT_NOTES}|{_OTHER_NOTES})(?:(?<![a-z])|(?![a-z])|(?={HIT_NOTE}))"
)
# Words up to a comma, or up to a known note that could not be one of those words.
_UNKNOWN_NOTE = re.compile(
    rf"(?i)\([^()]*\)|[a-z]{{2}}[^,]*?(?=,|$| +(?:{HIT_NOTE}|fs|first strike|ind|fxf|fwa|slw)\b"
    r"| +(?:ea|extra attacks?) ?\()"
)


def read_multiplier(text: str, what: str) -> Finite[int]:
    return read_small_roll(text.strip(" xX*()"), what)


def read_firepower(text: str, line: str, unknown: list[str] | None) -> Weapon:
    """One copy of the weapon that an answer calls `line`."""
    times = re.match(rf"(?i){TIMES} ?", text)
    shots = read_multiplier(times[0], "A number of shots") if times else ONCE
    found = dict(_parts(text[times.end() if times else 0 :], line, unknown))
    if unknown is not None and {"barrage", "extra"} <= found.keys():
        unknown.append(f"EA(+{found.pop('extra')}) on {line}")
    _check(line, found)
    noted = TITAN_KILLER if "titan_killer" in found else MACRO if "macro" in found else ORDINARY
    damage = read_small_roll(found.get("titan_killer", "1"), "TK damage")
    hit = Hit(max(noted, MACRO) if "mw" in found else noted, damage=damage)
    hit = hit.with_flags(found.__contains__)
    extra = read_small_roll(found["extra"], "Extra attacks") if "extra" in found else None
    weapon = Weapon(line, hit=hit, aa_power=noted, indirect="indirect" in found)
    if "barrage" in found:
        points = read_multiplier(found["barrage"], "Barrage points")
        return weapon._replace(barrage_points=points).times(shots)
    if assault := next((kind for kind in ("close", "firefight") if kind in found), ""):
        weapon = weapon._replace(assault=assault, first_strike="first_strike" in found)
        return weapon._replace(extra_attacks=extra).times(shots)
    ap, at, aa, macro = (int(found[x]) if x in found else None for x in ("ap", "at", "aa", "mw"))
    weapon = weapon._replace(ap=macro or ap, at=macro or at, aa=aa, is_macro=bool(macro))
    return weapon._replace(shots=shots + extra if extra else shots)


def _parts(text: str, line: str, unknown: list[str] | None) -> Iterator[tuple[str, str]]:
    """Each value and note by its name in _PART, with any number in it."""
    seen = set[str]()
    while text := re.sub(r"^[ ,;.]*(?:/ ?(?=.))?", "", text):
        if not (part := _PART.match(text)):
            note = _unknown_note(text) if seen else ""
            if not note or unknown is None:
                raise _unreadable(line, text, note)
            unknown.append(f"{note} on {line}")
            text = text.removeprefix(note)
            continue
        key = (part["kind"] or _SHORT_FOR.get(str(part.lastgroup), str(part.lastgroup))).lower()
        number = part["value"] or part["barrage"] or part["damage"] or part["extra"]
        if key in seen and number:
            problem = f"{quoted(line)} gives one kind of value twice"
            raise DiceError(f"{problem}. Give each weapon its own line.")
        if key not in seen:
            yield key, number or "1"
        seen.add(key)
        text = text[part.end() :]


def _unknown_note(text: str) -> str:
    """The note that some text starts with, unless a second weapon's value would be lost in it."""
    note = _UNKNOWN_NOTE.match(text)
    return note[0] if note and not re.search(rf"(?i)\b{FIREPOWER}", note[0]) else ""


def _unreadable(line: str, rest: str, note: str) -> DiceError:
    if not note:
        where = "" if rest == line else f"{quoted(rest)} in "
        return DiceError(f"Cannot read {where}the stat line {quoted(line)}. {FORMS}")
    problem = f"{quoted(line)} has the ability {quoted(note)}, which is not modelled"
    advice = f"Leave it out, or use {listing(_SUGGESTED, 'or')}."
    return DiceError(f"{problem}.{did_you_mean(note, _SUGGESTED)} {advice}")


def _check(line: str, found: dict[str, str]) -> None:
    values = {key: int(found[key]) for key in ("ap", "at", "aa", "mw") if key in found}
    is_barrage, assault = "barrage" in found, found.keys() & {"close", "firefight"}
    lone_power = found.keys() & {"macro", "titan_killer"} and "mw" not in values
    mistakes = {
        "has no value to hit with": not (values or is_barrage or assault),
        "has a value outside 2+ to 6+": not all(2 <= value <= 6 for value in values.values()),
        "is a barrage, which has no values of its own": is_barrage and values,
        "has an MW value, which stands alone": "mw" in values and values.keys() & {"ap", "at"},
        "has MW or TK with no MW value or barrage": lone_power and values.keys() & {"ap", "at"},
        "is two weapons, so give each its own line": len(assault) + bool(values or is_barrage) > 1,
        "is a barrage, which has no extra attacks": is_barrage and "extra" in found,
    }
    for mistake, made in mistakes.items():
        if made:
            raise DiceError(f"{quoted(line)} {mistake}. {FORMS}")
