"""Runs a case in each library, in fresh processes, and checks that they agree."""

import json
import subprocess
import sys
import time
from pathlib import Path

PATIENCE = 10  # seconds; a peer that takes longer is not the fastest
RUNS = 15  # since a time of a few milliseconds is easily disturbed
ENOUGH = 15  # seconds spent on a case, after which no more runs start

_modules = {}  # for each library and case, the modules that it imports on first use


class NoAnswer(Exception):
    """A library refused a case, or took too long."""


def once(library, name, patience=PATIENCE):
    """One run. If it imported anything on the clock, it is run again with that imported first."""
    modules = _modules.setdefault((library, name), [])
    command = [sys.executable, Path(__file__).with_name("worker.py"), library, name, *modules]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=patience)
    except subprocess.TimeoutExpired:
        raise NoAnswer(f"{library} took over {patience} s") from None
    if done.returncode:
        raise SystemExit(f"{library} failed on {name}:\n{done.stderr}")
    result = json.loads(done.stdout)
    if "failure" in result:
        raise NoAnswer(result["failure"])
    if result["late"]:
        modules += result["late"]
        return once(library, name, patience)
    return result


def _first_runs(name, libraries, patience):
    """Those of diceodds, and of each peer that finishes. One peer at least must."""
    first = {}
    for library in libraries:
        try:
            first[library] = once(library, name, patience)
        except NoAnswer:
            if library == "diceodds":
                raise
    if len(first) == 1:
        raise NoAnswer(f"every peer took over {patience} s")
    if len({result["digest"] for result in first.values()}) > 1:
        raise SystemExit(f"The exact results for {name} differ: {first}")
    return first


def race(name, libraries, patience=PATIENCE):
    """Our best run, the fastest peer, and its best run.

    The libraries take turns, so that a busy moment falls on all alike.
    """
    first = _first_runs(name, libraries, patience)
    fastest = min(run["seconds"] for library, run in first.items() if library != "diceodds")
    runs = {
        library: [run]
        for library, run in first.items()
        if library == "diceodds" or run["seconds"] < 2 * fastest
    }
    deadline = time.monotonic() + ENOUGH
    while len(runs["diceodds"]) < RUNS and time.monotonic() < deadline:
        for library in runs:
            runs[library].append(once(library, name, 3 * patience))
    best = {library: min(runs[library], key=lambda run: run["seconds"]) for library in runs}
    ours = best.pop("diceodds")
    peer = min(best, key=lambda library: best[library]["seconds"])
    return ours, peer, best[peer]
