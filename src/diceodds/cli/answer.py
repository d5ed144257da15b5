"""From a question and its output options to what is printed or drawn."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path

from diceodds import limits
from diceodds.cli import console
from diceodds.engine import Formula
from diceodds.inputs import files
from diceodds.questions.command_line import Output, Request
from diceodds.questions.report import Figure, Report, case_label
from diceodds.render import cells, numbers, terminal
from diceodds.render.numbers import Style


def deliver(request: Request) -> int:
    """Show the answer, and give the exit status: 1 for a goal that was not reached.

    All is worked out before anything is written, so an error never follows half an answer.
    """
    output, get = request.output, request.output.get
    if get is not None:
        output.reject_unused_options("with --get, which prints only the figure", "explain")
    draw = _painter(Path(output.plot)) if output.plot is not None else None
    with limits.budget(output.budget), console.progress():
        with limits.one_question():
            report = request.answer(get)
        with limits.one_question():  # a goal may have used up the budget, and must still be shown
            write = _writer(report, output)
            if draw:
                draw(report.only(get) if get is not None and report.focus else report)
    write()
    return 0 if report.met else 1


def _painter(path: Path) -> Callable[[Report], None]:
    """What will draw the chart. A bad path, or no matplotlib, is found before the work."""
    from diceodds.render import plot

    files.check_writable(path, "--plot", (".png", ".svg"))
    plot.require()
    return lambda report: files.write(path, plot.draw(report, path.suffix[1:].lower()))


def _writer(report: Report, output: Output) -> Callable[[], None]:
    """What will write the answer, which is rendered now."""
    form, digits = output.format, 2 if output.digits is None else output.digits
    style = Style(digits, output.exact, output.all, output.explain, fitting=output.digits is None)
    for_tables = [name for name in ("digits", "exact", "all") if name in output.given]
    unused = [f"--{name} changes only tables." for name in for_tables]
    if output.get is not None and not report.met:
        best = cells.sentence([report.figures(report.headline[0])[0].cell()], style)
        return partial(console.error, f"{report.title}. {report.best_seen}: {best}.", "")
    if output.get is not None:
        report = report.only(output.get)
        figures = report.figures(output.get)
        alone = len(figures) == 1 and not report.focus
        if form is None or (alone and form in ("table", "markdown")):
            text = "".join(_line(one, alone=alone, latex=form == "markdown") for one in figures)
            return partial(_write_with_notes, text, [*report.notices, *unused])
    if form in (None, "table"):
        return partial(console.show, terminal.render(report, style, console.screen()))
    text = import_module(f"diceodds.render.{form}").render(report, style)
    if form == "markdown":  # it has character references, so a narrow encoding need lose nothing
        text = text.encode(console.encoding(), "xmlcharrefreplace").decode(console.encoding())
    return partial(_write_with_notes, text, unused if form in ("json", "csv") else [])


def _line(figure: Figure, *, alone: bool, latex: bool) -> str:
    """A figure as --get prints it: after its row's label and a tab, unless it is the only one."""
    value = figure.value()
    text = numbers.latex(value) if latex and isinstance(value, Formula) else numbers.bare(value)
    label = [] if alone else [case_label(figure.case)]
    return "\t".join(map(numbers.printable, [*label, text])) + "\n"


def _write_with_notes(text: str, notes: Sequence[str]) -> None:
    """Nothing typed is dropped in silence, even where the output has no room to say so."""
    for note in notes:
        console.error(note, "Note: ")
    console.write(text)
