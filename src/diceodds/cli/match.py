"""`diceodds match`."""

import re
from typing import Annotated

from diceodds.cli import arc, epic, shattered
from diceodds.cli.answer import Run
from diceodds.cli.question import Text, Words, given, matchup, new_app, option, question
from diceodds.errors import DiceError
from diceodds.inputs import text as typed
from diceodds.questions.report import Report

app = new_app()
_LIKE = 'diceodds match examples/epic.toml "Devastators" vs "Warband"'


def _names(words: list[str]) -> tuple[str, list[str]]:
    """The attacker and the defenders. A comma parts the names of an explosive's several."""
    places = [at for at, word in enumerate(words) if re.fullmatch(typed.VERSUS, word.strip())]
    if places and 0 < (at := min(places, key=lambda at: len(words[at]) < 2)) < len(words) - 1:
        first, second = " ".join(words[:at]), " ".join(words[at + 1 :])
    else:
        first, second = typed.both_sides(words, _LIKE)
    return first, second.split(",")


@app.command()
@question(literal=("words",))
def match(
    run: Run,
    words: Annotated[
        Words, matchup("A roster, and two names in it.", "ROSTER [NAME vs NAME]")
    ] = None,
    modifiers: epic.Modifiers = None,
    cover: epic.Cover = False,
    cover_save: epic.CoverSave = None,
    crossfire: epic.Crossfire = False,
    double: epic.Double = False,
    marshal: epic.Marshal = False,
    sustained: epic.Sustained = False,
    action: epic.Action = None,
    target: epic.Aim = None,
    markers: epic.Markers = None,
    under: epic.Under = None,
    disrupt_saves: epic.DisruptSaves = None,
    assault: Annotated[Text, option("Fight an Epic assault.", among=("firefight", "close"))] = None,
    bonus: epic.Bonus = None,
    attacker_markers: epic.AttackerMarkers = None,
    defender_markers: epic.DefenderMarkers = None,
    cover_die: Annotated[Text, option("ARC: the die that cover adds.", metavar="DIE")] = None,
    hits: arc.Hits = None,
    unload_rule: arc.UnloadRule = None,
    suppress: arc.Suppress = None,
    stun: arc.Stun = None,
    reloads: arc.Reloads = None,
    turns: arc.Turns = None,
    reload_turns: arc.ReloadTurns = None,
    attack_modifier: Annotated[Text, option("Shattered Earth: more attack dice.")] = None,
    damage_modifier: Annotated[Text, option("More damage dice.")] = None,
    defence_modifier: Annotated[
        Text, option("More defence dice.", "--defence-modifier", "--defense-modifier")
    ] = None,
    armour_modifier: Annotated[
        Text, option("More armour dice.", "--armour-modifier", "--armor-modifier")
    ] = None,
    ones: shattered.Ones = None,
    misses: shattered.Misses = None,
    floor: shattered.Floor = False,
    ties: shattered.Ties = None,
) -> Report:
    """Who beats whom, by name from a roster.

    With no names, every attacker meets every defender. Each game takes its own options: Epic's
    come first below, then ARC's from --cover-die, then Shattered Earth's from --attack-modifier.

    \b
    Examples:
      diceodds match examples/epic.toml "Devastators" vs "Warband" --cover
      diceodds match examples/epic.toml Terminators vs Warband --assault close
      diceodds match examples/epic.toml
      diceodds match examples/arc.toml Beamer vs Grip --cover-die d6
    """
    options = epic.with_action(given(locals(), "run", "words"))
    from diceodds.games.match import match as ask

    if not words:
        raise DiceError(f"Name a roster file. Try {_LIKE}")
    path, *names = words
    return ask(run.folder / path, *(_names(names) if names else ()), **options)
