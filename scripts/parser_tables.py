"""Write the parsers' tables from their grammars. Run this after changing a grammar.lark.

Lark takes a tenth of a second to load and to analyse the grammar, which every command would pay.
So the package holds the result as plain data, and a test checks that it is up to date.
"""

import json
from importlib.resources import files

from lark import Lark
from lark.parsers.lalr_analysis import Shift

FOLDERS = files("diceodds.language.syntax"), files("diceodds.anydice_language")


def tables(grammar):
    """The text of tables.json. `inputs/lalr.py` says what each part means."""
    lark = Lark(grammar, start="program", parser="lalr", lexer="basic")
    table = lark.parser.parser._parse_table
    actions = _in_order(table.states, table.start_states["program"])
    numbers = {state: number for number, state in enumerate(actions)}
    # Lark tries terminals in this order, and takes the first that matches.
    terminals = {one.name: one.pattern.to_regexp() for one in lark.parser.lexer.terminals}
    ignored = [terminals.pop(name) for name in lark.ignore_tokens]
    states = []
    for row in actions.values():
        moves = {}  # many symbols lead to the same move
        for symbol, (action, target) in row:
            move = numbers[target] if action is Shift else ~lark.rules.index(target)
            moves.setdefault(move, []).append(symbol)
        states.append([[move, " ".join(symbols)] for move, symbols in moves.items()])
    parts = {
        "ignored": ignored,
        "terminals": list(terminals.items()),
        "rules": [_rule(rule) for rule in lark.rules],
        "states": states,
    }
    rows = {key: ",\n".join(map(json.dumps, part)) for key, part in parts.items()}
    lines = [f'"{key}": [\n{text}]' for key, text in rows.items()]
    end = numbers[table.end_states["program"]]
    return f'{{"end": {end},\n' + ",\n".join(lines) + "}\n"


def _in_order(states, start):
    """The states as they are first reached, since Lark's own numbering changes from run to run."""
    found, waiting = {}, [start]
    for state in waiting:
        if state not in found:
            found[state] = sorted(states[state].items())
            waiting += [target for _, (action, target) in found[state] if action is Shift]
    return found


def _rule(rule):
    """A rule's name, its builder, its length, the places that it keeps, and those it spreads."""
    name, symbols = str(rule.origin.name), list(enumerate(rule.expansion))
    kept = [at for at, symbol in symbols if not (symbol.is_term and symbol.filter_out)]
    spread = [at for at in kept if rule.expansion[at].name.startswith("_")]
    if rule.options.expand1 and not rule.alias and len(symbols) == 1:
        return [name, None, 1, kept, spread]
    builder = "parts" if name.startswith("_") else str(rule.alias or name)
    return [name, builder, len(symbols), kept, spread]


if __name__ == "__main__":
    for folder in FOLDERS:
        text = tables(folder.joinpath("grammar.lark").read_text(encoding="utf-8"))
        folder.joinpath("tables.json").write_text(text, encoding="utf-8")
