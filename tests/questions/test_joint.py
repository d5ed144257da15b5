"""Asking about a joint result. Each expected chance is counted by hand from the dice."""

import csv
import io
import json
from fractions import Fraction

import pytest
from joint_results import CATALOGUE, attack, exploding, listed, parts, report, side_by_side

from diceodds import DiceError, Rational, engine
from diceodds.catalogue import QUESTIONS
from diceodds.questions.report import Distribution
from diceodds.render import csv as writer
from diceodds.render.numbers import Style

ATTACK = report(("hits", "crits"), attack(2))  # a die hits 1/3, is a critical 1/6, and misses 1/2
KINDS = {1: "a, b", 2: "Hit", 3: "hit", 4: "7", 5: 7, 6: "no"}
MIXED = report(
    ("kind", "net", "odd"),
    listed(lambda a, b: (KINDS[a], b - 3, a % 2 == 1), 6, 4),
    {"kind": ["crit"]},
)


@pytest.fixture(autouse=True)
def pair_command(monkeypatch):
    for module in ("app", "check"):
        monkeypatch.setattr(f"diceodds.cli.{module}.QUESTIONS", CATALOGUE)


@pytest.mark.parametrize(
    ("answer", "query", "chance"),
    [
        (ATTACK, "exactly.hits=1,crits=0", "1/3"),
        (ATTACK, "Exactly.CRITS = 0, hits = 1", "1/3"),
        (ATTACK, "exactly.hits=1", "4/9"),
        (ATTACK, "exactly.hits=2,crits=2", "0"),
        (ATTACK, "at-least.hits=1,crits=1", "1/9"),
        (ATTACK, "at_least.hits=0.5,crits=0", "5/9"),
        (ATTACK, "at-most.hits=1,crits=0", "7/12"),
        (MIXED, "exactly.net=−2,odd=yes", "1/8"),
        (MIXED, "at-most.net=-1,odd=no", "1/4"),
        (MIXED, "exactly.kind=hit,odd=1", "1/6"),
        (MIXED, "exactly.kind=Hit,odd=true", "0"),
        (MIXED, 'exactly.kind="a, b",net=0', "1/24"),
        (MIXED, "exactly.kind=7,odd=yes", "1/6"),
        (MIXED, 'exactly.kind="7",odd=yes', "0"),
        (MIXED, "exactly.kind=no,odd=no", "1/6"),
        (MIXED, "exactly.kind=crit,net=0", "0"),
    ],
)
def test_the_chance_of_some_fields_together(answer, query, chance):
    assert str(answer[f"result.{query}"]) == chance


def test_the_library_gives_the_distributions():
    assert ATTACK["result"].exactly((1, 1)) == Rational(1, 9)
    assert ATTACK["crits"].mean() == ATTACK["crits.mean"] == Rational(1, 3)
    assert MIXED["odd.exactly.yes"] == Rational(1, 2)
    assert "result.exactly.hits=1" in ATTACK and "result.exactly.misses=1" not in ATTACK


def test_a_joint_result_with_no_end_has_bounds():
    # An odd total of 7 or more: a 6, and then an odd total, which is (1/2) / (1 - 1/6) likely.
    chance = report(("odd", "total"), exploding())["result.at-least.odd=yes,total=7"]
    assert isinstance(chance, engine.Bounds)
    assert all(low <= Rational(1, 10) <= high for low, high in chance.enclosures())
    assert abs(float(chance) - 0.1) < 1e-15


@pytest.mark.parametrize(
    ("answer", "name", "words"),
    [
        (ATTACK, "result.mean", "hits.mean"),
        (ATTACK, "result.sd", "hits.sd"),
        (ATTACK, "result.exactly", "result.exactly.hits=1,crits=1"),
        (ATTACK, "result.exactly.2", "Try result.exactly.hits=1,crits=1"),
        (ATTACK, "result.exactly.,", "needs a field and its value"),
        (ATTACK, "result.at-least.hits=1,crits", "'crits' needs a field and its value"),
        (ATTACK, "result.exactly.hit=1", "no field 'hit'. Did you mean 'hits'"),
        (ATTACK, "result.exactly.wounds=1", "fields are hits and crits"),
        (ATTACK, "result.exactly.hits=1,HITS=2", "hits is given twice"),
        (ATTACK, "result.exactly.hits=many", "hits cannot be 'many'. Try hits=1"),
        (ATTACK, "hist.mean", "Did you mean 'hits.mean'"),
        (MIXED, "result.exactly.kind=crti", "Did you mean 'crit'"),
        (MIXED, "result.at-least.kind=7,net=0", "labels have no order"),
    ],
)
def test_a_wrong_name_says_what_would_work(answer, name, words):
    with pytest.raises(DiceError, match=words):
        answer[name]


