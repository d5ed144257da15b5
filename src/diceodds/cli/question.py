"""What every question command shares: its options, ranges and goals, and its output."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer

from diceodds import limits
from diceodds.cli import console
from diceodds.engine.reals import Formula
from diceodds.errors import DiceError, did_you_mean
from diceodds.render import numbers, terminal
from diceodds.render.numbers import Style
from diceodds.report import Report, case_label
from diceodds.typed import choice, refuse_idle, whole

FORMATS = ("table", "json", "csv", "markdown", "html")
LOOSE_WORDS = {"ignore_unknown_options": True}  # lets a word start with a minus, as -d6 does
Text = str | None  # numbers arrive as typed, so that they can be 4+, a range or a letter
Words = list[str] | None


class Run:
    """One command line. For a claim, `figure` is set and the Report is kept, not shown."""

    def __init__(self, words: list[str], folder: Path = Path(), figure: str | None = None) -> None:
        self.words, self.folder, self.figure = words, folder, figure
        self.report: Report | None = None


def new_app(**settings: Any) -> typer.Typer:
    return typer.Typer(rich_markup_mode=None, add_completion=False, **settings)


def given(options: Mapping[str, Any], *others: str) -> dict[str, Any]:
    """The options that were typed, under the library's names, so that its defaults apply."""
    return {
        name: value
        for name, value in options.items()
        if name not in others and value not in (None, False, [], ())
    }


def option(meaning: str, *names: str, metavar: str = "N", among: Sequence[str] = ()) -> Any:
    def complete(incomplete: str) -> list[str]:
        return [word for word in among if word.startswith(incomplete)]

    if among:
        return typer.Option(*names, help=meaning, metavar="|".join(among), autocompletion=complete)
    return typer.Option(*names, help=meaning, metavar=metavar)


def flag(meaning: str, *names: str) -> Any:
    return typer.Option(*names, help=meaning)


def matchup(meaning: str, metavar: str) -> Any:
    return typer.Argument(help=meaning, metavar=metavar, show_default=False)


Budget = Annotated[Text, option("Allow N times the usual time and memory.", "--budget")]


def _shared(
    ctx: typer.Context,
    form: Annotated[Text, option("How to write the answer.", "--format", among=FORMATS)] = None,
    get: Annotated[Text, option("Print one figure, such as hits.mean.", metavar="NAME")] = None,
    digits: Annotated[Text, option("Decimal places to show (2).")] = None,
    exact: Annotated[bool, flag("Show every fraction, however long.", "--exact")] = False,
    everything: Annotated[bool, flag("Give every outcome its own row.", "--all")] = False,
    explain: Annotated[bool, flag("Show the working, step by step.", "--explain")] = False,
    goal: Annotated[
        Text, option("Search a range, such as 1.., for a figure's value.", metavar="NAME=75%")
    ] = None,
    plot: Annotated[Text, option("Draw a chart to a .png or .svg file.", metavar="FILE")] = None,
    budget: Budget = None,
) -> None:
    """Only its signature is used: the options that are added to every question."""


_SHARED = inspect.signature(_shared).parameters


def question(
    sides: Sequence[str] = (), literal: Sequence[str] = ()
) -> Callable[[Callable[..., Report]], Callable[..., None]]:
    """Make a command of a function from options to a Report.

    A range may stand in any argument but the `literal` ones. `sides` names a range that stands
    before or after 'vs'. A function that reads files takes the `Run` as its argument `run`.
    """

    def decorate(ask: Callable[..., Report]) -> Callable[..., None]:
        own = dict(inspect.signature(ask).parameters)
        wants_run = own.pop("run", None) is not None

        def command(**options: Any) -> None:
            shared = {name: options.pop(name) for name in _SHARED}
            ctx = shared.pop("ctx")
            if ctx.invoked_subcommand:
                misplaced = f"before '{ctx.invoked_subcommand}', whose own options go after it"
                typed = {p.opts[0][2:]: ctx.params[p.name] for p in ctx.command.params}
                return refuse_idle(misplaced, **typed)
            _refuse_unknown(ctx, options.get("words") or options.get("rolls") or ())
            _refuse_repeats(ctx)
            options = {name: options[name] for name in ctx.params if name in options}  # as typed
            fixed = {name: options.pop(name) for name in literal}
            asked = partial(ask, **fixed, **({"run": ctx.obj} if wants_run else {}))
            with limits.budget(whole(shared["budget"] or limits.scaled(1), "--budget", 1)):
                return _serve(partial(_answer, asked, options, sides, ctx.obj), ctx.obj, **shared)

        parameters = [
            parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
            for parameter in (*own.values(), *_SHARED.values())
        ]
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        command.__name__, command.__doc__ = ask.__name__, ask.__doc__
        return command

    return decorate


