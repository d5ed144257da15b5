"""`diceodds scatter` and its four rules."""

from typing import Annotated

import typer

from diceodds.cli.question import Text, flag, given, new_app, option, question
from diceodds.errors import DiceError
from diceodds.games.scatter import question as questions
from diceodds.questions.report import Report

app = new_app()

Distance = Annotated[Text, option("How far it scatters (2d6).", metavar="DICE")]
Skill = Annotated[Text, option("Ballistic skill (0).")]
Always = Annotated[bool, flag("It always scatters, not two times in three.", "--always")]
Radius = Annotated[Text, option("How near it must land: template plus base.", metavar="LENGTH")]
Offset = Annotated[Text, option("How far to the right the target is.", metavar="LENGTH")]
Edge = Annotated[Text, option("How far to the right the table ends.", metavar="LENGTH")]
Reach = Annotated[Text, option("The most that Friendly Scatter moves each way.")]


@app.callback(invoke_without_command=True)
def scatter(ctx: typer.Context) -> None:
    """Where a blast marker lands.

    \b
    Examples:
      diceodds scatter arrow --bs 4 --radius 2.5
      diceodds scatter compare --bs 4 --radius 2.5 --offset 4
    """
    if not ctx.invoked_subcommand:
        raise DiceError(
            "Name a rule: arrow, friendly, fast or compare. Try: diceodds scatter arrow --bs 4"
        )


@app.command()
@question()
def arrow(
    distance: Distance = None,
    bs: Skill = None,
    always: Always = False,
    radius: Radius = None,
    offset: Offset = None,
    edge: Edge = None,
) -> Report:
    """The scatter die.

    \b
    Examples:
      diceodds scatter arrow --bs 4 --radius 2.5 --offset 3
      diceodds scatter arrow --always --edge 5
    """
    return questions.scatter_arrow(**given(locals()))


@app.command()
@question()
def friendly(
    reach: Reach = None,
    always: Always = False,
    radius: Radius = None,
    offset: Offset = None,
    edge: Edge = None,
) -> Report:
    """Friendly Scatter, a house rule with no arrow.

    \b
    Examples:
      diceodds scatter friendly --reach 4 --radius 2.5
      diceodds scatter friendly --reach 4 --always --get distance.mean
    """
    return questions.scatter_friendly(**given(locals()))


@app.command()
@question()
def fast(
    bs: Skill = None,
    targets: Annotated[Text, option("The other targets' distances.", metavar="LIST")] = None,
) -> Report:
    """Fast Blast, a house rule that picks another target.

    \b
    Examples:
      diceodds scatter fast --bs 4 --targets 7.5,9
    """
    return questions.scatter_fast(**given(locals()))


@app.command()
@question()
def compare(
    radius: Radius = None,
    offset: Annotated[Text, option("How far away the neighbour is.", metavar="LENGTH")] = None,
    bs: Skill = None,
    distance: Distance = None,
    reach: Reach = None,
) -> Report:
    """The three rules side by side.

    \b
    Examples:
      diceodds scatter compare --bs 4 --radius 2.5 --offset 4
    """
    return questions.scatter_compare(**given(locals()))
