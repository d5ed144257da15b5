"""The text of each cell of a Block, and of each line of working."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from diceodds.engine import Formula, Rational, Real, estimate
from diceodds.questions.report import Cell, Chance, Report, Step
from diceodds.render import numbers
from diceodds.render.layout import Block
from diceodds.render.numbers import Style

_LONGEST_IN_TABLE, _LONGEST_ALONE = 13, 25  # characters; a longer fraction gives way
SHADES = " ░▒▓█"


class Shown(NamedTuple):
    exact: str  # a fraction or closed form, if it is to be shown beside the rounded value
    text: str
    number: bool = False


def _number(cell: Cell) -> Rational | Real | None:
    value = cell.value if isinstance(cell, Chance) else cell
    return value if isinstance(value, Rational | Real) else None


def show(cell: Cell, style: Style, longest: int, formula: Callable[[Formula], str] = str) -> Shown:
    value = cell.value if isinstance(cell, Chance) else cell
    if isinstance(value, Formula):
        return Shown("", formula(value))
    if not isinstance(value, Rational | Real):
        return Shown("", "-" if value is None else str(value), isinstance(value, int))
    rounded = numbers.percent if isinstance(cell, Chance) else numbers.decimal
    exact = numbers.closed_form(value, None if style.exact else longest)
    return Shown(exact, rounded(value, style.digits), True)


def texts(block: Block, style: Style, formula: Callable[[Formula], str] = str) -> list[list[Shown]]:
    """The cells as text. A column shows its fractions only if all of them are short."""
    longest = _LONGEST_IN_TABLE if block.columns else _LONGEST_ALONE
    rows = [[show(cell, style, longest, formula) for cell in row] for row in block.rows]
    if any(isinstance(c, Rational) and c.denominator > 1 for row in block.rows for c in row):
        rows = [
            list(map(partial(_aligned, style.digits), *pair))
            for pair in zip(block.rows, rows, strict=True)
        ]
    if style.exact:
        return rows
    long = {at for row in rows for at, cell in enumerate(row) if len(cell.exact) > longest}
    if not block.columns:  # a list of figures, each on its own
        return [
            [c._replace(exact="") if len(c.exact) > longest else c for c in row] for row in rows
        ]
    return without_fractions(rows) if long or block.heat is not None else rows


def _aligned(digits: int, cell: Cell, shown: Shown) -> Shown:
    """Among decimals, a whole number gets its zeros too."""
    if isinstance(cell, Rational) and digits and shown.text.lstrip("-").isdigit():
        return shown._replace(text=f"{shown.text}.{'0' * digits}")
    return shown


def without_fractions(rows: Sequence[Sequence[Shown]]) -> list[list[Shown]]:
    return [[cell._replace(exact="") for cell in row] for row in rows]


def sentence(step: Step, style: Style, formula: Callable[[Formula], str] = str) -> str:
    """Words and figures as one line."""
    words = []
    for cell in step:
        exact, text, _ = show(cell, style, _LONGEST_ALONE, formula)
        short = exact and (style.exact or len(exact) <= _LONGEST_ALONE)
        words.append(f"{exact} ({text})" if short else text)
    return "".join(words)


def _sizes(cells: Sequence[Cell]) -> list[Rational | None]:
    return [None if (number := _number(cell)) is None else estimate(number) for cell in cells]


def bars(block: Block) -> list[Rational]:
    """For each row, its bar as a share of the longest."""
    if block.bar is None:
        return []
    sizes = [
        max(size or Rational(0), Rational(0)) for size in _sizes([r[block.bar] for r in block.rows])
    ]
    most = max(sizes, default=0)
    return [size / most if most else size for size in sizes]


def warmth(block: Block) -> list[list[float | None]]:
    """For each cell of a heat map, where it lies from the least, 0, to the greatest, 1."""
    sizes = [[None, *_sizes(row[1:])] for row in block.rows]
    known = [size for row in sizes for size in row if size is not None]
    low, high = min(known, default=Rational(0)), max(known, default=Rational(0))

    def level(size: Rational) -> float:
        """Anything above the least is plainly darker, so that "seldom" stands out from "never"."""
        return 0.15 + 0.85 * float((size - low) / (high - low)) if size > low else 0

    return [[None if size is None else level(size) for size in row] for row in sizes]


def heat_colours(level: float) -> tuple[str, str]:
    """A background from pale to deep blue, which is told apart by lightness, and its text."""
    pale, deep = (239, 246, 252), (8, 69, 148)
    red, green, blue = (round(a + (b - a) * level) for a, b in zip(pale, deep, strict=True))
    return f"#{red:02x}{green:02x}{blue:02x}", "#ffffff" if level > 0.6 else "#000000"


def shade(level: float | None, shades: str = SHADES) -> str:
    return " " if level is None else shades[round(level * (len(shades) - 1))]


def corner(block: Block) -> list[str]:
    """The headings, where a grid's first one names both of its axes."""
    if not block.heat:
        return list(block.columns)
    return [f"{block.columns[0]} \\ {block.heat}", *block.columns[1:]]


def footnotes(report: Report, shown: Sequence[Block]) -> list[str]:
    notes = [f"Assumed: {reading}" for reading in report.readings]
    notes += [f"Note: {notice}" for notice in report.notices]
    if any(block.folded for block in shown):
        notes.append("Some outcomes share a row; --all lists each one.")
    return notes


def working(report: Report, style: Style, formula: Callable[[Formula], str] = str) -> list[str]:
    steps = report.steps() if style.explain and report.steps else ()
    return [sentence(step, style, formula) for step in steps]
