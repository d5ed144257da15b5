"""Shattered Earth rosters: models with their four pools."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from diceodds.errors import DiceError, quoted
from diceodds.games.shattered.question import read_pool, shattered
from diceodds.inputs.values import read_int
from diceodds.questions.entries import Document, find
from diceodds.questions.report import Report
from diceodds.questions.roster import completed, one_defender

_POOLS = ("attack", "damage", "defence", "armour")
_READINGS = ("ones", "misses", "floor", "ties")


class Model(NamedTuple):
    pools: dict[str, int]
    points: int | None
    unmodelled: list[str]


class ShatteredRoster:
    OPTIONS: Sequence[str] = (*(f"{pool}_modifier" for pool in _POOLS), *_READINGS)

    def __init__(self, document: Document) -> None:
        self.models: dict[str, Model] = {}
        for entry in document.entries("model"):
            pools = {
                key: entry.read(key, lambda dice: read_pool(dice, "It", like='"5+2"'))
                for key in _POOLS
            }
            for first, second in (_POOLS[:2], _POOLS[2:]):
                if entry.has(first) != entry.has(second):
                    entry.mistake(
                        second if entry.has(first) else first,
                        f"It is missing: {first} and {second} go together.",
                    )
            if not any(map(entry.has, _POOLS)):
                entry.mistake("attack", "A model needs attack and damage, or defence and armour.")
            given = {key: dice for key, dice in pools.items() if dice is not None}
            self.models[entry.name] = Model(given, entry.whole("points", 1), entry.unmodelled())

    def sides(self) -> tuple[list[str], list[str]]:
        down, across = (
            [n for n, model in self.models.items() if key in model.pools]
            for key in ("attack", "defence")
        )
        return down, across

    def headline(self, options: dict[str, Any]) -> list[str]:
        return ["wound", "wounds-per-100"]

    def answer(
        self, attacker: str, defenders: Sequence[str], options: dict[str, Any], *, in_grid: bool
    ) -> Report:
        first, second = (
            find(name, self.models, "model") for name in (attacker, one_defender(defenders))
        )
        dice: dict[str, Any] = {}
        for key, (name, model) in zip(_POOLS, (first, first, second, second), strict=True):
            if key not in model.pools:
                raise DiceError(f"{quoted(name)} has no {key} in the roster. Add {key} = 4 to it.")
            total = model.pools[key] + read_int(
                options.get(f"{key}_modifier", 0), f"--{key}-modifier", None
            )
            dice[key] = f"0{total:+}"
        readings = {key: options[key] for key in _READINGS if key in options}
        report = shattered(**dice, **readings)
        words = f"{report.title.removeprefix('Shattered Earth: ')}."
        report = replace(
            report, title=f"Shattered Earth: {first[0]} against {second[0]}", question=words
        )
        return completed(
            report, first[1].points, "wound", "wounds", first[1].unmodelled + second[1].unmodelled
        )
