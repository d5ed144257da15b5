"""Checks on dice as they were typed: refusing what people mean in different ways, and hinting."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from diceodds.engine.dist.operations import COMPARISONS
from diceodds.language.syntax.parse import Modifier
from diceodds.language.syntax.tree import Mistake, Node, Span

KEEPS = ("k", "kh", "kl", "d", "dh", "dl")
EXPLOSIONS = ("!", "!!", "!p")
REROLLS = ("r", "ro", "rr")
SPECIAL_FACES: dict[str, Sequence[int]] = {
    "%": range(1, 101),
    "f": (-1, 0, 1),
    "66": [10 * tens + units for tens in range(1, 7) for units in range(1, 7)],
}


def _literal(node: Node) -> int | None:
    if node.kind == "sum" and len(node.args) == 1 and (inner := _literal(node.args[0])):
        return inner * int(node.value[0])
    return node.value if node.kind == "const" and isinstance(node.value, int) else None


def _meets(dice: Node, symbol: str, target: int) -> bool | None:
    """Whether any face of a die passes a test, if its faces are written out."""
    die = dice.args[1] if dice.kind == "dice" else dice
    faces: Sequence[int | None]
    if die.kind == "sides" and (sides := die.args[0].value):
        faces = [1, min(max(target, 1), sides), sides]
    elif die.kind == "special":
        faces = SPECIAL_FACES[die.value]
    elif die.kind == "faces":
        faces = [_literal(face.args[0] if face.kind == "weighed" else face) for face in die.args]
    else:
        return None
    return None if None in faces else any(COMPARISONS[symbol](face, target) for face in faces)


def check_modifiers(node: Node) -> Iterator[str]:
    """Refuse a chain of modifiers that is wrong or unclear, and give hints on one that is not."""
    pool, modifiers = node.args[0], node.value
    size, as_written = (_literal(pool.args[0]) if pool.kind == "dice" else None), True
    for place, modifier in enumerate(modifiers):
        name, test, failure, span = modifier
        before = Span(span.source, node.span.start, span.start).text
        earlier = [one.name for one in modifiers[:place]]
        if "cs" in earlier:
            raise Mistake(
                f"'cs' ends the chain, since it makes a number. Put {span.text} first.", span
            )
        if name in EXPLOSIONS + REROLLS and pool.kind != "dice":
            raise Mistake("Only dice reroll or explode. Put this on the dice inside.", span)
        if name in EXPLOSIONS and set(earlier) & set(EXPLOSIONS):
            raise Mistake("These dice explode already. Use one '!', as in d6!>=5.", span)
        for one in filter(None, (test, failure)):
            if (
                as_written
                and name in (*EXPLOSIONS, *REROLLS, "cs")
                and _meets(pool, one.symbol, one.target) is False
            ):
                spaced = (
                    f" For the chance of that total, put in a space: {before}{name} {one.symbol} "
                    f"{one.target}."
                )
                advice = spaced if name in EXPLOSIONS else " Use a test that some face passes."
                raise Mistake(f"No face of these dice is {one.symbol} {one.target}.{advice}", span)
        if name == "cs":
            _check_plus(modifier, before)
        elif name == "r":
            rest = span.text[1:]
            yield (
                f"A bare 'r' rerolls once here, but tools differ: write ro{rest}, or rr{rest} to "
                "reroll until clear."
            )
        elif name in KEEPS:
            number = test.target if test else 1
            if name == "d":
                _check_bare_drop(node, modifier, number, size if not place else None)
            if "!" in earlier or "!p" in earlier:
                yield (
                    "Dice added by '!' join the pool before the keep. To add up each chain "
                    "first, write '!!'."
                )
            elif pool.kind == "braces" and len(pool.args) <= max(1, number):
                yield (
                    "Each member of braces is one value, its total. To keep single dice, write "
                    f"pool(4d6, 3d8){span.text}."
                )
        as_written = as_written and name not in ("!!", "!p", "min", "max")
    if re.match(r"!=", node.span.source.text[node.span.end :]):
        yield _not_equal(node)


def _check_plus(modifier: Modifier, before: str) -> None:
    source, _, end = modifier.span
    bare = re.fullmatch(r"cs(-?\d+)", modifier.span.text, re.IGNORECASE)
    if bare and (added := re.match(r"\+ *([\w({]\w*)", source.text[end:])):
        raise Mistake(
            f"This '+' could end the test or add to the count. Write {before}cs>={bare[1]} + "
            f"{added[1]}, or {before}cs{bare[1]} + {added[1]} to count only {bare[1]}s.",
            Span(source, end, end + 1),
        )


def _check_bare_drop(node: Node, modifier: Modifier, number: int, size: int | None) -> None:
    pool = node.args[0]
    if size is not None and size > number and re.fullmatch(r"\d+d\d+", pool.span.text.lower()):
        return
    dice = [pool.span.text, *(one.span.text for one in node.value if one.name == "d")]
    raise Mistake(
        f"{node.span.text} means different things to different players. For the highest die, "
        f"write max({', '.join(dice)}) or use the arc command; to drop the lowest dice, write "
        f"dl{number}.",
        modifier.span,
    )


def _not_equal(dice: Node) -> str:
    text = dice.span.text
    return f"{text}!=... is read as 'is not'. For a die that explodes, write {text}! == ..."


def comparison_hints(node: Node) -> Iterator[str]:
    left, right = node.args
    written, chain = left, left.value if left.kind == "modified" else ()
    left = left.args[0] if chain else left
    one_left = any(m.name[0] == "k" and (not m.test or m.test.target == 1) for m in chain)
    if left.kind != "dice" or one_left or any(modifier.name == "cs" for modifier in chain):
        return
    if node.value == "!=" and not chain and left.span.source.text[left.span.end] == "!":
        yield _not_equal(left)
    target = _literal(right)
    several = node.value != "!=" and (_literal(left.args[0]) or 0) > 1
    if several and target is not None and _meets(left, "==", target):
        counting = f"{written.span.text}cs{node.value.removeprefix('==')}{target}"
        yield f"This tests the total. To count the dice that pass, write {counting}."
