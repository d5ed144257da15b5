"""Readers for the values of options: numbers, choices, lists, lengths and small rolls."""

import re
from collections.abc import Iterable, Sequence

from diceodds import limits
from diceodds.engine import Finite, Rational, certain, die, typed_float
from diceodds.errors import DiceError, did_you_mean, listing, quoted
from diceodds.inputs.text import plain_text, spelling, unquoted

IntLike = int | str  # a whole number, or one as it is typed: "4+", "+2"
Length = int | float | str | Rational  # a decimal is read as the exact fraction that was typed

_UNITS = {'"': "inches", "''": "inches", "in": "inches", "inch": "inches", "inches": "inches"}
_UNITS |= {"cm": "cm", "mm": "mm", "": ""}


def read_int(
    value: IntLike, name: str, low: int | None = 0, high: int | None = None, *, like: str = ""
) -> int:
    """A whole number within bounds. `name` is the option, and `like` a value that works."""
    number = value if type(value) is int else None
    if isinstance(value, str):
        form = re.fullmatch(r"([+-]?) ?([0-9]+|[0-9]{1,3}(?:,[0-9]{3})+) ?\+?", unquoted(value))
        if form and len(form[2]) <= limits.NUMBER_DIGITS:
            number = int(form[1] + form[2].replace(",", ""))
    if number is not None and (low is None or number >= low) and (high is None or number <= high):
        return number
    bounds = "" if low is None else f" from {low} " + ("up" if high is None else f"to {high}")
    like = like or f"{name} {max(2, low or 0) if high is None else ((low or 0) + high) // 2}"
    if isinstance(value, str) and (
        ends := re.fullmatch(r"([0-9]+)\+? *(?:-|to|,) *([0-9]+)\+?", plain_text(value))
    ):
        like = f"the range {ends[1]}..{ends[2]}"
    raise DiceError(f"{name} takes a whole number{bounds}, not {quoted(value)}. Try {like}.")


def optional(value: IntLike | None, name: str, low: int = 0, high: int | None = None) -> int | None:
    return None if value is None else read_int(value, name, low, high)


def read_letter(value: object) -> str | None:
    """The letter that stands for a number of dice, if that is what this is."""
    text = unquoted(value) if isinstance(value, str) else ""
    return text.lower() if re.fullmatch("[A-Za-z]", text) else None


def read_choice(value: str, name: str, choices: Sequence[str]) -> str:
    picked = spelling(unquoted(str(value)))
    if picked not in choices:
        raise DiceError(
            f"{name} takes {listing(choices, 'or')}, not {quoted(value)}."
            + did_you_mean(picked, choices)
        )
    return picked


def read_list(values: str | Iterable[object]) -> list[str]:
    """A list typed with commas or spaces. With semicolons, a comma is left to be a decimal one."""
    if not isinstance(values, Iterable):
        values = [values]
    if not isinstance(values, str):
        return [str(value) for value in values]
    text = re.sub(r"(?<=\d) +(?=[A-Za-z\"'])", "", unquoted(values))
    return [item for item in re.split(r"[; ]+" if ";" in text else r"[, ]+", text) if item]


class Ruler:
    """Reads the lengths of one question. They need no unit, but may not have two."""

    def __init__(self) -> None:
        self._first: tuple[str, str] | None = None

    def length(self, value: Length, name: str) -> Rational:
        if isinstance(value, int | Rational) and not isinstance(value, bool) and value >= 0:
            return Rational(value)
        if isinstance(value, float) and 0 <= value < 1e100:
            return typed_float(value)
        text = unquoted(str(value)).lower()
        form = re.fullmatch(r"\+?([0-9]+/0*[1-9][0-9]*|[0-9]*[.,]?[0-9]+) *(\S*)", text)
        if not form or form[2] not in _UNITS or len(text) > limits.NUMBER_DIGITS:
            raise DiceError(
                f"{name} takes a length of 0 or more, not {quoted(value)}. Try {name} 2.5."
            )
        if re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", form[1]):
            raise DiceError(
                f"{name} {quoted(value)} could be thousands or a decimal. Write "
                f"{form[1].replace(',', '')} or {form[1].replace(',', '.')}."
            )
        if unit := _UNITS[form[2]]:
            self._first = self._first or (name, unit)
            if self._first[1] != unit:
                raise DiceError(
                    f"{self._first[0]} is in {self._first[1]} but {name} is in {unit}. Give "
                    "every length in one unit."
                )
        top, _, bottom = form[1].replace(",", ".").partition("/")
        return Rational.from_decimal(top) / int(bottom or 1)


def reject_unused_options(needs: str, **options: object) -> None:
    """Refuse any of these options that was given, since it would change nothing."""
    for name, value in options.items():
        if value is not None and value is not False and value != () and value != []:
            raise DiceError(f"--{name.replace('_', '-')} has no effect {needs}.")


SMALL_ROLL = r"(?:[0-9]{0,9}d[0-9]{1,9}(?:[+-][0-9]{1,9})?|[0-9]{1,30})"


def read_small_roll(text: str, name: str) -> Finite[int]:
    """Dice plus a number, such as D3+1, or just a number. It never comes to less than 0."""
    plain = "".join(unquoted(text).lower().split())
    form = re.fullmatch(r"([0-9]*)d(0*[1-9][0-9]*)([+-][0-9]+)?|([0-9]+)", plain)
    if not form or not re.fullmatch(SMALL_ROLL, plain):
        raise DiceError(
            f"{name} takes dice plus a number, such as 2d6 or d6+2, not {quoted(text)}."
        )
    if form[4]:
        return certain(int(form[4]))
    roll = die(int(form[2])).total(int(form[1] or 1)) + int(form[3] or 0)
    return roll.map(lambda total: max(total, 0))
