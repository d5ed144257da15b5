"""The Report of shooting: its figures, its readings of the rules and its working."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from diceodds import engine
from diceodds.errors import counted, quoted
from diceodds.games.epic import rules
from diceodds.games.epic.volley import Shot, Target, Volley, aimed
from diceodds.games.epic.weapons import Weapon
from diceodds.questions import report
from diceodds.questions.report import Distribution, Figure, Named, Report, Step, step

_COLUMNS = ("Weapon", "Needs", "Rolled as", "Hits", "Unsaved")


class Shoot:
    """Each alternative set of weapons fired under each action, for comparing side by side.

    `actions` has what each adds to the roll needed. A `letter` stands for the number of shots, and
    asks for formulas.
    """

    def __init__(
        self, alternatives: list[list[Weapon]], target: Target, actions: dict[str, int], letter: str
    ) -> None:
        self.target, self.letter, self.weapons = target, letter, alternatives[0]
        self.several_actions, self.several_alternatives = len(actions) > 1, len(alternatives) > 1
        self.volleys: list[tuple[str, report.Case, Volley]] = []  # each with its action
        for action, modifier in actions.items():
            for weapons in alternatives:
                case: report.Case = (("action", action),) if self.several_actions else ()
                if self.several_alternatives:
                    case += (("weapon", weapons[0].line),)
                self.volleys.append((action, case, Volley(weapons, target, modifier)))
        self.shots = self.volleys[0][2].shots
        self.one_die = [shot.dice.span() for shot in self.shots] == [(1, 1)]
        # With one die, and nothing to spread it over or add it to, the table of shots says it all.
        has_state = target.is_formation or target.capacity or target.markers
        self.table_only = self.one_die and not letter and not has_state

    def answer(self, title: str, notices: Sequence[str], *, about_one_shot: bool = False) -> Report:
        """If the question was about one shot, a sweep shows that shot's chances and not kills."""
        parts: list[report.Part] = []
        named_shots = []
        for action, case, volley in self.volleys:
            figures, distributions = self._results(volley)
            parts += [replace(part, case=case) for part in (*figures, *distributions)]
            names = report.distinct_labels([shot.weapon.line for shot in volley.shots])
            for name, shot in zip(names, volley.shots, strict=True):
                own = (*case, ("weapon", name)) if len(names) > 1 else case
                hit = Figure("hit", "One shot hits", shot.lands.chance, own, shown=False)
                unsaved = Figure("unsaved", "One shot is unsaved", shot.unsaved, own, shown=False)
                parts += [hit, unsaved]
                named_shots.append((f"{action} {name}" if self.several_actions else name, shot))
        if self.shots:
            rows = report.Lazy(lambda: [_row(name, shot) for name, shot in named_shots])
            parts.append(report.Table("" if self.one_die else "Each shot", _COLUMNS, rows, "bar"))
        headline = [one.name for one in figures]
        if self.table_only and about_one_shot:
            headline = ["unsaved", "hit"]
        readings, notices = list(self._readings()), list(dict.fromkeys(notices))
        return Report(title, "", parts, readings, notices, headline, self._working)

    def _results(self, volley: Volley) -> tuple[list[Figure], list[Named]]:
        """A volley's headline figures, and its distributions."""
        if self.letter:
            return _formulas(volley, self.letter)
        in_full = not self.several_alternatives  # five distributions would bury the answer
        hits = Distribution("hits", "Hits", volley.hits, shown=False)
        if self.target.capacity:
            damage = Distribution("damage", "Damage", lambda: volley.damage, shown=in_full)
            destroyed = damage.at_least(self.target.capacity, "Destroyed", "destroyed")
            critical = Figure("critical", "At least one critical hit", volley.critical)
            return [destroyed, critical, damage.mean("Mean damage")], [damage, hits]
        shown = not self.table_only
        kills = Distribution("kills", "Kills", volley.kills, shown=shown and in_full)
        markers = Distribution("markers", "Blast markers", volley.markers, shown=False)
        any_kill = kills.at_least(1, "At least one kill", shown=shown)
        figures = [kills.mean("Mean kills", shown=shown), any_kill]
        if self.target.is_formation:
            figures.append(Figure("broken", "Broken", volley.broken))
        return [*figures, markers.mean("Mean Blast markers", shown=shown)], [kills, markers, hits]

    def _readings(self) -> Iterator[str]:
        target, hits = self.target, [shot.hit for shot in self.shots]
        sorts, powers = {hit._replace(kind="any") for hit in hits}, {hit.power for hit in hits}
        if (target.is_formation or target.shields) and len(sorts) > len(powers):
            yield "Hits of one force are allotted in the order that the weapons are listed."
        if target.is_formation and len({hit.disrupt for hit in hits}) > 1:
            order, other = ("first", "last") if target.disrupt_first else ("last", "first")
            saves = f"A unit takes its saves against Disrupt hits {order}"
            advice = f"--disrupt-saves {other} for the other reading"
            yield f"{saves}, and a Disrupt kill adds no marker of its own ({advice})."
        if target.is_formation and target.under and (len(hits) > 1 or len(target.groups) > 1):
            yield (
                "The nearest units are under the templates, and of like units the barrage hits the "
                "nearest. Other hits go first to those that it missed."
            )
        if any(hit.lance and hit.power == rules.MACRO for hit in hits):
            yield "Lance takes away the one save that reinforced armour has against MW."

    def notices(self) -> Iterator[str]:
        """What was given, but counts for less than it seems to or for nothing."""
        yield from self.volleys[0][2].barrage_notices
        target, position = self.target, self.target.position
        for weapon in self.weapons:
            if not weapon.barrage_points and not aimed(weapon, target):
                yield f"{quoted(weapon.line)} has no value against this target, and is left out."
        if not self.shots:
            advice = " Check --target." if self.weapons else ""
            yield f"Nothing is fired, so there is no Blast marker for being shot at.{advice}"
            return
        hits, units = [shot.hit for shot in self.shots], [unit for _, unit in target.groups]
        if position.cover and all(hit.ignore_cover for hit in hits):
            yield "Cover changes nothing here: every weapon has Ignore Cover."
        saves = [rules.saves(unit, hit, position) for hit in hits for unit in units]
        rolled, never = {save for each in saves for save, _ in each}, "is never rolled here"
        if position.cover_save and rules.Save.COVER not in rolled:
            yield f"The cover save {never}: the armour is as good, or the weapons deny it."
        if any(unit.save for unit in units) and rolled <= {rules.Save.INVULNERABLE}:
            yield f"The armour save {never}: the weapons deny it, or it is pushed past 6+."
        if target.capacity and any(hit.disrupt for hit in hits):
            yield "Disrupt changes nothing here: a war engine's Blast markers are not modelled."

    def _working(self) -> Iterator[Step]:
        for _, case, volley in self.volleys:
            if self.several_actions:
                yield step("For {}:", report.case_label(case))
            for shot in volley.shots:
                yield from _shot_steps(shot)
            if self.letter:
                yield [f"The {self.letter} shots are independent, so their kills are binomial."]
            elif not self.table_only:
                yield from _volley_steps(volley)


