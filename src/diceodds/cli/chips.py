"""`diceodds chips`."""

from typing import Annotated

from diceodds.cli.question import (
    LOOSE_WORDS,
    Text,
    Words,
    given,
    matchup,
    new_app,
    option,
    question,
)
from diceodds.games.chips import question as questions
from diceodds.inputs import text as typed
from diceodds.questions.report import Report

app = new_app()


@app.command(context_settings=LOOSE_WORDS)
@question(sides=("own", "enemy"))
def chips(
    words: Annotated[Words, matchup("The units on each side, yours first.", "OWN vs ENEMY")] = None,
    two_chip: Annotated[Text, option("Own units that put in two chips.")] = None,
    enemy_two_chip: Annotated[Text, option("Enemy units that put in two chips.")] = None,
    spent: Annotated[Text, option("Own chips already drawn or spent.")] = None,
    enemy_spent: Annotated[Text, option("Enemy chips already drawn or spent.")] = None,
    draws: Annotated[Text, option("Count own chips among the first N.")] = None,
    nth: Annotated[Text, option("Find the draw that brings own chip N.")] = None,
) -> Report:
    """Chip-draw activation, beside initiative and alternation.

    \b
    Examples:
      diceodds chips 8 vs 6
      diceodds chips 8 vs 6 --two-chip 2 --enemy-spent 1
      diceodds chips 8 vs 6 --draws 5 --get drawn.at-least.3
    """
    options = given(locals(), "words")
    return questions.chips(*typed.both_sides(words or [], questions.LIKE), **options)
