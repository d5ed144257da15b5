"""Exact distributions and the operations on them. Nothing here knows a game or the dice language.

The rest of the package uses the engine only through the names below. Each loads when it is first
used, so that a simple question does not pay for pools, exploding dice or SymPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from diceodds.engine.dist.finite import (
        D6,
        Finite,
        certain,
        coin,
        die,
        from_cumulative,
        joint,
        mix,
        weighted,
    )
    from diceodds.engine.dist.infinite import geometric
    from diceodds.engine.dist.odds import Odds, typed_float
    from diceodds.engine.dist.operations import repeat
    from diceodds.engine.dist.outcome import Packing
    from diceodds.engine.dist.symbolic import SumOfDice, no_formula, symbol
    from diceodds.engine.numbers.rational import HALF, ONE, ZERO, Rational
    from diceodds.engine.numbers.real import (
        Bounds,
        Formula,
        Number,
        Real,
        Root,
        estimate,
        from_sympy,
        settled,
        square_root,
    )
    from diceodds.engine.process.chain import solve
else:
    # A name is looked for in each of these in turn, so the commonest and lightest come first.
    _MODULES = (
        "numbers.rational numbers.real dist.outcome dist.odds dist.finite process.chain "
        "dist.infinite dist.operations dist.symbolic"
    )

    def __getattr__(name: str) -> object:
        for module in () if name.startswith("_") else _MODULES.split():
            if name in (defined := vars(import_module(f"{__name__}.{module}"))):
                return globals().setdefault(name, defined[name])
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