def _refuse_unknown(ctx: Any, words: Sequence[str]) -> None:
    """With LOOSE_WORDS, a misspelt option arrives among the words."""
    for word in words:
        if re.fullmatch(r"--[a-z][a-z_-]+(=.*)?|-h", word):
            known = [name for parameter in ctx.command.params for name in parameter.opts]
            near = did_you_mean(word.partition("=")[0], known)
            raise DiceError(
                f"No such option: {word}.{near} See '{ctx.command_path} --help' for examples."
            )


def _refuse_repeats(ctx: Any) -> None:
    """Typer would keep the last value and drop the first in silence."""
    typed = [word.partition("=")[0] for word in ctx.obj.words]
    for parameter in ctx.command.params:
        single = parameter.opts[0].startswith("--") and not parameter.multiple
        if single and not parameter.is_flag and sum(map(typed.count, parameter.opts)) > 1:
            raise DiceError(
                f"{parameter.opts[0]} is given more than once. Give it once: one value, a "
                "range such "
                "as 3..6, or where it takes a list, one with commas."
            )


def _answer(
    ask: Callable[..., Report],
    options: dict[str, Any],
    sides: Sequence[str],
    run: Run,
    goal: str | None,
    figure: str | None,
) -> Report:
    if goal is None and not any(".." in word or "…" in word for word in run.words):
        return ask(**options)
    import shlex

    from diceodds import sweeps

    ranges = sweeps.find_ranges(options, sides)
    words = "diceodds " + shlex.join(run.words)
    if goal is not None:
        return sweeps.search(ask, options, ranges, words, goal)
    return sweeps.sweep(ask, options, ranges, words, figure) if ranges else ask(**options)


def _serve(
    answer: Callable[[str | None, str | None], Report],
    run: Run,
    *,
    form: str | None,
    get: str | None,
    digits: str | None,
    goal: str | None,
    plot: str | None,
    budget: str | None,
    **display: bool,
) -> None:
    form = None if form is None else choice(form, "--format", FORMATS)
    style = Style(
        whole(2 if digits is None else digits, "--digits", 0, limits.SHOWN_DIGITS), **display
    )
    style = style._replace(fitting=digits is None)
    if run.figure is not None:
        refuse_idle(
            "in a claim, which names its figure in 'get' and writes no file", plot=plot, get=get
        )
        refuse_idle("in a claim: give it to check itself", budget=budget)
        run.report = answer(goal, run.figure)
        return
    if get is not None:
        refuse_idle("with --get, which prints only the figure", explain=style.explain)
    if (get is not None and form is None) or form in ("json", "csv"):
        asked = {"--digits": digits is not None, "--exact": style.exact, "--all": style.everything}
        for name in filter(asked.get, asked):
            console.error(f"{name} changes only tables; this output is exact already.", "Note: ")
    if plot is not None:
        from diceodds import files
        from diceodds.render import plot as charts

        files.check_writable(Path(plot), "--plot", (".png", ".svg"))
        charts.require()
    # All is worked out before anything is written, so that an error never follows half an answer.
    with console.progress(), limits.metered():
        report = answer(goal, get)
    with console.progress(), limits.metered():
        narrowed = report if get is None or not report.met else report.only(get)
        write = _writer(narrowed, form, style, get if report.met else None)
        if plot is not None:
            chart = charts.draw(narrowed if report.focus else report, Path(plot).suffix[1:].lower())
            files.write(Path(plot), chart)
    if report.met or get is None:
        write()
    else:
        console.error(_missed(report, style), "")
    if not report.met:
        raise typer.Exit(1)


def _missed(report: Report, style: Style) -> str:
    from diceodds.render.cells import sentence
    from diceodds.render.layout import figure_cell

    best = sentence([figure_cell(report.figures(report.headline[0])[0])], style)
    return " ".join([f"{report.title}.", report.notices[0].rstrip(".") + f": {best}."])


def _writer(report: Report, form: str | None, style: Style, get: str | None) -> Callable[[], None]:
    if get is not None:
        figures = report.figures(get)
        alone = len(figures) == 1 and not report.focus
        if form is None or (alone and form in ("table", "markdown")):
            lines = []
            for figure in figures:
                value = figure.value()
                as_latex = form == "markdown" and isinstance(value, Formula)
                text = numbers.latex(value) if as_latex else numbers.bare(value)  # type: ignore[arg-type]
                label = "" if alone else f"{numbers.printable(case_label(figure.case))}\t"
                lines.append(f"{label}{numbers.printable(text)}\n")
            for notice in report.notices:  # nothing typed is dropped in silence, even here
                console.error(notice, "Note: ")
            return partial(console.write, "".join(lines))
    if form in (None, "table"):
        return partial(console.show, terminal.render(report, style, console.screen()))
    return partial(console.write, import_module(f"diceodds.render.{form}").render(report, style))
