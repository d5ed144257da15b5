"""The shooting question: what does this volley do to that target?"""

from collections.abc import Iterable, Iterator, Sequence

from diceodds.engine import certain
from diceodds.errors import DiceError, counted, listing, quoted
from diceodds.games.epic.answer import Shoot
from diceodds.games.epic.formation import size
from diceodds.games.epic.rules import ACTIONS, TYPES, Position, Unit
from diceodds.games.epic.volley import Target
from diceodds.games.epic.weapons import Weapon, read_weapon
from diceodds.inputs.values import one_or_many, read_choice, read_int, read_letter, read_list
from diceodds.questions import option
from diceodds.questions.option import Choice, Flag, Int, OptionalChoice, OptionalInt
from diceodds.questions.question import Question, library_function
from diceodds.questions.report import Report

ON_A_WAR_ENGINE = "on a war engine, whose answer is its damage"  # why an option has no effect


class HitValue(OptionalInt):
    example = "--hit 5, and --modifiers for a roll above 6"


class Shots(option.Integer[int | str]):
    """A number of dice, or a letter that asks for formulas."""

    def read(self, value: object) -> int | str:
        return read_letter(value) or super().read(value)


class Weapons(option.Option[str | Iterable[str], list[Weapon]]):
    accepts, default, repeats, metavar = str | Iterable[str], (), True, "LINE"
    reads_commas = True

    def read(self, value: object) -> list[Weapon]:
        return [read_weapon(str(line)) for line in one_or_many(value)]


class Actions(option.Option[str | Iterable[str], list[str]]):
    """An action, or several to compare."""

    kind, accepts, default, metavar = "choices", str | Iterable[str], (), "LIST"
    choices, reads_commas = tuple(ACTIONS), True

    def read(self, value: object) -> list[str]:
        words = (word for word in read_list(value) if word.lower() != "fire")  # "sustained fire"
        return list(dict.fromkeys(read_choice(word, self.subject, self.choices) for word in words))


class Action(Flag):
    """A flag that is short for --action with its name."""

    def in_words(self, given: object) -> str:
        return f"action {self.name}"


class ShootingSituation(option.Options):
    """The options that `match` has too: all that is not a profile of a weapon or a unit."""

    modifiers: Int = Int("Add N to the roll needed: a positive number is harder.", low=None)
    cover: Flag = Flag("The target is in cover: 1 harder.")
    cover_save: OptionalInt = OptionalInt(
        "A cover save for infantry. Implies --cover.", low=2, high=6
    )
    crossfire: Flag = Flag("Saves are 1 worse; a first kill adds a marker.")
    double: Action = Action("Firing after a double: 1 harder.")
    marshal: Action = Action("Firing on a marshal action: 1 harder.")
    sustained: Action = Action("Sustained fire: 1 easier.")
    action: Actions = Actions("Compare actions: advance,double,sustained.")
    target: OptionalChoice = OptionalChoice("Which value a weapon fires.", TYPES)
    markers: Int = Int("Blast markers that the target has already.")
    under: OptionalInt = OptionalInt("Units beneath a barrage's templates.", low=1)
    disrupt_saves: Choice = Choice("When Disrupt hits are saved.", ("first", "last"))

    def actions(self) -> dict[str, int]:
        """The action that a flag names, or those to compare, with what is added to the roll."""
        flags = [name for name in ACTIONS if name in self.given]
        named = [*flags, "action"] if self.action else flags
        if len(named) > 1:
            problem = f"--{named[0]} and --{named[1]} exclude each other"
            advice = f"To compare them, use --action {','.join([*self.action, *flags])}."
            raise DiceError(f"{problem}: a formation takes one action. {advice}")
        chosen = flags or self.action or ["advance"]
        return {action: ACTIONS[action] + self.modifiers for action in chosen}

    def check_against(self, weapons: Sequence[Weapon], target: Target) -> None:
        """Some options are only for some weapons, and a barrage cannot do without --under."""
        if not any(weapon.hit.disrupt for weapon in weapons):
            self.reject_unused_options("without a Disrupt weapon", "disrupt_saves")
        barrages = [weapon for weapon in weapons if weapon.barrage_points]
        if not barrages:
            self.reject_unused_options("without a barrage, such as --weapon 3BP", "under")
        elif self.under is None:
            problem = f"The barrage {quoted(barrages[0].line)} needs the number of units"
            raise DiceError(f"{problem} beneath its templates. Try --under 3.")
        elif target.is_formation or target.capacity:
            read_int(self.under, "--under", 1, size(target.groups))

    def place(self, target: Target, under: int) -> Target:
        """The target in this situation, with so many units under a barrage."""
        position = Position(self.cover or bool(self.cover_save), self.cover_save, self.crossfire)
        target = target._replace(position=position, markers=self.markers, under=under)
        return target._replace(disrupt_first=self.disrupt_saves == "first")

    def in_words(self, target: Target) -> Iterator[str]:
        """What changes the roll, in words that leave no doubt of the sign."""
        action, *others = self.actions()
        if ACTIONS[action] and not others:
            yield f"{action} ({_change_in_words(ACTIONS[action])})"
        if self.modifiers:
            yield _change_in_words(self.modifiers)
        if self.cover_save:
            yield f"in cover with a {self.cover_save}+ cover save"
        elif self.cover:
            yield "in cover"
        if self.crossfire:
            yield "in a crossfire"
        if target.under:
            yield f"{target.under} under the templates"
        if self.markers:
            yield f"{counted(self.markers, 'Blast marker')} already"


