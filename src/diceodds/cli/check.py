"""`diceodds check`, and its verdicts for a reader, a program or a CI server."""

import json
import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from diceodds import limits
from diceodds.catalogue import QUESTIONS
from diceodds.claims.judging import ERROR, FAILS, HOLDS, MISPRINT, Verdict, judge_files
from diceodds.cli import console
from diceodds.errors import DiceError, counted, quoted
from diceodds.inputs import files
from diceodds.questions.command_line import Budget, given_once
from diceodds.questions.option import Choice, Flag, Text
from diceodds.questions.report import Chance
from diceodds.render.json import SCHEMA, number
from diceodds.render.numbers import Style, printable, sentence
from diceodds.render.terminal import BOLD, Line, Segment, paragraph

_JUNIT_TAGS = {FAILS: "failure", ERROR: "error"}
_MARKS = {HOLDS: "ok", MISPRINT: "known misprint", FAILS: "FAILS"}
_COLOURS = {HOLDS: "green", MISPRINT: "yellow", FAILS: "bold red"}


class Check(Budget):
    """Hold printed odds against exact ones.

    Exits with 1 if a claim fails, and with 2 if one cannot be read.
    """

    examples = (
        "diceodds check examples/published-odds.toml",
        "diceodds check examples/rulebook.csv --all",
    )
    usage, usage_help = "FILE...", "Claims files, in TOML or CSV."

    format: Choice = Choice("How to write the result.", ("table", "json"))
    junit: Text = Text("Also write a JUnit report.", metavar="FILE.xml")
    all: Flag = Flag("List the claims that hold, too.")


def check(words: Sequence[str] | None, **typed: Sequence[str]) -> int:
    """Check the files that Typer's `words` name, and give the exit status."""
    options = Check.read(given_once(Check.options, {name: v for name, v in typed.items() if v}))
    if not words:
        raise DiceError(f"Name a claims file. Try: {Check.examples[0]}")
    paths, junit = [Path(word) for word in words], options.junit
    if junit is not None:
        files.check_writable(Path(junit), "--junit", (".xml",))
        if Path(junit).resolve() in map(Path.resolve, paths):
            raise DiceError(f"--junit would overwrite {junit}, which is being checked.")
    with limits.budget(options.budget), console.progress():
        found = list(judge_files(paths, QUESTIONS))
    if options.format == "json":
        console.show(_as_json(found))
    elif any(verdict.claim.place for verdict in found):
        console.show(_as_lines(found, console.screen().width, everything=options.all))
    if junit is not None:
        files.write(Path(junit), _as_junit(found))
    errors = [verdict for verdict in found if verdict.status == ERROR]
    for verdict in errors:
        console.error(_error_message(verdict))
    return 2 if errors else int(any(verdict.status == FAILS for verdict in found))


def _error_message(verdict: Verdict) -> str:
    """Why a claim or a whole file could not be checked, and where it is."""
    claim = verdict.claim
    if not claim.place:
        return verdict.reason
    name = f" ({quoted(claim.fields['name'])})" if claim.fields.get("name") else ""
    return f"{claim.path}, {claim.place}{name}: {verdict.reason}"


def _printed_and_exact(verdict: Verdict) -> str:
    """The printed figure beside the exact one, in the same form and to more places."""
    printed = verdict.claim.fields["printed"]
    if verdict.value is None:
        return f"printed {printed}. {verdict.reason}"
    percent = verdict.chance and "%" in printed
    places = sum(map(str.isdigit, printed.replace(",", ".").partition(".")[2]))
    style = Style(digits=min(100, max(places + 2, 2 if percent else 4)), exact="/" in printed)
    exact = sentence([Chance(verdict.value) if percent else verdict.value], style)
    return f"printed {printed}, exact {exact}. {verdict.reason}".strip()


def _as_lines(verdicts: Sequence[Verdict], width: int, *, everything: bool) -> list[Line]:
    """For a terminal. Errors are only counted, as they go to standard error."""
    lines: list[Line] = []
    for verdict in verdicts:
        claim, status = verdict.claim, verdict.status
        if status == ERROR or (status == HOLDS and not verdict.notices and not everything):
            continue
        # The name stays on one line, so that it can be searched for in a log.
        name = printable(" ".join(claim.name.split()))
        lines.append([Segment(_MARKS[status], _COLOURS[status]), Segment(f": {name}")])
        details = [_printed_and_exact(verdict), *(f"Note: {notice}" for notice in verdict.notices)]
        if status == FAILS and claim.fields.get("source"):
            details.append(f"Source: {claim.fields['source']}")
        lines += [line for text in details for line in paragraph(f"  {text}", width, hang="  ")]
        if status == FAILS:
            command = f"{claim.fields['run']} --get {shlex.quote(claim.fields['get'])}"
            lines.append([Segment(printable(f"  {claim.path}, {claim.place}: {command}"))])
    tally = Counter(verdict.status for verdict in verdicts if verdict.claim.place)
    summary = f"{counted(tally.total(), 'claim')}: {tally[HOLDS] + tally[MISPRINT]} held"
    if tally[MISPRINT]:
        summary += f" ({counted(tally[MISPRINT], 'known misprint')})"
    summary += f", {tally[FAILS]} failed"
    summary += f", {tally[ERROR]} could not be checked." if tally[ERROR] else "."
    if lines:
        lines.append([])
    return [*lines, *paragraph(summary, width, BOLD)]


def _json_object(verdict: Verdict) -> dict[str, object]:
    claim, keys = verdict.claim, ("name", "run", "get", "printed", "erratum", "source")
    return {
        "file": str(claim.path),
        "place": claim.place or None,
        **{key: claim.fields.get(key) or None for key in keys},
        "status": verdict.status,
        "value": number(verdict.value),
        "reason": verdict.reason or None,
        "notices": list(verdict.notices),
    }


def _as_json(verdicts: Sequence[Verdict]) -> str:
    tally = Counter(verdict.status for verdict in verdicts)
    claims = [_json_object(verdict) for verdict in verdicts]
    counts = {status: tally[status] for status in (HOLDS, MISPRINT, FAILS, ERROR)}
    passed = not tally[FAILS] and not tally[ERROR]
    document = {"schema": SCHEMA, "passed": passed, "counts": counts, "claims": claims}
    return json.dumps(document, indent=2) + "\n"


def _as_junit(verdicts: Sequence[Verdict]) -> bytes:
    def counts(group: Sequence[Verdict]) -> dict[str, str]:
        tally = Counter(verdict.status for verdict in group)
        totals = {"tests": len(group), "failures": tally[FAILS], "errors": tally[ERROR]}
        return {name: str(total) for name, total in totals.items()}

    root = ElementTree.Element("testsuites", counts(verdicts), name="diceodds check")
    for path in {verdict.claim.path: None for verdict in verdicts}:
        group, file = [v for v in verdicts if v.claim.path == path], printable(str(path))
        suite = ElementTree.SubElement(root, "testsuite", counts(group), name=file)
        for verdict in group:
            claim = verdict.claim
            name = printable(f"{claim.place}: {claim.name}") if claim.place else file
            case = ElementTree.SubElement(suite, "testcase", classname=file, name=name)
            describe = _error_message if verdict.status == ERROR else _printed_and_exact
            text, tag = printable(describe(verdict)), _JUNIT_TAGS.get(verdict.status, "system-out")
            message = {"message": text} if verdict.status in _JUNIT_TAGS else {}
            ElementTree.SubElement(case, tag, message).text = text
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))
