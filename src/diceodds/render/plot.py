"""A Report as a chart. Floats appear here only as places on a page."""

from __future__ import annotations

import io
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import cycle, pairwise
from math import isnan
from typing import Any

from diceodds.engine import Odds, Rational, Real, estimate
from diceodds.errors import DiceError
from diceodds.questions.report import Cell, Chance, Distribution, Figure, Report, Table, case_label
from diceodds.render.cells import show
from diceodds.render.layout import figure_cell, groups
from diceodds.render.numbers import Style, as_float, printable

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000")
_MARKERS = "osD^vPX*"
_RARE = Rational(1, 10_000)
_MOST_POINTS, _MOST_PANELS = 400, 6
_SETTINGS = {
    "text.parse_math": False,  # a dollar sign in a unit's name is only a dollar sign
    "svg.hashsalt": "diceodds",
    "axes.spines.top": False,
    "axes.spines.right": False,
}

Panel = Callable[[Any], None]


def require() -> Any:
    try:
        import matplotlib
    except ImportError:
        raise DiceError(
            'Charts need matplotlib. In the checkout, install it with: pip install ".[plot]"'
        ) from None
    return matplotlib


def draw(report: Report, kind: str) -> bytes:
    """The chart as the bytes of a "png" or an "svg" file."""
    matplotlib = require()
    from matplotlib.figure import Figure as Page

    panels = list(_panels(report))[:_MOST_PANELS]
    if not panels:
        raise DiceError("A formula has no chart. Give a range, such as 1..12, for the letter.")
    out = io.BytesIO()
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # such as a letter that the font lacks
        heights = [height for height, _ in panels]
        page = Page(figsize=(8, sum(heights) + 0.7), dpi=130, layout="constrained")
        page.suptitle(_wrapped(report.title, 80), fontweight="bold")
        strips: Any = page.subfigures(len(panels), squeeze=False, height_ratios=heights)
        for (_, panel), (strip,) in zip(panels, strips, strict=True):
            panel(strip.subplots())
        page.savefig(out, format=kind, metadata={"Date": None} if kind == "svg" else None)
    return out.getvalue()


def _wrapped(text: str, width: int) -> str:
    return "\n".join(textwrap.wrap(printable(text), width, max_lines=3))


def _height(cell: Cell) -> float:
    value = cell.value if isinstance(cell, Chance) else cell
    if not isinstance(value, Rational | Real | int):
        return float("nan")
    near = as_float(estimate(Rational(value) if isinstance(value, int) else value))
    if near is None:
        raise DiceError("These numbers are too large to draw.")
    return near * 100 if isinstance(cell, Chance) else near


def _panels(report: Report) -> Iterator[tuple[float, Panel]]:
    for group in groups(report):
        first, parts = group[0], list[Any](group)
        if isinstance(first, Distribution):
            yield 3.2, partial(_bars if len(group) == 1 else _curves, parts)
            if first.radial:
                yield 4.5, partial(_rings, first)
        elif isinstance(first, Figure):
            chances = [figure for figure in parts if figure.chance] or parts
            labels = [", ".join(filter(None, (f.label, case_label(f.case)))) for f in chances]
            if len(chances) > 1 or len(groups(report)) == 1:  # one bar alone says little
                yield from _ranking("", labels, [figure_cell(figure) for figure in chances])
        elif first.kind in ("heat", "chart"):
            yield min(7, 2.2 + 0.3 * len(first.rows())), partial(_heat, first)
        elif first.kind == "lines":
            for chance in (True, False):
                columns = range(1, len(first.columns))
                if same := [c for c in columns if isinstance(first.rows()[0][c], Chance) == chance]:
                    yield 3.2, partial(_lines, first, same)
        elif first.kind == "bar":
            labels = [str(row[0]) for row in first.rows()]
            title = f"{first.columns[-1]}, by {first.columns[0].lower()}"
            yield from _ranking(title, labels, [row[-1] for row in first.rows()])


def _ranking(
    title: str, labels: Sequence[str], cells: Sequence[Cell]
) -> Iterator[tuple[float, Panel]]:
    heights, chance = [_height(cell) for cell in cells], isinstance(cells[0], Chance)

    def panel(axes: Any) -> None:
        bars = axes.barh(range(len(labels)), heights, color=COLOURS[0])
        axes.bar_label(bars, [_label(cell) for cell in cells], padding=3)
        axes.set_yticks(range(len(labels)), [_wrapped(label, 44) for label in labels])
        axes.invert_yaxis()
        axes.margins(x=0.12)
        axes.set(title=_wrapped(title, 70), xlabel="Chance (%)" if chance else "Value")

    if not all(map(isnan, heights)):  # formulas have no height
        yield min(8, 1 + 0.3 * len(labels)), panel


def _likely(dist: Odds) -> list[Any]:
    """The outcomes that would show on a chart."""
    outcomes = dist.outcomes(_RARE)
    if dist.numeric and len(outcomes) > 40 and None not in dist.span():
        low, high = dist.quantile(_RARE), dist.quantile(1 - _RARE)
        outcomes = [outcome for outcome in outcomes if low <= outcome <= high]
    return outcomes


def _whole_ticks(axes: Any) -> None:
    from matplotlib.ticker import MaxNLocator

    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))


