"""ARC's question: does it hit, will it unload, and which mode should be fired?"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY
from itertools import combinations_with_replacement, pairwise

from diceodds import limits
from diceodds.errors import DiceError, listing, quoted
from diceodds.games.arc import rules
from diceodds.games.arc.answer import Combat
from diceodds.games.arc.reading import LIKE, read_matchup, read_roll
from diceodds.games.arc.rules import SIDES, HitRule, Roll
from diceodds.inputs.values import one_or_many, read_choice, read_int, read_list
from diceodds.questions.option import Choice, Flag, Int, Option, OptionalInt, Options
from diceodds.questions.question import Question, library_function
from diceodds.questions.report import Report, distinct_labels

_TABLE = "diceodds arc --table"
Dice = str | Iterable[str]


class Modes(Option[Dice | Mapping[str, str], list[tuple[str | None, Roll]]]):
    """An attack, or several fire modes, with their names if they are given as a dict."""

    accepts, repeats = Dice | Mapping[str, str], True

    def read(self, value: object) -> list[tuple[str | None, Roll]]:
        if isinstance(value, Mapping):
            return [(str(name), read_roll(dice, attack=True)) for name, dice in value.items()]
        attacks = [] if value is None else one_or_many(value)
        return [(None, read_roll(dice, attack=True)) for dice in attacks]


class Defences(Option[Dice, list[Roll]]):
    """A defence, or several."""

    accepts, repeats = Dice, True

    def read(self, value: object) -> list[Roll]:
        defences = [] if value is None else one_or_many(value)
        return [read_roll(dice, attack=False) for dice in defences]


class Hits(Option[str | Iterable[int], tuple[HitRule, str]]):
    """A rule for the number of hits, with the words that state it in an answer."""

    accepts, default, metavar = str | Iterable[int], "margin", "margin|ratio|1,3,6"

    def read(self, value: object) -> tuple[HitRule, str]:
        items = read_list(value)
        if len(items) == 1 and not items[0][:1].isdigit() and items[0][:1] not in "+-":
            if read_choice(items[0], "--hits", ("margin", "ratio", "1,3,6")) == "margin":
                words = "Hits are attack minus defence (--hits ratio or 1,3,6 for others)."
                return rules.by_margin, words
            return (
                rules.by_ratio,
                "Hits are attack divided by defence, rounded down (--hits ratio).",
            )
        margins = [read_int(item, "--hits", 1, like="--hits 1,3,6") for item in items]
        if not margins or any(a > b for a, b in pairwise(margins)):
            raise DiceError(f"--hits lists rising margins, not {quoted(value)}. Try --hits 1,3,6.")
        return rules.by_table(margins), f"Hits land at the margins {listing(margins)} (--hits)."


class CombatOptions(Options):
    """The options that `match` has too."""

    hits: Hits = Hits("The rule for hits, or your own margins.")
    unload_rule: Choice = Choice("How an unload value is read.", ("at-most", "below"))
    suppress: OptionalInt = OptionalInt("The hits that make a target Suppressed.", low=1)
    stun: OptionalInt = OptionalInt("The hits that make a target Stunned.", low=1)
    reloads: OptionalInt = OptionalInt("Spare loads, for the shots until dry.")
    turns: OptionalInt = OptionalInt("Find the best mode for each of this many turns.", low=1)
    reload_turns: Int = Int("The turns that a reload takes (1).", default=1)


class Arc(Question, CombatOptions, kw_only=False):
    """ARC - The Underworld: highest die against highest die.

    Several attacks are fire modes to compare. Several defences face one explosive.
    """

    examples = (
        LIKE,
        "diceodds arc d10d4:3 d12d4:5 vs d8d6 --reloads 4 --turns 10",
        "diceodds arc d10d6 vs d8d6 d8 d6d4",
        _TABLE,
    )
    usage, usage_help = "ATTACK... vs DEFENCE...", "Dice such as d12d4, d12d4-1 or d12d4:5."

    attack: Modes = Modes("The attack's dice, or those of each fire mode.", required=True)
    defence: Defences = Defences("The dice of each defender.", required=True)
    _: KW_ONLY
    unload: OptionalInt = OptionalInt("The weapon's unload value.", high=max(SIDES))
    table: Flag = Flag("A crib sheet of all one- and two-die pools.")

    @classmethod
    def read_words(cls, words: Sequence[str]) -> Mapping[str, object]:
        return dict(zip(("attack", "defence"), read_matchup(words), strict=True)) if words else {}

    def answer(self) -> Report:
        """ARC combat. Several attacks, or a dict, are modes; several defences face a blast."""
        if not self.table:
            return self.combat().report()
        if self.attack or self.defence:
            raise DiceError(f"--table covers every pool, so it takes no dice. Try: {_TABLE}")
        return self._crib_sheet()

    def combat(self) -> Combat:
        """What to work out, once the options are known to go together."""
        if not self.attack or not self.defence:
            problem = "Each side needs dice" if self.attack or self.defence else "Nothing to roll"
            raise DiceError(f"{problem}. Try {LIKE}")
        modes = self._modes()
        limits.check_budget(_report_cost(len(modes), len(self.defence)), "Compare fewer rolls")
        if all(mode.unload is None for mode in modes.values()):
            reason = "without an unload value: add --unload 5, or write d12d4:5"
            self.reject_unused_options(reason, "unload_rule", "reloads")
        if self.turns is None or self.reloads is None:
            self.reject_unused_options("without --turns and --reloads", "reload_turns")
        if self.suppress and self.stun and self.stun < self.suppress:
            raise DiceError(
                "Stunned takes no fewer hits than Suppressed. Try --suppress 1 --stun 3."
            )
        needed = {"suppressed": self.suppress, "stunned": self.stun}
        return Combat(
            modes,
            self.defence,
            *self.hits,
            below=self.unload_rule == "below",
            effects={name: hits for name, hits in needed.items() if hits},
            reloads=self.reloads,
            turns=self.turns,
            reload_turns=self.reload_turns,
        )

    def _modes(self) -> dict[str, Roll]:
        """Each attack by its name, with --unload for any that has no value of its own."""
        if all(roll.unload is not None for _, roll in self.attack):
            self.reject_unused_options(
                "where each attack has its own value after a colon", "unload"
            )
        modes = [(name, roll.with_default_unload(self.unload)) for name, roll in self.attack]
        names = distinct_labels([name or str(roll) for name, roll in modes])
        return dict(zip(names, (roll for _, roll in modes), strict=True))

    def _crib_sheet(self) -> Report:
        """Every one- and two-die attack against every such defence."""
        from diceodds.questions.grid import Axis, Grid

        pools = [pool for n in (1, 2) for pool in combinations_with_replacement(SIDES[::-1], n)]
        rolls = [Roll(pool) for pool in sorted(pools, key=lambda pool: (len(pool), pool))]

        def ask(pair: tuple[Roll, ...]) -> Report:
            return Arc.ask({**self.given, "table": False, "attack": pair[:1], "defence": pair[1:]})

        axes = [Axis("attack", rolls), Axis("defence", rolls)]
        return Grid("ARC crib sheet", "", axes, ask).report()


def _report_cost(modes: int, defences: int) -> limits.Cost:
    return limits.Cost(1500 * modes * defences)


arc = library_function(Arc, "arc")
