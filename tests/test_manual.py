import doctest
import re
from pathlib import Path

import pytest
from manual import PAGES, ROOT, output, refreshed, scratch

import diceodds
from diceodds import limits
from diceodds.cli import app

TEXTS = {page.name: page.read_text(encoding="utf-8") for page in PAGES}
MANUAL = "\n".join(TEXTS.values())


def commands():
    for name in app.COMMANDS:
        yield name, app.command(name)
        for sub, command in getattr(app.command(name), "commands", {}).items():
            yield f"{name} {sub}", command


@pytest.fixture(autouse=True)
def eighty_columns(cli):
    """The `cli` fixture fixes the width and the colours."""


@pytest.mark.parametrize("name", TEXTS)
def test_shown_output_is_real(name):
    assert TEXTS[name] == refreshed(TEXTS[name]), "run tests/manual.py with Python"


@pytest.mark.parametrize("name", TEXTS)
def test_commands_shown_without_output_work(name):
    inline = re.findall(r"`(diceodds [^`]+)`", TEXTS[name])
    listed = re.findall(r"^(?: *- run: )?(diceodds [a-z]+ .+)", TEXTS[name], re.MULTILINE)
    with scratch(TEXTS[name]):
        for command in inline + listed:
            # The bare name of a command, or one that changes the user's shell, is not to be run.
            named = command.removeprefix("diceodds ") in dict(commands())
            if not named and "-completion" not in command:
                status, text = output(command)
                assert status == 0, f"{command}: {text}"


def test_the_library_page_runs():
    source = re.sub(r"```.*", "", TEXTS["library.md"])
    examples = doctest.DocTestParser().get_doctest(source, {}, "library.md", None, 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert (failed, tried > 20) == (0, True)


def test_the_pytest_recipe_runs():
    with scratch(TEXTS["claims.md"]):
        recipe = {}
        exec(Path("test_odds.py").read_text(), recipe)
        tests = [test for name, test in recipe.items() if name.startswith("test_")]
        assert [test() for test in tests] == [None, None]


@pytest.mark.parametrize(
    ("name", "command"), list(commands()), ids=lambda x: x if isinstance(x, str) else ""
)
def test_every_command_and_option_is_documented(name, command):
    assert f"diceodds {name}" in MANUAL
    for option in (word for parameter in command.params for word in parameter.opts):
        assert not option.startswith("--") or re.search(f"{option}(?![a-z-])", MANUAL), option


@pytest.mark.parametrize("name", ["", *dict(commands())])
def test_the_examples_in_the_help_work(name):
    status, text = output(f"diceodds {name} --help")
    examples = re.findall(r"^ +(diceodds (?:.*\\\n)*.*)", text, re.MULTILINE)
    assert status == 0 and examples
    with scratch():
        assert [output(example)[0] for example in examples] == [0] * len(examples)


def test_the_public_api_is_documented_and_importable():
    for name in diceodds.__all__:
        assert getattr(diceodds, name).__doc__ and f"`{name}" in TEXTS["library.md"], name


def test_every_limit_is_on_its_page():
    for name, value in vars(limits).items():
        if name.isupper() and isinstance(value, int):
            assert f"{value:,}" in TEXTS["speed.md"], name


def test_every_page_and_example_is_linked_and_every_link_leads_somewhere():
    for page in PAGES:
        assert page.name == "README.md" or f"(docs/{page.name})" in TEXTS["README.md"]
        for link in re.findall(r"\]\((?!http)([^)#]+)", TEXTS[page.name]):
            assert (page.parent / link).exists(), link
    assert all(example.name in MANUAL for example in (ROOT / "examples").iterdir())