def _bars(parts: Sequence[Distribution], axes: Any) -> None:
    dist = parts[0].value()
    outcomes = _likely(dist)
    axes.set(title=_wrapped(parts[0].label, 70), xlabel=printable(parts[0].label))
    axes.set_ylabel("Chance (%)")
    if len(outcomes) > _MOST_POINTS and dist.numeric:
        edges = [*outcomes[:: -(-len(outcomes) // _MOST_POINTS)], outcomes[-1]]
        reach = [dist.at_least(edge) for edge in edges]
        shares = [_height(Chance(a - b)) for a, b in pairwise(reach)]
        axes.stairs(shares, [_height(edge) for edge in edges], fill=True, color=COLOURS[0])
        axes.set_ylabel("Chance of each band (%)")
        return
    heights = [_height(Chance(dist.exactly(outcome))) for outcome in outcomes]
    if not dist.numeric:
        axes.bar([printable(str(outcome)) for outcome in outcomes], heights, color=COLOURS[0])
        return
    places = [_height(outcome) for outcome in outcomes]
    gap = min((b - a for a, b in pairwise(places)), default=1)
    width = max(0.85 * gap, (places[-1] - places[0]) / _MOST_POINTS)
    axes.bar(places, heights, width=width, color=COLOURS[0])
    _whole_ticks(axes)


def _rings(part: Distribution, axes: Any) -> None:
    """Where something lands that moves a rolled distance in any direction."""
    from matplotlib.collections import PatchCollection
    from matplotlib.patches import Wedge

    dist = part.value()
    reaches = _likely(dist)
    rings = [Wedge((0, 0), r + 0.45, 0, 360, width=0.9 if r else None) for r in reaches]
    shaded = PatchCollection(rings, cmap="viridis")
    shaded.set_array([_height(Chance(dist.exactly(reach))) for reach in reaches])
    axes.add_collection(shaded)
    axes.autoscale_view()
    axes.figure.colorbar(shaded, ax=axes, label="Chance of each ring (%)")
    axes.set(aspect="equal", title="Where it lands", xlabel="Right", ylabel="Farther")


def _curves(parts: Sequence[Distribution], axes: Any) -> None:
    numeric = all(part.value().numeric for part in parts)
    for part, colour, marker in zip(parts, cycle(COLOURS), cycle(_MARKERS)):
        dist = part.value()
        outcomes = _likely(dist)
        outcomes = outcomes[:: -(-len(outcomes) // _MOST_POINTS)]
        ask = dist.at_least if numeric else dist.exactly
        axes.plot(
            [_height(x) if numeric else printable(str(x)) for x in outcomes],
            [_height(Chance(ask(outcome))) for outcome in outcomes],
            color=colour,
            marker=marker,
            markevery=1 + len(outcomes) // 30,
            linestyle="-" if numeric else "",
        )
    how = "at least this" if numeric else "exactly this"
    axes.set(title=_wrapped(parts[0].label, 70), xlabel=printable(parts[0].label))
    axes.set_ylabel(f"Chance of {how} (%)")
    axes.legend(axes.lines, [_wrapped(case_label(part.case), 40) for part in parts])
    axes.grid(alpha=0.3)
    if numeric:
        _whole_ticks(axes)


def _lines(table: Table, columns: Sequence[int], axes: Any) -> None:
    rows = table.rows()
    places = [int(str(row[0])) for row in rows]
    for column, colour, marker in zip(columns, cycle(COLOURS), cycle(_MARKERS)):
        heights = [_height(row[column]) for row in rows]
        axes.plot(places, heights, color=colour, marker=marker, markevery=1 + len(rows) // 30)
    names = [_wrapped(table.columns[column], 40) for column in columns]
    unit = "Chance (%)" if isinstance(rows[0][columns[0]], Chance) else "Value"
    title = table.title or ", ".join(names)
    axes.set(title=_wrapped(title, 70), xlabel=printable(table.columns[0]), ylabel=unit)
    if len(columns) > 1:
        axes.legend(axes.lines, names)
    axes.grid(alpha=0.3)
    _whole_ticks(axes)


def _heat(table: Table, axes: Any) -> None:
    from matplotlib.colors import PowerNorm

    rows, headings = table.rows(), [printable(heading) for heading in table.columns[1:]]
    values = [[_height(cell) for cell in row[1:]] for row in rows]
    chance = any(isinstance(cell, Chance) for row in rows for cell in row)
    known = sorted(value for row in values for value in row if not isnan(value))
    # Under one towering cell, such as a scatter's aim point, the others would all look alike.
    towering = known and known[0] >= 0 and known[-1] > 5 * known[len(known) * 9 // 10 - 1]
    image = axes.imshow(
        values, cmap="viridis", aspect="auto", norm=PowerNorm(0.4 if towering else 1)
    )
    axes.figure.colorbar(
        image, ax=axes, label="Chance (%)" if chance else _wrapped(table.title, 30)
    )
    across, down = (range(0, count, 1 + count // 25) for count in (len(headings), len(rows)))
    slant = {"rotation": 45, "ha": "right"} if sum(len(headings[i]) for i in across) > 55 else {}
    axes.set_xticks(across, [headings[index] for index in across], **slant)
    axes.set_yticks(down, [printable(str(rows[index][0])) for index in down])
    axes.set(title=_wrapped(table.title, 70), xlabel=printable(table.across))
    axes.set_ylabel(printable(table.columns[0]))
    if len(headings) > 14 or len(rows) > 20:
        return
    for y, row in enumerate(values):
        for x, value in enumerate(row):
            if not isnan(value):
                ink = "white" if image.norm(value) < 0.55 else "black"
                text = _label(rows[y][x + 1]).rstrip("%")
                axes.text(x, y, text, ha="center", va="center", color=ink, fontsize=8)


def _label(cell: Cell) -> str:
    """A value on a chart is rounded from the exact one, as it is in a table."""
    text = show(cell, Style(digits=1 if isinstance(cell, Chance) else 2), 0).text
    return "<0.1%" if text.startswith("1 in") else text
