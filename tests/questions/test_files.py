"""An option that names several files."""

import io
import sys

import pytest

from diceodds.errors import DiceError
from diceodds.questions.command_line import Command, Request
from diceodds.questions.option import Files
from diceodds.questions.question import Question
from diceodds.questions.report import Report


class Join(Question):
    file: Files = Files("The files.")

    def answer(self):
        texts = [one.standard_input if one.name == "-" else one.text for one in self.file]
        return Report("+".join(texts))


def joined(line, folder=None):
    command = Command("join", Join, [])
    return Request(command, *command.split(line.split()), line, folder).answer(None).title


def test_each_file_is_looked_for_in_the_folder(tmp_path):
    for name in "ab":
        (tmp_path / name).write_text(name.upper())
    assert joined("--file b --file a --file b", tmp_path) == "B+A"
    assert joined("") == ""
    assert Join.ask({"file": tmp_path / "a"}).title == "A"


def test_standard_input_is_read_once_and_never_by_a_claim(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"piped")))
    assert joined("--file - --file -") == "piped"
    with pytest.raises(DiceError, match="no standard input"):
        joined("--file -", tmp_path)
