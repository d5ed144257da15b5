import random

import pytest
from enumeration import chance, chances
from naive import Programs, TooSlow, lost

from diceodds import DiceError, calc


def programs(seeds, *, exploding, deepest):
    for seed in seeds:
        chooser = random.Random(seed)
        text, meaning = Programs(chooser, exploding=exploding).number(chooser.randint(1, deepest))
        try:
            yield text, meaning({})
        except TooSlow:
            continue


@pytest.mark.parametrize("batch", range(4))
def test_finite_programs_agree_exactly(batch):
    found = list(programs(range(batch * 400, batch * 400 + 400), exploding=False, deepest=4))
    assert len(found) > 350
    for text, expected in found:
        assert chances(calc(text)) == expected, text


@pytest.mark.parametrize("batch", range(3))
def test_exploding_programs_agree_within_what_the_truncation_lost(batch):
    found = list(programs(range(batch * 100, batch * 100 + 100), exploding=True, deepest=2))
    assert sum(bool(lost(expected)) for _, expected in found) > 20
    for text, expected in found:
        got = calc(text)
        for outcome in sorted(expected)[:6]:
            low, high = next(got.at_most(outcome).enclosures())
            least = chance(expected, lambda x, outcome=outcome: x <= outcome)
            assert high >= least and low <= least + lost(expected), text


PIECES = [
    "d6",
    "2d4",
    "d",
    "dF",
    "d%",
    "d66",
    "d(",
    "d{",
    "(",
    ")",
    "{",
    "}",
    ",",
    ":",
    ";",
    "=",
    "==",
    "!=",
    "<",
    ">=",
    "+",
    "-",
    "*",
    "/",
    "!",
    "!!",
    "!p",
    "kh",
    "kl1",
    "dl",
    "d1",
    "r",
    "ro1",
    "rr<2",
    "cs",
    "f",
    "min",
    "max",
    "min2",
    "0",
    "1",
    "3",
    "x",
    "y",
    "f(",
    "def",
    "if",
    "then",
    "else",
    "and",
    "or",
    "not",
    "given",
    "vs",
    '"a"',
    '"',
    "#",
    "highest(",
    "count(",
    "pool(",
    "draw(",
    "cancel(",
    "beats(",
    "abs(",
    "matches(",
    "4+",
    "×",
    "é",
    "\\",
    "\n",
]


def test_random_text_gives_an_answer_or_a_clear_error():
    chooser, answered = random.Random(1), 0
    for _ in range(6000):
        text = chooser.choice(["", " "]).join(chooser.choices(PIECES, k=chooser.randint(1, 7)))
        try:
            calc(text)
            answered += 1
        except DiceError as error:
            assert "^" in str(error) or "formula" in str(error), text
    assert answered > 50


def test_damaged_programs_give_an_answer_or_a_clear_error():
    chooser, refused = random.Random(2), 0
    for seed in range(600):
        text = Programs(random.Random(seed), exploding=False).number(2)[0]
        at = chooser.randrange(len(text))
        try:
            calc(text[:at] + chooser.choice(PIECES) + text[at + chooser.randint(0, 3) :])
        except DiceError:
            refused += 1
    assert 100 < refused < 600
