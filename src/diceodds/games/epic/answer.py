"""The Report of a volley: its figures, its readings of the rules and its working."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from diceodds.engine import Finite, Odds, coin
from diceodds.errors import counted, quoted
from diceodds.games.epic import rules
from diceodds.games.epic.rules import ACTIONS
from diceodds.games.epic.volley import Shot, Target, Volley, aimed
from diceodds.games.epic.weapons import Weapon, one_barrage
from diceodds.questions.report import (
    Case,
    Cell,
    Chance,
    Distribution,
    Figure,
    Part,
    Report,
    Step,
    Table,
    case_label,
    distinct_labels,
    distribution,
    figure,
    lazy,
)


def shooting_report(
    title: str,
    choices: Sequence[Sequence[Weapon]],
    target: Target,
    actions: Sequence[str],
    modifier: int,
    notices: Sequence[str] = (),
    *,
    letter: str | None = None,
    by_shot: bool = False,
) -> Report:
    """Each choice of weapons under each action, side by side. `by_shot`: no dice were counted."""
    notices, volleys = list(notices), {}
    for action in actions:
        for weapons in choices:
            barrages = [weapon for weapon in weapons if weapon.points]
            fired = [weapon for weapon in weapons if not weapon.points]
            if barrages:
                barrage, about = one_barrage(barrages)
                fired, notices = [barrage, *fired], notices + about
            case: Case = (("action", action),) * (len(actions) > 1)
            case += (("weapon", weapons[0].line),) if len(choices) > 1 else ()
            volleys[case] = Volley(fired, target, modifier + ACTIONS[action])
    first = next(iter(volleys.values()))
    one_die = not letter and _is_one_die(first)
    plain = one_die and not (target.counted or target.capacity or target.markers)
    parts: list[Part] = []
    for case, volley in volleys.items():
        found = _formulas(volley, letter) if letter else _outcome(volley, shown=not plain)
        if len(choices) > 1:  # five distributions side by side would bury the answer
            found = [p._replace(shown=False) if isinstance(p, Distribution) else p for p in found]
        parts += [part._replace(case=case) for part in found]
        parts += _per_shot(volley, case)
    if first.shots:
        parts.append(_table(volleys))
    headline = [part.name for part in found if isinstance(part, Figure)]
    return Report(
        title,
        parts=parts,
        readings=list(_readings(first)),
        notices=list(dict.fromkeys([*notices, *_idle(choices[0], first)])),
        headline=["unsaved", "hit"] if plain and by_shot else headline,
        steps=partial(_working, volleys, letter, plain),
    )


def _is_one_die(volley: Volley) -> bool:
    return [shot.dice.weights.keys() for shot in volley.shots] == [{1}]


def _outcome(volley: Volley, *, shown: bool) -> list[Figure | Distribution]:
    target = volley.target
    hits = distribution("hits", "Hits", lambda: volley.hits, shown=False)
    if capacity := target.capacity:
        return [
            figure("destroyed", "Destroyed", lambda: volley.damage.at_least(capacity)),
            figure("critical", "At least one critical hit", volley.critical),
            figure("damage.mean", "Mean damage", lambda: volley.damage.mean(), chance=False),
            distribution("damage", "Damage", lambda: volley.damage),
            hits,
        ]
    broken = [figure("broken", "Broken", volley.broken)] if target.counted else []
    return [
        figure("kills.mean", "Mean kills", lambda: volley.kills.mean(), chance=False, shown=shown),
        figure(
            "kills.at-least.1", "At least one kill", lambda: volley.kills.at_least(1), shown=shown
        ),
        *broken,
        figure(
            "markers.mean",
            "Mean Blast markers",
            lambda: volley.markers.mean(),
            chance=False,
            shown=shown,
        ),
        distribution("kills", "Kills", lambda: volley.kills, shown=shown),
        distribution("markers", "Blast markers", lambda: volley.markers, shown=False),
        hits,
    ]


def _formulas(volley: Volley, letter: str) -> list[Figure | Distribution]:
    from diceodds import engine

    def repeated(die: Finite[int]) -> Odds:
        return engine.SumOfDice(engine.symbol(letter), die)

    (shot,) = volley.shots
    kills = repeated(coin(volley.unsaved(shot)).map(int))
    return [
        figure("kills.mean", "Mean kills", kills.mean, chance=False),
        figure("kills.variance", "Variance", kills.variance, chance=False),
        figure("kills.at-least.1", "At least one kill", lambda: kills.at_least(1)),
        distribution("kills", "Kills", lambda: kills, shown=False),
        distribution("hits", "Hits", lambda: repeated(shot.lands), shown=False),
    ]


def _names(volley: Volley) -> list[str]:
    return distinct_labels([shot.weapon.line for shot in volley.shots])


def _per_shot(volley: Volley, case: Case) -> Iterator[Figure]:
    for name, shot in zip(_names(volley), volley.shots, strict=True):
        own = (*case, ("weapon", name)) if len(volley.shots) > 1 else case
        yield figure("hit", "One shot hits", shot.lands.chance, case=own, shown=False)
        yield figure(
            "unsaved", "One shot is unsaved", partial(volley.unsaved, shot), case=own, shown=False
        )


def _table(volleys: dict[Case, Volley]) -> Table:
    actions = "action" in dict(next(iter(volleys)))

    def rows() -> list[list[Cell]]:
        return [
            [
                f"{case[0][1]} {name}" if actions else name,
                f"{max(shot.needed, 2)}+",
                rules.rolled_as(shot.needed),
                Chance(shot.lands.chance()),
                Chance(volley.unsaved(shot)),
            ]
            for case, volley in volleys.items()
            for name, shot in zip(_names(volley), volley.shots, strict=True)
        ]

    first = next(iter(volleys.values()))
    columns = ["Weapon", "Needs", "Rolled as", "Hits", "Unsaved"]
    return Table("" if _is_one_die(first) else "Each shot", columns, lazy(rows), "bar")


def _readings(volley: Volley) -> Iterator[str]:
    target, hits = volley.target, [shot.hit for shot in volley.shots]
    kinds = {hit._replace(value="any") for hit in hits}
    if (target.counted or target.shields) and len(kinds) > len({hit.force for hit in kinds}):
        yield "Hits of one force are allotted in the order that the weapons are listed."
    if target.counted and len({hit.disrupt for hit in hits}) > 1:
        order, other = ("first", "last") if target.disrupt_first else ("last", "first")
        yield (
            f"A unit takes its saves against Disrupt hits {order}, and a Disrupt kill adds no "
            f"marker of its own (--disrupt-saves {other} for the other reading)."
        )
    if target.counted and target.under and (len(hits) > 1 or len(target.groups) > 1):
        yield (
            "The nearest units are under the templates, and of like units the barrage hits the "
            "nearest. Other hits go first to those that it missed."
        )
    if any(hit.lance and hit.force == rules.MACRO for hit in hits):
        yield "Lance takes away the one save that reinforced armour has against MW."


def _idle(weapons: Sequence[Weapon], volley: Volley) -> Iterator[str]:
    """What was given but changes nothing here."""
    target, position = volley.target, volley.target.position
    for weapon in weapons:
        if not weapon.points and not aimed(weapon, target):
            yield f"{quoted(weapon.line)} has no value against this target, and is left out."
    if not volley.shots:
        advice = " Check --target." if weapons else ""
        yield f"Nothing is fired, so there is no Blast marker for being shot at.{advice}"
        return
    if position.cover and all(shot.hit.ignore_cover for shot in volley.shots):
        yield "Cover changes nothing here: every weapon has Ignore Cover."
    rolled = {
        name
        for shot in volley.shots
        for _, unit in target.groups
        for name, _ in rules.saves(unit, shot.hit, position)
    }
    if position.cover_save and "cover save" not in rolled:
        yield "The cover save is never rolled here: the armour is as good, or the weapons deny it."
    if any(unit.save for _, unit in target.groups) and not rolled - {"invulnerable save"}:
        yield "The armour save is never rolled here: the weapons deny it, or it is pushed past 6+."
    if target.capacity and any(shot.hit.disrupt for shot in volley.shots):
        yield "Disrupt changes nothing here: a war engine's Blast markers are not modelled."


def _shot_working(volley: Volley, shot: Shot) -> Iterator[Step]:
    hit = Chance(shot.lands.chance())
    start = f"{shot.weapon.line} needs {shot.needed}+: "
    if 7 <= shot.needed <= 9:
        six, second = (Chance(rules.hits(needed).chance()) for needed in (6, shot.needed - 3))
        yield [
            start + "a 6, ",
            six,
            f", then {rules.rolled_as(shot.needed - 3)}, ",
            second,
            ", so ",
            hit,
            ".",
        ]
    else:
        why = (
            "it cannot hit"
            if shot.needed > 9
            else "a 1 always misses"
            if shot.needed < 2
            else "one d6"
        )
        yield [f"{start}{why}, so ", hit, "."]
    saves = rules.saves(shot.unit, shot.hit, volley.target.position)
    for name, save in saves:
        yield [f"The {save}+ {name} fails ", Chance(rules.fails(save)), "."]
    lead = "So a shot is unsaved " if saves else "There is no save, so a shot is unsaved "
    yield [lead, Chance(volley.unsaved(shot)), "."]


def _working(volleys: dict[Case, Volley], letter: str | None, plain: bool) -> Iterator[Step]:
    for case, volley in volleys.items():
        if "action" in dict(case):
            yield [f"For {case_label(case)}:"]
        for shot in volley.shots:
            yield from _shot_working(volley, shot)
        target = volley.target
        if letter:
            yield [f"The {letter} shots are independent, so their kills are binomial."]
        elif target.capacity:
            yield ["The volley lands ", volley.hits.mean(), " hits on average."]
            shields = (
                f"After {counted(target.shields, 'shield')} and the"
                if target.shields
                else "After the"
            )
            yield [
                f"{shields} saves, the mean damage is ",
                volley.damage.mean(),
                f" of {target.capacity}.",
            ]
            yield [
                "Each point is a critical on a 6, so there is one ",
                Chance(volley.critical()),
                ".",
            ]
        elif not plain:
            yield ["The volley lands ", volley.hits.mean(), " hits on average."]
            spread = "Spread evenly before the saves, they" if target.counted else "They"
            yield [f"{spread} kill ", volley.kills.mean(), " on average."]
            yield ["Being shot at and the kills bring the markers to ", volley.markers.mean(), "."]
            if target.counted:
                yield ["The markers are enough to break it ", Chance(volley.broken()), "."]
