"""What a notebook shows for a distribution or a Report."""

import re
import subprocess
import sys
from collections import namedtuple

import pytest

import diceodds
from diceodds import calc, die


def cells(value):
    rows = re.findall("<tr>(.*?)</tr>", value._repr_html_())
    return [re.sub("<.*?>", " ", row).split() for row in rows]


def test_a_distribution_is_a_table():
    assert ["2", "1/4", "25.00%", "3/4", "75.00%"] in cells(die(4))
    assert [x for x in cells(die(6).explode())[6] if "/" not in x] == ["7", "2.78%", "16.67%"]
    assert ["yes", "1/3", "33.33%"] in cells(die(6).map(lambda x: x > 4))
    assert ["Mean", "7*n/2"] in cells(calc("(n)d6", n="n"))


def test_pairs_are_a_grid():
    Pair = namedtuple("Pair", "left right")
    assert cells(die(2).combine(die([1, 1, 1, 2]), Pair))[:2] == [
        ["left", "\\", "right", "1", "2", "Total"],
        ["1", "37.50%", "12.50%", "50.00%"],
    ]


def test_a_report_is_its_tables():
    assert ["Hit", "665/1152", "57.73%"] in cells(diceodds.arc("d12d4", "d8d6"))


@pytest.mark.parametrize(
    "value",
    [
        die(["<script>", None, frozenset("<")]),
        die([("<script>", (1, 2)), (2, None)]),
        die([("<script>", 1, 2), (2, 3, 4)]),
        die([(), (1,), ("<script>", 2)]),
        die([f"<script>{'x' * 500}{n}" for n in range(2000)]),
        die([tuple(range(500))]),
        die([1, 10**5000]),
        die(100).combine(die(100), lambda a, b: (a, b)),
        die(6).explode().map(lambda x: (x % 2, x, x > 3)),
        diceodds.arc({"<script>": "d8", "b": "d6"}, "d6"),
        diceodds.arc(table=True),
        diceodds.scatter_friendly(reach=30),
    ],
    ids=lambda _: "",
)
def test_any_value_is_small_and_inert(value):
    page = value._repr_html_()
    assert "<table" in page and "<script" not in page and len(page) < 100_000
    rules = re.findall(r"([^{}]+)\{", re.search("<style>(.*)</style>", page, re.DOTALL)[1])
    assert all(one.strip().startswith(".diceodds ") for rule in rules for one in rule.split(","))


def test_what_is_left_out_is_named():
    assert "Not shown: 150 more rows" in die([f"x{n}" for n in range(200)])._repr_html_()
    page = die(1000)._repr_html_()
    assert "Not every outcome" in page and "--all" not in page


def test_the_formats_load_only_to_show_something():
    program = "import sys, diceodds; diceodds.die(6); diceodds.Report; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
    assert "diceodds.distributions" in loaded and "diceodds.render" not in loaded
