"""Exact odds for tabletop wargame dice. The names listed here are the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from diceodds.engine.dist import Dist, die
    from diceodds.engine.queries import Odds
    from diceodds.engine.rational import Rational
    from diceodds.errors import DiceError, TooLarge
    from diceodds.games.arc.questions import arc
    from diceodds.games.chips.questions import chips
    from diceodds.games.epic.assault import epic_assault
    from diceodds.games.epic.shooting import epic
    from diceodds.games.scatter.questions import (
        scatter_arrow,
        scatter_compare,
        scatter_fast,
        scatter_friendly,
    )
    from diceodds.games.shattered import shattered
    from diceodds.limits import budget
    from diceodds.notation.program import calc
    from diceodds.report import Report
    from diceodds.rosters.match import match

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
    "engine.dist": "Dist die",
    "engine.queries": "Odds",
    "engine.rational": "Rational",
    "errors": "DiceError TooLarge",
    "games.arc.questions": "arc",
    "games.chips.questions": "chips",
    "games.epic.assault": "epic_assault",
    "games.epic.shooting": "epic",
    "games.scatter.questions": "scatter_arrow scatter_compare scatter_fast scatter_friendly",
    "games.shattered": "shattered",
    "limits": "budget",
    "notation.program": "calc",
    "report": "Report",
    "rosters.match": "match",
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names.split():
            return getattr(import_module(f"diceodds.{module}"), name)
    raise AttributeError(f"module 'diceodds' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
