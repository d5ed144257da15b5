"""The Report of ARC combat: its figures, its plan of fire and its working."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from diceodds.engine import ZERO, Rational
from diceodds.errors import counted, listing
from diceodds.games.arc import rules
from diceodds.games.arc.rules import HitRule, Roll
from diceodds.questions.report import (
    Cell,
    Figure,
    Named,
    Part,
    Report,
    Step,
    Table,
    distinct_labels,
    distribution,
    figure,
    in_case,
    lazy,
    step,
)


@dataclass
class Combat:
    """A weapon's fire modes against one defender, or against several under one explosive."""

    modes: Mapping[str, Roll]
    defences: Sequence[Roll]
    hit_rule: HitRule
    hit_rule_in_words: str
    below: bool  # whether a die must be below the unload value to unload, and not just at most it
    effects: Mapping[str, int]  # the hits that make a target "suppressed" or "stunned"
    reloads: int | None
    turns: int | None
    reload_turns: int

    def in_words(self) -> str:
        return f"{listing(self.modes.values(), 'or')} against {listing(self.defences)}"

    def report(self) -> Report:
        parts: list[Part] = []
        notices = []
        for name, mode in self.modes.items():
            found = self._mode_parts(mode)
            parts += in_case(found, "mode", name) if len(self.modes) > 1 else found
            if self.reloads is not None and not self._unload_chance(mode):
                notices.append(f"{name} never unloads, so it has no number of shots until dry.")
        best_hits = None
        if self.turns is not None:
            best_hits, plan = self._plan(self.turns)
            parts = [best_hits, plan, *parts] if len(self.modes) > 1 else [best_hits, *parts]
        return Report(
            f"ARC: {self.in_words()}",
            "Each side takes its highest die, and the attack must exceed the defence.",
            parts,
            list(self._readings()),
            notices,
            list(self._headline()),
            partial(self._working, best_hits),
        )

    def _unload_chance(self, mode: Roll) -> Rational:
        return rules.unload_chance(mode, below=self.below)

    def _has_unload_value(self) -> bool:
        return any(mode.unload is not None for mode in self.modes.values())

    def _readings(self) -> Iterator[str]:
        yield self.hit_rule_in_words
        if self._has_unload_value():
            how, other = ("below", "at-most") if self.below else ("at most", "below")
            yield (
                f"A weapon unloads when its largest die, unmodified, is {how} the unload value "
                f"(--unload-rule {other} for the other reading)."
            )
        if self.turns is not None:
            yield (
                "The weapon starts loaded, fires once a turn, and a reload takes "
                f"{counted(self.reload_turns, 'turn')} (--reload-turns)."
            )

    def _headline(self) -> Iterator[str]:
        if self.turns is not None:
            yield "best-hits"
        yield from ["hit", "hits.mean"] if len(self.defences) == 1 else ["defenders-hit.mean"]
        if self._has_unload_value():
            yield "unload"
        if self.reloads is not None and any(map(self._unload_chance, self.modes.values())):
            yield "shots.mean"
        yield from self.effects

    def _mode_parts(self, mode: Roll) -> list[Named]:
        blast = len(self.defences) > 1
        work = partial(rules.defenders_hit, mode, self.defences, self.hit_rule)
        defenders_hit = distribution("defenders-hit", "Defenders hit", work, shown=blast)
        parts: list[Named] = []
        if blast:
            parts += [defenders_hit.at_least(1, "Hits at least one"), defenders_hit]
            labels = distinct_labels([str(defence) for defence in self.defences])
            for label, defence in zip(labels, self.defences, strict=True):
                parts += in_case(self._pair_parts(mode, defence, blast=True), "defender", label)
        else:
            parts += [*self._pair_parts(mode, self.defences[0], blast=False), defenders_hit]
        parts.append(distribution("attack", "Attack", partial(rules.result, mode), shown=False))
        if mode.unload is None:
            return parts
        unload = self._unload_chance(mode)
        place = [part.name for part in parts].index("hit-and-unload")
        parts.insert(place, figure("unload", "Unload", lambda: unload))
        if unload:
            until_dry = partial(rules.shots_until_dry, unload, self.reloads or 0)
            parts.append(shots := distribution("shots", "Shots until dry", until_dry, shown=False))
            if self.reloads is not None:
                parts.append(shots.mean("Mean shots until dry"))
        return parts

    def _pair_parts(self, mode: Roll, defence: Roll, *, blast: bool) -> Iterator[Named]:
        """One mode against one defender."""
        work = partial(rules.hits, mode, defence, self.hit_rule)
        hits = distribution("hits", "Hits", work, shown=not blast)
        yield hits.at_least(1, "Hit", "hit")
        for name, least in self.effects.items():
            yield hits.at_least(least, f"{name.capitalize()} ({least}+ hits)", name)
        if mode.unload is not None:
            both = partial(rules.hit_and_unload, mode, defence, self.hit_rule, below=self.below)
            yield figure("hit-and-unload", "Hit and unload", both)
        yield hits.mean("Mean hits", shown=blast)
        yield hits
        yield distribution("defence", "Defence", partial(rules.result, defence), shown=False)
        yield distribution("margin", "Margin", partial(rules.margin, mode, defence), shown=False)

    def _plan(self, turns: int) -> tuple[Figure, Table]:
        """The mean hits with the best choice of mode in each turn, and a table of those choices."""
        names = list(self.modes)
        reloads = min(self.reloads or 0, turns)  # there is no time to use more

        def worth(mode: Roll) -> tuple[Rational, Rational]:
            means = (rules.hits(mode, defence, self.hit_rule).mean() for defence in self.defences)
            return sum(means, ZERO), self._unload_chance(mode)

        @lazy
        def plans() -> list[list[rules.Plan]]:
            modes = [worth(mode) for mode in self.modes.values()]
            return rules.best_plans(modes, turns, reloads, self.reload_turns)

        def choices(left: int) -> list[Cell]:
            return [listing((names[at] for at in plan.modes), "or") for plan in plans()[left]]

        def rows() -> list[list[Cell]]:
            found: list[list[Cell]] = []
            for best, (first, *later) in groupby(range(1, turns + 1), key=choices):
                found.append([f"{first} to {later[-1]}" if later else str(first), *best])
            return found

        label = f"Mean hits in {counted(turns, 'turn')}, at best"
        best = figure("best-hits", label, lambda: plans()[turns][reloads].hits, chance=False)
        columns = ["Turns left", *(counted(spare, "reload") for spare in range(reloads + 1))]
        return best, Table("The mode to fire", columns, lazy(rows))

    def _working(self, best_hits: Figure | None) -> Iterator[Step]:
        for mode in self.modes.values():
            mean = rules.result(mode).mean()
            yield step("The attack {} comes to {} on average.", str(mode), mean)
            for defence in self.defences:
                yield from self._pair_working(mode, defence)
            if mode.unload is not None:
                die, highest = max(mode.dice), rules.highest_unloading_face(mode, below=self.below)
                chance = self._unload_chance(mode)
                yield step("Its d{} unloads on {} or less: {%}.", die, highest, chance)
        if best_hits:
            hits = best_hits.value()
            yield step("Working back from the last turn, the best modes give {} hits.", hits)
        for unload in map(self._unload_chance, self.modes.values()):
            if unload and self.reloads is not None:
                line = "A load lasts one over that chance, so all the loads last {} shots."
                yield step(line, (self.reloads + 1) / unload)

    def _pair_working(self, mode: Roll, defence: Roll) -> Iterator[Step]:
        against, line = rules.result(defence), "{} is {} with the chance {%}, and then it hits {%}."
        for rolled in against.outcomes():
            hit = rules.hit_chance_against(mode, rolled, self.hit_rule)
            yield step(line, str(defence), rolled, against.exactly(rolled), hit)
        total = rules.hits(mode, defence, self.hit_rule).at_least(1)
        yield step("Adding up those products, {} hits {} {%}.", str(mode), str(defence), total)
