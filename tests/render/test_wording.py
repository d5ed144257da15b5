"""The order and the labels of what an answer shows."""


def test_every_line_of_a_swept_setting_has_its_name(get):
    lines = get("calc x+2 --set x=d6,2d6,3", "result.mean").splitlines()
    assert lines == ["x=d6\t11/2", "x=2d6\t9", "x=3\t5"]


def test_fields_are_compared_before_the_joint_results(cli):
    out = cli("calc '(a: d2, b: d2)' '(a: d3, b: d2)'").out
    assert out.index("a: the chance") < out.index("b: the chance") < out.index("Result:")


def test_a_swept_yes_or_no_field_is_headed_yes(cli):
    assert "ok: yes" in cli("calc '(ok: d6 > x, n: d2)' --set x=1,2").out


def test_a_chart_of_several_lines_says_what_they_share_once(cli, tmp_path):
    titles = {"(n)d6": "Result: mean and sd", "(hits: n, crits: d2)": "hits and crits: mean"}
    for text, title in titles.items():
        assert cli("calc --set n=1..3 --plot", tmp_path / "chart.svg", text).status == 0
        assert title in (tmp_path / "chart.svg").read_text(encoding="utf-8")


def test_a_bounded_field_keeps_a_row_for_the_outcomes_beyond_those_found(cli):
    program = "p = 2d6!; r = (a: count(p, 1), b: count(p, 6)); (ones: r.a, sixes: r.b)"
    assert "4 or more" in cli("calc", program).out
