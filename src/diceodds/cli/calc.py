"""`diceodds calc`."""

import sys
from functools import cache
from typing import Annotated

from diceodds.cli.answer import Run
from diceodds.cli.question import LOOSE_WORDS, Text, Words, matchup, new_app, option, question
from diceodds.errors import DiceError, quoted
from diceodds.inputs import files
from diceodds.questions.report import Report

app = new_app()


@app.command(context_settings=LOOSE_WORDS)
@question(literal=("rolls", "file"))
def calc(
    run: Run,
    rolls: Annotated[Words, matchup("One roll, several to compare, or A vs B.", "ROLL...")] = None,
    file: Annotated[
        Text, option("Read a program; - is standard input.", "--file", metavar="FILE")
    ] = None,
    names: Annotated[
        Words, option("Give a name a value or a range.", "--set", metavar="NAME=N")
    ] = None,
) -> Report:
    """Any mechanic, in the dice language.

    Put each roll in single quotes, or the shell will act on ! < > ( ) ; and *. In cmd.exe, use
    double quotes.

    \b
    Examples:
      diceodds calc '4d6kh3'
      diceodds calc 'd8!' vs 'd6!'
      diceodds calc 'p = 4d6; count(p, 6) >= 2 or highest(p) == 5'
      diceodds calc '(n)d6cs5+' --set n=3..8
      diceodds calc --file examples/risk.dice
    """
    from diceodds.language.answer import calc_report
    from diceodds.language.question import texts

    values: dict[str, str] = {}
    for setting in names or []:
        name, equals, value = (part.strip() for part in setting.partition("="))
        if not equals or name.lower() in values:
            problem = "is given twice" if equals else "needs a name and a value"
            raise DiceError(f"--set {quoted(setting)} {problem}. Try --set n=3.")
        values[name.lower()] = value
    if file is None:
        return calc_report(texts(rolls or []), values)
    if rolls:
        raise DiceError("Give a roll or a --file, not both.")
    return calc_report([_program(run, file)], values, "standard input" if file == "-" else file)


@cache  # a sweep asks again and again, and standard input can be read only once
def _program(run: Run, file: str) -> str:
    if file != "-":
        return files.read_text(run.folder / file)
    if run.figure is not None or sys.stdin is None:
        raise DiceError("There is no standard input to read here. Name the program's file.")
    return files.read_stream(sys.stdin.buffer, "Standard input")
