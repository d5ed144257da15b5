"""Numbers and symbols as they are typed."""

from diceodds import limits
from diceodds.inputs.source import Mistake, Span

SYMBOLS = {"×": "*", "÷": "/", "≤": "<=", "≥": ">=", "≠": "!=", "=": "=="}


def read_number(digits: str, span: Span) -> int:
    if len(digits) > limits.NUMBER_DIGITS:
        raise Mistake(f"A number has at most {limits.NUMBER_DIGITS} digits.", span)
    return int(digits)
