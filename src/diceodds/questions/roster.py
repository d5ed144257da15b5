"""What `match` needs to know of a game's roster."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Protocol

from diceodds.questions.entries import Document
from diceodds.questions.report import Report, figure


class Roster(Protocol):
    OPTIONS: Sequence[str]  # the situational options that its questions take

    def __init__(self, document: Document) -> None: ...

    def sides(self) -> tuple[list[str], list[str]]:
        """The names down a grid, and across it."""

    def headline(self, options: dict[str, Any]) -> list[str]:
        """The figures of a grid: the main one, and the one for each 100 points."""

    def answer(
        self, attacker: str, defenders: Sequence[str], options: dict[str, Any], *, in_grid: bool
    ) -> Report:
        """The game's usual answer. In a grid, an option need not matter to every pair."""


def one_defender(defenders: Sequence[str]) -> str:
    """Where only one can defend, a comma is part of its name."""
    return ",".join(defenders)


def completed(
    report: Report, points: int | None, scored: str, what: str, unmodelled: Iterable[str]
) -> Report:
    """A game's answer with what only a roster knows: the cost, and what was not modelled."""
    parts = list(report.parts)
    if points and scored.partition(".")[0] in report.names():
        parts += [
            figure(
                f"{what}-per-100",
                f"{what.capitalize()} per 100 points",
                lambda one=one: one.value() * 100 / points,  # type: ignore[misc]
                case=one.case,
                chance=False,
            )
            for one in report.figures(scored)
        ]
    left_out = [f"Not modelled: {thing}." for thing in dict.fromkeys(unmodelled)]
    return replace(report, parts=parts, notices=[*report.notices, *left_out])