def _change_in_words(modifier: int) -> str:
    return f"{abs(modifier)} {'added to' if modifier > 0 else 'taken from'} the roll needed"


class Shooting(Question, ShootingSituation):
    """Epic Armageddon: shooting, and assaults."""

    examples = (
        "diceodds epic --save 4 --modifiers 2",
        'diceodds epic --weapon "8x AP5+/AT6+" --units 4 --save 4',
        "diceodds epic --hit 5 --shots 8 --save 4 --action double,sustained",
        "diceodds epic --hit 5 --save 3..6 --shots 1..12",
    )

    hit: HitValue = HitValue("The weapon's value. Without it, a row for each.", low=2, high=6)
    shots: Shots = Shots("How many dice; a letter gives formulas.", default=1)
    weapon: Weapons = Weapons("A stat line. Repeat it for a volley.")
    save: OptionalInt = OptionalInt("The target's armour save.", low=2, high=6)
    reinforced: Flag = Flag("Roll a failed save again.")
    invulnerable: Flag = Flag("One more 6+ after all else.")
    thick_rear: Flag = Flag("Crossfire leaves its saves alone.")
    units: OptionalInt = OptionalInt("Spread the hits over this many units.", low=1)
    markers_per_unit: Int = Int("Markers a unit to break: 2 for Marines.", low=1, default=1)
    capacity: OptionalInt = OptionalInt("A war engine's damage capacity.", low=1)
    shields: Int = Int("A war engine's shields.")

    def answer(self) -> Report:
        """Epic shooting. With no `hit` and no `weapon`, each value from 2+ to 6+ has a row."""
        actions, aim = self.actions(), self.target or ("vehicle" if self.capacity else "infantry")
        self._check_options(aim)
        unit = Unit(aim, self.save, self.reinforced, self.invulnerable, self.thick_rear)
        groups, each = [(self.units or 1, unit)], self.markers_per_unit
        target = Target(groups, bool(self.units), aim, each, self.capacity, self.shields)
        self.check_against(self.weapon, target)
        target = self.place(target, self.under or 0)
        letter = self.shots if isinstance(self.shots, str) else ""
        shoot, notices = Shoot(self._alternatives(), target, actions, letter), []
        if self.target and not self.weapon:
            notices.append("--target picks a value from a --weapon line, and there is none here.")
        if self.thick_rear and not self.crossfire:
            notices.append("--thick-rear matters only in a --crossfire.")
        title = f"Epic shooting: {', '.join(self._title_words(target))}"
        one_shot = not self.given.keys() & {"shots", "markers", "weapon"}
        return shoot.answer(title, [*notices, *shoot.notices()], about_one_shot=one_shot)

    def _check_options(self, aim: str) -> None:
        reject = self.reject_unused_options
        if self.weapon:
            reject("beside --weapon: put it in the stat line, as in '4x AP5+'", "hit", "shots")
        if self.capacity is None:
            reject("without --capacity, a war engine's damage capacity", "shields")
        else:
            reject(ON_A_WAR_ENGINE, "units", "markers", "disrupt_saves")
        if self.units is None:
            reject("without --units", "markers_per_unit")
        if self.save is None:
            reject("without an armour save to roll again: add --save 4", "reinforced")
        if self.cover_save and aim != "infantry":
            problem = "Only infantry take a --cover-save"
            raise DiceError(f"{problem}. For the harder shot alone, use --cover.")
        if isinstance(self.shots, str):
            reject("on the formulas, which are for hits and kills", "markers")
            if self.units or self.capacity:
                problem = "There is no formula once hits are spread over --units or a war engine"
                advice = "Give a range, such as --shots 1..12, in place of the letter."
                raise DiceError(f"{problem}. {advice}")

    def _alternatives(self) -> list[list[Weapon]]:
        """The stat lines as one volley, or else a volley for each value to hit with."""
        if self.weapon:
            return [self.weapon]
        dice = certain(self.shots if isinstance(self.shots, int) else 1)
        values = [self.hit] if self.hit else range(2, 7)
        return [[Weapon(f"{value}+", dice, value, value)] for value in values]

    def _title_words(self, target: Target) -> Iterator[str]:
        if self.weapon:
            yield listing(weapon.line for weapon in self.weapon)
        elif self.hit:
            yield f"{counted(self.shots, 'shot')} at {self.hit}+"
        elif self.shots != 1:
            yield counted(self.shots, "shot")
        yield from self.in_words(target)
        unit_type = "light vehicle" if target.aim == "light" else target.aim
        kind = f"{unit_type} " if self.weapon else ""  # only a stat line cares for the type
        who = f"{kind}target"
        if self.capacity:
            shields = f" and {counted(self.shields, 'shield')}" if self.shields else ""
            who = f"{kind}war engine of capacity {self.capacity}{shields}"
        elif self.units:
            who = f"formation of {counted(self.units, f'{kind}unit')}"
        yield f"{who} saves on {self.save}+" if self.save else f"{who} has no armour save"
        for ability in ("reinforced", "invulnerable", "thick_rear"):
            if ability in self.given:
                yield ability.replace("_", " ")
        if self.markers_per_unit > 1:
            yield f"breaks at {self.markers_per_unit} markers a unit"


epic = library_function(Shooting, "epic")
