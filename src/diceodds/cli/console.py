"""The program's two streams: answers on one, errors and progress on the other."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from rich.console import Console

from diceodds import limits
from diceodds.render.numbers import printable

_PATIENCE = 0.7  # seconds before progress shows
_LONG_STEPS = 3_000_000  # one piece of work this large is announced, as FLINT cannot be watched


def prepare() -> None:
    """Make both streams safe for any text, whatever their encoding."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
        if reconfigure := getattr(getattr(sys, name), "reconfigure", None):
            reconfigure(errors="replace")


def stop_writing() -> None:
    """The reader has left, as `head` does. That is no failure, and leaves the status as it is."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class _Console(Console):
    def on_broken_pipe(self) -> None:
        self.quiet = True
        stop_writing()


def terminal(stream: TextIO | None = None) -> Console:
    stream = stream or sys.stdout
    # Rich would measure the terminal of standard input, but a pipe should not depend on that.
    piped = not stream.isatty() and not os.environ.get("COLUMNS", "").isdigit()
    return _Console(file=stream, width=80 if piped else None, highlight=False, markup=False)


def write(text: str) -> None:
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:
        stop_writing()


def error(message: str, word: str = "Error: ") -> None:
    sys.stderr.write(f"{word}{printable(message)}\n")


class _Progress:
    """A line on standard error. The work itself redraws it, since FLINT would stall a thread."""

    def __init__(self) -> None:
        self.due = time.monotonic() + _PATIENCE
        self.cells: tuple[int, int] | None = None
        self.bar: Any = None

    def working(self, steps: int) -> None:
        if steps >= _LONG_STEPS or time.monotonic() >= self.due:
            self._draw()

    def tracking(self, done: int, total: int) -> None:
        self.cells = done, total
        self.working(0)

    def _draw(self) -> None:
        if self.bar is None:
            from rich import progress

            columns = (
                progress.BarColumn(),
                progress.TaskProgressColumn(),
                progress.TimeElapsedColumn(),
            )
            console = terminal(sys.stderr)
            self.bar = progress.Progress(
                "Working (Ctrl-C stops)",
                *columns,
                console=console,
                auto_refresh=False,
                transient=True,
            )
            self.bar.add_task("", total=None)
            self.bar.start()
            console.show_cursor()  # Ctrl-C ends the process outright, and could not bring it back
        done, total = self.cells or (0, None)
        self.bar.update(self.bar.task_ids[0], completed=done, total=total, refresh=True)
        self.due = time.monotonic() + 0.1


@contextmanager
def progress() -> Iterator[None]:
    """Show long work on a terminal, and clear the line when the block ends."""
    if not sys.stderr.isatty():
        yield
        return
    shown = _Progress()
    watching, tracking = limits.watcher.set(shown.working), limits.tracker.set(shown.tracking)
    try:
        yield
    finally:
        limits.watcher.reset(watching)
        limits.tracker.reset(tracking)
        if shown.bar:
            shown.bar.stop()
