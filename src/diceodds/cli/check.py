"""`diceodds check`."""

from collections.abc import Sequence
from pathlib import Path

from diceodds import limits
from diceodds.catalogue import QUESTIONS
from diceodds.claims.judging import ERROR, FAILS, judge_files
from diceodds.cli import console, verdicts
from diceodds.errors import DiceError
from diceodds.inputs import files
from diceodds.questions.command_line import Budget
from diceodds.questions.option import Choice, Flag, Text


class Check(Budget):
    """Hold printed odds against exact ones.

    Exits with 1 if a claim fails, and with 2 if one cannot be read.
    """

    examples = (
        "diceodds check examples/published-odds.toml",
        "diceodds check examples/rulebook.csv --all",
    )

    format: Choice = Choice("How to write the result.", ("table", "json"))
    junit: Text = Text("Also write a JUnit report.", metavar="FILE.xml")
    all: Flag = Flag("List the claims that hold, too.")

    def run(self, paths: Sequence[str]) -> int:
        """Check these files, and give the exit status."""
        if not paths:
            raise DiceError(f"Name a claims file. Try: {self.examples[0]}")
        if self.junit is not None:
            files.check_writable(Path(self.junit), "--junit", (".xml",))
            if Path(self.junit).resolve() in [Path(path).resolve() for path in paths]:
                raise DiceError(f"--junit would overwrite {self.junit}, which is being checked.")
        with limits.budget(self.budget), console.progress():
            found = list(judge_files(map(Path, paths), QUESTIONS))
        if self.format == "json":
            console.write(verdicts.as_json(found))
        elif any(verdict.claim.place for verdict in found):
            console.show(verdicts.as_lines(found, console.screen().width, everything=self.all))
        if self.junit is not None:
            files.write(Path(self.junit), verdicts.as_junit(found))
        errors = [verdict for verdict in found if verdict.status == ERROR]
        for verdict in errors:
            console.error(verdicts.error_message(verdict))
        return 2 if errors else int(any(verdict.status == FAILS for verdict in found))
