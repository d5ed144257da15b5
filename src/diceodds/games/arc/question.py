"""Does it hit, will it unload, and which mode should be fired?"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations_with_replacement, groupby
from typing import NamedTuple

from diceodds import limits
from diceodds.engine import ZERO
from diceodds.errors import DiceError, counted, listing
from diceodds.games.arc import rules
from diceodds.games.arc.reading import read_hit_rule, read_rolls
from diceodds.games.arc.rules import SIDES, HitRule, Roll
from diceodds.inputs.values import IntLike, optional, read_choice, read_int, reject_unused_options
from diceodds.questions.report import (
    Cell,
    Chance,
    Distribution,
    Figure,
    Part,
    Report,
    Step,
    Table,
    distinct_labels,
    distribution,
    figure,
    in_case,
    lazy,
    question,
)


class Ruling(NamedTuple):
    """How the open rules are read."""

    hits: HitRule
    below: bool
    suppress: int | None
    stun: int | None


@question
def arc(
    attack: str | Iterable[str] | Mapping[str, str],
    defence: str | Iterable[str],
    *,
    hits: str | Iterable[int] = "margin",
    unload: IntLike | None = None,
    unload_rule: str | None = None,
    suppress: IntLike | None = None,
    stun: IntLike | None = None,
    reloads: IntLike | None = None,
    turns: IntLike | None = None,
    reload_turns: IntLike | None = None,
) -> Report:
    """ARC combat. Several attacks, or a dict, are fire modes; several defences face a blast."""
    named = attack if isinstance(attack, Mapping) else None
    modes = _with_unload(read_rolls(named.values() if named else attack, attack=True), unload)
    defences = read_rolls(defence, attack=False)
    limits.check_budget(1500 * len(modes) * len(defences), "Compare fewer rolls")
    can_unload = any(mode.unload is not None for mode in modes)
    if not can_unload:
        needs = "without an unload value: add --unload 5, or write d12d4:5"
        reject_unused_options(needs, unload_rule=unload_rule, reloads=reloads)
    if turns is None or reloads is None:
        reject_unused_options("without --turns and --reloads", reload_turns=reload_turns)
    rule, reading = read_hit_rule(hits)
    below = read_choice(unload_rule or "at-most", "--unload-rule", ("at-most", "below")) == "below"
    ruling = Ruling(rule, below, optional(suppress, "--suppress", 1), optional(stun, "--stun", 1))
    if ruling.suppress and ruling.stun and ruling.stun < ruling.suppress:
        raise DiceError("Stunned takes no fewer hits than Suppressed. Try --suppress 1 --stun 3.")
    spare = optional(reloads, "--reloads")
    names, readings, notices = distinct_labels([str(x) for x in named or modes]), [reading], []
    parts: list[Part] = []
    for name, mode in zip(names, modes, strict=True):
        found = _mode(mode, defences, ruling, spare)
        parts += in_case(found, "mode", name) if len(modes) > 1 else found
        if spare is not None and not rules.unload_chance(mode, below=below):
            notices.append(f"{name} never unloads, so it has no number of shots until dry.")
    if can_unload:
        how, other = ("below", "at-most") if below else ("at most", "below")
        readings.append(
            f"A weapon unloads when its largest die, unmodified, is {how} the unload value "
            f"(--unload-rule {other} for the other reading)."
        )
    headline = ["hit", "hits.mean"] if len(defences) == 1 else ["defenders-hit.mean"]
    headline += ["unload"] * can_unload
    headline += ["shots.mean"] * any(
        isinstance(p, Figure) and p.name == "shots.mean" for p in parts
    )
    headline += ["suppressed"] * (suppress is not None) + ["stunned"] * (stun is not None)
    if turns is not None:
        pause = read_int(1 if reload_turns is None else reload_turns, "--reload-turns")
        span = read_int(turns, "--turns", 1)
        parts[:0] = _plan(
            dict(zip(names, modes, strict=True)), defences, ruling, span, spare or 0, pause
        )
        headline.insert(0, "best-hits")
        readings += [
            f"The weapon starts loaded, fires once a turn, and a reload takes "
            f"{counted(pause, 'turn')} (--reload-turns)."
        ]
    return Report(
        f"ARC: {listing(modes, 'or')} against {listing(defences)}",
        "Each side takes its highest die, and the attack must exceed the defence.",
        parts,
        readings,
        notices,
        headline,
        partial(_working, modes, defences, ruling, parts),
    )


def _with_unload(modes: list[Roll], unload: IntLike | None) -> list[Roll]:
    if all(mode.unload is not None for mode in modes):
        reject_unused_options("where each attack has its own value after a colon", unload=unload)
    value = optional(unload, "--unload", 0, max(SIDES))
    return [mode._replace(unload=value) if mode.unload is None else mode for mode in modes]


def _mode(
    mode: Roll, defences: Sequence[Roll], ruling: Ruling, reloads: int | None
) -> list[Figure | Distribution]:
    parts: list[Figure | Distribution] = []
    blast = len(defences) > 1
    if blast:
        struck = distribution(
            "defenders-hit",
            "Defenders hit",
            partial(rules.defenders_hit, mode, defences, ruling.hits),
        )
        parts += [
            figure(
                "defenders-hit.at-least.1", "Hits at least one", lambda: struck.value().at_least(1)
            ),
            struck,
        ]
    for name, defence in zip(
        distinct_labels([str(one) for one in defences]), defences, strict=True
    ):
        found = _exchange(mode, defence, ruling, shown=not blast)
        parts += in_case(found, "defender", name) if blast else found
    if not blast:
        alone = partial(rules.defenders_hit, mode, defences, ruling.hits)
        parts.append(distribution("defenders-hit", "Defenders hit", alone, shown=False))
    parts.append(distribution("attack", "Attack", partial(rules.result, mode), shown=False))
    if mode.unload is not None:
        unload = rules.unload_chance(mode, below=ruling.below)
        at = next((i for i, part in enumerate(parts) if part.name == "hit-and-unload"), 0)
        parts.insert(at, figure("unload", "Unload", lambda: unload))
        if unload:
            dry = partial(rules.shots_until_dry, unload, reloads or 0)
            shots = distribution("shots", "Shots until dry", dry, shown=False)
            parts.append(shots)
            if reloads is not None:
                label = "Mean shots until dry"
                parts.append(
                    figure("shots.mean", label, lambda: shots.value().mean(), chance=False)
                )
    return parts


def _exchange(
    mode: Roll, defence: Roll, ruling: Ruling, *, shown: bool
) -> list[Figure | Distribution]:
    hits = distribution(
        "hits", "Hits", partial(rules.hits, mode, defence, ruling.hits), shown=shown
    )

    def reaches(name: str, label: str, least: int) -> Figure:
        return figure(name, label, lambda: hits.value().at_least(least))

    parts: list[Figure | Distribution] = [reaches("hit", "Hit", 1)]
    for name, least in (("suppressed", ruling.suppress), ("stunned", ruling.stun)):
        if least:
            parts.append(reaches(name, f"{name.capitalize()} ({least}+ hits)", least))
    if mode.unload is not None:
        both = partial(rules.hit_and_unload, mode, defence, ruling.hits, below=ruling.below)
        parts.append(figure("hit-and-unload", "Hit and unload", both))
    return [
        *parts,
        figure(
            "hits.mean", "Mean hits", lambda: hits.value().mean(), chance=False, shown=not shown
        ),
        hits,
        distribution("defence", "Defence", partial(rules.result, defence), shown=False),
        distribution(
            "margin", "Margin", lambda: rules.result(mode) - rules.result(defence), shown=False
        ),
    ]


def _plan(
    modes: dict[str, Roll],
    defences: Sequence[Roll],
    ruling: Ruling,
    turns: int,
    reloads: int,
    pause: int,
) -> list[Part]:
    useful = min(reloads, turns)  # there is no time to use more

    @lazy
    def plans() -> list[list[rules.Plan]]:
        worth = [
            (
                sum((rules.hits(mode, defence, ruling.hits).mean() for defence in defences), ZERO),
                rules.unload_chance(mode, below=ruling.below),
            )
            for mode in modes.values()
        ]
        return rules.best_plans(worth, turns, useful, pause)

    def rows() -> list[list[Cell]]:
        names = list(modes)

        def choices(left: int) -> list[Cell]:
            return [listing((names[at] for at in plan.modes), "or") for plan in plans()[left]]

        found: list[list[Cell]] = []
        for best, same in groupby(range(1, turns + 1), key=choices):
            first, *later = same
            found.append([f"{first} to {later[-1]}" if later else str(first), *best])
        return found

    label = f"Mean hits in {counted(turns, 'turn')}, at best"
    best = figure("best-hits", label, lambda: plans()[turns][useful].hits, chance=False)
    columns = ["Turns left", *(counted(spare, "reload") for spare in range(useful + 1))]
    return [best, Table("The mode to fire", columns, lazy(rows))] if len(modes) > 1 else [best]


def _working(
    modes: Sequence[Roll], defences: Sequence[Roll], ruling: Ruling, parts: Sequence[Part]
) -> Iterator[Step]:
    for mode in modes:
        attack = rules.result(mode)
        yield [f"The attack {mode} comes to ", attack.mean(), " on average."]
        for defence in defences:
            against = rules.result(defence)
            for rolled in against.outcomes():
                beats = attack.chance(lambda x, rolled=rolled: ruling.hits(x, rolled) > 0)  # type: ignore[misc]
                yield [
                    f"{defence} is {rolled} with the chance ",
                    Chance(against.exactly(rolled)),
                    ", and then it hits ",
                    Chance(beats),
                    ".",
                ]
            total = rules.hits(mode, defence, ruling.hits).at_least(1)
            yield [f"Adding up those products, {mode} hits {defence} ", Chance(total), "."]
        if mode.unload is not None:
            chance = rules.unload_chance(mode, below=ruling.below)
            yield [
                f"Its d{max(mode.dice)} unloads on {mode.unload - ruling.below} or less: ",
                Chance(chance),
                ".",
            ]
    for part in parts:
        if isinstance(part, Figure) and part.name == "shots.mean":
            yield [
                "A load lasts one over that chance, so all the loads last ",
                part.value(),
                " shots.",
            ]
        elif isinstance(part, Figure) and part.name == "best-hits":
            yield ["Working back from the last turn, the best modes give ", part.value(), " hits."]


def arc_table(**options: object) -> Report:
    """A crib sheet: every one- and two-die attack against every such defence."""
    from diceodds.questions.grid import Axis, Grid

    pools = [pool for n in (1, 2) for pool in combinations_with_replacement(SIDES[::-1], n)]
    names = [str(Roll(pool)) for pool in sorted(pools, key=lambda pool: (len(pool), pool))]
    axes = [Axis("attack", names), Axis("defence", names)]
    grid = Grid("ARC crib sheet", "", axes, lambda pair: arc(*pair, **options))  # type: ignore[arg-type]
    return grid.report()