def test_rolls_without_a_field_are_left_out_of_a_query_about_it():
    rolls = side_by_side(
        axe=parts(("hits", "crits"), attack(1)),
        sword=parts(("wounds", "hits"), attack(1)),
        club=[Distribution("result", "Result", lambda: engine.D6)],
    )
    assert rolls["result.exactly.hits=1"] == {"axe": Rational(1, 3), "sword": Rational(1, 6)}
    assert rolls["result.exactly.hits=0,wounds=1"] == Rational(1, 3)
    assert rolls["result.mean"] == Rational(7, 2)


@pytest.mark.parametrize(
    ("high", "low"),
    [
        ("high", "low"),
        ("top_die", "_"),
        ("größe", "低"),
        ("mean", "chance"),
        ("goal", "win"),
        ("armor", "armour"),
        ("defense", "exactly"),
    ],
)
def test_any_name_works_in_every_way_of_asking(cli, get, high, low):
    line, both = f"pair --fields '{high} {low}'", f"result.exactly.{high}=2,{low}=1"
    assert (get(line, f"{high}.mean"), get(line, f"{low}.mean")) == ("161/36", "91/36")
    assert get(f"{line} --first 1,2", both) == "first=1\t1/6\nfirst=2\t1/6"
    grid = get(f"{line} --first 1..2 --second 2,3", f"{low}.mean")
    assert [cell.split("\t")[1] for cell in grid.splitlines()] == ["1", "1", "5/4", "4/3"]
    assert f"{low}, mean" in cli(f"{line} --first 1..3").out
    # Two ways in 6n: the first n for which that is 10% or less is 4.
    searching = f"{line} --first 2.. --goal {both}<=10%"
    assert (get(searching, "goal"), get(searching, both)) == ("4", "1/12")
    assert get(f"{line} --first 1.. --goal {low}.mean=2", "goal") == "4"


def test_a_goal_takes_its_value_from_the_last_equals_sign(get, refused):
    line = "pair --first 1.. --goal result.at-least.high=3,low=3"
    assert get(f"{line}=1/3", "goal") == get(f"{line}>=1/3", "goal") == "4"
    assert "'low' needs a field and its value" in refused(line)


def test_claims_in_both_kinds_of_file(cli, tmp_path):
    name = "result.exactly.high=2,low=1"
    (tmp_path / "a.toml").write_text(f'[[claim]]\nrun = "pair"\nget = "{name}"\nprinted = "1/18"')
    (tmp_path / "b.csv").write_text(f'run,get,printed\npair,"{name}",5.6%')
    (tmp_path / "c.csv").write_text(f"run,get,printed,source\npair,{name},5.6%")
    assert "2 claims: 2 held" in cli("check", tmp_path / "a.toml", tmp_path / "b.csv").out
    assert "Put quotes around" in cli("check", tmp_path / "c.csv").err


def test_each_row_of_a_csv_can_be_asked_for_by_name():
    rows = csv.DictReader(io.StringIO(writer.render(MIXED, Style())))
    joint = [row for row in rows if row["name"] == "result.exactly"]
    assert [str(MIXED[f"result.exactly.{row['outcome']}"]) for row in joint] == ["1/24"] * 24


def test_json_names_the_fields_of_each_outcome(cli):
    joint, high, _ = json.loads(cli("pair --first 2 --second 2 --format json").out)["distributions"]
    assert (joint["fields"], joint["tails"], "fields" in high) == (["high", "low"], [], False)
    assert [(x["outcome"], Fraction(x["exactly"]["exact"]) * 4) for x in joint["outcomes"]] == [
        ({"high": 1, "low": 1}, 1),
        ({"high": 2, "low": 1}, 2),
        ({"high": 2, "low": 2}, 1),
    ]


def test_a_sweep_of_unlike_rolls_shows_each_of_them(cli):
    (table,) = json.loads(cli("unlike --first 2,3 --format json").out)["tables"]
    assert table["columns"] == ["first", "high, mean: a", "high, mean: b", "Result, mean: c"]
    grids = json.loads(cli("unlike --first 2,3 --second 2,3 --format json").out)["tables"]
    assert [grid["title"] for grid in grids] == table["columns"][1:]


def test_a_record_of_the_dice_language(cli, get, monkeypatch):
    monkeypatch.setattr("diceodds.cli.app.QUESTIONS", QUESTIONS)
    line = "calc 'p = (n)d6; (Hits: count(p, 4+), top_face: count(p, 6) > 0)'"
    assert get(f"{line} --set n=1,2", "result.exactly.hits=0,top_face=no") == "n=1\t1/2\nn=2\t1/4"
    # At least one 6 has the chance 1 - (5/6)**n, which passes one half at 4 dice.
    searching = f"{line} --set n=1....2 --goal result.at-least.hits=1,top_face=yes=50%"
    assert get(searching, "goal") == "5"
    assert "(rows: hits, columns: top_face)" in cli(f"{line} --set n=2").out
