"""What each cell of a Block looks like: its text, its bar and its shade."""

from collections.abc import Callable
from typing import NamedTuple

from diceodds.engine import ZERO, Rational, Real, estimate
from diceodds.questions.report import Cell, Chance, Report, Step
from diceodds.render import numbers
from diceodds.render.layout import Block
from diceodds.render.numbers import Style, value_of

_LONGEST_IN_TABLE, _LONGEST_ALONE = 13, 25  # characters; a longer fraction is left out
_Writer = Callable[[Step, Style], str]
SHADES = " ░▒▓█"


class CellText(NamedTuple):
    text: str  # words, or a rounded number
    exact: str = ""  # the fraction or closed form to show beside it
    is_number: bool = False
    exact_too_long: bool = False

    def __str__(self) -> str:
        return f"{self.exact} ({self.text})" if self.exact else self.text


def _cell_text(cell: Cell, style: Style, longest: int, *, pad_whole: bool = False) -> CellText:
    value = value_of(cell)
    if isinstance(cell, int) or not isinstance(value, Rational | Real):
        return CellText("-" if value is None else str(value), is_number=isinstance(cell, int))
    if isinstance(cell, Chance):
        text = numbers.percent(value, style.digits)
    else:
        text = numbers.decimal(value, style.digits, pad_whole=pad_whole)
    exact = numbers.exact_form(value, None if style.exact else longest)
    return CellText(text, exact or "", is_number=True, exact_too_long=exact is None)


def texts(block: Block, style: Style) -> list[list[CellText]]:
    """The cells as text. A table with headings shows its fractions only if all are short."""
    longest = _LONGEST_IN_TABLE if block.columns else _LONGEST_ALONE
    pad = any(isinstance(c, Rational) and c.denominator > 1 for row in block.rows for c in row)
    rows = [[_cell_text(cell, style, longest, pad_whole=pad) for cell in row] for row in block.rows]
    too_long = block.columns and any(cell.exact_too_long for row in rows for cell in row)
    return without_fractions(rows) if (too_long or block.across) and not style.exact else rows


def without_fractions(rows: list[list[CellText]]) -> list[list[CellText]]:
    return [[cell._replace(exact="") for cell in row] for row in rows]


def sentence(step: Step, style: Style) -> str:
    """Words and figures as one line."""
    return "".join(str(_cell_text(cell, style, _LONGEST_ALONE)) for cell in step)


def working(report: Report, style: Style, write: _Writer = sentence) -> list[str]:
    """The lines that --explain asks for."""
    return [write(step, style) for step in report.steps()] if style.explain and report.steps else []


def _size(cell: Cell) -> Rational | None:
    return estimate(value) if isinstance(value := value_of(cell), Rational | Real) else None


def bar_lengths(block: Block) -> list[Rational]:
    """For each row, its bar as a share of the longest."""
    if block.bar is None:
        return []
    sizes = [max(_size(row[block.bar]) or ZERO, ZERO) for row in block.rows]
    most = max(sizes, default=0)
    return [size / most if most else size for size in sizes]


def heat_levels(block: Block) -> list[list[float | None]]:
    """For each cell, its shade from 0 to 1, or None. Only the numbers of a heat map have one."""
    if not block.across:
        return [[None] * len(row) for row in block.rows]
    sizes = [[None, *map(_size, row[1:])] for row in block.rows]
    known = [size for row in sizes for size in row if size is not None]
    low, high = min(known, default=ZERO), max(known, default=ZERO)

    def level(size: Rational) -> float:
        """Anything above the least is plainly darker, so that "seldom" stands out from "never"."""
        return 0.15 + 0.85 * float((size - low) / (high - low)) if size > low else 0

    return [[None if size is None else level(size) for size in row] for row in sizes]


def heat_colours(level: float) -> tuple[str, str]:
    """A background from pale to deep blue, and a text colour that can be read on it."""
    pale, deep = (239, 246, 252), (8, 69, 148)
    red, green, blue = (round(a + (b - a) * level) for a, b in zip(pale, deep, strict=True))
    return f"#{red:02x}{green:02x}{blue:02x}", "#ffffff" if level > 0.6 else "#000000"


def shade(level: float | None, *, blocks: bool = True) -> str:
    return (SHADES if blocks else " .:+#")[round((level or 0) * 4)]
