"""Exact values as text. Every rounding is made from the exact value, and only here."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from math import floor
from typing import Any, NamedTuple

from flint import fmpz

from diceodds.engine import HALF, Bounds, Formula, Number, Rational, Root, settled
from diceodds.questions.report import Value

GET_DIGITS = 20


class Style(NamedTuple):
    """The options that change only how an answer is shown."""

    digits: int = 2
    exact: bool = False
    everything: bool = False
    explain: bool = False
    fitting: bool = False  # a wide grid may give up decimal places


def printable(text: str) -> str:
    """Text with nothing in it that a terminal would obey."""
    return re.sub("[\0-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]", "?", text)


def _rounded(value: Rational, places: int) -> str:
    """Halves round away from zero, as a reader with a pencil would have it."""
    digits = str(fmpz(floor(abs(value) * Rational(10) ** places + HALF))).rjust(places + 1, "0")
    text = f"{digits[:-places]}.{digits[-places:]}" if places else digits
    return f"-{text}" if value < 0 and digits.strip("0") else text


def _scientific(value: Rational, digits: int) -> tuple[str, int]:
    """The leading digits, as d.ddd, and the power of ten. A float would underflow."""
    top, bottom = abs(value).as_integer_ratio()
    power = (top.bit_length() - bottom.bit_length() - 1) * 301_029_995 // 10**9 - 1
    while (
        len((text := _rounded(value / Rational(10) ** power, digits - 1)).lstrip("-"))
        > (digits + (digits > 1))
        or text.lstrip("-")[0] == "0"
    ):
        power += 1 if text.lstrip("-")[0] != "0" else -1
    return text, power


def _significant(value: Rational, digits: int) -> str:
    if not value:
        return "0"
    text, power = _scientific(value, digits)
    return _rounded(value, digits - 1 - power) if -7 < power < digits else f"{text}e{power}"


def _percent(value: Rational, digits: int) -> str:
    if value in (0, 1):
        return f"{value * 100}%"
    text = _rounded(value * 100, digits)
    if not text.strip("0."):
        odds = 1 / value
        if odds < 10**6:
            return f"1 in {floor(odds + HALF):,}"
        return "1 in {}e{}".format(*_scientific(odds, 2))
    return f">99.{'9' * digits}".rstrip(".") + "%" if text.startswith("100") else f"{text}%"


def _decimal(value: Rational, digits: int) -> str:
    text = _rounded(value, digits)
    tiny, huge = value and digits and not text.strip("-0."), abs(value) >= 10**20
    return _significant(value, max(digits, 2)) if tiny or huge else text


def _read(value: Number, show: Callable[[Rational], str]) -> str:
    low, high = settled(value, show)
    if not isinstance(value, Bounds):
        return low
    return f"~{low}" if low == high else f"~{low} to {high}"


def percent(value: Number, digits: int) -> str:
    if isinstance(value, Bounds):
        # An end of 0 or 1 is only a bound, and must not read as "never" or "always".
        least = Rational(1, 2 * 10 ** (digits + 2))
        below = f"<0.{'0' * (digits - 1)}1%" if digits else "<1%"
        return _read(
            value, lambda end: below if end < least else _percent(min(end, 1 - least), digits)
        )
    return _read(value, partial(_percent, digits=digits))


def decimal(value: Number, digits: int) -> str:
    if isinstance(value, Rational) and value.denominator == 1 and abs(value) < 10**20:
        return str(value)
    show = _rounded if isinstance(value, Bounds) else _decimal
    return _read(value, lambda end: show(end, digits))


def bare(value: Value) -> str:
    """What --get prints: a fraction in lowest terms, or else twenty significant digits."""
    if isinstance(value, Rational | Formula | str):
        return str(value)
    return _read(value, partial(_significant, digits=GET_DIGITS))


def closed_form(value: Number, longest: int | None) -> str:
    """The exact value, if it adds something to the rounded one and is no longer than `longest`."""
    if isinstance(value, Rational):
        bits = value.numerator.bit_length() + value.denominator.bit_length()
        if value.denominator == 1 and bits < 66:
            return ""
        return str(value) if longest is None or bits < 4 * longest else "/" * (longest + 1)
    if isinstance(value, Bounds) or (isinstance(value, Root) and longest is not None):
        return ""
    return str(value)


def outcome_text(outcome: Any, digits: int = 2) -> str:
    if isinstance(outcome, Root):
        return f"sqrt({outcome.square}) = {decimal(outcome, digits)}"
    return str(int(outcome) if isinstance(outcome, bool) else outcome)


def as_float(value: Number) -> float | None:
    try:
        return float(value)
    except OverflowError:
        return None


def latex(value: Formula) -> str:
    import sympy

    return f"${sympy.latex(sympy.sympify(value))}$"
