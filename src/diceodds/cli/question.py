"""What every question command shares: the way that its options are declared and read."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Annotated, Any

import typer

from diceodds import limits
from diceodds.cli.answer import FORMATS, Display, answered, deliver
from diceodds.errors import DiceError, did_you_mean
from diceodds.inputs.values import read_int, reject_unused_options
from diceodds.questions.report import Report

LOOSE_WORDS = {"ignore_unknown_options": True}  # lets a word start with a minus, as -d6 does
Text = str | None  # numbers arrive as typed, so that they can be 4+, a range or a letter
Words = list[str] | None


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
                return reject_unused_options(misplaced, **typed)
            _refuse_unknown(ctx, options.get("words") or options.get("rolls") or ())
            _refuse_repeats(ctx)
            options = {name: options[name] for name in ctx.params if name in options}  # as typed
            fixed = {name: options.pop(name) for name in literal}
            asked = partial(ask, **fixed, **({"run": ctx.obj} if wants_run else {}))
            run, budget = ctx.obj, shared.pop("budget")
            answer = partial(answered, asked, options, sides, run, shared.pop("goal"))
            if run.figure is not None:
                idle = {"get": shared["get"], "plot": shared["plot"], "budget": budget}
                reject_unused_options("in a claim, which only asks for the figure in 'get'", **idle)
                run.report = answer(run.figure)
                return None
            with limits.budget(read_int(budget or 1, "--budget", 1)):
                return deliver(answer, Display(**shared))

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
                "range such as 3..6, or where it takes a list, one with commas."
            )
