"""The `calc` command: its options, and how its words make up programs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY

from diceodds.errors import DiceError, quoted
from diceodds.inputs.text import QUOTES, VERSUS, unquoted
from diceodds.inputs.values import one_or_many
from diceodds.questions.option import Files, Option, Texts
from diceodds.questions.question import Question
from diceodds.questions.report import Report


class Settings(Option[Sequence[str], dict[str, str]]):
    """Values for a program's names, each written as n=3."""

    flag, default, repeats, metavar = "--set", (), True, "NAME=N"

    def read(self, value: object) -> dict[str, str]:
        settings: dict[str, str] = {}
        for setting in one_or_many(value):
            name, equals, number = (part.strip() for part in str(setting).partition("="))
            if not equals or name.lower() in settings:
                problem = "is given twice" if equals else "needs a name and a value"
                raise DiceError(f"--set {quoted(setting)} {problem}. Try --set n=3.")
            settings[name.lower()] = number
        return settings


class Calc(Question, kw_only=False):
    """Any mechanic, in the dice language.

    Put each roll in single quotes, or the shell will act on ! < > ( ) ; and *. In cmd.exe, use
    double quotes.
    """

    examples = (
        "diceodds calc '4d6kh3'",
        "diceodds calc 'd8!' vs 'd6!'",
        "diceodds calc 'p = 4d6; count(p, 6) >= 2 or highest(p) == 5'",
        "diceodds calc '(n)d6cs5+' --set n=3..8",
        "diceodds calc --file examples/risk.dice",
    )
    usage, usage_help = "ROLL...", "One roll, several to compare, or A vs B."

    rolls: Texts = Texts("The programs to compare.")
    _: KW_ONLY
    file: Files = Files("Read a program, or functions for the others; - is standard input.")
    names: Settings = Settings("Give a name a number, a roll or a range.")

    @classmethod
    def read_words(cls, words: Sequence[str]) -> Mapping[str, object]:
        """Each word is a program, unless a word that is 'vs' or an operator joins them all."""
        words = [word if '"' in word else unquoted(word) for word in map(_unwrapped, words)]
        joined = ["vs" if re.fullmatch(VERSUS, word.strip()) else word for word in words]
        has_operator = any(re.fullmatch(r"[-+*/%<>=!]+|and|or|vs", word) for word in joined)
        has_modifier = any(re.fullmatch(r"[-+]\d+", word) for word in words[1:])
        return {"rolls": [" ".join(joined)] if has_operator or has_modifier else words}

    def answer(self) -> Report:
        # The help need not load the parser.
        from diceodds.language.answer import calc_report
        from diceodds.language.program import Text

        files = [Text(*file.as_program()) for file in self.file]
        return calc_report([*files, *map(Text, self.rolls)], self.names)


def _unwrapped(word: str) -> str:
    """A shell leaves curly quotes on a word, as cmd.exe does single ones."""
    plain = word.strip()
    wrapped = QUOTES.get(plain[:1]) == plain[-1:] and set("“”").isdisjoint(plain[1:-1])
    return plain[1:-1] if wrapped else word