def _formulas(volley: Volley, letter: str) -> tuple[list[Figure], list[Named]]:
    (shot,), count = volley.shots, engine.symbol(letter)
    total = engine.SumOfDice(count, engine.coin(shot.unsaved()).map(int))
    kills = Distribution("kills", "Kills", lambda: total, shown=False)
    hits = Distribution("hits", "Hits", lambda: engine.SumOfDice(count, shot.lands), shown=False)
    variance = Figure("kills.variance", "Variance", total.variance, chance=False)
    figures = [kills.mean("Mean kills"), variance, kills.at_least(1, "At least one kill")]
    return figures, [kills, hits]


def _row(name: str, shot: Shot) -> list[report.Cell]:
    chances = map(report.Chance, (shot.lands.chance(), shot.unsaved()))
    return [name, f"{max(shot.needed, 2)}+", rules.rolled_as(shot.needed), *chances]


def _shot_steps(shot: Shot) -> Iterator[Step]:
    needed, chance = shot.needed, shot.lands.chance()
    start = f"{shot.weapon.line} needs {needed}+"
    if needed < 2:
        yield step("{}: a 1 always misses, so {%}.", start, chance)
    elif needed <= 6:
        yield step("{}: one d6, so {%}.", start, chance)
    elif needed <= 9:
        six, second = rules.hits(6).chance(), rules.hits(needed - 3).chance()
        then = rules.rolled_as(needed - 3)
        yield step("{}: a 6, {%}, then {}, {%}, so {%}.", start, six, then, second, chance)
    else:
        yield step("{}: it cannot hit, so {%}.", start, chance)
    for save, needed in shot.saves:
        yield step("The {}+ {} fails {%}.", needed, save.value, rules.all_fail([(save, needed)]))
    so = "So" if shot.saves else "There is no save, so"
    yield step("{} a shot is unsaved {%}.", so, shot.unsaved())


def _volley_steps(volley: Volley) -> Iterator[Step]:
    target = volley.target
    yield step("The volley lands {} hits on average.", volley.hits().mean())
    if target.capacity:
        shields, mean = target.shields, volley.damage.mean()
        defences = f"{counted(shields, 'shield')} and the saves" if shields else "the saves"
        yield step("After {}, the mean damage is {} of {}.", defences, mean, target.capacity)
        yield step("Each point is a critical on a 6, so there is one {%}.", volley.critical())
        return
    they = "Spread evenly before the saves, they" if target.is_formation else "They"
    yield step("{} kill {} on average.", they, volley.kills().mean())
    yield step("Being shot at and the kills bring the markers to {}.", volley.markers().mean())
    if target.is_formation:
        yield step("The markers are enough to break it {%}.", volley.broken())
