"""`diceodds epic` and `diceodds epic assault`."""

from typing import Annotated, Any

from diceodds.cli.question import Text, Words, flag, given, new_app, option, question
from diceodds.errors import DiceError
from diceodds.questions.report import Report

app = new_app(subcommand_metavar="[assault]")

Modifiers = Annotated[Text, option("Add N to the roll needed: a positive number is harder.")]
Cover = Annotated[bool, flag("The target is in cover: 1 harder.", "--cover")]
CoverSave = Annotated[Text, option("A cover save for infantry. Implies --cover.")]
Crossfire = Annotated[bool, flag("Saves are 1 worse; a first kill adds a marker.", "--crossfire")]
Double = Annotated[bool, flag("Firing after a double: 1 harder.", "--double")]
Marshal = Annotated[bool, flag("Firing on a marshal action: 1 harder.", "--marshal")]
Sustained = Annotated[bool, flag("Sustained fire: 1 easier.", "--sustained")]
Action = Annotated[Text, option("Compare actions: advance,double,sustained.", metavar="LIST")]
Aim = Annotated[Text, option("Which value a weapon fires.", among=("infantry", "vehicle", "light"))]
Markers = Annotated[Text, option("Blast markers that the target has already.")]
Under = Annotated[Text, option("Units beneath a barrage's templates.")]
DisruptSaves = Annotated[Text, option("When Disrupt hits are saved.", among=("first", "last"))]
Bonus = Annotated[Text, option("Added to the attacker's result roll.")]
AttackerMarkers = Annotated[Text, option("The attackers' Blast markers.")]
DefenderMarkers = Annotated[Text, option("The defenders' Blast markers.")]


def with_action(options: dict[str, Any]) -> dict[str, Any]:
    """The options that were given, with an action's flag as the `action`."""
    flags = [name for name in ("double", "marshal", "sustained") if options.pop(name, False)]
    named = flags + ["action"] * ("action" in options)
    if len(named) > 1:
        both = ",".join(filter(None, [options.get("action"), *flags]))
        raise DiceError(
            f"--{named[0]} and --{named[1]} exclude each other: a formation takes one action. "
            f"To compare them, use --action {both}."
        )
    return options | ({"action": flags} if flags else {})


@app.callback(invoke_without_command=True)
@question()
def epic(
    hit: Annotated[Text, option("The weapon's value. Without it, a row for each.")] = None,
    shots: Annotated[Text, option("How many dice; a letter gives formulas.")] = None,
    weapon: Annotated[Words, option("A stat line. Repeat it for a volley.", metavar="LINE")] = None,
    target: Aim = None,
    modifiers: Modifiers = None,
    cover: Cover = False,
    double: Double = False,
    marshal: Marshal = False,
    sustained: Sustained = False,
    action: Action = None,
    save: Annotated[Text, option("The target's armour save.")] = None,
    cover_save: CoverSave = None,
    crossfire: Crossfire = False,
    thick_rear: Annotated[bool, flag("Crossfire leaves its saves alone.", "--thick-rear")] = False,
    reinforced: Annotated[bool, flag("Roll a failed save again.", "--reinforced")] = False,
    invulnerable: Annotated[bool, flag("One more 6+ after all else.", "--invulnerable")] = False,
    units: Annotated[Text, option("Spread the hits over this many units.")] = None,
    markers: Markers = None,
    markers_per_unit: Annotated[Text, option("Markers a unit to break: 2 for Marines.")] = None,
    capacity: Annotated[Text, option("A war engine's damage capacity.")] = None,
    shields: Annotated[Text, option("A war engine's shields.")] = None,
    under: Under = None,
    disrupt_saves: DisruptSaves = None,
) -> Report:
    """Epic Armageddon: shooting, and assaults.

    \b
    Examples:
      diceodds epic --save 4 --modifiers 2
      diceodds epic --weapon "8x AP5+/AT6+" --units 4 --save 4
      diceodds epic --hit 5 --shots 8 --save 4 --action double,sustained
      diceodds epic --hit 5 --save 3..6 --shots 1..12
    """
    options = with_action(given(locals()))
    from diceodds.games.epic import shooting

    return shooting.epic(**options)


@app.command()
@question()
def assault(
    bonus: Bonus = None,
    attackers: Annotated[Text, option("Attacking units.")] = None,
    attacker_hit: Annotated[Text, option("Their close-combat or firefight value.")] = None,
    attacker_save: Annotated[Text, option("Their armour save.")] = None,
    attacker_markers: AttackerMarkers = None,
    defenders: Annotated[Text, option("Defending units.")] = None,
    defender_hit: Annotated[Text, option("Their close-combat or firefight value.")] = None,
    defender_save: Annotated[Text, option("Their armour save.")] = None,
    defender_markers: DefenderMarkers = None,
) -> Report:
    """One result roll, or the whole fight with ties fought again.

    \b
    Examples:
      diceodds epic assault --bonus 2
      diceodds epic assault --attackers 6 --attacker-hit 4 --attacker-save 4 \\
          --defenders 10 --defender-hit 5 --defender-save 6
    """
    options = given(locals())
    from diceodds.games.epic.assault import epic_assault

    return epic_assault(**options)
