"""Exact odds for tabletop wargame dice. The names listed here are the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from diceodds.distributions import Dist, Odds, die
    from diceodds.engine import Rational
    from diceodds.errors import DiceError, TooLarge
    from diceodds.games.arc.question import arc
    from diceodds.games.chips.question import chips
    from diceodds.games.epic.assault import epic_assault
    from diceodds.games.epic.shooting import epic
    from diceodds.games.match import match
    from diceodds.games.scatter.question import (
        scatter_arrow,
        scatter_compare,
        scatter_fast,
        scatter_friendly,
    )
    from diceodds.games.shattered.question import shattered
    from diceodds.language.program import calc
    from diceodds.limits import budget
    from diceodds.questions.report import Report

__version__ = "0.1.0"
__all__ = [
    "DiceError",
    "Dist",
    "Odds",
    "Rational",
    "Report",
    "TooLarge",
    "arc",
    "budget",
    "calc",
    "chips",
    "die",
    "epic",
    "epic_assault",
    "match",
    "scatter_arrow",
    "scatter_compare",
    "scatter_fast",
    "scatter_friendly",
    "shattered",
]

# Each name loads its module on first use, so that one game does not pay for the others.
_HOMES = {
    "distributions": "Dist Odds die",
    "engine": "Rational",
    "errors": "DiceError TooLarge",
    "games.arc.question": "arc",
    "games.chips.question": "chips",
    "games.epic.assault": "epic_assault",
    "games.epic.shooting": "epic",
    "games.scatter.question": "scatter_arrow scatter_compare scatter_fast scatter_friendly",
    "games.shattered.question": "shattered",
    "limits": "budget",
    "language.program": "calc",
    "questions.report": "Report",
    "games.match": "match",
}


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names.split():
            return getattr(import_module(f"diceodds.{module}"), name)
    raise AttributeError(f"module 'diceodds' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
