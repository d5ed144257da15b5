"""Who beats whom: one pair from a roster, or the grid of all of them."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from diceodds.errors import DiceError, listing
from diceodds.games.arc.roster import ArcRoster
from diceodds.games.epic.roster import EpicRoster
from diceodds.games.shattered.roster import ShatteredRoster
from diceodds.inputs import files
from diceodds.inputs import text as typed
from diceodds.inputs.values import read_list
from diceodds.questions.entries import Document, folded
from diceodds.questions.grid import Axis, Grid
from diceodds.questions.report import Report, question
from diceodds.questions.roster import Roster

GAMES: dict[str, type[Roster]] = {
    "epic": EpicRoster,
    "arc": ArcRoster,
    "shattered": ShatteredRoster,
}


def read_roster(path: Path) -> tuple[str, Roster]:
    sections = files.read_toml(files.read_text(path), path)
    head = {
        typed.spelling(key): sections.pop(key)
        for key in list(sections)
        if typed.spelling(key) in ("version", "game")
    }
    document = Document(path, sections, [])
    if "version" in head:
        files.check_version(head["version"], path)
    else:
        document.mistakes.append(
            f"key 'version': Start the file with version = {files.FORMAT_VERSION}."
        )
    game = folded(str(head.get("game", ""))).partition(" ")[0]
    if game not in GAMES:
        games = listing((f'"{name}"' for name in GAMES), "or")
        document.mistakes.append(f"key 'game': Before the first entry, set game to {games}.")
        document.raise_mistakes()
    roster = GAMES[game](document)
    document.finish()
    return game, roster


@question
def match(
    roster: str | PathLike[str],
    attacker: str | None = None,
    defender: str | Sequence[str] | None = None,
    **options: Any,
) -> Report:
    """A game's usual answer for two names in a roster, or with no names the grid of every pair.

    The options are the situational ones of the `match` command, such as `cover=True`.
    """
    game, profiles = read_roster(Path(roster))
    options = {
        key: value for key, value in options.items() if value is not None and value is not False
    }
    for key in options:
        if key not in profiles.OPTIONS:
            known = listing(f"--{name.replace('_', '-')}" for name in profiles.OPTIONS)
            raise DiceError(
                f"--{key.replace('_', '-')} has no effect on this {game} roster, which takes "
                f"{known}."
            )
    if attacker is not None and defender is not None:
        defenders = [defender] if isinstance(defender, str) else defender
        return profiles.answer(attacker, defenders, options, in_grid=False)
    if attacker is not None or defender is not None:
        raise DiceError("Name both an attacker and a defender, or neither for the whole grid.")
    down, across = profiles.sides()
    if not down or not across:
        raise DiceError(f"{roster} needs at least one attacker and one defender for a grid.")
    given = [
        key.replace("_", " ") + ("" if value is True else f" {listing(read_list(value))}")
        for key, value in options.items()
    ]
    return Grid(
        f"Every attacker against every defender in {Path(roster).name}",
        f"With {listing(given)}." if given else "",
        [Axis("attacker", down), Axis("defender", across)],
        lambda pair: profiles.answer(pair[0], pair[1:], options, in_grid=True),
        profiles.headline(options),
    ).report()
