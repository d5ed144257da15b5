"""A snapshot of the messages. After changing one, run this file with Python and read the diff."""

from pathlib import Path

from diceodds import DiceError, calc

SNAPSHOT = Path(__file__).with_name("errors.txt")
PROGRAMS = [
    "",
    "2d6 foo",
    "(d6",
    "d6)",
    "d6 +",
    "x = d6;",
    "if d6 > 3 then 1",
    "damage = d6; damge + 1",
    "x + 1",
    "nd6",
    "x = d6; x vs x",
    "x = d6; def f() = x; f()",
    "hihgest(3d6)",
    "max(d6)",
    "def f(a) = a; f(1, 2)",
    "def f(a, a) = a; f(1, 2)",
    "count = 3; count",
    "if = 3; 1",
    "d6 / (d6 - 1)",
    "d0",
    "p = 4d6; p kh3",
    "3d6>3f1",
    "2d6[fire]",
    "def f(n) = x = d6; x; f(1)",
    "round(d6 / 2)",
    "d1!",
    "d6rr<7",
    "d6!>=9",
    "5d6cs>=7",
    "4d6cs5+1",
    "4d6cs6kh1",
    "d12d4",
    "(2d6+2d8)k2",
    "1d6x2",
    "4d6 kh3",
    "2 d6",
    "(2) d6",
    "{d6, d8}!",
    "1 < d6 < 4",
    "d6 = 6",
    "d6 * 1.5",
    '"crit" + 1',
    '2d{"a", "b"}',
    "highest(d6 + 1)",
    "(d4 - 2)d6",
    "draw(9, {1:4})",
    "d{1:-1}",
    "x = d6; x given x > 6",
    "d6 given d6 > 3",
    "def f() = f(); f()",
    "def f(n) = if n == 0 then 1 else if d2 == 1 then f(n - 1) else g(); def g() = 1 + g(); f(1)",
    "def f() = if d6 == 6 then 1 else f() + f(); f()",
    "(n)d6kh3",
    "a = d6;\nb = d6;\na + c",
    "(" * 101 + "1" + ")" * 101,
    "-" * 400 + "1",
    "__import__('os')",
]


def messages():
    found = []
    for text in PROGRAMS:
        try:
            found.append(f"NO ERROR: {text} gives {calc(text)}")
        except DiceError as error:
            found.append("\n".join(line.rstrip() for line in str(error).splitlines()))
    return "\n\n".join(found) + "\n"


def test_the_messages():
    assert "NO ERROR" not in messages()
    assert messages() == SNAPSHOT.read_text(encoding="utf-8")


if __name__ == "__main__":
    SNAPSHOT.write_text(messages(), encoding="utf-8")
