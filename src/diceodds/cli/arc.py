"""`diceodds arc`."""

from typing import Annotated

from diceodds.cli.question import (
    LOOSE_WORDS,
    Text,
    Words,
    flag,
    given,
    matchup,
    new_app,
    option,
    question,
)
from diceodds.errors import DiceError
from diceodds.games.arc import question as questions
from diceodds.games.arc.reading import read_matchup
from diceodds.questions.report import Report

app = new_app()

Hits = Annotated[
    Text, option("The rule for hits, or your own margins.", metavar="margin|ratio|1,3,6")
]
UnloadRule = Annotated[Text, option("How an unload value is read.", among=("at-most", "below"))]
Suppress = Annotated[Text, option("The hits that make a target Suppressed.")]
Stun = Annotated[Text, option("The hits that make a target Stunned.")]
Reloads = Annotated[Text, option("Spare loads, for the shots until dry.")]
Turns = Annotated[Text, option("Find the best mode for each of this many turns.")]
ReloadTurns = Annotated[Text, option("The turns that a reload takes (1).")]


@app.command(context_settings=LOOSE_WORDS)
@question(sides=("attack", "defence"))
def arc(
    words: Annotated[
        Words, matchup("Dice such as d12d4, d12d4-1 or d12d4:5.", "ATTACK... vs DEFENCE...")
    ] = None,
    hits: Hits = None,
    unload: Annotated[Text, option("The weapon's unload value.")] = None,
    unload_rule: UnloadRule = None,
    suppress: Suppress = None,
    stun: Stun = None,
    reloads: Reloads = None,
    turns: Turns = None,
    reload_turns: ReloadTurns = None,
    table: Annotated[bool, flag("A crib sheet of all one- and two-die pools.", "--table")] = False,
) -> Report:
    """ARC - The Underworld: highest die against highest die.

    Several attacks are fire modes to compare. Several defences face one explosive.

    \b
    Examples:
      diceodds arc d12d4 vs d8d6
      diceodds arc d10d4:3 d12d4:5 vs d8d6 --reloads 4 --turns 10
      diceodds arc d10d6 vs d8d6 d8 d6d4
      diceodds arc --table
    """
    options = given(locals(), "words", "table")
    if not table:
        return questions.arc(*read_matchup(words or []), **options)
    if words:
        raise DiceError("--table covers every pool, so it takes no dice. Try: diceodds arc --table")
    return questions.arc_table(**options)
