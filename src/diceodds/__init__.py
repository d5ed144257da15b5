"""Exact odds for tabletop wargame dice. The names listed here are the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:  # `x as x` tells a type checker that the name is offered, and not just used
    from diceodds.distributions import Dist as Dist
    from diceodds.distributions import Odds as Odds
    from diceodds.distributions import die as die
    from diceodds.engine import Rational as Rational
    from diceodds.errors import DiceError as DiceError
    from diceodds.errors import TooLarge as TooLarge
    from diceodds.games.arc.question import arc as arc
    from diceodds.games.chips.question import chips as chips
    from diceodds.games.epic.assault import epic_assault as epic_assault
    from diceodds.games.epic.shooting import epic as epic
    from diceodds.games.match import match as match
    from diceodds.games.scatter.question import scatter_arrow as scatter_arrow
    from diceodds.games.scatter.question import scatter_compare as scatter_compare
    from diceodds.games.scatter.question import scatter_fast as scatter_fast
    from diceodds.games.scatter.question import scatter_friendly as scatter_friendly
    from diceodds.games.shattered.question import shattered as shattered
    from diceodds.language.program import calc as calc
    from diceodds.limits import budget as budget
    from diceodds.questions.report import Report as Report
else:
    # Each name loads its module on first use, so that one game does not pay for the others.
    _HOMES = {
        "distributions": "Dist Odds die",
        "engine": "Rational",
        "errors": "DiceError TooLarge",
        "games.arc.question": "arc",
        "games.chips.question": "chips",
        "games.epic.assault": "epic_assault",
        "games.epic.shooting": "epic",
        "games.match": "match",
        "games.scatter.question": "scatter_arrow scatter_compare scatter_fast scatter_friendly",
        "games.shattered.question": "shattered",
        "language.program": "calc",
        "limits": "budget",
        "questions.report": "Report",
    }
    __all__ = sorted(name for names in _HOMES.values() for name in names.split())

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names.split():
                return getattr(import_module(f"diceodds.{module}"), name)
        raise AttributeError(f"module 'diceodds' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
