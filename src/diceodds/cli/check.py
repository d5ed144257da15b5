"""`diceodds check`."""

from pathlib import Path
from typing import Annotated

import typer

from diceodds import limits
from diceodds.claims.judging import ERROR, FAILS, judge_files
from diceodds.cli import console, verdicts
from diceodds.cli.app import ask
from diceodds.cli.question import Budget, Text, Words, flag, matchup, new_app, option
from diceodds.errors import DiceError
from diceodds.inputs import files
from diceodds.inputs.values import read_choice, read_int

app = new_app()
_FORMATS = ("table", "json")


@app.command()
def check(
    paths: Annotated[Words, matchup("Claims files, in TOML or CSV.", "FILE...")] = None,
    form: Annotated[Text, option("How to write the result.", "--format", among=_FORMATS)] = None,
    junit: Annotated[Text, option("Also write a JUnit report.", metavar="FILE.xml")] = None,
    everything: Annotated[bool, flag("List the claims that hold, too.", "--all")] = False,
    budget: Budget = None,
) -> None:
    """Hold printed odds against exact ones.

    Exits with 1 if a claim fails, and with 2 if one cannot be read.

    \b
    Examples:
      diceodds check examples/published-odds.toml
      diceodds check examples/rulebook.csv --all
    """
    if not paths:
        raise DiceError("Name a claims file. Try: diceodds check examples/published-odds.toml")
    form = read_choice(form or "table", "--format", _FORMATS)
    if junit is not None:
        files.check_writable(Path(junit), "--junit", (".xml",))
        if Path(junit).resolve() in [Path(path).resolve() for path in paths]:
            raise DiceError(f"--junit would overwrite {junit}, which is being checked.")
    with limits.budget(read_int(budget or 1, "--budget", 1)), console.progress():
        found = list(judge_files(map(Path, paths), ask))
    if form == "json":
        console.write(verdicts.as_json(found))
    elif any(verdict.claim.place for verdict in found):
        console.show(verdicts.as_lines(found, console.screen().width, everything=everything))
    if junit is not None:
        files.write(Path(junit), verdicts.as_junit(found))
    for verdict in found:
        if verdict.status == ERROR:
            console.error(verdicts.mistake(verdict))
    statuses = {verdict.status for verdict in found}
    raise typer.Exit(2 if ERROR in statuses else 1 if FAILS in statuses else 0)
