"""The assault question: who wins, and at what cost?"""

from __future__ import annotations

from collections.abc import Iterator

from diceodds.errors import DiceError, counted
from diceodds.games.epic.fight import RESULT_ROLL, Fight, Round, Side
from diceodds.games.epic.rules import Unit
from diceodds.inputs.values import IntLike, optional, read_int
from diceodds.questions.report import Chance, Report, Step, distribution, figure, question


@question
def epic_assault(
    *,
    bonus: IntLike = 0,
    attackers: IntLike | None = None,
    attacker_hit: IntLike | None = None,
    attacker_save: IntLike | None = None,
    attacker_markers: IntLike | None = None,
    defenders: IntLike | None = None,
    defender_hit: IntLike | None = None,
    defender_save: IntLike | None = None,
    defender_markers: IntLike | None = None,
) -> Report:
    """An Epic assault: with only a `bonus` one result roll, and with both sides the whole fight."""
    added = read_int(bonus, "--bonus", None)
    ours = attackers, attacker_hit, attacker_save, attacker_markers
    theirs = defenders, defender_hit, defender_save, defender_markers
    if all(value is None for value in ours + theirs):
        return _result_roll(added)
    (first, about), (second, against) = _side("attacker", *ours), _side("defender", *theirs)
    return fight_report(f"Epic assault: {about} against {against}", Fight(first, second, added))


def _side(
    who: str,
    units: IntLike | None,
    hit: IntLike | None,
    save: IntLike | None,
    markers: IntLike | None,
) -> tuple[Side, str]:
    if units is None or hit is None:
        missing = f"--{who}s" if units is None else f"--{who}-hit"
        raise DiceError(
            f"A whole assault needs {missing} as well. Try: diceodds epic assault --attackers 6 "
            "--attacker-hit 4 --defenders 10 --defender-hit 5"
        )
    count, value = read_int(units, f"--{who}s", 1), read_int(hit, f"--{who}-hit", 2, 6)
    unit = Unit(save=optional(save, f"--{who}-save", 2, 6), firefight=value)
    side = Side([(count, unit)], optional(markers, f"--{who}-markers") or 0, close=False)
    armour = f"save {unit.save}+" if unit.save else "no save"
    marked = f", {counted(side.markers, 'marker')}" if side.markers else ""
    return side, f"{counted(count, who)} (hit {value}+, {armour}{marked})"


def _result_roll(bonus: int) -> Report:
    margin = RESULT_ROLL + bonus

    def working() -> Iterator[Step]:
        yield [
            "Each side takes the higher of 2d6. Before the bonus, they tie ",
            Chance(RESULT_ROLL.exactly(0)),
            ".",
        ]
        yield [
            f"With {bonus:+} the attacker needs a difference of {1 - bonus} or more: ",
            Chance(margin.at_least(1)),
            ".",
        ]

    return Report(
        f"Epic assault result: the higher of 2d6 each, {bonus:+} for the attacker",
        parts=[
            figure("win", "Attacker wins", lambda: margin.at_least(1)),
            figure("tie", "Tie, fought again", lambda: margin.exactly(0)),
            figure("lose", "Defender wins", lambda: margin.at_most(-1)),
            distribution("margin", "Margin", lambda: margin),
        ],
        headline=["win", "tie", "lose"],
        steps=working,
    )


def fight_report(title: str, fight: Fight) -> Report:
    ours = distribution(
        "attackers-lost", "Attackers lost", lambda: fight.ending.map(lambda end: end.attackers_lost)
    )
    theirs = distribution(
        "defenders-lost", "Defenders lost", lambda: fight.ending.map(lambda end: end.defenders_lost)
    )
    win = figure("win", "Attacker wins", lambda: fight.ending.chance(lambda end: end.won))

    def working() -> Iterator[Step]:
        start = Round(0, 0)
        sides = {"attackers": fight.attackers, "defenders": fight.defenders}
        for (name, side), tolls in zip(sides.items(), fight.blows(start), strict=True):
            hits = sum(dist.mean() for dist in side.hits(0))
            lost = tolls.map(side.formation.kills).mean()
            yield [
                f"In the first round the {name} land ",
                hits,
                " hits and lose ",
                lost,
                " units on average.",
            ]
        lead = fight.lead(fight.attackers.standing(0), fight.defenders.standing(0))
        yield [f"Before any kills, the bonuses put the attacker at {lead:+} on the result roll."]
        again = fight.step(start).chance(lambda after: isinstance(after, Round))
        yield ["The first round is tied, and fought again, ", Chance(again), "."]
        yield ["Over all rounds, however many, the attacker wins ", Chance(win.value()), "."]

    return Report(
        title + (f", {fight.bonus:+} for the attacker" if fight.bonus else ""),
        parts=[
            win,
            figure("lose", "Defender wins", lambda: fight.ending.chance(lambda end: not end.won)),
            ours,
            theirs,
        ],
        readings=["Blast markers stay as given throughout, and there is no supporting fire."],
        headline=["win", "attackers-lost.mean", "defenders-lost.mean"],
        steps=working,
    )
