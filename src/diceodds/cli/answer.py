"""From a question and its options to what is printed or drawn."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import typer

from diceodds import limits
from diceodds.cli import console
from diceodds.engine import Formula
from diceodds.inputs.values import read_choice, read_int, reject_unused_options
from diceodds.questions.report import Figure, Report, case_label
from diceodds.render import cells, numbers, terminal
from diceodds.render.layout import figure_cell
from diceodds.render.numbers import Style

FORMATS = ("table", "json", "csv", "markdown", "html")


class Run:
    """One command line. For a claim, `figure` is set and the Report is kept, not shown."""

    def __init__(self, words: list[str], folder: Path = Path(), figure: str | None = None) -> None:
        self.words, self.folder, self.figure = words, folder, figure
        self.report: Report | None = None


class Display(NamedTuple):
    """The options that say how to show an answer, as they were typed."""

    form: str | None
    get: str | None
    digits: str | None
    exact: bool
    everything: bool
    explain: bool
    plot: str | None

    def style(self) -> Style:
        places = read_int(
            2 if self.digits is None else self.digits, "--digits", 0, limits.SHOWN_DIGITS
        )
        return Style(places, self.exact, self.everything, self.explain, fitting=self.digits is None)

    def idle(self) -> list[str]:
        """Notices for the options that shape a table, where there is no table."""
        typed = {"--digits": self.digits, "--exact": self.exact, "--all": self.everything}
        return [f"{name} changes only tables." for name, value in typed.items() if value]


def answered(
    ask: Callable[..., Report],
    options: dict[str, Any],
    sides: Sequence[str],
    run: Run,
    goal: str | None,
    figure: str | None,
) -> Report:
    """The question's own Report, or that of a sweep or a goal if it has ranges."""
    if goal is None and not any(".." in word or "…" in word for word in run.words):
        return ask(**options)
    import shlex

    from diceodds.questions import sweep as sweeps

    ranges = sweeps.find_ranges(options, sides)
    words = "diceodds " + shlex.join(run.words)
    if goal is not None:
        return sweeps.search(ask, options, ranges, words, goal)
    return sweeps.sweep(ask, options, ranges, words, figure) if ranges else ask(**options)


def deliver(answer: Callable[[str | None], Report], display: Display) -> None:
    """All is worked out before anything is written, so an error never follows half an answer."""
    if display.form is not None:
        display = display._replace(form=read_choice(display.form, "--format", FORMATS))
    style, get = display.style(), display.get
    if get is not None:
        reject_unused_options("with --get, which prints only the figure", explain=style.explain)
    draw = _painter(Path(display.plot)) if display.plot is not None else None
    with console.progress():
        with limits.one_question():
            report = answer(get)
        with limits.one_question():  # a goal may have used up the budget, and must still be shown
            if get is not None and not report.met:
                write = partial(console.error, _missed(report, style), "")
            else:
                write = _writer(report if get is None else report.only(get), display)
            if draw:
                draw(report.only(get) if get is not None and report.focus else report)
    write()
    if not report.met:
        raise typer.Exit(1)


def _painter(path: Path) -> Callable[[Report], None]:
    """What will draw the chart. A bad path, or no matplotlib, is found before the work."""
    from diceodds.inputs import files
    from diceodds.render import plot

    files.check_writable(path, "--plot", (".png", ".svg"))
    plot.require()
    return lambda report: files.write(path, plot.draw(report, path.suffix[1:].lower()))


def _missed(report: Report, style: Style) -> str:
    best = cells.sentence([figure_cell(report.figures(report.headline[0])[0])], style)
    return f"{report.title}. {report.notices[0].rstrip('.')}: {best}."


def _bare(figure: Figure, *, alone: bool, latex: bool) -> str:
    value = figure.value()
    text = numbers.latex(value) if latex and isinstance(value, Formula) else numbers.bare(value)
    label = [] if alone else [case_label(figure.case)]
    return "\t".join(map(numbers.printable, [*label, text])) + "\n"


def _writer(report: Report, display: Display) -> partial[None]:
    form, style = display.form, display.style()
    if display.get is not None:
        figures = report.figures(display.get)
        alone = len(figures) == 1 and not report.focus
        if form is None or (alone and form in ("table", "markdown")):
            text = "".join(_bare(one, alone=alone, latex=form == "markdown") for one in figures)
            return partial(_with_notes, text, [*report.notices, *display.idle()])
    if form in (None, "table"):
        return partial(console.show, terminal.render(report, style, console.screen()))
    text = import_module(f"diceodds.render.{form}").render(report, style)
    if form == "markdown":  # it has character references, so a narrow encoding need lose nothing
        text = text.encode(console.encoding(), "xmlcharrefreplace").decode(console.encoding())
    return partial(_with_notes, text, display.idle() if form in ("json", "csv") else [])


def _with_notes(text: str, notes: Sequence[str]) -> None:
    """Nothing typed is dropped in silence, even where the output has no room to say so."""
    for note in notes:
        console.error(note, "Note: ")
    console.write(text)
