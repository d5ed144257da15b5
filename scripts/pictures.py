"""Makes the README's two pictures from real output: python scripts/pictures.py"""

import os
import subprocess
import sys
from pathlib import Path

from rich.console import Console
from rich.text import Text

IMAGES = Path(__file__).parents[1] / "docs" / "images"
# With no web font, so that the picture fetches nothing.
SVG = """<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg">
<style>
.{unique_id}-matrix {{ font-family: "DejaVu Sans Mono", Menlo, Consolas, monospace;
  font-size: {char_height}px; line-height: {line_height}px }}
.{unique_id}-title {{ font: bold 18px sans-serif }}
{styles}
</style>
<defs>{lines}</defs>{chrome}
<g transform="translate({terminal_x}, {terminal_y})">{backgrounds}
<g class="{unique_id}-matrix">{matrix}</g></g>
</svg>
"""


def diceodds(*words):
    colour = {"FORCE_COLOR": "1", "COLORTERM": "truecolor", "TERM": "xterm-256color"}
    env = os.environ | colour | {"COLUMNS": "80", "PYTHONIOENCODING": "utf-8"}
    env.pop("NO_COLOR", None)
    command = [sys.executable, "-m", "diceodds", *words]
    return subprocess.run(command, env=env, capture_output=True, check=True).stdout.decode()


IMAGES.mkdir(exist_ok=True)
diceodds("calc", "4d6kh3", "3d6", "2d6!+2", "--plot", IMAGES / "chart.png")
with open(os.devnull, "w", encoding="utf-8") as nowhere:
    console = Console(record=True, width=80, file=nowhere)
    console.print(Text.from_ansi(diceodds("shattered", "3..9", "vs", "2..9").rstrip()))
    console.save_svg(str(IMAGES / "terminal.svg"), title="diceodds", code_format=SVG)
