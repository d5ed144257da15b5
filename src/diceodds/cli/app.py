"""Who runs a command line, and how a run ends: with a status, and never a traceback."""

from collections.abc import Sequence

from diceodds import limits
from diceodds.catalogue import QUESTIONS
from diceodds.cli import console
from diceodds.cli.answer import deliver
from diceodds.errors import DiceError
from diceodds.inputs.text import arguments_as_meant


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and give its exit status."""
    console.prepare()
    line = arguments_as_meant(arguments)
    try:
        if request := QUESTIONS.read(line[1:] if line[:1] == ["--"] else line):
            return deliver(request)
        from diceodds.cli import commands  # Typer takes longer to load than most answers take

        return commands.run(line)
    except DiceError as error:
        console.error(error)
    except (MemoryError, OverflowError, RecursionError):
        console.error(limits.too_large("Ask a smaller question"))
    except OSError as error:  # the output cannot be written, as on a full disk
        console.stop_writing()
        console.error(f"Cannot write the answer: {error.strerror}.")
    return 2
