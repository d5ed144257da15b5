"""The benchmark: python benchmarks/run.py [peers] [flint] [growth] [start-up] [sizes] [limits]

It prints Markdown tables, and exits with 1 if any library disagrees or any target is missed.
The peers come with: pip install ".[peers]"
"""

import json
import os
import platform
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean

import cases
import whole

PATIENCE = 10  # seconds; a peer that takes longer is not the fastest
RUNS = 5
PEERS = ("icepool", "dyce", "dicetables")


def once(library, name, patience=PATIENCE):
    command = [sys.executable, Path(__file__).with_name("worker.py"), library, name]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=patience)
    except subprocess.TimeoutExpired:
        return None
    if done.returncode:
        raise SystemExit(f"{library} failed on {name}:\n{done.stderr}")
    return json.loads(done.stdout)


def race(name, libraries):
    """Each library's best run. They take turns, so that a busy moment falls on all alike."""
    best = {library: once(library, name) for library in libraries}
    best = {library: result for library, result in best.items() if result}
    fastest = min(result["seconds"] for library, result in best.items() if library != "diceodds")
    for _ in range(RUNS - 1):
        for library, result in best.items():
            if library == "diceodds" or result["seconds"] < 2 * fastest:
                best[library] = min(
                    result, once(library, name) or result, key=lambda r: r["seconds"]
                )
    if len({result["digest"] for result in best.values()}) > 1:
        raise SystemExit(f"The exact results for {name} differ: {best}")
    return best


def peers(table):
    table.start("Case", "diceodds", "Fastest peer", "Ratio", "Target", "Peak MB, ours / theirs")
    ratios = []
    for name, case in cases.CASES.items():
        best = race(name, case.ways)
        ours = best.pop("diceodds")
        peer, theirs = min(best.items(), key=lambda pair: pair[1]["seconds"])
        ratios.append(theirs["seconds"] / ours["seconds"])
        table.row(
            ratios[-1] >= case.target,
            f"`{name}`" if " " not in name or "(" in name else name,
            f"{ours['seconds'] * 1000:.1f} ms",
            f"{peer}, {theirs['seconds'] * 1000:.0f} ms",
            f"{ratios[-1]:.0f}" if ratios[-1] >= 10 else f"{ratios[-1]:.1f}",
            case.target,
            f"{ours['peak']:.0f} / {theirs['peak']:.0f}",
        )
    mean = geometric_mean(ratios)
    table.row(mean >= 40, "Geometric mean", "", "", f"{mean:.0f}", 40, "")


def flint(table):
    table.start("Large sum", "diceodds", "Bare FLINT power", "Our time over FLINT's", "At most")
    for name, ways in cases.LARGE_SUMS.items():
        ours, theirs = (result["seconds"] for result in race(name, ways).values())
        table.row(
            ours <= 2 * theirs,
            f"`{name}`",
            f"{ours:.2f} s",
            f"{theirs:.2f} s",
            f"{ours / theirs:.2f}",
            2,
        )


def growth(table):
    table.start("Ten times the size", "Time", "Time grows", "Answer grows", "Memory added")
    for kind, texts in cases.GROWTH.items():
        small = min((once("diceodds", texts[0]) for _ in range(3)), key=lambda r: r["seconds"])
        large = once("diceodds", texts[1], 600)
        table.row(
            True,
            kind,
            f"{large['seconds']:.2f} s",
            f"{large['seconds'] / small['seconds']:.0f} times",
            f"{large['bits'] / small['bits']:.0f} times",
            f"{large['added']:.0f} MB",
        )


class Table:
    def __init__(self):
        self.missed = 0

    def start(self, *headings):
        print(f"\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}", flush=True)

    def row(self, met, first, *cells):
        self.missed += not met
        print(
            f"| {first}{'' if met else ' (missed)'} | {' | '.join(map(str, cells))} |", flush=True
        )


SECTIONS = {
    "peers": peers,
    "flint": flint,
    "growth": growth,
    "start-up": whole.start_up,
    "sizes": whole.sizes,
    "limits": whole.limits,
}


def main(names):
    if not set(names) <= SECTIONS.keys():
        raise SystemExit(__doc__)
    packages = ["python-flint", "typer", *(PEERS if not names or "peers" in names else ())]
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python "
        f"{platform.python_version()},"
    )
    print(", ".join(f"{package} {version(package)}" for package in packages) + ".")
    table = Table()
    for name in names or SECTIONS:
        SECTIONS[name](table)
    return 1 if table.missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
