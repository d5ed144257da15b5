"""Prints the oldest version of each dependency that the package declares, as pip takes them."""

import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
declared = project["dependencies"] + project["optional-dependencies"]["plot"]
print(*(requirement.partition(",")[0].replace(">=", "==") for requirement in declared))
