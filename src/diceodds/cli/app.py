"""The top-level command, which loads a game's command only when it is asked for."""

import re
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from diceodds import __version__, limits
from diceodds.cli import console
from diceodds.cli.answer import Run
from diceodds.errors import DiceError, did_you_mean, listing, quoted
from diceodds.inputs.text import arguments_as_meant
from diceodds.questions.report import Report

# Each is a module of this package with a Typer called `app`.
QUESTIONS = ("epic", "arc", "shattered", "scatter", "chips", "calc", "match")
COMMANDS = (*QUESTIONS, "check")


@cache
def command(name: str) -> Any:
    found = typer.main.get_command(import_module(f"diceodds.cli.{name}").app)
    found.name = name
    return found


class _Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name.lower() in COMMANDS:
            return command(cmd_name.lower())
        if ctx.resilient_parsing or cmd_name.startswith("-"):
            return None
        advice = did_you_mean(cmd_name, COMMANDS) or f" The commands are {listing(COMMANDS)}."
        if re.search(r"d[\d%F]", cmd_name, re.IGNORECASE):
            advice = f" For any dice, try: diceodds calc {quoted(cmd_name)}"
        raise DiceError(f"There is no command {quoted(cmd_name)}.{advice}")


app = typer.Typer(cls=_Commands, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.callback(invoke_without_command=True)
def diceodds(
    ctx: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Exact odds for tabletop wargame dice.

    \b
    Examples:
      diceodds epic --save 4 --modifiers 2
      diceodds arc d12d4 vs d8d6
      diceodds calc "4d6kh3"
    """
    if version or not ctx.invoked_subcommand:
        console.write(f"diceodds {__version__}\n" if version else ctx.get_help() + "\n")
        raise typer.Exit


def _usage(error: Any) -> DiceError:
    message = str(error.format_message())
    path = getattr(getattr(error, "ctx", None), "command_path", "diceodds")
    stop = "" if message.endswith((".", "?")) else "."
    return DiceError(f"{message}{stop} See '{path} --help' for examples.")


def ask(words: list[str], folder: Path, figure: str) -> Report:
    """Answer a claim's command line in this process, as a question only."""
    words = arguments_as_meant(words)
    name = words[0].lower() if words else ""
    if name not in QUESTIONS or "--help" in words:
        raise DiceError(
            f"run must be a question that starts with {listing(QUESTIONS, 'or')}, as in "
            f'"arc d12d4 vs d8d6", not {quoted(" ".join(words))}.'
        )
    claim = Run(words, folder, figure)
    try:
        command(name).main(
            words[1:],
            f"diceodds {name}",
            standalone_mode=False,
            obj=claim,
            windows_expand_args=False,
        )
    except typer.TyperException as error:
        raise _usage(error) from None
    assert claim.report is not None
    return claim.report


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and give its exit status."""
    words = arguments_as_meant(arguments)
    console.prepare()
    try:
        try:
            root = typer.main.get_command(app)
            status = root.main(words, "diceodds", standalone_mode=False, obj=Run(words))
        except typer.TyperException as error:
            raise _usage(error) from None
        except (MemoryError, OverflowError, RecursionError):
            raise limits.too_large("Ask a smaller question") from None
    except DiceError as error:
        console.error(str(error))
        return 2
    except OSError as error:  # the output cannot be written, as on a full disk
        console.stop_writing()
        console.error(f"Cannot write the answer: {error.strerror}.")
        return 2
    return status if isinstance(status, int) else 0
