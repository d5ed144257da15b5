"""A figure as it was printed, and the exact values that it could honestly stand for."""

import re
from typing import NamedTuple

from flint import fmpz

from diceodds.engine import HALF, ZERO, Bounds, Formula, Number, Rational, Real
from diceodds.errors import DiceError, quoted
from diceodds.inputs.text import plain_text

_INTEGER = r"(?:[0-9]{1,3}(?:[, ][0-9]{3})+|[0-9]+)"  # with its thousands in groups, or without
_DATE = r"\d+[-/ ][a-z]{3}.*|[a-z]{3}[-/ ]\d+|\d+([-/.])\d+\1\d+"
_FORMS = 'Write it as "5/12", "42%", "0.417", "3" or "1 in 36".'


class Printed(NamedTuple):
    """Every value from `low` to `high`, ends included, agrees with what was printed."""

    middle: Rational
    low: Rational | None
    high: Rational | None

    def agrees(self, value: Number | Formula | str) -> bool:
        if isinstance(value, Formula | str):
            raise DiceError(f"The figure is {quoted(value)}, not a number to hold odds against.")
        if isinstance(value, Real) and not isinstance(value, Bounds) and self.low == self.high:
            return False  # no fraction equals an irrational number
        if self.low is None or self.high is None:  # "<1%"
            return bool(value < self.middle if self.low is None else value > self.middle)
        return bool(self.low <= value <= self.high)


def _digits(text: str) -> Rational:
    return Rational(fmpz(re.sub("[, ]", "", text)))


def _decimal(text: str, typed: str, *, percent: bool = False) -> tuple[Rational, Rational | None]:
    """A number, and the size of its last printed digit unless it is a bare integer."""
    form = re.fullmatch(r"(.+?)e([+-]?[0-9]{1,5})", text)
    digits, power = (form[1], int(form[2])) if form else (text, 0)
    if re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", digits) and not percent:
        raise DiceError(
            f"{quoted(typed)} could be thousands or a decimal. Write "
            f'"{digits.replace(",", "")}" or "{digits.replace(",", ".")}".'
        )
    if re.fullmatch(r"[0-9]*,[0-9]+", digits):
        digits = digits.replace(",", ".")
    if not re.fullmatch(rf"{_INTEGER}|{_INTEGER}?\.[0-9]+", digits):
        dated = " A spreadsheet may have made a date of a fraction: format the column as text."
        advice = _FORMS + dated if re.fullmatch(_DATE, typed.lower()) else _FORMS
        raise DiceError(f"Cannot read the figure {quoted(typed)}. {advice}")
    places = len(digits.partition(".")[2])
    unit = Rational(10) ** (power - places)
    return _digits(digits.replace(".", "")) * unit, unit if places or form else None


def _slack(last_digit: Rational | None, *, rounded: bool) -> Rational:
    """How far a printed number may be from the truth. An integer is exact unless it is rounded."""
    if last_digit:
        return last_digit * HALF
    return HALF if rounded else ZERO


def read_printed(typed: str) -> Printed:
    """A fraction or a bare integer must be equal; a decimal may be off by half its last digit."""
    text = plain_text(typed).strip().lower()
    if text[:1] in ("<", ">") and text[1:2] not in "<>":
        bound = read_printed(text[1:]).middle
        return Printed(bound, None, bound) if text[0] == "<" else Printed(bound, bound, None)
    rounded = re.match(r"(?:~|about|approx\.?|ca?\.) *", text)
    text = text[rounded.end() :] if rounded else text
    sign = -1 if text.startswith("-") else 1
    text = text[1:].lstrip() if text[:1] in ("+", "-") else text
    if not text:
        raise DiceError(f"The figure is empty. {_FORMS}")
    if odds := re.fullmatch(rf"({_INTEGER}) *(/|in|out of) *(.+)", text):
        top, grouped = _digits(odds[1]), re.fullmatch(_INTEGER, odds[3])
        bottom, unit = (_digits(odds[3]), None) if grouped else _decimal(odds[3], typed)
        if not bottom:
            raise DiceError(f"{quoted(typed)} divides by 0. {_FORMS}")
        slack = _slack(unit, rounded=bool(rounded) and odds[2] != "/")
        ends = top / bottom, top / (bottom + slack), top / (bottom - slack)
    else:
        percent = re.fullmatch(r"(.+?) *(?:%|per ?cent)", text)
        middle, unit = _decimal(percent[1] if percent else text, typed, percent=bool(percent))
        slack = _slack(unit, rounded=bool(percent or rounded))
        scale = Rational(1, 100 if percent else 1)
        ends = middle * scale, (middle - slack) * scale, (middle + slack) * scale
    return Printed(*ends) if sign > 0 else Printed(-ends[0], -ends[2], -ends[1])
