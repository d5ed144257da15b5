"""The assault question: who wins, and at what cost?"""

from collections.abc import Callable, Iterator, Sequence

from diceodds.engine import Finite
from diceodds.errors import DiceError, counted
from diceodds.games.epic.fight import RESULT_ROLL, Ending, Fight, Round, Side
from diceodds.games.epic.rules import Unit
from diceodds.questions.option import Int, OptionalInt, Options
from diceodds.questions.question import Question, library_function
from diceodds.questions.report import Distribution, Figure, Report, Step, step


class AssaultSituation(Options):
    """The options that `match` has too."""

    bonus: Int = Int("Added to the attacker's result roll.", low=None)
    attacker_markers: Int = Int("The attackers' Blast markers.")
    defender_markers: Int = Int("The defenders' Blast markers.")


class Assault(Question, AssaultSituation):
    """One result roll, or the whole fight with ties fought again."""

    examples = (
        "diceodds epic assault --bonus 2",
        "diceodds epic assault --attackers 6 --attacker-hit 4 --attacker-save 4 \\\n"
        "      --defenders 10 --defender-hit 5 --defender-save 6",
    )

    attackers: OptionalInt = OptionalInt("Attacking units.", low=1)
    attacker_hit: OptionalInt = OptionalInt("Their close-combat or firefight value.", low=2, high=6)
    attacker_save: OptionalInt = OptionalInt("Their armour save.", low=2, high=6)
    defenders: OptionalInt = OptionalInt("Defending units.", low=1)
    defender_hit: OptionalInt = OptionalInt("Their close-combat or firefight value.", low=2, high=6)
    defender_save: OptionalInt = OptionalInt("Their armour save.", low=2, high=6)

    def answer(self) -> Report:
        """An Epic assault: one result roll, or with both sides given the whole fight."""
        if self.given.keys() <= {"bonus"}:
            return _result_roll_report(self.bonus)
        attacker = Unit(save=self.attacker_save, firefight=self.attacker_hit)
        defender = Unit(save=self.defender_save, firefight=self.defender_hit)
        attackers, ours = _side("attacker", self.attackers, attacker, self.attacker_markers)
        defenders, theirs = _side("defender", self.defenders, defender, self.defender_markers)
        fight = Fight(attackers, defenders, self.bonus)
        return fight_report(f"Epic assault: {ours} against {theirs}", fight)


epic_assault = library_function(Assault, "epic_assault")


def _side(who: str, count: int | None, unit: Unit, markers: int) -> tuple[Side, str]:
    """A side of like units, and the words for it."""
    if count is None or unit.firefight is None:
        missing = f"--{who}s" if count is None else f"--{who}-hit"
        like = "assault --attackers 6 --attacker-hit 4 --defenders 10 --defender-hit 5"
        raise DiceError(f"A whole assault needs {missing} as well. Try: diceodds epic {like}")
    armour = f"save {unit.save}+" if unit.save else "no save"
    marked = f", {counted(markers, 'marker')}" if markers else ""
    words = f"{counted(count, who)} (hit {unit.firefight}+, {armour}{marked})"
    return Side([(count, unit)], markers, close=False), words


def _result_roll_report(bonus: int) -> Report:
    margin = RESULT_ROLL + bonus

    def working() -> Iterator[Step]:
        line = "Each side takes the higher of 2d6. Before the bonus, they tie {%}."
        yield step(line, RESULT_ROLL.exactly(0))
        line = "With {} the attacker needs a difference of {} or more: {%}."
        yield step(line, f"{bonus:+}", 1 - bonus, margin.at_least(1))

    win = Figure("win", "Attacker wins", lambda: margin.at_least(1))
    tie = Figure("tie", "Tie, fought again", lambda: margin.exactly(0))
    lose = Figure("lose", "Defender wins", lambda: margin.at_most(-1))
    parts = win, tie, lose, Distribution("margin", "Margin", lambda: margin)
    title = f"Epic assault result: the higher of 2d6 each, {bonus:+} for the attacker"
    return Report(title, parts=parts, headline=["win", "tie", "lose"], steps=working)


def fight_report(title: str, fight: Fight, notices: Sequence[str] = ()) -> Report:
    def odds(of: Callable[[Ending], int]) -> Callable[[], Finite[int]]:
        return lambda: fight.ending.map(of)

    win = Figure("win", "Attacker wins", lambda: fight.ending.chance(lambda end: end.won))
    lose = Figure("lose", "Defender wins", lambda: fight.ending.chance(lambda end: not end.won))
    ours = Distribution("attackers-lost", "Attackers lost", odds(lambda end: end.attackers_lost))
    theirs = Distribution("defenders-lost", "Defenders lost", odds(lambda end: end.defenders_lost))

    def working() -> Iterator[Step]:
        sides = {"attackers": fight.attackers, "defenders": fight.defenders}
        for (name, side), losses in zip(sides.items(), fight.losses_after(Round()), strict=True):
            hits = sum(roll.mean() for _, roll in side.hits(0))
            lost = losses.map(side.standing).map(lambda after: after.lost).mean()
            line = "In the first round the {} land {} hits and lose {} units on average."
            yield step(line, name, hits, lost)
        lead = fight.lead(fight.attackers.standing(0), fight.defenders.standing(0))
        yield [f"Before any kills, the bonuses put the attacker at {lead:+} on the result roll."]
        again = fight.step(Round()).chance(lambda after: isinstance(after, Round))
        yield step("The first round is tied, and fought again, {%}.", again)
        yield step("Over all rounds, however many, the attacker wins {%}.", win.value())

    title = f"{title}, {fight.bonus:+} for the attacker" if fight.bonus else title
    readings = ["Blast markers stay as given throughout, and there is no supporting fire."]
    headline = ["win", "attackers-lost.mean", "defenders-lost.mean"]
    return Report(title, "", [win, lose, ours, theirs], readings, notices, headline, working)
