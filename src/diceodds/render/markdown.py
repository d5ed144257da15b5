"""A Report as Markdown, to paste into an article or a forum post."""

from __future__ import annotations

import re
from collections.abc import Iterator

from diceodds.engine import Formula
from diceodds.questions.report import Report
from diceodds.render import cells
from diceodds.render.layout import Block, blocks
from diceodds.render.numbers import Style, latex, printable

_MATH = "\ue000"  # fences our own LaTeX off from the text that gets escaped


def _math(formula: Formula) -> str:
    return f"{_MATH}{latex(formula)}{_MATH}"


def _escaped(text: str) -> str:
    plain = " ".join(printable(text).split())
    return re.sub(r"([\\`*_\[\]|$~&]|^#)", r"\\\1", plain).replace("<", "&lt;")


def _with_math(text: str, report: Report) -> str:
    if _MATH in report.title + report.question:  # then the fences cannot be trusted
        return _escaped(text)
    parts = re.split(f"{_MATH}(\\$[^{_MATH}]*\\$){_MATH}", text)
    return " ".join(part if at % 2 else _escaped(part) for at, part in enumerate(parts)).strip()


def _table(block: Block, style: Style, report: Report) -> Iterator[str]:
    rows = cells.texts(block, style, _math)
    headings = cells.corner(block) or ["Figure", "Value"]
    levels = cells.warmth(block) if block.heat is not None else None
    numeric = [any(row[at].number for row in rows) for at in range(len(headings))]
    yield "| " + " | ".join(map(_escaped, headings)) + " |"
    yield "|" + "|".join("---:" if right else "---" for right in numeric) + "|"
    for place, row in enumerate(rows):
        texts = [
            _with_math(f"{cell.exact} ({cell.text})" if cell.exact else cell.text, report)
            if at
            else _escaped(cell.text)
            for at, cell in enumerate(row)
        ]
        if levels:
            texts = [
                f"{t} {cells.shade(x)}".strip() for t, x in zip(texts, levels[place], strict=True)
            ]
        yield "| " + " | ".join(texts) + " |"


def render(report: Report, style: Style) -> str:
    shown = list(blocks(report, style))
    parts = [f"## {_escaped(report.title)}", _escaped(report.question)]
    for block in shown:
        title = _escaped(cells.sentence(block.title, style))
        parts += [title and f"**{title}**", "\n".join(_table(block, style, report))]
    if steps := cells.working(report, style, _math):
        lines = [f"{number}. {_with_math(step, report)}" for number, step in enumerate(steps, 1)]
        parts += ["**Working**", "\n".join(lines)]
    parts.append("\n".join(f"- {_escaped(note)}" for note in cells.footnotes(report, shown)))
    return "\n\n".join(filter(None, parts)) + "\n"
