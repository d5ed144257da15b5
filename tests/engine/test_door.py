"""The engine's __init__ declares its names for the type checker, and finds them when asked."""

import ast
import inspect
from importlib import import_module

import pytest

from diceodds import engine

DECLARED = [
    (statement.module, name.name)
    for statement in ast.walk(ast.parse(inspect.getsource(engine)))
    if isinstance(statement, ast.ImportFrom) and statement.module.startswith("diceodds")
    for name in statement.names
]


def test_each_name_is_the_one_that_it_is_declared_to_be():
    assert len(DECLARED) > 50
    for module, name in DECLARED:
        assert getattr(engine, name) is getattr(import_module(module), name), name


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError):
        _ = engine.nothing_of_the_kind
