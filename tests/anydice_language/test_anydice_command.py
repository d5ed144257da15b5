"""The `anydice` command, its notes, and the manual's table of idioms."""

import csv
import json
import re
from pathlib import Path

import pytest
from enumeration import chances

from diceodds import anydice, calc

AGAIN = "function: f N:n { if N = 4 { result: 1 + [f d4] } result: 0 } "
MANUAL = (Path(__file__).parents[2] / "docs" / "anydice.md").read_text(encoding="utf-8")


def answer(cli, program, form="json"):
    result = cli("anydice", program, "--format", form)
    assert result.status == 0, result.err
    return json.loads(result.out) if form == "json" else result.out


@pytest.mark.parametrize(
    ("program", "setting", "chance"),
    [
        ("output [explode d4]", "explode depth", "1/64"),
        ('set "explode depth" to 1 output [explode 2d2]', "explode depth", "1/16"),
        (AGAIN + 'set "maximum function depth" to 3 output [f d4]', "function depth", "1/64"),
    ],
)
def test_a_note_gives_the_chance_of_a_cut(cli, program, setting, chance):
    (note,) = answer(cli, program)["notices"]
    assert setting in note
    assert re.search(rf"\b{chance}\b", note)


def test_no_note_when_nothing_is_cut(cli):
    program = "function: f N { if N { result: [f N - 1] } result: 1 } output [f 9]"
    assert answer(cli, program)["notices"] == []


def test_json_has_labels_and_empty_outputs(cli):
    full, empty = answer(cli, 'output d2 named "coin" output {}')["distributions"]
    assert (full["name"], full["label"], full["mean"]["exact"]) == ("output-1", "coin", "3/2")
    assert (empty["name"], empty["label"], empty["outcomes"]) == ("output-2", "output 2", [])
    assert empty["mean"] is empty["variance"] is empty["median"] is None


def test_get(get):
    assert get("anydice 'output 2d4'", "result.mean") == "5"
    assert get("anydice 'output 1 output d8'", "output-2.at-least.6") == "3/8"


def test_a_file(get, tmp_path):
    path = tmp_path / "program.txt"
    path.write_text("\\ dégâts \\\nX: d4\noutput X + 1\n", encoding="utf-8")
    assert get("anydice --file", "output-1.mean", path) == "7/2"


@pytest.mark.parametrize(("printed", "status"), [("25%", 0), ("30%", 1)])
def test_a_claim(cli, tmp_path, printed, status):
    path = tmp_path / "claims.toml"
    path.write_text(
        f'[[claim]]\nrun = "anydice \'output d4\'"\nget = "result.at-least.4"\n'
        f'printed = "{printed}"\n'
    )
    assert cli("check", path).status == status


def test_refusals(refused):
    assert "not fetched" in refused("anydice https://anydice.invalid/program/1")
    assert "Line 2" in refused("anydice", "output 1\noutput NO")


@pytest.mark.parametrize("others", [0, 1, 7])
def test_a_name_stays_text(cli, others):
    name = "=1+[b]x[/b]<i>*y*|"
    program = f'output d2 named "{name}"' + " output d2" * others
    assert answer(cli, program)["distributions"][0]["label"] == name
    assert name in answer(cli, program, "table")
    html, markdown = answer(cli, program, "html"), answer(cli, program, "markdown")
    assert "&lt;i&gt;" in html
    assert "<i>" not in html
    assert r"\*y\*" in markdown
    assert not re.search(r"(?<!\\)<i>", markdown)
    cells = [cell for row in csv.reader(answer(cli, program, "csv").splitlines()) for cell in row]
    assert f"'{name}" in cells
    assert not any(cell.startswith("=") for cell in cells)


def idioms():
    for line in MANUAL.partition("## From AnyDice to `calc`")[2].splitlines():
        if line.startswith("| `") and "explode" not in line:
            left, right = (re.findall("`(.+?)`", cell) for cell in line.split(" | "))
            if right[-1].startswith("--set"):
                first, last = map(int, re.findall(r"\d+", right[-1]))
                yield left[0], right[0], [{"n": n} for n in range(first, last + 1)]
            else:
                yield from ((a, b, [{}]) for a, b in zip(left, right, strict=True))


def test_the_manual_has_idioms():
    assert len(list(idioms())) >= 9


@pytest.mark.parametrize(("program", "text", "cases"), list(idioms()))
def test_an_idiom_gives_the_same_odds_in_calc(program, text, cases):
    outputs = anydice(program if "output" in program else f"output {program}")
    assert [chances(dist) for _, dist in outputs] == [chances(calc(text, **c)) for c in cases]


def test_a_very_long_number_in_a_name():
    ((name, _),) = anydice('X: 10^5000 output 1 named "[X]"')
    assert name == "1" + "0" * 5000


def test_a_loop_of_tests_has_a_chance_for_each(cli):
    table = answer(cli, 'loop N over {1..8} { output d20 > N named "over [N]" }', "table")
    assert re.search(r"over 8 +3/5 +60.00%", table)


def test_a_refusal_points_at_its_statement(refused):
    assert "Line 2" in refused("anydice", "output 1\noutput {1..999999999}")


def test_keeping_dice_beside_the_empty_die():
    program = (
        "output [highest 0 of d{}] output [lowest 1 of d2 and d{}] output [lowest of 2 and d{}]"
    )
    assert [dist.outcomes() for _, dist in anydice(program)] == [[0], [1, 2], []]
