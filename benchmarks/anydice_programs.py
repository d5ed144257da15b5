"""AnyDice programs in the style that people save, for us and for dyceum in its exact mode."""

import json
import os
from math import gcd

from cases import Case

PROGRAMS = {
    "Reroll ones once, keep three": """
        function: reroll R:n { if R = 1 { result: d6 } result: R }
        loop N over {4..20} { output [highest 3 of Nd[reroll d6]] }""",
    "Successes, with pairs of tens": """
        function: score ROLL:s { result: (ROLL >= 6) + 2 * ([count 10 in ROLL] / 2) }
        loop N over {1..7} { output [score Nd10] }""",
    "Largest set": """
        function: largest set in ROLL:s {
          BEST: 0
          loop FACE over {1..8} { BEST: [highest of BEST and [count FACE in ROLL]] }
          result: BEST
        }
        output [largest set in 7d8]""",
    "Paired pools": """
        function: A:s against B:s {
          WINS: 0
          loop P over {1..#A} { WINS: WINS + (P@A > P@B) - (P@A < P@B) }
          result: WINS
        }
        output [4d6 against 4d6]""",
    "Attacks against each armour": """
        function: attack ROLL:n against AC:n for DAMAGE:d {
          if ROLL = 20 { result: DAMAGE + DAMAGE }
          if ROLL + 7 >= AC { result: DAMAGE + 4 }
          result: 0
        }
        loop AC over {10..24} { output 3d[attack 1@2d20 against AC for 2d6 + 3d8] }""",
    "A duel, by recursion": """
        set "maximum function depth" to 30
        function: duel A:n B:n {
          if B <= 0 { result: 1 }
          if A <= 0 { result: 0 }
          result: [duel A - d3 B - d3]
        }
        output [duel 7 7]""",
    "Three expanded dice": """
        function: check A:n B:n C:n {
          result: [lowest of 12 - A and 0] + [lowest of 13 - B and 0] + [lowest of 9 - C and 0] > -8
        }
        output [check 1d20 1d20 1d20]""",
    "A rolled number of exploding dice": """
        set "explode depth" to 5
        loop N over {1..5} { output (Nd4)d[explode d8] }""",
}


def _items(outputs):
    """All the outputs as one distribution, in which each has a scale that any library agrees on."""
    for at, (_, dist) in enumerate(outputs):
        weights = {outcome: weight for outcome, weight in dist.items() if weight}
        common = gcd(*weights.values())
        yield from (((at, outcome), weight // common) for outcome, weight in weights.items())
    yield (-1, 0), 1


def _ways(text):
    exact = f'set "dyceum: calculation precision" to "exact"\n{text}'
    return {
        "diceodds": lambda lib: _items(lib.anydice(text)),
        "dyceum.anydice": lambda lib: _items(lib.run(exact)),
    }


def _saved():
    """Those of the file that ANYDICE_PROGRAMS names: a JSON object on each line, with a program."""
    if not (path := os.environ.get("ANYDICE_PROGRAMS")):
        return {}
    with open(path, encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines if line.strip()]
    return {
        f"Saved program {row.get('id', at)}": row["program"]
        for at, row in enumerate(rows, 1)
        if not row.get("error")
    }


OWN = {name: Case("AnyDice", 0, _ways(text)) for name, text in PROGRAMS.items()}
SAVED = {name: Case("AnyDice", 0, _ways(text)) for name, text in _saved().items()}
