"""`diceodds shattered`."""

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
from diceodds.games.shattered import question as game
from diceodds.inputs import text as typed
from diceodds.questions.report import Report

app = new_app()

Ones = Annotated[Text, option("What a 1 scores: -2 (the default), -1 or 0.")]
Misses = Annotated[Text, option("What a 2 to 6 scores: 0 (the default) or -1.")]
Floor = Annotated[bool, flag("Stop each side's net at 0.", "--floor")]
Ties = Annotated[Text, option("What a tied attack does.", among=("miss", "hit"))]


@app.command(context_settings=LOOSE_WORDS)
@question(sides=("attack", "defence"))
def shattered(
    words: Annotated[Words, matchup("Numbers of dice, such as 7 or 5+2.", "POOL [vs POOL]")] = None,
    need: Annotated[Text, option("The net successes that a simple test needs.")] = None,
    damage: Annotated[Text, option("Damage dice, before the margin is added.")] = None,
    armour: Annotated[Text, option("The dice that oppose them.", "--armour", "--armor")] = None,
    ones: Ones = None,
    misses: Misses = None,
    floor: Floor = False,
    ties: Ties = None,
) -> Report:
    """Shattered Earth: pools of d10, simple or opposed.

    \b
    Examples:
      diceodds shattered 7 vs 4
      diceodds shattered 5+2 vs 3+1 --damage 5 --armour 4+1
      diceodds shattered 5 --need 2
      diceodds shattered 3..9 vs 2..6
    """
    options = given(locals(), "words")
    return game.shattered(*typed.sides(words or [], game.LIKE), **options)
