"""ARC's dice as players write them: d12d4, d12d4-1, d12d4:5."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from diceodds.errors import DiceError, listing, quoted
from diceodds.games.arc import rules
from diceodds.games.arc.rules import MOST_DICE, SIDES, HitRule, Roll
from diceodds.inputs import text as typed
from diceodds.inputs.values import read_choice, read_int, read_list

LIKE = "diceodds arc d12d4 vs d8d6"
_ROLL = re.compile(r"((?:d[0-9]{1,9})+)([+-][0-9]{1,9})?(?::([0-9]{1,9}))?")


def _packed(text: str) -> str:
    return "".join(typed.unquoted(text).lower().split())


def read_roll(text: str, *, attack: bool) -> Roll:
    form = _ROLL.fullmatch(_packed(text))
    if not form:
        counted = re.fullmatch(r"([1-3])(d[0-9]+)", _packed(text))
        like = counted[2] * int(counted[1]) if counted else "d12d4, d12d4-1 or d12d4:5"
        raise DiceError(f"Cannot read the dice {quoted(text)}. Write them together, as in {like}.")
    dice = tuple(int(sides) for sides in form[1].split("d")[1:])
    if len(dice) > MOST_DICE or not set(dice) <= set(SIDES):
        raise DiceError(
            f"ARC rolls one to three of {listing(f'd{sides}' for sides in SIDES)}, not "
            f"{quoted(text)}. Try d12d4, or for other dice: diceodds calc"
        )
    if form[3] and not attack:
        raise DiceError(f"The defence {quoted(text)} has an unload value. Put it on the attack.")
    unload = form[3] and read_int(form[3], "An unload value", 0, max(SIDES), like="d12d4:5")
    return Roll(dice, int(form[2] or 0), None if form[3] is None else int(unload))


def read_rolls(given: str | Iterable[str], *, attack: bool) -> list[Roll]:
    texts = [given] if isinstance(given, str) else list(given)
    if not texts:
        raise DiceError(f"Each side needs dice. Try {LIKE}")
    return [read_roll(str(text), attack=attack) for text in texts]


def read_matchup(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """The attacks and the defences. Spaces inside one argument do not part its dice."""
    typed.both_sides(words, LIKE)
    sides: list[list[str]] = [[]]
    for word in words:
        for place, piece in enumerate(re.split(typed.VERSUS, typed.unquoted(word))):
            sides += [[]] if place else []
            whole_matchup = bool(re.search(typed.VERSUS, word))
            for roll in _apart(piece, whole_matchup):
                if sides[-1] and (roll[0] in "+-:" or sides[-1][-1][-1] in "+-:"):
                    sides[-1][-1] += roll
                else:
                    sides[-1].append(roll)
    return sides[0], sides[1]


def _apart(text: str, whole_matchup: bool) -> list[str]:
    """In a quoted matchup, 'd12 d4' is still one roll, but 'd8d6 d8' is two, as it is unquoted."""
    found = []
    for part in text.split(","):
        pieces, form = part.split(), _ROLL.fullmatch(_packed(part))
        single = all(piece.lower().count("d") <= 1 for piece in pieces)
        together = form and form[1].count("d") <= MOST_DICE and (single or not whole_matchup)
        found += [part.strip()] if together else pieces
    return found


def read_hit_rule(given: str | Iterable[int]) -> tuple[HitRule, str]:
    """The rule, and the reading that it stands for."""
    parts = read_list(given)
    if len(parts) == 1 and not parts[0][:1].isdigit() and parts[0][:1] not in "+-":
        name = read_choice(parts[0], "--hits", ("margin", "ratio", "1,3,6"))
        if name == "margin":
            return (
                rules.by_margin,
                "Hits are attack minus defence (--hits ratio or 1,3,6 for others).",
            )
        return rules.by_ratio, "Hits are attack divided by defence, rounded down (--hits ratio)."
    margins = [read_int(part, "--hits", 1, like="--hits 1,3,6") for part in parts]
    if not margins or any(a > b for a, b in pairwise(margins)):
        raise DiceError(f"--hits lists rising margins, not {quoted(given)}. Try --hits 1,3,6.")
    return rules.by_table(margins), f"Hits land at the margins {listing(margins)} (--hits)."
