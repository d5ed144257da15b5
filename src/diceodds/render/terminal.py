"""A Report in the terminal, fitted to its width."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from math import floor
from typing import NamedTuple

from diceodds.engine import HALF
from diceodds.questions.report import Chance, Report
from diceodds.render import cells
from diceodds.render.cells import Shown
from diceodds.render.layout import Block, blocks
from diceodds.render.numbers import Style, printable


class Segment(NamedTuple):
    """Text and the name of its Rich style. The text is never parsed, so it cannot be markup."""

    text: str
    style: str | None = None


class Screen(NamedTuple):
    """What a table has to fit."""

    width: int = 80
    blocks: bool = True  # whether the encoding has the characters for bars and shades
    colours: bool = False  # whether there are enough for a heat map


Line = list[Segment]
BOLD, DIM, BAR = "bold", "dim", "cyan"
_BAR_WIDTH, _DISTRIBUTION_BAR_WIDTH = 12, 24


def cell_len(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len as wide_len

    return wide_len(text)


def paragraph(text: str, width: int, look: str | None = None, hang: str = "") -> list[Line]:
    wrapped = [
        line
        for part in printable(text).split("\n")
        for line in textwrap.wrap(
            part,
            max(width, 20),
            subsequent_indent=hang,
            break_long_words=False,
            break_on_hyphens=False,
        )
    ]
    return [[Segment(line, look)] for line in wrapped]


def render(report: Report, style: Style, screen: Screen) -> list[Line]:
    width, shown = screen.width, list(blocks(report, style))
    lines = paragraph(report.title, width, BOLD) + paragraph(report.question, width)
    for block in shown:
        axes = f" (rows: {block.columns[0]}, columns: {block.heat})" if block.heat else ""
        lines += [[], *paragraph(cells.sentence(block.title, style) + axes, width, BOLD)]
        lines += _table(block, style, screen)
    if steps := cells.working(report, style):
        lines += [[], [Segment("Working", BOLD)]]
        lines += [line for step in steps for line in paragraph(f" {step}", width, hang="   ")]
    if notes := cells.footnotes(report, shown):
        lines += [[], *(line for note in notes for line in paragraph(note, width, DIM, "  "))]
    return lines


def _padded(text: str, width: int, *, right: bool) -> str:
    gap = " " * (width - cell_len(text))
    return gap + text if right else text + gap


def _column(heading: str | None, column: Sequence[Shown], *, first: bool, tight: bool) -> list[str]:
    """One column, all of one width and with its left margin: the heading, then each cell."""
    exact = max(cell_len(cell.exact) for cell in column)
    text = max(cell_len(cell.text) for cell in column)
    right = any(cell.number or cell.text.lstrip("-").isdigit() for cell in column)
    right = right and not any(cell.text.endswith("+") for cell in column)
    found = [
        (_padded(cell.exact, exact + 2, right=False) if exact else "")
        + _padded(printable(cell.text), text, right=right)
        for cell in column
    ]
    found = found if heading is None else [printable(heading), *found]
    width = max(map(cell_len, found))
    margin = " " * (1 if first or tight else 4 if exact else 2)
    return [margin + _padded(line, width, right=right and not exact) for line in found]


def _columns(block: Block, rows: Sequence[Sequence[Shown]]) -> list[list[str]]:
    headings: Sequence[str | None] = block.columns or [None] * len(rows[0])
    tight = block.heat is not None
    return [
        _column(heading, [row[at] for row in rows], first=at == 0, tight=tight)
        for at, heading in enumerate(headings)
    ]


def _width(columns: Sequence[Sequence[str]]) -> int:
    return sum(cell_len(column[0]) for column in columns)


def _table(block: Block, style: Style, screen: Screen) -> list[Line]:
    """To fit, a table gives up its fractions, then its bars, and then goes in several parts."""
    if not block.rows:
        return []
    rows = cells.texts(block, style)
    columns = _columns(block, rows)
    if _width(columns) + (8 if block.bar else 0) > screen.width and not style.exact:
        columns = _columns(block, cells.without_fractions(rows))
    if block.heat is not None and style.fitting and not style.exact:
        columns = _narrowest(block, style, screen, columns)
    if style.exact and any(_width([columns[0], other]) > screen.width for other in columns[1:]):
        return list(_as_list(block, rows))
    painted = _painted(block, columns, screen)
    lines: list[Line] = []
    for part in _parts([cell_len("".join(s.text for s in c[0])) for c in painted], screen.width):
        lines += [[]] if lines else []
        lines += [[s for at in part for s in painted[at][row]] for row in range(len(columns[0]))]
    longest = _BAR_WIDTH if "Exactly" not in block.columns else _DISTRIBUTION_BAR_WIDTH
    room = min(longest, screen.width - _width(columns) - 2)
    if room >= 4:
        mark = "█" if screen.blocks else "#"
        for line, share in zip(lines[1:], cells.bars(block), strict=False):
            line.append(Segment("  " + mark * floor(share * room + HALF), BAR))
    return [_trimmed(line) for line in lines]


def _narrowest(
    block: Block, style: Style, screen: Screen, columns: list[list[str]]
) -> list[list[str]]:
    """A grid gives up decimal places before it is cut into more parts."""
    chances = any(isinstance(cell, Chance) for row in block.rows for cell in row)
    options = [columns]
    for digits in (1, 0) if chances and _width(columns) + len(columns) > screen.width else ():
        options.append(_columns(block, cells.texts(block, style._replace(digits=digits))))
    return min(
        options, key=lambda c: len(list(_parts([cell_len(x[0]) + 1 for x in c], screen.width)))
    )


def _painted(block: Block, columns: list[list[str]], screen: Screen) -> list[list[Line]]:
    """Each cell with its look. Without colour, a heat map shades its cells with a character."""
    painted = [
        [
            [Segment(text, BOLD if row == 0 and (at or block.columns) else None)]
            for row, text in enumerate(column)
        ]
        for at, column in enumerate(columns)
    ]
    if block.heat is None:
        return painted
    shades = cells.SHADES if screen.blocks else " .:+#"
    for cell in (*painted[0], *(column[0] for column in painted[1:])):
        cell.append(Segment(" "))
    for row, levels in enumerate(cells.warmth(block), 1):
        for at, level in enumerate(levels[1:], 1):
            if screen.colours and level is not None:
                ground, ink = cells.heat_colours(level)
                painted[at][row] = [Segment(columns[at][row] + " ", f"{ink} on {ground}")]
            else:
                painted[at][row] = [Segment(columns[at][row] + cells.shade(level, shades))]
    return painted


def _parts(widths: Sequence[int], room: int) -> Iterator[list[int]]:
    """Runs of columns that fit, each led by the first column."""
    part = [0]
    for at in range(1, len(widths)):
        if len(part) > 1 and sum(widths[i] for i in part) + widths[at] > room:
            yield part
            part = [0]
        part.append(at)
    yield part


def _as_list(block: Block, rows: Sequence[Sequence[Shown]]) -> Iterator[Line]:
    """Fractions too long for a table get a line each, unbroken so that they can be copied."""
    for row in rows:
        yield [
            Segment(
                printable(f" {''.join(block.columns[:1])} {row[0].text}").replace("  ", " "), BOLD
            )
        ]
        for at, cell in enumerate(row[1:], 1):
            heading = f"{block.columns[at]}: " if block.columns else ""
            yield [Segment(printable(f"   {heading}{cell.text}  {cell.exact}").rstrip())]


def _trimmed(line: Line) -> Line:
    while line and " on " not in (line[-1].style or ""):
        last = line.pop()
        if text := last.text.rstrip():
            return [*line, Segment(text, last.style)]
    return line
