"""Typer's commands, each built from a declaration when it is first needed."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING

import typer
from typer.core import TyperGroup

from diceodds.catalogue import QUESTIONS
from diceodds.cli.answer import deliver
from diceodds.errors import DiceError, did_you_mean, listing, quoted
from diceodds.questions.command_line import Command, Typed, given_once
from diceodds.questions.option import AnyOption, Flag

if TYPE_CHECKING:
    from typer import _click

COMMANDS = (*QUESTIONS.names(), "check")
# Words that Typer does not know are passed on, so that a claim's line gets the same errors.
_PASS_ON = {"ignore_unknown_options": True, "allow_extra_args": True}

Action = Callable[[typer.Context, Typed, Sequence[str]], None]  # takes the options and the words


class TopLevel(TyperGroup):
    """The commands of `diceodds`."""

    def list_commands(self, ctx: _click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: _click.Context, cmd_name: str) -> _click.Command | None:
        if cmd_name.lower() in COMMANDS:
            return typer_command(cmd_name.lower())
        if ctx.resilient_parsing or cmd_name.startswith("-"):
            return None
        advice = did_you_mean(cmd_name, COMMANDS) or f" The commands are {listing(COMMANDS)}."
        if re.search(r"d[\d%F]", cmd_name, re.IGNORECASE):
            advice = f" For any dice, try: diceodds calc {quoted(cmd_name)}"
        raise DiceError(f"There is no command {quoted(cmd_name)}.{advice}")


class _Subcommands(TyperGroup):
    """The commands that may follow another."""

    def list_commands(self, ctx: _click.Context) -> list[str]:
        return QUESTIONS.names(str(self.name))

    def get_command(self, ctx: _click.Context, cmd_name: str) -> _click.Command | None:
        if cmd_name in self.list_commands(ctx):
            return typer_command(f"{self.name} {cmd_name}")
        if ctx.resilient_parsing:
            return None
        raise QUESTIONS.command(str(self.name)).unknown_word(cmd_name)


@cache
def typer_command(name: str) -> _click.Command:
    """The command that has this name in the catalogue, or `check`."""
    app = typer.Typer(rich_markup_mode=None, add_completion=False)
    if name == "check":
        _add_check(app)
    else:
        _add_question(app, QUESTIONS.command(name))
    command = typer.main.get_command(app)
    command.name = name
    return command


def _add_question(app: typer.Typer, command: Command) -> None:
    def ask(ctx: typer.Context, typed: Typed, words: Sequence[str]) -> None:
        if ctx.invoked_subcommand:
            command.reject_options_before(ctx.invoked_subcommand, typed)
        elif not deliver(command.request(typed, words, line=ctx.obj)):
            raise typer.Exit(1)

    question = command.question
    function = _function(ask, command.options, question.usage, question.usage_help)
    function.__doc__ = _help(question, question.examples)
    if not command.subcommands:
        app.command(context_settings=_PASS_ON)(function)
        return
    app.callback(
        cls=_Subcommands,
        invoke_without_command=True,
        subcommand_metavar=f"[{'|'.join(command.subcommands)}]" if command.options else None,
        context_settings=_PASS_ON,
    )(function)


def _add_check(app: typer.Typer) -> None:
    from diceodds.cli.check import Check

    def check(ctx: typer.Context, typed: Typed, paths: Sequence[str]) -> None:
        raise typer.Exit(Check.read(given_once(Check.options, typed)).run(paths))

    function = _function(check, Check.options, "FILE...", "Claims files, in TOML or CSV.")
    function.__doc__ = _help(Check, Check.examples)
    app.command()(function)


def _help(declaration: type, examples: Iterable[str]) -> str:
    lines = "\n".join(f"  {example}" for example in examples)
    return f"{inspect.getdoc(declaration)}\n\n\b\nExamples:\n{lines}"  # \b keeps the line breaks


def _function(
    action: Action, options: Mapping[str, AnyOption], usage: str, usage_help: str
) -> Callable[..., None]:
    """A function with the signature from which Typer learns these options."""

    def function(ctx: typer.Context, **_: object) -> None:
        typed = {name: value for name, value in ctx.params.items() if value}  # in the order typed
        action(ctx, typed, [*typed.pop("words", ()), *ctx.args])

    kind = inspect.Parameter.KEYWORD_ONLY
    parameters = [inspect.Parameter("ctx", kind, annotation=typer.Context)]
    if usage:
        words = typer.Argument(None, help=usage_help, metavar=usage, show_default=False)
        parameters.append(inspect.Parameter("words", kind, default=words, annotation=list[str]))
    parameters += [_parameter(option) for option in options.values() if option.flags]
    vars(function)["__signature__"] = inspect.Signature(parameters)
    function.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return function


def _parameter(option: AnyOption) -> inspect.Parameter:
    """Typer only gathers the text that is typed for an option, and the option itself reads it."""

    def complete(incomplete: str) -> list[str]:
        return [word for word in option.choices if word.startswith(incomplete)]

    kind = inspect.Parameter.KEYWORD_ONLY
    if isinstance(option, Flag):
        flag = typer.Option(False, *option.flags, help=option.help)
        return inspect.Parameter(option.name, kind, default=flag, annotation=bool)
    texts = typer.Option(
        None,
        *option.flags,
        help=option.help,
        metavar=option.metavar,
        autocompletion=complete if option.choices else None,
    )
    return inspect.Parameter(option.name, kind, default=texts, annotation=list[str])
