"""`diceodds check`."""

from collections.abc import Sequence
from pathlib import Path

from diceodds import limits
from diceodds.catalogue import QUESTIONS
from diceodds.claims.judging import ERROR, FAILS, judge_files
from diceodds.cli import console, verdicts
from diceodds.errors import DiceError
from diceodds.inputs import files
from diceodds.questions.command_line import Budget, given_once
from diceodds.questions.option import Choice, Flag, Text


class Check(Budget):
    """Hold printed odds against exact ones.

    Exits with 1 if a claim fails, and with 2 if one cannot be read.
    """

    examples = (
        "diceodds check examples/published-odds.toml",
        "diceodds check examples/rulebook.csv --all",
    )
    usage, usage_help = "FILE...", "Claims files, in TOML or CSV."

    format: Choice = Choice("How to write the result.", ("table", "json"))
    junit: Text = Text("Also write a JUnit report.", metavar="FILE.xml")
    all: Flag = Flag("List the claims that hold, too.")


def check(words: Sequence[str] | None, **typed: Sequence[str]) -> int:
    """Check the files that Typer's `words` name, and give the exit status."""
    options = Check.read(given_once(Check.options, {k: v for k, v in typed.items() if v}))
    if not words:
        raise DiceError(f"Name a claims file. Try: {Check.examples[0]}")
    paths, junit = [Path(word) for word in words], options.junit
    if junit is not None:
        files.check_writable(Path(junit), "--junit", (".xml",))
        if Path(junit).resolve() in map(Path.resolve, paths):
            raise DiceError(f"--junit would overwrite {junit}, which is being checked.")
    with limits.budget(options.budget), console.progress():
        found = list(judge_files(paths, QUESTIONS))
    if options.format == "json":
        console.show(verdicts.as_json(found))
    elif any(verdict.claim.place for verdict in found):
        console.show(verdicts.as_lines(found, console.screen().width, everything=options.all))
    if junit is not None:
        files.write(Path(junit), verdicts.as_junit(found))
    errors = [verdict for verdict in found if verdict.status == ERROR]
    for verdict in errors:
        console.error(verdicts.error_message(verdict))
    return 2 if errors else int(any(verdict.status == FAILS for verdict in found))
