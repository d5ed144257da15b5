"""The `calc` command."""

import re
from collections.abc import Sequence

from diceodds.inputs import text as typed


def texts(words: Sequence[str]) -> list[str]:
    """The programs among the arguments. A word that is 'vs', or an operator, joins them."""
    words = [word if '"' in word else typed.unquoted(word) for word in map(_unwrapped, words)]
    if any(re.fullmatch(typed.VERSUS, word.strip()) for word in words):
        return [" ".join("vs" if re.fullmatch(typed.VERSUS, w.strip()) else w for w in words)]
    loose = any(re.fullmatch(r"[-+*/<>=!]+|and|or", word) for word in words)
    signed = any(re.fullmatch(r"[-+]\d+", word) for word in words[1:])
    return [" ".join(words)] if loose or signed else words


def _unwrapped(word: str) -> str:
    """A shell leaves curly quotes on a word, as cmd.exe does single ones."""
    plain = word.strip()
    inside = plain[1:-1]
    wrapped = typed.QUOTES.get(plain[:1]) == plain[-1:]
    return inside if wrapped and not set("“”") & set(inside) else word
