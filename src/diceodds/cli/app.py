"""The top-level command, and how a run ends: with a status, and never a traceback."""

from collections.abc import Sequence
from typing import Annotated

import typer

from diceodds import __version__, limits
from diceodds.cli import console
from diceodds.cli.commands import TopLevel
from diceodds.errors import DiceError
from diceodds.inputs.text import arguments_as_meant
from diceodds.questions.command_line import misuse

app = typer.Typer(cls=TopLevel, rich_markup_mode=None, pretty_exceptions_enable=False)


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


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and give its exit status."""
    console.prepare()
    try:
        return _dispatch(arguments_as_meant(arguments))
    except DiceError as error:
        console.error(str(error))
    except OSError as error:  # the output cannot be written, as on a full disk
        console.stop_writing()
        console.error(f"Cannot write the answer: {error.strerror}.")
    return 2


def _dispatch(line: list[str]) -> int:
    try:
        status = typer.main.get_command(app).main(line, "diceodds", standalone_mode=False, obj=line)
    except typer.TyperException as error:
        message = error.format_message()
        stop = "" if message.endswith((".", "?")) else "."
        command = getattr(getattr(error, "ctx", None), "command_path", "diceodds")
        raise misuse(message + stop, command) from None
    except (MemoryError, OverflowError, RecursionError):
        raise limits.too_large("Ask a smaller question") from None
    return status if isinstance(status, int) else 0
