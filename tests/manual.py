"""The commands in the manual. Run this file with Python to rewrite their output in place."""

import io
import os
import re
import shlex
import shutil
import tempfile
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path

from diceodds.cli.app import run

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CONSOLE = re.compile(r"(?<=```console\n).*?(?=```)", re.DOTALL)
SHOWN_FILE = re.compile(r"```\w+ title=\"(.+?)\"\n(.*?)```", re.DOTALL)


@contextmanager
def scratch(text=""):
    """A folder with the examples and the files that a page shows, for commands to write in."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        shutil.copytree(ROOT / "examples", "examples")
        for name, content in SHOWN_FILE.findall(text):
            Path(name).write_text(content, encoding="utf-8")
        yield


def output(command):
    """The exit status and all that a command prints. `| head -N` is understood."""
    command, _, lines = command.replace("\\\n", " ").partition(" | head -")
    out = io.StringIO()
    with redirect_stdout(out), redirect_stderr(out):
        status = run(shlex.split(command, comments=True)[1:])
    return status, "".join(out.getvalue().splitlines(True)[: int(lines) if lines else None])


def refreshed(text):
    def block(match):
        commands = re.findall(r"^\$ ((?:.*\\\n)*.*)", match[0], re.MULTILINE)
        return "".join(f"$ {command}\n{output(command)[1]}" for command in commands)

    with scratch(text):
        return CONSOLE.sub(block, text)


if __name__ == "__main__":
    os.environ["COLUMNS"] = "80"
    for page in PAGES:
        page.write_text(refreshed(page.read_text(encoding="utf-8")), encoding="utf-8")
