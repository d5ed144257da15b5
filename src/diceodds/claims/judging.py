"""Whether each claim holds."""

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from diceodds import limits
from diceodds.claims.reading import Claim, read_claims
from diceodds.errors import DiceError, listing, quoted, unexpected
from diceodds.inputs.printed import read_printed
from diceodds.inputs.text import arguments_as_meant, plain_text
from diceodds.questions.command_line import Catalogue
from diceodds.questions.report import Figure, Report, Value

HOLDS, MISPRINT, FAILS, ERROR = "holds", "misprint", "fails", "error"


class Verdict(NamedTuple):
    """How a claim fared, with the exact value if there is one."""

    claim: Claim
    status: str
    value: Value | None = None
    chance: bool = False  # whether the value is one
    reason: str = ""
    notices: Sequence[str] = ()


def judge_files(paths: Iterable[Path], questions: Catalogue) -> Iterator[Verdict]:
    """A verdict on every claim. One bad claim, or one bad file, does not hide the others."""
    for path in paths:
        try:
            claims = read_claims(path)
        except DiceError as error:
            yield Verdict(Claim(path, "", {}), ERROR, reason=str(error))
            continue
        for claim in claims:
            try:
                yield judge(claim, questions)
            except DiceError as error:
                yield Verdict(claim, ERROR, reason=str(error))
            except Exception as fault:
                yield Verdict(claim, ERROR, reason=unexpected(fault))


def _arguments(run: str) -> list[str]:
    """A claim's command line, split as a shell would split it."""
    text = plain_text(re.sub(r"(?<!\S)[–—](?=[a-z])", "--", run))
    if text.count('"') % 2:  # an inch mark, not a quote
        text = re.sub(r'(?<=\d)"', "in", text)
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise DiceError(f"Cannot split run = {quoted(run)}: {str(error).lower()}.") from None
    return arguments_as_meant(words[1:] if words[:1] == ["diceodds"] else words)


def _only_figure(report: Report, name: str) -> Figure:
    figures = report.figures(name)
    if len(figures) > 1:
        raise DiceError(
            f"{quoted(name)} has {len(figures)} values here, and a claim needs one. Name one "
            "weapon, action, mode or roll in run."
        )
    return figures[0]


@limits.one_question()
def judge(claim: Claim, questions: Catalogue) -> Verdict:
    """Ask a claim's question, and hold the printed figure and any erratum against the answer."""
    if claim.mistake:
        raise DiceError(claim.mistake)
    fields = claim.fields
    printed = read_printed(fields["printed"])
    erratum = read_printed(fields["erratum"]) if fields.get("erratum") else None
    line = _arguments(fields["run"])
    if "--help" in line or not (request := questions.read(line, claim.path.parent)):
        raise DiceError(
            f"run must be a question that starts with {listing(questions.names(), 'or')}, as in "
            f'"arc d12d4 vs d8d6", not {quoted(" ".join(line))}.'
        )
    reason = "in a claim, which only asks for the figure in 'get'"
    request.output.reject_unused_options(reason, "get", "plot", "budget")
    with request.notices_in_errors():
        report = request.answer(fields["get"])
        if not report.met:
            return Verdict(claim, FAILS, reason=f"{report.title}.")
        figure = _only_figure(report, fields["get"])
        value = figure.value()
    verdict = Verdict(claim, FAILS, value, figure.chance, notices=report.notices)
    if erratum is None:
        return verdict._replace(status=HOLDS) if printed.agrees(value) else verdict
    if not erratum.agrees(value):
        return verdict._replace(reason=f"The erratum {fields['erratum']} is wrong.")
    if printed.agrees(value):
        return verdict._replace(reason="The printed figure is right: drop the erratum.")
    return verdict._replace(status=MISPRINT)
